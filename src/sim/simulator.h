/* The coalescent simulator. Keep one for each thread: it reuses its memory from run to run.
 *
 *     spoor_sample_set sample = {.num_haplotypes = 100};
 *     spoor_scenario scenario = spoor_scenario_default(&history, &sample, 1, 1000000);
 *     scenario.selection.kind = SPOOR_SIM_SWEEP;
 *     scenario.selection.s = 0.02;
 *     spoor_random random = spoor_random_stream(seed, replicate);
 *     spoor_simulate(simulator, &scenario, &random, &contig, &outcome, error);
 */
#pragma once

#include "base/random.h"
#include "sim/migrants.h"
#include "sim/scenario.h"

/* What became of selection. */
typedef struct {
    int64_t position;       /* Of the selected base. */
    int64_t site;           /* Its index in the contig as simulated, or -1 if it is not there. */
    double onset_time;      /* When selection began. */
    double origin_time;     /* When the allele arose; earlier, for standing variation. */
    double fixation_time;   /* NaN if it is not fixed. */
    double final_frequency; /* In its deme today. */
    uint32_t carriers;      /* Sampled haplotypes with the allele. */
    /* Copies from the onset, or separate mutations, that the carriers descend from at the selected
     * base. A sweep is soft in the sample if this is above 1. */
    uint32_t origins;
    uint32_t num_sweeps;                /* Recurrent sweeps that the genealogy went through. */
    double area;                        /* Of the genealogy's branches, in bp times generations. */
    const spoor_trajectory *trajectory; /* Lent until the next run; NULL if there is none. */
    const struct spoor_trees *trees;    /* Lent likewise, if the scenario keeps them. */
    const double *exact_positions;  /* Lent likewise, if it is continuous: bp from its left edge. */
    const spoor_migrants *migrants; /* Lent likewise, if the scenario keeps them. */
} spoor_outcome;

static inline spoor_outcome spoor_neutral_outcome(void)
{
    return (spoor_outcome){0, -1, NAN, NAN, NAN, NAN};
}

typedef struct spoor_simulator spoor_simulator;

/* NULL if memory ran out. */
spoor_simulator *spoor_simulator_create(void);
void spoor_simulator_free(spoor_simulator *simulator);

/* Simulate one replicate: a finished contig, phased and polarised, with a panel for each sample
 * set and at most one site a base. The caller frees it. Its `trees` are lent until the next run.
 * The result depends only on `scenario` and `random`. Either output may be NULL. */
int spoor_simulate(spoor_simulator *simulator, const spoor_scenario *scenario, spoor_random *random,
                   spoor_contig *contig_out, spoor_outcome *outcome_out, spoor_error *error);

/* The last replicate's trees, as in its outcome, for a caller that alters them. */
struct spoor_trees *spoor_simulator_trees(spoor_simulator *simulator);
