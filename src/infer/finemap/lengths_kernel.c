/* How far each haplotype keeps to the commonest haplotype of a cause's carriers. */
#include "infer/finemap/ranks.h"

enum {
    /* A haplotype has left when it differs twice within one or two blocks of so many common SNPs.
     * A lone difference may be a wrong call, a mutation or gene conversion. */
    BLOCK = 12,
    /* Lengths matter only in proportion, so a walk's stride doubles after so many blocks. */
    BLOCKS_PER_STRIDE = 4,
    STEPS_PER_DOUBLING = 16, /* Of a length, as a byte. */
    FIRST_DEPARTURES = 16,
    LANES = SPOOR_LANES(float),
    PARTS = SPOOR_SET_SIZE / SPOOR_VECTOR_BYTES,
};

/* A walk ends when this share of those that it follows remain. */
static const float last_share = 0.08F;

/* In units, along the chromosome and along the map. */
typedef struct {
    _Alignas(64) float plain[SPOOR_SET_SIZE], mapped[SPOOR_SET_SIZE];
    float remaining; /* The share that was left at the end. */
    /* The places where any leaders left, along the map. One early crossover takes many haplotypes
     * with it, so these vary less by chance than the lengths do. */
    size_t num_departures;
    float departures[FIRST_DEPARTURES + 1];
} lengths;

/* The steps of a walk at which any haplotype left, and then its end. Which step that is cannot be
 * predicted, so each is written down and only those are kept. */
typedef struct {
    size_t count;
    spoor_haplotype_set staying[SPOOR_SET_SIZE + 1];
    float plain[SPOOR_SET_SIZE + 1], mapped[SPOOR_SET_SIZE + 1];
} steps_with_loss;

/* A haplotype's step is the number of them after which it stayed. Bit b of that number is the
 * parity of those among every 2^b-th. */
static void set_lengths(const steps_with_loss *steps, lengths *out)
{
    spoor_octets step_of[PARTS] = {0};
    for (size_t every = 1; every <= steps->count && every < SPOOR_SET_SIZE; every *= 2) {
        spoor_haplotype_set odd = {{0}};
        for (size_t step = every - 1; step < steps->count; step += every) {
            SPOOR_AS_VECTOR(odd) ^= SPOOR_AS_VECTOR(steps->staying[step]);
        }
        for (size_t part = 0; part < PARTS; part++) {
            step_of[part] |= spoor_bytes_of_row(odd.words, part) & (uint8_t) every;
        }
    }
    for (size_t slot = 0; slot < SPOOR_SET_SIZE; slot++) {
        const uint8_t step = ((const uint8_t *) step_of)[slot];
        out->plain[slot] = steps->plain[step];
        out->mapped[slot] = steps->mapped[step];
    }
}

static inline void set_departures(const steps_with_loss *steps, const spoor_haplotype_set *leaders,
                                  lengths *out)
{
    size_t count = 0;
    uint32_t before = spoor_set_count(leaders);
    for (size_t step = 0; step < steps->count; step++) {
        const uint32_t left = spoor_set_count_shared(&steps->staying[step], leaders);
        out->departures[SPOOR_MIN(count, FIRST_DEPARTURES)] = steps->mapped[step];
        count += left < before;
        before = left;
    }
    out->num_departures = count;
    for (; count < FIRST_DEPARTURES; count++) {
        out->departures[count] = steps->mapped[steps->count];
    }
}

/* The haplotypes that lack the allele of most leaders. Read by genotypes, which switch errors do
 * not touch, a heterozygous carrier differs only where it has no copy of that allele. */
static inline void find_differing(const spoor_focus *focus, const spoor_allele_sets *split,
                                  const spoor_haplotype_set *leaders, bool by_genotype,
                                  spoor_set_vector *set_out)
{
    spoor_set_vector known = ~(spoor_set_vector){0};
    if (by_genotype) {
        const spoor_set_vector derived = SPOOR_AS_VECTOR(split->derived);
        const spoor_set_vector ancestral = SPOOR_AS_VECTOR(split->ancestral);
        const spoor_set_vector alike =
            ((derived & derived >> 1) | (ancestral & ancestral >> 1)) & 0x5555555555555555U;
        known = SPOOR_AS_VECTOR(focus->homozygous) | alike | alike << 1;
    }
    spoor_haplotype_set voters;
    SPOOR_AS_VECTOR(voters) = known & SPOOR_AS_VECTOR(*leaders);
    *set_out =
        known & SPOOR_AS_VECTOR(*spoor_rarer_allele(split, spoor_copies_among(split, &voters)));
}

/* Follow the majority of those `leaders` that remain, outwards, and measure the `followers`, who
 * include them. */
