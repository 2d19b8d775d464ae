#include "infer/strength/simulated_snp.h"
#include "sim/allele/epochs.h"
#include "support/command.h"
#include "support/simulation.h"

#define SWEEP "--times $DATA/clues/sweep_times.txt --frequency 0.7 "

static void estimates_match_clues2(void **state)
{
    (void) state;
    static const struct {
        const char *arguments;
        size_t row;
        double log_lr, s, tolerance, low, high;
    } cases[] = {
        {SWEEP "--ne 1e4", 0, 96.0681, 0.04829, 1e-4, 0.04144, 0.05513},
        {SWEEP "--ne 1e4 --dominance 0.8", 0, 92.6811, 0.03909, 1e-4, 0.03345, 0.04473},
        {"--times $DATA/clues/neutral_times.txt --frequency 0.25 --ne 1e4", 0, 1.5125, 0.00325,
         1e-4, -0.00041, 0.00692},
        {"--times $DATA/clues/multi_times.txt --frequency 0.7 --ne 1e4", 0, 102.9583, 0.06068, 1e-4,
         0.05026, 0.07111},
        {"--times $DATA/clues/tips_times.txt --frequency 0.6 --ne 2000", 0, 0.8761, 0.00365, 1e-4,
         -0.00176, 0.00905},
        {"--ancient $DATA/clues/ancient_genotypes.txt --ancient $DATA/clues/ancient_haplotypes.txt "
         "--frequency 0.7 --ne 1e4 --cutoff 300",
         0, 59.8017, 0.05023, 1e-4, 0.03717, 0.06330},
        {SWEEP "--coal $DATA/clues/sizes.coal --cutoff 400 --epochs 100 --frequency-bins 450", 0,
         75.5212, 0.04844, 5e-4, 0.03604, 0.06083},
        {SWEEP "--coal $DATA/clues/sizes.coal --cutoff 400 --epochs 100 --frequency-bins 450", 1,
         75.5212, 0.03201, 5e-4, 0.01486, 0.04915},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        const spoor_table *table =
            test_table("spoor clues --cutoff 1000 %s", cases[index].arguments);
        const size_t row = cases[index].row;
        const double slack = 0.15 * (cases[index].high - cases[index].low);
        assert_close(test_number(table, row, "log_lr"), cases[index].log_lr, 0, 0.2);
        assert_close(test_number(table, row, "s"), cases[index].s, 0, cases[index].tolerance);
        assert_close(test_number(table, row, "s_low"), cases[index].low, 0, slack);
        assert_close(test_number(table, row, "s_high"), cases[index].high, 0, slack);
        assert_string_equal(test_text(table, row, "status"), index == 3 ? "collapsed" : "ok");
    }
}

static void the_grid_suits_a_large_population(void **state)
{
    (void) state;
    const char *command = "spoor clues " SWEEP "--ne 2e5 --cutoff 150 %s";
    const spoor_table *usual = test_table(command, "");
    const spoor_table *fine = test_table(command, "--frequency-bins 2000");
    assert_close(test_number(usual, 0, "s"), test_number(fine, 0, "s"), 0.01, 0);
    assert_close(test_number(usual, 0, "log_lr"), test_number(fine, 0, "log_lr"), 0.01, 0);
}

static void odd_times_are_read_and_bad_ones_refused(void **state)
{
    (void) state;
    const char *command = "spoor clues --times t --frequency 0.3 --ne 100 --cutoff 200";
    test_write("t", "50\n10,20,90\n");
    assert_true(test_number(test_table("%s", command), 0, "log_lr") >= 0);
    test_write("t", "10,20,90\n\n");
    assert_true(test_number(test_table("%s", command), 0, "log_lr") >= 0);
    test_write("t", "5;8\n\n20,90\n10,30\n"); /* Every carrier is ancient. */
    assert_true(test_number(test_table("%s", command), 0, "log_lr") >= 0);
    test_write("t", "10,20\n5,x\n");
    assert_refused(test_shell("%s", command), 1, "t:2");
    test_write("t", "10,20\n5,6\n10,20\n5,6,7\n");
    assert_refused(test_shell("%s", command), 1, "t:3");
    test_write("a", "10 0.9 0.5 0.1\n");
    assert_refused(test_shell("spoor clues --ancient a --frequency 0.3 --ne 100"), 1, "a:1");
    assert_refused(test_shell("spoor clues " SWEEP), 2, "--ne");
    assert_refused(test_shell("spoor clues " SWEEP "--ne 100 --epochs 50,20"), 2, "rising");
}

