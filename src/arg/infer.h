/* Inferring the dated genealogy of a contig's phased haplotypes, all panels together:
 *
 *     spoor_arg_request request = {.settings = &settings, .seed = seed};
 *     status = spoor_arg_infer(&contig, &request, 0, &trees, error);
 *
 * model/local_tree.h then gives the tree at a position. Calls may run side by side. */
#pragma once

#include "arg/structure.h"
#include "arg/variants.h"
#include "base/log.h"
#include "base/steps.h"
#include "model/biology.h"
#include "model/trees.h"

/* More than these are refused. */
#define SPOOR_ARG_MOST_HAPLOTYPES 1000000
#define SPOOR_ARG_MOST_DRAWS 10000

typedef struct {
    double genotype, phase, polarity;
} spoor_error_rates;

extern const spoor_option spoor_error_rate_options[];

typedef struct {
    spoor_biology_settings biology; /* With neither `ne` nor `demes`, sizes are estimated. */
    spoor_error_rates errors;
    int64_t rounds;
} spoor_arg_settings;

/* spoor_options_reset gives the defaults. */
extern const spoor_option spoor_arg_options[];

int spoor_arg_check(const spoor_arg_settings *settings, spoor_error *error);

/* SPOOR_ERR_UNSUITED, saying why, unless the contig has enough phased haplotypes. */
int spoor_arg_admit(const spoor_contig *contig, spoor_error *error);

typedef struct {
    const spoor_arg_settings *settings;
    uint64_t seed;
    const spoor_demography *history; /* If not NULL, it overrides the settings. */
    const double *ages;              /* Of the haplotypes, in generations; NULL for all 0. */
    /* A SNP whose carriers are to form a clade in every tree that is made; 0 for none. */
    int64_t focal_position;
    const spoor_log *log;
    /* If not NULL, each chunk of each draw is a step, and a shard builds no genealogy. */
    const spoor_steps *steps;
    size_t first_step; /* Counts the steps of earlier contigs. */
    size_t num_draws;  /* To show a visitor; 0 for the best estimate. */
    /* If not NULL, sizes that are not given are read from this genealogy. */
    const spoor_trees *sizes_from;
    /* Keep lineages apart by deme, if the settings have several and they include the panels. */
    bool by_deme;
} spoor_arg_request;

/* Fill `trees_out`, which is {0} or has been used before, with the best estimate if `draw` is 0,
 * and otherwise with the draw of that number. The samples are nodes 0, 1 and so on. Free it even on
 * failure. */
int spoor_arg_infer(const spoor_contig *contig, const spoor_arg_request *request, size_t draw,
                    spoor_trees *trees_out, spoor_error *error);

/* Genealogies are shown one at a time, in order. Draws count from 1, and a best estimate is 0. */
typedef int spoor_arg_visitor(void *context, size_t draw, const spoor_trees *trees,
                              spoor_error *error);

/* Show the contig's own genealogies or, if it has none, those that the request asks for. */
int spoor_arg_visit(const spoor_contig *contig, const spoor_arg_request *request,
                    spoor_arg_visitor *visit, void *context, spoor_error *error);

/* Inference in two steps, between which the sizes can be seen. */
typedef struct {
    spoor_arg_request request;
    spoor_variants variants;
    spoor_levels levels;
    spoor_structure structure;
} spoor_arg_model;

/* Borrows `contig` and what the request points to. Free the model even on failure. */
int spoor_arg_prepare(spoor_arg_model *model, const spoor_contig *contig,
                      const spoor_arg_request *request, spoor_error *error);

int spoor_arg_each(const spoor_arg_model *model, spoor_arg_visitor *visit, void *context,
                   spoor_error *error);

size_t spoor_arg_count_steps(const spoor_arg_model *model);

void spoor_arg_model_free(spoor_arg_model *model);
