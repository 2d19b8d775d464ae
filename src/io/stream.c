#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/hts_endian.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "base/text.h"

enum {
    BGZF_HEADER = 18,
    BGZF_FOOTER = 8,
    BGZF_END_MARKER = 28,
    LARGEST_BLOCK = 1 << 16,
    /* What one thread inflates and then parses at a time should stay in its cache. */
    SERIAL_STEP = 1 << 18,
    STEP_PER_THREAD = 1 << 20,
    LARGEST_STEP = 1 << 24,
};

typedef struct {
    const uint8_t *stored;
    size_t stored_size;
    size_t offset, size; /* Within the bytes that are being added to the window. */
} bgzf_block;

typedef struct spoor_stream_state {
    int file;
    char *buffer;
    size_t capacity;
    size_t step;

    /* Bytes as stored, of which next .. filled - 1 are still to be decoded. */
    uint8_t *stored;
    size_t stored_capacity, next, filled;
    bool exhausted;
    uint64_t file_offset; /* Of stored[filled]. */
    uint64_t file_size;   /* Known only after a selection. */
    bool keeps_checksum;
    uint32_t checksum;

    struct inflate_state *gzip; /* libdeflate cannot inflate a piece at a time. */
    ZSTD_DStream *zstd;
    bool within_frame;

    bgzf_block *blocks;
    size_t block_capacity;
    struct libdeflate_decompressor **inflaters;
    size_t num_inflaters;
    bool after_end_marker;
    uint64_t selection_end; /* A virtual offset; 0 for the whole file. */
} stream_state;

static int fail_system(const spoor_stream *stream, spoor_error *error)
{
    return spoor_fail(error, SPOOR_ERR_IO, "%s: %s", stream->name, strerror(errno));
}

static int fail_damaged(const spoor_stream *stream, spoor_error *error)
{
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%s: the compressed data are damaged; copy or compress the file again",
                      stream->name);
}

static int fail_truncated(const spoor_stream *stream, spoor_error *error)
{
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%s: truncated: the compressed data lack their end; copy or write the file "
                      "again",
                      stream->name);
}

/* Read until `size` more bytes are at out + *filled or the file ends. */
static int read_file(spoor_stream *stream, uint8_t *out, size_t size, size_t *filled,
                     spoor_error *error)
{
    stream_state *self = stream->state;
    for (const size_t end = *filled + size; *filled < end && !self->exhausted;) {
        const ssize_t got = read(self->file, out + *filled, end - *filled);
        if (got < 0 && errno == EINTR) {
            continue;
        }
        if (got < 0) {
            return fail_system(stream, error);
        }
        if (self->keeps_checksum) {
            self->checksum = libdeflate_crc32(self->checksum, out + *filled, (size_t) got);
        }
        *filled += (size_t) got;
        self->file_offset += (uint64_t) got;
        self->exhausted = got == 0;
    }
    return SPOOR_OK;
}

/* Have at least `size` stored bytes at hand, if the file has them. */
static int load_stored(spoor_stream *stream, size_t size, spoor_error *error)
{
    stream_state *self = stream->state;
    const size_t left = self->filled - self->next;
    if (left >= size) {
        return SPOOR_OK;
    }
    if (!SPOOR_RESERVE(self->stored, self->stored_capacity, 2 * size)) {
        return spoor_no_memory(error);
    }
    memmove(self->stored, self->stored + self->next, left);
    self->next = 0;
    self->filled = left;
    return read_file(stream, self->stored, 2 * size - left, &self->filled, error);
}

static int extend_plain(spoor_stream *stream, spoor_error *error)
{
    stream_state *self = stream->state;
    const size_t left = self->filled - self->next;
    memcpy(stream->data + stream->size, self->stored + self->next, left);
    self->next = self->filled;
    stream->size += left;
    const int status =
        read_file(stream, (uint8_t *) stream->data, self->step - left, &stream->size, error);
    stream->ended = self->exhausted;
    return status;
}

