/* stencil.viz in plain C: two buffers, and each row's ends apart from its vectorised middle. */
#include "peer.h"

static void diffuse(float *restrict next, const float *restrict u, long nx, long ny, long nz)
{
#pragma omp parallel for
    for (long z = 0; z < nz; z++)
        for (long y = 0; y < ny; y++) {
            const float *row = u + (z * ny + y) * nx;
            const float *south = y > 0 ? row - nx : row, *north = y < ny - 1 ? row + nx : row;
            const float *below = z > 0 ? row - nx * ny : row, *above = z < nz - 1 ? row + nx * ny : row;
            float *out = next + (row - u);
#define DIFFUSED(x, west, east) \
    (0.4f * row[x] + 0.1f * (row[west] + row[east] + south[x] + north[x] + below[x] + above[x]))
            out[0] = DIFFUSED(0, 0, nx > 1);
#pragma omp simd
            for (long x = 1; x < nx - 1; x++)
                out[x] = DIFFUSED(x, x - 1, x + 1);
            out[nx - 1] = DIFFUSED(nx - 1, nx - 1 - (nx > 1), nx - 1);
        }
}

int main(int argc, char **argv)
{
    Job job = begin_job(argc, argv);
    float *u = job.samples, *next = malloc(job.sizes[0] * job.sizes[1] * job.sizes[2] * sizeof *next);
    if (!next)
        fail("Out of memory");
    for (long round = 0; round < job.rounds; round++) {
        diffuse(next, u, job.sizes[0], job.sizes[1], job.sizes[2]);
        float *spent = u;
        u = next;
        next = spent;
    }
    end_job(&job, u, 3, job.sizes);
    free(u);
    free(next);
}
