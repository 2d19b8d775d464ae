/* Simulating stretches of genome that are like a real sample's: its size, map, mask and missing
 * calls, and its lack of phase or polarity. */
#pragma once

#include "model/b_map.h"
#include "sim/simulator.h"

/* One population's real contigs, each of one panel and starting on the grid of windows. */
typedef struct {
    const spoor_contig *contigs;
    size_t num_contigs;
    int64_t window;
    const spoor_b_map *b_map;  /* Background selection, or NULL. */
    bool has_outgroup;         /* So fixed derived alleles are substitutions, to be imitated. */
    int64_t *bases_before;     /* Callable, for each contig and lastly for all. */
    double recombination_rate; /* The mean that the contigs state. */
    double unpolarised_share;  /* Of the SNPs. */
    double substitution_rate;  /* Per callable base; 0 without an outgroup. */
} spoor_sample;

/* Neutral evolution that could have given the sample. */
typedef struct {
    spoor_demography history;
    uint32_t deme;
    double mutation_rate;
    double recombination_factor; /* True rates over those that the contigs state. */
    double rate_spread; /* The deviation of ln rate, where the contigs have no map to show it. */
} spoor_neutral_model;

typedef struct {
    size_t contig;
    int64_t start, end;
    int64_t focus; /* A callable base, in the middle unless the contig ends first. */
} spoor_stretch;

/* Fill the rest of a sample from its first five fields. False if memory ran out. */
bool spoor_sample_measure(spoor_sample *sample, spoor_arena *arena);

/* Up to `num_windows` whole windows, around a callable base drawn evenly. */
spoor_stretch spoor_sample_draw(const spoor_sample *sample, size_t num_windows,
                                spoor_random *random);

/* A stretch of the real data. It borrows from the sample and from `panel_out`. */
spoor_contig spoor_sample_slice(const spoor_sample *sample, spoor_stretch stretch,
                                spoor_panel *panel_out);

/* Simulate a stretch, with `selection` at its focus unless that is NULL. The caller frees the
 * contig, even if this fails. `outcome_out` may be NULL. */
int spoor_mimic(const spoor_neutral_model *model, const spoor_sample *sample, spoor_stretch stretch,
                const spoor_selection *selection, spoor_simulator *simulator, spoor_random *random,
                spoor_contig *contig_out, spoor_outcome *outcome_out, spoor_error *error);
