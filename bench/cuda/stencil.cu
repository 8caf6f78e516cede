/* stencil.viz, with a thread for each short column along z, whose samples pass through registers.
 * With `-job copy` each round only copies the volume, which moves as many bytes as a perfect stencil. */
#include "device.h"

#include <utility>

constexpr int COLUMN = 8;

struct Sizes {
    int x, y, z;
};

__host__ __device__ inline void diffuse_column(float *__restrict__ next, const float *__restrict__ u, Sizes n, int x,
                                               int y, int first_z)
{
    int plane = n.x * n.y, at = first_z * plane + y * n.x + x;
    int west = x > 0 ? -1 : 0, east = x < n.x - 1 ? 1 : 0, south = y > 0 ? -n.x : 0, north = y < n.y - 1 ? n.x : 0;
    float here = u[at], below = first_z > 0 ? u[at - plane] : here;
#pragma unroll
    for (int k = 0; k < COLUMN; k++, at += plane) {
        float above = u[first_z + k < n.z - 1 ? at + plane : at];
        next[at] = 0.4f * here + 0.1f * (u[at + west] + u[at + east] + u[at + south] + u[at + north] + below + above);
        below = here;
        here = above;
    }
}

__global__ void diffuse(float *__restrict__ next, const float *__restrict__ u, Sizes n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n.x && y < n.y)
        diffuse_column(next, u, n, x, y, blockIdx.z * COLUMN);
}

int main(int, char **argv)
{
    Job job = {argv};
    const Nrrd &file = job.load("-volume", nrrdTypeFloat, 3);
    Sizes n = {(int)file.axis[0].size, (int)file.axis[1].size, (int)file.axis[2].size};
    if (n.z % COLUMN != 0)
        fail("The depth must be a multiple of " + std::to_string(COLUMN));
    size_t count = nrrdElementNumber(&file);
    int rounds = job.integer("-rounds");
    bool only_copies = job.text("-job") == std::string("copy");

    Stopwatch stopwatch;
    float *u = upload(static_cast<const float *>(file.data), count), *next = allocate<float>(count);
    for (int round = 0; round < rounds; round++) {
        if (only_copies)
            check(cudaMemcpyAsync(next, u, count * sizeof *u, cudaMemcpyDeviceToDevice));
        else
            launch(diffuse, dim3(n.x, n.y, n.z / COLUMN), dim3(64, 4), next, u, n);
        std::swap(u, next);
    }
    stopwatch.print();
    job.save(download(u, count).data(), nrrdTypeFloat, {file.axis[0].size, file.axis[1].size, file.axis[2].size});
}
