/* What must hold of inference on any input, however unlike a genealogy's it is. */
#include <string.h>

#include "arg/chunk.h"
#include "arg/convert.h"
#include "arg/infer.h"
#include "io/trees_file.h"
#include "model/local_tree.h"
#include "model/totals.h"
#include "model/tree_genotypes.h"
#include "support/mosaic.h"
#include "support/reading.h"

static spoor_error error;

static spoor_arg_settings usual_settings(void)
{
    spoor_arg_settings settings;
    spoor_options_reset((spoor_option_set){spoor_arg_options, &settings});
    return settings;
}

static spoor_contig random_contig(spoor_random *random, bool with_missing)
{
    const test_mosaic mosaic = {
        {1 + spoor_random_below(random, 45), spoor_random_below(random, 2) * 7},
        .ploidy = 2,
        .num_sites = 1 + spoor_random_below(random, 300),
        .num_founders = 2 + spoor_random_below(random, 30),
        .switch_rate = pow(10, -3 * spoor_random_uniform(random)),
        .singleton_share = spoor_random_uniform(random) / 2,
    };
    spoor_contig contig = test_mosaic_contig(&mosaic, random);
    for (size_t call = 0; with_missing && call < 4 * contig.num_sites; call++) {
        test_drop_call(&contig, 0, spoor_random_below(random, contig.num_sites),
                       spoor_random_below(random, contig.panels[0].num_haplotypes));
    }
    spoor_contig_recount(&contig);
    return contig;
}

static char state_of(const spoor_tree_walk *walk, size_t site, int32_t sample)
{
    const spoor_trees *trees = walk->trees;
    for (int32_t node = sample; node != SPOOR_NONE; node = walk->links[node].parent) {
        for (size_t index = 0; index < trees->num_mutations; index++) {
            if ((size_t) trees->mutations[index].site == site &&
                trees->mutations[index].node == node) {
                return trees->mutations[index].derived;
            }
        }
    }
    return trees->sites[site].ancestral;
}

static void assert_reproduces(const spoor_trees *trees, const spoor_contig *contig, size_t site,
                              const spoor_tree_walk *walk)
{
    const int32_t *sample = trees->samples;
    for (const spoor_panel *panel = contig->panels; panel < contig->panels + contig->num_panels;
         panel++) {
        for (uint32_t haplotype = 0; haplotype < panel->num_haplotypes; haplotype++, sample++) {
            if (panel->missing == NULL || !spoor_bit(spoor_missing_row(panel, site), haplotype)) {
                assert_int_equal(state_of(walk, site, *sample),
                                 '0' + spoor_bit(spoor_derived_row(panel, site), haplotype));
            }
        }
    }
}

static void assert_whole(const spoor_trees *trees, const spoor_contig *contig)
{
    spoor_tree_walk walk;
    spoor_local_tree tree = {0};
    assert_int_equal(trees->num_sites, contig->num_sites);
    assert_ok(spoor_tree_walk_start(&walk, trees, &error));
    for (size_t site = 0; site < contig->num_sites; site += 1 + site / 16) {
        spoor_tree_walk_seek(&walk, trees->sites[site].position);
        assert_ok(spoor_local_tree_take(&tree, &walk, trees->samples, trees->num_samples, &error));
        assert_int_equal(tree.num_roots, 1);
        assert_int_equal(tree.num_nodes, 2 * trees->num_samples - 1);
        assert_reproduces(trees, contig, site, &walk);
    }
    spoor_local_tree_free(&tree);
    spoor_tree_walk_free(&walk);
}

static void any_haplotypes_give_binary_trees_that_reproduce_them(void **state)
{
    (void) state;
    spoor_trees trees = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        spoor_random random = spoor_random_stream(seed, 1);
        spoor_contig contig = random_contig(&random, seed % 2);
        for (size_t site = 0; seed % 3 == 0 && site < contig.num_sites; site++) {
            contig.flags[site] = 0;
        }
        double *ages = SPOOR_NEW(test_arena(), double, spoor_contig_haplotypes(&contig));
        for (size_t haplotype = 0; seed % 5 == 0 && haplotype < spoor_contig_haplotypes(&contig);
             haplotype++) {
            ages[haplotype] =
                spoor_random_below(&random, 2) * pow(10, 7 * spoor_random_uniform(&random));
        }
        spoor_arg_settings settings = usual_settings();
        settings.rounds = (int64_t) spoor_random_below(&random, 3);
        settings.errors.phase = seed % 7 == 0 ? 0.1 : 0;
        settings.biology.ne = seed % 4 == 0 ? NAN : pow(10, 12 * spoor_random_uniform(&random));
        settings.biology.mutation_rate = pow(10, -2 - 10 * spoor_random_uniform(&random));
        const spoor_arg_request request = {&settings, seed, .ages = ages};
        assert_ok(
            spoor_arg_infer(&contig, &request, spoor_random_below(&random, 3), &trees, &error));
        assert_whole(&trees, &contig);
        spoor_contig_free(&contig);
    }
    spoor_trees_free(&trees);
}

