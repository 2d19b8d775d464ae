/* The table of commands, and the one view of a command or method that help and parsing use. */
#pragma once

#include "cli/command.h"
#include "model/method.h"

typedef struct {
    const char *heading; /* In the list of commands. */
    spoor_command command;
    const spoor_method *method; /* If this is a method's subcommand. */
} spoor_entry;

extern const spoor_option spoor_common_options[];

/* False past the last. */
bool spoor_entry_at(size_t index, spoor_entry *entry_out);

/* The command that the first of one or more words name. Returns the number of words in its name, or
 * 0 with `error` filled. */
size_t spoor_entry_find(const char *const *words, size_t num_words, spoor_entry *entry_out,
                        spoor_error *error);
