#include "model/pooled.h"

#include "model/totals.h"

static void append_bits(uint64_t *row, size_t offset, const uint64_t *bits, size_t num_words)
{
    for (size_t word = 0; word < num_words; word++) {
        const uint64_t spilled = offset % 64 == 0 ? 0 : bits[word] >> (64 - offset % 64);
        row[offset / 64 + word] |= bits[word] << offset % 64;
        if (spilled != 0) {
            row[offset / 64 + word + 1] |= spilled;
        }
    }
}

static void pool_individuals(const spoor_contig *contig, spoor_arena *arena, spoor_panel *all)
{
    all->ploidy = contig->panels[0].ploidy;
    all->phased = true;
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        all->num_individuals += panel->num_individuals;
        all->ploidy = panel->ploidy == all->ploidy ? all->ploidy : 0;
        all->phased &= panel->phased;
    }
    uint32_t *next = all->first_haplotype = SPOOR_NEW(arena, uint32_t, all->num_individuals + 1);
    for (size_t index = 0; next != NULL && index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        for (uint32_t member = 1; member <= panel->num_individuals; member++) {
            next[member] = next[0] + panel->first_haplotype[member];
        }
        next += panel->num_individuals;
    }
}

int spoor_pool_panels_in(const spoor_contig *contig, spoor_scratch *scratch, spoor_arena *arena,
                         spoor_panel *panel_out, spoor_error *error)
{
    *panel_out = contig->panels[0];
    if (contig->num_panels == 1) {
        return SPOOR_OK;
    }
    spoor_panel all = {.num_haplotypes = (uint32_t) spoor_contig_haplotypes(contig)};
    pool_individuals(contig, arena, &all);
    bool any_missing = false;
    for (size_t index = 0; index < contig->num_panels; index++) {
        any_missing |= contig->panels[index].missing != NULL;
    }
    all.words_per_site = spoor_words_for(all.num_haplotypes);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    if (spoor_panel_allocate(&all, contig->num_sites, any_missing, scratch, arena, error)) {
        return error->status;
    }
    for (size_t site = 0; site < contig->num_sites; site++) {
        all.counts[site] = spoor_contig_count(contig, site);
    }
    for (size_t index = 0, offset = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        for (size_t site = 0; site < contig->num_sites; site++) {
            append_bits(spoor_derived_row(&all, site), offset, spoor_derived_row(panel, site),
                        panel->words_per_site);
            if (panel->missing != NULL) {
                append_bits(spoor_missing_row(&all, site), offset, spoor_missing_row(panel, site),
                            panel->words_per_site);
            }
        }
        offset += panel->num_haplotypes;
    }
    *panel_out = all;
    return SPOOR_OK;
}

spoor_panel spoor_pool_panels(const spoor_contig *contig, spoor_arena *arena)
{
    spoor_panel all;
    spoor_pool_panels_in(contig, &(spoor_scratch){0}, arena, &all, &(spoor_error){0});
    return all;
}
