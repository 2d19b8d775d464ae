/* Every parser behind one call, for the fuzzer and for the test that replays its samples. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* The genotypes that commands are run on. Link tests/data/tiny.vcf into the working directory. */
#define TEST_FIXED_INPUT "tiny.vcf"

typedef struct test_parser {
    const char *name;
    /* Form feeds part a sample among these files. The first is the one that is opened. */
    const char *files[3];
    int (*parse)(const struct test_parser *parser, spoor_error *error);
    const char *options[3][2]; /* Input options, and their values. */
    const void *detail;
    bool keeps_indels;
} test_parser;

/* The parser of a sample named PARSER or PARSER.WHAT; NULL if there is none. */
const test_parser *test_parser_for(const char *sample_name);

/* Write the files into the working directory, and parse them. */
int test_parse(const test_parser *parser, const char *bytes, size_t size, spoor_error *error);
