#include "io/map_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/map_columns.h"
#include "model/biology.h"
#include "model/naming.h"

const char *const spoor_map_units[] = {"cm", "morgans", NULL};

/* Per bp. The highest known mean rates, those of yeasts, are under 1e-5. */
#define HIGHEST_PLAUSIBLE_RATE 1e-3

typedef struct {
    spoor_lines lines;
    spoor_map_set *set;
    spoor_map_columns columns;
    double genetic_scale; /* Where the header names no unit. */
    double last_rate;     /* Holds from the row before to this one. */
    /* The same map with each rate taken as cM from the row before, while it may be so. */
    spoor_map by_steps;
    bool starts_at_zero;
    double bases, unscaled_morgans; /* In all, under rates that have no unit. */
} parser;

spoor_map *spoor_map_set_open(spoor_map_set *set, const char *contig)
{
    if (!SPOOR_RESERVE(set->maps, set->capacity, set->contigs.count + 1)) {
        return NULL;
    }
    set->maps[set->contigs.count] = (spoor_map){0};
    const int64_t index = spoor_names_add(&set->contigs, contig);
    return index < 0 ? NULL : &set->maps[index];
}

static int add_point(const spoor_lines *lines, spoor_map *map, double position, double morgans,
                     spoor_error *error)
{
    if (map->count > 0) {
        const double last_position = map->position[map->count - 1];
        if (position < last_position) {
            return spoor_lines_fail(lines, error,
                                    "position %.15g follows %.15g; sort the map, and give it a "
                                    "contig column if it has several",
                                    position, last_position);
        }
        if (morgans < map->morgans[map->count - 1]) {
            return spoor_lines_fail(lines, error,
                                    "the genetic position decreases between %.15g and %.15g bp; "
                                    "remove the markers that are out of order",
                                    last_position, position);
        }
        if (position == last_position) {
            map->morgans[map->count - 1] = morgans;
            return SPOOR_OK;
        }
    }
    return spoor_map_add(map, position, morgans) ? SPOOR_OK : spoor_no_memory(error);
}

/* Sum rates into genetic positions. A gap between intervals has the rate before it. */
static int add_rate(parser *self, const double *values, spoor_map *map, spoor_error *error)
{
    const double position = values[SPOOR_MAP_POSITION];
    const double rate = values[SPOOR_MAP_RATE];
    const double distance = map->count > 0 ? position - map->position[map->count - 1] : 0;
    const double morgans =
        map->count > 0 ? map->morgans[map->count - 1] + self->last_rate * distance : 0;
    const bool has_end = self->columns.column[SPOOR_MAP_END] >= 0;
    const double length = has_end ? values[SPOOR_MAP_END] - position : 0;
    if (self->columns.scale[SPOOR_MAP_RATE] == 0) {
        self->bases += distance + length;
        self->unscaled_morgans += self->last_rate * distance + rate * length;
    }
    self->last_rate = rate;
    spoor_map *steps = &self->by_steps;
    if (add_point(&self->lines, map, position, morgans, error) ||
        (self->columns.may_be_sweepfinder &&
         add_point(&self->lines, steps, position,
                   steps->count > 0 ? steps->morgans[steps->count - 1] + rate / 100 : 0, error))) {
        return error->status;
    }
    return has_end
               ? add_point(&self->lines, map, values[SPOOR_MAP_END], morgans + rate * length, error)
               : SPOOR_OK;
}

static int add_row(parser *self, spoor_error *error)
{
    static const char *const names[SPOOR_NUM_MAP_ROLES] = {"the contig", "the position", "the end",
                                                           "the genetic position", "the rate"};
    const spoor_lines *lines = &self->lines;
    const int *columns = self->columns.column;
    double values[SPOOR_NUM_MAP_ROLES] = {0};
    for (spoor_map_role role = SPOOR_MAP_POSITION; role < SPOOR_NUM_MAP_ROLES; role++) {
        const double scale = self->columns.scale[role];
        const bool in_bases = role < SPOOR_MAP_GENETIC && scale == 1;
        if (columns[role] >= 0 &&
            (in_bases ? spoor_lines_amount : spoor_lines_real)(lines, (size_t) columns[role],
                                                               names[role], &values[role], error)) {
            return error->status;
        }
        values[role] *= scale > 0 ? scale : role == SPOOR_MAP_GENETIC ? self->genetic_scale : 1;
    }
    const int contig = columns[SPOOR_MAP_CONTIG];
    if (contig >= 0 &&
        spoor_lines_check_name(lines, (size_t) contig, names[SPOOR_MAP_CONTIG], error)) {
        return error->status;
    }
    if (values[SPOOR_MAP_POSITION] < 0) {
        return SPOOR_OK; /* PLINK's mark for a variant to leave out. */
    }
    spoor_map *map = spoor_map_set_open(self->set, contig < 0 ? "" : lines->fields[contig]);
    if (map == NULL) {
        return spoor_no_memory(error);
    }
    self->starts_at_zero |= map->count == 0 && values[SPOOR_MAP_RATE] == 0;
    return columns[SPOOR_MAP_RATE] >= 0 ? add_rate(self, values, map, error)
                                        : add_point(lines, map, values[SPOOR_MAP_POSITION],
                                                    values[SPOOR_MAP_GENETIC], error);
}

