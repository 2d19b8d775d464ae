/* Which samples there are, and which population each belongs to. */
#pragma once

#include "base/error.h"
#include "base/names.h"
#include "model/option.h"

/* Start from {0}. */
typedef struct {
    spoor_names names;
    bool nameless;     /* The names are just numbers from 1. */
    bool in_order;     /* The names were made up, so a table may just follow their order. */
    bool by_file;      /* The populations are joined files, and need no --pop to be used. */
    bool ignores_some; /* Those of SPOOR_IGNORED_POPULATION are read only if --pops lists them. */
    spoor_names populations;
    int32_t *population_of; /* For the first `num_assigned` samples; -1 for none. */
    size_t num_assigned, capacity;
    uint32_t *pool_sizes; /* Haplotypes, by sample; NULL unless they are pools. */
} spoor_sample_list;

/* EIGENSTRAT's mark for a sample to leave out. */
#define SPOOR_IGNORED_POPULATION "Ignore"

/* False if memory ran out. */
bool spoor_sample_list_assign(spoor_sample_list *list, size_t sample, const char *population);

static inline int32_t spoor_population_of(const spoor_sample_list *list, size_t sample)
{
    return sample < list->num_assigned ? list->population_of[sample] : -1;
}

void spoor_sample_list_free(spoor_sample_list *list);

/* Pools that have no names are called pool1, pool2 and so on. The number in such a name, or -1. */
int64_t spoor_pool_number(const char *name);

/* How to find the populations in a table with several columns. */
typedef struct {
    const spoor_names *wanted; /* A column that has all of these is preferred. */
    const char *column;        /* Its name or number; NULL to choose. */
    const char *headings;      /* Keywords to prefer, if not those for populations. */
} spoor_population_query;

/* Add the rows of a population file to `table`. The samples of `data` tell which column names
 * the samples. A file of names alone is one population, called after the file. */
int spoor_populations_read(const char *path, const spoor_sample_list *data,
                           spoor_population_query query, spoor_sample_list *table,
                           spoor_error *error);
