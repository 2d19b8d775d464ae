#include "infer/tracks/by_recombination.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include "infer/tracks/linked_selection.h"
#include "model/standardise.h"

enum {
    NUM_CLASSES = 10,
    /* Neighbours are linked, so the error bars count about so many windows as one draw. */
    WINDOWS_PER_DRAW = 5,
    /* Linked selection answers to the rate over a wider stretch than one window. */
    WINDOWS_PER_BLOCK = 10
};

bool spoor_track_by_recombination(const spoor_tracks *tracks, size_t measure,
                                  const spoor_contig *contigs, spoor_table *table)
{
    spoor_arena arena = {0};
    double *rates = SPOOR_NEW(&arena, double, tracks->num_windows);
    double *sorted = SPOOR_NEW(&arena, double, tracks->num_windows);
    for (size_t index = 0; !arena.failed && index < tracks->num_pieces; index++) {
        const spoor_piece *piece = &tracks->pieces[index];
        const spoor_map *map = &contigs[index].map;
        for (size_t window = piece->first; window < piece->first + piece->count; window++) {
            const double start = (double) spoor_window_start(tracks, piece, window);
            const double morgans = spoor_map_morgans(map, start + (double) tracks->width) -
                                   spoor_map_morgans(map, start);
            const bool known = !isnan(tracks->values[window * tracks->num_measures + measure]);
            sorted[window] = rates[window] = known ? morgans / (double) tracks->width : NAN;
        }
    }
    const size_t known = arena.failed ? 0 : spoor_sort_known(sorted, tracks->num_windows);
    spoor_moments rate[NUM_CLASSES] = {{0}};
    spoor_moments values[NUM_CLASSES] = {{0}};
    for (size_t window = 0; known > 0 && window < tracks->num_windows; window++) {
        if (!isnan(rates[window])) {
            const size_t class = spoor_lower_bound_real(sorted, known, rates[window] * (1 - 1e-6)) *
                                 NUM_CLASSES / known;
            const double value = tracks->values[window * tracks->num_measures + measure];
            spoor_moments_merge(&rate[class], (spoor_moments){1, rates[window]});
            spoor_moments_merge(&values[class], (spoor_moments){1, value});
        }
    }
    bool added = !arena.failed;
    for (size_t class = 0; added && class < NUM_CLASSES; class ++) {
        const spoor_moments *moments = &values[class];
        const double margin = 2 * sqrt(WINDOWS_PER_DRAW * moments->squares) / moments->count;
        spoor_recombination_row *row =
            moments->count > 1 ? SPOOR_ADD_ROW(spoor_recombination_row, table) : NULL;
        added = row != NULL || moments->count <= 1;
        if (row != NULL) {
            *row = (spoor_recombination_row){rate[class].mean, moments->mean,
                                             moments->mean - margin, moments->mean + margin};
        }
    }
    spoor_arena_free(&arena);
    return added;
}

bool spoor_track_test_linked_selection(const spoor_tracks *tracks, size_t measure,
                                       const spoor_contig *contigs, spoor_table *table)
{
    spoor_diversity_block *blocks =
        calloc(tracks->num_windows / WINDOWS_PER_BLOCK + 1, sizeof(*blocks));
    size_t count = 0;
    for (size_t index = 0; blocks != NULL && index < tracks->num_pieces; index++) {
        const spoor_piece *piece = &tracks->pieces[index];
        const spoor_contig *contig = &contigs[index];
        for (size_t first = piece->first; contig->has_map && !contig->sex_linked &&
                                          first + WINDOWS_PER_BLOCK <= piece->first + piece->count;
             first += WINDOWS_PER_BLOCK) {
            double sum = 0, known = 0;
            for (size_t window = first; window < first + WINDOWS_PER_BLOCK; window++) {
                const double value = tracks->values[window * tracks->num_measures + measure];
                sum += isnan(value) ? 0 : value;
                known += !isnan(value);
            }
            const double start = (double) spoor_window_start(tracks, piece, first);
            const double bases = WINDOWS_PER_BLOCK * (double) tracks->width;
            const double morgans = spoor_map_morgans(&contig->map, start + bases) -
                                   spoor_map_morgans(&contig->map, start);
            blocks[count] = (spoor_diversity_block){morgans / bases, sum / known};
            count += 2 * known >= WINDOWS_PER_BLOCK;
        }
    }
    spoor_linked_selection_row *row = SPOOR_ADD_ROW(spoor_linked_selection_row, table);
    const bool tested =
        blocks != NULL && row != NULL && spoor_test_linked_selection(blocks, count, row);
    free(blocks);
    return tested;
}
