/* Both engines against neutral theory. */
#include "base/numeric.h"
#include "model/tree_genotypes.h"
#include "sim/recapitate.h"
#include "support/simulation.h"

static void measure_spectrum(const spoor_contig *contig, const spoor_outcome *outcome,
                             double *values)
{
    (void) outcome;
    values[0] = (double) contig->num_sites;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_count count = contig->panels[0].counts[site];
        assert_true(spoor_segregates(count));
        assert_true(site == 0 || contig->position[site] > contig->position[site - 1]);
        values[count.derived]++;
        values[count.called] += test_heterozygosity(count);
    }
}

static void test_sites_diversity_and_spectrum(void **state)
{
    (void) state;
    const double theta = 20;
    spoor_scenario scenario = test_scenario(test_constant_history(1e4), 10, 50000);
    while (test_next_engine(&scenario)) {
        const test_moments moments = test_simulate(&scenario, 2000, measure_spectrum);
        assert_mean(moments, 0, theta * spoor_harmonic(10), 0);
        assert_mean(moments, 10, theta, 0);
        for (int copies = 1; copies < 10; copies++) {
            assert_mean(moments, copies, theta / copies, 0);
        }
        spoor_scenario fixed = scenario;
        fixed.num_sites = 7;
        fixed.continuous = true;
        fixed.end = 1000000000;
        fixed.recombination_rate = 1e-12;
        const test_moments counted = test_simulate(&fixed, 50, measure_spectrum);
        assert_close(counted.mean[0], 7, 1e-9, 0);
    }
}

/* For two haplotypes of one age: their time to coalescence, averaged along the sequence. */
static void measure_pair_time(const spoor_contig *contig, const spoor_outcome *outcome,
                              double *values)
{
    values[0] = outcome->area / (2.0 * (double) contig->end);
}

static double correlation(double rho)
{
    return (rho + 18) / (rho * rho + 13 * rho + 18);
}

static void test_linkage_follows_two_locus_theory(void **state)
{
    (void) state;
    /* Times are in 2N, and rates are per base in 4N. */
    static const struct {
        int length;
        double crossover, conversion;
    } cases[] = {{100, 0.01, 0}, {100, 0.1, 0}, {2, 5, 0}, {100, 0, 0.1}, {100, 0.02, 0.3}};
    const double tract = 10;
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        const int length = cases[index].length;
        spoor_scenario scenario = test_scenario(test_constant_history(0.5), 2, length);
        scenario.recombination_rate = cases[index].crossover / 2;
        scenario.conversion_rate = cases[index].conversion / 2;
        scenario.conversion_tract = tract;
        double variance = 0;
        for (int apart = 0; apart < length; apart++) {
            const double rho = cases[index].crossover * apart + 2 * cases[index].conversion *
                                                                    tract *
                                                                    (1 - pow(1 - 1 / tract, apart));
            variance +=
                (apart == 0 ? 1 : 2) * (length - apart) * correlation(rho) / (length * length);
        }
        const test_moments moments = test_simulate(&scenario, 10000, measure_pair_time);
        assert_mean(moments, 0, 1, 0);
        assert_close(moments.variance[0], variance, 0.08, 0);
    }
}

enum {
    SAMPLED_STEP = 5
};

static const int distances[] = {5, 20, 80, 320};

/* For two haplotypes: the mean of their time, and of its product with that so many bases on. */
static void measure_time_products(const spoor_contig *contig, const spoor_outcome *outcome,
                                  double *values)
{
    const spoor_trees *trees = outcome->trees;
    const size_t count = (size_t) contig->end / SAMPLED_STEP;
    double *times = calloc(count + 1, sizeof(*times));
    for (const spoor_edge *edge = trees->edges; edge < trees->edges + trees->num_edges; edge++) {
        for (size_t at = (size_t) ceil(edge->left / SAMPLED_STEP);
             (double) at * SAMPLED_STEP < edge->right; at++) {
            times[at] = trees->nodes[edge->parent].time;
        }
    }
    for (size_t at = 0; at < count; at++) {
        values[0] += times[at] / (double) count;
        for (size_t index = 0; index < SPOOR_COUNT(distances); index++) {
            const size_t lag = (size_t) distances[index] / SAMPLED_STEP;
            values[1 + index] +=
                at < lag ? 0 : (times[at] - 1) * (times[at - lag] - 1) / (double) (count - lag);
        }
    }
    free(times);
}

