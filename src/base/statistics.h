/* Summaries of samples of numbers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Drop the NaNs, sort what is left and return how much that is. */
size_t spoor_sort_known(double *values, size_t count);

/* The linearly interpolated quantile of sorted values; NaN if there are none. */
double spoor_quantile(const double *sorted, size_t count, double probability);

/* Benjamini and Hochberg's q-values, in place of ascending p-values that lie `stride` doubles
 * apart. NaNs come last, and stay. */
void spoor_q_values(double *values, size_t count, size_t stride, double num_tests);

/* The same for p-values in any order, of which each that is not NaN is a test. False if memory ran
 * out. */
bool spoor_q_values_unsorted(double *values, size_t count, size_t stride);
