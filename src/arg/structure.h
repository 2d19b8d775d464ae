/* A history of several demes, on the levels of threading. Lineages change demes only at the edges
 * of levels, and meet only within a deme. */
#pragma once

#include "arg/levels.h"
#include "base/log.h"
#include "model/trees.h"

/* A history with more is not threaded by deme. */
#define SPOOR_MOST_THREADED_DEMES 64
#define SPOOR_NO_DEME UINT8_MAX

/* The resident path, and the five likeliest demes for a migrant. */
#define SPOOR_MOST_ROUTES 6

/* The deme of a lineage in each level. */
typedef struct {
    uint8_t in[SPOOR_LEVELS];
} spoor_deme_path;

typedef struct spoor_structure {
    const spoor_demography *history;
    const uint8_t *deme_of; /* By haplotype. */
    /* These are by deme. The paths give where a lineage that was in the deme below each level is
     * within that level. */
    double (*rate)[SPOOR_LEVELS]; /* Of one pair, per generation. */
    spoor_deme_path *inherited;   /* Without gene flow. */
    spoor_deme_path *likeliest;   /* With pulses, but not bands. */
    double *moves;                /* The chances: by level, then deme below, then deme within. */
    spoor_arena arena;
} spoor_structure;

/* Move the edges of `levels` onto the history's times, and point them at the structure. Borrows
 * `history` and `deme_of`. Free the structure even on failure. */
int spoor_structure_lay(spoor_structure *structure, const spoor_demography *history,
                        const spoor_variants *variants, const uint8_t *deme_of,
                        spoor_levels *levels, const spoor_log *log, spoor_error *error);

void spoor_structure_free(spoor_structure *structure);

/* Where a sample's lineage may be. Route 0 is the resident path. In each level, every other route
 * is one deme in which it may be once it has left that path, or SPOOR_NO_DEME. */
typedef struct {
    size_t count;
    spoor_deme_path demes[SPOOR_MOST_ROUTES];
    float moves[SPOOR_LEVELS][SPOOR_MOST_ROUTES][SPOOR_MOST_ROUTES]; /* As a structure's. */
} spoor_routes;

/* Levels without a structure give one route, in deme 0. */
void spoor_routes_of(const spoor_levels *levels, const spoor_variants *variants, uint32_t haplotype,
                     spoor_routes *routes_out);

static inline size_t spoor_count_demes(const spoor_levels *levels)
{
    return levels->structure == NULL ? 1 : levels->structure->history->num_demes;
}

/* Make the demes the genealogy's populations, in their order. */
void spoor_name_demes(const spoor_levels *levels, spoor_trees *trees);
