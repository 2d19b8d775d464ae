/* When each sample lived, and in which replicate of an experiment. */
#pragma once

#include "base/error.h"
#include "base/names.h"

typedef struct {
    double date; /* In the table's unit, growing towards the present. NaN if it gives none. */
    uint32_t replicate;
    size_t line;
} spoor_date_row;

typedef struct {
    const char *path;
    const char *unit; /* "generations", "years", "days" and so on; NULL for an age in either. */
    bool counts_back; /* The table gives ages, so `date` is minus its number. */
    spoor_names samples, replicates;
    spoor_date_row *rows; /* By sample. */
    size_t capacity;
} spoor_dates;

#define SPOOR_DATES_HELP                                                                         \
    "Table of sample and date, whose header says which way time runs: generation, year, day or " \
    "date (2021-03-15) forwards; generations_ago or years_bp backwards"
#define SPOOR_GENERATION_TIME_HELP \
    "The length of a generation in the unit of --dates, such as years"

/* The length of a generation in the table's unit. `given` is NaN unless the user gave it. */
int spoor_dates_generation(const spoor_dates *dates, double given, double *length_out,
                           spoor_error *error);

/* A row's number for a sample, or an error that names the sample if it has no date. */
int spoor_dates_find(const spoor_dates *dates, const char *sample, size_t *row_out,
                     spoor_error *error);
