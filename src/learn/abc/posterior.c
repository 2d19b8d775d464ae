#include "learn/abc/posterior.h"

#include <math.h>
#include <string.h>

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <gsl/gsl_statistics_float.h>

#include "base/numeric.h"
#include "learn/abc/regression.h"
#include "learn/nearest.h"

/* Where most values are equal the median deviation is 0, and the standard one serves. */
static double spread_of(double *values, size_t count, double *work)
{
    const double deviation = gsl_stats_mad(values, 1, count, work);
    return deviation > 0 || count < 2 ? deviation : gsl_stats_sd(values, 1, count);
}

spoor_reference spoor_reference_make(spoor_matrix summaries, const double *values, double share,
                                     size_t least, spoor_arena *arena)
{
    size_t *rows = SPOOR_NEW(arena, size_t, summaries.num_rows);
    spoor_reference self = {.factor = SPOOR_NEW(arena, float, summaries.num_columns),
                            .values = SPOOR_NEW(arena, double, summaries.num_rows),
                            .sorted = SPOOR_NEW(arena, double, summaries.num_rows)};
    double *work = SPOOR_NEW(arena, double, summaries.num_rows);
    size_t count = 0;
    for (size_t row = 0; !arena->failed && row < summaries.num_rows; row++) {
        rows[count] = row;
        self.values[count] = values[row];
        count += !isnan(values[row]);
    }
    self.summaries = spoor_matrix_pick(summaries, rows, count, arena);
    if (arena->failed || count == 0) {
        return self;
    }
    for (size_t column = 0; column < summaries.num_columns; column++) {
        for (size_t row = 0; row < count; row++) {
            self.sorted[row] = spoor_matrix_row(self.summaries, row)[column];
        }
        const double spread = spread_of(self.sorted, count, work);
        self.factor[column] = spread > 0 ? (float) (1 / spread) : 0;
        self.num_constant += !(spread > 0);
        for (size_t row = 0; row < count; row++) {
            spoor_matrix_row(self.summaries, row)[column] *= self.factor[column];
        }
    }
    spoor_sort_reals(memcpy(self.sorted, self.values, count * sizeof(double)), count);
    self.num_accepted = SPOOR_MIN(SPOOR_MAX((size_t) ceil(share * (double) count), least), count);
    return self;
}

/* Maps the prior's range, a little widened, on to all numbers, so that adjusted draws stay within
 * it. A range of positive numbers is first put on a log scale. */
typedef struct {
    bool is_log;
    double low, width;
} unbounding;

static unbounding unbounding_for(const spoor_reference *reference)
{
    const bool is_log = reference->sorted[0] > 0;
    const double first = reference->sorted[0];
    const double last = reference->sorted[reference->summaries.num_rows - 1];
    const double width = is_log ? log(last / first) : last - first;
    return (unbounding){is_log, (is_log ? log(first) : first) - 0.01 * width, 1.02 * width};
}

static double unbind(unbounding map, double value)
{
    const double share = ((map.is_log ? log(value) : value) - map.low) / map.width;
    return log(share / (1 - share));
}

static double bind(unbounding map, double value)
{
    const double bound = map.low + map.width / (1 + exp(-value));
    return map.is_log ? exp(bound) : bound;
}

static int adjust(const spoor_reference *reference, spoor_matrix offsets, spoor_adjustment kind,
                  uint64_t seed, spoor_posterior *posterior, double *fitted, spoor_error *error)
{
    const unbounding map = unbounding_for(reference);
    double *values = posterior->values;
    for (size_t draw = 0; draw < posterior->count; draw++) {
        fitted[draw] = values[draw] = unbind(map, values[draw]);
    }
    spoor_regression regression = {kind, offsets, posterior->weights};
    double centre = 0;
    int status = spoor_regress(&regression, seed, fitted, &centre, error);
    for (size_t draw = 0; draw < posterior->count; draw++) {
        values[draw] -= fitted[draw];
        fitted[draw] = log(values[draw] * values[draw] + 1e-12);
    }
    double spread = 0;
    status = status ? status : spoor_regress(&regression, seed + 1, fitted, &spread, error);
    spoor_arena_free(&regression.arena);
    const double *prior = reference->sorted;
    for (size_t draw = 0; draw < posterior->count; draw++) {
        const double value = bind(map, centre + values[draw] * exp((spread - fitted[draw]) / 2));
        values[draw] = fmin(fmax(value, prior[0]), prior[reference->summaries.num_rows - 1]);
    }
    return status;
}

