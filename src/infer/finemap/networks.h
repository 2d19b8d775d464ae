/* The two networks of fine-mapping, whose weights training/finemap makes and the library holds. One
 * scores a possible cause against the others, and one tells of s and the age if it is the cause. */
#pragma once

#include "infer/finemap/features.h"
#include "infer/finemap/stretch.h"

/* What the second network is told of the rates, after the features. It gives s and the age on the
 * clock of recombination if that rate is known, and else on that of mutation. */
enum {
    SPOOR_KNOWS_RECOMBINATION = SPOOR_CAUSE_FEATURES,
    SPOOR_KNOWS_BOTH_RATES,
    SPOOR_LOG_RATE_RATIO, /* Of recombination to mutation, or 0. */
    SPOOR_CAUSE_INPUTS
};

/* A distribution is a mixture of two normal ones. */
enum {
    SPOOR_MIXTURE_LOG_ODDS, /* Of the second. */
    SPOOR_MIXTURE_MEANS,
    SPOOR_MIXTURE_LOG_SPREADS = SPOOR_MIXTURE_MEANS + 2,
    SPOOR_MIXTURE_SIZE = SPOOR_MIXTURE_LOG_SPREADS + 2
};

/* With k the events on the clock in a unit and a generation, the outputs describe
 * ln(s / k) - SPOOR_LOG_SCALE and ln(age k) + SPOOR_LOG_SCALE. The first network has only one. */
#define SPOOR_LOG_SCALE 5.5
enum {
    SPOOR_CAUSE_OUTPUT_S = 0,
    SPOOR_CAUSE_OUTPUT_AGE = SPOOR_MIXTURE_SIZE,
    SPOOR_CAUSE_OUTPUTS = 2 * SPOOR_MIXTURE_SIZE
};

enum {
    SPOOR_CAUSE_FIRST_UNITS = 128,
    SPOOR_CAUSE_SECOND_UNITS = 64,
    SPOOR_CAUSE_THIRD_UNITS = 32,
};

/* Each layer has a row for each input, and then its biases. */
typedef struct {
    float first[SPOOR_CAUSE_INPUTS + 1][SPOOR_CAUSE_FIRST_UNITS];
    float second[SPOOR_CAUSE_FIRST_UNITS + 1][SPOOR_CAUSE_SECOND_UNITS];
    float third[SPOOR_CAUSE_SECOND_UNITS + 1][SPOOR_CAUSE_THIRD_UNITS];
    float last[SPOOR_CAUSE_THIRD_UNITS + 1][SPOOR_CAUSE_OUTPUTS];
} spoor_cause_network;

/* A feature becomes a z-score, held to this range. */
#define SPOOR_MOST_DEVIATES 5.25F

/* finemap.weights holds these bytes. */
typedef struct {
    _Alignas(64) spoor_cause_network choice;
    _Alignas(64) spoor_cause_network strength;
    float centre[SPOOR_CAUSE_FEATURES], factor[SPOOR_CAUSE_FEATURES];
} spoor_finemap_networks;

const spoor_finemap_networks *spoor_shipped_networks(void);

/* Run a network on `count` causes. `rates` holds the inputs after the features. The outputs are the
 * mean over both directions along the chromosome, and over the groups: these share their genealogy,
 * so their evidence is not added. */
void spoor_stretch_run(const spoor_sweep_stretch *stretch, const spoor_cause_network *network,
                       const float *rates, const spoor_cause *causes, size_t count,
                       float (*outputs)[SPOOR_CAUSE_OUTPUTS]);

/* For that: add the outputs of one group in each direction, times `weight`. */
SPOOR_DECLARE_KERNEL(void, spoor_causes_run, const spoor_cause_network *network,
                     const spoor_sweep_markers *markers, const float *rates,
                     const spoor_cause *causes, size_t count, float weight,
                     float (*sums)[SPOOR_CAUSE_OUTPUTS]);
