/* Help, generated from the tables of commands and options, for a terminal or as a man page. */
#pragma once

#include <stdio.h>

#include "cli/commands.h"

void spoor_help_overview(FILE *out);
void spoor_help_command(const spoor_entry *entry, FILE *out);

/* The whole manual, in troff. */
void spoor_help_manual(FILE *out);