static double random_time(spoor_random *random, double below)
{
    return below * pow(10, -2 * spoor_random_uniform(random));
}

/* Each deme splits from the one before, which has a pulse from it and may have a band to it. The
 * two youngest are A and B. */
static spoor_demography random_history(spoor_random *random, bool with_flow)
{
    spoor_demography history = {0};
    const uint32_t count = 2 + spoor_random_below(random, 12);
    double start = INFINITY;
    for (uint32_t deme = 0; deme < count; deme++) {
        const double size = pow(10, 1 + 6 * spoor_random_uniform(random));
        const char name[] = {(char) ('A' + count - 1 - deme), 0};
        assert_true(spoor_demography_add_deme(
            &history, (spoor_deme){name, NULL, &(spoor_epoch){start, 0, size, size}, 1,
                                   &(spoor_ancestor){deme - 1, 1}, deme > 0}));
        if (deme > 0 && with_flow) {
            spoor_ancestor source = {spoor_random_below(random, deme),
                                     spoor_random_uniform(random)};
            assert_true(spoor_demography_add_pulse(
                &history, (spoor_pulse){&source, 1, deme, random_time(random, start)}));
            const double end = spoor_random_below(random, 2) * random_time(random, start);
            assert_true(spoor_demography_add_migration(
                &history,
                (spoor_migration){deme, deme - 1, start, end, random_time(random, 1e-2)}));
        }
        start = deme == 0 ? random_time(random, 1e6)
                          : start * (0.3 + 0.7 * spoor_random_uniform(random));
    }
    return history;
}

static void any_history_gives_whole_trees_that_keep_its_splits(void **state)
{
    (void) state;
    spoor_trees trees = {0};
    for (uint64_t seed = 0, tried = 0; tried < 40; seed++) {
        spoor_random random = spoor_random_stream(seed, 3);
        spoor_contig contig = random_contig(&random, seed % 2);
        const bool with_flow = tried % 4 > 0;
        spoor_demography history = random_history(&random, with_flow);
        spoor_arg_settings settings = usual_settings();
        settings.rounds = (int64_t) spoor_random_below(&random, 3);
        settings.biology.demes.content = &history;
        const spoor_arg_request request = {&settings, seed, .by_deme = true};
        if (contig.num_panels == 2) {
            tried++;
            contig.panels[0].name = strdup("A");
            contig.panels[1].name = strdup("B");
            assert_ok(spoor_arg_infer(&contig, &request, seed % 3, &trees, &error));
            assert_whole(&trees, &contig);
            assert_int_equal(trees.populations.count, history.num_demes);
            assert_true(with_flow || trees.num_migrations == 0);
        }
        for (size_t row = 0; contig.num_panels == 2 && !with_flow && row < trees.num_edges; row++) {
            const spoor_node parent = trees.nodes[trees.edges[row].parent];
            const uint32_t deme = (uint32_t) trees.nodes[trees.edges[row].child].population;
            assert_int_equal(spoor_demography_ancestor_at(&history, deme, parent.time),
                             parent.population);
        }
        spoor_demography_free(&history);
        spoor_contig_free(&contig);
    }
    spoor_trees_free(&trees);
}

/* Between two islands, the chance of being on the other after t is (1 - exp(-2 m t)) / 2. */
static void routes_give_the_chance_of_having_migrated(void **state)
{
    (void) state;
    const double rate = 1e-4;
    spoor_demography history;
    assert_ok(spoor_demography_islands(2, 1e4, rate, &history, &error));
    const spoor_variants variants = {.panel.num_haplotypes = 2, .age = (double[]){0, 0}};
    spoor_levels levels = spoor_levels_for(&variants, 1e4);
    spoor_structure structure;
    assert_ok(spoor_structure_lay(&structure, &history, &variants, (uint8_t[]){0, 1}, &levels, NULL,
                                  &error));
    spoor_routes routes;
    spoor_routes_of(&levels, &variants, 0, &routes);
    assert_int_equal(routes.count, 3);
    double chances[SPOOR_LEVELS][3] = {{1}};
    for (size_t level = 1; level + 1 < SPOOR_LEVELS; level++) {
        double abroad = 0;
        for (size_t to = 0; to < 3; to++) {
            for (size_t from = 0; from < 3; from++) {
                chances[level][to] += chances[level - 1][from] * routes.moves[level][from][to];
            }
            abroad += routes.demes[to].in[level] == 1 ? chances[level][to] : 0;
        }
        assert_close(abroad, -expm1(-2 * rate * levels.centre[level]) / 2, 0.01, 0);
    }
    spoor_structure_free(&structure);
    spoor_demography_free(&history);
}

