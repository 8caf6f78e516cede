/* Prefix sums. CUB's single pass serves integers. It would add reals in an order that changes from run to run, so those
 * are totalled by tiles, the totals are summed likewise, and then each tile is summed from its start. */
#include "cuda/session.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_scan.cuh>

namespace
{

constexpr int THREADS = VIZ_LARGEST_BLOCK, EACH = 8, TILE = THREADS * EACH;

/* It writes whichever of `sums` and `totals` is not null. `tile_sums` are the inclusive sums of the totals. */
template <typename Real>
__global__ void sum_tile(const Real *values, int64_t count, const double *tile_sums, Real *sums, double *totals)
{
    using Load = cub::BlockLoad<Real, THREADS, EACH, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<Real, THREADS, EACH, cub::BLOCK_STORE_WARP_TRANSPOSE>;
    using Scan = cub::BlockScan<double, THREADS>;
    __shared__ union {
        typename Load::TempStorage load;
        typename Scan::TempStorage scan;
        typename Store::TempStorage store;
    } shared;
    const int64_t first = int64_t{blockIdx.x} * TILE;
    const int length = count - first < TILE ? static_cast<int>(count - first) : TILE;
    Real numbers[EACH];
    double running[EACH], total;
    Load(shared.load).Load(values + first, numbers, length, Real{0});
    for (int i = 0; i < EACH; i++)
        running[i] = numbers[i];
    __syncthreads();
    Scan(shared.scan).InclusiveSum(running, running, total);
    __syncthreads();
    if (totals && threadIdx.x == 0)
        totals[blockIdx.x] = total;
    if (sums) {
        const double before = blockIdx.x > 0 ? tile_sums[blockIdx.x - 1] : 0;
        for (int i = 0; i < EACH; i++)
            numbers[i] = static_cast<Real>(before + running[i]);
        Store(shared.store).Store(sums + first, numbers, length);
    }
}

int64_t tile_count(int64_t count)
{
    return (count + TILE - 1) / TILE;
}

template <typename Real>
void sum_tiles(const Real *values, Real *sums, int64_t count, double *totals, cudaStream_t stream)
{
    const auto tiles = static_cast<unsigned>(tile_count(count));
    if (tiles > 1) {
        sum_tile<Real><<<tiles, THREADS, 0, stream>>>(values, count, nullptr, nullptr, totals);
        sum_tiles<double>(totals, totals, tiles, totals + tiles, stream);
    }
    sum_tile<Real><<<tiles, THREADS, 0, stream>>>(values, count, totals, sums, nullptr);
}

template <typename Real> cudaError_t sum_reals(const VizSums &sums, VizWorkspace &work, cudaStream_t stream)
{
    /* Each level has less than half the totals of the one below. */
    work.bytes = 2 * static_cast<size_t>(tile_count(sums.count)) * sizeof(double);
    if (work.start)
        sum_tiles(static_cast<const Real *>(sums.values), static_cast<Real *>(sums.sums), sums.count,
                  static_cast<double *>(work.start), stream);
    return cudaGetLastError();
}

template <typename Unsigned> cudaError_t sum_integers(const VizSums &sums, VizWorkspace &work, cudaStream_t stream)
{
    return cub::DeviceScan::InclusiveSum(work.start, work.bytes, static_cast<const Unsigned *>(sums.values),
                                         static_cast<Unsigned *>(sums.sums), sums.count, stream);
}

} // namespace

const char *viz_cuda_sum(VizSession *session, const VizSums *sums, VizWorkspace *work)
{
    VizCurrentDevice current(session);
    auto *run = sums->type == VIZ_INT32   ? sum_integers<uint32_t>
                : sums->type == VIZ_INT64 ? sum_integers<uint64_t>
                : sums->type == VIZ_FLOAT ? sum_reals<float>
                                          : sum_reals<double>;
    return viz_cuda_problem(run(*sums, *work, session->stream));
}
