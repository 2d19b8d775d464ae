/* Inferred trees lean towards the neutral prior that made them, so the s that they give is too
 * small and too sure. A yardstick records what they give in simulations of known s, and reads an
 * estimate, a confidence interval and a test back from that (Neyman's construction). */
#pragma once

#include <stddef.h>

enum {
    SPOOR_YARDSTICK_MARKS = 128
};

typedef struct {
    double unit, most_s; /* Marks are even in asinh(s / unit), from 0 to most_s. */
    double raw_unit;     /* Raw estimates are compared as asinh(raw / raw_unit). */
    double centre[SPOOR_YARDSTICK_MARKS], spread[SPOOR_YARDSTICK_MARKS];
} spoor_yardstick;

/* The s at which to run simulation `index` of `count`. The first quarter are neutral. */
double spoor_yardstick_trial(const spoor_yardstick *yardstick, size_t index, size_t count);

/* Fill a yardstick that has its first two fields from those simulations' raw estimates, of which
 * some may be NaN. */
void spoor_yardstick_mark(spoor_yardstick *yardstick, const double *raw, size_t count);

/* How many standard deviations `raw` lies above what `s` gives. */
double spoor_yardstick_deviate(const spoor_yardstick *yardstick, double raw, double s);

/* Of neutrality. */
double spoor_yardstick_p_value(const spoor_yardstick *yardstick, double raw);

typedef struct {
    double s, low, high;
} spoor_yardstick_reading;

spoor_yardstick_reading spoor_yardstick_read(const spoor_yardstick *yardstick, double raw,
                                             double level);
