/* The neutral model of `accelerate`, from alignments that are read once. */
#pragma once

#include "base/steps.h"
#include "divergence/rates/neutral_fit.h"
#include "io/aligned_blocks.h"
#include "model/mask_set.h"
#include "model/table.h"

/* Fit a model that has its tree. `sites` is NULL for every column. Past a limit on memory, an even
 * sample of the columns is used. Shards share the fit through `steps`. */
int spoor_neutral_model_from(spoor_strings paths, const spoor_mask_set *sites, uint64_t seed,
                             const spoor_steps *steps, spoor_neutral_fit *fit, spoor_table *notes,
                             spoor_error *error);

/* Note the sequences that a reader passed over, and free their names. */
void spoor_note_unknown_species(spoor_block_reader *reader, spoor_table *notes);

/* The name under which a BED file has a block's contig. A lone FASTA file has no name of its own
 * for it, so a BED file of one contig is about that. */
static inline const char *spoor_contig_in_bed(const spoor_block_reader *reader, size_t num_files,
                                              const spoor_aligned_block *block,
                                              const spoor_names *contigs)
{
    return !reader->is_maf && num_files == 1 && contigs->count == 1 ? contigs->items[0]
                                                                    : block->contig;
}
