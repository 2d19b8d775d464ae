#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "base/rounding.h"
#include "infer/training/design_parts.h"
#include "run/plan.h"

const char *const spoor_design_prior_names[] = {
    "coefficient", "end-time",    "initial-frequency", "final-frequency",
    "balance-age", "rate-factor", "mispolarised"};

double spoor_design_size_of(const spoor_demography *history, uint32_t deme)
{
    const spoor_sample_set set = {.deme = deme, .time = spoor_deme_end(&history->demes[deme])};
    const spoor_scenario scenario = spoor_scenario_default(history, &set, 1, 1);
    return spoor_scenario_typical_size(&scenario);
}

spoor_study spoor_design_study(const spoor_design *design)
{
    return spoor_study_of(&design->sample.contigs[0], NULL, 1);
}

static uint32_t stated_ploidy(const spoor_design_settings *settings)
{
    return settings->input.haploid      ? 1
           : settings->input.ploidy > 0 ? (uint32_t) settings->input.ploidy
                                        : 2;
}

spoor_study spoor_design_stated_study(const spoor_design_settings *settings)
{
    return (spoor_study){.num_haplotypes = (uint32_t) settings->samples * stated_ploidy(settings),
                         .polarised = !settings->unpolarised,
                         .phased = !settings->unphased};
}

int spoor_design_start(spoor_design *design, const spoor_design_settings *settings,
                       const spoor_steps *steps, const spoor_log *log, spoor_error *error)
{
    *design = (spoor_design){.is_real = settings->input.paths.count > 0,
                             .start_time = NAN,
                             .store = calloc(1, sizeof(*design->store))};
    if (design->store == NULL) {
        return spoor_no_memory(error);
    }
    spoor_input_settings input = settings->input;
    if (!design->is_real) {
        return input.map_paths.count > 0 || input.mask_path != NULL
                   ? spoor_fail(error, SPOOR_ERR_USAGE, "--map and --mask need input to apply to")
                   : SPOOR_OK;
    }
    if (settings->samples > 0 || settings->deme || settings->unphased || settings->unpolarised) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "the input sets the sample, so leave out --samples, --deme, --unphased "
                          "and --unpolarised");
    }
    input.checksums = true;
    const spoor_dataset *data = &design->store->data;
    const int status =
        spoor_dataset_read(&design->store->data, &input, (spoor_runner){steps, log}, error);
    if (status != SPOOR_OK) {
        return status;
    }
    design->inputs = data->inputs;
    if (data->contigs[0].num_panels > 1) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "choose one population with --pop");
    }
    return data->contigs[0].data.kind != SPOOR_CALLS || data->traits.lacks_rare_variants
               ? spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "simulations can only imitate sequence data with genotypes, and the "
                            "input %s",
                            data->contigs[0].data.kind != SPOOR_CALLS
                                ? "has only allele counts"
                                : "lacks rare variants, as arrays do")
               : SPOOR_OK;
}

int spoor_design_state_history(spoor_design *design, const spoor_design_settings *settings,
                               spoor_error *error)
{
    const spoor_demography *stated = settings->biology.demes.content;
    spoor_demography *own = &design->store->history;
    if ((stated != NULL) == !isnan(settings->biology.ne)) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "give a history, by either --demes or --ne, or input to fit one to");
    }
    const int status =
        stated != NULL ? SPOOR_OK : spoor_demography_constant(settings->biology.ne, own, error);
    if (status != SPOOR_OK) {
        return status;
    }
    const spoor_demography *history = stated != NULL ? stated : own;
    int64_t deme = settings->deme != NULL ? spoor_demography_find(history, settings->deme) : -1;
    size_t living = 0;
    for (size_t index = 0; settings->deme == NULL && index < history->num_demes; index++) {
        living += spoor_deme_end(&history->demes[index]) == 0;
        deme = spoor_deme_end(&history->demes[index]) == 0 ? (int64_t) index : deme;
    }
    if (deme < 0 || living > 1) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "name one of the history's demes with --deme");
    }
    design->model.history = *history;
    design->model.deme = (uint32_t) deme;
    design->size = spoor_design_size_of(history, design->model.deme);
    return SPOOR_OK;
}

static int make_blank(spoor_design *design, int64_t length, const spoor_study *study,
                      uint32_t ploidy, spoor_error *error)
{
    spoor_contig *blank = &design->store->blank;
    const spoor_sample_set set = {.num_haplotypes = study->num_haplotypes};
    spoor_scenario scenario = spoor_scenario_default(NULL, &set, 1, length);
    scenario.ploidy = ploidy;
    scenario.recombination_rate = design->model.recombination_factor;
    int status = spoor_scenario_start_contig(&scenario, SPOOR_HAPLOTYPES, blank, error);
    status = status ? status : spoor_contig_reserve(blank, 1, error);
    if (status == SPOOR_OK) {
        blank->polarised = study->polarised;
        blank->panels[0].phased = study->phased;
    }
    return status ? status : spoor_contig_finish(blank, error);
}

