#include "arg/relatives.h"

#include "base/order.h"

static uint64_t shared_columns(const uint64_t *words, uint32_t count)
{
    uint64_t once = 0;
    uint64_t twice = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        twice |= once & words[rank];
        once |= words[rank];
    }
    return twice;
}

/* Link the sorted rows, then unlink them from the highest rank down. Each is left pointing at
 * its neighbours among lower ranks, ready to be put back. */
static void link_block(const spoor_keyed_row *sorted, uint32_t count, spoor_neighbours *list)
{
    for (uint32_t place = 0; place < count; place++) {
        list[sorted[place].row] =
            (spoor_neighbours){place == 0 ? SPOOR_NONE : sorted[place - 1].row,
                               place + 1 == count ? SPOOR_NONE : sorted[place + 1].row};
    }
    for (uint32_t rank = count; rank-- > 0;) {
        if (list[rank].before != SPOOR_NONE) {
            list[list[rank].before].after = list[rank].after;
        }
        if (list[rank].after != SPOOR_NONE) {
            list[list[rank].after].before = list[rank].before;
        }
    }
}

static spoor_neighbours *sort_blocks(const spoor_strip *strip, const uint64_t *shared,
                                     spoor_arena *arena)
{
    const uint32_t count = strip->num_ranks;
    spoor_neighbours *lists = SPOOR_NEW(arena, spoor_neighbours, strip->num_blocks * count);
    spoor_keyed_row *sorted = SPOOR_NEW(arena, spoor_keyed_row, 2 * (size_t) count);
    for (size_t block = strip->num_blocks; block-- > 0 && !arena->failed;) {
        const uint64_t *words = &strip->alleles[spoor_word_of(strip, block, 0)];
        for (uint32_t place = 0; place < count; place++) {
            sorted[place].row =
                block + 1 == strip->num_blocks ? (int32_t) place : sorted[place].row;
            /* Swapped, so that the leftmost columns count most. */
            sorted[place].key = __builtin_bswap64(words[sorted[place].row] & shared[block]);
        }
        spoor_order_rows(sorted, sorted + count, count);
        link_block(sorted, count, &lists[spoor_word_of(strip, block, 0)]);
    }
    return lists;
}

spoor_relatives spoor_relatives_index(const spoor_strip *strip, spoor_arena *arena)
{
    const uint32_t count = strip->num_ranks;
    spoor_relatives relatives = {.shared = SPOOR_NEW(arena, uint64_t, strip->num_blocks),
                                 .pooled = SPOOR_NEW(arena, uint32_t, count),
                                 .taken = SPOOR_NEW(arena, uint32_t, count)};
    for (size_t block = 0; block < strip->num_blocks && !arena->failed; block++) {
        relatives.shared[block] =
            shared_columns(&strip->alleles[spoor_word_of(strip, block, 0)], count);
    }
    if (count > SPOOR_FEW_HAPLOTYPES) {
        relatives.neighbours = sort_blocks(strip, relatives.shared, arena);
    }
    return relatives;
}

static void put_back(spoor_neighbours *list, int32_t rank)
{
    if (list[rank].before != SPOOR_NONE) {
        list[list[rank].before].after = rank;
    }
    if (list[rank].after != SPOOR_NONE) {
        list[list[rank].after].before = rank;
    }
}

void spoor_relatives_enter(spoor_relatives *relatives, const spoor_strip *strip, uint32_t count)
{
    for (; relatives->neighbours != NULL && relatives->num_entered < count;
         relatives->num_entered++) {
        for (size_t block = 0; block < strip->num_blocks; block++) {
            put_back(&relatives->neighbours[spoor_word_of(strip, block, 0)],
                     (int32_t) relatives->num_entered);
        }
    }
}
