/* The ages of ancient samples: rows of a name and an age in generations. With a header that has
 * `sample` and `age`, there may be other columns, in any order. */
#pragma once

#include "base/log.h"
#include "base/names.h"
#include "model/contig.h"

typedef struct {
    double generations;
    size_t line;
} spoor_age_row;

/* Start from {0}. */
typedef struct {
    const char *path;
    spoor_names samples;
    spoor_age_row *rows; /* By sample. */
    size_t capacity;
    size_t num_dated;
} spoor_ages;

/* Borrows `path`. Free the ages even on failure. */
int spoor_ages_read(const char *path, spoor_ages *ages_out, spoor_error *error);

/* The age of each haplotype of a contig with labels, in `arena`; 0 for a sample that is not
 * listed. An error if none is; `log` is told of names that match none. */
int spoor_ages_of_haplotypes(const spoor_ages *ages, const spoor_contig *contig,
                             const spoor_log *log, spoor_arena *arena, const double **ages_out,
                             spoor_error *error);

void spoor_ages_free(spoor_ages *ages);