int spoor_design_lay_sample(spoor_design *design, int64_t window, const spoor_study *study,
                            uint32_t ploidy, spoor_error *error)
{
    struct spoor_design_store *store = design->store;
    int status = SPOOR_OK;
    if (design->is_real) {
        design->sample = (spoor_sample){
            spoor_dataset_view(&store->data, &(spoor_contrast){.width = 1}, window, &store->arena),
            store->data.num_contigs, window};
    } else {
        design->sample = (spoor_sample){&store->blank, 1, window};
        status =
            make_blank(design, window * (int64_t) (2 * design->flanks + 1), study, ploidy, error);
    }
    if (status == SPOOR_OK &&
        (store->arena.failed || !spoor_sample_measure(&design->sample, &store->arena))) {
        status = spoor_no_memory(error);
    }
    const double stated = design->sample.recombination_rate;
    design->model.recombination_factor =
        stated > 0 ? design->model.recombination_factor / stated : 1;
    return status;
}

static double recombination_rate_of(const spoor_design *design)
{
    return design->sample.recombination_rate * design->model.recombination_factor;
}

int spoor_design_set_priors(spoor_design *design, const spoor_design_settings *settings,
                            spoor_error *error)
{
    static const double bounds[SPOOR_NUM_DESIGN_PRIORS][2] = {
        {1e-9, 10}, {0, 1e12}, {1e-9, 0.99}, {0.01, 1}, {1, 1e12}, {0.001, 1000}, {0, 0.5}};
    const double morgans = recombination_rate_of(design) * (double) design->sample.window;
    /* The weakest sweep has s of 5 times a window's recombination, so that its footprint is about a
     * window wide, and Ns of 25 or more, so that it outruns drift. */
    const double weakest = fmin(fmax(5 * morgans, 25 / design->size), 0.1);
    char usual[SPOOR_NUM_DESIGN_PRIORS][64] = {
        "", "", "uniform:0.01:0.1", "uniform:0.3:0.9", "", "loguniform:0.67:1.5", "uniform:0:0.02"};
    snprintf(usual[SPOOR_DESIGN_S], sizeof(*usual), "loguniform:%.2g:%.2g", weakest,
             fmin(fmax(20 * weakest, 1000 / design->size), 1));
    snprintf(usual[SPOOR_DESIGN_END_TIME], sizeof(*usual), "uniform:0:%.0f",
             ceil(design->size / 5));
    snprintf(usual[SPOOR_DESIGN_BALANCE_AGE], sizeof(*usual), "loguniform:%.2g:%.2g",
             20 * design->size, 200 * design->size);
    int status = SPOOR_OK;
    for (size_t prior = 0; status == SPOOR_OK && prior < SPOOR_NUM_DESIGN_PRIORS; prior++) {
        const char *text = settings->priors[prior]      ? settings->priors[prior]
                           : design->prior_texts[prior] ? design->prior_texts[prior]
                                                        : usual[prior];
        design->prior_texts[prior] = spoor_arena_copy_text(&design->store->arena, text);
        char option[32];
        snprintf(option, sizeof(option), "--%s", spoor_design_prior_names[prior]);
        status = spoor_prior_parse(text, option, bounds[prior][0], bounds[prior][1],
                                   &design->priors[prior], error);
    }
    if (status == SPOOR_OK && settings->start_time != NULL &&
        (settings->priors[SPOOR_DESIGN_END_TIME] != NULL ||
         !spoor_parse_real(settings->start_time, &design->start_time) || design->start_time < 1 ||
         design->start_time > bounds[SPOOR_DESIGN_END_TIME][1])) {
        status =
            spoor_fail(error, SPOOR_ERR_USAGE,
                       "--start-time takes from 1 to 1e12 generations, in place of --end-time");
    }
    design->start_time = settings->priors[SPOOR_DESIGN_END_TIME] ? NAN : design->start_time;
    return design->store->arena.failed ? spoor_no_memory(error) : status;
}

/* 4Nr of 40, as 100 kb has in humans, but 4Nu from 8 to 200, and narrow enough for a whole row to
 * fit on a contig. */
static int64_t usual_window(const spoor_design *design, double recombination_rate)
{
    const double theta = 4 * design->size * design->model.mutation_rate;
    const double wanted =
        SPOOR_CLAMP(10 / (design->size * recombination_rate), 8 / theta, 200 / theta);
    double window = spoor_round_to_125(SPOOR_CLAMP(wanted, 10, 1e7));
    double longest = design->is_real ? 0 : INFINITY;
    for (size_t index = 0; design->is_real && index < design->sample.num_contigs; index++) {
        const int64_t *before = design->sample.bases_before + index;
        longest = fmax(longest, (double) (before[1] - before[0]));
    }
    while (window > 10 && window * (double) (2 * design->flanks + 1) > 1.01 * longest) {
        window = spoor_round_to_125(window / 2);
    }
    return (int64_t) window;
}

