#include "ingest/subset.h"

#include <assert.h>
#include <string.h>

#include "base/numeric.h"
#include "ingest/genotypes.h"

/* Make an unphased individual's first slot its allele, or missing if it has two or lacks one. */
static void merge_slots(const spoor_panel *panel, size_t site, spoor_genotype_word *genotypes)
{
    SPOOR_KERNEL(spoor_site_genotypes)(panel, site, genotypes);
    for (size_t word = 0; word < spoor_words_for(panel->num_individuals); word++) {
        uint64_t unknown = ~(genotypes[word].ancestral ^ genotypes[word].derived);
        for (; unknown != 0; unknown &= unknown - 1) {
            const size_t individual = 64 * word + (size_t) __builtin_ctzll(unknown);
            if (individual < panel->num_individuals &&
                panel->first_haplotype[individual] < panel->first_haplotype[individual + 1]) {
                spoor_clear_bit(spoor_derived_row(panel, site), panel->first_haplotype[individual]);
                spoor_set_bit(spoor_missing_row(panel, site), panel->first_haplotype[individual]);
            }
        }
    }
}

/* Round the running sum, so that the copies add up to the scaled total. */
static void scale_counts(spoor_allele_counts *counts, uint64_t kept, uint64_t all)
{
    uint64_t sum = 0;
    uint64_t given = 0;
    for (size_t allele = 0; allele < SPOOR_COUNT(counts->of_allele); allele++) {
        sum += counts->of_allele[allele];
        counts->of_allele[allele] = (uint32_t) ((sum * kept + all / 2) / all - given);
        given += counts->of_allele[allele];
    }
}

/* `slots` marks the haplotypes that stay, in rows of `old_words`. */
static void pack(const spoor_contig *contig, spoor_panel *panel, const uint64_t *slots,
                 size_t old_words, uint32_t old_haplotypes)
{
    SPOOR_KERNEL(spoor_pack_columns)(panel->derived, contig->num_sites, slots, old_words);
    if (panel->missing != NULL) {
        SPOOR_KERNEL(spoor_pack_columns)(panel->missing, contig->num_sites, slots, old_words);
    }
    for (size_t site = 0; old_haplotypes > 0 && site < contig->num_multiallelic; site++) {
        scale_counts(&panel->multiallelic[site], panel->num_haplotypes, old_haplotypes);
    }
}

int spoor_contig_keep_individuals(spoor_contig *contig, size_t panel, const bool *keep,
                                  bool one_haplotype, spoor_error *error)
{
    assert(contig->holds & SPOOR_HAPLOTYPES);
    spoor_panel *own = &contig->panels[panel];
    const spoor_panel old = *own;
    spoor_arena arena = {0};
    spoor_names names = {0};
    uint64_t *slots = SPOOR_NEW(&arena, uint64_t, old.words_per_site);
    uint8_t *ploidies = SPOOR_NEW(&arena, uint8_t, old.num_individuals);
    spoor_genotype_word *genotypes =
        SPOOR_NEW(&arena, spoor_genotype_word, spoor_words_for(old.num_individuals));
    int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    uint32_t count = 0;
    for (uint32_t index = 0; status == SPOOR_OK && index < old.num_individuals; index++) {
        if (keep != NULL && !keep[index]) {
            continue;
        }
        const uint32_t ploidy = old.first_haplotype[index + 1] - old.first_haplotype[index];
        ploidies[count] = (uint8_t) (one_haplotype ? ploidy > 0 : ploidy);
        for (uint32_t slot = 0; slot < ploidies[count]; slot++) {
            spoor_set_bit(slots, old.first_haplotype[index] + slot);
        }
        if (own->samples != NULL) {
            own->samples[count] = own->samples[index];
            own->num_samples = count + 1;
        }
        count++;
        if (index < old.individuals.count &&
            spoor_names_add(&names, old.individuals.items[index]) < 0) {
            status = spoor_no_memory(error);
        }
    }
    if (status == SPOOR_OK && one_haplotype && !old.phased) {
        status = spoor_contig_allow_missing(contig, own, error);
        for (size_t site = 0; status == SPOOR_OK && site < contig->num_sites; site++) {
            merge_slots(own, site, genotypes);
        }
    }
    if (status == SPOOR_OK) {
        status = spoor_panel_lay_out(own, count, old.ploidy, ploidies, error);
    }
    if (status == SPOOR_OK) {
        pack(contig, own, slots, old.words_per_site, old.num_haplotypes);
        own->phased |= one_haplotype && !contig->pseudo_haploid;
        own->individuals = names;
        names = old.individuals;
        spoor_contig_recount(contig);
    }
    spoor_names_free(&names);
    spoor_arena_free(&arena);
    return status;
}

spoor_panel spoor_thin_haplotypes(const spoor_contig *contig, const spoor_panel *panel, size_t most,
                                  spoor_arena *arena)
{
    const uint32_t count = (uint32_t) SPOOR_MIN(panel->num_haplotypes, most);
    const size_t num_words = contig->num_sites * panel->words_per_site;
    const spoor_panel thinned = {
        panel->name,
        count,
        count,
        1,
        SPOOR_NEW(arena, uint32_t, count + 1),
        panel->phased,
        .counts = SPOOR_NEW(arena, spoor_count, contig->num_sites),
        .words_per_site = spoor_words_for(count),
        .derived = SPOOR_NEW(arena, uint64_t, num_words),
        .missing = panel->missing != NULL ? SPOOR_NEW(arena, uint64_t, num_words) : NULL};
    uint64_t *slots = SPOOR_NEW(arena, uint64_t, panel->words_per_site);
    if (arena->failed) {
        return thinned;
    }
    for (size_t index = 0; index < count; index++) {
        spoor_set_bit(slots, index * panel->num_haplotypes / count);
        thinned.first_haplotype[index + 1] = (uint32_t) index + 1;
    }
    memcpy(thinned.derived, panel->derived, num_words * sizeof(uint64_t));
    if (panel->missing != NULL) {
        memcpy(thinned.missing, panel->missing, num_words * sizeof(uint64_t));
    }
    spoor_panel packed = thinned;
    spoor_contig alone = {.holds = SPOOR_HAPLOTYPES,
                          .num_sites = contig->num_sites,
                          .num_panels = 1,
                          .panels = &packed};
    pack(&alone, &packed, slots, panel->words_per_site, panel->num_haplotypes);
    spoor_contig_recount(&alone);
    return packed;
}
