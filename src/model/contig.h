/* The one form that every input and every simulation takes in memory. */
#pragma once

#include <stdint.h>

#include "base/bits.h"
#include "base/error.h"
#include "base/names.h"
#include "base/scratch.h"
#include "base/text.h"
#include "model/data_kind.h"
#include "model/diagnosis.h"
#include "model/map.h"
#include "model/quality.h"

/* What a contig holds beyond positions and allele counts. */
enum {
    SPOOR_HAPLOTYPES = 1 << 0,
    SPOOR_GENOTYPE_COUNTS = 1 << 1,
    SPOOR_CELLS_OF_READS = 1 << 12, /* If the data have reads. */
    SPOOR_LABELS = 1 << 15,         /* Alleles, site IDs and the names of individuals. */
};

/* Flags of a site. */
enum {
    /* "Derived" means what it says. Otherwise it stands for ALT, and only folded use is valid. */
    SPOOR_SITE_POLARISED = 1 << 0,
    /* No SNP: its alleles are '0' for REF and '1' for any ALT, and it may share a position. Only
     * fine-mapping asks for these. */
    SPOOR_SITE_INDEL = 1 << 1,
};

typedef struct {
    uint32_t called;
    uint32_t derived;
} spoor_count;

/* Fully called diploids with 0, 1 and 2 derived copies. */
typedef struct {
    uint32_t with_dosage[3];
} spoor_genotype_count;

/* The letters of a site's two alleles, in upper case; '0' and '1' if the input has no bases. */
typedef struct {
    char ancestral, derived; /* At a site that is not polarised, as a rule REF and ALT. */
    char reference;
} spoor_alleles;

/* Copies of A, C, G and T at a site with three or four alleles. */
typedef struct {
    uint32_t of_allele[4];
} spoor_allele_counts;

/* One population's share of a contig. An individual's haplotypes are adjacent. Where its ploidy
 * varies along the contig it has slots for the highest, and absent ones read as missing. */
typedef struct {
    char *name; /* NULL when no populations were named. */
    uint32_t num_individuals;
    uint32_t num_haplotypes;
    uint32_t ploidy;           /* 0 if individuals differ. */
    uint32_t *first_haplotype; /* Of each individual, and num_haplotypes last. */
    bool phased;               /* Slots are true haplotypes along the whole contig. */
    bool phase_is_inferred;    /* By spoor, so simulations like it are phased in the same way. */
    spoor_names individuals;   /* With SPOOR_LABELS, if the input names them. */
    spoor_diagnosis diagnosis; /* Of the whole contig as it was read; empty for simulations. */

    /* With reads: its samples among the cells of a site, and the true haplotypes of its pools. */
    uint32_t *samples;
    uint32_t num_samples;
    double pool_size;

    /* By site. With reads they are only those of the likeliest genotypes, or spoor_pool_count. */
    spoor_count *counts;
    spoor_genotype_count *genotypes;   /* By site, with SPOOR_GENOTYPE_COUNTS. */
    spoor_allele_counts *multiallelic; /* By multi-allelic site. */

    /* With SPOOR_HAPLOTYPES, a row of bits for each site. A missing call is not derived. */
    size_t words_per_site;
    uint64_t *derived;
    uint64_t *missing; /* NULL while no call is missing. */
} spoor_panel;

typedef enum {
    SPOOR_CALLABLE_ASSUMED,  /* Every base, bar holes that the SNP spacing shows. */
    SPOOR_CALLABLE_MASK,     /* From a mask. */
    SPOOR_CALLABLE_ALL_SITES /* From invariant records, gVCF blocks or an alignment. */
} spoor_callable_source;

typedef struct {
    char *name;
    int64_t start, end; /* The stretch under study, 1-based and closed. */
    unsigned holds;
    spoor_data data;
    bool nameless; /* The input did not name it, so a file about one contig is about this one. */
    bool end_is_known; /* Its sites were sought up to `end`, as in ms output; a VCF may stop short.
                        */

    /* Biallelic SNPs, in order; only simulations and count tables repeat a position. A site
     * need not segregate in a given panel: it may vary in another, be a substitution, or be listed
     * in a count table. */
    size_t num_sites;
    size_t site_capacity;
    int64_t *position;
    double *genetic; /* Morgans, from `map`. */
    uint8_t *flags;
    char *cells; /* With SPOOR_CELLS_OF_READS. See spoor_site_cells. */

    /* With SPOOR_LABELS. See spoor_site_id. */
    spoor_alleles *alleles;
    size_t *id_offset;
    spoor_text ids;
    spoor_mask dropped; /* Records that were filtered, uncalled, repeated or no SNP. */

    /* SNPs with more than two alleles, for the few statistics that are defined there. */
    size_t num_multiallelic;
    size_t multiallelic_capacity;
    int64_t *multiallelic_position;

    bool polarised; /* Ancestral states were given; single sites may still lack one. */
    bool has_map;   /* `map` is the user's, not the default rate. */
    spoor_map map;
    spoor_mask callable; /* Always filled. Every site lies within it. */
    spoor_callable_source callable_source;
    spoor_quality quality;
    /* Some individuals' calls come each from one read, and so are no haplotypes. No panel is
     * then `phased`. It is known only with SPOOR_HAPLOTYPES. */
    bool pseudo_haploid;
    bool sex_linked; /* X, Y, Z, W or an organelle: its diversity and drift are its own. */

    /* The bases at which rows are wanted, if more was read as their background; else NULL. A method
     * may use it to save work. Borrowed. */
    const spoor_mask *focus;

    /* The genealogy that came with the input, if any. Borrowed. */
    const struct spoor_trees *trees;

    /* A method finds its focal population first, then those to contrast it with. */
    size_t num_panels;
    spoor_panel *panels;

    /* Where its arrays by site go once they are large. Work on it keeps its own beside them. */
    spoor_scratch scratch;
} spoor_contig;

