/* Running the real command, and reading its tables. */
#pragma once

#include "model/table.h"
#include "support/test.h"

/* htslib 1.16 leaks its handle of a file that fails to close. */
#define LEAKING "export ASAN_OPTIONS=detect_leaks=0; "

typedef struct {
    int status;
    const char *out;
    const char *err;
} test_outcome;

/* Run a shell command in the scratch directory, in which `spoor` is the command under test and
 * $DATA is tests/data. */
test_outcome test_shell(const char *format, ...) SPOOR_PRINTF(1);

/* The same for a command that must succeed and print a table. */
const spoor_table *test_table(const char *format, ...) SPOOR_PRINTF(1);

/* A TSV file with a header. */
const spoor_table *test_read_table(const char *path);

/* A cell, by the name of a column that must exist. */
double test_number(const spoor_table *table, size_t row, const char *column);
const char *test_text(const spoor_table *table, size_t row, const char *column);

double test_mean(const spoor_table *table, const char *column);

/* The command ended with this exit status, and its messages hold `part`. */
#define assert_refused(outcome, exit_status, part) \
    test_assert_refused((outcome), (exit_status), (part), __FILE__, __LINE__)

void test_assert_refused(test_outcome outcome, int exit_status, const char *part, const char *file,
                         int line);
