/* A measure against the rate of recombination, where linked selection shows. */
#pragma once

#include "infer/verdict/tracks.h"
#include "model/contig.h"
#include "model/table.h"

/* Add a spoor_recombination_row for each tenth of the windows, by their rate. There is a contig for
 * each piece of the tracks. False if memory ran out. */
bool spoor_track_by_recombination(const spoor_tracks *tracks, size_t measure,
                                  const spoor_contig *contigs, spoor_table *table);

/* Add the spoor_linked_selection_row of a measure of diversity. */
bool spoor_track_test_linked_selection(const spoor_tracks *tracks, size_t measure,
                                       const spoor_contig *contigs, spoor_table *table);
