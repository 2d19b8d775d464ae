/* Contigs that hold haplotypes, as VCF or uncompressed BCF. Check text->failed. */
#pragma once

#include "base/text.h"
#include "model/contig.h"

/* A header is these three in turn, with a line for each contig. Individuals are named after their
 * panel: NAME_1, NAME_2 and so on. */
void spoor_vcf_print_preamble(const char *command, bool polarised, spoor_text *text);
void spoor_vcf_print_contig_line(const char *name, int64_t length, spoor_text *text);
void spoor_vcf_print_samples(const spoor_contig *contig, spoor_text *text);

/* What stands before a header of `size` bytes in BCF. The header ends with a zero byte. */
void spoor_bcf_print_magic(size_t size, spoor_text *text);

/* Records for sites first .. first + count - 1. `alleles` are REF, which the AA tag names at
 * polarised sites, and ALT, which stands for the derived one. In BCF, the contig is known by its
 * `number` in the header, and all individuals have one ploidy. */
void spoor_vcf_print_sites(const spoor_contig *contig, const char alleles[2], size_t first,
                           size_t count, spoor_text *text);
void spoor_bcf_print_sites(const spoor_contig *contig, const char alleles[2], int32_t number,
                           size_t first, size_t count, spoor_text *text);

/* The name that the header gives one individual. */
void spoor_vcf_print_sample(const spoor_panel *panel, uint32_t individual, spoor_text *text);
