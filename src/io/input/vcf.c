/* VCF and BCF: their headers, and the parts of the file that are read. */
#include "io/input/vcf.h"

#include <stdlib.h>
#include <strings.h>

#include <htslib/hts_endian.h>

#include "io/input/runs.h"
#include "io/lines.h"

enum {
    LONGEST_HEADER = 1 << 30,
    BCF_PREAMBLE = 9,
    BCF_LENGTHS = 8
};

static size_t cut_binary_records(spoor_span rest, size_t size)
{
    size_t taken = 0;
    while (taken < size && rest.length - taken >= BCF_LENGTHS) {
        const uint8_t *record = (const uint8_t *) rest.start + taken;
        const size_t length = (size_t) BCF_LENGTHS + le_to_u32(record) + le_to_u32(record + 4);
        if (length > rest.length - taken) {
            break;
        }
        taken += length;
    }
    return taken;
}

static int decode_text(const spoor_source *source, spoor_span records, spoor_batch *batch,
                       spoor_error *error)
{
    return SPOOR_KERNEL(spoor_vcf_decode)(source, records, batch, error);
}

static int decode_binary(const spoor_source *source, spoor_span records, spoor_batch *batch,
                         spoor_error *error)
{
    return SPOOR_KERNEL(spoor_bcf_decode)(source, records, batch, error);
}

/* Bring more bytes into the window: from the next range of the index, if the last is spent. */
static int advance(spoor_source *source, spoor_error *error)
{
    spoor_vcf *vcf = source->state;
    spoor_stream *stream = &source->stream;
    if (!vcf->has_started) {
        vcf->has_started = true;
        const int status = spoor_vcf_consult_index(source, error);
        if (status != SPOOR_OK || !vcf->uses_index) {
            return status;
        }
        source->traits &= ~(unsigned) SPOOR_NUMBERS_LINES;
        stream->size = 0;
        stream->ended = true;
    }
    if (!stream->ended) {
        return spoor_runs_extend(source, error);
    }
    if (stream->size > 0 && source->format == &spoor_vcf_input && !vcf->uses_index) {
        spoor_stream_end_line(stream);
        vcf->cut_short = true;
    } else if (stream->size > 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: %s", stream->name,
                          vcf->uses_index ? "the index is not this file's; make it again"
                                          : "truncated within a record");
    } else if (vcf->next_range < vcf->num_ranges) {
        const spoor_virtual_range range = vcf->ranges[vcf->next_range++];
        return spoor_stream_select(stream, range.begin, range.end, error);
    } else {
        source->finished = true;
    }
    return SPOOR_OK;
}

static int read_window(spoor_source *source, spoor_batch *batches, size_t num_batches,
                       spoor_error *error)
{
    const int status = source->has_more ? SPOOR_OK : advance(source, error);
    return status != SPOOR_OK ? status : spoor_runs_decode(source, batches, num_batches, error);
}

static void close_vcf(spoor_source *source)
{
    spoor_vcf *vcf = source->state;
    spoor_text_free(&vcf->column_line);
    spoor_names_free(&vcf->keys);
    free(vcf->contig_of);
    free(vcf->field_of_key);
    free(vcf->ranges);
}

static bool is_vcf(spoor_source *source)
{
    const char *text = source->stream.data + strspn(source->stream.data, "\r\n\t ");
    return strncasecmp(text, "##fileformat=VCF", 16) == 0 ||
           (text[0] == '#' && strcasestr(text, "#CHROM\tPOS\tID") != NULL) ||
           strncmp(text, "##contig=<", 10) == 0 || strncmp(text, "##INFO=<", 8) == 0;
}

static int open_vcf(spoor_source *source, spoor_error *error)
{
    spoor_vcf *vcf = source->state;
    spoor_lines lines = spoor_lines_of(&source->stream);
    lines.status = spoor_runs_check_line_ends(source, error);
    while (vcf->column_line.length == 0 && spoor_lines_next(&lines, error)) {
        source->num_lines = lines.number;
        char *line = lines.line + strspn(lines.line, "\t ");
        if (line[0] != '#' && line[0] != '\0') {
            if (strchr(line, '\t') == NULL) {
                return spoor_fail(error, SPOOR_ERR_DATA,
                                  "%s:%zu: a line of the header does not start with ##; if it was "
                                  "wrapped, join it to the line before",
                                  source->stream.name, lines.number);
            }
            break;
        }
        lines.status = spoor_vcf_header_line(source, line, error);
    }
    return lines.status != SPOOR_OK ? lines.status : spoor_vcf_header_finish(source, error);
}

static bool is_bcf(spoor_source *source)
{
    return memcmp(source->stream.data, "BCF\2", 4) == 0;
}

static int open_bcf(spoor_source *source, spoor_error *error)
{
    spoor_vcf *vcf = source->state;
    spoor_stream *stream = &source->stream;
    vcf->gt_key = vcf->dp_key = vcf->aa_key = vcf->end_key = -1;
    const size_t size = (size_t) le_to_u32((const uint8_t *) stream->data + 5) + BCF_PREAMBLE;
    int status = size > LONGEST_HEADER ? SPOOR_OK : spoor_stream_require(stream, size, error);
    if (status != SPOOR_OK) {
        return status;
    }
    if (stream->size < size) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: truncated within its header", stream->name);
    }
    stream->data[size - 1] = '\0';
    char *rest = size > BCF_PREAMBLE ? stream->data + BCF_PREAMBLE : NULL;
    for (; status == SPOOR_OK && rest != NULL && vcf->column_line.length == 0;
         source->num_lines++) {
        status = spoor_vcf_header_line(source, strsep(&rest, "\n"), error);
    }
    spoor_stream_consume(stream, size);
    return status != SPOOR_OK ? status : spoor_vcf_header_finish(source, error);
}

const spoor_input_format spoor_vcf_input = {
    "VCF",       SPOOR_NUMBERS_LINES, is_vcf,          sizeof(spoor_vcf), open_vcf,
    read_window, close_vcf,           spoor_cut_lines, decode_text};

const spoor_input_format spoor_bcf_input = {
    "BCF",        0,           is_bcf,    sizeof(spoor_vcf),
    open_bcf,     read_window, close_vcf, cut_binary_records,
    decode_binary};
