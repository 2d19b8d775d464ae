#include "support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "io/table_file.h"

static spoor_table **tables;
static size_t num_tables, table_capacity;

static test_outcome run(const char *format, va_list arguments)
{
    char *command = NULL;
    assert_true(vasprintf(&command, format, arguments) >= 0);
    const char *script = test_format(
        "PATH=$(dirname \"$(realpath \"${SPOOR:-build/spoor}\")\"):$PATH; DATA=$(realpath '%s');"
        "cd '%s' && { %s\n} >.out 2>.err </dev/null",
        test_data(""), test_scratch(""), command);
    free(command);
    const int status = system(script);
    return (test_outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                          test_read(test_scratch(".out")), test_read(test_scratch(".err"))};
}

test_outcome test_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const test_outcome outcome = run(format, arguments);
    va_end(arguments);
    return outcome;
}

const spoor_table *test_table(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const test_outcome outcome = run(format, arguments);
    va_end(arguments);
    if (outcome.status != 0) {
        fail_msg("exit status %d: %s", outcome.status, outcome.err);
    }
    return test_read_table(test_scratch(".out"));
}

const spoor_table *test_read_table(const char *path)
{
    spoor_error error;
    assert_true(SPOOR_RESERVE(tables, table_capacity, num_tables + 1));
    assert_ok(spoor_table_read(path, NULL, &tables[num_tables], &error));
    return tables[num_tables++];
}

static size_t locate(const spoor_table *table, size_t row, const char *column)
{
    const int index = spoor_table_find(table, column);
    if (index < 0 || row >= table->num_rows) {
        fail_msg("the table has no row %zu of column %s", row, column);
    }
    return (size_t) index;
}

double test_number(const spoor_table *table, size_t row, const char *column)
{
    return spoor_table_number(table, row, locate(table, row, column));
}

const char *test_text(const spoor_table *table, size_t row, const char *column)
{
    const char *text = spoor_table_text(table, row, locate(table, row, column));
    return text != NULL ? text : "NA";
}

double test_mean(const spoor_table *table, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < table->num_rows; row++) {
        sum += test_number(table, row, column);
    }
    return sum / (double) table->num_rows;
}

void test_assert_refused(test_outcome outcome, int exit_status, const char *part, const char *file,
                         int line)
{
    test_assert_contains(outcome.err, part, file, line);
    if (outcome.status != exit_status || strstr(outcome.err, "Sanitizer") != NULL) {
        print_error("exit status %d, not %d:\n%s\n", outcome.status, exit_status, outcome.err);
        _fail(file, line);
    }
}
