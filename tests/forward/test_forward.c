/* Whole forward runs, against theory. */
#include <string.h>

#include "support/command.h"

static const char small[] = "spoor sim --forward -n 10 --ne 100 --length 10kb";

/* A haplotype carries U / hs mutations, and none of them is common. */
static void reaches_mutation_selection_balance(void **state)
{
    (void) state;
    test_write("gene.bed", "any\t100000\t600000\n");
    const spoor_table *table = test_table(
        "spoor sim --forward -n 200 --ne 500 --length 1Mb --recombination-rate 1e-6 --burn-in 100 "
        "--conserved gene.bed --dfe fixed:-0.5 --dfe-dominance 0.3 --mutation-rate 1e-7 "
        "--replicates 20 -o x.ms --table t.tsv --save-mutations -");
    assert_close(test_mean(table, "carriers") * (double) table->num_rows / (20 * 400), 0.05 / 0.15,
                 0.1, 0);
    for (size_t row = 0; row < table->num_rows; row++) {
        assert_in_range(test_number(table, row, "pos"), 100001, 600000);
    }
}

static void selected_mutations_take_the_place_of_neutral_ones(void **state)
{
    (void) state;
    const char *run = test_format(
        "%s --mutation-rate 2e-6 --recombination-rate 1e-5 --replicates 60 --burn-in 600 -o x.ms",
        small);
    const double sites = 4 * 100 * 2e-6 * 10000 * 3.5477;
    assert_close(test_mean(test_table("%s --dfe fixed:-1e-9@0.5", run), "sites"), sites, 0.1, 0);
    assert_close(test_mean(test_table("%s --dfe fixed:-1e-9 --dfe-rate 2e-6", run), "sites"),
                 2 * sites, 0.1, 0);
}

static void a_sweep_ends_as_asked(void **state)
{
    (void) state;
    const char *sweep =
        "spoor sim -n 10 --ne 400 --length 10kb -s 0.05 --end-time 30 --replicates 100 -o x.ms";
    const spoor_table *fixed = test_table("%s --forward", sweep);
    const spoor_table *backwards = test_table("%s", sweep);
    assert_close(test_mean(fixed, "carriers"), 20, 0, 0);
    assert_close(test_mean(fixed, "fixation"), 31, 0, 0);
    assert_close(test_mean(fixed, "origin"), test_mean(backwards, "origin"), 0.1, 0);

    const spoor_table *young =
        test_table("%s -s 0.2 --start-time 40 --least-frequency 0.3 --final-frequency 0.7 "
                   "--replicates 30 -o x.ms --save-mutations m.tsv --save-trajectories f.tsv",
                   small);
    const spoor_table *mutations = test_read_table(test_scratch("m.tsv"));
    assert_int_equal(mutations->num_rows, 30);
    for (size_t row = 0; row < young->num_rows; row++) {
        assert_close(test_number(young, row, "frequency"), 0.5, 0, 0.2 + 1e-9);
        assert_close(test_number(young, row, "origin"), 40, 0, 0);
        /* One count follows the genomes forwards, and the other is read off the trees. */
        assert_close(test_number(young, row, "carriers"), test_number(mutations, row, "carriers"),
                     0, 0);
    }
    const spoor_table *standing = test_table("%s -s 0.2 --initial-frequency 0.2 -o x.ms", small);
    assert_true(test_number(standing, 0, "origin") > test_number(standing, 0, "onset"));
}

static void a_trait_follows_its_optimum(void **state)
{
    (void) state;
    const spoor_table *trait =
        test_table("spoor sim --forward -n 5 --ne 400 --length 1Mb --recombination-rate 5e-7 "
                   "--rescale 2 --burn-in 1000 "
                   "--trait-rate 2e-8 --trait-effect 0.1 --trait-width 2 --trait-shift 1.5 "
                   "--trait-shift-time 600 -o x.ms --table t.tsv --save-trait -");
    double predicted = 0;
    double moved = 0;
    for (size_t row = 0; row + 1 < trait->num_rows; row++) {
        const double ago = test_number(trait, row, "generations_ago");
        const double distance =
            test_number(trait, row, "optimum") - test_number(trait, row, "mean");
        assert_true(fabs(distance) < 0.3 || (ago <= 600 && ago > 200));
        if (ago <= 600 && ago > 500) { /* Lande's equation, for steps of two generations. */
            const double variance = test_number(trait, row, "variance");
            predicted += distance * variance / (variance + 4.0 / 2);
            moved += test_number(trait, row + 1, "mean") - test_number(trait, row, "mean");
        }
    }
    assert_true(moved > 0.5);
    assert_close(moved, predicted, 0, 0.3);
}

static void threads_do_not_change_the_bytes(void **state)
{
    (void) state;
    const char *run = test_format("%s --mutation-rate 1e-6 --dfe "
                                  "gamma:-0.1:0.3@0.5,exponential:0.01@0.01 -s 0.3 --replicates 6",
                                  small);
    const test_outcome one = test_shell("%s -t 1", run);
    assert_int_equal(one.status, 0);
    assert_string_equal(one.out, test_shell("%s -t 3", run).out);
    assert_string_not_equal(strstr(one.out, "#CHROM"),
                            strstr(test_shell("%s --seed 2", run).out, "#CHROM"));
}

static void refuses_what_it_cannot_do(void **state)
{
    (void) state;
    test_write("far.bed", "1\t50000\t60000\n");
    assert_refused(test_shell("spoor sim -n 5 --ne 100 --length 1kb --dfe fixed:-0.1"), 2,
                   "need --forward");
    assert_refused(test_shell("%s --conserved far.bed", small), 1,
                   "no element lies in the sequence");
    assert_refused(test_shell("%s --trait-rate 1e-8 --trait-shift 1", small), 2, "go together");
    assert_refused(test_shell("%s -s 0.1 --position 20000", small), 2, "within the sequence");
    assert_refused(test_shell("%s -s 0.1 -n 5@500", small), 2, "--start-time");
    assert_refused(test_shell("spoor sim --forward -n 5 --ne 1e7 --length 1kb"), 2, "--rescale");
    assert_refused(
        test_shell("%s --dfe fixed:-1 --dfe-dominance 1 --dfe-rate 0.005 -o dead.vcf", small), 1,
        "died out");
    assert_false(test_exists(test_scratch("dead.vcf")));
    assert_contains(test_shell("%s -s 0.05 --rescale 4", small).err, "makes s of 0.05 into 0.2");
    assert_contains(test_shell("%s --rescale 4", small).err, "25 diploids, so its sample of 20");
    assert_contains(test_shell("%s --rescale 5 --dfe fixed:-0.01 --dfe-rate 2e-5", small).err,
                    "by roughly 9%; for under 2%, give --rescale 2 or less");
    assert_refused(test_shell("%s --rescale 11", small), 2, "fewer than 10 diploids");
    /* These two are found before the run, which would take minutes. */
    assert_refused(test_shell("spoor sim --forward -n 5 --ne 1e6 --length 100Mb --rescale 200"), 2,
                   "beyond the exact coalescent");
    assert_refused(test_shell("spoor sim --forward -n 5 --ne 1e5 --length 1Mb -o none/x.trees"), 1,
                   "cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reaches_mutation_selection_balance),
        cmocka_unit_test(selected_mutations_take_the_place_of_neutral_ones),
        cmocka_unit_test(a_sweep_ends_as_asked),
        cmocka_unit_test(a_trait_follows_its_optimum),
        cmocka_unit_test(threads_do_not_change_the_bytes),
        cmocka_unit_test(refuses_what_it_cannot_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
