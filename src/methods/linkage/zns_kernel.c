#include <math.h>

#include "methods/linkage/pair_sums.h"
#include "methods/linkage/zns.h"

void SPOOR_DEFINE_KERNEL(spoor_zns_sweep)(spoor_pair_sweep *sweep, const spoor_window *windows,
                                          size_t count, double *zns_out)
{
    size_t first = 0;
    for (size_t index = 0; index < count; index++) {
        const spoor_window *window = &windows[index];
        while (first < sweep->count && sweep->sites[first] < window->first_site) {
            first++;
        }
        while (sweep->taken < sweep->count && sweep->sites[sweep->taken] < window->end_site) {
            SPOOR_KERNEL(spoor_pair_sweep_step)(sweep, first);
        }
        const double snps = (double) (sweep->taken - first);
        const double pairs = snps * (snps - 1) / 2 - spoor_pair_sum_from(sweep->undefined + first);
        zns_out[index] = pairs > 0 ? spoor_pair_sum_from(sweep->linkage + first) / pairs : NAN;
    }
}
