#include <string.h>

#include "base/numeric.h"
#include "base/random.h"
#include "scan/haplotype/fill.h"

/* A difference counts as this many calls that the donor lacks. */
enum {
    DIFFERENCE_COST = 8
};

/* Copy the window's rows of a matrix, and turn them into a word for each haplotype. */
static void load_window(const spoor_filler *self, const uint64_t *matrix)
{
    const spoor_panel *panel = self->cohort->panel;
    const size_t words = panel->words_per_site;
    memset(self->rows, 0, SPOOR_FILL_WINDOW * words * sizeof(uint64_t));
    for (size_t row = 0; row < SPOOR_FILL_WINDOW; row++) {
        const size_t step = self->block * SPOOR_FILL_BLOCK + row - SPOOR_FILL_MARGIN;
        if (step < self->sequences->num_steps) {
            memcpy(self->rows + row * words, matrix + self->sequences->site[step] * words,
                   words * sizeof(uint64_t));
        }
    }
    SPOOR_KERNEL(spoor_transpose_bits)
    (self->rows, SPOOR_FILL_WINDOW, panel->num_haplotypes, self->columns);
}

static void load_sequences(const spoor_filler *self)
{
    const spoor_cohort *cohort = self->cohort;
    const bool paired = self->sequences->unphased;
    load_window(self, cohort->panel->missing);
    for (size_t member = 0; member < cohort->size; member++) {
        const uint64_t *columns = self->columns + cohort->slots[member];
        self->absent[member] = columns[0] | columns[paired];
        self->lacking[member] = (uint32_t) (self->absent[member] >> SPOOR_FILL_MARGIN);
    }
    load_window(self, cohort->panel->derived);
    for (size_t member = 0; member < cohort->size; member++) {
        const uint64_t *columns = self->columns + cohort->slots[member];
        self->any[member] = columns[0] | columns[paired];
        self->both[member] = columns[0] & columns[paired];
    }
}

static void put_bit(uint64_t *row, size_t index, bool value)
{
    spoor_clear_bit(row, index);
    row[index / 64] |= (uint64_t) value << index % 64;
}

/* The least key among the donors that have a call at a step; UINT32_MAX if none has. */
static uint32_t nearest_called(const uint32_t *keys, const uint32_t *lacking, size_t count,
                               int step)
{
    uint32_t best = UINT32_MAX;
    for (size_t donor = 0; donor < count; donor++) {
        const uint32_t key = keys[donor] | -(lacking[donor] >> step & 1);
        best = SPOOR_MIN(best, key);
    }
    return best;
}

static void fill_sequence(const spoor_filler *self, size_t member)
{
    const size_t size = self->cohort->size;
    const uint32_t count = (uint32_t) SPOOR_MIN(size, SPOOR_FILL_DONORS);
    const size_t first = SPOOR_MIN(member - SPOOR_MIN(member, count / 2), size - count);
    const uint64_t *any = self->any + first;
    const uint64_t *both = self->both + first;
    const uint64_t *absent = self->absent + first;
    const uint32_t *lacking = self->lacking + first;
    const uint32_t own = (uint32_t) (member - first);

    uint32_t keys[SPOOR_FILL_DONORS];
    for (size_t donor = 0; donor < count; donor++) {
        const uint64_t unknown = absent[donor] & ~absent[own];
        const uint64_t differ =
            ((any[own] ^ any[donor]) | (both[own] ^ both[donor])) & ~(absent[own] | absent[donor]);
        keys[donor] = (uint32_t) (DIFFERENCE_COST * (uint64_t) __builtin_popcountll(differ) +
                                  (uint64_t) __builtin_popcountll(unknown));
    }
    /* Ties fall differently for each sequence and block. Otherwise samples that lack a whole
     * stretch would become clones of one donor there, which looks like a sweep. */
    const uint64_t hash = spoor_mix(self->block * size + member + 1);
    keys[own] = DIFFERENCE_COST * SPOOR_FILL_WINDOW + 1; /* It is no donor to itself. */
    uint32_t nearest = UINT32_MAX;
    for (uint32_t donor = 0; donor < count; donor++) {
        const uint32_t lot = ((donor + (uint32_t) (hash >> 32)) * ((uint32_t) hash | 1)) >> 23;
        keys[donor] = (keys[donor] << 9 | lot) * SPOOR_FILL_DONORS + donor;
        nearest = SPOOR_MIN(nearest, keys[donor]);
    }
    const size_t slot = (size_t) self->cohort->slots[member];
    for (uint32_t wanted = lacking[own]; wanted != 0; wanted &= wanted - 1) {
        const int step = __builtin_ctz(wanted);
        const uint32_t best = lacking[nearest % SPOOR_FILL_DONORS] >> step & 1
                                  ? nearest_called(keys, lacking, count, step)
                                  : nearest;
        const size_t donor = best == UINT32_MAX ? own : best % SPOOR_FILL_DONORS;
        const size_t row = SPOOR_FILL_MARGIN + (size_t) step;
        uint64_t *bits = self->rows + row * self->cohort->panel->words_per_site;
        put_bit(bits, slot, any[donor] >> row & 1);
        put_bit(bits, slot + self->sequences->unphased, both[donor] >> row & 1);
    }
}

void SPOOR_DEFINE_KERNEL(spoor_fill_block)(spoor_filler *filler, size_t block)
{
    filler->block = block;
    load_sequences(filler);
    for (size_t member = 0; member < filler->cohort->size; member++) {
        if (filler->lacking[member] != 0) {
            fill_sequence(filler, member);
        }
    }
}