static void test_smc_with_conversion_follows_two_locus_theory(void **state)
{
    (void) state;
    const double crossover = 0.02, conversion = 0.1, tract = 10;
    spoor_scenario scenario = test_scenario(test_constant_history(0.5), 2, 30000);
    scenario.recombination_rate = crossover / 2;
    scenario.conversion_rate = conversion / 2;
    scenario.conversion_tract = tract;
    scenario.keeps_trees = true;
    assert_int_equal(spoor_scenario_engine(&scenario), SPOOR_ENGINE_SMC);
    const test_moments moments = test_simulate(&scenario, 100, measure_time_products);
    assert_mean(moments, 0, 1, 0);
    for (size_t index = 0; index < SPOOR_COUNT(distances); index++) {
        const double apart = distances[index];
        const double rho =
            crossover * apart + 2 * conversion * tract * (1 - pow(1 - 1 / tract, apart));
        assert_mean(moments, 1 + index, correlation(rho), 0);
    }
}

/* Bins must follow lineages through migration, pulses and a change of background. */
static void test_engines_agree_on_conversion_among_demes(void **state)
{
    (void) state;
    const char *yaml = "demes:\n"
                       "- {name: O, epochs: [{start_size: 2000, end_time: 1500}]}\n"
                       "- {name: A, ancestors: [O], epochs: [{start_size: 1000}]}\n"
                       "- {name: B, ancestors: [O], epochs: [{start_size: 500}]}\n"
                       "migrations: [{demes: [A, B], rate: 2e-4}]\n"
                       "pulses: [{sources: [B], dest: A, proportions: [0.3], time: 300}]\n";
    const spoor_sample_set sample = {.deme = 1, .num_haplotypes = 6};
    spoor_scenario scenario = spoor_scenario_default(test_history(yaml), &sample, 1, 1000000);
    scenario.conversion_rate = 3e-8;
    scenario.conversion_tract = 500;
    scenario.selection.kind = SPOOR_SIM_SWEEP;
    scenario.selection.deme = 1;
    scenario.selection.s = 0.1;
    test_moments moments[2];
    for (size_t index = 0; test_next_engine(&scenario); index++) {
        moments[index] = test_simulate(&scenario, 400, measure_spectrum);
    }
    for (size_t index = 0; index <= 6; index++) {
        assert_close(moments[1].mean[index], moments[0].mean[index], 0,
                     4 * sqrt((moments[0].variance[index] + moments[1].variance[index]) / 400));
    }
}

static void assert_pair_time(const char *yaml, spoor_sample_set first, spoor_sample_set second,
                             double expected)
{
    first.num_haplotypes = second.num_haplotypes = 1;
    const spoor_sample_set sets[] = {first, second};
    spoor_scenario scenario = spoor_scenario_default(test_history(yaml), sets, 2, 1000);
    scenario.ploidy = 1;
    scenario.recombination_rate = 2e-6;
    while (test_next_engine(&scenario)) {
        const test_moments moments = test_simulate(&scenario, 3000, measure_pair_time);
        assert_mean(moments, 0, expected - (first.time + second.time) / 2, 0);
    }
}

static void test_pair_times_under_size_change(void **state)
{
    (void) state;
    const char *const functions[] = {"exponential", "linear"};
    for (size_t index = 0; index < SPOOR_COUNT(functions); index++) {
        const char *yaml =
            test_format("demes: [{name: A, epochs: [{start_size: 800, end_time: 1500}, {end_size: "
                        "50, end_time: "
                        "1400}, {start_size: 200, end_size: 5000, size_function: %s}]}]",
                        functions[index]);
        const spoor_deme *deme = test_history(yaml)->demes;
        double apart = 1;
        double expected = 0;
        for (int step = 0; step < 300000; step++) {
            expected += 0.1 * apart;
            apart *= exp(-0.1 / (2 * spoor_deme_size(deme, 0.1 * (step + 0.5))));
        }
        assert_pair_time(yaml, (spoor_sample_set){0}, (spoor_sample_set){0}, expected);
    }
}

