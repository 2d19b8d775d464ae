/* The pruned search against every point of the grids, scored plainly with logarithms. */
#include <gsl/gsl_sf_gamma.h>

#include "support/command.h"
#include "support/counts.h"

enum {
    MOST_HAPLOTYPES = 40
};

static const double X[] = {0.05, 0.15, 0.25, 0.3, 0.4, 0.5};
static const double A[] = {0.001, 0.05, 0.2, 0.8, 1, 2, 4, 9, 20, 50, 120, 1000, 10000};
static const double DECAYS[] = {100, 150, 300, 1000, 1100, 4000, 10000, 1e6};

typedef struct {
    const char *name;
    bool substitutions, folded, frequencies;
} statistic;

static const char *join(const double *values, size_t count)
{
    const char *text = test_format("%g", values[0]);
    for (size_t index = 1; index < count; index++) {
        text = test_format("%s,%g", text, values[index]);
    }
    return text;
}

static double beta_binomial(uint32_t copies, uint32_t size, double a, double mean)
{
    const double b = a / mean - a;
    return exp(gsl_sf_lnchoose(size, copies) + gsl_sf_lnpoch(a, copies) +
               gsl_sf_lnpoch(b, size - copies) - gsl_sf_lnpoch(a + b, size));
}

/* The share of the recorded sites that the statistic cannot tell from one with so many copies. */
static double share(statistic kind, const double *weights, uint32_t size, uint32_t copies)
{
    double same = 0;
    double recorded = 0;
    for (uint32_t other = 1; other < size + kind.substitutions; other++) {
        const bool both_snps = other < size && copies < size;
        const bool alike =
            other == copies ||
            (both_snps && (!kind.frequencies || (kind.folded && other == size - copies)));
        same += alike ? weights[other] : 0;
        recorded += weights[other];
    }
    return same / recorded;
}

static double plain_score(const spoor_contig *contig, statistic kind, double position, double x,
                          double a, double decay)
{
    const uint32_t size = contig->panels[0].num_haplotypes;
    double neutral[MOST_HAPLOTYPES + 1] = {0};
    double selected[MOST_HAPLOTYPES + 1];
    double ratios[MOST_HAPLOTYPES + 1];
    for (size_t site = 0; site < contig->num_sites; site++) {
        neutral[contig->panels[0].counts[site].derived]++;
    }
    for (uint32_t copies = 0; copies <= size; copies++) {
        selected[copies] =
            beta_binomial(copies, size, a, x) + beta_binomial(copies, size, a, 1 - x);
    }
    for (uint32_t copies = 1; copies <= size; copies++) {
        ratios[copies] = share(kind, selected, size, copies) / share(kind, neutral, size, copies);
    }
    double score = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const double centimorgans = 1e-6 * fabs((double) contig->position[site] - position);
        const double weight = decay * centimorgans < 20 ? exp(-decay * centimorgans) : 0;
        if (centimorgans > 0 && weight >= 1e-8) {
            score += 2 * log(1 - weight + weight * ratios[contig->panels[0].counts[site].derived]);
        }
    }
    return score;
}

static double exhaustive_score(const spoor_contig *contig, statistic kind, double position)
{
    double best = 0;
    for (size_t x = 0; x < SPOOR_COUNT(X); x++) {
        for (size_t a = 0; a < SPOOR_COUNT(A); a++) {
            for (size_t decay = 0; decay < SPOOR_COUNT(DECAYS); decay++) {
                best = fmax(best, plain_score(contig, kind, position, X[x], A[a], DECAYS[decay]));
            }
        }
    }
    return best;
}

static void pruning_never_changes_the_optimum(void **state)
{
    (void) state;
    const statistic kinds[] = {{"b0", false, false, true},
                               {"b0maf", false, true, true},
                               {"b1", true, false, false},
                               {"b2", true, false, true},
                               {"b2maf", true, true, true}};
    const char *grids = test_format("--x %s --a %s --decay %s", join(X, SPOOR_COUNT(X)),
                                    join(A, SPOOR_COUNT(A)), join(DECAYS, SPOOR_COUNT(DECAYS)));
    spoor_random random = spoor_random_stream(1, 0);
    for (size_t trial = 0; trial < 30; trial++) {
        const statistic kind = kinds[trial % SPOOR_COUNT(kinds)];
        const double spacing = exp(2 + 6 * spoor_random_uniform(&random));
        const test_count_recipe recipe = {
            .size = 4 + (uint32_t) spoor_random_below(&random, MOST_HAPLOTYPES / 2),
            .num_sites = (kind.substitutions ? 30 : 1) + spoor_random_below(&random, 400),
            .spacing = spacing,
            .substituted = kind.substitutions ? 0.6 : 0,
            .selected = trial % 3 > 0 ? 40 * spacing : 0,
            .balanced = trial % 3 == 1,
        };
        spoor_contig contig = test_random_counts(recipe, &random);
        spoor_table *rows = test_score(
            "ballermix", test_format("--stat %s --grid 5 %s", kind.name, grids), &contig);
        assert_int_equal(rows->num_rows, 5);
        for (size_t row = 0; row < rows->num_rows; row++) {
            const double position = test_number(rows, row, "pos");
            const double score = test_number(rows, row, "clr");
            assert_close(score, exhaustive_score(&contig, kind, position), 1e-8, 1e-8);
            if (score > 0) {
                assert_close(score,
                             plain_score(&contig, kind, position, test_number(rows, row, "x_hat"),
                                         test_number(rows, row, "a_hat"),
                                         test_number(rows, row, "decay_hat")),
                             1e-8, 1e-8);
            }
        }
        spoor_table_free(rows);
        spoor_contig_free(&contig);
    }
}

/* Points that are close together share their bounds; those with a window never do. */
static void shared_bounds_never_change_the_optimum(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(2, 0);
    for (size_t trial = 0; trial < 8; trial++) {
        const double spacing = exp(2 + 4 * spoor_random_uniform(&random));
        const test_count_recipe recipe = {
            .size = 4 + (uint32_t) spoor_random_below(&random, MOST_HAPLOTYPES / 2),
            .num_sites = 1500,
            .spacing = spacing,
            .selected = trial % 3 > 0 ? 40 * spacing : 0,
            .balanced = trial % 3 == 1,
        };
        spoor_contig contig = test_random_counts(recipe, &random);
        const char *points = trial % 2 ? "--step 3" : "--grid 500";
        spoor_table *shared = test_score("ballermix", points, &contig);
        spoor_table *alone =
            test_score("ballermix", test_format("%s --window 1Gb", points), &contig);
        assert_true(shared->num_rows > 400 && shared->num_rows == alone->num_rows);
        for (size_t row = 0; row < shared->num_rows; row++) {
            assert_close(test_number(shared, row, "clr"), test_number(alone, row, "clr"), 1e-10,
                         1e-10);
        }
        spoor_table_free(shared);
        spoor_table_free(alone);
        spoor_contig_free(&contig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_never_changes_the_optimum),
        cmocka_unit_test(shared_bounds_never_change_the_optimum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
