#include "viewer/histogram.h"
#include <math.h>
#include <stdlib.h>

enum { MOST_SAMPLES = 1 << 17, MOST_BINS = 160 };
static const double outlying_share = 0.002;

static bool is_prime(int64_t number)
{
    for (int64_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

int64_t survey_step(int64_t length, int64_t most)
{
    int64_t step = 1 + (length - 1) / most;
    while (step > 1 && (!is_prime(step) || length % step == 0))
        step++;
    return step;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* An end of the range is the data's own, unless that lies far beyond nearly all the rest. */
static void find_range(const double *sorted, int64_t count, double range[2])
{
    int64_t few = (int64_t)(outlying_share * (double)count);
    double least = sorted[few], most = sorted[count - 1 - few], spread = most - least;
    range[0] = spread > 0 && least - sorted[0] > 4 * spread ? least : sorted[0];
    range[1] = spread > 0 && sorted[count - 1] - most > 4 * spread ? most : sorted[count - 1];
}

void add_histogram(Reply *reply, const VizArray *samples)
{
    double *values = allocated(malloc(sizeof *values * MOST_SAMPLES));
    int64_t count = 0;
    for (int64_t i = 0, step = survey_step(samples->length, MOST_SAMPLES); i < samples->length; i += step) {
        values[count] = viz_sample_as_double(samples->data, samples->type, i);
        count += isfinite(values[count]);
    }
    if (count > 0) {
        double range[2], counts[MOST_BINS] = {0};
        qsort(values, (size_t)count, sizeof *values, ascending);
        find_range(values, count, range);
        int bins = MOST_BINS;
        /* Bins of integers hold equally many of them, or the histogram would be a comb. */
        if (!viz_sample_is_real(samples->type)) {
            double width = ceil((range[1] - range[0] + 1) / MOST_BINS);
            bins = (int)fmin(MOST_BINS, ceil((range[1] - range[0] + 1) / width));
            range[0] -= 0.5;
            range[1] = range[0] + bins * width;
        }
        for (int64_t i = 0; i < count; i++)
            if (values[i] >= range[0] && values[i] <= range[1])
                counts[(int)fmin(bins - 1, bins * (values[i] - range[0]) / (range[1] - range[0]))]++;
        cJSON *histogram = cJSON_AddObjectToObject(reply->head, "histogram");
        add_numbers(histogram, "range", range, 2);
        add_numbers(histogram, "counts", counts, bins);
    }
    free(values);
}