static void test_pair_times_among_demes(void **state)
{
    (void) state;
    const spoor_sample_set a = {.deme = 0};
    const spoor_sample_set b = {.deme = 1};
    const spoor_sample_set c = {.deme = 2};
    const char *sizes = "defaults: {epoch: {start_size: 500}}\n";
    const char *islands = test_format(
        "%sdemes: [{name: A}, {name: B}, {name: C}]\nmigrations: [{demes: [A, B, C], rate: 5e-4}]",
        sizes);
    assert_pair_time(islands, a, a, 3000);
    assert_pair_time(islands, a, b, 3000 + 1 / (2 * 5e-4));
    assert_pair_time(islands, a, (spoor_sample_set){.time = 1e5}, 1e5 + 3000 + 2.0 / 3 * 1000);

    const char *archipelago = "defaults: {epoch: {start_size: 100}}\ndemes: [{name: A}, {name: B}, "
                              "{name: C}, {name: D}, {name: E}, "
                              "{name: F}, {name: G}, {name: H}, {name: I}]\nmigrations: [{demes: "
                              "[A, B, C, D, E, F, G, H, I], rate: 5e-4}]";
    assert_pair_time(archipelago, a, b, 1800 + 1 / (2 * 5e-4));

    /* Forwards from A to B is backwards from B to A, where the pair then waits 2N. */
    const char *one_way =
        "demes: [{name: A, epochs: [{start_size: 500}]}, {name: B, epochs: [{start_size: "
        "9000}]}]\nmigrations: [{source: A, dest: B, rate: 1e-3}]";
    assert_pair_time(one_way, a, b, 1000 + 1000);

    /* The lineage in C reaches A by the pulse, or else by C's own ancestry, or else only at 4000.
     */
    const char *admixed =
        test_format("%sdemes: [{name: A}, {name: B, ancestors: [A], start_time: 4000}, {name: C, "
                    "ancestors: [A, B], "
                    "proportions: [0.25, 0.75], start_time: 700}]\n"
                    "pulses: [{sources: [A], dest: C, proportions: [0.2], time: 100}]",
                    sizes);
    assert_pair_time(admixed, a, c, 1000 + 0.2 * 100 + 0.8 * (0.25 * 700 + 0.75 * 4000));

    /* Going back, the second pulse is met first, so the lineage goes from C to B to A. */
    const char *chained = test_format(
        "%sdemes: [{name: A}, {name: B, ancestors: [A], start_time: 9000}, {name: C, ancestors: "
        "[A], "
        "start_time: 9000}]\npulses: [{sources: [A], dest: B, proportions: [1], time: 100}, "
        "{sources: [B], dest: C, proportions: [1], time: 100}]",
        sizes);
    assert_pair_time(chained, a, c, 1100);
}

static void measure_sites(const spoor_contig *contig, const spoor_outcome *outcome, double *values)
{
    (void) outcome;
    for (size_t index = 0; index < contig->num_panels; index++) {
        for (size_t site = 0; site < contig->num_sites; site++) {
            values[index] += spoor_segregates(contig->panels[index].counts[site]);
        }
    }
}

/* A lineage alone in a tiny deme turns down so many proposals that SMC' asks every branch. */
static void test_engines_agree_with_a_tiny_deme(void **state)
{
    (void) state;
    const spoor_demography *history = test_history(
        "demes: [{name: A, epochs: [{start_size: 5000}]}, {name: B, epochs: [{start_size: 20}]}]\n"
        "migrations: [{demes: [A, B], rate: 2e-4}]");
    const spoor_sample_set sets[] = {{NULL, 0, 20}, {NULL, 1, 4}, {NULL, 0, 4, 3000}};
    spoor_scenario scenario = spoor_scenario_default(history, sets, 3, 100000);
    scenario.engine = SPOOR_ENGINE_EXACT;
    const test_moments exact = test_simulate(&scenario, 2000, measure_sites);
    scenario.engine = SPOOR_ENGINE_SMC;
    const test_moments sequential = test_simulate(&scenario, 1000, measure_sites);
    for (int set = 0; set < 3; set++) {
        assert_mean(sequential, set, exact.mean[set], 0.01);
    }
}

/* Recombinations that change the tree, in each third of the stretch 1001 .. 4000. */
static void measure_breakpoints(const spoor_contig *contig, const spoor_outcome *outcome,
                                double *values)
{
    (void) outcome;
    for (size_t edge = 0; edge < contig->trees->num_edges; edge++) {
        const double left = contig->trees->edges[edge].left;
        assert_true(left >= 1001);
        values[(int) ((left - 1002) / 1000)] += left > 1001 ? 0.5 : 0;
    }
}

