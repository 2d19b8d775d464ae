#include <math.h>

#include "learn/classify/cross_validation.h"
#include "learn/evaluation.h"
#include "learn/nearest.h"
#include "learn/network/network.h"
#include "support/test.h"

/* Class c is shifted by `shift` in column c, and all else is noise. */
static spoor_labelled blobs(size_t count, size_t width, size_t num_classes, float shift)
{
    spoor_random random = spoor_random_stream(count, width);
    const spoor_matrix features = spoor_matrix_new(count, width, test_arena());
    uint8_t *labels = SPOOR_NEW(test_arena(), uint8_t, count);
    for (size_t row = 0; row < count; row++) {
        labels[row] = (uint8_t) ((row + 1) % num_classes); /* The libraries meet class 1 first. */
        for (size_t column = 0; column < width; column++) {
            spoor_matrix_row(features, row)[column] =
                (float) spoor_random_normal(&random) + (column == labels[row] ? shift : 0);
        }
    }
    return (spoor_labelled){features, labels, num_classes, {1, width}};
}

static double accuracy_of(const spoor_labelled *data, spoor_fitting how)
{
    spoor_error error;
    double accuracy = 0;
    assert_ok(spoor_cross_validate(data, how, 2, &accuracy, &error));
    return accuracy;
}

static void every_kind_nears_the_best_possible_accuracy(void **state)
{
    (void) state;
    for (size_t num_classes = 2; num_classes <= 3; num_classes++) {
        const spoor_labelled data = blobs(300, 4, num_classes, 2.5F);
        for (spoor_classifier_type type = 0; type < SPOOR_NUM_CLASSIFIERS; type++) {
            assert_close(accuracy_of(&data, (spoor_fitting){type}),
                         num_classes == 2 ? 0.961 : 0.931, 0, 0.05);
        }
    }
}

/* One column of sixty tells the classes apart, which suits L1. Its solver shuffles. */
static void tuning_finds_a_variant_and_the_same_one_each_time(void **state)
{
    (void) state;
    spoor_labelled data = blobs(60, 60, 2, 0);
    for (size_t row = 0; row < 60; row++) {
        spoor_matrix_row(data.features, row)[7] += 4.0F * (float) data.labels[row];
    }
    float scores[2][120];
    for (int turn = 0; turn < 2; turn++) {
        spoor_error error;
        spoor_archive archive = {0};
        spoor_classifier classifier;
        assert_ok(spoor_classifier_tune_and_fit(
            &data, (spoor_fitting){SPOOR_LOGISTIC, 60, .tunes = true}, &archive, &error));
        assert_ok(spoor_classifier_open(&classifier, &archive, &error));
        assert_int_equal(classifier.type, SPOOR_LOGISTIC_L1);
        assert_ok(spoor_classifier_score(&classifier, data.features, scores[turn], &error));
        spoor_classifier_free(&classifier);
        spoor_archive_free(&archive);
    }
    assert_memory_equal(scores[0], scores[1], sizeof(scores[0]));
}

static void distances_are_the_plain_ones(void **state)
{
    (void) state;
    const spoor_matrix rows = blobs(5, 37, 2, 1).features;
    float largest[5], products[5];
    SPOOR_KERNEL(spoor_chebyshev_distances)(rows, rows.values, largest);
    SPOOR_KERNEL(spoor_inner_products)(rows, rows.values, products);
    for (size_t row = 0; row < 5; row++) {
        double gap = 0, product = 0;
        for (size_t column = 0; column < 37; column++) {
            const double value = spoor_matrix_row(rows, row)[column];
            gap = fmax(gap, fabs(value - rows.values[column]));
            product += value * rows.values[column];
        }
        assert_close(largest[row], gap, 1e-6, 0);
        assert_close(products[row], product, 0, 1e-4);
    }
}

static void choosing_features_finds_the_informative_ones(void **state)
{
    (void) state;
    const spoor_labelled data = blobs(300, 200, 2, 2);
    spoor_archive archive = {0};
    spoor_classifier classifier;
    spoor_error error;
    assert_ok(spoor_classifier_fit(&data, (spoor_fitting){SPOOR_LOGISTIC, 2}, &archive, &error));
    assert_ok(spoor_classifier_open(&classifier, &archive, &error));
    assert_true(classifier.num_kept == 2 && classifier.kept[0] == 0 && classifier.kept[1] == 1);
    spoor_classifier_free(&classifier);
    spoor_archive_free(&archive);
}

/* Had the choice among so many features seen the test fold, noise would seem to predict. */
static void nothing_leaks_from_the_test_fold(void **state)
{
    (void) state;
    const spoor_labelled data = blobs(240, 1500, 2, 0);
    assert_close(accuracy_of(&data, (spoor_fitting){SPOOR_LOGISTIC, 30, .tunes = true}), 0.5, 0,
                 0.1);
}

