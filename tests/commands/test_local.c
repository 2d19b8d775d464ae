/* `scan` of several populations. */
#include <stdlib.h>
#include <string.h>

#include "support/command.h"

#define QUICK "--effort 0.2 -q"

/* Eight neutral megabases in NAME.vcf, with the populations in NAME.pops. */
static void simulate(const char *name, const char *demes, const char *samples)
{
    test_write(test_format("%s.yaml", name), test_format("time_units: generations\n%s", demes));
    assert_int_equal(
        test_shell("set -e; spoor sim --demes %1$s.yaml %2$s --length 1Mb --replicates 8 --seed 3 "
                   "-o %1$s.vcf; grep -m1 ^#CHROM %1$s.vcf | cut -f10- | tr '\\t' '\\n' |"
                   "sed 's/\\(.*\\)_.*/& \\1/' >%1$s.pops",
                   name, samples)
            .status,
        0);
}

static void simulate_pair(const char *name, int split)
{
    simulate(name,
             test_format("demes:\n- {name: root, epochs: [{start_size: 10000, end_time: %d}]}\n"
                         "- {name: A, ancestors: [root], epochs: [{start_size: 10000}]}\n"
                         "- {name: B, ancestors: [root], epochs: [{start_size: 10000}]}\n",
                         split),
             "-n A:15 -n B:15");
}

static int make_genomes(void **state)
{
    (void) state;
    simulate_pair("pair", 1500);
    simulate("line",
             "defaults: {epoch: {start_size: 2500}}\n"
             "demes: [{name: A}, {name: B}, {name: C}, {name: D}]\n"
             "migrations: [{demes: [A, B], rate: 0.003}, {demes: [B, C], rate: 0.003},"
             " {demes: [C, D], rate: 0.003}]\n",
             "-n A:10 -n B:10 -n C:10 -n D:10");
    return test_shell("spoor sim --demes pair.yaml -n A:15 -n B:15 -r swept:1-1000000 -s 0.05 "
                      "--final-frequency 0.85 --selected-deme B --seed 3 -o swept.vcf")
        .status;
}

static const spoor_table *scan(const char *arguments)
{
    return test_table("spoor scan %s -o out && cat out/regions.tsv", arguments);
}

static size_t first_of(const spoor_table *regions, const char *column, const char *value)
{
    size_t row = 0;
    for (; row < regions->num_rows; row++) {
        const char *text = test_text(regions, row, column);
        if (text != NULL && strcmp(text, value) == 0) {
            return row;
        }
    }
    fail_msg("no region has the %s %s", column, value);
    return row;
}

static void test_a_neutral_pair_is_judged_and_not_called(void **state)
{
    (void) state;
    const spoor_table *regions = scan("pair.vcf --pops pair.pops --pop A --vs B " QUICK);
    assert_string_equal(test_text(regions, 0, "significant"), "no");
    assert_string_equal(
        test_text(regions, first_of(regions, "population", "A vs B"), "significant"), "no");
    /* The fitted history can be stated in its turn. */
    assert_int_equal(test_shell("cp out/null-2.yaml fitted.yaml").status, 0);
    scan("pair.vcf --pops pair.pops --pop A --vs B --demes fitted.yaml " QUICK);
    assert_contains(test_read(test_scratch("out/null-2.yaml")), "as stated");
}

static void test_a_local_sweep_is_found_whichever_way_round(void **state)
{
    (void) state;
    double p_values[2];
    for (int way = 0; way < 2; way++) {
        const spoor_table *regions = scan(test_format(
            "pair.vcf swept.vcf --pops pair.pops --pop %c --vs %c " QUICK, "AB"[way], "BA"[way]));
        const size_t row = first_of(regions, "type", "differentiation");
        assert_string_equal(test_text(regions, row, "chrom"), "swept");
        assert_close(test_number(regions, row, "peak"), 5e5, 0, 1e5);
        assert_string_equal(test_text(regions, row, "selected_in"), "B");
        assert_string_equal(test_text(regions, row, "significant"), "yes");
        p_values[way] = test_number(regions, row, "p_value");
        const size_t own = first_of(regions, "population", way == 0 ? "A" : "B");
        assert_string_equal(test_text(regions, own, "significant"), way == 0 ? "no" : "yes");
    }
    assert_close(p_values[0], p_values[1], 1e-6, 0);
}

