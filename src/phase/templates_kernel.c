#include "base/numeric.h"
#include "phase/templates.h"

enum {
    NEIGHBOURS = 4 /* On each side of each haplotype. */
};

typedef struct {
    spoor_templates *templates;
    uint8_t *slot_of; /* Right only for those that are in their slot. */
    /* One more than the block in which each slot's haplotype was last a neighbour, times the number
     * of slots, plus the slot: so the least tells which to give up. */
    uint32_t last_seen[SPOOR_NUM_TEMPLATES];
} choice;

/* A newcomer takes the slot that was longest unused, from halfway back to that use. */
static inline void admit(choice *self, size_t block, uint32_t haplotype)
{
    uint32_t slot = self->slot_of[haplotype];
    if (self->templates[block].of[slot] != haplotype) {
        uint32_t oldest = UINT32_MAX;
        for (size_t index = 0; index < SPOOR_NUM_TEMPLATES; index++) {
            oldest = SPOOR_MIN(oldest, self->last_seen[index]);
        }
        slot = oldest % SPOOR_NUM_TEMPLATES;
        const size_t free_from = oldest / SPOOR_NUM_TEMPLATES;
        for (size_t from = free_from > 0 ? (free_from + block) / 2 : 0; from <= block; from++) {
            self->templates[from].of[slot] = haplotype;
        }
        self->slot_of[haplotype] = (uint8_t) slot;
    }
    self->last_seen[slot] = (uint32_t) (block + 1) * SPOOR_NUM_TEMPLATES + slot;
}

void SPOOR_DEFINE_KERNEL(spoor_templates_choose)(const spoor_diploids *diploids,
                                                 const spoor_block_orders *orders,
                                                 uint32_t individual, uint8_t *slot_of,
                                                 spoor_templates *templates_out)
{
    const size_t count = 2 * diploids->num_individuals;
    choice self = {templates_out, slot_of};
    /* In a small sample all the others have a slot from the start, or several. */
    for (size_t haplotype = 0; haplotype < count; haplotype++) {
        slot_of[haplotype] = 0;
    }
    for (uint32_t slot = 0; slot < SPOOR_NUM_TEMPLATES; slot++) {
        const uint32_t other = (uint32_t) ((2 * individual + 2 + slot % (count - 2)) % count);
        templates_out->of[slot] = other;
        slot_of[other] = (uint8_t) slot;
        self.last_seen[slot] = slot;
    }
    for (size_t block = 0; block < spoor_diploids_blocks(diploids); block++) {
        templates_out[block] = templates_out[block - (block > 0)];
        const uint32_t *order = orders->haplotype_at + block * count;
        for (size_t copy = 0; copy < 2; copy++) {
            const size_t place = orders->place_of[block * count + 2 * individual + copy];
            const size_t end = SPOOR_MIN(place + NEIGHBOURS + 1, count);
            for (size_t near = place - SPOOR_MIN(place, NEIGHBOURS); near < end; near++) {
                if (order[near] / 2 != individual) {
                    admit(&self, block, order[near]);
                }
            }
        }
    }
}
