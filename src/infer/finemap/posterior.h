/* The probability of each cause that a region's sweep might have. */
#pragma once

#include "infer/finemap/causes.h"
#include "infer/finemap/stretch.h"

typedef struct {
    const spoor_sweep_stretch *stretch;
    spoor_causes causes; /* The variants, and then the grid. Hopeless places are left out. */
    size_t num_of_variants;
    double cell;         /* The grid's width, in bp. */
    double *probability; /* Of each cause. */
    spoor_arena arena;
} spoor_cause_posterior;

/* Given that the cause lies in start .. end. Free it even on failure. */
int spoor_cause_posterior_find(const spoor_sweep_stretch *stretch, int64_t start, int64_t end,
                               spoor_cause_posterior *posterior_out, spoor_error *error);

void spoor_cause_posterior_free(spoor_cause_posterior *posterior);
