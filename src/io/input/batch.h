/* The records that one thread has decoded, with their calls shared out among the populations.
 * Decoding a record is: spoor_batch_start, fill the site and `calls`, spoor_batch_add; or with
 * reads, fill the site and its cells, spoor_batch_add_cells. */
#pragma once

#include "base/memory.h"
#include "io/input/calls.h"
#include "io/input/membership.h"
#include "io/input/picks.h"
#include "io/input/site.h"
#include "model/reads/cells.h"

enum {
    SPOOR_SITES_PER_BATCH = 2048 /* In the formats that one thread decodes. */
};

/* One population's share of a site. */
typedef struct {
    union {
        struct {
            spoor_count count;
            spoor_genotype_count genotypes;
        };
        spoor_allele_counts alleles; /* At a multi-allelic site. */
    };
    uint32_t unphased; /* Heterozygotes. */
} spoor_panel_counts;

enum {
    SPOOR_DEFAULT_PHASE_SET = 1 /* Of the phased calls that name none. */
};

/* The phase set of a phased heterozygote; never 0. */
typedef struct {
    uint32_t sample;
    uint32_t value;
} spoor_phase_set;

typedef struct {
    const spoor_membership *membership;
    bool haploid;
    /* For a join or a preview: there are no shares, and `words` has each site's planes. */
    bool keeps_calls;
    spoor_data data;
    spoor_read_phred phred; /* At its rate of error. */

    spoor_site *sites;
    spoor_panel_counts *shares; /* By site, then panel. */
    char *cells;                /* By site, if the data have reads. */
    size_t num_sites, site_capacity;
    /* From each site's first_word, for each panel: its derived row, then its missing row if the
     * site has missing calls. */
    uint64_t *words;
    size_t num_words, word_capacity;
    spoor_phase_set *phase_sets;
    size_t num_phase_sets, phase_set_capacity;

    size_t lines_before, num_lines;
    bool failed;
    uint64_t dropped_calls;
    uint64_t num_unplaced; /* Records that have no site, as they have no position. */
    uint64_t num_joined;   /* Records beyond the one that each site stands for. */

    spoor_text contig;        /* The last that spoor_source_passes_over was asked about. */
    const spoor_mask *region; /* On that contig; NULL if there is none. */

    spoor_calls calls;
    spoor_picks *picks[SPOOR_MOST_PLOIDY + 1]; /* By stride, then group of the membership. */
    spoor_arena scratch_arena;
    void *scratch, *memo; /* The decoder's own. */
} spoor_batch;

/* One for each thread, with the membership and flags of `pattern`. NULL if memory ran out. */
spoor_batch *spoor_batches_create(spoor_batch pattern, size_t *count_out);
void spoor_batches_free(spoor_batch *batches, size_t count);

/* Forget the sites and keep the memory. */
void spoor_batch_clear(spoor_batch *batch);

bool spoor_batch_grow(spoor_batch *batch);

/* The slots of each group at a stride; NULL if memory ran out. */
const spoor_picks *spoor_batch_make_picks(spoor_batch *batch, uint32_t stride);

/* Add a site that is blank but for its line; NULL if memory ran out. */
static inline spoor_site *spoor_batch_start(spoor_batch *batch)
{
    if (batch->num_sites == batch->site_capacity && !spoor_batch_grow(batch)) {
        return NULL;
    }
    static const spoor_site blank;
    spoor_site *site = &batch->sites[batch->num_sites++];
    *site = blank;
    site->line = batch->num_lines;
    return site;
}

static inline spoor_panel_counts *spoor_batch_shares(const spoor_batch *batch,
                                                     const spoor_site *site)
{
    return batch->shares + (size_t) (site - batch->sites) * batch->membership->num_panels;
}

static inline void *spoor_batch_cells(const spoor_batch *batch, const spoor_site *site)
{
    return batch->cells + (size_t) (site - batch->sites) * spoor_cells_bytes(&batch->data);
}

/* Start a contig even if no site follows. */
int spoor_batch_announce(spoor_batch *batch, spoor_span contig, uint32_t ploidy,
                         spoor_error *error);

/* Note a phase set of the newest site. False if memory ran out. */
bool spoor_batch_add_phase_set(spoor_batch *batch, size_t sample, uint32_t value);

/* With `keeps_calls`: store `calls` for the newest site; get a site's back, or false if memory ran
 * out; and tell whether any of them is a base other than REF. */
int spoor_batch_keep(spoor_batch *batch, spoor_error *error);
bool spoor_batch_recall(const spoor_batch *batch, const spoor_site *site, spoor_calls *calls_out);
bool spoor_batch_kept_alt(const spoor_batch *batch, const spoor_site *site);

/* In place of spoor_batch_add, where no haplotypes are wanted: complete the shares of the newest
 * site from their diploid `genotypes` and `unphased`. `all` is of every sample in the file. */
SPOOR_DECLARE_KERNEL(void, spoor_batch_add_counted, spoor_batch *batch, spoor_genotype_count all);

/* Share `calls` out for the newest site, unless its fate is sealed. */
SPOOR_DECLARE_KERNEL(int, spoor_batch_add, spoor_batch *batch, spoor_error *error);

/* The same from its cells and `reference`. If they do not show a SNP, the site lacks ALT. */
SPOOR_DECLARE_KERNEL(int, spoor_batch_add_cells, spoor_batch *batch, spoor_error *error);