/* List the `count` nearest rows, and return the distance of the farthest of them. `spare` has room
 * for all the distances. */
static float accept_nearest(const float *distances, size_t num_rows, size_t count, float *spare,
                            size_t *nearest)
{
    const float farthest = gsl_stats_float_select(
        memcpy(spare, distances, num_rows * sizeof(float)), 1, num_rows, count - 1);
    size_t taken = 0;
    for (size_t row = 0; row < num_rows; row++) {
        nearest[taken] = row;
        taken += distances[row] < farthest;
    }
    for (size_t row = 0; row < num_rows && taken < count; row++) {
        nearest[taken] = row;
        taken += distances[row] == farthest;
    }
    return farthest;
}

int spoor_posterior_find(const spoor_reference *reference, const float *observed,
                         spoor_adjustment adjustment, uint64_t seed, spoor_arena *arena,
                         spoor_posterior *posterior_out, spoor_error *error)
{
    const spoor_matrix table = reference->summaries;
    const size_t count = reference->num_accepted;
    spoor_posterior self = {SPOOR_NEW(arena, double, count), SPOOR_NEW(arena, double, count),
                            count};
    float *point = SPOOR_NEW(arena, float, table.num_columns);
    float *distances = SPOOR_NEW(arena, float, 2 * table.num_rows);
    size_t *nearest = SPOOR_NEW(arena, size_t, count);
    double *fitted = SPOOR_NEW(arena, double, count);
    const spoor_matrix offsets = spoor_matrix_new(count, table.num_columns, arena);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    for (size_t column = 0; column < table.num_columns; column++) {
        point[column] = observed[column] * reference->factor[column];
    }
    SPOOR_KERNEL(spoor_squared_distances)(table, point, distances);
    const double farthest =
        accept_nearest(distances, table.num_rows, count, distances + table.num_rows, nearest);
    double total = 0;
    for (size_t draw = 0; draw < count; draw++) {
        const double distance = distances[nearest[draw]];
        self.values[draw] = reference->values[nearest[draw]];
        total += self.weights[draw] =
            distances[nearest[0]] < farthest ? 1 - distance / farthest : 1;
        self.distance += sqrt(distance) / (double) count;
        for (size_t column = 0; column < table.num_columns; column++) {
            spoor_matrix_row(offsets, draw)[column] =
                spoor_matrix_row(table, nearest[draw])[column] - point[column];
        }
    }
    for (size_t draw = 0; draw < count; draw++) {
        self.weights[draw] /= total;
    }
    const bool varies = reference->sorted[0] < reference->sorted[table.num_rows - 1];
    const int status = adjustment != SPOOR_ADJUST_NONE && varies
                           ? adjust(reference, offsets, adjustment, seed, &self, fitted, error)
                           : SPOOR_OK;
    gsl_sort2(self.values, 1, self.weights, 1, count);
    *posterior_out = self;
    return status;
}

double spoor_posterior_quantile(const spoor_posterior *posterior, double probability)
{
    size_t draw = 0;
    while (draw + 1 < posterior->count && (probability -= posterior->weights[draw]) > 0) {
        draw++;
    }
    return posterior->values[draw];
}

double spoor_posterior_below(const spoor_posterior *posterior, double value)
{
    double share = 0;
    for (size_t draw = 0; draw < posterior->count && posterior->values[draw] <= value; draw++) {
        share += posterior->weights[draw] / (posterior->values[draw] == value ? 2 : 1);
    }
    return share;
}

double spoor_posterior_mean(const spoor_posterior *posterior)
{
    return gsl_stats_wmean(posterior->weights, 1, posterior->values, 1, posterior->count);
}
