#include "divergence/rates/neutral_fit.h"

#include <math.h>
#include <string.h>

#include <gsl/gsl_multimin.h>

#include "base/eigen.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "divergence/rates/pruning.h"

enum {
    NUM_PAIRS = 6, /* AC, AG, AT, CG, CT and GT. */
    PART_TILES = 512,
    LEAST_COLUMNS = 100,
    MOST_ITERATIONS = 500
};

#define STEP 1e-6
#define LONGEST_BRANCH 20

/* The parameters are each branch's square root and then the exchange rates' logarithms, over
 * `rate_unit`. A column tells about as much of each, which the minimiser needs. */
typedef struct {
    spoor_phylogeny *model;
    const spoor_columns *columns;
    size_t num_branches;
    double num_columns, rate_unit;
    spoor_base_matrix *chances, *slopes, *part_slopes;
    spoor_tile_likelihoods *scratch;
    double *part_sums, *point, *gradient;
    double value; /* At `point`: minus the mean log likelihood. */
    int status;
    spoor_error *error;
} fitter;

/* With every branch's parameter moved by `shift`. */
static void set_model(const fitter *self, double shift)
{
    spoor_phylogeny *model = self->model;
    const double *pair = self->point + self->num_branches;
    for (int from = 0; from < 4; from++) {
        for (int to = from + 1; to < 4; to++, pair++) {
            const double exchange = exp(SPOOR_CLAMP(*pair * self->rate_unit, -15, 15));
            model->rates[from][to] = exchange * model->frequencies[to];
            model->rates[to][from] = exchange * model->frequencies[from];
        }
    }
    spoor_phylogeny_scale_rates(model);
    for (size_t node = 0; node < self->num_branches; node++) {
        model->nodes[node].length = fmin(pow(self->point[node] + shift, 2), LONGEST_BRANCH);
    }
    spoor_rate_series series;
    SPOOR_KERNEL(spoor_rate_series_fill)((const double(*)[4]) model->rates, 0, &series);
    SPOOR_KERNEL(spoor_branch_chances)(&series, model->nodes, self->num_branches, 1, self->chances);
}

static int prune_part(void *context, size_t part, int worker, spoor_error *error)
{
    (void) error;
    const fitter *self = context;
    const size_t count = self->model->num_nodes, own = (size_t) worker * count;
    const spoor_pruning pruning = {
        self->model->nodes,
        count,
        self->model->frequencies,
        self->chances,
        self->columns,
        part * PART_TILES,
        SPOOR_MIN((part + 1) * PART_TILES, spoor_num_tiles(self->columns)),
        self->scratch + own * SPOOR_SCRATCH_PER_NODE};
    self->part_sums[worker] = SPOOR_KERNEL(spoor_pruning_slopes)(&pruning, self->part_slopes + own);
    return SPOOR_OK;
}

static int collect_part(void *context, size_t part, int worker, spoor_error *error)
{
    (void) part, (void) error;
    fitter *self = context;
    const double *slopes =
        (double *) (self->part_slopes + (size_t) worker * self->model->num_nodes);
    for (size_t cell = 0; cell < 16 * self->num_branches; cell++) {
        ((double *) self->slopes)[cell] -= slopes[cell] / self->num_columns;
    }
    self->value -= self->part_sums[worker] / self->num_columns;
    return SPOOR_OK;
}

/* The slopes in the chances are exact, and those of the chances come from differences. */
static void add_differences(const fitter *self, double step)
{
    const double *slopes = (const double *) self->slopes, *chances = (const double *) self->chances;
    set_model(self, step);
    for (size_t node = 0; node < self->num_branches; node++) {
        self->gradient[node] += spoor_dot(slopes + 16 * node, chances + 16 * node, 16) / (2 * step);
    }
    for (size_t at = self->num_branches; at < self->num_branches + NUM_PAIRS; at++) {
        const double usual = self->point[at];
        self->point[at] += step;
        set_model(self, 0);
        self->gradient[at] += spoor_dot(slopes, chances, 16 * self->num_branches) / (2 * step);
        self->point[at] = usual;
    }
}

static void evaluate(const gsl_vector *at, void *context, double *value_out, gsl_vector *slope_out)
{
    fitter *self = context;
    const size_t size = at->size * sizeof(double);
    if (isnan(self->value) || memcmp(self->point, at->data, size) != 0) {
        memcpy(self->point, at->data, size);
        set_model(self, 0);
        memset(self->slopes, 0, self->num_branches * sizeof(*self->slopes));
        memset(self->gradient, 0, size);
        self->value = 0;
        const size_t parts = (spoor_num_tiles(self->columns) - 1) / PART_TILES + 1;
        self->status = self->status ? self->status
                                    : spoor_parallel_ordered(parts, prune_part, collect_part, self,
                                                             self->error);
        add_differences(self, STEP);
        add_differences(self, -STEP);
    }
    *value_out = self->value;
    if (slope_out != NULL) {
        memcpy(slope_out->data, self->gradient, size);
    }
}

