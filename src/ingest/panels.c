#include "ingest/panels.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "ingest/diagnosis.h"

/* A pool has as many haploid individuals as it has haplotypes. */
static int take_samples(const spoor_group *group, spoor_panel *panel, spoor_error *error)
{
    if (!SPOOR_RESIZE(panel->samples, group->count)) {
        return spoor_no_memory(error);
    }
    memcpy(panel->samples, group->samples, group->count * sizeof(*panel->samples));
    panel->num_samples = group->count;
    panel->pool_size = group->pool_size;
    panel->phased = false;
    return group->pool_size == 0
               ? SPOOR_OK
               : spoor_panel_lay_out(panel, (uint32_t) fmin(group->pool_size, SPOOR_MOST_POOLED), 1,
                                     NULL, error);
}

int spoor_panels_start(spoor_panels *panels, const spoor_membership *membership,
                       const spoor_sample_list *samples, spoor_contig *contig, spoor_error *error)
{
    spoor_arena_free(&panels->arena);
    *panels = (spoor_panels){.stride = 1};
    panels->drafts = SPOOR_NEW(&panels->arena, spoor_panel_draft, membership->num_panels);
    int status = panels->drafts == NULL ? spoor_no_memory(error) : SPOOR_OK;
    const bool wants_names = contig->holds & SPOOR_LABELS && !samples->nameless;
    for (size_t index = 0; status == SPOOR_OK && index < membership->num_panels; index++) {
        const spoor_group *group = &membership->groups[index];
        panels->drafts[index] =
            (spoor_panel_draft){SPOOR_NEW(&panels->arena, uint64_t, spoor_words_for(group->count))};
        status = spoor_contig_add_panel(contig, group->name, group->count, 1, NULL, error);
        if (status == SPOOR_OK && spoor_has_reads(contig->data.kind)) {
            status = take_samples(group, &contig->panels[index], error);
        }
        for (size_t member = 0; status == SPOOR_OK && wants_names && member < group->count;
             member++) {
            const char *name = samples->names.items[group->samples[member]];
            status = spoor_names_add(&contig->panels[index].individuals, name) < 0
                         ? spoor_no_memory(error)
                         : SPOOR_OK;
        }
    }
    return panels->arena.failed ? spoor_no_memory(error) : status;
}

/* Rewrite a row in place with more slots to an individual; the new ones take `fill`. */
static void spread(uint64_t *row, uint32_t num_individuals, uint32_t from, uint32_t to, bool fill)
{
    const size_t num_slots = (size_t) num_individuals * to;
    for (size_t individual = num_individuals; individual-- > 0;) {
        for (uint32_t copy = to; copy-- > 0;) {
            const bool bit = copy < from ? spoor_bit(row, individual * from + copy) : fill;
            (bit ? spoor_set_bit : spoor_clear_bit)(row, individual * to + copy);
        }
    }
    row[spoor_words_for(num_slots) - 1] &= spoor_last_word_mask(num_slots);
}

static void spread_rows(uint64_t *rows, const spoor_contig *contig, const spoor_panel *panel,
                        uint32_t from, bool fill)
{
    const size_t old_words = spoor_words_for((size_t) panel->num_individuals * from);
    for (size_t site = rows != NULL ? contig->num_sites : 0; site-- > 0;) {
        uint64_t *row = rows + site * panel->words_per_site;
        memmove(row, rows + site * old_words, old_words * sizeof(uint64_t));
        spread(row, panel->num_individuals, from, panel->ploidy, fill);
    }
}

int spoor_panels_widen(spoor_panels *panels, uint32_t stride, spoor_contig *contig,
                       spoor_error *error)
{
    const uint32_t from = panels->stride;
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        spoor_panel_draft *draft = &panels->drafts[index];
        const size_t old_words = panel->words_per_site;
        if ((panel->derived != NULL && contig->num_sites > 0 &&
             spoor_contig_allow_missing(contig, panel, error) != SPOOR_OK) ||
            spoor_panel_lay_out(panel, panel->num_individuals, stride, NULL, error) != SPOOR_OK ||
            (panel->derived != NULL &&
             spoor_contig_widen_rows(contig, panel, old_words, error) != SPOOR_OK)) {
            return error->status;
        }
        uint64_t *ever_called = SPOOR_NEW(&panels->arena, uint64_t, panel->words_per_site);
        if (ever_called == NULL) {
            return spoor_no_memory(error);
        }
        spread_rows(panel->derived, contig, panel, from, false);
        spread_rows(panel->missing, contig, panel, from, true);
        if (contig->num_sites > 0) {
            memcpy(ever_called, draft->ever_called, old_words * sizeof(uint64_t));
            spread(ever_called, panel->num_individuals, from, stride, false);
        }
        draft->ever_called = ever_called;
        draft->all_slots_called = false;
    }
    panels->stride = stride;
    return SPOOR_OK;
}

