#include "infer/strength/estimate.h"

#include <gsl/gsl_cdf.h>

#include "base/numeric.h"
#include "infer/strength/targets.h"

#define FIELD(name) offsetof(spoor_strength_settings, name)

/* An importance sample has collapsed if it rests on fewer trees than this, or than this share.
 * With so few, one tree's chance ratio decides the mean. */
#define ENOUGH_TREES 5
#define ENOUGH_SHARE 0.75

enum {
    LEAST_SIMULATIONS = 40 /* Which gives the test ten neutral ones. */
};

const spoor_option spoor_strength_options[] = {
    {"cutoff", SPOOR_OPTION_INTEGER, FIELD(cutoff), "GENERATIONS", "2000", "How far back to look",
     .low = 2, .high = SPOOR_MOST_CUTOFF},
    {"epochs", SPOOR_OPTION_LIST, FIELD(breaks), "GENERATIONS", NULL,
     "Times at which s may change; each epoch gets a row"},
    {"dominance", SPOOR_OPTION_REAL, FIELD(dominance), "H", "0.5", "Fitnesses are 1, 1+hs and 1+s",
     .low = 0, .high = 1},
    {"max-s", SPOOR_OPTION_REAL, FIELD(most_s), "S", "0.5", "Search from -S to S", .low = 1e-4,
     .high = 0.9},
    {"frequency-bins", SPOOR_OPTION_INTEGER, FIELD(num_bins), "N", NULL,
     "Size of the grid, with steps of one generation (default: to suit the population's size)",
     .low = 20, .high = SPOOR_MOST_FREQUENCIES},
    {"draws", SPOOR_OPTION_INTEGER, FIELD(num_draws), "N", "0",
     "Genealogies to draw from genotypes; 0 for the best estimate", .low = 0,
     .high = SPOOR_ARG_MOST_DRAWS},
    {"simulations", SPOOR_OPTION_INTEGER, FIELD(num_simulations), "N", "200",
     "Simulations that calibrate the answer from genotypes, for each kind of SNP; 0 for the raw "
     "fit to inferred trees",
     .low = 0, .high = 1e6},
    {0},
};

/* The times that part the epochs. */
static int read_breaks(const spoor_strength_settings *settings, double *breaks_out,
                       spoor_error *error)
{
    const spoor_strings typed = settings->breaks;
    if (typed.count >= SPOOR_MOST_EPOCHS) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--epochs takes at most %d times",
                          SPOOR_MOST_EPOCHS - 1);
    }
    for (size_t index = 0; index < typed.count; index++) {
        double time = 0;
        const bool is_number = spoor_parse_real(typed.items[index], &time);
        breaks_out[index] = time = rint(time);
        if (!is_number || time <= (index == 0 ? 0 : breaks_out[index - 1]) ||
            time >= (double) settings->cutoff - 1) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "--epochs takes rising times between 0 and the --cutoff, not '%s'",
                              typed.items[index]);
        }
    }
    return SPOOR_OK;
}

int spoor_strength_check(const spoor_strength_settings *settings, spoor_error *error)
{
    double breaks[SPOOR_MOST_EPOCHS];
    return settings->num_simulations > 0 && settings->num_simulations < LEAST_SIMULATIONS
               ? spoor_fail(error, SPOOR_ERR_USAGE, "--simulations takes 0, or %d or more",
                            LEAST_SIMULATIONS)
               : read_breaks(settings, breaks, error);
}

/* Haplotypes in the population. NULL if memory ran out. */
static double *sizes_by_generation(const spoor_demography *history, const char *population,
                                   size_t count, spoor_arena *arena)
{
    const uint32_t sampled = spoor_demography_sampled(history, population);
    double *sizes = SPOOR_NEW(arena, double, count);
    for (size_t generation = 0; sizes != NULL && generation < count; generation++) {
        sizes[generation] =
            2 * fmax(spoor_size_behind(history, sampled, (double) generation + 0.5), 1);
    }
    return sizes;
}

int spoor_strength_model_lay(spoor_strength_model *model, const spoor_demography *history,
                             const char *population, spoor_error *error)
{
    const spoor_strength_settings *settings = model->settings;
    spoor_arena arena = {0};
    double breaks[SPOOR_MOST_EPOCHS];
    const size_t cutoff = (size_t) settings->cutoff;
    const spoor_chain_plan plan = {sizes_by_generation(history, population, cutoff, &arena),
                                   cutoff,
                                   (size_t) settings->num_bins,
                                   settings->num_bins > 0,
                                   settings->dominance,
                                   breaks,
                                   settings->breaks.count + 1};
    spoor_chain_free(&model->chain);
    int status = arena.failed ? spoor_no_memory(error) : read_breaks(settings, breaks, error);
    status = status ? status : spoor_chain_lay(&model->chain, &plan, error);
    if (status == SPOOR_OK && model->calibrated) {
        status = spoor_bootstrap_start(&model->bootstrap, plan, (size_t) settings->num_simulations,
                                       settings->most_s, error);
    }
    spoor_arena_free(&arena);
    return status;
}

