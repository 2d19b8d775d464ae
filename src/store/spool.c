#include "store/spool.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <libdeflate.h>

#include "base/numeric.h"

enum {
    ALIGNMENT = 64
};

static int fail_spool(const spoor_spool *spool, spoor_error *error)
{
    return spoor_fail_working_data(spool->place, error);
}

int spoor_spool_open(spoor_spool *spool, const char *directory, spoor_error *error)
{
    *spool = (spoor_spool){spoor_working_directory(directory)};
    int descriptor = -1;
    if (spoor_nameless_file(directory, &descriptor, error)) {
        return error->status;
    }
    spool->file = fdopen(descriptor, "w+");
    return spool->file == NULL ? fail_spool(spool, error) : SPOOR_OK;
}

int spoor_spool_create(spoor_spool *spool, const char *path, spoor_error *error)
{
    *spool = (spoor_spool){.place = path};
    if (spoor_output_open(&spool->draft, path, error) != SPOOR_OK) {
        return error->status;
    }
    spool->file = fopen(spool->draft.draft_path, "r+e");
    return spool->file == NULL ? fail_spool(spool, error) : SPOOR_OK;
}

static bool map_file(spoor_spool *spool)
{
    void *mapping = mmap(NULL, spool->size, PROT_READ, MAP_SHARED, fileno(spool->file), 0);
    spool->mapping = mapping != MAP_FAILED ? mapping : NULL;
    return spool->mapping != NULL;
}

static size_t checked_size(const spoor_spool *spool)
{
    return spool->size - sizeof(spool->checksum);
}

bool spoor_spool_attach(spoor_spool *spool, const char *path)
{
    spool->file = fopen(path, "re");
    return spool->file != NULL && fseeko(spool->file, 0, SEEK_END) == 0 &&
           ftello(spool->file) == (off_t) spool->size && map_file(spool) &&
           memcmp(spool->mapping + checked_size(spool), &spool->checksum,
                  sizeof(spool->checksum)) == 0;
}

bool spoor_spool_is_intact(const spoor_spool *spool)
{
    const size_t stride = 1 << 24;
    uint32_t checksum = 0;
    for (size_t done = 0; done < checked_size(spool); done += stride) {
        checksum = libdeflate_crc32(checksum, spool->mapping + done,
                                    SPOOR_MIN(stride, checked_size(spool) - done));
        spoor_spool_rest(spool);
    }
    return checksum == spool->checksum;
}

static void write_bytes(spoor_spool *spool, const void *bytes, size_t size)
{
    spool->size += fwrite(bytes, 1, size, spool->file);
    if (spool->draft.draft_path != NULL) {
        spool->checksum = libdeflate_crc32(spool->checksum, bytes, size);
    }
}

size_t spoor_spool_add(spoor_spool *spool, const void *bytes, size_t size)
{
    static const char padding[ALIGNMENT] = {0};
    const size_t offset = spool->size;
    write_bytes(spool, bytes, size);
    write_bytes(spool, padding, ALIGNMENT - size % ALIGNMENT);
    return offset;
}

int spoor_spool_flush(const spoor_spool *spool, spoor_error *error)
{
    return fflush(spool->file) != 0 || ferror(spool->file) ? fail_spool(spool, error) : SPOOR_OK;
}

int spoor_spool_put(spoor_spool *spool, const void *bytes, size_t size, size_t *offset_out,
                    spoor_error *error)
{
    int status = SPOOR_OK;
#pragma omp critical(spoor_spool)
    {
        status = spool->file == NULL ? spoor_spool_open(spool, spool->place, error) : SPOOR_OK;
        if (status == SPOOR_OK) {
            *offset_out = spoor_spool_add(spool, bytes, size);
            status = spoor_spool_flush(spool, error);
        }
    }
    return status;
}

int spoor_spool_read(const spoor_spool *spool, size_t offset, void *bytes, size_t size,
                     spoor_error *error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(fileno(spool->file), (char *) bytes + done, size - done, (off_t) (offset + done));
        if (got <= 0) {
            errno = got == 0 ? EIO : errno;
            return fail_spool(spool, error);
        }
        done += (size_t) got;
    }
    return SPOOR_OK;
}

int spoor_spool_map(spoor_spool *spool, spoor_error *error)
{
    spool->size += fwrite(&spool->checksum, 1, sizeof(spool->checksum), spool->file);
    int status = spoor_spool_flush(spool, error);
    const bool is_named = spool->draft.draft_path != NULL;
    if (status == SPOOR_OK && ((is_named && fsync(fileno(spool->file)) != 0) || !map_file(spool))) {
        status = fail_spool(spool, error);
    }
    return spoor_output_close(&spool->draft, status, error);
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
    spoor_output_close(&spool->draft, SPOOR_ERR_IO, NULL);
    *spool = (spoor_spool){0};
}
