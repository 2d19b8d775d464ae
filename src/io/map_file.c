#include "io/map_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/lines.h"

const char *const spoor_map_units[] = {"cm", "morgans", NULL};

typedef enum {
    CONTIG,
    POSITION,
    END,
    GENETIC,
    RATE,
    NUM_ROLES
} column_role;

typedef struct {
    int column[NUM_ROLES]; /* -1 where the file has none. */
    double genetic_scale;  /* To Morgans. */
    double rate_scale;     /* To Morgans per bp; 0 if rates are cM from the row before. */
    double last_rate;      /* Holds from the row before to this one. */
} dialect;

static bool starts_with_any(const char *word, const char *const *prefixes)
{
    while (*prefixes != NULL && strncmp(word, *prefixes, strlen(*prefixes)) != 0) {
        prefixes++;
    }
    return *prefixes != NULL;
}

static column_role role_of(const char *word)
{
    static const char *const prefixes[NUM_ROLES][10] = {
        [CONTIG] = {"chr", "contig", "scaffold"},
        [POSITION] = {"pos", "ppos", "phys", "bp", "basepair", "start", "begin", "left"},
        [END] = {"end", "stop", "right"},
        [GENETIC] = {"cm", "centimorgan", "morgan", "map", "gen", "gpos", "poscm", "positioncm"},
    };
    if (strstr(word, "rate") != NULL || strstr(word, "cmmb") != NULL ||
        strstr(word, "cmpermb") != NULL) {
        return RATE;
    }
    column_role role = GENETIC;
    while (role != CONTIG && !starts_with_any(word, prefixes[role])) {
        role--;
    }
    return starts_with_any(word, prefixes[role]) ? role : NUM_ROLES;
}

/* False if the line is no header of a map. */
static bool read_header(const spoor_lines *lines, dialect *format)
{
    dialect found = {{-1, -1, -1, -1, -1}, .genetic_scale = format->genetic_scale};
    for (size_t field = 0; field < lines->num_fields; field++) {
        char word[64];
        spoor_lines_keyword(lines->fields[field], word, sizeof(word));
        const column_role role = role_of(word);
        if (role == NUM_ROLES || found.column[role] >= 0) {
            continue;
        }
        found.column[role] = (int) field;
        const bool in_centimorgans = strstr(word, "cm") != NULL || strstr(word, "centi") != NULL;
        if (role == RATE) {
            found.rate_scale = in_centimorgans ? 1e-8 : 1;
        } else if (role == GENETIC && !in_centimorgans && strstr(word, "morgan") != NULL) {
            found.genetic_scale = 1;
        }
    }
    if (found.column[POSITION] < 0 || (found.column[GENETIC] < 0 && found.column[RATE] < 0)) {
        return false;
    }
    const bool is_sweepfinder = lines->num_fields == 2 && found.rate_scale == 1;
    found.rate_scale = is_sweepfinder ? 0 : found.rate_scale;
    *format = found;
    return true;
}

/* Only PLINK's layout is taken without a header; the others cannot be told apart. */
static int assume_plink(const spoor_lines *lines, dialect *format, spoor_error *error)
{
    int64_t position = 0;
    if (lines->num_fields < 4 || !spoor_parse_integer(lines->fields[3], &position) ||
        (position == 0 && isdigit((unsigned char) lines->fields[1][0]))) {
        return spoor_lines_fail(lines, error,
                                "this map has no header and is not PLINK's 'chr id cM bp'; name "
                                "its columns in a first line, such as 'chr pos cM'");
    }
    *format = (dialect){{0, 3, -1, 2, -1}, .genetic_scale = format->genetic_scale};
    return SPOOR_OK;
}

static spoor_map *map_of(spoor_map_set *set, const char *contig)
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
static int add_rate(const spoor_lines *lines, dialect *format, const double *values, spoor_map *map,
                    spoor_error *error)
{
    const double rate = values[RATE] * format->rate_scale;
    double morgans = 0;
    if (map->count > 0) {
        const double distance = values[POSITION] - map->position[map->count - 1];
        morgans = map->morgans[map->count - 1] +
                  (format->rate_scale == 0 ? values[RATE] / 100 : format->last_rate * distance);
    }
    format->last_rate = rate;
    const int status = add_point(lines, map, values[POSITION], morgans, error);
    if (status != SPOOR_OK || format->column[END] < 0) {
        return status;
    }
    morgans += rate * (values[END] - values[POSITION]);
    return add_point(lines, map, values[END], morgans, error);
}

static int add_row(const spoor_lines *lines, dialect *format, spoor_map_set *set,
                   spoor_error *error)
{
    static const char *const names[NUM_ROLES] = {"", "the position", "the end",
                                                 "the genetic position", "the rate"};
    /* A genetic position beside an interval might be at either end, so its rate is used. */
    const bool by_rate =
        format->column[RATE] >= 0 && (format->column[GENETIC] < 0 || format->column[END] >= 0);
    double values[NUM_ROLES] = {0};
    for (column_role role = POSITION; role < NUM_ROLES; role++) {
        if (format->column[role] >= 0 && role != (by_rate ? GENETIC : RATE)) {
            const int status = spoor_lines_real(lines, (size_t) format->column[role], names[role],
                                                &values[role], error);
            if (status != SPOOR_OK) {
                return status;
            }
        }
    }
    if (format->column[CONTIG] >= (int) lines->num_fields) {
        return spoor_lines_fail(lines, error, "the contig is missing");
    }
    if (values[POSITION] < 0) {
        return SPOOR_OK; /* PLINK's mark for a variant to leave out. */
    }
    spoor_map *map =
        map_of(set, format->column[CONTIG] < 0 ? "" : lines->fields[format->column[CONTIG]]);
    if (map == NULL) {
        return spoor_no_memory(error);
    }
    return by_rate ? add_rate(lines, format, values, map, error)
                   : add_point(lines, map, values[POSITION],
                               values[GENETIC] * format->genetic_scale, error);
}

int spoor_map_set_read(spoor_map_set *set, const char *path, spoor_map_unit unit,
                       spoor_error *error)
{
    const size_t known = set->contigs.count;
    dialect format = {.genetic_scale = unit == SPOOR_MAP_MORGANS ? 1 : 0.01};
    bool has_format = false;
    bool has_rows = false;
    spoor_lines lines;
    spoor_lines_open(&lines, path, error);
    while (spoor_lines_next(&lines, error)) {
        lines.status = spoor_lines_split(&lines, error);
        if (lines.status != SPOOR_OK || lines.num_fields == 0) {
            continue;
        }
        const bool is_comment = lines.fields[0][0] == '#';
        if (spoor_lines_is_heading(&lines) && read_header(&lines, &format)) {
            has_format = true;
        } else if (!is_comment && (has_format || !spoor_lines_is_heading(&lines))) {
            lines.status = has_format ? SPOOR_OK : assume_plink(&lines, &format, error);
            has_format = has_rows = true;
            lines.status = lines.status ? lines.status : add_row(&lines, &format, set, error);
        }
    }
    int status = lines.status;
    spoor_lines_close(&lines);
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
    int64_t index = spoor_names_find(&set->contigs, contig);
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
