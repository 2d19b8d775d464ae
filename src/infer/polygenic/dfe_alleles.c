#include "infer/polygenic/dfe_alleles.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "infer/strength/simulated_snp.h"
#include "infer/strength/targets.h"
#include "infer/training/design.h"

enum {
    NUM_CONTROLS = 10,
    MOST_SIMULATIONS = 10,
    MOST_EACH = SPOOR_MAX(NUM_CONTROLS, MOST_SIMULATIONS)
};

/* A control is this near in the log odds of its frequency. */
#define MOST_ODDS_APART 0.4

typedef struct {
    spoor_dated_allele alleles[SPOOR_NUM_DFE_KINDS][MOST_EACH];
    size_t counts[SPOOR_NUM_DFE_KINDS];
} locus;

typedef struct {
    spoor_tree_source source;
    const size_t *sites;
    size_t num_simulations;
    double size;
    locus *loci; /* By worker. */
    spoor_dated_alleles *alleles;
} dating;

static double log_odds(spoor_count count)
{
    return log((double) count.derived / (count.called - count.derived));
}

/* Its age is the middle of its branch. No other summary of the carriers' tree told more. */
static void add_allele(locus *own, int kind, spoor_count count, spoor_allele_evidence *evidence)
{
    const spoor_allele_class *carriers = evidence->num_trees > 0 ? &evidence->trees->derived : NULL;
    if (carriers != NULL && carriers->num_times > 1) {
        const double *last = carriers->times + carriers->num_times - 1;
        const spoor_dated_allele allele = {0, log_odds(count), log1p((last[0] + last[-1]) / 2)};
        own->alleles[kind][own->counts[kind]] = allele;
        own->counts[kind] += isfinite(allele.log_odds + allele.log_age);
    }
    spoor_allele_evidence_free(evidence);
}

/* The locus and a random choice of controls, in order. Returns how many they are. Controls lie near
 * enough to share its rates and errors, and too far to share its branch. A limit on r^2 in place of
 * that would spare long branches less often than short ones, and so make the controls too young. */
static size_t choose_sites(const dating *self, size_t site, spoor_random *random, size_t *sites_out)
{
    const spoor_contig *contig = self->source.contig;
    const spoor_panel *panel = contig->panels;
    const int64_t position = contig->position[site], reach = self->source.reach;
    const int64_t nearest = SPOOR_MIN(reach, (contig->end - contig->start) / 2) / 2;
    int64_t chosen[NUM_CONTROLS + 1];
    size_t seen = 0;
    for (size_t other = spoor_lower_bound(contig->position, contig->num_sites, position - reach);
         other < contig->num_sites && contig->position[other] <= position + reach; other++) {
        if (llabs(contig->position[other] - position) > nearest &&
            spoor_site_obstacle(contig, other, 0) == NULL &&
            fabs(log_odds(panel->counts[other]) - log_odds(panel->counts[site])) <
                MOST_ODDS_APART) {
            const size_t slot = seen < NUM_CONTROLS ? seen : spoor_random_below(random, seen + 1);
            chosen[SPOOR_MIN(slot, NUM_CONTROLS)] = (int64_t) other;
            seen++;
        }
    }
    const size_t count = SPOOR_MIN(seen, NUM_CONTROLS) + 1;
    chosen[count - 1] = (int64_t) site;
    spoor_sort_integers(chosen, count);
    for (size_t index = 0; index < count; index++) {
        sites_out[index] = (size_t) chosen[index];
    }
    return count;
}

