#include "methods/windows/diversity.h"

#include "base/numeric.h"
#include "methods/windows/statistics.h"

void spoor_sample_sizes_fill(spoor_sample_size *sizes, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const double n = (double) index;
        spoor_sample_size size = {.per_call = index > 0 ? 1 / n : 0};
        if (index >= 2) {
            size.per_other = sizes[index - 1].per_call;
            size.per_pair = 2 * size.per_call * size.per_other;
            size.harmonic = sizes[index - 1].harmonic + size.per_other;
            size.harmonic_sq = sizes[index - 1].harmonic_sq + size.per_other * size.per_other;
            size.per_length = 1 / size.harmonic;
        }
        sizes[index] = size;
    }
}

void spoor_multiallelic_range(const spoor_contig *contig, const spoor_window *window,
                              size_t *first_out, size_t *end_out)
{
    const int64_t *positions = contig->multiallelic_position;
    *first_out = spoor_lower_bound(positions, contig->num_multiallelic, window->start);
    *end_out = spoor_lower_bound(positions, contig->num_multiallelic, window->end + 1);
}

uint32_t spoor_allele_calls(const spoor_allele_counts *counts)
{
    const uint32_t *copies = counts->of_allele;
    return copies[0] + copies[1] + copies[2] + copies[3];
}

double spoor_unlike_pairs(const spoor_allele_counts *first, const spoor_allele_counts *second)
{
    double pairs = (double) spoor_allele_calls(first) * spoor_allele_calls(second);
    for (size_t allele = 0; allele < SPOOR_COUNT(first->of_allele); allele++) {
        pairs -= (double) first->of_allele[allele] * second->of_allele[allele];
    }
    return pairs;
}

static void add_multiallelic(const spoor_sample_size *sizes, const spoor_allele_counts *counts,
                             spoor_diversity *sums)
{
    uint32_t alleles = 0;
    uint32_t singletons = 0;
    for (size_t allele = 0; allele < SPOOR_COUNT(counts->of_allele); allele++) {
        alleles += counts->of_allele[allele] > 0;
        singletons += counts->of_allele[allele] == 1;
    }
    if (alleles < 2) {
        return;
    }
    const uint32_t n = spoor_allele_calls(counts);
    sums->sites++;
    sums->mutations += alleles - 1;
    sums->calls += n;
    sums->pi += spoor_unlike_pairs(counts, counts) * sizes[n].per_pair / 2;
    sums->theta_w += (alleles - 1) * sizes[n].per_length;
    sums->theta_singletons += singletons * (1 - sizes[n].per_call);
}

/* In both loops a site that does not count is given no calls, which makes all its terms zero
 * without a branch to mispredict. */
spoor_diversity spoor_sum_folded(const spoor_sample_size *sizes, const spoor_contig *contig,
                                 const spoor_panel *panel, const spoor_window *window)
{
    spoor_diversity sums = {0};
    for (size_t site = window->first_site; site < window->end_site; site++) {
        const spoor_count count = panel->counts[site];
        const int64_t k = count.derived;
        const int64_t unlike = k * (count.called - k);
        const int64_t counts = unlike > 0;
        const int64_t n = counts * count.called;
        sums.sites += counts;
        sums.calls += n;
        sums.pi += (double) unlike * sizes[n].per_pair;
        sums.theta_w += sizes[n].per_length;
        sums.theta_singletons += (double) (((k == 1) + (k == n - 1)) * (n - 1)) * sizes[n].per_call;
    }
    sums.mutations = (double) sums.sites;
    size_t first = 0;
    size_t end = 0;
    spoor_multiallelic_range(contig, window, &first, &end);
    for (size_t site = first; site < end; site++) {
        add_multiallelic(sizes, &panel->multiallelic[site], &sums);
    }
    return sums;
}

spoor_diversity spoor_sum_unfolded(const spoor_sample_size *sizes, const spoor_contig *contig,
                                   const spoor_panel *panel, const spoor_window *window)
{
    spoor_diversity sums = {.mfdm_p = 1};
    int64_t singletons = 0;
    for (size_t site = window->first_site; site < window->end_site; site++) {
        const spoor_count count = panel->counts[site];
        const int64_t k = count.derived;
        const int64_t unlike = k * (count.called - k);
        const int64_t counts = (unlike > 0) & contig->flags[site] & SPOOR_SITE_POLARISED;
        const int64_t n = counts * count.called;
        sums.sites += counts;
        sums.calls += n;
        sums.pi += (double) unlike * sizes[n].per_pair;
        sums.theta_w += sizes[n].per_length;
        sums.theta_l += (double) k * sizes[n].per_other;
        singletons += counts & (k == 1);
        /* Above 1, so without effect, unless the derived allele is the commoner. */
        const double p = (double) (2 * (n - k)) * sizes[n].per_other + (double) (1 - counts);
        sums.mfdm_p = SPOOR_MIN(sums.mfdm_p, p);
    }
    sums.mutations = (double) sums.sites;
    sums.theta_singletons = (double) singletons;
    return sums;
}

