#include "arg/relatives.h"
#include "base/numeric.h"

enum {
    /* These share out the candidates among their sources. More of one leaves less for the others.
     */
    NEIGHBOURS_EACH_WAY = 5,
    MOST_POOLED = SPOOR_FEW_HAPLOTYPES,
    OWNERS_PER_COLUMN = 2,
    NEAREST_WITH_TARGETS = 4,
    MOST_DEMES = 6
};

_Static_assert(SPOOR_MOST_CANDIDATES + 4 * NEIGHBOURS_EACH_WAY < MOST_POOLED, "the pool is small");

/* Of a difference in this block and in those that follow. A shared haplotype may start within
 * this one, so it counts for less than the next. */
static const uint32_t weight_of_block[] = {2, 4, 3, 2};

typedef struct {
    spoor_relatives *relatives;
    const spoor_partial_arg *partial_arg;
    uint32_t query;
    size_t block;
    spoor_candidates *chosen;
    uint32_t pool[MOST_POOLED];
    uint32_t pool_size;
} choice;

static void take(const choice *self, uint32_t rank)
{
    if (self->relatives->taken[rank] != self->relatives->num_choices &&
        self->chosen->count < SPOOR_MOST_CANDIDATES) {
        self->relatives->taken[rank] = self->relatives->num_choices;
        self->chosen->ranks[self->chosen->count++] = rank;
    }
}

static void pool(choice *self, uint32_t rank)
{
    self->pool[self->pool_size] = rank;
    self->pool_size += self->relatives->pooled[rank] != self->relatives->num_choices;
    self->relatives->pooled[rank] = self->relatives->num_choices;
}

static void pool_neighbours(choice *self, size_t block)
{
    const spoor_neighbours *list =
        &self->relatives->neighbours[spoor_word_of(&self->partial_arg->strip, block, 0)];
    for (int way = 0; way < 2; way++) {
        int32_t rank = (int32_t) self->query;
        for (int found = 0; found < NEIGHBOURS_EACH_WAY;) {
            rank = way == 0 ? list[rank].before : list[rank].after;
            if (rank == SPOOR_NONE) {
                break;
            }
            if ((uint32_t) rank < self->partial_arg->num_threaded) {
                pool(self, (uint32_t) rank);
                found++;
            }
        }
    }
}

static void fill_pool(choice *self, const spoor_candidates *last)
{
    if (self->partial_arg->num_threaded <= SPOOR_FEW_HAPLOTYPES) {
        for (; self->pool_size < self->partial_arg->num_threaded; self->pool_size++) {
            self->pool[self->pool_size] = self->pool_size;
        }
        return;
    }
    for (uint32_t slot = 0; slot < last->count; slot++) {
        pool(self, last->ranks[slot]);
    }
    pool_neighbours(self, self->block);
    if (self->block + 1 < self->partial_arg->strip.num_blocks) {
        pool_neighbours(self, self->block + 1);
    }
}

/* Give each of the pool a key: its distance from the query, above its place in the pool. */
static void score_pool(const choice *self, uint32_t *keys)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    for (uint32_t place = 0; place < MOST_POOLED; place++) {
        keys[place] = place < self->pool_size ? place : INT32_MAX;
    }
    const size_t end = SPOOR_MIN(self->block + SPOOR_COUNT(weight_of_block), strip->num_blocks);
    for (size_t block = self->block; block < end; block++) {
        const uint64_t *words = &strip->alleles[spoor_word_of(strip, block, 0)];
        const uint64_t query = words[self->query];
        const uint64_t telling =
            spoor_called_in(strip, block, self->query) & self->relatives->shared[block];
        const uint32_t weight = MOST_POOLED * weight_of_block[block - self->block];
        for (uint32_t place = 0; place < self->pool_size; place++) {
            const uint64_t differing = (words[self->pool[place]] ^ query) & telling;
            keys[place] += weight * (uint32_t) __builtin_popcountll(differing);
        }
    }
}

