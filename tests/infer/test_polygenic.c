#include "base/random.h"
#include "infer/polygenic/matching.h"
#include "support/command.h"
#include "trees/polygenic/dfe.h"
#include "trees/polygenic/trait_tests.h"

/* Edge and Coop's formulas, worked with the true counts of lineages. */
static void estimators_match_a_worked_example(void **state)
{
    (void) state;
    const spoor_allele_tree tree = {{(double[]){0.005, 0.012, 0.025, 0.045, 0.2}, 5},
                                    {(double[]){0.015, 0.05, 0.12, 0.31, 0.9}, 5}};
    const double times[] = {0, 0.01, 0.02, 0.03, 0.04, 0.06, 0.1, 0.15, 0.25};
    const size_t places[] = {0, 1, 2, 4, 7};
    const double expected[][SPOOR_NUM_ESTIMATORS] = {{5.0 / 11, 5.0 / 11, 5.0 / 11},
                                                     {0.4, 0.157303, 0.240272},
                                                     {0.375, 0.100257, 0.147698},
                                                     {0.285714, 0.054054, 0.127917},
                                                     {0, 0, 0}};
    for (size_t row = 0; row < SPOOR_COUNT(places); row++) {
        for (int estimator = 0; estimator < SPOOR_NUM_ESTIMATORS; estimator++) {
            const spoor_past_frequency past = spoor_frequency_at(
                &tree, (spoor_estimator) estimator, times, SPOOR_COUNT(times), places[row]);
            const double p = past.frequency;
            assert_close(p, expected[row][estimator], 0, 1e-6);
            if (row > 0 && estimator == SPOOR_BY_WAITING_TIME) {
                assert_close(past.variance, 2 * pow(p * (1 - p), 2), 1e-9, 0);
            }
        }
    }
}

static void tx_matches_a_worked_example(void **state)
{
    (void) state;
    const spoor_trait_locus loci[] = {{1, {{0.5, 0.45, 0.41}}},
                                      {-0.5, {{0.3, 0.32, 0.35}}},
                                      {2, {{0.8, 0.7, 0.66}}},
                                      {0.3, {{0.6, 0.61, 0.5}}}};
    spoor_trait_results verdict;
    spoor_error error;
    assert_ok(spoor_test_trait(loci, SPOOR_COUNT(loci), 2, 99, 1, &verdict, &error));
    assert_close(verdict.tests[0].statistic, 5.868626, 1e-6, 0);
}

static void p_values_are_uniform_when_effects_lean_one_way(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(1, 0);
    int low[SPOOR_NUM_TRAIT_TESTS] = {0};
    for (uint64_t trait = 0; trait < 400; trait++) {
        spoor_trait_locus loci[20] = {0};
        for (spoor_trait_locus *locus = loci; locus < loci + SPOOR_COUNT(loci); locus++) {
            *locus = (spoor_trait_locus){0.5 + spoor_random_normal(&random),
                                         .tip_contrast = 1 + spoor_random_normal(&random),
                                         1 + spoor_random_normal(&random), -1};
            for (int estimator = 0; estimator < SPOOR_NUM_ESTIMATORS; estimator++) {
                locus->frequency[estimator][0] = 0.5;
                locus->frequency[estimator][1] = 0.5 * spoor_random_uniform(&random);
            }
        }
        spoor_trait_results verdict;
        spoor_error error;
        assert_ok(spoor_test_trait(loci, SPOOR_COUNT(loci), 1, 39, trait, &verdict, &error));
        for (int test = 0; test < SPOOR_NUM_TRAIT_TESTS; test++) {
            low[test] += verdict.tests[test].p_value <= 0.25;
        }
    }
    for (int test = 0; test < SPOOR_NUM_TRAIT_TESTS; test++) {
        assert_in_range(low[test], 70, 130);
    }
}

