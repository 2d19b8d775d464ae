/* Charts of the strength of selection, and of what it did through time. */
#pragma once

#include "model/table.h"
#include "report/chart/chart.h"

/* Add the columns `mean`, `low` and `high` of some rows, against `generation`. */
void spoor_chart_history(spoor_figure *figure, spoor_chart *chart, const spoor_table *table,
                         size_t first, size_t count, spoor_style style);

/* A chart of a whole table of that kind, for one allele. */
void spoor_draw_trajectory(const spoor_table *trajectory, const char *title, spoor_figure *figure);

/* Charts of a column of evidence, and of `s` between `s_low` and `s_high`, for a table of SNPs:
 * against `pos` if they are on one contig, and otherwise in order. */
void spoor_draw_strengths(const spoor_table *snps, const char *evidence, const char *label,
                          spoor_figure *figure);

typedef struct {
    const double *x, *y;
    size_t count;
    const char *label; /* Of y. */
    double s, low, high;
} spoor_strength_curve;

/* A chart of the support for each s, with the estimate and its interval. */
void spoor_draw_strength_curve(const spoor_strength_curve *curve, spoor_figure *figure);
