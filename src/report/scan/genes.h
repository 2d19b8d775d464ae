/* Genes as arrows, packed into lanes with their names. */
#pragma once

#include "report/scan/view.h"

/* Add a chart of the genes in a stretch of one contig, with `x` as its axis; NULL, with nothing
 * added, if there are none. Those nearest to `focus` are named first. */
spoor_chart *spoor_draw_genes(const spoor_scan_view *view, spoor_stretch stretch, spoor_axis x,
                              double focus, spoor_figure *figure);
