/* Histories as demes files: YAML or JSON, version 1.0 of the specification. */
#pragma once

#include "base/text.h"
#include "model/demography.h"

/* Check a file, or its text, against the specification, and resolve it with times in generations.
 * On success the caller frees *demography_out. `name` stands for the text in messages. */
int spoor_demes_read(const char *path, spoor_demography *demography_out, spoor_error *error);
int spoor_demes_parse(const char *yaml, const char *name, spoor_demography *demography_out,
                      spoor_error *error);

/* Add the history to `text` as a demes file in generations. Check text->failed. */
void spoor_demes_print(const spoor_demography *demography, spoor_text *text);
int spoor_demes_write(const spoor_demography *demography, const char *path, spoor_error *error);
