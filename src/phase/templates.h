/* The haplotypes that an individual's two may copy: in each block, those that lie beside them in
 * the positional Burrows-Wheeler transform (Durbin 2014), there or nearby. */
#pragma once

#include "phase/diploids.h"

enum {
    SPOOR_NUM_TEMPLATES = 64 /* A bit each in a word. */
};

/* Haplotypes sorted by their alleles from the end of each block leftwards, or from its start
 * rightwards. Both arrays are by block. */
typedef struct {
    uint32_t *haplotype_at, *place_of;
} spoor_block_orders;

/* `shared` has, for each block, the columns that tell of kinship: singletons do not. False if
 * memory ran out. */
bool spoor_block_orders_sort(const spoor_diploids *diploids, const uint64_t *shared, bool leftwards,
                             const spoor_block_orders *orders);

typedef struct {
    uint32_t of[SPOOR_NUM_TEMPLATES];
} spoor_templates;

/* Fill the templates of every block. One keeps its slot for as long as it can. `slot_of` is scratch
 * with a byte for each haplotype. */
SPOOR_DECLARE_KERNEL(void, spoor_templates_choose, const spoor_diploids *diploids,
                     const spoor_block_orders *orders, uint32_t individual, uint8_t *slot_of,
                     spoor_templates *templates_out);