static void a_snp_without_an_answer_says_why(void **state)
{
    (void) state;
    test_write("few.vcf", "##fileformat=VCFv4.2\n##contig=<ID=1,length=9000>\n"
                          "##INFO=<ID=AA,Number=1,Type=String,Description=\"\">\n"
                          "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"
                          "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\n"
                          "1\t1000\trs1\tA\tG\t.\t.\tAA=A\tGT\t1|1\t1|1\t1|1\n"
                          "1\t2000\trs2\tA\tG\t.\t.\tAA=N\tGT\t1|1\t1|0\t0|0\n"
                          "1\t3000\trs3\tA\tG\t.\t.\tAA=A\tGT\t0|1\t0|0\t0|0\n"
                          "1\t4000\trs4\tA\tG\t.\t.\tAA=A\tGT\t0|0\t0|0\t0|0\n");
    const spoor_table *table = test_table(
        "spoor clues few.vcf --ne 1e4 --site RS1 --site chr1:2000 --site 3,000,4000,5000");
    static const char *const reasons[] = {"fixed", "unpolarised", "too_rare", "absent", "absent"};
    assert_int_equal(table->num_rows, SPOOR_COUNT(reasons));
    for (size_t row = 0; row < table->num_rows; row++) {
        assert_close(test_number(table, row, "pos"), 1000.0 * (double) (row + 1), 0, 0);
        assert_string_equal(test_text(table, row, "status"), reasons[row]);
        assert_true(isnan(test_number(table, row, "s")));
    }
}

#define SIMULATE                                                                                 \
    "spoor sim -q -n 20 --ne 2000 --length 100kb --mutation-rate 5e-8 -s 0.1 --final-frequency " \
    "0.7 "

static void a_true_tree_gives_s_and_the_trajectory(void **state)
{
    (void) state;
    const spoor_table *truth = test_table(SIMULATE "-o true.trees");
    const spoor_table *table = test_table("spoor clues true.trees --site 50000 --ne 2000 --cutoff "
                                          "400 --level 0.99 --trajectory path.tsv --plot one.svg");
    assert_true(test_number(table, 0, "s_low") < 0.1 && 0.1 < test_number(table, 0, "s_high"));
    assert_true(test_number(table, 0, "p_value") < 1e-4);
    const spoor_table *path = test_read_table(test_scratch("path.tsv"));
    assert_close(test_number(path, 0, "mean"), test_number(table, 0, "freq"), 0, 0.05);
    assert_true(test_number(path, (size_t) test_number(truth, 0, "origin"), "mean") < 0.05);
    assert_contains(test_read(test_scratch("one.svg")), "Generations ago");
}

#define QUICK "--site 50000 --ne 2000 --cutoff 400 --simulations 60 "

static void assert_covers(const spoor_table *table, size_t row, double s)
{
    assert_string_equal(test_text(table, row, "status"), "ok");
    assert_true(test_number(table, row, "s_low") < s && s < test_number(table, row, "s_high"));
}

