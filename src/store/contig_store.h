/* Contigs that wait to be used: in memory, or in a spool so that a genome need not fit there. */
#pragma once

#include "base/steps.h"
#include "model/contig.h"
#include "store/spool.h"

/* Start from {DIRECTORY}, and optionally open its spool. In the spool a contig loses
 * its labels and genotype counts, and still borrows its `trees` and `focus`. */
typedef struct {
    const char *directory; /* For working data; NULL is that of temporary files. */
    spoor_contig *contigs;
    size_t count, capacity;
    size_t num_spooled; /* The first so many. */
    spoor_spool spool;
    spoor_arena arena;
} spoor_contig_store;

/* Take a contig, which stays in memory, and zero the caller's. */
int spoor_contig_store_hold(spoor_contig_store *store, spoor_contig *contig, spoor_error *error);

/* Move those in memory to the spool. */
int spoor_contig_store_spill(spoor_contig_store *store, spoor_error *error);

/* Copy a contig to the spool. None may be in memory. */
int spoor_contig_store_copy(spoor_contig_store *store, const spoor_contig *contig,
                            spoor_error *error);

/* All but the spool's content, of a store that is wholly spooled and not yet sealed. */
void spoor_contig_store_carry(spoor_contig_store *store, spoor_parcel *parcel);

/* Make every contig readable. No more may be added. */
int spoor_contig_store_seal(spoor_contig_store *store, spoor_error *error);

/* Give back the memory of contigs first .. end - 1. Those that were in memory are gone. */
void spoor_contig_store_release(spoor_contig_store *store, size_t first, size_t end);

void spoor_contig_store_free(spoor_contig_store *store);
