/* The variants of query haplotypes that a genealogy lacks, and their ages. */
#pragma once

#include "arg/variants.h"
#include "base/log.h"

/* An allele that a query haplotype has and the genealogy lacks, so that it arose on the query's own
 * branch. */
typedef struct {
    uint32_t query;
    uint32_t column;
    size_t site;
    char allele;
    float age;               /* The mean, in generations before the present. */
    float age_low, age_high; /* The 5% and 95% points. */
} spoor_query_variant;

typedef struct {
    spoor_query_variant *items; /* By query and then site; from malloc. */
    size_t count, capacity;
} spoor_query_variants;

/* More are refused. */
#define SPOOR_MOST_QUERY_ROWS 200000000

/* The first `num_known` haplotypes are the genealogy's, and the rest are queries. The ages are left
 * to be filled. */
int spoor_list_own_variants(const spoor_variants *variants, uint32_t num_known,
                            const spoor_log *log, spoor_query_variants *own_out,
                            spoor_error *error);

/* From drawn times at which the query's branch ends, which are overwritten. The mutation falls
 * evenly along each such branch. */
void spoor_age_own_variant(double sample_age, double *ends, size_t count,
                           spoor_query_variant *variant);
