#include <string.h>

#include "support/command.h"

#define SMALL "$DATA/small.vcf.gz --ancestral ref"
#define TINY "--ne 1e4 -n 5 --window 20kb --flanks 1 --examples 20 --false-positive-rate 0.2"

static int train_once(void **state)
{
    (void) state;
    return test_shell(
               "spoor train --ne 1e4 -n 25 --flanks 3 --examples 150 --epochs 12 -o sweeps.model")
        .status;
}

static void a_sweep_is_called_where_it_is(void **state)
{
    (void) state;
    const char *command = "spoor predict " SMALL " --model sweeps.model --regions";
    const spoor_table *regions = test_table("%s", command);
    assert_int_equal(regions->num_rows, 1);
    assert_true(test_number(regions, 0, "start") <= 500001 &&
                test_number(regions, 0, "end") >= 500000);
    assert_true(test_number(regions, 0, "p_sweep") > 0.5);
    assert_contains(test_shell("%s", command).err, "expected by chance");
}

static void a_call_does_not_depend_on_the_rest_of_the_file(void **state)
{
    (void) state;
    assert_int_equal(test_shell("spoor train " SMALL
                                " --ne 1e4 --window 50kb --flanks 1 --examples 15 "
                                "--classes two --features full,clr,nsl --false-positive-rate 0.2 "
                                "--classifier logistic -o scans.model")
                         .status,
                     0);
    const char *predict = "spoor predict " SMALL " --model scans.model --with-features";
    const spoor_table *whole = test_table("%s", predict);
    const spoor_table *part =
        test_table("%s -r %s:300001-450000", predict, test_text(whole, 0, "chrom"));
    assert_close(test_number(part, 1, "start"), 350001, 0, 0);
    static const char *const columns[] = {"p_sweep", "familiarity", "clr_win0", "nsl_z_win2"};
    for (size_t index = 0; index < SPOOR_COUNT(columns); index++) {
        assert_true(test_number(part, 1, columns[index]) == test_number(whole, 7, columns[index]));
    }
}

static void a_wrong_history_is_unlike_any_simulation(void **state)
{
    (void) state;
    const spoor_table *rows = test_table("spoor audit --model sweeps.model --examples 60 --classes "
                                         "neutral,hard --stress none,severe_bottleneck -o audit");
    assert_true(test_number(rows, 0, "power") > 0.6 && test_number(rows, 0, "auc") > 0.9);
    assert_true(test_number(rows, 0, "unlike") < 0.1 && test_number(rows, 1, "unlike") > 0.6);
    assert_true(test_number(rows, 1, "false_positive_rate") <= 0.05);
    assert_true(test_exists(test_scratch("audit/confusion.pdf")));
    assert_contains(test_read(test_scratch("audit/power.tsv")), "model\thard\torigins\t1\t1\t60\t");
}

static void every_stress_runs_and_calls_are_set_against_the_scans(void **state)
{
    (void) state;
    const spoor_table *rows =
        test_table("spoor audit " SMALL " --model sweeps.model --examples 1 -o data");
    assert_int_equal(rows->num_rows, 29);
    const spoor_table *agreement = test_read_table(test_scratch("data/agreement.tsv"));
    assert_string_equal(test_text(agreement, 0, "measure"), "pi");
    assert_true(test_number(agreement, 0, "correlation") > 0);
    assert_int_equal(test_read_table(test_scratch("data/clusters.tsv"))->num_rows, 5);
}

static void any_method_has_a_power(void **state)
{
    (void) state;
    const spoor_table *rows =
        test_table("spoor audit --methods pi --ne 1e4 -n 10 --flanks 1 -s 0.05 --end-time 0 "
                   "--classes neutral,hard --false-positive-rate 0.1 --examples 100");
    assert_close(test_number(rows, 0, "false_positive_rate"), 0.1, 0, 0.09);
    assert_true(test_number(rows, 0, "power") > 0.9);
}

static void flaws_mislead_the_methods_that_they_should(void **state)
{
    (void) state;
    const spoor_table *rows = test_table(
        "spoor audit --methods pi,h12 --ne 1e4 -n 10 --flanks 1 --classes neutral --examples 60 "
        "--false-positive-rate 0.1 --stress stepping_stone,switch_errors,sparse,paralogue");
    assert_true(test_number(rows, 1, "false_positive_rate") > 0.3);
    assert_true(test_number(rows, 3, "false_positive_rate") < 0.05);
    assert_true(test_number(rows, 4, "false_positive_rate") > 0.9);
    assert_true(test_number(rows, 6, "false_positive_rate") < 0.05);
}

/* Such weak sweeps leave many neutral examples with a p_sweep above a half. */
static void the_threshold_holds_the_false_positive_rate(void **state)
{
    (void) state;
    const spoor_table *rows =
        test_table("spoor train --ne 1e4 -n 5 --window 20kb --flanks 0 --classes two -s 0.0005 "
                   "--examples 2000 "
                   "--classifier logistic --false-positive-rate 0.03 -o weak.model >/dev/null && "
                   "spoor audit --model weak.model --examples 1000 --stress none");
    assert_true(test_number(rows, 0, "unguarded_false_positive_rate") > 0.2);
    assert_close(test_number(rows, 0, "false_positive_rate"), 0.03, 0, 0.028);
}

