#include "infer/series/ancestry.h"

#include <string.h>

#include "base/eigen.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "base/statistics.h"

enum {
    /* The axes come from at most so many SNPs, and so many calls. */
    MOST_AXIS_SNPS = 8192,
    MOST_AXIS_CALLS = 1 << 24,
    FEWEST_SPARE_SAMPLES = 20 /* Beyond one a date. */
};

/* Gains in log likelihood that chance gives one time in 40: for the excess of variance, which
 * cannot be negative, and about that for each covariate beyond the first. */
#define CLEAR_GAIN 2.0
#define GAIN_PER_COVARIATE 1.0

/* Linked SNPs overstate those gains, so the variance must change by this much too. */
#define LEAST_CHANGE 0.02

#define MEDIAN_CHI_SQUARE 0.4549

typedef struct {
    spoor_series_background *background;
    spoor_ancestry_change *change;
    size_t num_samples, num_snps;
    float *residuals; /* A row of samples for each SNP. */
    double *squares;  /* By sample. */
    double *scratch;  /* By worker. */
} fitting;

/* Leave in the counter's `derived` each sample's excess over others of its date, in units of
 * sqrt(p (1 - p)). So nothing that is found from these can be a trend in time. */
static const double *find_residuals(const spoor_series_timeline *timeline,
                                    const spoor_snp_visit *visit, double *sums)
{
    spoor_series_counter *counter = visit->counter;
    SPOOR_KERNEL(spoor_count_by_sample)(counter, visit->snp);
    double *called = sums + timeline->num_points;
    memset(sums, 0, 2 * timeline->num_points * sizeof(double));
    for (size_t sample = 0; sample < timeline->num_samples; sample++) {
        sums[timeline->point_of[sample]] += counter->derived[sample];
        called[timeline->point_of[sample]] += counter->called[sample];
    }
    for (size_t point = 0; point < timeline->num_points; point++) {
        sums[point] /= fmax(called[point], 1e-9);
    }
    const double scale = 1 / sqrt(visit->frequency * (1 - visit->frequency));
    for (size_t sample = 0; sample < timeline->num_samples; sample++) {
        counter->derived[sample] -= counter->called[sample] * sums[timeline->point_of[sample]];
        counter->derived[sample] *= scale;
    }
    return counter->derived;
}

static double *scratch_of(const fitting *self, const spoor_snp_visit *visit)
{
    return self->scratch + (size_t) visit->worker * 2 * self->change->timeline->num_points;
}

static void keep_residuals(void *context, const spoor_snp_visit *visit)
{
    const fitting *self = context;
    const double *residuals =
        find_residuals(self->change->timeline, visit, scratch_of(self, visit));
    for (size_t sample = 0; sample < self->num_samples; sample++) {
        self->residuals[visit->index * self->num_samples + sample] = (float) residuals[sample];
    }
}

/* The samples' covariances without the diagonal, lest a well covered one become an axis. */
static int multiply(void *context, const double *vectors, double *products_out, spoor_error *error)
{
    const fitting *self = context;
    const size_t size = self->num_samples;
    for (size_t cell = 0; cell < SPOOR_ANCESTRY_AXES * size; cell++) {
        products_out[cell] = -self->squares[cell % size] * vectors[cell];
    }
    SPOOR_KERNEL(spoor_add_covariance_products)
    (self->residuals, self->num_snps, size, vectors, products_out);
    return spoor_check_cancelled(error);
}