/* What the variances of the tests share, in the symbols of their papers. */
typedef struct {
    double n, a, b, q;
    double a_next, b_next; /* For n + 1. */
    double c;              /* Fu and Li's c_n. */
    double s, s_pairs;     /* S and S (S - 1). */
} test_terms;

/* With missing calls, the tests take the mean sample size of the segregating sites. */
static bool find_terms(const spoor_sample_size *sizes, const spoor_diversity *sums,
                       test_terms *terms_out)
{
    const uint64_t size =
        sums->sites == 0 ? 0 : (2 * sums->calls + sums->sites) / (2 * sums->sites);
    if (size < 4) {
        return false;
    }
    const double n = (double) size;
    const double a = sizes[size].harmonic;
    const double s = sums->mutations;
    *terms_out = (test_terms){
        .n = n,
        .a = a,
        .b = sizes[size].harmonic_sq,
        .q = a * a + sizes[size].harmonic_sq,
        .a_next = sizes[size + 1].harmonic,
        .b_next = sizes[size + 1].harmonic_sq,
        .c = 2 * (n * a - 2 * (n - 1)) / ((n - 1) * (n - 2)),
        .s = s,
        .s_pairs = s * (s - 1),
    };
    return true;
}

/* A difference over its deviation, given the variance's coefficients of theta and theta^2. */
static double standardise(const test_terms *terms, double difference, double linear, double square)
{
    const double variance = linear * terms->s / terms->a + square * terms->s_pairs / terms->q;
    return variance > 0 ? difference / sqrt(variance) : NAN;
}

static double pi_square_coefficient(double n)
{
    return 2 * (n * n + n + 3) / (9 * n * (n - 1));
}

void spoor_test_folded(const spoor_sample_size *sizes, const spoor_diversity *sums, double *values)
{
    test_terms terms;
    if (!find_terms(sizes, sums, &terms)) {
        return;
    }
    const double n = terms.n;
    const double a = terms.a;
    const double b = terms.b;
    const double r = n / (n - 1);
    const double d = terms.c + (n - 2) / ((n - 1) * (n - 1)) +
                     2 / (n - 1) * (1.5 - (2 * terms.a_next - 3) / (n - 2) - 1 / n);
    values[SPOOR_STAT_TAJIMA_D] =
        standardise(&terms, sums->pi - sums->theta_w, (n + 1) / (3 * (n - 1)) - 1 / a,
                    pi_square_coefficient(n) - (n + 2) / (a * n) + b / (a * a));
    values[SPOOR_STAT_FULI_DSTAR] =
        standardise(&terms, a * r * (sums->theta_w - sums->theta_singletons), a * r * (a - r),
                    r * r * b + a * a * d - 2 * n * a * (a + 1) / ((n - 1) * (n - 1)));
    /* With the corrections of Simonsen, Churchill and Aquadro. */
    values[SPOOR_STAT_FULI_FSTAR] =
        standardise(&terms, sums->pi - sums->theta_singletons,
                    (4 * n * n + 19 * n + 3 - 12 * (n + 1) * terms.a_next) / (3 * n * (n - 1)),
                    (2 * n * n * n + 110 * n * n - 255 * n + 153) / (9 * n * n * (n - 1)) +
                        2 * (n - 1) * a / (n * n) - 8 * b / n);
}

void spoor_test_unfolded(const spoor_sample_size *sizes, const spoor_diversity *sums,
                         double *values)
{
    test_terms terms;
    if (!find_terms(sizes, sums, &terms)) {
        return;
    }
    const double n = terms.n;
    const double a = terms.a;
    const double b = terms.b;
    const double r = n / (n - 1);
    values[SPOOR_STAT_ZENG_H] = standardise(
        &terms, sums->pi - sums->theta_l, (n - 2) / (6 * (n - 1)),
        (18 * n * n * (3 * n + 2) * terms.b_next - (88 * n * n * n + 9 * n * n - 13 * n + 6)) /
            (9 * n * (n - 1) * (n - 1)));
    values[SPOOR_STAT_ZENG_E] = standardise(
        &terms, sums->theta_l - sums->theta_w, r / 2 - 1 / a,
        b / (a * a) + 2 * b * r * r - 2 * (n * b - n + 1) / ((n - 1) * a) - (3 * n + 1) / (n - 1));
    values[SPOOR_STAT_FULI_D] =
        standardise(&terms, a * (sums->theta_w - sums->theta_singletons), a * (a - 1),
                    terms.q + a * a * (terms.c - (n + 1) / (n - 1)));
    values[SPOOR_STAT_FULI_F] =
        standardise(&terms, sums->pi - sums->theta_singletons,
                    1 + (n + 1) / (3 * (n - 1)) -
                        4 * (n + 1) * (terms.a_next - 2 * n / (n + 1)) / ((n - 1) * (n - 1)),
                    terms.c + pi_square_coefficient(n) - 2 / (n - 1));
}
