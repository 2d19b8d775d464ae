/* A distribution of fitness effects of new mutations. Fitnesses are 1, 1 + hs and 1 + s, so s is
 * negative for harmful mutations. */
#pragma once

#include "base/random.h"
#include "model/option.h"

enum {
    SPOOR_MOST_EFFECT_CLASSES = 16
};

typedef struct {
    spoor_strings classes; /* Each KIND:MEAN[:SHAPE][@SHARE]. */
    double rate;           /* NaN for the mutation rate. */
    double dominance;      /* NaN for 1/2. */
} spoor_effects_settings;

extern const spoor_option spoor_effects_options[];

typedef enum {
    SPOOR_EFFECT_FIXED,
    SPOOR_EFFECT_GAMMA,     /* An exponential has shape 1. */
    SPOOR_EFFECT_LOGNORMAL, /* Its shape is the standard deviation of ln |s|. */
} spoor_effect_kind;

typedef struct {
    spoor_effect_kind kind;
    double mean, shape;
    double rate; /* Of such mutations, per selected base per generation. */
} spoor_effect_class;

typedef struct {
    spoor_effect_class classes[SPOOR_MOST_EFFECT_CLASSES];
    size_t num_classes;
    double rate; /* Of all classes together. */
    double dominance;
} spoor_effects;

/* With no classes in the settings, a broad gamma of harmful effects is taken. */
int spoor_effects_parse(const spoor_effects_settings *settings, double mutation_rate,
                        spoor_effects *effects_out, spoor_error *error);

/* The probability that |s| is at most `size`. */
double spoor_effect_class_below(const spoor_effect_class *effect, double size);

/* The s of a new mutation, which is never below -1. */
double spoor_effects_draw(const spoor_effects *effects, spoor_random *random);
