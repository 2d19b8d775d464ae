#include <math.h>

#include "base/on_demand.h"
#include "support/test.h"

const char spoor_soname_maths[] = "libm.so.6";

#define MATHS_FUNCTIONS(EACH) EACH(cbrt) EACH(hypot)
SPOOR_ON_DEMAND(maths, MATHS_FUNCTIONS)

static void test_every_thread_gets_the_functions(void **state)
{
    (void) state;
    double sum = 0;
#pragma omp parallel for num_threads(4) reduction(+ : sum)
    for (int round = 0; round < 8; round++) {
        spoor_error error;
        sum += load_maths(&error) == SPOOR_OK ? maths.cbrt(8) + maths.hypot(3, 4) : 0;
    }
    assert_true(sum == 8 * 7);
}

static void test_what_is_missing_is_named(void **state)
{
    (void) state;
    const char *const names[] = {"cbrt", "no_such_function", NULL};
    void *functions[2];
    spoor_error error;
    spoor_on_demand library = {"libabsent.so.1", names, functions};
    assert_int_equal(spoor_on_demand_load(&library, &error), SPOOR_ERR_IO);
    assert_contains(error.message, "needs the library libabsent.so.1");
    library.soname = spoor_soname_maths;
    assert_int_equal(spoor_on_demand_load(&library, &error), SPOOR_ERR_IO);
    assert_contains(error.message, "no_such_function");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_thread_gets_the_functions),
        cmocka_unit_test(test_what_is_missing_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
