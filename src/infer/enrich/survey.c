#include "infer/enrich/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "infer/verdict/tracks.h"

enum {
    /* With fewer regions than this, hardly any set could be significant. */
    LEAST_SIGNIFICANT = 10,
    USUAL_TOP = 30
};

static const char *text_in(const spoor_table *table, size_t row, const char *name)
{
    const int column = spoor_table_find(table, name);
    const char *text = column < 0 ? NULL : spoor_table_text(table, row, (size_t) column);
    return text != NULL ? text : "";
}

static double number_in(const spoor_table *table, size_t row, const char *name)
{
    const int column = spoor_table_find(table, name);
    return column < 0 ? NAN : spoor_table_number(table, row, (size_t) column);
}

static int add_row(spoor_mask_set *set, const spoor_table *table, size_t row, spoor_error *error)
{
    const char *contig = text_in(table, row, "chrom");
    const double start = number_in(table, row, "start"), end = number_in(table, row, "end");
    if (contig[0] == '\0' || !(start >= 0 && start <= end && end < SPOOR_FARTHEST_POSITION)) {
        return spoor_fail(error, SPOOR_ERR_DATA, "row %zu has no valid chrom, start and end",
                          row + 1);
    }
    return spoor_mask_set_add(set, contig, (int64_t) start, (int64_t) end) ? SPOOR_OK
                                                                           : spoor_no_memory(error);
}

static bool is_of(const spoor_table *regions, size_t row, const char *population)
{
    return population == NULL || strcmp(text_in(regions, row, "population"), population) == 0;
}

static bool is_significant(const spoor_table *regions, size_t row)
{
    return strcasecmp(text_in(regions, row, "significant"), "yes") == 0;
}

int spoor_surveyed_take_regions(spoor_surveyed *self, const spoor_table *regions,
                                spoor_region_choice choice, spoor_table *notes, spoor_error *error)
{
    size_t num_significant = 0;
    for (size_t row = 0; row < regions->num_rows; row++) {
        num_significant += is_of(regions, row, choice.population) && is_significant(regions, row);
    }
    const bool is_judged = spoor_table_find(regions, "significant") >= 0;
    const bool by_verdict = choice.top == 0 && num_significant >= LEAST_SIGNIFICANT;
    const size_t most = choice.top > 0             ? (size_t) choice.top
                        : is_judged && !by_verdict ? USUAL_TOP
                                                   : SIZE_MAX;
    size_t taken = 0, doubtful = 0;
    for (size_t row = 0; row < regions->num_rows && taken < most; row++) {
        if (is_of(regions, row, choice.population) &&
            (!by_verdict || is_significant(regions, row))) {
            if (add_row(&self->regions, regions, row, error)) {
                return error->status;
            }
            taken++;
            doubtful += !is_significant(regions, row);
        }
    }
    if (taken == 0) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "there are no regions%s%s",
                          choice.population ? " of " : "",
                          choice.population ? choice.population : "");
    }
    if (is_judged && doubtful > 0) {
        spoor_table_note(notes,
                         "sets are tested on the best %zu regions, of which %zu are not "
                         "significant and may be neutral",
                         taken, doubtful);
    }
    spoor_mask_set_finish(&self->regions);
    return SPOOR_OK;
}

static bool add_rate(spoor_map_set *maps, const spoor_rate_row *row)
{
    spoor_map *map = spoor_map_set_open(maps, row->chrom);
    if (map == NULL || (map->count == 0 && !spoor_map_add(map, (double) row->start - 1, 0))) {
        return false;
    }
    const double bases = (double) row->end - map->position[map->count - 1];
    return bases <= 0 ||
           spoor_map_add(map, (double) row->end, map->morgans[map->count - 1] + row->rate * bases);
}

int spoor_surveyed_take_genome(spoor_surveyed *self, const spoor_findings *findings,
                               spoor_error *error)
{
    const spoor_table *windows = findings->tables[SPOOR_FOUND_WINDOWS];
    const spoor_table *rates = findings->tables[SPOOR_FOUND_RATES];
    const bool wants_mask = self->callable.contigs.count == 0;
    const bool wants_map = self->maps.contigs.count == 0, wants_b = self->b_map.contigs.count == 0;
    bool taken = true;
    for (size_t index = 0; wants_mask && taken && index < windows->num_rows; index++) {
        const spoor_window_row *row = SPOOR_ROW(spoor_window_row, windows, index);
        if (row->chrom != NULL && row->start <= row->end &&
            (double) row->callable >= SPOOR_LEAST_CALLABLE * (double) (row->end - row->start + 1)) {
            taken = spoor_mask_set_add(&self->callable, row->chrom, row->start, row->end);
        }
    }
    spoor_mask_set_finish(&self->callable);
    for (size_t index = 0; taken && index < rates->num_rows; index++) {
        const spoor_rate_row *row = SPOOR_ROW(spoor_rate_row, rates, index);
        taken = !(wants_map && row->chrom != NULL && row->rate >= 0) || add_rate(&self->maps, row);
        if (taken && wants_b && row->chrom != NULL && row->b >= 0) {
            spoor_b_track *track = spoor_b_map_open(&self->b_map, row->chrom);
            taken = track != NULL && spoor_b_track_add(track, row->start, row->end, row->b);
        }
    }
    return taken ? SPOOR_OK : spoor_no_memory(error);
}

int spoor_surveyed_assume_genome(spoor_surveyed *self, const spoor_genes *genes, spoor_error *error)
{
    for (size_t contig = 0; contig < self->regions.contigs.count; contig++) {
        const char *name = self->regions.contigs.items[contig];
        const spoor_mask *own = &self->regions.masks[contig];
        size_t count = 0;
        const spoor_gene *run = spoor_genes_within(genes, name, 1, INT64_MAX, &count);
        if (count > 0 && own->count > 0 &&
            !spoor_mask_set_add(
                &self->callable, name, SPOOR_MIN(run->start, own->intervals->start),
                SPOOR_MAX(run[count - 1].reach, own->intervals[own->count - 1].end))) {
            return spoor_no_memory(error);
        }
    }
    spoor_mask_set_finish(&self->callable);
    return SPOOR_OK;
}

void spoor_surveyed_free(spoor_surveyed *self)
{
    spoor_mask_set_free(&self->regions);
    spoor_mask_set_free(&self->callable);
    spoor_map_set_free(&self->maps);
    spoor_b_map_free(&self->b_map);
}