static void the_recorded_command_gives_the_same_bytes(void **state)
{
    (void) state;
    const test_outcome outcome = test_shell(
        "spoor train " TINY " --classes five,partial,balancing --seed 7 -t 1 -o one.model && "
        "eval \"$(grep -a -A1 '^command text' one.model | tail -1)\" -t 3 -o again.model && "
        "cmp one.model again.model");
    assert_int_equal(outcome.status, 0);
}

static void unsound_or_unsuited_models_are_refused(void **state)
{
    (void) state;
    assert_refused(test_shell("head -c 9000 sweeps.model > cut.model; spoor predict " SMALL
                              " --model cut.model"),
                   1, "damaged");
    assert_refused(test_shell("sed '1s/2/3/' sweeps.model > new.model; spoor predict " SMALL
                              " --model new.model"),
                   1, "version 3");
    assert_refused(test_shell("spoor predict " SMALL " --model $DATA/small.vcf.gz"), 1,
                   "not a model");
    assert_refused(
        test_shell("spoor predict $DATA/partial.vcf.gz --ancestral ref --model sweeps.model"), 1,
        "50 haplotypes, and the input has 100");
    assert_refused(test_shell("spoor predict $DATA/small.vcf.gz --model sweeps.model"), 1,
                   "ancestral alleles");
    assert_refused(test_shell("spoor train " TINY), 2, "-o");
    assert_refused(test_shell("spoor train -n 5 -o none.model"), 2, "--demes or --ne");
    assert_refused(test_shell("spoor train " TINY " --features nonsense -o none.model"), 2,
                   "nonsense");
    assert_refused(test_shell("spoor train " TINY " --start-time 9e18 -o none.model"), 2, "1e12");
    assert_false(test_exists(test_scratch("none.model")));
}

static void own_simulations_and_their_features_train_alike(void **state)
{
    (void) state;
    const spoor_table *direct = test_table(
        "sim='spoor sim --ne 1e4 -n 5 --length 60kb --replicates 40 -q'; $sim -o n.ms >/dev/null "
        "&& "
        "$sim -s 0.05 --seed 2 -o h.ms >/dev/null && spoor train --simulations "
        "neutral=n.ms,Hard=h.ms "
        "--length 60kb --flanks 1 --classifier svm --folds 4 --save-examples own.tsv -o own.model");
    const spoor_table *tabled =
        test_table("tr '\\t' , < own.tsv > own.csv; spoor train --feature-table own.csv "
                   "--classifier svm --folds 4 -o table.model");
    assert_true(test_number(direct, 2, "cross_validated") > 0.9);
    assert_close(test_number(tabled, 2, "cross_validated"),
                 test_number(direct, 2, "cross_validated"), 0, 1e-9);
    assert_true(test_number(test_table("spoor audit --model table.model --feature-table own.tsv"),
                            0, "auc") > 0.95);
    assert_refused(test_shell("spoor predict n.ms --length 60kb --model table.model"), 1,
                   "cannot compute");
    assert_refused(
        test_shell("spoor audit --model own.model --simulations hard=h.ms --length 90kb"), 1,
        "all must have");
}

static void abc_covers_held_out_truths(void **state)
{
    (void) state;
    const spoor_table *rows =
        test_table("spoor abc " SMALL " --ne 1e4 --site 500000 --flanks 2 --examples 500 "
                   "--recombination-rate 1e-8 --accept 0.3 --plot abc.svg");
    assert_string_equal(test_text(rows, 0, "parameter"), "s");
    assert_close(test_number(rows, 0, "coverage_90"), 0.88, 0, 0.08);
    assert_true(test_number(rows, 0, "relative_width") < 0.85);
    assert_true(test_number(rows, 0, "low") < 0.05 && test_number(rows, 0, "high") > 0.05);
    assert_contains(test_read(test_scratch("abc.svg")), "Posterior");
    assert_refused(test_shell("spoor abc " SMALL " --ne 1e4 --site 9Mb"), 1,
                   "not within the input");
}

/* Run alone, mu gives the memory of a contig's sites back as soon as it has read them. */
static void a_method_leaves_the_sites_for_other_windows(void **state)
{
    (void) state;
    const char *predict =
        "spoor predict long.vcf --model $DATA/stored-1/models/scans.model.gz -t 1";
    const spoor_table *whole = test_table("spoor sim --ne 1e4 -n 25 --length 1Mb --mutation-rate "
                                          "1e-7 -o long.vcf >/dev/null && %s --with-features",
                                          predict);
    const spoor_table *part = test_table("%s --with-features -r 1:700001-1000000", predict);
    static const char *const columns[] = {"pi_win1", "clr_win1", "nsl_z_win1"};
    for (size_t index = 0; index < SPOOR_COUNT(columns); index++) {
        assert_true(test_number(part, 1, columns[index]) == test_number(whole, 8, columns[index]));
    }
}

