/* cmocka, assertions on errors and numbers, and the files that tests read and write. Strings and
 * tables returned by the support code live until the test program ends. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/memory.h"

/* Fail with the message in `error`, a spoor_error in scope, unless the call succeeds. */
#define assert_ok(call) test_assert_ok((call), &error, __FILE__, __LINE__)

/* |actual - expected| <= relative * |expected| + absolute. NaN matches only NaN. */
#define assert_close(actual, expected, relative, absolute) \
    test_assert_close((actual), (expected), (relative), (absolute), #actual, __FILE__, __LINE__)

#define assert_contains(text, part) test_assert_contains((text), (part), __FILE__, __LINE__)

void test_assert_ok(int status, const spoor_error *error, const char *file, int line);
void test_assert_close(double actual, double expected, double relative, double absolute,
                       const char *expression, const char *file, int line);
void test_assert_contains(const char *text, const char *part, const char *file, int line);

spoor_arena *test_arena(void);
const char *test_format(const char *format, ...) SPOOR_PRINTF(1);

/* The path of a file in tests/data. */
const char *test_data(const char *name);

/* The path of a file in ../shared, such as "real/lct/ceu.2mb.vcf.gz". Skips the test without. */
const char *test_shared(const char *name);

/* A path in a directory that is removed when the program ends. */
const char *test_scratch(const char *name);

/* Write a scratch file and return its path. */
const char *test_write(const char *name, const char *content);

/* The whole of a plain or compressed file. */
const char *test_read(const char *path);

bool test_exists(const char *path);
