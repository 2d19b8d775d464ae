#include "sim/simulator.h"

#include <stdlib.h>

#include "sim/allele/allele.h"
#include "sim/exact/exact.h"
#include "sim/selected_site.h"
#include "sim/smc/smc.h"

/* SMC' ignores the allele where a lineage would change background this often before it coalesces
 * (which leaves an effect on diversity of 0.5%) and is this many times s Morgans away. */
#define FORGOTTEN_SWITCHES 25
#define FORGOTTEN_DISTANCE 5

struct spoor_simulator {
    spoor_replicate replicate;
    spoor_outcome outcome;
    spoor_flows flows;
    spoor_timeline neutral, selected;
    spoor_allele allele;
    bool *carriers;
    size_t carrier_capacity;
    spoor_exact exact;
    spoor_smc smc;
    spoor_trees trees;
    spoor_migrants migrants;
};

spoor_simulator *spoor_simulator_create(void)
{
    return calloc(1, sizeof(spoor_simulator));
}

void spoor_simulator_free(spoor_simulator *simulator)
{
    if (simulator == NULL) {
        return;
    }
    free(simulator->replicate.exact_positions);
    spoor_flows_free(&simulator->flows);
    spoor_timeline_free(&simulator->neutral);
    spoor_timeline_free(&simulator->selected);
    spoor_allele_free(&simulator->allele);
    free(simulator->carriers);
    spoor_exact_free(&simulator->exact);
    spoor_smc_free(&simulator->smc);
    spoor_trees_free(&simulator->trees);
    spoor_migrants_free(&simulator->migrants);
    free(simulator);
}

spoor_trees *spoor_simulator_trees(spoor_simulator *simulator)
{
    return &simulator->trees;
}

static void start_trees(const spoor_scenario *scenario, spoor_trees *trees)
{
    spoor_trees_clear(trees);
    for (size_t index = 0; index < scenario->num_sample_sets; index++) {
        const spoor_sample_set *set = &scenario->samples[index];
        for (uint32_t member = 0; member < set->num_haplotypes; member++) {
            spoor_trees_add_sample(trees, set->time, SPOOR_NONE,
                                   (int32_t) (trees->num_samples / scenario->ploidy));
        }
    }
}

/* Where a base begins in the trees. Their length is the last position, so the last base lies just
 * short of it, and rounds to it. */
static double tree_coordinate(const spoor_scenario *scenario, double base)
{
    const double position = (double) scenario->start + base;
    return position == (double) scenario->end ? position - 0.25
                                              : fmin(position, (double) scenario->end);
}

static int finish_trees(const spoor_replicate *replicate, spoor_error *error)
{
    const spoor_scenario *scenario = replicate->scenario;
    spoor_trees *trees = replicate->trees;
    trees->length = scenario->continuous ? replicate->chromosome.length : (double) scenario->end;
    trees->contig_name = spoor_arena_copy_text(&trees->arena, scenario->name);
    for (size_t index = 0; !scenario->continuous && index < trees->num_edges; index++) {
        spoor_edge *edge = &trees->edges[index];
        const bool from_zero = edge->left == 0 && scenario->start == 1;
        edge->left = from_zero ? 0 : tree_coordinate(scenario, edge->left);
        edge->right = tree_coordinate(scenario, edge->right);
    }
    for (size_t site = 0; site < trees->num_sites; site++) {
        trees->sites[site].position = tree_coordinate(scenario, trees->sites[site].position);
    }
    if (trees->failed) {
        return spoor_no_memory(error);
    }
    const int status = spoor_trees_adopt_panels(trees, replicate->contig, NULL, error);
    return status == SPOOR_OK ? spoor_trees_finish(trees, error) : status;
}

static bool draw_carriers(spoor_simulator *self, const spoor_trajectory *trajectory)
{
    spoor_replicate *replicate = &self->replicate;
    const spoor_scenario *scenario = replicate->scenario;
    if (!SPOOR_RESERVE(self->carriers, self->carrier_capacity,
                       spoor_scenario_num_haplotypes(scenario))) {
        return false;
    }
    bool *carries = self->carriers;
    for (size_t index = 0; index < scenario->num_sample_sets; index++) {
        const spoor_sample_set *set = &scenario->samples[index];
        const double frequency = spoor_trajectory_at(trajectory, set->time)[set->deme];
        const bool is_counted = index == 0 && scenario->selection.carriers >= 0;
        for (uint32_t left = set->num_haplotypes; left > 0; left--) {
            const double chance =
                is_counted ? (double) (scenario->selection.carriers - self->outcome.carriers) / left
                           : frequency;
            *carries = spoor_random_uniform(replicate->random) < chance;
            self->outcome.carriers += *carries++;
        }
    }
    replicate->carriers = self->carriers;
    return true;
}

