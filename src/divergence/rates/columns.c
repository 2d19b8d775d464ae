#include "divergence/rates/columns.h"

#include <stdlib.h>
#include <string.h>

#include <gsl/gsl_randist.h>

#include "base/memory.h"
#include "base/numeric.h"

enum {
    RUN = 1024
};

static inline uint32_t *slot_of(const spoor_columns *self, uint64_t hash)
{
    const size_t last = 2 * self->capacity - 1;
    size_t at = hash >> 32 & last;
    while (self->slots[at] != 0 && self->hashes[self->slots[at] - 1] != hash) {
        at = (at + 1) & last;
    }
    return &self->slots[at];
}

static void fill_slots(const spoor_columns *self)
{
    memset(self->slots, 0, 2 * self->capacity * sizeof(*self->slots));
    for (uint32_t column = 0; column < self->count; column++) {
        *slot_of(self, self->hashes[column]) = column + 1;
    }
}

static bool grow(spoor_columns *self)
{
    const size_t old = self->capacity, capacity = SPOOR_MAX(2 * old, 256);
    const size_t width = self->num_species;
    if (!SPOOR_RESIZE(self->tiles, capacity / SPOOR_TILE_COLUMNS * width) ||
        !SPOOR_RESIZE(self->weights, capacity) || !SPOOR_RESIZE(self->hashes, capacity) ||
        !SPOOR_RESIZE(self->slots, 2 * capacity)) {
        return false;
    }
    memset(self->tiles + old / SPOOR_TILE_COLUMNS * width, 0,
           (capacity - old) / SPOOR_TILE_COLUMNS * width * sizeof(*self->tiles));
    memset(self->weights + old, 0, (capacity - old) * sizeof(*self->weights));
    self->capacity = capacity;
    fill_slots(self);
    return true;
}

static void toggle(const spoor_columns *self, size_t column, size_t species, uint32_t code)
{
    self->tiles[column / SPOOR_TILE_COLUMNS * self->num_species + species] ^=
        code << column % SPOOR_TILE_COLUMNS * 4;
}

/* Columns are told apart by 64 random bits. An absent species adds nothing, as a gap does. */
static void hash_run(const spoor_aligned_block *block, size_t num_species, size_t first,
                     size_t count, uint64_t *hashes)
{
    memset(hashes, 0, count * sizeof(*hashes));
    for (size_t species = 0; species < num_species; species++) {
        const uint8_t *row = block->rows[species];
        const uint64_t factor = spoor_mix(species + 1);
        for (size_t column = 0; row != NULL && column < count; column++) {
            hashes[column] += factor * row[first + column];
        }
    }
}

bool spoor_columns_add(spoor_columns *self, const spoor_aligned_block *block, size_t first,
                       size_t end, uint32_t *numbers_out)
{
    uint64_t hashes[RUN];
    for (size_t column = first; column < end; column++) {
        if ((column - first) % RUN == 0) {
            hash_run(block, self->num_species, column, SPOOR_MIN(end - column, RUN), hashes);
        }
        if (self->count == self->capacity && !grow(self)) {
            return false;
        }
        const uint64_t hash = hashes[(column - first) % RUN];
        uint32_t *slot = slot_of(self, hash);
        if (*slot == 0) {
            for (size_t species = 0; species < self->num_species; species++) {
                const uint8_t *row = block->rows[species];
                toggle(self, self->count, species, row != NULL ? row[column] : 0);
            }
            self->hashes[self->count] = hash;
            *slot = (uint32_t) ++self->count;
        }
        self->weights[*slot - 1]++;
        if (numbers_out != NULL) {
            numbers_out[column - first] = *slot - 1;
        }
    }
    return true;
}

void spoor_columns_halve(spoor_columns *self, spoor_random *random)
{
    const gsl_rng view = spoor_random_gsl(random);
    const size_t count = self->count;
    self->count = 0;
    for (size_t column = 0; column < count; column++) {
        const double weight =
            gsl_ran_binomial(&view, 0.5, (unsigned) fmin(self->weights[column], UINT32_MAX));
        for (size_t species = 0; species < self->num_species; species++) {
            const uint32_t code = spoor_column_code(self, column, species);
            toggle(self, column, species, code);
            toggle(self, self->count, species, weight > 0 ? code : 0);
        }
        self->weights[column] = 0;
        self->weights[self->count] = weight;
        self->hashes[self->count] = self->hashes[column];
        self->count += weight > 0;
    }
    fill_slots(self);
}

double spoor_columns_count_called(const spoor_columns *self, const bool *marks, int least)
{
    double total = 0;
    for (size_t column = 0; column < self->count; column++) {
        total += spoor_column_is_called(self, column, marks, least) ? self->weights[column] : 0;
    }
    return total;
}

void spoor_columns_count_bases(const spoor_columns *self, const bool *marks, double counts_out[4])
{
    double by_code[16] = {0};
    for (size_t column = 0; column < self->count; column++) {
        for (size_t species = 0; species < self->num_species; species++) {
            by_code[spoor_column_code(self, column, species)] +=
                marks == NULL || marks[species] ? self->weights[column] : 0;
        }
    }
    for (int base = 0; base < 4; base++) {
        counts_out[base] = by_code[15 ^ 1 << base];
    }
}

void spoor_columns_free(spoor_columns *self)
{
    free(self->tiles);
    free(self->weights);
    free(self->hashes);
    free(self->slots);
    *self = (spoor_columns){self->num_species};
}
