#include "io/scan_directory.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/bedgraph.h"
#include "io/table_file.h"
#include "store/output.h"

#define RECORD "run.json"
#define TRACKS "tracks"

/* A path that is too long is cut to one that the system refuses as too long. */
typedef struct {
    char text[PATH_MAX + 2];
} file_path;

static file_path path_in(const char *directory, const char *name)
{
    file_path path;
    if (snprintf(path.text, sizeof(path.text), "%s/%s", directory, name) < 0) {
        path.text[0] = '\0';
    }
    return path;
}

static int remove_file(const char *path, spoor_error *error)
{
    if (unlink(path) != 0 && errno != ENOENT) {
        return spoor_fail(error, SPOOR_ERR_IO, "cannot replace %s: %s", path, strerror(errno));
    }
    return SPOOR_OK;
}

/* Unmark the directory as finished, and remove the tracks that its record lists. */
static int retire_earlier_scan(const char *directory, spoor_error *error)
{
    json_t *earlier = json_load_file(path_in(directory, RECORD).text, 0, NULL);
    const json_t *tracks = json_object_get(earlier, TRACKS);
    int status = remove_file(path_in(directory, RECORD).text, error);
    for (size_t index = 0; status == SPOOR_OK && index < json_array_size(tracks); index++) {
        const char *name = json_string_value(json_array_get(tracks, index));
        if (name != NULL && strchr(name, '/') == NULL && spoor_ends_with(name, ".bedgraph")) {
            status = remove_file(path_in(path_in(directory, TRACKS).text, name).text, error);
        }
    }
    json_decref(earlier);
    return status;
}

size_t spoor_scan_directory_num_samples(const char *directory)
{
    json_t *earlier = json_load_file(path_in(directory, RECORD).text, 0, NULL);
    const size_t count = json_array_size(json_object_get(earlier, "samples"));
    json_decref(earlier);
    return count;
}

static bool is_required(int part)
{
    return part == SPOOR_FOUND_REGIONS || part == SPOOR_FOUND_WINDOWS;
}

static bool is_written(const spoor_findings *findings, int part)
{
    return is_required(part) || findings->tables[part]->num_rows > 0;
}

static int hold_text(const char *text, const char *path, spoor_output_set *files,
                     spoor_error *error)
{
    spoor_output output;
    const int status = spoor_output_open(&output, path, error);
    if (status == SPOOR_OK) {
        spoor_output_write(&output, text, strlen(text));
    }
    return spoor_output_hold(&output, status, files, error);
}

static int hold_table(const spoor_table *table, const char *path, spoor_output_set *files,
                      spoor_error *error)
{
    spoor_table_writer writer = {0};
    int status = spoor_output_open(&writer.output, path, error);
    status = status ? status : spoor_table_writer_add(&writer, table, error);
    return spoor_output_hold(&writer.output, status, files, error);
}

static int hold_record(json_t *run, const spoor_names *tracks, const char *directory,
                       spoor_output_set *files, spoor_error *error)
{
    json_t *record = json_copy(run);
    json_t *names = json_array();
    bool failed = json_object_set_new(record, TRACKS, names) != 0;
    for (size_t index = 0; !failed && index < tracks->count; index++) {
        failed = json_array_append_new(names, json_string(tracks->items[index])) != 0;
    }
    char *json = failed ? NULL : json_dumps(record, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    spoor_text text = {.failed = json == NULL};
    spoor_text_printf(&text, "%s\n", json == NULL ? "" : json);
    const int status = text.failed
                           ? spoor_no_memory(error)
                           : hold_text(text.data, path_in(directory, RECORD).text, files, error);
    spoor_text_free(&text);
    free(json);
    json_decref(record);
    return status;
}

/* Remove those of an earlier scan's files that this one will not replace. */
static int make_way(const spoor_findings *findings, const spoor_scan_file *others,
                    size_t num_others, const char *directory, spoor_error *error)
{
    int status = retire_earlier_scan(directory, error);
    for (int part = 0; status == SPOOR_OK && part < SPOOR_NUM_FOUND; part++) {
        if (!is_written(findings, part)) {
            status = remove_file(path_in(directory, spoor_found_layouts[part].file).text, error);
        }
    }
    for (size_t index = 0; status == SPOOR_OK && index < num_others; index++) {
        if (others[index].text == NULL) {
            status = remove_file(path_in(directory, others[index].name).text, error);
        }
    }
    return status;
}

int spoor_scan_directory_write(const spoor_findings *findings, const spoor_scan_file *others,
                               size_t num_others, const char *directory, spoor_error *error)
{
    spoor_output_set files = {0};
    spoor_names tracks = {0};
    int status = spoor_output_make_directory(path_in(directory, "details").text, error);
    for (int part = 0; status == SPOOR_OK && part < SPOOR_NUM_FOUND; part++) {
        if (is_written(findings, part)) {
            const file_path path = path_in(directory, spoor_found_layouts[part].file);
            status = hold_table(findings->tables[part], path.text, &files, error);
        }
    }
    for (size_t index = 0; status == SPOOR_OK && index < num_others; index++) {
        if (others[index].text != NULL) {
            const file_path path = path_in(directory, others[index].name);
            status = hold_text(others[index].text, path.text, &files, error);
        }
    }
    if (status == SPOOR_OK) {
        status = spoor_bedgraphs_write(findings->tables[SPOOR_FOUND_WINDOWS],
                                       path_in(directory, TRACKS).text, &tracks, &files, error);
    }
    status = status ? status : hold_record(findings->run, &tracks, directory, &files, error);
    status = status ? status : make_way(findings, others, num_others, directory, error);
    spoor_names_free(&tracks);
    return spoor_output_set_close(&files, status, error);
}

static int read_record(const char *directory, spoor_findings *findings, spoor_error *error)
{
    const file_path path = path_in(directory, RECORD);
    if (access(path.text, R_OK) != 0) {
        return spoor_fail(error, SPOOR_ERR_IO, "%s holds no finished scan: cannot read %s: %s",
                          directory, RECORD, strerror(errno));
    }
    json_error_t failure;
    json_decref(findings->run);
    findings->run = json_load_file(path.text, 0, &failure);
    if (findings->run == NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s:%d: %s", path.text, failure.line,
                          failure.text);
    }
    const json_int_t version = json_integer_value(json_object_get(findings->run, "format_version"));
    if (version < 1) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s has no format_version, so is not from a scan",
                          path.text);
    }
    if (version > SPOOR_FINDINGS_VERSION) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s is of format %lld, and this spoor reads up to %d; update spoor",
                          path.text, version, SPOOR_FINDINGS_VERSION);
    }
    return SPOOR_OK;
}

