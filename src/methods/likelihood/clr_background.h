/* The choices behind a CLR scan: which sites count, and the spectrum that they are held against. */
#pragma once

#include "methods/likelihood/read_classes.h"
#include "methods/likelihood/sweep_model.h"
#include "model/biology.h"
#include "model/grid.h"
#include "model/method.h"

enum {
    SPOOR_CLR_SNPS,
    SPOOR_CLR_SUBSTITUTIONS,
    SPOOR_CLR_ALL_SITES
};

typedef struct {
    spoor_grid_settings grid;
    int sites; /* One of the above, or -1 to choose by the input. */
    bool folded;
    double maf;
    spoor_file spectrum; /* A spoor_stated_spectrum. */
    bool equilibrium;
    spoor_file b_values; /* A spoor_b_map. */
    double ancestral_ne;
    double divergence_time;
    spoor_biology_settings biology;
} spoor_clr_settings;

/* Free it even if choosing fails. */
typedef struct {
    spoor_sweep_background neutral;
    spoor_site_classes classes;
    spoor_read_classes of_reads; /* In their place, if it has a prior. */
    uint32_t factor;             /* By which counts are binned. */
    double ne;                   /* As given, or else from Watterson's estimate. */
    spoor_arena arena;
} spoor_clr_background;

/* Leaves the user sentences in `notes`. */
int spoor_clr_background_choose(const spoor_clr_settings *settings, const spoor_study *study,
                                spoor_table *notes, spoor_clr_background *background_out,
                                spoor_error *error);

void spoor_clr_background_free(spoor_clr_background *background);