static void compare_with_data(const spoor_history_fit *fit, const spoor_log *log)
{
    const double density = fit->simulated.snp_density / fit->observed.snp_density;
    const size_t median = SPOOR_NUM_QUANTILES / 2;
    spoor_log_note(log,
                   "history: %s; simulations have %.2f times the data's SNPs and %.2f times "
                   "their diversity",
                   fit->description, density,
                   fit->simulated.diversity[median] / fit->observed.diversity[median]);
    if (fit->misfit != NULL || fabs(log2(density)) > 0.5) {
        spoor_log_note(log,
                       "warning: the simulations do not reproduce the data's %s, so what is "
                       "learned from them may not hold",
                       fit->misfit != NULL ? fit->misfit : "density of SNPs");
    }
}

static int fit_history(spoor_design *design, const spoor_design_settings *settings, uint64_t seed,
                       const spoor_steps *steps, const spoor_log *log, spoor_error *error)
{
    spoor_history_fit *fit = &design->store->fit;
    const spoor_sample *sample = &design->sample;
    int status = spoor_design_lay_sample(design, design->store->data.window, NULL, 0, error);
    const bool knows = design->store->data.knows_recombination;
    if (status == SPOOR_OK) {
        status = spoor_fit_history(
            sample, &(spoor_fit_settings){&settings->biology, knows, seed, log, .steps = steps},
            fit, error);
    }
    if (status == SPOOR_OK) {
        compare_with_data(fit, log);
        design->model = fit->unstructured;
        /* The fit tunes the rate to LD, which a sweep distorts; what the user stated stands. */
        if (knows && (settings->biology.demes.content != NULL || !isnan(settings->biology.ne))) {
            design->model.recombination_factor = 1;
        }
        design->model.recombination_factor *= sample->recombination_rate;
        design->size = spoor_design_size_of(&design->model.history, design->model.deme);
        const bool differs = fit->model.history.num_demes > design->model.history.num_demes;
        design->structured = differs ? &fit->model : NULL;
    }
    return status;
}

int spoor_design_open(spoor_design *design, const spoor_design_settings *settings, uint64_t seed,
                      const spoor_steps *steps, const spoor_log *log, spoor_error *error)
{
    int status = spoor_design_start(design, settings, steps, log, error);
    design->flanks = settings->flanks < 0 ? SPOOR_USUAL_FLANKS : (size_t) settings->flanks;
    design->assumed_rate = spoor_biology_assumed_rate(&settings->biology);
    if (status == SPOOR_OK && design->is_real) {
        status = fit_history(design, settings, seed, steps, log, error);
    } else if (status == SPOOR_OK) {
        const double rate = settings->input.recombination_rate;
        design->model.mutation_rate = spoor_biology_mutation_rate(&settings->biology);
        design->model.recombination_factor = isnan(rate) ? SPOOR_USUAL_RATE : rate;
        status = settings->samples > 0 && design->model.mutation_rate > 0
                     ? spoor_design_state_history(design, settings, error)
                     : spoor_fail(error, SPOOR_ERR_USAGE,
                                  "give input to imitate, or else --samples, a history (--demes or "
                                  "--ne) and a mutation rate above 0");
    }
    if (status != SPOOR_OK) {
        return status;
    }
    const spoor_study study = spoor_design_stated_study(settings);
    const int64_t window = settings->window > 0
                               ? settings->window
                               : usual_window(design, design->model.recombination_factor);
    status = spoor_design_lay_sample(design, window, &study, stated_ploidy(settings), error);
    status = status ? status : spoor_design_set_priors(design, settings, error);
    if (status == SPOOR_OK) {
        const double scale = 4 * design->size * (double) window;
        spoor_log_note(log,
                       "N is about %.0f; a window of %" PRId64 " bp has 4Nu %.3g and 4Nr %.3g; "
                       "s is %s",
                       design->size, window, scale * design->model.mutation_rate,
                       scale * recombination_rate_of(design), design->prior_texts[SPOOR_DESIGN_S]);
    }
    if (status == SPOOR_OK && design->assumed_rate > 0) {
        spoor_log_note(log, "%s", spoor_say_assumed("the simulations", design->assumed_rate).text);
    }
    return status;
}

void spoor_design_free(spoor_design *design)
{
    struct spoor_design_store *store = design->store;
    if (store != NULL) {
        if (design->is_real) {
            spoor_dataset_free(&store->data);
        }
        spoor_history_fit_free(&store->fit);
        spoor_demography_free(&store->history);
        spoor_contig_free(&store->blank);
        spoor_arena_free(&store->arena);
        free(store);
    }
    *design = (spoor_design){0};
}