static inline void copy_row(uint64_t *to, const uint64_t *from, size_t num_words)
{
    for (size_t word = 0; word < num_words; word++) {
        to[word] = from == NULL ? 0 : from[word];
    }
}

static inline void store_rows(const spoor_panel *panel, size_t index, uint32_t stride,
                              const uint64_t *derived, const uint64_t *missing, bool flipped)
{
    const size_t num_slots = (size_t) panel->num_individuals * stride;
    const size_t num_words = spoor_words_for(num_slots);
    uint64_t *derived_row = spoor_derived_row(panel, index);
    uint64_t *missing_row = spoor_missing_row(panel, index);
    for (size_t word = 0; word < num_words; word++) {
        derived_row[word] =
            !flipped ? derived[word] : ~(derived[word] | (missing ? missing[word] : 0));
    }
    derived_row[num_words - 1] &= spoor_last_word_mask(num_slots);
    if (missing_row != NULL) {
        copy_row(missing_row, missing, num_words);
    }
    if (stride < panel->ploidy) {
        spread(derived_row, panel->num_individuals, stride, panel->ploidy, false);
        spread(missing_row, panel->num_individuals, stride, panel->ploidy, true);
    }
}

static void note_called(spoor_panel_draft *draft, const spoor_panel *panel, uint32_t stride,
                        const uint64_t *missing, uint32_t called)
{
    if (stride == panel->ploidy) {
        for (size_t word = 0; word < panel->words_per_site; word++) {
            draft->ever_called[word] |= missing == NULL ? UINT64_MAX : ~missing[word];
        }
        draft->all_slots_called = missing == NULL || called == panel->num_haplotypes;
        return;
    }
    for (size_t individual = 0; individual < panel->num_individuals; individual++) {
        for (uint32_t copy = 0; copy < stride; copy++) {
            if (missing == NULL || !spoor_bit(missing, individual * stride + copy)) {
                spoor_set_bit(draft->ever_called, individual * panel->ploidy + copy);
            }
        }
    }
}

static bool is_member(const spoor_group *group, uint32_t sample)
{
    const size_t member = SPOOR_BISECT(at, 0, group->count, group->samples[at] < sample);
    return member < group->count && group->samples[member] == sample;
}

/* Haplotypes that are phased only within blocks are no haplotypes of the contig. */
static int follow_phase_sets(spoor_panels *panels, const spoor_batch *batch, const spoor_site *site,
                             spoor_contig *contig, spoor_error *error)
{
    const uint32_t broken = UINT32_MAX;
    for (size_t index = site == batch->sites ? 0 : site[-1].end_phase_set;
         index < site->end_phase_set && !batch->haploid; index++) {
        if (panels->phase_set_of == NULL &&
            !(panels->phase_set_of =
                  SPOOR_NEW(&panels->arena, uint32_t, batch->membership->num_samples))) {
            return spoor_no_memory(error);
        }
        const spoor_phase_set set = batch->phase_sets[index];
        uint32_t *known = &panels->phase_set_of[set.sample];
        if (*known == set.value || *known == broken) {
            continue;
        }
        *known = *known == 0 ? set.value : broken;
        for (size_t panel = 0; panel < contig->num_panels; panel++) {
            spoor_panel_draft *draft = &panels->drafts[panel];
            if (is_member(&batch->membership->groups[panel], set.sample)) {
                draft->has_two_sets |= *known == broken;
                *(set.value == SPOOR_DEFAULT_PHASE_SET ? &draft->has_default_set
                                                       : &draft->names_sets) = true;
            }
        }
    }
    return SPOOR_OK;
}

