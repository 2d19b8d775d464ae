/* The forward simulator: diploid Wright-Fisher populations that carry their selected mutations and
 * record their genealogy. The coalescent completes that, and neutral mutations come last. */
#pragma once

#include "base/log.h"
#include "model/effects.h"
#include "model/table.h"
#include "model/trees.h"
#include "sim/simulator.h"

/* An additive trait under stabilising selection, whose optimum moves once from 0. */
typedef struct {
    double rate;   /* Of its mutations, per selected base per generation; 0 for no trait. */
    double effect; /* The standard deviation of what one copy of such a mutation adds. */
    double width;  /* Fitness is exp(-(z - optimum)^2 / (2 width^2)). */
    double shift, shift_time;
} spoor_trait;

/* What a forward run adds to a scenario. Of the scenario's selection it takes a single sweep. */
typedef struct {
    spoor_effects effects; /* With no classes, there are none. */
    spoor_trait trait;
    const spoor_mask *elements; /* Where both kinds of mutation fall; NULL for everywhere. */
    bool replaces_neutral;      /* They are a share of the mutation rate, and not added to it. */
    double selfing;             /* NaN for the history's. */
    double burn_in;             /* Generations before the oldest event; NaN for the usual. */
    double rescale;             /* Sizes and times are divided by this, and rates multiplied. */
    const spoor_log *log;
} spoor_forward_model;

static inline spoor_forward_model spoor_forward_default(void)
{
    return (spoor_forward_model){
        .replaces_neutral = true, .selfing = NAN, .burn_in = NAN, .rescale = 1};
}

static inline double spoor_forward_selected_bases(const spoor_forward_model *model,
                                                  const spoor_scenario *scenario)
{
    return (double) (model->elements != NULL
                         ? spoor_mask_bases(model->elements, scenario->start, scenario->end)
                         : scenario->end - scenario->start + 1);
}

/* What a run leaves beside its contig, and lends to its outcome. Start from {0}. */
typedef struct {
    spoor_trees trees;
    spoor_trajectory trajectory;
    spoor_table *mutations; /* The selected ones that segregate in the sample. */
    spoor_table *trait;     /* Its mean and variance through time; no rows without a trait. */
} spoor_forward_result;

/* An error if the scenario is faulty, too large, or has what only the coalescent can do. */
int spoor_forward_check(const spoor_forward_model *model, const spoor_scenario *scenario,
                        spoor_error *error);

/* Generations back to the founders. A sweep that is fixed by its end adds its own duration. */
double spoor_forward_start(const spoor_forward_model *model, const spoor_scenario *scenario);

/* As spoor_simulate. Frees what `result` held, and leaves it for the caller to free. */
int spoor_forward_simulate(const spoor_forward_model *model, const spoor_scenario *scenario,
                           spoor_random *random, spoor_forward_result *result,
                           spoor_contig *contig_out, spoor_outcome *outcome_out,
                           spoor_error *error);

void spoor_forward_result_free(spoor_forward_result *result);
