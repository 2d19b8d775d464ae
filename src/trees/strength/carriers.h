/* How varied an allele's carriers are, and the others, at growing distances from it. Inferred trees
 * blur this, since they lean towards their prior. */
#pragma once

#include "model/contig.h"

enum {
    SPOOR_CARRIER_BANDS = 4, /* Each reaches twice as far as the one before. */
    SPOOR_CARRIER_MEASURES = 8,
};

/* For each band and measure in turn, fill values[place * stride] for the carriers of a SNP of the
 * first panel, and the next for the others. None is negative. */
int spoor_describe_carriers(const spoor_contig *contig, size_t site, int64_t reach, size_t stride,
                            float *values, spoor_error *error);
