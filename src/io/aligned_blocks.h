/* An alignment of species, in MAF or FASTA, a block at a time and in bounded memory. The first
 * sequence is the reference, which gives the positions. */
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "model/aligned_block.h"

typedef int spoor_aligned_block_visitor(void *context, const spoor_aligned_block *block,
                                        spoor_error *error);

/* Start from the first three fields. */
typedef struct {
    const spoor_names *species;
    spoor_aligned_block_visitor *visit;
    void *context;
    bool is_maf;         /* The file that is being read. FASTA's contig is the file's stem. */
    spoor_names unknown; /* Names that are no species, whose rows were passed over. */
} spoor_block_reader;

/* A row is of the species that its name is, or starts with before a point, in any letter case. */
int spoor_blocks_read(spoor_block_reader *reader, const char *path, spoor_error *error);
