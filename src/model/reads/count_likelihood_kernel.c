#include "model/reads/count_likelihood.h"

#include "model/reads/cell_lanes.h"

enum {
    LANES = SPOOR_LANES(float),
    STEP = SPOOR_BAND_STEP,
    GROUP = 4, /* Individuals that join a band at once. */
    DEGREE = 2 * GROUP,
    MOST_FOR_TWO_GROUPS = 400, /* Haplotypes, up to which two groups cannot underflow together. */
    BETWEEN_SUMS = 1024        /* Sites, before single precision would tell. */
};

/* Shares of a band's greatest value, as it grows and when it is whole. */
static const float negligible_in_part = 1e-10F, negligible = 1e-7F;

/* A growing band is scaled to the first of these, and the second is added to it. Within a
 * group it then neither underflows nor meets denormals, which some processors are slow with. */
static const float band_scale = 1e15F, band_floor = 1e-22F;

typedef struct {
    uint32_t first, end;
} span;

static inline spoor_floats *lanes_at(const float *values, size_t index)
{
    return (spoor_floats *) (values + index);
}

static inline float greatest_in(const float *values, span band)
{
    spoor_floats greatest = *lanes_at(values, band.first);
    for (size_t copies = band.first + LANES; copies < band.end; copies += LANES) {
        greatest = spoor_max_floats(greatest, *lanes_at(values, copies));
    }
    return spoor_highest_float(greatest);
}

/* Scale the greatest value, and clear those at the ends that are negligible beside it. Returns the
 * counts that are left. */
static inline span trim(float *values, span band, float share, float scale)
{
    const float greatest = greatest_in(values, band);
    span kept = {UINT32_MAX, 0};
    for (uint32_t copies = band.first; copies < band.end; copies += LANES) {
        spoor_floats *lanes = lanes_at(values, copies);
        const spoor_ints counts = *lanes > share * greatest;
        const uint64_t mask = spoor_lane_mask(counts);
        *lanes = spoor_select_floats(counts, *lanes * (scale / greatest), (spoor_floats){0});
        kept.first = mask != 0 && kept.end == 0 ? copies + __builtin_ctzll(mask) : kept.first;
        kept.end = mask != 0 ? copies + 64 - __builtin_clzll(mask) : kept.end;
    }
    return kept;
}

static inline span align(span band, uint32_t step)
{
    return (span){band.first / step * step, (band.end + step - 1) / step * step};
}

static void gather(spoor_counter *self, const spoor_likelihoods *cells)
{
    for (size_t member = 0; member < self->counted.num_samples; member++) {
        self->cells[member] = cells[self->order[member]];
    }
}

/* g0 + 2 g1 z + g2 z^2 for a vector of individuals, scaled to a greatest likelihood of 1. */
static inline void load_polynomials(const spoor_likelihoods *cells, size_t count,
                                    spoor_floats terms_out[3])
{
    const spoor_cell_lanes odds = spoor_unphred(spoor_load_phred(cells, count));
    const spoor_floats scale =
        1 / spoor_max_floats(spoor_max_floats(odds.of[0], odds.of[1]), (spoor_floats){0} + 1);
    terms_out[0] = scale * odds.of[0];
    terms_out[1] = scale * 2;
    terms_out[2] = scale * odds.of[1];
}

/* The products for a vector of groups. Group i has the individuals i, i + stride ... */
static inline void multiply_groups(const spoor_likelihoods *cells, size_t count, size_t stride,
                                   spoor_floats products_out[DEGREE + 1])
{
    for (int power = 0; power <= DEGREE; power++) {
        products_out[power] = (spoor_floats){0} + (float) (power == 0);
    }
#pragma GCC unroll 4
    for (int member = 0; member < GROUP; member++) {
        spoor_floats own[3];
        load_polynomials(cells + member * stride, count, own);
#pragma GCC unroll 9
        for (int power = 2 * member + 2; power >= 0; power--) {
            products_out[power] = products_out[power] * own[0] + band_floor / band_scale;
            for (int copies = 1; copies <= SPOOR_MIN(power, 2); copies++) {
                products_out[power] += products_out[power - copies] * own[copies];
            }
        }
    }
}

