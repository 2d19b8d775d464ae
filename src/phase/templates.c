#include "phase/templates.h"

#include <string.h>

typedef struct {
    uint32_t count;
    uint32_t *order, *spare;
} sorting;

/* Stable, so that ties stay in the order of the columns before. */
static void sort_by_byte(sorting *self, const uint64_t *alleles, uint64_t shared, int shift)
{
    const unsigned mask = shared >> shift & UINT8_MAX;
    uint32_t place[UINT8_MAX + 1] = {0};
    for (uint32_t haplotype = 0; haplotype < self->count; haplotype++) {
        place[alleles[haplotype] >> shift & mask]++;
    }
    for (uint32_t byte = 0, total = 0; byte <= mask; byte++) {
        const uint32_t own = place[byte];
        place[byte] = total;
        total += own;
    }
    for (uint32_t index = 0; index < self->count; index++) {
        self->spare[place[alleles[self->order[index]] >> shift & mask]++] = self->order[index];
    }
    *self = (sorting){self->count, self->spare, self->order};
}

/* Rightwards, the columns within a byte are taken in the wrong order, which costs little. */
bool spoor_block_orders_sort(const spoor_diploids *diploids, const uint64_t *shared, bool leftwards,
                             const spoor_block_orders *orders)
{
    const size_t count = 2 * diploids->num_individuals, blocks = spoor_diploids_blocks(diploids);
    spoor_arena arena = {0};
    sorting self = {(uint32_t) count, SPOOR_NEW(&arena, uint32_t, count),
                    SPOOR_NEW(&arena, uint32_t, count)};
    const bool has_room = !arena.failed;
    for (uint32_t haplotype = 0; has_room && haplotype < count; haplotype++) {
        self.order[haplotype] = haplotype;
    }
    for (size_t done = 0; has_room && done < blocks; done++) {
        const size_t block = leftwards ? done : blocks - 1 - done;
        for (int shift = 0; shift < 64; shift += 8) {
            sort_by_byte(&self, spoor_block_alleles(diploids, block), shared[block],
                         leftwards ? shift : 56 - shift);
        }
        memcpy(orders->haplotype_at + block * count, self.order, count * sizeof(uint32_t));
        for (uint32_t place = 0; place < count; place++) {
            orders->place_of[block * count + self.order[place]] = place;
        }
    }
    spoor_arena_free(&arena);
    return has_room;
}