static void test_crossovers_follow_the_map(void **state)
{
    (void) state;
    spoor_map map = {0};
    const double points[][2] = {{1, 0}, {1001, 1}, {2001, 1.001}, {3001, 1.001}, {4001, 1.004}};
    for (size_t index = 0; index < SPOOR_COUNT(points); index++) {
        assert_true(spoor_map_add(&map, points[index][0], points[index][1]));
    }
    spoor_scenario scenario = test_scenario(test_constant_history(500), 2, 4000);
    scenario.start = 1001;
    scenario.map = &map;
    scenario.keeps_trees = true;
    while (test_next_engine(&scenario)) {
        /* Two thirds of a pair's recombinations change its time. */
        const test_moments moments = test_simulate(&scenario, 3000, measure_breakpoints);
        assert_mean(moments, 0, 2 * 2.0 / 3, 0);
        assert_true(moments.mean[1] == 0);
        assert_mean(moments, 2, 6 * 2.0 / 3, 0);
    }
    spoor_map_free(&map);
}

static void check_against_trees(const spoor_contig *contig, const spoor_outcome *outcome,
                                double *values)
{
    spoor_error error;
    spoor_contig decoded;
    assert_ok(spoor_contig_init(&decoded, "1", SPOOR_HAPLOTYPES, &error));
    decoded.end = contig->end;
    for (const spoor_panel *panel = contig->panels; panel < contig->panels + contig->num_panels;
         panel++) {
        assert_ok(spoor_contig_add_panel(&decoded, NULL, panel->num_individuals, 2, NULL, &error));
    }
    assert_ok(spoor_trees_fill_contig(outcome->trees, &decoded, &error));
    assert_int_equal(decoded.num_sites, contig->num_sites);
    assert_memory_equal(decoded.position, contig->position, contig->num_sites * sizeof(int64_t));
    for (size_t index = 0; index < contig->num_panels; index++) {
        assert_null(decoded.panels[index].missing);
        assert_memory_equal(decoded.panels[index].derived, contig->panels[index].derived,
                            contig->num_sites * contig->panels[index].words_per_site *
                                sizeof(uint64_t));
    }
    values[0] = (double) contig->num_sites;
    spoor_contig_free(&decoded);
}

static void test_genotypes_are_those_of_the_trees(void **state)
{
    (void) state;
    const spoor_demography *history =
        test_history("defaults: {epoch: {start_size: 500}}\ndemes: [{name: A}, {name: "
                     "B}]\nmigrations: [{demes: [A, B], rate: 1e-3}]");
    const uint32_t sizes[] = {2, 64, 150, 600, 16400};
    for (size_t index = 0; index < SPOOR_COUNT(sizes); index++) {
        /* So short and mutable that sites collide, and fall on the last base. */
        const spoor_sample_set sets[] = {{"A", 0, sizes[index]}, {"B", 1, 6, 50}};
        spoor_scenario scenario = spoor_scenario_default(history, sets, 2, 200);
        scenario.mutation_rate = 2e-5;
        scenario.recombination_rate = 1e-5;
        scenario.keeps_trees = true;
        scenario.selection.kind = index % 2 ? SPOOR_SIM_SWEEP : SPOOR_SIM_NEUTRAL;
        scenario.selection.s = 0.1;
        scenario.selection.final_frequency = 0.5;
        scenario.selection.mutation_rate = 1e-3;
        while (test_next_engine(&scenario)) {
            assert_true(test_simulate(&scenario, sizes[index] > 1000 ? 1 : 20, check_against_trees)
                            .mean[0] > 20);
        }
    }
}

/* Ten samples that reach time 500 apart on the left, and as five pairs on the right. */
static void plant_unfinished(spoor_trees *trees)
{
    spoor_error error;
    spoor_trees_clear(trees);
    trees->length = 20000;
    assert_int_equal(spoor_names_add(&trees->populations, "A"), 0);
    for (int sample = 0; sample < 10; sample++) {
        spoor_trees_add_sample(trees, 0, 0, sample / 2);
    }
    for (int32_t sample = 0; sample < 10; sample++) {
        const int32_t root = spoor_trees_add_node(trees, 500);
        trees->nodes[root].population = 0;
        spoor_trees_add_edge(trees, (spoor_edge){0, 10000, 10 + sample, sample});
        spoor_trees_add_edge(trees, (spoor_edge){10000, 20000, 10 + sample / 2, sample});
    }
    spoor_trees_add_mutation(trees,
                             (spoor_mutation){NAN, spoor_trees_add_site(trees, 5, 'C'), 3, 'G'});
    assert_ok(spoor_trees_finish(trees, &error));
}

