/* The distinct columns of an alignment, each with the number of its copies. */
#pragma once

#include <stdbool.h>

#include "base/random.h"
#include "model/aligned_block.h"

enum {
    SPOOR_TILE_COLUMNS = 8
};

/* Start from {num_species}. Arrays are padded to whole tiles, with gaps of no weight. */
typedef struct {
    size_t num_species;
    size_t count, capacity;
    uint32_t *tiles; /* By tile and species: four bits for each column, as in a block. */
    double *weights;
    uint64_t *hashes;
    uint32_t *slots; /* Twice `capacity` of them: a column plus one, or 0. */
} spoor_columns;

static inline size_t spoor_num_tiles(const spoor_columns *columns)
{
    return (columns->count + SPOOR_TILE_COLUMNS - 1) / SPOOR_TILE_COLUMNS;
}

static inline unsigned spoor_column_code(const spoor_columns *columns, size_t column,
                                         size_t species)
{
    return columns->tiles[column / SPOOR_TILE_COLUMNS * columns->num_species + species] >>
               column % SPOOR_TILE_COLUMNS * 4 &
           15;
}

/* Whether so many of the marked species have a base. `marks` is NULL for all. */
static inline bool spoor_column_is_called(const spoor_columns *columns, size_t column,
                                          const bool *marks, int least)
{
    for (size_t species = 0; least > 0 && species < columns->num_species; species++) {
        least -= (marks == NULL || marks[species]) && spoor_column_code(columns, column, species);
    }
    return least == 0;
}

/* Add columns first .. end - 1 of a block. `numbers_out`, unless NULL, gets the number of each.
 * False if memory ran out. */
bool spoor_columns_add(spoor_columns *self, const spoor_aligned_block *block, size_t first,
                       size_t end, uint32_t *numbers_out);

/* Keep each copy of a column with a chance of a half. */
void spoor_columns_halve(spoor_columns *self, spoor_random *random);

/* The copies of the columns that are called so. */
double spoor_columns_count_called(const spoor_columns *self, const bool *marks, int least);

/* The copies of A, C, G and T among the marked species. */
void spoor_columns_count_bases(const spoor_columns *self, const bool *marks, double counts_out[4]);

/* Leaves it empty. */
void spoor_columns_free(spoor_columns *self);
