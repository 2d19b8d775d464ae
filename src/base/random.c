#include "base/random.h"

#include <gsl/gsl_randist.h>

spoor_random spoor_random_stream(uint64_t seed, uint64_t stream)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    uint64_t counter = spoor_mix(spoor_mix(seed + golden_ratio) + stream);
    spoor_random random;
    for (int word = 0; word < 4; word++) {
        counter += golden_ratio;
        random.state[word] = spoor_mix(counter);
    }
    return random;
}

static unsigned long next_integer(void *state)
{
    return spoor_random_bits(state) >> 32;
}

static double next_real(void *state)
{
    return spoor_random_uniform(state);
}

gsl_rng spoor_random_gsl(spoor_random *random)
{
    static const gsl_rng_type type = {.name = "xoshiro256++",
                                      .max = UINT32_MAX,
                                      .size = sizeof(spoor_random),
                                      .get = next_integer,
                                      .get_double = next_real};
    return (gsl_rng){.type = &type, .state = random};
}

double spoor_random_normal(spoor_random *random)
{
    const gsl_rng view = spoor_random_gsl(random);
    return gsl_ran_gaussian_ziggurat(&view, 1);
}

void spoor_random_shuffle(spoor_random *random, void *items, size_t count, size_t size)
{
    const gsl_rng view = spoor_random_gsl(random);
    if (count > 1) {
        gsl_ran_shuffle(&view, items, count, size);
    }
}
