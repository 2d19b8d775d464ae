#include "infer/tracts/adaptive.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/random.h"
#include "infer/tracts/drift.h"

enum {
    MOST_PEAKS = 200,
    MOST_LEFT_OUT = 20,
    MOST_PARTS = 200, /* Of the genome, for the bootstrap. */
    LEAST_PARTS = 10, /* With tracts, for a verdict. */
    RESAMPLES = 40,
    COUNTS = SPOOR_MOST_DRIFTING + 1,
};

/* A peak raises the frequency for about this many mean tract lengths to each side. */
#define REACH 4.0

/* Recombinations since the pulse also change how many haplotypes descend from each ancestor. This
 * gives further chances of a peak in each mean tract length. With it, the expected peaks were at
 * least those of true tracts under six histories, with shares from 2.5% to 30%. */
#define FURTHER_TRIALS 1.5

typedef struct {
    double lengths[COUNTS]; /* With each count of migrants. */
    double length, expected;
} part;

typedef struct {
    const spoor_binned_genome *genome;
    const spoor_contig_tracts *tracts;
    double date, num_haplotypes;
    double tract_lengths, num_contigs; /* Of the part of the genome that is tested. */
    size_t n, num_bins;
    uint8_t **owners; /* By contig and bin: 1 + the peak that it lies beside, or 0. */
    part *parts;
    size_t num_parts;
    spoor_adaptive_test *out;
} tester;

static size_t bins_of(const tester *self, size_t contig)
{
    return self->genome->stands_apart[contig] ? 0 : self->genome->contigs[contig].count;
}

static size_t count_for(const tester *self, double frequency)
{
    return (size_t) lround(fmin(frequency, 1) * (double) self->n);
}

/* Mark one side of a peak as its own, and return its last bin there. */
static size_t claim_side(const tester *self, const spoor_tract_peak *peak, int way)
{
    const spoor_binned_contig *binned = &self->genome->contigs[peak->contig];
    const float *called = self->tracts[peak->contig].called;
    uint8_t *owners = self->owners[peak->contig];
    size_t last = peak->peak_bin;
    double beyond = 0;
    for (size_t bin = last + way; bin < binned->count && beyond < REACH / self->date; bin += way) {
        if (beyond == 0 && owners[bin] == 0 && called[bin] >= called[peak->peak_bin] / 2) {
            last = bin;
        } else {
            beyond += binned->bins[bin].morgans;
        }
        owners[bin] = owners[bin] ? owners[bin] : self->out->num_peaks + 1;
    }
    return last;
}

typedef struct {
    float called;
    uint32_t contig, bin;
} summit;

static int by_height(const void *first, const void *second)
{
    const summit *a = first;
    const summit *b = second;
    return a->called != b->called   ? SPOOR_COMPARE(b->called, a->called)
           : a->contig != b->contig ? SPOOR_COMPARE(a->contig, b->contig)
                                    : SPOOR_COMPARE(a->bin, b->bin);
}

/* `summits` has room for every bin. */
static void find_peaks(const tester *self, summit *summits)
{
    size_t count = 0;
    for (size_t contig = 0; contig < self->genome->num_contigs; contig++) {
        const float *called = self->tracts[contig].called;
        const size_t end = bins_of(self, contig);
        for (size_t bin = 0; bin < end; bin++) {
            if (called[bin] > (bin > 0 ? called[bin - 1] : 0) &&
                called[bin] >= (bin + 1 < end ? called[bin + 1] : 0)) {
                summits[count++] = (summit){called[bin], contig, bin};
            }
        }
    }
    qsort(summits, count, sizeof(*summits), by_height);
    spoor_adaptive_test *out = self->out;
    for (const summit *at = summits; at < summits + count && out->num_peaks < MOST_PEAKS; at++) {
        if (self->owners[at->contig][at->bin] == 0) {
            spoor_tract_peak *peak = &out->peaks[out->num_peaks];
            *peak = (spoor_tract_peak){at->contig, .peak_bin = at->bin,
                                       fmin(at->called / self->num_haplotypes, 1), NAN};
            self->owners[at->contig][at->bin] = out->num_peaks + 1;
            peak->first_bin = claim_side(self, peak, -1);
            peak->last_bin = claim_side(self, peak, 1);
            out->num_peaks++;
        }
    }
}

/* Sum the genome up, without its highest peaks. Returns how many parts have a tract. */
static size_t fill_parts(const tester *self, size_t num_left_out)
{
    for (size_t index = 0; index < self->num_parts; index++) {
        self->parts[index] = (part){0};
    }
    size_t passed = 0;
    for (size_t contig = 0; contig < self->genome->num_contigs; contig++) {
        const spoor_contig_tracts *tracts = &self->tracts[contig];
        for (size_t bin = 0; bin < bins_of(self, contig); bin++, passed++) {
            const size_t owner = self->owners[contig][bin];
            if (owner == 0 || owner > num_left_out) {
                /* By diversity, so that a hole or a hotspot weighs no more than another bin. */
                const double length = self->genome->contigs[contig].bins[bin].diversity;
                part *in = &self->parts[passed * self->num_parts / self->num_bins];
                in->lengths[count_for(self, tracts->called[bin] / self->num_haplotypes)] += length;
                in->length += length;
                in->expected += length * tracts->expected[bin] / self->num_haplotypes;
            }
        }
    }
    size_t with_tracts = 0;
    for (const part *in = self->parts; in < self->parts + self->num_parts; in++) {
        with_tracts += in->lengths[0] < in->length;
    }
    return with_tracts;
}

