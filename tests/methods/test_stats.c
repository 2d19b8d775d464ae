/* `stats` and `sfs` from the command line. The formula tables are an independent NumPy reading of
 * the definitions, which agrees with scikit-allel, tskit, libsequence, vcftools and plink2. */
#include <math.h>
#include <string.h>

#include "support/command.h"

#define COMPLETE "$DATA/small.vcf.gz"
#define GAPPY "$DATA/summary/small.missing.vcf.gz"
#define UNPHASED "gzip -dc " COMPLETE " | sed 's,|,/,g' | "

static const spoor_table *reference(const char *name)
{
    return test_read_table(test_data(test_format("summary/%s.tsv", name)));
}

static void compare_column(const spoor_table *ours, const char *our_name, const spoor_table *theirs,
                           const char *their_name)
{
    for (size_t row = 0; row < ours->num_rows; row++) {
        test_assert_close(test_number(ours, row, our_name), test_number(theirs, row, their_name),
                          1e-9, 1e-12, our_name, __FILE__, __LINE__);
    }
}

/* Compare every column that the two tables share, and return how many that is. */
static size_t compare_bar(const spoor_table *ours, const spoor_table *theirs, const char *skipped)
{
    static const char *const aliases[][2] = {{"S", "segsites"}, {"K", "k"}, {"L", "callable"}};
    assert_int_equal(ours->num_rows, theirs->num_rows);
    size_t shared = 0;
    for (size_t column = 0; column < theirs->num_columns; column++) {
        const char *name = theirs->columns[column].name;
        for (size_t alias = 0; alias < SPOOR_COUNT(aliases); alias++) {
            name = strcmp(name, aliases[alias][0]) == 0 ? aliases[alias][1] : name;
        }
        if (spoor_table_find(ours, name) >= 0 && !strstr(skipped, test_format(" %s ", name))) {
            compare_column(ours, name, theirs, theirs->columns[column].name);
            shared++;
        }
    }
    return shared;
}

static size_t compare(const spoor_table *ours, const spoor_table *theirs)
{
    return compare_bar(ours, theirs, "");
}

static void test_one_population_meets_the_formulas(void **state)
{
    (void) state;
    const char *const sets[] = {"baseline", "avx2", "best"};
    for (size_t set = 0; set < SPOOR_COUNT(sets); set++) {
        const char *run =
            test_format("SPOOR_ISA=%s spoor stats --ancestral ref --stat all", sets[set]);
        assert_int_equal(compare(test_table("%s " COMPLETE, run), reference("formula.complete")),
                         27);
        /* The formulas take equally gappy haplotypes in the file's order, so their classes agree
         * with ours only on average. test_window_kernels checks those exactly. */
        const spoor_table *gappy = test_table("%s " GAPPY, run);
        const spoor_table *expected = reference("formula.missing");
        assert_int_equal(
            compare_bar(gappy, expected, " k dvh hap_div h1 h12 h123 h2_h1 g1 g12 g123 g2_g1 "),
            17);
        assert_close(test_mean(gappy, "h12"), test_mean(expected, "h12"), 0.02, 0);
    }
}

static void test_contrasts_meet_the_formulas(void **state)
{
    (void) state;
    const char *const inputs[][2] = {{COMPLETE, "formula.complete"}, {GAPPY, "formula.missing"}};
    const char *const columns[] = {"pi_1", "pi_2", "dxy", "fst_hudson", "fst_wc"};
    test_shell("cut -f1,2 $DATA/summary/populations.tsv > two.tsv; "
               "cut -f1,3 $DATA/summary/populations.tsv | sed s/pop3/pop/ > three.tsv");
    for (size_t input = 0; input < SPOOR_COUNT(inputs); input++) {
        const spoor_table *expected = reference(inputs[input][1]);
        const spoor_table *pair = test_table(
            "spoor stats %s --pops two.tsv --pop P1 --vs P2 --stat all", inputs[input][0]);
        assert_int_equal(pair->num_rows, expected->num_rows);
        for (size_t column = 0; column < SPOOR_COUNT(columns); column++) {
            compare_column(pair, columns[column], expected, columns[column]);
        }
        compare_column(test_table("spoor stats %s --pops three.tsv --pop A --vs B,C --stat pbs",
                                  inputs[input][0]),
                       "pbs", expected, "pbs");
    }
}

