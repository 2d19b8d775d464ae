/* Making replicates in parallel and writing them in order, in memory that does not grow with their
 * number. */
#pragma once

#include "model/table.h"
#include "run/replicates.h"
#include "store/output.h"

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
    SPOOR_SIM_MUTATIONS,
    SPOOR_SIM_TRAIT,
    SPOOR_SIM_TRACTS,
    SPOOR_SIM_NUM_FILES
};

/* Add to the texts, one for each file, and leave a contig if its genotypes are to follow. */
typedef int spoor_replicate_maker(const void *context, spoor_simulation *simulation,
                                  spoor_text *texts, spoor_error *error);

/* Write the data of a replicate that has a file to itself. */
typedef int spoor_replicate_saver(const void *context, size_t number, const spoor_text *data,
                                  spoor_error *error);

typedef struct {
    size_t count;
    uint64_t seed;
    const spoor_scenario *typical; /* To judge how many replicates to make at a time. */
    bool are_slow;                 /* They are then made one at a time. */
    spoor_sim_format format;
    spoor_output files[SPOOR_SIM_NUM_FILES];
    spoor_replicate_maker *make;
    spoor_replicate_saver *save; /* NULL if the data go to `files`. */
    const void *context;
    const spoor_log *log;
    const spoor_steps *steps; /* Of a shard or `merge`; or NULL. */
} spoor_sim_output;

/* If `status` is SPOOR_OK, make them all. In any case close the files, which stay only if all went
 * well. */
int spoor_sim_output_run(spoor_sim_output *output, int status, spoor_error *error);

/* Add a replicate's rows for one of the files, and before the first replicate's the header. */
void spoor_print_replicate_rows(const spoor_simulation *simulation, const spoor_table *table,
                                spoor_text *text);

/* Write out a text and empty it. */
int spoor_sim_output_flush(spoor_output *file, spoor_text *text, spoor_error *error);

/* Add a space and a word of a command, without any character that would break the line. */
void spoor_print_word(const char *word, spoor_text *text);
