/* Diversity among carriers and others, and likeness to the carriers' commonest alleles, in bands of
 * distance from a cause. */
#include "infer/finemap/ranks.h"

enum {
    MOST_MARKERS = 128, /* A wider band is sampled. */
    LANES = SPOOR_LANES(float),
};

static const float band_edges[SPOOR_NUM_BANDS + 1] = {
    0, 1.5F, 4, 10, 24, 60, 140, 320, SPOOR_MARKER_REACH};

/* Sums over a band's markers. */
enum {
    CARRIER_DIVERSITY,
    OTHER_DIVERSITY,
    DIVERGENCE,
    HOMOZYGOTE_DIVERSITY, /* Which no switch error touches. */
    CARRIER_SINGLETONS,   /* Mutations since the sweep began, for the most part. */
    CARRIER_SNPS,
    CARRIER_HIGH_DERIVED,
    DIFFERENCE_FROM_ELSEWHERE,
    DIVERSITY_ELSEWHERE,
    NUM_FAR_SUMS,
    SHARED_SNPS = NUM_FAR_SUMS,
    /* Alleles that nearly coincide with the cause, each weighed by how nearly. */
    SAME_CARRIERS,
    MORE_CARRIERS,
    FEWER_CARRIERS,
    DIFFERENT_CARRIERS,
    NUM_SUMS
};

/* Called and derived copies at the markers that were taken, padded to whole vectors. */
typedef struct {
    float called[MOST_MARKERS + LANES], derived[MOST_MARKERS + LANES];
} copies;

typedef struct {
    size_t count;
    copies all, carriers, homozygous;
    float elsewhere[MOST_MARKERS + LANES];
} band_counts;

/* Returns the rarer allele there. */
static inline const spoor_haplotype_set *count_copies(const spoor_allele_sets *split,
                                                      const spoor_haplotype_set *set, size_t index,
                                                      copies *out)
{
    const spoor_allele_copies own = spoor_copies_among(split, set);
    out->derived[index] = (float) own.derived;
    out->called[index] = (float) (own.derived + own.ancestral);
    return spoor_rarer_allele(split, own);
}

/* Take every `stride`th marker of first .. end - 1, and count for each haplotype those at which it
 * lacks the carriers' commoner allele. */
static void count_band(const spoor_focus *focus, size_t first, size_t end, size_t stride,
                       band_counts *counts, spoor_haplotype_bytes *mismatches)
{
    enum {
        PARTS = SPOOR_SET_SIZE / SPOOR_VECTOR_BYTES
    };
    const spoor_sweep_markers *markers = focus->markers;
    spoor_octets sums[PARTS] = {0};
    size_t index = 0;
    /* Neighbouring causes take the same markers, so that they differ by less noise. */
    for (size_t marker = (first + stride - 1) / stride * stride; marker < end; marker += stride) {
        const spoor_allele_sets *split = &markers->all.splits[marker];
        const spoor_haplotype_set *rarer =
            count_copies(split, &focus->carriers, index, &counts->carriers);
        count_copies(split, &focus->homozygous, index, &counts->homozygous);
        counts->all.called[index] = markers->num_called[marker];
        counts->all.derived[index] = markers->num_derived[marker];
        counts->elsewhere[index] = markers->elsewhere[marker];
        for (size_t part = 0; part < PARTS; part++) {
            sums[part] -= spoor_bytes_of_row(rarer->words, part);
        }
        index++;
    }
    counts->count = index;
    copies *const lists[] = {&counts->all, &counts->carriers, &counts->homozygous};
    for (size_t list = 0; list < SPOOR_COUNT(lists); list++) {
        *(spoor_floats *) (lists[list]->called + index) = (spoor_floats){0};
        *(spoor_floats *) (lists[list]->derived + index) = (spoor_floats){0};
    }
    *(spoor_floats *) (counts->elsewhere + index) = (spoor_floats){0};
    for (size_t part = 0; part < PARTS; part++) {
        ((spoor_octets *) mismatches->of)[part] = sums[part];
    }
}

static inline spoor_floats load(const float *values)
{
    return *(const spoor_floats *) values;
}

static inline spoor_floats where(spoor_ints holds, spoor_floats values)
{
    return (spoor_floats) (holds & (spoor_ints) values);
}

static inline spoor_floats diversity(spoor_floats derived, spoor_floats called)
{
    return 2 * derived * (called - derived) /
           spoor_max_floats(called * (called - 1), (spoor_floats){0} + 1);
}

