/* Simulating stretches of genome that are like a real sample's: its size, map, mask and missing
 * calls, and its lack of phase or polarity. */
#pragma once

#include "sim/fit/sample.h"
#include "sim/simulator.h"

/* Neutral evolution that could have given the sample. */
typedef struct {
    spoor_demography history;
    uint32_t deme;
    double mutation_rate;
    double recombination_factor; /* True rates over those that the contigs state. */
    double rate_spread; /* The deviation of ln rate, where the contigs have no map to show it. */
} spoor_neutral_model;

/* Simulate a stretch, with `selection` at its focus unless that is NULL. The caller frees the
 * contig, even if this fails. `outcome_out` may be NULL. */
int spoor_mimic(const spoor_neutral_model *model, const spoor_sample *sample, spoor_stretch stretch,
                const spoor_selection *selection, spoor_simulator *simulator, spoor_random *random,
                spoor_contig *contig_out, spoor_outcome *outcome_out, spoor_error *error);
