#include "ingest/callable.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "model/poor_calls.h"

enum {
    /* No sample is so large that nearly all of many bases vary. */
    VARIANTS_TO_JUDGE = 100,
    MOST_VARIANTS_PER_INVARIANT = 10,
    /* Of a short read, and so about that of a RAD locus. */
    READ_LENGTH = 100
};

/* Variation in diversity makes short gaps up to about twice as common as chance would. */
#define CLUSTERING 5.0
#define LEAST_SHORT_GAPS 20.0
#define LEAST_SHORT_SHARE 0.05

bool spoor_callable_bases_grow(spoor_callable_bases *callable_bases, size_t count)
{
    spoor_records *variants = &callable_bases->variants;
    if (count <= variants->capacity) {
        return true;
    }
    const bool grown =
        SPOOR_RESIZE(variants->position, count) && SPOOR_RESIZE(variants->alleles, count);
    variants->capacity = grown ? count : variants->capacity;
    return grown;
}

void spoor_callable_bases_retract(spoor_callable_bases *callable_bases, int64_t position)
{
    while (callable_bases->variants.count > 0 &&
           callable_bases->variants.position[callable_bases->variants.count - 1] == position) {
        callable_bases->variants.count--;
    }
}

/* Taking samples out of a VCF can leave records without ALT too, but those lie scattered. */
static bool lists_all_sites(const spoor_callable_bases *callable_bases)
{
    return callable_bases->adjoining_bases > 0 &&
           2 * callable_bases->adjoining_bases >= callable_bases->invariant_bases &&
           callable_bases->invariant_bases >= (int64_t) callable_bases->variants.count;
}

/* Whether so few invariant bases cannot be all that a contig has. It would be callable at its SNPs
 * alone, and every value per base hundreds of times too high. */
static bool are_too_few(const spoor_callable_bases *callable_bases, int64_t invariant_bases)
{
    return callable_bases->variants.count >= VARIANTS_TO_JUDGE &&
           invariant_bases <
               (int64_t) (callable_bases->variants.count / MOST_VARIANTS_PER_INVARIANT);
}

static int fail_unusable(const char *what, const char *name, int64_t variants, int64_t usable,
                         int64_t invariant, spoor_error *error)
{
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%s%s has %" PRId64 " variants, but only %" PRId64 " of its %" PRId64
                      " invariant bases pass FILTER and have calls; give --callable all, with "
                      "a --mask if you have one",
                      what, name, variants, usable, invariant);
}

/* Whether the callable bases of the contig at hand are those that its records show. */
static int judge_records(spoor_callable_bases *callable_bases, const spoor_contig *contig,
                         bool *are_all_out, spoor_error *error)
{
    callable_bases->lists_all_sites |= lists_all_sites(callable_bases);
    *are_all_out = callable_bases->lists_all_sites &&
                   !are_too_few(callable_bases, callable_bases->invariant_bases);
    const int64_t usable = spoor_mask_bases(&callable_bases->invariant, 1, callable_bases->reach);
    if (!*are_all_out) {
        return SPOOR_OK;
    }
    const int64_t variants = (int64_t) callable_bases->variants.count;
    callable_bases->all_variants += variants;
    callable_bases->all_invariant_bases += callable_bases->invariant_bases;
    callable_bases->all_usable_bases += usable;
    return are_too_few(callable_bases, usable)
               ? fail_unusable("contig ", contig->name, variants, usable,
                               callable_bases->invariant_bases, error)
               : SPOOR_OK;
}

/* Count scattered records without ALT among the variants. */
static bool merge_invariants(spoor_callable_bases *callable_bases)
{
    spoor_records *records = &callable_bases->variants;
    size_t variants = records->count;
    size_t invariants = callable_bases->invariant.count;
    if (!spoor_callable_bases_grow(callable_bases, variants + invariants)) {
        return false;
    }
    records->count += invariants;
    while (invariants > 0) {
        const size_t place = variants + invariants - 1;
        const int64_t invariant = callable_bases->invariant.intervals[invariants - 1].start;
        const bool is_variant = variants > 0 && records->position[variants - 1] > invariant;
        records->position[place] = is_variant ? records->position[variants - 1] : invariant;
        records->alleles[place] = is_variant ? records->alleles[variants - 1] : (spoor_count){0};
        *(is_variant ? &variants : &invariants) -= 1;
    }
    return true;
}

static void add_loss(spoor_losses *losses, const spoor_contig *contig, spoor_poor_stretch stretch)
{
    const int64_t bases = spoor_mask_bases(&contig->callable, stretch.start, stretch.end);
    losses->count += bases > 0;
    losses->bases += bases;
    losses->causes |= bases > 0 ? stretch.causes : 0;
    if (bases > losses->longest_bases) {
        losses->longest_bases = bases;
        spoor_text_clear(&losses->longest);
        spoor_text_printf(&losses->longest, "%s:%" PRId64 "-%" PRId64, contig->name, stretch.start,
                          stretch.end);
    }
}

