/* The figures of a scan. The page and the `plot` command draw the very same ones. */
#pragma once

#include "model/option.h"
#include "report/figures/view.h"

typedef struct {
    const spoor_region_row *region; /* For the figures of one region. */
    const char *population;         /* NULL for all, or for the first where only one fits. */
    spoor_strings columns;          /* Columns of the windows, in place of the usual signals. */
    const spoor_viewport *stretch;  /* In place of the usual one. */
} spoor_figure_request;

/* Add charts to an empty figure, and set its width and columns. It stays empty if the scan has
 * nothing of that sort to show. */
typedef void spoor_scan_figure(const spoor_scan_view *view, const spoor_figure_request *request,
                               spoor_figure *figure);

/* Along the genome: the score of each kind of selection, and each signal. */
spoor_scan_figure spoor_draw_genome, spoor_draw_signals;

/* Of one region. */
spoor_scan_figure spoor_draw_region, spoor_draw_variants, spoor_draw_populations,
    spoor_draw_haplotypes, spoor_draw_region_tree;

/* An axis of probabilities reaches at least this, so that slight ones look slight. */
#define SPOOR_LEAST_PROBABILITY_AXIS 0.1

/* Add a chart of each SNP's probability, along the region's contig; NULL, with nothing added, if it
 * was not fine-mapped. */
spoor_chart *spoor_draw_probabilities(const spoor_scan_view *view, const spoor_region_row *region,
                                      spoor_frame frame, spoor_figure *figure);

/* A fine-mapped region's interval of position, with a margin. */
spoor_viewport spoor_viewport_of_place(const spoor_scan_view *view, const spoor_region_row *region);

/* Add charts of π and homozygosity around a region, with a line for each population. */
void spoor_draw_each_population(const spoor_scan_view *view, const spoor_region_row *region,
                                spoor_axis x, spoor_figure *figure);

/* Shade a region, and mark its peak. */
void spoor_mark_region(spoor_chart *chart, double start, double end, double peak);

/* Of the calibration. */
spoor_scan_figure spoor_draw_history, spoor_draw_fit, spoor_draw_qq, spoor_draw_control,
    spoor_draw_power, spoor_draw_recombination;

typedef enum {
    SPOOR_FIGURE_GENOME,
    SPOOR_FIGURE_SIGNALS,
    SPOOR_FIGURE_REGION,
    SPOOR_FIGURE_VARIANTS,
    SPOOR_FIGURE_POPULATIONS,
    SPOOR_FIGURE_HAPLOTYPES,
    SPOOR_FIGURE_TREE,
    SPOOR_FIGURE_HISTORY,
    SPOOR_FIGURE_FIT,
    SPOOR_FIGURE_QQ,
    SPOOR_FIGURE_CONTROL,
    SPOOR_FIGURE_POWER,
    SPOOR_FIGURE_RECOMBINATION,
    SPOOR_NUM_FIGURES
} spoor_figure_type;

/* As users name them; ends with NULL. */
extern const char *const spoor_figure_names[SPOOR_NUM_FIGURES + 1];
/* As a screen reader announces them. */
extern const char *const spoor_figure_titles[SPOOR_NUM_FIGURES];
extern spoor_scan_figure *const spoor_figure_drawers[SPOOR_NUM_FIGURES];
