/* The SNPs that --site and --at name, and finding them in contigs. */
#pragma once

#include "base/text.h"
#include "model/contig.h"
#include "model/option.h"
#include "model/table.h"

/* A position, on any contig if `chrom` is NULL; or an ID. */
typedef struct {
    const char *chrom, *id;
    int64_t position;
    int64_t id_number; /* Among `ids`. */
    bool found;        /* By position. */
} spoor_named_snp;

/* Start from {0}. */
typedef struct {
    spoor_named_snp *items; /* Those that were typed come first. */
    size_t count;
    spoor_names ids; /* In lower case. */
    bool *id_found;
    spoor_text folded;
    spoor_arena arena;
} spoor_named_snps;

/* Each of `typed` is POS, CHROM:POS or an ID. `listed` is NULL, or has rows of contig and position
 * and is borrowed. False if memory ran out. */
bool spoor_named_snps_list(spoor_named_snps *self, spoor_strings typed, const spoor_table *listed);

/* Set `chosen` for the named sites that are in the contig's focus and, if that is given,
 * `eligible`. False if memory ran out. */
bool spoor_named_snps_mark(spoor_named_snps *self, const spoor_contig *contig, const bool *eligible,
                           bool *chosen);

static inline bool spoor_named_snp_was_found(const spoor_named_snps *all,
                                             const spoor_named_snp *snp)
{
    return snp->id == NULL ? snp->found : all->id_found[snp->id_number];
}

static inline bool spoor_site_is_in_focus(const spoor_contig *contig, size_t site)
{
    return contig->focus == NULL || spoor_mask_contains(contig->focus, contig->position[site]);
}

void spoor_named_snps_free(spoor_named_snps *self);