static void effects_follow_the_derived_allele(void **state)
{
    (void) state;
    static const struct {
        const char *gwas, *site; /* Effect then other; ancestral then derived. */
        bool same_strand;
        double effect;
    } cases[] = {{"GA", "AG", false, 1},   {"AG", "AG", false, -1}, {"CT", "AG", false, 1},
                 {"TC", "AG", false, -1},  {"CT", "AG", true, NAN}, {"AT", "AT", false, NAN},
                 {"AT", "AT", true, -1},   {"G", "AG", false, 1},   {"C", "AG", false, NAN},
                 {"GC", "AG", false, NAN}, {"G*", "AG", false, NAN}};
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        const spoor_gwas_row row = {.effect_allele = cases[index].gwas[0], cases[index].gwas[1], 1};
        const spoor_alleles alleles = {cases[index].site[0], cases[index].site[1]};
        const char *obstacle = NULL;
        assert_close(spoor_derived_effect(&row, alleles, cases[index].same_strand, &obstacle),
                     cases[index].effect, 0, 0);
        assert_int_equal(obstacle != NULL, isnan(cases[index].effect) != 0);
    }
}

/* Each locus has risen in proportion to its effect, on a trait with a gradient of 0.025. */
static void a_rising_trait_is_found(void **state)
{
    (void) state;
    const spoor_table *truth =
        test_table("spoor sim -q -n 25 --ne 2000 --length 100kb --mutation-rate 5e-8 --replicates "
                   "40 -s uniform:0:0.05 --final-frequency uniform:0.4:0.8 -o loci.vcf");
    spoor_text text = {0};
    spoor_text_add(&text, "A title\r\nCHR;BP;A1;A2;BETA\r\n1;7;A;C;0.1\r\n");
    for (size_t row = 0; row < truth->num_rows; row++) {
        const double effect = 20 * test_number(truth, row, "s");
        spoor_text_printf(&text, "chr%zu;50000;%s;%g\r\n", row + 1, row % 2 ? "t;a" : "A;T",
                          row % 2 ? effect : -effect);
    }
    test_write("gwas.csv", text.data);
    spoor_text_free(&text);
    const char *command = "spoor polygenic loci.vcf --effects gwas.csv --ne 2000 --mutation-rate "
                          "5e-8 --cutoff 300 --permutations 999 %s";
    assert_refused(test_shell(command, ""), 1, "40 ambiguous");
    const spoor_table *table = test_table(
        command, "--same-strand --trajectory score.tsv --snps snps.tsv --plot score.svg");
    assert_true(test_number(table, SPOOR_BY_LINEAGES_REMAINING, "low") > 0);
    assert_true(test_number(table, SPOOR_TRAIT_GRADIENT, "statistic") > 2);
    assert_close(test_number(table, SPOOR_TRAIT_GRADIENT, "estimate"), 0.025, 0.7, 0);
    const spoor_table *snps = test_read_table(test_scratch("snps.tsv"));
    assert_string_equal(test_text(snps, 0, "status"), "absent");
    double score = 0;
    for (size_t row = 1; row < snps->num_rows; row++) {
        score += 2 * test_number(snps, row, "freq") * 20 * test_number(truth, row - 1, "s");
    }
    assert_close(test_number(test_read_table(test_scratch("score.tsv")), 0, "mean"), score, 1e-4,
                 0);
    assert_contains(test_read(test_scratch("score.svg")), "Waiting time");
    test_write("gwas.csv", "chrom pos effect_allele or\n1 5 A -2\n");
    assert_refused(test_shell(command, ""), 1, "gwas.csv:2");
}

/* Ages are log-normal, and selection lowers them the more the commoner the allele. The real alleles
 * are all older and more varied than the simulated, as under a wrong history. */
