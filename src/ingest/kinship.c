#include "ingest/kinship.h"

#include <math.h>

#include "base/numeric.h"
#include "base/statistics.h"

/* KING's bounds (Manichaikul et al. 2010), doubled. Its bound for duplicates is 0.71, which sibs
 * can pass on a few chromosomes. */
#define SECOND_DEGREE 0.177
#define FIRST_DEGREE 0.354
#define CLONE 0.9
/* The chance of a false pair in a sample, were the error of relatedness normal. */
#define FALSE_PAIRS 0.001

enum {
    MOST_INDIVIDUALS = 50000, /* All pairs are compared, which then takes minutes. */
    NOISE_INDIVIDUALS = 64,   /* Their pairs give the error of relatedness. */
    /* Parts of the genome whose spread gives that error. More would be linked. */
    NOISE_PARTS = 8,
    IDENTITY_BLOCKS = 48, /* In a whole genome, each is shorter than what relatives share. */
    SCREEN_WORDS = 60,    /* 3,840 SNPs; the first few hundred rule out most pairs. */
    /* SNPs called in both of a pair. Set by judgement: fewer give false relatives. */
    LEAST_CALLED = 200
};

typedef struct {
    const spoor_dosage_matrix *matrix;
    double mean_distance;
    /* The median pair's evidence, if above zero, and its standard error; each for inbred pairs and
     * then for outbred ones. */
    double typical[2], noise[2];
    double deviations; /* That make a pair significant. */
    bool mostly_outbred;
} kinship;

/* What a pair has in common over some part of the genome. */
typedef struct {
    spoor_genotype_pair_counts counts;
    double expected;  /* The squared distance of a random pair. */
    double identical; /* Called SNPs in blocks where they are under a tenth as far apart. */
} sharing;

static sharing add_sharing(sharing sum, sharing part, int sign)
{
    return (sharing){spoor_add_comparison(sum.counts, part.counts, sign),
                     sum.expected + sign * part.expected, sum.identical + sign * part.identical};
}

/* KING measures a pair against its own heterozygosity, so it needs outbred diploids. This bound
 * is an F of 0.6. */
static bool is_outbred(const kinship *self, sharing pair)
{
    const double least = SPOOR_MIN(pair.counts.heterozygous[0], pair.counts.heterozygous[1]);
    return self->matrix->ploidy <= 2 && 8 * least > pair.expected;
}

/* Twice KING's kinship, or one less the distance relative to a random pair's. */
static double similarity(sharing pair, bool outbred)
{
    const double unrelated =
        outbred ? pair.counts.heterozygous[0] + pair.counts.heterozygous[1] : pair.expected;
    return unrelated > 0 ? 1 - spoor_squared_distance(pair.counts) / unrelated : 0;
}

/* Structure brings inbred lines closer all along the genome; only descent makes blocks the same. */
static double relatedness(sharing pair, bool outbred)
{
    const double similar = similarity(pair, outbred);
    return outbred || similar >= CLONE ? similar : pair.identical / fmax(pair.counts.called, 1);
}

/* The statistic that is tested. At any frequency, unrelated diploids are both heterozygous twice
 * as often as they are opposite homozygotes, and structure or inbreeding only makes that less. It
 * is about 0.4 for the second degree, 0.7 for sibs and 1 for parent and child. */
static double evidence(sharing pair, bool outbred)
{
    const double both = pair.counts.both_heterozygous;
    const double opposite = 2.0 * pair.counts.opposite;
    return outbred ? (both - opposite) / fmax(both + opposite, 1) : relatedness(pair, false);
}

static sharing share(const kinship *self, uint32_t first, uint32_t second, size_t from, size_t to)
{
    const spoor_dosage_matrix *matrix = self->matrix;
    const size_t width = SPOOR_MAX(matrix->num_words / IDENTITY_BLOCKS, 2);
    const size_t num_blocks = SPOOR_MAX((to - from) / width, 1);
    sharing sum = {0};
    for (size_t index = 0; index < num_blocks; index++) {
        const size_t start = from + (to - from) * index / num_blocks;
        const size_t end = from + (to - from) * (index + 1) / num_blocks;
        sharing block = {spoor_compare_individuals(matrix, first, second, start, end)};
        for (size_t word = start; word < end; word++) {
            block.expected += matrix->mean_distance[word];
        }
        block.expected *= (double) block.counts.called / (double) (end - start);
        block.identical = similarity(block, false) >= CLONE ? block.counts.called : 0;
        sum = add_sharing(sum, block, 1);
    }
    return sum;
}