static int find_axes(fitting *self, spoor_error *error)
{
    spoor_series_background *background = self->background;
    const size_t size = self->num_samples;
    self->num_snps =
        SPOOR_MIN(SPOOR_MIN(background->count, MOST_AXIS_SNPS), MOST_AXIS_CALLS / size);
    spoor_arena arena = {0};
    self->residuals = SPOOR_NEW(&arena, float, self->num_snps *size);
    self->squares = SPOOR_NEW(&arena, double, size);
    double *vectors = SPOOR_NEW(&arena, double, SPOOR_ANCESTRY_AXES *size);
    double(*axes)[SPOOR_ANCESTRY_AXES] = spoor_arena_alloc(&background->arena, size, sizeof(*axes));
    const spoor_snp_loop loop = {
        background->data,
        background->timeline,
        NULL,
        spoor_series_thin(background->snps, background->count, self->num_snps, &arena),
        self->num_snps,
        keep_residuals,
        self};
    int status =
        arena.failed || axes == NULL ? spoor_no_memory(error) : spoor_series_visit(&loop, error);
    for (size_t snp = 0; status == SPOOR_OK && snp < self->num_snps; snp++) {
        const float *row = self->residuals + snp * size;
        for (size_t sample = 0; sample < size; sample++) {
            self->squares[sample] += (double) row[sample] * row[sample];
        }
    }
    const spoor_eigenproblem problem = {
        size, SPOOR_ANCESTRY_AXES, SPOOR_ANCESTRY_AXES, 8, 0.01, multiply, self};
    double values[SPOOR_ANCESTRY_AXES];
    status = status ? status : spoor_leading_eigenvectors(&problem, values, vectors, error);
    for (size_t cell = 0; status == SPOOR_OK && cell < SPOOR_ANCESTRY_AXES * size; cell++) {
        axes[cell % size][cell / size] = vectors[cell];
    }
    self->change->axes = axes;
    self->change->num_axes = SPOOR_ANCESTRY_AXES;
    spoor_arena_free(&arena);
    return status;
}

/* Each source's difference from the series, and then the SNP's loading on each axis. */
static void find_covariates(const spoor_ancestry_change *change, const spoor_snp_visit *visit,
                            double *scratch, double *covariates_out)
{
    const spoor_series_data *data = visit->counter->data;
    const spoor_panel *sources = data->store.contigs[visit->snp.contig].panels + data->num_panels;
    const double p = visit->frequency;
    for (size_t source = 0; source < data->num_sources; source++) {
        const spoor_count count = sources[source].counts[visit->snp.site];
        /* As if two more alleles were like the series, so that a few calls count for little. */
        *covariates_out++ =
            (count.derived - p * count.called) / (count.called + 2) / sqrt(p * (1 - p));
    }
    if (change->num_axes > 0) {
        const double *residuals = find_residuals(change->timeline, visit, scratch);
        double loadings[SPOOR_ANCESTRY_AXES] = {0};
        for (size_t sample = 0; sample < change->timeline->num_samples; sample++) {
            for (size_t axis = 0; axis < SPOOR_ANCESTRY_AXES; axis++) {
                loadings[axis] += change->axes[sample][axis] * residuals[sample];
            }
        }
        memcpy(covariates_out, loadings, sizeof(loadings));
    }
}

static void keep_covariates(void *context, const spoor_snp_visit *visit)
{
    const fitting *self = context;
    const spoor_snp_scores *scores = &self->background->scores;
    double covariates[SPOOR_MOST_COVARIATES] = {0};
    find_covariates(self->change, visit, scratch_of(self, visit), covariates);
    for (size_t index = 0; index < SPOOR_MOST_COVARIATES && scores->covariates[index]; index++) {
        scores->covariates[index][visit->index] =
            (float) covariates[index] * sqrtf(scores->exposure[visit->index]);
    }
}

static int add_covariates(fitting *self, spoor_error *error)
{
    spoor_series_background *background = self->background;
    const spoor_series_timeline *timeline = background->timeline;
    self->scratch = SPOOR_NEW(&background->arena, double,
                              (size_t) spoor_parallel_width() * 2 * timeline->num_points);
    if ((self->scratch == NULL && spoor_no_memory(error)) ||
        (self->num_samples >= timeline->num_points + FEWEST_SPARE_SAMPLES &&
         find_axes(self, error))) {
        return error->status;
    }
    const size_t count = background->data->num_sources + self->change->num_axes;
    for (size_t index = 0; index < count; index++) {
        background->scores.covariates[index] =
            SPOOR_NEW(&background->arena, float, background->count + SPOOR_SCORE_PADDING);
    }
    const spoor_snp_loop loop = {background->data,  timeline,        NULL, background->snps,
                                 background->count, keep_covariates, self};
    return background->arena.failed ? spoor_no_memory(error)
           : count > 0              ? spoor_series_visit(&loop, error)
                                    : SPOOR_OK;
}

