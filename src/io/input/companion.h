/* A file or option that names contigs of its own, and must share some with the data. */
#pragma once

#include "base/error.h"
#include "base/names.h"

typedef struct {
    const char *what;           /* Such as "the mask". */
    const spoor_names *contigs; /* NULL if it was not given. */
    size_t num_shared, num_lacking;
} spoor_companion;

/* The index among its contigs of the one that serves a contig of the data, or -1. Where the data
 * name no contigs, a lone one serves them all. */
int64_t spoor_companion_match(spoor_companion *companion, const char *contig, bool nameless);

/* Fail, showing both spellings, unless it has served a contig or has one of `contigs`. */
int spoor_companion_check(const spoor_companion *companion, const spoor_names *contigs,
                          spoor_error *error);
