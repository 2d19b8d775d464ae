/* The files beside a haplotype table that name its samples and place its sites. */
#pragma once

#include "io/input/source.h"

typedef struct {
    const char *contig;
    int64_t position;
    size_t id_offset;
    char bases[2];
} spoor_listed_site;

/* Start from {0}. */
typedef struct {
    spoor_listed_site *sites;
    size_t count, capacity;
    spoor_text ids;
    spoor_text path;
} spoor_site_list;

/* The sites of a table that has only alleles: from IMPUTE's NAME.legend if there is one, and
 * otherwise from --map, which then has a row "chr id cM bp" for each site, as for selscan. */
int spoor_site_list_read(spoor_site_list *list, spoor_source *source, spoor_error *error);
void spoor_site_list_free(spoor_site_list *list);

/* Add the `count` samples of a table, named by NAME.sample or NAME.samples if there is one. */
int spoor_table_samples_add(spoor_source *source, size_t count, spoor_error *error);

/* The letters of two alleles, if both are single; otherwise zeros. */
static inline void spoor_table_alleles(const char *first, const char *second, char bases_out[2])
{
    const bool is_snp =
        strlen(first) == 1 && strlen(second) == 1 && *first != '-' && *second != '-';
    bases_out[0] = is_snp ? spoor_upper(*first) : '\0';
    bases_out[1] = is_snp ? spoor_upper(*second) : '\0';
}
