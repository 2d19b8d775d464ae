#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "base/vector.h"
#include "methods/linkage/pairs.h"

typedef uint32_t lanes SPOOR_VECTOR;

enum {
    WIDTH = SPOOR_LANES(uint32_t),
#if defined(__AVX512VPOPCNTDQ__)
    MOST_PARTIAL_COUNTS = INT32_MAX,
#else
    MOST_PARTIAL_COUNTS = 31, /* Of up to 8 each, in a byte. */
#endif
};

/* Set bits are counted by byte where there is no instruction for whole lanes. Up to
 * MOST_PARTIAL_COUNTS such counts may be added before `total_count` finishes them. */
static inline lanes partial_count(lanes bits)
{
#if defined(__AVX512VPOPCNTDQ__)
    return (lanes) _mm512_popcnt_epi32((__m512i) bits);
#elif defined(__AVX2__)
    const __m256i of_nibble =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    return (lanes) _mm256_shuffle_epi8(of_nibble, (__m256i) (bits & 0x0f0f0f0f)) +
           (lanes) _mm256_shuffle_epi8(of_nibble, (__m256i) (bits >> 4 & 0x0f0f0f0f));
#else
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return (bits + (bits >> 4)) & 0x0f0f0f0f;
#endif
}

static inline lanes total_count(lanes partial)
{
#if !defined(__AVX512VPOPCNTDQ__)
    partial = (partial & 0x00ff00ff) + (partial >> 8 & 0x00ff00ff);
    partial = (partial & 0xffff) + (partial >> 16);
#endif
    return partial;
}

static inline void store_word(const spoor_pairs *pairs, size_t plane, size_t word, size_t site,
                              uint64_t bits)
{
    uint32_t *low = pairs->bits + (plane * pairs->depth + 2 * word) * pairs->stride + site;
    *low = (uint32_t) bits;
    if (2 * word + 1 < pairs->depth) {
        low[pairs->stride] = (uint32_t) (bits >> 32);
    }
}

static void load_site(spoor_pairs *pairs, size_t source, size_t site)
{
    const spoor_units *units = &pairs->units;
    const size_t layers = units->num_layers;
    const size_t words = units->words;
    const uint64_t *called = pairs->site_rows + layers * words;
    const spoor_count count = units->panel->counts[source];
    const bool swap = count.derived > count.called / 2;
    SPOOR_KERNEL(spoor_units_read)(units, source, pairs->site_rows);

    int64_t num_called = 0;
    int64_t sum = 0;
    int64_t sum_of_squares = 0;
    for (size_t word = 0; word < words; word++) {
        for (size_t layer = 0; layer < layers; layer++) {
            const uint64_t read =
                pairs->site_rows[(swap ? layers - 1 - layer : layer) * words + word];
            const uint64_t bits = swap ? called[word] & ~read : read;
            store_word(pairs, layer, word, site, bits);
            sum += __builtin_popcountll(bits);
            sum_of_squares += (int64_t) (2 * layer + 1) * __builtin_popcountll(bits);
        }
        const uint64_t all = word + 1 < words ? UINT64_MAX : spoor_last_word_mask(units->count);
        pairs->has_absences |= called[word] != all;
        if (pairs->has_absences) {
            store_word(pairs, layers, word, site, all & ~called[word]);
        }
        num_called += __builtin_popcountll(called[word]);
    }
    const int64_t variance = num_called * sum_of_squares - sum * sum;
    pairs->called[site] = (double) num_called;
    pairs->sum[site] = (double) sum;
    pairs->sum_of_squares[site] = (double) sum_of_squares;
    pairs->inverse_variance[site] = variance > 0 ? 1 / (double) variance : 0;
    pairs->uniform &= variance > 0 && num_called == units->count;
}

void SPOOR_DEFINE_KERNEL(spoor_pairs_load)(spoor_pairs *pairs, const size_t *sites, size_t count)
{
    pairs->uniform = true;
    for (size_t site = 0; site < count; site++) {
        load_site(pairs, sites[site], site);
    }
}

