/* Contigs that have been read and not yet scored. A method that needs the whole genome's spectrum
 * keeps every one waiting, so their sites can be put away on disk. Start from {.spool}. */
#pragma once

#include "io/spool.h"
#include "model/contig.h"

typedef struct {
    spoor_contig *contigs;
    size_t *offsets; /* Of the sites of those that were put away, which are the first. */
    size_t count, num_put_away;
    size_t capacity;
    spoor_spool *spool;
} spoor_backlog;

/* Takes the contig, and zeroes the caller's. */
int spoor_backlog_add(spoor_backlog *backlog, spoor_contig *contig, spoor_error *error);

/* Put away the positions and counts of all the contigs so far. */
int spoor_backlog_put_away(spoor_backlog *backlog, spoor_error *error);

/* Make a contig whole again, if it was put away. */
int spoor_backlog_fetch(spoor_backlog *backlog, size_t index, spoor_error *error);

/* Free every contig. The backlog can be used again. */
void spoor_backlog_clear(spoor_backlog *backlog);
