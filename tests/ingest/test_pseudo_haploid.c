#include <string.h>

#include "support/command.h"

/* From phased diploids: the calls of columns past `kept` become one allele, or missing. */
static void reduce(const char *slot, double missing, int kept)
{
    assert_int_equal(
        test_shell(
            "zcat $DATA/partial.vcf.gz | awk 'BEGIN {OFS = \"\\t\"; srand(1)} /^#/ {print; next}"
            "{for (i = %d; i <= NF; i++) {a = substr($i, %s, 1);"
            " $i = rand() < %g ? \"./.\" : a \"/\" a}; print}' >a.vcf",
            10 + kept, slot, missing)
            .status,
        0);
}

#define EITHER "rand() < 0.5 ? 1 : 3"
#define NSL "spoor nsl a.vcf --ancestral ref "

static void one_read_of_each_site_is_no_haplotype(void **state)
{
    (void) state;
    reduce(EITHER, 0, 0);
    assert_refused(test_shell(NSL), 1, "pseudo-haploid");
    reduce(EITHER, 0.2, 0);
    assert_refused(test_shell(NSL "--haploid"), 1, "pseudo-haploid");
    assert_refused(test_shell("spoor arg infer a.vcf --haploid -o a.trees"), 1, "pseudo-haploid");
    assert_int_equal(test_shell(NSL "--haploid --ploidy 1").status, 0);
    assert_int_equal(test_shell("spoor stats a.vcf --haploid --stat pi").status, 0);
    assert_int_equal(test_shell("spoor pca a.vcf").status, 0);
    reduce(EITHER, 0.2, 45);
    assert_refused(test_shell(NSL), 1, "pseudo-haploid");
    assert_refused(test_shell("spoor nsl $DATA/series/ancient.vcf.gz --ancestral ref"), 1,
                   "pseudo-haploid");
}

/* Each scaffold has 60 SNPs, too few to show what its calls are. */
static void add_scaffolds(int count, const char *order, const char *name)
{
    assert_int_equal(
        test_shell("grep '^#' a.vcf | grep -v '^##contig' >%s; grep -v '^#' a.vcf >long;"
                   "for i in $(seq %d); do head -60 long | sed \"s/^[^\t]*/s$i/\"; done >short;"
                   "cat %s >>%s",
                   name, count, order, name)
            .status,
        0);
}

#define EVERY_STATISTIC "--haploid --ancestral ref --stat all --window 1Mb"

static void short_contigs_follow_a_later_one(void **state)
{
    (void) state;
    reduce(EITHER, 0.2, 0);
    /* The second number is more than are scored at once. */
    static const int counts[] = {2, 260};
    for (size_t index = 0; index < SPOOR_COUNT(counts); index++) {
        add_scaffolds(counts[index], "short long", "last.vcf");
        add_scaffolds(counts[index], "long short", "first.vcf");
        const test_outcome outcome =
            test_shell("spoor stats last.vcf " EVERY_STATISTIC " | sort >last.tsv;"
                       "spoor stats first.vcf " EVERY_STATISTIC " | sort | cmp - last.tsv &&"
                       "grep chrom last.tsv");
        assert_int_equal(outcome.status, 0);
        assert_null(strstr(outcome.out, "h12"));
        assert_refused(test_shell("spoor nsl last.vcf --haploid"), 1, "pseudo-haploid");
    }
    assert_refused(test_shell("cat last.vcf | spoor stats - " EVERY_STATISTIC), 1, "not a pipe");
}

static void haplotypes_with_missing_calls_are_haplotypes(void **state)
{
    (void) state;
    reduce("1", 0.2, 0);
    const test_outcome outcome = test_shell(NSL "--haploid");
    assert_int_equal(outcome.status, 0);
    assert_null(strstr(outcome.err, "pseudo-haploid"));
}

static void ancient_britons_are_told_from_malaria_parasites(void **state)
{
    (void) state;
    assert_refused(
        test_shell("spoor ihs %s --ancestral ref", test_shared("real/ancient-lct/britain.vcf.gz")),
        1, "pseudo-haploid");
    static const char *const haploids[] = {"real/plasmodium-crt/png.vcf.gz",
                                           "real/plasmodium-genome/south-america.vcf.gz"};
    for (size_t index = 0; index < SPOOR_COUNT(haploids); index++) {
        assert_int_equal(
            test_shell("spoor stats %s --haploid --stat h12", test_shared(haploids[index])).status,
            0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_read_of_each_site_is_no_haplotype),
        cmocka_unit_test(short_contigs_follow_a_later_one),
        cmocka_unit_test(haplotypes_with_missing_calls_are_haplotypes),
        cmocka_unit_test(ancient_britons_are_told_from_malaria_parasites),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
