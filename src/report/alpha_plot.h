/* The figure of the asymptotic McDonald-Kreitman test. */
#pragma once

#include "report/chart/chart.h"

enum {
    SPOOR_ALPHA_CURVE_STEPS = 100
};

typedef struct {
    const double *frequency, *alpha;
    size_t num_points;
    double pooled;
    double low, high;                          /* The interval at frequency 1. */
    double curve[SPOOR_ALPHA_CURVE_STEPS + 1]; /* The fit, from frequency 0 to 1. */
} spoor_alpha_plot;

void spoor_alpha_plot_draw(const spoor_alpha_plot *plot, spoor_figure *figure);