/* The networks know of one additive s and a modern sample, and need enough of it. */
static bool suits_haplotypes(const spoor_strength_settings *settings,
                             const spoor_tree_source *source)
{
    const spoor_contig *contig = source->contig;
    const spoor_panel *panel = contig->panels;
    bool is_modern = true;
    for (size_t slot = 0; source->request.ages != NULL && slot < panel->num_haplotypes; slot++) {
        is_modern &= source->request.ages[slot] == 0;
    }
    size_t snps = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        snps += spoor_segregates(panel->counts[site]);
    }
    return is_modern && settings->breaks.count == 0 && settings->dominance == 0.5 &&
           panel->num_haplotypes >= SPOOR_LEAST_HAPLOTYPES &&
           snps >= (size_t) 2 * SPOOR_LEAST_MARKERS;
}

int spoor_strength_model_prepare(spoor_strength_model *model, spoor_tree_source *source,
                                 const size_t *sites, size_t count, const spoor_log *log,
                                 spoor_error *error)
{
    const spoor_strength_settings *settings = model->settings;
    const spoor_contig *contig = source->contig;
    model->source = source;
    model->inferred = !spoor_tree_source_is_true(source);
    model->calibrated = contig->trees == NULL && settings->num_simulations > 0;
    model->by_haplotypes = model->calibrated && suits_haplotypes(settings, source);
    model->rates = spoor_rates_of(contig, source->request.settings->biology.mutation_rate,
                                  source->knows_recombination);
    source->request.num_draws = (size_t) settings->num_draws;
    source->reach = model->calibrated ? spoor_usual_reach(contig) : 0;
    int status = spoor_tree_source_admit(contig, error);
    status = status ? status
                    : spoor_strength_model_lay(model, source->request.history, contig->panels->name,
                                               error);
    return status || !model->calibrated
               ? status
               : spoor_bootstrap_run(&model->bootstrap, source,
                                     model->by_haplotypes ? &model->rates : NULL, sites, count, log,
                                     error);
}

void spoor_strength_model_free(spoor_strength_model *model)
{
    spoor_chain_free(&model->chain);
    spoor_bootstrap_free(&model->bootstrap);
}

double spoor_level_deviates(double level)
{
    return gsl_cdf_ugaussian_Qinv((1 - level) / 2);
}

static const char *find_doubt(const spoor_strength_model *model, const spoor_strength_fit *fit,
                              size_t num_trees)
{
    if (!isfinite(fit->log_lr)) {
        return "impossible";
    }
    if (fit->effective_trees < fmin(ENOUGH_TREES, ENOUGH_SHARE * (double) num_trees)) {
        return "collapsed";
    }
    if (model->inferred && !model->calibrated) {
        return "uncalibrated";
    }
    for (size_t epoch = 0; epoch < model->chain.num_epochs; epoch++) {
        if (fabs(fit->best.s[epoch]) >= model->settings->most_s) {
            return "at_bound";
        }
    }
    return NULL;
}

/* With intervals at `level`, unless that is 0. */
static int fit_evidence(const spoor_strength_model *model, const spoor_allele_evidence *evidence,
                        double level, spoor_likelihood *likelihood, spoor_strength_fit *fit_out,
                        spoor_error *error)
{
    const double deviates = spoor_level_deviates(level);
    const spoor_fit_plan plan = {model->settings->most_s, deviates * deviates / 2};
    return spoor_likelihood_start(likelihood, &model->chain, evidence,
                                  model->inferred ? SPOOR_POOLED : SPOOR_IMPORTANCE, error)
               ? error->status
               : spoor_strength_find(likelihood, plan, fit_out, error);
}

static double neutral_chance(const spoor_strength_model *model, const spoor_strength_fit *fit)
{
    return isfinite(fit->log_lr)
               ? gsl_cdf_chisq_Q(2 * fit->log_lr, (double) model->chain.num_epochs)
               : NAN;
}

