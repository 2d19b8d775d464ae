#include "io/bgzf_blocks.h"

#include <errno.h>
#include <string.h>

#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <libdeflate.h>

#include "base/numeric.h"

enum {
    LEVEL = 3 /* That of spoor_output_open. */
};

void spoor_bgzf_pack(spoor_text *text, bool is_last, spoor_text *blocks)
{
    const size_t end = text->length - (is_last ? 0 : text->length % BGZF_BLOCK_SIZE);
    blocks->failed |= text->failed;
    for (size_t start = 0; start < end && !blocks->failed; start += BGZF_BLOCK_SIZE) {
        size_t size = BGZF_MAX_BLOCK_SIZE;
        char *block = spoor_text_reserve(blocks, size);
        blocks->failed =
            block == NULL || bgzf_compress(block, &size, text->data + start,
                                           SPOOR_MIN(end - start, BGZF_BLOCK_SIZE), LEVEL) != 0;
        if (!blocks->failed) {
            spoor_text_commit(blocks, block + size);
        }
    }
    if (end > 0) {
        memmove(text->data, text->data + end, text->length - end);
        spoor_text_commit(text, text->data + text->length - end);
    }
}

static void write_inflated(spoor_output *output, const spoor_text *blocks)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    output->failure = decompressor == NULL ? ENOMEM : 0;
    char text[BGZF_BLOCK_SIZE];
    for (size_t start = 0, size = 0; start < blocks->length && output->failure == 0;
         start += size) {
        size_t length = 0;
        if (libdeflate_gzip_decompress_ex(decompressor, blocks->data + start,
                                          blocks->length - start, text, sizeof(text), &size,
                                          &length) != LIBDEFLATE_SUCCESS) {
            output->failure = EIO;
        }
        spoor_output_write(output, text, length);
    }
    libdeflate_free_decompressor(decompressor);
}

bool spoor_bgzf_write(spoor_output *output, const spoor_text *blocks)
{
    if (output->failure != 0 || blocks->length == 0) {
        return output->failure == 0;
    }
    if (!output->file->is_compressed) {
        write_inflated(output, blocks);
    } else if (bgzf_raw_write(output->file, blocks->data, blocks->length) < 0) {
        spoor_output_note_failure(output);
    }
    return output->failure == 0;
}

void spoor_bgzf_end_block(spoor_output *output)
{
    /* Unlike bgzf_flush, this does not wait for the threads. */
    if (output->failure == 0 && output->file->is_compressed &&
        bgzf_flush_try(output->file, BGZF_BLOCK_SIZE) < 0) {
        spoor_output_note_failure(output);
    }
}

void spoor_bgzf_use_threads(spoor_output *output, int count)
{
    /* Without them it is only slower. */
    bgzf_mt(output->file, count, 0);
}