/* The standard error of a pair's evidence, from how far parts of the genome disagree. That allows
 * for LD and bottlenecks, and is not swollen by structure. */
static double standard_error(const sharing *parts, size_t count, sharing whole, bool outbred)
{
    double squares = 0;
    for (size_t part = 0; part < count; part++) {
        const sharing rest = add_sharing(whole, parts[part], -1);
        const double change =
            outbred ? evidence(rest, true) - evidence(whole, true)
                    : 1 - (1 - similarity(rest, false)) / (1 - similarity(whole, false));
        squares += change * change;
    }
    return sqrt(squares * (double) (count - 1) / (double) count); /* The jackknife. */
}

static void measure_noise(kinship *self)
{
    const spoor_dosage_matrix *matrix = self->matrix;
    /* On one segment, smaller parts might be linked. */
    const size_t num_parts =
        matrix->num_segments > 1 && matrix->num_words >= NOISE_PARTS ? NOISE_PARTS : 4;
    double values[2][NOISE_INDIVIDUALS * NOISE_INDIVIDUALS / 2];
    double errors[2][SPOOR_COUNT(values[0])];
    size_t counts[2] = {0};
    size_t num_outbred = 0;
    for (uint32_t a = 0; a < SPOOR_MIN(matrix->num_individuals, NOISE_INDIVIDUALS); a++) {
        for (uint32_t b = 0; b < a; b++) {
            sharing parts[NOISE_PARTS];
            sharing whole = {0};
            for (size_t part = 0; part < num_parts; part++) {
                parts[part] = share(self, a, b, matrix->num_words * part / num_parts,
                                    matrix->num_words * (part + 1) / num_parts);
                whole = add_sharing(whole, parts[part], 1);
            }
            const bool suits = is_outbred(self, whole);
            const bool usable = whole.counts.called >= LEAST_CALLED &&
                                similarity(whole, suits) < CLONE && similarity(whole, false) < 1;
            num_outbred += usable && suits;
            for (int outbred = 0; usable && outbred <= suits; outbred++) {
                /* Between populations the evidence nears -1, and its error shrinks. */
                if (evidence(whole, outbred) < -0.3) {
                    continue;
                }
                values[outbred][counts[outbred]] = evidence(whole, outbred);
                errors[outbred][counts[outbred]++] =
                    standard_error(parts, num_parts, whole, outbred);
            }
        }
    }
    for (int outbred = 0; outbred < 2; outbred++) {
        const size_t count = counts[outbred];
        spoor_sort_reals(errors[outbred], count);
        spoor_sort_reals(values[outbred], count);
        self->noise[outbred] = count == 0 ? 1 : spoor_quantile(errors[outbred], count, 0.5);
        self->typical[outbred] =
            count == 0 ? 0 : fmax(spoor_quantile(values[outbred], count, 0.5), 0);
    }
    self->mostly_outbred = 2 * num_outbred > counts[0];
    const double num_pairs = matrix->num_individuals * (matrix->num_individuals - 1.0) / 2;
    /* The fewer the segments, the heavier the tail: one distant ancestor can fill a segment. */
    const double caution = matrix->num_segments == 1 ? 2 : matrix->num_segments < 4 ? 1.5 : 1;
    self->deviations = caution * sqrt(2 * log(num_pairs / FALSE_PAIRS));
}

/* On one segment a distant common ancestor, or a sweep, makes a pair look close, so only clones
 * are called; and on a few, nothing is if chance could make a clone. Two haplotypes are the same
 * throughout a segment with chance 1 / rho, and nearly so four times as often; in simulations rho
 * is about 20 over the segment's squared noise. */
static spoor_relation detectable(const kinship *self, bool outbred)
{
    const double segments = (double) self->matrix->num_segments;
    const double size = self->matrix->num_individuals;
    const double nearly_same = fmin(segments * self->noise[0] * self->noise[0] / 5, 1);
    const double chance_clones = size * size / 2 * pow(nearly_same, segments * (1 + outbred));
    const double significant = self->deviations * self->noise[outbred];
    if (significant >= 1 || chance_clones > 10 * FALSE_PAIRS) {
        return SPOOR_UNRELATED;
    }
    const double least = segments == 1 ? 1 : self->typical[outbred] + significant;
    return least < (outbred ? 0.4 : 0.25)  ? SPOOR_SECOND_DEGREE
           : least < (outbred ? 0.7 : 0.5) ? SPOOR_FIRST_DEGREE
                                           : SPOOR_CLONE;
}

