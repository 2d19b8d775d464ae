/* The likelihoods and maxima behind `accelerate`, against a plain slow implementation. */
#include <math.h>
#include <string.h>

#include <gsl/gsl_linalg.h>

#include "divergence/rates/base_scores.h"
#include "divergence/rates/element_fit.h"
#include "divergence/rates/element_test.h"
#include "divergence/rates/neutral_fit.h"
#include "io/phylogeny_file.h"
#include "support/test.h"

enum {
    SPECIES = 7,
    NODES = 12
};

#define TREE "(((a:0.02,b:0.1)ab:0.05,(c:0.3,d:0.1,e:0.05)cde:0.2)x:0.1,(f:0.6,g:0.2)fg:0.1);"

static spoor_phylogeny make_model(void)
{
    spoor_error error;
    spoor_phylogeny model = {.frequencies = {0.3, 0.2, 0.22, 0.28}};
    assert_ok(spoor_newick_parse(TREE, "tree", 1, &model, &error));
    assert_int_equal(model.num_nodes, NODES);
    for (int from = 0; from < 4; from++) {
        for (int to = 0; to < 4; to++) {
            model.rates[from][to] = model.frequencies[to] * ((from ^ to) == 2 ? 6 : from + to);
        }
    }
    spoor_phylogeny_scale_rates(&model);
    return model;
}

/* The chosen branches are those above nodes first .. last. */
typedef struct {
    int first, last;
    spoor_element_rates rates;
} change;

static void plain_chances(const spoor_phylogeny *model, change how, spoor_base_matrix *chances)
{
    for (int node = 0; node + 1 < NODES; node++) {
        const bool is_chosen = node >= how.first && node <= how.last;
        const double time = model->nodes[node].length * how.rates.of[is_chosen];
        double q[4][4] = {0};
        for (int cell = 0; cell < 16; cell++) {
            const int from = cell / 4, to = cell % 4;
            const double gain = is_chosen * how.rates.of[SPOOR_GC_BIAS] * spoor_gc_gain(from, to);
            const double rate =
                from == to ? 0
                           : time * model->rates[from][to] * (gain == 0 ? 1 : gain / -expm1(-gain));
            q[from][to] += rate;
            q[from][from] -= rate;
        }
        gsl_matrix_view in = gsl_matrix_view_array(q[0], 4, 4);
        gsl_matrix_view out = gsl_matrix_view_array(chances[node].of[0], 4, 4);
        gsl_linalg_exponential_ss(&in.matrix, &out.matrix, GSL_PREC_DOUBLE);
    }
}

static double plain_likelihood(const spoor_phylogeny *model, change how, spoor_aligned_block block,
                               size_t first, size_t end)
{
    spoor_base_matrix chances[NODES];
    plain_chances(model, how, chances);
    double total = 0;
    for (size_t column = first; column < end; column++) {
        double below[NODES][4];
        for (int cell = 0; cell < 4 * NODES; cell++) {
            const int species = model->nodes[cell / 4].species;
            below[cell / 4][cell % 4] =
                species < 0 || !(block.rows[species][column] >> cell % 4 & 1);
        }
        double sum = 0;
        for (int cell = 0; cell < 4 * NODES; cell++) {
            const int node = cell / 4, base = cell % 4;
            const double *own = below[node], *row = chances[node].of[base];
            if (node + 1 < NODES) {
                below[model->nodes[node].parent][base] *=
                    row[0] * own[0] + row[1] * own[1] + row[2] * own[2] + row[3] * own[3];
            } else {
                sum += model->frequencies[base] * own[base];
            }
        }
        total += log(sum);
    }
    return total;
}

static int draw(const double *chances, spoor_random *random)
{
    int base = 0;
    for (double left = spoor_random_uniform(random); base < 3 && left >= chances[base]; base++) {
        left -= chances[base];
    }
    return base;
}

