#include "io/trees_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "io/output.h"

enum {
    READ_SIZE = 1 << 20
};

static int read_bytes(const char *path, spoor_text *bytes, spoor_error *error)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return spoor_fail(error, SPOOR_ERR_IO, "%s", strerror(errno));
    }
    char *room = NULL;
    while (!feof(file) && !ferror(file) && (room = spoor_text_reserve(bytes, READ_SIZE)) != NULL) {
        spoor_text_commit(bytes, room + fread(room, 1, READ_SIZE, file));
    }
    const int status = ferror(file)    ? spoor_fail(error, SPOOR_ERR_IO, "%s", strerror(errno))
                       : bytes->failed ? spoor_no_memory(error)
                                       : SPOOR_OK;
    fclose(file);
    return status;
}

int spoor_trees_read(const char *path, spoor_trees *trees_out, spoor_error *error)
{
    spoor_text bytes = {0};
    const bool failed = read_bytes(path, &bytes, error) ||
                        spoor_trees_decode(bytes.data, bytes.length, trees_out, error);
    spoor_text_free(&bytes);
    return failed ? spoor_fail_within(error, "%s", path) : SPOOR_OK;
}

int spoor_trees_write(const spoor_trees *trees, const char *path, spoor_error *error)
{
    spoor_text bytes = {0};
    const bool failed = spoor_trees_encode(trees, &bytes, error) ||
                        spoor_output_save(path, bytes.data, bytes.length, error);
    spoor_text_free(&bytes);
    return failed ? error->status : SPOOR_OK;
}
