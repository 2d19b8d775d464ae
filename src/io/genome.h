/* Bases of a FASTA genome by contig and position, without holding it in memory. A file that
 * samtools faidx has indexed is read in place; any other is unpacked into a temporary file. */
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "io/lines.h"

typedef struct spoor_genome spoor_genome;

/* Borrows `path`. Close *genome_out even if this fails. */
int spoor_genome_open(const char *path, spoor_genome **genome_out, spoor_error *error);

/* The same from a file that has just been opened, and whose path it borrows. */
int spoor_genome_unpack(spoor_lines *lines, spoor_genome **genome_out, spoor_error *error);

/* The contigs. Ensembl's ANCESTOR_for_chromosome:GRCh37:2:... is listed as 2. */
const spoor_names *spoor_genome_contigs(const spoor_genome *genome);

int64_t spoor_genome_length(const spoor_genome *genome, size_t contig);

/* The letter at a 1-based position, in the file's case; 'N' beyond the contig. Quickest when
 * positions come in order. */
int spoor_genome_base(spoor_genome *genome, size_t contig, int64_t position, char *base_out,
                      spoor_error *error);

/* The same for `count` positions from `start` on. */
int spoor_genome_read(spoor_genome *genome, size_t contig, int64_t start, size_t count,
                      char *letters_out, spoor_error *error);

void spoor_genome_close(spoor_genome *genome);
