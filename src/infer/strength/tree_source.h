/* The local trees of chosen SNPs of one population: the contig's own, or else inferred. */
#pragma once

#include "arg/infer.h"
#include "model/allele_evidence.h"
#include "model/table.h"

typedef struct {
    const spoor_contig *contig;
    spoor_arg_request request;
    int64_t reach; /* Of the data used on either side, in bp; 0 for all that could matter. */
    const int64_t *offsets; /* Where trees are wanted, in bp from each SNP; NULL for at it alone. */
    size_t num_offsets;
    /* Nothing was simulated with the same reach, so SNPs whose reaches meet may share trees. */
    bool shares_widely;
    double inherited_assumption; /* The `assumed_rate` of trees whose clock was taken over. */
    bool trusts_trees;           /* The user says that the contig's own are true, or draws. */
    bool knows_recombination;    /* The contig's even rate was given. */
    /* Shards share its history and calibration, under the contig's number in the job. */
    const spoor_steps *steps;
    size_t number;
} spoor_tree_source;

/* Whether the contig has trees that a known simulator made, or that the user vouches for. */
bool spoor_tree_source_is_true(const spoor_tree_source *source);

/* SPOOR_ERR_UNSUITED unless the contig has dated trees, or phased haplotypes. */
int spoor_tree_source_admit(const spoor_contig *contig, spoor_error *error);

/* Only trees that are inferred here can be calibrated. So unless the contig's own are true, turn
 * the source to its genotypes, with their ages, and any rate or map that was not given. The new
 * contig and settings go in `arena`. */
int spoor_tree_source_infer_again(spoor_tree_source *source, spoor_arena *arena,
                                  spoor_error *error);

/* Give the request a history: its own or that of its settings, or else one that is estimated from
 * the whole contig. Free `own` in any case. */
int spoor_tree_source_settle_history(spoor_tree_source *source, spoor_demography *own,
                                     spoor_error *error);

/* Reaches are rounded to steps of this in their logarithm, so that contigs share simulations. */
#define SPOOR_REACH_STEP 0.35

/* A reach with enough data to date a sweep, and few enough to simulate often. */
int64_t spoor_usual_reach(const spoor_contig *contig);

/* How many of the leading sites to take at once, to keep the threads busy in bounded memory. If
 * steps are kept, they make one, and the threads have no say. */
size_t spoor_tree_source_portion(const spoor_tree_source *source, const size_t *sites,
                                 size_t count);

/* Fill empty evidence with the trees of each site. Here and below, `sites` ascend. */
int spoor_tree_source_evidence(const spoor_tree_source *source, const size_t *sites, size_t count,
                               spoor_allele_evidence *evidence_out, spoor_error *error);

/* For more than that. It sees each draw at each offset, from many threads but for any one SNP in
 * turn. `index` is the SNP's place among the sites. */
typedef int spoor_tree_visitor(void *context, size_t index, size_t offset,
                               const spoor_local_tree *tree, spoor_error *error);

int spoor_tree_source_visit(const spoor_tree_source *source, const size_t *sites, size_t count,
                            spoor_tree_visitor *visit, void *context, spoor_error *error);

/* Add a tree of the first panel to the evidence on one of the contig's SNPs. */
int spoor_add_site_tree(spoor_allele_evidence *evidence, const spoor_contig *contig, size_t site,
                        const spoor_local_tree *tree, spoor_error *error);

/* Whether the carriers are, near enough, the tips below one branch of most trees. */
bool spoor_carriers_form_clade(const spoor_allele_evidence *evidence);

/* Note what the times rest on that the user did not state, and return the mutation rate if that
 * was assumed, or else 0. */
double spoor_tree_source_note_assumptions(const spoor_tree_source *source, bool own_history,
                                          bool goes_by_mutation, spoor_table *table);
