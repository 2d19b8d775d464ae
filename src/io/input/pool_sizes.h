/* --pool-size: one number, a number for each pool, or a table of pool and size. */
#pragma once

#include "io/input/populations.h"

/* Give the samples their `pool_sizes`, and make each pool a population of its own. */
int spoor_pool_sizes_read(const spoor_strings *given, spoor_sample_list *samples,
                          spoor_error *error);