static void test_recapitation_and_mutation_complete_a_genealogy(void **state)
{
    (void) state;
    spoor_error error;
    spoor_scenario scenario = test_scenario(test_constant_history(1000), 10, 20000);
    scenario.mutation_rate = scenario.recombination_rate = 2e-7;
    spoor_trees trees = {0};
    double sites[2] = {0};
    const int count = 1000;
    for (int replicate = 0; replicate < count; replicate++) {
        spoor_random random = spoor_random_stream(1, replicate);
        plant_unfinished(&trees);
        assert_ok(spoor_recapitate(&scenario, &random, &trees, &error));
        assert_ok(spoor_mutate(&scenario, &random, &trees, &error));
        for (size_t site = 0; site < trees.num_sites; site++) {
            assert_true((trees.sites[site].ancestral == 'C') == (trees.sites[site].position == 5));
            sites[trees.sites[site].position >= 10000] += 1.0 / count;
        }
    }
    assert_close(sites[0], 1 + 2e-3 * (5000 + 4000 * spoor_harmonic(10)), 0.035, 0);
    assert_close(sites[1], 2e-3 * (5000 + 4000 * spoor_harmonic(5)), 0.035, 0);
    spoor_trees_free(&trees);
}

static void test_impossible_models_are_refused(void **state)
{
    (void) state;
    static const char *const cases[][2] = {
        {"demes: [{name: A}, {name: B}]", "never coalesce"},
        {"demes: [{name: A}, {name: B}]\nmigrations: [{demes: [A, B], rate: 0.1, start_time: 99}]",
         "never coalesce"},
        {"demes: [{name: A}, {name: B}, {name: C}]\nmigrations: [{source: B, dest: A, rate: 0.1}, "
         "{source: C, dest: A, rate: 0.1}]",
         "never coalesce"},
        {"demes: [{name: A}, {name: B, ancestors: [A], start_time: 9, epochs: [{selfing_rate: "
         "0.5}]}]",
         "selfing_rate"},
        {"demes: [{name: A, epochs: [{cloning_rate: 0.5}]}, {name: B}]", "cloning_rate"},
        {"demes: [{name: A, epochs: [{end_time: 9}]}, {name: B, ancestors: [A]}]",
         "A cannot be sampled"},
        {"demes: [{name: A}, {name: B, ancestors: [A], start_time: 9}, {name: unsampled}]", NULL},
        {"demes: [{name: A}, {name: B}, {name: C}]\nmigrations: [{source: C, dest: A, rate: 0.1}, "
         "{source: C, dest: B, rate: 0.1}]",
         NULL},
    };
    const spoor_sample_set sets[] = {{NULL, 0, 2}, {NULL, 1, 2}};
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        spoor_error error = {0};
        const spoor_scenario scenario = spoor_scenario_default(
            test_history(test_format("defaults: {epoch: {start_size: 9}}\n%s", cases[index][0])),
            sets, 2, 10);
        assert_int_equal(spoor_scenario_check(&scenario, &error) == SPOOR_OK,
                         cases[index][1] == NULL);
        assert_contains(error.message, cases[index][1] ? cases[index][1] : "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sites_diversity_and_spectrum),
        cmocka_unit_test(test_linkage_follows_two_locus_theory),
        cmocka_unit_test(test_smc_with_conversion_follows_two_locus_theory),
        cmocka_unit_test(test_engines_agree_on_conversion_among_demes),
        cmocka_unit_test(test_pair_times_under_size_change),
        cmocka_unit_test(test_pair_times_among_demes),
        cmocka_unit_test(test_engines_agree_with_a_tiny_deme),
        cmocka_unit_test(test_crossovers_follow_the_map),
        cmocka_unit_test(test_genotypes_are_those_of_the_trees),
        cmocka_unit_test(test_recapitation_and_mutation_complete_a_genealogy),
        cmocka_unit_test(test_impossible_models_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
