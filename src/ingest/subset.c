#include "ingest/subset.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "ingest/genotypes.h"
#include "io/input/picks.h"

/* One site of an unphased panel, with each individual's first slot made its allele, or missing if
 * it has two or lacks one. */
typedef struct {
    uint64_t *derived, *missing;
    spoor_genotype_word *genotypes;
} merged_site;

static void merge_slots(const spoor_panel *panel, size_t site, const merged_site *merged)
{
    for (size_t word = 0; word < panel->words_per_site; word++) {
        merged->derived[word] = spoor_derived_row(panel, site)[word];
        merged->missing[word] = panel->missing != NULL ? spoor_missing_row(panel, site)[word] : 0;
    }
    SPOOR_KERNEL(spoor_site_genotypes)(panel, site, merged->genotypes);
    for (size_t word = 0; word < spoor_words_for(panel->num_individuals); word++) {
        uint64_t unknown = ~(merged->genotypes[word].ancestral ^ merged->genotypes[word].derived);
        for (; unknown != 0; unknown &= unknown - 1) {
            const size_t individual = 64 * word + (size_t) __builtin_ctzll(unknown);
            if (individual < panel->num_individuals &&
                panel->first_haplotype[individual] < panel->first_haplotype[individual + 1]) {
                spoor_clear_bit(merged->derived, panel->first_haplotype[individual]);
                spoor_set_bit(merged->missing, panel->first_haplotype[individual]);
            }
        }
    }
}

/* Round the running sum, so that the copies add up to the scaled total. */
static spoor_allele_counts scale_counts(spoor_allele_counts counts, uint64_t kept, uint64_t all)
{
    uint64_t sum = 0;
    uint64_t given = 0;
    for (size_t allele = 0; all > 0 && allele < SPOOR_COUNT(counts.of_allele); allele++) {
        sum += counts.of_allele[allele];
        counts.of_allele[allele] = (uint32_t) ((sum * kept + all / 2) / all - given);
        given += counts.of_allele[allele];
    }
    return counts;
}

static void gather_site(const spoor_picks *picks, const uint64_t *derived, const uint64_t *missing,
                        const spoor_panel *part, size_t site)
{
    const uint32_t uncalled =
        missing == NULL
            ? 0
            : SPOOR_KERNEL(spoor_picks_gather)(picks, missing, spoor_missing_row(part, site));
    part->counts[site] = (spoor_count){
        part->num_haplotypes - uncalled,
        SPOOR_KERNEL(spoor_picks_gather)(picks, derived, spoor_derived_row(part, site))};
}

/* Lay out `part`, and pick its slots. False if memory ran out. */
static bool pick_individuals(const spoor_panel *panel, const bool *keep, bool one_haplotype,
                             spoor_picks *picks, spoor_panel *part)
{
    part->ploidy = panel->ploidy;
    for (uint32_t index = 0; index < panel->num_individuals; index++) {
        if (keep != NULL && !keep[index]) {
            continue;
        }
        const uint32_t slots = panel->first_haplotype[index + 1] - panel->first_haplotype[index];
        const uint32_t ploidy = one_haplotype ? slots > 0 : slots;
        if (!spoor_picks_add(picks, panel->first_haplotype[index], ploidy)) {
            return false;
        }
        if (part->samples != NULL) {
            part->samples[part->num_samples++] = panel->samples[index];
        }
        part->ploidy = part->num_individuals == 0 || ploidy == part->ploidy ? ploidy : 0;
        part->first_haplotype[++part->num_individuals] = picks->num_slots;
    }
    part->num_haplotypes = picks->num_slots;
    part->words_per_site = spoor_words_for(picks->num_slots);
    return true;
}

int spoor_keep_individuals(const spoor_contig *contig, const spoor_panel *panel, const bool *keep,
                           bool one_haplotype, spoor_scratch *scratch, spoor_arena *arena,
                           spoor_panel *panel_out, spoor_error *error)
{
    const bool merges = one_haplotype && !panel->phased;
    spoor_panel *part = panel_out;
    *part = (spoor_panel){
        panel->name,
        .first_haplotype = SPOOR_NEW(arena, uint32_t, (size_t) panel->num_individuals + 1),
        .phased = panel->phased || (one_haplotype && !contig->pseudo_haploid),
        .phase_is_inferred = panel->phase_is_inferred,
        .diagnosis = panel->diagnosis,
        .samples = panel->samples != NULL ? SPOOR_NEW(arena, uint32_t, panel->num_samples) : NULL,
        .pool_size = panel->pool_size,
        .multiallelic = SPOOR_NEW(arena, spoor_allele_counts, contig->num_multiallelic)};
    const size_t words = merges ? panel->words_per_site : 0;
    const merged_site merged = {SPOOR_NEW(arena, uint64_t, words),
                                SPOOR_NEW(arena, uint64_t, words),
                                SPOOR_NEW(arena, spoor_genotype_word,
                                          merges ? spoor_words_for(panel->num_individuals) : 0)};
    spoor_picks picks = {0};
    const int status =
        !arena->failed && pick_individuals(panel, keep, one_haplotype, &picks, part)
            ? spoor_panel_allocate(part, contig->num_sites, merges || panel->missing != NULL,
                                   scratch, arena, error)
            : spoor_no_memory(error);
    for (size_t site = 0; status == SPOOR_OK && site < contig->num_sites; site++) {
        if (merges) {
            merge_slots(panel, site, &merged);
        }
        gather_site(&picks, merges ? merged.derived : spoor_derived_row(panel, site),
                    merges ? merged.missing : spoor_missing_row(panel, site), part, site);
    }
    for (size_t site = 0; status == SPOOR_OK && site < contig->num_multiallelic; site++) {
        part->multiallelic[site] =
            scale_counts(panel->multiallelic[site], part->num_haplotypes, panel->num_haplotypes);
    }
    free(picks.words);
    return status;
}

spoor_panel spoor_thin_haplotypes(const spoor_contig *contig, const spoor_panel *panel, size_t most,
                                  spoor_arena *arena)
{
    const uint32_t count = (uint32_t) SPOOR_MIN(panel->num_haplotypes, most);
    spoor_panel thinned = {panel->name,
                           count,
                           count,
                           1,
                           SPOOR_NEW(arena, uint32_t, count + 1),
                           panel->phased,
                           .words_per_site = spoor_words_for(count)};
    spoor_panel_allocate(&thinned, contig->num_sites, panel->missing != NULL, &(spoor_scratch){0},
                         arena, &(spoor_error){0});
    spoor_picks picks = {0};
    for (size_t index = 0; !arena->failed && index < count; index++) {
        arena->failed = !spoor_picks_add(&picks, index * panel->num_haplotypes / count, 1);
        thinned.first_haplotype[index + 1] = (uint32_t) index + 1;
    }
    for (size_t site = 0; !arena->failed && site < contig->num_sites; site++) {
        gather_site(&picks, spoor_derived_row(panel, site), spoor_missing_row(panel, site),
                    &thinned, site);
    }
    free(picks.words);
    return thinned;
}
