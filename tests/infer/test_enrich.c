#include <math.h>
#include <string.h>

#include <gsl/gsl_cdf.h>

#include "base/random.h"
#include "base/text.h"
#include "infer/enrich/null_counts.h"
#include "support/command.h"

static size_t row_of(const spoor_table *table, const char *set)
{
    size_t row = 0;
    while (row < table->num_rows && strcmp(test_text(table, row, "set"), set) != 0) {
        row++;
    }
    assert_true(row < table->num_rows);
    return row;
}

/* A gene of 10 kb in every 100 kb of 100 Mb, whose first tenth is cold. Forty regions lie there,
 * each on a gene. The set `hit` is those genes, `cold` the tenth's, and `one` a gene of a region.
 */
static int write_genome(void **state)
{
    (void) state;
    return test_shell(
               "seq 0 999 | awk '{print \"1\\t.\\tgene\\t\" $1 * 1e5 + 1 \"\\t\" $1 * 1e5 + 1e4 "
               "\"\\t.\\t+\\t.\\tID=gene:ENSG\" $1 \".7;Name=G\" $1}' >a.gff3 && "
               "seq 1 2 79 | awk '{print \"chr1\", $1 * 1e5, $1 * 1e5 + 2e4}' >a.bed && "
               "printf 'pos chr cM\\n1 1 0\\n10000000 1 1\\n100000000 1 91\\n' >a.map && "
               "{ printf 'hit\\t\\t'; seq -s '\t' -f G%%g 1 2 79; printf 'cold\\tna\\t'; "
               "seq -s '\t' -f G%%g 0 99; printf 'warm\\tna\\t'; seq -s '\t' -f G%%g 100 999; "
               "printf 'one\\tna\\tG1\\tG1\\tunknown\\nabsent\\tna\\tunknown\\n'; } >a.gmt")
        .status;
}

#define ENRICH "spoor enrich a.bed --genes a.gff3 --draws 999 "

static void the_map_explains_a_cold_set_and_leaves_a_true_one(void **state)
{
    (void) state;
    const test_outcome blind = test_shell(ENRICH "--sets a.gmt -o blind.tsv");
    assert_contains(blind.err, "without --map");
    assert_contains(blind.err, "negative control");
    const spoor_table *rows = test_read_table(test_scratch("blind.tsv"));
    assert_true(test_number(rows, row_of(rows, "cold"), "q_value") < 1e-6);

    rows = test_table(ENRICH "--sets a.gmt --map a.map");
    assert_int_equal(rows->num_rows, 4);
    assert_true(test_number(rows, row_of(rows, "cold"), "p_value") > 0.5);
    assert_string_equal(test_text(rows, 0, "set"), "hit");
    assert_close(test_number(rows, 0, "observed"), 40, 0, 0);
    assert_close(test_number(rows, 0, "expected"), 16, 0.1, 0);
    assert_true(test_number(rows, 0, "q_value") < 1e-6);
    assert_true(test_number(rows, 0, "control_p_value") > 0.001);
    assert_string_equal(test_text(rows, row_of(rows, "one"), "hits"), "G1");
    assert_close(test_number(rows, row_of(rows, "one"), "genes"), 1, 0, 0);
}

static void a_cluster_and_close_regions_count_once(void **state)
{
    (void) state;
    test_write("near.bed", "1 100000 450000\n1 500000 950000\n1 50000000 50400000\n");
    const char *command = "spoor enrich near.bed --genes a.gff3 --sets a.gmt --draws 99 %s";
    const spoor_table *rows = test_table(command, "");
    assert_close(test_number(rows, row_of(rows, "cold"), "observed"), 1, 0, 0);
    assert_close(test_number(rows, 0, "regions"), 2, 0, 0);
    rows = test_table(command, "--merge 0");
    assert_close(test_number(rows, row_of(rows, "cold"), "observed"), 2, 0, 0);
}

/* A region of 20 kb touches a feature of 10 Mb from a tenth of the mask. */
static void features_are_touched_in_proportion(void **state)
{
    (void) state;
    test_write("features.bed", "1 40000000 50000000\n");
    test_write("mask.bed", "1 0 100000000\n");
    const spoor_table *rows = test_table("spoor enrich a.bed --sets features.bed --mask mask.bed");
    assert_string_equal(test_text(rows, 0, "set"), "features");
    assert_close(test_number(rows, 0, "expected"), 4, 0.03, 0);
    assert_close(test_number(rows, 0, "p_value"), pow(0.9, 40), 0.25, 0);
}

