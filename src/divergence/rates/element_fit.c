#include "divergence/rates/element_fit.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"

enum {
    NUM_RATES = SPOOR_NUM_ELEMENT_RATES,
    NUM_KEPT = 6, /* As many as one turn's differences need. */
    MOST_TURNS = 60,
    MOST_HALVINGS = 12
};

/* Newton's method then leaves about the square of this. */
#define LAST_GAIN 1e-3

/* Differences move one rate at a time, so each part of the likelihood is kept for a few rates. */
typedef struct {
    spoor_element_rates keys[NUM_KEPT];
    spoor_tile_likelihoods *tiles[NUM_KEPT];
    size_t next;
} recent_parts;

struct spoor_element_fit {
    const spoor_tested_lineage *lineage;
    spoor_pruning pruning;
    spoor_base_matrix *chances, *slopes;
    double *weights;
    recent_parts parts[2]; /* Outside the clade, and inside. */
};

spoor_element_fit *spoor_element_fit_start(const spoor_tested_lineage *lineage,
                                           const spoor_columns *columns, spoor_arena *arena)
{
    const size_t count = lineage->model->num_nodes, num_tiles = spoor_num_tiles(columns);
    spoor_element_fit *self = SPOOR_NEW(arena, spoor_element_fit, 1);
    spoor_base_matrix *chances = SPOOR_NEW(arena, spoor_base_matrix, 2 * count);
    spoor_tile_likelihoods *scratch =
        SPOOR_NEW(arena, spoor_tile_likelihoods,
                  count * (lineage->num_inside > 0 ? SPOOR_SCRATCH_PER_NODE : 1));
    if (arena->failed) {
        return NULL;
    }
    *self = (spoor_element_fit){lineage,
                                {lineage->nodes, count, lineage->model->frequencies, chances,
                                 columns, 0, num_tiles, scratch},
                                chances,
                                chances + count,
                                SPOOR_NEW(arena, double, num_tiles *SPOOR_TILE_COLUMNS)};
    for (size_t kept = 0; kept < (lineage->num_inside > 0 ? 2U : 1U) * NUM_KEPT; kept++) {
        recent_parts *parts = &self->parts[kept / NUM_KEPT];
        parts->tiles[kept % NUM_KEPT] = SPOOR_NEW(arena, spoor_tile_likelihoods, num_tiles);
        parts->keys[kept % NUM_KEPT].of[SPOOR_SCALE] = NAN;
    }
    return arena->failed ? NULL : self;
}

static void fill_chances(const spoor_element_fit *self, const double *rates, bool inside)
{
    const spoor_tested_lineage *lineage = self->lineage;
    const size_t first = inside ? 0 : lineage->num_inside;
    const size_t end = inside ? lineage->first_chosen : self->pruning.num_nodes - 1;
    SPOOR_KERNEL(spoor_branch_chances)
    (&lineage->series, lineage->nodes + first, end - first, rates[SPOOR_SCALE],
     self->chances + first);
    if (inside) {
        spoor_rate_series biased;
        if (rates[SPOOR_GC_BIAS] != 0) {
            SPOOR_KERNEL(spoor_rate_series_fill)
            (lineage->model->rates, rates[SPOOR_GC_BIAS], &biased);
        }
        SPOOR_KERNEL(spoor_branch_chances)
        (rates[SPOOR_GC_BIAS] != 0 ? &biased : &lineage->series, lineage->nodes + end,
         lineage->num_inside - end, rates[SPOOR_BRANCH_RATE], self->chances + end);
    }
}

