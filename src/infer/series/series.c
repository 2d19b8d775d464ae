#include "infer/series/series.h"

#include <inttypes.h>

#include "base/numeric.h"
#include "base/rounding.h"
#include "infer/series/regions.h"
#include "infer/series/sampling.h"
#include "infer/series/trajectories.h"

/* Of the autosomes' Ne, with equal numbers of each sex. */
#define X_SHARE 0.75

enum {
    NAMED_REGIONS = 3
};

static const spoor_column summary_columns[] = {
    {"contigs", SPOOR_TEXT},
    {"snps", SPOOR_INTEGER},
    {"background", SPOOR_INTEGER},
    {"ne", .digits = 4},
    {"ne_low", .digits = 4},
    {"ne_high", .digits = 4},
    {"ne_temporal", .digits = 4},
    {"median_inflation", .digits = 4},
    {"inflation", .digits = 4},
    {"residual_inflation", .digits = 4},
    {"start", SPOOR_TEXT},
    {"max_s"},
    {0},
};

typedef struct SPOOR_CELLS {
    const char *contigs;
    int64_t snps, background;
    double ne, ne_low, ne_high, ne_temporal, median_inflation, inflation, residual_inflation;
    const char *start;
    double max_s;
} summary_row;

/* The first null is that of the autosomes; each sex-linked contig beside them has its own. */
typedef struct {
    const spoor_series_settings *settings;
    const spoor_log *log;
    spoor_series_data data;
    spoor_series_timelines timelines;
    spoor_series_null *nulls;
    size_t num_nulls;
    size_t *null_of; /* By contig, as is the next. */
    bool *has_verdict;
    spoor_table *snps;
    spoor_series_results *results;
} analysis;

static void tell_null(const analysis *self, const spoor_series_null *null, const char *contig)
{
    char where[96] = "";
    if (contig != NULL) {
        snprintf(where, sizeof(where), "on %.80s, ", contig);
    }
    const char *unit = self->settings->assumed.haploid ? "haploids" : "diploids";
    const spoor_ancestry_change *ancestry = &null->ancestry;
    if (isinf(null->ne)) {
        spoor_log_note(self->log, "%sno drift shows in %zu common SNPs: Ne is over %.0f %s", where,
                       null->background.count, spoor_round_to_digits(null->ne_low, 2), unit);
    } else if (!isnan(null->ne_low)) {
        spoor_log_note(self->log, "%sNe = %.0f %s (%.0f to %.0f), from %zu common SNPs", where,
                       null->ne, unit, null->ne_low, null->ne_high, null->background.count);
    }
    if (ancestry->has_changed) {
        spoor_log_note(
            self->log,
            "%sthe SNPs' trends vary %.3g times as much as drift allows, as with a change "
            "of ancestry or much linked selection; the tests allow for that (see --closed)",
            where, ancestry->inflation);
    }
    if (ancestry->fit.num_covariates > 0) {
        spoor_log_note(self->log, "%s%s predict part of each SNP's trend, which leaves %.3g times",
                       where,
                       ancestry->num_axes == 0       ? "the sources"
                       : self->data.num_sources == 0 ? "differences among samples of one date"
                                                     : "the sources and differences among samples",
                       1 + ancestry->fit.excess);
    }
    if (!null->has_background) {
        spoor_log_note(self->log,
                       "%sthere is no genome to compare with, so p-values assume a closed "
                       "population of %.0f %s, and regions get no verdict",
                       where, null->ne, unit);
    }
}

static int summarise(const analysis *self, const spoor_series_null *null, const char *contig,
                     size_t num_snps, spoor_error *error)
{
    summary_row *row = (summary_row *) spoor_table_add_rows(self->results->summary, 1);
    if (row == NULL) {
        return spoor_no_memory(error);
    }
    const spoor_ancestry_change *ancestry = &null->ancestry;
    *row = (summary_row){contig != NULL        ? contig
                         : self->num_nulls > 1 ? "autosomes"
                                               : "all",
                         (int64_t) num_snps,
                         (int64_t) null->background.count,
                         null->ne,
                         null->ne_low,
                         null->ne_high,
                         null->temporal_ne,
                         ancestry->median_inflation,
                         ancestry->inflation,
                         ancestry->has_changed ? 1 + ancestry->fit.excess : NAN,
                         null->plan.start == SPOOR_START_UNIFORM ? "uniform" : "neutral",
                         null->plan.most_s};
    tell_null(self, null, contig);
    return SPOOR_OK;
}

