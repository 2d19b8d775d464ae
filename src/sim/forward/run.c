#include "sim/forward/run.h"

#include <stdlib.h>

#include "base/parallel.h"

enum {
    USUAL_BURN_IN = 10, /* Times N. */
    /* A sweep is given up after so many early losses, or so many whole runs that end wrongly. */
    MOST_LOSSES = 1000000,
    MOST_MISSES = 1000,
};

static bool has_sweep(const spoor_scenario *scenario)
{
    return scenario->selection.kind == SPOOR_SIM_SWEEP;
}

static bool is_fixed_by_end(const spoor_selection *sweep)
{
    return isnan(sweep->start_time);
}

static double oldest_sample(const spoor_scenario *scenario)
{
    double time = 0;
    for (size_t set = 0; set < scenario->num_sample_sets; set++) {
        time = fmax(time, scenario->samples[set].time);
    }
    return time;
}

double spoor_forward_oldest_event(const spoor_forward_model *model, const spoor_scenario *scenario)
{
    return fmax(fmax(oldest_sample(scenario), spoor_oldest_change(scenario->demography)),
                model->trait.rate > 0 ? model->trait.shift_time : 0);
}

static bool has_selfing(const spoor_forward_model *model, const spoor_demography *demography)
{
    bool found = false;
    for (const spoor_deme *deme = demography->demes;
         deme < demography->demes + demography->num_demes; deme++) {
        for (size_t epoch = 0; epoch < deme->num_epochs; epoch++) {
            found |= deme->epochs[epoch].selfing_rate > 0;
        }
    }
    return isnan(model->selfing) ? found : model->selfing > 0;
}

double spoor_forward_start(const spoor_forward_model *model, const spoor_scenario *scenario)
{
    const spoor_demography *demography = scenario->demography;
    const spoor_selection *sweep = &scenario->selection;
    const double sweep_time = !has_sweep(scenario)     ? 0
                              : is_fixed_by_end(sweep) ? sweep->end_time
                                                       : sweep->start_time;
    /* Before a lone sweep, all is neutral and the coalescent serves. */
    if (has_sweep(scenario) && model->effects.rate + model->trait.rate == 0 &&
        !has_selfing(model, demography) && isnan(model->burn_in)) {
        return fmax(sweep_time, oldest_sample(scenario));
    }
    double founders = 0;
    for (const spoor_deme *deme = demography->demes;
         deme < demography->demes + demography->num_demes; deme++) {
        founders += isinf(spoor_deme_start(deme)) ? deme->epochs[0].start_size : 0;
    }
    return fmax(sweep_time, spoor_forward_oldest_event(model, scenario)) +
           (isnan(model->burn_in) ? USUAL_BURN_IN * founders : model->burn_in);
}

static bool record_trait(spoor_forward_run *run)
{
    const spoor_population *population = &run->population;
    const spoor_load *haplotypes = population->pool.haplotypes.items;
    const uint32_t *genomes = population->genomes.items;
    const double count = (double) population->genomes.count / 2;
    double sum = 0;
    double squares = 0;
    for (size_t genome = 0; genome < population->genomes.count; genome += 2) {
        const double value =
            haplotypes[genomes[genome] / 2].trait + haplotypes[genomes[genome + 1] / 2].trait;
        sum += value;
        squares += value * value;
    }
    const spoor_trait_record record = {population->pedigree.generation,
                                       spoor_breeder_optimum(&run->breeder, population->step),
                                       population->pool.store.fixed_trait + sum / count,
                                       fmax(squares - sum * sum / count, 0) / count};
    return SPOOR_ARRAY_PUSH(run->trait, record);
}

static int advance(spoor_forward_run *run, int64_t step, spoor_error *error)
{
    if (spoor_check_cancelled(error)) {
        return error->status;
    }
    const int status = spoor_population_breed(&run->population, &run->breeder, step, error);
    return status != SPOOR_OK || run->breeder.model->trait.rate == 0 || record_trait(run)
               ? status
               : spoor_no_memory(error);
}

static int advance_to(spoor_forward_run *run, int64_t step, spoor_error *error)
{
    const int64_t first = run->population.step;
    int status = SPOOR_OK;
    while (status == SPOOR_OK && run->population.step > step) {
        status = advance(run, run->population.step - 1, error);
        spoor_log_progress(run->breeder.model->log, "generations",
                           (size_t) (first - run->population.step), (size_t) (first - step));
    }
    return status;
}

/* The deme in which the allele is favoured now. */
static uint32_t home_of_sweep(const spoor_forward_run *run)
{
    const spoor_scenario *scenario = run->breeder.scenario;
    return spoor_demography_ancestor_at(scenario->demography, scenario->selection.deme,
                                        (double) run->population.step *
                                            run->breeder.calendar.length);
}

static int introduce_allele(spoor_forward_run *run, spoor_error *error)
{
    spoor_population *population = &run->population;
    spoor_pedigree *pedigree = &population->pedigree;
    const uint32_t *first = population->first_of_deme.items + home_of_sweep(run);
    if (first[1] == first[0]) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "the selected deme does not exist when the sweep starts");
    }
    const uint32_t genome =
        2 * first[0] +
        (uint32_t) spoor_random_below(run->breeder.random, 2 * (uint64_t) (first[1] - first[0]));
    const spoor_origin origin = {run->breeder.sweep_base, pedigree->generation,
                                 (int32_t) (pedigree->num_samples + genome),
                                 (float) run->breeder.scenario->selection.s, .is_sweep = true};
    population->genomes.items[genome] |= SPOOR_SWEEP_BIT;
    run->origin = run->onset = pedigree->generation;
    run->fixation = NAN;
    run->trajectory->count = 0;
    /* The pedigree has just been simplified, so the genome has a node. */
    return SPOOR_ARRAY_PUSH(pedigree->tables.origins, origin) &&
                   spoor_trajectory_add(run->trajectory, run->origin - 1)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

