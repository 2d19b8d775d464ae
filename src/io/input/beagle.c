#include "io/input/beagle.h"

#include "io/input/runs.h"

enum {
    FIXED_COLUMNS = 3,
    LINES_TO_HEADER = 20
};

static bool is_header(const spoor_lines *lines)
{
    return lines->num_fields > FIXED_COLUMNS &&
           spoor_lines_is_called(lines->fields[0], " marker ") &&
           spoor_lines_is_called(lines->fields[1], " allele1 allelea ");
}

static bool is_beagle(spoor_source *source)
{
    spoor_preview preview = spoor_preview_of(source);
    bool found = false;
    while (!found && preview.lines.number < LINES_TO_HEADER && spoor_preview_next(&preview)) {
        found = is_header(&preview.lines);
    }
    spoor_preview_free(&preview);
    return found;
}

static int name_samples(spoor_source *source, const spoor_lines *lines, spoor_error *error)
{
    if (lines->num_fields % 3 != 0) {
        return spoor_lines_fail(lines, error,
                                "the header has %zu columns after the alleles, and each individual "
                                "needs three",
                                lines->num_fields - FIXED_COLUMNS);
    }
    int status = SPOOR_OK;
    /* ANGSD knows no names, and writes Ind0, Ind1 ... */
    source->samples.in_order = strcmp(lines->fields[FIXED_COLUMNS], "Ind0") == 0;
    for (size_t field = FIXED_COLUMNS; status == SPOOR_OK && field < lines->num_fields;
         field += 3) {
        status = spoor_source_add_sample(source, lines->fields[field], error);
    }
    return status;
}

static int open_beagle(spoor_source *source, spoor_error *error)
{
    spoor_lines lines = spoor_lines_of(&source->stream);
    lines.status = spoor_runs_check_line_ends(source, error);
    while (source->samples.names.count == 0 && spoor_lines_next(&lines, error)) {
        lines.status = spoor_lines_split(&lines, error);
        if (lines.status == SPOOR_OK && is_header(&lines)) {
            lines.status = name_samples(source, &lines, error);
        }
    }
    source->num_lines = lines.number;
    source->data.kind = SPOOR_LIKELIHOODS;
    const int status = lines.status;
    spoor_lines_close(&lines);
    return status != SPOOR_OK || source->samples.names.count > 0
               ? status
               : spoor_fail(error, SPOOR_ERR_DATA, "%s: the header names no individual",
                            source->stream.name);
}

static int decode_beagle(const spoor_source *source, spoor_span text, spoor_batch *batch,
                         spoor_error *error)
{
    return SPOOR_KERNEL(spoor_beagle_decode)(source, text, batch, error);
}

const spoor_input_format spoor_beagle_input = {"Beagle",
                                               SPOOR_NUMBERS_LINES,
                                               is_beagle,
                                               .open = open_beagle,
                                               .read = spoor_runs_read_lines,
                                               .cut = spoor_cut_lines,
                                               .decode = decode_beagle};
