/* The CUDA adapter: a device, its memory, and a stream of work. */
#include "cuda/session.cuh"

#include <sched.h>
#include <stdlib.h>

constexpr size_t STAGING_BYTES = 64 << 10;

/* Pinned memory, through which small copies go without a wait in the driver. */
struct VizStaging {
    char uploads[STAGING_BYTES], download[STAGING_BYTES];
    bool stop;
};

namespace
{

constexpr int LEAST_CAPABILITY = 70;

void close_session(VizSession *session)
{
    {
        VizCurrentDevice current(session);
        if (session->stream)
            cudaStreamDestroy(session->stream);
        if (session->signals)
            cudaStreamDestroy(session->signals);
        cudaFreeHost(session->staging);
        cudaFree(session->stop);
        cudaGetLastError();
    }
    free(session);
}

const char *find_device(int *device)
{
    int driver = 0, count = 0, major = 0, minor = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t error = cudaGetDeviceCount(&count);
    cudaGetLastError();
    if (driver == 0)
        return "no NVIDIA driver is installed, and this program was built with --target=cuda";
    if (error == cudaErrorInsufficientDriver)
        return "the NVIDIA driver is older than the CUDA Toolkit that built this program";
    if (error == cudaErrorNoDevice || (error == cudaSuccess && count == 0))
        return "no GPU is visible, and this program was built with --target=cuda; see nvidia-smi and "
               "CUDA_VISIBLE_DEVICES";
    if (error || (error = cudaGetDevice(device)) ||
        (error = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, *device)) ||
        (error = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, *device)))
        return viz_cuda_problem(error);
    return 10 * major + minor < LEAST_CAPABILITY ? "the GPU is too old: its compute capability is below 7.0" : nullptr;
}

const char *open_session(VizSession **opened, const volatile bool *is_cancelled, const volatile bool **stop,
                         int *device)
{
    if (const char *problem = find_device(device))
        return problem;
    auto *session = static_cast<VizSession *>(calloc(1, sizeof(VizSession)));
    if (!session)
        return "out of memory";
    session->device = *device;
    session->is_cancelled = is_cancelled;
    cudaError_t error;
    if ((error = cudaStreamCreate(&session->stream)) ||
        (error = cudaStreamCreateWithFlags(&session->signals, cudaStreamNonBlocking)) ||
        (error = cudaMallocHost(&session->staging, sizeof(VizStaging))) ||
        (error = cudaMalloc(&session->stop, sizeof(bool))) ||
        (error = cudaMemsetAsync(session->stop, 0, sizeof(bool), session->stream)) ||
        (error = cudaStreamSynchronize(session->stream))) {
        close_session(session);
        return viz_cuda_problem(error);
    }
    session->staging->stop = true;
    *opened = session;
    *stop = session->stop;
    return nullptr;
}

void choose(int place)
{
    int count = 0;
    if (!viz_cuda_problem(cudaGetDeviceCount(&count)) && count > 0)
        viz_cuda_problem(cudaSetDevice(place % count));
}

size_t capacity(VizSession *session)
{
    VizCurrentDevice current(session);
    size_t free_bytes = 0, total_bytes = 0;
    return viz_cuda_problem(cudaMemGetInfo(&free_bytes, &total_bytes)) ? SIZE_MAX : free_bytes;
}

void *allocate(VizSession *session, size_t bytes)
{
    VizCurrentDevice current(session);
    void *memory = nullptr;
    return viz_cuda_problem(cudaMalloc(&memory, bytes)) ? nullptr : memory;
}

void free_memory(void *memory)
{
    viz_cuda_problem(cudaFree(memory));
}

const char *admit(VizSession *session, const void *memory)
{
    VizCurrentDevice current(session);
    cudaPointerAttributes attributes;
    if (viz_cuda_problem(cudaPointerGetAttributes(&attributes, memory)) ||
        (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged))
        return "the array is not in a GPU's memory";
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != session->device)
        return "the array is on another GPU than the one that runs the program";
    return viz_cuda_problem(cudaDeviceSynchronize());
}

