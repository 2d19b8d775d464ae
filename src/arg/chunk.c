#include "arg/chunk.h"

#include <stdlib.h>

#include "arg/convert.h"
#include "arg/dating.h"
#include "arg/mutations.h"
#include "base/order.h"

/* Haplotypes are ordered by their missing calls, in steps of this share above the fewest. */
#define MISSING_STEP 0.2

/* By the keys of the first `count` rows, which belong to the ranks. Ties stay as they were. */
static void reorder(uint32_t *order, spoor_keyed_row *rows, uint32_t count)
{
    for (uint32_t rank = 0; rank < count; rank++) {
        rows[rank].row = (int32_t) order[rank];
    }
    spoor_order_rows(rows, rows + count, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        order[rank] = (uint32_t) rows[rank].row;
    }
}

/* Put the samples that may be migrants last, and return how many others there are. */
static uint32_t put_migrants_last(const spoor_variants *variants, const spoor_levels *levels,
                                  uint32_t *order, spoor_keyed_row *rows)
{
    uint32_t residents = 0;
    for (uint32_t rank = 0; rank < variants->panel.num_haplotypes; rank++) {
        spoor_routes routes;
        spoor_routes_of(levels, variants, order[rank], &routes);
        rows[rank].key = routes.count > 1;
        residents += routes.count == 1;
    }
    reorder(order, rows, variants->panel.num_haplotypes);
    return residents;
}

/* One sample of each deme goes first, so that the old nodes are dated against the splits from the
 * start. A node that was made too young would force a later sample to be a migrant. */
static void put_each_deme_first(const uint8_t *deme_of, uint32_t count, uint32_t *order,
                                spoor_keyed_row *rows)
{
    uint64_t seen = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        rows[rank].key = seen >> deme_of[order[rank]] & 1;
        seen |= (uint64_t) 1 << deme_of[order[rank]];
    }
    reorder(order, rows, count);
}

/* Younger samples go first, since an ancient one says little of recent branches; and then those
 * with more calls. At a focal site the first is no carrier, so that the mutation is always that of
 * a query. */
static void put_in_order(const spoor_variants *variants, const spoor_levels *levels,
                         uint32_t *order, spoor_keyed_row *rows)
{
    const spoor_panel *panel = &variants->panel;
    const uint32_t count = panel->num_haplotypes;
    double fewest = 1;
    for (uint32_t haplotype = 0; haplotype < count; haplotype++) {
        fewest = fmin(fewest, variants->missing_share[haplotype]);
    }
    for (uint32_t rank = 0; rank < count; rank++) {
        rows[rank].key =
            (uint64_t) ((variants->missing_share[order[rank]] - fewest) / MISSING_STEP);
    }
    reorder(order, rows, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        rows[rank].key = spoor_real_key(variants->age[order[rank]]);
    }
    reorder(order, rows, count);
    if (levels->structure != NULL) {
        put_migrants_last(variants, levels, order, rows);
        put_each_deme_first(levels->structure->deme_of, count, order, rows);
    }
    if (variants->focal_column != SPOOR_NO_SITE) {
        const size_t site = variants->columns[variants->focal_column].site;
        const uint64_t *missing = spoor_missing_row(panel, site);
        uint32_t rank = 0;
        while (spoor_bit(spoor_derived_row(panel, site), order[rank]) ||
               (missing != NULL && spoor_bit(missing, order[rank]))) {
            rank++;
        }
        const uint32_t first = order[rank];
        order[rank] = order[0];
        order[0] = first;
    }
}

/* Keep the first `kept` ranks as they are in `trees`, and thread the others. */
static int run_round(const spoor_variants *variants, const spoor_levels *levels,
                     const spoor_chunk_plan *plan, const uint32_t *order, uint32_t kept,
                     spoor_random *random, spoor_trees *trees, spoor_node_demes **demes,
                     spoor_error *error)
{
    spoor_partial_arg partial_arg;
    spoor_partial_arg_init(&partial_arg, variants, levels,
                           (spoor_strip_plan){plan->first_column, plan->num_columns, order,
                                              variants->panel.num_haplotypes});
    int status = kept == 0 ? SPOOR_OK : spoor_partial_arg_import(&partial_arg, trees, kept, error);
    if (status == SPOOR_OK) {
        spoor_threader threader = spoor_threader_for(&partial_arg, plan->model, 1, *random);
        spoor_thread_all(&threader, &partial_arg);
        *random = threader.random;
        spoor_trees_clear(trees);
        status = spoor_partial_arg_export(&partial_arg, trees, error);
        status = status ? status : spoor_migrations_export(&partial_arg, trees, demes, error);
    }
    spoor_partial_arg_free(&partial_arg);
    return status == SPOOR_OK ? spoor_mutations_place(variants, plan->first_column, trees, error)
                              : status;
}

static void reverse(uint32_t *order, uint32_t count)
{
    for (uint32_t first = 0, last = count - 1; first < last; first++, last--) {
        const uint32_t moved = order[first];
        order[first] = order[last];
        order[last] = moved;
    }
}

/* The first samples had too few lineages to show whether they migrated. So all that may have are
 * threaded again or, if that is everyone, the first half. Returns how many ranks are kept. */
static uint32_t order_last_round(const spoor_variants *variants, const spoor_levels *levels,
                                 uint32_t *order, spoor_keyed_row *rows)
{
    const uint32_t count = variants->panel.num_haplotypes;
    const uint32_t residents = put_migrants_last(variants, levels, order, rows);
    if (residents == 0) {
        reverse(order, count);
    }
    return residents > 0 ? residents : count / 2;
}

int spoor_chunk_infer(const spoor_variants *variants, const spoor_levels *levels,
                      spoor_chunk_plan plan, spoor_trees *trees_out, spoor_error *error)
{
    const uint32_t count = variants->panel.num_haplotypes;
    spoor_arena arena = {0};
    uint32_t *order = SPOOR_NEW(&arena, uint32_t, count);
    spoor_keyed_row *rows = SPOOR_NEW(&arena, spoor_keyed_row, 2 * (size_t) count);
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (uint32_t rank = 0; status == SPOOR_OK && rank < count; rank++) {
        order[rank] = rank;
    }
    spoor_node_demes *demes = NULL;
    spoor_random random = spoor_random_stream(plan.seed, plan.first_column);
    for (int64_t round = 0; status == SPOOR_OK && round <= plan.rounds; round++) {
        /* The first to be threaded had the fewest lineages to join, so they are threaded again
         * next. */
        if (round % 2 == 0) {
            spoor_random_shuffle(&random, order, count, sizeof(*order));
        } else {
            reverse(order, count);
        }
        put_in_order(variants, levels, order, rows);
        status = run_round(variants, levels, &plan, order, round == 0 ? 0 : count / 2, &random,
                           trees_out, &demes, error);
    }
    const uint32_t kept = status == SPOOR_OK && levels->structure != NULL
                              ? order_last_round(variants, levels, order, rows)
                              : count;
    if (kept < count) {
        status = run_round(variants, levels, &plan, order, kept, &random, trees_out, &demes, error);
    }
    spoor_arena_free(&arena);
    /* Date once only: each dating makes a sweep's burst of coalescences older. */
    const size_t first = plan.first_column;
    status =
        status ? status : spoor_rescale_times(variants, first, levels, demes, trees_out, error);
    status = status ? status
                    : spoor_date_nodes(variants, first, levels, demes, plan.model.sampled, &random,
                                       trees_out, error);
    if (status == SPOOR_OK && demes != NULL) {
        spoor_place_nodes(levels, demes, trees_out);
    }
    free(demes);
    return status;
}
