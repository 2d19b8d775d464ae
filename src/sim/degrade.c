#include "sim/degrade.h"

#include <string.h>

#include "base/numeric.h"
#include "model/totals.h"
#include "sim/miscall.h"

spoor_degradation spoor_degradation_like(const spoor_contig *real)
{
    spoor_degradation like = {.mask = &real->callable, .unpolarised = !real->polarised};
    size_t unpolarised = 0;
    for (size_t site = 0; site < real->num_sites; site++) {
        unpolarised += !(real->flags[site] & SPOOR_SITE_POLARISED);
    }
    like.unpolarised_share =
        real->num_sites > 0 ? (double) unpolarised / (double) real->num_sites : 0;
    /* Reads lose calls and phase in their own way; see sim/sequence.h. */
    for (const spoor_panel *panel = real->panels;
         panel < real->panels + real->num_panels && !spoor_has_reads(real->data.kind); panel++) {
        like.unphased |= !panel->phased;
        for (size_t site = 0; like.missing_like == NULL && site < real->num_sites; site++) {
            like.missing_like = panel->counts[site].called < panel->num_haplotypes ? real : NULL;
        }
    }
    return like;
}

void spoor_lose_phase(const spoor_panel *panel, uint64_t *row)
{
    if (panel->ploidy == 2) {
        for (size_t word = 0; word < panel->words_per_site; word++) {
            const uint64_t misplaced = row[word] & ~(row[word] >> 1) & 0x5555555555555555U;
            row[word] ^= 3 * misplaced;
        }
        return;
    }
    for (uint32_t individual = 0; panel->ploidy != 1 && individual < panel->num_individuals;
         individual++) {
        uint32_t end = panel->first_haplotype[individual + 1];
        for (uint32_t haplotype = end; haplotype-- > panel->first_haplotype[individual];) {
            if (spoor_bit(row, haplotype)) {
                spoor_clear_bit(row, haplotype);
                spoor_set_bit(row, --end);
            }
        }
    }
}

static void flip(const spoor_contig *contig, size_t site)
{
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        uint64_t *row = spoor_derived_row(panel, site);
        for (size_t word = 0; word < panel->words_per_site; word++) {
            row[word] = ~row[word];
        }
        row[panel->words_per_site - 1] &= spoor_last_word_mask(panel->num_haplotypes);
    }
}

static bool happens(double chance, spoor_random *random)
{
    return chance > 0 && spoor_random_uniform(random) < chance;
}

static void lose_polarity(const spoor_degradation *degradation, spoor_random *random,
                          spoor_contig *contig, size_t site)
{
    const spoor_panel *first = &contig->panels[0];
    bool flips = happens(degradation->errors.mispolarised_share, random);
    if (degradation->unpolarised || happens(degradation->unpolarised_share, random)) {
        contig->flags[site] &= ~SPOOR_SITE_POLARISED;
        flips = spoor_bit(spoor_derived_row(first, site),
                          spoor_random_below(random, first->num_haplotypes));
    }
    if (flips) {
        flip(contig, site);
    }
}

static void lose_individual(const spoor_panel *panel, uint32_t individual, uint64_t *missing)
{
    for (uint32_t haplotype = panel->first_haplotype[individual];
         haplotype < panel->first_haplotype[individual + 1]; haplotype++) {
        spoor_set_bit(missing, haplotype);
    }
}

static void copy_missing(const spoor_panel *real, size_t real_site, const spoor_panel *panel,
                         spoor_random *random, uint64_t *missing)
{
    if (real->missing != NULL && real->num_haplotypes == panel->num_haplotypes) {
        memcpy(missing, spoor_missing_row(real, real_site),
               panel->words_per_site * sizeof(*missing));
        return;
    }
    const double share = 1 - (double) real->counts[real_site].called / real->num_haplotypes;
    /* Floyd's way to draw so many different individuals. */
    for (uint32_t bound = panel->num_individuals - (uint32_t) rint(share * panel->num_individuals);
         bound < panel->num_individuals; bound++) {
        const uint32_t drawn = spoor_random_below(random, bound + 1);
        lose_individual(panel, spoor_bit(missing, panel->first_haplotype[drawn]) ? bound : drawn,
                        missing);
    }
}

