/* Maps of background selection:
 *
 *     position B             SweepFinder2, for one contig
 *     chrom position B
 *     chrom start end B      bedGraph; or `spoor bmap`, 1-based, under that header
 *     1000B length           McVicker's runs, for one contig, in a file named *.bkgd */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "io/format.h"
#include "io/lines.h"
#include "model/b_map.h"

static const int64_t LAST_POSITION = 1000000000000000;

typedef struct {
    spoor_lines lines;
    bool is_bkgd, is_one_based;
    size_t num_columns; /* 0 before the first row of values. */
    spoor_b_map *map;
} parser;

static int read_place(const parser *self, const spoor_b_track *track, spoor_b_run *run,
                      spoor_error *error)
{
    const spoor_lines *lines = &self->lines;
    const char *what = self->is_bkgd            ? "the length"
                       : self->num_columns == 4 ? "the end"
                                                : "the position";
    int status = spoor_lines_integer(lines, self->is_bkgd ? 1 : self->num_columns - 2, what,
                                     &run->end, error);
    run->start = run->end;
    if (status == SPOOR_OK && self->num_columns == 4) {
        status = spoor_lines_integer(lines, 1, "the start", &run->start, error);
    }
    const int64_t reached = track->count == 0 ? 0 : track->runs[track->count - 1].end;
    if (status == SPOOR_OK &&
        (run->start < 0 || run->start > run->end || run->end + 0.0 + reached > LAST_POSITION)) {
        return spoor_lines_fail(lines, error, "this is no stretch of a contig");
    }
    if (self->is_bkgd) {
        *run = (spoor_b_run){reached + 1, reached + run->end};
    } else if (status == SPOOR_OK && self->num_columns == 4) {
        run->start += !self->is_one_based;
    }
    /* SweepFinder2 has a row for each site, and two sites may share a position. */
    if (status == SPOOR_OK && run->start < reached + (self->num_columns == 4)) {
        return spoor_lines_fail(lines, error, "this row is out of order, or overlaps the last");
    }
    return status;
}

static int read_values(parser *self, spoor_error *error)
{
    const spoor_lines *lines = &self->lines;
    self->num_columns = self->num_columns == 0 ? lines->num_fields : self->num_columns;
    if (lines->num_fields != self->num_columns || lines->num_fields < 2 ||
        lines->num_fields > (self->is_bkgd ? 2 : 4)) {
        return spoor_lines_fail(lines, error, "every line should be %s, and this has %zu columns",
                                self->is_bkgd ? "'1000B length'"
                                              : "'position B' or 'chrom start end B'",
                                lines->num_fields);
    }
    const size_t field = self->is_bkgd ? 0 : self->num_columns - 1;
    if (!self->is_bkgd && strcasecmp(lines->fields[field], "NA") == 0) {
        return SPOOR_OK;
    }
    spoor_b_track *track =
        spoor_b_map_open(self->map, self->num_columns > 2 ? lines->fields[0] : "");
    if (track == NULL) {
        return spoor_no_memory(error);
    }
    spoor_b_run run = {0};
    int status = read_place(self, track, &run, error);
    status = status == SPOOR_OK ? spoor_lines_real(lines, field, "B", &run.value, error) : status;
    const double full = self->is_bkgd ? 1000 : 1;
    if (status == SPOOR_OK && (run.value < 0 || run.value > full)) {
        return spoor_lines_fail(lines, error, "B is %g, not between 0 and %g%s", run.value, full,
                                self->is_bkgd ? "" : "; name a file of McVicker's runs *.bkgd");
    }
    if (status == SPOOR_OK && run.start <= run.end &&
        !spoor_b_track_add(track, run.start, run.end, run.value / full)) {
        return spoor_no_memory(error);
    }
    return status;
}

static int read_row(parser *self, spoor_error *error)
{
    const spoor_lines *lines = &self->lines;
    double number = 0;
    const bool is_data = lines->num_fields > 1 && spoor_parse_real(lines->fields[1], &number) &&
                         (lines->num_fields > 2 || spoor_parse_real(lines->fields[0], &number));
    if (is_data || self->num_columns > 0) {
        return read_values(self, error);
    }
    self->is_one_based |= lines->num_fields == 4 && strcasecmp(lines->fields[1], "start") == 0;
    return SPOOR_OK;
}

static void release(void *content)
{
    spoor_b_map_free(content);
    free(content);
}

static int read_b_values(const char *path, void **content_out, spoor_error *error)
{
    parser self = {.is_bkgd = spoor_ends_with(path, ".bkgd") || spoor_ends_with(path, ".bkgd.gz"),
                   .map = calloc(1, sizeof(spoor_b_map))};
    if (self.map == NULL) {
        return spoor_no_memory(error);
    }
    int status = spoor_lines_open(&self.lines, path, error);
    while (status == SPOOR_OK && spoor_lines_next_row(&self.lines, error)) {
        status = read_row(&self, error);
    }
    status = status == SPOOR_OK ? self.lines.status : status;
    spoor_lines_close(&self.lines);
    if (status == SPOOR_OK && !(spoor_b_map_mean(self.map) > 0)) {
        status = spoor_fail(error, SPOOR_ERR_DATA, "%s: there are no B values above 0 here", path);
    }
    if (status != SPOOR_OK) {
        release(self.map);
        return status;
    }
    *content_out = self.map;
    return SPOOR_OK;
}

const spoor_format spoor_b_values_format = {"b_values", read_b_values, release};