static void sets_as_people_save_them_give_the_same_rows(void **state)
{
    (void) state;
    const char *command = "%s <a.gmt >b.gmt; " ENRICH "--sets b.gmt -t %d";
    const char *expected = test_shell(command, "cat", 1).out;
    assert_contains(expected, "\nhit\t40\t40\t40\t");
    static const char *const changes[] = {"tr '\\t' ';'", "sed 's/G/g/g; s/$/\\t\\r/; 1i My sets'",
                                          "sed 's/G/ENSG/g'", "sed 's/G[0-9]*/&,1.0/g'"};
    for (size_t index = 0; index < SPOOR_COUNT(changes); index++) {
        assert_string_equal(test_shell(command, changes[index], 3).out, expected);
    }
}

static void bad_sets_and_regions_are_refused(void **state)
{
    (void) state;
    static const char *const cases[][2] = {
        {"a\t\tG1\na\t\tG2\n", "b.gmt:2: a second row for 'a'"},
        {"a\tG1\nb\tG2\n", "a name, a description and then the genes"},
        {"a\tG1\tG2\nb\tG3\tG4\n", "genes in its second column"},
        {"a\t\t7157\n", "it has '7157' where that has 'G0'"},
        {"\t\tG1\n", "b.gmt:1: the set's name is missing"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        test_write("b.gmt", cases[index][0]);
        assert_refused(test_shell(ENRICH "--sets b.gmt"), 1, cases[index][1]);
    }
    assert_refused(test_shell("spoor enrich a.bed --sets a.gmt --mask a.bed"), 2, "--genes");
    assert_refused(test_shell("echo 2 5 9 >b.bed; spoor enrich b.bed --genes a.gff3 --sets a.gmt"),
                   1, "shares no contig");
    assert_refused(test_shell("spoor enrich a.map --genes a.gff3 --sets a.gmt"), 1, "a.map");
}

static void a_scan_tests_its_sets_as_enrich_does(void **state)
{
    (void) state;
    assert_int_equal(
        test_shell("spoor sim -n 8 --ne 1e4 --length 20Mb --map a.map -o a.bcf && spoor "
                   "scan a.bcf --map a.map --methods pi --ranks-only --genes a.gff3 "
                   "--sets a.gmt -o scan")
            .status,
        0);
    const test_outcome again =
        test_shell("spoor enrich scan/regions.tsv --genes a.gff3 --sets a.gmt");
    assert_contains(again.err, "not significant");
    assert_null(strstr(again.err, "without --map"));
    assert_string_equal(again.out, test_read(test_scratch("scan/details/sets.tsv")));
    assert_contains(test_shell("spoor plot scan -o b.html && cat b.html").out,
                    "Of 4 sets, none stands out");
    assert_refused(test_shell("spoor scan a.bcf --sets a.gmt -o scan"), 2, "--genes");
}

/* Counts are binomial, and a tenth of the sets have twice the chance. */
static void p_values_are_those_of_theory_and_q_values_hold(void **state)
{
    (void) state;
    enum {
        SETS = 1000,
        REGIONS = 100
    };
    static int32_t counts[SETS];
    static double p_values[SETS], q_values[SETS];
    spoor_random random = spoor_random_stream(1, 0);
    spoor_null_counts null = {0};
    for (int draw = 0; draw <= 1000; draw++) {
        for (int set = 0; set < SETS; set++) {
            counts[set] = 0;
            for (int region = 0; region < REGIONS; region++) {
                counts[set] +=
                    spoor_random_uniform(&random) < (draw == 1000 && set < 100 ? 0.4 : 0.2);
            }
        }
        null = draw == 0 ? spoor_null_counts_start(SETS, REGIONS, counts, test_arena()) : null;
        spoor_null_counts_add(&null, counts, draw < 1000);
    }
    assert_true(spoor_null_counts_judge(&null, counts, p_values, q_values));
    int found[2] = {0}, nominal = 0;
    for (int set = 0; set < SETS; set++) {
        found[set >= 100] += q_values[set] <= 0.1;
        nominal += set >= 100 && p_values[set] < 0.05;
        const unsigned count = (unsigned) counts[set];
        const double upper =
            gsl_cdf_binomial_Q(count - 1, 0.2, REGIONS) + gsl_cdf_binomial_Q(count, 0.2, REGIONS);
        assert_close(log(p_values[set]), log(fmin(upper, 2 - upper)), 0.1, 0.8);
    }
    assert_in_range(found[0], 90, 100);
    assert_in_range(found[1], 3, 20);
    assert_in_range(nominal, 28, 62);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_explains_a_cold_set_and_leaves_a_true_one),
        cmocka_unit_test(a_cluster_and_close_regions_count_once),
        cmocka_unit_test(features_are_touched_in_proportion),
        cmocka_unit_test(sets_as_people_save_them_give_the_same_rows),
        cmocka_unit_test(bad_sets_and_regions_are_refused),
        cmocka_unit_test(a_scan_tests_its_sets_as_enrich_does),
        cmocka_unit_test(p_values_are_those_of_theory_and_q_values_hold),
    };
    return cmocka_run_group_tests(tests, write_genome, NULL);
}
