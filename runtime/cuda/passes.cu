/* The runtime's passes, as CUDA kernels. */
#include "cuda/session.cuh"
#include "passes/list.h"

namespace
{

#define DEFINE_KERNEL(name) \
    __global__ void run_##name(const __grid_constant__ VizPass_##name pass, int64_t count, int64_t *tally) \
    { \
        VizStretch stretch = {int64_t{blockIdx.x} * VIZ_LARGEST_BLOCK + threadIdx.x, count, \
                              int64_t{gridDim.x} * VIZ_LARGEST_BLOCK, tally}; \
        viz_pass_##name(&pass, stretch); \
    }
VIZ_PASSES(DEFINE_KERNEL)

#define KERNEL(name) reinterpret_cast<const void *>(run_##name),
const void *const kernels[] = {VIZ_PASSES(KERNEL)};

} // namespace

const char *viz_cuda_pass(VizSession *session, int pass, const void *arguments, int64_t count, int64_t threads,
                          int64_t *tally)
{
    VizCurrentDevice current(session);
    void *parameters[] = {const_cast<void *>(arguments), &count, &tally};
    dim3 blocks(static_cast<unsigned>((threads + VIZ_LARGEST_BLOCK - 1) / VIZ_LARGEST_BLOCK));
    return viz_cuda_problem(
        cudaLaunchKernel(kernels[pass], blocks, dim3(VIZ_LARGEST_BLOCK), parameters, 0, session->stream));
}
