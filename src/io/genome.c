#include "io/genome.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <htslib/faidx.h>

#include "base/numeric.h"
#include "io/fasta.h"
#include "store/spool.h"

enum {
    WINDOW = 1 << 16
};

/* Bytes of a FASTA file: 4 TB, which file systems can still seek to. */
#define LARGEST_FILE 0x1p42

typedef struct {
    int64_t length;
    int64_t offset; /* In the temporary file. */
} sequence;

struct spoor_genome {
    const char *path;
    spoor_names contigs;
    sequence *sequences;
    size_t capacity;
    faidx_t *index;
    spoor_spool unpacked;

    size_t window_contig;
    int64_t window_start, window_size; /* Counted from 0. */
    char window[WINDOW];
};

static int add_contig(spoor_genome *self, const char *header, sequence place, spoor_error *error)
{
    header += strspn(header, " \t");
    const char *build = strncmp(header, "ANCESTOR_for_", 13) == 0 ? strchr(header, ':') : NULL;
    const char *within = build == NULL ? NULL : strchr(build + 1, ':');
    char *name = within != NULL ? strndup(within + 1, strcspn(within + 1, ":"))
                                : strndup(header, strcspn(header, " \t"));
    const size_t count = self->contigs.count;
    int status = SPOOR_OK;
    if (name == NULL || !SPOOR_RESERVE(self->sequences, self->capacity, count + 1) ||
        spoor_names_add(&self->contigs, name) < 0) {
        status = spoor_no_memory(error);
    } else if (self->contigs.count == count) {
        status =
            spoor_fail(error, SPOOR_ERR_DATA, "%s: two sequences are named %s", self->path, name);
    } else {
        self->sequences[count] = place;
    }
    free(name);
    return status;
}

static int add_bases(spoor_genome *self, const spoor_lines *lines, char *bases, size_t size,
                     spoor_error *error)
{
    const size_t count = spoor_fasta_squeeze(bases, size);
    if (self->contigs.count == 0) {
        return count == 0 ? SPOOR_OK
                          : spoor_lines_fail(lines, error, "FASTA starts with a line '>name'");
    }
    fwrite_unlocked(bases, 1, count, self->unpacked.file);
    self->sequences[self->contigs.count - 1].length += (int64_t) count;
    self->unpacked.size += count;
    return SPOOR_OK;
}

/* Take the next line's bases as they come, until its end is at hand. */
static int add_long_line(spoor_genome *self, spoor_lines *lines, spoor_error *error)
{
    spoor_stream *stream = &lines->own_stream;
    int status = SPOOR_OK;
    while (status == SPOOR_OK && self->contigs.count > 0 && !stream->ended &&
           stream->data[0] != '>' && stream->data[0] != ';' &&
           strcspn(stream->data, "\r\n") == stream->size) {
        const size_t size = stream->size - (stream->size > 0);
        status = add_bases(self, lines, stream->data, size, error);
        spoor_stream_consume(stream, size);
        status = status ? status : spoor_stream_extend(stream, error);
    }
    return status;
}

/* In bounded memory, since one record, and one line, may be a chromosome. */
static int unpack(spoor_genome *self, spoor_lines *lines, spoor_error *error)
{
    if (lines->status != SPOOR_OK || spoor_spool_open(&self->unpacked, NULL, error) != SPOOR_OK) {
        return error->status;
    }
    while (spoor_lines_next(lines, error)) {
        if (lines->line[0] == '>') {
            const sequence place = {.offset = (int64_t) self->unpacked.size};
            lines->status = add_contig(self, lines->line + 1, place, error);
        } else if (lines->line[0] != ';') {
            lines->status = add_bases(self, lines, lines->line, lines->length, error);
        }
        lines->status = lines->status ? lines->status : add_long_line(self, lines, error);
    }
    if (lines->status == SPOOR_OK && spoor_spool_flush(&self->unpacked, error) != SPOOR_OK) {
        return spoor_fail_within(error, "%s, which is not read through an index", self->path);
    }
    return lines->status;
}

int spoor_genome_unpack(spoor_lines *lines, spoor_genome **genome_out, spoor_error *error)
{
    spoor_genome *self = *genome_out = calloc(1, sizeof(*self));
    if (self == NULL) {
        return spoor_no_memory(error);
    }
    self->path = lines->path;
    return unpack(self, lines, error);
}

