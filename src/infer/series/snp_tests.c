#include "infer/series/snp_tests.h"

#include <gsl/gsl_cdf.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "model/serialise.h"

/* p = 0.01. Moving dates to even steps changes a lower ratio by too little to matter. */
#define WORTH_REFINING 3.32

/* p = 4e-8. An allele may sweep within a small part of the span, and so pass the usual bound. */
#define WORTH_WIDENING 15
#define WIDENING 5

enum {
    SNPS_PER_STEP = 1 << 17,
    FIRST_RESULT = offsetof(spoor_series_row, freq) / sizeof(spoor_cell)
};

typedef enum {
    COARSE,
    FINE,
    WIDE,
    NUM_PASSES
} pass;

typedef struct {
    const spoor_series_testing *testing;
    spoor_table *table;
    size_t first, count; /* The rows of the step at hand. */
    bool *meets_bound;   /* By row, from `first`. */
    const size_t *rows;  /* Of the visits; NULL if they follow from `first`. */
    double drop;         /* Of the log likelihood at the interval's ends. */
    int inflation, cmh;  /* The first of two columns each; -1 for none. */
    size_t num_points;
    double *scratch; /* By worker, as are the changes. */
    spoor_frequency_change *changes;
    spoor_series_hmm hmms[NUM_PASSES];
    bool is_laid[NUM_PASSES];
} tester;

static void test_replicates(const tester *self, const spoor_snp_visit *visit, spoor_cell *cells)
{
    spoor_frequency_change *changes = self->changes + (size_t) visit->worker * self->num_points;
    bool one_founder = false;
    const size_t count = spoor_visit_changes(visit, changes, &one_founder);
    const spoor_cmh cmh =
        spoor_cmh_test(changes, count, self->testing->null->plan.population.copies, one_founder);
    cells[0].real = cmh.classical;
    cells[1].real = cmh.with_drift;
}

static void test_snp(void *context, const spoor_snp_visit *visit)
{
    const tester *self = context;
    const size_t number =
        self->rows != NULL ? self->rows[visit->index] : self->first + visit->index;
    spoor_cell *cells = spoor_table_row(self->table, number);
    spoor_series_row *row = (spoor_series_row *) cells;
    row->freq = visit->frequency;
    row->called = visit->called;
    if (visit->num_dates < 2) {
        row->status = "one_date";
        return;
    }
    const spoor_s_curve *curve = &visit->curve;
    const spoor_ancestry_effect effect =
        spoor_ancestry_effect_on(&self->testing->null->ancestry, visit,
                                 self->scratch + (size_t) visit->worker * 2 * self->num_points);
    const double drop = self->drop * effect.inflation;
    row->log_lr =
        fmax(curve->highest - spoor_s_curve_at(curve, effect.shift), 0) / effect.inflation;
    row->p_value = erfc(sqrt(row->log_lr));
    row->s = spoor_s_at(curve->best - effect.shift);
    const double low = spoor_s_curve_reach(curve, drop, false);
    const double high = spoor_s_curve_reach(curve, drop, true);
    const double bound = -curve->knots->at[0];
    row->s_low = spoor_s_at(low - effect.shift);
    row->s_high = spoor_s_at(high - effect.shift);
    row->status = fabs(curve->best) == bound ? "at_bound" : "ok";
    self->meets_bound[number - self->first] = low == -bound || high == bound;
    if (self->inflation >= 0) {
        cells[self->inflation].real = effect.inflation;
        cells[self->inflation + 1].real = effect.shift;
    }
    if (self->cmh >= 0) {
        test_replicates(self, visit, cells + self->cmh);
    }
}

/* The index of the first of two columns, which are added if they are wanted and new. */
static int find_pair(spoor_table *table, const spoor_column *pair, bool is_wanted, bool *failed)
{
    if (is_wanted && spoor_table_find(table, pair[0].name) < 0) {
        *failed |= spoor_table_add_column(table, pair[0]) < 0 ||
                   spoor_table_add_column(table, pair[1]) < 0;
    }
    return spoor_table_find(table, pair[0].name);
}

