/* Fitting a neutral model to a sample. Histories of size come from the spectrum; they and a few
 * structured ones are then simulated, each has its rate of recombination tuned to the decay of LD,
 * and the one whose summary statistics are nearest to the sample's is kept. Several populations get
 * the histories of sim/fit/joint.h. */
#pragma once

#include "base/log.h"
#include "base/steps.h"
#include "model/biology.h"
#include "sim/fit/summary.h"

enum {
    SPOOR_FIT_REPLICATES = 8
};

typedef struct {
    /* What the user stated is kept. A history for several panels must have a deme named for each.
     */
    const spoor_biology_settings *biology;
    bool knows_recombination; /* From a map or a stated rate. */
    uint64_t seed;
    const spoor_log *log;
    const spoor_steps *steps; /* The fit is a common step of these, or NULL. */
    uint64_t number;          /* Tells it from the job's other fits. */
    /* A scan's null also imitates multiple mergers and uneven diversity. It needs only to be near
     * the sample, so it is chosen with a quarter of the simulations. */
    bool for_null;
    bool is_ascertained;      /* The spectrum comes from a choice of SNPs, and not from history. */
    spoor_call_errors errors; /* Known beforehand. */
} spoor_fit_settings;

typedef struct {
    spoor_neutral_model model;
    /* The best history of one population. Selection is simulated in it, where structure would
     * call for guesses about the allele's fate in the other demes. */
    spoor_neutral_model unstructured;
    const char *description;
    spoor_summary observed, simulated;
    spoor_summary replicates[SPOOR_FIT_REPLICATES];
    const char *misfit; /* What the model fails to reproduce, such as "spectrum"; or NULL. */
    /* The option that would fix its sizes and times, if they rest on a usual rate; or NULL. */
    const char *assumed;
    bool is_ascertained; /* Its SNPs are thinned to the data's spectrum. */
} spoor_history_fit;

/* Free the fit even if this fails. */
int spoor_fit_history(const spoor_sample *sample, const spoor_fit_settings *settings,
                      spoor_history_fit *fit_out, spoor_error *error);

void spoor_history_fit_free(spoor_history_fit *fit);

/* As a demes file. The rates, for which demes has no field, go in the description. */
void spoor_fit_print(const spoor_history_fit *fit, const spoor_sample *sample, spoor_text *text);
