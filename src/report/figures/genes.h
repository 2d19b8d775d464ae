/* Genes as arrows, packed into lanes with their names. */
#pragma once

#include "report/figures/view.h"

/* Add a chart of the genes over a stretch, with `x` as its axis; NULL, with nothing added, if none
 * are known. Those nearest to the region's peak, or without one to the middle, are named first. */
spoor_chart *spoor_draw_genes(const spoor_scan_view *view, spoor_viewport stretch, spoor_axis x,
                              const spoor_region_row *region, spoor_figure *figure);
