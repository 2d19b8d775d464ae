/* From a genome's tracks to ranked regions. The data and the negative control meet the same
 * judge. */
#pragma once

#include "pipeline/scan/evidence.h"
#include "pipeline/scan/tail.h"

typedef struct {
    const spoor_signals *signals;
    unsigned kinds;
    spoor_weights weights[SPOOR_NUM_KINDS];
    bool calibrated; /* Then these describe each score in neutral simulations. */
    spoor_bulk null_bulk[SPOOR_NUM_KINDS];
    spoor_peak_tail tails[SPOOR_NUM_KINDS];
} spoor_judge;

typedef struct {
    spoor_peak peak;
    int64_t centre;
    int kind; /* An index of spoor_kind_names. */
    double score;
    double expected; /* Regions as extreme in a neutral genome; NaN, as are p and q, if unknown. */
    double p_value, q_value;
    size_t subject; /* For the caller. */
    double priority;
} spoor_region;

typedef struct {
    spoor_scale scales[SPOOR_MOST_SIGNALS];
    spoor_features features;
    float *scores[SPOOR_NUM_KINDS]; /* NULL for a kind that no signal speaks for. */
    spoor_region *regions;          /* Best first. */
    size_t num_regions;
    spoor_arena arena;
} spoor_judgement;

/* A judge that ranks, with plain weights, and gives no p-values. Borrows `signals`. */
spoor_judge spoor_judge_plain(const spoor_signals *signals, const spoor_tracks *tracks);

/* See how one kind's score, with its present weights, behaves in neutral simulations. The judge
 * then borrows from `arena`. */
int spoor_judge_learn_null(spoor_judge *judge, int kind, const spoor_features *null,
                           spoor_arena *arena, spoor_error *error);

/* The height that a lone peak of one kind needs, for `expected` such regions in a neutral genome
 * of so many windows. */
double spoor_judge_threshold(const spoor_judge *judge, int kind, double expected, size_t exposure);

/* Borrows `tracks`. Free the judgement's arena even if this fails. */
int spoor_judge_tracks(const spoor_judge *judge, const spoor_tracks *tracks,
                       spoor_judgement *judgement_out, spoor_error *error);

/* Fill `q_value` for regions from so many genomes, after Benjamini and Hochberg, and sort them:
 * the significant first, then the others, each by the strength of their evidence. */
void spoor_regions_rank(spoor_region *regions, size_t count, size_t num_genomes, double fdr);
