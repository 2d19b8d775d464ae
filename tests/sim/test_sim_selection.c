/* Selection, against theory and plain Wright-Fisher simulations. */
#include <gsl/gsl_randist.h>

#include "support/simulation.h"

static spoor_scenario sweep_scenario(const spoor_demography *history, uint32_t num_haplotypes,
                                     int64_t length, double s)
{
    spoor_scenario scenario = test_scenario(history, num_haplotypes, length);
    scenario.selection.kind = SPOOR_SIM_SWEEP;
    scenario.selection.s = s;
    return scenario;
}

/* Diversity in 11 windows, from the centre outwards. */
static void measure_valley(const spoor_contig *contig, const spoor_outcome *outcome, double *values)
{
    (void) outcome;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const int window = (int) ((contig->position[site] - 1) * 11 / contig->end) - 5;
        const double pi = test_heterozygosity(contig->panels[0].counts[site]);
        values[window < 0 ? -window : window] += window == 0 ? pi : pi / 2;
    }
}

/* From the two-lineage master equation at alpha 200 and rho 400. Without crossovers between a
 * lineage and the selected site, the third and fourth would be 0.744 and 0.847. */
static void test_a_sweep_is_as_narrow_as_theory_says(void **state)
{
    (void) state;
    const double expected[] = {0.227, 0.564, 0.788, 0.888, 0.936, 0.961};
    spoor_scenario scenario = sweep_scenario(test_constant_history(5000), 10, 2000000, 0.04);
    scenario.mutation_rate = 5e-9;
    while (test_next_engine(&scenario)) {
        const bool exact = scenario.engine == SPOOR_ENGINE_EXACT;
        const test_moments moments = test_simulate(&scenario, exact ? 1500 : 4000, measure_valley);
        for (size_t window = 0; window < SPOOR_COUNT(expected); window++) {
            assert_close(moments.mean[window] / (200.0 / 11), expected[window], 0,
                         exact ? 0.024 : 0.015);
        }
    }
}

enum {
    ONSET,
    ORIGIN,
    FREQUENCY,
    CARRIERS,
    ORIGINS,
    SWEEPS,
    PAIR_TIME,
    DIVERSITY, /* Of each panel. */
};

static void measure_outcome(const spoor_contig *contig, const spoor_outcome *outcome,
                            double *values)
{
    values[ONSET] = outcome->onset_time;
    values[ORIGIN] = outcome->origin_time;
    values[FREQUENCY] = outcome->final_frequency;
    values[CARRIERS] = outcome->carriers;
    values[ORIGINS] = outcome->origins;
    values[SWEEPS] = outcome->num_sweeps;
    values[PAIR_TIME] = outcome->area / (2.0 * (double) contig->end);
    uint32_t derived = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_count *counts = contig->panels[index].counts;
        derived += outcome->site >= 0 ? counts[outcome->site].derived : 0;
        for (size_t site = 0; site < contig->num_sites; site++) {
            values[DIVERSITY + index] += test_heterozygosity(counts[site]);
        }
    }
    if (outcome->site >= 0) {
        assert_int_equal(contig->position[outcome->site], outcome->position);
        assert_int_equal(derived, outcome->carriers);
    }
}

static void test_durations_follow_diffusion_theory(void **state)
{
    (void) state;
    spoor_scenario scenario = sweep_scenario(test_constant_history(1e4), 2, 1, 0.05);
    assert_mean(test_simulate(&scenario, 500, measure_outcome), ONSET,
                4 * (log(1000) + 0.577) / 0.05, 0.02);
    scenario.selection.s = 0;
    assert_mean(test_simulate(&scenario, 1000, measure_outcome), ONSET, 4e4, 0.02);

    /* A standing variant is as old as a neutral allele of its frequency. */
    scenario.selection.s = 0.05;
    scenario.selection.initial_frequency = 0.2;
    const test_moments standing = test_simulate(&scenario, 1000, measure_outcome);
    assert_mean(standing, ORIGIN, standing.mean[ONSET] - 4e4 * 0.2 / 0.8 * log(0.2), 0.03);
}

static double next_generation(const spoor_deme *deme, const spoor_selection *selection, double x,
                              int time, const gsl_rng *random)
{
    const double s = selection->s;
    const double hs = selection->dominance * s;
    const double expected = x * (1 + x * s + (1 - x) * hs) / (1 + x * x * s + 2 * x * (1 - x) * hs);
    const unsigned copies = (unsigned) (2 * spoor_deme_size(deme, time));
    return (double) gsl_ran_binomial(random, fmin(expected, 1), copies) / copies;
}

/* The mean age of mutations that stand near the final frequency today. */
static double age_by_brute_force(const spoor_deme *deme, const spoor_selection *selection)
{
    spoor_random stream = spoor_random_stream(2, 0);
    const gsl_rng random = spoor_random_gsl(&stream);
    const int count = 300;
    double sum = 0;
    for (int found = 0; found < count;) {
        const int age = (int) spoor_random_below(&stream, 900);
        double x = 0.5 / spoor_deme_size(deme, age);
        if (spoor_random_uniform(&stream) * 2000 > spoor_deme_size(deme, age)) {
            continue;
        }
        for (int time = age; time > 0 && x > 0 && x < 1; time--) {
            x = next_generation(deme, selection, x, time - 1, &random);
        }
        if (fabs(x - selection->final_frequency) < 0.1) {
            sum += age;
            found++;
        }
    }
    return sum / count;
}

