/* Making replicates in parallel and writing them in order, in memory that does not grow with their
 * number. */
#pragma once

#include "base/log.h"
#include "base/steps.h"
#include "io/output.h"
#include "model/prior.h"
#include "model/table.h"
#include "sim/simulator.h"

typedef enum {
    SPOOR_SIM_VCF,
    SPOOR_SIM_BCF,
    SPOOR_SIM_MS,
    SPOOR_SIM_TREES,
} spoor_sim_format;

/* The files of a run. Those that are not wanted stay zeroed. */
enum {
    SPOOR_SIM_DATA,
    SPOOR_SIM_OUTCOMES,
    SPOOR_SIM_TRAJECTORIES,
    SPOOR_SIM_NUM_FILES
};

/* One worker's. */
typedef struct {
    int worker;
    spoor_simulator *simulator;
    spoor_random random;                   /* The replicate's own stream. */
    spoor_text texts[SPOOR_SIM_NUM_FILES]; /* Bound for the files. */
    spoor_contig contig;
    size_t printed; /* Of the contig's sites, or of its blocks of haplotypes. */
    size_t number;  /* Of the replicate, from 0. */
} spoor_workbench;

/* Add to the bench's texts, and leave a contig there if its genotypes are to follow. */
typedef int spoor_replicate_maker(const void *context, spoor_workbench *bench, spoor_error *error);

typedef struct {
    size_t count;
    uint64_t seed;
    const spoor_scenario *typical; /* To judge how many replicates to make at a time. */
    spoor_sim_format format;
    spoor_output files[SPOOR_SIM_NUM_FILES];
    spoor_replicate_maker *make;
    const void *context;
    const spoor_log *log;
    const spoor_steps *steps; /* If not NULL, `make` finds the bench empty. */
} spoor_replicates;

/* If `status` is SPOOR_OK, make them all. In any case close the files, which stay only if all went
 * well. */
int spoor_replicates_run(spoor_replicates *replicates, int status, spoor_error *error);

/* Add the genotypes of the bench's contig to its text now, and not in pieces later. */
void spoor_workbench_print_all(spoor_workbench *bench, spoor_sim_format format);

/* Write out a text and empty it. */
int spoor_replicates_flush(spoor_output *file, spoor_text *text, spoor_error *error);

/* The columns of the table of outcomes. Drawn values come after them. */
extern const spoor_column spoor_outcome_columns[];

/* Add a replicate's row to the bench, and before the first the header. */
void spoor_workbench_add_outcome(spoor_workbench *bench, const char *name, size_t num_sites,
                                 const spoor_outcome *outcome, const spoor_drawn_value *drawn,
                                 size_t num_drawn);

/* Add a space and a word of a command, without any character that would break the line. */
void spoor_print_word(const char *word, spoor_text *text);

/* Write a history as a demes file. */
int spoor_save_demes(const spoor_demography *demography, const char *path, spoor_error *error);
