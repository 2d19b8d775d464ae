#include <stdlib.h>

#include "base/random.h"
#include "sim/smc/age_list.h"
#include "support/command.h"

#define SIM "spoor sim -n 8200 --ne 1e4 --length 400kb --recombination-rate 1e-7 --engine smc"
#define SHORT "spoor sim -n 4000,150@9 --ne 1e4 --length 400kb --engine exact"
#define STATS "spoor stats --stat pi,h12 --window 5kb --callable all"

/* A large sample's genotypes come from a cache of clades; those of its .trees file do not. */
static void test_a_large_sample_has_the_genotypes_of_its_trees(void **state)
{
    (void) state;
    const test_outcome outcome =
        test_shell(SIM " -o a.bcf --table a.tsv && " SIM " -o a.trees --table a.tsv && " STATS
                       " a.bcf | cut -f 5- >bcf && " STATS " a.trees | cut -f 5- | diff bcf -");
    assert_string_equal(outcome.out, "");
    assert_int_equal(outcome.status, 0);
    assert_int_equal(test_read_table(test_scratch("bcf"))->num_rows, 80);
}

/* With few sites for its size, the exact engine passes them down to the haplotypes. */
static void test_a_short_sequence_has_the_genotypes_of_its_trees(void **state)
{
    (void) state;
    const test_outcome outcome = test_shell(
        SHORT " -o b.bcf --table b.tsv && " SHORT " -o b.trees --table b.tsv && " STATS
              " b.bcf | rev | cut -f -2 >bcf && " STATS " b.trees | rev | cut -f -2 | diff bcf -");
    assert_string_equal(outcome.out, "");
    assert_int_equal(outcome.status, 0);
    assert_in_range(test_number(test_read_table(test_scratch("b.tsv")), 0, "sites"), 1000,
                    8300 / 4);
}

/* Times drift one way and then the other, so that pages slide to both ends of their room. */
static void test_nodes_stay_in_order_of_age(void **state)
{
    (void) state;
    const size_t count = 4 * SPOOR_AGE_PAGE + 7;
    spoor_age_list list = {0};
    assert_true(spoor_age_list_reset(&list, count));
    double *times = calloc(count, sizeof(*times));
    spoor_random random = spoor_random_stream(1, 0);
    for (size_t step = 0; step < 4 * count; step++) {
        if (step < count) {
            *spoor_age_list_at(&list, list.count++) = (spoor_dated_node){-INFINITY, (int32_t) step};
        }
        const size_t rank = step < count ? step : spoor_random_below(&random, count);
        const double time =
            spoor_random_uniform(&random) + (step / count == 1) - (step / count == 2);
        times[spoor_age_list_at(&list, rank)->node] = time;
        spoor_age_list_change(&list, rank, time);
    }
    for (size_t rank = 0; rank < count; rank++) {
        const spoor_dated_node *entry = spoor_age_list_at(&list, rank);
        assert_true(entry->time == times[entry->node]);
        assert_int_equal(spoor_age_list_count_older(&list, entry->time), rank);
    }
    free(times);
    spoor_age_list_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_large_sample_has_the_genotypes_of_its_trees),
        cmocka_unit_test(test_a_short_sequence_has_the_genotypes_of_its_trees),
        cmocka_unit_test(test_nodes_stay_in_order_of_age),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