static int extend_gzip(spoor_stream *stream, spoor_error *error)
{
    stream_state *self = stream->state;
    struct inflate_state *gzip = self->gzip;
    for (const size_t end = stream->size + self->step; stream->size < end;) {
        const int status = load_stored(stream, LARGEST_BLOCK, error);
        const bool is_spent = self->next == self->filled;
        stream->ended = is_spent && gzip->block_state == ISAL_BLOCK_FINISH;
        if (status != SPOOR_OK || stream->ended) {
            return status;
        }
        if (gzip->block_state == ISAL_BLOCK_FINISH) {
            isal_inflate_reset(gzip);
        }
        gzip->crc_flag = ISAL_GZIP;
        gzip->next_in = self->stored + self->next;
        gzip->avail_in = (uint32_t) (self->filled - self->next);
        gzip->next_out = (uint8_t *) stream->data + stream->size;
        gzip->avail_out = (uint32_t) (end - stream->size);
        if (isal_inflate(gzip) != ISAL_DECOMP_OK) {
            return fail_damaged(stream, error);
        }
        self->next = self->filled - gzip->avail_in;
        stream->size = end - gzip->avail_out;
        if (is_spent && stream->size < end && gzip->block_state != ISAL_BLOCK_FINISH) {
            return fail_truncated(stream, error);
        }
    }
    return SPOOR_OK;
}

static int start_gzip(spoor_stream *stream, spoor_error *error)
{
    stream->is_bgzf = false;
    if ((stream->state->gzip = malloc(sizeof(struct inflate_state))) == NULL) {
        return spoor_no_memory(error);
    }
    isal_inflate_init(stream->state->gzip);
    return SPOOR_OK;
}

static int extend_zstd(spoor_stream *stream, spoor_error *error)
{
    stream_state *self = stream->state;
    ZSTD_outBuffer out = {stream->data, stream->size + self->step, stream->size};
    while (out.pos < out.size) {
        const int status = load_stored(stream, LARGEST_BLOCK, error);
        const bool is_spent = self->next == self->filled;
        stream->ended = is_spent && !self->within_frame;
        if (status != SPOOR_OK || stream->ended) {
            return status;
        }
        ZSTD_inBuffer in = {self->stored, self->filled, self->next};
        const size_t left = ZSTD_decompressStream(self->zstd, &out, &in);
        if (ZSTD_isError(left)) {
            return fail_damaged(stream, error);
        }
        self->within_frame = left > 0;
        self->next = in.pos;
        stream->size = out.pos;
        if (is_spent && self->within_frame && out.pos < out.size) {
            return fail_truncated(stream, error);
        }
    }
    return SPOOR_OK;
}

static bool starts_bgzf_block(const uint8_t *bytes)
{
    return memcmp(bytes, "\x1f\x8b\x08\x04", 4) == 0 && memcmp(bytes + 10, "\6\0BC\2", 6) == 0;
}

/* Whether a plain gzip member comes next, as after `cat a.bgz b.gz`. */
static bool meets_gzip(const stream_state *self)
{
    const uint8_t *next = self->stored + self->next;
    return self->filled - self->next >= BGZF_HEADER && memcmp(next, "\x1f\x8b\x08", 3) == 0 &&
           !starts_bgzf_block(next) && self->selection_end == 0;
}

static int inflate_block(void *context, size_t index, int worker, spoor_error *error)
{
    const spoor_stream *stream = context;
    const bgzf_block *block = &stream->state->blocks[index];
    struct libdeflate_decompressor **inflater = &stream->state->inflaters[worker];
    if (*inflater == NULL && (*inflater = libdeflate_alloc_decompressor()) == NULL) {
        return spoor_no_memory(error);
    }
    char *out = stream->data + stream->size + block->offset;
    const bool whole = libdeflate_gzip_decompress(*inflater, block->stored, block->stored_size, out,
                                                  block->size, NULL) == LIBDEFLATE_SUCCESS;
    return whole ? SPOOR_OK : fail_damaged(stream, error);
}

