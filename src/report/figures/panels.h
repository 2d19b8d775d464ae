/* The one description of the charts along the genome: which there are, in what order, and what each
 * shows. along.c draws it for paper, and the page's script on the screen. */
#pragma once

#include "report/figures/view.h"

typedef enum {
    SPOOR_PANEL_SCORE,
    SPOOR_PANEL_STATISTIC,
    SPOOR_PANEL_QUALITY, /* Of the input; a dip or a rise may explain a peak. */
    SPOOR_PANEL_OTHER,   /* Drawn only if asked for. */
} spoor_panel_role;

/* A column of the windows. */
typedef struct spoor_figure_panel {
    int column;
    const char *name, *label;
    spoor_panel_role role;
    const char *kinds; /* Of selection that it speaks for, separated by commas; or NULL. */
    spoor_colour colour;
    bool *has_values; /* By group. */
} spoor_figure_panel;

/* Fill the view's panels, in the order of their roles. False if memory ran out. */
bool spoor_panels_describe(spoor_scan_view *view);

/* NULL if no window has a value in that column. */
const spoor_figure_panel *spoor_panel_named(const spoor_scan_view *view, const char *column);

static inline bool spoor_panel_starts_at_zero(const spoor_figure_panel *panel)
{
    return panel->role == SPOOR_PANEL_SCORE || panel->role == SPOOR_PANEL_QUALITY;
}

/* Whether a region's figure has each population's π and homozygosity, from the details. It does if
 * they are few, and the windows lack one of them, as they do those of --vs. */
bool spoor_region_shows_each(const spoor_scan_view *view, const spoor_region_row *region);

/* Whether a region's figure has the panel. */
bool spoor_panel_bears_on(const spoor_scan_view *view, const spoor_figure_panel *panel,
                          const spoor_region_row *region);

/* The group in front if it has values, or else the first few that have. It may be SPOOR_ALL. */
spoor_highlights spoor_panel_highlights(const spoor_scan_view *view,
                                        const spoor_figure_panel *panel, int64_t group);

/* The score from which a group's regions are significant; else NaN. */
double spoor_panel_threshold(const spoor_scan_view *view, const spoor_figure_panel *panel,
                             size_t group);

/* What is usual in the genome, from evenly spaced windows. */
typedef struct {
    double median;
    double spread; /* From the 10th to the 90th percentile, or if that is 0 the greatest size. */
    bool is_whole; /* They are all integers. */
} spoor_panel_bulk;

spoor_panel_bulk spoor_panel_bulk_of(const spoor_scan_view *view, const spoor_figure_panel *panel,
                                     size_t group);

/* Whether its peak is marked along the genome. */
static inline bool spoor_is_marked(const spoor_region_row *region)
{
    return region->rank <= SPOOR_DETAILED_REGIONS || spoor_is_significant(region);
}
