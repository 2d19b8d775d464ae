/* Euclidean distances from one point to many. */
#pragma once

#include "base/kernel.h"
#include "learn/matrix.h"

/* The squared distance from `point` to each row. */
SPOOR_DECLARE_KERNEL(void, spoor_squared_distances, spoor_matrix rows, const float *point,
                     float *distances_out);
