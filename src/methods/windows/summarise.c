#include "methods/windows/summarise.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "methods/windows/differentiation.h"
#include "methods/windows/homozygosity.h"
#include "model/method.h"

enum {
    FAMILIES_OF_BITS =
        SPOOR_FAMILY_HAPLOTYPES | SPOOR_FAMILY_GENOTYPES | SPOOR_FAMILY_ZNS | SPOOR_FAMILY_WALL
};

/* The families that a contig has the data for. */
static unsigned families_supported(const spoor_contig *contig)
{
    return spoor_families_within(
        contig->holds | SPOOR_NEEDS_TRIO |
        spoor_needs_met(contig->num_panels, false, contig->panels[0].phased, contig->polarised));
}

static bool reserve_sizes(spoor_summariser *self, const spoor_contig *contig)
{
    size_t needed = 0;
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        needed = SPOOR_MAX(needed, (size_t) contig->panels[panel].num_haplotypes + 2);
    }
    if (needed > self->num_sizes) {
        if (!SPOOR_RESIZE(self->sizes, needed)) {
            return false;
        }
        spoor_sample_sizes_fill(self->sizes, needed);
        self->num_sizes = needed;
    }
    return true;
}

static void describe_unfolded(const spoor_sample_size *sizes, const spoor_contig *contig,
                              const spoor_window *window, double *values)
{
    const spoor_diversity sums = spoor_sum_unfolded(sizes, contig, contig->panels, window);
    if (sums.sites == 0 && values[SPOOR_STAT_SEGSITES] > 0) {
        return; /* There is variation, but none of known ancestry. */
    }
    const double bases = values[SPOOR_STAT_CALLABLE];
    values[SPOOR_STAT_THETA_H] = (2 * sums.theta_l - sums.pi) / bases;
    values[SPOOR_STAT_THETA_L] = sums.theta_l / bases;
    values[SPOOR_STAT_FAYWU_H] = 2 * (sums.pi - sums.theta_l) / bases;
    values[SPOOR_STAT_MFDM_P] = sums.mfdm_p;
    spoor_test_unfolded(sizes, &sums, values);
}

static void describe_contrasts(const spoor_sample_size *sizes, const spoor_contig *contig,
                               const spoor_window *window, unsigned families, double *values)
{
    const spoor_panel *panels = contig->panels;
    const double bases = values[SPOOR_STAT_CALLABLE];
    const spoor_hudson contrast =
        spoor_hudson_between(sizes, contig, &panels[0], &panels[1], window);
    if (families & SPOOR_FAMILY_HUDSON) {
        values[SPOOR_STAT_PI_1] = values[SPOOR_STAT_PI];
        if (panels[1].num_haplotypes >= 2 && !isnan(contrast.differences)) {
            values[SPOOR_STAT_PI_2] =
                spoor_sum_folded(sizes, contig, &panels[1], window).pi / bases;
        }
        values[SPOOR_STAT_DXY] = contrast.differences / bases;
        values[SPOOR_STAT_DA] =
            values[SPOOR_STAT_DXY] - (values[SPOOR_STAT_PI_1] + values[SPOOR_STAT_PI_2]) / 2;
        values[SPOOR_STAT_FST_HUDSON] = contrast.fst;
    }
    if (families & SPOOR_FAMILY_BRANCH) {
        spoor_describe_branch(
            contrast.fst, spoor_hudson_between(sizes, contig, &panels[0], &panels[2], window).fst,
            spoor_hudson_between(sizes, contig, &panels[1], &panels[2], window).fst, values);
    }
}

/* `values` starts at H1 or at G1; the three that follow each are in the same order. */
static bool describe_classes(spoor_summariser *self, spoor_units units, size_t num_sites,
                             spoor_homozygosity *classes_out, double *values)
{
    const size_t needed = spoor_homozygosity_scratch(&units, num_sites);
    if (!SPOOR_RESERVE(self->words, self->word_capacity, needed)) {
        return false;
    }
    *classes_out =
        SPOOR_KERNEL(spoor_measure_homozygosity)(&units, self->sites, num_sites, self->words);
    if (classes_out->num_units >= 2) {
        values[0] = classes_out->h1;
        values[1] = classes_out->h12;
        values[2] = classes_out->h123;
        values[3] = classes_out->h2_h1;
    }
    return true;
}

