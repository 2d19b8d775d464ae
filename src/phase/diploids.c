#include "phase/diploids.h"

#include <stdlib.h>
#include <string.h>

bool spoor_diploids_extend(spoor_diploids *diploids, size_t count)
{
    const size_t had = spoor_diploids_blocks(diploids), size = diploids->num_individuals;
    const size_t needed = spoor_words_for(diploids->num_columns + count);
    if (needed > diploids->block_capacity) {
        const size_t capacity = needed + had / 2;
        if (!SPOOR_RESIZE(diploids->alleles, 2 * size * capacity) ||
            !SPOOR_RESIZE(diploids->missing, size * capacity) ||
            !SPOOR_RESIZE(diploids->morgans, 64 * capacity)) {
            return false;
        }
        diploids->block_capacity = capacity;
    }
    if (needed > had) {
        memset(spoor_block_alleles(diploids, had), 0, (needed - had) * 2 * size * sizeof(uint64_t));
        memset(spoor_block_missing(diploids, had), 0, (needed - had) * size * sizeof(uint64_t));
    }
    diploids->num_columns += count;
    return true;
}

void spoor_diploids_free(spoor_diploids *diploids)
{
    free(diploids->alleles);
    free(diploids->missing);
    free(diploids->morgans);
    *diploids = (spoor_diploids){diploids->num_individuals};
}