const char *retrieve(int device, void *to, const void *from, size_t bytes)
{
    const VizSession place = {.device = device};
    VizCurrentDevice current(&place);
    cudaError_t error = cudaDeviceSynchronize();
    return viz_cuda_problem(error ? error : cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
}

/* It polls, as the driver's own wait does, so that it can pass a cancellation on to the kernel that is running. */
const char *wait_for_work(VizSession *session)
{
    VizCurrentDevice current(session);
    bool has_signalled = false;
    cudaError_t error;
    while ((error = cudaStreamQuery(session->stream)) == cudaErrorNotReady) {
        if (*session->is_cancelled && !has_signalled) {
            cudaMemcpyAsync(session->stop, &session->staging->stop, sizeof(bool), cudaMemcpyHostToDevice,
                            session->signals);
            has_signalled = true;
        }
        sched_yield();
    }
    session->queued_bytes = 0;
    if (has_signalled && !error && !(error = cudaStreamSynchronize(session->signals)))
        error = cudaMemsetAsync(session->stop, 0, sizeof(bool), session->stream);
    cudaGetLastError();
    return viz_cuda_problem(error);
}

/* A copy to pageable memory blocks where no cancellation can reach it, so the work before it must be done first. */
const char *download(VizSession *session, void *to, const void *from, size_t bytes)
{
    bool is_staged = bytes <= STAGING_BYTES;
    const char *problem = is_staged ? nullptr : wait_for_work(session);
    if (!problem)
        problem = viz_cuda_problem(cudaMemcpyAsync(is_staged ? session->staging->download : to, from, bytes,
                                                   cudaMemcpyDeviceToHost, session->stream));
    if (!problem)
        problem = wait_for_work(session);
    if (!problem && is_staged)
        memcpy(to, session->staging->download, bytes);
    return problem;
}

const char *upload(VizSession *session, void *to, const void *from, size_t bytes)
{
    bool is_staged = bytes <= STAGING_BYTES;
    const char *problem = bytes > STAGING_BYTES - session->queued_bytes ? wait_for_work(session) : nullptr;
    if (problem)
        return problem;
    if (is_staged) {
        from = memcpy(session->staging->uploads + session->queued_bytes, from, bytes);
        session->queued_bytes += bytes;
    }
    problem = viz_cuda_problem(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, session->stream));
    return problem || is_staged ? problem : wait_for_work(session);
}

const char *copy(VizSession *session, void *to, const void *from, size_t bytes, VizDirection direction)
{
    VizCurrentDevice current(session);
    if (direction == VIZ_WITHIN)
        return viz_cuda_problem(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, session->stream));
    return (direction == VIZ_UPLOAD ? upload : download)(session, to, from, bytes);
}

const char *fill(VizSession *session, void *to, int byte, size_t bytes)
{
    VizCurrentDevice current(session);
    return viz_cuda_problem(cudaMemsetAsync(to, byte, bytes, session->stream));
}

dim3 dimensions(const int32_t sizes[3])
{
    return dim3(sizes[0], sizes[1], sizes[2]);
}

const char *launch(VizSession *session, const void *entry, const VizLaunchHeader *record)
{
    VizCurrentDevice current(session);
    void *parameters[] = {const_cast<VizLaunchHeader *>(record)};
    cudaError_t error = cudaLaunchKernel(entry, dimensions(record->shape.grid), dimensions(record->shape.block),
                                         parameters, 0, session->stream);
    const char *problem = viz_cuda_problem(error);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion)
        return "the program has no code that this GPU and driver can run; build it again with --gpu=native";
    return problem;
}

} // namespace

extern "C" const VizAdapter viz_cuda_adapter = {
    .name = "CUDA",
    .first_arena_bytes = 64 << 20,
    .task_threads = 1 << 15,
    .choose = choose,
    .open = open_session,
    .close = close_session,
    .capacity = capacity,
    .allocate = allocate,
    .free = free_memory,
    .forget = nullptr,
    .admit = admit,
    .retrieve = retrieve,
    .copy = copy,
    .fill = fill,
    .wait = wait_for_work,
    .launch = launch,
    .pass = viz_cuda_pass,
    .sort = viz_cuda_sort,
    .sum = viz_cuda_sum,
};
