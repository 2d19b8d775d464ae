/* The detector's statistics and network, against plain slow versions. */
#include <string.h>

#include "base/numeric.h"
#include "infer/detector/detector.h"
#include "sim/degrade.h"
#include "support/simulation.h"

static spoor_contig simulate(uint32_t haplotypes, int64_t length, spoor_degradation flaws)
{
    spoor_error error;
    spoor_scenario scenario = test_scenario(test_constant_history(1e4), haplotypes, length);
    scenario.engine = SPOOR_ENGINE_SMC;
    scenario.ploidy = 2;
    spoor_random random = spoor_random_stream(haplotypes, 0);
    spoor_simulator *simulator = spoor_simulator_create();
    spoor_contig contig;
    assert_ok(spoor_simulate(simulator, &scenario, &random, &contig, NULL, &error));
    assert_ok(spoor_degrade(&flaws, &random, &contig, &error));
    spoor_simulator_free(simulator);
    return contig;
}

static int allele_of(const spoor_panel *panel, size_t site, uint32_t haplotype)
{
    return panel->missing != NULL && spoor_bit(spoor_missing_row(panel, site), haplotype)
               ? -1
               : spoor_bit(spoor_derived_row(panel, site), haplotype);
}

static bool is_shared(spoor_count count)
{
    return SPOOR_MIN(count.derived, count.called - count.derived) >= fmax(2, 0.02 * count.called);
}

static int count_differences(const spoor_contig *window, uint32_t one, uint32_t other)
{
    const spoor_panel *panel = window->panels;
    int differences = 0;
    for (size_t site = 0; site < window->num_sites; site++) {
        differences += is_shared(panel->counts[site]) &&
                       allele_of(panel, site, one) * 2 - 1 == 1 - allele_of(panel, site, other) * 2;
    }
    return differences;
}

static void assert_sharing(const spoor_contig *window, const float *sharing)
{
    const uint32_t size = window->panels->num_haplotypes;
    double mean = 0;
    for (size_t site = 0; site < window->num_sites; site++) {
        const spoor_count count = window->panels->counts[site];
        mean +=
            is_shared(count) * test_heterozygosity(count) * pow((double) count.called / size, 2);
    }
    const double most[] = {floor(0.04 * mean), floor(0.15 * mean), floor(0.4 * mean)};
    double pairs[SPOOR_NUM_DEGREES] = {0};
    double largest[SPOOR_NUM_DEGREES] = {0};
    for (uint32_t one = 0; one < size; one++) {
        double alike[SPOOR_NUM_DEGREES] = {0};
        for (uint32_t other = 0; other < size; other++) {
            const int differences = count_differences(window, one, other);
            for (size_t degree = 0; other != one && degree < SPOOR_NUM_DEGREES; degree++) {
                pairs[degree] += differences <= most[degree];
                alike[degree] += differences <= most[degree];
                largest[degree] = fmax(largest[degree], alike[degree]);
            }
        }
    }
    for (size_t degree = 0; degree < SPOOR_NUM_DEGREES; degree++) {
        assert_close(sharing[2 * degree], sqrt(pairs[degree] / size / (size - 1)), 1e-5, 1e-6);
        assert_close(sharing[2 * degree + 1], largest[degree] / size, 1e-5, 1e-6);
    }
}

static void test_sharing_is_that_of_every_pair(void **state)
{
    (void) state;
    for (uint32_t size = 10; size < 100; size += 60) {
        spoor_contig contig = simulate(
            size, 1300000, (spoor_degradation){.errors.missing_rate = size > 10 ? 0.1 : 0});
        spoor_bins bins;
        assert_true(spoor_bins_measure(&contig, spoor_binning_of(&contig, 1, false), &bins));
        for (int scale = 0; scale < SPOOR_NUM_SCALES; scale++) {
            const spoor_scale_layout layout = spoor_scale_of(bins.count, scale);
            const int64_t block = bins.binning.width << layout.level;
            for (size_t step = 0; step < 4; step++) {
                const int64_t window = (int64_t) (step * (layout.num_windows - 1) / 3);
                spoor_panel panel;
                const spoor_contig part = spoor_contig_stretch(
                    &contig, 1 + (window + 1 - (int64_t) layout.blocks) * block,
                    (window + 1) * block, &panel);
                assert_sharing(&part, bins.sharing[scale][window]);
            }
        }
        spoor_arena_free(&bins.arena);
        spoor_contig_free(&contig);
    }
}