/* What both intervals allow or, if that is nothing, what either does. */
static spoor_s_interval reconcile(spoor_s_interval one, spoor_s_interval other)
{
    const bool agree = one.low <= other.high && other.low <= one.high;
    const double low = (agree ? fmax : fmin)(one.low, other.low);
    const double high = (agree ? fmin : fmax)(one.high, other.high);
    const double share =
        pow(one.high - one.low, 2) / (pow(one.high - one.low, 2) + pow(other.high - other.low, 2));
    return (spoor_s_interval){SPOOR_CLAMP(one.s + share * (other.s - one.s), low, high), low, high};
}

/* The interval reaches 0 unless the test rules that out. */
static int read_haplotypes(const spoor_strength_model *model, size_t site, double level,
                           spoor_strength_estimate *estimate, spoor_s_interval *interval_out,
                           spoor_error *error)
{
    spoor_sweep_strength strength;
    const spoor_contig *contig = model->source->contig;
    const int status =
        spoor_snp_strength(contig, site, !spoor_segregates(contig->panels[0].counts[site]),
                           &model->rates, &strength, error);
    *interval_out = (spoor_s_interval){NAN};
    if (status != SPOOR_OK) {
        return status == SPOOR_ERR_UNSUITED ? SPOOR_OK : status;
    }
    if (spoor_bootstrap_test(&model->bootstrap, model->source, &model->rates, site,
                             &estimate->p_value, error)) {
        return error->status;
    }
    const spoor_estimate s = spoor_log_mixture_estimate(&strength.s, level);
    const double most = model->settings->most_s;
    *interval_out = (spoor_s_interval){fmin(s.median, most),
                                       estimate->p_value <= 1 - level ? fmin(s.low, most) : 0,
                                       fmin(s.high, most)};
    return SPOOR_OK;
}

static int read_trees(const spoor_strength_model *model, size_t site, double level,
                      spoor_strength_estimate *estimate, spoor_s_interval *intervals_out,
                      spoor_error *error)
{
    spoor_raw_estimate steady, by_epoch[SPOOR_MOST_EPOCHS];
    if (spoor_bootstrap_measure(&model->bootstrap, model->source, site, &estimate->evidence,
                                &steady, by_epoch, error)) {
        return error->status;
    }
    estimate->p_value = spoor_calibration_curve_p_value(steady.curve, steady.raw);
    for (size_t epoch = 0; epoch < model->chain.num_epochs; epoch++) {
        const spoor_raw_estimate *trees = &by_epoch[epoch];
        intervals_out[epoch] = spoor_calibration_curve_invert(trees->curve, trees->raw, level);
    }
    return SPOOR_OK;
}

/* Modern and ancient genotypes see the same drift, so they are not independent. Each is allowed
 * half of the risk of error, which holds however they are related. */
static int calibrate(const spoor_strength_model *model, size_t site,
                     spoor_strength_estimate *estimate, spoor_error *error)
{
    const bool has_calls = estimate->calls.num_calls > 0;
    const double level = has_calls ? (1 + model->level) / 2 : model->level;
    spoor_s_interval intervals[SPOOR_MOST_EPOCHS] = {{0}};
    spoor_strength_fit ancient = {NAN};
    if ((model->by_haplotypes ? read_haplotypes : read_trees)(model, site, level, estimate,
                                                              intervals, error) ||
        (has_calls &&
         fit_evidence(model, &estimate->calls, level, &estimate->of_calls, &ancient, error))) {
        return error->status;
    }
    if (has_calls) {
        estimate->p_value = fmin(2 * fmin(estimate->p_value, neutral_chance(model, &ancient)), 1);
    }
    spoor_strength_fit *fit = &estimate->fit;
    for (size_t epoch = 0; epoch < model->chain.num_epochs; epoch++) {
        fit->log_lr = isnan(intervals[epoch].s) ? NAN : fit->log_lr;
        if (isfinite(ancient.log_lr)) {
            intervals[epoch] =
                reconcile(intervals[epoch],
                          (spoor_s_interval){ancient.best.s[epoch], ancient.ends[epoch][0].s[epoch],
                                             ancient.ends[epoch][1].s[epoch]});
        }
        fit->best.s[epoch] = intervals[epoch].s;
    }
    for (size_t epoch = 0; epoch < model->chain.num_epochs; epoch++) {
        fit->ends[epoch][0] = fit->ends[epoch][1] = fit->best;
        fit->ends[epoch][0].s[epoch] = intervals[epoch].low;
        fit->ends[epoch][1].s[epoch] = intervals[epoch].high;
    }
    return SPOOR_OK;
}