/* Of k copies among m haplotypes, the newest `degree` have j with a hypergeometric chance. That is
 * a product of falling powers of k and m - k, which Horner's rule sums. Going down, each vector is
 * read before it is written. */
static inline __attribute__((always_inline)) span
add_haplotypes(float *values, span band, const float *terms, int degree, size_t size)
{
    spoor_floats steps = {0};
    for (int lane = 0; lane < LANES; lane++) {
        steps[lane] = (float) lane;
    }
    /* Near 1 / m, and a power of two, so that steps of it are exact. */
    const float unit = 1 / (float) (UINT64_C(1) << (63 - __builtin_clzll(size)));
    band.end = (uint32_t) SPOOR_MIN(band.end + (size_t) degree, size + 1);
    const span whole = align(band, LANES);
    for (size_t first = whole.end; first > whole.first;) {
        first -= LANES;
        spoor_floats derived = (steps + (float) ((int) first - degree + 1)) * unit;
        spoor_floats ancestral = (float) ((int) size - degree + 1) * unit - derived;
        spoor_floats falling = (spoor_floats){0} + 1;
        spoor_floats sum = terms[degree * LANES] * *lanes_at(values - degree, first);
#pragma GCC unroll 8
        for (int own = degree - 1; own >= 0; own--) {
            falling *= ancestral;
            sum = sum * derived + falling * (terms[own * LANES] * *lanes_at(values - own, first));
            derived += unit;
            ancestral -= unit;
        }
        *lanes_at(values, first) = sum + band_floor;
    }
    return band;
}

static span multiply_individuals(spoor_counter *self, const spoor_likelihoods *cells)
{
    const size_t num_groups = self->counted.num_samples / GROUP;
    const size_t num_left = self->counted.num_samples % GROUP;
    gather(self, cells);
    memset(self->values, 0, spoor_padded_counts(self->counted.size) * sizeof(float));
    self->values[0] = band_scale;
    span band = {0, 1};
    size_t size = 0;
    spoor_floats terms[DEGREE + 1];
    if (num_left > 0) {
        load_polynomials(self->cells + GROUP * num_groups, num_left, terms);
    }
    for (size_t member = 0; member < num_left; member++) {
        band = add_haplotypes(self->values, band, (float *) terms + member, 2, size += 2);
    }
    for (size_t group = 0; group < num_groups; group++) {
        if (group % LANES == 0) {
            multiply_groups(self->cells + group, num_groups - group, num_groups, terms);
        }
        if (group % 2 == 0 || size > MOST_FOR_TWO_GROUPS) {
            band = trim(self->values, align(band, LANES), negligible_in_part, band_scale);
        }
        band = add_haplotypes(self->values, band, (float *) terms + group % LANES, DEGREE,
                              size += DEGREE);
    }
    return align(band, LANES);
}

static void sum_reads(const spoor_counter *self, const spoor_read_counts *cells, float reads_out[2])
{
    reads_out[0] = reads_out[1] = 0;
    for (size_t member = 0; member < self->counted.num_samples; member++) {
        reads_out[0] += (float) cells[self->order[member]].of[0];
        reads_out[1] += (float) cells[self->order[member]].of[1];
    }
}

static span weigh_reads(const spoor_counter *self, const spoor_read_counts *cells)
{
    float reads[2];
    sum_reads(self, cells, reads);
    const span all = {0, (uint32_t) spoor_padded_counts(self->counted.size)};
    for (size_t copies = 0; copies < all.end; copies += LANES) {
        *lanes_at(self->values, copies) = reads[0] * *lanes_at(self->tables[0], copies) +
                                          reads[1] * *lanes_at(self->tables[1], copies) +
                                          *lanes_at(self->tables[2], copies);
    }
    const float greatest = greatest_in(self->values, all);
    for (size_t copies = 0; copies < all.end; copies += LANES) {
        spoor_floats *lanes = lanes_at(self->values, copies);
        *lanes = spoor_exp2_floats(spoor_max_floats(*lanes - greatest, (spoor_floats){0} - 100));
    }
    return all;
}