static const spoor_tile_likelihoods *part_at(spoor_element_fit *self, spoor_element_rates at,
                                             bool inside)
{
    const spoor_tested_lineage *lineage = self->lineage;
    recent_parts *parts = &self->parts[inside];
    const spoor_element_rates key = {{inside && lineage->first_chosen == 0 ? 0 : at.of[0],
                                      inside ? at.of[1] : 0, inside ? at.of[2] : 0}};
    for (size_t kept = 0; kept < NUM_KEPT; kept++) {
        const double *own = parts->keys[kept].of;
        if (own[0] == key.of[0] && own[1] == key.of[1] && own[2] == key.of[2]) {
            return parts->tiles[kept];
        }
    }
    const size_t kept = parts->next++ % NUM_KEPT;
    parts->keys[kept] = key;
    fill_chances(self, at.of, inside);
    SPOOR_KERNEL(spoor_prune)
    (&self->pruning, inside ? 0 : lineage->num_inside,
     inside ? lineage->num_inside : self->pruning.num_nodes - 1, parts->tiles[kept]);
    return parts->tiles[kept];
}

static spoor_element_rates evaluate(spoor_element_fit *self, spoor_element_rates at)
{
    at.log_likelihood = SPOOR_KERNEL(spoor_join_parts)(
        &self->pruning, part_at(self, at, false),
        self->lineage->num_inside > 0 ? part_at(self, at, true) : NULL, NULL);
    return at;
}

/* The search is in the square roots of the two rates and of 1 + B. Counts of substitutions are
 * nearly Poisson, whose log likelihood is concave there, and a parabola if there are none. */
static const double offsets[NUM_RATES] = {0, 0, 1};
static const double least[NUM_RATES] = {1e-8, 1e-8, 0};
static const double most[NUM_RATES] = {1e3, 1e5, 1e4};

static spoor_element_rates move(spoor_element_rates at, int rate, double step, unsigned freedom)
{
    const double root = fmax(sqrt(at.of[rate] + offsets[rate]) + step, 0);
    at.of[rate] = step == 0 ? at.of[rate] : root * root - offsets[rate];
    at.of[SPOOR_BRANCH_RATE] = at.of[freedom & SPOOR_TIES_BRANCH ? SPOOR_SCALE : SPOOR_BRANCH_RATE];
    return at;
}

static double difference_step(spoor_element_rates at, int rate)
{
    return 1e-3 * sqrt(at.of[rate] + offsets[rate]) + 2e-5;
}

/* Minus the second derivatives, beside the first. A rate that is fixed, or held by its bound, has a
 * row of the identity. */
static void differentiate(spoor_element_fit *self, spoor_element_rates at, unsigned freedom,
                          double (*system)[NUM_RATES + 1])
{
    spoor_element_rates above[NUM_RATES];
    bool moves[NUM_RATES] = {0};
    for (int rate = 0; rate < NUM_RATES; rate++) {
        system[rate][rate] = 1;
        if (!(freedom >> rate & 1)) {
            continue;
        }
        const double step = difference_step(at, rate);
        above[rate] = evaluate(self, move(at, rate, step, freedom));
        const double rise = above[rate].log_likelihood - at.log_likelihood;
        if (rise < 0 ? at.of[rate] <= least[rate] : at.of[rate] >= most[rate]) {
            continue;
        }
        const double fall =
            at.log_likelihood - evaluate(self, move(at, rate, -step, freedom)).log_likelihood;
        moves[rate] = true;
        system[rate][NUM_RATES] = (rise + fall) / (2 * step);
        system[rate][rate] = (fall - rise) / (step * step);
        for (int other = 0; other < rate; other++) {
            if (moves[other]) {
                const double both =
                    evaluate(self, move(above[other], rate, step, freedom)).log_likelihood;
                system[rate][other] = system[other][rate] =
                    (rise - both + above[other].log_likelihood) /
                    (step * difference_step(at, other));
            }
        }
    }
}

/* False unless the likelihood is concave. */
static bool solve(const double (*system)[NUM_RATES + 1], double *steps_out)
{
    double rows[NUM_RATES][NUM_RATES + 1];
    memcpy(rows, system, sizeof(rows));
    for (int pivot = 0; pivot < NUM_RATES; pivot++) {
        if (!(rows[pivot][pivot] > 0)) {
            return false;
        }
        for (int row = 0; row < NUM_RATES; row++) {
            const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (int column = 0; column <= NUM_RATES; column++) {
                rows[row][column] -= factor * rows[pivot][column];
            }
        }
    }
    for (int rate = 0; rate < NUM_RATES; rate++) {
        steps_out[rate] = rows[rate][NUM_RATES] / rows[rate][rate];
    }
    return true;
}