static int run(tester *self, pass kind, const spoor_series_snp *snps, size_t count,
               spoor_error *error)
{
    const spoor_series_testing *testing = self->testing;
    const spoor_series_timeline *timeline =
        kind == COARSE ? testing->null->background.timeline : testing->fine;
    if (!self->is_laid[kind]) {
        spoor_series_plan plan = testing->null->plan;
        plan.most_s *= kind == WIDE ? WIDENING : 1;
        self->is_laid[kind] = true;
        if (spoor_series_hmm_lay(&self->hmms[kind], timeline, plan, error)) {
            return error->status;
        }
    }
    const spoor_snp_loop loop = {testing->data, timeline, &self->hmms[kind], snps, count,
                                 test_snp,      self};
    return spoor_series_visit(&loop, error);
}

/* Do again, on the fine timeline, the SNPs that stand out; or with a wider bound, those that stand
 * out far and meet it. */
static int refine(tester *self, bool widens, spoor_error *error)
{
    spoor_arena arena = {0};
    size_t *rows = SPOOR_NEW(&arena, size_t, self->count);
    spoor_series_snp *snps = SPOOR_NEW(&arena, spoor_series_snp, self->count);
    size_t found = 0;
    for (size_t row = self->first; !arena.failed && row < self->first + self->count; row++) {
        const double log_lr = SPOOR_ROW(spoor_series_row, self->table, row)->log_lr;
        if (widens ? log_lr >= WORTH_WIDENING && self->meets_bound[row - self->first]
                   : log_lr >= WORTH_REFINING) {
            snps[found] = self->testing->data->tested.items[row];
            rows[found++] = row;
        }
    }
    self->rows = rows;
    const int status = arena.failed ? spoor_no_memory(error)
                       : found > 0  ? run(self, widens ? WIDE : FINE, snps, found, error)
                                    : SPOOR_OK;
    spoor_arena_free(&arena);
    return status;
}

static int test_step(void *context, spoor_error *error)
{
    tester *self = context;
    const spoor_series_testing *testing = self->testing;
    self->rows = NULL;
    const bool failed =
        run(self, COARSE, testing->data->tested.items + self->first, self->count, error) ||
        (!testing->null->background.timeline->is_exact && refine(self, false, error)) ||
        (testing->may_widen && refine(self, true, error));
    return failed ? error->status : SPOOR_OK;
}

static void carry_step(void *context, spoor_parcel *parcel)
{
    const tester *self = context;
    spoor_rows_carry(self->table, self->first, self->count, FIRST_RESULT, parcel);
}

int spoor_series_test_snps(const spoor_series_testing *testing, size_t first, size_t count,
                           spoor_table *table, spoor_error *error)
{
    static const spoor_column ancestry_columns[] = {{"inflation", .digits = 4},
                                                    {"s_migration", .digits = 4}};
    static const spoor_column cmh_columns[] = {{"cmh"}, {"cmh_drift"}};
    const spoor_series_timeline *coarse = testing->null->background.timeline;
    const size_t num_points = coarse->num_points + testing->fine->num_points;
    const size_t width = (size_t) spoor_parallel_width();
    spoor_arena arena = {0};
    tester self = {testing,
                   table,
                   first,
                   count,
                   SPOOR_NEW(&arena, bool, SPOOR_MIN(count, SNPS_PER_STEP)),
                   .drop = pow(gsl_cdf_ugaussian_Pinv((1 + testing->level) / 2), 2) / 2,
                   .num_points = num_points,
                   .scratch = SPOOR_NEW(&arena, double, width * 2 * num_points),
                   .changes = SPOOR_NEW(&arena, spoor_frequency_change, width * num_points)};
    bool failed = arena.failed;
    self.cmh = find_pair(table, cmh_columns, spoor_series_timeline_replicates(coarse) > 1, &failed);
    self.inflation =
        find_pair(table, ancestry_columns, testing->null->ancestry.has_changed, &failed);
    int status = failed ? spoor_no_memory(error) : SPOOR_OK;
    for (; status == SPOOR_OK && self.first < first + count; self.first += self.count) {
        self.count = SPOOR_MIN(first + count - self.first, SNPS_PER_STEP);
        const spoor_step_id step = {first, self.first / SNPS_PER_STEP};
        status = spoor_step_run(testing->steps, step, test_step, carry_step, &self, error);
        spoor_log_progress(testing->log, "SNPs", self.first + self.count, table->num_rows);
    }
    for (size_t kind = 0; kind < NUM_PASSES; kind++) {
        spoor_series_hmm_free(&self.hmms[kind]);
    }
    spoor_arena_free(&arena);
    return status;
}
