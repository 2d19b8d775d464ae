/* Finding a GWAS's SNPs among a population's, and their effects for the derived allele. */
#pragma once

#include "io/gwas_file.h"
#include "model/contig.h"

typedef struct {
    double min_frequency;
    double max_r2;
    bool same_strand;
} spoor_matching_settings;

/* What became of a row of the GWAS. */
typedef struct {
    const char *status; /* NULL until its SNP is found. */
    size_t site;
    double effect, frequency; /* Of the derived allele. */
} spoor_gwas_match;

/* The effect of the derived allele, or NaN and why not: "ambiguous" or "other_alleles". */
double spoor_derived_effect(const spoor_gwas_row *row, spoor_alleles alleles, bool same_strand,
                            const char **obstacle_out);

/* Fill the matches of the rows that lie on a contig, and list those that can be used, in order of
 * position and in `arena`. */
int spoor_gwas_match_contig(const spoor_gwas *gwas, const spoor_contig *contig,
                            const spoor_matching_settings *settings, spoor_gwas_match *matches,
                            spoor_arena *arena, size_t **usable_out, size_t *count_out,
                            spoor_error *error);
