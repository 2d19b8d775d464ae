#include <math.h>
#include <string.h>

#include "base/bit_lanes.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "methods/windows/homozygosity.h"

enum {
    WIDTH = SPOOR_LANES(uint64_t)
};

/* Each unit's alleles along the window, and where they are known. */
typedef struct {
    size_t count;
    size_t length; /* In bits. */
    size_t words;
    uint64_t *alleles;
    uint64_t *known;
} strings;

/* `table` has room for four times the strings. Sizes are left at each class's first member. */
static void group_identical(const strings *units, uint64_t *table, uint64_t *sizes)
{
    const int table_bits = 64 - __builtin_clzll(2 * units->count - 1);
    const size_t last_slot = ((size_t) 1 << table_bits) - 1;
    const size_t words = units->words;
    memset(table, 0, (last_slot + 1) * sizeof(*table));
    for (size_t unit = 0; unit < units->count; unit++) {
        const uint64_t *own = units->alleles + unit * words;
        uint64_t hash = 0;
        for (size_t word = 0; word < words; word++) {
            hash = (hash ^ hash >> 32 ^ own[word]) * 0x9e3779b97f4a7c15U;
        }
        size_t slot = hash >> (64 - table_bits);
        for (;; slot = (slot + 1) & last_slot) {
            table[slot] = table[slot] == 0 ? unit + 1 : table[slot];
            const uint64_t *other = units->alleles + (table[slot] - 1) * words;
            uint64_t differ = 0;
            for (size_t word = 0; word < words; word++) {
                differ |= own[word] ^ other[word];
            }
            if (differ == 0) {
                break;
            }
        }
        sizes[table[slot] - 1]++;
    }
}

static inline spoor_words conflicts_in(const uint64_t *alleles, const uint64_t *known,
                                       const spoor_words *classes, size_t word)
{
    return (classes[2 * word] ^ alleles[word]) & classes[2 * word + 1] & known[word];
}

/* Classes are stored WIDTH to a block, as a vector of alleles and one of calls for each word. An
 * unused class knows nothing, so the first of them takes any unit. */
static size_t first_compatible(const uint64_t *alleles, const uint64_t *known, size_t words,
                               const spoor_words *classes)
{
    /* These few words rule out most classes. */
    const size_t early[] = {0, words / 3, 2 * words / 3};
    for (size_t first = 0;; first += WIDTH, classes += 2 * words) {
        spoor_words conflicts = {0};
        for (size_t index = 0; index < SPOOR_COUNT(early); index++) {
            conflicts |= conflicts_in(alleles, known, classes, early[index]);
        }
        if (spoor_zero_words(conflicts) == 0) {
            continue;
        }
        for (size_t word = 1; word < words; word++) {
            conflicts |= conflicts_in(alleles, known, classes, word);
        }
        const uint32_t open = spoor_zero_words(conflicts);
        if (open != 0) {
            return first + (size_t) __builtin_ctz(open);
        }
    }
}

/* List the units that know at least half of their string, fewest gaps first, and return how many
 * they are. `order` has room for three times the units, and its last third has the order in which
 * ties fall. `places` has room for a count of each number of gaps. */
static size_t order_by_gaps(const strings *units, uint64_t *places, uint64_t *order)
{
    uint64_t *gaps = order + units->count;
    memset(places, 0, (units->length + 1) * sizeof(*places));
    for (size_t unit = 0; unit < units->count; unit++) {
        gaps[unit] = units->length;
        for (size_t word = 0; word < units->words; word++) {
            gaps[unit] -= (uint64_t) __builtin_popcountll(units->known[unit * units->words + word]);
        }
        places[gaps[unit]]++;
    }
    for (size_t number = 0, before = 0; number <= units->length; number++) {
        const size_t with_number = places[number];
        places[number] = before;
        before += with_number;
    }
    for (size_t rank = 0; rank < units->count; rank++) {
        const uint64_t unit = order[2 * units->count + rank];
        order[places[gaps[unit]]++] = unit;
    }
    return places[units->length / 2];
}