static void the_strong_share_is_found_under_a_wrong_history(void **state)
{
    (void) state;
    enum {
        LOCI = 3000
    };
    static spoor_dated_allele items[SPOOR_NUM_DFE_KINDS][LOCI];
    spoor_random random = spoor_random_stream(1, 0);
    for (int tenths = 0; tenths <= 8; tenths += 4) {
        spoor_dated_alleles alleles[SPOOR_NUM_DFE_KINDS];
        for (int kind = 0; kind < SPOOR_NUM_DFE_KINDS; kind++) {
            alleles[kind] = (spoor_dated_alleles){items[kind], LOCI};
            for (size_t locus = 0; locus < LOCI; locus++) {
                const double odds = 3.0 * (double) locus / LOCI - 3;
                const bool is_strong = kind == SPOOR_DFE_STRONG ||
                                       (kind == SPOOR_DFE_TRAIT && (int) locus % 10 < tenths);
                const double age = spoor_random_normal(&random) - is_strong * (1.4 + odds / 4);
                items[kind][locus] = (spoor_dated_allele){
                    locus, odds, odds + (kind <= SPOOR_DFE_CONTROL ? 1 + 2 * age : age)};
            }
        }
        spoor_error error;
        spoor_strong_share shares[2];
        assert_ok(spoor_fit_trait_dfe(alleles, 1, shares, &error));
        assert_close(shares[0].estimate, tenths / 10.0, 0, 0.1);
        assert_close(shares[0].high - shares[0].estimate, 0.06, 0, tenths > 0 ? 0.03 : 0.06);
        assert_true(shares[1].z < -10);
    }
}

static void swept_loci_are_strongly_selected_and_their_controls_less(void **state)
{
    (void) state;
    const spoor_table *rows = test_table(
        "spoor sim -q -n 15 --ne 1000 --length 100kb --mutation-rate 1.5e-7 --recombination-rate "
        "2e-7 --replicates 60 -s 0.02 --final-frequency 0.3 --alleles AG -o dfe.vcf >/dev/null && "
        "{ echo chrom pos effect_allele beta; seq -f '%%g 50000 G 1' 60; seq -f 'x%%g 1 G 1' 440; "
        "} "
        ">dfe.tsv && spoor polygenic dfe.vcf --effects dfe.tsv --dfe --ne 1000 --mutation-rate "
        "1.5e-7 --recombination-rate 2e-7 --cutoff 20 --permutations 99 | grep -e test -e _10");
    assert_string_equal(test_text(rows, 0, "test"), "dfe_over_10");
    assert_true(test_number(rows, 0, "estimate") > 0.6);
    assert_true(test_number(rows, 1, "estimate") < 0.3);
}

/* The first half of the sample is of one deme. Stratified effects follow the demes' difference. */
static void stratified_effects_are_noticed(void **state)
{
    (void) state;
    const char *command =
        "awk 'BEGIN {print \"chrom pos effect_allele beta\"} !/^#/ && NR %% 40 == 0 {d = 0; "
        "for (i = 10; i <= NF; i++) d += gsub(1, 1, $i) * (i < 25 ? 1 : -1); "
        "print $1, $2, \"G\", sin(NR) + %g * d}' two.vcf >two.tsv && "
        "spoor polygenic two.vcf --effects two.tsv --ne 2000 --cutoff 20 --permutations 99 "
        "2>two.log | grep -e test -e stratification";
    test_write("two.yaml",
               "{time_units: generations, defaults: {epoch: {start_size: 1000}}, demes: "
               "[{name: A}, {name: B, ancestors: [A], start_time: 200}]}");
    test_table("spoor sim -q --demes two.yaml -n A:15,B:15 --length 300kb --replicates 20 "
               "--mutation-rate 6e-8 --recombination-rate 6e-8 --alleles AG -o two.vcf");
    assert_true(test_number(test_table(command, 0.0), 0, "p_value") > 0.05);
    assert_true(test_number(test_table(command, 0.1), 0, "p_value") < 0.001);
    assert_contains(test_read(test_scratch("two.log")), "follow the sample's PC1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimators_match_a_worked_example),
        cmocka_unit_test(tx_matches_a_worked_example),
        cmocka_unit_test(p_values_are_uniform_when_effects_lean_one_way),
        cmocka_unit_test(effects_follow_the_derived_allele),
        cmocka_unit_test(a_rising_trait_is_found),
        cmocka_unit_test(the_strong_share_is_found_under_a_wrong_history),
        cmocka_unit_test(swept_loci_are_strongly_selected_and_their_controls_less),
        cmocka_unit_test(stratified_effects_are_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