/* Most such alleles date from before the decline, when there were more mutations. */
static void test_a_sweep_through_a_decline_has_the_right_age(void **state)
{
    (void) state;
    const spoor_demography *history = test_history(
        "demes: [{name: A, epochs: [{start_size: 2000, end_time: 150}, {start_size: 200}]}]");
    const double dominances[] = {0.2, 0.9};
    for (size_t index = 0; index < SPOOR_COUNT(dominances); index++) {
        spoor_scenario scenario = sweep_scenario(history, 2, 1, 0.05);
        scenario.selection.dominance = dominances[index];
        scenario.selection.final_frequency = 0.6;
        assert_mean(test_simulate(&scenario, 400, measure_outcome), ONSET,
                    age_by_brute_force(history->demes, &scenario.selection), 0.05);
    }
}

static void test_a_sweep_fixed_by_its_start(void **state)
{
    (void) state;
    spoor_scenario scenario = sweep_scenario(test_constant_history(5000), 20, 1, 0.05);
    scenario.selection.start_time = 150;
    scenario.selection.dominance = 0.8;
    spoor_random stream = spoor_random_stream(3, 0);
    const gsl_rng random = spoor_random_gsl(&stream);
    double expected = 0;
    for (int found = 0; found < 2000;) {
        double x = 1e-4;
        for (int time = 150; time > 0 && x > 0; time--) {
            x = next_generation(scenario.demography->demes, &scenario.selection, x, time - 1,
                                &random);
        }
        expected += x / 2000;
        found += x > 0;
    }
    const test_moments moments = test_simulate(&scenario, 1000, measure_outcome);
    assert_mean(moments, FREQUENCY, expected, 0.02);
    assert_mean(moments, CARRIERS, 20 * expected, 0.02);

    scenario.selection.least_frequency = 0.5;
    scenario.selection.final_frequency = 0.55;
    assert_close(test_simulate(&scenario, 20, measure_outcome).mean[FREQUENCY], 0.525, 0, 0.025);
}

static void test_origins_of_soft_sweeps(void **state)
{
    (void) state;
    spoor_scenario scenario = sweep_scenario(test_constant_history(1e4), 10, 1000, 0.1);
    while (test_next_engine(&scenario)) {
        assert_close(test_simulate(&scenario, 100, measure_outcome).mean[ORIGINS], 1, 1e-9, 0);

        /* Ewens's formula with theta 1, whichever way the sweep is fixed. */
        spoor_scenario mutating = scenario;
        mutating.selection.mutation_rate = 1 / 4e4;
        assert_mean(test_simulate(&mutating, 500, measure_outcome), ORIGINS, 2.929, 0.03);
        mutating.selection.start_time = 600;
        mutating.selection.least_frequency = 0.999;
        assert_mean(test_simulate(&mutating, 500, measure_outcome), ORIGINS, 2.929, 0.03);

        /* Of k copies, each survives with chance s and then has an exponential share. */
        spoor_scenario standing = scenario;
        standing.selection.initial_frequency = 0.01;
        const double survivors = 2e4 * 0.01 * 0.1;
        double expected = 0;
        for (int count = 1; count < 100; count++) {
            expected += gsl_ran_poisson_pdf(count, survivors) * count * 10.0 / (count + 9);
        }
        assert_mean(test_simulate(&standing, 500, measure_outcome), ORIGINS, expected, 0.03);
    }
}

/* Two haplotypes at 4Nr = R from an old balance at 1/2 take 1 + 1/R times as long to meet. */
static void test_balancing_deepens_the_genealogy(void **state)
{
    (void) state;
    spoor_scenario scenario = test_scenario(test_constant_history(1000), 2, 1);
    scenario.selection.kind = SPOOR_SIM_BALANCING;
    scenario.selection.s = 0.1;
    scenario.selection.deterministic = true;
    scenario.selection.start_time = 1e6;
    scenario.selection.final_frequency = 0.5;
    scenario.recombination_rate = 1 / 4e6;
    while (test_next_engine(&scenario)) {
        scenario.selection.mutation_rate = 0;
        scenario.selection.position = 1 + 500;
        assert_mean(test_simulate(&scenario, 2500, measure_outcome), PAIR_TIME,
                    2000 * (1 + 1 / 0.5), 0);
        scenario.selection.position = 1 - 4000;
        assert_mean(test_simulate(&scenario, 2500, measure_outcome), PAIR_TIME,
                    2000 * (1 + 1 / 4.0), 0);
        /* Mutation at u does what recombination at 2u would. */
        scenario.selection.position = 1;
        scenario.selection.mutation_rate = 1 / 8000.0;
        assert_mean(test_simulate(&scenario, 2500, measure_outcome), PAIR_TIME, 2000 * 2, 0);
    }
}