static int date_locus(void *context, spoor_simulation *simulation, spoor_error *error)
{
    const dating *self = context;
    const size_t site = self->sites[simulation->index];
    const spoor_count *counts = self->source.contig->panels->counts;
    locus *own = &self->loci[simulation->worker];
    *own = (locus){0};
    size_t sites[NUM_CONTROLS + 1];
    spoor_allele_evidence evidence[NUM_CONTROLS + 1] = {0};
    const size_t count = choose_sites(self, site, &simulation->random, sites);
    int status = spoor_tree_source_evidence(&self->source, sites, count, evidence, error);
    for (size_t index = 0; index < count; index++) {
        add_allele(own, sites[index] == site ? SPOOR_DFE_TRAIT : SPOOR_DFE_CONTROL,
                   counts[sites[index]], &evidence[index]);
    }
    const double frequency = (double) counts[site].derived / counts[site].called;
    for (size_t turn = 0; status == SPOOR_OK && count > 1 && turn < 2 * self->num_simulations;
         turn++) {
        const int kind = turn % 2 ? SPOOR_DFE_STRONG : SPOOR_DFE_NEUTRAL;
        const double strength =
            kind == SPOOR_DFE_NEUTRAL
                ? 0
                : SPOOR_DFE_LEAST_STRONG * pow(SPOOR_DFE_MOST_STRONG / SPOOR_DFE_LEAST_STRONG,
                                               spoor_random_uniform(&simulation->random));
        const double s = fmin(strength / (2 * self->size), 1);
        const spoor_simulated_snp snp = {
            site,
            frequency,
            llround(frequency * self->source.contig->panels->num_haplotypes),
            0.5,
            {.s = &s, .count = 1}};
        status = spoor_simulate_snp(&self->source, &snp, simulation, evidence, error);
        add_allele(own, kind, counts[site], evidence);
    }
    return status;
}

static void carry_locus(void *context, const spoor_simulation *simulation, spoor_parcel *parcel)
{
    const dating *self = context;
    spoor_parcel_carry(parcel, &self->loci[simulation->worker], sizeof(locus));
}

static int collect_locus(void *context, spoor_simulation *simulation, spoor_error *error)
{
    const dating *self = context;
    const locus *own = &self->loci[simulation->worker];
    const size_t number = self->alleles[SPOOR_DFE_TRAIT].count;
    bool is_whole = true;
    for (int kind = 0; kind < SPOOR_NUM_DFE_KINDS; kind++) {
        is_whole &= own->counts[kind] > 0;
    }
    for (int kind = 0; is_whole && kind < SPOOR_NUM_DFE_KINDS; kind++) {
        spoor_dated_alleles *all = &self->alleles[kind];
        if (!SPOOR_RESERVE(all->items, all->capacity, all->count + own->counts[kind])) {
            return spoor_no_memory(error);
        }
        for (size_t index = 0; index < own->counts[kind]; index++) {
            all->items[all->count] = own->alleles[kind][index];
            all->items[all->count++].locus = number;
        }
    }
    return SPOOR_OK;
}

int spoor_dfe_add_alleles(const spoor_tree_source *source, const size_t *sites, size_t count,
                          size_t num_simulations, const spoor_log *log,
                          spoor_dated_alleles alleles[SPOOR_NUM_DFE_KINDS], spoor_error *error)
{
    spoor_contig genotypes = *source->contig;
    genotypes.trees = NULL;
    const spoor_demography *history = source->request.history;
    dating self = {
        *source,
        sites,
        SPOOR_MIN(num_simulations, MOST_SIMULATIONS),
        spoor_design_size_of(history, spoor_demography_sampled(history, genotypes.panels->name)),
        calloc((size_t) spoor_parallel_width(), sizeof(locus)),
        alleles};
    self.source.contig = &genotypes;
    self.source.request.num_draws = 0;
    const spoor_replicates run = {count,
                                  source->request.seed ^ spoor_hash_text(genotypes.name),
                                  date_locus,
                                  &self,
                                  .batch_size = 1,
                                  spoor_steps_are_partial(source->steps) ? NULL : collect_locus,
                                  log,
                                  source->steps,
                                  source->number,
                                  carry_locus};
    const int status =
        self.loci == NULL ? spoor_no_memory(error) : spoor_replicates_run(run, error);
    free(self.loci);
    return status;
}
