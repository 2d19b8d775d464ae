#include "pipeline/strength/rehearsal.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "model/demography.h"
#include "sim/simulator.h"
#include "trees/strength/fit.h"

enum {
    SNPS_EITHER_SIDE = 400,
    LEAST_BINS = 120,
};

/* A quarter of the bins that single generations take. */
#define COARSENESS (M_PI / 4)

/* Surroundings are rounded to steps of these sizes in their logarithm, or the logit. */
#define FREQUENCY_STEP 0.5
#define LENGTH_STEP 0.35
#define RATE_STEP 0.5
#define CALLABLE_STEP 0.2

/* True local rates differ from the stated ones, by up to this in their logarithm. */
#define RATE_DOUBT 0.4

/* The likelihood bends over about this much of s times the haplotypes in the population, or times
 * the generations in view. */
#define UNIT_BY_SIZE 10
#define UNIT_BY_TIME 2

static double rounded(double value, double step, double origin)
{
    return origin * exp(step * rint(log(value / origin) / step));
}

int64_t spoor_rehearsal_reach(const spoor_contig *contig)
{
    double snps = 1;
    for (size_t site = 0; site < contig->num_sites; site++) {
        snps += spoor_segregates(contig->panels[0].counts[site]);
    }
    const double bases = (double) spoor_mask_bases(&contig->callable, contig->start, contig->end);
    return (int64_t) rounded(SNPS_EITHER_SIDE * bases / snps, LENGTH_STEP, 1000);
}

static spoor_surroundings surroundings_of(const spoor_tree_supply *supply, size_t site)
{
    const spoor_contig *contig = supply->contig;
    const int64_t position = contig->position[site];
    const int64_t start = SPOOR_MAX(position - supply->reach, contig->start);
    const int64_t end = SPOOR_MIN(position + supply->reach, contig->end);
    const double length = (double) (end - start + 1);
    const double callable = (double) spoor_mask_bases(&contig->callable, start, end) / length;
    const double rate = (spoor_map_morgans(&contig->map, (double) end) -
                         spoor_map_morgans(&contig->map, (double) start)) /
                        length;
    const spoor_count count = contig->panels[0].counts[site];
    const double odds =
        rounded((double) count.derived / (count.called - count.derived), FREQUENCY_STEP, 1);
    const double haplotypes = contig->panels[0].num_haplotypes;
    const double mutation_rate = spoor_biology_mutation_rate(&supply->request.settings->biology);
    const double least = length / 8 + 1;
    return (spoor_surroundings){
        haplotypes,
        SPOOR_CLAMP(rint(haplotypes * odds / (1 + odds)), 2, haplotypes - 1),
        rint(rounded(fmax((double) (position - start), least), LENGTH_STEP, 1000)),
        rint(rounded(fmax((double) (end - position), least), LENGTH_STEP, 1000)),
        mutation_rate * rounded(callable, CALLABLE_STEP, 1),
        rounded(fmax(rate, mutation_rate / 100), RATE_STEP, mutation_rate)};
}

const spoor_yardstick *spoor_rehearsed(const spoor_rehearsals *rehearsals,
                                       const spoor_tree_supply *supply, size_t site)
{
    const spoor_surroundings wanted = surroundings_of(supply, site);
    for (size_t index = 0; index < rehearsals->count; index++) {
        const spoor_surroundings *made = &rehearsals->made[index].surroundings;
        if (made->haplotypes == wanted.haplotypes && made->carriers == wanted.carriers &&
            made->left == wanted.left && made->right == wanted.right &&
            made->mutation_rate == wanted.mutation_rate &&
            made->recombination_rate == wanted.recombination_rate) {
            return &rehearsals->made[index].yardstick;
        }
    }
    return NULL;
}

int spoor_rehearsals_start(spoor_rehearsals *rehearsals, spoor_chain_plan plan, spoor_error *error)
{
    if (rehearsals->unit > 0) {
        return SPOOR_OK;
    }
    const double size = spoor_chain_typical_size(&plan);
    const double unit = fmax(UNIT_BY_SIZE / size, UNIT_BY_TIME / (double) plan.cutoff);
    rehearsals->unit = fmin(unit, rehearsals->most_s / 10);
    plan.num_bins =
        (size_t) SPOOR_CLAMP(COARSENESS * sqrt(size), LEAST_BINS, SPOOR_MOST_FREQUENCIES);
    plan.single_steps = false;
    return spoor_chain_lay(&rehearsals->chain, &plan, error);
}

int spoor_raw_strength(const spoor_rehearsals *rehearsals, const spoor_allele_evidence *evidence,
                       double *raw_out, spoor_error *error)
{
    spoor_allele_evidence sampled = *evidence;
    sampled.frequency = 0;
    spoor_likelihood likelihood;
    spoor_strength_fit fit = {NAN};
    int status =
        spoor_likelihood_start(&likelihood, &rehearsals->chain, &sampled, SPOOR_POOLED, error);
    status = status ? status
                    : spoor_strength_find(&likelihood, (spoor_fit_plan){rehearsals->most_s}, &fit,
                                          error);
    *raw_out = isfinite(fit.log_lr) ? fit.best.s[0] : NAN;
    spoor_likelihood_free(&likelihood);
    return status;
}