/* List the blocks at hand that make up one step; *size_out is how much of their text is wanted. */
static int list_blocks(spoor_stream *stream, size_t *count_out, size_t *size_out,
                       spoor_error *error)
{
    stream_state *self = stream->state;
    while (*size_out < self->step && self->filled - self->next >= BGZF_HEADER && !stream->ended &&
           !meets_gzip(self)) {
        const uint8_t *stored = self->stored + self->next;
        const size_t stored_size = (size_t) le_to_u16(stored + BGZF_HEADER - 2) + 1;
        if (!starts_bgzf_block(stored) || stored_size < BGZF_HEADER + BGZF_FOOTER) {
            return fail_damaged(stream, error);
        }
        if (stored_size > self->filled - self->next) {
            break;
        }
        const size_t size = le_to_u32(stored + stored_size - 4);
        if (size > LARGEST_BLOCK) {
            return fail_damaged(stream, error);
        }
        if (!SPOOR_RESERVE(self->blocks, self->block_capacity, *count_out + 1)) {
            return spoor_no_memory(error);
        }
        self->blocks[(*count_out)++] = (bgzf_block){stored, stored_size, *size_out, size};
        const uint64_t address = self->file_offset - (self->filled - self->next);
        stream->ended = self->selection_end != 0 && address >= self->selection_end >> 16;
        *size_out += stream->ended ? SPOOR_MIN(size, self->selection_end & 0xffff) : size;
        self->next += stored_size;
        self->after_end_marker = size == 0;
    }
    return SPOOR_OK;
}

static int extend_bgzf(spoor_stream *stream, spoor_error *error)
{
    stream_state *self = stream->state;
    const size_t width = (size_t) spoor_parallel_width();
    if (width > self->num_inflaters && !SPOOR_RESIZE(self->inflaters, width)) {
        return spoor_no_memory(error);
    }
    while (self->num_inflaters < width) {
        self->inflaters[self->num_inflaters++] = NULL;
    }
    size_t count = 0;
    size_t size = 0;
    int status = load_stored(stream, SPOOR_MAX(self->step / 4, LARGEST_BLOCK), error);
    if (status == SPOOR_OK) {
        status = list_blocks(stream, &count, &size, error);
    }
    if (status != SPOOR_OK) {
        return status;
    }
    if (count == 0 && meets_gzip(self)) {
        return start_gzip(stream, error) ? error->status : extend_gzip(stream, error);
    }
    if (count == 0) {
        stream->ended = true;
        const bool whole = self->after_end_marker && self->next == self->filled;
        return whole ? SPOOR_OK : fail_truncated(stream, error);
    }
    status = spoor_parallel_for(count, inflate_block, stream, error);
    stream->size += size;
    return status;
}

int spoor_stream_extend(spoor_stream *stream, spoor_error *error)
{
    stream_state *self = stream->state;
    /* Steps start small, so that a header or a short region costs little. */
    const size_t width = (size_t) spoor_parallel_width();
    const size_t full_step =
        width == 1 ? SERIAL_STEP : SPOOR_MIN(width * STEP_PER_THREAD, LARGEST_STEP);
    self->step = SPOOR_CLAMP(2 * self->step, LARGEST_BLOCK, full_step);
    if (stream->data != self->buffer) {
        memmove(self->buffer, stream->data, stream->size);
    }
    const size_t room = stream->size + self->step + LARGEST_BLOCK + SPOOR_STREAM_PADDING + 1;
    const bool has_room = SPOOR_RESERVE(self->buffer, self->capacity, room);
    stream->data = self->buffer;
    if (!has_room) {
        return spoor_no_memory(error);
    }
    const int status = stream->ended        ? SPOOR_OK
                       : stream->is_bgzf    ? extend_bgzf(stream, error)
                       : self->gzip != NULL ? extend_gzip(stream, error)
                       : self->zstd != NULL ? extend_zstd(stream, error)
                                            : extend_plain(stream, error);
    memset(stream->data + stream->size, 0, SPOOR_STREAM_PADDING + 1);
    return status;
}

