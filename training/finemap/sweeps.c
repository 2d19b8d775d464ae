#include "sweeps.h"

#include <string.h>

#include "../world.h"
#include "base/numeric.h"

/* In the worlds, two haplotypes differ once in about so many bases. */
static const double usual_unit = 2000;

/* The chance that a cause which varies is not in the data, unless an array leaves it out. */
static const double hidden_share = 0.12;

/* The least 2Ns that a scan finds, where recombination is as frequent as mutation. */
static const double least_findable = 100;

static bool is_array(const world *self)
{
    return self->model.departures.unascertained[0] > 0;
}

/* The detector's worlds, with more of those in which a variant can be singled out: large phased
 * samples of sequences. Frequent recombination is costly to simulate, so it is drawn less. */
static int draw_world(spoor_random *random, world *self, spoor_error *error)
{
    for (;;) {
        const int status = world_draw(random, self, error);
        const double kept = fmin(2 / self->ratio, 1) * (is_array(self) ? 0.5 : 1) *
                            (self->phased ? 1 : 0.45) * (self->counts_only ? 0 : 1);
        if (status != SPOOR_OK || chance(random, kept)) {
            if (chance(random, 0.45)) {
                self->num_individuals = (uint32_t) uniform(random, 120, 257) / self->ploidy;
            }
            self->polarised |= chance(random, 0.4);
            return status;
        }
        spoor_demography_free(&self->model.history);
    }
}

/* Some data are next to flawless, and the networks must know how much those tell. */
static void remove_flaws(spoor_random *random, world *self)
{
    spoor_departures *departures = &self->model.departures;
    const bool is_ideal = chance(random, 0.2) && !is_array(self);
    if (is_ideal || chance(random, 0.15)) {
        departures->errors = (spoor_call_errors){0};
    }
    if (is_ideal) {
        departures->roughness = (spoor_roughness){0};
        self->stretches.hole = 0;
        self->phased = true;
    }
    departures->roughness.size_spread = 0;
}

static int add_sister(spoor_random *random, world *self, spoor_error *error)
{
    spoor_demography *history = &self->model.history;
    const double size = self->size * log_uniform(random, 0.4, 2.5);
    const double split = 2 * self->size * log_uniform(random, 0.015, 0.5);
    spoor_epoch epoch = {split, 0, size, size};
    spoor_ancestor first = {0, 1};
    const uint32_t sister = (uint32_t) history->num_demes;
    const double rate = sometimes(random, 0.3, 0.1, 3) / (4 * self->size);
    const bool added =
        spoor_demography_add_deme(history, (spoor_deme){"sister", NULL, &epoch, 1, &first, 1}) &&
        (rate == 0 ||
         (spoor_demography_add_migration(history, (spoor_migration){0, sister, split, 0, rate}) &&
          spoor_demography_add_migration(history, (spoor_migration){sister, 0, split, 0, rate})));
    return added ? SPOOR_OK : spoor_no_memory(error);
}

static spoor_selection draw_selection(const world *self, spoor_random *random, bool *findable_out)
{
    spoor_selection selection = spoor_scenario_default(NULL, NULL, 0, 1).selection;
    const double widening = fmax(self->ratio / 0.8, 0.15);
    const double least = least_findable * pow(fmax(widening, 0.8), 0.85);
    const bool is_weak = chance(random, 0.15);
    const double strength =
        is_weak ? log_uniform(random, 3, least) : log_uniform(random, least, 7000 * widening);
    const double kind = spoor_random_uniform(random);
    const double wait = 2 * self->size * spoor_random_exponential(random);
    selection.kind = SPOOR_SIM_SWEEP;
    selection.s = fmin(strength / (2 * self->size), 0.5);
    selection.everywhere = chance(random, 0.2);
    if (is_weak || kind < 0.06) {
        selection.final_frequency = uniform(random, 0.04, is_weak ? 0.97 : 0.2);
    } else if (kind < 0.26) {
        selection.end_time = wait * (chance(random, 0.5) ? 0.005 : 0.05);
    } else if (kind < 0.89) {
        selection.final_frequency = uniform(random, 0.2, 0.99);
        selection.end_time = chance(random, 0.9) ? 0 : 0.008 * wait;
    } else {
        selection.initial_frequency = fmin(log_uniform(random, 1, 30) / strength, 0.05);
        selection.final_frequency = chance(random, 0.35) ? 1 : uniform(random, 0.4, 0.97);
        selection.end_time = selection.final_frequency < 1 ? 0 : 0.008 * wait;
    }
    *findable_out = !is_weak && selection.final_frequency >= 0.2;
    return selection;
}

