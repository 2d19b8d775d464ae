#include "sim/migrants.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/random.h"

void spoor_migrants_clear(spoor_migrants *migrants)
{
    migrants->count = 0;
    if (migrants->recent == NULL) {
        migrants->recent = calloc(SPOOR_RECENT_TRACTS, sizeof(*migrants->recent));
    }
    migrants->failed = migrants->recent == NULL;
}

bool spoor_is_migration(const spoor_demography *demography, spoor_crossing crossing)
{
    return crossing.source != crossing.dest &&
           crossing.source !=
               spoor_demography_ancestor_at(demography, crossing.dest, crossing.time);
}

static int by_lineage(const spoor_migrant_tract *a, const spoor_migrant_tract *b)
{
    const spoor_crossing *x = &a->crossing;
    const spoor_crossing *y = &b->crossing;
    return a->haplotype != b->haplotype ? SPOOR_COMPARE(a->haplotype, b->haplotype)
           : x->time != y->time         ? SPOOR_COMPARE(x->time, y->time)
           : x->source != y->source     ? SPOOR_COMPARE(x->source, y->source)
                                        : SPOOR_COMPARE(x->dest, y->dest);
}

static bool join(spoor_migrant_tract *kept, const spoor_migrant_tract *other)
{
    if (other->left > kept->right || other->right < kept->left || by_lineage(kept, other) != 0) {
        return false;
    }
    kept->left = SPOOR_MIN(kept->left, other->left);
    kept->right = SPOOR_MAX(kept->right, other->right);
    return true;
}

void spoor_migrants_add(spoor_migrants *migrants, spoor_migrant_tract tract)
{
    if (migrants->failed || tract.left >= tract.right) {
        return;
    }
    uint64_t time = 0;
    memcpy(&time, &tract.crossing.time, sizeof(time));
    uint32_t *recent = &migrants->recent[spoor_mix(time + tract.haplotype) % SPOOR_RECENT_TRACTS];
    if (*recent < migrants->count && join(&migrants->tracts[*recent], &tract)) {
        return;
    }
    migrants->failed = migrants->count == SPOOR_MOST_MIGRANT_TRACTS ||
                       !SPOOR_RESERVE(migrants->tracts, migrants->capacity, migrants->count + 1);
    if (!migrants->failed) {
        *recent = migrants->count;
        migrants->tracts[migrants->count++] = tract;
    }
}

static int by_lineage_and_left(const void *first, const void *second)
{
    const spoor_migrant_tract *a = first;
    const spoor_migrant_tract *b = second;
    const int order = by_lineage(a, b);
    return order != 0 ? order : SPOOR_COMPARE(a->left, b->left);
}

static int by_left_and_lineage(const void *first, const void *second)
{
    const spoor_migrant_tract *a = first;
    const spoor_migrant_tract *b = second;
    return a->left != b->left ? SPOOR_COMPARE(a->left, b->left) : by_lineage(a, b);
}

void spoor_migrants_finish(spoor_migrants *migrants)
{
    spoor_migrant_tract *tracts = migrants->tracts;
    if (migrants->count == 0) {
        return;
    }
    qsort(tracts, migrants->count, sizeof(*tracts), by_lineage_and_left);
    size_t last = 0;
    for (size_t next = 1; next < migrants->count; next++) {
        if (!join(&tracts[last], &tracts[next])) {
            tracts[++last] = tracts[next];
        }
    }
    migrants->count = last + 1;
    qsort(tracts, migrants->count, sizeof(*tracts), by_left_and_lineage);
}

void spoor_migrants_free(spoor_migrants *migrants)
{
    free(migrants->tracts);
    free(migrants->recent);
    free(migrants->stack);
}