static spoor_series_testing testing_with(const analysis *self, size_t null)
{
    return (spoor_series_testing){
        &self->data,           &self->nulls[null], &self->timelines.fine,
        self->settings->level, self->log,          isnan(self->settings->assumed.most_s),
        self->settings->steps};
}

static int fit_null(analysis *self, size_t index, spoor_error *error)
{
    const spoor_series_data *data = &self->data;
    spoor_arena arena = {0};
    spoor_series_snp *snps = SPOOR_NEW(&arena, spoor_series_snp, data->varying.count);
    if (snps == NULL) {
        return spoor_no_memory(error);
    }
    size_t count = 0;
    for (size_t at = 0; at < data->varying.count; at++) {
        snps[count] = data->varying.items[at];
        count += self->null_of[snps[count].contig] == index;
    }
    spoor_series_assumptions assumed = self->settings->assumed;
    const double share = index == 0 || assumed.haploid ? 1 : X_SHARE;
    assumed.ne *= share;
    spoor_series_null *null = &self->nulls[index];
    int status = spoor_series_null_fit(data, &self->timelines.coarse, snps, count, &assumed,
                                       index == 0 ? NAN : share * self->nulls[0].ne, null, error);
    const char *contig = index == 0 ? NULL : data->store.contigs[snps[0].contig].name;
    status = status ? status : summarise(self, null, contig, count, error);
    spoor_arena_free(&arena);
    return status;
}

static int fit_nulls(analysis *self, spoor_error *error)
{
    spoor_series_data *data = &self->data;
    const spoor_series_snps *varying = &data->varying;
    self->null_of = SPOOR_NEW(&data->arena, size_t, data->store.count);
    self->has_verdict = SPOOR_NEW(&data->arena, bool, data->store.count);
    bool has_autosomes = false;
    for (size_t at = 0; at < varying->count; at++) {
        has_autosomes |= !data->store.contigs[varying->items[at].contig].sex_linked;
    }
    size_t count = 1;
    for (size_t at = 0; !data->arena.failed && has_autosomes && at < varying->count; at++) {
        const size_t contig = varying->items[at].contig;
        if (data->store.contigs[contig].sex_linked && self->null_of[contig] == 0) {
            self->null_of[contig] = count++;
        }
    }
    self->nulls = SPOOR_NEW(&data->arena, spoor_series_null, count);
    self->num_nulls = data->arena.failed ? 0 : count;
    int status = data->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        status = fit_null(self, index, error);
    }
    for (size_t contig = 0; status == SPOOR_OK && contig < data->store.count; contig++) {
        self->has_verdict[contig] = self->nulls[self->null_of[contig]].has_background;
    }
    return status;
}

static size_t null_of_row(const analysis *self, size_t row)
{
    return self->null_of[self->data.tested.items[row].contig];
}

static int test_snps(const analysis *self, spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t first = 0, end = 0; status == SPOOR_OK && first < self->snps->num_rows;
         first = end) {
        while (end < self->snps->num_rows && null_of_row(self, end) == null_of_row(self, first)) {
            end++;
        }
        const spoor_series_testing testing = testing_with(self, null_of_row(self, first));
        status = spoor_series_test_snps(&testing, first, end - first, self->snps, error);
    }
    return status;
}

