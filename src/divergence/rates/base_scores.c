#include "divergence/rates/base_scores.h"

#include <math.h>
#include <stdlib.h>

#include <gsl/gsl_sf_erf.h>

#include "base/numeric.h"

enum {
    BATCH_TILES = 16,
    BATCH = BATCH_TILES * SPOOR_TILE_COLUMNS,
    MOST_KEPT = 1 << 15
};

/* In the logarithm of the rate. The grid's first rate is 0, and its next is below the best of any
 * column that varies. */
#define GRID_STEP 0.3
#define FASTEST 100.0

bool spoor_base_scorer_start(spoor_base_scorer *self, const spoor_tested_lineage *lineage)
{
    const size_t count = lineage->model->num_nodes;
    double length = 0;
    for (size_t node = 0; node + 1 < count; node++) {
        length += lineage->nodes[node].length;
    }
    *self = (spoor_base_scorer){.seen = {lineage->model->species.count},
                                .neutral = 5 + (int) ceil(log(fmax(length, 1)) / GRID_STEP)};
    self->num_rates = self->neutral + (int) (log(FASTEST) / GRID_STEP) + 1;
    self->chances = SPOOR_NEW(&self->arena, spoor_base_matrix, (size_t) self->num_rates * count);
    self->logs = SPOOR_NEW(&self->arena, double, (size_t) self->num_rates *BATCH);
    self->tiles = SPOOR_NEW(&self->arena, spoor_tile_likelihoods, BATCH_TILES);
    self->pruning =
        (spoor_pruning){lineage->nodes, count, lineage->model->frequencies, .columns = &self->seen,
                        .scratch = SPOOR_NEW(&self->arena, spoor_tile_likelihoods, count)};
    for (int rate = 0; !self->arena.failed && rate < self->num_rates; rate++) {
        SPOOR_KERNEL(spoor_branch_chances)
        (&lineage->series, lineage->nodes, count - 1,
         rate == 0 ? 0 : exp((rate - self->neutral) * GRID_STEP),
         self->chances + (size_t) rate * count);
    }
    return !self->arena.failed;
}

/* The top of the quartic through five points, the middle of which is the highest. */
static double summit(const double *middle, double *offset_out)
{
    const ptrdiff_t step = BATCH;
    const double odd[2] = {middle[step] - middle[-step], middle[2 * step] - middle[-2 * step]};
    const double even[2] = {middle[step] + middle[-step] - 2 * middle[0],
                            middle[2 * step] + middle[-2 * step] - 2 * middle[0]};
    const double a = (8 * odd[0] - odd[1]) / 12, b = (16 * even[0] - even[1]) / 24;
    const double c = (odd[1] - 2 * odd[0]) / 12, d = (even[1] - 4 * even[0]) / 24;
    double x = 0;
    for (int turn = 0; turn < 2 && b < 0; turn++) {
        x = -(a + x * x * (3 * c + 4 * d * x)) / (2 * b);
        x = SPOOR_CLAMP(x, -1, 1);
    }
    *offset_out = x;
    return middle[0] + x * (a + x * (b + x * (c + x * d)));
}

static double score_of(const spoor_base_scorer *self, const double *logs)
{
    size_t best = 0;
    double highest = logs[0], offset = 0;
    for (size_t rate = 1; rate < (size_t) self->num_rates; rate++) {
        best = logs[rate * BATCH] > highest ? rate : best;
        highest = logs[rate * BATCH] > highest ? logs[rate * BATCH] : highest;
    }
    if (best > 2 && best + 2 < (size_t) self->num_rates) {
        highest = summit(logs + best * BATCH, &offset);
    }
    const double log_lr = highest - logs[(size_t) self->neutral * BATCH];
    const double score = log_lr < 1e-9 ? 0 : -gsl_sf_log_erfc(sqrt(log_lr)) / M_LN10;
    return (double) best + offset > self->neutral ? -score : score;
}

bool spoor_base_scorer_add(spoor_base_scorer *self, const spoor_aligned_block *block)
{
    if (self->seen.count > MOST_KEPT) {
        spoor_columns_free(&self->seen);
    }
    size_t column = self->seen.count;
    if (!SPOOR_RESERVE(self->numbers, self->number_capacity, block->num_columns) ||
        !spoor_columns_add(&self->seen, block, 0, block->num_columns, self->numbers) ||
        !SPOOR_RESERVE(self->known, self->capacity, self->seen.count)) {
        return false;
    }
    spoor_pruning *pruning = &self->pruning;
    while (column < self->seen.count) {
        pruning->first_tile = column / SPOOR_TILE_COLUMNS;
        pruning->end_tile =
            SPOOR_MIN(pruning->first_tile + BATCH_TILES, spoor_num_tiles(&self->seen));
        for (size_t rate = 0; rate < (size_t) self->num_rates; rate++) {
            pruning->chances = self->chances + rate * pruning->num_nodes;
            SPOOR_KERNEL(spoor_prune)(pruning, 0, pruning->num_nodes - 1, self->tiles);
            SPOOR_KERNEL(spoor_join_parts)(pruning, self->tiles, NULL, self->logs + rate * BATCH);
        }
        const size_t first = pruning->first_tile * SPOOR_TILE_COLUMNS;
        for (; column < SPOOR_MIN(first + BATCH, self->seen.count); column++) {
            self->known[column] = score_of(self, self->logs + (column - first));
        }
    }
    return true;
}

void spoor_base_scorer_free(spoor_base_scorer *self)
{
    spoor_columns_free(&self->seen);
    free(self->known);
    free(self->numbers);
    spoor_arena_free(&self->arena);
}
