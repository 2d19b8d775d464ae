#include "base/numeric.h"
#include "phase/steps.h"

/* A clone, or a sib where both haplotypes are shared, would confirm any phase that the two have in
 * common. So a template is not used amid this many blocks on each side of equal genotypes. */
enum {
    ALIKE_BLOCKS = 3
};

static void find_alike(const spoor_diploids *diploids, uint32_t individual,
                       spoor_phase_scratch *scratch)
{
    for (size_t block = 0; block < spoor_diploids_blocks(diploids); block++) {
        const uint64_t *alleles = spoor_block_alleles(diploids, block);
        const uint64_t *missing = spoor_block_missing(diploids, block);
        const uint64_t *own = alleles + 2 * (size_t) individual;
        uint64_t alike = 0;
        for (size_t slot = 0; slot < SPOOR_NUM_TEMPLATES; slot++) {
            const size_t owner = scratch->templates[block].of[slot] / 2;
            const uint64_t *other = alleles + 2 * owner;
            const uint64_t differs = ((own[0] | own[1]) ^ (other[0] | other[1])) |
                                     ((own[0] & own[1]) ^ (other[0] & other[1]));
            alike |= (uint64_t) ((differs & ~(missing[individual] | missing[owner])) == 0) << slot;
        }
        scratch->alike[block] = alike;
    }
}

static uint64_t barred_at(const uint64_t *alike, size_t block, size_t blocks)
{
    uint64_t barred = UINT64_MAX;
    for (size_t near = block - SPOOR_MIN(block, ALIKE_BLOCKS);
         near < SPOOR_MIN(block + ALIKE_BLOCKS + 1, blocks); near++) {
        barred &= alike[near];
    }
    return barred;
}

typedef struct {
    const spoor_diploids *diploids;
    spoor_phase_step *next;
    double reached;
} laying;

static inline void add_step(laying *self, spoor_phase_step step, size_t first_column)
{
    const double *morgans = self->diploids->morgans;
    const double middle = (morgans[first_column] + morgans[step.column]) / 2;
    step.morgans = (float) (middle - self->reached);
    self->reached = middle;
    *self->next++ = step;
}

static inline void add_run(laying *self, size_t block, const uint64_t *carriers, uint64_t own,
                           uint64_t called, uint64_t missing)
{
    const uint64_t columns = called | missing;
    if (columns == 0) {
        return;
    }
    spoor_phase_step step = {.missing = missing,
                             .set = SPOOR_NO_SET,
                             .column =
                                 (uint32_t) (64 * block + 63 - (size_t) __builtin_clzll(columns))};
    for (uint64_t bits = called; bits != 0; bits &= bits - 1) {
        const int bit = __builtin_ctzll(bits);
        const uint64_t differing = carriers[bit] ^ -(own >> bit & 1);
        step.differing[1] |= step.differing[0] & differing;
        step.differing[0] |= differing;
    }
    add_step(self, step, 64 * block + (size_t) __builtin_ctzll(columns));
}

void SPOOR_DEFINE_KERNEL(spoor_phase_steps_lay)(const spoor_diploids *diploids,
                                                const uint64_t *shared, uint32_t individual,
                                                spoor_phase_scratch *scratch)
{
    const size_t blocks = spoor_diploids_blocks(diploids);
    const spoor_phase_links *links = &diploids->links[individual];
    laying self = {diploids, scratch->steps, diploids->morgans[0]};
    find_alike(diploids, individual, scratch);
    for (size_t block = 0, link = 0; block < blocks; block++) {
        const uint64_t *alleles = spoor_block_alleles(diploids, block);
        const uint64_t own = alleles[2 * (size_t) individual];
        const uint64_t missing = spoor_block_missing(diploids, block)[individual];
        const uint64_t barred = barred_at(scratch->alike, block, blocks);
        uint64_t words[SPOOR_NUM_TEMPLATES], carriers[64];
        for (size_t slot = 0; slot < SPOOR_NUM_TEMPLATES; slot++) {
            words[slot] = alleles[scratch->templates[block].of[slot]];
        }
        SPOOR_KERNEL(spoor_transpose_bits)(words, SPOOR_NUM_TEMPLATES, 64, carriers);
        uint64_t ahead = UINT64_MAX;
        for (uint64_t bits = (own ^ alleles[2 * (size_t) individual + 1]) & ~missing; bits != 0;
             bits &= bits - 1) {
            const int bit = __builtin_ctzll(bits);
            const uint32_t column = (uint32_t) (64 * block) + (uint32_t) bit;
            const uint64_t run = ahead & ((bits & -bits) - 1);
            add_run(&self, block, carriers, own, run & shared[block] & ~missing, run & missing);
            ahead = UINT64_MAX << bit << 1;
            const bool is_linked = link < links->count && links->items[link].column == column;
            const uint32_t set = is_linked ? links->items[link++].set : SPOOR_NO_SET;
            if (is_linked) {
                scratch->set_end[set] = column;
                scratch->set_state[set] = SPOOR_SET_UNMET;
            }
            const bool is_singleton = !(shared[block] >> bit & 1);
            add_step(&self,
                     (spoor_phase_step){{is_singleton ? 0 : carriers[bit] | barred,
                                         is_singleton ? 0 : ~carriers[bit] | barred},
                                        .column = column,
                                        set,
                                        true,
                                        is_singleton,
                                        own >> bit & 1},
                     column);
        }
        add_run(&self, block, carriers, own, ahead & shared[block] & ~missing, ahead & missing);
    }
    scratch->num_steps = (size_t) (self.next - scratch->steps);
}