static inline __attribute__((always_inline)) void walk(const spoor_focus *focus, int side,
                                                       const spoor_haplotype_set *first_leaders,
                                                       spoor_haplotype_set followers,
                                                       bool by_genotype, lengths *out)
{
    const spoor_marker_list list = focus->markers->common;
    spoor_haplotype_set leaders = *first_leaders;
    const float size = (float) spoor_set_count(&leaders);
    const float least = fmaxf(last_share * size, 1);
    size_t bounds[2];
    spoor_focus_divide(focus, &list, bounds);
    /* To the left it wraps round, and so ends as it does to the right. */
    size_t marker = bounds[side] - (side == 0), stride = 1, count = 0;
    spoor_set_vector before = {0}, staying = SPOOR_AS_VECTOR(followers);
    steps_with_loss steps;
    float plain = 0, mapped = 0, remaining = size;
    for (size_t block = 1; marker < list.count && remaining > least && plain < SPOOR_MARKER_REACH;
         block++) {
        spoor_set_vector lately = {0};
        for (size_t step = 0; step < BLOCK && marker < list.count; step++) {
            spoor_set_vector differs;
            find_differing(focus, &list.splits[marker], &leaders, by_genotype, &differs);
            const spoor_set_vector leaving = differs & (lately | before) & staying;
            lately |= differs;
            SPOOR_AS_VECTOR(steps.staying[count]) = staying ^= leaving;
            steps.plain[count] = plain = fabsf(list.place[marker] - focus->place);
            steps.mapped[count] = mapped = fabsf(list.mapped[marker] - focus->mapped);
            count += spoor_set_has_any(&leaving);
            /* On to a multiple of the stride, so that neighbouring causes see the same SNPs. */
            marker = (side == 0 ? marker - 1 : marker + stride) & -stride;
        }
        before = lately;
        SPOOR_AS_VECTOR(leaders) &= staying;
        remaining = (float) spoor_set_count(&leaders);
        stride *= block % BLOCKS_PER_STRIDE == 0 ? 2 : 1;
    }
    steps.count = count;
    steps.plain[count] = plain;
    steps.mapped[count] = mapped;
    set_lengths(&steps, out);
    set_departures(&steps, first_leaders, out);
    out->remaining = remaining / fmaxf(size, 1);
}

/* Of one[i] + other[i], on a logarithmic scale; `other` may be NULL. */
static spoor_haplotype_bytes encode(const float *one, const float *other)
{
    _Alignas(64) float scaled[SPOOR_SET_SIZE];
    for (size_t slot = 0; slot < SPOOR_SET_SIZE; slot += LANES) {
        const spoor_floats sum =
            *(const spoor_floats *) (one + slot) +
            (other ? *(const spoor_floats *) (other + slot) : (spoor_floats){0});
        *(spoor_floats *) (scaled + slot) = spoor_min_floats(
            STEPS_PER_DOUBLING * spoor_log2_floats(4 * sum + 1), (spoor_floats){0} + UINT8_MAX);
    }
    spoor_haplotype_bytes codes;
    for (size_t slot = 0; slot < SPOOR_SET_SIZE; slot++) {
        codes.of[slot] = (uint8_t) (int32_t) scaled[slot];
    }
    return codes;
}

static inline int quantile(const spoor_haplotype_bytes *codes, const spoor_haplotype_set *set,
                           float share)
{
    const uint32_t size = spoor_set_count(set);
    return spoor_value_of_rank(codes, set, size, (int) (share * (float) size));
}

/* The list of shares ends with 0. */
static float *put_quantiles(const spoor_haplotype_bytes *codes, const spoor_haplotype_set *set,
                            const float *shares, float *out)
{
    for (; *shares > 0; shares++) {
        *out++ = (float) quantile(codes, set, *shares);
    }
    return out;
}

static float *put_mean(const spoor_haplotype_bytes *codes, const spoor_haplotype_set *set,
                       float *out)
{
    spoor_haplotype_bytes own;
    for (size_t part = 0; part < PARTS; part++) {
        ((spoor_octets *) own.of)[part] =
            ((const spoor_octets *) codes->of)[part] & spoor_bytes_of_row(set->words, part);
    }
    uint32_t sum = 0;
    for (size_t slot = 0; slot < SPOOR_SET_SIZE; slot++) {
        sum += own.of[slot];
    }
    *out++ = (float) sum / (float) SPOOR_MAX(spoor_set_count(set), 1);
    return out;
}

/* The two shortest of the carriers, and the two longest of the others. */
static float *put_extremes(const spoor_focus *focus, const spoor_haplotype_bytes *codes, float *out)
{
    for (int rank = 0; rank < 2; rank++) {
        *out++ = (float) spoor_value_of_rank(codes, &focus->carriers, focus->num_carriers, rank);
        *out++ = (float) spoor_value_of_rank(codes, &focus->others, focus->num_others,
                                             (int) focus->num_others - 1 - rank);
    }
    return out;
}