static bool draw_mask(const world *self, int64_t length, spoor_random *random, spoor_mask *mask)
{
    const double bin = (double) self->bin, rate = self->stretches.hole;
    bool added = true;
    for (double start = 1; added && start <= (double) length;) {
        const double end =
            fmin(start + bin * spoor_random_exponential(random) / rate, (double) length);
        added = spoor_mask_add(mask, (int64_t) start, (int64_t) end);
        start = end + 2 + bin * log_uniform(random, 0.5, fmin(0.15 / rate, 40));
    }
    return added;
}

/* What is known of a stretch, and what is true of it. */
typedef struct {
    int64_t length;
    spoor_mask mask;
    spoor_map stated, actual;
    spoor_landscape hidden;
    spoor_arena arena;
} layout;

static bool lay_out(const world *self, spoor_random *random, layout *laid)
{
    const bool is_scaffold = chance(random, 0.17);
    laid->length = (int64_t) (usual_unit * (is_scaffold ? log_uniform(random, 25, 160)
                                                        : log_uniform(random, 160, 1400)));
    const int64_t window = (int64_t) (usual_unit * log_uniform(random, 4, 14));
    const spoor_landscape mapped =
        spoor_landscape_draw(&self->mapped, 1, laid->length, window, random, &laid->arena);
    laid->hidden = spoor_landscape_draw(&self->model.departures.roughness, 1, laid->length, window,
                                        random, &laid->arena);
    const spoor_map even = {.rate = self->ratio * self->model.mutation_rate};
    return !laid->arena.failed && draw_mask(self, laid->length, random, &laid->mask) &&
           spoor_landscape_map(&mapped, &even, 1, false, &laid->stated) &&
           spoor_landscape_map(&laid->hidden, &laid->stated, 1, false, &laid->actual);
}

/* Vary the density of SNPs, and leave out those that an array would, and sometimes the cause. */
static void thin(const world *self, const spoor_landscape *landscape, int64_t cause,
                 spoor_random *random, spoor_contig *contig)
{
    const double most = spoor_landscape_most_diversity(landscape);
    const double *unascertained = self->model.departures.unascertained;
    size_t kept = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_count count = contig->panels[0].counts[site];
        const uint32_t minor = SPOOR_MAX(SPOOR_MIN(count.derived, count.called - count.derived), 1);
        const int64_t position = contig->position[site];
        const double share = position != cause
                                 ? spoor_landscape_at(landscape, position)->mutation / most
                             : is_array(self) ? 0.3
                                              : 1 - hidden_share;
        if (chance(random, share * (1 - unascertained[spoor_spectrum_bin(minor)])) &&
            kept++ != site) {
            spoor_contig_move_site(contig, site, kept - 1);
        }
    }
    contig->num_sites = kept;
}

/* A few SNPs are miscalled in many haplotypes at once, or mutated twice. */
static void spoil_snps(double share, int64_t cause, spoor_random *random, spoor_contig *contig)
{
    const spoor_panel *panel = contig->panels;
    for (size_t site = 0; share > 0 && site < contig->num_sites; site++) {
        const double wrong =
            sometimes(random, contig->position[site] == cause ? 0 : share, 0.02, 0.4);
        for (uint32_t slot = 0; wrong > 0 && slot < panel->num_haplotypes; slot++) {
            spoor_derived_row(panel, site)[slot / 64] ^= (uint64_t) chance(random, wrong)
                                                         << slot % 64;
        }
    }
    spoor_contig_recount(contig);
}

/* A site may have been turned round. Homozygotes tell, whatever became of the phase. */
static bool carriers_are_derived(const simulated_sweep *sweep, size_t site)
{
    const spoor_panel *panel = sweep->contig.panels;
    int agreement = 0;
    for (uint32_t slot = 0; slot < panel->num_haplotypes; slot++) {
        if (panel->missing == NULL || !spoor_bit(spoor_missing_row(panel, site), slot)) {
            const bool is_derived = spoor_bit(spoor_derived_row(panel, site), slot);
            agreement +=
                (is_derived == spoor_bit(sweep->carriers.words, slot)) +
                (is_derived == spoor_bit(sweep->carriers.words, slot ^ (panel->ploidy - 1))) - 1;
        }
    }
    return agreement >= 0;
}