/* Positions and counts must be there, and small enough to add up safely. */
static int check_integers(const spoor_table *table, size_t column, bool is_optional,
                          spoor_error *error)
{
    const double most = 1e15;
    const char *name = table->columns[column].name;
    const bool may_lack =
        is_optional || strcmp(name, "callable") == 0 || strcmp(name, "carrier") == 0;
    for (size_t row = 0; row < table->num_rows; row++) {
        const double value = spoor_table_number(table, row, column);
        if (isnan(value) ? !may_lack : fabs(value) > most) {
            return spoor_fail(error, SPOOR_ERR_DATA, "row %zu: %s is %s", row + 1, name,
                              isnan(value) ? "missing" : "out of range");
        }
    }
    return SPOOR_OK;
}

/* Move what was read into `table`, whose fixed columns come first whatever their order was. */
static int adopt_rows(spoor_table *table, spoor_table *read, spoor_error *error)
{
    bool in_order = true, is_optional = false;
    for (size_t column = 0; column < table->num_columns; column++) {
        const int found = spoor_table_find(read, table->columns[column].name);
        /* In regions.tsv of 0.2.0, the columns end before this one. */
        is_optional |= strcmp(table->columns[column].name, "flags") == 0;
        if (found < 0 && is_optional) {
            in_order = false;
            continue;
        }
        if (found < 0) {
            return spoor_fail(error, SPOOR_ERR_DATA, "there is no column '%s'",
                              table->columns[column].name);
        }
        if (table->columns[column].type == SPOOR_INTEGER &&
            check_integers(read, (size_t) found, is_optional, error) != SPOOR_OK) {
            return error->status;
        }
        in_order &= (size_t) found == column;
    }
    if (in_order) {
        const spoor_table empty = *table;
        *table = *read;
        *read = empty;
        return SPOOR_OK;
    }
    for (size_t column = 0; column < read->num_columns; column++) {
        if (spoor_table_find(table, read->columns[column].name) < 0 &&
            spoor_table_add_column(table, read->columns[column]) < 0) {
            return spoor_no_memory(error);
        }
    }
    return spoor_table_append(table, read, 0, read->num_rows, error);
}

/* A stray word would turn a column to text, and drop it from the figures unnoticed. */
static int check_windows(const spoor_table *windows, const char *directory, spoor_error *error)
{
    for (size_t column = sizeof(spoor_window_row) / sizeof(spoor_cell);
         column < windows->num_columns; column++) {
        if (windows->columns[column].type != SPOOR_REAL) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "%s/%s: column '%s' holds more than numbers and NA", directory,
                              spoor_found_layouts[SPOOR_FOUND_WINDOWS].file,
                              windows->columns[column].name);
        }
    }
    return SPOOR_OK;
}

int spoor_scan_directory_read(const char *directory, spoor_findings *findings_out,
                              spoor_error *error)
{
    int status = spoor_findings_init(findings_out, error);
    if (status == SPOOR_OK) {
        status = read_record(directory, findings_out, error);
    }
    for (int part = 0; status == SPOOR_OK && part < SPOOR_NUM_FOUND; part++) {
        const file_path path = path_in(directory, spoor_found_layouts[part].file);
        if (!is_required(part) && access(path.text, F_OK) != 0) {
            continue;
        }
        spoor_table *read = NULL;
        status = spoor_table_read(path.text, spoor_found_layouts[part].columns, &read, error);
        if (status == SPOOR_OK && adopt_rows(findings_out->tables[part], read, error) != SPOOR_OK) {
            status = spoor_fail_within(error, "%s", path.text);
        }
        spoor_table_free(read);
    }
    return status != SPOOR_OK
               ? status
               : check_windows(findings_out->tables[SPOOR_FOUND_WINDOWS], directory, error);
}
