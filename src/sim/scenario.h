/* What to simulate, in natural units: bp, generations ago, rates per bp per generation, diploid
 * sizes, and fitnesses 1, 1 + hs and 1 + s. A scenario borrows all that it points to. */
#pragma once

#include "model/contig.h"
#include "model/demography.h"
#include "model/trajectory.h"

/* Larger samples and longer sequences are refused. */
#define SPOOR_MOST_SIMULATED_HAPLOTYPES 2000000
#define SPOOR_MOST_SIMULATED_BASES 4000000000

/* Haplotypes taken from one deme at one time. Each set becomes a panel of the contig. */
typedef struct {
    const char *name; /* Of the panel; may be NULL. */
    uint32_t deme;
    uint32_t num_haplotypes; /* A multiple of the scenario's ploidy. */
    double time;
} spoor_sample_set;

typedef enum {
    SPOOR_SIM_NEUTRAL,
    SPOOR_SIM_SWEEP,
    SPOOR_SIM_BALANCING,  /* Held at `final_frequency` since `start_time`; swept there by `s`. */
    SPOOR_SIM_RECURRENT,  /* Hard sweeps at `sweep_rate`, all over and beside the sequence. */
    SPOOR_SIM_TRAJECTORY, /* The caller's. */
} spoor_selection_kind;

typedef struct {
    spoor_selection_kind kind;
    double position; /* The selected base; NaN for the middle. It may lie outside the sequence. */
    double s;        /* 0 makes a neutral allele that happened to get that far. */
    double dominance;
    uint32_t deme; /* Where it arises and is favoured; before that deme began, its main ancestor. */
    bool everywhere; /* It is favoured in the other demes too. */

    /* A sweep is fixed by its end: it reached `final_frequency` (1 unless partial) `end_time`
     * ago. Or, if `start_time` is not NaN, by its start: it then runs to the present, and is
     * drawn again until its frequency today is from `least_frequency` to `final_frequency`, and
     * above 0. */
    double end_time;
    double start_time;
    double final_frequency;
    double least_frequency;

    double initial_frequency; /* When selection began; 0 for a new mutation. */
    double mutation_rate;     /* To the allele, per generation; under balancing, also from it. */
    double sweep_rate;        /* Per bp per generation. */
    /* Recurrent sweeps fall between these bases; NaN for `s` Morgans beyond the sequence. */
    double sweeps_from, sweeps_to;

    int64_t carriers; /* Among the first sample set; -1 draws them from the frequency. */
    bool hidden;      /* Leave the selected site out of the data. */
    bool deterministic;
    const spoor_trajectory *trajectory;
} spoor_selection;

typedef enum {
    /* Exact where that is cheap, and otherwise SMC' if the scenario allows it. */
    SPOOR_ENGINE_AUTO,
    SPOOR_ENGINE_EXACT,
    SPOOR_ENGINE_SMC, /* SMC': linear in length. No recurrent sweeps. */
} spoor_engine;

typedef struct {
    const spoor_demography *demography;
    const spoor_sample_set *samples;
    size_t num_sample_sets;
    bool pooled;     /* All the sets make one panel, named after the first. */
    uint32_t ploidy; /* Only groups haplotypes into individuals. */

    const char *name;   /* Of the contig. */
    int64_t start, end; /* Its stretch, 1-based and closed, in the coordinates of `map`. */
    char alleles[2];    /* The ancestral and the derived base of every site. */
    double mutation_rate;
    double recombination_rate; /* Used if there is no map. */
    const spoor_map *map;
    double conversion_rate;  /* At which tracts of gene conversion start. */
    double conversion_tract; /* Their mean length. */

    spoor_selection selection;
    spoor_engine engine;
    unsigned holds;      /* SPOOR_GENOTYPE_COUNTS if wanted. Haplotypes are always made. */
    bool keeps_trees;    /* Also give the genealogy, with the contig's sites on it. */
    bool keeps_migrants; /* Also give the true tracts. */

    /* As in ms: any number of sites a base, with their exact positions in the outcome. Trees then
     * run from 0 and have no sites. */
    bool continuous;
    int64_t num_sites; /* Exactly so many mutations in place of the rate; -1 for the rate. */
    /* Only branches above and beside so many haplotypes mutate, and count in the outcome's area.
     * The exact engine alone honours this. */
    uint32_t least_minor_count;
} spoor_scenario;

/* A neutral scenario of diploids on 1 .. length with the usual rates, and a selection that needs
 * only its `kind` and `s` to be a hard, additive sweep that has just ended in deme 0. */
spoor_scenario spoor_scenario_default(const spoor_demography *demography,
                                      const spoor_sample_set *samples, size_t num_sample_sets,
                                      int64_t length);

/* An error if the scenario is incomplete, too large, or could never coalesce. */
int spoor_scenario_check(const spoor_scenario *scenario, spoor_error *error);

/* The engine that will run a checked scenario: never SPOOR_ENGINE_AUTO. */
spoor_engine spoor_scenario_engine(const spoor_scenario *scenario);

/* Roughly the constant size that would give the first sample set its diversity. */
double spoor_scenario_typical_size(const spoor_scenario *scenario);

/* 4Nr over its whole length at that size, with conversions counted as crossovers. */
double spoor_scenario_rho(const spoor_scenario *scenario);

size_t spoor_scenario_num_haplotypes(const spoor_scenario *scenario);
double spoor_scenario_expected_sites(const spoor_scenario *scenario);
double spoor_scenario_morgans(const spoor_scenario *scenario);
int64_t spoor_scenario_selected_base(const spoor_scenario *scenario);

/* Its map, borrowed, or else one of its even rate. */
spoor_map spoor_scenario_map(const spoor_scenario *scenario);

/* The stretch over which recurrent sweeps fall. */
void spoor_scenario_sweep_range(const spoor_scenario *scenario, double *from_out, double *to_out);

/* A contig with the scenario's stretch, panels and map, and no sites. Free it even on failure. */
int spoor_scenario_start_contig(const spoor_scenario *scenario, unsigned holds,
                                spoor_contig *contig_out, spoor_error *error);
