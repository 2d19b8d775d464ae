/* Kelly's ZnS of windows that overlap, measuring each pair of SNPs once for all of them. */
#pragma once

#include "methods/linkage/pairs.h"
#include "model/grid.h"

/* True if that is quicker than taking each window alone. */
bool spoor_zns_should_slide(const spoor_window *windows, size_t count);

/* The mean r^2 among each window's SNPs, or NaN. Neither end of the windows may go back. */
int spoor_zns_slide(const spoor_panel *panel, const spoor_window *windows, size_t count,
                    double *zns_out, spoor_error *error);

/* The same for windows whose sites are all in the sweep's list. */
SPOOR_DECLARE_KERNEL(void, spoor_zns_sweep, spoor_pair_sweep *sweep, const spoor_window *windows,
                     size_t count, double *zns_out);