/* Rates without a unit are per bp, or else SweepFinder2's cM from the row before. With rows d bp
 * apart these differ 100 d-fold, so the one that is nearer to a usual rate is meant. */
static int settle_rates(parser *self, spoor_error *error)
{
    const double per_base = self->bases > 0 ? self->unscaled_morgans / self->bases : 0;
    const double by_steps = spoor_map_mean_rate(&self->by_steps);
    /* Without SweepFinder2's first 0, large numbers may as well be cM/Mb. */
    const bool is_by_steps = by_steps > 0 && (self->starts_at_zero || per_base < 0.01) &&
                             (per_base == 0 || fabs(log(by_steps / SPOOR_USUAL_RATE)) <
                                                   fabs(log(per_base / SPOOR_USUAL_RATE)));
    if (is_by_steps) {
        spoor_map *map = spoor_map_set_open(self->set, "");
        if (map == NULL) {
            return spoor_no_memory(error);
        }
        const spoor_map per_base_map = *map;
        *map = self->by_steps;
        self->by_steps = per_base_map;
    }
    return is_by_steps || per_base <= HIGHEST_PLAUSIBLE_RATE
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "%s: the rates have no unit, and at %.3g on average are not per bp; "
                            "name it in the header, as in 'rate(cM/Mb)'",
                            self->lines.path, per_base);
}

/* False if there is no row. */
static bool read_rows(parser *self, spoor_error *error)
{
    spoor_lines *lines = &self->lines;
    bool has_columns = false;
    bool has_rows = false;
    while (spoor_lines_next(lines, error)) {
        lines->status = spoor_lines_split(lines, error);
        if (lines->status != SPOOR_OK || lines->num_fields == 0) {
            continue;
        }
        const bool is_heading = spoor_lines_is_heading(lines);
        bool is_header = false;
        if (is_heading) {
            lines->status = spoor_map_columns_name(lines, &self->columns, &is_header, error);
        }
        has_columns |= is_header;
        if (is_header || spoor_lines_is_comment(lines)) {
            continue;
        }
        if (is_heading && !has_columns) {
            spoor_lines_take_heading(lines, "");
            continue;
        }
        lines->status =
            has_columns ? SPOOR_OK : spoor_map_columns_guess(lines, &self->columns, error);
        has_columns = has_rows = true;
        lines->status = lines->status ? lines->status : add_row(self, error);
    }
    return has_rows;
}

int spoor_map_set_read(spoor_map_set *set, const char *path, spoor_map_unit unit,
                       spoor_error *error)
{
    const size_t known = set->contigs.count;
    parser self = {.set = set, .genetic_scale = unit == SPOOR_MAP_MORGANS ? 1 : 0.01};
    spoor_lines_open(&self.lines, path, error);
    const bool has_rows = read_rows(&self, error);
    int status = self.lines.status != SPOOR_OK ? self.lines.status : settle_rates(&self, error);
    spoor_lines_close(&self.lines);
    spoor_map_free(&self.by_steps);
    if (status == SPOOR_OK && !has_rows) {
        status = spoor_fail(error, SPOOR_ERR_DATA, "%s: the map has no rows", path);
    }
    bool rises = false;
    for (size_t contig = 0; contig < set->contigs.count; contig++) {
        set->maps[contig].rate = spoor_map_mean_rate(&set->maps[contig]);
        rises |= set->maps[contig].rate > 0 && (contig >= known || known == set->contigs.count);
    }
    return status == SPOOR_OK && !rises
               ? spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "%s: the genetic positions are all zero or all the same, so this is "
                            "no map; leave it out, or give --recombination-rate",
                            path)
               : status;
}

const spoor_map *spoor_map_set_find(const spoor_map_set *set, const char *contig)
{
    int64_t index = spoor_contig_find(&set->contigs, contig);
    index = index < 0 ? spoor_names_find(&set->contigs, "") : index;
    return index < 0 ? NULL : &set->maps[index];
}

static double span(const double *sorted, size_t count)
{
    return count < 2 ? 0 : sorted[count - 1] - sorted[0];
}

double spoor_map_set_rate(const spoor_map_set *set)
{
    double morgans = 0;
    double bases = 0;
    for (size_t contig = 0; contig < set->contigs.count; contig++) {
        morgans += span(set->maps[contig].morgans, set->maps[contig].count);
        bases += span(set->maps[contig].position, set->maps[contig].count);
    }
    return bases > 0 ? morgans / bases : 0;
}

void spoor_map_set_free(spoor_map_set *set)
{
    for (size_t contig = 0; contig < set->contigs.count; contig++) {
        spoor_map_free(&set->maps[contig]);
    }
    free(set->maps);
    spoor_names_free(&set->contigs);
    *set = (spoor_map_set){0};
}

double spoor_map_mean_rate(const spoor_map *map)
{
    return map->count < 2 ? 0 : span(map->morgans, map->count) / span(map->position, map->count);
}

bool spoor_map_copy(const spoor_map *map, spoor_map *copy_out)
{
    copy_out->rate = map->rate;
    return spoor_map_add_part(copy_out, map, -INFINITY, INFINITY);
}