static void test_a_mask_sets_the_denominator(void **state)
{
    (void) state;
    const char *const run = "spoor stats " COMPLETE " --mask $DATA/summary/accessible.bed";
    assert_int_equal(compare(test_table("%s", run), reference("allel.masked")), 7);

    /* Window 4 has no callable base, and window 12 has 11,000. */
    const spoor_table *rows = test_table("%s --stat pi,h12", run);
    assert_true(isnan(test_number(rows, 4, "h12")) && isnan(test_number(rows, 12, "h12")));
    assert_true(test_number(rows, 12, "pi") > 0 && test_number(rows, 0, "h12") > 0);
    assert_true(isnan(test_number(test_table("%s --min-callable 0.5", run), 12, "pi")));
}

/* Each record is "POS ALT GT GT GT", on a contig of 20 bases with A as REF. */
static void write_vcf(const char *records)
{
    test_write("records", records);
    test_write("tiny.vcf", "##fileformat=VCFv4.2\n##contig=<ID=c,length=20>\n"
                           "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n"
                           "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\n");
    test_shell("awk -v OFS='\\t' '{print \"c\", $1, \".\", \"A\", $2, \".\", \".\", \".\", \"GT\", "
               "$3, $4, $5}' records >> tiny.vcf");
}

static void test_a_site_on_the_last_base_is_within(void **state)
{
    (void) state;
    write_vcf("5 T 0|1 0|0 0|0\n6 T 0|1 1|0 0|0\n10 T 1|1 0|1 0|0\n");
    const spoor_table *rows =
        test_table("spoor stats tiny.vcf --window 5 --stat pi,tajima_d,h12,zns");
    assert_int_equal(rows->num_rows, 4);
    assert_close(test_number(rows, 0, "pi"), 5.0 / 15 / 5, 1e-9, 0);
    assert_close(test_number(rows, 1, "pi"), (8.0 + 9) / 15 / 5, 1e-9, 0);
    assert_close(test_number(rows, 2, "pi"), 0, 0, 0);
    assert_close(test_number(rows, 2, "h12"), 1, 0, 0);
    assert_true(isnan(test_number(rows, 2, "tajima_d")) && isnan(test_number(rows, 0, "zns")));

    rows = test_table("spoor stats tiny.vcf --window-snps 2 --step 1");
    assert_int_equal(rows->num_rows, 2);
    assert_true(test_number(rows, 1, "start") == 6 && test_number(rows, 1, "end") == 10);
    assert_close(test_number(rows, 1, "segsites"), 2, 0, 0);
}

static void test_three_alleles_count_where_they_are_defined(void **state)
{
    (void) state;
    write_vcf("3 T 0|1 0|0 0|0\n8 T,G 1|1 2|0 0|0\n");
    const spoor_table *rows = test_table("spoor stats tiny.vcf --ancestral ref --stat all");
    assert_close(test_number(rows, 0, "segsites"), 2, 0, 0);
    assert_close(test_number(rows, 0, "pi"), (5.0 + 11) / 15 / 20, 1e-9, 0);
    assert_close(test_number(rows, 0, "theta_w"), 3 / (137.0 / 60) / 20, 1e-9, 0);
    assert_close(test_number(rows, 0, "theta_l"), 1.0 / 5 / 20, 1e-9, 0);

    test_write("pops.tsv", "a X\nb Y\nc Y\n");
    rows = test_table("spoor stats tiny.vcf --pops pops.tsv --pop X --vs Y");
    assert_close(test_number(rows, 0, "dxy"), 1.5 / 20, 1e-9, 0);
    assert_close(test_number(rows, 0, "fst_hudson"), 1 - (1 + 0.5) / 2 / 1.5, 1e-9, 0);
}

static void test_a_population_without_calls_has_no_diversity_to_report(void **state)
{
    (void) state;
    write_vcf("3 T .|. 0|1 0|0\n13 T 0|1 0|1 0|0\n");
    test_write("pops.tsv", "a X\nb Y\nc Y\n");
    const spoor_table *rows =
        test_table("spoor stats tiny.vcf --pops pops.tsv --pop X --vs Y --window 10");
    assert_true(isnan(test_number(rows, 0, "pi")) && isnan(test_number(rows, 0, "dxy")));
    assert_close(test_number(rows, 1, "pi"), 0.1, 1e-9, 0);
    rows = test_table("spoor stats tiny.vcf --pops pops.tsv --pop Y --vs X --window 10 --stat all");
    assert_true(isnan(test_number(rows, 0, "pi_2")) && isnan(test_number(rows, 0, "dxy")));
}