static void test_a_bin_holds_a_few_differences(void **state)
{
    (void) state;
    spoor_contig contig = simulate(40, 10000000, (spoor_degradation){0});
    spoor_bins bins;
    assert_true(spoor_bins_measure(&contig, spoor_binning_of(&contig, 1, false), &bins));
    const double *totals = bins.sums[bins.count];
    assert_close(totals[SPOOR_SUM_DIFFERENCES] / (double) bins.count, 3.5, 0.01, 0);
    assert_close(totals[SPOOR_SUM_BASES], 1e7, 0, 0);
    /* Theta singletons, and half that for each allele's side of the fold. */
    assert_close(totals[SPOOR_SUM_SINGLETONS] / totals[SPOOR_SUM_DIFFERENCES], 40.0 / 39, 0.1, 0);
    assert_close(totals[SPOOR_SUM_HETEROZYGOTES], totals[SPOOR_SUM_EXPECTED_HETEROZYGOTES], 0.03,
                 0);
    spoor_arena_free(&bins.arena);
    spoor_contig_free(&contig);
}

static double mean_over_cores(const spoor_contig *contig, int mean)
{
    spoor_bins bins;
    assert_true(spoor_bins_measure(contig, (spoor_binning){7000, 7e-5}, &bins));
    const double *totals = bins.sums[bins.count] + SPOOR_SUM_CORES + 2 * (size_t) mean;
    const double value = totals[0] / totals[1];
    spoor_arena_free(&bins.arena);
    return value;
}

static void test_contrasts_are_near_zero_and_rise_with_a_shared_haplotype(void **state)
{
    (void) state;
    spoor_contig contig = simulate(60, 5000000, (spoor_degradation){0});
    /* Frequency alone would give the first -2. The genome's background takes out what is left. */
    assert_close(mean_over_cores(&contig, SPOOR_MEAN_UNCOMMON_CONTRAST), 0, 0, 0.7);
    assert_close(mean_over_cores(&contig, SPOOR_MEAN_COMMON_CONTRAST), 0, 0, 0.4);
    /* Forty haplotypes become copies of the first. */
    const uint64_t copies = (UINT64_C(1) << 40) - 1;
    for (size_t site = 0; site < contig.num_sites; site++) {
        uint64_t *row = spoor_derived_row(contig.panels, site);
        *row = *row & 1 ? *row | copies : *row & ~copies;
    }
    spoor_contig_recount(&contig);
    assert_true(mean_over_cores(&contig, SPOOR_MEAN_COMMON_CONTRAST) > 2);
    spoor_contig_free(&contig);
}

typedef float detected_row[SPOOR_NUM_DETECTED];

static detected_row *detect(const spoor_contig *contig, const spoor_background *background)
{
    spoor_error error;
    const int64_t width = background->binning.width;
    detected_row *rows = SPOOR_NEW(test_arena(), detected_row, (size_t) (contig->end / width) + 1);
    assert_ok(spoor_detect(background, NULL, contig, width, rows, &error));
    return rows;
}

static spoor_background background_of(const spoor_contig *contig)
{
    spoor_error error;
    spoor_background background;
    assert_ok(spoor_detector_background(contig, 1, spoor_binning_of(contig, 1, false), &background,
                                        NULL, &error));
    return background;
}

static void reverse_haplotypes(uint64_t *row, uint32_t size)
{
    uint64_t reversed[4] = {0};
    for (uint32_t haplotype = 0; haplotype < size; haplotype++) {
        reversed[(size - 1 - haplotype) / 64] |= (uint64_t) spoor_bit(row, haplotype)
                                                 << (size - 1 - haplotype) % 64;
    }
    memcpy(row, reversed, spoor_words_for(size) * sizeof(*row));
}

