/* sum.viz in plain C. One float would lose the small terms of a long sum, so the slices add up in a double. */
#include "peer.h"

#include <math.h>

static float mean_distance(const float *u, size_t slice_length, size_t slices, float level)
{
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (size_t slice = 0; slice < slices; slice++) {
        float part = 0;
#pragma omp simd reduction(+ : part)
        for (size_t x = 0; x < slice_length; x++)
            part += fabsf(u[slice * slice_length + x] - level);
        total += part;
    }
    return total / (slice_length * slices);
}

int main(int argc, char **argv)
{
    Job job = begin_job(argc, argv);
    float level = 0;
    for (long round = 0; round < job.rounds; round++)
        level = mean_distance(job.samples, job.sizes[0] * job.sizes[1], job.sizes[2], level);
    end_job(&job, &level, 1, (size_t[]){1});
    free(job.samples);
}
