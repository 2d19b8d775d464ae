#include "arg/own_variants.h"

#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"

enum {
    NEITHER = -1
};

/* The alleles of the genealogy's samples, and of the queries. */
typedef struct {
    spoor_count known, queries;
} site_counts;

static site_counts count_site(const spoor_contig *paired, uint32_t num_known, size_t site)
{
    site_counts counts = {0};
    for (size_t index = 0, seen = 0; site != SPOOR_NO_SITE && index < paired->num_panels;
         seen += paired->panels[index++].num_haplotypes) {
        spoor_count *sum = seen < num_known ? &counts.known : &counts.queries;
        sum->derived += paired->panels[index].counts[site].derived;
        sum->called += paired->panels[index].counts[site].called;
    }
    return counts;
}

/* 1 for the derived allele or 0 for the ancestral, if it can be a query's own. An allele that is
 * known to be ancestral cannot: the mutation then lies above the genealogy's root. */
static int8_t allele_lacked(spoor_count known, bool polarised)
{
    return known.called == 0                             ? NEITHER
           : known.derived == 0                          ? 1
           : known.derived == known.called && !polarised ? 0
                                                         : NEITHER;
}

/* A genealogy also lacks the sites at which only the reference genome differs. There every query
 * has ALT, and the ancestral allele alone could tell whose the mutation is. */
static bool may_be_of_reference(spoor_count queries, int8_t allele, bool polarised)
{
    return allele != NEITHER && !polarised && queries.called > 1 &&
           queries.derived == (allele ? queries.called : 0);
}

static bool has_allele(const spoor_panel *panel, size_t site, uint32_t haplotype, bool derived)
{
    return spoor_bit(spoor_derived_row(panel, site), haplotype) == derived &&
           !spoor_bit(spoor_missing_row(panel, site), haplotype);
}

static int add_variant(spoor_query_variants *own, spoor_query_variant variant, spoor_error *error)
{
    if (own->count == SPOOR_MOST_QUERY_ROWS) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "the queries have over %d variants of their own; give fewer at a time",
                          SPOOR_MOST_QUERY_ROWS);
    }
    if (!SPOOR_RESERVE(own->items, own->capacity, own->count + 1)) {
        return spoor_no_memory(error);
    }
    own->items[own->count++] = variant;
    return SPOOR_OK;
}

int spoor_list_own_variants(const spoor_variants *variants, uint32_t num_known,
                            const spoor_log *log, spoor_query_variants *own_out, spoor_error *error)
{
    int8_t *lacked = malloc(variants->num_columns);
    if (lacked == NULL) {
        return spoor_no_memory(error);
    }
    size_t num_doubted = 0;
    for (size_t column = 0; column < variants->num_columns; column++) {
        const spoor_column_site *own = &variants->columns[column];
        const site_counts counts = count_site(variants->contig, num_known, own->site);
        lacked[column] = allele_lacked(counts.known, own->polarised);
        if (may_be_of_reference(counts.queries, lacked[column], own->polarised)) {
            lacked[column] = NEITHER;
            num_doubted++;
        }
    }
    if (num_doubted > 0) {
        spoor_log_note(log,
                       "SNPs without an age: %zu at which all queries have ALT, as the mutation "
                       "may be the reference genome's own (see --ancestral)",
                       num_doubted);
    }
    int status = SPOOR_OK;
    for (uint32_t haplotype = num_known; haplotype < variants->panel.num_haplotypes; haplotype++) {
        for (uint32_t column = 0; status == SPOOR_OK && column < variants->num_columns; column++) {
            const size_t site = variants->columns[column].site;
            if (lacked[column] != NEITHER &&
                has_allele(&variants->panel, site, haplotype, lacked[column])) {
                const spoor_alleles alleles = variants->contig->alleles[site];
                const char allele = lacked[column] ? alleles.derived : alleles.ancestral;
                status = add_variant(
                    own_out, (spoor_query_variant){haplotype - num_known, column, site, allele},
                    error);
            }
        }
    }
    free(lacked);
    return status;
}

/* Of an equal mixture of uniforms from 0 to each of some sorted lengths. Its distribution function
 * is straight between them. */
static double mixture_quantile(const double *lengths, size_t count, double probability)
{
    double slope = 0;
    double quantile = 0;
    for (size_t shorter = count; shorter-- > 0;) {
        slope += 1 / lengths[shorter];
        /* The function is concave, so it is the lowest of its lines. */
        quantile = fmax(quantile, (probability * (double) count - (double) shorter) / slope);
    }
    return quantile;
}

void spoor_age_own_variant(double sample_age, double *ends, size_t count,
                           spoor_query_variant *variant)
{
    double sum = 0;
    for (size_t draw = 0; draw < count; draw++) {
        sum += ends[draw] -= sample_age;
    }
    spoor_sort_reals(ends, count);
    variant->age = (float) (sample_age + sum / (double) count / 2);
    variant->age_low = (float) (sample_age + mixture_quantile(ends, count, 0.05));
    variant->age_high = (float) (sample_age + mixture_quantile(ends, count, 0.95));
}
