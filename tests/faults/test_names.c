/* Whatever a sample, contig, population or gene is called, it stays text and stays itself. */
#include <string.h>

#include "support/command.h"

#define TINY "$DATA/tiny.vcf"

static void rename_contig(const char *name)
{
    assert_int_equal(test_shell("sed '/^##contig/d; s/^1\t/%s\t/' " TINY " >a.vcf", name).status,
                     0);
}

static void test_no_table_starts_a_field_with_a_formula(void **state)
{
    (void) state;
    static const char *const commands[] = {
        "stats a.vcf --pops pops",
        "ihs a.vcf --trunc-ok",
        "bmap a.bed --dfe fixed:-0.01",
        "arg infer a.vcf --pops pops -o a.trees && spoor arg thread a.trees a.vcf --grid 2",
        "sim -n 2 --ne 10 -r =A1:1-900 -s 0.5 -o b.vcf --save-trajectories t.tsv && cat t.tsv",
        "scan a.vcf --pops pops --genes a.gff -o scan && cat scan/*.tsv scan/details/*",
    };
    rename_contig("=A1");
    test_write("pops", "pop0_1 @P\npop0_2 @P\npop0_3 @P\npop0_4 -Q\npop0_5 -Q\npop0_6 -Q\n");
    test_write("a.bed", "=A1 1 500\n");
    test_write("a.gff", "=A1\t.\tgene\t1\t20000\t.\t+\t.\tID=g;Name=%22=B2%22%09=C3%0A=D4\n");
    for (size_t index = 0; index < SPOOR_COUNT(commands); index++) {
        const test_outcome outcome = test_shell("{ spoor %s; } >tables", commands[index]);
        assert_int_equal(outcome.status, 0);
        assert_contains(test_read(test_scratch("tables")), "'=A1\t");
        assert_string_equal(test_shell("tr '\\t' '\\n' <tables | grep '^[=@\"]\\|^-Q'").out, "");
    }
}

static void test_a_guarded_name_is_read_back(void **state)
{
    (void) state;
    rename_contig("=A1");
    const spoor_table *table = test_table(
        "spoor clr a.vcf --grid 3 | cut -f 1,2 >at.tsv && spoor omega a.vcf --at at.tsv");
    assert_int_equal(table->num_rows, 3);
    assert_string_equal(test_text(table, 0, "chrom"), "=A1");
    rename_contig("'\\''=A1");
    assert_string_equal(test_text(test_table("spoor stats a.vcf"), 0, "chrom"), "'=A1");
}

static void test_a_track_has_four_columns_and_a_name_that_fits(void **state)
{
    (void) state;
    rename_contig("my contig");
    const test_outcome outcome =
        test_shell("seq -f \"pop0_%%g $(printf '%%090d' 0 | tr 0 /)\" 6 >pops && "
                   "spoor scan a.vcf --pops pops --methods pi -o long && cat long/tracks/*.pi.*");
    assert_contains(outcome.out, "\nmy_contig\t0\t");
}

static void test_json_keeps_names_that_are_not_utf8(void **state)
{
    (void) state;
    rename_contig("caf\xe9");
    const spoor_table *table =
        test_table("spoor arg infer a.vcf -o a.trees && spoor stats a.trees");
    assert_string_equal(test_text(table, 0, "chrom"), "caf%E9");
    const test_outcome outcome =
        test_shell("seq -f 'pop0_%%g Z\xfcrich\"\\' 6 >pops && "
                   "spoor scan a.vcf --pops pops --methods pi -o latin && cat latin/run.json");
    assert_contains(outcome.out, "\"population\": \"Z%FCrich\\\"\\\\\"");
}

static void test_a_name_cannot_break_a_vcf_header(void **state)
{
    (void) state;
    assert_refused(test_shell("spoor sim -n 2 --ne 10 -r 'a>b:1-900'"), 2, "name");
    const test_outcome outcome = test_shell("printf '1 0 900\\n' >'a\nb.bed' && "
                                            "spoor sim -n 2 --ne 10 --length 900 --mask a?b.bed");
    assert_contains(outcome.out, "a b.bed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_table_starts_a_field_with_a_formula),
        cmocka_unit_test(test_a_guarded_name_is_read_back),
        cmocka_unit_test(test_a_track_has_four_columns_and_a_name_that_fits),
        cmocka_unit_test(test_json_keeps_names_that_are_not_utf8),
        cmocka_unit_test(test_a_name_cannot_break_a_vcf_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
