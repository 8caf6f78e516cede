/* What the files of the CUDA adapter share. It is the only C++ in the runtime. */
#pragma once
#include "data/adapter.h"

#include <cuda_runtime.h>

struct VizSession {
    int device;
    cudaStream_t stream;  /* it waits for the default stream's earlier work, and that for it */
    cudaStream_t signals; /* for the stop flag, which must pass a running kernel */
    struct VizStaging *staging;
    size_t queued_bytes; /* of the staging memory for uploads */
    bool *stop;
    const volatile bool *is_cancelled;
};

/* Makes the session's device current for a while, since the host program may use another. */
class VizCurrentDevice
{
  public:
    explicit VizCurrentDevice(const VizSession *session) : wanted(session->device), before(wanted)
    {
        if (cudaGetDevice(&before) == cudaSuccess && before != wanted)
            cudaSetDevice(wanted);
    }
    ~VizCurrentDevice()
    {
        if (before != wanted)
            cudaSetDevice(before);
    }

  private:
    int wanted, before;
};

/* It also clears the error, which CUB would otherwise take for one of its own later. */
inline const char *viz_cuda_problem(cudaError_t error)
{
    if (error == cudaSuccess)
        return nullptr;
    cudaGetLastError();
    return cudaGetErrorString(error);
}

const char *viz_cuda_pass(VizSession *session, int pass, const void *arguments, int64_t count, int64_t threads,
                          int64_t *tally);
const char *viz_cuda_sort(VizSession *session, const VizRadixSort *sort, VizWorkspace *work);
const char *viz_cuda_sum(VizSession *session, const VizSums *sums, VizWorkspace *work);
