#include "model/tally.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numeric.h"

static uint64_t key_of(spoor_count count, bool polarised)
{
    return (uint64_t) polarised << 63 | (uint64_t) count.called << 32 | count.derived;
}

static uint64_t class_key(const spoor_tally_class *class)
{
    return key_of(class->count, class->polarised);
}

static int compare_classes(const void *first, const void *second)
{
    return SPOOR_COMPARE(class_key(first), class_key(second));
}

/* Sort the classes, joining equal ones and dropping empty ones. */
static void normalise(spoor_tally *tally)
{
    qsort(tally->classes, tally->num_classes, sizeof(*tally->classes), compare_classes);
    size_t kept = 0;
    for (size_t index = 0; index < tally->num_classes; index++) {
        const spoor_tally_class class = tally->classes[index];
        if (kept > 0 && class_key(&tally->classes[kept - 1]) == class_key(&class)) {
            tally->classes[kept - 1].sites += class.sites;
        } else if (class.sites > 0) {
            tally->classes[kept++] = class;
            tally->most_called = SPOOR_MAX(tally->most_called, class.count.called);
        }
    }
    tally->num_classes = kept;
}

int spoor_tally_add_contig(spoor_tally *tally, const spoor_contig *contig, spoor_error *error)
{
    /* Classes are few, so a small cache gathers most sites before anything is sorted. */
    enum {
        CACHE_SIZE = 4096
    };
    size_t cache[CACHE_SIZE] = {0};
    size_t capacity = tally->num_classes;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const spoor_tally_class class = {contig->panels[0].counts[site],
                                         contig->flags[site] & SPOOR_SITE_POLARISED, 1};
        const uint64_t key = class_key(&class);
        size_t *slot = &cache[key * 0x9e3779b97f4a7c15U >> 52];
        if (class.count.called == 0) {
            continue;
        }
        if (*slot < tally->num_classes && class_key(&tally->classes[*slot]) == key) {
            tally->classes[*slot].sites++;
            continue;
        }
        if (!SPOOR_RESERVE(tally->classes, capacity, tally->num_classes + 1)) {
            return spoor_no_memory(error);
        }
        *slot = tally->num_classes++;
        tally->classes[*slot] = class;
    }
    tally->callable_bases += spoor_mask_bases(&contig->callable, contig->start, contig->end);
    if (tally->num_classes > 0) {
        normalise(tally);
    }
    return SPOOR_OK;
}

int spoor_tally_merge(spoor_tally *tally, const spoor_tally *other, spoor_error *error)
{
    if (!SPOOR_RESIZE(tally->classes, tally->num_classes + other->num_classes)) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0; index < other->num_classes; index++) {
        tally->classes[tally->num_classes++] = other->classes[index];
    }
    tally->callable_bases += other->callable_bases;
    normalise(tally);
    return SPOOR_OK;
}

size_t spoor_tally_find(const spoor_tally *tally, spoor_count count, bool polarised)
{
    const spoor_tally_class wanted = {count, polarised, 0};
    const spoor_tally_class *found =
        tally->num_classes == 0
            ? NULL
            : bsearch(&wanted, tally->classes, tally->num_classes, sizeof(wanted), compare_classes);
    return found == NULL ? tally->num_classes : (size_t) (found - tally->classes);
}

void spoor_tally_free(spoor_tally *tally)
{
    free(tally->classes);
    *tally = (spoor_tally){0};
}
