#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numeric.h"
#include "base/parallel.h"

enum {
    MOST_HEAP_BYTES = 256 << 20
};

typedef struct {
    size_t offset, length;
} extent;

/* Arrays grow in turn, so each is several extents of the file, mapped end to end. One file for
 * each would use up the descriptors where there are many populations. */
typedef struct {
    char *start;
    size_t size;
    extent *extents;
    size_t num_extents;
} mapped_array;

struct spoor_scratch_file {
    int descriptor;
    size_t size;
    mapped_array *arrays;
    size_t count, capacity;
};

const char *spoor_working_directory(const char *directory)
{
    const char *chosen = directory != NULL ? directory : getenv("TMPDIR");
    return chosen != NULL && chosen[0] != '\0' ? chosen : P_tmpdir;
}

int spoor_fail_working_data(const char *place, spoor_error *error)
{
    const bool is_temporary = strcmp(place, spoor_working_directory(NULL)) == 0;
    spoor_fail(error, SPOOR_ERR_IO, "cannot keep working data in %s: %s%s", place, strerror(errno),
               is_temporary ? "; set TMPDIR to use another directory" : "");
    return SPOOR_ERR_IO;
}

int spoor_temporary_file(const char *directory, char **path_out, int *descriptor_out,
                         spoor_error *error)
{
    const char *place = spoor_working_directory(directory);
    char *path = NULL;
    if (asprintf(&path, "%s/.spoor-XXXXXX", place) < 0) {
        return spoor_no_memory(error);
    }
    if ((*descriptor_out = mkostemp(path, O_CLOEXEC)) < 0) {
        spoor_fail_working_data(place, error);
        free(path);
        return SPOOR_ERR_IO;
    }
    *path_out = path;
    return SPOOR_OK;
}

int spoor_nameless_file(const char *directory, int *descriptor_out, spoor_error *error)
{
    char *path = NULL;
    const int status = spoor_temporary_file(directory, &path, descriptor_out, error);
    if (status == SPOOR_OK) {
        unlink(path);
        free(path);
    }
    return status;
}

spoor_scratch spoor_scratch_in(const char *directory)
{
    return (spoor_scratch){spoor_working_directory(directory),
                           SPOOR_MIN(spoor_address_space() / 8, (size_t) MOST_HEAP_BYTES)};
}

static int open_file(spoor_scratch *scratch, spoor_error *error)
{
    struct spoor_scratch_file *file = calloc(1, sizeof(*file));
    if (file == NULL) {
        return spoor_no_memory(error);
    }
    const int status = spoor_nameless_file(scratch->directory, &file->descriptor, error);
    if (status != SPOOR_OK) {
        free(file);
        return status;
    }
    scratch->file = file;
    return SPOOR_OK;
}

static mapped_array *find_array(const struct spoor_scratch_file *file, const void *start)
{
    for (size_t index = 0; file != NULL && index < file->count; index++) {
        if (file->arrays[index].start == start) {
            return &file->arrays[index];
        }
    }
    return NULL;
}

/* NULL on failure, with errno set. */
static char *map_extents(int descriptor, const extent *extents, size_t count, size_t size)
{
    char *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t index = 0, done = 0; start != MAP_FAILED && index < count; index++) {
        if (mmap(start + done, extents[index].length, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED, descriptor, (off_t) extents[index].offset) == MAP_FAILED) {
            munmap(start, size);
            return NULL;
        }
        done += extents[index].length;
    }
    return start != MAP_FAILED ? start : NULL;
}

static int lengthen(spoor_scratch *scratch, mapped_array *array, size_t bytes, spoor_error *error)
{
    struct spoor_scratch_file *file = scratch->file;
    const size_t page = (size_t) sysconf(_SC_PAGESIZE);
    const size_t size = (bytes / page + 1) * page;
    if (!SPOOR_RESIZE(array->extents, array->num_extents + 1)) {
        return spoor_no_memory(error);
    }
    const extent added = array->extents[array->num_extents] =
        (extent){file->size, size - array->size};
    errno = posix_fallocate(file->descriptor, (off_t) added.offset, (off_t) added.length);
    char *start = errno != 0
                      ? NULL
                      : map_extents(file->descriptor, array->extents, array->num_extents + 1, size);
    if (start == NULL) {
        return errno == ENOMEM ? spoor_no_memory(error)
                               : spoor_fail_working_data(scratch->directory, error);
    }
    if (array->start != NULL) {
        munmap(array->start, array->size);
    }
    file->size += added.length;
    *array = (mapped_array){start, size, array->extents, array->num_extents + 1};
    return SPOOR_OK;
}

static int move_to_file(spoor_scratch *scratch, void **array, size_t kept_bytes, size_t bytes,
                        spoor_error *error)
{
    struct spoor_scratch_file *file = scratch->file;
    mapped_array made = {0};
    const int status = SPOOR_RESERVE(file->arrays, file->capacity, file->count + 1)
                           ? lengthen(scratch, &made, bytes, error)
                           : spoor_no_memory(error);
    if (status != SPOOR_OK) {
        free(made.extents);
        return status;
    }
    if (*array != NULL) {
        memcpy(made.start, *array, kept_bytes);
        free(*array);
    }
    *array = made.start;
    file->arrays[file->count++] = made;
    return SPOOR_OK;
}

int spoor_scratch_resize(spoor_scratch *scratch, void *array_address, size_t kept_bytes,
                         size_t bytes, spoor_error *error)
{
    void *array = NULL;
    memcpy(&array, array_address, sizeof(array));
    int status = scratch->file == NULL ? open_file(scratch, error) : SPOOR_OK;
    mapped_array *known = find_array(scratch->file, array);
    if (known != NULL) {
        status = bytes > known->size ? lengthen(scratch, known, bytes, error) : SPOOR_OK;
        array = known->start;
    } else if (status == SPOOR_OK) {
        status = move_to_file(scratch, &array, kept_bytes, bytes, error);
    }
    memcpy(array_address, &array, sizeof(array));
    return status;
}

int spoor_scratch_allocate(spoor_scratch *scratch, spoor_arena *arena, void *array_address,
                           size_t bytes, spoor_error *error)
{
    const bool is_large = spoor_scratch_takes(scratch, bytes);
    void *array = is_large ? NULL : spoor_arena_alloc(arena, bytes, 1);
    memcpy(array_address, &array, sizeof(array));
    return is_large        ? spoor_scratch_resize(scratch, array_address, 0, bytes, error)
           : array == NULL ? spoor_no_memory(error)
                           : SPOOR_OK;
}

void spoor_scratch_release(spoor_scratch *scratch, void *array)
{
    mapped_array *known = find_array(scratch->file, array);
    if (known == NULL) {
        free(array);
        return;
    }
    munmap(known->start, known->size);
    free(known->extents);
    *known = scratch->file->arrays[--scratch->file->count];
}

void spoor_scratch_free(spoor_scratch *scratch)
{
    struct spoor_scratch_file *file = scratch->file;
    if (file == NULL) {
        return;
    }
    while (file->count > 0) {
        spoor_scratch_release(scratch, file->arrays[0].start);
    }
    close(file->descriptor);
    free(file->arrays);
    free(file);
    scratch->file = NULL;
}