static void test_groups_are_found_and_compared_without_labels(void **state)
{
    (void) state;
    const spoor_table *regions = scan("pair.vcf swept.vcf " QUICK);
    const size_t row = first_of(regions, "type", "differentiation");
    assert_string_equal(test_text(regions, row, "chrom"), "swept");
    assert_string_equal(test_text(regions, row, "significant"), "yes");
    assert_contains(test_read(test_scratch("out/details/samples.tsv")),
                    test_format("B_1\t%s\t", test_text(regions, row, "selected_in")));
    const char *report = test_read(test_scratch("out/report.html"));
    assert_contains(report, "<li>60 haplotypes</li>");
    assert_contains(report, "<dt>Selected in</dt><dd><b>group_");
    scan("pair.vcf --pops pair.pops --ranks-only");
    assert_contains(test_read(test_scratch("out/report.html")), "60 haplotypes of A and B");
}

static void test_common_fixed_differences_are_declined(void **state)
{
    (void) state;
    simulate_pair("far", 30000);
    const test_outcome outcome =
        test_shell("spoor scan far.vcf --pops far.pops --pop A --vs B --effort 0.2 -o out");
    assert_contains(outcome.err, "no verdict for A vs B: Neutral simulations often give fixed");
    /* Nearer the limit, a longer trial still spares the null. */
    simulate_pair("far", 8000);
    assert_contains(
        test_shell("spoor scan far.vcf --pops far.pops --pop A --vs B --effort 0.2 -o out").err,
        "no verdict for A vs B: Neutral simulations often give fixed");
    assert_contains(test_read(test_scratch("out/run.json")), "\"simulated_bases\": 0,");
}

/* Make one SNP of line.vcf fixed for ALT in B and D, and absent elsewhere. */
static void plant(const char *name, const char *uncalled)
{
    test_shell("awk -v OFS='\\t' '$1 == 3 && $2 > 500000 && !done++ { for (i = 10; i <= NF; i++)"
               "$i = %s ? \".|.\" : int(i / 10) %% 2 ? \"0|0\" : \"1|1\" } 1' line.vcf >%s",
               uncalled, name);
}

static void test_an_allele_that_follows_a_variable_is_called_for_it_alone(void **state)
{
    (void) state;
    plant("planted.vcf", "0");
    test_write("env.csv",
               "Climate\r\n\r\npop;rain;east\r\nA;1,5;1\r\nB;9,5;2\r\nC;1;3\r\nD;9;4\r\n");
    const spoor_table *regions = scan("planted.vcf --pops line.pops --env env.csv " QUICK);
    const size_t row = first_of(regions, "population", "env:rain");
    assert_string_equal(test_text(regions, row, "chrom"), "3");
    assert_close(test_number(regions, row, "peak"), 5e5, 0, 5000);
    assert_string_equal(test_text(regions, row, "significant"), "yes");
    assert_string_equal(test_text(regions, row, "flags"), "single_snp");
    assert_string_equal(
        test_text(regions, first_of(regions, "population", "env:east"), "significant"), "no");
    assert_contains(test_read(test_scratch("out/null-5.yaml")), "swap migrants");
    assert_int_equal(
        test_shell("set -e; for i in 1 2; do spoor scan planted.vcf --pops line.pops --env env.csv "
                   "" QUICK " -o parts --shard $i/2; done; spoor merge parts.shards;"
                   "cmp out/regions.tsv parts/regions.tsv; cmp out/windows.tsv parts/windows.tsv")
            .status,
        0);
}

static void test_a_snp_with_few_calls_does_not_stand_out(void **state)
{
    (void) state;
    plant("sparse.vcf", "i % 10");
    const spoor_table *regions = scan("sparse.vcf --pops line.pops --ranks-only");
    for (size_t row = 0; row < regions->num_rows; row++) {
        assert_true(test_number(regions, row, "score") < 9);
    }
}

static const char *windows_with(const char *table)
{
    test_write("env.txt", table);
    return test_shell("spoor scan line.vcf -r 1 --pops line.pops --env env.txt --ranks-only -o e &&"
                      "grep env:rain e/windows.tsv")
        .out;
}

