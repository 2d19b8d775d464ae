#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "support/test.h"

static void test_reals_print_as_with_printf(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(1, 0);
    const double edges[] = {1, 10, 0.1, 1e-4, 9.9999999e-5, 9999999.6, 1e7, 120, 1e-10, 1e300};
    for (size_t trial = 0; trial < 100000; trial++) {
        const bool edge = trial < SPOOR_COUNT(edges);
        const double value = edge ? edges[trial]
                                  : (spoor_random_uniform(&random) - 0.5) *
                                        pow(10, (double) spoor_random_below(&random, 30) - 14);
        const int digits = edge ? 7 : 1 + (int) spoor_random_below(&random, 9);
        char ours[SPOOR_NUMBER_WIDTH + 1];
        char theirs[SPOOR_NUMBER_WIDTH + 1];
        *spoor_format_real(ours, value, digits) = '\0';
        snprintf(theirs, sizeof(theirs), "%.*g", digits, value);
        assert_string_equal(ours, theirs);
    }
}

static void assert_reads_as_with_strtod(const char *text)
{
    char *ends[2];
    const double values[] = {spoor_read_real(text, &ends[0]), strtod(text, &ends[1])};
    assert_memory_equal(&values[0], &values[1], sizeof(double));
    assert_ptr_equal(ends[0], ends[1]);
}

static void test_reals_read_as_with_strtod(void **state)
{
    (void) state;
    const char *const edges[] = {"",
                                 "-",
                                 ".",
                                 "-0",
                                 "5.",
                                 ".5",
                                 "+1",
                                 " 1",
                                 "1 2",
                                 "0x1p3",
                                 "1.5e3",
                                 "1e",
                                 "1,5",
                                 "1..2",
                                 "-inf",
                                 "nan",
                                 "9007199254740993",
                                 "18446744073709551617"};
    for (size_t index = 0; index < SPOOR_COUNT(edges); index++) {
        assert_reads_as_with_strtod(edges[index]);
    }
    spoor_random random = spoor_random_stream(2, 0);
    for (size_t trial = 0; trial < 100000; trial++) {
        const double value = (spoor_random_uniform(&random) - 0.5) *
                             pow(10, (double) spoor_random_below(&random, 24) - 6);
        char text[64];
        snprintf(text, sizeof(text), "%.*f", (int) spoor_random_below(&random, 22), value);
        assert_reads_as_with_strtod(text);
    }
}

static void test_integers_print_as_with_printf(void **state)
{
    (void) state;
    for (int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
        const int64_t values[] = {power - 1, power, -power, 9 * power};
        for (size_t index = 0; index < SPOOR_COUNT(values); index++) {
            char ours[SPOOR_NUMBER_WIDTH + 1];
            *spoor_format_integer(ours, values[index]) = '\0';
            assert_string_equal(ours, test_format("%lld", (long long) values[index]));
        }
    }
}

static void test_quantities_read_as_people_type_them(void **state)
{
    (void) state;
    const char *const million[] = {"1000000", "1,000,000", "1e6", "1Mb", "1000 kb", "0.001G"};
    int64_t value = 0;
    for (size_t index = 0; index < SPOOR_COUNT(million); index++) {
        assert_true(spoor_parse_quantity(million[index], &value));
        assert_int_equal(value, 1000000);
    }
    const char *const bad[] = {"", "kb", "1,5", "1.5", "10x", "nan", "1e30"};
    for (size_t index = 0; index < SPOOR_COUNT(bad); index++) {
        assert_false(spoor_parse_quantity(bad[index], &value));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reals_print_as_with_printf),
        cmocka_unit_test(test_reals_read_as_with_strtod),
        cmocka_unit_test(test_integers_print_as_with_printf),
        cmocka_unit_test(test_quantities_read_as_people_type_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
