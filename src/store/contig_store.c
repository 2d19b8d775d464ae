#include "store/contig_store.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

/* Gives the new value for a pointer to one of a contig's arrays. */
typedef uintptr_t array_action(spoor_spool *spool, const void *array, size_t bytes);

/* Until the store is sealed, the pointer holds the array's offset plus one. */
static uintptr_t put(spoor_spool *spool, const void *array, size_t bytes)
{
    return spoor_spool_add(spool, array, bytes) + 1;
}

static uintptr_t locate(spoor_spool *spool, const void *array, size_t bytes)
{
    (void) bytes;
    return (uintptr_t) spool->mapping + ((uintptr_t) array - 1);
}

static void act_on(array_action *act, spoor_spool *spool, void *address, size_t bytes)
{
    const void *array = NULL;
    memcpy(&array, address, sizeof(array));
    const uintptr_t changed = array != NULL ? act(spool, array, bytes) : 0;
    memcpy(address, &changed, sizeof(changed));
}

#define ACT_ON(array, count) act_on(act, spool, &(array), (count) * sizeof(*(array)))

static void each_array(array_action *act, spoor_spool *spool, spoor_contig *contig)
{
    const size_t sites = contig->num_sites;
    ACT_ON(contig->position, sites);
    ACT_ON(contig->genetic, sites);
    ACT_ON(contig->flags, sites);
    ACT_ON(contig->cells, sites * spoor_cells_bytes(&contig->data));
    ACT_ON(contig->multiallelic_position, contig->num_multiallelic);
    ACT_ON(contig->map.position, contig->map.count);
    ACT_ON(contig->map.morgans, contig->map.count);
    ACT_ON(contig->callable.intervals, contig->callable.count);
    ACT_ON(contig->quality.bins, contig->quality.num_bins);
    ACT_ON(contig->quality.stretches, contig->quality.num_stretches);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        ACT_ON(panel->first_haplotype, (size_t) panel->num_individuals + 1);
        ACT_ON(panel->multiallelic, contig->num_multiallelic);
        ACT_ON(panel->samples, panel->num_samples);
        ACT_ON(panel->counts, sites);
        ACT_ON(panel->derived, sites * panel->words_per_site);
        ACT_ON(panel->missing, sites * panel->words_per_site);
    }
}

/* It owns nothing: its names and panels are in `arena`. */
static spoor_contig spooled_copy(const spoor_contig *contig, spoor_spool *spool, spoor_arena *arena)
{
    spoor_contig copy = *contig;
    copy.holds &= SPOOR_HAPLOTYPES | SPOOR_CELLS_OF_READS;
    copy.scratch = (spoor_scratch){0};
    copy.alleles = NULL;
    copy.id_offset = NULL;
    copy.ids = (spoor_text){0};
    copy.dropped = (spoor_mask){0};
    copy.name = spoor_arena_copy_text(arena, contig->name);
    copy.panels = SPOOR_NEW(arena, spoor_panel, contig->num_panels);
    if (arena->failed) {
        return (spoor_contig){0};
    }
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &copy.panels[index];
        *panel = contig->panels[index];
        panel->name = panel->name != NULL ? spoor_arena_copy_text(arena, panel->name) : NULL;
        panel->individuals = (spoor_names){0};
        panel->genotypes = NULL;
    }
    each_array(put, spool, &copy);
    return copy;
}

int spoor_contig_store_hold(spoor_contig_store *store, spoor_contig *contig, spoor_error *error)
{
    if (!SPOOR_RESERVE(store->contigs, store->capacity, store->count + 1)) {
        return spoor_no_memory(error);
    }
    store->contigs[store->count++] = *contig;
    *contig = (spoor_contig){0};
    return SPOOR_OK;
}

static int move_to_spool(spoor_contig_store *store, bool owns, spoor_error *error)
{
    spoor_spool *spool = &store->spool;
    int status = spool->file == NULL ? spoor_spool_open(spool, store->directory, error) : SPOOR_OK;
    for (; store->num_spooled < store->count; store->num_spooled++) {
        spoor_contig *contig = &store->contigs[store->num_spooled];
        const spoor_contig copy =
            status ? (spoor_contig){0} : spooled_copy(contig, spool, &store->arena);
        if (owns) {
            spoor_contig_free(contig);
        }
        *contig = copy;
    }
    status = store->arena.failed ? spoor_no_memory(error) : status;
    return status ? status : spoor_spool_flush(spool, error);
}

int spoor_contig_store_spill(spoor_contig_store *store, spoor_error *error)
{
    return move_to_spool(store, true, error);
}

int spoor_contig_store_copy(spoor_contig_store *store, const spoor_contig *contig,
                            spoor_error *error)
{
    spoor_contig borrowed = *contig;
    const int status = spoor_contig_store_hold(store, &borrowed, error);
    return status ? status : move_to_spool(store, false, error);
}

void spoor_contig_store_carry(spoor_contig_store *store, spoor_parcel *parcel)
{
    spoor_parcel_carry(parcel, &store->spool.size, sizeof(store->spool.size));
    spoor_parcel_carry(parcel, &store->spool.checksum, sizeof(store->spool.checksum));
    spoor_parcel_carry_array(parcel, &store->contigs, &store->count, &store->capacity,
                             sizeof(spoor_contig));
    store->num_spooled = store->count;
    for (spoor_contig *contig = store->contigs; contig < store->contigs + store->count; contig++) {
        bool carried = spoor_parcel_carry_string(parcel, &contig->name, &store->arena) &&
                       spoor_parcel_carry_new(parcel, &contig->panels, contig->num_panels,
                                              sizeof(spoor_panel), &store->arena);
        for (size_t index = 0; carried && index < contig->num_panels; index++) {
            carried = spoor_parcel_carry_string(parcel, &contig->panels[index].name, &store->arena);
        }
    }
}

int spoor_contig_store_seal(spoor_contig_store *store, spoor_error *error)
{
    const spoor_scratch scratch = spoor_scratch_in(store->directory);
    if (store->num_spooled > 0 && store->spool.mapping == NULL &&
        (spoor_contig_store_spill(store, error) || spoor_spool_map(&store->spool, error))) {
        return error->status;
    }
    for (size_t index = 0; index < store->num_spooled; index++) {
        each_array(locate, &store->spool, &store->contigs[index]);
        store->contigs[index].scratch = scratch;
    }
    return SPOOR_OK;
}

void spoor_contig_store_release(spoor_contig_store *store, size_t first, size_t end)
{
    for (size_t index = SPOOR_MAX(first, store->num_spooled); index < end; index++) {
        spoor_contig_free(&store->contigs[index]);
    }
    if (store->spool.mapping != NULL) {
        spoor_spool_rest(&store->spool);
    }
}

void spoor_contig_store_free(spoor_contig_store *store)
{
    spoor_contig_store_release(store, 0, store->count);
    free(store->contigs);
    spoor_spool_close(&store->spool);
    spoor_arena_free(&store->arena);
    *store = (spoor_contig_store){0};
}