static void a_file_of_inferred_trees_is_calibrated_at_its_own_rates(void **state)
{
    (void) state;
    const char *rates = "--mutation-rate 5e-8 --recombination-rate 4e-8";
    test_table(SIMULATE "%s -o seen.vcf", rates);
    const spoor_table *table = test_table("spoor arg infer seen.vcf --ne 2000 %s -o guess.trees && "
                                          "spoor clues guess.trees " QUICK,
                                          rates);
    assert_covers(table, 0, 0.1);
    assert_close(test_number(table, 0, "s"),
                 test_number(test_table("spoor clues seen.vcf " QUICK "%s", rates), 0, "s"), 0.3,
                 0);
    assert_string_equal(test_shell("spoor clues guess.trees " QUICK).out,
                        test_shell("spoor clues guess.trees --recombination-rate 4e-8 " QUICK).out);
    test_write("hot.map", "pos chr cM\n1 1 0\n40000 1 0.01\n100000 1 0.5\n");
    test_shell(
        "spoor arg infer seen.vcf --ne 2000 --mutation-rate 5e-8 --map hot.map -o map.trees");
    assert_close(test_number(test_table("spoor clues map.trees " QUICK), 0, "log_lr"),
                 test_number(test_table("spoor clues map.trees --map hot.map " QUICK), 0, "log_lr"),
                 1e-6, 0);
    assert_string_equal(
        test_text(test_table("spoor clues guess.trees " QUICK "--simulations 0"), 0, "status"),
        "uncalibrated");
    assert_refused(test_shell("spoor clues guess.trees --site rs1 --ne 2000"), 2, "no IDs");
}

static void trees_of_an_unknown_tool_are_not_taken_as_true(void **state)
{
    (void) state;
    test_table(SIMULATE "-o true.trees");
    test_shell("LC_ALL=C sed 's/\"name\":\"spoor\"/\"name\":\"other\"/' true.trees > other.trees");
    const test_outcome known = test_shell("spoor clues true.trees " QUICK);
    const test_outcome unknown = test_shell("spoor clues other.trees " QUICK);
    assert_contains(unknown.err, "--true-trees");
    assert_string_not_equal(unknown.out, known.out);
    assert_string_equal(test_shell("spoor clues other.trees --true-trees " QUICK).out, known.out);
}

static void s_from_genotypes_is_that_of_any_seed(void **state)
{
    (void) state;
    test_table(SIMULATE "-o sweep.vcf");
    const char *command =
        "spoor clues sweep.vcf --mutation-rate 5e-8 " QUICK "--seed %d --plot one.svg";
    const spoor_table *first = test_table(command, 1), *second = test_table(command, 2);
    assert_close(test_number(first, 0, "s"), test_number(second, 0, "s"), 0, 0);
    assert_contains(test_read(test_scratch("one.svg")),
                    test_format("s = %.3g (%.3g to %.3g)", test_number(second, 0, "s"),
                                test_number(second, 0, "s_low"), test_number(second, 0, "s_high")));
}

static const spoor_table *clues_at_a_fixed_snp(const char *selection, const char *options)
{
    test_table("spoor sim -q -n 20 --ne 2000 --length 300kb --mutation-rate 5e-8 %s -o all.vcf",
               selection);
    return test_table("awk -v OFS='\\t' '!/^#/ && $2 > 150000 && !done { line = $0; $2 = 150000; "
                      "for (i = 10; i <= NF; i++) $i = \"1|1\"; print; $0 = line; done = 1 } 1' "
                      "all.vcf > fixed.vcf && spoor clues fixed.vcf --site 150000 --ne 2000 "
                      "--mutation-rate 5e-8 --simulations 60 %s",
                      options);
}

static void a_fixed_snp_gets_s_and_a_test(void **state)
{
    (void) state;
    const spoor_table *swept = clues_at_a_fixed_snp("-s 0.05", "");
    assert_covers(swept, 0, 0.05);
    assert_true(test_number(swept, 0, "p_value") < 0.05);
    assert_true(test_number(clues_at_a_fixed_snp("", ""), 0, "p_value") > 0.05);
    assert_string_equal(test_text(clues_at_a_fixed_snp("", "--dominance 1"), 0, "status"), "fixed");
}

