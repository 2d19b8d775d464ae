#include <math.h>
#include <string.h>

#include "base/bit_lanes.h"
#include "base/numeric.h"
#include "infer/finemap/markers.h"

enum {
    MOST_PAIRS = 512, /* Of SNPs, for each measure of LD. */
    CONTEXT = 10,     /* The common SNPs among whose haplotypes a crossover is looked for. */
    HALF = 1 << (CONTEXT - 1),
};

/* 1 if ancestral, 2 if derived, 0 if missing. */
static void spread_alleles(const spoor_allele_sets *split, uint8_t *alleles)
{
    for (size_t part = 0; part < SPOOR_SET_SIZE / SPOOR_VECTOR_BYTES; part++) {
        ((spoor_octets *) alleles)[part] = (spoor_bytes_of_row(split->ancestral.words, part) & 1) |
                                           (spoor_bytes_of_row(split->derived.words, part) & 2);
    }
}

/* Without crossovers, a further SNP divides at most one haplotype of the SNPs before it. */
static void count_crossovers(spoor_sweep_markers *self)
{
    const uint16_t window = (1 << CONTEXT) - 1;
    uint16_t derived[SPOOR_SET_SIZE] = {0}, missing[SPOOR_SET_SIZE] = {0};
    for (size_t marker = 0, common = 0; marker < self->all.count; marker++) {
        int divided[2] = {0};
        if (common < self->common.count && self->common.site[common] == self->all.site[marker]) {
            common++;
            uint8_t alleles[SPOOR_SET_SIZE];
            spread_alleles(&self->all.splits[marker], alleles);
            for (size_t slot = 0; slot < SPOOR_SET_SIZE; slot++) {
                derived[slot] = (uint16_t) (derived[slot] << 1 | (alleles[slot] == 2)) & window;
                missing[slot] = (uint16_t) (missing[slot] << 1 | (alleles[slot] == 0)) & window;
            }
            uint16_t copies[1 << CONTEXT] = {0};
            for (size_t slot = 0; slot < self->group.count; slot++) {
                /* The new allele goes in the highest bit, so that the two halves pair up. */
                copies[derived[slot] >> 1 | (derived[slot] & 1) << (CONTEXT - 1)] +=
                    missing[slot] == 0;
            }
            uint16_t once = 0, twice = 0;
            for (size_t before = 0; before < HALF; before++) {
                const uint16_t fewer = SPOOR_MIN(copies[before], copies[before + HALF]);
                once += fewer > 0;
                twice += fewer > 1;
            }
            divided[0] = once;
            divided[1] = twice;
        }
        for (size_t kind = 0; kind < 2; kind++) {
            self->crossovers[marker + 1][kind] =
                self->crossovers[marker][kind] + (float) SPOOR_MAX(divided[kind] - 1, 0);
        }
    }
}

static float log_share(double part, double whole)
{
    return (float) log((part + 0.01 * whole + 1) / (whole + 1));
}

/* Mean r², and the share with all four gametes, of common SNPs that lie `lag` apart in the list. */
static float *describe_linkage(const spoor_marker_list *common, size_t lag, float *out)
{
    const size_t step = common->count / MOST_PAIRS + 1;
    double pairs = 0, squares = 0, with_four = 0;
    for (size_t first = 0; first + lag < common->count; first += step) {
        const spoor_allele_sets *one = &common->splits[first];
        const spoor_allele_sets *other = &common->splits[first + lag];
        const double both = spoor_set_count_shared(&one->derived, &other->derived);
        const double neither = spoor_set_count_shared(&one->ancestral, &other->ancestral);
        const double left = spoor_set_count_shared(&one->derived, &other->ancestral);
        const double right = spoor_set_count_shared(&one->ancestral, &other->derived);
        const double margins =
            (both + left) * (both + right) * (neither + left) * (neither + right);
        pairs++;
        squares += pow(both * neither - left * right, 2) / fmax(margins, 1);
        with_four += both * neither * left * right > 0;
    }
    *out++ = log_share(squares, pairs);
    *out++ = log_share(with_four, pairs);
    return out;
}

typedef struct {
    double count, sum, squares;
} moments;

static void observe(moments *self, double value)
{
    *self = (moments){self->count + 1, self->sum + value, self->squares + value * value};
}

static float log_spread(moments self)
{
    const double variance =
        (self.squares - self.sum * self.sum / fmax(self.count, 1)) / fmax(self.count - 1, 1);
    return (float) log(fmax(variance, 0) + 0.002) / 2;
}

/* How unevenly the SNPs lie, by runs of `size`: a sign of a mutation rate that varies. */
static float spread_of_density(const spoor_marker_list *list, size_t size)
{
    moments lengths = {0};
    for (size_t first = 0; first + size < list->count; first += size / 2) {
        observe(&lengths, log(list->place[first + size] - list->place[first] + 0.01));
    }
    return log_spread(lengths);
}