static bool remove_sparse(const spoor_mask *sparse, spoor_losses *losses, spoor_contig *contig)
{
    for (size_t index = 0; index < sparse->count; index++) {
        const spoor_interval *own = &sparse->intervals[index];
        add_loss(losses, contig, (spoor_poor_stretch){own->start, own->end, SPOOR_CAUSE_SPARSE});
    }
    return sparse->count == 0 ||
           (spoor_quality_mark(&contig->quality, sparse, SPOOR_CAUSE_SPARSE) &&
            spoor_mask_subtract(&contig->callable, sparse));
}

void spoor_callable_bases_forget(spoor_callable_bases *callable_bases, const spoor_mask *mask)
{
    spoor_records *records = &callable_bases->variants;
    size_t kept = 0;
    for (size_t record = 0, next = 0; record < records->count; record++) {
        const int64_t position = records->position[record];
        while (next < mask->count && mask->intervals[next].end < position) {
            next++;
        }
        records->position[kept] = position;
        records->alleles[kept] = records->alleles[record];
        kept += next == mask->count || position < mask->intervals[next].start;
    }
    records->count = kept;
}

/* Bins do not end where a stretch does, so let it reach the nearest records that have calls. */
static void widen_stretches(const spoor_records *records, spoor_contig *contig)
{
    int64_t taken = contig->start - 1;
    for (size_t index = 0; index < contig->quality.num_stretches; index++) {
        spoor_poor_stretch *stretch = &contig->quality.stretches[index];
        const size_t first = spoor_lower_bound(records->position, records->count, stretch->start);
        const size_t past = spoor_lower_bound(records->position, records->count, stretch->end + 1);
        const int64_t limit =
            index + 1 < contig->quality.num_stretches ? stretch[1].start - 1 : contig->end;
        stretch->start =
            first > 0 ? SPOOR_MAX(records->position[first - 1], taken) + 1 : stretch->start;
        stretch->end =
            past < records->count ? SPOOR_MIN(records->position[past] - 1, limit) : stretch->end;
        taken = stretch->end;
    }
}

static bool remove_poor_calls(spoor_callable_bases *callable_bases, spoor_contig *contig)
{
    spoor_mask poor = {0};
    bool removed = spoor_find_poor_calls(contig);
    if (contig->callable_source != SPOOR_CALLABLE_ALL_SITES) {
        widen_stretches(&callable_bases->variants, contig);
    }
    for (size_t index = 0; removed && index < contig->quality.num_stretches; index++) {
        const spoor_poor_stretch stretch = contig->quality.stretches[index];
        add_loss(&callable_bases->poor, contig, stretch);
        removed = spoor_mask_add(&poor, stretch.start, stretch.end);
    }
    if (removed && poor.count > 0) {
        spoor_callable_bases_forget(callable_bases, &poor);
        removed = spoor_mask_subtract(&contig->callable, &poor);
    }
    spoor_mask_free(&poor);
    return removed;
}

static bool remove_holes(spoor_callable_bases *callable_bases, spoor_contig *contig)
{
    const spoor_records *records = &callable_bases->variants;
    spoor_mask holes = {0};
    spoor_mask thinned = {0};
    /* A count table may list substitutions, or chosen SNPs. */
    const bool removed =
        spoor_find_holes(records, &contig->callable, contig->start, contig->end, &holes) &&
        (contig->data.kind == SPOOR_ALLELE_COUNTS ||
         spoor_find_thinning(records, &contig->callable, &holes, &thinned)) &&
        remove_sparse(&holes, &callable_bases->holes, contig) &&
        remove_sparse(&thinned, &callable_bases->poor, contig);
    spoor_mask_free(&holes);
    spoor_mask_free(&thinned);
    return removed;
}

static void count_short_gaps(spoor_callable_bases *callable_bases, const spoor_contig *contig)
{
    const spoor_records *records = &callable_bases->variants;
    const int64_t bases = spoor_mask_bases(&contig->callable, contig->start, contig->end);
    if (contig->callable_source != SPOOR_CALLABLE_ASSUMED || records->count == 0 || bases == 0) {
        return;
    }
    size_t count = 0;
    for (size_t record = 1; record < records->count; record++) {
        count += records->position[record] - records->position[record - 1] <= READ_LENGTH;
    }
    const double gaps = (double) records->count - 1;
    callable_bases->assumes_bases = true;
    callable_bases->gaps += gaps;
    callable_bases->short_gaps += (double) count;
    callable_bases->expected_short_gaps +=
        gaps * -expm1(-READ_LENGTH * (gaps + 1) / (double) bases);
}