static void no_class_is_said_to_have_no_share(void **state)
{
    (void) state;
    const test_outcome outcome =
        test_shell("spoor sim --ne 1e4 -n 25 --length 5Mb --seed 3 -o neutral.vcf >/dev/null && "
                   "spoor predict neutral.vcf --model sweeps.model");
    assert_contains(outcome.err, "neutral, at most ");
    assert_null(strstr(outcome.err, " 0%"));
    assert_null(strstr(outcome.err, " 0.0%"));
}

/* The first thousand rows are of model 0, and the rest of model 1, which raises x. */
static const char two_models[] =
    "awk 'BEGIN { print \"model\\ts\\tS\\tx\"; for (i = 0; i < 2000; i++) "
    "print int(i / 1000) \"\\t\" i % 7 \"\\t\" i % 7 + i % 3 \"\\t\" int(i / 1000) + i % 97 / 90 "
    "}' > models.tsv";

static void abc_takes_simulations_in_any_order(void **state)
{
    (void) state;
    assert_int_equal(test_shell("%s", two_models).status, 0);
    test_write("seen.csv", "\"\",S,X,remark\n\"1\",4,0.4,LCT\n");
    const char *abc = "spoor abc --reference models.tsv --observed seen.csv --parameters model,s";
    const spoor_table *rows = test_table("%s", abc);
    assert_true(test_number(rows, 0, "estimate") < 0.1);
    assert_close(test_number(rows, 1, "estimate"), 3, 0, 1);
    assert_refused(test_shell("sed -i '8s/$/x/' models.tsv; %s", abc), 1,
                   "models.tsv: row 7 below");
}

/* x is the parameter to within 0.05, and half of the prior from 1 to 11 is accepted. */
static void abc_adjusts_what_it_accepts(void **state)
{
    (void) state;
    test_shell(
        "awk 'BEGIN { print \"a x\"; for (i = 0; i < 1000; i++) print 1 + i / 100, 1 + i / 100 + "
        "(i * 7 %% 11 - 5) / 100 }' > line.tsv; printf 'x\\n6\\n' > six.tsv");
    const char *abc =
        "spoor abc --reference line.tsv --observed six.tsv --parameters a --accept 0.5 "
        "--summaries raw --adjust %s";
    const spoor_table *plain = test_table(abc, "none"), *adjusted = test_table(abc, "linear");
    assert_true(test_number(plain, 0, "high") - test_number(plain, 0, "low") > 3);
    assert_close(test_number(adjusted, 0, "low"), 5.95, 0, 0.1);
    assert_close(test_number(adjusted, 0, "high"), 6.05, 0, 0.1);
}

static void segregating_sites_are_a_feature_but_not_s_or_row_numbers(void **state)
{
    (void) state;
    assert_int_equal(test_shell("%s", two_models).status, 0);
    const test_outcome outcome =
        test_shell("awk -v OFS=, '{ $1 = NR > 1 ? NR : \"\"; print }' models.tsv > own.csv; "
                   "spoor train --feature-table neutral=own.csv,hard=own.csv "
                   "--classifier logistic -o s.model >/dev/null && grep -a -A1 '^columns' s.model");
    assert_contains(outcome.out, "\nS\tx\n");
    assert_refused(
        test_shell("echo class,x > bare.csv; spoor train --feature-table bare.csv -o s.model"), 1,
        "bare.csv: it has a header and no examples");
}

/* Of the ten windows of the input, the last three lack a whole right flank. */
static void a_row_keeps_one_flank_at_a_contigs_end(void **state)
{
    (void) state;
    const spoor_table *rows =
        test_table("spoor audit " SMALL " --model sweeps.model --examples 60 --classes "
                   "neutral,hard -s 0.05 --stress contig_end");
    assert_true(test_number(rows, 0, "auc") > 0.9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_is_called_where_it_is),
        cmocka_unit_test(a_call_does_not_depend_on_the_rest_of_the_file),
        cmocka_unit_test(a_wrong_history_is_unlike_any_simulation),
        cmocka_unit_test(every_stress_runs_and_calls_are_set_against_the_scans),
        cmocka_unit_test(flaws_mislead_the_methods_that_they_should),
        cmocka_unit_test(any_method_has_a_power),
        cmocka_unit_test(the_threshold_holds_the_false_positive_rate),
        cmocka_unit_test(the_recorded_command_gives_the_same_bytes),
        cmocka_unit_test(unsound_or_unsuited_models_are_refused),
        cmocka_unit_test(own_simulations_and_their_features_train_alike),
        cmocka_unit_test(abc_covers_held_out_truths),
        cmocka_unit_test(a_method_leaves_the_sites_for_other_windows),
        cmocka_unit_test(no_class_is_said_to_have_no_share),
        cmocka_unit_test(abc_takes_simulations_in_any_order),
        cmocka_unit_test(abc_adjusts_what_it_accepts),
        cmocka_unit_test(segregating_sites_are_a_feature_but_not_s_or_row_numbers),
        cmocka_unit_test(a_row_keeps_one_flank_at_a_contigs_end),
    };
    return cmocka_run_group_tests(tests, train_once, NULL);
}