static void group_compatible(const strings *units, uint64_t *order, uint64_t *classes,
                             uint64_t *sizes)
{
    const size_t words = units->words;
    const size_t num_taken = order_by_gaps(units, classes, order);
    memset(classes, 0, (units->count + WIDTH - 1) / WIDTH * words * 2 * sizeof(spoor_words));
    for (size_t rank = 0; rank < num_taken; rank++) {
        const uint64_t *alleles = units->alleles + order[rank] * words;
        const uint64_t *known = units->known + order[rank] * words;
        const size_t class = first_compatible(alleles, known, words, (spoor_words *) classes);
        uint64_t *lane = classes + class / WIDTH * WIDTH * 2 * words + class % WIDTH;
        for (size_t word = 0; word < words; word++) {
            lane[2 * word * WIDTH] |= alleles[word];
            lane[(2 * word + 1) * WIDTH] |= known[word];
        }
        sizes[class]++;
    }
}

static spoor_homozygosity from_class_sizes(const uint64_t *sizes, size_t count)
{
    spoor_homozygosity result = {0};
    uint64_t top[3] = {0};
    uint64_t squares = 0;
    for (size_t class = 0; class < count; class ++) {
        uint64_t size = sizes[class];
        result.num_units += size;
        result.num_classes += size > 0;
        squares += size * size;
        for (size_t rank = 0; rank < 3; rank++) {
            const uint64_t larger = SPOOR_MAX(top[rank], size);
            size = SPOOR_MIN(top[rank], size);
            top[rank] = larger;
        }
    }
    const double pairs = result.num_units > 0 ? (double) result.num_units * result.num_units : NAN;
    const uint64_t pooled_two = squares + 2 * top[0] * top[1];
    result.h1 = (double) squares / pairs;
    result.h12 = (double) pooled_two / pairs;
    result.h123 = (double) (pooled_two + 2 * (top[0] + top[1]) * top[2]) / pairs;
    result.h2_h1 = squares > 0 ? (double) (squares - top[0] * top[0]) / (double) squares : NAN;
    return result;
}

static bool all_called(const spoor_panel *panel, const size_t *sites, size_t num_sites)
{
    bool complete = true;
    for (size_t index = 0; panel->missing != NULL && index < num_sites; index++) {
        complete &= panel->counts[sites[index]].called == panel->num_haplotypes;
    }
    return complete;
}

spoor_homozygosity SPOOR_DEFINE_KERNEL(spoor_measure_homozygosity)(const spoor_units *units,
                                                                   const size_t *sites,
                                                                   size_t num_sites,
                                                                   uint64_t *scratch)
{
    const size_t layers = units->num_layers;
    const size_t length = num_sites * layers;
    const size_t padded_units = 64 * units->words;
    const size_t matrix = padded_units * spoor_words_for(length);
    uint64_t *classes = scratch;
    uint64_t *known_rows = scratch + 2 * matrix;
    const strings by_unit = {units->count, length, spoor_words_for(length), scratch + 3 * matrix,
                             scratch + 4 * matrix};
    uint64_t *sizes = scratch + 5 * matrix;
    uint64_t *table = sizes + padded_units;
    uint64_t *allele_rows = table + 4 * padded_units;

    const bool complete = all_called(units->panel, sites, num_sites);
    for (size_t index = 0; index < num_sites; index++) {
        /* A site's row of calls lands where the next site will start. */
        uint64_t *rows = allele_rows + index * layers * units->words;
        SPOOR_KERNEL(spoor_units_read)(units, sites[index], rows);
        for (size_t layer = 0; !complete && layer < layers; layer++) {
            memcpy(known_rows + (index * layers + layer) * units->words,
                   rows + layers * units->words, units->words * sizeof(*rows));
        }
    }
    SPOOR_KERNEL(spoor_transpose_bits)(allele_rows, length, units->count, by_unit.alleles);
    memset(sizes, 0, units->count * sizeof(*sizes));
    if (complete) {
        group_identical(&by_unit, table, sizes);
    } else {
        SPOOR_KERNEL(spoor_transpose_bits)(known_rows, length, units->count, by_unit.known);
        spoor_units_order(units, sites, num_sites, classes, table + 2 * by_unit.count);
        group_compatible(&by_unit, table, classes, sizes);
    }
    return from_class_sizes(sizes, units->count);
}
