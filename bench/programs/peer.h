/* What the C peers share: the command line INPUT ROUNDS OUTPUT, and its files. */
#pragma once

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <teem/nrrd.h>

typedef struct {
    float *samples;
    size_t sizes[3];
    long rounds;
    const char *output;
    double start;
} Job;

static inline _Noreturn void fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static inline Job begin_job(int argc, char **argv)
{
    if (argc != 4)
        fail("The arguments are INPUT ROUNDS OUTPUT");
    Nrrd *volume = nrrdNew();
    if (nrrdLoad(volume, argv[1], NULL))
        fail(biffGetDone(NRRD));
    if (volume->type != nrrdTypeFloat || volume->dim != 3)
        fail("The input must be a volume of floats");
    Job job = {.samples = volume->data, .rounds = strtol(argv[2], NULL, 10), .output = argv[3]};
    nrrdAxisInfoGet_nva(volume, nrrdAxisInfoSize, job.sizes);
    nrrdNix(volume);
    job.start = omp_get_wtime();
    return job;
}

static inline void end_job(const Job *job, float *result, unsigned dimension, const size_t *sizes)
{
    printf("usr=%f\n", omp_get_wtime() - job->start);
    Nrrd *file = nrrdNew();
    if (nrrdWrap_nva(file, result, nrrdTypeFloat, dimension, sizes) || nrrdSave(job->output, file, NULL))
        fail(biffGetDone(NRRD));
    nrrdNix(file);
}
