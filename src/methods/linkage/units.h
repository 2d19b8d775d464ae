/* One view of phased and unphased data. A unit is a haplotype, or else an individual with its
 * dosage; no phase is ever invented. */
#pragma once

#include "model/contig.h"

enum {
    SPOOR_SIGNED_AT_ONCE = 32
};

typedef struct {
    const spoor_panel *panel;
    uint32_t count;
    uint32_t num_layers; /* The highest dosage: 1 for haplotypes. */
    size_t words;        /* In a row that has a bit for each unit. */
} spoor_units;

spoor_units spoor_haplotype_units(const spoor_panel *panel);
spoor_units spoor_individual_units(const spoor_panel *panel);

static inline spoor_units spoor_finest_units(const spoor_panel *panel)
{
    return panel->phased ? spoor_haplotype_units(panel) : spoor_individual_units(panel);
}

/* The words that spoor_units_read writes. */
static inline size_t spoor_units_site_words(const spoor_units *units)
{
    return (units->num_layers + 1) * units->words;
}

/* Write a site as num_layers + 1 rows: row t marks the units whose dosage exceeds t, and the last
 * those that are fully called. Lower ploidies are scaled to the highest. */
SPOOR_DECLARE_KERNEL(void, spoor_units_read, const spoor_units *units, size_t site,
                     uint64_t *rows_out);

/* A 64-bit digest of each listed site. Two sites share it if they lack the same units and divide
 * the rest alike, whichever allele is derived. `rows` is scratch for one site. */
SPOOR_DECLARE_KERNEL(void, spoor_units_digest, const spoor_units *units, const size_t *sites,
                     size_t count, uint64_t *rows, uint64_t *digests_out);

/* An order of the units that comes from their calls alone, for whatever must take them in turn. It
 * is as good as random, and the same for any order of the samples or labelling of the alleles.
 * `rows` is scratch for SPOOR_SIGNED_AT_ONCE sites, or for all if they are fewer. */
void spoor_units_order(const spoor_units *units, const size_t *sites, size_t num_sites,
                       uint64_t *rows, uint64_t *order_out);

/* For units.c: add so many sites at most, numbered from `serial`, to each unit's signature. */
SPOOR_DECLARE_KERNEL(void, spoor_units_sign, const spoor_units *units, const size_t *sites,
                     size_t count, size_t serial, uint64_t *rows, uint64_t *signatures);