spoor_band SPOOR_DEFINE_KERNEL(spoor_count_likelihood)(spoor_counter *counter, const void *cells)
{
    const span whole = counter->kind == SPOOR_LIKELIHOODS ? multiply_individuals(counter, cells)
                                                          : weigh_reads(counter, cells);
    const span band = align(trim(counter->values, whole, negligible, 1), STEP);
    return (spoor_band){counter->values + band.first, band.first, band.end - band.first};
}

static spoor_frequency_moments estimate_from_pool(const float reads[2], double pool_size)
{
    const double depth = reads[0] + reads[1];
    const double frequency = reads[1] / depth;
    const double inflation = depth / (depth - 1) * pool_size / (pool_size - 1);
    return (spoor_frequency_moments){
        (float) frequency,
        depth < 2 ? NAN : (float) (frequency * (1 - frequency) * (inflation - 1))};
}

/* Individuals are the units, so it needs neither their depths nor Hardy-Weinberg. */
spoor_frequency_moments SPOOR_DEFINE_KERNEL(spoor_estimate_frequency)(spoor_counter *counter,
                                                                      const void *cells,
                                                                      double pool_size)
{
    if (counter->kind == SPOOR_POOLED_READS) {
        float reads[2];
        sum_reads(counter, cells, reads);
        return estimate_from_pool(reads, pool_size);
    }
    const size_t count = counter->counted.num_samples;
    gather(counter, cells);
    spoor_floats copies[2] = {0};
    spoor_floats homozygotes = {0};
    for (size_t first = 0; first < count; first += LANES) {
        const spoor_cell_lanes phred = spoor_load_phred(counter->cells + first, count - first);
        spoor_add_likeliest(phred, copies);
        homozygotes -= __builtin_convertvector(spoor_is_homozygous(phred, 1), spoor_floats);
    }
    const double shares = spoor_sum_floats(copies[1]) / 2;
    const double read = spoor_sum_floats(copies[0]) / 2 + shares;
    const double squares = (shares + spoor_sum_floats(homozygotes)) / 2;
    return (spoor_frequency_moments){
        (float) (shares / read),
        read < 2 ? NAN : (float) ((squares - shares * shares / read) / (read * (read - 1)))};
}

static inline float product_of(spoor_band band, const float *array)
{
    spoor_floats sum = {0};
    for (size_t index = 0; index < band.count; index += LANES) {
        sum += *lanes_at(band.values, index) * *lanes_at(array + band.first, index);
    }
#if SPOOR_VECTOR_BYTES == 64
    return _mm512_reduce_add_ps((__m512) sum);
#else
    return spoor_sum_floats(sum);
#endif
}

void SPOOR_DEFINE_KERNEL(spoor_band_products)(spoor_band band, const float *const *arrays,
                                              size_t count, float *sums_out)
{
    for (size_t array = 0; array < count; array++) {
        sums_out[array] = product_of(band, arrays[array]);
    }
}

void SPOOR_DEFINE_KERNEL(spoor_bands_credit)(const spoor_band *bands, size_t count,
                                             const float *prior, uint32_t size, float *room,
                                             double *gains)
{
    for (size_t first = 0; first < count; first += BETWEEN_SUMS) {
        for (size_t site = first; site < SPOOR_MIN(first + BETWEEN_SUMS, count); site++) {
            const spoor_band band = bands[site];
            const float scale = 1 / product_of(band, prior);
            for (size_t index = 0; index < band.count; index += LANES) {
                *lanes_at(room + band.first, index) += scale * *lanes_at(band.values, index);
            }
        }
        for (size_t copies = 0; copies <= size; copies++) {
            gains[copies] += room[copies];
            room[copies] = 0;
        }
    }
}
