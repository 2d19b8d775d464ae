/* The shape and rate of decay that best explain the sites around a point: the exact maximum over
 * both grids.
 *
 * Likelihood ratios are multiplied, so no site costs a logarithm. A pass in single precision over
 * the envelopes bounds every family of shapes at every rate, and only families whose bound reaches
 * the best so far are scored. Only the nearest sites enter a bound as a product. The rest enter as
 * sums, which neighbouring points share. */
#pragma once

#include "base/kernel.h"
#include "methods/likelihood/mixture_model.h"
#include "methods/likelihood/site_track.h"

enum {
    SPOOR_MOST_DECAYS = 256
};

/* Sites with less weight than 1e-8 are not used; this is minus its logarithm. */
#define SPOOR_MIXTURE_REACH 18.420680743952367

typedef struct {
    const spoor_mixture_model *model;
    const spoor_site_track *track;
    const float *peak;    /* The model's, by site; padded as a track is, at both ends. */
    const double *decays; /* Ascending, per unit of the track's axis. */
    size_t num_decays;
    bool has_windows; /* Points differ in the sites that they may use. */
} spoor_mixture_search;

typedef struct {
    double place;      /* NaN to pass over. Sites exactly here are not used. */
    size_t begin, end; /* Nor are those outside these. */
} spoor_mixture_point;

typedef struct {
    double log_ratio; /* 0 if nothing fits better than neutrality, and the rest is then unset. */
    spoor_mixture_shape shape;
    size_t decay; /* An index. */
    size_t num_sites;
} spoor_mixture_fit;

/* Ties go to the slowest decay, then the lowest x, then the lowest a. False if memory ran out. */
SPOOR_DECLARE_KERNEL(bool, spoor_mixture_search_points, const spoor_mixture_search *search,
                     const spoor_mixture_point *points, size_t count, spoor_mixture_fit *fits_out);