static int read_index_row(const spoor_lines *lines, int64_t *length_out, spoor_error *error)
{
    int64_t offset = 0, line_bases = 0, line_bytes = 0;
    if (spoor_lines_integer(lines, 1, "the length", length_out, error) ||
        spoor_lines_integer(lines, 2, "the offset", &offset, error) ||
        spoor_lines_integer(lines, 3, "a line's bases", &line_bases, error) ||
        spoor_lines_integer(lines, 4, "a line's bytes", &line_bytes, error)) {
        return error->status;
    }
    const double bytes =
        (double) *length_out / (double) SPOOR_MAX(line_bases, 1) * (double) line_bytes;
    return *length_out >= 0 && offset >= 0 && line_bases >= 0 && line_bytes >= line_bases &&
                   line_bytes <= INT32_MAX && (double) offset + bytes < LARGEST_FILE
               ? SPOOR_OK
               : spoor_lines_fail(lines, error,
                                  "the index is damaged; remove it, or run `samtools faidx`");
}

/* The lengths come from the index's text, since htslib 1.16 gives them in 32 bits. */
static int list(spoor_genome *self, spoor_lines *lines, spoor_error *error)
{
    while (spoor_lines_next_row(lines, error)) {
        sequence place = {0};
        lines->status = read_index_row(lines, &place.length, error);
        if (lines->status == SPOOR_OK) {
            lines->status = add_contig(self, lines->fields[0], place, error);
        }
    }
    return lines->status;
}

int spoor_genome_open(const char *path, spoor_genome **genome_out, spoor_error *error)
{
    spoor_genome *self = *genome_out = calloc(1, sizeof(*self));
    if (self == NULL) {
        return spoor_no_memory(error);
    }
    self->path = path;
    char *index_path = spoor_stream_find_index(path, ".fai", NULL);
    self->index = index_path == NULL ? NULL : fai_load3(path, index_path, NULL, 0);
    spoor_lines lines;
    spoor_lines_open(&lines, self->index == NULL ? path : index_path, error);
    const int status = (self->index == NULL ? unpack : list)(self, &lines, error);
    spoor_lines_close(&lines);
    free(index_path);
    return status;
}

const spoor_names *spoor_genome_contigs(const spoor_genome *genome)
{
    return &genome->contigs;
}

int64_t spoor_genome_length(const spoor_genome *genome, size_t contig)
{
    return genome->sequences[contig].length;
}

static bool load_window(spoor_genome *self)
{
    const size_t size = (size_t) self->window_size;
    if (self->index == NULL) {
        const off_t offset = self->sequences[self->window_contig].offset + self->window_start;
        return pread(fileno(self->unpacked.file), self->window, size, offset) == self->window_size;
    }
    hts_pos_t got = 0;
    char *bases =
        faidx_fetch_seq64(self->index, faidx_iseq(self->index, (int) self->window_contig),
                          self->window_start, self->window_start + self->window_size - 1, &got);
    if (got == self->window_size) {
        memcpy(self->window, bases, size);
    }
    free(bases);
    return got == self->window_size;
}

int spoor_genome_base(spoor_genome *genome, size_t contig, int64_t position, char *base_out,
                      spoor_error *error)
{
    const int64_t offset = position - 1;
    const int64_t length = genome->sequences[contig].length;
    if (offset < 0 || offset >= length) {
        *base_out = 'N';
        return SPOOR_OK;
    }
    if (contig != genome->window_contig || offset < genome->window_start ||
        offset >= genome->window_start + genome->window_size) {
        genome->window_contig = contig;
        genome->window_start = offset - offset % WINDOW;
        genome->window_size = SPOOR_MIN(length - genome->window_start, WINDOW);
        if (!load_window(genome)) {
            genome->window_size = 0;
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "%s: cannot read %s; the file is truncated or its index is wrong",
                              genome->path, genome->contigs.items[contig]);
        }
    }
    *base_out = genome->window[offset - genome->window_start];
    return SPOOR_OK;
}

int spoor_genome_read(spoor_genome *genome, size_t contig, int64_t start, size_t count,
                      char *letters_out, spoor_error *error)
{
    for (size_t done = 0; done < count;) {
        const int64_t position = start + (int64_t) done;
        const int status = spoor_genome_base(genome, contig, position, letters_out + done++, error);
        if (status != SPOOR_OK) {
            return status;
        }
        if (position >= 1 && position <= genome->sequences[contig].length) {
            const int64_t used = position - genome->window_start;
            const size_t more = SPOOR_MIN((size_t) (genome->window_size - used), count - done);
            memcpy(letters_out + done, genome->window + used, more);
            done += more;
        }
    }
    return SPOOR_OK;
}

void spoor_genome_close(spoor_genome *genome)
{
    if (genome == NULL) {
        return;
    }
    spoor_spool_close(&genome->unpacked);
    fai_destroy(genome->index);
    spoor_names_free(&genome->contigs);
    free(genome->sequences);
    free(genome);
}