static void test_says_what_the_data_lack(void **state)
{
    (void) state;
    assert_refused(test_shell(UNPHASED "spoor stats - --stat pi,h12"), 1, "g12");
    assert_refused(test_shell("spoor stats " COMPLETE " --stat zeng_e"), 1, "--ancestral");
    assert_refused(test_shell("spoor stats " COMPLETE " --stat dxy"), 2, "two populations");
    assert_refused(test_shell("spoor stats " COMPLETE " --stat tajimad"), 2, "tajima_d?");
    assert_refused(test_shell("spoor stats " COMPLETE " --window 9 --window-snps 9"), 2,
                   "not both");

    const spoor_table *rows = test_table(UNPHASED "spoor stats - --stat all");
    assert_true(spoor_table_find(rows, "h12") < 0 && spoor_table_find(rows, "zeng_h") < 0);
    compare_column(rows, "g12", reference("formula.complete"), "g12");
}

static void test_overlapping_windows_have_the_zns_of_lone_ones(void **state)
{
    (void) state;
    const char *const run = "spoor stats " GAPPY " --stat zns --window 40kb";
    const spoor_table *lone = test_table("%s", run);
    const spoor_table *overlapping = test_table("%s --step 5kb", run);
    assert_true(lone->num_rows > 10);
    for (size_t row = 0; row < lone->num_rows; row++) {
        assert_close(test_number(overlapping, 8 * row, "zns"), test_number(lone, row, "zns"), 1e-9,
                     0);
    }
}

static void test_threads_do_not_change_the_bytes(void **state)
{
    (void) state;
    const char *const run = "spoor stats " GAPPY " --stat all --step 2kb";
    const test_outcome alone = test_shell("%s -t 1", run);
    assert_true(strlen(alone.out) > 50000);
    assert_string_equal(alone.out, test_shell("%s -t 3", run).out);
}

static void test_spectra_match_scikit_allel_and_scipy(void **state)
{
    (void) state;
    const spoor_table *expected = reference("sfs");
    assert_int_equal(compare(test_table("spoor sfs --ancestral ref " COMPLETE), expected), 3);
    compare_column(test_table("spoor sfs --ancestral ref --project 40 " COMPLETE), "unfolded",
                   expected, "projected40_complete");

    /* The table's first row also counts 27 records at which no ALT call is left; to us those are
     * invariant bases. */
    const spoor_table *gappy = test_table("spoor sfs --ancestral ref --project 40 " GAPPY);
    for (size_t k = 0; k <= 40; k++) {
        assert_close(test_number(gappy, k, "unfolded") + (k == 0 ? 27 : 0),
                     test_number(expected, k, "projected40_missing"), 1e-9, 0);
    }

    const spoor_table *folded = test_table("spoor sfs " COMPLETE);
    compare_column(folded, "folded", expected, "folded");
    assert_true(isnan(test_number(folded, 1, "unfolded")));
    assert_contains(test_shell("spoor sfs " GAPPY).err, "of 40 haplotypes");
    assert_refused(test_shell("spoor sfs --project 51 " COMPLETE), 1, "the most is 50");
}

static void test_a_count_table_gives_what_counts_can(void **state)
{
    (void) state;
    const char *command = "spoor stats $DATA/likelihood/small.sf.gz --stat";
    const spoor_table *rows = test_table("%s all", command);
    assert_true(spoor_table_find(rows, "h12") < 0);
    assert_close(test_number(rows, 0, "tajima_d"), -0.725456470611, 1e-9, 0);
    assert_refused(test_shell("%s pi,h12", command), 1, "h12 needs genotypes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_population_meets_the_formulas),
        cmocka_unit_test(test_contrasts_meet_the_formulas),
        cmocka_unit_test(test_a_mask_sets_the_denominator),
        cmocka_unit_test(test_a_site_on_the_last_base_is_within),
        cmocka_unit_test(test_three_alleles_count_where_they_are_defined),
        cmocka_unit_test(test_a_population_without_calls_has_no_diversity_to_report),
        cmocka_unit_test(test_says_what_the_data_lack),
        cmocka_unit_test(test_overlapping_windows_have_the_zns_of_lone_ones),
        cmocka_unit_test(test_threads_do_not_change_the_bytes),
        cmocka_unit_test(test_spectra_match_scikit_allel_and_scipy),
        cmocka_unit_test(test_a_count_table_gives_what_counts_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
