/* What users stored with each version of our formats must open in every later release. The files
 * of tests/data/stored-N were written by version N, and are never made again. */
#include "support/command.h"

#define STORED "$DATA/stored-1"

static void assert_column_kept(const spoor_table *now, const char *then_name, const char *column)
{
    const spoor_table *then = test_read_table(test_data(then_name));
    assert_int_equal(now->num_rows, then->num_rows);
    for (size_t row = 0; row < then->num_rows; row++) {
        assert_close(test_number(now, row, column), test_number(then, row, column), 0, 1e-3);
    }
}

static void test_a_classifier_gives_the_same_probabilities(void **state)
{
    (void) state;
    const char *given = "$DATA/small.vcf.gz --ancestral ref --model " STORED "/classifier.model";
    assert_column_kept(test_table("spoor predict %s", given), "stored-1/classifier.tsv", "p_sweep");
    assert_contains(test_shell("spoor scan %s -o out && head -n 1 out/windows.tsv", given).out,
                    "\tp_sweep\t");
}

static void assert_table_kept(const spoor_table *now, const char *model, double tolerance)
{
    const spoor_table *then =
        test_read_table(test_data(test_format("stored-1/models/%s.tsv", model)));
    assert_int_equal(now->num_rows, then->num_rows);
    for (size_t column = 0; column < then->num_columns; column++) {
        const char *name = then->columns[column].name;
        for (size_t row = 0; row < then->num_rows; row++) {
            test_assert_close(test_number(now, row, name), test_number(then, row, name), 1e-3,
                              tolerance, test_format("%s of %s", name, model), __FILE__, __LINE__);
        }
    }
}

static const spoor_table *predict_with(const char *model)
{
    return test_table(
        "spoor predict $DATA/small.vcf.gz --ancestral ref --with-features --model " STORED
        "/models/%s.model.gz",
        model);
}

/* Each set of features is paired with another kind of classifier. */
static void test_every_kind_of_model_sees_the_same_features(void **state)
{
    (void) state;
    static const char *const models[] = {"shic",         "diploshic", "sfselect",
                                         "evolboosting", "classic",   "folded"};
    for (size_t index = 0; index < SPOOR_COUNT(models); index++) {
        assert_table_kept(predict_with(models[index]), models[index], 1e-3);
    }
}

/* A model names the methods that are its features, and takes their options from scan's recipes.
 * Whoever changes a recipe must keep the old one for such models. */
static void test_methods_as_features_mean_the_same(void **state)
{
    (void) state;
    assert_table_kept(predict_with("scans"), "scans", 1e-3);
    /* Inferred trees are random draws, so only the verdicts must hold. */
    assert_table_kept(predict_with("trees"), "trees", 0.4);
}

static void test_a_model_of_a_users_table_is_as_accurate(void **state)
{
    (void) state;
    assert_table_kept(test_table("spoor audit --model " STORED
                                 "/models/own.model.gz --feature-table " STORED
                                 "/models/own-examples.tsv"),
                      "own", 1e-6);
}

static void test_a_sia_model_gives_the_same_strength(void **state)
{
    (void) state;
    assert_column_kept(
        test_table("spoor sia $DATA/partial.trees --site 499379 --model " STORED "/sia.model"),
        "stored-1/sia.tsv", "s");
}

static void test_a_scan_directory_is_drawn_again(void **state)
{
    (void) state;
    const test_outcome page =
        test_shell("spoor plot " STORED "/scan -o page.html && cat page.html");
    assert_int_equal(page.status, 0);
    assert_contains(page.out, "small.vcf.gz");
    assert_contains(page.out, "too little genome");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_classifier_gives_the_same_probabilities),
        cmocka_unit_test(test_every_kind_of_model_sees_the_same_features),
        cmocka_unit_test(test_methods_as_features_mean_the_same),
        cmocka_unit_test(test_a_model_of_a_users_table_is_as_accurate),
        cmocka_unit_test(test_a_sia_model_gives_the_same_strength),
        cmocka_unit_test(test_a_scan_directory_is_drawn_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