static void sum_band(const band_counts *counts, float sums_out[NUM_SUMS])
{
    const spoor_floats one = (spoor_floats){0} + 1;
    spoor_floats sums[NUM_SUMS] = {0};
    for (size_t index = 0; index < counts->count; index += LANES) {
        const spoor_floats called = load(counts->carriers.called + index);
        const spoor_floats derived = load(counts->carriers.derived + index);
        const spoor_floats other_called = load(counts->all.called + index) - called;
        const spoor_floats other_derived = load(counts->all.derived + index) - derived;
        const spoor_floats share = derived / spoor_max_floats(called, one);
        const spoor_floats other_share = other_derived / spoor_max_floats(other_called, one);
        const spoor_floats elsewhere = load(counts->elsewhere + index);
        const spoor_ints varies = (derived > 0) & (derived < called);
        const spoor_ints others_vary = (other_derived > 0) & (other_derived < other_called);
        sums[CARRIER_DIVERSITY] += diversity(derived, called);
        sums[OTHER_DIVERSITY] += diversity(other_derived, other_called);
        sums[DIVERGENCE] += share + other_share - 2 * share * other_share;
        sums[HOMOZYGOTE_DIVERSITY] += diversity(load(counts->homozygous.derived + index),
                                                load(counts->homozygous.called + index));
        sums[CARRIER_SINGLETONS] += where((derived == 1) & (other_derived == 0), one);
        sums[CARRIER_SNPS] += where(varies, one);
        sums[CARRIER_HIGH_DERIVED] += where(varies, share * share);
        sums[DIFFERENCE_FROM_ELSEWHERE] += (share - elsewhere) * (share - elsewhere);
        sums[DIVERSITY_ELSEWHERE] += 2 * elsewhere * (1 - elsewhere);
        sums[SHARED_SNPS] += where(varies & others_vary, one);

        const spoor_ints is_derived = share > 0.5F;
        const spoor_floats lacking = spoor_select_floats(is_derived, called - derived, derived);
        const spoor_floats extra =
            spoor_select_floats(is_derived, other_derived, other_called - other_derived);
        const spoor_floats nearness = where(called > 0, 1 / (1 + lacking + extra));
        sums[SAME_CARRIERS] += where((lacking == 0) & (extra == 0), nearness);
        sums[MORE_CARRIERS] += where((lacking == 0) & (extra > 0), nearness);
        sums[FEWER_CARRIERS] += where((lacking > 0) & (extra == 0), nearness);
        sums[DIFFERENT_CARRIERS] += where((lacking > 0) & (extra > 0), nearness);
    }
    for (size_t sum = 0; sum < NUM_SUMS; sum++) {
        sums_out[sum] = spoor_sum_floats(sums[sum]);
    }
}

/* The callable units and the mapped units of a band, as far as the contig goes. */
static void measure_extent(const spoor_focus *focus, int side, size_t band, float *callable_out,
                           float *rate_out)
{
    const spoor_sweep_markers *markers = focus->markers;
    const spoor_contig *contig = markers->contig;
    const double step = side == 0 ? -markers->unit : markers->unit;
    const double from =
        fmax(focus->position + step * band_edges[band + (side == 0)], (double) contig->start);
    const double to =
        fmin(focus->position + step * band_edges[band + (side == 1)], (double) contig->end);
    *callable_out = 0;
    *rate_out = 1;
    if (to > from) {
        const double bases = (double) spoor_mask_bases(&contig->callable, llrint(from), llrint(to));
        *callable_out = (float) (bases / markers->callable_share / markers->unit);
    }
    if (to > from && contig->has_map) {
        const double morgans =
            spoor_map_morgans(&contig->map, to) - spoor_map_morgans(&contig->map, from);
        *rate_out = (float) (morgans / markers->unit_morgans * markers->unit / (to - from));
    }
}

