#include "pipeline/backlog.h"

#include <stdlib.h>

int spoor_backlog_add(spoor_backlog *backlog, spoor_contig *contig, spoor_error *error)
{
    size_t capacity = backlog->capacity;
    if (!SPOOR_RESERVE(backlog->offsets, capacity, backlog->count + 1) ||
        !SPOOR_RESERVE(backlog->contigs, backlog->capacity, backlog->count + 1)) {
        return spoor_no_memory(error);
    }
    backlog->contigs[backlog->count++] = *contig;
    *contig = (spoor_contig){0};
    return SPOOR_OK;
}

typedef struct {
    void *values;
    size_t bytes;
} site_array;

enum {
    NUM_SHARED_ARRAYS = 3 /* Each panel's counts follow these. */
};

static site_array array_at(const spoor_contig *contig, size_t index)
{
    const size_t count = contig->num_sites;
    const site_array shared[NUM_SHARED_ARRAYS] = {
        {contig->position, count * sizeof(*contig->position)},
        {contig->genetic, count * sizeof(*contig->genetic)},
        {contig->flags, count * sizeof(*contig->flags)},
    };
    return index < NUM_SHARED_ARRAYS
               ? shared[index]
               : (site_array){contig->panels[index - NUM_SHARED_ARRAYS].counts,
                              count * sizeof(spoor_count)};
}

static void free_arrays(spoor_contig *contig)
{
    for (size_t index = 0; index < NUM_SHARED_ARRAYS + contig->num_panels; index++) {
        free(array_at(contig, index).values);
    }
    contig->position = NULL;
    contig->genetic = NULL;
    contig->flags = NULL;
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        contig->panels[panel].counts = NULL;
    }
    contig->site_capacity = 0;
}

int spoor_backlog_put_away(spoor_backlog *backlog, spoor_error *error)
{
    int status = SPOOR_OK;
    for (; status == SPOOR_OK && backlog->num_put_away < backlog->count; backlog->num_put_away++) {
        spoor_contig *contig = &backlog->contigs[backlog->num_put_away];
        backlog->offsets[backlog->num_put_away] = backlog->spool->size;
        for (size_t index = 0; status == SPOOR_OK && index < NUM_SHARED_ARRAYS + contig->num_panels;
             index++) {
            const site_array array = array_at(contig, index);
            status = spoor_spool_put(backlog->spool, array.values, array.bytes, error);
        }
        free_arrays(contig);
    }
    return status;
}

int spoor_backlog_fetch(spoor_backlog *backlog, size_t index, spoor_error *error)
{
    if (index >= backlog->num_put_away) {
        return SPOOR_OK;
    }
    spoor_contig *contig = &backlog->contigs[index];
    size_t offset = backlog->offsets[index];
    int status = spoor_contig_reserve(contig, contig->num_sites, error);
    for (size_t next = 0; status == SPOOR_OK && next < NUM_SHARED_ARRAYS + contig->num_panels;
         next++) {
        const site_array array = array_at(contig, next);
        status = spoor_spool_read(backlog->spool, offset, array.values, array.bytes, error);
        offset += array.bytes;
    }
    return status;
}

void spoor_backlog_clear(spoor_backlog *backlog)
{
    for (size_t index = 0; index < backlog->count; index++) {
        spoor_contig_free(&backlog->contigs[index]);
    }
    free(backlog->contigs);
    free(backlog->offsets);
    *backlog = (spoor_backlog){.spool = backlog->spool};
}
