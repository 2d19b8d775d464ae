/* Which bases of a contig were looked at: those with a record in an all-sites file, and otherwise
 * all but the holes. */
#pragma once

#include "io/input/source.h"

/* Start from {0}. */
typedef struct {
    /* Of the contig at hand: the records that could have shown variation. */
    int64_t *variants;
    size_t num_variants, capacity;
    spoor_mask invariant;
    /* Of all its records. */
    int64_t reach, invariant_bases, adjoining_bases;

    bool lists_all_sites; /* Once seen, it holds for contigs too short to show it. */
    size_t num_holes;
    int64_t hole_bases;
    spoor_text longest_hole;
    int64_t longest_hole_bases;
} spoor_coverage;

/* Take in a record, in order; `observed` if it shows that its bases were called. False if memory
 * ran out. */
static inline bool spoor_coverage_add(spoor_coverage *coverage, const spoor_site *site,
                                      bool observed)
{
    if (site->lacks_alt) {
        coverage->invariant_bases += site->last - site->position + 1;
        coverage->adjoining_bases += site->last - site->position +
                                     (coverage->reach > 0 && site->position <= coverage->reach + 1);
    }
    coverage->reach = site->last > coverage->reach ? site->last : coverage->reach;
    if (!observed) {
        return true;
    }
    if (site->lacks_alt) {
        return spoor_mask_add(&coverage->invariant, site->position, site->last);
    }
    if (!SPOOR_RESERVE(coverage->variants, coverage->capacity, coverage->num_variants + 1)) {
        return false;
    }
    coverage->variants[coverage->num_variants++] = site->position;
    return true;
}

/* Forget the variants at the latest position. */
void spoor_coverage_retract(spoor_coverage *coverage, int64_t position);

/* Narrow the contig's `callable` to what was looked at, and get ready for the next contig. */
int spoor_coverage_apply(spoor_coverage *coverage, spoor_callable_rule rule, unsigned traits,
                         spoor_contig *contig, spoor_error *error);

void spoor_coverage_report(const spoor_coverage *coverage, const spoor_log *log);
void spoor_coverage_free(spoor_coverage *coverage);