/* Fills `within` with the mismatches from the cause out to the end of each near band. */
static float *describe_side(const spoor_focus *focus, int side,
                            spoor_haplotype_bytes within[SPOOR_NUM_NEAR_BANDS], float *out)
{
    const spoor_marker_list *list = &focus->markers->all;
    float(*crossovers)[2] = focus->markers->crossovers;
    float *const start = out;
    size_t bounds[2];
    spoor_focus_divide(focus, list, bounds);
    size_t inner = bounds[side];
    for (size_t band = 0; band < SPOOR_NUM_BANDS; band++) {
        const float edge = focus->place + (side == 0 ? -1.0F : 1.0F) * band_edges[band + 1];
        const size_t outer = side == 0
                                 ? SPOOR_BISECT(at, 0, inner, list->place[at] < edge)
                                 : SPOOR_BISECT(at, inner, list->count, list->place[at] < edge);
        const size_t first = SPOOR_MIN(inner, outer), end = SPOOR_MAX(inner, outer);
        size_t stride = 1;
        while (end - first > stride * MOST_MARKERS) {
            stride *= 2;
        }
        band_counts counts;
        spoor_haplotype_bytes mismatches;
        float sums[NUM_SUMS], callable = 0, rate = 0;
        count_band(focus, first, end, stride, &counts, &mismatches);
        sum_band(&counts, sums);
        measure_extent(focus, side, band, &callable, &rate);
        const float width = band_edges[band + 1] - band_edges[band];
        /* A little is added, as if of a band like the mean, so that an empty one has a value. */
        const float prior = 0.05F + 0.002F * width;
        const bool is_near = band < SPOOR_NUM_NEAR_BANDS;
        for (size_t sum = 0; sum < (is_near ? NUM_SUMS : NUM_FAR_SUMS); sum++) {
            const float total = sums[sum] * (float) stride;
            *out++ = sum >= SAME_CARRIERS ? total + 0.1F : (total + prior) / (callable + prior);
        }
        *out++ = callable / width + 0.1F;
        *out++ = rate + 0.02F;
        for (size_t kind = 0; kind < 2; kind++) {
            const float count = crossovers[end][kind] - crossovers[first][kind];
            *out++ = (count + 4 * prior) / (callable + 4 * prior);
        }
        /* A haplotype is like the carriers' if it differs by a sixth of the usual. */
        const int like = (int) (callable / (float) stride / 6);
        *out++ = (float) (focus->num_carriers + 1 -
                          spoor_count_at_most(&mismatches, &focus->carriers, like)) /
                 (float) (focus->num_carriers + 1);
        *out++ = (float) spoor_count_at_most(&mismatches, &focus->others, like) + 0.5F;
        for (size_t slot = 0; is_near && slot < SPOOR_SET_SIZE; slot += SPOOR_VECTOR_BYTES) {
            *(spoor_octets *) (within[band].of + slot) =
                spoor_add_saturating(*(const spoor_octets *) (mismatches.of + slot),
                                     band > 0 ? *(const spoor_octets *) (within[band - 1].of + slot)
                                              : (spoor_octets){0});
        }
        inner = outer;
    }
    spoor_take_logarithms(start, (size_t) (out - start));
    return out;
}

/* The two carriers that are least like the rest, and the two others that are most like them. */
static float *describe_outliers(const spoor_focus *focus, const spoor_haplotype_bytes *mismatches,
                                float *out)
{
    for (int rank = 0; rank < 2; rank++) {
        const int last = (int) focus->num_carriers - 1 - rank;
        *out++ = 1 + (float) spoor_value_of_rank(mismatches, &focus->carriers, focus->num_carriers,
                                                 last);
        *out++ =
            1 + (float) spoor_value_of_rank(mismatches, &focus->others, focus->num_others, rank);
    }
    return out;
}

void SPOOR_DEFINE_KERNEL(spoor_describe_bands)(const spoor_focus *focus, float *sides[2],
                                               float **centre)
{
    spoor_haplotype_bytes within[2][SPOOR_NUM_NEAR_BANDS];
    for (int side = 0; side < 2; side++) {
        sides[side] = describe_side(focus, side, within[side], sides[side]);
    }
    float *out = *centre;
    for (size_t band = 1; band < SPOOR_NUM_NEAR_BANDS; band++) {
        spoor_haplotype_bytes both, better;
        for (size_t slot = 0; slot < SPOOR_SET_SIZE; slot++) {
            const int left = within[0][band].of[slot], right = within[1][band].of[slot];
            both.of[slot] = (uint8_t) SPOOR_MIN(left + right, UINT8_MAX);
            better.of[slot] = (uint8_t) SPOOR_MIN(left, right);
        }
        out = band < 4 ? describe_outliers(focus, &both, out) : out;
        out = band > 2 ? describe_outliers(focus, &better, out) : out;
    }
    spoor_take_logarithms(*centre, (size_t) (out - *centre));
    *centre = out;
}
