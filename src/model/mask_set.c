#include "model/mask_set.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "model/naming.h"

bool spoor_mask_set_add(spoor_mask_set *set, const char *contig, int64_t start, int64_t end)
{
    const size_t known = set->contigs.count;
    if (!SPOOR_RESERVE(set->masks, set->capacity, known + 1)) {
        return false;
    }
    set->masks[known] = (spoor_mask){0};
    const int64_t index = spoor_names_add(&set->contigs, contig);
    if (index < 0) {
        return false;
    }
    spoor_mask *mask = &set->masks[index];
    if (!SPOOR_RESERVE(mask->intervals, mask->capacity, mask->count + 1)) {
        return false;
    }
    mask->intervals[mask->count++] = (spoor_interval){start, end};
    return true;
}

static int compare_starts(const void *first, const void *second)
{
    const int64_t a = ((const spoor_interval *) first)->start;
    const int64_t b = ((const spoor_interval *) second)->start;
    return SPOOR_COMPARE(a, b);
}

static void finish_mask(spoor_mask *mask)
{
    const size_t count = mask->count;
    if (count == 0) {
        return;
    }
    qsort(mask->intervals, count, sizeof(spoor_interval), compare_starts);
    /* Merging in place never needs more room. */
    mask->count = 0;
    for (size_t index = 0; index < count; index++) {
        spoor_mask_add(mask, mask->intervals[index].start, mask->intervals[index].end);
    }
}

void spoor_mask_set_finish(spoor_mask_set *set)
{
    for (size_t contig = 0; contig < set->contigs.count; contig++) {
        finish_mask(&set->masks[contig]);
    }
}

bool spoor_mask_set_join_spellings(spoor_mask_set *set, const spoor_names *listed)
{
    bool added = true;
    for (size_t contig = 0; added && contig < set->contigs.count; contig++) {
        const char *name = set->contigs.items[contig];
        const int64_t other = spoor_contig_find_respelt(&set->contigs, name);
        if (other < 0 || (spoor_names_find(listed, name) >= 0 &&
                          spoor_names_find(listed, set->contigs.items[other]) >= 0)) {
            continue;
        }
        for (size_t index = 0; added && index < set->masks[other].count; index++) {
            const spoor_interval interval = set->masks[other].intervals[index];
            added = spoor_mask_set_add(set, name, interval.start, interval.end);
        }
        finish_mask(&set->masks[contig]);
    }
    return added;
}

const spoor_mask *spoor_mask_set_find(const spoor_mask_set *set, const char *contig)
{
    const int64_t index = spoor_contig_find(&set->contigs, contig);
    return index < 0 ? NULL : &set->masks[index];
}

void spoor_mask_set_free(spoor_mask_set *set)
{
    for (size_t contig = 0; contig < set->contigs.count; contig++) {
        spoor_mask_free(&set->masks[contig]);
    }
    free(set->masks);
    spoor_names_free(&set->contigs);
    *set = (spoor_mask_set){0};
}

static bool replace(spoor_mask *mask, spoor_mask *result, bool complete)
{
    spoor_mask_free(complete ? mask : result);
    if (complete) {
        *mask = *result;
    }
    return complete;
}

/* Cut each interval of `mask` at those of `other`, keeping the pieces within them or between. */
static bool cut(spoor_mask *mask, const spoor_mask *other, bool keep_within)
{
    spoor_mask result = {0};
    bool added = true;
    for (size_t index = 0; added && index < mask->count; index++) {
        int64_t start = mask->intervals[index].start;
        const int64_t end = mask->intervals[index].end;
        for (size_t next = spoor_mask_seek(other, start);
             added && next < other->count && other->intervals[next].start <= end; next++) {
            const spoor_interval *boundary = &other->intervals[next];
            added = keep_within ? spoor_mask_add(&result, SPOOR_MAX(start, boundary->start),
                                                 SPOOR_MIN(end, boundary->end))
                                : spoor_mask_add(&result, start, boundary->start - 1);
            start = boundary->end + 1;
        }
        added = added && (keep_within || spoor_mask_add(&result, start, end));
    }
    return replace(mask, &result, added);
}

bool spoor_mask_intersect(spoor_mask *mask, const spoor_mask *other)
{
    return cut(mask, other, true);
}

bool spoor_mask_subtract(spoor_mask *mask, const spoor_mask *other)
{
    return cut(mask, other, false);
}

bool spoor_mask_add_positions(spoor_mask *mask, const int64_t *positions, size_t count)
{
    spoor_mask result = {0};
    bool added = true;
    for (size_t index = 0, next = 0; added && (index < mask->count || next < count);) {
        if (next == count ||
            (index < mask->count && mask->intervals[index].start <= positions[next])) {
            const spoor_interval *interval = &mask->intervals[index++];
            added = spoor_mask_add(&result, interval->start, interval->end);
        } else {
            const int64_t position = positions[next++];
            const bool within =
                result.count > 0 && position <= result.intervals[result.count - 1].end;
            added = within || spoor_mask_add(&result, position, position);
        }
    }
    return replace(mask, &result, added);
}

bool spoor_mask_unite(spoor_mask *mask, const spoor_mask *other)
{
    spoor_mask result = {0};
    bool added = true;
    for (size_t index = 0, next = 0; added && (index < mask->count || next < other->count);) {
        const bool is_own =
            next == other->count ||
            (index < mask->count && mask->intervals[index].start <= other->intervals[next].start);
        const spoor_interval *interval =
            is_own ? &mask->intervals[index++] : &other->intervals[next++];
        added = spoor_mask_add(&result, interval->start, interval->end);
    }
    return replace(mask, &result, added);
}