/* A close match's lineage soon joins another, and the query may join any lineage from there to the
 * root. */
static void take_with_targets(const choice *self, uint32_t rank)
{
    const uint32_t *first_step = &self->partial_arg->strip.first_step[self->block];
    uint32_t slot = self->chosen->count;
    take(self, rank);
    for (; slot < self->chosen->count && self->chosen->count < SPOOR_MOST_CANDIDATES; slot++) {
        const spoor_lineage *lineage = &self->partial_arg->lineages[self->chosen->ranks[slot]];
        for (const spoor_lineage_piece *piece = spoor_piece_at(lineage, first_step[0]);
             piece->first_step < first_step[1]; piece++) {
            if (piece->target != SPOOR_NONE) {
                take(self, (uint32_t) piece->target);
            }
        }
    }
}

static void take_nearest(choice *self, const spoor_candidates *last)
{
    uint32_t keys[MOST_POOLED];
    fill_pool(self, last);
    score_pool(self, keys);
    uint32_t floor = 0;
    for (uint32_t count = 0; count < self->pool_size && self->chosen->count < SPOOR_MOST_CANDIDATES;
         count++) {
        /* Keys below the floor wrap round to the top. */
        uint32_t least = UINT32_MAX;
        for (uint32_t place = 0; place < MOST_POOLED; place++) {
            least = SPOOR_MIN(least, keys[place] - floor);
        }
        const uint32_t rank = self->pool[(least + floor) % MOST_POOLED];
        if (count < NEAREST_WITH_TARGETS) {
            take_with_targets(self, rank);
        } else {
            take(self, rank);
        }
        floor += least + 1;
    }
}

/* The lineages that bear the mutations which the query shares, while there are fewer candidates
 * than `most`. */
static void take_owners(const choice *self, uint64_t columns, uint32_t most)
{
    const spoor_partial_arg *partial_arg = self->partial_arg;
    const uint64_t *words =
        &partial_arg->strip.alleles[spoor_word_of(&partial_arg->strip, self->block, 0)];
    columns &= partial_arg->changed[self->block] & (words[self->query] ^ words[0]);
    for (; columns != 0 && self->chosen->count < most; columns &= columns - 1) {
        int32_t index =
            partial_arg->first_change[self->block * SPOOR_BLOCK + __builtin_ctzll(columns)];
        for (int count = 0; count < OWNERS_PER_COLUMN && index != SPOOR_NONE; count++) {
            take(self, partial_arg->changes[index].rank);
            index = partial_arg->changes[index].next;
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_relatives_choose)(spoor_relatives *relatives,
                                                 const spoor_partial_arg *partial_arg,
                                                 uint32_t query, size_t block,
                                                 const spoor_candidates *last, uint32_t kept,
                                                 spoor_candidates *chosen_out)
{
    choice self = {relatives, partial_arg, query, block, chosen_out};
    chosen_out->count = 0;
    relatives->num_choices++;
    if (partial_arg->num_threaded <= SPOOR_MOST_CANDIDATES) {
        for (uint32_t rank = 0; rank < partial_arg->num_threaded; rank++) {
            take(&self, rank);
        }
        return;
    }
    take(&self, 0);
    /* The lowest rank of a deme has the lineage that stays in it longest. */
    for (size_t deme = 0; deme < SPOOR_MIN(partial_arg->num_sampled_demes, MOST_DEMES); deme++) {
        take(&self, partial_arg->first_of_deme[deme]);
    }
    take_owners(&self, spoor_focal_in(&partial_arg->strip, block), SPOOR_MOST_CANDIDATES);
    for (; kept != 0 && chosen_out->count < SPOOR_MOST_CANDIDATES / 2; kept &= kept - 1) {
        take(&self, last->ranks[__builtin_ctz(kept)]);
    }
    take_owners(&self, UINT64_MAX, SPOOR_MOST_CANDIDATES - NEAREST_WITH_TARGETS);
    take_nearest(&self, last);
}
