#include "arg/partial_arg.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

void spoor_partial_arg_init(spoor_partial_arg *partial_arg, const spoor_variants *variants,
                            const spoor_levels *levels, spoor_strip_plan plan)
{
    *partial_arg =
        (spoor_partial_arg){.levels = levels, .num_nodes = variants->panel.num_haplotypes};
    spoor_arena *arena = &partial_arg->arena;
    const spoor_strip strip = spoor_strip_lay(variants, plan, arena);
    partial_arg->strip = strip;
    partial_arg->lineages = SPOOR_NEW(arena, spoor_lineage, strip.num_ranks);
    partial_arg->first_change = SPOOR_NEW(arena, int32_t, strip.num_columns);
    partial_arg->changed = SPOOR_NEW(arena, uint64_t, strip.num_blocks);
    partial_arg->owned = SPOOR_NEW(arena, uint64_t, strip.num_blocks * strip.num_ranks);
    partial_arg->num_demes = spoor_count_demes(levels);
    partial_arg->first_of_deme = SPOOR_NEW(arena, uint32_t, partial_arg->num_demes);
    partial_arg->lineage_counts = spoor_arena_alloc(
        arena, (strip.num_steps / SPOOR_LINEAGE_COUNTS_STEPS + 1) * partial_arg->num_demes,
        sizeof(*partial_arg->lineage_counts));
    partial_arg->root = SPOOR_NEW(arena, float, strip.num_steps);
    partial_arg->failed = arena->failed;
    if (!partial_arg->failed) {
        memset(partial_arg->first_change, SPOOR_NONE, strip.num_columns * sizeof(int32_t));
        spoor_partial_arg_add_path(partial_arg, &(spoor_deme_path){0});
    }
}

uint32_t spoor_partial_arg_add_path(spoor_partial_arg *partial_arg, const spoor_deme_path *path)
{
    const size_t count = partial_arg->num_paths;
    if (count > 0 && memcmp(path, &partial_arg->paths[count - 1], sizeof(*path)) == 0) {
        return (uint32_t) count - 1;
    }
    if (!SPOOR_RESERVE(partial_arg->paths, partial_arg->path_capacity, count + 1)) {
        partial_arg->failed = true;
        return 0;
    }
    partial_arg->paths[count] = *path;
    return (uint32_t) partial_arg->num_paths++;
}

void spoor_partial_arg_add_piece(spoor_partial_arg *partial_arg, uint32_t rank,
                                 spoor_lineage_piece piece)
{
    spoor_lineage *lineage = &partial_arg->lineages[rank];
    if (!SPOOR_RESERVE(lineage->pieces, lineage->capacity, lineage->count + 2)) {
        partial_arg->failed = true;
        return;
    }
    lineage->pieces[lineage->count++] = piece;
    lineage->pieces[lineage->count] =
        (spoor_lineage_piece){(uint32_t) partial_arg->strip.num_steps};
}

void spoor_partial_arg_add_change(spoor_partial_arg *partial_arg, size_t column,
                                  spoor_change change)
{
    if (!SPOOR_RESERVE(partial_arg->changes, partial_arg->change_capacity,
                       partial_arg->num_changes + 1)) {
        partial_arg->failed = true;
        return;
    }
    /* A column's first change stays at the head of its list: as a rule it is the true mutation, and
     * later ones are errors. */
    int32_t *link = &partial_arg->first_change[column];
    link = *link == SPOOR_NONE ? link : &partial_arg->changes[*link].next;
    change.next = *link;
    *link = (int32_t) partial_arg->num_changes;
    partial_arg->changes[partial_arg->num_changes++] = change;
    const uint64_t bit = (uint64_t) 1 << column % SPOOR_BLOCK;
    partial_arg->changed[column / SPOOR_BLOCK] |= bit;
    partial_arg->owned[spoor_word_of(&partial_arg->strip, column / SPOOR_BLOCK, change.rank)] |=
        bit;
}

static void add_to_counts(spoor_partial_arg *partial_arg, size_t first, size_t end, size_t deme,
                          const float *per_step)
{
    for (size_t run = first / SPOOR_LINEAGE_COUNTS_STEPS; run * SPOOR_LINEAGE_COUNTS_STEPS < end;
         run++) {
        const size_t run_start = run * SPOOR_LINEAGE_COUNTS_STEPS;
        const size_t run_end =
            SPOOR_MIN(run_start + SPOOR_LINEAGE_COUNTS_STEPS, partial_arg->strip.num_steps);
        const float share = (float) (SPOOR_MIN(end, run_end) - SPOOR_MAX(first, run_start)) /
                            (float) (run_end - run_start);
        float *counts = spoor_lineage_counts(partial_arg, run) + deme * SPOOR_LEVELS;
#pragma omp simd
        for (size_t level = 0; level < SPOOR_LEVELS; level++) {
            counts[level] += share * per_step[level];
        }
    }
}

static void count_piece(spoor_partial_arg *partial_arg, const spoor_lineage_piece *piece,
                        double age)
{
    const double *edge = partial_arg->levels->edge;
    const uint8_t *demes = partial_arg->paths[piece->path].in;
    const size_t first = piece[0].first_step;
    const size_t end = piece[1].first_step;
    for (size_t level = 0; level < SPOOR_LEVELS && edge[level] < piece->time;) {
        const uint8_t deme = demes[level];
        float per_step[SPOOR_LEVELS] = {0};
        for (; level < SPOOR_LEVELS && edge[level] < piece->time && demes[level] == deme; level++) {
            const double alive =
                SPOOR_MIN(piece->time, edge[level + 1]) - SPOOR_MAX(age, edge[level]);
            per_step[level] = (float) (SPOOR_MAX(alive, 0) / (edge[level + 1] - edge[level]));
        }
        add_to_counts(partial_arg, first, end, deme, per_step);
    }
    const float oldest = (float) (piece->target == SPOOR_NONE ? age : piece->time);
    if (piece->target == 0 || piece->target == SPOOR_NONE) {
        for (size_t step = first; step < end; step++) {
            partial_arg->root[step] = SPOOR_MAX(partial_arg->root[step], oldest);
        }
    }
}

static void note_deme(spoor_partial_arg *partial_arg, uint32_t rank)
{
    const uint8_t *deme_of = partial_arg->levels->structure->deme_of;
    const uint32_t *order = partial_arg->strip.order;
    for (size_t index = 0; index < partial_arg->num_sampled_demes; index++) {
        if (deme_of[order[partial_arg->first_of_deme[index]]] == deme_of[order[rank]]) {
            return;
        }
    }
    partial_arg->first_of_deme[partial_arg->num_sampled_demes++] = rank;
}

void spoor_partial_arg_close_lineage(spoor_partial_arg *partial_arg)
{
    const uint32_t rank = partial_arg->num_threaded++;
    if (partial_arg->levels->structure != NULL) {
        note_deme(partial_arg, rank);
    }
    const spoor_lineage *lineage = &partial_arg->lineages[rank];
    for (size_t piece = 0; piece < lineage->count && !partial_arg->failed; piece++) {
        count_piece(partial_arg, &lineage->pieces[piece], spoor_age_of(&partial_arg->strip, rank));
    }
}

void spoor_partial_arg_free(spoor_partial_arg *partial_arg)
{
    for (uint32_t rank = 0; partial_arg->lineages != NULL && rank < partial_arg->strip.num_ranks;
         rank++) {
        free(partial_arg->lineages[rank].pieces);
    }
    free(partial_arg->changes);
    free(partial_arg->paths);
    spoor_arena_free(&partial_arg->arena);
    *partial_arg = (spoor_partial_arg){0};
}
