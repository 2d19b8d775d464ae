/* Packing and unpacking the results of steps; see base/steps.h. Unpack into an empty one. */
#pragma once

#include "base/steps.h"
#include "model/b_map.h"
#include "model/demography.h"
#include "model/sfs.h"
#include "model/table.h"

void spoor_sfs_carry(spoor_sfs *sfs, spoor_parcel *parcel);
void spoor_demography_carry(spoor_demography *demography, spoor_parcel *parcel);
void spoor_b_map_carry(spoor_b_map *map, spoor_parcel *parcel);

/* Unpacking adds to any names that are there. */
void spoor_names_carry(spoor_names *names, spoor_parcel *parcel);

/* Its columns' names and types, and its rows. Unpacking creates it. */
void spoor_table_carry(spoor_table **table, spoor_parcel *parcel);

/* The cells of `count` rows that the table has already, from a column to the last. */
void spoor_rows_carry(spoor_table *table, size_t first_row, size_t count, size_t first_column,
                      spoor_parcel *parcel);
