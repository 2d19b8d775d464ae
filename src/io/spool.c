#include "io/spool.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64
};

static int fail_spool(const spoor_spool *spool, spoor_error *error)
{
    return spoor_fail(error, SPOOR_ERR_IO, "cannot keep working data in %s: %s", spool->directory,
                      strerror(errno));
}

int spoor_spool_open(spoor_spool *spool, const char *directory, spoor_error *error)
{
    if (directory == NULL) {
        const char *chosen = getenv("TMPDIR");
        directory = chosen != NULL && chosen[0] != '\0' ? chosen : P_tmpdir;
    }
    *spool = (spoor_spool){.directory = directory};
    char *path = NULL;
    if (asprintf(&path, "%s/.spoor-XXXXXX", directory) < 0) {
        return spoor_no_memory(error);
    }
    const int descriptor = mkstemp(path);
    if (descriptor >= 0) {
        unlink(path);
        spool->file = fdopen(descriptor, "w+");
    }
    const int status = spool->file == NULL ? fail_spool(spool, error) : SPOOR_OK;
    free(path);
    return status;
}

size_t spoor_spool_add(spoor_spool *spool, const void *bytes, size_t size)
{
    static const char padding[ALIGNMENT] = {0};
    const size_t offset = spool->size;
    spool->size += fwrite(bytes, 1, size, spool->file);
    spool->size += fwrite(padding, 1, ALIGNMENT - size % ALIGNMENT, spool->file);
    return offset;
}

int spoor_spool_flush(const spoor_spool *spool, spoor_error *error)
{
    return fflush(spool->file) != 0 || ferror(spool->file) ? fail_spool(spool, error) : SPOOR_OK;
}

int spoor_spool_read(const spoor_spool *spool, size_t offset, void *bytes, size_t size,
                     spoor_error *error)
{
    const bool whole = fseeko(spool->file, (off_t) offset, SEEK_SET) == 0 &&
                       fread(bytes, 1, size, spool->file) == size;
    return whole && fseeko(spool->file, 0, SEEK_END) == 0 ? SPOOR_OK : fail_spool(spool, error);
}

int spoor_spool_map(spoor_spool *spool, spoor_error *error)
{
    spoor_spool_add(spool, "", 1);
    if (spoor_spool_flush(spool, error) != SPOOR_OK) {
        return error->status;
    }
    void *mapping = mmap(NULL, spool->size, PROT_READ, MAP_SHARED, fileno(spool->file), 0);
    if (mapping == MAP_FAILED) {
        return fail_spool(spool, error);
    }
    spool->mapping = mapping;
    return SPOOR_OK;
}

void spoor_spool_rest(const spoor_spool *spool)
{
    madvise(spool->mapping, spool->size, MADV_DONTNEED);
}

void spoor_spool_close(spoor_spool *spool)
{
    if (spool->mapping != NULL) {
        munmap(spool->mapping, spool->size);
    }
    if (spool->file != NULL) {
        fclose(spool->file);
    }
    *spool = (spoor_spool){0};
}