static void each_epoch_is_calibrated(void **state)
{
    (void) state;
    test_table(SIMULATE "-o sweep.vcf");
    const spoor_table *table = test_table("spoor clues sweep.vcf --mutation-rate 5e-8 " QUICK
                                          "--epochs 60 --plot epochs.svg");
    assert_covers(table, 0, 0.1);
    assert_covers(table, 1, 0.1);
    assert_true(test_number(table, 0, "p_value") < 0.05);
}

static void a_trajectory_follows_the_s_of_each_epoch(void **state)
{
    (void) state;
    spoor_scenario scenario = test_scenario(test_constant_history(1e6), 10, 1000);
    scenario.selection.final_frequency = 0.5;
    const spoor_selection_epochs epochs = {3, (double[]){0, 100, 150}, (double[]){0.04, 0, 0.1}};
    spoor_random random = spoor_random_stream(1, 0);
    spoor_trajectory path = {0};
    spoor_error error;
    assert_ok(spoor_draw_epoch_trajectory(scenario.demography, scenario.selection, epochs, &random,
                                          &path, &error));
    /* The log odds fall by s / 2 in a generation. */
    assert_close(*spoor_trajectory_at(&path, 125), 1 / (1 + exp(2)), 0.1, 0);
    assert_close(*spoor_trajectory_at(&path, 190), 1 / (1 + exp(4)), 0.15, 0);
    assert_close(*spoor_trajectory_at(&path, 1000), 0, 0, 0);
    spoor_trajectory_free(&path);
}

static void ancient_samples_are_calibrated_too(void **state)
{
    (void) state;
    test_table("spoor sim -q -n 20,2@50 --ne 2000 --length 100kb --mutation-rate 5e-8 -s 0.1 "
               "--final-frequency 0.7 -o dig.vcf");
    test_write("ages", "pop0_t50_1 50\npop0_t50_2 50\n");
    const char *command = "spoor clues dig.vcf --sample-ages ages --mutation-rate 5e-8 " QUICK "%s";
    const spoor_table *tips = test_table(command, "");
    assert_covers(tips, 0, 0.1);
    /* With s = 0.1, the frequency was about 0.25 forty generations ago. */
    test_shell("yes '40 0 1' | head -n 10 > calls; yes '40 1 0' | head -n 30 >> calls");
    const spoor_table *both = test_table(command, "--ancient calls --plot both.svg");
    assert_covers(both, 0, 0.1);
    assert_true(test_number(both, 0, "s_high") < test_number(tips, 0, "s_high"));
}

static void inferred_trees_are_calibrated_alike_on_any_threads(void **state)
{
    (void) state;
    test_table(SIMULATE "-o sweep.vcf");
    const char *command = "spoor clues sweep.vcf --site 50000 --ne 2000 --mutation-rate 5e-8 "
                          "--cutoff 400 --simulations %s";
    const spoor_table *table = test_table(command, "60");
    assert_true(test_number(table, 0, "s_low") < 0.1 && 0.1 < test_number(table, 0, "s_high"));
    assert_string_equal(test_text(table, 0, "status"), "ok");
    assert_string_equal(test_shell(command, "40 -t 1").out, test_shell(command, "40 -t 3").out);
    const spoor_table *raw = test_table(command, "0");
    assert_string_equal(test_text(raw, 0, "status"), "uncalibrated");
    assert_true(test_number(table, 0, "s") > 1.3 * test_number(raw, 0, "s"));
}

static void every_common_snp_gets_a_row(void **state)
{
    (void) state;
    test_table(SIMULATE "-o all.trees");
    const spoor_table *table = test_table(
        "spoor clues all.trees -r 1:40000-60000 --min-frequency 0.2 --cutoff 100 --plot all.svg");
    assert_true(table->num_rows > 1);
    for (size_t row = 0; row < table->num_rows; row++) {
        assert_true(test_number(table, row, "freq") >= 0.2);
        assert_true(test_number(table, row, "s_low") <= test_number(table, row, "s"));
    }
    assert_contains(test_read(test_scratch("all.svg")), "Position");
}