typedef struct {
    const spoor_rehearsals *all;
    const spoor_rehearsal *rehearsal;
    const spoor_tree_supply *real;
    spoor_arg_settings inference;
    spoor_simulator **simulators; /* By worker. */
    double *raw;
} stage;

typedef struct {
    spoor_contig contig;
    size_t site;
    spoor_allele_evidence evidence;
} trial;

static int take_tree(void *context, size_t index, size_t offset, const spoor_local_tree *tree,
                     spoor_error *error)
{
    (void) index;
    (void) offset;
    trial *self = context;
    return spoor_add_site_tree(&self->evidence, &self->contig, self->site, tree, error);
}

static double draw_factor(double reach, spoor_random *random)
{
    return exp(reach * (2 * spoor_random_uniform(random) - 1));
}

static int run_trial(void *context, size_t index, int worker, spoor_error *error)
{
    const stage *self = context;
    const spoor_surroundings *like = &self->rehearsal->surroundings;
    const spoor_demography *history = self->real->request.history;
    const char *name = self->real->contig->panels->name;
    const spoor_sample_set sample = {name, spoor_demography_sampled(history, name),
                                     (uint32_t) like->haplotypes};
    spoor_scenario scenario =
        spoor_scenario_default(history, &sample, 1, (int64_t) (like->left + like->right));
    spoor_random random =
        spoor_random_stream(self->real->request.seed + (uint64_t) like->carriers, index);
    scenario.ploidy = 1;
    scenario.mutation_rate = like->mutation_rate * draw_factor(RATE_DOUBT, &random);
    scenario.recombination_rate = like->recombination_rate * draw_factor(RATE_DOUBT, &random);
    spoor_selection *selection = &scenario.selection;
    selection->kind = SPOOR_SIM_SWEEP;
    selection->s =
        spoor_yardstick_trial(&self->rehearsal->yardstick, index, self->all->num_simulations);
    selection->dominance = self->all->chain.dominance;
    selection->deme = sample.deme;
    selection->position = like->left;
    selection->final_frequency = like->carriers / like->haplotypes;
    selection->carriers = (int64_t) like->carriers;

    trial run = {0};
    spoor_outcome outcome;
    self->raw[index] = NAN;
    int status =
        spoor_simulate(self->simulators[worker], &scenario, &random, &run.contig, &outcome, error);
    if (status == SPOOR_OK && outcome.site >= 0) {
        run.site = (size_t) outcome.site;
        run.contig.map.rate = like->recombination_rate;
        spoor_map_interpolate(&run.contig.map, run.contig.position, run.contig.num_sites,
                              run.contig.genetic);
        const spoor_tree_supply supply = {
            &run.contig,           {&self->inference, spoor_random_bits(&random), history},
            self->real->num_draws, scenario.end,
            .take = take_tree,     .context = &run};
        status = spoor_supply_trees(&supply, &run.site, 1, error);
        status = status ? status
                        : spoor_raw_strength(self->all, &run.evidence, &self->raw[index], error);
    }
    spoor_allele_evidence_free(&run.evidence);
    spoor_contig_free(&run.contig);
    return status;
}

int spoor_rehearse(spoor_rehearsals *rehearsals, const spoor_tree_supply *supply, size_t site,
                   spoor_error *error)
{
    if (spoor_rehearsed(rehearsals, supply, site) != NULL) {
        return SPOOR_OK;
    }
    spoor_rehearsal made = {surroundings_of(supply, site), {rehearsals->unit, rehearsals->most_s}};
    const size_t count = rehearsals->num_simulations;
    const size_t width = (size_t) spoor_parallel_width();
    spoor_arena arena = {0};
    stage self = {rehearsals,
                  &made,
                  supply,
                  *supply->request.settings,
                  SPOOR_NEW(&arena, spoor_simulator *, width),
                  SPOOR_NEW(&arena, double, count)};
    self.inference.biology.mutation_rate = made.surroundings.mutation_rate;
    bool ready = !arena.failed &&
                 SPOOR_RESERVE(rehearsals->made, rehearsals->capacity, rehearsals->count + 1);
    for (size_t worker = 0; ready && worker < width; worker++) {
        self.simulators[worker] = spoor_simulator_create();
        ready = self.simulators[worker] != NULL;
    }
    int status =
        ready ? spoor_parallel_for(count, run_trial, &self, error) : spoor_no_memory(error);
    if (status == SPOOR_OK) {
        spoor_yardstick_mark(&made.yardstick, self.raw, count);
        rehearsals->made[rehearsals->count++] = made;
    } else {
        status = spoor_fail_within(error, "calibrating s by simulation");
    }
    for (size_t worker = 0; self.simulators != NULL && worker < width; worker++) {
        spoor_simulator_free(self.simulators[worker]);
    }
    spoor_arena_free(&arena);
    return status;
}

void spoor_rehearsals_free(spoor_rehearsals *rehearsals)
{
    spoor_chain_free(&rehearsals->chain);
    free(rehearsals->made);
    *rehearsals = (spoor_rehearsals){rehearsals->num_simulations, rehearsals->most_s};
}
