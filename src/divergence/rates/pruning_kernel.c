#include "divergence/rates/pruning.h"

#include <math.h>
#include <string.h>

#include "base/vector_math.h"

#define LANES SPOOR_LANES(double)

/* A column is never less likely than this, so one that underflows says nothing. */
#define LEAST_LIKELIHOOD 1e-300
#define SHORTEST_BRANCH 1e-12

typedef double row_of_four __attribute__((vector_size(32), aligned(8), may_alias));

typedef struct {
    spoor_doubles of[4];
} by_base;

static inline spoor_base_matrix multiply(const spoor_base_matrix *a, const spoor_base_matrix *b)
{
    spoor_base_matrix product;
    const row_of_four *rows = (const row_of_four *) b->of;
    for (int row = 0; row < 4; row++) {
        const double *by = a->of[row];
        *(row_of_four *) product.of[row] =
            (by[0] * rows[0] + by[1] * rows[1]) + (by[2] * rows[2] + by[3] * rows[3]);
    }
    return product;
}

void SPOOR_DEFINE_KERNEL(spoor_rate_series_fill)(const double (*rates)[4], double bias,
                                                 spoor_rate_series *series_out)
{
    const double against = bias == 0 ? 1 : bias / expm1(bias);
    const double factors[3] = {against, 1, against + bias};
    spoor_base_matrix *terms = series_out->terms;
    terms[0] = terms[1] = (spoor_base_matrix){0};
    series_out->fastest = 0;
    for (int from = 0; from < 4; from++) {
        double leaving = 0;
        for (int to = 0; to < 4; to++) {
            leaving += terms[1].of[from][to] =
                to == from ? 0 : rates[from][to] * factors[1 + spoor_gc_gain(from, to)];
        }
        terms[0].of[from][from] = 1;
        terms[1].of[from][from] = -leaving;
        series_out->fastest = leaving > series_out->fastest ? leaving : series_out->fastest;
    }
    for (int term = 2; term < SPOOR_SERIES_TERMS; term++) {
        terms[term] = multiply(&terms[term / 2], &terms[term - term / 2]);
    }
    double factor = 1;
    for (int term = 2; term < SPOOR_SERIES_TERMS; term++) {
        factor /= term;
        for (int row = 0; row < 4; row++) {
            *(row_of_four *) terms[term].of[row] *= factor;
        }
    }
}

/* A long branch is halved until the series converges, and its matrix squared as often. */
void SPOOR_DEFINE_KERNEL(spoor_branch_chances)(const spoor_rate_series *series,
                                               const spoor_taxon *nodes, size_t count, double scale,
                                               spoor_base_matrix *chances_out)
{
    for (size_t node = 0; node < count; node++) {
        double length = nodes[node].length * scale + SHORTEST_BRANCH;
        int halvings = 0;
        for (; length * series->fastest > 0.25 && halvings < 64; halvings++) {
            length /= 2;
        }
        for (size_t part = 0; part < 16 / LANES; part++) {
            spoor_doubles sum = {0};
            for (int term = SPOOR_SERIES_TERMS - 1; term >= 0; term--) {
                sum = sum * length + ((const spoor_doubles *) &series->terms[term])[part];
            }
            ((spoor_doubles *) &chances_out[node])[part] = sum;
        }
        for (; halvings > 0; halvings--) {
            chances_out[node] = multiply(&chances_out[node], &chances_out[node]);
        }
    }
}

static inline by_base ones(void)
{
    const spoor_doubles one = (spoor_doubles){0} + 1;
    return (by_base){{one, one, one, one}};
}

/* 1 for the bases that a tip may have, in the columns whose codes are lowest in `codes`. */
static inline by_base at_tip(uint32_t codes)
{
    spoor_longs first_bit;
    for (unsigned lane = 0; lane < LANES; lane++) {
        first_bit[lane] = (int64_t) 1 << 4 * lane;
    }
    by_base tip = ones();
    for (int base = 0; base < 4; base++) {
        tip.of[base] =
            (spoor_doubles) ((spoor_longs) tip.of[base] & ((first_bit << base & codes) == 0));
    }
    return tip;
}

static inline spoor_doubles weigh(const double *weights, const by_base *values)
{
    return weights[0] * values->of[0] + weights[1] * values->of[1] + weights[2] * values->of[2] +
           weights[3] * values->of[3];
}

static inline spoor_doubles load(const double *values)
{
    return *(const spoor_doubles *) values;
}

/* Multiply each node's likelihoods into its parent's, which must start as ones. With `above`, they
 * are kept, and so are those at the top of each branch; otherwise they are made ones again. */
