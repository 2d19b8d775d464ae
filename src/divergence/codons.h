/* An alignment read as codons. Start from {0}; one may serve many alignments in turn. */
#pragma once

#include "divergence/code.h"
#include "model/alignment.h"

typedef struct {
    uint8_t *codons; /* Sequence after sequence. Stops have become SPOOR_NO_CODON. */
    size_t capacity;
    size_t length;

    /* Stops that are followed by more of their sequence, and the first that was met. */
    size_t num_internal_stops;
    size_t stop_sequence, stop_codon;
} spoor_codons;

/* Fails with SPOOR_ERR_DATA, naming the sequence and place, unless there are two sequences or
 * more, of nucleotides, of one length, and in frame. */
int spoor_codons_read(spoor_codons *codons, const spoor_code *code,
                      const spoor_alignment *alignment, spoor_error *error);

/* Fail with the place of the first internal stop. */
int spoor_codons_fail_at_stop(const spoor_codons *codons, const spoor_alignment *alignment,
                              spoor_error *error);

static inline uint8_t *spoor_codons_row(const spoor_codons *codons, size_t sequence)
{
    return codons->codons + sequence * codons->length;
}

void spoor_codons_free(spoor_codons *codons);
