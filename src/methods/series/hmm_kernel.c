#include <string.h>

#include "base/numeric.h"
#include "base/vector_math.h"
#include "methods/series/hmm.h"
#include "model/allele_evidence.h"

/* Each factor is at least this share of its greatest, so that no product vanishes or is denormal.
 * One date can then cost a value of s no more than 277 in log likelihood. */
#define LEAST_EXPONENT (-400)
#define LEAST_FACTOR 0x1p-400

enum {
    LANES = SPOOR_LANES(double),
    VECTORS = SPOOR_SERIES_LANES / LANES,
    SAMPLES_AT_ONCE = 8 /* Whose product is at least LEAST_FACTOR. */
};

#define AT(lanes, vector) (((spoor_doubles *) (lanes))[vector])
#define OF(lanes, vector) (((const spoor_doubles *) (lanes))[vector])

/* A value for each node and SNP. It stands for `values` times `scale` times 2^exponent. */
typedef struct {
    spoor_snp_lanes *values;
    spoor_doubles scale[VECTORS];
    spoor_longs exponent[VECTORS];
} message;

/* The power of two that brings `size` to about 1; its exponent is taken from *exponent. */
static inline spoor_doubles rescale(spoor_doubles size, spoor_longs *exponent)
{
    const spoor_longs biased = (spoor_longs) ((spoor_words) size >> 52);
    *exponent += biased - 1023;
    return (spoor_doubles) ((2046 - biased) << 52);
}

static void weigh_counts(const spoor_series_hmm *hmm, const spoor_series_block *block, size_t point,
                         spoor_snp_lanes *weights, double *offset)
{
    const size_t count = hmm->nodes.count;
    const spoor_doubles zero = {0};
    for (size_t vector = 0; vector < VECTORS; vector++) {
        const spoor_doubles called = OF(block->called[point], vector);
        const spoor_doubles share =
            hmm->most_alleles / spoor_max_doubles(called, zero + hmm->most_alleles);
        const spoor_doubles derived = OF(block->derived[point], vector) * share;
        const spoor_doubles ancestral = called * share - derived;
        spoor_doubles highest = zero - INFINITY;
        for (size_t node = 0; node < count; node++) {
            AT(weights[node], vector) =
                derived * hmm->log_seen[0][node] + ancestral * hmm->log_seen[1][node];
            highest = spoor_max_doubles(highest, AT(weights[node], vector));
        }
        for (size_t node = 0; node < count; node++) {
            AT(weights[node], vector) = spoor_exp2_doubles(
                spoor_max_doubles(AT(weights[node], vector) - highest, zero + LEAST_EXPONENT));
        }
        AT(offset, vector) += highest;
    }
}

static void weigh_genotypes(const spoor_series_hmm *hmm, const spoor_series_block *block,
                            size_t point, spoor_snp_lanes *weights, double *offset)
{
    const spoor_time_point *samples = &hmm->timeline->points[point];
    const size_t count = hmm->nodes.count;
    const spoor_doubles zero = {0};
    for (size_t vector = 0; vector < VECTORS; vector++) {
        spoor_doubles scale = zero + 1;
        spoor_longs exponent = {0};
        for (size_t first = samples->first; first < samples->end; first += SAMPLES_AT_ONCE) {
            const size_t end = SPOOR_MIN(first + SAMPLES_AT_ONCE, samples->end);
            spoor_doubles highest = zero;
            for (size_t node = 0; node < count; node++) {
                const double p = hmm->nodes.frequency[node];
                spoor_doubles product = scale;
                if (first > samples->first) {
                    product = AT(weights[node], vector) * scale + LEAST_FACTOR;
                }
                for (size_t sample = first; sample < end; sample++) {
                    spoor_snp_lanes *likelihood = block->genotypes[hmm->timeline->order[sample]];
                    product *=
                        SPOOR_DIPLOID_CHANCE(OF(likelihood[0], vector), OF(likelihood[1], vector),
                                             OF(likelihood[2], vector), p);
                }
                AT(weights[node], vector) = product;
                highest = spoor_max_doubles(highest, product);
            }
            scale = rescale(highest, &exponent);
        }
        for (size_t node = 0; node < count; node++) {
            AT(weights[node], vector) = AT(weights[node], vector) * scale + LEAST_FACTOR;
        }
        AT(offset, vector) += __builtin_convertvector(exponent, spoor_doubles);
    }
}

void SPOOR_DEFINE_KERNEL(spoor_series_weigh)(const spoor_series_hmm *hmm,
                                             const spoor_series_block *block, size_t point,
                                             spoor_snp_lanes *weights_out, double *offset)
{
    (block->genotypes != NULL ? weigh_genotypes : weigh_counts)(hmm, block, point, weights_out,
                                                                offset);
}

static void start_message(message *self, const spoor_snp_lanes *weights, size_t count)
{
    memcpy(self->values, weights, count * sizeof(*weights));
    for (size_t vector = 0; vector < VECTORS; vector++) {
        self->scale[vector] = (spoor_doubles){0} + 1;
        self->exponent[vector] = (spoor_longs){0};
    }
}

/* Step back over a gap, and multiply by `weights` unless they are NULL. The old values become
 * the spare. */