static int spoil(const world *self, layout *laid, const spoor_outcome *outcome,
                 spoor_random *random, simulated_sweep *sweep, spoor_error *error)
{
    spoor_contig *contig = &sweep->contig;
    const spoor_panel *panel = contig->panels;
    bool is_fixed = outcome->carriers > 0;
    if (outcome->site >= 0) {
        memcpy(sweep->carriers.words, spoor_derived_row(panel, (size_t) outcome->site),
               panel->words_per_site * sizeof(uint64_t));
        is_fixed = panel->counts[outcome->site].derived == panel->num_haplotypes;
    }
    thin(self, &laid->hidden, outcome->position, random, contig);
    const spoor_call_errors *errors = &self->model.departures.errors;
    spoil_snps(
        sometimes(random, errors->switch_error + errors->wrong_allele > 0 ? 0.45 : 0, 5e-4, 1e-2),
        outcome->position, random, contig);
    const spoor_degradation degradation = {
        &laid->mask, .errors = *errors, .unphased = !self->phased, .unpolarised = !self->polarised,
        .unpolarised_share = self->unpolarised_share};
    spoor_map_free(&contig->map);
    contig->map = laid->stated;
    laid->stated = (spoor_map){0};
    contig->has_map = self->has_map;
    if (spoor_degrade(&degradation, random, contig, error) || spoor_contig_finish(contig, error)) {
        return error->status;
    }
    const double position = (double) outcome->position;
    const size_t site = spoor_lower_bound(contig->position, contig->num_sites, outcome->position);
    sweep->cause = site < contig->num_sites && contig->position[site] == outcome->position
                       ? (spoor_cause){SPOOR_CAUSE_VARIANT, position, contig, site,
                                       carriers_are_derived(sweep, site)}
                       : (spoor_cause){is_fixed ? SPOOR_CAUSE_FIXED : SPOOR_CAUSE_UNSEEN, position};
    return SPOOR_OK;
}

static int simulate(world *self, layout *laid, spoor_simulator *simulator, spoor_random *random,
                    simulated_sweep *sweep, spoor_error *error)
{
    const bool has_sister = chance(random, 0.22);
    const spoor_sample_set sets[] = {
        {.num_haplotypes = self->num_individuals * self->ploidy},
        {.deme = (uint32_t) self->model.history.num_demes,
         .num_haplotypes = (uint32_t) log_uniform(random, 5, 110) * 2}};
    if (has_sister && add_sister(random, self, error)) {
        return error->status;
    }
    spoor_scenario scenario =
        spoor_scenario_default(&self->model.history, sets, 1 + has_sister, laid->length);
    scenario.engine = SPOOR_ENGINE_SMC;
    scenario.ploidy = self->ploidy;
    scenario.mutation_rate =
        self->model.mutation_rate * spoor_landscape_most_diversity(&laid->hidden);
    scenario.recombination_rate = laid->actual.rate;
    scenario.map = laid->actual.count > 0 ? &laid->actual : NULL;
    scenario.selection = draw_selection(self, random, &sweep->is_findable);
    /* A user's region mostly has its sweep away from the ends, but not always. */
    const double margin = chance(random, 0.25) ? 0 : 0.15;
    scenario.selection.position =
        1 + floor((double) laid->length * uniform(random, margin, 1 - margin));
    sweep->s = scenario.selection.s;
    sweep->mutation_rate = self->model.mutation_rate;
    sweep->width = sweep->s / (self->ratio * self->model.mutation_rate);
    sweep->has_stopped = scenario.selection.final_frequency < 1 && scenario.selection.end_time > 0;
    sweep->is_array = is_array(self);
    spoor_outcome outcome;
    if (spoor_simulate(simulator, &scenario, random, &sweep->contig, &outcome, error)) {
        return error->status;
    }
    sweep->age = outcome.onset_time;
    return outcome.carriers == 0
               ? spoor_fail(error, SPOOR_ERR_UNSUITED, "nobody in the sample has the allele")
               : spoil(self, laid, &outcome, random, sweep, error);
}

int sweep_simulate(spoor_simulator *simulator, spoor_random *random, simulated_sweep *sweep_out,
                   spoor_error *error)
{
    *sweep_out = (simulated_sweep){0};
    world self;
    layout laid = {0};
    int status = draw_world(random, &self, error);
    if (status == SPOOR_OK) {
        remove_flaws(random, &self);
        status = lay_out(&self, random, &laid)
                     ? simulate(&self, &laid, simulator, random, sweep_out, error)
                     : spoor_no_memory(error);
    }
    spoor_mask_free(&laid.mask);
    spoor_map_free(&laid.stated);
    spoor_map_free(&laid.actual);
    spoor_arena_free(&laid.arena);
    spoor_demography_free(&self.model.history);
    return status;
}
