#include <gsl/gsl_randist.h>

#include "base/random.h"
#include "infer/tracks/linked_selection.h"
#include "support/command.h"

enum {
    BLOCKS = 1000
};

/* Diversity follows one of the two curves, times noise. The rates run from 0.1 to 10. */
static spoor_linked_selection_row test_curve(bool is_background, double strength, uint64_t seed)
{
    static spoor_diversity_block blocks[BLOCKS];
    spoor_random random = spoor_random_stream(seed, 0);
    const gsl_rng view = spoor_random_gsl(&random);
    for (size_t block = 0; block < BLOCKS; block++) {
        const double rate = pow(10, 2 * spoor_random_uniform(&random) - 1);
        const double share = is_background ? exp(-strength / rate) : rate / (rate + strength);
        blocks[block] = (spoor_diversity_block){rate, share * gsl_ran_gamma(&view, 10, 1e-4)};
    }
    spoor_linked_selection_row row;
    assert_true(spoor_test_linked_selection(blocks, BLOCKS, &row));
    return row;
}

static void the_two_curves_are_told_apart(void **state)
{
    (void) state;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        const spoor_linked_selection_row sweeps = test_curve(false, 1, seed);
        assert_string_equal(sweeps.reading, "hitchhiking");
        assert_close(sweeps.slope, 1 - sweeps.share, 0, 0.17);
        assert_string_equal(test_curve(true, 0.5, seed).reading, "background_selection");
    }
}

/* There both curves are concave. */
static void a_mild_loss_of_diversity_gets_no_reading(void **state)
{
    (void) state;
    assert_null(test_curve(true, 0.08, 1).reading);
    assert_null(test_curve(false, 0, 1).reading);
}

static void a_neutral_scan_has_none(void **state)
{
    (void) state;
    test_write("a.map", "pos chr cM\n1 1 0\n15000000 1 5\n30000000 1 40\n");
    const spoor_table *rows = test_table(
        "spoor sim -n 8 --ne 1e4 --length 30Mb --map a.map -o a.bcf >/dev/null && spoor "
        "scan a.bcf --map a.map --methods pi --ranks-only -o a && cat a/details/linked*");
    assert_int_equal(rows->num_rows, 1);
    assert_true(isnan(test_number(rows, 0, "slope")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_two_curves_are_told_apart),
        cmocka_unit_test(a_mild_loss_of_diversity_gets_no_reading),
        cmocka_unit_test(a_neutral_scan_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