static void the_bootstrap_has_the_map_and_missing_calls_of_the_data(void **state)
{
    (void) state;
    const spoor_scenario scenario = test_scenario(test_constant_history(2e4), 20, 100000);
    spoor_simulation own = {.simulator = spoor_simulator_create(), spoor_random_stream(1, 0)};
    spoor_contig real;
    spoor_error error;
    assert_ok(spoor_simulate(own.simulator, &scenario, &own.random, &real, NULL, &error));
    assert_ok(spoor_contig_allow_missing(&real, real.panels, &error));
    /* The first haplotype is ancient, and never called. */
    const double ages[20] = {100};
    for (size_t site = 0; site < real.num_sites; site++) {
        spoor_set_bit(spoor_missing_row(real.panels, site), 0);
        spoor_clear_bit(spoor_derived_row(real.panels, site), 0);
    }
    spoor_contig_recount(&real);
    assert_true(spoor_map_add(&real.map, 1, 0) && spoor_map_add(&real.map, 40000, 1e-5) &&
                spoor_map_add(&real.map, 41000, 1e-3) && spoor_map_add(&real.map, 1e5, 1.1e-3));
    spoor_arg_settings settings;
    spoor_options_reset((spoor_option_set){spoor_arg_options, &settings});
    const spoor_tree_source source = {&real, {&settings, 1, scenario.demography, ages}, 100000};
    const spoor_simulated_snp snp = {
        real.num_sites / 2, 0.5, 10, 0.5, {1, (double[]){0}, (double[]){0.02}}};
    spoor_allele_evidence evidence = {0};
    assert_ok(spoor_simulate_snp(&source, &snp, &own, &evidence, &error));
    assert_int_equal(evidence.num_trees, 1);
    assert_int_equal(own.outcome.position, real.position[snp.site]);
    assert_close(spoor_map_morgans(&own.contig.map, 41000) -
                     spoor_map_morgans(&own.contig.map, 40000),
                 0.99e-3, 1e-6, 0);
    assert_true(own.contig.num_sites > 20);
    for (size_t site = 0; site < own.contig.num_sites; site++) {
        assert_int_equal(*spoor_missing_row(own.contig.panels, site), 1 << 19);
    }
    spoor_allele_evidence_free(&evidence);
    spoor_contig_free(&own.contig);
    spoor_contig_free(&real);
    spoor_simulator_free(own.simulator);
}

static void test_an_allele_may_be_fixed_today(void **state)
{
    (void) state;
    const spoor_table *rows = test_table(
        "spoor clues --ancient $DATA/clues/fixed.txt --frequency 1 --ne 1e4 --cutoff 500");
    assert_close(test_number(rows, 0, "s"), 0.042, 0.1, 0);
    assert_close(test_number(rows, 0, "log_lr"), 73, 0.05, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_match_clues2),
        cmocka_unit_test(the_grid_suits_a_large_population),
        cmocka_unit_test(odd_times_are_read_and_bad_ones_refused),
        cmocka_unit_test(a_snp_without_an_answer_says_why),
        cmocka_unit_test(a_true_tree_gives_s_and_the_trajectory),
        cmocka_unit_test(a_file_of_inferred_trees_is_calibrated_at_its_own_rates),
        cmocka_unit_test(trees_of_an_unknown_tool_are_not_taken_as_true),
        cmocka_unit_test(s_from_genotypes_is_that_of_any_seed),
        cmocka_unit_test(a_fixed_snp_gets_s_and_a_test),
        cmocka_unit_test(each_epoch_is_calibrated),
        cmocka_unit_test(a_trajectory_follows_the_s_of_each_epoch),
        cmocka_unit_test(ancient_samples_are_calibrated_too),
        cmocka_unit_test(inferred_trees_are_calibrated_alike_on_any_threads),
        cmocka_unit_test(every_common_snp_gets_a_row),
        cmocka_unit_test(the_bootstrap_has_the_map_and_missing_calls_of_the_data),
        cmocka_unit_test(test_an_allele_may_be_fixed_today),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