int spoor_callable_bases_apply(spoor_callable_bases *callable_bases, spoor_callable_rule rule,
                               unsigned traits, spoor_contig *contig, spoor_error *error)
{
    bool by_records = rule == SPOOR_CALLABLE_RULE_RECORDS ||
                      (rule == SPOOR_CALLABLE_RULE_AUTO && traits & SPOOR_LISTS_ALL_SITES);
    callable_bases->lists_all_sites |= by_records;
    if (rule == SPOOR_CALLABLE_RULE_AUTO && !by_records &&
        judge_records(callable_bases, contig, &by_records, error) != SPOOR_OK) {
        return error->status;
    }
    spoor_records *variants = &callable_bases->variants;
    variants->is_inbred = spoor_diagnosis_traits(&contig->panels[0].diagnosis).inbred;
    /* Every column of an alignment is as good as another. */
    const bool judges = rule == SPOOR_CALLABLE_RULE_AUTO &&
                        !(traits & (SPOOR_HAS_NO_HOLES | SPOOR_LISTS_ALL_SITES));
    bool applied = true;
    if (by_records) {
        contig->callable_source = SPOOR_CALLABLE_ALL_SITES;
        applied = spoor_mask_add_positions(&callable_bases->invariant, variants->position,
                                           variants->count) &&
                  (callable_bases->padding.count == 0 ||
                   spoor_mask_unite(&callable_bases->invariant, &callable_bases->padding)) &&
                  spoor_mask_intersect(&contig->callable, &callable_bases->invariant) &&
                  (!judges || remove_poor_calls(callable_bases, contig));
    } else if (judges) {
        applied = merge_invariants(callable_bases) && remove_poor_calls(callable_bases, contig) &&
                  remove_holes(callable_bases, contig);
        count_short_gaps(callable_bases, contig);
    }
    callable_bases->room_in_bin = 0;
    callable_bases->variants.count = callable_bases->invariant.count =
        callable_bases->padding.count = 0;
    callable_bases->reach = callable_bases->invariant_bases = callable_bases->adjoining_bases = 0;
    return applied ? SPOOR_OK : spoor_no_memory(error);
}

int spoor_callable_bases_check(const spoor_callable_bases *callable_bases, spoor_error *error)
{
    const int64_t most = MOST_VARIANTS_PER_INVARIANT * callable_bases->all_usable_bases;
    return callable_bases->all_invariant_bases >= VARIANTS_TO_JUDGE &&
                   most < callable_bases->all_variants && most < callable_bases->all_invariant_bases
               ? fail_unusable("the input", "", callable_bases->all_variants,
                               callable_bases->all_usable_bases,
                               callable_bases->all_invariant_bases, error)
               : SPOOR_OK;
}

void spoor_callable_bases_report(const spoor_callable_bases *callable_bases, const spoor_log *log)
{
    if (callable_bases->lists_all_sites) {
        spoor_log_note(log, "callable bases: those that the input lists with calls");
    } else if (callable_bases->short_gaps >=
               fmax(LEAST_SHORT_GAPS, fmax(LEAST_SHORT_SHARE * callable_bases->gaps,
                                           CLUSTERING * callable_bases->expected_short_gaps))) {
        spoor_log_note(
            log, "callable bases: all are assumed, but the SNPs lie in clusters, as in RAD or "
                 "capture data, so values per base are far too low; give the sequenced "
                 "bases as --mask, or an all-sites VCF");
    } else if (callable_bases->assumes_bases) {
        spoor_log_note(log,
                       "callable bases: all are assumed, as only variants are listed (see --mask)");
    }
    const spoor_losses *holes = &callable_bases->holes;
    if (holes->count > 0) {
        spoor_log_note(log,
                       "holes in the data: %zu, with %" PRId64 " bp in all, left out; the "
                       "longest is %s",
                       holes->count, holes->bases, spoor_text_string(&holes->longest));
    }
    const spoor_losses *poor = &callable_bases->poor;
    spoor_text causes = {0};
    for (unsigned cause = 0; cause < SPOOR_NUM_CAUSES; cause++) {
        if (poor->causes >> cause & 1) {
            spoor_text_printf(&causes, "%s%s", causes.length > 0 ? ", " : "",
                              spoor_cause_names[cause]);
        }
    }
    if (poor->count > 0) {
        spoor_log_note(log,
                       "poorly called stretches (%s): %zu, with %" PRId64 " callable bp, left out; "
                       "the longest is %s; --callable all keeps them",
                       spoor_text_string(&causes), poor->count, poor->bases,
                       spoor_text_string(&poor->longest));
    }
    spoor_text_free(&causes);
}

void spoor_callable_bases_free(spoor_callable_bases *callable_bases)
{
    free(callable_bases->variants.position);
    free(callable_bases->variants.alleles);
    spoor_mask_free(&callable_bases->invariant);
    spoor_mask_free(&callable_bases->padding);
    spoor_text_free(&callable_bases->holes.longest);
    spoor_text_free(&callable_bases->poor.longest);
}