static bool describe_haplotypes(spoor_summariser *self, const spoor_panel *panel, size_t num_sites,
                                double *values)
{
    spoor_homozygosity classes;
    if (!describe_classes(self, spoor_haplotype_units(panel), num_sites, &classes,
                          &values[SPOOR_STAT_H1])) {
        return false;
    }
    if (classes.num_units >= 2) {
        values[SPOOR_STAT_K] = classes.num_classes;
        values[SPOOR_STAT_DVH] = 1 - classes.h1;
        values[SPOOR_STAT_HAP_DIV] = (1 - classes.h1) * classes.num_units / (classes.num_units - 1);
    }
    return true;
}

/* Adjacent sites are congruent if they divide the sample alike. */
static bool describe_congruence(spoor_summariser *self, const spoor_panel *panel, size_t num_sites,
                                double *values)
{
    const spoor_units units = spoor_haplotype_units(panel);
    if (!SPOOR_RESERVE(self->words, self->word_capacity,
                       num_sites + spoor_units_site_words(&units))) {
        return false;
    }
    uint64_t *splits = self->words;
    size_t num_congruent = 0;
    for (size_t index = 0; index + 1 < num_sites; index++) {
        const spoor_count left = panel->counts[self->sites[index]];
        const spoor_count right = panel->counts[self->sites[index + 1]];
        if (left.called < units.count || right.called < units.count) {
            return true;
        }
        if (left.derived == right.derived || left.derived + right.derived == units.count) {
            uint64_t digests[2];
            SPOOR_KERNEL(spoor_units_digest)
            (&units, self->sites + index, 2, splits + num_sites, digests);
            splits[num_congruent] = digests[0];
            num_congruent += digests[0] == digests[1];
        }
    }
    spoor_sort_words(splits, num_congruent);
    size_t num_splits = 0;
    for (size_t index = 0; index < num_congruent; index++) {
        num_splits += index == 0 || splits[index] != splits[index - 1];
    }
    values[SPOOR_STAT_WALL_B] = (double) num_congruent / (double) (num_sites - 1);
    values[SPOOR_STAT_WALL_Q] = (double) (num_congruent + num_splits) / (double) num_sites;
    return true;
}

/* Reorders the sites. A pair costs what its later site has in non-zero words, so rare ones go
 * last. */
static bool describe_linkage(spoor_summariser *self, const spoor_panel *panel, size_t num_sites,
                             double *values)
{
    if (self->known_zns != NULL) {
        values[SPOOR_STAT_ZNS] = *self->known_zns;
        return true;
    }
    const spoor_units units = spoor_finest_units(panel);
    if (!spoor_pairs_reserve(&self->pairs, &units, num_sites)) {
        return false;
    }
    size_t num_common = 0;
    for (size_t index = 0; index < num_sites; index++) {
        const size_t site = self->sites[index];
        const spoor_count count = panel->counts[site];
        self->sites[index] = self->sites[num_common];
        self->sites[num_common] = site;
        num_common += SPOOR_MIN(count.derived, count.called - count.derived) > units.words;
    }
    SPOOR_KERNEL(spoor_pairs_load)(&self->pairs, self->sites, num_sites);
    values[SPOOR_STAT_ZNS] = SPOOR_KERNEL(spoor_pairs_mean_r2)(&self->pairs, num_sites);
    return true;
}

/* List the segregating sites and, `with_gaps`, the others that have missing calls. */
static size_t list_sites(spoor_summariser *self, const spoor_panel *panel,
                         const spoor_window *window, bool with_gaps)
{
    const uint32_t full = with_gaps ? panel->num_haplotypes : 0;
    size_t num_sites = 0;
    for (size_t site = window->first_site; site < window->end_site; site++) {
        self->sites[num_sites] = site;
        num_sites += spoor_segregates(panel->counts[site]) | (panel->counts[site].called < full);
    }
    return num_sites;
}

