#include "methods/linkage/units.h"

#include <string.h>

#include "base/numeric.h"

spoor_units spoor_haplotype_units(const spoor_panel *panel)
{
    return (spoor_units){panel, panel->num_haplotypes, 1, panel->words_per_site};
}

spoor_units spoor_individual_units(const spoor_panel *panel)
{
    uint32_t highest = panel->ploidy;
    for (uint32_t unit = 0; panel->ploidy == 0 && unit < panel->num_individuals; unit++) {
        highest =
            SPOOR_MAX(highest, panel->first_haplotype[unit + 1] - panel->first_haplotype[unit]);
    }
    return (spoor_units){panel, panel->num_individuals, highest,
                         spoor_words_for(panel->num_individuals)};
}

/* Hashes spread evenly, so dealing them out by their first byte leaves little to sort. */
static void sort_hashes(uint64_t *hashes, size_t count)
{
    size_t next[UINT8_MAX + 1] = {0};
    size_t ends[UINT8_MAX + 1] = {0};
    for (size_t index = 0; index < count; index++) {
        ends[hashes[index] >> 56]++;
    }
    for (size_t byte = 1; byte <= UINT8_MAX; byte++) {
        ends[byte] += next[byte] = ends[byte - 1];
    }
    for (size_t byte = 0, first = 0; byte <= UINT8_MAX; first = ends[byte++]) {
        for (; next[byte] < ends[byte]; next[byte]++) {
            uint64_t held = hashes[next[byte]];
            while (held >> 56 != byte) {
                uint64_t *place = &hashes[next[held >> 56]++];
                const uint64_t displaced = *place;
                *place = held;
                held = displaced;
            }
            hashes[next[byte]] = held;
        }
        spoor_sort_words(hashes + first, ends[byte] - first);
    }
}

/* Turn signatures into the units' numbers, in their order. */
static void sort_units(const spoor_units *units, uint64_t *signatures)
{
    const uint64_t numbers = UINT64_MAX >> __builtin_clzll(units->count | 1);
    for (size_t unit = 0; unit < units->count; unit++) {
        signatures[unit] = (signatures[unit] & ~numbers) | unit;
    }
    sort_hashes(signatures, units->count);
    for (size_t rank = 0; rank < units->count; rank++) {
        signatures[rank] &= numbers;
    }
}

void spoor_units_order(const spoor_units *units, const size_t *sites, size_t num_sites,
                       uint64_t *rows, uint64_t *order_out)
{
    memset(order_out, 0, units->count * sizeof(*order_out));
    for (size_t index = 0; index < num_sites; index += SPOOR_SIGNED_AT_ONCE) {
        SPOOR_KERNEL(spoor_units_sign)
        (units, sites + index, SPOOR_MIN(num_sites - index, SPOOR_SIGNED_AT_ONCE), index, rows,
         order_out);
    }
    sort_units(units, order_out);
}
