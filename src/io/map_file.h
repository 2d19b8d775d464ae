/* Genetic maps: PLINK and selscan, EIGENSTRAT and XP-CLR, SHAPEIT, HapMap and Eagle, rates on
 * intervals, and SweepFinder2's recombination files. */
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "model/map.h"

typedef enum {
    SPOOR_MAP_CENTIMORGANS,
    SPOOR_MAP_MORGANS
} spoor_map_unit;

/* Start from {0}. Beyond its points, each map goes on at its own mean rate. */
typedef struct {
    spoor_names contigs; /* "" for a file without a contig column. */
    spoor_map *maps;     /* By contig. */
    size_t capacity;
} spoor_map_set;

/* Add the maps of a file. `unit` is that of genetic positions whose header names none. Flat
 * maps are added too, but fail as SPOOR_ERR_UNSUITED if the file has no other. */
int spoor_map_set_read(spoor_map_set *set, const char *path, spoor_map_unit unit,
                       spoor_error *error);

/* That contig's map, which is added if it is new; NULL if memory ran out. */
spoor_map *spoor_map_set_open(spoor_map_set *set, const char *contig);

/* The map of the named contig, or else one that names none; NULL if there is neither. */
const spoor_map *spoor_map_set_find(const spoor_map_set *set, const char *contig);

/* Morgans per bp over all the maps. */
double spoor_map_set_rate(const spoor_map_set *set);

void spoor_map_set_free(spoor_map_set *set);

/* Morgans per bp between a map's first and last points; 0 if it has fewer than two. */
double spoor_map_mean_rate(const spoor_map *map);

/* Fill an empty map. False if memory ran out. */
bool spoor_map_copy(const spoor_map *map, spoor_map *copy_out);

/* The choices of --map-unit, in the order of those units. */
extern const char *const spoor_map_units[];
