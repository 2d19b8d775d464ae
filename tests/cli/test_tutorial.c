#include "support/command.h"

static void test_the_tutorial_runs_as_written(void **state)
{
    (void) state;
    const test_outcome outcome = test_shell(
        "ln -s $DATA/../../examples . &&"
        "sed -n '/^```sh$/,/^```$/{/^```/!p}' $DATA/../../docs/tutorial.md >tutorial.sh &&"
        "sh -e tutorial.sh");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "1 significant region\n");
    assert_contains(outcome.out, "\tpartial_sweep\t");
    assert_true(test_exists(test_scratch("region.pdf")));
    assert_true(test_exists(test_scratch("haplotypes.png")));
    assert_contains(test_read(test_scratch("clr.svg")), "<svg");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_tutorial_runs_as_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
