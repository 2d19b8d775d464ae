/* Text files as people save them: plain or compressed, any line ends, a byte-order mark, and
 * fields parted by tabs, commas, semicolons or spaces. Every small text format reads through
 * this, and its errors name the file and line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "io/stream.h"

typedef struct {
    const char *path;
    size_t number; /* Of the current line, from 1. */
    char *line;    /* Without its end. May be changed in place. */
    size_t length;
    char **fields; /* After a split. */
    size_t num_fields;
    int status; /* Why reading stopped; SPOOR_OK at the end of the file. */

    spoor_stream own_stream;
    spoor_stream *borrowed_stream;
    size_t field_capacity;
} spoor_lines;

/* "-" is standard input. Borrows `path`. Close it even if this fails. */
int spoor_lines_open(spoor_lines *lines, const char *path, spoor_error *error);

/* Read on from a stream that is open already, and stays so. */
spoor_lines spoor_lines_of(spoor_stream *stream);

/* Move to the next line. False at the end or on failure: see `status`. */
bool spoor_lines_next(spoor_lines *lines, spoor_error *error);

/* Move to the next line that has fields and is no "#" comment, and split it. */
bool spoor_lines_next_row(spoor_lines *lines, spoor_error *error);

/* Cut the current line into fields, without quotes, padding, the guards of io/field.h or empty
 * fields at the end. */
int spoor_lines_split(spoor_lines *lines, spoor_error *error);

/* Fail with "PATH:LINE: message", as bad data. */
int spoor_lines_fail(const spoor_lines *lines, spoor_error *error, const char *format, ...)
    SPOOR_PRINTF(3);

/* A field as a number; the error calls it `what`. */
int spoor_lines_integer(const spoor_lines *lines, size_t field, const char *what,
                        int64_t *value_out, spoor_error *error);
int spoor_lines_real(const spoor_lines *lines, size_t field, const char *what, double *value_out,
                     spoor_error *error);

/* A field as a position in bp. */
int spoor_lines_position(const spoor_lines *lines, size_t field, int64_t *position_out,
                         spoor_error *error);

/* True if no field is a number, as in a title or a header. */
bool spoor_lines_is_heading(const spoor_lines *lines);

/* The letters and digits of a column's name in lower case, cut to fit: "Map(cM)" is "mapcm". */
void spoor_lines_keyword(const char *name, char *word_out, size_t size);

/* Whether that keyword is among `keywords`, each with a space on both sides: " chr chrom ". */
bool spoor_lines_is_called(const char *name, const char *keywords);

#define SPOOR_CONTIG_KEYWORDS " chr chrom chromosome contig "

/* The first field that is called one of `keywords`, or `num_fields`. */
size_t spoor_lines_find(const spoor_lines *lines, const char *keywords);

void spoor_lines_close(spoor_lines *lines);
