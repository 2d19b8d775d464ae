/* The parts of a scan that follow the methods, on made-up tracks whose truth is known. */
#include "base/random.h"
#include "pipeline/scan/judge.h"
#include "pipeline/scan/weighing.h"
#include "support/test.h"

enum {
    WIDTH = 1000
};

static const spoor_signal useful = {"useful", "", SPOOR_HIGH, SPOOR_SWEEP};
static const spoor_signal useless = {"useless", "", SPOOR_HIGH, SPOOR_SWEEP};
static const spoor_signals signals = {{&useful, &useless}, {0, 1}, {SPOOR_SWEEP, SPOOR_SWEEP}, 2};

/* Two measures of normal noise along one piece. */
static spoor_tracks noise(size_t num_windows, uint64_t seed)
{
    spoor_random random = spoor_random_stream(seed, 0);
    spoor_tracks tracks = {.width = WIDTH, .num_measures = 2};
    assert_true(spoor_tracks_add_piece(&tracks, 1, (int64_t) num_windows * WIDTH));
    assert_true(spoor_tracks_allocate(&tracks));
    for (size_t window = 0; window < num_windows; window++) {
        tracks.callable[window] = 1;
        tracks.values[2 * window] = (float) spoor_random_normal(&random);
        tracks.values[2 * window + 1] = (float) spoor_random_normal(&random);
    }
    return tracks;
}

static void test_a_peak_takes_in_its_shoulders_and_small_dips(void **state)
{
    (void) state;
    const float scores[] = {0, 5, 1, NAN, 8, 6, 7, 3, 0, 0, 0, 2, 2, -1};
    spoor_tracks tracks = noise(SPOOR_COUNT(scores), 1);
    size_t count = 0;
    const spoor_peak *peaks = spoor_peaks_find(&tracks, scores, test_arena(), &count);
    assert_int_equal(count, 2);
    assert_true(peaks[0].first == 1 && peaks[0].summit == 4 && peaks[0].last == 6);
    assert_true(peaks[1].first == 11 && peaks[1].last == 12);
    assert_in_range(spoor_peak_centre(&peaks[1], &tracks, scores), 12000, 12001);
    spoor_tracks_free(&tracks);
}

static void test_the_tail_extends_an_exponential_and_errs_high(void **state)
{
    (void) state;
    enum {
        PEAKS = 2000,
        SPACING = 5,
        TRIALS = 50
    };
    spoor_tracks tracks = noise((size_t) PEAKS * SPACING, 1);
    float *scores = SPOOR_NEW(test_arena(), float, tracks.num_windows);
    spoor_random random = spoor_random_stream(2, 0);
    double true_rates = 0;
    const double wanted = 1e-6;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t peak = 0; peak < PEAKS; peak++) {
            scores[peak * SPACING] = (float) spoor_random_exponential(&random);
        }
        const spoor_peak_tail tail = spoor_tail_fit(&tracks, scores, test_arena());
        const double height = spoor_tail_height(&tail, wanted);
        assert_close(spoor_tail_rate(&tail, height), wanted, 1e-9, 0);
        assert_close(spoor_tail_rate(&tail, 1), exp(-1) / SPACING, 0.15, 0);
        true_rates += exp(-height) / SPACING;
    }
    assert_close(true_rates / TRIALS, wanted, 0.5, 0);
    spoor_tracks_free(&tracks);
}