/* Most of this sequence is so far from the site that SMC' forgets the allele, but not the demes. */
static void test_far_from_a_balance_diversity_is_neutral(void **state)
{
    (void) state;
    spoor_scenario scenario = test_scenario(
        test_history("defaults: {epoch: {start_size: 500}}\ndemes: [{name: A}, {name: B}]\n"
                     "migrations: [{demes: [A, B], rate: 5e-4}]"),
        6, 1000000);
    scenario.engine = SPOOR_ENGINE_SMC;
    scenario.mutation_rate = scenario.recombination_rate = 5e-7;
    scenario.selection.kind = SPOOR_SIM_BALANCING;
    scenario.selection.s = 0.1;
    scenario.selection.start_time = 2e4;
    scenario.selection.final_frequency = 0.5;
    scenario.selection.position = 1;
    assert_mean(test_simulate(&scenario, 30, measure_outcome), DIVERSITY, 2000, 0.01);
}

/* Without recombination a pair meets by drift, or at the origin of the latest sweep. */
static void test_recurrent_sweeps_shorten_the_genealogy(void **state)
{
    (void) state;
    spoor_scenario scenario = test_scenario(test_constant_history(1e5), 2, 1000);
    scenario.recombination_rate = 0;
    scenario.selection.kind = SPOOR_SIM_RECURRENT;
    scenario.selection.s = 0.2;
    scenario.selection.sweep_rate = 1.5e-8;
    const test_moments moments = test_simulate(&scenario, 1500, measure_outcome);
    assert_mean(moments, PAIR_TIME, 1 / (1 / 2e5 + 1.5e-5), 0.01);
    assert_mean(moments, SWEEPS, 0.75, 0);
}

static void test_a_local_sweep_spreads_only_by_migration(void **state)
{
    (void) state;
    const char *demes = "defaults: {epoch: {start_size: 2000}}\ndemes: [{name: A}, {name: B, "
                        "ancestors: [A], start_time: 3000}]";
    const spoor_sample_set sets[] = {{NULL, 1, 10}, {NULL, 0, 10}};
    spoor_scenario scenario = sweep_scenario(test_history(demes), 2, 50000, 0.1);
    scenario.samples = sets;
    scenario.num_sample_sets = 2;
    scenario.selection.deme = 1;
    scenario.selection.hidden = true;
    scenario.mutation_rate = scenario.recombination_rate = 1e-7;
    const test_moments apart = test_simulate(&scenario, 300, measure_outcome);
    assert_close(apart.mean[CARRIERS], 10, 1e-9, 0);
    assert_true(apart.mean[DIVERSITY] < 15);
    assert_mean(apart, DIVERSITY + 1, 40, 0);

    /* Migration goes on during the sweep, and the engines agree on what it does. */
    scenario.demography =
        test_history(test_format("%s\nmigrations: [{demes: [A, B], rate: 2e-3}]", demes));
    scenario.selection.end_time = 100;
    const test_moments exact = test_simulate(&scenario, 500, measure_outcome);
    assert_close(exact.mean[CARRIERS], 13, 0, 1);
    scenario.engine = SPOOR_ENGINE_SMC;
    const test_moments sequential = test_simulate(&scenario, 300, measure_outcome);
    assert_mean(sequential, DIVERSITY, exact.mean[DIVERSITY], 0.02);
    assert_mean(sequential, DIVERSITY + 1, exact.mean[DIVERSITY + 1], 0.02);
    scenario.selection.everywhere = true;
    assert_close(test_simulate(&scenario, 50, measure_outcome).mean[CARRIERS], 20, 0, 0.1);
}

static void test_a_given_trajectory_is_followed(void **state)
{
    (void) state;
    double times[] = {0, 300};
    double frequencies[] = {0.1, 0};
    spoor_scenario scenario = test_scenario(test_constant_history(1000), 2, 1);
    scenario.selection.kind = SPOOR_SIM_TRAJECTORY;
    scenario.selection.trajectory = &(spoor_trajectory){2, 1, times, frequencies};
    while (test_next_engine(&scenario)) {
        scenario.selection.carriers = 2;
        assert_mean(test_simulate(&scenario, 2000, measure_outcome), PAIR_TIME, 200 * -expm1(-1.5),
                    0);
        scenario.selection.carriers = 1;
        assert_mean(test_simulate(&scenario, 2000, measure_outcome), PAIR_TIME, 2300, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_sweep_is_as_narrow_as_theory_says),
        cmocka_unit_test(test_durations_follow_diffusion_theory),
        cmocka_unit_test(test_a_sweep_through_a_decline_has_the_right_age),
        cmocka_unit_test(test_a_sweep_fixed_by_its_start),
        cmocka_unit_test(test_origins_of_soft_sweeps),
        cmocka_unit_test(test_balancing_deepens_the_genealogy),
        cmocka_unit_test(test_far_from_a_balance_diversity_is_neutral),
        cmocka_unit_test(test_recurrent_sweeps_shorten_the_genealogy),
        cmocka_unit_test(test_a_local_sweep_spreads_only_by_migration),
        cmocka_unit_test(test_a_given_trajectory_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
