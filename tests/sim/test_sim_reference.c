/* The distributions of statistics against those of msprime and discoal. */
#include <string.h>

#include "base/numeric.h"
#include "sim/dialect/dialect.h"
#include "support/command.h"
#include "support/simulation.h"

enum {
    REPLICATES = 1000,
    HAPLOTYPES = 20,
    WINDOWS = 11
};

enum {
    SEGREGATING,
    PI,
    TAJIMA_D,
    FAY_WU_H,
    ZNS,
    DISTINCT,
    PI_FIRST,
    PI_SECOND,
    DXY,
    PI_WINDOW,
    STATISTICS = PI_WINDOW + WINDOWS
};

static const char *const names[STATISTICS] = {
    "S",     "pi",    "tajima_d", "faywu_h", "zns",   "nhap",  "pi_1",  "pi_2",  "dxy",   "pi_w0",
    "pi_w1", "pi_w2", "pi_w3",    "pi_w4",   "pi_w5", "pi_w6", "pi_w7", "pi_w8", "pi_w9", "pi_w10"};

typedef struct {
    double values[STATISTICS][REPLICATES];
} sample;

static uint64_t haplotypes_at(const spoor_contig *contig, size_t site)
{
    const uint64_t second = contig->num_panels > 1 ? contig->panels[1].derived[site] : 0;
    return contig->panels[0].derived[site] | second << contig->panels[0].num_haplotypes;
}

static double tajima_d(double pi, double sites)
{
    const double n = HAPLOTYPES;
    const double a1 = spoor_harmonic(HAPLOTYPES);
    double a2 = 0;
    for (int index = 1; index < HAPLOTYPES; index++) {
        a2 += 1.0 / (index * index);
    }
    const double c1 = (n + 1) / (3 * (n - 1)) - 1 / a1;
    const double c2 = 2 * (n * n + n + 3) / (9 * n * (n - 1)) - (n + 2) / (a1 * n) + a2 / (a1 * a1);
    return (pi - sites / a1) / sqrt(c1 / a1 * sites + c2 / (a1 * a1 + a2) * sites * (sites - 1));
}

/* The sum of r^2 over all pairs of sites is that of the squared covariances of haplotypes. */
static void measure_linkage(const spoor_contig *contig, double *values)
{
    double covariance[HAPLOTYPES][HAPLOTYPES] = {0};
    uint64_t hashes[HAPLOTYPES] = {0};
    for (size_t site = 0; site < contig->num_sites; site++) {
        const uint64_t bits = haplotypes_at(contig, site);
        const double frequency = (double) __builtin_popcountll(bits) / HAPLOTYPES;
        const double spread = sqrt(HAPLOTYPES * frequency * (1 - frequency));
        double scores[HAPLOTYPES];
        for (int one = 0; one < HAPLOTYPES; one++) {
            scores[one] = ((double) (bits >> one & 1) - frequency) / spread;
            hashes[one] = spoor_mix(hashes[one] + 1 + (bits >> one & 1));
            for (int other = 0; other <= one; other++) {
                covariance[one][other] += scores[one] * scores[other];
            }
        }
    }
    const double sites = (double) contig->num_sites;
    spoor_sort_words(hashes, HAPLOTYPES);
    for (int one = 0; one < HAPLOTYPES; one++) {
        values[DISTINCT] += one == 0 || hashes[one] != hashes[one - 1];
        for (int other = 0; other <= one; other++) {
            values[ZNS] += (other < one ? 2 : 1) * covariance[one][other] * covariance[one][other];
        }
    }
    values[ZNS] = (values[ZNS] - sites) / (sites * (sites - 1));
}

static void measure(const spoor_contig *contig, const double *offsets, double *values)
{
    for (size_t site = 0; site < contig->num_sites; site++) {
        const uint32_t derived = __builtin_popcountll(haplotypes_at(contig, site));
        const double pi = test_heterozygosity((spoor_count){HAPLOTYPES, derived});
        values[PI] += pi;
        values[FAY_WU_H] += pi - 2.0 * derived * derived / (HAPLOTYPES * (HAPLOTYPES - 1));
        values[PI_WINDOW + (int) (WINDOWS * offsets[site] / (double) contig->end)] += pi;
        if (contig->num_panels > 1) {
            const spoor_count one = contig->panels[0].counts[site];
            const spoor_count other = contig->panels[1].counts[site];
            const double p = (double) one.derived / one.called;
            const double q = (double) other.derived / other.called;
            values[PI_FIRST] += test_heterozygosity(one);
            values[PI_SECOND] += test_heterozygosity(other);
            values[DXY] += p * (1 - q) + q * (1 - p);
        }
    }
    values[SEGREGATING] = (double) contig->num_sites;
    values[TAJIMA_D] = tajima_d(values[PI], values[SEGREGATING]);
    measure_linkage(contig, values);
}

