/* Just enough of CUDA and CUB for a C++ compiler to run the baselines on the CPU, one thread after another.
 * It checks their indices and arithmetic where there is no GPU. Its times mean nothing. */
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

#define __host__
#define __device__
#define __global__

using std::max;
using std::min;

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
};

inline dim3 blockDim, blockIdx, threadIdx;

template <typename Body> void for_each_index(dim3 &index, dim3 size, Body body)
{
    for (index.z = 0; index.z < size.z; index.z++)
        for (index.y = 0; index.y < size.y; index.y++)
            for (index.x = 0; index.x < size.x; index.x++)
                body();
}

template <typename Thread> void run_each_thread(dim3 grid, dim3 block, Thread thread)
{
    blockDim = block;
    for_each_index(blockIdx, grid, [&] { for_each_index(threadIdx, block, thread); });
}

inline int atomicAdd(int *address, int amount)
{
    return (*address += amount) - amount;
}

enum cudaError_t { cudaSuccess, cudaErrorMemoryAllocation };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };

inline const char *cudaGetErrorString(cudaError_t)
{
    return "out of memory";
}

inline cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes)
{
    memset(memory, byte, bytes);
    return cudaSuccess;
}

/* Fresh memory holds NaNs, so that a result shows any read of it. */
inline cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    *memory = malloc(bytes);
    return *memory ? cudaMemsetAsync(*memory, 0xff, bytes) : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *memory)
{
    free(memory);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind)
{
    memcpy(to, from, bytes);
    return cudaSuccess;
}

inline constexpr auto cudaMemcpyAsync = cudaMemcpy;

inline cudaError_t cudaDeviceSynchronize()
{
    return cudaSuccess;
}

namespace cub
{
/* As in CUB, a call with no storage only says how much it wants. */
template <typename Work> cudaError_t size_or_run(void *storage, size_t &bytes, Work work)
{
    if (storage)
        work();
    else
        bytes = 1;
    return cudaSuccess;
}

struct DeviceRadixSort {
    template <typename Key>
    static cudaError_t SortKeys(void *storage, size_t &bytes, const Key *in, Key *out, int count)
    {
        return size_or_run(storage, bytes, [=] { std::sort(out, std::copy_n(in, count, out)); });
    }

    static cudaError_t SortPairs(void *storage, size_t &bytes, const int *keys, int *sorted_keys, const int *values,
                                 int *sorted_values, int count)
    {
        return size_or_run(storage, bytes, [=] {
            std::vector<int> order(count);
            std::iota(order.begin(), order.end(), 0);
            std::stable_sort(order.begin(), order.end(), [=](int a, int b) { return keys[a] < keys[b]; });
            for (int i = 0; i < count; i++) {
                sorted_keys[i] = keys[order[i]];
                sorted_values[i] = values[order[i]];
            }
        });
    }
};

struct DeviceScan {
    template <typename T> static cudaError_t InclusiveSum(void *storage, size_t &bytes, const T *in, T *out, int count)
    {
        return size_or_run(storage, bytes, [=] { std::inclusive_scan(in, in + count, out); });
    }

    static cudaError_t ExclusiveSum(void *storage, size_t &bytes, const int *in, int *out, int count)
    {
        return size_or_run(storage, bytes, [=] { std::exclusive_scan(in, in + count, out, 0); });
    }
};

struct DeviceReduce {
    template <typename Join, typename Map>
    static cudaError_t TransformReduce(void *storage, size_t &bytes, const float *in, double *out, int count, Join join,
                                       Map map, double first)
    {
        return size_or_run(storage, bytes, [=] { *out = std::transform_reduce(in, in + count, first, join, map); });
    }
};
} // namespace cub
