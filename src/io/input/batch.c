#include "io/input/batch.h"

#include <stdlib.h>

spoor_batch spoor_batch_create(const spoor_roster *roster, bool haploid)
{
    return (spoor_batch){
        .roster = roster, .haploid = haploid, .calls.num_samples = roster->num_samples};
}

void spoor_batch_clear(spoor_batch *batch)
{
    batch->num_sites = batch->num_words = batch->num_phase_sets = 0;
    batch->lines_before = batch->num_lines = 0;
    batch->zero_depth_calls = 0;
}

static void free_picks(spoor_picks *picks, const spoor_roster *roster)
{
    for (size_t group = 0; picks != NULL && group < spoor_roster_num_groups(roster); group++) {
        free(picks[group].words);
    }
    free(picks);
}

void spoor_batch_free(spoor_batch *batch)
{
    for (size_t stride = 0; stride < SPOOR_COUNT(batch->picks); stride++) {
        free_picks(batch->picks[stride], batch->roster);
    }
    free(batch->sites);
    free(batch->shares);
    free(batch->words);
    free(batch->phase_sets);
    free(batch->calls.words);
    spoor_arena_free(&batch->scratch_arena);
    *batch = (spoor_batch){0};
}

bool spoor_batch_grow(spoor_batch *batch)
{
    const size_t capacity = 2 * batch->site_capacity + 16;
    if (!SPOOR_RESIZE(batch->sites, capacity) ||
        !SPOOR_RESIZE(batch->shares, capacity * batch->roster->num_panels)) {
        return false;
    }
    batch->site_capacity = capacity;
    return true;
}

const spoor_picks *spoor_batch_make_picks(spoor_batch *batch, uint32_t stride)
{
    const size_t num_groups = spoor_roster_num_groups(batch->roster);
    spoor_picks *picks = calloc(num_groups, sizeof(*picks));
    bool made = picks != NULL;
    for (size_t index = 0; made && index < num_groups; index++) {
        const spoor_group *group = &batch->roster->groups[index];
        for (size_t member = 0; made && member < group->count; member++) {
            made = spoor_picks_add(&picks[index], (size_t) group->samples[member] * stride, stride);
        }
    }
    if (!made) {
        free_picks(picks, batch->roster);
        return NULL;
    }
    return batch->picks[stride] = picks;
}

int spoor_batch_announce(spoor_batch *batch, spoor_span contig, uint32_t ploidy, spoor_error *error)
{
    spoor_site *site = spoor_batch_start(batch);
    if (site == NULL) {
        return spoor_no_memory(error);
    }
    site->contig = contig;
    site->fate = SPOOR_NO_RECORD;
    site->stride = (uint8_t) (batch->haploid ? 1 : ploidy);
    return SPOOR_OK;
}

bool spoor_batch_add_phase_set(spoor_batch *batch, size_t sample, uint32_t value)
{
    if (!SPOOR_RESERVE(batch->phase_sets, batch->phase_set_capacity, batch->num_phase_sets + 1)) {
        return false;
    }
    batch->phase_sets[batch->num_phase_sets++] = (spoor_phase_set){(uint32_t) sample, value};
    return true;
}