/* Newton's step, bent to land on the maximum of a Poisson likelihood, 2n ln x - m x^2. */
static double bend(double step, double root)
{
    return fabs(step) < 0.9 * root ? root * (sqrt((root + step) / (root - step)) - 1) : step;
}

/* Take as much of the steps as goes uphill. False if none does. */
static bool climb(spoor_element_fit *self, spoor_element_rates *at, const double *steps,
                  unsigned freedom, int most_halvings)
{
    for (int halvings = 0; halvings <= most_halvings; halvings++) {
        spoor_element_rates next = *at;
        for (int rate = 0; rate < NUM_RATES; rate++) {
            next = move(next, rate, ldexp(steps[rate], -halvings), freedom);
            next.of[rate] = SPOOR_CLAMP(next.of[rate], least[rate], most[rate]);
        }
        next = evaluate(self, next);
        if (next.log_likelihood > at->log_likelihood) {
            *at = next;
            return true;
        }
    }
    return false;
}

spoor_element_rates spoor_element_maximise(spoor_element_fit *self, spoor_element_rates start,
                                           unsigned freedom)
{
    spoor_element_rates at = evaluate(self, start);
    for (int turn = 0; freedom != 0 && turn < MOST_TURNS; turn++) {
        double system[NUM_RATES][NUM_RATES + 1] = {0}, steps[NUM_RATES] = {0}, alone[NUM_RATES];
        differentiate(self, at, freedom, system);
        const bool is_concave = solve((const double(*)[NUM_RATES + 1]) system, steps);
        double gain = 0;
        for (int rate = 0; rate < NUM_RATES; rate++) {
            const double slope = system[rate][NUM_RATES], root = sqrt(at.of[rate] + offsets[rate]);
            alone[rate] = slope / fmax(system[rate][rate], fabs(slope) / root + 1e-12);
            gain += slope * (is_concave ? steps : alone)[rate] / 2;
            steps[rate] =
                is_concave && rate != SPOOR_GC_BIAS ? bend(steps[rate], root) : steps[rate];
        }
        if (gain < LAST_GAIN) {
            climb(self, &at, is_concave ? steps : alone, freedom, 0);
            break;
        }
        if (!(is_concave && climb(self, &at, steps, freedom, MOST_HALVINGS / 4)) &&
            !climb(self, &at, alone, freedom, MOST_HALVINGS)) {
            break;
        }
    }
    return at;
}

bool spoor_element_favours_more(spoor_element_fit *self, spoor_element_rates at, int rate)
{
    return evaluate(self, move(at, rate, difference_step(at, rate), 0)).log_likelihood >
           at.log_likelihood;
}

void spoor_element_count_changes(spoor_element_fit *self, spoor_element_rates at,
                                 double counts_out[3])
{
    fill_chances(self, at.of, false);
    fill_chances(self, at.of, true);
    /* A column that lacks one side shows no change, whatever the model expects. */
    spoor_columns seen = *self->pruning.columns;
    for (size_t column = 0; column < seen.count; column++) {
        self->weights[column] = seen.weights[column] *
                                spoor_column_is_called(&seen, column, self->lineage->is_inside, 1) *
                                spoor_column_is_called(&seen, column, self->lineage->is_outside, 1);
    }
    seen.weights = self->weights;
    spoor_pruning pruning = self->pruning;
    pruning.columns = &seen;
    SPOOR_KERNEL(spoor_pruning_slopes)(&pruning, self->slopes);
    counts_out[0] = counts_out[1] = counts_out[2] = 0;
    for (size_t node = self->lineage->first_chosen; node < self->lineage->num_inside; node++) {
        for (int pair = 0; pair < 16; pair++) {
            const int from = pair / 4, to = pair % 4;
            counts_out[1 + spoor_gc_gain(from, to)] +=
                from == to ? 0 : self->slopes[node].of[from][to] * self->chances[node].of[from][to];
        }
    }
}
