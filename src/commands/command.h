/* A command, described once, and the job that runs it for the command line or the library. */
#pragma once

#include "base/log.h"
#include "base/steps.h"
#include "model/method.h"

typedef struct {
    const char *name;        /* One word or two: "arg infer". */
    const char *summary;     /* One line, for the list of commands. */
    const char *usage;       /* What follows the name: "INPUT... -o DIR [options]". */
    const char *description; /* Paragraphs, parted by empty lines; wrapped when printed. */
    const char *example;     /* Command lines. */
    /* Groups get a heading in the help: their `help`, if they have one. Before `run`, the files
     * that options name are read, and a group of spoor_input_options is given the operands. */
    const spoor_option *options;
    size_t settings_size;
    const spoor_column *columns; /* Of its main table. */
    const char *table_option;    /* Names the file of that table, if `run` writes it itself. */
    bool writes_text;            /* Its output is no table, so the library needs a file for it. */
    /* Another program's command line: every argument but a lone --help is an operand. */
    bool foreign;
    bool divisible;  /* It works in the job's steps, and so takes --shard. */
    bool has_common; /* Some of those steps are common to all shards. */
    bool resumes;    /* It keeps those steps in its output directory even when run whole. */
    int (*run)(void *settings, const spoor_job *job, spoor_error *error);
    /* In place of `run`: add the rows of an empty table of `columns`, which is then delivered. */
    int (*fill)(const void *settings, const spoor_job *job, spoor_table *table, spoor_error *error);

    /* From the table of commands. */
    const char *heading;
    const spoor_method *method; /* If this is a method's subcommand. */
} spoor_command;

/* The tables that a job keeps for the library's caller. The main one is "table" or "regions". */
typedef struct {
    spoor_names names;
    spoor_table **tables;
} spoor_named_tables;

enum {
    SPOOR_MOST_OPTION_SETS = 5
};

struct spoor_job {
    spoor_command command;
    /* All that it takes, with headings for the help. The first set is the command's own. */
    spoor_option_set sets[SPOOR_MOST_OPTION_SETS];
    const char *headings[SPOOR_MOST_OPTION_SETS];
    size_t num_sets;
    struct spoor_method_settings *for_method;

    const char *output; /* NULL if none was named. */
    int64_t threads;    /* 0 for those of the caller. */
    uint64_t seed;
    bool quiet;
    bool help;
    const char *shard;      /* "I/N", "common" or NULL. */
    spoor_strings operands; /* The arguments that are not options. */
    const struct spoor_named_arrays *arrays;
    spoor_strings words; /* The command line, from the program's name. */

    const spoor_log *log;
    bool prints;                        /* What has no file goes to standard output. */
    spoor_named_tables *results;        /* NULL if tables are only written. */
    const struct spoor_journal *merged; /* The shards that `merge` was given. */

    /* While it runs. */
    spoor_strings essential;  /* The words that can change the results, for the record. */
    const spoor_steps *steps; /* NULL if none are kept. */

    spoor_arena arena;
};

void spoor_job_add_options(spoor_job *job, const char *heading, const spoor_option *options,
                           void *settings);

/* Takes `table`, and copies the texts that it borrows. */
int spoor_named_tables_add(spoor_named_tables *results, const char *name, spoor_table *table,
                           spoor_error *error);

/* If `status` is SPOOR_OK, tell the notes of the main table, write it to `path` or else print it,
 * and keep it, as far as the job does those things; a shard does none. Takes `table`. */
int spoor_deliver_table(const spoor_job *job, int status, spoor_table *table, const char *path,
                        spoor_error *error);
