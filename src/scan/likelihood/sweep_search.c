#include "scan/likelihood/sweep_search.h"

#include <stdlib.h>

#include "base/numeric.h"

int spoor_sweep_search_start(const spoor_sweep_model *model, const spoor_track *track,
                             spoor_sweep_search *search_out, spoor_error *error)
{
    spoor_sweep_search *search = search_out;
    *search = (spoor_sweep_search){.model = model,
                                   .num_sites = track->count,
                                   .axis = track->axis,
                                   .curve = track->class,
                                   .num_blocks = track->count / SPOOR_SWEEP_BLOCK + 1};
    const size_t num_starts = search->num_blocks + SPOOR_TRACK_PADDING;
    const size_t num_runs = 2 * (track->count / SPOOR_SWEEP_LEAST_RUN);
    search->block_start = SPOOR_NEW(&search->arena, double, num_starts);
    search->totals = SPOOR_NEW(&search->arena, uint32_t, search->num_blocks * SPOOR_CEILING_STEPS);
    search->runs = spoor_arena_alloc(&search->arena, num_runs, sizeof(void *));
    if (search->arena.failed) {
        return spoor_no_memory(error);
    }
    search->num_runs = num_runs;
    for (size_t block = 0; block < num_starts; block++) {
        search->block_start[block] =
            track->axis[SPOOR_MIN(block * SPOOR_SWEEP_BLOCK, track->count)];
    }
    SPOOR_KERNEL(spoor_sweep_total_ceilings)(search);
    return SPOOR_OK;
}

void spoor_sweep_search_free(spoor_sweep_search *search)
{
    for (size_t run = 0; run < search->num_runs; run++) {
        free(search->runs[run]);
    }
    spoor_arena_free(&search->arena);
}
