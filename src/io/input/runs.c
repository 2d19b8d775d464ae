#include "io/input/runs.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/parallel.h"

enum {
    SHORTEST_RUN = 1 << 16,
    CACHED_RUN = 1 << 15,
    PREVIEWED_RUN = 1 << 14,
    LONGEST_RECORD = 1 << 30
};

typedef struct {
    const spoor_source *source;
    spoor_batch *batches;
    spoor_span *runs;
} window_job;

size_t spoor_cut_lines(spoor_span rest, size_t size)
{
    const size_t from = SPOOR_MIN(size, rest.length);
    const char *end = memchr(rest.start + from, '\n', rest.length - from);
    end = end != NULL ? end : memrchr(rest.start, '\n', from);
    return end == NULL ? 0 : (size_t) (end + 1 - rest.start);
}

static int decode_run(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const window_job *job = context;
    spoor_batch *batch = &job->batches[index];
    const int status = job->source->format->decode(job->source, job->runs[index], batch, error);
    batch->failed = status != SPOOR_OK;
    return status;
}

int spoor_runs_decode(spoor_source *source, spoor_batch *batches, size_t num_batches,
                      spoor_error *error)
{
    spoor_stream *stream = &source->stream;
    window_job job = {source, batches, calloc(num_batches, sizeof(spoor_span))};
    if (job.runs == NULL) {
        return spoor_no_memory(error);
    }
    size_t num_runs = 0;
    for (; num_runs < num_batches; num_runs++) {
        /* A lone thread takes little at a time, so that its sites are still cached when used. */
        const size_t share = num_batches == 1
                                 ? CACHED_RUN
                                 : SPOOR_MAX(stream->size / (num_batches - num_runs), SHORTEST_RUN);
        const size_t size = source->format->cut((spoor_span){stream->data, stream->size}, share);
        if (size == 0) {
            break;
        }
        job.runs[num_runs] = (spoor_span){stream->data, size};
        spoor_stream_consume(stream, size);
    }
    source->has_more = num_batches == 1 && num_runs == 1;
    const int status = spoor_parallel_for(num_runs, decode_run, &job, error);
    free(job.runs);
    for (size_t run = 0; run < num_runs; run++) {
        batches[run].lines_before = source->num_lines;
        source->num_lines += batches[run].num_lines;
        if (batches[run].failed) {
            return source->traits & SPOOR_NUMBERS_LINES
                       ? spoor_fail_within(error, "%s:%zu", stream->name, source->num_lines)
                       : spoor_fail_within(error, "%s", stream->name);
        }
    }
    return status;
}

int spoor_runs_extend(spoor_source *source, spoor_error *error)
{
    spoor_stream *stream = &source->stream;
    if (stream->size > LONGEST_RECORD) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: a record is over 1 GB long", stream->name);
    }
    /* Doubling keeps the cost of a very long record linear. */
    return spoor_stream_require(stream, 2 * stream->size + 1, error);
}

static void end_last_line(spoor_stream *stream)
{
    if (stream->ended && stream->size > 0 && stream->data[stream->size - 1] != '\n') {
        spoor_stream_end_line(stream);
    }
}

int spoor_runs_read_lines(spoor_source *source, spoor_batch *batches, size_t num_batches,
                          spoor_error *error)
{
    spoor_stream *stream = &source->stream;
    if (!source->has_more && !stream->ended && spoor_runs_extend(source, error) != SPOOR_OK) {
        return error->status;
    }
    end_last_line(stream);
    source->finished = stream->ended && stream->size == 0;
    return spoor_runs_decode(source, batches, num_batches, error);
}

int spoor_runs_preview(spoor_source *source, size_t *offset, spoor_batch *batch, spoor_error *error)
{
    spoor_stream *stream = &source->stream;
    for (;;) {
        if (source->format->read == spoor_runs_read_lines) {
            end_last_line(stream);
        }
        const spoor_span rest = {stream->data + *offset, stream->size - *offset};
        const size_t size = source->format->cut(rest, PREVIEWED_RUN);
        if (size > 0) {
            *offset += size;
            return source->format->decode(source, (spoor_span){rest.start, size}, batch, error);
        }
        if (stream->ended) {
            return SPOOR_OK;
        }
        /* The fault is the stream's and no record's, so a later reading might not meet it again. */
        source->preview_failed = spoor_runs_extend(source, error) != SPOOR_OK;
        if (source->preview_failed) {
            return error->status;
        }
    }
}

int spoor_runs_check_line_ends(const spoor_source *source, spoor_error *error)
{
    const char *end = source->stream.data + strcspn(source->stream.data, "\r\n");
    end += strspn(end, "\r");
    return *end == '\n' || *end == '\0'
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "%s: lines end in a lone carriage return; convert with tr '\\r' '\\n'",
                            source->stream.name);
}