/* Where little is detectable, a parent and child still are; inbred lines have no such mark. */
static double least_relatedness(const kinship *self, bool outbred)
{
    const spoor_relation relation = detectable(self, outbred);
    if (relation == SPOOR_UNRELATED) {
        return INFINITY;
    }
    return relation == SPOOR_CLONE && (!outbred || self->matrix->num_segments == 1) ? CLONE
                                                                                    : SECOND_DEGREE;
}

/* The variance of the evidence, times the number of SNPs, if they are unlinked. */
static double unlinked_variance(bool outbred)
{
    return outbred ? 5 : 2;
}

/* A pair's relatedness, or 0 unless it is significant without its best segment too. */
static double test_pair(const kinship *self, uint32_t first, uint32_t second)
{
    const spoor_dosage_matrix *matrix = self->matrix;
    sharing segments[SPOOR_MOST_SEGMENTS];
    sharing whole = {0};
    for (size_t index = 0; index < matrix->num_segments; index++) {
        segments[index] = share(self, first, second, matrix->segment_start[index],
                                matrix->segment_start[index + 1]);
        whole = add_sharing(whole, segments[index], 1);
    }
    const bool outbred = is_outbred(self, whole);
    const double estimate = relatedness(whole, outbred);
    if (whole.counts.called < LEAST_CALLED || estimate < least_relatedness(self, outbred)) {
        return 0;
    }
    for (size_t index = 0; matrix->num_segments > 1 && index < matrix->num_segments; index++) {
        const sharing rest = add_sharing(whole, segments[index], -1);
        /* With few calls, the variance is that of so many unlinked SNPs. */
        const double variance =
            fmax(pow(self->noise[outbred], 2) * whole.counts.called, unlinked_variance(outbred)) /
            fmax(rest.counts.called, 1);
        const double excess =
            evidence(rest, outbred) - (estimate < CLONE ? self->typical[outbred] : 0);
        if (excess < self->deviations * sqrt(variance)) {
            return 0;
        }
    }
    return estimate;
}

/* Some SNPs of each individual. Steps of the golden ratio spread any first few over the genome. */
static void fill_screen(const spoor_dosage_matrix *matrix, spoor_genotype_word *screen)
{
    const size_t count = 64 * SCREEN_WORDS;
    for (uint32_t individual = 0; individual < matrix->num_individuals; individual++) {
        const spoor_genotype_word *row = spoor_individual_row(matrix, individual);
        for (size_t index = 0; index < count; index++) {
            const size_t snp =
                (size_t) ((unsigned __int128) (index * 0x9e3779b97f4a7c15U) * matrix->num_snps >>
                          64);
            spoor_genotype_word *word = &screen[individual * SCREEN_WORDS + index / 64];
            word->ancestral |= (row[snp / 64].ancestral >> snp % 64 & 1) << index % 64;
            word->derived |= (row[snp / 64].derived >> snp % 64 & 1) << index % 64;
        }
    }
}

typedef struct {
    size_t words;
    uint64_t *related; /* A row of bits for each individual. */
    uint32_t *degree;  /* Its relatives whose fate is open. */
    uint32_t *called;
} graph;

/* Whether a pair stays within 2.5 standard errors of `bound` as more and more SNPs are compared. */
static bool passes_screen(const kinship *self, const spoor_genotype_word *first,
                          const spoor_genotype_word *second, const double bound[2])
{
    sharing few = {0};
    for (size_t from = 0, to = 4; from < SCREEN_WORDS; from = to, to = 2 * to + 4) {
        few.counts = spoor_add_comparison(
            few.counts,
            SPOOR_KERNEL(spoor_compare_genotypes)(first + from, second + from, to - from), 1);
        few.expected = few.counts.called * self->mean_distance;
        const bool outbred = is_outbred(self, few);
        const double shortfall =
            bound[outbred] - (outbred ? evidence(few, true) : similarity(few, false));
        if (shortfall > 0 &&
            shortfall * shortfall * few.counts.called > 6.25 * unlinked_variance(outbred)) {
            return false;
        }
    }
    return true;
}

