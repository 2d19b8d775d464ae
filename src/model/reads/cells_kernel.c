#include "model/reads/cell_lanes.h"

enum {
    LANES = SPOOR_LANES(float),
    MOST_STEPS = 12
};

/* Of the log odds of the frequency. A step this small gains under 0.01 at a rare allele. */
static const float settled = 0.04F, longest_step = 1.5F;

float SPOOR_DEFINE_KERNEL(spoor_site_depth)(const spoor_data *data, const void *cells)
{
    if (data->kind == SPOOR_POOLED_READS) {
        return spoor_pooled_depth(data, spoor_pooled_reads(data, cells));
    }
    /* As spoor_read_phred_at and spoor_likelihoods_depth, without their cost. */
    const float same = -3.0103F;
    const float other = same * (1 + log2f(data->error_rate / 3));
    spoor_floats sum = {0};
    for (size_t first = 0; first < data->num_samples; first += LANES) {
        const spoor_cell_lanes phred =
            spoor_load_phred((const spoor_likelihoods *) cells + first, data->num_samples - first);
        const spoor_floats least = spoor_min_floats(phred.of[0], phred.of[1]);
        sum += spoor_select_floats(least < 0, least * (1 / same),
                                   (phred.of[0] + phred.of[1]) * (1 / (same + other)));
    }
    return spoor_sum_floats(sum) / (float) data->num_samples;
}

/* The log likelihood at a frequency, and its slope and curvature in the log odds. */
typedef struct {
    float height, slope, curvature;
} profile;

static profile profile_at(const spoor_likelihoods *cells, size_t count, float frequency)
{
    const float rest = 1 - frequency;
    spoor_floats logs = {0};
    spoor_floats means = {0};
    spoor_floats variances = {0};
    for (size_t first = 0; first < count; first += LANES) {
        const spoor_cell_lanes odds = spoor_unphred(spoor_load_phred(cells + first, count - first));
        const float one = 2 * frequency * rest;
        const spoor_floats two = odds.of[1] * (frequency * frequency);
        const spoor_floats total = odds.of[0] * (rest * rest) + one + two;
        const spoor_floats mean = (one + 2 * two) / total;
        logs += spoor_log2_floats(total);
        means += mean - 2 * frequency;
        variances += (one + 4 * two) / total - mean * mean - one;
    }
    return (profile){spoor_sum_floats(logs) * (float) M_LN2, spoor_sum_floats(means),
                     spoor_sum_floats(variances)};
}

static spoor_evidence individual_evidence(const spoor_likelihoods *cells, size_t count,
                                          float enough)
{
    spoor_floats copies[2] = {0};
    spoor_floats sums[2] = {0};
    for (size_t first = 0; first < count; first += LANES) {
        const spoor_cell_lanes phred = spoor_load_phred(cells + first, count - first);
        spoor_add_likeliest(phred, copies);
        sums[0] += phred.of[0];
        sums[1] += phred.of[1];
    }
    const float alone[2] = {(float) (-M_LN10 / 10) * spoor_sum_floats(sums[0]),
                            (float) (-M_LN10 / 10) * spoor_sum_floats(sums[1])};
    const float second = spoor_sum_floats(copies[1]);
    float frequency = second / fmaxf(spoor_sum_floats(copies[0]) + second, 1);
    const float fixed = fmaxf(alone[0], alone[1]);
    float best = fixed;
    for (int step = 0; step < MOST_STEPS && frequency > 1e-9F && frequency < 1; step++) {
        const profile here = profile_at(cells, count, frequency);
        best = fmaxf(best, here.height);
        const float move = here.curvature < 0 ? SPOOR_CLAMP(-here.slope / here.curvature,
                                                            -longest_step, longest_step)
                                              : copysignf(longest_step, here.slope);
        if (2 * (best - fixed) >= enough || fabsf(move) < settled) {
            break;
        }
        frequency = 1 / (1 + (1 / frequency - 1) * expf(-move));
    }
    return (spoor_evidence){{2 * (best - alone[0]), 2 * (best - alone[1])}, frequency};
}

spoor_evidence SPOOR_DEFINE_KERNEL(spoor_site_evidence)(const spoor_data *data, const void *cells,
                                                        float enough)
{
    return data->kind == SPOOR_POOLED_READS
               ? spoor_pooled_evidence(data, spoor_pooled_reads(data, cells))
               : individual_evidence(cells, data->num_samples, enough);
}

/* A cell's two bytes line up with its individual's two slots. */
bool SPOOR_DEFINE_KERNEL(spoor_likeliest_genotypes)(const spoor_likelihoods *cells, size_t count,
                                                    uint64_t *second_out, uint64_t *missing_out)
{
    typedef uint16_t pairs SPOOR_VECTOR;
    const uint64_t first_slots = 0x5555555555555555U;
    uint64_t any_missing = 0;
    for (size_t word = 0; 32 * word < count; word++) {
        const size_t present = SPOOR_MIN(count - 32 * word, 32);
        spoor_likelihoods last[32] = {0};
        const char *bytes = present == 32
                                ? (const char *) (cells + 32 * word)
                                : memcpy(last, cells + 32 * word, present * sizeof(*cells));
        uint64_t homozygous = 0;
        uint64_t missing = 0;
        for (int offset = 0; offset < 64; offset += SPOOR_VECTOR_BYTES) {
            const spoor_bytes own = *(const spoor_bytes *) (bytes + offset);
            const spoor_bytes other = (spoor_bytes) ((pairs) own << 8 | (pairs) own >> 8);
            homozygous |= spoor_byte_mask((own <= 0) & (own < other)) << offset;
            missing |= spoor_byte_mask((own <= 0) & (own == other)) << offset;
        }
        const uint64_t both = homozygous >> 1 & first_slots;
        second_out[word] = both | (~(homozygous | missing) & first_slots) << 1;
        any_missing |= missing_out[word] = missing & UINT64_MAX >> (64 - 2 * present);
    }
    return any_missing != 0;
}