/* What a unit contributes at a site. Each is a sum of planes: layer t counts once towards the
 * dosage and 2t + 1 times towards its square. */
typedef enum {
    DOSAGE,
    SQUARE,
    ABSENCE
} quantity;

static inline size_t weight_of(quantity what, size_t plane, size_t layers)
{
    if (plane == layers) {
        return what == ABSENCE;
    }
    return what == SQUARE ? 2 * plane + 1 : what == DOSAGE;
}

static inline size_t list_terms(const spoor_pairs *pairs, size_t site, quantity here,
                                quantity there)
{
    const size_t layers = pairs->units.num_layers;
    const size_t plane_size = pairs->depth * pairs->stride;
    size_t count = 0;
    for (size_t own = 0; own <= layers; own++) {
        for (size_t other = 0; other <= layers; other++) {
            const size_t weight = weight_of(here, own, layers) * weight_of(there, other, layers);
            for (size_t repeat = 0; repeat < weight; repeat++) {
                for (size_t offset = 0; offset < plane_size; offset += pairs->stride) {
                    const uint32_t word = pairs->bits[own * plane_size + offset + site];
                    pairs->terms[count] =
                        (spoor_pairs_term){pairs->bits + other * plane_size + offset, word};
                    count += word != 0;
                }
            }
        }
    }
    return count;
}

/* Write the sum of the terms for each of 2 WIDTH sites, from `at`. */
static inline __attribute__((always_inline)) void
sum_terms(const spoor_pairs_term *terms, size_t num_terms, size_t at, int32_t *sums_out)
{
    lanes totals[2] = {{0}};
    for (size_t term = 0; term < num_terms;) {
        lanes partial[2] = {{0}};
        for (const size_t stop = SPOOR_MIN(term + MOST_PARTIAL_COUNTS, num_terms); term < stop;
             term++) {
            const lanes *others = (const lanes *) (terms[term].row + at);
            partial[0] += partial_count(others[0] & terms[term].word);
            partial[1] += partial_count(others[1] & terms[term].word);
        }
        totals[0] += total_count(partial[0]);
        totals[1] += total_count(partial[1]);
    }
    *(lanes *) sums_out = totals[0];
    *(lanes *) (sums_out + WIDTH) = totals[1];
}

/* For each site from `first` up to `site`, the sum over units of one quantity at `site` times
 * another at that site, in row `slot` of `products`. */
static inline __attribute__((always_inline)) const int32_t *multiply(const spoor_pairs *pairs,
                                                                     size_t first, size_t site,
                                                                     quantity here, quantity there,
                                                                     size_t slot)
{
    const size_t num_terms = list_terms(pairs, site, here, there);
    const spoor_pairs_term *terms = pairs->terms;
    int32_t *products = pairs->products + slot * pairs->stride;
    const size_t end = site + (-site & (SPOOR_PAIRS_BLOCK - 1));
    for (size_t at = first; at < end; at += 2 * WIDTH) {
        sum_terms(terms, num_terms, at, products + at);
    }
    return products;
}

static inline spoor_doubles reals_at(const double *values, size_t at)
{
    return *(const spoor_doubles *) (values + at);
}

static inline spoor_doubles counts_at(const int32_t *counts, size_t at)
{
#if defined(__AVX512BW__) /* GCC converts wide vectors in halves. */
    return (spoor_doubles) _mm512_cvtepi32_pd(_mm256_loadu_si256((const void *) (counts + at)));
#elif defined(__AVX2__)
    return (spoor_doubles) _mm256_cvtepi32_pd(_mm_loadu_si128((const void *) (counts + at)));
#else
    return (spoor_doubles){counts[at], counts[at + 1]};
#endif
}

static inline spoor_longs lane_numbers(void)
{
    spoor_longs numbers = {0};
    for (unsigned lane = 0; lane < SPOOR_LANES(double); lane++) {
        numbers[lane] = lane;
    }
    return numbers;
}

static bool is_uniform(const spoor_pairs *pairs, spoor_linkage_measure measure)
{
    return pairs->uniform && measure != SPOOR_ABSOLUTE_D;
}