static bool describe_bits(spoor_summariser *self, const spoor_panel *panel,
                          const spoor_window *window, unsigned families, double *values)
{
    bool ok =
        SPOOR_RESERVE(self->sites, self->site_capacity, window->end_site - window->first_site);
    size_t num_sites = ok ? list_sites(self, panel, window, true) : 0;
    if (ok && (families & SPOOR_FAMILY_HAPLOTYPES)) {
        ok = describe_haplotypes(self, panel, num_sites, values);
    }
    if (ok && (families & SPOOR_FAMILY_GENOTYPES)) {
        spoor_homozygosity classes;
        ok = describe_classes(self, spoor_individual_units(panel), num_sites, &classes,
                              &values[SPOOR_STAT_G1]);
    }
    if (ok && panel->missing != NULL) {
        num_sites = list_sites(self, panel, window, false);
    }
    if (ok && num_sites >= 2 && (families & SPOOR_FAMILY_WALL)) {
        ok = describe_congruence(self, panel, num_sites, values);
    }
    if (ok && num_sites >= 2 && (families & SPOOR_FAMILY_ZNS)) {
        ok = describe_linkage(self, panel, num_sites, values);
    }
    return ok;
}

int spoor_summarise_window(spoor_summariser *summariser, const spoor_contig *contig,
                           const spoor_window *window, unsigned families, double *values,
                           spoor_error *error)
{
    if (!reserve_sizes(summariser, contig)) {
        return spoor_no_memory(error);
    }
    for (size_t statistic = 0; statistic < SPOOR_NUM_STATISTICS; statistic++) {
        values[statistic] = NAN;
    }
    const spoor_sample_size *sizes = summariser->sizes;
    const spoor_panel *panels = contig->panels;
    const spoor_diversity sums = spoor_sum_folded(sizes, contig, panels, window);
    const double bases = (double) spoor_mask_bases(&contig->callable, window->start, window->end);
    values[SPOOR_STAT_CALLABLE] = bases;
    values[SPOOR_STAT_SEGSITES] = (double) sums.sites;
    families &= bases > 0 ? families_supported(contig) : 0;
    if (panels[0].num_haplotypes < 2) {
        families &= SPOOR_FAMILY_HUDSON | SPOOR_FAMILY_INTROGRESSION;
    } else if (families & (SPOOR_FAMILY_DIVERSITY | SPOOR_FAMILY_HUDSON)) {
        values[SPOOR_STAT_PI] = sums.pi / bases;
        values[SPOOR_STAT_THETA_W] = sums.theta_w / bases;
        spoor_test_folded(sizes, &sums, values);
    }
    if (families & SPOOR_FAMILY_UNFOLDED) {
        describe_unfolded(sizes, contig, window, values);
    }
    if (families & (SPOOR_FAMILY_HUDSON | SPOOR_FAMILY_BRANCH)) {
        describe_contrasts(sizes, contig, window, families, values);
    }
    if (families & SPOOR_FAMILY_WEIR_COCKERHAM) {
        values[SPOOR_STAT_FST_WC] = spoor_weir_cockerham_fst(&panels[0], &panels[1], window);
    }
    if (families & SPOOR_FAMILY_INTROGRESSION) {
        if (!SPOOR_RESERVE(summariser->frequencies, summariser->frequency_capacity,
                           window->end_site - window->first_site + 1)) {
            return spoor_no_memory(error);
        }
        spoor_describe_introgression(contig, window, summariser->limits, summariser->frequencies,
                                     values);
    }
    if (families & FAMILIES_OF_BITS &&
        !describe_bits(summariser, panels, window, families, values)) {
        return spoor_no_memory(error);
    }
    return SPOOR_OK;
}

double spoor_allow_for_unknown_ancestry(const spoor_contig *contig, const spoor_window *window,
                                        double *values)
{
    size_t snps = 0;
    size_t known = 0;
    for (size_t site = window->first_site; site < window->end_site; site++) {
        const bool varies = spoor_segregates(contig->panels[0].counts[site]);
        snps += varies;
        known += varies & contig->flags[site] & SPOOR_SITE_POLARISED;
    }
    const double factor = known > 0 ? (double) snps / (double) known : 1;
    values[SPOOR_STAT_THETA_H] *= factor;
    values[SPOOR_STAT_THETA_L] *= factor;
    values[SPOOR_STAT_FAYWU_H] *= factor;
    return factor;
}

void spoor_summariser_free(spoor_summariser *summariser)
{
    free(summariser->sizes);
    free(summariser->sites);
    free(summariser->words);
    free(summariser->frequencies);
    spoor_pairs_free(&summariser->pairs);
    *summariser = (spoor_summariser){0};
}