static const sample *simulate(spoor_dialect_reader *read, const char *arguments,
                              spoor_engine engine)
{
    spoor_error error;
    spoor_strings words = {0};
    for (char *rest = spoor_arena_copy_text(test_arena(), arguments); rest != NULL;) {
        spoor_strings_add(&words, strsep(&rest, " "), test_arena());
    }
    spoor_dialect dialect = {0};
    assert_ok(read(&dialect, words, NULL, &error));
    dialect.scenario.engine = engine;
    dialect.scenario.pooled = false;
    spoor_simulator *simulator = spoor_simulator_create();
    sample *result = SPOOR_NEW(test_arena(), sample, 1);
    for (size_t replicate = 0; replicate < REPLICATES; replicate++) {
        spoor_random random = spoor_random_stream(7, replicate);
        spoor_contig contig;
        spoor_outcome outcome;
        double values[STATISTICS] = {0};
        assert_ok(spoor_simulate(simulator, &dialect.scenario, &random, &contig, &outcome, &error));
        measure(&contig, outcome.exact_positions, values);
        for (int statistic = 0; statistic < STATISTICS; statistic++) {
            /* As the peers' values are, so that ties stay ties. */
            result->values[statistic][replicate] = rint(values[statistic] * 1e4) / 1e4;
        }
        spoor_contig_free(&contig);
    }
    spoor_simulator_free(simulator);
    spoor_dialect_free(&dialect);
    return result;
}

static size_t sort_defined(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        values[kept] = values[index];
        kept += isfinite(values[index]);
    }
    spoor_sort_reals(values, kept);
    return kept;
}

/* The two-sample Kolmogorov-Smirnov test, by the first term of its tail. */
static double ks_p_value(double *ours, double *theirs)
{
    const size_t m = sort_defined(ours, REPLICATES);
    const size_t n = sort_defined(theirs, REPLICATES);
    double distance = 0;
    for (size_t i = 0, j = 0; i < m && j < n;) {
        const double value = fmin(ours[i], theirs[j]) + 1e-9;
        i = spoor_lower_bound_real(ours, m, value);
        j = spoor_lower_bound_real(theirs, n, value);
        distance = fmax(distance, fabs((double) i / (double) m - (double) j / (double) n));
    }
    return 2 * exp(-2 * distance * distance * (double) (m * n) / (double) (m + n));
}

static bool agrees(const sample *ours, const char *reference)
{
    const spoor_table *table =
        test_read_table(test_data(test_format("simulation/%s.tsv.gz", reference)));
    assert_int_equal(table->num_rows, REPLICATES);
    size_t tested = 0;
    double least = 1;
    for (int statistic = 0; statistic < STATISTICS; statistic++) {
        const int column = spoor_table_find(table, names[statistic]);
        double values[2][REPLICATES];
        for (size_t row = 0; column >= 0 && row < REPLICATES; row++) {
            values[0][row] = ours->values[statistic][row];
            values[1][row] = spoor_table_number(table, row, column);
        }
        least = column >= 0 ? fmin(least, ks_p_value(values[0], values[1])) : least;
        tested += column >= 0;
    }
    assert_int_equal(tested, table->num_columns);
    print_message("%s: least p %.2g\n", reference, least);
    return least >= 0.001 / (double) tested;
}

static bool ms_agrees(const char *arguments, spoor_engine engine, const char *reference)
{
    return agrees(simulate(spoor_dialect_read_ms, test_format("20 1 %s", arguments), engine),
                  reference);
}

static const sample *sweep(const char *arguments, spoor_engine engine)
{
    return simulate(spoor_dialect_read_discoal,
                    test_format("20 1 110000 -t 100 -r 25 -ws 0 -x 0.5 -N 10000 %s", arguments),
                    engine);
}

static void test_neutral_histories_match_msprime(void **state)
{
    (void) state;
    static const char *const cases[][2] = {
        {"neutral", "-t 20 -r 20 100000"},
        {"bottleneck", "-t 20 -r 20 100000 -eN 0.05 0.1 -eN 0.1 1"},
        {"growth", "-t 40 -r 40 100000 -G 10 -eG 0.2 0"},
        {"migration", "-t 10 -r 10 100000 -I 2 10 10 -n 2 0.5 -m 1 2 4 -m 2 1 0.5"},
        {"split", "-t 10 -r 10 100000 -I 2 12 8 -n 2 0.25 -ej 0.2 2 1 -en 0.2 1 2"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        assert_true(ms_agrees(cases[index][1], SPOOR_ENGINE_EXACT, cases[index][0]));
        assert_true(ms_agrees(cases[index][1], SPOOR_ENGINE_SMC, cases[index][0]));
    }
}

static void test_sweeps_match_discoal_and_msprime(void **state)
{
    (void) state;
    for (spoor_engine engine = SPOOR_ENGINE_EXACT; engine <= SPOOR_ENGINE_SMC; engine++) {
        const sample *hard = sweep("-a 500", engine);
        assert_true(agrees(hard, "hard_discoal"));
        assert_true(agrees(hard, "hard_msprime"));
        assert_true(agrees(sweep("-a 500 -f 0.05", engine), "soft_standing"));
        assert_true(agrees(sweep("-a 500 -c 0.6 -h", engine), "partial"));
    }
}

static void test_the_usual_slips_would_be_caught(void **state)
{
    (void) state;
    const spoor_engine exact = SPOOR_ENGINE_EXACT;
    assert_false(agrees(sweep("-a 1000", exact), "hard_discoal"));
    assert_false(agrees(sweep("-a 250", exact), "hard_discoal"));
    assert_false(ms_agrees("-t 10 -r 10 100000 -I 2 10 10 -n 2 0.5 -m 2 1 4 -m 1 2 0.5", exact,
                           "migration"));
    assert_false(ms_agrees("-t 20 -r 20 100000 -eN 0.1 0.1 -eN 0.2 1", exact, "bottleneck"));
    assert_false(ms_agrees("-t 20 -r 40 100000", exact, "neutral"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_neutral_histories_match_msprime),
        cmocka_unit_test(test_sweeps_match_discoal_and_msprime),
        cmocka_unit_test(test_the_usual_slips_would_be_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