static inline __attribute__((always_inline)) void climb(const spoor_pruning *self, size_t column,
                                                        size_t first, size_t end, by_base *below,
                                                        by_base *above)
{
    const uint32_t *tile =
        self->columns->tiles + column / SPOOR_TILE_COLUMNS * self->columns->num_species;
    for (size_t node = first; node < end; node++) {
        const spoor_taxon *own = &self->nodes[node];
        const by_base here = own->species >= 0
                                 ? at_tip(tile[own->species] >> column % SPOOR_TILE_COLUMNS * 4)
                                 : below[node];
        if (above != NULL || own->species < 0) {
            below[node] = above != NULL ? here : ones();
        }
        for (int base = 0; base < 4; base++) {
            const spoor_doubles message = weigh(self->chances[node].of[base], &here);
            below[own->parent].of[base] *= message;
            if (above != NULL) {
                above[node].of[base] = message;
            }
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_prune)(const spoor_pruning *pruning, size_t first, size_t end,
                                      spoor_tile_likelihoods *tiles_out)
{
    const spoor_pruning self = *pruning;
    by_base *below = (by_base *) self.scratch, *root = &below[self.num_nodes - 1];
    for (size_t node = first; node < end; node++) {
        below[node] = ones();
    }
    for (size_t tile = self.first_tile; tile < self.end_tile; tile++, tiles_out++) {
        for (size_t lane = 0; lane < SPOOR_TILE_COLUMNS; lane += LANES) {
            *root = ones();
            climb(&self, tile * SPOOR_TILE_COLUMNS + lane, first, end, below, NULL);
            for (int base = 0; base < 4; base++) {
                *(spoor_doubles *) &tiles_out->of[base][lane] = root->of[base];
            }
        }
    }
}

double SPOOR_DEFINE_KERNEL(spoor_join_parts)(const spoor_pruning *pruning,
                                             const spoor_tile_likelihoods *one,
                                             const spoor_tile_likelihoods *other, double *logs_out)
{
    const double *weights = pruning->columns->weights + pruning->first_tile * SPOOR_TILE_COLUMNS;
    const size_t count = (pruning->end_tile - pruning->first_tile) * SPOOR_TILE_COLUMNS;
    spoor_doubles sum = {0};
    for (size_t column = 0; column < count; column += LANES) {
        const size_t tile = column / SPOOR_TILE_COLUMNS, lane = column % SPOOR_TILE_COLUMNS;
        by_base both;
        for (int base = 0; base < 4; base++) {
            both.of[base] = load(&one[tile].of[base][lane]);
            if (other != NULL) {
                both.of[base] *= load(&other[tile].of[base][lane]);
            }
        }
        const spoor_doubles logs =
            spoor_log_doubles(weigh(pruning->frequencies, &both) + LEAST_LIKELIHOOD);
        sum += load(weights + column) * logs;
        if (logs_out != NULL) {
            *(spoor_doubles *) (logs_out + column) = logs;
        }
    }
    return spoor_sum_doubles(sum);
}

/* Turn each node's likelihoods into the expected copies of each base there, from the root down. */
static inline void descend(const spoor_pruning *self, by_base *below, const by_base *above,
                           by_base *slopes)
{
    for (size_t node = self->num_nodes - 1; node-- > 0;) {
        const by_base *parent = &below[self->nodes[node].parent];
        const by_base here = below[node];
        by_base expected = {0};
        for (int from = 0; from < 4; from++) {
            const spoor_doubles ratio =
                parent->of[from] / (above[node].of[from] + LEAST_LIKELIHOOD);
            for (int to = 0; to < 4; to++) {
                const spoor_doubles slope = ratio * here.of[to];
                slopes[4 * node + (size_t) from].of[to] += slope;
                expected.of[to] += slope * self->chances[node].of[from][to];
            }
        }
        below[node] = expected;
    }
}

double SPOOR_DEFINE_KERNEL(spoor_pruning_slopes)(const spoor_pruning *pruning,
                                                 spoor_base_matrix *slopes_out)
{
    const spoor_pruning self = *pruning;
    const size_t count = self.num_nodes;
    by_base *below = (by_base *) self.scratch, *above = below + count, *slopes = above + count;
    memset(slopes, 0, 4 * count * sizeof(*slopes));
    spoor_doubles sum = {0};
    for (size_t column = self.first_tile * SPOOR_TILE_COLUMNS;
         column < self.end_tile * SPOOR_TILE_COLUMNS; column += LANES) {
        for (size_t node = 0; node < count; node++) {
            below[node] = ones();
        }
        climb(&self, column, 0, count - 1, below, above);
        by_base *root = &below[count - 1];
        const spoor_doubles likelihood = weigh(self.frequencies, root) + LEAST_LIKELIHOOD;
        const spoor_doubles weight = load(self.columns->weights + column);
        sum += weight * spoor_log_doubles(likelihood);
        for (int base = 0; base < 4; base++) {
            root->of[base] = root->of[base] / likelihood * self.frequencies[base] * weight;
        }
        descend(&self, below, above, slopes);
    }
    for (size_t cell = 0; cell < 16 * count; cell++) {
        slopes_out[cell / 16].of[cell / 4 % 4][cell % 4] =
            spoor_sum_doubles(slopes[cell / 4].of[cell % 4]);
    }
    return spoor_sum_doubles(sum);
}
