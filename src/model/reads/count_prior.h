/* The spectrum of a population that has reads, by EM. It is the prior of each site's count, and
 * says how many SNPs the site filter lost. docs/reads.md has the formulas. */
#pragma once

#include "model/reads/site_sample.h"
#include "model/sfs.h"

/* Arrays are by derived count, and padded. */
typedef struct spoor_count_prior {
    spoor_counted counted;
    spoor_site_sample sample; /* Its cells last only as long as the contigs. */
    float *weights[2];        /* The prior of a site that is not polarised, and of one that is. */

    /* The expected sites of the whole input: those listed, in the same two sets, and those lost. */
    double *listed[2], *lost;
    uint64_t callable_bases;
    bool is_tallied; /* `listed` is from every site, and not scaled up from the sample. */

    /* By class of depth; NULL where nothing is lost. The share of such SNPs that is lost, by which
     * a listed one stands for lost ones too; and the lost ones for each unit of that. */
    float *lost_shares[SPOOR_DEPTH_CLASSES];
    double *stood_for[SPOOR_DEPTH_CLASSES];

    struct spoor_count_prior *next;
} spoor_count_prior;

/* The priors of one input, each fitted when it is first asked for. Start from its contigs, which
 * have cells. */
typedef struct {
    const spoor_contig *contigs;
    size_t num_contigs;
    spoor_count_prior *fitted;
    /* If sites were filtered: the prior of all the file's samples, and by class of depth the SNPs
     * that were lost among them. */
    const spoor_count_prior *whole;
    double *lost[SPOOR_DEPTH_CLASSES];
    spoor_arena arena;
} spoor_count_priors;

/* The prior of a panel of any of the contigs, or of some of its individuals. */
int spoor_count_prior_of(spoor_count_priors *priors, const spoor_panel *panel,
                         spoor_count_prior **prior_out, spoor_error *error);

/* Make its `listed` those of every site. */
int spoor_count_prior_tally(const spoor_count_priors *priors, spoor_count_prior *prior,
                            spoor_error *error);

/* The expected sites with so many copies, listed or lost. Those that are not polarised are of ALT,
 * so only their folded spectrum has a meaning. */
void spoor_expected_sites(const spoor_count_prior *prior, bool polarised, double *sites_out);

/* Add the expected SNPs to an SFS, as whole numbers, and the bases that they lie in. */
int spoor_sfs_add_expected(spoor_sfs *sfs, const spoor_count_prior *prior, spoor_error *error);