static void test_weight_goes_to_the_signal_that_tells(void **state)
{
    (void) state;
    enum {
        EXAMPLES = 100,
        SPACING = 20
    };
    spoor_error error;
    spoor_tracks neutral = noise(3000, 1);
    spoor_tracks selected = noise((size_t) EXAMPLES * SPACING, 2);
    size_t windows[EXAMPLES];
    for (size_t example = 0; example < EXAMPLES; example++) {
        windows[example] = example * SPACING + SPACING / 2;
        selected.values[2 * windows[example]] += 2;
        selected.values[2 * windows[example] + 1] -= 1;
    }
    spoor_scale scales[2];
    assert_true(spoor_scales_of(&signals, &neutral, NULL, scales));
    const spoor_features null = spoor_features_of(&signals, scales, &neutral, test_arena());
    const spoor_features examples = spoor_features_of(&signals, scales, &selected, test_arena());
    spoor_weights weights;
    assert_ok(spoor_weights_learn(&signals, SPOOR_SWEEP, &null, &examples, windows, EXAMPLES,
                                  &weights, &error));
    /* For a shift of two deviations, the log likelihood ratio has a slope of two, and taming
     * the feature steepens that a little. */
    assert_close(weights.of_feature[0], 2.3, 0.2, 0);
    assert_close(weights.of_feature[SPOOR_NUM_SPANS], 0, 0, 1e-6);
    spoor_tracks_free(&neutral);
    spoor_tracks_free(&selected);
}

static void test_q_values_follow_benjamini_and_hochberg(void **state)
{
    (void) state;
    const double expected[] = {0.3, 0.001, NAN, 0.09, 0.08, 7};
    const double q_values[] = {0.001, 0.03, 0.03, NAN, 0.075, 1};
    spoor_region regions[SPOOR_COUNT(expected)];
    for (size_t index = 0; index < SPOOR_COUNT(expected); index++) {
        regions[index] = (spoor_region){.expected = expected[index],
                                        .p_value = expected[index] / 100,
                                        .q_value = NAN,
                                        .score = isnan(expected[index]) ? 50 : 1 / expected[index]};
    }
    spoor_regions_rank(regions, SPOOR_COUNT(regions), 1, 0.05);
    for (size_t index = 0; index < SPOOR_COUNT(expected); index++) {
        assert_close(regions[index].q_value, q_values[index], 1e-12, 0);
    }
}

/* Neutral genomes that vary twice as much as their null must not be called more often for it. */
static void test_anchoring_holds_the_error_rate_under_a_wrong_null(void **state)
{
    (void) state;
    enum {
        GENOMES = 100
    };
    spoor_error error;
    spoor_tracks null = noise(40000, 1);
    spoor_judge judge = spoor_judge_plain(&signals, &null);
    spoor_scale scales[2];
    assert_true(spoor_scales_of(&signals, &null, NULL, scales));
    const spoor_features features = spoor_features_of(&signals, scales, &null, test_arena());
    assert_ok(spoor_judge_learn_null(&judge, 0, &features, test_arena(), &error));
    judge.calibrated = true;
    int called = 0;
    for (int genome = 0; genome <= GENOMES; genome++) {
        spoor_tracks tracks = noise(1000, 100 + genome);
        for (size_t value = 0; value < 2 * tracks.num_windows; value++) {
            const bool planted = genome == GENOMES && value / 2 >= 495 && value / 2 < 505;
            tracks.values[value] = 2 * tracks.values[value] + (planted ? 6 : 1);
        }
        spoor_judgement judgement;
        assert_ok(spoor_judge_tracks(&judge, &tracks, &judgement, &error));
        if (genome < GENOMES) {
            called += judgement.regions[0].expected <= 0.05;
        } else {
            assert_true(judgement.regions[0].expected < 0.01);
            assert_in_range(judgement.regions[0].centre, 497000, 503000);
        }
        spoor_arena_free(&judgement.arena);
        spoor_tracks_free(&tracks);
    }
    assert_in_range(called, 0, 9);
    spoor_tracks_free(&null);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_peak_takes_in_its_shoulders_and_small_dips),
        cmocka_unit_test(test_the_tail_extends_an_exponential_and_errs_high),
        cmocka_unit_test(test_weight_goes_to_the_signal_that_tells),
        cmocka_unit_test(test_q_values_follow_benjamini_and_hochberg),
        cmocka_unit_test(test_anchoring_holds_the_error_rate_under_a_wrong_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
