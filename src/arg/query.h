/* Threading query haplotypes through a genealogy that is given, and left as it is. */
#pragma once

#include "arg/infer.h"
#include "arg/own_variants.h"

/* Where one query haplotype joins the genealogy at one position, over its draws. */
typedef struct {
    float time;                /* The geometric mean, in generations before the present. */
    float time_low, time_high; /* The 5% and 95% points. */
    uint32_t relative;         /* The reference haplotype whose lineage it joined most often. */
} spoor_query_join;

typedef struct {
    const spoor_arg_request *request; /* Its ages are those of the queries alone. */
    size_t num_draws;
    const double *positions; /* Sorted, and within the contig. */
    size_t num_positions;

    /* To be filled, by query haplotype and then position. */
    spoor_query_join *joins;
    /* The same, then by population of the genealogy: its share of the samples below the join. */
    float *ancestry;

    spoor_query_variants *own; /* To be filled, unless NULL. The caller frees the items. */
    const char *deme; /* That of the queries, to keep the history's demes apart; or NULL. */
} spoor_query_plan;

/* `paired` comes from spoor_pair_contigs, and its haplotypes beyond the samples of its trees are
 * the queries. Each is placed among the reference alone. Unless `trees_out` is NULL, it gets the
 * genealogy with all of them added, one after another. */
int spoor_thread_queries(const spoor_contig *paired, const spoor_query_plan *plan,
                         spoor_trees *trees_out, spoor_error *error);