static void link_relatives(const kinship *self, const spoor_genotype_word *screen, graph *pairs)
{
    double bound[2];
    for (int outbred = 0; outbred < 2; outbred++) {
        /* At the bound of the second degree, the evidence is 1.6 times the relatedness. */
        const double least = least_relatedness(self, outbred) * (outbred ? 1.6 : 1);
        bound[outbred] = fmin(fmax(least, self->deviations * self->noise[outbred]), CLONE);
    }
    for (uint32_t a = 0; a < self->matrix->num_individuals; a++) {
        pairs->called[a] =
            spoor_compare_individuals(self->matrix, a, a, 0, self->matrix->num_words).called;
        for (uint32_t b = 0; b < a; b++) {
            if (passes_screen(self, screen + a * SCREEN_WORDS, screen + b * SCREEN_WORDS, bound) &&
                test_pair(self, a, b) > 0) {
                spoor_set_bit(pairs->related + a * pairs->words, b);
                spoor_set_bit(pairs->related + b * pairs->words, a);
                pairs->degree[a]++;
                pairs->degree[b]++;
            }
        }
    }
}

static void unlink_individual(graph *pairs, uint32_t size, uint32_t individual)
{
    for (uint32_t other = 0; other < size; other++) {
        if (spoor_bit(pairs->related + individual * pairs->words, other)) {
            spoor_clear_bit(pairs->related + other * pairs->words, individual);
            pairs->degree[other]--;
        }
    }
    pairs->degree[individual] = 0;
}

/* Keep whoever has the fewest relatives, or else the most calls, and leave those relatives out.
 * No smaller set would do for clones, sibships and trees of pairs. */
static void leave_out(const kinship *self, graph *pairs, spoor_sample_diagnosis *diagnosis)
{
    const uint32_t size = self->matrix->num_individuals;
    for (;;) {
        uint32_t kept = 0;
        uint64_t best = UINT64_MAX;
        for (uint32_t index = 0; index < size; index++) {
            const uint64_t key = (uint64_t) pairs->degree[index] << 32 | ~pairs->called[index];
            if (pairs->degree[index] > 0 && key < best) {
                best = key;
                kept = index;
            }
        }
        if (best == UINT64_MAX) {
            return;
        }
        for (uint32_t other = 0; other < size; other++) {
            if (spoor_bit(pairs->related + kept * pairs->words, other)) {
                spoor_individual *left_out = &diagnosis->individuals[other];
                left_out->relative = kept;
                left_out->relatedness = test_pair(self, kept, other);
                left_out->relation = left_out->relatedness >= CLONE          ? SPOOR_CLONE
                                     : left_out->relatedness >= FIRST_DEGREE ? SPOOR_FIRST_DEGREE
                                                                             : SPOOR_SECOND_DEGREE;
                diagnosis->num_related++;
                unlink_individual(pairs, size, other);
            }
        }
    }
}

int spoor_diagnose_kinship(const spoor_dosage_matrix *matrix, spoor_sample_diagnosis *diagnosis,
                           spoor_error *error)
{
    const size_t size = matrix->num_individuals;
    if (size > MOST_INDIVIDUALS) {
        return SPOOR_OK;
    }
    kinship self = {matrix};
    for (size_t word = 0; word < matrix->num_words; word++) {
        self.mean_distance += matrix->mean_distance[word] / (double) matrix->num_words;
    }
    measure_noise(&self);
    diagnosis->detectable = detectable(&self, self.mostly_outbred);
    if (detectable(&self, false) == SPOOR_UNRELATED && detectable(&self, true) == SPOOR_UNRELATED) {
        return SPOOR_OK;
    }
    spoor_arena arena = {0};
    spoor_genotype_word *screen = SPOOR_NEW(&arena, spoor_genotype_word, size * SCREEN_WORDS);
    graph pairs = {spoor_words_for(size), NULL, SPOOR_NEW(&arena, uint32_t, size),
                   SPOOR_NEW(&arena, uint32_t, size)};
    spoor_scratch scratch = spoor_scratch_like(&matrix->scratch);
    const int status = arena.failed
                           ? spoor_no_memory(error)
                           : spoor_scratch_allocate(&scratch, &arena, &pairs.related,
                                                    size * pairs.words * sizeof(uint64_t), error);
    if (status == SPOOR_OK) {
        fill_screen(matrix, screen);
        link_relatives(&self, screen, &pairs);
        leave_out(&self, &pairs, diagnosis);
    }
    spoor_scratch_free(&scratch);
    spoor_arena_free(&arena);
    return status;
}