static void carriers_of_the_focal_snp_are_a_clade(void **state)
{
    (void) state;
    spoor_trees trees = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        spoor_random random = spoor_random_stream(seed, 2);
        spoor_contig contig = random_contig(&random, seed % 2);
        const size_t site = spoor_random_below(&random, contig.num_sites);
        spoor_arg_settings settings = usual_settings();
        settings.rounds = (int64_t) seed % 3;
        settings.biology.ne = 1e4;
        const spoor_arg_request request = {&settings, seed,
                                           .focal_position = contig.position[site]};
        assert_ok(spoor_arg_infer(&contig, &request, seed % 4, &trees, &error));
        size_t count = 0;
        for (size_t index = 0; index < trees.num_mutations; index++) {
            count += (size_t) trees.mutations[index].site == site;
        }
        assert_int_equal(count, spoor_contig_count(&contig, site).derived > 0);
        spoor_contig_free(&contig);
    }
    spoor_trees_free(&trees);
}

static spoor_contig contig_of(const spoor_trees *trees)
{
    spoor_contig contig;
    assert_ok(spoor_contig_init(&contig, "1", SPOOR_HAPLOTYPES, &error));
    assert_ok(spoor_contig_add_panel(&contig, NULL, trees->num_samples, 1, NULL, &error));
    contig.end = (int64_t) trees->length;
    contig.map.rate = 1e-8;
    assert_ok(spoor_trees_fill_contig(trees, &contig, &error));
    assert_ok(spoor_contig_finish(&contig, &error));
    return contig;
}

static void assert_same_trees(const spoor_trees *first, const spoor_trees *second)
{
    spoor_local_tree trees[2] = {0};
    for (size_t column = 0; column < (size_t) first->length; column += 37) {
        assert_ok(spoor_local_tree_at(&trees[0], first, (double) column, first->samples,
                                      first->num_samples, &error));
        assert_ok(spoor_local_tree_at(&trees[1], second, (double) column, second->samples,
                                      second->num_samples, &error));
        assert_int_equal(trees[0].num_nodes, trees[1].num_nodes);
        for (size_t node = 0; node < trees[0].num_nodes; node++) {
            assert_int_equal(trees[0].nodes[node].parent, trees[1].nodes[node].parent);
            assert_true(trees[0].nodes[node].time == trees[1].nodes[node].time);
        }
    }
    spoor_local_tree_free(&trees[0]);
    spoor_local_tree_free(&trees[1]);
}

static void a_genealogy_survives_being_named_by_lineages_in_any_order(void **state)
{
    (void) state;
    spoor_trees truth = {0};
    test_read_trees(test_data("small.trees"), &truth);
    spoor_contig contig = contig_of(&truth);
    spoor_variants variants;
    assert_ok(spoor_variants_gather(&variants, &contig, &(spoor_variants_plan){1e-8}, &error));
    const spoor_levels levels = spoor_levels_for(&variants, 1e4);
    spoor_trees in_columns = {0};
    spoor_trees again = {0};
    const spoor_chunk_plan plan = {0, variants.num_columns, {1e-5}};
    assert_ok(spoor_chunk_infer(&variants, &levels, plan, &in_columns, &error));

    uint32_t order[50];
    for (uint32_t rank = 0; rank < 50; rank++) {
        order[rank] = (rank * 17 + 5) % 50;
    }
    spoor_partial_arg partial_arg;
    spoor_partial_arg_init(&partial_arg, &variants, &levels,
                           (spoor_strip_plan){0, variants.num_columns, order, 50});
    assert_ok(spoor_partial_arg_import(&partial_arg, &in_columns, 50, &error));
    assert_ok(spoor_partial_arg_export(&partial_arg, &again, &error));
    assert_int_equal(again.num_edges, in_columns.num_edges);
    assert_same_trees(&in_columns, &again);

    spoor_partial_arg_free(&partial_arg);
    spoor_trees_free(&again);
    spoor_trees_free(&in_columns);
    spoor_variants_free(&variants);
    spoor_contig_free(&contig);
    spoor_trees_free(&truth);
}

static void a_contig_without_variation_gets_one_tree(void **state)
{
    (void) state;
    spoor_contig contig;
    assert_ok(spoor_contig_init(&contig, "empty", SPOOR_HAPLOTYPES, &error));
    assert_ok(spoor_contig_add_panel(&contig, NULL, 5, 2, NULL, &error));
    contig.end = 1000;
    assert_ok(spoor_contig_finish(&contig, &error));
    const spoor_arg_settings settings = usual_settings();
    spoor_trees trees = {0};
    assert_ok(spoor_arg_infer(&contig, &(spoor_arg_request){&settings}, 0, &trees, &error));
    assert_int_equal(trees.num_edges, 18);
    assert_int_equal(trees.num_sites, 0);
    spoor_trees_free(&trees);
    spoor_contig_free(&contig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_haplotypes_give_binary_trees_that_reproduce_them),
        cmocka_unit_test(any_history_gives_whole_trees_that_keep_its_splits),
        cmocka_unit_test(routes_give_the_chance_of_having_migrated),
        cmocka_unit_test(carriers_of_the_focal_snp_are_a_clade),
        cmocka_unit_test(a_genealogy_survives_being_named_by_lineages_in_any_order),
        cmocka_unit_test(a_contig_without_variation_gets_one_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