static float log_others_above(const spoor_focus *focus, const spoor_haplotype_bytes *codes,
                              int bound)
{
    return log2f((float) (focus->num_others - spoor_count_at_most(codes, &focus->others, bound)) +
                 0.5F);
}

static float *put_departures(const lengths *walked, float *out)
{
    out[0] = (float) walked->num_departures + 1;
    out[1] = walked->departures[1] + 0.25F;
    out[2] = walked->departures[5] + 0.25F;
    out[3] = walked->departures[FIRST_DEPARTURES - 1] + 0.25F;
    spoor_take_logarithms(out, 4);
    return out + 4;
}

static const float five_shares[] = {0.1F, 0.25F, 0.5F, 0.75F, 0.9F, 0};
static const float three_shares[] = {0.15F, 0.5F, 0.85F, 0};
static const float upper_shares[] = {0.5F, 0.85F, 0};

static float *describe_side(const spoor_focus *focus, const lengths *own, const lengths *of_others,
                            const lengths *by_genotype, float *out)
{
    spoor_haplotype_bytes codes = encode(own->plain, NULL);
    out = put_extremes(focus, &codes, out);
    out = put_quantiles(&codes, &focus->carriers, five_shares, out);
    out = put_quantiles(&codes, &focus->others, upper_shares, out);
    *out++ = log_others_above(focus, &codes, quantile(&codes, &focus->carriers, 0.25F));
    *out++ = log_others_above(focus, &codes, quantile(&codes, &focus->carriers, 0.5F));
    *out++ = own->remaining;
    out = put_departures(own, out);
    out = put_departures(of_others, out);
    out = put_departures(by_genotype, out);
    codes = encode(own->mapped, NULL);
    out = put_quantiles(&codes, &focus->carriers, five_shares, out);
    out = put_mean(&codes, &focus->carriers, out);
    codes = encode(of_others->mapped, NULL);
    out = put_quantiles(&codes, &focus->others, upper_shares, out);
    codes = encode(by_genotype->mapped, NULL);
    out = put_quantiles(&codes, &focus->carriers, three_shares, out);
    return put_mean(&codes, &focus->carriers, out);
}

static float *describe_both(const spoor_focus *focus, const lengths own[2],
                            const lengths by_genotype[2], float *out)
{
    spoor_haplotype_bytes codes = encode(own[0].plain, own[1].plain);
    out = put_extremes(focus, &codes, out);
    out = put_quantiles(&codes, &focus->carriers, three_shares, out);
    const int median = quantile(&codes, &focus->carriers, 0.5F);
    for (int halvings = 1; halvings <= 3; halvings++) {
        const int bound = median - halvings * STEPS_PER_DOUBLING;
        *out++ = log2f((float) spoor_count_at_most(&codes, &focus->carriers, bound) + 0.5F);
        *out++ = log_others_above(focus, &codes, bound + STEPS_PER_DOUBLING);
    }
    float shorter[SPOOR_SET_SIZE];
    for (size_t slot = 0; slot < SPOOR_SET_SIZE; slot++) {
        shorter[slot] = SPOOR_MIN(own[0].plain[slot], own[1].plain[slot]);
    }
    codes = encode(shorter, NULL);
    out = put_extremes(focus, &codes, out);
    codes = encode(own[0].mapped, own[1].mapped);
    out = put_quantiles(&codes, &focus->carriers, three_shares, out);
    out = put_mean(&codes, &focus->carriers, out);
    /* Switch errors shorten only the haplotypes of heterozygotes. */
    put_mean(&codes, &focus->homozygous, out);
    *out = *out > 0 ? *out - out[-1] : 0;
    out++;
    codes = encode(by_genotype[0].plain, by_genotype[1].plain);
    out = put_extremes(focus, &codes, out);
    return put_quantiles(&codes, &focus->carriers, three_shares, out);
}

void SPOOR_DEFINE_KERNEL(spoor_describe_lengths)(const spoor_focus *focus, float *sides[2],
                                                 float **centre)
{
    const spoor_haplotype_set everyone = focus->markers->everyone;
    lengths own[2], of_others, by_genotype[2];
    for (int side = 0; side < 2; side++) {
        walk(focus, side, &focus->carriers, everyone, false, &own[side]);
        walk(focus, side, &focus->others, focus->others, false, &of_others);
        /* Where all are homozygous carriers, genotypes say no more. */
        if (focus->markers->group.paired &&
            spoor_set_count(&focus->homozygous) < focus->markers->group.count) {
            walk(focus, side, &focus->carriers, everyone, true, &by_genotype[side]);
        } else {
            by_genotype[side] = own[side];
        }
        sides[side] = describe_side(focus, &own[side], &of_others, &by_genotype[side], sides[side]);
    }
    *centre = describe_both(focus, own, by_genotype, *centre);
}
