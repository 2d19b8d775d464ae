/* Arrays too large for the heap. They lie in a nameless file that is mapped, so the system keeps in
 * memory only what it has room for. Their disk space is reserved before it is used, so that a full
 * disk is an error and not a signal. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* With {0}, everything stays on the heap. */
typedef struct {
    const char *directory;
    size_t heap_bytes; /* What its owner may keep on the heap. */
    struct spoor_scratch_file *file;
} spoor_scratch;

/* `directory`, or if that is NULL the one for temporary files. */
const char *spoor_working_directory(const char *directory);

/* Tell, from errno, why working data cannot be kept at `place`. */
int spoor_fail_working_data(const char *place, spoor_error *error);

/* Make an empty file with a new, hidden name. On success the caller frees the path, and closes and
 * removes the file. */
int spoor_temporary_file(const char *directory, char **path_out, int *descriptor_out,
                         spoor_error *error);

/* The same with no name. The caller closes it. */
int spoor_nameless_file(const char *directory, int *descriptor_out, spoor_error *error);

/* Borrows `directory`, which may be NULL. The heap's share is 256 MB, or an eighth of any limit. */
spoor_scratch spoor_scratch_in(const char *directory);

/* An empty one with the same directory and share. */
static inline spoor_scratch spoor_scratch_like(const spoor_scratch *other)
{
    return (spoor_scratch){other->directory, other->heap_bytes};
}

/* Whether an owner of so many bytes should keep them in the file. Once it does, it goes on. */
static inline bool spoor_scratch_takes(const spoor_scratch *scratch, size_t bytes)
{
    return scratch->file != NULL || (scratch->directory != NULL && bytes > scratch->heap_bytes);
}

/* Give an array, by address, at least `bytes` in the file; new ones are zero. It may be NULL or
 * malloc'd, and then its first `kept_bytes` move there. On failure it is left as it was. */
int spoor_scratch_resize(spoor_scratch *scratch, void *array_address, size_t kept_bytes,
                         size_t bytes, spoor_error *error);

/* Set an array, by address, to `bytes` of zeros: in the file if they are many, else in `arena`. */
int spoor_scratch_allocate(spoor_scratch *scratch, spoor_arena *arena, void *array_address,
                           size_t bytes, spoor_error *error);

/* Free an array that is in the file, or else malloc'd. */
void spoor_scratch_release(spoor_scratch *scratch, void *array);

/* Free the arrays that are still in the file, and the file. */
void spoor_scratch_free(spoor_scratch *scratch);
