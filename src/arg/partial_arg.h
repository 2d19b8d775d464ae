/* The genealogy of the haplotypes threaded so far. Each has a lineage, which runs back from the
 * sample until it joins the lineage of a lower rank; that of rank 0 never ends. Any such joins,
 * each younger than the end of its target, make valid trees, so threading only ever appends. */
#pragma once

#include "arg/strip.h"
#include "arg/structure.h"

/* The number of lineages changes slowly, so it is kept for runs of this many steps. */
#define SPOOR_LINEAGE_COUNTS_STEPS 8

/* Where a lineage ends, from one step until the next piece. */
typedef struct {
    uint32_t first_step;
    int32_t target; /* SPOOR_NONE, with an infinite time, if it joins nothing. */
    int32_t node;
    uint32_t path; /* Its demes, among `paths`. */
    double time;
} spoor_lineage_piece;

/* The last piece only marks the end, and is not counted. */
typedef struct {
    spoor_lineage_piece *pieces;
    size_t count, capacity;
} spoor_lineage;

/* A mutation: the allele of a lineage is that of its sample up to some time in (low, high). */
typedef struct {
    double low, high;
    uint32_t rank;
    int32_t next; /* At the same column, or SPOOR_NONE. */
} spoor_change;

typedef struct {
    spoor_strip strip;
    const spoor_levels *levels;
    uint32_t num_threaded;

    spoor_lineage *lineages; /* By rank. */
    size_t num_nodes;        /* The samples' are their numbers as haplotypes. */

    spoor_change *changes;
    size_t num_changes, change_capacity;
    int32_t *first_change; /* By column. */
    uint64_t *changed;     /* By block: columns that have a change. */
    uint64_t *owned;       /* By block, then rank: those with a change on that lineage. */

    size_t num_demes;       /* 1 without a structure. */
    spoor_deme_path *paths; /* The first stays in deme 0. */
    size_t num_paths, path_capacity;
    uint32_t *first_of_deme; /* The lowest rank of each sampled deme so far. */
    size_t num_sampled_demes;

    float (*lineage_counts)[SPOOR_LEVELS]; /* Lineages in each level, by run of steps and deme. */
    float *root;                           /* The time of the oldest join, by step. */

    bool failed; /* Memory ran out. */
    spoor_arena arena;
} spoor_partial_arg;

/* Start with nothing threaded. Borrows all that it is given. Check `failed`, and free it. */
void spoor_partial_arg_init(spoor_partial_arg *partial_arg, const spoor_variants *variants,
                            const spoor_levels *levels, spoor_strip_plan plan);

/* The number of a path, for a piece. */
uint32_t spoor_partial_arg_add_path(spoor_partial_arg *partial_arg, const spoor_deme_path *path);

void spoor_partial_arg_add_piece(spoor_partial_arg *partial_arg, uint32_t rank,
                                 spoor_lineage_piece piece);
void spoor_partial_arg_add_change(spoor_partial_arg *partial_arg, size_t column,
                                  spoor_change change);

/* Count the next rank as threaded, once it has all of its pieces. */
void spoor_partial_arg_close_lineage(spoor_partial_arg *partial_arg);

void spoor_partial_arg_free(spoor_partial_arg *partial_arg);

/* Those of deme 0, which the others follow. */
static inline float *spoor_lineage_counts(const spoor_partial_arg *partial_arg, size_t run)
{
    return partial_arg->lineage_counts[run * partial_arg->num_demes];
}

static inline const spoor_lineage_piece *spoor_piece_at(const spoor_lineage *lineage, size_t step)
{
    const spoor_lineage_piece *piece = lineage->pieces;
    for (size_t count = lineage->count; count > 1; count -= count / 2) {
        piece += piece[count / 2].first_step <= step ? count / 2 : 0;
    }
    return piece;
}

/* The first change on a lineage at a column where it owns one. */
static inline spoor_change *spoor_change_on(const spoor_partial_arg *partial_arg, size_t column,
                                            uint32_t rank)
{
    spoor_change *change = &partial_arg->changes[partial_arg->first_change[column]];
    while (change->rank != rank) {
        change = &partial_arg->changes[change->next];
    }
    return change;
}
