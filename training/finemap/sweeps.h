/* One simulated sweep of a random world, as fine-mapping would meet it. */
#pragma once

#include "infer/finemap/causes.h"
#include "sim/simulator.h"

typedef struct {
    spoor_contig contig;          /* With a second panel if there is another population. */
    spoor_cause cause;            /* Its contig is the one above, so a sweep must not move. */
    spoor_haplotype_set carriers; /* True ones; empty if all are, in both panels. */
    double s, age, mutation_rate;
    double width; /* s over the rate of recombination, in bp. */
    bool
        has_stopped; /* Short of fixation. Its s is not learnt: an estimate takes s to act still. */
    bool is_array;   /* Its SNPs tell nothing of the rate of mutation. */
    bool is_findable; /* Strong and common enough that a scan might have found it. */
} simulated_sweep;

/* Free the contig even if this fails. */
int sweep_simulate(spoor_simulator *simulator, spoor_random *random, simulated_sweep *sweep_out,
                   spoor_error *error);
