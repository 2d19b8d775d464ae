#include "io/b_map_writer.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "io/output.h"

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

static char *format_run(char *out, spoor_b_layout layout, const char *contig, spoor_b_run run)
{
    if (layout == SPOOR_B_BKGD) {
        out = spoor_format_integer(out, llround(1000 * run.value));
        *out++ = ' ';
        return spoor_format_integer(out, run.end - run.start + 1);
    }
    out = stpcpy(out, contig);
    *out++ = '\t';
    out = spoor_format_integer(out, run.start - (layout == SPOOR_B_BEDGRAPH));
    *out++ = '\t';
    out = spoor_format_integer(out, run.end);
    *out++ = '\t';
    return spoor_format_real(out, run.value, 7);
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
        const char *name = map->contigs.items[contig];
        const size_t room = strlen(name) + 4 * SPOOR_NUMBER_WIDTH;
        for (size_t run = 0; run < track->count && !text.failed; run++) {
            char *out = spoor_text_reserve(&text, room);
            if (out != NULL) {
                out = format_run(out, layout, name, track->runs[run]);
                *out = '\n';
                spoor_text_commit(&text, out + 1);
            }
        }
        spoor_output_write(&output, text.data, text.length);
        status = text.failed ? spoor_no_memory(error) : SPOOR_OK;
        spoor_text_clear(&text);
    }
    spoor_text_free(&text);
    return spoor_output_close(&output, status, error);
}
