/* The histogram behind the editor of a transfer function. */
#pragma once
#include "data/array.h"
#include "viewer/reply.h"

/* Adds the `range` that holds all but the outliers, and `counts` of evenly spread samples, as `histogram`. */
void add_histogram(Reply *reply, const VizArray *samples);

/* A step that visits about that many elements, and does not keep to some columns of an image. */
int64_t survey_step(int64_t length, int64_t most);