static void tell_regions(const analysis *self)
{
    const spoor_table *regions = self->results->regions;
    size_t num_significant = 0;
    for (size_t row = 0; row < regions->num_rows; row++) {
        num_significant +=
            SPOOR_ROW(spoor_series_region, regions, row)->q_value <= self->settings->fdr;
    }
    if (self->nulls[0].has_background) {
        spoor_log_note(self->log, "%zu region%s significant at a false discovery rate of %g",
                       num_significant, num_significant == 1 ? " is" : "s are",
                       self->settings->fdr);
    }
    const size_t named =
        SPOOR_MIN(SPOOR_CLAMP(num_significant, 1, NAMED_REGIONS), regions->num_rows);
    for (size_t row = 0; row < named; row++) {
        const spoor_series_region *region = SPOOR_ROW(spoor_series_region, regions, row);
        char position[SPOOR_NUMBER_WIDTH];
        snprintf(position, sizeof(position), "%" PRId64, region->peak);
        spoor_log_note(self->log,
                       "region %zu is %s:%" PRId64 "-%" PRId64
                       ", and at %s s = %.3g (%.3g to %.3g), "
                       "p = %.2g",
                       row + 1, region->chrom, region->start, region->end,
                       region->best_snp != NULL ? region->best_snp : position, region->s,
                       region->s_low, region->s_high, region->p_value);
    }
}

static int conclude(const analysis *self, spoor_error *error)
{
    spoor_series_results *results = self->results;
    const size_t num_named = self->settings->request.sites.count > 0 ? self->snps->num_rows : 0;
    results->traced = SPOOR_NEW(&results->arena, size_t, num_named + SPOOR_TRACED_REGIONS);
    const spoor_series_merging merging = {&self->data, self->snps, self->has_verdict,
                                          self->timelines.coarse.span, self->settings->fdr};
    if ((results->traced == NULL && spoor_no_memory(error)) ||
        spoor_series_merge(&merging, results->regions, results->traced, SPOOR_TRACED_REGIONS,
                           error)) {
        return error->status;
    }
    tell_regions(self);
    for (size_t row = 0; row < num_named; row++) {
        results->traced[row] = row;
    }
    results->num_traced = !self->settings->wants_trajectories ? 0
                          : num_named > 0
                              ? num_named
                              : SPOOR_MIN(results->regions->num_rows, SPOOR_TRACED_REGIONS);
    const size_t *rows = results->traced;
    int status = SPOOR_OK;
    for (size_t first = 0, end = 0; status == SPOOR_OK && first < results->num_traced;
         first = end) {
        while (end < results->num_traced &&
               null_of_row(self, rows[end]) == null_of_row(self, rows[first])) {
            end++;
        }
        const spoor_series_testing testing = testing_with(self, null_of_row(self, rows[first]));
        status = spoor_series_add_trajectories(&testing, self->snps, rows + first, end - first,
                                               results->trajectories, error);
    }
    return status || (spoor_table_own_texts(results->regions) &&
                      spoor_table_own_texts(results->trajectories) &&
                      spoor_table_own_texts(results->summary))
               ? status
               : spoor_no_memory(error);
}

int spoor_series_analyse(const spoor_series_settings *settings, const spoor_log *log,
                         spoor_table *snps, spoor_series_results *results, spoor_error *error)
{
    *results = (spoor_series_results){spoor_table_create(spoor_series_region_columns),
                                      spoor_table_create(spoor_series_trajectory_columns),
                                      spoor_table_create(summary_columns)};
    analysis self = {settings, log, .snps = snps, .results = results};
    const bool failed = ((!results->regions || !results->trajectories || !results->summary) &&
                         spoor_no_memory(error)) ||
                        spoor_series_read(&settings->request, isnan(settings->assumed.ne), log,
                                          snps, &self.data, error) ||
                        spoor_series_lay_timelines(&self.data, log, &self.timelines, error) ||
                        fit_nulls(&self, error) || test_snps(&self, error) ||
                        (!spoor_steps_are_partial(settings->steps) && conclude(&self, error));
    for (size_t index = 0; index < self.num_nulls; index++) {
        spoor_arena_free(&self.nulls[index].background.arena);
    }
    spoor_series_data_free(&self.data);
    return failed ? error->status : SPOOR_OK;
}

void spoor_series_results_free(spoor_series_results *results)
{
    spoor_table_free(results->regions);
    spoor_table_free(results->trajectories);
    spoor_table_free(results->summary);
    spoor_arena_free(&results->arena);
}
