#include "model/effects.h"

#include <stdlib.h>
#include <string.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#define USUAL_EFFECTS "gamma:-0.025:0.2@0.7"

const spoor_option spoor_effects_options[] = {
    {"dfe", SPOOR_OPTION_LIST, offsetof(spoor_effects_settings, classes), "LIST", NULL,
     "Fitness effects s, negative if harmful: fixed:S, exponential:MEAN, gamma:MEAN:SHAPE or "
     "lognormal:MEAN:SIGMA, each with @SHARE if only that share of mutations has it; the rest "
     "are neutral (default " USUAL_EFFECTS ")"},
    {"dfe-rate", SPOOR_OPTION_REAL, offsetof(spoor_effects_settings, rate), "RATE", NULL,
     "Mutations per bp per generation that --dfe shares out (default: the mutation rate)", .low = 0,
     .high = 0.1},
    {"dfe-dominance", SPOOR_OPTION_REAL, offsetof(spoor_effects_settings, dominance), "H", NULL,
     "Their dominance: a heterozygote has the fitness 1 + hs (default 0.5)", .low = 0, .high = 1},
    {0},
};

static const struct {
    const char *name;
    spoor_effect_kind kind;
    bool has_shape;
} kinds[] = {
    {"fixed", SPOOR_EFFECT_FIXED, false},
    {"exponential", SPOOR_EFFECT_GAMMA, false},
    {"gamma", SPOOR_EFFECT_GAMMA, true},
    {"lognormal", SPOOR_EFFECT_LOGNORMAL, true},
};

/* Read `mark` and a number, if they come next. */
static bool take_number(const char **text, char mark, double *value_out)
{
    char *end = NULL;
    const double value = **text == mark ? strtod(*text + 1, &end) : NAN;
    if (!isfinite(value) || end == *text + 1) {
        return false;
    }
    *text = end;
    *value_out = value;
    return true;
}

/* The class's `rate` holds its share until the shares are scaled to rates. */
static bool parse_class(const char *text, spoor_effect_class *effect)
{
    const size_t length = strcspn(text, ":");
    for (size_t index = 0; index < SPOOR_COUNT(kinds); index++) {
        if (length == strlen(kinds[index].name) &&
            strncasecmp(text, kinds[index].name, length) == 0) {
            *effect = (spoor_effect_class){kinds[index].kind, .shape = 1, .rate = 1};
            text += length;
            if (!take_number(&text, ':', &effect->mean) ||
                (kinds[index].has_shape && !take_number(&text, ':', &effect->shape))) {
                return false;
            }
            take_number(&text, '@', &effect->rate);
            return *text == '\0';
        }
    }
    return false;
}

int spoor_effects_parse(const spoor_effects_settings *settings, double mutation_rate,
                        spoor_effects *effects_out, spoor_error *error)
{
    const char *usual = USUAL_EFFECTS;
    const spoor_strings texts =
        settings->classes.count > 0 ? settings->classes : (spoor_strings){&usual, 1};
    if (texts.count > SPOOR_MOST_EFFECT_CLASSES) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--dfe takes at most %d classes",
                          SPOOR_MOST_EFFECT_CLASSES);
    }
    *effects_out =
        (spoor_effects){.num_classes = texts.count,
                        .dominance = isnan(settings->dominance) ? 0.5 : settings->dominance};
    double shares = 0;
    for (size_t index = 0; index < texts.count; index++) {
        spoor_effect_class *effect = &effects_out->classes[index];
        if (!parse_class(texts.items[index], effect)) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "--dfe: '%s' is not fixed:S, exponential:MEAN, gamma:MEAN:SHAPE or "
                              "lognormal:MEAN:SIGMA, with or without @SHARE",
                              texts.items[index]);
        }
        if (effect->mean == 0 || fabs(effect->mean) > 1 || effect->shape < 1e-3 ||
            effect->shape > 1e3 || effect->rate <= 0) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "--dfe: in '%s', the mean must be from -1 to 1 and not 0, the shape "
                              "from 0.001 to 1000, and the share above 0",
                              texts.items[index]);
        }
        shares += effect->rate;
        effect->rate *= isnan(settings->rate) ? mutation_rate : settings->rate;
        effects_out->rate += effect->rate;
    }
    return shares <= 1 + 1e-9
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_USAGE,
                            "--dfe: the shares add up to %g; give each class an @SHARE, with a sum "
                            "of at most 1",
                            shares);
}

static double mean_of_log(const spoor_effect_class *effect)
{
    return log(fabs(effect->mean)) - effect->shape * effect->shape / 2;
}

double spoor_effect_class_below(const spoor_effect_class *effect, double size)
{
    if (effect->kind == SPOOR_EFFECT_GAMMA) {
        return gsl_cdf_gamma_P(size, effect->shape, fabs(effect->mean) / effect->shape);
    }
    return effect->kind == SPOOR_EFFECT_FIXED
               ? fabs(effect->mean) <= size
               : gsl_cdf_lognormal_P(size, mean_of_log(effect), effect->shape);
}

double spoor_effects_draw(const spoor_effects *effects, spoor_random *random)
{
    const spoor_effect_class *effect = effects->classes;
    double left = spoor_random_uniform(random) * effects->rate;
    for (; effect + 1 < effects->classes + effects->num_classes && left >= effect->rate; effect++) {
        left -= effect->rate;
    }
    const gsl_rng view = spoor_random_gsl(random);
    double size = fabs(effect->mean);
    if (effect->kind == SPOOR_EFFECT_GAMMA) {
        size = gsl_ran_gamma(&view, effect->shape, size / effect->shape);
    } else if (effect->kind == SPOOR_EFFECT_LOGNORMAL) {
        size = gsl_ran_lognormal(&view, mean_of_log(effect), effect->shape);
    }
    return fmax(copysign(size, effect->mean), -1);
}
