/* Estimating the sizes that inference then assumes, from pieces of the contig. */
#pragma once

#include "arg/chunk.h"

/* Refit the rates of `levels`. The plan gives the model, which must draw, and the seed. */
int spoor_run_pilot(const spoor_variants *variants, spoor_chunk_plan plan, spoor_levels *levels,
                    spoor_error *error);
