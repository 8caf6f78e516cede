/* The baselines' use of the CUDA runtime, with every call checked. */
#pragma once

#include "job.h"

#include <chrono>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#else
#include "rehearsal.h"
#endif

inline void check(cudaError_t status)
{
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

template <typename T> T *allocate(size_t count)
{
    void *memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return static_cast<T *>(memory);
}

template <typename T> T *upload(const T *values, size_t count)
{
    T *copy = allocate<T>(count);
    check(cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

template <typename T> std::vector<T> download(const T *values, size_t count)
{
    std::vector<T> copy(count);
    check(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}

/* Runs at least `threads` threads on each axis, in whole blocks. */
template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, dim3 threads, dim3 block, Arguments... arguments)
{
    dim3 grid((threads.x + block.x - 1) / block.x, (threads.y + block.y - 1) / block.y,
              (threads.z + block.z - 1) / block.z);
#ifdef __CUDACC__
    kernel<<<grid, block>>>(arguments...);
    check(cudaGetLastError());
#else
    run_each_thread(grid, block, [&] { kernel(arguments...); });
#endif
}

/* A call of CUB, which first says how much temporary storage it wants, and then runs as often as needed. */
template <typename Call> class CubCall
{
  public:
    explicit CubCall(Call call) : call(call)
    {
        check(call(nullptr, bytes));
        storage = allocate<char>(bytes);
    }

    void run()
    {
        check(call(storage, bytes));
    }

  private:
    Call call;
    size_t bytes = 0;
    void *storage;
};

/* Times what a Viz program's -t does: allocations, uploads and kernels, but not making the context. */
class Stopwatch
{
  public:
    Stopwatch()
    {
        check(cudaFree(nullptr));
        start = std::chrono::steady_clock::now();
    }

    void print() const
    {
        check(cudaDeviceSynchronize());
        printf("usr=%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }

  private:
    std::chrono::steady_clock::time_point start;
};