/* A tenth of the letters are gaps or ambiguous. */
static spoor_aligned_block evolve(const spoor_phylogeny *model, change how, size_t count,
                                  spoor_random *random, spoor_columns *columns_out)
{
    spoor_base_matrix chances[NODES];
    plain_chances(model, how, chances);
    uint8_t *codes = SPOOR_NEW(test_arena(), uint8_t, SPECIES * count);
    const uint8_t **rows = SPOOR_NEW(test_arena(), const uint8_t *, SPECIES);
    for (size_t column = 0; column < count; column++) {
        int bases[NODES];
        for (int node = NODES - 1; node >= 0; node--) {
            const spoor_taxon *own = &model->nodes[node];
            bases[node] =
                draw(own->parent < 0 ? model->frequencies : chances[node].of[bases[own->parent]],
                     random);
            if (own->species >= 0) {
                const uint64_t fate = spoor_random_below(random, 20);
                rows[own->species] = codes + (size_t) own->species * count;
                codes[(size_t) own->species * count + column] =
                    (uint8_t) (fate == 0   ? 0
                               : fate == 1 ? (bases[node] % 2 ? 5 : 10)
                                           : 15 ^ 1 << bases[node]);
            }
        }
    }
    const spoor_aligned_block block = {"1", count, NULL, rows};
    *columns_out = (spoor_columns){SPECIES};
    assert_true(spoor_columns_add(columns_out, &block, 0, count, NULL));
    return block;
}

static spoor_tested_lineage choose(spoor_phylogeny *model, int stem, bool stem_only, change *how)
{
    spoor_error error;
    const char *name = model->nodes[stem].name;
    bool clade[SPECIES] = {0};
    spoor_tested_lineage lineage;
    assert_ok(spoor_phylogeny_mark_clade(model, (spoor_strings){&name, 1}, clade, &error));
    assert_ok(spoor_tested_lineage_prepare(model, clade, stem_only, &lineage, &error));
    how->first = stem_only ? stem : spoor_clade_start(model, stem);
    how->last = stem;
    return lineage;
}

static void every_lineage_has_the_plain_likelihood_and_a_true_maximum(void **state)
{
    (void) state;
    spoor_phylogeny model = make_model();
    spoor_random random = spoor_random_stream(1, 0);
    for (int turn = 0; turn < 2 * (NODES - 1); turn++) {
        change how = {.rates = {{0.1 + spoor_random_uniform(&random),
                                 8 * spoor_random_uniform(&random), turn % 3 * 3}}};
        const spoor_tested_lineage lineage = choose(&model, turn / 2, turn % 2, &how);
        spoor_columns columns;
        const spoor_aligned_block block = evolve(&model, how, 300, &random, &columns);
        spoor_element_fit *fit = spoor_element_fit_start(&lineage, &columns, test_arena());
        const double at_truth = plain_likelihood(&model, how, block, 0, 300);
        assert_close(spoor_element_maximise(fit, how.rates, 0).log_likelihood, at_truth, 1e-9, 0);

        how.rates = spoor_element_maximise(fit, (spoor_element_rates){{1, 1, 0}},
                                           SPOOR_FITS_SCALE | SPOOR_FITS_BRANCH | SPOOR_FITS_BIAS);
        assert_true(how.rates.log_likelihood > at_truth - 1e-3);
        for (int probe = 0; probe < 6; probe++) {
            change near = how;
            near.rates.of[probe / 2] *= probe % 2 ? 1.05 : 0.95;
            assert_true(plain_likelihood(&model, near, block, 0, 300) <
                        how.rates.log_likelihood + 2e-3);
        }
        spoor_columns_free(&columns);
    }
    spoor_phylogeny_free(&model);
}

static void the_neutral_fit_finds_the_model_from_a_halved_sample(void **state)
{
    (void) state;
    spoor_error error;
    spoor_phylogeny truth = make_model();
    spoor_neutral_fit fit = {make_model()};
    spoor_random random = spoor_random_stream(2, 0);
    spoor_columns columns;
    evolve(&truth, (change){0, -1, {{1, 1, 0}}}, 80000, &random, &columns);
    spoor_columns_halve(&columns, &random);
    assert_ok(spoor_fit_neutral_model(&columns, &fit, &error));
    assert_close(fit.num_columns, 40000, 0.02, 0);
    for (int node = 0; node + 1 < NODES; node++) {
        assert_close(fit.model.nodes[node].length, truth.nodes[node].length, 0.05, 0.003);
    }
    for (int cell = 0; cell < 16; cell++) {
        assert_close(fit.model.rates[cell / 4][cell % 4], truth.rates[cell / 4][cell % 4], 0.08, 0);
    }
    spoor_columns_free(&columns);
    spoor_phylogeny_free(&fit.model);
    spoor_phylogeny_free(&truth);
}

