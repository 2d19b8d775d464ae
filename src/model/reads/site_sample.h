/* The bands of an even sample of an input's sites, to fit a spectrum to. Which sites are taken does
 * not depend on the order of the contigs. */
#pragma once

#include "model/reads/count_likelihood.h"

enum {
    /* Sites by their depth, in steps of the root of 2: from a sixth of the usual to twice it. */
    SPOOR_DEPTH_CLASSES = 8,
    SPOOR_USUAL_DEPTH_CLASS = 5
};

static inline size_t spoor_depth_class(float depth, float usual)
{
    const float steps = depth > 0 ? rintf(2 * log2f(depth / usual)) : -INFINITY;
    return (size_t) SPOOR_CLAMP(SPOOR_USUAL_DEPTH_CLASS + steps, 0, SPOOR_DEPTH_CLASSES - 1);
}

typedef struct {
    spoor_band *bands;
    const void **cells; /* Borrowed from the contigs. */
    size_t count;
} spoor_sampled_sites;

typedef struct {
    spoor_sampled_sites groups[SPOOR_DEPTH_CLASSES][2]; /* The second of each is polarised. */
    float usual_depth;
    double share; /* Of all the sites. */
} spoor_site_sample;

/* In `arena`. */
int spoor_site_sample_take(const spoor_contig *contigs, size_t num_contigs, spoor_counted counted,
                           spoor_arena *arena, spoor_site_sample *sample_out, spoor_error *error);

/* The sites of a class. */
static inline size_t spoor_sampled_at_depth(const spoor_site_sample *sample, size_t class)
{
    return sample->groups[class][0].count + sample->groups[class][1].count;
}