static double value_at(const gsl_vector *at, void *context)
{
    double value = 0;
    evaluate(at, context, &value, NULL);
    return value;
}

static void slope_at(const gsl_vector *at, void *context, gsl_vector *slope_out)
{
    evaluate(at, context, &(double){0}, slope_out);
}

/* Until about `gain` is left to be had in the log likelihood. */
static void minimise(fitter *self, gsl_multimin_fdfminimizer *minimiser, gsl_vector *point,
                     double gain)
{
    gsl_multimin_function_fdf function = {value_at, slope_at, evaluate, point->size, self};
    self->value = NAN;
    gsl_multimin_fdfminimizer_set(minimiser, &function, point, 0.1, 0.3);
    for (int turn = 0;
         turn < MOST_ITERATIONS && self->status == SPOOR_OK &&
         gsl_multimin_test_gradient(minimiser->gradient, sqrt(gain / self->num_columns)) != 0 &&
         gsl_multimin_fdfminimizer_iterate(minimiser) == 0;) {
        turn++;
    }
    gsl_vector_memcpy(point, minimiser->x);
    value_at(point, self);
    set_model(self, 0);
}

static int search(fitter *self, double *start)
{
    const size_t count = self->num_branches + NUM_PAIRS;
    gsl_multimin_fdfminimizer *minimiser =
        gsl_multimin_fdfminimizer_alloc(gsl_multimin_fdfminimizer_vector_bfgs2, count);
    if (minimiser == NULL) {
        return spoor_no_memory(self->error);
    }
    double *pairs = start + self->num_branches;
    for (size_t node = 0; node < self->num_branches; node++) {
        start[node] = sqrt(fmin(1 / (double) self->num_branches, 0.05));
    }
    self->rate_unit = 4;
    pairs[1] = pairs[4] = 1 / self->rate_unit;
    gsl_vector_view point = gsl_vector_view_array(start, count);
    minimise(self, minimiser, &point.vector, self->num_columns / 1000);
    /* What the columns tell of the rates grows with the tree's length, which is now known. */
    const double unit = 4 / sqrt(fmax(spoor_dot(start, start, self->num_branches), 1e-3));
    for (int pair = 0; pair < NUM_PAIRS; pair++) {
        pairs[pair] *= self->rate_unit / unit;
    }
    self->rate_unit = unit;
    minimise(self, minimiser, &point.vector, 1e-6);
    gsl_multimin_fdfminimizer_free(minimiser);
    return self->status;
}

/* Returns whether every base occurs. */
static bool count_bases(const spoor_columns *columns, double *frequencies, bool *has_bases)
{
    for (size_t column = 0; column < columns->count; column++) {
        for (size_t species = 0; species < columns->num_species; species++) {
            has_bases[species] |= spoor_column_code(columns, column, species) != 0;
        }
    }
    spoor_columns_count_bases(columns, NULL, frequencies);
    const double total = frequencies[0] + frequencies[1] + frequencies[2] + frequencies[3];
    bool has_all = true;
    for (int base = 0; base < 4; base++) {
        has_all &= (frequencies[base] /= total) > 0;
    }
    return has_all;
}

int spoor_fit_neutral_model(const spoor_columns *columns, spoor_neutral_fit *fit,
                            spoor_error *error)
{
    spoor_phylogeny *model = &fit->model;
    bool has_bases[SPOOR_MOST_SPECIES] = {0};
    const double num_columns = spoor_columns_count_called(columns, NULL, 2);
    if (!count_bases(columns, model->frequencies, has_bases) || num_columns < LEAST_COLUMNS) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%.0f neutral columns have two of the tree's species; a model needs "
                          "thousands, with all four bases",
                          num_columns);
    }
    if (spoor_phylogeny_prune(model, has_bases, error)) {
        return error->status;
    }
    const size_t count = model->num_nodes, workers = (size_t) spoor_parallel_width();
    spoor_arena arena = {0};
    fitter self = {
        model,
        columns,
        count - 1,
        num_columns,
        .chances = SPOOR_NEW(&arena, spoor_base_matrix, count),
        SPOOR_NEW(&arena, spoor_base_matrix, count),
        SPOOR_NEW(&arena, spoor_base_matrix, count * workers),
        SPOOR_NEW(&arena, spoor_tile_likelihoods, count * workers * SPOOR_SCRATCH_PER_NODE),
        SPOOR_NEW(&arena, double, workers),
        SPOOR_NEW(&arena, double, count + NUM_PAIRS),
        SPOOR_NEW(&arena, double, count + NUM_PAIRS),
        .error = error};
    double *start = SPOOR_NEW(&arena, double, count + NUM_PAIRS);
    const int status = arena.failed ? spoor_no_memory(error) : search(&self, start);
    fit->log_likelihood = -self.value * num_columns;
    fit->num_columns = num_columns;
    spoor_arena_free(&arena);
    return status;
}