/* Draw the allele and split the timeline by it. */
static int draw_allele(spoor_simulator *self, const spoor_selection *selection, spoor_error *error)
{
    spoor_outcome *outcome = &self->outcome;
    outcome->trajectory = selection->trajectory;
    if (selection->kind != SPOOR_SIM_TRAJECTORY) {
        const int status = spoor_allele_draw(&self->allele, &self->neutral, selection,
                                             self->replicate.random, error);
        if (status != SPOOR_OK) {
            return status;
        }
        outcome->trajectory = &self->allele.trajectory;
    }
    const bool drawn = selection->kind != SPOOR_SIM_TRAJECTORY;
    outcome->origin_time = spoor_trajectory_origin(outcome->trajectory);
    outcome->onset_time = drawn ? self->allele.onset_time : outcome->origin_time;
    outcome->fixation_time = drawn ? self->allele.fixation_time : NAN;
    self->selected.gain_rate = selection->mutation_rate;
    self->selected.loss_rate =
        selection->kind == SPOOR_SIM_BALANCING ? selection->mutation_rate : 0;
    return spoor_timeline_select(&self->selected, &self->neutral, outcome->trajectory,
                                 outcome->onset_time)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

static int prepare_selection(spoor_simulator *self, spoor_error *error)
{
    const spoor_scenario *scenario = self->replicate.scenario;
    const spoor_selection *selection = &scenario->selection;
    spoor_outcome *outcome = &self->outcome;
    outcome->position = spoor_scenario_selected_base(scenario);
    self->replicate.site = (double) (outcome->position - scenario->start);
    const int status = draw_allele(self, selection, error);
    if (status != SPOOR_OK) {
        return status;
    }
    const double last = spoor_deme_end(&scenario->demography->demes[selection->deme]);
    outcome->final_frequency = spoor_trajectory_at(outcome->trajectory, last)[selection->deme];
    return draw_carriers(self, outcome->trajectory) ? SPOOR_OK : spoor_no_memory(error);
}

/* How far from the selected site, in Morgans, its allele can matter. */
static double selection_reach(const spoor_simulator *self)
{
    const spoor_scenario *scenario = self->replicate.scenario;
    const spoor_timeline *timeline = &self->selected;
    const double generations = 2 * spoor_scenario_typical_size(scenario);
    double switches = 0;
    for (size_t row = 0; timeline->time[row] < generations; row++) {
        const double share = spoor_timeline_share(timeline, row, scenario->selection.deme);
        switches += share * (1 - share) *
                    (fmin(timeline->time[row + 1], generations) - timeline->time[row]);
    }
    const bool ancient = scenario->selection.kind == SPOOR_SIM_BALANCING &&
                         scenario->selection.start_time > 5 * generations;
    const double swept = ancient ? 0 : FORGOTTEN_DISTANCE * fabs(scenario->selection.s);
    return scenario->selection.kind == SPOOR_SIM_TRAJECTORY
               ? INFINITY
               : fmax(FORGOTTEN_SWITCHES / switches, swept);
}

/* One sweep at a time: the wait for the next begins at the origin of the last. */
static int run_recurrent_sweeps(spoor_simulator *self, spoor_error *error)
{
    spoor_replicate *replicate = &self->replicate;
    spoor_selection sweep = replicate->scenario->selection;
    double from = 0;
    double to = 0;
    spoor_scenario_sweep_range(replicate->scenario, &from, &to);
    const spoor_outcome neutral = self->outcome;
    uint32_t count = 0;
    for (double time = 0;; count++) {
        sweep.end_time =
            time + spoor_random_exponential(replicate->random) / (sweep.sweep_rate * (to - from));
        if (!spoor_exact_run(&self->exact, &self->neutral, sweep.end_time)) {
            break;
        }
        replicate->site = floor(from + (to - from) * spoor_random_uniform(replicate->random)) -
                          (double) replicate->scenario->start;
        const int status = draw_allele(self, &sweep, error);
        if (status != SPOOR_OK) {
            return status;
        }
        time = fmax(self->selected.onset, self->selected.origin + 1);
        spoor_exact_run(&self->exact, &self->selected, time);
    }
    self->outcome = neutral;
    self->outcome.num_sweeps = count;
    return SPOOR_OK;
}

static int run_engine(spoor_simulator *self, spoor_error *error)
{
    spoor_replicate *replicate = &self->replicate;
    const spoor_timeline *selected = replicate->carriers != NULL ? &self->selected : NULL;
    replicate->origins = 0;
    if (replicate->trees != NULL) {
        start_trees(replicate->scenario, replicate->trees);
    }
    if (replicate->migrants != NULL) {
        spoor_migrants_clear(replicate->migrants);
    }
    if (spoor_scenario_engine(replicate->scenario) == SPOOR_ENGINE_SMC &&
        replicate->scenario->conversion_rate == 0) {
        spoor_smc_run(&self->smc, replicate, &self->neutral, selected,
                      selected != NULL ? selection_reach(self) : 0);
        return SPOOR_OK;
    }
    int status = SPOOR_OK;
    spoor_exact_start_samples(&self->exact, replicate);
    if (replicate->scenario->selection.kind == SPOOR_SIM_RECURRENT) {
        status = run_recurrent_sweeps(self, error);
    } else {
        spoor_exact_run(&self->exact, selected != NULL ? selected : &self->neutral, INFINITY);
    }
    spoor_exact_add_sites(&self->exact);
    return status;
}

/* A fixed number of sites needs the area of the genealogy beforehand, so that is drawn twice. */
static int run_with_mutations(spoor_simulator *self, spoor_error *error)
{
    spoor_replicate *replicate = &self->replicate;
    const spoor_scenario *scenario = replicate->scenario;
    const spoor_random stream = spoor_random_stream(spoor_random_bits(replicate->random), 0);
    if (scenario->num_sites > 0) {
        const spoor_random before = *replicate->random;
        spoor_clock_start(&replicate->clock, stream, 0, 0, 0);
        const int status = run_engine(self, error);
        if (status != SPOOR_OK) {
            return status;
        }
        *replicate->random = before;
    }
    spoor_clock_start(&replicate->clock, stream, scenario->mutation_rate, scenario->num_sites,
                      replicate->clock.covered);
    return run_engine(self, error);
}

static void finish_selection(spoor_simulator *self)
{
    spoor_replicate *replicate = &self->replicate;
    spoor_outcome *outcome = &self->outcome;
    if (outcome->carriers == 0 || replicate->failed || replicate->site < 0 ||
        replicate->site >= replicate->chromosome.length) {
        return;
    }
    /* A site whose genealogy ends among the carriers had one origin. */
    outcome->origins = SPOOR_MAX(replicate->origins, 1);
    if (!replicate->scenario->selection.hidden &&
        outcome->carriers < spoor_scenario_num_haplotypes(replicate->scenario)) {
        outcome->site = spoor_add_selected_site(replicate);
    }
}

static int simulate(spoor_simulator *self, spoor_error *error)
{
    spoor_replicate *replicate = &self->replicate;
    const spoor_scenario *scenario = replicate->scenario;
    spoor_contig *contig = replicate->contig;
    if (!spoor_flows_build(&self->flows, scenario->demography) ||
        !spoor_timeline_build(&self->neutral, &self->flows)) {
        return spoor_no_memory(error);
    }
    const bool has_allele = scenario->selection.kind != SPOOR_SIM_NEUTRAL &&
                            scenario->selection.kind != SPOOR_SIM_RECURRENT;
    if ((has_allele && prepare_selection(self, error)) || run_with_mutations(self, error)) {
        return error->status;
    }
    finish_selection(self);
    if (replicate->migrants != NULL && self->migrants.count == SPOOR_MOST_MIGRANT_TRACTS) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "a replicate has more than %d true tracts; make it shorter",
                          SPOOR_MOST_MIGRANT_TRACTS);
    }
    if (replicate->failed || (replicate->migrants != NULL && self->migrants.failed)) {
        return spoor_no_memory(error);
    }
    if (replicate->migrants != NULL) {
        spoor_migrants_finish(replicate->migrants);
        self->outcome.migrants = replicate->migrants;
    }
    if ((replicate->trees != NULL && finish_trees(replicate, error)) ||
        spoor_contig_finish(contig, error)) {
        return error->status;
    }
    if (contig->holds & SPOOR_HAPLOTYPES) {
        spoor_contig_recount(contig);
    }
    self->outcome.area = replicate->clock.covered;
    contig->trees = self->outcome.trees = replicate->trees;
    self->outcome.exact_positions = scenario->continuous ? replicate->exact_positions : NULL;
    return SPOOR_OK;
}

