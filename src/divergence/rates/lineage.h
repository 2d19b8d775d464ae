/* A neutral model, made ready for tests of some of its branches. */
#pragma once

#include "divergence/rates/pruning.h"

/* The tree is rooted anew at the top of the chosen clade's stem, which a reversible model allows.
 * So the likelihood has two parts, and only one depends on the chosen branches. */
typedef struct {
    const spoor_phylogeny *model;
    spoor_rate_series series;
    spoor_taxon *nodes;
    size_t num_inside;   /* The clade comes first, and ends with its stem; 0 if none was chosen. */
    size_t first_chosen; /* 0, or the stem. */
    double length;       /* Of the chosen branches. */
    bool is_inside[SPOOR_MOST_SPECIES], is_outside[SPOOR_MOST_SPECIES];
} spoor_tested_lineage;

/* `clade` marks species, or is NULL. The nodes go in the model's arena. */
int spoor_tested_lineage_prepare(spoor_phylogeny *model, const bool *clade, bool stem_only,
                                 spoor_tested_lineage *lineage_out, spoor_error *error);

/* A copy whose model has this share of G and C, with the same exchange rates. It borrows both
 * `lineage` and *model_out. */
void spoor_tested_lineage_with_gc(const spoor_tested_lineage *lineage, double share,
                                  spoor_phylogeny *model_out, spoor_tested_lineage *lineage_out);
