/* Arrays moved out to a file and mapped back, so that the system pages them in when they are used
 * and a whole genome need not fit in memory. The file is nameless, unless it is for others too. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/scratch.h"
#include "store/output.h"

typedef struct {
    const char *place; /* Its directory or, if it is named, its path. */
    FILE *file;
    size_t size;
    char *mapping;
    spoor_output draft; /* Of a named spool that is being written. */
    uint32_t checksum;  /* Of a named spool; its last bytes repeat this. */
} spoor_spool;

/* Borrows `directory`, which must exist; NULL is that of temporary files. Close the spool even if
 * this fails. */
int spoor_spool_open(spoor_spool *spool, const char *directory, spoor_error *error);

/* The same for a spool that appears at `path` once it is mapped. */
int spoor_spool_create(spoor_spool *spool, const char *path, spoor_error *error);

/* Map such a spool, whose `size` and `checksum` are filled in. False if the file is not it. */
bool spoor_spool_attach(spoor_spool *spool, const char *path);

/* Whether every byte of an attached spool is as it was written. */
bool spoor_spool_is_intact(const spoor_spool *spool);

/* Store bytes, and return their offset. Flushing or mapping reports a failure. */
size_t spoor_spool_add(spoor_spool *spool, const void *bytes, size_t size);

int spoor_spool_flush(const spoor_spool *spool, spoor_error *error);

/* Add and flush, from any thread. Opens the spool if it has only a `place`, its directory. */
int spoor_spool_put(spoor_spool *spool, const void *bytes, size_t size, size_t *offset_out,
                    spoor_error *error);

/* Copy flushed bytes back, with no mapping. From any thread. */
int spoor_spool_read(const spoor_spool *spool, size_t offset, void *bytes, size_t size,
                     spoor_error *error);

int spoor_spool_map(spoor_spool *spool, spoor_error *error);

/* Give back the pages that have been read. The mapping stays valid. */
void spoor_spool_rest(const spoor_spool *spool);

void spoor_spool_close(spoor_spool *spool);
