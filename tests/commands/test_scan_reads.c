/* Scans of shallow reads and of pools. */
#include <string.h>

#include "support/command.h"
#include "support/sequencing.h"

#define QUICK "--effort 0.2 --ne 10000 --ancestral ref "

static void sequence_example(test_sequencing how, const char *name)
{
    test_sequence(test_data("../../examples/sweep.vcf.gz"), how, name);
}

static const spoor_table *scan(const char *arguments)
{
    return test_table("spoor scan %s -o out && cat out/regions.tsv", arguments);
}

static void assert_only_the_sweep(const spoor_table *regions)
{
    assert_string_equal(test_text(regions, 0, "chrom"), "2");
    assert_close(test_number(regions, 0, "peak"), 1.5e6, 0, 100000);
    assert_string_equal(test_text(regions, 0, "significant"), "yes");
    assert_true(regions->num_rows == 1 || strcmp(test_text(regions, 1, "significant"), "no") == 0);
}

static void test_the_sweep_is_found_in_shallow_reads(void **state)
{
    (void) state;
    sequence_example((test_sequencing){2, .least_reads = 3}, "a.vcf");
    assert_only_the_sweep(scan(QUICK "a.vcf -t 1"));
    assert_contains(test_read(test_scratch("out/run.json")), "genotype likelihoods");
    assert_contains(test_read(test_scratch("out/details/methods.tsv")), "needs genotypes");
    assert_int_equal(
        test_shell("spoor scan --repeat out/run.json -t 3 -o again && diff -r out again").status,
        0);
    assert_close(
        test_number(test_table("spoor clr a.vcf --ancestral ref --grid 100 -r 2 | "
                               "awk 'NR == 1 || $3 > best { row[NR > 1] = $0; best = $3 + 0 }"
                               "END { print row[0]; print row[1] }'"),
                    0, "pos"),
        1.5e6, 0, 100000);
}

static void test_the_sweep_is_found_in_a_pool(void **state)
{
    (void) state;
    sequence_example((test_sequencing){50, .num_pools = 1}, "a.sync");
    assert_only_the_sweep(scan(QUICK "a.sync --pool-size 40"));
    assert_refused(test_shell("spoor scan a.sync -o none"), 2, "--pool-size");
}

static void test_pools_are_contrasted(void **state)
{
    (void) state;
    scan("$DATA/reads/pools.sync.gz --pool-size 50 --effort 0.2");
    assert_contains(test_read(test_scratch("out/details/methods.tsv")), "pool1 vs pool2\tran");
}

static void test_silversides_have_an_inversion_and_a_stretch_of_low_depth(void **state)
{
    (void) state;
    const spoor_table *regions =
        scan(test_format("%s --effort 0.2", test_shared("real/silverside-shallow/chr24.bcf")));
    size_t num_inverted = 0;
    for (size_t rank = 0; rank < regions->num_rows; rank++) {
        const char *flags = test_text(regions, rank, "flags");
        const char *verdict = test_text(regions, rank, "significant");
        const double peak = test_number(regions, rank, "peak");
        const bool is_inverted = flags != NULL && strstr(flags, "inversion") != NULL;
        assert_true(is_inverted || peak < 1e6);
        num_inverted += is_inverted;
        assert_true(peak > 2e5 || verdict == NULL || strcmp(verdict, "no") == 0);
    }
    assert_true(num_inverted > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_sweep_is_found_in_shallow_reads),
        cmocka_unit_test(test_the_sweep_is_found_in_a_pool),
        cmocka_unit_test(test_pools_are_contrasted),
        cmocka_unit_test(test_silversides_have_an_inversion_and_a_stretch_of_low_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
