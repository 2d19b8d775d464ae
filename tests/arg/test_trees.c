/* The tables of a genealogy, their file, and what is read from one tree. */
#include "base/order.h"
#include "base/random.h"
#include "io/trees_file.h"
#include "model/local_tree.h"
#include "support/reading.h"
#include "support/test.h"
#include "trees/lineage_test.h"
#include "trees/reading.h"

static spoor_error error;

/* ((0, 1), 2) on [0, 5) and (0, (1, 2)) on [5, 10), with its rows out of order. */
static spoor_trees two_trees(void)
{
    spoor_trees trees = {.length = 10};
    for (int sample = 0; sample < 3; sample++) {
        spoor_trees_add_sample(&trees, 0, SPOOR_NONE, SPOOR_NONE);
    }
    spoor_trees_add_node(&trees, 9);
    spoor_trees_add_node(&trees, 2);
    spoor_trees_add_node(&trees, 1);
    const spoor_edge edges[] = {{5, 10, 3, 0}, {0, 5, 3, 2}, {0, 5, 4, 1},  {5, 10, 3, 5},
                                {0, 5, 3, 4},  {0, 5, 4, 0}, {5, 10, 5, 2}, {5, 10, 5, 1}};
    for (size_t index = 0; index < SPOOR_COUNT(edges); index++) {
        spoor_trees_add_edge(&trees, edges[index]);
    }
    const int32_t right = spoor_trees_add_site(&trees, 7, 'A');
    spoor_trees_add_mutation(&trees, (spoor_mutation){NAN, right, 2, 'A'});
    spoor_trees_add_mutation(&trees, (spoor_mutation){NAN, right, 5, 'C'});
    spoor_trees_add_mutation(&trees,
                             (spoor_mutation){NAN, spoor_trees_add_site(&trees, 2, 'G'), 4, 'T'});
    return trees;
}

static void rows_are_sorted_and_walked(void **state)
{
    (void) state;
    spoor_trees trees = two_trees();
    assert_ok(spoor_trees_finish(&trees, &error));
    assert_int_equal(trees.edges[0].parent, 5);
    assert_int_equal(trees.sites[0].ancestral, 'G');
    assert_int_equal(trees.mutations[0].node, 4);
    assert_int_equal(trees.mutations[1].node, 5);
    spoor_tree_walk walk;
    assert_ok(spoor_tree_walk_start(&walk, &trees, &error));
    assert_true(spoor_tree_walk_next(&walk) && walk.right == 5 && walk.links[0].parent == 4);
    assert_true(spoor_tree_walk_next(&walk) && walk.left == 5 && walk.links[0].parent == 3);
    assert_false(spoor_tree_walk_next(&walk));

    spoor_local_tree tree = {0};
    assert_ok(spoor_local_tree_take(&tree, &walk, (const int32_t[]){2, 0}, 2, &error));
    assert_int_equal(tree.num_nodes, 3);
    assert_true(tree.nodes[2].time == 9 && tree.nodes[2].tips == 2 && tree.nodes[0].parent == 2);
    spoor_local_tree_free(&tree);
    spoor_tree_walk_free(&walk);
    spoor_trees_free(&trees);
}

static void individuals_are_left_out_of_every_draw(void **state)
{
    (void) state;
    spoor_trees second = {.samples = (int32_t[]){5, 4, 3, 2, 1, 0}, .num_samples = 6};
    const spoor_trees first = {
        .samples = (int32_t[]){0, 1, 2, 3, 4, 5}, .num_samples = 6, .next_draw = &second};
    spoor_panel panel = {NULL, 3, 6, 2, (uint32_t[]){0, 2, 4, 6}};
    const spoor_contig contig = {.trees = &first, .num_panels = 1, .panels = &panel};
    const bool keep[] = {true, false, true};
    const spoor_trees *kept = spoor_trees_of_individuals(&contig, keep, false, test_arena());
    assert_int_equal(kept->num_samples, 4);
    assert_memory_equal(kept->samples, ((int32_t[]){0, 1, 4, 5}), 4 * sizeof(int32_t));
    kept = spoor_trees_of_individuals(&contig, keep, true, test_arena())->next_draw;
    assert_true(kept->num_samples == 2 && kept->samples[0] == 5 && kept->samples[1] == 1);
    assert_null(kept->next_draw);
}

