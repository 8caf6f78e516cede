/* Sorts, by CUB. */
#include "cuda/session.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace
{

template <typename Key> cudaError_t sort_keys(const VizRadixSort &sort, VizWorkspace &work, cudaStream_t stream)
{
    return cub::DeviceRadixSort::SortKeys(work.start, work.bytes, static_cast<const Key *>(sort.keys),
                                          static_cast<Key *>(sort.sorted_keys), static_cast<int>(sort.count), 0,
                                          sort.bits, stream);
}

template <typename Key> cudaError_t sort_pairs(const VizRadixSort &sort, VizWorkspace &work, cudaStream_t stream)
{
    return cub::DeviceRadixSort::SortPairs(work.start, work.bytes, static_cast<const Key *>(sort.keys),
                                           static_cast<Key *>(sort.sorted_keys), sort.values, sort.sorted_values,
                                           static_cast<int>(sort.count), 0, sort.bits, stream);
}

} // namespace

const char *viz_cuda_sort(VizSession *session, const VizRadixSort *sort, VizWorkspace *work)
{
    VizCurrentDevice current(session);
    auto *run = sort->type == VIZ_UINT32   ? sort_pairs<uint32_t>
                : sort->type == VIZ_UINT64 ? sort_pairs<uint64_t>
                : sort->type == VIZ_INT32  ? sort_keys<int32_t>
                : sort->type == VIZ_INT64  ? sort_keys<int64_t>
                : sort->type == VIZ_FLOAT  ? sort_keys<float>
                                           : sort_keys<double>;
    return viz_cuda_problem(run(*sort, *work, session->stream));
}
