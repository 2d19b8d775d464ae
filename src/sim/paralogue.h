/* A collapsed paralogue: reads of two copies are called as one, so whoever has the allele on either
 * looks heterozygous. */
#pragma once

#include "base/random.h"
#include "model/contig.h"

/* In the first panel, which is of diploids. `fixed_share` of the sites differ between the copies.
 * The caller recounts. */
void spoor_collapse_paralogue(const spoor_contig *contig, spoor_interval paralogue,
                              double fixed_share, spoor_random *random);

/* A missing call stays so. `missing` may be NULL. */
static inline void spoor_set_allele(uint64_t *row, const uint64_t *missing, uint32_t haplotype,
                                    bool is_derived)
{
    spoor_clear_bit(row, haplotype);
    if (is_derived && !(missing != NULL && spoor_bit(missing, haplotype))) {
        spoor_set_bit(row, haplotype);
    }
}
