/* Hitchhiking leaves a share f = r / (r + a) of diversity, and background selection exp(-u / r). So
 * the slope of ln(diversity) on ln r is 1 - f under the first and -ln f under the second. Diversity
 * falls with diversity / r if that slope is under 1, and rises if it is over: the correlation that
 * Innan and Stephan test. The slope, unlike it, is not biased by noise in diversity. */
#include "infer/tracks/linked_selection.h"

#include <gsl/gsl_cdf.h>

#include "base/numeric.h"
#include "base/order.h"

enum {
    NUM_CLASSES = 20,
    NUM_GROUPS = 12, /* Neighbours are linked, so errors come from so many runs of blocks. */
    LEAST_BLOCKS = 2 * NUM_GROUPS,
    MOST_TURNS = 25
};

/* Below the cold regions' highest rate over this, selection from beyond them sets a floor. */
#define WIDEST_RANGE 5

typedef struct {
    const spoor_diversity_block *blocks;
    size_t *cold; /* In order along the genome. */
    size_t count;
} cold_blocks;

static double mean_diversity(const spoor_diversity_block *blocks, const spoor_keyed_row *order,
                             size_t first, size_t end)
{
    double sum = 0;
    for (size_t at = first; at < end; at++) {
        sum += blocks[order[at].row].diversity;
    }
    return sum / (double) (end - first);
}

/* By a log-linear fit of the mean, without one group. NaN if the rates are all alike. */
static double fit_slope(const cold_blocks *self, size_t left_out)
{
    double slope = 1;
    for (int turn = 0; turn < MOST_TURNS; turn++) {
        double total = 0, moment = 0, weights[3] = {0};
        for (size_t at = 0; at < self->count; at++) {
            const spoor_diversity_block *block = &self->blocks[self->cold[at]];
            const double x = log(block->rate / self->blocks[self->cold[0]].rate);
            const double kept = at * NUM_GROUPS / self->count != left_out;
            const double weight = kept * exp(slope * x);
            total += kept * block->diversity;
            moment += kept * block->diversity * x;
            weights[0] += weight;
            weights[1] += weight * x;
            weights[2] += weight * x * x;
        }
        const double mean = weights[1] / weights[0];
        const double variance = weights[2] / weights[0] - mean * mean;
        const double step = variance > 1e-6 ? (moment / total - mean) / variance : NAN;
        slope += isnan(step) ? step : SPOOR_CLAMP(step, -0.5, 0.5);
    }
    return slope;
}

static void judge(const cold_blocks *self, spoor_linked_selection_row *row)
{
    row->slope = fit_slope(self, NUM_GROUPS);
    double squares = 0;
    for (size_t group = 0; group < NUM_GROUPS; group++) {
        squares += pow(fit_slope(self, group) - row->slope, 2);
    }
    const double error = sqrt(squares * (NUM_GROUPS - 1) / NUM_GROUPS);
    if (!(error > 0)) {
        return;
    }
    const double margin = gsl_cdf_tdist_Qinv(0.025, NUM_GROUPS - 1) * error;
    row->low = row->slope - margin;
    row->high = row->slope + margin;
    row->p_value = 2 * gsl_cdf_tdist_Q(fabs(row->slope - 1) / error, NUM_GROUPS - 1);
    row->reading = row->low > 1                    ? "background_selection"
                   : row->high < 1 && row->low > 0 ? "hitchhiking"
                                                   : "undecided";
}

bool spoor_test_linked_selection(const spoor_diversity_block *blocks, size_t count,
                                 spoor_linked_selection_row *row_out)
{
    *row_out = (spoor_linked_selection_row){0, NAN, NAN, NAN, NAN, NAN};
    spoor_arena arena = {0};
    spoor_keyed_row *order = SPOOR_NEW(&arena, spoor_keyed_row, 2 * count);
    cold_blocks self = {blocks, SPOOR_NEW(&arena, size_t, count)};
    const bool failed = arena.failed;
    if (!failed && count >= (size_t) 2 * LEAST_BLOCKS) {
        for (size_t block = 0; block < count; block++) {
            order[block] = (spoor_keyed_row){spoor_real_key(blocks[block].rate), (int32_t) block};
        }
        spoor_order_rows(order, order + count, count);
        const double plateau = mean_diversity(blocks, order, count - count / 5, count);
        size_t end = 0;
        for (size_t part = 1; part < NUM_CLASSES; part++) {
            const size_t next = part * count / NUM_CLASSES;
            const size_t first = (part - 1) * count / NUM_CLASSES;
            end = mean_diversity(blocks, order, first, next) < plateau / 2 ? next : end;
        }
        const double highest = end > 0 ? blocks[order[end - 1].row].rate : 0;
        double sum = 0;
        for (size_t block = 0; block < count; block++) {
            const double rate = blocks[block].rate;
            if (rate <= highest && rate > highest / WIDEST_RANGE) {
                self.cold[self.count++] = block;
                sum += blocks[block].diversity;
            }
        }
        row_out->blocks = (int64_t) self.count;
        row_out->share = sum / (double) self.count / plateau;
    }
    if (self.count >= LEAST_BLOCKS && row_out->share < 1 / M_E) {
        judge(&self, row_out);
    }
    spoor_arena_free(&arena);
    return !failed;
}
