/* What was called, however a caller writes it. Each small file is read as text and as BCF. */
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "support/command.h"
#include "support/reading.h"

#define FIELD(id, number, type) \
    "##FORMAT=<ID=" id ",Number=" number ",Type=" type ",Description=\"\">\n"

/* clang-format off */
static const char header[] =
    "##contig=<ID=1>\n"
    "##INFO=<ID=END,Number=1,Type=Integer,Description=\"\">\n"
    FIELD("GT", "1", "String") FIELD("DP", "1", "Integer") FIELD("MIN_DP", "1", "Integer")
    FIELD("AD", ".", "Integer") FIELD("RD", "1", "Integer") FIELD("NR", ".", "Integer")
    FIELD("PL", ".", "Integer") FIELD("LEN", "1", "Integer") FIELD("FT", "1", "String")
    FIELD("PS", "1", "Integer") FIELD("PSL", ".", "String");
/* clang-format on */

/* The contig of some records of three samples, which BCF must give alike. */
static const spoor_contig *read_both(const char *records, const char *options)
{
    test_write_vcf("a.vcf", header, "a b c", records);
    test_convert_vcf("a.vcf", "a.bcf", "wb");
    const spoor_contig *text = test_input("@a.vcf%s", options)->contigs;
    const spoor_contig *binary = test_input("@a.bcf%s", options)->contigs;
    assert_string_equal(test_sites(binary, 0), test_sites(text, 0));
    assert_string_equal(test_intervals(&binary->callable), test_intervals(&text->callable));
    assert_int_equal(binary->panels->phased, text->panels->phased);
    return binary;
}

static double first_value(const char *file, const char *column)
{
    return test_number(test_table("spoor stats $DATA/calls/%s --window 3Mb", file), 0, column);
}

static void test_the_cases_give_their_right_values(void **state)
{
    (void) state;
    assert_close(first_value("len45.vcf", "callable"), 1000, 0, 0);
    assert_close(first_value("end45.vcf", "callable"), 1000, 0, 0);
    assert_close(first_value("min_dp.vcf", "callable"), 500, 0, 0);
    assert_close(first_value("ft.vcf", "segsites"), 1, 0, 0);
    assert_close(first_value("clean.vcf.gz", "pi"), 0.000552, 1e-3, 0);
    assert_close(first_value("padded.vcf.gz", "pi"), first_value("clean.vcf.gz", "pi"), 0, 0);
    assert_close(first_value("ab-alleles.vcf.gz", "pi"), first_value("clean.vcf.gz", "pi"), 0, 0);
    assert_close(first_value("allsites.vcf.gz", "callable"), 30000, 0, 0);
    assert_close(first_value("allsites.vcf.gz", "pi"), 0.000205, 2e-3, 0);
    static const char *const in_blocks[] = {"ps.vcf", "psl.vcf", "ps_string.bcf"};
    for (size_t index = 0; index < SPOOR_COUNT(in_blocks); index++) {
        assert_false(
            test_input("%s/%s", test_data("calls"), in_blocks[index])->contigs->panels->phased);
    }
}

static void test_refusals_name_their_cause(void **state)
{
    (void) state;
    assert_unreadable(test_data("calls/pools.vcf.gz"), "look like pools");
    test_input("%s --ploidy 2", test_data("calls/pools.vcf.gz"));
    assert_unreadable(test_format("%s --data calls", test_data("calls/likelihoods.vcf.gz")),
                      "FORMAT has no GT");
    test_write_vcf("a.vcf", "", "a", "1 5 . A T . . . GP 0.1,0.8,0.1\n");
    assert_unreadable("@a.vcf", "(GP or DS) and no GT");
    assert_unreadable(test_data("calls/pos0.vcf.gz"), "50 with a POS of 0");
    assert_unreadable(test_data("calls/uncalled-invariants.vcf.gz"),
                      "only 0 of its 2993 invariant bases");
    test_write_vcf("a.vcf", "##INFO=<ID=X,Description=\"wrapped\nline\">\n", "a", "");
    assert_unreadable("@a.vcf", "a.vcf:3: a line of the header does not start with ##");
    test_write_vcf("a.vcf", "", "a", "1 5 . A T . . . AD 3,4\n");
    assert_unreadable("@a.vcf", "read counts (AD) and no GT, as for pools");
}

static void test_diploids_with_even_reads_are_no_pools(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(1, 0);
    spoor_text lines = {0};
    for (int position = 1; position <= 2000; position++) {
        const int reads = __builtin_popcountll(spoor_random_bits(&random) & 0xffff);
        spoor_text_printf(&lines, "1 %d . A T . . . GT:AD 0/1:%d,%d 0/0:9,0 0/0:9,0\n", position,
                          reads, 16 - reads);
    }
    assert_int_equal(read_both(lines.data, "")->num_sites, 2000);
    spoor_text_free(&lines);
}