static int measure_inflation(const spoor_snp_scores *scores, double *inflation_out,
                             spoor_error *error)
{
    spoor_arena arena = {0};
    double *squares = SPOOR_NEW(&arena, double, scores->count);
    if (squares == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t snp = 0; snp < scores->count; snp++) {
        squares[snp] = (double) scores->z[snp] * scores->z[snp];
    }
    *inflation_out =
        spoor_quantile(squares, spoor_sort_known(squares, scores->count), 0.5) / MEDIAN_CHI_SQUARE;
    spoor_arena_free(&arena);
    return SPOOR_OK;
}

/* The sources, and then the axes too. They must beat the best fit without them, which may have less
 * variance than drift allows. */
static int try_covariates(const spoor_snp_scores *scores, size_t num_sources,
                          spoor_ancestry_change *change, spoor_error *error)
{
    const size_t widths[] = {num_sources,
                             change->num_axes > 0 ? num_sources + change->num_axes : 0};
    for (size_t index = 0; index < SPOOR_COUNT(widths); index++) {
        const double cost = 2 * CLEAR_GAIN + GAIN_PER_COVARIATE * (double) widths[index];
        spoor_score_mixture with = {SPOOR_ANY_EXCESS, widths[index]};
        spoor_score_mixture without = {SPOOR_ANY_EXCESS};
        if (widths[index] > 0 && spoor_score_mixture_fit(scores, &with, error)) {
            return error->status;
        }
        if (widths[index] == 0 || with.log_likelihood < change->fit.log_likelihood + cost) {
            continue;
        }
        if (spoor_score_mixture_fit(scores, &without, error)) {
            return error->status;
        }
        if (with.log_likelihood > without.log_likelihood + cost &&
            with.excess < without.excess - LEAST_CHANGE) {
            change->fit = with;
            change->has_changed = true;
        }
    }
    change->num_axes = change->fit.num_covariates > num_sources ? change->num_axes : 0;
    return SPOOR_OK;
}

int spoor_ancestry_fit(spoor_series_background *background, spoor_ancestry_change *change_out,
                       spoor_error *error)
{
    spoor_ancestry_change *change = change_out;
    *change = (spoor_ancestry_change){.typical_exposure = background->typical_exposure,
                                      .timeline = background->timeline};
    const spoor_snp_scores *scores = &background->scores;
    fitting self = {background, change, background->timeline->num_samples};
    spoor_score_mixture unexplained = {SPOOR_POSITIVE_EXCESS};
    if (measure_inflation(scores, &change->median_inflation, error) ||
        spoor_score_mixture_fit(scores, &change->fit, error) ||
        spoor_score_mixture_fit(scores, &unexplained, error) || add_covariates(&self, error)) {
        return error->status;
    }
    change->inflation = 1 + unexplained.excess;
    if (unexplained.log_likelihood > change->fit.log_likelihood + CLEAR_GAIN &&
        unexplained.excess > LEAST_CHANGE) {
        change->fit = unexplained;
        change->has_changed = true;
    }
    return try_covariates(scores, background->data->num_sources, change, error);
}

spoor_ancestry_effect spoor_ancestry_effect_on(const spoor_ancestry_change *change,
                                               const spoor_snp_visit *visit, double *scratch)
{
    const double diversity = visit->frequency * (1 - visit->frequency);
    if (!change->has_changed || !(diversity > 0)) {
        return (spoor_ancestry_effect){0, 1};
    }
    double covariates[SPOOR_MOST_COVARIATES] = {0};
    if (change->fit.num_covariates > 0) {
        find_covariates(change, visit, scratch, covariates);
    }
    const double exposure = spoor_exposure(spoor_s_curve_information(&visit->curve), diversity,
                                           change->typical_exposure);
    return (spoor_ancestry_effect){
        spoor_dot(covariates, change->fit.slopes, change->fit.num_covariates) /
            sqrt(diversity * change->typical_exposure),
        fmax(1 + change->fit.excess * exposure, SPOOR_LEAST_VARIANCE)};
}
