#include "pipeline/strength/verdict.h"

#include <gsl/gsl_cdf.h>

#define FIELD(name) offsetof(spoor_strength_settings, name)

/* An importance sample has collapsed if it rests on fewer trees than this, or than this share. */
#define ENOUGH_TREES 5
#define ENOUGH_SHARE 0.75

enum {
    LEAST_SIMULATIONS = 40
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
     "Simulations that calibrate s from inferred trees, for each kind of SNP; 0 for none", .low = 0,
     .high = 1e6},
    {0},
};

int spoor_strength_breaks(const spoor_strength_settings *settings, double *breaks_out,
                          spoor_error *error)
{
    const spoor_strings typed = settings->breaks;
    if (settings->num_simulations > 0 && settings->num_simulations < LEAST_SIMULATIONS) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--simulations takes 0, or %d or more",
                          LEAST_SIMULATIONS);
    }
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

int spoor_gauge_lay(spoor_strength_gauge *gauge, const spoor_demography *history,
                    const char *population, spoor_error *error)
{
    const spoor_strength_settings *settings = gauge->settings;
    spoor_arena arena = {0};
    double breaks[SPOOR_MOST_EPOCHS];
    const size_t cutoff = (size_t) settings->cutoff;
    const spoor_chain_plan plan = {spoor_sizes_by_generation(history, population, cutoff, &arena),
                                   cutoff,
                                   (size_t) settings->num_bins,
                                   settings->num_bins > 0,
                                   settings->dominance,
                                   breaks,
                                   settings->breaks.count + 1};
    spoor_chain_free(&gauge->chain);
    int status =
        arena.failed ? spoor_no_memory(error) : spoor_strength_breaks(settings, breaks, error);
    status = status ? status : spoor_chain_lay(&gauge->chain, &plan, error);
    if (status == SPOOR_OK && gauge->calibrated) {
        gauge->rehearsals.num_simulations = (size_t) settings->num_simulations;
        gauge->rehearsals.most_s = settings->most_s;
        status = spoor_rehearsals_start(&gauge->rehearsals, plan, error);
    }
    spoor_arena_free(&arena);
    return status;
}

int spoor_gauge_prepare(spoor_strength_gauge *gauge, spoor_tree_supply *supply, const size_t *sites,
                        size_t count, spoor_error *error)
{
    const spoor_strength_settings *settings = gauge->settings;
    const spoor_contig *contig = supply->contig;
    gauge->supply = supply;
    gauge->inferred = contig->trees == NULL || contig->trees->inferred;
    gauge->calibrated = contig->trees == NULL && settings->num_simulations > 0 &&
                        settings->breaks.count == 0 && !gauge->has_ancient;
    supply->num_draws = (size_t) settings->num_draws;
    supply->reach = gauge->calibrated ? spoor_rehearsal_reach(contig) : 0;
    int status = spoor_supply_admit(contig, error);
    status = status ? status
                    : spoor_gauge_lay(gauge, supply->request.history, contig->panels->name, error);
    for (size_t index = 0; status == SPOOR_OK && gauge->calibrated && index < count; index++) {
        spoor_log_progress(supply->log, "calibrating", index, count);
        status = spoor_rehearse(&gauge->rehearsals, supply, sites[index], error);
    }
    return status;
}

void spoor_gauge_free(spoor_strength_gauge *gauge)
{
    spoor_chain_free(&gauge->chain);
    spoor_rehearsals_free(&gauge->rehearsals);
}

double spoor_level_deviates(double level)
{
    return gsl_cdf_ugaussian_Qinv((1 - level) / 2);
}

static const char *find_doubt(const spoor_strength_gauge *gauge, const spoor_strength_fit *fit,
                              size_t num_trees)
{
    if (!isfinite(fit->log_lr)) {
        return "impossible";
    }
    if (fit->effective_trees < fmin(ENOUGH_TREES, ENOUGH_SHARE * (double) num_trees)) {
        return "collapsed";
    }
    if (gauge->inferred && !gauge->calibrated) {
        return "uncalibrated";
    }
    for (size_t epoch = 0; epoch < gauge->chain.num_epochs; epoch++) {
        if (fabs(fit->best.s[epoch]) >= gauge->settings->most_s) {
            return "at_bound";
        }
    }
    return NULL;
}

static int calibrate(const spoor_strength_gauge *gauge, size_t site,
                     spoor_strength_verdict *verdict, spoor_error *error)
{
    if (spoor_raw_strength(&gauge->rehearsals, verdict->likelihood.evidence, &verdict->raw,
                           error)) {
        return error->status;
    }
    verdict->yardstick = spoor_rehearsed(&gauge->rehearsals, gauge->supply, site);
    const spoor_yardstick_reading reading =
        spoor_yardstick_read(verdict->yardstick, verdict->raw, gauge->level);
    spoor_strength_fit *fit = &verdict->fit;
    fit->log_lr = isnan(reading.s) ? NAN : fit->log_lr;
    fit->best.s[0] = reading.s;
    fit->ends[0][0].s[0] = reading.low;
    fit->ends[0][1].s[0] = reading.high;
    verdict->p_value = reading.p_value;
    return SPOOR_OK;
}

int spoor_gauge_judge(const spoor_strength_gauge *gauge, const spoor_allele_evidence *evidence,
                      size_t site, spoor_strength_verdict *verdict_out, spoor_error *error)
{
    *verdict_out = (spoor_strength_verdict){.p_value = NAN};
    spoor_strength_fit *fit = &verdict_out->fit;
    const double deviates = gauge->calibrated ? 0 : spoor_level_deviates(gauge->level);
    const spoor_fit_plan plan = {gauge->settings->most_s, deviates * deviates / 2};
    if (spoor_likelihood_start(&verdict_out->likelihood, &gauge->chain, evidence,
                               gauge->inferred ? SPOOR_POOLED : SPOOR_IMPORTANCE, error) ||
        spoor_strength_find(&verdict_out->likelihood, plan, fit, error)) {
        return error->status;
    }
    if (isfinite(fit->log_lr)) {
        verdict_out->p_value = gsl_cdf_chisq_Q(2 * fit->log_lr, (double) gauge->chain.num_epochs);
        if (gauge->calibrated && calibrate(gauge, site, verdict_out, error)) {
            return error->status;
        }
    }
    verdict_out->doubt = find_doubt(gauge, fit, evidence->num_trees);
    return SPOOR_OK;
}
