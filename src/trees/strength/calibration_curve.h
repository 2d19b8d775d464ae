/* Inferred trees lean towards the neutral prior that made them, so the s that they give is too
 * small and too sure. A curve records what they give in simulations of known s, and reads an
 * estimate, a confidence interval and a test back from that (Neyman's construction). */
#pragma once

#include <stddef.h>

enum {
    SPOOR_CALIBRATION_KNOTS = 128
};

typedef struct {
    double unit, most_s; /* Knots are even in asinh(s / unit), from 0 to most_s. */
    double raw_unit;     /* Raw estimates are compared as asinh(raw / raw_unit). */
    double centre[SPOOR_CALIBRATION_KNOTS], spread[SPOOR_CALIBRATION_KNOTS];
} spoor_calibration_curve;

/* The s at which to run simulation `index` of `count`. The first quarter are neutral. */
double spoor_calibration_curve_true_s(const spoor_calibration_curve *curve, size_t index,
                                      size_t count);

/* Fill a curve that has its first two fields from those simulations' raw estimates, of which
 * some may be NaN. */
void spoor_calibration_curve_fit(spoor_calibration_curve *curve, const double *raw, size_t count);

/* Of neutrality. */
double spoor_calibration_curve_p_value(const spoor_calibration_curve *curve, double raw);

typedef struct {
    double s, low, high;
} spoor_s_interval;

spoor_s_interval spoor_calibration_curve_invert(const spoor_calibration_curve *curve, double raw,
                                                double level);
