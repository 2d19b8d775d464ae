/* Distances from one point to many. */
#pragma once

#include "base/kernel.h"
#include "learn/matrix.h"

/* The squared Euclidean distance from `point` to each row. */
SPOOR_DECLARE_KERNEL(void, spoor_squared_distances, spoor_matrix rows, const float *point,
                     float *distances_out);

/* Chebyshev's: the greatest difference in any column. */
SPOOR_DECLARE_KERNEL(void, spoor_chebyshev_distances, spoor_matrix rows, const float *point,
                     float *distances_out);

SPOOR_DECLARE_KERNEL(void, spoor_inner_products, spoor_matrix rows, const float *point,
                     float *products_out);
