/* The fuzzer's samples. PARSER.good-WHAT is a valid file, and any other once broke its parser. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <htslib/hts_log.h>

#include "base/parallel.h"
#include "support/parsers.h"
#include "support/test.h"

enum {
    MOST_BYTES = 1 << 16,
    SHORTENED_COPIES = 40
};

static void assert_reads_or_explains(const test_parser *parser, const char *bytes, size_t size)
{
    spoor_error error = {0};
    const int status = test_parse(parser, bytes, size, &error);
    assert_int_not_equal(status, SPOOR_ERR_NO_MEMORY);
    assert_true(status == SPOOR_OK || error.message[0] != '\0');
}

static void replay(const char *directory, const char *name)
{
    const test_parser *parser = test_parser_for(name);
    FILE *file = fopen(test_format("%s/%s", directory, name), "r");
    assert_true(parser != NULL && file != NULL);
    static char bytes[MOST_BYTES];
    const size_t size = fread(bytes, 1, sizeof(bytes), file);
    fclose(file);
    if (strstr(name, ".good") == NULL) {
        assert_reads_or_explains(parser, bytes, size);
        return;
    }
    spoor_error error;
    if (test_parse(parser, bytes, size, &error) != SPOOR_OK) {
        fail_msg("%s: %s", name, error.message);
    }
    for (size_t copy = 0; copy < SHORTENED_COPIES; copy++) {
        assert_reads_or_explains(parser, bytes, size * copy / SHORTENED_COPIES);
    }
}

static void samples_are_read_or_refused_with_a_reason(void **state)
{
    (void) state;
    char *directory = realpath(test_data("fuzz"), NULL);
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, NULL, alphasort);
    assert_true(count > 2);
    const char *fixed = test_format("%s/../%s", directory, TEST_FIXED_INPUT);
    assert_int_equal(chdir(test_scratch("")), 0);
    assert_int_equal(symlink(fixed, TEST_FIXED_INPUT), 0);
    for (int index = 0; index < count; index++) {
        if (entries[index]->d_name[0] != '.') {
            replay(directory, entries[index]->d_name);
        }
        free(entries[index]);
    }
    free(entries);
    free(directory);
}

int main(void)
{
    hts_set_log_level(HTS_LOG_OFF);
    spoor_parallel_set_width(1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(samples_are_read_or_refused_with_a_reason)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
