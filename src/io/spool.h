/* Arrays moved out to a nameless file and mapped back, so that the system pages them in when they
 * are used and a whole genome need not fit in memory. */
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct {
    const char *directory;
    FILE *file;
    size_t size;
    char *mapping;
} spoor_spool;

/* Borrows `directory`, which must exist; NULL is that of temporary files. Close the spool even if
 * this fails. */
int spoor_spool_open(spoor_spool *spool, const char *directory, spoor_error *error);

/* Store bytes, and return their offset. Flushing or mapping reports a failure. */
size_t spoor_spool_add(spoor_spool *spool, const void *bytes, size_t size);

int spoor_spool_flush(const spoor_spool *spool, spoor_error *error);

/* Copy stored bytes back, with no mapping. */
int spoor_spool_read(const spoor_spool *spool, size_t offset, void *bytes, size_t size,
                     spoor_error *error);

int spoor_spool_map(spoor_spool *spool, spoor_error *error);

/* Give back the pages that have been read. The mapping stays valid. */
void spoor_spool_rest(const spoor_spool *spool);

void spoor_spool_close(spoor_spool *spool);
