/* FASTA, one record at a time. */
#pragma once

#include "base/text.h"
#include "io/lines.h"

/* Start from {0}. */
typedef struct {
    spoor_text name;     /* The first word of the header. */
    spoor_text sequence; /* As written, without white space. */
    size_t line;         /* Of the header. */
    bool at_header;      /* The current line starts the next record. */
} spoor_fasta_record;

/* Read the next record. False at the end or on failure: see lines->status. */
bool spoor_fasta_next(spoor_lines *lines, spoor_fasta_record *record, spoor_error *error);

/* Close up any white space among `size` bytes, and return how many are left. */
size_t spoor_fasta_squeeze(char *bases, size_t size);

void spoor_fasta_record_free(spoor_fasta_record *record);
