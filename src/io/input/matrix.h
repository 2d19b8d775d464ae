/* Haplotypes that come one after another, as in ms output, held as bits until they can be handed
 * out site by site. Start from {0}. */
#pragma once

#include "io/input/batch.h"

typedef struct {
    size_t num_sites, num_haplotypes;
    size_t num_planes; /* Bits to an allele. */
    uint64_t *rows;    /* By haplotype, then plane. */
    size_t capacity;

    /* 64 sites from 64 * (block - 1) on: by plane, then site. */
    size_t block;
    uint64_t *columns;
    size_t column_capacity;
} spoor_matrix;

/* Forget the haplotypes and keep the memory. */
void spoor_matrix_reset(spoor_matrix *matrix, size_t num_sites, size_t num_planes);

/* Add a haplotype and return its planes, each of spoor_words_for(num_sites), for the caller to
 * fill; NULL if memory ran out. */
uint64_t *spoor_matrix_add(spoor_matrix *matrix);

/* A site's bits in one plane, by haplotype; NULL if memory ran out. Quickest in order of site. */
const uint64_t *spoor_matrix_column(spoor_matrix *matrix, size_t site, size_t plane);

void spoor_matrix_free(spoor_matrix *matrix);

/* Pack `count` characters, each '0' or '1', from text that is padded as a stream's window is.
 * Returns the index of the first other character, or `count`. */
SPOOR_DECLARE_KERNEL(size_t, spoor_pack_digits, const char *text, size_t count, uint64_t *bits_out);
