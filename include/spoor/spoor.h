/* libspoor: find natural selection in population-genomic data.
 *
 * A job runs one command on some input and gives tables. It takes the options of the command, so
 * `spoor scan --help` documents the job "scan". docs/library.md has more.
 *
 * Every function that can fail returns SPOOR_OK or fills `error` and returns its status. The
 * library prints nothing and never exits. Separate jobs may run in separate threads.
 *
 * Numbers are read and written with a decimal point, whatever the locale. While a call is under
 * way, htslib's messages and GSL's error handler are off in the whole process; they are then put
 * back. */
#ifndef SPOOR_H
#define SPOOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPOOR_API __attribute__((visibility("default")))

enum {
    SPOOR_OK = 0,
    SPOOR_ERR_DATA,      /* The input is malformed or inconsistent. */
    SPOOR_ERR_UNSUITED,  /* The input is sound but lacks something that the method needs. */
    SPOOR_ERR_USAGE,     /* An option is unknown, out of range or at odds with another. */
    SPOOR_ERR_IO,        /* A file could not be opened, read or written. */
    SPOOR_ERR_NO_MEMORY, /* Memory ran out. */
    SPOOR_ERR_CANCELLED, /* By spoor_job_cancel. */
};

typedef struct {
    int status;
    char message[1024]; /* Where, what was found, and the remedy. */
} spoor_error;

typedef struct spoor_job spoor_job;
typedef struct spoor_table spoor_table;

SPOOR_API const char *spoor_version(void);

/* Every command, such as "scan" or "arg infer"; NULL past the last. */
SPOOR_API const char *spoor_command_name(size_t index);

/* Describe every command, as a table of texts that the caller owns. `part` is one of:
 * - "commands": command, product, usage, summary, description. The product is a table, a directory,
 *   a figure, text, another file, or any of those.
 * - "options": command, option, type, value, default, choices, help. The type is as in
 *   spoor_option_info, but an output that is a table or a figure is called so.
 * - "columns": command, column, help, for the main tables. */
SPOOR_API int spoor_describe(const char *part, spoor_table **table_out, spoor_error *error);

/* Make a job for the named command. On success the caller owns *job_out. */
SPOOR_API int spoor_job_create(const char *command, spoor_job **job_out, spoor_error *error);

/* Its texts last as long as the library. */
typedef struct {
    const char *name;
    const char *type;     /* flag, integer, real, text, list, choice, file or output. */
    const char *fallback; /* The default as it would be typed, or NULL. */
    const char *help;
    const char *const *choices; /* Of a choice; ends with NULL. */
} spoor_option_info;

/* Describe one of the job's options and return 1, or return 0 past the last. */
SPOOR_API int spoor_job_option(const spoor_job *job, size_t index, spoor_option_info *info_out);

/* Set an option by its long name, without the dashes. A flag takes a NULL value. Copies `value`. */
SPOOR_API int spoor_job_set(spoor_job *job, const char *option, const char *value,
                            spoor_error *error);

/* Add an input file, or "-" for standard input. Copies `path`. */
SPOOR_API int spoor_job_add_input(spoor_job *job, const char *path, spoor_error *error);

/* The SNPs of one contig. Zero it, and fill what you have. */
typedef struct {
    const char *contig;
    int64_t length; /* 0 if unknown. */
    size_t num_sites, num_samples;
    int ploidy;
    int phased;               /* 1 if each copy is a haplotype. */
    const int64_t *positions; /* From 1, in order. */
    /* By site, then sample, then copy: 0 for REF, 1 to 3 for an ALT, and below 0 for missing. If 0
     * is ancestral, set the option "ancestral" to "ref". */
    const int8_t *genotypes;
    /* The rest are optional. */
    const char *alleles;            /* Four bytes a site: REF, the ALT bases, and then zeros. */
    const char *const *samples;     /* Their names. */
    const char *const *populations; /* By sample, for the options "pop" and "vs". */
} spoor_arrays;

/* Add a contig in place of a file. Borrows what `arrays` points to, until the job has run. */
SPOOR_API int spoor_job_add_arrays(spoor_job *job, const spoor_arrays *arrays, spoor_error *error);

/* Keep the table that an option such as "summary" would write, under that name. */
SPOOR_API int spoor_job_keep(spoor_job *job, const char *option, spoor_error *error);

