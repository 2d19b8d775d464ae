/* Simulating stretches of genome that are like a real sample's: its size, map, mask and missing
 * calls, its lack of phase or polarity, and whatever else a fit has found. */
#pragma once

#include "sim/degrade.h"
#include "sim/fit/landscape.h"
#include "sim/fit/sample.h"
#include "sim/simulator.h"

enum {
    SPOOR_SPECTRUM_BINS = 40
};

/* Counts 1 to 4 have a bin each, and from there two bins span a doubling. */
size_t spoor_spectrum_bin(uint32_t minor_count);
uint32_t spoor_spectrum_bin_start(size_t bin);

/* How a sample departs from a clean one of a random-mating population. {0} does not. */
typedef struct {
    spoor_roughness roughness;
    double merger_rate; /* See sim/fit/mergers.h. */
    spoor_call_errors errors;
    /* The share of SNPs that an array or a filter leaves out, by spoor_spectrum_bin. */
    double unascertained[SPOOR_SPECTRUM_BINS];
} spoor_departures;

/* Neutral evolution that could have given the sample. */
typedef struct {
    spoor_demography history;
    uint32_t deme;
    double mutation_rate;
    double recombination_factor; /* True rates over those that the contigs state. */
    spoor_departures departures;
    uint16_t other_demes[SPOOR_MOST_COMPARED - 1]; /* Of any further panels. */
    double conversion_rate, conversion_tract;      /* As in a scenario. */
} spoor_neutral_model;

/* Simulate a stretch, with `selection` at its focus unless that is NULL. The caller frees the
 * contig, even if this fails. `outcome_out` may be NULL. */
int spoor_simulate_matched(const spoor_neutral_model *model, const spoor_sample *sample,
                           spoor_stretch stretch, const spoor_selection *selection,
                           spoor_simulator *simulator, spoor_random *random,
                           spoor_contig *contig_out, spoor_outcome *outcome_out,
                           spoor_error *error);

/* The same over a landscape of the caller's, in place of one drawn by the model's roughness. */
int spoor_simulate_matched_over(const spoor_landscape *landscape, const spoor_neutral_model *model,
                                const spoor_sample *sample, spoor_stretch stretch,
                                const spoor_selection *selection, spoor_simulator *simulator,
                                spoor_random *random, spoor_contig *contig_out,
                                spoor_outcome *outcome_out, spoor_error *error);