/* One site among sites that are all fully called. */
typedef struct {
    const double *sums, *inverse_variances;
    double units, sum;
    double scale; /* Its own part of the linkage. */
} uniform_site;

static inline uniform_site uniform_site_at(const spoor_pairs *pairs, spoor_linkage_measure measure,
                                           size_t site)
{
    const double units = pairs->units.count;
    return (uniform_site){pairs->sum, pairs->inverse_variance, units, pairs->sum[site],
                          pairs->inverse_variance[site] * (measure == SPOOR_R2 ? 1 : units)};
}

static inline spoor_doubles unscaled_linkage(const uniform_site *own, spoor_doubles joint,
                                             size_t at)
{
    const spoor_doubles covariance = own->units * joint - own->sum * reals_at(own->sums, at);
    return covariance * covariance * reals_at(own->inverse_variances, at);
}

static void measure_uniform(const spoor_pairs *pairs, spoor_linkage_measure measure, size_t first,
                            size_t site)
{
    const int32_t *joint = multiply(pairs, first, site, DOSAGE, DOSAGE, 0);
    const uniform_site own = uniform_site_at(pairs, measure, site);
    double *row = pairs->row;
    for (size_t at = first; at < site; at += SPOOR_LANES(double)) {
        *(spoor_doubles *) (row + at) =
            own.scale * unscaled_linkage(&own, counts_at(joint, at), at);
    }
}

/* Each site's sums lose the units that are missing at the other. */
static size_t measure_any(const spoor_pairs *pairs, spoor_linkage_measure measure, size_t first,
                          size_t site)
{
    const bool binary = pairs->units.num_layers == 1;
    const int32_t *joint = multiply(pairs, first, site, DOSAGE, DOSAGE, 0);
    const int32_t *both_absent = multiply(pairs, first, site, ABSENCE, ABSENCE, 1);
    const int32_t *x_lost = multiply(pairs, first, site, DOSAGE, ABSENCE, 2);
    const int32_t *y_lost = multiply(pairs, first, site, ABSENCE, DOSAGE, 3);
    const int32_t *xx_lost = binary ? x_lost : multiply(pairs, first, site, SQUARE, ABSENCE, 4);
    const int32_t *yy_lost = binary ? y_lost : multiply(pairs, first, site, ABSENCE, SQUARE, 5);
    const spoor_pairs own = *pairs; /* So that stores to `row` cannot alias its fields. */
    const double absent = own.units.count - own.called[site];
    const spoor_longs index = lane_numbers();
    spoor_longs num_defined = {0};
    for (size_t at = first; at < site; at += SPOOR_LANES(double)) {
        const spoor_doubles units = reals_at(own.called, at) - absent + counts_at(both_absent, at);
        const spoor_doubles x = own.sum[site] - counts_at(x_lost, at);
        const spoor_doubles y = reals_at(own.sum, at) - counts_at(y_lost, at);
        const spoor_doubles xx = own.sum_of_squares[site] - counts_at(xx_lost, at);
        const spoor_doubles yy = reals_at(own.sum_of_squares, at) - counts_at(yy_lost, at);
        const spoor_doubles covariance = units * counts_at(joint, at) - x * y;
        const spoor_doubles variances = (units * xx - x * x) * (units * yy - y * y);
        spoor_doubles above = covariance * covariance;
        spoor_doubles below = variances;
        if (measure == SPOOR_WEIGHTED_R2) {
            above *= units;
        } else if (measure == SPOOR_ABSOLUTE_D) {
            above = (spoor_doubles) ((spoor_longs) covariance & INT64_MAX);
            below = units * units * (double) own.units.num_layers;
        }
        const spoor_longs defined = (variances > 0) & (index < (int64_t) (site - at));
        *(spoor_longs *) (own.row + at) =
            (defined & (spoor_longs) (above / below)) | (~defined & INT64_MIN);
        num_defined -= defined;
    }
    return (size_t) spoor_sum_doubles(__builtin_convertvector(num_defined, spoor_doubles));
}