/* Hear what the command would print beside its table: which records were dropped, why scores are
 * NA, and so on. Messages come one at a time, from any of the job's threads. */
typedef void spoor_listener(void *context, const char *message);
SPOOR_API void spoor_job_listen(spoor_job *job, spoor_listener *listener, void *context);

/* Likewise for progress through each stage. `total` is 0 when it is not known. */
typedef void spoor_watcher(void *context, const char *stage, size_t done, size_t total);
SPOOR_API void spoor_job_watch(spoor_job *job, spoor_watcher *watcher, void *context);

/* Make the run that is under way, or else the next, end soon with SPOOR_ERR_CANCELLED. From any
 * thread, callback or signal handler. */
SPOOR_API void spoor_job_cancel(spoor_job *job);

/* Run the job. On success the caller owns *table_out, the command's main table, which is NULL if it
 * has none. With a NULL `table_out` that stays among the job's tables. Files are written if
 * "output" or other options name them. A large job keeps working data in $TMPDIR. */
SPOOR_API int spoor_job_run(spoor_job *job, spoor_table **table_out, spoor_error *error);

/* Run the job as the command does with `-o path`; NULL means standard output. A method's table is
 * never held whole, and working data go beside it. */
SPOOR_API int spoor_job_write(spoor_job *job, const char *path, spoor_error *error);

/* Begin spoor_job_run, with a NULL `table_out`, on a thread that takes no signals. Until it has
 * finished, only wait for the job, cancel it or free it. spoor_job_wait replaces any listener and
 * watcher. */
SPOOR_API int spoor_job_start(spoor_job *job, spoor_error *error);

/* Its texts are lent until the next call on the job. */
typedef struct {
    int finished;
    const char *notes;    /* Those since the last wait, each ending with a newline. */
    const char *progress; /* A stage and how far it has come; empty between stages. */
} spoor_news;

/* Wait until a started job finishes or `seconds` pass, and fill *news_out even on failure. Returns
 * the run's status once it has finished, and SPOOR_OK before. */
SPOOR_API int spoor_job_wait(spoor_job *job, double seconds, spoor_news *news_out,
                             spoor_error *error);

/* The tables of the last run, such as a scan's "windows", lent until the job runs again or is
 * freed. NULL past the last name, or for an unknown one. */
SPOOR_API const char *spoor_job_table_name(const spoor_job *job, size_t index);
SPOOR_API const spoor_table *spoor_job_table(const spoor_job *job, const char *name);

/* A started job is cancelled and awaited first. */
SPOOR_API void spoor_job_free(spoor_job *job);

SPOOR_API size_t spoor_table_num_rows(const spoor_table *table);
SPOOR_API size_t spoor_table_num_columns(const spoor_table *table);
SPOOR_API const char *spoor_table_column_name(const spoor_table *table, size_t column);

/* The index of the named column, or -1. */
SPOOR_API int spoor_table_find(const spoor_table *table, const char *name);

/* A cell as a number: NaN for NA or for text. */
SPOOR_API double spoor_table_number(const spoor_table *table, size_t row, size_t column);

/* A cell of a text column, lent until the table is freed: NULL for NA or for a number. */
SPOOR_API const char *spoor_table_text(const spoor_table *table, size_t row, size_t column);

typedef enum {
    SPOOR_REAL,
    SPOOR_INTEGER,
    SPOOR_TEXT
} spoor_column_type;

/* NA is NaN among reals, this among integers, and NULL among texts. */
#define SPOOR_NA_INTEGER INT64_MIN

SPOOR_API spoor_column_type spoor_table_column_type(const spoor_table *table, size_t column);

/* Copy a whole column into room for all the rows. One of another type gives NA, but integers are
 * numbers too. Texts are lent until the table is freed. */
SPOOR_API void spoor_table_numbers(const spoor_table *table, size_t column, double *numbers_out);
SPOOR_API void spoor_table_integers(const spoor_table *table, size_t column, int64_t *integers_out);
SPOOR_API void spoor_table_texts(const spoor_table *table, size_t column, const char **texts_out);

/* Write the table as TSV, whole or not at all. NULL means standard output; ".gz" compresses. */
SPOOR_API int spoor_table_write(const spoor_table *table, const char *path, spoor_error *error);

SPOOR_API void spoor_table_free(spoor_table *table);

#ifdef __cplusplus
}
#endif

#endif
