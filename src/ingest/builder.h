/* Turning the sites of batches into contigs, one record after another, and accounting for each. */
#pragma once

#include "ingest/diagnosis.h"
#include "ingest/disorder.h"
#include "ingest/panels.h"
#include "ingest/polarity.h"
#include "ingest/pseudo_haploid.h"
#include "ingest/scope.h"
#include "ingest/sex.h"
#include "ingest/watcher.h"

/* What the records at one position have added. */
typedef enum {
    SPOOR_ADDED_NOTHING,
    SPOOR_ADDED_SITE,
    SPOOR_ADDED_MULTIALLELIC,
    SPOOR_ADDED_TOO_MUCH
} spoor_position_state;

/* Start from {0}, and open `scope` and `polarity`. */
typedef struct {
    spoor_scratch scratch; /* Empty; each contig gets one like it. */
    spoor_scope scope;
    spoor_polarity polarity;
    spoor_callable_bases callable_bases;
    spoor_diagnoses diagnoses;
    spoor_linkage_sums linkage;
    bool is_pseudo_haploid; /* Some contig so far was. */
    uint64_t fates[SPOOR_NUM_FATES];
    spoor_names contigs; /* All that had records, in order. */
    int64_t *last_positions;
    size_t capacity;
    size_t num_handed_over, num_overlong;
    uint64_t dropped_calls, stray_unphased;
    unsigned fields; /* Of the records that could not be used for want of another. */
    spoor_cell_watcher watcher;
    void *watched_cells;
    int64_t locus_length; /* Of contigs that have no other; 0 if unknown. */
    spoor_text first_unphased, haploids_found;

    /* The contig at hand, if it has a name. */
    spoor_contig contig;
    size_t name_length;
    unsigned traits, holds;
    size_t expected_sites,
        previous_sites; /* Arrays that start large are not copied as they grow. */
    int64_t previous_length;
    spoor_inheritance inheritance;
    bool may_be_pseudo_haploid;
    spoor_panels panels;
    int64_t position, farthest;       /* Of the latest record, and of any. */
    int64_t uneven_start, uneven_end; /* Of the latest blocks that differ among samples. */
    bool tolerates_disorder, has_disorder;
    size_t num_late; /* In a row. */
    spoor_mask repeated;
    spoor_position_state state;
} spoor_contig_builder;

/* Start the contig that a site lies on. */
int spoor_contig_builder_start(spoor_contig_builder *builder, const spoor_source *source,
                               const spoor_batch *batch, const spoor_site *site, unsigned holds,
                               spoor_error *error);

/* Add a batch's sites from *next on, until they end or one lies on another contig. */
int spoor_contig_builder_add(spoor_contig_builder *builder, const spoor_source *source,
                             const spoor_batch *batch, size_t *next, spoor_error *error);

/* End the contig at hand, and hand it over unless it has no callable base. */
int spoor_contig_builder_finish(spoor_contig_builder *builder, spoor_contig *contig_out,
                                bool *found_out, spoor_error *error);

void spoor_contig_builder_free(spoor_contig_builder *builder);