static void test_variables_are_read_as_people_save_them(void **state)
{
    (void) state;
    const char *clean = windows_with("population\train\nA\t1\nB\t5\nC\tNA\nD\t2\n");
    assert_contains(clean, "env:rain");
    const char *const others[] = {
        "\"\",\"rain\"\n\"A\",1\n\"B\",5\n\"C\",NA\n\"D\",2\n",
        "\"rain\"\n\"A\" 1\n\"B\" 5\n\"C\" NA\n\"D\" 2\n",
        "\"\",\"pop\",\"rain\"\n\"1\",\"A\",1\n\"2\",\"B\",5\n\"3\",\"C\",NA\n\"4\",\"D\",2\n",
        "rain,Pop,Notes\n1,A,dry\n5,B,\nNA,C,lost\n2,D,\n",
        "rain pop\n1 1 A\n2 5 B\n3 NA C\n4 2 D\n",
        "pop,rain\nD,2\nZ,7\nC,\nB,5\nA,1\n",
        "sample rain\nA_1 0\nA_2 2\nB_3 5\nC_1 NA\nD_9 2\n",
    };
    for (size_t index = 0; index < SPOOR_COUNT(others); index++) {
        assert_string_equal(windows_with(others[index]), clean);
    }
}

static void test_bad_variables_are_refused_with_their_cause(void **state)
{
    (void) state;
    const char *const cases[][2] = {
        {"pop rain\nA 1\nB wet\nC 1\nD 2\n", "env.txt:3:"},
        {"pop rain\nA 1\nB 2\nC 1\n", "no row of numbers for D"},
        {"pop rain\nA 1\nB 2\nA 3\n", "env.txt:4: A was given another rain"},
        {"pop rain\nA 1\nB 1\nC 1\nD 1\n", "rain is the same in every population"},
        {"pop rain\nA 1\nB 2\nC NA\nD NA\n", "fewer than three"},
        {"pop rain rain\nA 1 2\n", "name each variable once"},
        {"pop rain sun\nA 1 2\nB 2\n", "env.txt:3: expected 3 fields"},
        {"pop soil\nA wet\nB dry\n", "write categories as 0 and 1"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        test_write("env.txt", cases[index][0]);
        assert_refused(test_shell("spoor scan line.vcf -r 1 --pops line.pops --env env.txt -o bad"),
                       1, cases[index][1]);
    }
}

static void test_a_method_that_contrasts_gets_p_values(void **state)
{
    (void) state;
    const spoor_table *regions = test_table(
        "spoor xpnsl pair.vcf swept.vcf --pops pair.pops --pop B --vs A --calibrate " QUICK);
    assert_string_equal(test_text(regions, 0, "chrom"), "swept");
    assert_true(test_number(regions, 0, "p_value") < 0.01);
}

static void test_optix_leads_in_either_order(void **state)
{
    (void) state;
    const char *folder = test_shared("real/heliconius-optix");
    for (int way = 0; way < 2; way++) {
        const spoor_table *regions =
            scan(test_format("%1$s/chr18.vcf.gz --pops %1$s/pops.tsv --ranks-only %2$s", folder,
                             way ? "--pop mel_ama --vs mel_mal" : "--pop mel_mal --vs mel_ama"));
        assert_close(test_number(regions, first_of(regions, "type", "differentiation"), "peak"),
                     1.1e6, 0, 1e5);
    }
}

static void test_lactase_is_put_in_europe(void **state)
{
    (void) state;
    const spoor_table *regions =
        scan(test_format("%1$s/all.300kb.vcf.gz --pops %1$s/samples.tsv", test_shared("real/lct")));
    assert_contains("CEU GBR FIN", test_text(regions, 0, "population"));
    const char *named =
        test_text(regions, first_of(regions, "type", "differentiation"), "selected_in");
    assert_contains(named, "CEU");
    assert_null(strstr(named, "YRI"));
    assert_null(strstr(named, "CHB"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_neutral_pair_is_judged_and_not_called),
        cmocka_unit_test(test_a_local_sweep_is_found_whichever_way_round),
        cmocka_unit_test(test_groups_are_found_and_compared_without_labels),
        cmocka_unit_test(test_common_fixed_differences_are_declined),
        cmocka_unit_test(test_an_allele_that_follows_a_variable_is_called_for_it_alone),
        cmocka_unit_test(test_a_snp_with_few_calls_does_not_stand_out),
        cmocka_unit_test(test_variables_are_read_as_people_save_them),
        cmocka_unit_test(test_bad_variables_are_refused_with_their_cause),
        cmocka_unit_test(test_a_method_that_contrasts_gets_p_values),
        cmocka_unit_test(test_optix_leads_in_either_order),
        cmocka_unit_test(test_lactase_is_put_in_europe),
    };
    return cmocka_run_group_tests(tests, make_genomes, NULL);
}