/* How unevenly recombination shows among neighbouring common SNPs, by runs of `size`: a sign of
 * hotspots, and of cold stretches. */
static float spread_of_crossovers(const spoor_marker_list *common, size_t size, size_t lag)
{
    moments shares = {0};
    for (size_t first = 0; first + size + lag <= common->count; first += size) {
        double with_four = 0;
        for (const spoor_allele_sets *one = common->splits + first;
             one < common->splits + first + size; one++) {
            with_four += spoor_set_count_shared(&one->derived, &one[lag].derived) > 0 &&
                         spoor_set_count_shared(&one->derived, &one[lag].ancestral) > 0 &&
                         spoor_set_count_shared(&one->ancestral, &one[lag].derived) > 0 &&
                         spoor_set_count_shared(&one->ancestral, &one[lag].ancestral) > 0;
        }
        observe(&shares, 2 * asin(sqrt(with_four / (double) size)));
    }
    return log_spread(shares);
}

/* The same by the crossovers that were counted, in runs of `size` of all SNPs. */
static float spread_of_counts(const spoor_sweep_markers *self, size_t size)
{
    moments roots = {0};
    for (size_t first = 0; first + size <= self->all.count; first += size / 2) {
        observe(&roots, sqrtf(self->crossovers[first + size][1] - self->crossovers[first][1]));
    }
    return log_spread(roots);
}

static void describe_sample(spoor_sweep_markers *self)
{
    const spoor_contig *contig = self->contig;
    const double count = (double) self->all.count;
    double polarised = 0, singletons = 0, rare = 0, high = 0, called = 0;
    double mixed = 0, expected = 0, apart = 0;
    for (size_t marker = 0; marker < self->all.count; marker++) {
        const spoor_allele_sets *split = &self->all.splits[marker];
        const double frequency = self->num_derived[marker] / self->num_called[marker];
        polarised += contig->flags[self->all.site[marker]] & SPOOR_SITE_POLARISED;
        singletons += self->num_derived[marker] == 1;
        rare += frequency < 0.1;
        high += frequency > 0.8;
        called += self->num_called[marker];
        expected += 2 * frequency * (1 - frequency) * self->num_called[marker];
        apart += pow(frequency - self->elsewhere[marker], 2) * self->num_called[marker];
        for (size_t word = 0; word < SPOOR_SET_WORDS; word++) {
            const uint64_t derived = split->derived.words[word];
            mixed += 2 * __builtin_popcountll(derived & ~spoor_both_of_pairs(derived));
        }
    }
    const bool has_other = contig->num_panels > 1;
    const float traits[] = {
        logf((float) self->group.count),
        contig->panels[0].phased || !self->group.paired,
        self->group.paired,
        (float) (polarised / count),
        contig->has_map,
        has_other,
        has_other ? logf((float) SPOOR_MIN(contig->panels[1].num_haplotypes, SPOOR_SET_SIZE)) : 0,
        log_share(apart, expected),
        log_share(singletons, count),
        log_share(rare, count),
        log_share(high, count),
        log_share(count * self->group.count - called, count * self->group.count),
        self->group.paired ? (float) (1 - mixed / expected) : 0,
        (float) log(expected / called),
        spread_of_density(&self->all, 60),
        spread_of_density(&self->all, 300),
        spread_of_crossovers(&self->common, 12, 6),
        spread_of_crossovers(&self->common, 48, 6),
        spread_of_crossovers(&self->common, 48, 24),
        spread_of_crossovers(&self->common, 160, 24),
        spread_of_counts(self, 24),
        spread_of_counts(self, 200),
        log_share(self->crossovers[self->all.count][0], (double) self->common.count),
        log_share(self->crossovers[self->all.count][1], (double) self->common.count),
    };
    float *out = mempcpy(self->traits, traits, sizeof(traits));
    static const size_t lags[] = {1, 5, 25, 125};
    _Static_assert(SPOOR_COUNT(traits) + 2 * SPOOR_COUNT(lags) == SPOOR_NUM_SAMPLE_TRAITS, "");
    for (size_t index = 0; index < SPOOR_COUNT(lags); index++) {
        out = describe_linkage(&self->common, lags[index], out);
    }
}

void SPOOR_DEFINE_KERNEL(spoor_markers_summarise)(spoor_sweep_markers *markers)
{
    for (size_t marker = 0; marker < markers->all.count; marker++) {
        const spoor_allele_sets *split = &markers->all.splits[marker];
        markers->num_derived[marker] = (float) spoor_set_count(&split->derived);
        markers->num_called[marker] =
            markers->num_derived[marker] + (float) spoor_set_count(&split->ancestral);
    }
    count_crossovers(markers);
    describe_sample(markers);
}
