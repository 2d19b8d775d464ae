#include "io/input/coverage.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "model/holes.h"

enum {
    /* No sample is so large that nearly all of many bases vary. */
    VARIANTS_TO_JUDGE = 100,
    MOST_VARIANTS_PER_INVARIANT = 10
};

void spoor_coverage_retract(spoor_coverage *coverage, int64_t position)
{
    while (coverage->num_variants > 0 &&
           coverage->variants[coverage->num_variants - 1] == position) {
        coverage->num_variants--;
    }
}

/* Taking samples out of a VCF can leave records without ALT too, but those lie scattered. */
static bool lists_all_sites(const spoor_coverage *coverage)
{
    return coverage->adjoining_bases > 0 &&
           2 * coverage->adjoining_bases >= coverage->invariant_bases &&
           coverage->invariant_bases >= (int64_t) coverage->num_variants;
}

/* Whether so few invariant bases cannot be all that a contig has. It would be callable at its SNPs
 * alone, and every value per base hundreds of times too high. */
static bool are_too_few(const spoor_coverage *coverage, int64_t invariant_bases)
{
    return coverage->num_variants >= VARIANTS_TO_JUDGE &&
           invariant_bases < (int64_t) (coverage->num_variants / MOST_VARIANTS_PER_INVARIANT);
}

/* Whether the callable bases of the contig at hand are those that its records show. */
static int judge_records(spoor_coverage *coverage, const spoor_contig *contig, bool *are_all_out,
                         spoor_error *error)
{
    coverage->lists_all_sites |= lists_all_sites(coverage);
    *are_all_out = coverage->lists_all_sites && !are_too_few(coverage, coverage->invariant_bases);
    const int64_t usable = spoor_mask_bases(&coverage->invariant, 1, coverage->reach);
    if (*are_all_out && are_too_few(coverage, usable)) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "contig %s has %zu variants, but only %" PRId64 " of its %" PRId64
                          " invariant bases pass FILTER and have calls; give --callable all, with "
                          "a --mask if you have one",
                          contig->name, coverage->num_variants, usable, coverage->invariant_bases);
    }
    return SPOOR_OK;
}

/* Count scattered records without ALT among the variants. */
static bool merge_invariants(spoor_coverage *coverage)
{
    const size_t count = coverage->num_variants + coverage->invariant.count;
    if (!SPOOR_RESERVE(coverage->variants, coverage->capacity, count)) {
        return false;
    }
    for (size_t index = 0; index < coverage->invariant.count; index++) {
        coverage->variants[coverage->num_variants++] = coverage->invariant.intervals[index].start;
    }
    if (coverage->invariant.count > 0) {
        spoor_sort_integers(coverage->variants, count);
    }
    return true;
}

static void tally_holes(spoor_coverage *coverage, const spoor_contig *contig,
                        const spoor_mask *holes)
{
    for (size_t index = 0; index < holes->count; index++) {
        const spoor_interval *hole = &holes->intervals[index];
        const int64_t bases = spoor_mask_bases(&contig->callable, hole->start, hole->end);
        coverage->num_holes += bases > 0;
        coverage->hole_bases += bases;
        if (bases > coverage->longest_hole_bases) {
            coverage->longest_hole_bases = bases;
            spoor_text_clear(&coverage->longest_hole);
            spoor_text_printf(&coverage->longest_hole, "%s:%" PRId64 "-%" PRId64, contig->name,
                              hole->start, hole->end);
        }
    }
}

static bool remove_holes(spoor_coverage *coverage, spoor_contig *contig)
{
    spoor_mask holes = {0};
    bool removed = merge_invariants(coverage) &&
                   spoor_find_holes(contig, coverage->variants, coverage->num_variants, &holes);
    tally_holes(coverage, contig, &holes);
    removed = removed && spoor_mask_subtract(&contig->callable, &holes);
    spoor_mask_free(&holes);
    return removed;
}

int spoor_coverage_apply(spoor_coverage *coverage, spoor_callable_rule rule, unsigned traits,
                         spoor_contig *contig, spoor_error *error)
{
    bool by_records = rule == SPOOR_CALLABLE_RULE_RECORDS ||
                      (rule == SPOOR_CALLABLE_RULE_AUTO && traits & SPOOR_LISTS_ALL_SITES);
    coverage->lists_all_sites |= by_records;
    if (rule == SPOOR_CALLABLE_RULE_AUTO && !by_records &&
        judge_records(coverage, contig, &by_records, error) != SPOOR_OK) {
        return error->status;
    }
    bool applied = true;
    if (by_records) {
        contig->callable_source = SPOOR_CALLABLE_ALL_SITES;
        applied = spoor_mask_add_positions(&coverage->invariant, coverage->variants,
                                           coverage->num_variants) &&
                  spoor_mask_intersect(&contig->callable, &coverage->invariant);
    } else if (rule != SPOOR_CALLABLE_RULE_ALL && !(traits & SPOOR_HAS_NO_HOLES)) {
        applied = remove_holes(coverage, contig);
    }
    coverage->num_variants = coverage->invariant.count = 0;
    coverage->reach = coverage->invariant_bases = coverage->adjoining_bases = 0;
    return applied ? SPOOR_OK : spoor_no_memory(error);
}

void spoor_coverage_report(const spoor_coverage *coverage, const spoor_log *log)
{
    if (coverage->lists_all_sites) {
        spoor_log_note(log, "callable bases: those that the input lists with calls");
    }
    if (coverage->num_holes > 0) {
        spoor_log_note(log,
                       "holes in the data: %zu, of %" PRId64 " bp in all, are left out; the "
                       "longest is %s",
                       coverage->num_holes, coverage->hole_bases,
                       spoor_text_string(&coverage->longest_hole));
    }
}

void spoor_coverage_free(spoor_coverage *coverage)
{
    free(coverage->variants);
    spoor_mask_free(&coverage->invariant);
    spoor_text_free(&coverage->longest_hole);
}
