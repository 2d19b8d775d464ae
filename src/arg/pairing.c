#include "arg/pairing.h"

#include <string.h>

#include "base/numeric.h"

/* How a contig's panels get their alleles at a site. */
typedef enum {
    AS_GIVEN,
    SWAPPED,
    ALL_MISSING,
    ALL_ANCESTRAL,
    ALL_DERIVED
} filling;

static void fill_rows(const spoor_contig *source, size_t site, filling how, spoor_panel *panels,
                      size_t row)
{
    for (size_t index = 0; index < source->num_panels; index++) {
        const spoor_panel *from = &source->panels[index];
        const bool copied = how == AS_GIVEN || how == SWAPPED;
        for (size_t word = 0; word < from->words_per_site; word++) {
            const uint64_t valid = word + 1 == from->words_per_site
                                       ? spoor_last_word_mask(from->num_haplotypes)
                                       : UINT64_MAX;
            const uint64_t given = copied ? spoor_derived_row(from, site)[word] : 0;
            const uint64_t missing = how == ALL_MISSING ? valid
                                     : copied && from->missing != NULL
                                         ? spoor_missing_row(from, site)[word]
                                         : 0;
            spoor_missing_row(&panels[index], row)[word] = missing;
            spoor_derived_row(&panels[index], row)[word] =
                (how == SWAPPED || how == ALL_DERIVED ? ~given : given) & valid & ~missing;
        }
    }
}

static size_t add_site(const spoor_contig *source, size_t site, spoor_contig *paired)
{
    const size_t row = paired->num_sites++;
    paired->position[row] = source->position[site];
    paired->flags[row] = source->flags[site];
    paired->alleles[row] = source->alleles[site];
    paired->id_offset[row] = 0;
    return row;
}

static bool is_numbered(spoor_alleles alleles)
{
    return alleles.ancestral == '0' || alleles.ancestral == '1';
}

/* A genealogy whose states are 0 and 1 is taken to mean REF and ALT. Queries that have no bases,
 * as in ms output, mean ancestral and derived. */
static filling match_alleles(spoor_alleles known, spoor_alleles query)
{
    if (is_numbered(known)) {
        const bool ancestral_is_ref = query.ancestral == query.reference;
        return (known.ancestral == '0') == ancestral_is_ref ? AS_GIVEN : SWAPPED;
    }
    if (is_numbered(query)) {
        return AS_GIVEN;
    }
    if (known.ancestral == query.ancestral && known.derived == query.derived) {
        return AS_GIVEN;
    }
    return known.ancestral == query.derived && known.derived == query.ancestral ? SWAPPED
                                                                                : ALL_MISSING;
}

static bool may_be_novel(const spoor_contig *reference, int64_t position)
{
    const size_t multiallelic =
        spoor_lower_bound(reference->multiallelic_position, reference->num_multiallelic, position);
    return spoor_mask_contains(&reference->callable, position) &&
           (multiallelic == reference->num_multiallelic ||
            reference->multiallelic_position[multiallelic] != position);
}

static bool differs_from_ref(const spoor_contig *queries, size_t site)
{
    const bool derived_is_ref = queries->alleles[site].derived == queries->alleles[site].reference;
    for (size_t index = 0; index < queries->num_panels; index++) {
        const spoor_count count = queries->panels[index].counts[site];
        if (count.derived != (derived_is_ref ? count.called : 0)) {
            return true;
        }
    }
    return false;
}

static void merge_sites(const spoor_contig *reference, const spoor_contig *queries,
                        spoor_contig *paired, spoor_pairing_account *account)
{
    spoor_panel *query_panels = paired->panels + reference->num_panels;
    for (size_t known = 0, asked = 0; known < reference->num_sites || asked < queries->num_sites;) {
        const int64_t at_known =
            known < reference->num_sites ? reference->position[known] : INT64_MAX;
        const int64_t at_asked = asked < queries->num_sites ? queries->position[asked] : INT64_MAX;
        const int64_t position = SPOOR_MIN(at_known, at_asked);
        if (position < paired->start || position > paired->end) {
            known += at_known == position;
        } else if (at_known <= at_asked) {
            const size_t row = add_site(reference, known, paired);
            const filling how = at_known < at_asked ? ALL_MISSING
                                                    : match_alleles(reference->alleles[known],
                                                                    queries->alleles[asked]);
            fill_rows(reference, known++, AS_GIVEN, paired->panels, row);
            fill_rows(queries, asked, how, query_panels, row);
            account->shared += how != ALL_MISSING;
            account->absent += at_known < at_asked;
            account->clashing += at_known == at_asked && how == ALL_MISSING;
        } else if (may_be_novel(reference, at_asked) && differs_from_ref(queries, asked)) {
            const size_t row = add_site(queries, asked, paired);
            const spoor_alleles alleles = queries->alleles[asked];
            fill_rows(reference, 0,
                      alleles.derived == alleles.reference ? ALL_DERIVED : ALL_ANCESTRAL,
                      paired->panels, row);
            fill_rows(queries, asked, AS_GIVEN, query_panels, row);
            account->novel++;
        }
        asked += at_asked <= at_known;
    }
}

static int add_panels(const spoor_contig *source, const char *name, spoor_contig *paired,
                      spoor_error *error)
{
    for (size_t index = 0; index < source->num_panels; index++) {
        const spoor_panel *from = &source->panels[index];
        if (spoor_contig_add_panel(paired, from->name == NULL ? name : from->name,
                                   from->num_individuals, 1, NULL, error)) {
            return error->status;
        }
        spoor_panel *panel = &paired->panels[paired->num_panels - 1];
        memcpy(panel->first_haplotype, from->first_haplotype,
               (from->num_individuals + 1) * sizeof(uint32_t));
        panel->num_haplotypes = from->num_haplotypes;
        panel->words_per_site = from->words_per_site;
        panel->ploidy = from->ploidy;
        panel->phased = from->phased;
        panel->individuals = from->individuals;
    }
    return SPOOR_OK;
}

int spoor_pair_contigs(const spoor_contig *reference, const spoor_contig *queries,
                       spoor_contig *paired_out, spoor_pairing_account *account_out,
                       spoor_error *error)
{
    if (spoor_contig_init(paired_out, queries->name, SPOOR_HAPLOTYPES | SPOOR_LABELS, error) ||
        add_panels(reference, NULL, paired_out, error) ||
        add_panels(queries, "query", paired_out, error) ||
        spoor_contig_reserve(paired_out, reference->num_sites + queries->num_sites, error)) {
        return error->status;
    }
    for (size_t index = 0; index < paired_out->num_panels; index++) {
        if (spoor_contig_allow_missing(paired_out, &paired_out->panels[index], error)) {
            return error->status;
        }
    }
    *account_out = (spoor_pairing_account){0};
    paired_out->start = SPOOR_MAX(reference->start, queries->start);
    paired_out->end = SPOOR_MIN(reference->end, queries->end);
    merge_sites(reference, queries, paired_out, account_out);
    spoor_contig_recount(paired_out);
    paired_out->polarised = true;
    paired_out->map = queries->map;
    paired_out->callable = queries->callable;
    paired_out->trees = reference->trees;
    return SPOOR_OK;
}

void spoor_pairing_free(spoor_contig *paired)
{
    paired->map = (spoor_map){0};
    paired->callable = (spoor_mask){0};
    for (size_t index = 0; index < paired->num_panels; index++) {
        paired->panels[index].individuals = (spoor_names){0};
    }
    spoor_contig_free(paired);
}
