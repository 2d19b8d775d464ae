#include "model/prior.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <gsl/gsl_randist.h>

#include "base/memory.h"
#include "base/text.h"

/* A distribution is refused if none of so many draws is within bounds. */
enum {
    TRIAL_DRAWS = 1000
};

static const struct {
    const char *name;
    int num_parameters;
    const char *form;
} kinds[] = {
    [SPOOR_PRIOR_FIXED] = {"", 0, ""},
    [SPOOR_PRIOR_UNIFORM] = {"uniform", 2, "LOW:HIGH, rising"},
    [SPOOR_PRIOR_LOG_UNIFORM] = {"loguniform", 2, "LOW:HIGH, rising and above 0"},
    [SPOOR_PRIOR_NORMAL] = {"normal", 2, "MEAN:SD, with SD above 0"},
    [SPOOR_PRIOR_LOG_NORMAL] = {"lognormal", 2, "MEDIAN:SDLOG, both above 0"},
    [SPOOR_PRIOR_EXPONENTIAL] = {"exponential", 1, "MEAN, above 0"},
    [SPOOR_PRIOR_GAMMA] = {"gamma", 2, "MEAN:SHAPE, both above 0"},
    [SPOOR_PRIOR_BETA] = {"beta", 2, "ALPHA:BETA, both above 0"},
};

static double draw_unbounded(const spoor_prior *prior, spoor_random *random)
{
    const double first = prior->parameters[0];
    const double second = prior->parameters[1];
    const gsl_rng view = spoor_random_gsl(random);
    switch (prior->kind) {
    case SPOOR_PRIOR_UNIFORM:
        return first + (second - first) * spoor_random_uniform(random);
    case SPOOR_PRIOR_LOG_UNIFORM:
        return first * pow(second / first, spoor_random_uniform(random));
    case SPOOR_PRIOR_NORMAL:
        return first + second * spoor_random_normal(random);
    case SPOOR_PRIOR_LOG_NORMAL:
        return first * exp(second * spoor_random_normal(random));
    case SPOOR_PRIOR_EXPONENTIAL:
        return first * spoor_random_exponential(random);
    case SPOOR_PRIOR_GAMMA:
        return gsl_ran_gamma(&view, second, first / second);
    case SPOOR_PRIOR_BETA:
        return gsl_ran_beta(&view, first, second);
    default:
        return first;
    }
}

double spoor_prior_draw(const spoor_prior *prior, spoor_random *random)
{
    double value = 0;
    do {
        value = draw_unbounded(prior, random);
    } while (value < prior->low || value > prior->high);
    return value;
}

static bool parse_number(const char *text, double *value_out)
{
    int64_t quantity = 0;
    if (spoor_parse_real(text, value_out)) {
        return true;
    }
    const bool parsed = spoor_parse_quantity(text, &quantity);
    *value_out = (double) quantity;
    return parsed;
}

static bool parse_parameters(char *rest, spoor_prior *prior)
{
    for (int index = 0; index < kinds[prior->kind].num_parameters; index++) {
        if (rest == NULL || !parse_number(strsep(&rest, ":"), &prior->parameters[index])) {
            return false;
        }
    }
    const double first = prior->parameters[0];
    const double second = prior->parameters[1];
    const bool is_range =
        prior->kind == SPOOR_PRIOR_UNIFORM || prior->kind == SPOOR_PRIOR_LOG_UNIFORM;
    return rest == NULL &&
           (first > 0 || prior->kind == SPOOR_PRIOR_UNIFORM || prior->kind == SPOOR_PRIOR_NORMAL) &&
           (is_range ? first <= second : second > 0 || prior->kind == SPOOR_PRIOR_EXPONENTIAL);
}

/* Also narrows the bounds to a value's or a range's own. */
static bool fits_bounds(spoor_prior *prior)
{
    if (prior->kind <= SPOOR_PRIOR_LOG_UNIFORM) {
        const double low = prior->parameters[0];
        const double high = prior->parameters[prior->kind != SPOOR_PRIOR_FIXED];
        const bool fits = low >= prior->low && high <= prior->high;
        prior->low = low;
        prior->high = high;
        return fits;
    }
    spoor_random random = spoor_random_stream(0, 0);
    for (int trial = 0; trial < TRIAL_DRAWS; trial++) {
        const double value = draw_unbounded(prior, &random);
        if (value >= prior->low && value <= prior->high) {
            return true;
        }
    }
    return false;
}

int spoor_prior_parse(const char *text, const char *name, double low, double high,
                      spoor_prior *prior_out, spoor_error *error)
{
    *prior_out = (spoor_prior){.low = low, .high = high};
    if (!parse_number(text, &prior_out->parameters[0])) {
        char copy[128];
        const bool whole = (size_t) snprintf(copy, sizeof(copy), "%s", text) < sizeof(copy);
        char *rest = copy;
        const char *word = strsep(&rest, ":");
        for (size_t kind = 1; whole && kind < SPOOR_COUNT(kinds); kind++) {
            prior_out->kind = strcasecmp(word, kinds[kind].name) == 0 ? kind : prior_out->kind;
        }
        if (prior_out->kind == SPOOR_PRIOR_FIXED) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "%s takes a number or a prior such as uniform:LOW:HIGH (or "
                              "loguniform, normal, lognormal, exponential, gamma, beta), not '%s'",
                              name, text);
        }
        if (!parse_parameters(rest, prior_out)) {
            return spoor_fail(error, SPOOR_ERR_USAGE, "%s: '%s' should be %s:%s", name, text,
                              kinds[prior_out->kind].name, kinds[prior_out->kind].form);
        }
    }
    return fits_bounds(prior_out)
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_USAGE, "%s must be from %g to %g, not %s", name, low,
                            high, text);
}
