/* Examples as rows of features, with the truth about each: simulated here, or from users' files. */
#pragma once

#include "infer/training/examples.h"
#include "infer/training/layout.h"
#include "learn/classify/classifier.h"

typedef enum {
    SPOOR_TRUTH_S,
    SPOOR_TRUTH_ONSET_TIME,
    SPOOR_TRUTH_INITIAL_FREQUENCY,
    SPOOR_TRUTH_END_TIME,
    SPOOR_TRUTH_FINAL_FREQUENCY,
    SPOOR_TRUTH_ORIGINS,
    SPOOR_TRUTH_CONTIG, /* The number of the real contig that lent its mask and map, and where. */
    SPOOR_TRUTH_START,
    SPOOR_TRUTH_SITE,
    SPOOR_NUM_TRUTHS
} spoor_truth;

extern const char *const spoor_truth_names[SPOOR_NUM_TRUTHS];

typedef struct {
    spoor_class class;
    double values[SPOOR_NUM_TRUTHS]; /* NaN where they do not apply or are not known. */
} spoor_truths;

spoor_truths spoor_truths_of(const spoor_example *example, const spoor_outcome *outcome);
void spoor_truths_carry(spoor_truths *truths, spoor_parcel *parcel);

/* Start from {0}. */
typedef struct {
    spoor_matrix rows; /* Features, and then any novelty statistics. */
    spoor_truths *truths;
    spoor_names features; /* The name of each. */
    size_t row_capacity, truth_capacity;
} spoor_training_set;

/* Add the examples of a loop that has no task. Example i is of class i modulo their number. */
int spoor_training_set_simulate(spoor_training_set *set, const spoor_layout *layout,
                                const spoor_design *design, const spoor_class *classes,
                                size_t num_classes, spoor_replicates loop, spoor_error *error);

/* Files of examples, each as CLASS=FILE. A table may have a column `class` instead. */
typedef struct {
    spoor_strings simulations, tables;
} spoor_example_files;

extern const spoor_option spoor_example_file_options[];

static inline bool spoor_example_files_given(const spoor_example_files *files)
{
    return files->simulations.count + files->tables.count > 0;
}

/* What the first example of some simulations is like. */
int spoor_simulations_peek(const spoor_example_files *files, const spoor_input_settings *input,
                           spoor_study *study_out, int64_t *length_out, spoor_error *error);

/* Add the examples of the files. Simulations need a `layout`. Tables give the features that the
 * set names or, if it names none, all their numbers; they have no novelty statistics. */
int spoor_training_set_read(spoor_training_set *set, const spoor_example_files *files,
                            const spoor_input_settings *input, const spoor_layout *layout,
                            spoor_error *error);

/* A row for each example: its class, its truths, and its features channel by channel. */
int spoor_training_set_write(const spoor_training_set *set, size_t num_channels, const char *path,
                             spoor_error *error);

/* Room for more rows, which are then counted in. False if memory ran out. */
bool spoor_training_set_grow(spoor_training_set *set, size_t count);

void spoor_training_set_free(spoor_training_set *set);

/* Add a column for each feature, channel by channel, and fill such cells from a row. */
bool spoor_features_add_columns(const spoor_names *features, size_t num_channels,
                                spoor_table *table);
void spoor_features_fill_cells(const float *row, spoor_shape shape, spoor_cell *cells);