int spoor_panels_add(spoor_panels *panels, const spoor_batch *batch, const spoor_site *site,
                     bool flipped, spoor_contig *contig, spoor_error *error)
{
    const size_t last = contig->num_sites - 1;
    const spoor_panel_counts *share = spoor_batch_shares(batch, site);
    size_t word = site->first_word;
    const bool has_sets = batch->num_phase_sets > 0 &&
                          site->end_phase_set > (site == batch->sites ? 0 : site[-1].end_phase_set);
    for (size_t index = 0; index < contig->num_panels; index++, share++) {
        spoor_panel *panel = &contig->panels[index];
        spoor_panel_draft *draft = &panels->drafts[index];
        const spoor_count count = share->count;
        const uint32_t *with = share->genotypes.with_dosage;
        panel->counts[last] =
            (spoor_count){count.called, flipped ? count.called - count.derived : count.derived};
        if (panel->genotypes != NULL) {
            panel->genotypes[last] =
                (spoor_genotype_count){{with[flipped ? 2 : 0], with[1], with[flipped ? 0 : 2]}};
        }
        if (!spoor_has_individuals(contig->data.kind)) {
            continue;
        }
        if (contig->data.kind == SPOOR_CALLS) {
            spoor_diagnosis_add_genotypes(&panel->diagnosis, &share->genotypes);
        }
        draft->num_heterozygotes += with[1];
        draft->last_unphased = share->unphased;
        if (share->unphased > 0) {
            draft->first_unphased =
                draft->num_unphased == 0 ? site->position : draft->first_unphased;
            draft->num_unphased += share->unphased;
        }
        if (has_sets) {
            draft->num_with_set += with[1] - SPOOR_MIN(with[1], share->unphased);
        }
        const size_t num_words = spoor_words_for((size_t) panel->num_individuals * site->stride);
        /* A site that was only counted has no rows. */
        const uint64_t *derived = batch->num_words > 0 ? batch->words + word : NULL;
        const uint64_t *missing = site->has_missing ? derived + num_words : NULL;
        word += num_words << site->has_missing;
        if (!draft->all_slots_called) {
            note_called(draft, panel, site->stride, missing, count.called);
        }
        if (panel->derived != NULL) {
            if (count.called < panel->num_haplotypes &&
                spoor_contig_allow_missing(contig, panel, error) != SPOOR_OK) {
                return error->status;
            }
            store_rows(panel, last, site->stride, derived, missing, flipped);
        }
    }
    return has_sets ? follow_phase_sets(panels, batch, site, contig, error) : SPOOR_OK;
}

void spoor_panels_take_back(spoor_panels *panels, spoor_contig *contig)
{
    contig->num_sites--;
    for (size_t index = 0; index < contig->num_panels; index++) {
        panels->drafts[index].num_unphased -= panels->drafts[index].last_unphased;
    }
}

/* Each individual's highest called slot; one that was never called is taken to be like the rest.
 * True if any differs from the stride. */
static bool find_ploidies(const spoor_panel *panel, const uint64_t *ever_called,
                          uint8_t *ploidies_out)
{
    uint32_t highest = 0;
    for (size_t individual = 0; individual < panel->num_individuals; individual++) {
        uint32_t ploidy = panel->ploidy;
        while (ploidy > 0 && !spoor_bit(ever_called, individual * panel->ploidy + ploidy - 1)) {
            ploidy--;
        }
        ploidies_out[individual] = (uint8_t) ploidy;
        highest = SPOOR_MAX(highest, ploidy);
    }
    bool differs = false;
    for (size_t individual = 0; individual < panel->num_individuals; individual++) {
        if (ploidies_out[individual] == 0) {
            ploidies_out[individual] = (uint8_t) (highest > 0 ? highest : panel->ploidy);
        }
        differs |= ploidies_out[individual] != panel->ploidy;
    }
    return differs;
}

static int narrow(spoor_panel *panel, const uint8_t *ploidies, size_t num_sites, spoor_error *error)
{
    spoor_picks picks = {0};
    bool picked = true;
    for (size_t individual = 0; picked && individual < panel->num_individuals; individual++) {
        picked = spoor_picks_add(&picks, individual * panel->ploidy, ploidies[individual]);
    }
    const size_t old_words = panel->words_per_site;
    const int status = picked
                           ? spoor_panel_lay_out(panel, panel->num_individuals, 0, ploidies, error)
                           : spoor_no_memory(error);
    uint64_t *const planes[] = {panel->derived, panel->missing};
    for (size_t plane = 0; status == SPOOR_OK && plane < 2 && planes[plane] != NULL; plane++) {
        for (size_t site = 0; site < num_sites; site++) {
            SPOOR_KERNEL(spoor_picks_gather)
            (&picks, planes[plane] + site * old_words,
             planes[plane] + site * panel->words_per_site);
        }
    }
    free(picks.words);
    return status;
}

