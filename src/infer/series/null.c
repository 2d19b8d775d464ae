#include "infer/series/null.h"

/* Set by judgement. With the second the variance of the scores is known to about 10%. */
enum {
    FEWEST_FOR_NE = 100,
    FEWEST_FOR_VERDICT = 500,
    WIDEST_REGION = 10000000 /* A sweep may move every SNP of less. */
};

/* A uniform start makes a tenth of the SNPs rare, and a neutral spectrum about half. */
#define MANY_RARE 0.25

/* Whether they were cut from a chromosome, and are not a small genome. */
static bool is_one_region(const spoor_series_data *data, const spoor_series_snp *snps, size_t count)
{
    const spoor_contig *contig = &data->store.contigs[snps[0].contig];
    if (snps[count - 1].contig != snps[0].contig) {
        return false;
    }
    const int64_t width = contig->position[snps[count - 1].site] - contig->position[snps[0].site];
    return width < WIDEST_REGION && (data->is_cut || width < contig->end / 2);
}

static int settle_size(spoor_series_null *self, const spoor_series_assumptions *assumed,
                       double fallback_ne, bool is_region, spoor_error *error)
{
    const double ploidy = assumed->haploid ? 1 : 2;
    self->ne = assumed->ne;
    self->ne_low = self->ne_high = self->temporal_ne = NAN;
    if (isnan(self->ne) && !is_region && self->background.count >= FEWEST_FOR_NE) {
        spoor_drift_estimate copies;
        if (spoor_estimate_drift(&self->background, self->plan, &copies, error)) {
            return error->status;
        }
        self->ne = copies.best / ploidy;
        self->ne_low = copies.low / ploidy;
        self->ne_high = copies.high / ploidy;
        self->temporal_ne = spoor_temporal_f_copies(&self->background.change) / ploidy;
    }
    self->ne = isnan(self->ne) ? fallback_ne : self->ne;
    self->plan.population.copies = ploidy * self->ne;
    if (!isnan(self->ne)) {
        return SPOOR_OK;
    }
    return is_region ? spoor_fail(error, SPOOR_ERR_USAGE,
                                  "the input is one region, in which selection cannot be told from "
                                  "drift: give --ne, or the whole genome")
                     : spoor_fail(error, SPOOR_ERR_USAGE,
                                  "Ne needs %d common SNPs, and there are %zu: give --ne",
                                  FEWEST_FOR_NE, self->background.count);
}

int spoor_series_null_fit(const spoor_series_data *data, const spoor_series_timeline *timeline,
                          const spoor_series_snp *snps, size_t count,
                          const spoor_series_assumptions *assumed, double fallback_ne,
                          spoor_series_null *null_out, spoor_error *error)
{
    spoor_series_null *self = null_out;
    *self = (spoor_series_null){{{0, assumed->dominance, assumed->haploid},
                                 isnan(assumed->most_s)
                                     ? spoor_series_most_s(timeline->span, assumed->haploid)
                                     : assumed->most_s,
                                 assumed->error_rate}};
    if (data->kind.kind == SPOOR_POOLED_READS) {
        self->plan.error_rate +=
            data->kind.error_rate / 3; /* The share that gives the other allele. */
    }
    spoor_series_background *background = &self->background;
    const bool is_region = is_one_region(data, snps, count);
    if (spoor_background_choose(data, timeline, snps, count, background, error)) {
        return error->status;
    }
    self->has_background = !is_region && background->count >= FEWEST_FOR_VERDICT;
    self->plan.start = assumed->start > 0 ? (spoor_start_prior) (assumed->start - 1)
                       : self->has_background && background->rare_share > MANY_RARE
                           ? SPOOR_START_NEUTRAL
                           : SPOOR_START_UNIFORM;
    self->ancestry.median_inflation = self->ancestry.inflation = NAN;
    const bool failed =
        settle_size(self, assumed, fallback_ne, is_region, error) ||
        (self->has_background && !assumed->is_closed &&
         (spoor_background_score(background, self->plan, background->count, error) ||
          spoor_ancestry_fit(background, &self->ancestry, error)));
    return failed ? error->status : SPOOR_OK;
}
