/* A real genome, as something to draw stretches from. */
#pragma once

#include "base/random.h"
#include "model/b_map.h"
#include "model/reads/count_prior.h"
#include "sim/scenario.h"

enum {
    SPOOR_MOST_COMPARED = 256, /* Populations. */
    SPOOR_BLOCK_WINDOWS = 5, /* Diversity, homozygosity and Fst are measured in blocks this long. */
};

/* Each contig has a panel for each population, as a rule one, and starts on the grid of windows. */
typedef struct {
    const spoor_contig *contigs;
    size_t num_contigs;
    int64_t window;
    const spoor_b_map *b_map;  /* Background selection, or NULL. */
    bool has_outgroup;         /* So fixed derived alleles are substitutions, to be imitated. */
    int64_t *bases_before;     /* Callable, for each contig and lastly for all. */
    double recombination_rate; /* The mean that the contigs state. */
    double unpolarised_share;  /* Of the SNPs. */
    double substitution_rate;  /* Per callable base; 0 without an outgroup. */
    /* The haplotypes in order, as a set for each age; or NULL if all are of the latest time. */
    const spoor_sample_set *sets;
    size_t num_sets;
    /* With several panels: blocks of a higher Fst may be selected, and have no say in a fit. */
    double most_fst;
    const spoor_count_prior *prior; /* Of the first panel, where the data have reads. */
} spoor_sample;

typedef struct {
    size_t contig;
    int64_t start, end;
    int64_t focus; /* A callable base, in the middle unless the contig ends first. */
} spoor_stretch;

/* Fill the rest of a sample from its first five fields. False if memory ran out. */
bool spoor_sample_measure(spoor_sample *sample, spoor_arena *arena);

/* The share of the variance that lies between the panels, over sites first .. end - 1. It includes
 * the noise of sampling, and is NaN if they do not vary. */
double spoor_fst_of_sites(const spoor_contig *contig, size_t first, size_t end);

/* The first site past the block that holds this one. */
size_t spoor_block_end(const spoor_sample *sample, const spoor_contig *contig, size_t site);

/* Up to `num_windows` whole windows, around a callable base drawn evenly. */
spoor_stretch spoor_sample_draw(const spoor_sample *sample, size_t num_windows,
                                spoor_random *random);

/* A stretch of the real data. It borrows from the sample and from `panels_out`, which has room for
 * its panels. */
spoor_contig spoor_sample_slice(const spoor_sample *sample, spoor_stretch stretch,
                                spoor_panel *panels_out);

/* Add the spectrum of every contig to an SFS; with a prior, the expected one. */
int spoor_sample_sfs(const spoor_sample *sample, spoor_sfs *sfs, spoor_error *error);
