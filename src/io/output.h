/* Files that appear whole or not at all: written under a hidden name, and renamed when done. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

typedef struct {
    const char *name; /* For messages. */
    char *path;
    char *draft_path; /* NULL for standard output, pipes and devices, which are written as is. */
    struct BGZF *file;
    int failure; /* The errno of the first failed write. */
} spoor_output;

/* NULL or "-" is standard output; ".gz", ".bgz" and ".bcf" are BGZF. Borrows `path`. */
int spoor_output_open(spoor_output *output, const char *path, spoor_error *error);

/* Failure is sticky, and spoor_output_close reports it. False once a write has failed. */
bool spoor_output_write(spoor_output *output, const void *bytes, size_t size);

/* Keep the file if `status` is SPOOR_OK and every write worked, else remove it. Returns the first
 * failure. Safe on a zeroed output. */
int spoor_output_close(spoor_output *output, int status, spoor_error *error);

/* Open, write and close. */
int spoor_output_save(const char *path, const void *bytes, size_t size, spoor_error *error);

/* Make a directory, or the one that is to hold a file, and any missing parents. */
int spoor_output_make_directory(const char *path, spoor_error *error);
int spoor_output_make_parent(const char *path, spoor_error *error);

/* Remove every unfinished file. For a signal handler. */
void spoor_output_abandon_all(void);
