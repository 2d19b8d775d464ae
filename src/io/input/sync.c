#include "io/input/sync.h"

#include "io/input/runs.h"

enum {
    FIXED_COLUMNS = 3,
    LINES_TO_RECORD = 20
};

static bool is_counts(const char *field)
{
    size_t colons = 0;
    for (const char *letter = field; *letter != '\0'; letter++) {
        colons += *letter == ':';
    }
    return colons == 5 && field[strspn(field, "0123456789:.")] == '\0';
}

/* Stop at the first record, and count the lines with fields that come before it. */
static bool find_record(spoor_preview *preview, size_t *headings_out)
{
    const spoor_lines *lines = &preview->lines;
    for (*headings_out = 0; *headings_out < LINES_TO_RECORD && spoor_preview_next(preview);
         ++*headings_out) {
        if (lines->num_fields > FIXED_COLUMNS && is_counts(lines->fields[FIXED_COLUMNS])) {
            return true;
        }
    }
    return false;
}

static bool is_sync(spoor_source *source)
{
    spoor_preview preview = spoor_preview_of(source);
    size_t headings = 0;
    const bool found = find_record(&preview, &headings);
    spoor_preview_free(&preview);
    return found;
}

/* grenedalf's header is "#chr pos ref" and the pools' names. */
static int read_headings(spoor_source *source, size_t count, size_t num_pools, spoor_error *error)
{
    spoor_lines lines = spoor_lines_of(&source->stream);
    while (count > 0 && spoor_lines_next(&lines, error) &&
           (lines.status = spoor_lines_split(&lines, error)) == SPOOR_OK) {
        count -= lines.num_fields > 0;
        const bool is_header = lines.num_fields == FIXED_COLUMNS + num_pools &&
                               source->samples.names.count == 0 &&
                               spoor_lines_is_called(lines.fields[1], " pos position ");
        if (!is_header && lines.num_fields > FIXED_COLUMNS &&
            strchr(lines.fields[FIXED_COLUMNS], ':') != NULL && !spoor_lines_is_comment(&lines)) {
            lines.status = spoor_lines_fail(&lines, error, "'%s' is not A:T:C:G:N:deletion",
                                            lines.fields[FIXED_COLUMNS]);
        }
        for (size_t pool = 0; is_header && lines.status == SPOOR_OK && pool < num_pools; pool++) {
            lines.status =
                spoor_source_add_sample(source, lines.fields[FIXED_COLUMNS + pool], error);
        }
    }
    source->num_lines = lines.number;
    const int status = lines.status;
    spoor_lines_close(&lines);
    return status;
}

static int open_sync(spoor_source *source, spoor_error *error)
{
    spoor_preview preview = spoor_preview_of(source);
    size_t headings = 0;
    int status = SPOOR_OK;
    /* The first record may run on past the window. */
    while (status == SPOOR_OK && find_record(&preview, &headings) && *preview.rest == '\0' &&
           !source->stream.ended) {
        spoor_preview_free(&preview);
        status = spoor_runs_extend(source, error);
        preview = spoor_preview_of(source);
    }
    const size_t num_fields = preview.lines.num_fields;
    spoor_preview_free(&preview);
    if (status != SPOOR_OK || source->preview_failed || num_fields <= FIXED_COLUMNS) {
        return status != SPOOR_OK ? status : spoor_no_memory(error);
    }
    source->data.kind = SPOOR_POOLED_READS;
    status = spoor_runs_check_line_ends(source, error);
    status = status ? status : read_headings(source, headings, num_fields - FIXED_COLUMNS, error);
    return status != SPOOR_OK || source->samples.names.count > 0
               ? status
               : spoor_source_number_samples(source, num_fields - FIXED_COLUMNS, error);
}

static int decode_sync(const spoor_source *source, spoor_span text, spoor_batch *batch,
                       spoor_error *error)
{
    return SPOOR_KERNEL(spoor_sync_decode)(source, text, batch, error);
}

const spoor_input_format spoor_sync_input = {"sync",
                                             SPOOR_NUMBERS_LINES,
                                             is_sync,
                                             .open = open_sync,
                                             .read = spoor_runs_read_lines,
                                             .cut = spoor_cut_lines,
                                             .decode = decode_sync};
