#include "support/command.h"

#define SIM "spoor sim -n 8200 --ne 1e4 --length 400kb --recombination-rate 1e-7 --engine smc"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_large_sample_has_the_genotypes_of_its_trees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