static inline void step_back(message *self, const spoor_transition_tile *tile, size_t count,
                             const spoor_snp_lanes *weights, spoor_snp_lanes **spare)
{
    spoor_snp_lanes *to = *spare;
    for (size_t pair = 0; pair < VECTORS; pair += 2) {
        spoor_doubles totals[2] = {0};
        const spoor_doubles scales[2] = {self->scale[pair], self->scale[pair + 1]};
        for (size_t top = 0; top < count; top += SPOOR_TILE_ROWS) {
            const spoor_transition_tile at = tile[top / SPOOR_TILE_ROWS];
            const spoor_snp_lanes *from = self->values + at.first;
            spoor_doubles sums[SPOOR_TILE_ROWS][2] = {0};
            for (size_t column = 0; column < at.width; column++) {
                for (size_t row = 0; row < SPOOR_TILE_ROWS; row++) {
                    sums[row][0] += at.chances[column][row] * OF(from[column], pair);
                    sums[row][1] += at.chances[column][row] * OF(from[column], pair + 1);
                }
            }
            for (size_t row = 0; row < SPOOR_TILE_ROWS; row++) {
                for (size_t half = 0; half < 2; half++) {
                    spoor_doubles value = sums[row][half] * scales[half] + LEAST_FACTOR;
                    if (weights != NULL) {
                        value *= OF(weights[top + row], pair + half);
                    }
                    AT(to[top + row], pair + half) = value;
                    totals[half] += value;
                }
            }
        }
        for (size_t half = 0; half < 2; half++) {
            self->scale[pair + half] = rescale(totals[half], &self->exponent[pair + half]);
        }
    }
    *spare = self->values;
    self->values = to;
}

static void multiply(message *self, const message *other, size_t count)
{
    for (size_t vector = 0; vector < VECTORS; vector++) {
        spoor_doubles total = {0};
        for (size_t node = 0; node < count; node++) {
            total += AT(self->values[node], vector) =
                (AT(self->values[node], vector) * self->scale[vector] + LEAST_FACTOR) *
                (OF(other->values[node], vector) * other->scale[vector] + LEAST_FACTOR);
        }
        self->exponent[vector] += other->exponent[vector];
        self->scale[vector] = rescale(total, &self->exponent[vector]);
    }
}

/* Sum over the frequency at the start, and add the logarithm. */
static void conclude(const message *self, const spoor_series_hmm *hmm, double *log_likelihood)
{
    for (size_t vector = 0; vector < VECTORS; vector++) {
        spoor_doubles total = {0};
        for (size_t node = 0; node < hmm->nodes.count; node++) {
            total += hmm->prior[node] * OF(self->values[node], vector);
        }
        total *= self->scale[vector];
        for (size_t lane = 0; lane < LANES; lane++) {
            log_likelihood[vector * LANES + lane] +=
                log(total[lane]) + M_LN2 * (double) self->exponent[vector][lane];
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_series_run)(const spoor_series_hmm *hmm,
                                           const spoor_series_block *block, spoor_series_pass *pass)
{
    const spoor_series_timeline *timeline = hmm->timeline;
    const size_t count = hmm->nodes.count, num_knots = hmm->knots.count;
    spoor_snp_lanes *weights = pass->vectors, *spare = pass->vectors + count;
    message own[SPOOR_MOST_KNOTS], start[SPOOR_MOST_KNOTS];
    for (size_t knot = 0; knot < num_knots; knot++) {
        own[knot].values = pass->vectors + (2 + knot) * count;
        start[knot].values = own[knot].values + num_knots * count;
    }
    memset(pass->log_likelihood, 0, num_knots * sizeof(spoor_snp_lanes));
    spoor_snp_lanes offset = {0};
    for (size_t first = 0, end = 0; first < timeline->num_points; first = end) {
        end = spoor_replicate_end(timeline, first);
        for (size_t point = end; point-- > first;) {
            SPOOR_KERNEL(spoor_series_weigh)(hmm, block, point, weights, offset);
            for (size_t knot = 0; knot < num_knots; knot++) {
                if (point + 1 == end) {
                    start_message(&own[knot], weights, count);
                } else {
                    const size_t gap = (size_t) timeline->points[point + 1].gap;
                    step_back(&own[knot], spoor_series_tiles(hmm, gap, knot), count, weights,
                              &spare);
                }
            }
        }
        const int32_t gap = timeline->points[first].gap;
        for (size_t knot = 0; knot < num_knots; knot++) {
            if (gap >= 0) {
                step_back(&own[knot], spoor_series_tiles(hmm, (size_t) gap, knot), count, NULL,
                          &spare);
            }
            if (timeline->shares_start && first > 0) {
                multiply(&own[knot], &start[knot], count);
            }
            if (!timeline->shares_start || end == timeline->num_points) {
                conclude(&own[knot], hmm, pass->log_likelihood[knot]);
            } else {
                spoor_snp_lanes *unused = start[knot].values;
                start[knot] = own[knot];
                own[knot].values = unused;
            }
        }
    }
    for (size_t knot = 0; knot < num_knots; knot++) {
        for (size_t vector = 0; vector < VECTORS; vector++) {
            AT(pass->log_likelihood[knot], vector) += M_LN2 * OF(offset, vector);
        }
    }
}
