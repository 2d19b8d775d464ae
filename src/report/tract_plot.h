/* The frequency of introgressed tracts along the genome, and the tracts at its highest peaks. */
#pragma once

#include "model/table.h"
#include "report/chart/chart.h"

/* Draw a table from `tracts`, or return false if it is none. `regions` is that command's table of
 * them, or NULL; `limit` is the frequency from which they are significant, or NaN. */
bool spoor_draw_tracts(const spoor_table *tracts, const spoor_table *regions, double limit,
                       spoor_figure *figure);
