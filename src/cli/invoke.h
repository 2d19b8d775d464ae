/* Running one subcommand on its arguments. */
#pragma once

#include "cli/commands.h"

/* What a method that has signals takes beside its own options. */
extern const spoor_option spoor_calibration_options[];

bool spoor_is_help(const char *word);

int spoor_invoke(const spoor_entry *entry, spoor_strings arguments, spoor_invocation *invocation,
                 spoor_error *error);
