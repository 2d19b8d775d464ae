/* The three factors of mu in every window of so many SNPs, each one SNP past the last. */
#pragma once

#include "scan/linkage/snps.h"

/* A factor that would be 0 is this, as in RAiSD, so that the others still rank such windows. */
#define SPOOR_MU_FLOOR 1e-10

typedef struct {
    int64_t window_snps; /* Even. */
    int64_t slack;
    int64_t region_length; /* 0 to measure it. */
} spoor_mu_settings;

typedef struct {
    float var, sfs, ld;
} spoor_mu_factors;

typedef struct {
    size_t count;
    spoor_mu_factors *factors; /* By first SNP; NaN for a window that spans a hole. */
    bool lacks_rare;           /* Rare variants were filtered out, and the next rarest stood in. */
} spoor_mu_windows;

/* The windows are in `arena`. */
int spoor_mu_measure(const spoor_mu_settings *settings, const spoor_contig *contig,
                     const spoor_snps *snps, spoor_arena *arena, spoor_mu_windows *windows_out,
                     spoor_error *error);

static inline double spoor_mu_of(spoor_mu_factors factors)
{
    return (double) factors.var * factors.sfs * factors.ld;
}