/* All the parts, or with `random` as many drawn from them. */
static part add_parts(const tester *self, spoor_random *random)
{
    part sum = {0};
    for (size_t index = 0; index < self->num_parts; index++) {
        const part *in = &self->parts[random ? spoor_random_below(random, self->num_parts) : index];
        for (size_t count = 0; count <= self->n; count++) {
            sum.lengths[count] += in->lengths[count];
        }
        sum.length += in->length;
        sum.expected += in->expected;
    }
    return sum;
}

static double genome_wide(const tester *self, const spoor_drift *drift, size_t count)
{
    const double trials = FURTHER_TRIALS * self->tract_lengths + self->num_contigs;
    return -expm1(-trials * spoor_drift_tail(drift, count) -
                  self->tract_lengths * spoor_drift_upcrossings(drift, count));
}

/* Selected peaks would pass for drift and hide each other. So, as in Rosner's test of outliers,
 * leave out the most peaks of which the lowest is significant against the rest. */
static size_t count_outliers(const tester *self, double level)
{
    size_t count =
        SPOOR_MIN(self->out->num_peaks, SPOOR_MIN(MOST_LEFT_OUT, 1 + self->num_parts / 20));
    for (; count > 0; count--) {
        if (fill_parts(self, count) >= LEAST_PARTS) {
            const part sum = add_parts(self, NULL);
            const spoor_drift drift = spoor_drift_fit(sum.lengths, self->n);
            const double frequency = self->out->peaks[count - 1].frequency;
            if (genome_wide(self, &drift, count_for(self, frequency)) <= level) {
                break;
            }
        }
    }
    return count;
}

/* The p-values are means over resampled genomes, since the drift is itself an estimate. */
static void resample(const tester *self, double level, uint64_t seed)
{
    spoor_adaptive_test *out = self->out;
    spoor_random random = spoor_random_stream(seed, 0);
    double p_values[COUNTS] = {0};
    for (int round = 0; round < RESAMPLES; round++) {
        const part sum = add_parts(self, &random);
        const spoor_drift drift = spoor_drift_fit(sum.lengths, self->n);
        for (size_t count = 0; count <= self->n; count++) {
            p_values[count] += genome_wide(self, &drift, count) / RESAMPLES;
        }
    }
    for (size_t index = 0; index < out->num_peaks; index++) {
        out->peaks[index].p_value = fmin(p_values[count_for(self, out->peaks[index].frequency)], 1);
    }
    for (size_t count = self->n; count > 0 && p_values[count] <= level; count--) {
        out->limit = ((double) count - 0.5) / (double) self->n;
    }
}

static void test_peaks(const tester *self, double level, uint64_t seed)
{
    spoor_adaptive_test *out = self->out;
    const size_t with_tracts = fill_parts(self, count_outliers(self, level));
    const part sum = add_parts(self, NULL);
    out->share = sum.expected / sum.length;
    if (with_tracts < LEAST_PARTS) {
        return;
    }
    double squares = 0;
    for (const part *in = self->parts; in < self->parts + self->num_parts; in++) {
        squares += pow(in->expected - out->share * in->length, 2);
    }
    out->share_error = sqrt(squares) / sum.expected;
    out->drift = spoor_drift_fit(sum.lengths, self->n).drift;
    resample(self, level, seed);
}

int spoor_test_adaptive(const spoor_binned_genome *genome, const spoor_contig_tracts *tracts,
                        double date, double level, uint64_t seed, spoor_arena *arena,
                        spoor_adaptive_test *test_out, spoor_error *error)
{
    spoor_arena scratch = {0};
    const uint32_t num_haplotypes = genome->contigs[0].contig->panels[0].num_haplotypes;
    tester self = {genome,
                   tracts,
                   date,
                   num_haplotypes,
                   .n = SPOOR_MIN(num_haplotypes, SPOOR_MOST_DRIFTING),
                   .owners = SPOOR_NEW(&scratch, uint8_t *, genome->num_contigs),
                   .out = test_out};
    for (size_t contig = 0; !scratch.failed && contig < genome->num_contigs; contig++) {
        self.owners[contig] = SPOOR_NEW(&scratch, uint8_t, bins_of(&self, contig));
        self.num_bins += bins_of(&self, contig);
        self.num_contigs += bins_of(&self, contig) > 0;
        for (size_t bin = 0; bin < bins_of(&self, contig); bin++) {
            self.tract_lengths += fmin(date * genome->contigs[contig].bins[bin].morgans, 1);
        }
    }
    self.num_parts = SPOOR_CLAMP(self.num_bins / SPOOR_BLOCK_BINS, 1, MOST_PARTS);
    self.parts = SPOOR_NEW(&scratch, part, self.num_parts);
    summit *summits = SPOOR_NEW(&scratch, summit, self.num_bins);
    *test_out = (spoor_adaptive_test){
        SPOOR_NEW(arena, spoor_tract_peak, MOST_PEAKS), 0, NAN, NAN, NAN, NAN};
    const bool failed = scratch.failed || arena->failed;
    if (!failed) {
        find_peaks(&self, summits);
        test_peaks(&self, level, seed);
    }
    spoor_arena_free(&scratch);
    return failed ? spoor_no_memory(error) : SPOOR_OK;
}
