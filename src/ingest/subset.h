/* Leaving individuals, or all but one haplotype of each, out of a contig. */
#pragma once

#include "base/memory.h"
#include "model/contig.h"

/* One panel's individuals for which `keep` is true; NULL keeps all. With `one_haplotype` each
 * becomes haploid: its first haplotype if the panel is phased, and otherwise its allele where it is
 * homozygous and a missing call elsewhere. Their names are left behind.
 *
 * The sites all stay, though some may no longer segregate. Multi-allelic sites have no genotypes,
 * so their counts are scaled down. The new panel is in `scratch` and `arena`. */
int spoor_keep_individuals(const spoor_contig *contig, const spoor_panel *panel, const bool *keep,
                           bool one_haplotype, spoor_scratch *scratch, spoor_arena *arena,
                           spoor_panel *panel_out, spoor_error *error);

/* A panel of at most `most` evenly spaced haplotypes, each an individual. It has the sites of
 * `contig`, bar the multi-allelic ones, and is in `arena`, which records any failure. */
spoor_panel spoor_thin_haplotypes(const spoor_contig *contig, const spoor_panel *panel, size_t most,
                                  spoor_arena *arena);