int spoor_simulate(spoor_simulator *simulator, const spoor_scenario *scenario, spoor_random *random,
                   spoor_contig *contig_out, spoor_outcome *outcome_out, spoor_error *error)
{
    spoor_contig contig = {0};
    const unsigned holds = contig_out != NULL ? scenario->holds | SPOOR_HAPLOTYPES : 0;
    int status = spoor_scenario_check(scenario, error);
    if (status == SPOOR_OK) {
        status = spoor_scenario_start_contig(scenario, holds, &contig, error);
    }
    simulator->outcome = spoor_neutral_outcome();
    if (status == SPOOR_OK) {
        simulator->replicate = (spoor_replicate){
            .scenario = scenario,
            .random = random,
            .chromosome = spoor_chromosome_make(&contig.map, (double) scenario->start,
                                                scenario->end - scenario->start + 1),
            .contig = &contig,
            .trees = scenario->keeps_trees ? &simulator->trees : NULL,
            .migrants = scenario->keeps_migrants ? &simulator->migrants : NULL,
            .exact_positions = simulator->replicate.exact_positions,
            .position_capacity = simulator->replicate.position_capacity,
        };
        status = simulate(simulator, error);
    }
    if (status != SPOOR_OK || contig_out == NULL) {
        spoor_contig_free(&contig);
    }
    if (contig_out != NULL) {
        *contig_out = contig;
    }
    if (outcome_out != NULL) {
        *outcome_out = simulator->outcome;
    }
    return status;
}
