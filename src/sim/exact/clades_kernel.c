#include "sim/exact/clades.h"

static inline __attribute__((always_inline)) void unite(const spoor_clade *clades, size_t first,
                                                        size_t end, size_t width, uint64_t *rows)
{
    for (size_t clade = first; clade < end; clade++) {
        const uint64_t *one = rows + clades[clade].parts[0] * width;
        const uint64_t *other = rows + clades[clade].parts[1] * width;
        uint64_t both[SPOOR_WIDEST_CLADE_BLOCK];
        for (size_t word = 0; word < width; word++) {
            both[word] = one[word] | other[word];
        }
        for (size_t word = 0; word < width; word++) {
            rows[clade * width + word] = both[word];
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_unite_clades)(const spoor_clade *clades, size_t first, size_t end,
                                             size_t width, uint64_t *rows)
{
    switch (width) {
    case 1:
        unite(clades, first, end, 1, rows);
        break;
    case 2:
        unite(clades, first, end, 2, rows);
        break;
    case 4:
        unite(clades, first, end, 4, rows);
        break;
    default:
        unite(clades, first, end, SPOOR_WIDEST_CLADE_BLOCK, rows);
    }
}
