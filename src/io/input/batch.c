#include "io/input/batch.h"

#include <stdlib.h>

#include "base/parallel.h"

spoor_batch *spoor_batches_create(spoor_batch pattern, size_t *count_out)
{
    const size_t count = (size_t) spoor_parallel_width();
    spoor_batch *batches = calloc(count, sizeof(*batches));
    *count_out = batches == NULL ? 0 : count;
    pattern.calls.num_samples = pattern.membership->num_samples;
    if (spoor_has_reads(pattern.data.kind)) {
        pattern.phred = spoor_read_phred_at(pattern.data.error_rate);
    }
    for (size_t index = 0; index < *count_out; index++) {
        batches[index] = pattern;
    }
    return batches;
}

void spoor_batch_clear(spoor_batch *batch)
{
    batch->num_sites = batch->num_words = batch->num_phase_sets = 0;
    batch->lines_before = batch->num_lines = 0;
    batch->dropped_calls = batch->num_joined = batch->num_unplaced = 0;
}

static void free_picks(spoor_picks *picks, const spoor_membership *membership)
{
    for (size_t group = 0; picks != NULL && group < spoor_membership_num_groups(membership);
         group++) {
        free(picks[group].words);
    }
    free(picks);
}

static void free_batch(spoor_batch *batch)
{
    for (size_t stride = 0; stride < SPOOR_COUNT(batch->picks); stride++) {
        free_picks(batch->picks[stride], batch->membership);
    }
    free(batch->sites);
    free(batch->shares);
    free(batch->cells);
    free(batch->words);
    free(batch->phase_sets);
    free(batch->calls.words);
    spoor_text_free(&batch->contig);
    spoor_arena_free(&batch->scratch_arena);
}

void spoor_batches_free(spoor_batch *batches, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        free_batch(&batches[index]);
    }
    free(batches);
}

bool spoor_batch_grow(spoor_batch *batch)
{
    const size_t capacity = 2 * batch->site_capacity + 16;
    if (!SPOOR_RESIZE(batch->sites, capacity) ||
        (spoor_has_reads(batch->data.kind) &&
         !SPOOR_RESIZE(batch->cells, capacity * spoor_cells_bytes(&batch->data))) ||
        !SPOOR_RESIZE(batch->shares, capacity * batch->membership->num_panels)) {
        return false;
    }
    batch->site_capacity = capacity;
    return true;
}

const spoor_picks *spoor_batch_make_picks(spoor_batch *batch, uint32_t stride)
{
    const size_t num_groups = spoor_membership_num_groups(batch->membership);
    spoor_picks *picks = calloc(num_groups, sizeof(*picks));
    bool made = picks != NULL;
    for (size_t index = 0; made && index < num_groups; index++) {
        const spoor_group *group = &batch->membership->groups[index];
        for (size_t member = 0; made && member < group->count; member++) {
            made = spoor_picks_add(&picks[index], (size_t) group->samples[member] * stride, stride);
        }
    }
    if (!made) {
        free_picks(picks, batch->membership);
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

/* A word with a bit for each plane that has anything, and then those planes. */
int spoor_batch_keep(spoor_batch *batch, spoor_error *error)
{
    const spoor_calls *calls = &batch->calls;
    spoor_site *site = &batch->sites[batch->num_sites - 1];
    if (!SPOOR_RESERVE(batch->words, batch->word_capacity,
                       batch->num_words + 1 + SPOOR_NUM_PLANES * calls->num_words)) {
        return spoor_no_memory(error);
    }
    site->stride = (uint8_t) calls->stride;
    site->first_word = batch->num_words++;
    batch->words[site->first_word] = 0;
    for (unsigned plane = SPOOR_CALL_ALT; plane <= SPOOR_PLANE_UNPHASED; plane++) {
        const uint64_t *words = spoor_calls_words(calls, plane);
        uint64_t any = 0;
        for (size_t word = 0; spoor_calls_have(calls, plane) && word < calls->num_words; word++) {
            any |= batch->words[batch->num_words + word] = words[word];
        }
        batch->num_words += any != 0 ? calls->num_words : 0;
        batch->words[site->first_word] |= (uint64_t) (any != 0) << plane;
    }
    return SPOOR_OK;
}

bool spoor_batch_recall(const spoor_batch *batch, const spoor_site *site, spoor_calls *calls_out)
{
    if (!spoor_calls_start(calls_out, site->stride)) {
        return false;
    }
    const uint64_t *words = batch->words + site->first_word;
    for (uint64_t planes = *words++; planes != 0; planes &= planes - 1) {
        spoor_calls_copy(calls_out, (unsigned) __builtin_ctzll(planes), words);
        words += calls_out->num_words;
    }
    return true;
}

bool spoor_batch_kept_alt(const spoor_batch *batch, const spoor_site *site)
{
    return (batch->words[site->first_word] & ((1U << SPOOR_CALL_MISSING) - 1)) != 0;
}
