/* What a shell offers for the word being typed, from the tables of commands and options. */
#pragma once

#include <stdio.h>

#include "model/option.h"

/* `words` follow the program's name, and the last is the unfinished one. Prints a line for each
 * candidate, with a tab before its description; none where a file is wanted. */
void spoor_complete(spoor_strings words, FILE *out);
