#include "io/bed_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/lines.h"
#include "model/naming.h"

/* Takes a row's bases, 1-based and closed. False if memory ran out. */
typedef bool row_taker(void *context, const spoor_lines *lines, int64_t start, int64_t end);

static int add_row(const spoor_lines *lines, int64_t first_base, row_taker *take, void *context,
                   spoor_error *error)
{
    int64_t start = 0;
    int64_t end = 0;
    int status = spoor_lines_check_contig(lines, 0, error);
    if (status == SPOOR_OK) {
        status = spoor_lines_integer(lines, 1, "the start", &start, error);
    }
    if (status == SPOOR_OK) {
        status = spoor_lines_integer(lines, 2, "the end", &end, error);
    }
    if (status != SPOOR_OK) {
        return status;
    }
    if (start < first_base || end < start || end > SPOOR_FARTHEST_POSITION) {
        return spoor_lines_fail(lines, error,
                                "%" PRId64 " to %" PRId64 " is no interval; BED rows are contig, "
                                "start counted from 0, and end",
                                start, end);
    }
    return take(context, lines, start + 1 - first_base, end) ? SPOOR_OK : spoor_no_memory(error);
}

static bool is_browser_line(const char *line)
{
    return strncmp(line, "track ", 6) == 0 || strcmp(line, "track") == 0 ||
           strncmp(line, "browser ", 8) == 0 || strcmp(line, "browser") == 0;
}

static int read_rows(spoor_lines *lines, row_taker *take, void *context, spoor_error *error)
{
    static const char *const columns[] = {SPOOR_CONTIG_KEYWORDS, " start chromstart begin ",
                                          " end chromend stop ", " name id element set "};
    bool has_rows = false;
    int64_t first_base = 0;
    while (spoor_lines_next_row(lines, error)) {
        if (is_browser_line(lines->fields[0])) {
            continue;
        }
        if (!has_rows && spoor_lines_is_heading(lines)) {
            spoor_lines_take_heading(lines, SPOOR_CONTIG_KEYWORDS);
            if (!spoor_lines_order_columns(lines, columns, SPOOR_COUNT(columns))) {
                spoor_lines_order_columns(lines, columns, SPOOR_COUNT(columns) - 1);
            }
            /* Bioconductor's ranges count from 1. */
            first_base = spoor_lines_find(lines, " seqnames ") < lines->num_fields &&
                         spoor_lines_find(lines, " width ") < lines->num_fields;
        } else {
            lines->status = add_row(lines, first_base, take, context, error);
            has_rows = true;
        }
    }
    return lines->status == SPOOR_OK && !has_rows
               ? spoor_fail(error, SPOOR_ERR_DATA, "%s: no intervals; rows are contig, start, end",
                            lines->path)
               : lines->status;
}

static bool add_to_mask(void *set, const spoor_lines *lines, int64_t start, int64_t end)
{
    return spoor_mask_set_add(set, lines->fields[0], start, end);
}

int spoor_bed_add_lines(spoor_lines *lines, spoor_mask_set *set, spoor_error *error)
{
    return read_rows(lines, add_to_mask, set, error);
}

typedef struct {
    spoor_genes *features;
    spoor_gene *rows;
    size_t count, capacity;
    spoor_text name;
    const char *unnamed;
} feature_list;

static bool add_feature(void *context, const spoor_lines *lines, int64_t start, int64_t end)
{
    feature_list *self = context;
    spoor_names *names = &self->features->contigs;
    const char *name = lines->num_fields > 3 ? lines->fields[3] : "";
    if (name[0] == '\0' || strcmp(name, ".") == 0) {
        spoor_text_clear(&self->name);
        spoor_text_printf(&self->name, "%s:%" PRId64 "-%" PRId64, lines->fields[0], start, end);
        name = self->unnamed != NULL ? self->unnamed : spoor_text_string(&self->name);
    }
    name = spoor_arena_copy_text(&self->features->arena, name);
    const int64_t known = spoor_contig_find(names, lines->fields[0]);
    const int64_t contig = known >= 0 ? known : spoor_names_add(names, lines->fields[0]);
    if (name == NULL || self->name.failed || contig < 0 ||
        !SPOOR_RESERVE(self->rows, self->capacity, self->count + 1)) {
        return false;
    }
    self->rows[self->count++] = (spoor_gene){name, name, (size_t) contig, start, end, '.'};
    return true;
}

int spoor_bed_read_features(const char *path, const char *unnamed, spoor_genes *features_out,
                            spoor_error *error)
{
    feature_list list = {features_out, .unnamed = unnamed};
    spoor_lines lines;
    spoor_lines_open(&lines, path, error);
    int status = read_rows(&lines, add_feature, &list, error);
    spoor_lines_close(&lines);
    features_out->genes = SPOOR_NEW(&features_out->arena, spoor_gene, list.count);
    for (size_t row = 0; features_out->genes != NULL && row < list.count; row++) {
        features_out->genes[features_out->num_genes++] = list.rows[row];
    }
    if (status == SPOOR_OK && (features_out->arena.failed || !spoor_genes_index(features_out))) {
        status = spoor_no_memory(error);
    }
    free(list.rows);
    spoor_text_free(&list.name);
    return status;
}

static int add_file(const char *path, spoor_mask_set *set, spoor_error *error)
{
    spoor_lines lines;
    spoor_lines_open(&lines, path, error);
    const int status = spoor_bed_add_lines(&lines, set, error);
    spoor_lines_close(&lines);
    return status;
}

int spoor_bed_read(const char *path, spoor_mask_set *set_out, spoor_error *error)
{
    const int status = add_file(path, set_out, error);
    spoor_mask_set_finish(set_out);
    return status;
}

static int add_region(char *region, const spoor_names *known, spoor_mask_set *set,
                      spoor_error *error)
{
    const bool is_known = known != NULL && spoor_contig_find(known, region) >= 0;
    if (!is_known && spoor_is_bed_path(region)) {
        return add_file(region, set, error);
    }
    int64_t start = 1;
    int64_t end = SPOOR_FARTHEST_POSITION;
    char *colon = is_known ? NULL : strrchr(region, ':');
    if (colon != NULL) {
        char *dash = strchr(colon, '-');
        if (dash != NULL) {
            *dash = '\0';
        }
        bool valid = spoor_parse_quantity(colon + 1, &start);
        if (dash == NULL) {
            end = start;
        } else {
            valid &= dash[1] == '\0' || spoor_parse_quantity(dash + 1, &end);
            *dash = '-';
        }
        if (!valid || start < 0 || end < SPOOR_MAX(start, 1) || end > SPOOR_FARTHEST_POSITION) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "'%s' is no region; write CONTIG or CONTIG:START-END", region);
        }
        *colon = '\0';
    }
    return spoor_mask_set_add(set, region, SPOOR_MAX(start, 1), end) ? SPOOR_OK
                                                                     : spoor_no_memory(error);
}

int spoor_regions_parse(const spoor_strings *regions, const spoor_names *known,
                        spoor_mask_set *set_out, spoor_error *error)
{
    spoor_text region = {0};
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < regions->count; index++) {
        spoor_text_clear(&region);
        spoor_text_add(&region, regions->items[index]);
        status =
            region.failed ? spoor_no_memory(error) : add_region(region.data, known, set_out, error);
    }
    spoor_text_free(&region);
    spoor_mask_set_finish(set_out);
    return status;
}
