#include "report/figures/figures.h"

const char *const spoor_figure_names[SPOOR_NUM_FIGURES + 1] = {
    "genome",  "signals", "region", "variants", "populations", "haplotypes",   "tree",
    "history", "fit",     "qq",     "control",  "power",       "recombination"};

spoor_scan_figure *const spoor_figure_drawers[SPOOR_NUM_FIGURES] = {
    spoor_draw_genome,       spoor_draw_signals,    spoor_draw_region,      spoor_draw_variants,
    spoor_draw_populations,  spoor_draw_haplotypes, spoor_draw_region_tree, spoor_draw_history,
    spoor_draw_fit,          spoor_draw_qq,         spoor_draw_control,     spoor_draw_power,
    spoor_draw_recombination};

const char *const spoor_figure_titles[SPOOR_NUM_FIGURES] = {
    [SPOOR_FIGURE_GENOME] = "Scores along the genome",
    [SPOOR_FIGURE_SIGNALS] = "Statistics along the genome",
    [SPOOR_FIGURE_REGION] = "Score, genes and statistics",
    [SPOOR_FIGURE_VARIANTS] = "Likely causes over the genes",
    [SPOOR_FIGURE_POPULATIONS] = "Every population's tracks",
    [SPOOR_FIGURE_HAPLOTYPES] = "Haplotypes",
    [SPOOR_FIGURE_TREE] = "Genealogy",
    [SPOOR_FIGURE_HISTORY] = "Population history of the null",
    [SPOOR_FIGURE_FIT] = "The data against the neutral simulations",
    [SPOOR_FIGURE_QQ] = "QQ plot of the peaks",
    [SPOOR_FIGURE_CONTROL] = "False calls in neutral genomes",
    [SPOOR_FIGURE_POWER] = "Power against simulated selection",
    [SPOOR_FIGURE_RECOMBINATION] = "Diversity against recombination",
};