size_t SPOOR_DEFINE_KERNEL(spoor_pairs_measure)(spoor_pairs *pairs, spoor_linkage_measure measure,
                                                size_t first, size_t site)
{
    size_t num_defined = site - first;
    if (is_uniform(pairs, measure)) {
        measure_uniform(pairs, measure, first, site);
    } else {
        num_defined = measure_any(pairs, measure, first, site);
    }
    memset(pairs->row + site, 0, SPOOR_PAIRS_BLOCK * sizeof(*pairs->row));
    return num_defined;
}

double SPOOR_DEFINE_KERNEL(spoor_pairs_mean_r2)(spoor_pairs *pairs, size_t count)
{
    spoor_doubles total = {0};
    size_t num_defined = 0;
    for (size_t site = 1; site < count; site++) {
        num_defined += SPOOR_KERNEL(spoor_pairs_measure)(pairs, SPOOR_R2, 0, site);
        for (size_t at = 0; at < site; at += SPOOR_LANES(double)) {
            total += reals_at(pairs->row, at);
        }
    }
    return num_defined == 0 ? NAN : spoor_sum_doubles(total) / (double) num_defined;
}

/* Measures and adds in one pass, as a long row would not stay in the cache between two. */
static void sweep_uniform(const spoor_pairs *pairs, spoor_linkage_measure measure, size_t first,
                          size_t site, double *sums)
{
    const size_t num_terms = list_terms(pairs, site, DOSAGE, DOSAGE);
    const spoor_pairs_term *terms = pairs->terms;
    const uniform_site own = uniform_site_at(pairs, measure, site);
    spoor_doubles later = {0};
    for (size_t start = site + ((first - site) & (2 * WIDTH - 1)); start > first;) {
        const bool is_ragged = start > site;
        start -= 2 * WIDTH;
        int32_t joint[2 * WIDTH];
        sum_terms(terms, num_terms, start, joint);
#pragma GCC unroll 4
        for (size_t part = 4; part-- > 0;) {
            const size_t at = start + part * SPOOR_LANES(double);
            spoor_doubles linkage = unscaled_linkage(&own, counts_at(joint, at - start), at);
            if (__builtin_expect(is_ragged, false)) {
                linkage = (spoor_doubles) ((spoor_longs) linkage &
                                           (lane_numbers() < (int64_t) (site - at)));
            }
            later += linkage;
            *(spoor_doubles *) (sums + at) += own.scale * later;
        }
    }
}

static void add_row(const double *row, size_t first, size_t site, double *linkage,
                    double *undefined)
{
    spoor_doubles later = {0};
    spoor_doubles later_undefined = {0};
    for (size_t at = site + (-site & (SPOOR_LANES(double) - 1)); at > first;) {
        at -= SPOOR_LANES(double);
        later += reals_at(row, at);
        *(spoor_doubles *) (linkage + at) += later;
        if (undefined != NULL) {
            later_undefined += spoor_select_doubles((spoor_longs) reals_at(row, at) < 0,
                                                    (spoor_doubles){0} + 1, (spoor_doubles){0});
            *(spoor_doubles *) (undefined + at) += later_undefined;
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_pair_sweep_step)(spoor_pair_sweep *sweep, size_t first)
{
    spoor_pairs *pairs = sweep->pairs;
    first -= first % SPOOR_PAIRS_BLOCK;
    if (sweep->taken == sweep->loaded_end) {
        sweep->loaded = first;
        sweep->loaded_end = SPOOR_MIN(first + sweep->room, sweep->count);
        SPOOR_KERNEL(spoor_pairs_load)(pairs, sweep->sites + first, sweep->loaded_end - first);
    }
    const size_t loaded = sweep->loaded;
    const size_t site = sweep->taken++ - loaded;
    if (is_uniform(pairs, sweep->measure)) {
        sweep_uniform(pairs, sweep->measure, first - loaded, site, sweep->linkage + loaded);
    } else {
        SPOOR_KERNEL(spoor_pairs_measure)(pairs, sweep->measure, first - loaded, site);
        add_row(pairs->row, first - loaded, site, sweep->linkage + loaded,
                sweep->undefined == NULL ? NULL : sweep->undefined + loaded);
    }
}