/* Multi-allelic sites do not say which slots they use, only how many. */
static bool fits_multiallelic(const spoor_panel *panel, const uint8_t *ploidies, size_t num_sites)
{
    uint32_t num_slots = 0;
    for (size_t individual = 0; individual < panel->num_individuals; individual++) {
        num_slots += ploidies[individual];
    }
    bool fits = true;
    for (size_t site = 0; fits && site < num_sites; site++) {
        const uint32_t *copies = panel->multiallelic[site].of_allele;
        fits = copies[0] + copies[1] + copies[2] + copies[3] <= num_slots;
    }
    return fits;
}

/* Half of such calls are the wrong way round. At one in a hundred heterozygotes, that is fewer
 * errors than statistical phasing makes. A short contig may have one among ten. */
static bool are_stray(uint64_t unphased, uint64_t heterozygotes)
{
    return unphased <= SPOOR_MAX(heterozygotes / 100, (uint64_t) (heterozygotes >= 10));
}

static int finish_panel(spoor_panels *panels, const spoor_panel_draft *draft, spoor_contig *contig,
                        spoor_panel *panel, spoor_error *error)
{
    const size_t num_sites = contig->num_sites;
    const uint64_t heterozygotes = draft->num_heterozygotes;
    const uint64_t without_set =
        heterozygotes - SPOOR_MIN(heterozygotes, draft->num_with_set + draft->num_unphased);
    /* Phased calls that name no set are in one of their own. */
    const bool has_blocks = draft->has_two_sets || (draft->names_sets && !draft->has_default_set &&
                                                    !are_stray(without_set, heterozygotes));
    panels->has_phase_blocks |= has_blocks;
    panel->phased &= !has_blocks && are_stray(draft->num_unphased, heterozygotes);
    panels->stray_unphased += panel->phased ? draft->num_unphased : 0;
    if (!draft->all_slots_called) {
        uint8_t *ploidies = SPOOR_NEW(&panels->arena, uint8_t, panel->num_individuals);
        if (ploidies == NULL) {
            return spoor_no_memory(error);
        }
        if (find_ploidies(panel, draft->ever_called, ploidies) &&
            fits_multiallelic(panel, ploidies, contig->num_multiallelic) &&
            narrow(panel, ploidies, num_sites, error) != SPOOR_OK) {
            return error->status;
        }
    }
    size_t site = 0;
    while (panel->missing && site < num_sites &&
           panel->counts[site].called == panel->num_haplotypes) {
        site++;
    }
    if (site == num_sites) {
        spoor_scratch_release(&contig->scratch, panel->missing);
        panel->missing = NULL;
    }
    return SPOOR_OK;
}

/* A count table has as many haploid individuals as its largest sample. */
static int finish_counts(spoor_contig *contig, spoor_error *error)
{
    spoor_panel *panel = contig->panels;
    uint32_t largest = 1;
    for (size_t site = 0; site < contig->num_sites; site++) {
        largest = SPOOR_MAX(largest, panel->counts[site].called);
    }
    panel->phased = false;
    return spoor_panel_lay_out(panel, largest, 1, NULL, error);
}

int spoor_panels_finish(spoor_panels *panels, spoor_contig *contig, spoor_error *error)
{
    if (!spoor_has_individuals(contig->data.kind)) {
        return contig->data.kind == SPOOR_ALLELE_COUNTS ? finish_counts(contig, error) : SPOOR_OK;
    }
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < contig->num_panels; index++) {
        /* Each slot is a node of the genealogy, called or not. */
        panels->drafts[index].all_slots_called |=
            contig->trees != NULL || contig->data.kind == SPOOR_LIKELIHOODS;
        status =
            finish_panel(panels, &panels->drafts[index], contig, &contig->panels[index], error);
    }
    return status;
}