static void impossible_edges_are_refused(void **state)
{
    (void) state;
    const struct {
        spoor_edge edge;
        const char *message;
    } cases[] = {
        {{0, 5, 6, 0}, "does not exist"}, {{4, 11, 3, 0}, "outside"},
        {{NAN, 5, 3, 0}, "outside"},      {{0, 5, 5, 3}, "no older"},
        {{4, 6, 3, 1}, "two parents"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        spoor_trees trees = two_trees();
        spoor_trees_add_edge(&trees, cases[index].edge);
        assert_int_equal(spoor_trees_finish(&trees, &error), SPOOR_ERR_DATA);
        assert_contains(error.message, cases[index].message);
        spoor_trees_free(&trees);
    }
}

static void a_file_keeps_its_rows_and_names(void **state)
{
    (void) state;
    spoor_trees trees = {0};
    spoor_trees again = {0};
    test_read_trees(test_data("small.trees"), &trees);
    trees.contig_name = "a \"quoted\" name";
    assert_ok(spoor_trees_write(&trees, test_scratch("again.trees"), &error));
    test_read_trees(test_scratch("again.trees"), &again);
    assert_true(spoor_trees_are_draws(&trees, &again));
    assert_string_equal(again.populations.items[0], "pop_0");
    assert_int_equal(again.num_edges, trees.num_edges);
    assert_memory_equal(again.edges, trees.edges, trees.num_edges * sizeof(spoor_edge));
    assert_memory_equal(again.nodes, trees.nodes, trees.num_nodes * sizeof(spoor_node));
    assert_true(again.mutations[9].time == trees.mutations[9].time);
    spoor_trees_free(&again);
    spoor_trees_free(&trees);
}

static void a_files_indexes_are_taken_only_if_right(void **state)
{
    (void) state;
    spoor_trees trees = two_trees();
    assert_ok(spoor_trees_finish(&trees, &error));
    const size_t count = trees.num_edges, size = count * sizeof(int32_t);
    int32_t *right = SPOOR_NEW(test_arena(), int32_t, 4 * count), *given = right + 2 * count;
    memcpy(right, trees.insertion, size);
    memcpy(right + count, trees.removal, size);
    for (size_t place = 0; place < 2 * count; place++) {
        for (int32_t row = -1; row <= (int32_t) count; row++) {
            memcpy(given, right, 2 * size);
            given[place] = row;
            assert_ok(spoor_trees_finish_indexed(&trees, given, given + count, &error));
            assert_memory_equal(trees.insertion, right, size);
            assert_memory_equal(trees.removal, right + count, size);
        }
    }
    spoor_trees_free(&trees);
}

/* Each cut and each changed byte gives an error or a genealogy that can be walked. */
static void damaged_files_are_caught(void **state)
{
    (void) state;
    spoor_trees trees = two_trees();
    spoor_text bytes = {0};
    assert_ok(spoor_trees_finish(&trees, &error));
    assert_ok(spoor_trees_encode(&trees, &bytes, &error));
    spoor_random random = spoor_random_stream(1, 1);
    size_t refused = 0;
    for (size_t place = 0; place < bytes.length; place++) {
        spoor_trees_clear(&trees);
        assert_int_equal(spoor_trees_decode(bytes.data, place, &trees, &error), SPOOR_ERR_DATA);
        const char original = bytes.data[place];
        bytes.data[place] = (char) (original ^ (1 + spoor_random_below(&random, 255)));
        spoor_local_tree tree = {0};
        if (spoor_trees_decode(bytes.data, bytes.length, &trees, &error) == SPOOR_OK) {
            assert_ok(
                spoor_local_tree_at(&tree, &trees, 7, trees.samples, trees.num_samples, &error));
        } else {
            refused++;
        }
        spoor_local_tree_free(&tree);
        bytes.data[place] = original;
    }
    assert_true(refused > bytes.length / 3);
    spoor_text_free(&bytes);
    spoor_trees_free(&trees);
}

static void ordering_is_stable(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(2, 1);
    spoor_keyed_row *rows = SPOOR_NEW(test_arena(), spoor_keyed_row, 2000);
    double *values = SPOOR_NEW(test_arena(), double, 1000);
    for (size_t count = 0; count <= 1000; count += 1 + count) {
        for (size_t row = 0; row < count; row++) {
            values[row] = round(3 * spoor_random_normal(&random)) / 3;
            rows[row] = (spoor_keyed_row){spoor_real_key(values[row]), (int32_t) row};
        }
        spoor_order_rows(rows, rows + 1000, count);
        for (size_t place = 1; place < count; place++) {
            const int32_t before = rows[place - 1].row;
            const int32_t row = rows[place].row;
            assert_true(values[before] < values[row] ||
                        (values[before] == values[row] && before < row));
        }
    }
}

static void the_lineage_test_has_known_values(void **state)
{
    (void) state;
    assert_close(spoor_lineage_log_p(100, 10, 2, 70), -3.616963, 0, 1e-6);
    assert_close(spoor_lineage_log_p(100, 4, 2, 30), -0.099354, 0, 1e-6);
    assert_close(spoor_lineage_log_p(100, 58, 33, 66), -1.781295, 0, 1e-6);
    assert_close(spoor_lineage_log_p(100, 10, 2, 2), 0, 0, 1e-12);
    assert_true(isfinite(spoor_lineage_log_p(1000000, 5000, 2, 900000)));
}

static void the_sweep_of_partial_has_known_readings(void **state)
{
    (void) state;
    spoor_trees trees = {0};
    test_read_trees(test_data("partial.trees"), &trees);
    spoor_panel panel = {.num_haplotypes = 100};
    spoor_tree_reader reader;
    assert_ok(spoor_tree_reader_start(&reader, &trees,
                                      &(spoor_contig){.num_panels = 1, .panels = &panel}, &error));
    spoor_tree_reader_seek(&reader, 500000);
    assert_close(reader.tree.tmrca, 48847.2009, 1e-8, 0);
    assert_close(reader.tree.rth, 0.00665135, 1e-6, 0);

    const spoor_mutation mutations[] = {{NAN, 0, 235, 'T'},
                                        {NAN, 0, reader.counts.walk.links[235].first_child, 'A'}};
    spoor_snp_reading snp = spoor_tree_reader_snp(&reader, 'A', mutations, 1);
    assert_close(snp.frequency, 0.66, 1e-12, 0);
    assert_close(snp.age_low, 324.9, 1e-4, 0);
    assert_close(snp.age_high, 1439.6, 1e-4, 0);
    assert_close(snp.tip_sds, 2.233280, 0, 1e-6);
    assert_close(snp.log_p, -12.510207, 0, 1e-6);

    const double reverted = spoor_tips_below(&reader.counts, mutations[1].node)[0];
    snp = spoor_tree_reader_snp(&reader, 'A', mutations, 2);
    assert_close(snp.frequency, (66 - reverted) / 100, 1e-12, 0);
    assert_int_equal(isnan(snp.log_p) != 0, reverted > 6);
    spoor_tree_reader_free(&reader);
    spoor_trees_free(&trees);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_sorted_and_walked),
        cmocka_unit_test(individuals_are_left_out_of_every_draw),
        cmocka_unit_test(impossible_edges_are_refused),
        cmocka_unit_test(a_file_keeps_its_rows_and_names),
        cmocka_unit_test(a_files_indexes_are_taken_only_if_right),
        cmocka_unit_test(damaged_files_are_caught),
        cmocka_unit_test(ordering_is_stable),
        cmocka_unit_test(the_lineage_test_has_known_values),
        cmocka_unit_test(the_sweep_of_partial_has_known_readings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
