#include "arg/scaffold.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

void spoor_scaffold_init(spoor_scaffold *scaffold, const spoor_variants *variants,
                         const spoor_levels *levels, spoor_strip_plan plan)
{
    *scaffold = (spoor_scaffold){.levels = levels, .num_nodes = variants->panel.num_haplotypes};
    spoor_arena *arena = &scaffold->arena;
    const spoor_strip strip = spoor_strip_lay(variants, plan, arena);
    scaffold->strip = strip;
    scaffold->lineages = SPOOR_NEW(arena, spoor_lineage, strip.num_ranks);
    scaffold->first_change = SPOOR_NEW(arena, int32_t, strip.num_columns);
    scaffold->changed = SPOOR_NEW(arena, uint64_t, strip.num_blocks);
    scaffold->owned = SPOOR_NEW(arena, uint64_t, strip.num_blocks * strip.num_ranks);
    scaffold->census = spoor_arena_alloc(arena, strip.num_steps / SPOOR_CENSUS_STEPS + 1,
                                         sizeof(*scaffold->census));
    scaffold->root = SPOOR_NEW(arena, float, strip.num_steps);
    scaffold->failed = arena->failed;
    if (!scaffold->failed) {
        memset(scaffold->first_change, SPOOR_NONE, strip.num_columns * sizeof(int32_t));
    }
}

void spoor_scaffold_add_piece(spoor_scaffold *scaffold, uint32_t rank, spoor_piece piece)
{
    spoor_lineage *lineage = &scaffold->lineages[rank];
    if (!SPOOR_RESERVE(lineage->pieces, lineage->capacity, lineage->count + 2)) {
        scaffold->failed = true;
        return;
    }
    lineage->pieces[lineage->count++] = piece;
    lineage->pieces[lineage->count] = (spoor_piece){(uint32_t) scaffold->strip.num_steps};
}

void spoor_scaffold_add_change(spoor_scaffold *scaffold, size_t column, spoor_change change)
{
    if (!SPOOR_RESERVE(scaffold->changes, scaffold->change_capacity, scaffold->num_changes + 1)) {
        scaffold->failed = true;
        return;
    }
    /* The first stays first: it is as a rule the true mutation, and later ones are errors. */
    int32_t *link = &scaffold->first_change[column];
    link = *link == SPOOR_NONE ? link : &scaffold->changes[*link].next;
    change.next = *link;
    *link = (int32_t) scaffold->num_changes;
    scaffold->changes[scaffold->num_changes++] = change;
    const uint64_t bit = (uint64_t) 1 << column % SPOOR_BLOCK;
    scaffold->changed[column / SPOOR_BLOCK] |= bit;
    scaffold->owned[spoor_word_of(&scaffold->strip, column / SPOOR_BLOCK, change.rank)] |= bit;
}

static void count_piece(spoor_scaffold *scaffold, const spoor_piece *piece, double age)
{
    const double *edge = scaffold->levels->edge;
    const size_t first = piece[0].first_step;
    const size_t end = piece[1].first_step;
    float per_step[SPOOR_LEVELS] = {0};
    for (size_t level = 0; level < SPOOR_LEVELS && edge[level] < piece->time; level++) {
        const double alive = SPOOR_MIN(piece->time, edge[level + 1]) - SPOOR_MAX(age, edge[level]);
        per_step[level] = (float) (SPOOR_MAX(alive, 0) / (edge[level + 1] - edge[level]));
    }
    for (size_t run = first / SPOOR_CENSUS_STEPS; run * SPOOR_CENSUS_STEPS < end; run++) {
        const size_t run_start = run * SPOOR_CENSUS_STEPS;
        const size_t run_end = SPOOR_MIN(run_start + SPOOR_CENSUS_STEPS, scaffold->strip.num_steps);
        const float share = (float) (SPOOR_MIN(end, run_end) - SPOOR_MAX(first, run_start)) /
                            (float) (run_end - run_start);
        for (size_t level = 0; level < SPOOR_LEVELS; level++) {
            scaffold->census[run][level] += share * per_step[level];
        }
    }
    const float oldest = (float) (piece->target == SPOOR_NONE ? age : piece->time);
    if (piece->target == 0 || piece->target == SPOOR_NONE) {
        for (size_t step = first; step < end; step++) {
            scaffold->root[step] = SPOOR_MAX(scaffold->root[step], oldest);
        }
    }
}

void spoor_scaffold_close_lineage(spoor_scaffold *scaffold)
{
    const uint32_t rank = scaffold->num_threaded++;
    const spoor_lineage *lineage = &scaffold->lineages[rank];
    for (size_t piece = 0; piece < lineage->count && !scaffold->failed; piece++) {
        count_piece(scaffold, &lineage->pieces[piece], spoor_age_of(&scaffold->strip, rank));
    }
}

void spoor_scaffold_free(spoor_scaffold *scaffold)
{
    for (uint32_t rank = 0; scaffold->lineages != NULL && rank < scaffold->strip.num_ranks;
         rank++) {
        free(scaffold->lineages[rank].pieces);
    }
    free(scaffold->changes);
    spoor_arena_free(&scaffold->arena);
    *scaffold = (spoor_scaffold){0};
}
