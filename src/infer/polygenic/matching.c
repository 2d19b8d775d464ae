#include "infer/polygenic/matching.h"

#include "arg/nearby.h"
#include "base/numeric.h"
#include "base/order.h"
#include "infer/strength/targets.h"
#include "model/naming.h"

/* SNPs that are farther apart are taken to be unlinked. It is about 1 cM in humans. */
#define LINKED_BASES 1000000

static char complement(char base)
{
    static const char bases[] = "ACGT";
    const char *found = base == '\0' ? NULL : strchr(bases, base);
    return (char) (found == NULL ? SPOOR_LONG_ALLELE : bases[3 - (found - bases)]);
}

double spoor_derived_effect(const spoor_gwas_row *row, spoor_alleles alleles, bool same_strand,
                            const char **obstacle_out)
{
    /* At an A/T or C/G SNP, the other strand looks like the other allele. */
    if (!same_strand && complement(alleles.ancestral) == alleles.derived) {
        *obstacle_out = "ambiguous";
        return NAN;
    }
    /* One allele alone fits some strand of any SNP, so it is taken as it stands. */
    const bool lone = row->other_allele == SPOOR_NO_ALLELE;
    char effect = row->effect_allele, other = row->other_allele;
    for (int strand = 0; strand < (same_strand || lone ? 1 : 2); strand++) {
        if (effect == alleles.derived && (lone || other == alleles.ancestral)) {
            return row->effect;
        }
        if (effect == alleles.ancestral && (lone || other == alleles.derived)) {
            return -row->effect;
        }
        effect = complement(effect);
        other = complement(other);
    }
    *obstacle_out = "other_alleles";
    return NAN;
}

typedef struct {
    const spoor_gwas *gwas;
    const spoor_contig *contig;
    const spoor_matching_settings *settings;
    spoor_gwas_match *matches;
    size_t *row_at; /* By site: the usable row plus one, or 0. */
} matcher;

static void match_row(const matcher *self, size_t row, size_t site)
{
    const spoor_contig *contig = self->contig;
    const spoor_count count = contig->panels[0].counts[site];
    const char *obstacle = spoor_site_obstacle(contig, site, self->settings->min_frequency);
    const double effect = obstacle != NULL
                              ? NAN
                              : spoor_derived_effect(&self->gwas->rows[row], contig->alleles[site],
                                                     self->settings->same_strand, &obstacle);
    obstacle = obstacle != NULL         ? obstacle
               : isnan(effect)          ? "no_effect"
               : self->row_at[site] > 0 ? "repeated"
                                        : NULL;
    self->row_at[site] = obstacle == NULL ? row + 1 : self->row_at[site];
    const bool polarised = contig->flags[site] & SPOOR_SITE_POLARISED;
    self->matches[row] =
        (spoor_gwas_match){obstacle == NULL ? SPOOR_STATUS_OK : obstacle, site, effect,
                           polarised ? (double) count.derived / count.called : NAN};
}

static bool match_rows(const matcher *self, spoor_arena *arena)
{
    const spoor_gwas *gwas = self->gwas;
    const spoor_contig *contig = self->contig;
    bool *is_here = SPOOR_NEW(arena, bool, gwas->contigs.count);
    size_t *site_of_id = SPOOR_NEW(arena, size_t, gwas->ids.count); /* Plus one. */
    if (arena->failed) {
        return false;
    }
    for (size_t name = 0; name < gwas->contigs.count; name++) {
        is_here[name] = spoor_same_contig(gwas->contigs.items[name], contig->name);
    }
    for (size_t site = 0; gwas->ids.count > 0 && site < contig->num_sites; site++) {
        const int64_t id = spoor_names_find(&gwas->ids, spoor_site_id(contig, site));
        if (id >= 0) {
            site_of_id[id] = site + 1;
        }
    }
    for (size_t index = 0; index < gwas->count; index++) {
        const spoor_gwas_row *row = &gwas->rows[index];
        /* An ID holds across assemblies, so it comes before the position. */
        if (row->id >= 0 && site_of_id[row->id] > 0 && self->matches[index].status == NULL) {
            match_row(self, index, site_of_id[row->id] - 1);
        } else if (row->contig >= 0 && is_here[row->contig] &&
                   self->matches[index].status == NULL) {
            const size_t site = spoor_site_at(contig, row->position);
            if (site != SPOOR_NO_SITE) {
                match_row(self, index, site);
            }
        }
    }
    return true;
}

static double squared_correlation(const spoor_panel *panel, size_t one, size_t other)
{
    const double all = panel->num_haplotypes;
    const double p = panel->counts[one].derived / all, q = panel->counts[other].derived / all;
    const double both = SPOOR_KERNEL(spoor_count_shared_bits)(spoor_derived_row(panel, one),
                                                              spoor_derived_row(panel, other),
                                                              panel->words_per_site) /
                        all;
    return fmin(pow(both - p * q, 2) / (p * (1 - p) * q * (1 - q)), 1);
}

static bool has_linked(const matcher *self, const size_t *rows, size_t count, const bool *kept,
                       size_t place)
{
    const spoor_contig *contig = self->contig;
    const size_t site = self->matches[rows[place]].site;
    for (int step = -1; step <= 1; step += 2) {
        for (size_t other = place + (size_t) step; other < count; other += (size_t) step) {
            const size_t there = self->matches[rows[other]].site;
            if (step * (contig->position[there] - contig->position[site]) > LINKED_BASES) {
                break;
            }
            if (kept[other] &&
                squared_correlation(contig->panels, site, there) > self->settings->max_r2) {
                return true;
            }
        }
    }
    return false;
}

/* Linked SNPs tag one effect and share one tree, so are not independent. Those that explain most
 * of the trait stay. Return how many do. */
static size_t prune(const matcher *self, size_t *rows, size_t count, spoor_arena *arena)
{
    spoor_keyed_row *order = SPOOR_NEW(arena, spoor_keyed_row, 2 * count);
    bool *kept = SPOOR_NEW(arena, bool, count);
    if (arena->failed) {
        return 0;
    }
    for (size_t place = 0; place < count; place++) {
        const spoor_gwas_match *match = &self->matches[rows[place]];
        const double explained =
            match->effect * match->effect * match->frequency * (1 - match->frequency);
        order[place] = (spoor_keyed_row){spoor_real_key(-explained), (int32_t) place};
    }
    spoor_order_rows(order, order + count, count);
    for (size_t turn = 0; turn < count; turn++) {
        kept[order[turn].row] = !has_linked(self, rows, count, kept, (size_t) order[turn].row);
    }
    size_t left = 0;
    for (size_t place = 0; place < count; place++) {
        self->matches[rows[place]].status = kept[place] ? SPOOR_STATUS_OK : "linked";
        rows[left] = rows[place];
        left += kept[place];
    }
    return left;
}

int spoor_gwas_match_contig(const spoor_gwas *gwas, const spoor_contig *contig,
                            const spoor_matching_settings *settings, spoor_gwas_match *matches,
                            spoor_arena *arena, size_t **usable_out, size_t *count_out,
                            spoor_error *error)
{
    const matcher self = {gwas, contig, settings, matches,
                          SPOOR_NEW(arena, size_t, contig->num_sites)};
    *count_out = 0;
    if (!match_rows(&self, arena)) {
        return spoor_no_memory(error);
    }
    size_t count = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        if (self.row_at[site] > 0) {
            self.row_at[count++] = self.row_at[site] - 1;
        }
    }
    *usable_out = self.row_at;
    *count_out = prune(&self, self.row_at, count, arena);
    return arena->failed ? spoor_no_memory(error) : SPOOR_OK;
}