int spoor_stream_require(spoor_stream *stream, size_t size, spoor_error *error)
{
    stream_state *self = stream->state;
    const uint64_t whole = size == SIZE_MAX && !stream->ended ? spoor_stream_plain_size(stream) : 0;
    if (whole > self->capacity) {
        const size_t offset = (size_t) (stream->data - self->buffer);
        if (!SPOOR_EXPECT(self->buffer, self->capacity,
                          whole + LARGEST_STEP + (size_t) 2 * LARGEST_BLOCK)) {
            return spoor_no_memory(error);
        }
        stream->data = self->buffer + offset;
    }
    int status = SPOOR_OK;
    while (status == SPOOR_OK && stream->size < size && !stream->ended) {
        status = spoor_stream_extend(stream, error);
    }
    return status;
}

static bool is_plain(const spoor_stream *stream)
{
    return !stream->is_bgzf && stream->state->gzip == NULL && stream->state->zstd == NULL;
}

uint64_t spoor_stream_plain_size(const spoor_stream *stream)
{
    struct stat file;
    const bool is_regular = fstat(stream->state->file, &file) == 0 && S_ISREG(file.st_mode);
    return is_regular && is_plain(stream) ? (uint64_t) file.st_size : 0;
}

static int seek_ahead(spoor_stream *stream, uint64_t size, uint64_t *taken, spoor_error *error)
{
    stream_state *self = stream->state;
    const uint64_t end = spoor_stream_plain_size(stream);
    const uint64_t step = SPOOR_MIN(size, end - SPOOR_MIN(end, self->file_offset));
    self->file_offset += step;
    *taken += step;
    return step > 0 && lseek(self->file, (off_t) step, SEEK_CUR) < 0 ? fail_system(stream, error)
                                                                     : SPOOR_OK;
}

int spoor_stream_take(spoor_stream *stream, void *out, uint64_t size, uint64_t *taken_out,
                      spoor_error *error)
{
    stream_state *self = stream->state;
    int status = SPOOR_OK;
    for (*taken_out = 0; status == SPOOR_OK && *taken_out < size;) {
        const size_t part = SPOOR_MIN(size - *taken_out, stream->size);
        if (out != NULL) {
            memcpy((char *) out + *taken_out, stream->data, part);
        }
        spoor_stream_consume(stream, part);
        *taken_out += part;
        if (*taken_out == size || stream->ended) {
            break;
        }
        const bool is_direct = is_plain(stream) && self->next == self->filled;
        if (is_direct && out != NULL) {
            size_t filled = *taken_out;
            status = read_file(stream, out, size - filled, &filled, error);
            *taken_out = filled;
            stream->ended = self->exhausted;
            break;
        }
        if (is_direct && !self->keeps_checksum) {
            status = seek_ahead(stream, size - *taken_out, taken_out, error);
        }
        if (status == SPOOR_OK && *taken_out < size) {
            status = spoor_stream_extend(stream, error);
        }
    }
    return status;
}

void spoor_stream_release(spoor_stream *stream)
{
    free(stream->state->buffer);
    stream->data = stream->state->buffer = NULL;
    stream->size = stream->state->capacity = 0;
}

void spoor_stream_end_line(spoor_stream *stream)
{
    stream->data[stream->size++] = '\n';
}

static int choose_decoder(spoor_stream *stream, spoor_error *error)
{
    stream_state *self = stream->state;
    const int status = load_stored(stream, BGZF_HEADER, error);
    if (status == SPOOR_OK && self->filled >= 4 && le_to_u32(self->stored) == ZSTD_MAGICNUMBER) {
        self->zstd = ZSTD_createDStream();
        return self->zstd == NULL ? spoor_no_memory(error) : SPOOR_OK;
    }
    if (status != SPOOR_OK || self->filled < 2 || memcmp(self->stored, "\x1f\x8b", 2) != 0) {
        return status;
    }
    stream->is_bgzf = self->filled >= BGZF_HEADER && starts_bgzf_block(self->stored);
    return stream->is_bgzf ? SPOOR_OK : start_gzip(stream, error);
}