/* Add the allele's frequencies to its trajectory. *frequency_out is that in its own deme, if that
 * exists, or -1 if the allele is lost from all. */
static int follow_allele(spoor_forward_run *run, double *frequency_out, spoor_error *error)
{
    const spoor_population *population = &run->population;
    const uint32_t *first = population->first_of_deme.items;
    double *row = spoor_trajectory_add(run->trajectory, population->pedigree.generation);
    if (row == NULL) {
        return spoor_no_memory(error);
    }
    bool survives = false;
    for (size_t deme = 0; deme < run->trajectory->num_demes; deme++) {
        uint32_t copies = 0;
        for (size_t genome = 2 * (size_t) first[deme]; genome < 2 * (size_t) first[deme + 1];
             genome++) {
            copies += population->genomes.items[genome] & SPOOR_SWEEP_BIT;
        }
        row[deme] = copies == 0 ? 0 : copies / (2.0 * (first[deme + 1] - first[deme]));
        survives |= copies > 0;
    }
    const uint32_t home = home_of_sweep(run);
    *frequency_out = !survives ? -1 : first[home + 1] > first[home] ? row[home] : *frequency_out;
    if (*frequency_out < 1 || isnan(run->fixation)) {
        run->fixation = *frequency_out < 1 ? NAN : (double) population->pedigree.generation;
    }
    return SPOOR_OK;
}

/* Hold the calendar still until the allele is lost or has reached `goal`. */
static int wait_for(spoor_forward_run *run, double goal, double *frequency, spoor_error *error)
{
    int status = SPOOR_OK;
    while (status == SPOOR_OK && *frequency >= 0 && *frequency < goal) {
        status = advance(run, run->population.step, error);
        status = status == SPOOR_OK ? follow_allele(run, frequency, error) : status;
    }
    return status;
}

static int attempt_sweep(spoor_forward_run *run, double *frequency, spoor_error *error)
{
    const spoor_selection *sweep = &run->breeder.scenario->selection;
    int status = introduce_allele(run, error);
    status = status == SPOOR_OK ? follow_allele(run, frequency, error) : status;
    run->breeder.sweep_acts = !is_fixed_by_end(sweep);
    if (is_fixed_by_end(sweep)) {
        status =
            status == SPOOR_OK ? wait_for(run, sweep->initial_frequency, frequency, error) : status;
        run->onset = run->population.pedigree.generation;
        run->breeder.sweep_acts = true;
        status =
            status == SPOOR_OK ? wait_for(run, sweep->final_frequency, frequency, error) : status;
        run->breeder.sweep_acts = sweep->final_frequency == 1;
    }
    while (status == SPOOR_OK && *frequency >= 0 && run->population.step > 0) {
        status = advance(run, run->population.step - 1, error);
        status = status == SPOOR_OK ? follow_allele(run, frequency, error) : status;
    }
    return status;
}

static int run_sweep(spoor_forward_run *run, spoor_error *error)
{
    const spoor_selection *sweep = &run->breeder.scenario->selection;
    const size_t num_trait_records = run->trait.count;
    spoor_pedigree_simplify(&run->population.pedigree, false);
    int status = spoor_population_copy(&run->checkpoint, &run->population, error);
    for (int losses = 0, misses = 0;
         status == SPOOR_OK && losses < MOST_LOSSES && misses < MOST_MISSES;) {
        double frequency = 0;
        status = attempt_sweep(run, &frequency, error);
        if (status != SPOOR_OK ||
            (frequency > 0 && (is_fixed_by_end(sweep) || (frequency >= sweep->least_frequency &&
                                                          frequency <= sweep->final_frequency)))) {
            return status;
        }
        losses += frequency < 0;
        misses += frequency >= 0;
        run->trait.count = num_trait_records;
        status = spoor_population_copy(&run->population, &run->checkpoint, error);
    }
    return status != SPOOR_OK
               ? status
               : spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "the allele hardly ever ends at the frequency asked for; "
                            "change s, the start time or the range of frequencies");
}

int spoor_forward_run_to_present(spoor_forward_run *run, spoor_error *error)
{
    const spoor_breeder *breeder = &run->breeder;
    const spoor_scenario *scenario = breeder->scenario;
    const spoor_selection *sweep = &scenario->selection;
    /* Samples are offspring, so the founders are a step older than the oldest. */
    const int64_t start =
        spoor_breeder_step(breeder, spoor_forward_start(breeder->model, scenario)) + 1;
    int status = spoor_population_found(&run->population, breeder, start, error);
    if (status != SPOOR_OK || !has_sweep(scenario)) {
        return status == SPOOR_OK ? advance_to(run, 0, error) : status;
    }
    const int64_t step = is_fixed_by_end(sweep) ? spoor_breeder_step(breeder, sweep->end_time) + 1
                                                : spoor_breeder_step(breeder, sweep->start_time);
    status = advance_to(run, SPOOR_MAX(step, 1), error);
    return status == SPOOR_OK ? run_sweep(run, error) : status;
}

void spoor_forward_run_free(spoor_forward_run *run)
{
    spoor_breeder_free(&run->breeder);
    spoor_population_free(&run->population);
    spoor_population_free(&run->checkpoint);
    free(run->trait.items);
}
