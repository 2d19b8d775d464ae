#include "contigs.h"

#include "base/numeric.h"
#include "sim/paralogue.h"

/* Past this many times s in Morgans, over 95% of lineages escape a sweep. Among demes it is
 * farther, since a sweep that starts in one brings its whole ancestry along. */
static const double sweep_reach = 0.35, reach_among_demes = 1;

enum {
    LEAST_REACH = 5, /* In bins. */
    BALANCED_REACH = 16,
    MOST_PARALOGUES = 8
};

typedef struct {
    const world *world;
    spoor_random *random;
    spoor_contig template; /* It has no sites. */
    spoor_landscape hidden, mapped;
    spoor_interval paralogues[MOST_PARALOGUES];
    size_t num_paralogues;
    spoor_arena arena;
} layout;

/* Move on to the next stretch of a flaw, which may hang over the contig's ends. Start from {0}. */
static bool next_stretch(const layout *self, double rate, double least_bins, double most_bins,
                         spoor_interval *stretch)
{
    const double bin = (double) self->world->bin;
    const double from = stretch->start == stretch->end ? -most_bins * bin : (double) stretch->end;
    const double start = from + bin * spoor_random_exponential(self->random) / rate;
    if (!(start < (double) self->template.end)) {
        return false;
    }
    stretch->start = (int64_t) start;
    stretch->end =
        stretch->start + (int64_t) (bin * log_uniform(self->random, least_bins, most_bins));
    return true;
}

/* Multiply the rates in a stretch by factors: evenly, or by a ramp that rises to one end. */
static void scale_rates(const layout *self, const spoor_landscape *landscape,
                        spoor_interval stretch, spoor_local_rates factors, int ramp)
{
    for (int64_t base = SPOOR_MAX(stretch.start, 1);
         base <= SPOOR_MIN(stretch.end, self->template.end); base += landscape->step) {
        const float along = (float) (base - stretch.start) / (float) (stretch.end - stretch.start);
        const float depth = ramp == 0 ? 1 : ramp > 0 ? along : 1 - along;
        spoor_local_rates *rates = spoor_landscape_at(landscape, base);
        rates->recombination *= factors.recombination;
        rates->mutation *= 1 + (factors.mutation - 1) * depth;
        rates->size *= factors.size;
    }
}

static void spoil_landscape(layout *self)
{
    const stretch_rates *rates = &self->world->stretches;
    spoor_random *random = self->random;
    const spoor_landscape *known =
        self->world->has_map && chance(random, 0.95) ? &self->mapped : &self->hidden;
    for (spoor_interval at = {0}; next_stretch(self, rates->cold, 15, 300, &at);) {
        scale_rates(self, known, at,
                    (spoor_local_rates){(float) log_uniform(random, 0.02, 0.25), 1, 1}, 0);
    }
    for (spoor_interval at = {0}; next_stretch(self, rates->centromere, 50, 400, &at);) {
        scale_rates(self, known, at,
                    (spoor_local_rates){(float) log_uniform(random, 0.01, 0.2), 1, 1}, 0);
        scale_rates(self, &self->hidden, at,
                    (spoor_local_rates){1, (float) log_uniform(random, 0.01, 0.5), 1},
                    (int) spoor_random_below(random, 3) - 1);
    }
    for (spoor_interval at = {0}; next_stretch(self, rates->dropout, 2, 90, &at);) {
        const float kept = (float) (chance(random, 0.6) ? uniform(random, 0.1, 0.6)
                                                        : log_uniform(random, 0.005, 0.15));
        /* Filters take some common SNPs first, as a smaller size would. */
        const float bias = chance(random, 0.12) ? sqrtf(kept) : 1;
        scale_rates(self, &self->hidden, at, (spoor_local_rates){1 / bias, kept / bias, bias}, 0);
    }
    for (spoor_interval at = {0}; self->num_paralogues < MOST_PARALOGUES &&
                                  next_stretch(self, rates->paralogue, 0.3, 12, &at);) {
        scale_rates(self, &self->hidden, at, (spoor_local_rates){1, 3, 1}, 0);
        self->paralogues[self->num_paralogues++] = at;
    }
    if (chance(random, self->world->small_share)) {
        scale_rates(self, &self->hidden, (spoor_interval){1, self->template.end},
                    (spoor_local_rates){(float) uniform(random, 0.5, 1), 1,
                                        (float) uniform(random, 0.4, 0.9)},
                    0);
    }
}

static bool draw_mask(layout *self)
{
    spoor_mask *callable = &self->template.callable;
    int64_t start = 1;
    bool added = true;
    for (spoor_interval at = {0};
         added && next_stretch(self, self->world->stretches.hole, 0.5,
                               fmin(0.15 / self->world->stretches.hole, 300), &at);) {
        added = at.start <= start || spoor_mask_add(callable, start, at.start - 1);
        start = SPOOR_MAX(start, at.end + 1);
    }
    const int64_t end = self->template.end;
    return added && (start > end || spoor_mask_add(callable, start, end)) &&
           (callable->count > 0 || spoor_mask_add(callable, 1, end));
}

