/* The loop over some of a series' SNPs, in parallel. */
#pragma once

#include "infer/series/counts.h"
#include "methods/series/temporal.h"

/* One SNP, while it is visited. */
typedef struct {
    size_t index; /* Among those asked for. */
    spoor_series_snp snp;
    int worker;
    spoor_series_counter *counter; /* Whose block has the SNP in `lane`. */
    size_t lane;
    double frequency, called; /* Over all dates. */
    size_t num_dates;         /* With a call; 1 unless there is a change to see. */
    spoor_s_curve curve;      /* If there is a model. */
} spoor_snp_visit;

typedef void spoor_snp_visitor(void *context, const spoor_snp_visit *visit);

typedef struct {
    const spoor_series_data *data;
    const spoor_series_timeline *timeline;
    const spoor_series_hmm *hmm; /* Of that timeline; NULL for counts alone. */
    const spoor_series_snp *snps;
    size_t count;
    spoor_snp_visitor *visit;
    void *context;
    bool in_order; /* One SNP at a time. */
} spoor_snp_loop;

int spoor_series_visit(const spoor_snp_loop *loop, spoor_error *error);

/* Each replicate's change from its first point to its last, with room for one a point. Returns how
 * many there are, and whether they all start from one sample. */
size_t spoor_visit_changes(const spoor_snp_visit *visit, spoor_frequency_change *changes_out,
                           bool *one_founder_out);

spoor_frequency_sample spoor_visit_sample(const spoor_snp_visit *visit, size_t point);
