/* The figure of a time series: its SNPs along the genome, and the trajectories of a few. */
#pragma once

#include "model/table.h"
#include "report/chart/chart.h"

typedef struct {
    const spoor_table *snps;
    const spoor_table *trajectories; /* Of the SNPs in `rows`, in that order. */
    const size_t *rows;
    size_t count;
    const char *unit; /* Of the dates, or NULL. */
    bool counts_back;
    bool shows_genome;
} spoor_series_drawing;

int spoor_draw_series(const spoor_series_drawing *drawing, spoor_figure *figure,
                      spoor_error *error);