static int lay_out(layout *self, size_t num_bins, spoor_error *error)
{
    const world *where = self->world;
    spoor_contig *template = &self->template;
    if (spoor_contig_init(template, "1", where->counts_only ? 0 : SPOOR_HAPLOTYPES, error) ||
        spoor_contig_add_panel(template, NULL, where->num_individuals, where->ploidy, NULL,
                               error)) {
        return error->status;
    }
    template->end = (int64_t) num_bins * where->bin;
    template->panels[0].phased = where->phased;
    template->polarised = where->polarised;
    template->data.kind = where->counts_only ? SPOOR_ALLELE_COUNTS : SPOOR_CALLS;
    template->has_map = where->has_map;
    const int64_t window = (int64_t) ((double) where->bin * log_uniform(self->random, 1.2, 4));
    self->hidden = spoor_landscape_draw(&where->model.departures.roughness, 1, template->end,
                                        window, self->random, &self->arena);
    self->mapped =
        spoor_landscape_draw(&where->mapped, 1, template->end, window, self->random, &self->arena);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    spoil_landscape(self);
    const spoor_map even = {.rate = where->ratio * where->model.mutation_rate};
    return draw_mask(self) && spoor_landscape_map(&self->mapped, &even, 1, false, &template->map)
               ? spoor_contig_finish(template, error)
               : spoor_no_memory(error);
}

static void spoil_calls(const layout *self, spoor_contig *contig)
{
    const spoor_panel *panel = &contig->panels[0];
    for (size_t index = 0; panel->ploidy == 2 && index < self->num_paralogues; index++) {
        spoor_collapse_paralogue(contig, self->paralogues[index], uniform(self->random, 0.2, 0.8),
                                 self->random);
    }
    for (int pair = 0; panel->phased && pair < self->world->relatives; pair++) {
        const size_t from = spoor_random_below(self->random, panel->num_haplotypes);
        const uint32_t to = (uint32_t) spoor_random_below(self->random, panel->num_haplotypes);
        for (size_t site = 0; site < contig->num_sites; site++) {
            uint64_t *row = spoor_derived_row(panel, site);
            spoor_set_allele(row, spoor_missing_row(panel, site), to, spoor_bit(row, from));
        }
    }
    spoor_contig_recount(contig);
}

static bool find_reach(const layout *self, const spoor_selection *selection, int64_t site,
                       world_contig *result)
{
    spoor_map map = {0};
    const bool mapped = spoor_landscape_map(&self->hidden, &self->template.map, 1, true, &map);
    const double per_s = self->world->model.history.num_demes > 1 ? reach_among_demes : sweep_reach;
    const double reach = selection->kind == SPOOR_SIM_SWEEP ? per_s * selection->s : 0;
    const double morgans = spoor_map_morgans(&map, (double) site);
    const int64_t least = (reach > 0 ? LEAST_REACH : BALANCED_REACH) * self->world->bin;
    result->linked_start =
        SPOOR_MIN((int64_t) spoor_map_position(&map, morgans - reach), site - least);
    result->linked_end =
        SPOOR_MAX((int64_t) spoor_map_position(&map, morgans + reach), site + least);
    spoor_map_free(&map);
    return mapped;
}

static int simulate(layout *self, const spoor_selection *selection, spoor_simulator *simulator,
                    world_contig *result, spoor_error *error)
{
    const world *where = self->world;
    spoor_random *random = self->random;
    const double margin = chance(random, 0.25) ? 0.01 : 0.3;
    const int64_t end = self->template.end;
    const spoor_stretch stretch = {0, 1, end,
                                   (int64_t) ((double) end * uniform(random, margin, 1 - margin))};
    const spoor_sample sample = {&self->template, 1, .unpolarised_share = where->unpolarised_share,
                                 .substitution_rate = where->substitution_rate};
    if (selection != NULL && selection->kind == SPOOR_SIM_BALANCING && chance(random, 0.4)) {
        /* Several linked sites under balance, as in the MHC, act like one amid few crossovers. */
        const int64_t side = (int64_t) ((double) where->bin * log_uniform(random, 1, 12));
        scale_rates(self, &self->hidden,
                    (spoor_interval){stretch.focus - side, stretch.focus + side},
                    (spoor_local_rates){(float) log_uniform(random, 0.01, 0.3), 1, 1}, 0);
    }
    spoor_neutral_model model = where->model;
    spoor_demography inverted = {0};
    int status = SPOOR_OK;
    if (selection == NULL && chance(random, where->inverted_share)) {
        const double share = uniform(random, 0.12, 0.5);
        status = world_with_inversion(where, share, random, &inverted, error);
        model.history = inverted;
        model.recombination_factor = 1 - 2 * share * (1 - share);
    }
    status = status ? status
                    : spoor_simulate_matched_over(&self->hidden, &model, &sample, stretch,
                                                  selection, simulator, random, &result->contig,
                                                  &result->outcome, error);
    spoor_demography_free(&inverted);
    if (status == SPOOR_OK && !where->counts_only) {
        spoil_calls(self, &result->contig);
    }
    return status || selection == NULL || find_reach(self, selection, stretch.focus, result)
               ? status
               : spoor_no_memory(error);
}

int world_simulate(const world *self, size_t num_bins, const spoor_selection *selection,
                   spoor_simulator *simulator, spoor_random *random, world_contig *result_out,
                   spoor_error *error)
{
    *result_out = (world_contig){.linked_start = 1};
    layout laid = {self, random};
    int status = lay_out(&laid, num_bins, error);
    status = status ? status : simulate(&laid, selection, simulator, result_out, error);
    spoor_contig_free(&laid.template);
    spoor_arena_free(&laid.arena);
    return status;
}
