/* A number for each base, as fixedStep wiggle. */
#pragma once

#include <stdint.h>

#include "store/output.h"

/* Start from {0}, and open `output`. */
typedef struct {
    spoor_output output;
    spoor_text contig, text;
    int64_t next; /* The position that needs no header. */
} spoor_wiggle;

/* For the values that follow. */
void spoor_wiggle_set_contig(spoor_wiggle *self, const char *contig);

/* It is rounded to three decimals. */
void spoor_wiggle_add(spoor_wiggle *self, int64_t position, double value);

/* As spoor_output_close. */
int spoor_wiggle_close(spoor_wiggle *self, int status, spoor_error *error);