/* Start a contig with no panels and no sites. Copies `name`. */
int spoor_contig_init(spoor_contig *contig, const char *name, unsigned holds, spoor_error *error);

/* Add a phased panel, before any site. `ploidies` gives each individual's, or is NULL if all
 * have `ploidy`. Copies `name`, which may be NULL. */
int spoor_contig_add_panel(spoor_contig *contig, const char *name, uint32_t num_individuals,
                           uint32_t ploidy, const uint8_t *ploidies, spoor_error *error);

/* Set a panel's individuals and slots anew, in the same way, leaving its rows as they are. */
int spoor_panel_lay_out(spoor_panel *panel, uint32_t num_individuals, uint32_t ploidy,
                        const uint8_t *ploidies, spoor_error *error);

/* Make room for this many sites in every array, for the caller to fill. New rows of `missing`
 * are not cleared. */
int spoor_contig_reserve(spoor_contig *contig, size_t num_sites, spoor_error *error);
int spoor_contig_reserve_multiallelic(spoor_contig *contig, size_t count, spoor_error *error);

/* Give a panel its `missing` rows, all clear, unless it has them. */
int spoor_contig_allow_missing(spoor_contig *contig, spoor_panel *panel, spoor_error *error);

/* Make room for a panel's rows, which have grown from `old_words` each. They are not moved. */
int spoor_contig_widen_rows(spoor_contig *contig, spoor_panel *panel, size_t old_words,
                            spoor_error *error);

/* Give a panel that no contig owns its counts and rows, all clear, in `scratch` and `arena`. */
int spoor_panel_allocate(spoor_panel *panel, size_t num_sites, bool has_missing,
                         spoor_scratch *scratch, spoor_arena *arena, spoor_error *error);

/* Fill every panel's counts from its haplotypes. */
void spoor_contig_recount(spoor_contig *contig);

/* Once sites are in: fill `genetic`, and make all of start .. end callable if `callable` is
 * empty and assumed. */
int spoor_contig_finish(spoor_contig *contig, spoor_error *error);

/* A copy of sites first .. first + count - 1 that borrows everything, so is never freed.
 * `panels_out` has room for the contig's panels. */
spoor_contig spoor_contig_slice(const spoor_contig *contig, size_t first, size_t count,
                                spoor_panel *panels_out);

/* The same for the bases start .. end, which become the stretch under study. */
spoor_contig spoor_contig_stretch(const spoor_contig *contig, int64_t start, int64_t end,
                                  spoor_panel *panels_out);

/* Copy all that is held of one site over another. */
void spoor_contig_move_site(spoor_contig *contig, size_t from, size_t to);
void spoor_contig_move_multiallelic(spoor_contig *contig, size_t from, size_t to);

/* Remove the sites that lie outside `callable`, and return how many they were. */
size_t spoor_contig_keep_callable(spoor_contig *contig);

/* Give back the memory of the haplotypes, keeping the counts. */
void spoor_contig_drop_haplotypes(spoor_contig *contig);

/* Safe on a zeroed or half-built contig. */
void spoor_contig_free(spoor_contig *contig);

static inline bool spoor_segregates(spoor_count count)
{
    return count.derived > 0 && count.derived < count.called;
}

/* Such as "rs4988235"; "." if the site has none. */
static inline const char *spoor_site_id(const spoor_contig *contig, size_t site)
{
    return contig->ids.length == 0 ? "." : contig->ids.data + contig->id_offset[site];
}

/* Those of model/reads/cells.h, for every sample of the file. */
static inline void *spoor_site_cells(const spoor_contig *contig, size_t site)
{
    return contig->cells + site * spoor_cells_bytes(&contig->data);
}

static inline uint64_t *spoor_derived_row(const spoor_panel *panel, size_t site)
{
    return panel->derived + site * panel->words_per_site;
}

/* NULL if the panel has no missing call. */
static inline uint64_t *spoor_missing_row(const spoor_panel *panel, size_t site)
{
    return panel->missing == NULL ? NULL : panel->missing + site * panel->words_per_site;
}

/* Count the diploids of a panel at one site. */
SPOOR_DECLARE_KERNEL(spoor_genotype_count, spoor_count_genotypes, const spoor_panel *panel,
                     const uint64_t *derived, const uint64_t *missing);

/* The same for a row in which every individual is diploid. */
SPOOR_DECLARE_KERNEL(spoor_genotype_count, spoor_count_diploids, uint32_t num_individuals,
                     const uint64_t *derived, const uint64_t *missing);