static void test_rad_loci(void **state)
{
    (void) state;
    const spoor_table *table = test_table("spoor stats $DATA/calls/denovo.vcf.gz");
    assert_string_equal(test_text(table, 3, "chrom"), "RAD_15");
    assert_close(test_number(table, 3, "pi"), 0.00338, 2e-3, 0);
    assert_int_equal(test_input("%s -r RAD_15", test_data("calls/denovo.vcf.gz"))->contigs->end,
                     150);
    assert_int_equal(test_input("%s --length 200", test_data("calls/denovo.vcf.gz"))->contigs->end,
                     200);
    assert_contains(test_input("%s", test_data("calls/aligned.vcf.gz"))->notes,
                    "the SNPs lie in clusters");
    assert_contains(test_input("%s", test_data("calls/clean.vcf.gz"))->notes,
                    "all are assumed, as only");
}

static void test_calls_without_reads_are_missing(void **state)
{
    (void) state;
    /* The first sample has no reads, and the second has. */
    static const char *const ways[] = {"GT:DP 0|0:0 0|0:256",
                                       "GT:AD 0|0:0,0 0|0:7,0",
                                       "GT:AD:DP 0|0:0,0:. 0|0:0,0:5",
                                       "GT:AD:DP 0|0:0,0 0|0:.:.",
                                       "GT:PL 0|0:0,0,0 0|0:0,0,9",
                                       "GT:RD:AD 0|0:0:0 0|0:20:0",
                                       "GT:NR 0|0:0 0|0:10",
                                       "GT:MIN_DP 0|0:0 0|0:3",
                                       "GT:DP:PL 0|0:.:0,0,0 0|0:400:0,0,0"};
    for (size_t index = 0; index < SPOOR_COUNT(ways); index++) {
        const char *record =
            test_format("1 5 . A T . . . %s 0|1\n1 6 . A T . . . GT 0|1 0|0 0|0\n", ways[index]);
        assert_string_equal(test_sites(read_both(record, ""), 0), "5~..0001 6~010000");
        assert_string_equal(test_sites(read_both(record, " --keep-zero-depth"), 0),
                            "5~000001 6~010000");
    }
}

static void test_calls_that_fail_ft_are_missing(void **state)
{
    (void) state;
    const char *records = "1 5 . A T . . . GT:FT 1|1:q10;s50 0|0:. 0|1:PASS\n"
                          "1 6 . A T . . . GT:DP:FT 0|1:3:pass 0|0 1|1:4:PASSED\n";
    assert_string_equal(test_sites(read_both(records, ""), 0), "5~..0001 6~0100..");
    assert_string_equal(test_sites(read_both(records, " --keep-filtered"), 0), "5~110001 6~010011");
}

static void test_reference_blocks(void **state)
{
    (void) state;
    const char *records = "1 1 . A <*> . . . GT:LEN 0/0:40 0/0:40 0/0:40\n"
                          "1 41 . A T,<*> . . . GT 0/1 0/0 0/0\n"
                          "1 42 . A <*> . . END=70 GT:LEN 0/0:9 0/0:29 ./.:.\n"
                          "1 80 . A <*> . . END=90 GT:DP:MIN_DP 0/0:9:0 0/0:9:0 0/0:9:0\n"
                          "1 91 . ACGT . . . . GT 0/0 0/0 0/0\n";
    assert_string_equal(test_intervals(&read_both(records, "")->callable), "1-50 91-94");
    assert_string_equal(test_intervals(&read_both(records, " -r 1:20-45")->callable), "20-45");
    test_write_vcf("a.vcf", header, "a b",
                   "1 1 . A <*> . . . GT:LEN 0/0:9 0/0:40\n1 10 . A T . . . GT 0/1 .\n");
    assert_unreadable("@a.vcf",
                      "1:10 lies within a reference block (LEN) that only some samples have");
    /* Deletions that the samples lack do not make a file all-sites. */
    assert_int_equal(
        read_both("1 5 . ACGTACGT . . . . GT 0|0 0|0 0|0\n1 50 . A T . . . GT 0|1 0|0 0|0\n", "")
            ->callable_source,
        SPOOR_CALLABLE_ASSUMED);
}

static void test_snps_within_long_alleles(void **state)
{
    (void) state;
    const char *records = "1 10 . TCA TcG . . . GT 0|1 0|0 0|0\n"
                          "1 11 . C T . . . GT 0|0 1|0 0|0\n"
                          "1 20 . ACGT CCGA,ACGA . . . GT 0|1 2|0 0|0\n"
                          "1 30 . GAT GCT,G . . . GT 0|1 0|0 0|0\n"
                          "1 40 . GAT GCT,G . . . GT 0|1 0|2 0|0\n"
                          "1 50 . AAAAAAA CCCCCCC . . . GT 0|1 0|0 0|0\n";
    const spoor_contig *contig = read_both(records, "");
    assert_string_equal(test_sites(contig, 0), "11~001000 12~010000 20~010000 23~011000 31~010000");
    assert_true(contig->alleles[3].reference == 'T' && contig->alleles[3].derived == 'A');
    assert_string_equal(test_sites(read_both(records, " -r 1:12-21"), 0), "12~010000 20~010000");
    assert_string_equal(test_intervals(&read_both(records, " --callable records")->callable),
                        "10-12 20-23 30-31");

    test_write_vcf("b.vcf", "", "d", "1 12 . A G . . . GT 1|1\n");
    test_write_vcf("c.vcf", "", "e", "1 10 . TCA TCG . . . GT 0|1\n1 11 . C T . . . GT 0|0\n");
    assert_sites("@c.vcf @b.vcf", "12~01");
}

