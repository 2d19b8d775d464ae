/* Summaries of samples of numbers. */
#pragma once

#include <stddef.h>

/* The nearest of 1, 2 or 5 times a power of ten, on a log scale. */
double spoor_round_to_125(double value);

/* Drop the NaNs, sort what is left and return how much that is. */
size_t spoor_sort_known(double *values, size_t count);
