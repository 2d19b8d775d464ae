/* The files that a command line names. */
#pragma once

#include "model/option.h"

typedef struct {
    const char *path;
    const spoor_option *option; /* NULL for an operand. */
} spoor_named_path;

/* Start from {0}. Any text that an option takes may name a file to read. */
typedef struct {
    spoor_named_path *items;
    size_t count, capacity;
    spoor_arena arena;
} spoor_named_paths;

/* The operands, then the options in the order of their sets. */
int spoor_paths_list(const spoor_option_set *sets, size_t num_sets, spoor_strings operands,
                     spoor_named_paths *paths, spoor_error *error);

static inline bool spoor_path_is_written(spoor_named_path named)
{
    return named.option != NULL && named.option->type == SPOOR_OPTION_OUTPUT;
}

void spoor_named_paths_free(spoor_named_paths *paths);

/* A value such as CEU in `--pop CEU -o CEU` is no path. */
bool spoor_is_plain_word(spoor_named_path named);

/* An error if some output would replace an input or another output. */
int spoor_paths_check(const spoor_named_paths *paths, spoor_error *error);
