#include "trees/lineage_test.h"

#include <math.h>

#include <gsl/gsl_sf_gamma.h>

#include "base/numeric.h"

/* The lineages cut the row of tips at lineages - 1 of its tips - 1 gaps, all choices being equally
 * likely. The derived ones reach tip number `carriers` if fewer than `derived` cuts come before
 * it, which is a hypergeometric tail. */
double spoor_lineage_log_p(uint32_t tips, uint32_t lineages, uint32_t derived, uint32_t carriers)
{
    const uint32_t cuts = lineages - 1;
    const uint32_t gaps_after = tips - carriers;
    double log_sum = -INFINITY;
    for (uint32_t before = cuts - SPOOR_MIN(cuts, gaps_after);
         before < SPOOR_MIN(derived, carriers) && before <= cuts; before++) {
        const double term =
            gsl_sf_lnchoose(carriers - 1, before) + gsl_sf_lnchoose(gaps_after, cuts - before);
        log_sum = fmax(log_sum, term) + log1p(exp(-fabs(log_sum - term)));
    }
    return fmin((log_sum - gsl_sf_lnchoose(tips - 1, cuts)) / M_LN10, 0);
}
