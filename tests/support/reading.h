/* Reading input through the library, and small VCFs to read. */
#pragma once

#include "ingest/reader.h"
#include "io/trees_file.h"
#include "support/test.h"

typedef struct {
    int status;
    const char *message; /* Of the failure. */
    const char *notes;
    spoor_contig *contigs;
    size_t num_contigs;
    spoor_table *account, *inputs;
} test_reading;

/* Read everything, with all that a contig can hold. The arguments are those of a command, parted
 * by spaces, in which a word that starts with @ names a scratch file. The result holds until the
 * call after next. */
const test_reading *test_try_input(const char *format, ...) SPOOR_PRINTF(1);

/* The same, for input that must be accepted and fully accounted for. */
const test_reading *test_input(const char *format, ...) SPOOR_PRINTF(1);

/* The same, with contigs of over `heap_bytes` assembled on disk. */
const test_reading *test_input_within(size_t heap_bytes, const char *arguments);

#define assert_unreadable(arguments, part) \
    assert_contains(test_try_input("%s", arguments)->message, (part))

/* A panel's sites, as "10:01.1 20~0110": the position, ':' if the site is polarised and '~' if
 * not, and each haplotype; or "derived/called" for a count table. */
const char *test_sites(const spoor_contig *contig, size_t panel);

/* The sites of the first panel of the first contig that these arguments give. */
#define assert_sites(arguments, expected) \
    assert_string_equal(test_sites(test_input("%s", arguments)->contigs, 0), (expected))

/* As "1-10 21-30". */
const char *test_intervals(const spoor_mask *mask);

int64_t test_fate(const test_reading *result, const char *fate);

/* Fill an empty genealogy, which the caller frees. */
void test_read_trees(const char *path, spoor_trees *trees_out);

/* Write a scratch VCF. `header` is lines of metadata; in `samples` and `records`, spaces stand
 * for tabs. */
void test_write_vcf(const char *name, const char *header, const char *samples, const char *records);

/* Convert a scratch file with htslib. `mode` is "wz" for bgzipped VCF or "wb" for BCF. */
void test_convert_vcf(const char *from, const char *to, const char *mode);