static size_t nearest_site(const spoor_contig *real, int64_t position)
{
    const size_t next = spoor_lower_bound(real->position, real->num_sites, position);
    return next - (next == real->num_sites || (next > 0 && position - real->position[next - 1] <
                                                               real->position[next] - position));
}

static void lose_calls(const spoor_degradation *degradation, spoor_random *random,
                       const spoor_contig *contig, size_t site)
{
    const spoor_contig *real = degradation->missing_like;
    const bool copies = real != NULL && real->num_sites > 0;
    const size_t real_site = copies ? nearest_site(real, contig->position[site]) : 0;
    const double rate = -log1p(-degradation->errors.missing_rate);
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        uint64_t *missing = spoor_missing_row(panel, site);
        if (copies && index < real->num_panels) {
            copy_missing(&real->panels[index], real_site, panel, random, missing);
        }
        double individual = -1;
        while (rate > 0 && (individual += 1 + floor(spoor_random_exponential(random) / rate)) <
                               panel->num_individuals) {
            lose_individual(panel, (uint32_t) individual, missing);
        }
        for (size_t word = 0; word < panel->words_per_site; word++) {
            spoor_derived_row(panel, site)[word] &= ~missing[word];
        }
    }
}

static bool is_common_enough(const spoor_degradation *degradation, const spoor_contig *contig,
                             size_t site)
{
    const spoor_count all = spoor_contig_count(contig, site);
    const uint32_t minor = SPOOR_MIN(all.derived, all.called - all.derived);
    return minor > 0 && (double) minor / all.called >= degradation->least_minor_frequency;
}

static bool apply_mask(const spoor_mask *mask, spoor_contig *contig)
{
    contig->callable.count = 0;
    contig->callable_source = SPOOR_CALLABLE_MASK;
    bool added = true;
    for (size_t index = spoor_mask_seek(mask, contig->start);
         added && index < mask->count && mask->intervals[index].start <= contig->end; index++) {
        added = spoor_mask_add(&contig->callable,
                               SPOOR_MAX(mask->intervals[index].start, contig->start),
                               SPOOR_MIN(mask->intervals[index].end, contig->end));
    }
    return added;
}

static void drop_sites(const spoor_degradation *degradation, spoor_contig *contig)
{
    const spoor_mask *callable = &contig->callable;
    size_t kept = 0;
    for (size_t site = 0, interval = 0; site < contig->num_sites; site++) {
        while (interval < callable->count &&
               callable->intervals[interval].end < contig->position[site]) {
            interval++;
        }
        if (interval < callable->count &&
            callable->intervals[interval].start <= contig->position[site] &&
            is_common_enough(degradation, contig, site)) {
            if (kept != site) {
                spoor_contig_move_site(contig, site, kept);
            }
            kept++;
        }
    }
    contig->num_sites = kept;
}

int spoor_degrade(const spoor_degradation *degradation, spoor_random *random, spoor_contig *contig,
                  spoor_error *error)
{
    const bool loses_calls =
        degradation->missing_like != NULL || degradation->errors.missing_rate > 0;
    const bool loses_polarity = degradation->unpolarised || degradation->unpolarised_share > 0 ||
                                degradation->errors.mispolarised_share > 0;
    if (degradation->mask != NULL && !apply_mask(degradation->mask, contig)) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0; index < contig->num_panels; index++) {
        contig->panels[index].phased &= !degradation->unphased;
        if (loses_calls && spoor_contig_allow_missing(contig, &contig->panels[index], error)) {
            return error->status;
        }
    }
    spoor_miscall(&degradation->errors, random, contig);
    contig->polarised &= !degradation->unpolarised;
    for (size_t site = 0; site < contig->num_sites; site++) {
        if (loses_polarity) {
            lose_polarity(degradation, random, contig, site);
        }
        for (size_t index = 0; degradation->unphased && index < contig->num_panels; index++) {
            spoor_lose_phase(&contig->panels[index],
                             spoor_derived_row(&contig->panels[index], site));
        }
        if (loses_calls) {
            lose_calls(degradation, random, contig, site);
        }
    }
    if (loses_calls || loses_polarity) {
        spoor_contig_recount(contig);
    }
    drop_sites(degradation, contig);
    return SPOOR_OK;
}
