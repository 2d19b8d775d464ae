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
        cmocka_unit_test(test_a_sia_model_gives_the_same_strength),
        cmocka_unit_test(test_a_scan_directory_is_drawn_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
