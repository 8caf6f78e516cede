/* sort.viz, sort-real.viz, order.viz, scan.viz and sum.viz as direct calls of CUB, which `-job` chooses among.
 * All memory is allocated before the first round. */
#include "device.h"

#include <math.h>
#include <numeric>

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#endif

/* `prepare` gets the input, the result and their length, and gives the call that each round repeats. */
template <typename T, typename Prepare> static void repeat(const Job &job, int type, Prepare prepare)
{
    const Nrrd &file = job.load("-data", type, 1);
    size_t count = nrrdElementNumber(&file);
    int rounds = job.integer("-rounds");

    Stopwatch stopwatch;
    const T *data = upload(static_cast<const T *>(file.data), count);
    T *result = allocate<T>(count);
    CubCall call(prepare(data, result, (int)count));
    for (int round = 0; round < rounds; round++)
        call.run();
    stopwatch.print();
    job.save(download(result, count).data(), type, {count});
}

template <typename Key> static auto prepare_sort(const Key *keys, Key *sorted, int count)
{
    return [=](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, sorted, count);
    };
}

static auto prepare_order(const int *keys, int *order, int count)
{
    std::vector<int> naturals(count);
    std::iota(naturals.begin(), naturals.end(), 0);
    const int *indices = upload(naturals.data(), count);
    int *sorted = allocate<int>(count);
    return [=](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted, indices, order, count);
    };
}

/* Unsigned sums wrap, as Viz's ints do. */
static auto prepare_scan(const unsigned *terms, unsigned *sums, int count)
{
    return
        [=](void *storage, size_t &bytes) { return cub::DeviceScan::InclusiveSum(storage, bytes, terms, sums, count); };
}

struct Distance {
    float level;

    __host__ __device__ double operator()(float value) const
    {
        return fabsf(value - level);
    }
};

struct Add {
    __host__ __device__ double operator()(double a, double b) const
    {
        return a + b;
    }
};

/* As in Viz, a sum accumulates in double, and the host has it before the next round. */
static void mean_distance(const Job &job)
{
    const Nrrd &file = job.load("-volume", nrrdTypeFloat, 3);
    int count = (int)nrrdElementNumber(&file), rounds = job.integer("-rounds");
    float level = 0;

    Stopwatch stopwatch;
    const float *samples = upload(static_cast<const float *>(file.data), count);
    double *total = allocate<double>(1);
    CubCall sum([&](void *storage, size_t &bytes) {
        return cub::DeviceReduce::TransformReduce(storage, bytes, samples, total, count, Add{}, Distance{level}, 0.0);
    });
    for (int round = 0; round < rounds; round++) {
        sum.run();
        level = (float)download(total, 1)[0] / count;
    }
    stopwatch.print();
    job.save(&level, nrrdTypeFloat, {1});
}

int main(int, char **argv)
{
    Job job = {argv};
    std::string name = job.text("-job");
    if (name == "sort")
        repeat<int>(job, nrrdTypeInt, prepare_sort<int>);
    else if (name == "sort-real")
        repeat<float>(job, nrrdTypeFloat, prepare_sort<float>);
    else if (name == "order")
        repeat<int>(job, nrrdTypeInt, prepare_order);
    else if (name == "scan")
        repeat<unsigned>(job, nrrdTypeInt, prepare_scan);
    else if (name == "sum")
        mean_distance(job);
    else
        fail("There is no job " + name);
}