static void test_every_way_to_say_that_phase_is_in_blocks(void **state)
{
    (void) state;
    static const struct {
        const char *first, *second;
        bool is_phased;
    } cases[] = {{"GT:PS 0|1:7", "GT:PS 0|1:7", true},
                 {"GT:PS 0|1:0", "GT:PS 0|1:7", false},
                 {"GT:PS 0|1:7", "GT:PS 0|1:.", false},
                 {"GT:PS 0|1:7", "GT 0|1", false},
                 {"GT:PS 0|1:.", "GT 0|1", true},
                 {"GT:PS 0|1:7", "GT:PS 1|1:9", true},
                 {"GT:PSL 0|1:x,y", "GT:PSL 0|1:x,y", true},
                 {"GT:PSL 0|1:x,y", "GT:PSL 0|1:y,x", false}};
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        const char *records =
            test_format("1 5 . A T . . . %s 0|0 0|0\n1 9 . A T . . . %s 0|0 0|0\n",
                        cases[index].first, cases[index].second);
        assert_int_equal(read_both(records, "")->panels->phased, cases[index].is_phased);
    }
}

enum {
    NUM_RECORDS = 6000
};

static void write_in_order(const char *name, const char *const *records)
{
    spoor_text lines = {0};
    for (size_t index = 0; index < NUM_RECORDS; index++) {
        spoor_text_add(&lines, records[index]);
    }
    test_write_vcf(name, header, "a b c", lines.data);
    spoor_text_free(&lines);
}

static void test_records_a_little_out_of_order_give_the_sorted_result(void **state)
{
    (void) state;
    static const char *const kinds[] = {". . . . GT 0|0 0|0", "T . . . GT 0|1 0|0",
                                        "T . . . GT 1|1 .|0", "T,G . . . GT 0|1 2|0",
                                        "T . q . GT 0|1 0|0"};
    static const char *records[NUM_RECORDS];
    spoor_random random = spoor_random_stream(2, 0);
    for (int index = 0, position = 1; index < NUM_RECORDS; index++) {
        const bool is_invariant = spoor_random_uniform(&random) < 0.7;
        records[index] = test_format("1 %d . A %s 0|0\n", position,
                                     kinds[is_invariant ? 0 : 1 + spoor_random_below(&random, 4)]);
        position += is_invariant || spoor_random_uniform(&random) < 0.8;
        position += is_invariant && spoor_random_uniform(&random) < 0.1;
    }
    write_in_order("sorted.vcf", records);
    for (size_t first = 0; first < NUM_RECORDS; first += 150) {
        spoor_random_shuffle(&random, records + first, 150, sizeof(*records));
    }
    write_in_order("stacks.vcf", records);
    test_write("out.bed", "1\t100\t130\n1\t200\t205\n");
    for (int threads = 1; threads <= 3; threads += 2) {
        spoor_parallel_set_width(threads);
        const test_reading *sorted = test_input("@sorted.vcf --exclude @out.bed");
        const test_reading *late = test_input("@stacks.vcf --exclude @out.bed");
        assert_string_equal(test_sites(late->contigs, 0), test_sites(sorted->contigs, 0));
        assert_string_equal(test_intervals(&late->contigs->callable),
                            test_intervals(&sorted->contigs->callable));
        assert_int_equal(late->contigs->num_multiallelic, sorted->contigs->num_multiallelic);
        assert_true(test_fate(late, "at a repeated position") > 20);
        assert_int_equal(test_fate(late, "at a repeated position"),
                         test_fate(sorted, "at a repeated position"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_cases_give_their_right_values),
        cmocka_unit_test(test_refusals_name_their_cause),
        cmocka_unit_test(test_diploids_with_even_reads_are_no_pools),
        cmocka_unit_test(test_rad_loci),
        cmocka_unit_test(test_calls_without_reads_are_missing),
        cmocka_unit_test(test_calls_that_fail_ft_are_missing),
        cmocka_unit_test(test_reference_blocks),
        cmocka_unit_test(test_snps_within_long_alleles),
        cmocka_unit_test(test_every_way_to_say_that_phase_is_in_blocks),
        cmocka_unit_test(test_records_a_little_out_of_order_give_the_sorted_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