static void calibration_undoes_overconfidence(void **state)
{
    (void) state;
    /* With a shift of 1.5, the true logits are 1.5 times the features. */
    const spoor_labelled data = blobs(3000, 3, 3, 1.5F);
    assert_close(spoor_calibration_factor(data.features, data.labels), 1.5, 0.07, 0);
}

static void class_shares_allow_for_confusion(void **state)
{
    (void) state;
    const spoor_labelled data = blobs(6000, 2, 2, 1);
    size_t *rows = SPOOR_NEW(test_arena(), size_t, 6000);
    size_t count = 0;
    for (size_t row = 0; row < 6000; row++) {
        spoor_softmax(spoor_matrix_row(data.features, row), 2);
        rows[count] = row;
        count += data.labels[row] == 0 || row % 8 == 0;
    }
    double shares[2];
    spoor_class_shares(spoor_matrix_pick(data.features, rows, count, test_arena()), shares);
    assert_close(shares[1], 0.2, 0, 0.03);
}

static void areas_and_thresholds_count_ties(void **state)
{
    (void) state;
    const double negatives[] = {1, 2, 3, 4};
    const double positives[] = {3, 5};
    assert_close(spoor_roc_area(negatives, 4, positives, 2), 6.5 / 8, 0, 1e-12);
    assert_close(spoor_threshold_for(negatives, 4, 0.25), 3, 0, 0);
    assert_close(spoor_threshold_for(negatives, 4, 0.2), 4, 0, 0);
}

static void shifts_give_uniform_p_values_on_dependent_windows(void **state)
{
    (void) state;
    enum {
        LENGTH = 200,
        TRIALS = 600
    };
    spoor_random random = spoor_random_stream(5, 0);
    spoor_error error;
    spoor_association association;
    double series[2][LENGTH];
    double below[2] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t at = 0; at < 2 * (size_t) LENGTH; at++) {
            double *value = &series[at / LENGTH][at % LENGTH];
            *value = spoor_random_normal(&random) + (at % LENGTH > 0 ? 0.8 * value[-1] : 0);
        }
        assert_ok(spoor_shift_test(series[0], series[1], LENGTH, &association, &error));
        below[0] += association.p_value <= 0.05;
        below[1] += association.p_value <= 0.5;
    }
    assert_close(below[0] / TRIALS, 0.05, 0, 0.025);
    assert_close(below[1] / TRIALS, 0.5, 0, 0.06);
    assert_ok(spoor_shift_test(series[0], series[0], LENGTH, &association, &error));
    assert_close(association.correlation, 1, 1e-9, 0);
    assert_close(association.p_value, 1.0 / LENGTH, 1e-9, 0);
}

static void clusters_find_classes_that_lie_apart(void **state)
{
    (void) state;
    const spoor_labelled data = blobs(90, 3, 3, 30);
    uint8_t clusters[90];
    spoor_error error;
    assert_ok(spoor_cluster(data.features, 3, 1, clusters, &error));
    for (size_t row = 0; row < 90; row++) {
        assert_int_equal(clusters[row], clusters[row % 3]);
        assert_int_not_equal(clusters[row], clusters[(row + 1) % 3]);
    }
}

/* With no doubt about any of n rows, the likelihood of a share f of the absent class is (1 - f)^n.
 */
static void an_absent_class_has_an_upper_limit(void **state)
{
    (void) state;
    const spoor_matrix rows = spoor_matrix_new(500, 3, test_arena());
    for (size_t row = 0; row < rows.num_rows; row++) {
        spoor_matrix_row(rows, row)[row % 5 == 0] = 1;
    }
    double shares[3];
    spoor_class_shares(rows, shares);
    assert_close(shares[2], 0, 0, 1e-9);
    assert_close(spoor_class_share_limit(rows, shares, 2), 1 - exp(-1.92 / 500), 0.03, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_nears_the_best_possible_accuracy),
        cmocka_unit_test(tuning_finds_a_variant_and_the_same_one_each_time),
        cmocka_unit_test(distances_are_the_plain_ones),
        cmocka_unit_test(choosing_features_finds_the_informative_ones),
        cmocka_unit_test(nothing_leaks_from_the_test_fold),
        cmocka_unit_test(calibration_undoes_overconfidence),
        cmocka_unit_test(class_shares_allow_for_confusion),
        cmocka_unit_test(areas_and_thresholds_count_ties),
        cmocka_unit_test(shifts_give_uniform_p_values_on_dependent_windows),
        cmocka_unit_test(clusters_find_classes_that_lie_apart),
        cmocka_unit_test(an_absent_class_has_an_upper_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