int spoor_stream_open(spoor_stream *stream, const char *path, bool with_checksum,
                      spoor_error *error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    stream_state *self = calloc(1, sizeof(*self));
    *stream = (spoor_stream){.name = is_stdin ? "standard input" : path, .state = self};
    if (self == NULL) {
        return spoor_no_memory(error);
    }
    self->file = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (self->file < 0) {
        return fail_system(stream, error);
    }
    self->keeps_checksum = with_checksum;
    int status = choose_decoder(stream, error);
    if (status == SPOOR_OK) {
        status = spoor_stream_require(stream, LARGEST_BLOCK / 2, error);
    }
    if (status == SPOOR_OK && memcmp(stream->data, "\xEF\xBB\xBF", 3) == 0) {
        spoor_stream_consume(stream, 3);
    }
    return status;
}

int spoor_stream_select(spoor_stream *stream, uint64_t begin, uint64_t end, spoor_error *error)
{
    stream_state *self = stream->state;
    uint8_t last[BGZF_END_MARKER];
    const off_t marker = lseek(self->file, -BGZF_END_MARKER, SEEK_END);
    if (marker < 0 || read(self->file, last, sizeof(last)) != sizeof(last) ||
        lseek(self->file, (off_t) (begin >> 16), SEEK_SET) < 0) {
        return fail_system(stream, error);
    }
    if (!starts_bgzf_block(last) || le_to_u32(last + sizeof(last) - 4) != 0) {
        return fail_truncated(stream, error);
    }
    self->file_size = (uint64_t) marker + BGZF_END_MARKER;
    self->file_offset = begin >> 16;
    self->selection_end = end;
    self->step = self->next = self->filled = stream->size = 0;
    self->exhausted = stream->ended = false;
    const size_t skipped = begin & 0xffff;
    const int status = spoor_stream_require(stream, skipped, error);
    spoor_stream_consume(stream, SPOOR_MIN(skipped, stream->size));
    return status;
}

uint64_t spoor_stream_identify(spoor_stream *stream, char checksum_out[SPOOR_CHECKSUM_SIZE])
{
    const stream_state *self = stream->state;
    checksum_out[0] = '\0';
    if (self == NULL || self->file_size > 0) {
        return self == NULL ? 0 : self->file_size;
    }
    if (self->keeps_checksum && self->exhausted) {
        snprintf(checksum_out, SPOOR_CHECKSUM_SIZE, "%08" PRIx32, self->checksum);
    }
    return self->file_offset;
}

void spoor_stream_close(spoor_stream *stream)
{
    stream_state *self = stream->state;
    *stream = (spoor_stream){0};
    if (self == NULL) {
        return;
    }
    if (self->file >= 0) {
        close(self->file);
    }
    for (size_t worker = 0; worker < self->num_inflaters; worker++) {
        libdeflate_free_decompressor(self->inflaters[worker]);
    }
    free(self->inflaters);
    free(self->blocks);
    free(self->gzip);
    ZSTD_freeDStream(self->zstd);
    free(self->stored);
    free(self->buffer);
    free(self);
}

char *spoor_path_stem(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash == NULL ? path : slash + 1;
    const size_t length = strlen(name) - (spoor_ends_with(name, ".gz")    ? 3
                                          : spoor_ends_with(name, ".zst") ? 4
                                                                          : 0);
    const char *dot = memrchr(name, '.', length);
    return strndup(name, dot == NULL || dot == name ? length : (size_t) (dot - name));
}

char *spoor_stream_find_index(const char *path, const char *suffix, const spoor_log *log)
{
    struct stat file;
    struct stat index;
    char *index_path = NULL;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
        asprintf(&index_path, "%s%s", path, suffix) < 0) {
        return NULL;
    }
    if (stat(index_path, &index) == 0) {
        if (index.st_mtime >= file.st_mtime) {
            return index_path;
        }
        spoor_log_note(log, "%s is older than its file, so is not used", index_path);
    }
    free(index_path);
    return NULL;
}
