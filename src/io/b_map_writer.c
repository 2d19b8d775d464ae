#include "io/b_map_writer.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "io/bedgraph.h"
#include "io/field.h"

enum {
    DIGITS = 7
};

spoor_b_layout spoor_b_layout_of(const char *path)
{
    const int flags = FNM_CASEFOLD | FNM_EXTMATCH;
    if (path != NULL && fnmatch("*.bkgd?(.gz)", path, flags) == 0) {
        return SPOOR_B_BKGD;
    }
    return path != NULL && fnmatch("*.@(bedgraph|bg|bed)?(.gz)", path, flags) == 0
               ? SPOOR_B_BEDGRAPH
               : SPOOR_B_TABLE;
}

static void add_run(spoor_b_layout layout, const char *contig, spoor_b_run run, spoor_text *text)
{
    if (layout == SPOOR_B_BEDGRAPH) {
        spoor_bedgraph_add_row(contig, run.start, run.end, run.value, DIGITS, text);
        return;
    }
    char *out = spoor_text_reserve(text, strlen(contig) + 4 * SPOOR_NUMBER_WIDTH);
    if (out == NULL) {
        return;
    }
    if (layout == SPOOR_B_BKGD) {
        out = spoor_format_integer(out, llround(1000 * run.value));
        *out++ = ' ';
        out = spoor_format_integer(out, run.end - run.start + 1);
    } else {
        out = spoor_format_field(out, contig);
        *out++ = '\t';
        out = spoor_format_integer(out, run.start);
        *out++ = '\t';
        out = spoor_format_integer(out, run.end);
        *out++ = '\t';
        out = spoor_format_real(out, run.value, DIGITS);
    }
    *out = '\n';
    spoor_text_commit(text, out + 1);
}

int spoor_b_map_write(const spoor_b_map *map, const char *path, spoor_error *error)
{
    const spoor_b_layout layout = spoor_b_layout_of(path);
    spoor_output output;
    spoor_text text = {0};
    spoor_text_add(&text, layout == SPOOR_B_TABLE ? "chrom\tstart\tend\tb\n" : "");
    int status = spoor_output_open(&output, path, error);
    for (size_t contig = 0; status == SPOOR_OK && contig < map->contigs.count; contig++) {
        const spoor_b_track *track = &map->tracks[contig];
        for (size_t run = 0; run < track->count; run++) {
            add_run(layout, map->contigs.items[contig], track->runs[run], &text);
        }
        spoor_output_write(&output, text.data, text.length);
        status = text.failed ? spoor_no_memory(error) : SPOOR_OK;
        spoor_text_clear(&text);
    }
    spoor_text_free(&text);
    return spoor_output_close(&output, status, error);
}
