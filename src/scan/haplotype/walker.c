#include "scan/haplotype/walker.h"

#include "base/vector.h"

static spoor_filler new_filler(const spoor_sequences *sequences, const spoor_cohort *cohort,
                               spoor_arena *arena)
{
    spoor_filler filler = {sequences, cohort, .block = SIZE_MAX};
    if (cohort->panel->missing != NULL) {
        filler.rows = SPOOR_NEW(arena, uint64_t, SPOOR_FILL_WINDOW * cohort->panel->words_per_site);
        filler.columns = SPOOR_NEW(arena, uint64_t, cohort->panel->num_haplotypes);
        filler.any = SPOOR_NEW(arena, uint64_t, cohort->size);
        filler.both = SPOOR_NEW(arena, uint64_t, cohort->size);
        filler.absent = SPOOR_NEW(arena, uint64_t, cohort->size);
        filler.lacking = SPOOR_NEW(arena, uint32_t, cohort->size);
    }
    return filler;
}

void spoor_walker_init(spoor_walker *walker, const spoor_sequences *sequences, spoor_arena *arena)
{
    const size_t padded_words = sequences->words_per_row + SPOOR_WIDEST_VECTOR / sizeof(uint64_t);
    *walker = (spoor_walker){
        .sequences = sequences,
        .splits = {spoor_splits_new(sequences->size, arena),
                   spoor_splits_new(sequences->size, arena)},
        .row = SPOOR_NEW(arena, uint64_t, padded_words),
        .dosage_row = SPOOR_NEW(arena, uint64_t, padded_words),
        .extend = SPOOR_KERNEL(spoor_pbwt_extend),
        .find_splits = SPOOR_KERNEL(spoor_pbwt_splits),
    };
    spoor_pbwt_init(&walker->pbwt, sequences->size, arena);
    for (size_t index = 0; index < sequences->num_cohorts; index++) {
        walker->fillers[index] = new_filler(sequences, &sequences->cohorts[index], arena);
    }
}

void spoor_walker_start(spoor_walker *walker, bool backward, int32_t step)
{
    walker->backward = backward;
    walker->core = step - 1;
    spoor_pbwt_reset(&walker->pbwt, walker->sequences->bits);
}

static const uint64_t *complete_row(spoor_filler *filler, size_t step)
{
    const spoor_panel *panel = filler->cohort->panel;
    if (panel->missing == NULL) {
        return spoor_derived_row(panel, filler->sequences->site[step]);
    }
    if (filler->block != step / SPOOR_FILL_BLOCK) {
        SPOOR_KERNEL(spoor_fill_block)(filler, step / SPOOR_FILL_BLOCK);
    }
    return filler->rows + (SPOOR_FILL_MARGIN + step % SPOOR_FILL_BLOCK) * panel->words_per_site;
}

void spoor_walker_advance(spoor_walker *walker, int32_t oldest)
{
    const spoor_sequences *sequences = walker->sequences;
    const int32_t core = ++walker->core;
    const size_t words = sequences->words_per_row;
    uint64_t *row = walker->row;
    for (size_t index = 0; index < sequences->num_cohorts; index++) {
        const spoor_cohort *cohort = &sequences->cohorts[index];
        const uint64_t *own =
            complete_row(&walker->fillers[index], spoor_walker_turn(walker, (size_t) core));
        for (size_t word = 0; word < cohort->panel->words_per_site; word++) {
            row[cohort->first_word + word] = own[word];
        }
    }
    /* A dosage is two bits at one step: heterozygous or not, then derived homozygous or not. */
    const int32_t size = walker->pbwt.size;
    int32_t heterozygotes = 0;
    if (sequences->unphased) {
        for (size_t word = 0; word < words; word++) {
            const uint64_t partners = row[word] >> 1 | row[word + 1] << 63;
            walker->dosage_row[word] = row[word] ^ partners;
            row[word] &= partners;
        }
        heterozygotes =
            size - walker->extend(&walker->pbwt, walker->dosage_row, words, core, oldest);
    }
    const int32_t others = walker->extend(&walker->pbwt, row, words, core, oldest);
    walker->class_start[SPOOR_HETEROZYGOUS] = others - heterozygotes;
    walker->class_start[SPOOR_DERIVED] = others;
    walker->class_start[SPOOR_CLASSES] = size;
}
