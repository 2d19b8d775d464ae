#include "base/random.h"
#include "model/standardise.h"
#include "support/test.h"

enum {
    FREQUENCY,
    RAW,
    Z
};

static const spoor_standardisation rule = {"raw", "z", "freq"};

/* Scores whose mean and spread rise with frequency, and one NA. */
static spoor_table *draw_scores(uint64_t seed, size_t count)
{
    spoor_table *rows = spoor_table_create((spoor_column[]){{"freq"}, {"raw"}, {"z"}, {NULL}});
    spoor_random random = spoor_random_stream(seed, 0);
    assert_non_null(spoor_table_add_rows(rows, count));
    for (size_t index = 1; index < count; index++) {
        spoor_cell *row = spoor_table_row(rows, index);
        const double frequency = pow(spoor_random_uniform(&random), 3);
        row[FREQUENCY].real = frequency;
        row[RAW].real = 1e6 + 5 * frequency + (1 + frequency) * spoor_random_normal(&random);
    }
    return rows;
}

static void moments_from_shards_serve_another_table(void **state)
{
    (void) state;
    spoor_error error;
    spoor_score_bins bins = {.num_bins = SPOOR_USUAL_BINS};
    for (uint64_t seed = 0; seed < 3; seed++) {
        spoor_table *shard = draw_scores(seed, 10000);
        assert_ok(spoor_score_bins_add(&bins, &rule, shard, &error));
        spoor_table_free(shard);
    }
    spoor_score_bins_pool(&bins, 300);
    for (size_t bin = 0; bin < bins.num_bins; bin++) {
        assert_true(bins.bins[bin].count >= 300);
    }
    spoor_table *rows = draw_scores(9, 20000);
    assert_ok(spoor_score_bins_apply(&bins, &rule, rows, &error));
    assert_true(isnan(spoor_table_row(rows, 0)[Z].real));
    spoor_moments halves[2] = {{0}};
    for (size_t index = 1; index < rows->num_rows; index++) {
        const spoor_cell *row = spoor_table_row(rows, index);
        spoor_moments_merge(&halves[row[FREQUENCY].real > 0.5], (spoor_moments){1, row[Z].real});
    }
    for (int half = 0; half < 2; half++) {
        assert_close(halves[half].mean, 0, 0, 0.05);
        assert_close(halves[half].squares / halves[half].count, 1, 0, 0.08);
    }
    spoor_table_free(rows);
}

static void standardise(spoor_table *rows)
{
    spoor_error error;
    spoor_score_bins bins = {.num_bins = SPOOR_USUAL_BINS};
    assert_ok(spoor_score_bins_add(&bins, &rule, rows, &error));
    spoor_score_bins_pool(&bins, SPOOR_USUAL_BIN_SIZE);
    spoor_score_bins_explain(&bins, &rule, rows);
    assert_ok(spoor_score_bins_apply(&bins, &rule, rows, &error));
}

static void few_scores_share_a_bin_and_fewer_get_none(void **state)
{
    (void) state;
    spoor_error error;
    spoor_table *rows = draw_scores(1, 1 + SPOOR_LEAST_BIN_SIZE);
    standardise(rows);
    double squares = 0;
    for (size_t index = 1; index < rows->num_rows; index++) {
        squares += pow(spoor_table_row(rows, index)[Z].real, 2);
    }
    assert_close(squares, SPOOR_LEAST_BIN_SIZE - 1, 1e-8, 0);
    rows->num_rows--;
    standardise(rows);
    assert_true(isnan(spoor_table_row(rows, 1)[Z].real));
    assert_contains(rows->notes.items[0], "at least 20");
    spoor_score_bins bins = {.num_bins = 1};
    assert_int_equal(
        spoor_score_bins_add(&bins, &(spoor_standardisation){"raw", "z", "daf"}, rows, &error),
        SPOOR_ERR_DATA);
    spoor_table_free(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_from_shards_serve_another_table),
        cmocka_unit_test(few_scores_share_a_bin_and_fewer_get_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