static void a_base_scores_as_its_best_rate_does(void **state)
{
    (void) state;
    spoor_error error;
    spoor_phylogeny model = make_model();
    spoor_random random = spoor_random_stream(3, 0);
    spoor_columns columns;
    const spoor_aligned_block block =
        evolve(&model, (change){0, -1, {{1, 1, 0}}}, 20, &random, &columns);
    spoor_tested_lineage lineage;
    spoor_base_scorer scorer;
    assert_ok(spoor_tested_lineage_prepare(&model, NULL, false, &lineage, &error));
    assert_true(spoor_base_scorer_start(&scorer, &lineage));
    assert_true(spoor_base_scorer_add(&scorer, &block));
    for (size_t column = 0; column < block.num_columns; column++) {
        double best = -INFINITY, at_best = 0, neutral = 0;
        for (int step = -101; step < 225; step++) {
            const change how = {0, -1, {{step < -100 ? 1e-9 : exp(step / 50.0)}}};
            const double value = plain_likelihood(&model, how, block, column, column + 1);
            neutral = step == 0 ? value : neutral;
            at_best = value > best ? step : at_best;
            best = fmax(best, value);
        }
        assert_close(scorer.known[scorer.numbers[column]],
                     (at_best > 0 ? 1 : -1) * log10(erfc(sqrt(best - neutral))), 0, 0.005);
    }
    spoor_base_scorer_free(&scorer);
    spoor_columns_free(&columns);
    spoor_phylogeny_free(&model);
}

/* The last kind has always been rich in GC, so its lineage is like the others. */
static void planted_elements_are_read_rightly(void **state)
{
    (void) state;
    static const struct {
        spoor_element_rates rates;
        const char *reading;
    } kinds[] = {{{{1, 1, 0}}, "neutral"},       {{{0.3, 0.3, 0}}, "conserved"},
                 {{{0.3, 4, 0}}, "accelerated"}, {{{0.1, 0.8, 0}}, "relaxed"},
                 {{{1, 1, 8}}, "gbgc"},          {{{1, 1, 0}}, NULL}};
    const size_t each = 20, count = each * SPOOR_COUNT(kinds);
    spoor_error error;
    spoor_phylogeny model = make_model(), rich;
    change how;
    spoor_tested_lineage lineage = choose(&model, 1, false, &how), unused;
    spoor_tested_lineage_with_gc(&lineage, 0.75, &rich, &unused);
    spoor_table *table = spoor_table_create(spoor_element_columns);
    spoor_random random = spoor_random_stream(4, 0);
    for (size_t index = 0; index < count; index++) {
        spoor_columns columns;
        how.rates = kinds[index / each].rates;
        evolve(index + each < count ? &model : &rich, how, 500, &random, &columns);
        assert_ok(spoor_test_element(&lineage, &columns, SPOOR_ADD_ROW(spoor_element_row, table),
                                     &error));
        spoor_columns_free(&columns);
    }
    assert_ok(spoor_elements_conclude(table, 0.05, &error));
    for (size_t kind = 0; kind < SPOOR_COUNT(kinds); kind++) {
        size_t right = 0;
        double substitutions = 0;
        for (size_t index = kind * each; index < (kind + 1) * each; index++) {
            const spoor_element_row *row = SPOOR_ROW(spoor_element_row, table, index);
            right += kinds[kind].reading != NULL
                         ? strcmp(row->reading, kinds[kind].reading) == 0
                         : strcmp(row->reading, "gbgc") != 0 && row->q_value > 0.05;
            substitutions += row->substitutions / (double) each;
        }
        assert_in_range(right, each - 3, each);
        if (kind == 0) {
            assert_close(substitutions, 500 * 0.95 * 0.093, 0.15, 0);
        }
    }
    spoor_table_free(table);
    spoor_phylogeny_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_lineage_has_the_plain_likelihood_and_a_true_maximum),
        cmocka_unit_test(the_neutral_fit_finds_the_model_from_a_halved_sample),
        cmocka_unit_test(a_base_scores_as_its_best_rate_does),
        cmocka_unit_test(planted_elements_are_read_rightly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
