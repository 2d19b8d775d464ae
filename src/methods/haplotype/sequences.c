#include "methods/haplotype/sequences.h"

#include <stdlib.h>

#include "methods/haplotype/fill.h"
#include "methods/haplotype/pbwt.h"
#include "methods/linkage/units.h"

/* How many sites each haplotype lacks. */
static uint32_t *count_missing(const spoor_contig *contig, const spoor_panel *panel,
                               spoor_arena *arena)
{
    uint32_t *lacked = SPOOR_NEW(arena, uint32_t, panel->num_haplotypes);
    if (panel->missing == NULL) {
        return lacked;
    }
    uint64_t *columns = SPOOR_NEW(arena, uint64_t, panel->num_haplotypes);
    if (!arena->failed) {
        SPOOR_KERNEL(spoor_count_missing)(panel, contig->num_sites, columns, lacked);
    }
    return lacked;
}

/* A sequence that is mostly missing would be filled in as a clone of another, so it is left out. */
static spoor_sequence_set choose_cohort(const spoor_contig *contig, const spoor_panel *panel,
                                        bool unphased, spoor_arena *arena)
{
    spoor_sequence_set cohort = {panel, SPOOR_NEW(arena, int32_t, panel->num_haplotypes)};
    const uint32_t *lacked = count_missing(contig, panel, arena);
    const size_t most = contig->num_sites / 2;
    const uint32_t count = unphased ? panel->num_individuals : panel->num_haplotypes;
    for (uint32_t index = 0; !arena->failed && index < count; index++) {
        const uint32_t slot = unphased ? panel->first_haplotype[index] : index;
        const bool fits = !unphased || (panel->first_haplotype[index + 1] == slot + 2 &&
                                        lacked[slot + 1] <= most);
        if (fits && lacked[slot] <= most) {
            cohort.slots[cohort.size++] = (int32_t) slot;
        }
    }
    return cohort;
}

static size_t haplotypes_of(const spoor_sequences *sequences, const spoor_sequence_set *cohort)
{
    return cohort->size * (sequences->unphased ? 2 : 1);
}

static bool is_step(const spoor_haplotype_settings *settings, const spoor_sequences *sequences,
                    size_t site)
{
    spoor_count pooled = {0};
    for (size_t index = 0; index < sequences->num_cohorts; index++) {
        const spoor_sequence_set *cohort = &sequences->cohorts[index];
        const spoor_count count = cohort->panel->counts[site];
        const double wanted = (double) haplotypes_of(sequences, cohort);
        if (count.called == 0 || wanted - count.called > settings->max_missing * wanted) {
            return false;
        }
        pooled.called += count.called;
        pooled.derived += count.derived;
    }
    if (!spoor_segregates(pooled) || settings->keep_low_freq) {
        return spoor_segregates(pooled);
    }
    const double frequency = spoor_core_frequency(sequences->contig, 0, site);
    return frequency >= settings->maf && 1 - frequency >= settings->maf;
}

/* Filling looks for donors, and breaks ties, by a sequence's place in its cohort. That place is
 * made to come from its calls, so that the order of the samples decides nothing. */
static void order_cohort(const spoor_sequences *sequences, spoor_sequence_set *cohort,
                         spoor_arena *arena)
{
    const spoor_panel *panel = cohort->panel;
    const spoor_units units =
        sequences->unphased ? spoor_individual_units(panel) : spoor_haplotype_units(panel);
    uint64_t *order = SPOOR_NEW(arena, uint64_t, units.count);
    uint64_t *rows =
        SPOOR_NEW(arena, uint64_t, SPOOR_SIGNED_AT_ONCE * spoor_units_site_words(&units));
    size_t *sites = malloc((sequences->num_steps + 1) * sizeof(*sites));
    arena->failed |= sites == NULL;
    uint64_t *is_member = SPOOR_NEW(arena, uint64_t, panel->words_per_site);
    if (arena->failed) {
        free(sites);
        return;
    }
    for (size_t step = 0; step < sequences->num_steps; step++) {
        sites[step] = sequences->site[step];
    }
    spoor_units_order(&units, sites, sequences->num_steps, rows, order);
    free(sites);
    for (size_t member = 0; member < cohort->size; member++) {
        spoor_set_bit(is_member, (size_t) cohort->slots[member]);
    }
    for (size_t rank = 0, member = 0; rank < units.count; rank++) {
        const size_t slot = sequences->unphased ? panel->first_haplotype[order[rank]] : order[rank];
        if (spoor_bit(is_member, slot)) {
            cohort->slots[member++] = (int32_t) slot;
        }
    }
}

int spoor_sequences_choose(const spoor_haplotype_settings *settings, const spoor_contig *contig,
                           size_t num_panels, spoor_arena *arena, spoor_sequences *sequences_out,
                           spoor_error *error)
{
    spoor_sequences self = {contig, settings->unphased, .num_cohorts = num_panels};
    bool enough = true;
    for (size_t index = 0; index < num_panels; index++) {
        spoor_sequence_set *cohort = &self.cohorts[index];
        *cohort = choose_cohort(contig, &contig->panels[index], self.unphased, arena);
        cohort->first_word = self.words_per_row;
        self.words_per_row += cohort->panel->words_per_site;
        self.size += cohort->size;
        enough &= cohort->size >= 2;
    }
    if (self.size > SPOOR_MOST_SEQUENCES || contig->num_sites > INT32_MAX) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "%s: haplotype methods take up to %d haplotypes and %d SNPs a contig",
                          contig->name, SPOOR_MOST_SEQUENCES, INT32_MAX);
    }
    self.bits = SPOOR_NEW(arena, int32_t, self.size);
    self.site = SPOOR_NEW(arena, uint32_t, contig->num_sites);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    int32_t *bit = self.bits;
    for (const spoor_sequence_set *cohort = self.cohorts; cohort < self.cohorts + num_panels;
         cohort++) {
        for (size_t member = 0; member < cohort->size; member++) {
            *bit++ = (int32_t) (64 * cohort->first_word) + cohort->slots[member];
        }
    }
    for (size_t site = 0; enough && site < contig->num_sites; site++) {
        self.site[self.num_steps] = (uint32_t) site;
        self.num_steps += is_step(settings, &self, site);
    }
    for (size_t index = 0; index < num_panels; index++) {
        if (self.cohorts[index].panel->missing != NULL) {
            order_cohort(&self, &self.cohorts[index], arena);
        }
    }
    *sequences_out = self;
    return arena->failed ? spoor_no_memory(error) : SPOOR_OK;
}

bool spoor_sequences_are_comparable(const spoor_sequences *sequences)
{
    bool phased = true;
    for (size_t index = 0; index < sequences->num_cohorts; index++) {
        phased &= sequences->cohorts[index].panel->phased;
    }
    return phased || sequences->unphased;
}

void spoor_sequences_note(const spoor_sequences *sequences, spoor_table *rows)
{
    for (size_t index = 0; index < sequences->num_cohorts; index++) {
        const spoor_sequence_set *cohort = &sequences->cohorts[index];
        if (sequences->unphased && cohort->panel->ploidy != 2) {
            spoor_table_note(rows, "the unphased form uses diploids only; others were left out");
        } else if (haplotypes_of(sequences, cohort) < cohort->panel->num_haplotypes) {
            spoor_table_note(rows, "samples that lack over half of a contig's calls were left out "
                                   "of that contig");
        }
        if (cohort->panel->missing != NULL) {
            spoor_table_note(rows, "each missing call was copied from the sample that is most "
                                   "alike around it; see --max-missing");
        }
    }
}
