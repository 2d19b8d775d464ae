/* The log likelihood of s, as a cubic spline through its values at a few knots. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

enum {
    SPOOR_MOST_KNOTS = 81
};

/* Knots lie on an axis that is s itself down to -0.5, and below that nears s = -1. */
typedef struct {
    size_t count; /* Odd; the middle one is 0. */
    double at[SPOOR_MOST_KNOTS];
    double *bends; /* Turns the values into second derivatives. */
} spoor_s_knots;

typedef struct {
    const spoor_s_knots *knots;
    double value[SPOOR_MOST_KNOTS], bend[SPOOR_MOST_KNOTS];
    double best, highest;
} spoor_s_curve;

static inline double spoor_s_at(double place)
{
    return place >= -0.5 ? place : -1 - 0.25 / place;
}

/* Eleven knots within `most` of 0, and more where they would be over `widest` apart; or with a
 * `most` of 0, that knot alone. False if memory ran out. */
bool spoor_s_knots_lay(double most, double widest, spoor_arena *arena, spoor_s_knots *knots_out);

/* From a value for each knot, `stride` doubles apart. */
void spoor_s_curve_fit(const spoor_s_knots *knots, const double *values, size_t stride,
                       spoor_s_curve *curve_out);

/* Constant beyond the ends. */
double spoor_s_curve_at(const spoor_s_curve *curve, double place);

/* Where it has first fallen by `drop` above or below its best, or else the end. */
double spoor_s_curve_reach(const spoor_s_curve *curve, double drop, bool upwards);

/* Minus the second derivative at s = 0. */
double spoor_s_curve_information(const spoor_s_curve *curve);