static void test_scores_do_not_depend_on_the_order_of_samples(void **state)
{
    (void) state;
    for (int unphased = 0; unphased < 2; unphased++) {
        spoor_contig contig = simulate(
            130, 2000000, (spoor_degradation){.errors.missing_rate = 0.05, .unphased = unphased});
        const spoor_background before = background_of(&contig);
        detected_row *rows = detect(&contig, &before);
        for (size_t site = 0; site < contig.num_sites; site++) {
            reverse_haplotypes(spoor_derived_row(contig.panels, site), 130);
            reverse_haplotypes(spoor_missing_row(contig.panels, site), 130);
        }
        const spoor_background after = background_of(&contig);
        assert_memory_equal(rows, detect(&contig, &after), 150 * sizeof(detected_row));
        spoor_contig_free(&contig);
    }
}

/* A contig is measured in parts of 4,096 bins. */
static void test_scores_do_not_depend_on_where_parts_meet(void **state)
{
    (void) state;
    spoor_contig contig = simulate(10, 45000000, (spoor_degradation){0});
    const spoor_background background = background_of(&contig);
    const int64_t skipped = 3584;
    spoor_panel panel;
    const spoor_contig tail =
        spoor_contig_stretch(&contig, 1 + skipped * background.binning.width, contig.end, &panel);
    detected_row *whole = detect(&contig, &background);
    detected_row *part = detect(&tail, &background);
    double gap = 0;
    for (int64_t bin = 4000; bin < 4200; bin++) {
        gap += fabsf(whole[bin][0] - part[bin - skipped][0]) / 200;
    }
    assert_close(gap, 0, 0, 0.01);
    spoor_contig_free(&contig);
}

static void test_a_small_genome_is_measured_once_with_the_same_scores(void **state)
{
    (void) state;
    spoor_error error;
    spoor_contig contig = simulate(10, 45000000, (spoor_degradation){0});
    const spoor_binning binning = spoor_binning_of(&contig, 1, false);
    spoor_background background;
    spoor_measured_parts measured = {0};
    assert_ok(spoor_detector_background(&contig, 1, binning, &background, &measured, &error));
    assert_int_equal(measured.count, 2);
    /* The parts' margins overlap, and count once. */
    assert_close(background.totals[SPOOR_SUM_BASES], 45000000, 0, 0);
    const size_t count = (size_t) ((contig.end - 1) / binning.width) + 1;
    detected_row *rows = SPOOR_NEW(test_arena(), detected_row, count);
    assert_ok(spoor_detect(&background, &measured, &contig, binning.width, rows, &error));
    assert_memory_equal(rows, detect(&contig, &background), count * sizeof(*rows));
    spoor_arena_free(&measured.arena);
    spoor_contig_free(&contig);
}

/* E[B] = 1 under the null, for a Bayes factor B; so few windows pass e^3. */
static void test_neutral_scores_behave_as_bayes_factors(void **state)
{
    (void) state;
    spoor_contig contig = simulate(40, 60000000, (spoor_degradation){0});
    const spoor_background background = background_of(&contig);
    detected_row *rows = detect(&contig, &background);
    const int64_t count = contig.end / background.binning.width;
    double mean = 0;
    for (int64_t bin = 0; bin < count; bin++) {
        mean +=
            fmin(expf(rows[bin][0]) + expf(rows[bin][1]) + expf(rows[bin][2]), 20) / (double) count;
    }
    assert_true(mean > 0.1 && mean < 1.2);
    spoor_contig_free(&contig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sharing_is_that_of_every_pair),
        cmocka_unit_test(test_a_bin_holds_a_few_differences),
        cmocka_unit_test(test_contrasts_are_near_zero_and_rise_with_a_shared_haplotype),
        cmocka_unit_test(test_scores_do_not_depend_on_the_order_of_samples),
        cmocka_unit_test(test_scores_do_not_depend_on_where_parts_meet),
        cmocka_unit_test(test_a_small_genome_is_measured_once_with_the_same_scores),
        cmocka_unit_test(test_neutral_scores_behave_as_bayes_factors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