/* The curves of inferred trees come from alleles that still vary. */
const char *spoor_strength_obstacle(const spoor_strength_model *model,
                                    const spoor_allele_evidence *evidence, size_t site)
{
    if (model->source == NULL) {
        return NULL;
    }
    const bool needs_curve = model->calibrated && !model->by_haplotypes;
    return needs_curve && !spoor_segregates(model->source->contig->panels[0].counts[site])
               ? SPOOR_STATUS_FIXED
           : spoor_carriers_form_clade(evidence) ? NULL
                                                 : SPOOR_STATUS_MISFIT;
}

int spoor_estimate_strength(const spoor_strength_model *model,
                            const spoor_allele_evidence *evidence, size_t site,
                            spoor_strength_estimate *estimate_out, spoor_error *error)
{
    spoor_strength_estimate *estimate = estimate_out;
    *estimate = (spoor_strength_estimate){*evidence, .calls = *evidence};
    estimate->calls.num_trees = 0;
    if (model->calibrated && evidence->frequency == 0 && spoor_segregates(evidence->count)) {
        /* Trees that are too old for the calibrated s would drag a free frequency upwards. */
        estimate->evidence.frequency = (double) evidence->count.derived / evidence->count.called;
    }
    if (fit_evidence(model, &estimate->evidence, model->calibrated ? 0 : model->level,
                     &estimate->likelihood, &estimate->fit, error)) {
        return error->status;
    }
    estimate->p_value = neutral_chance(model, &estimate->fit);
    if (model->calibrated && isfinite(estimate->fit.log_lr) &&
        calibrate(model, site, estimate, error)) {
        return error->status;
    }
    estimate->doubt = find_doubt(model, &estimate->fit, evidence->num_trees);
    return SPOOR_OK;
}

/* Under calibration the curve is the one that the table implies: normal on each side of s, and as
 * far below its top at the interval's ends as the level says. */
static double implied_support(const spoor_strength_model *model, const spoor_strength_fit *fit,
                              size_t epoch, double s)
{
    const double best = fit->best.s[epoch], end = fit->ends[epoch][s > best].s[epoch];
    const bool is_logarithmic = model->by_haplotypes && end > 0 && best > 0;
    const double share = s == best        ? 0
                         : is_logarithmic ? log(s / best) / log(end / best)
                                          : (s - best) / (end - best);
    return isfinite(share) ? -pow(share * spoor_level_deviates(model->level), 2) / 2 : NAN;
}

/* Along the line through the ends of the epoch's interval, which is close to the profile. */
void spoor_strength_profile(const spoor_strength_model *model, spoor_strength_estimate *estimate,
                            size_t epoch, size_t count, double *s_out, double *support_out)
{
    const spoor_strength_fit *fit = &estimate->fit;
    const double most_s = model->settings->most_s;
    for (size_t point = 0; point < count; point++) {
        const double place = 2.5 * (double) point / (double) (count - 1) - 1.25;
        spoor_coefficients at = fit->best;
        for (size_t other = 0; other < model->chain.num_epochs; other++) {
            at.s[other] += fabs(place) * (fit->ends[epoch][place > 0].s[other] - at.s[other]);
            at.s[other] = SPOOR_CLAMP(at.s[other], -most_s, most_s);
        }
        s_out[point] = at.s[epoch];
        support_out[point] = model->calibrated ? implied_support(model, fit, epoch, at.s[epoch])
                                               : spoor_likelihood_at(&estimate->likelihood, &at);
    }
}

/* Inferred trees are too old for the calibrated s, so the allele then follows s alone, and any
 * ancient genotypes. */
int spoor_strength_trajectory(const spoor_strength_model *model, spoor_strength_estimate *estimate,
                              spoor_frequency_posterior *posterior, spoor_error *error)
{
    spoor_allele_evidence without_trees = estimate->evidence;
    without_trees.num_trees = 0;
    spoor_likelihood own = {0};
    int status = model->calibrated ? spoor_likelihood_start(&own, &model->chain, &without_trees,
                                                            SPOOR_POOLED, error)
                                   : SPOOR_OK;
    status = status
                 ? status
                 : spoor_frequency_posterior_average(
                       posterior, model->calibrated ? &own : &estimate->likelihood, &estimate->fit,
                       spoor_level_deviates(model->level), model->settings->most_s, error);
    spoor_likelihood_free(&own);
    return status;
}

void spoor_strength_estimate_free(spoor_strength_estimate *estimate)
{
    spoor_likelihood_free(&estimate->likelihood);
    spoor_likelihood_free(&estimate->of_calls);
}
