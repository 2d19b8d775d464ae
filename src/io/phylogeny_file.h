/* Trees of species in Newick, and neutral models in PHAST's .mod format. Free a phylogeny even if
 * reading it fails. */
#pragma once

#include "base/text.h"
#include "model/phylogeny.h"

/* `path` and `line`, that of the text's start, are for errors. */
int spoor_newick_parse(const char *text, const char *path, size_t line, spoor_phylogeny *tree_out,
                       spoor_error *error);
int spoor_newick_read(const char *path, spoor_phylogeny *tree_out, spoor_error *error);

int spoor_mod_read(const char *path, spoor_phylogeny *model_out, spoor_error *error);
int spoor_mod_write(const spoor_phylogeny *model, double log_likelihood, const char *path,
                    spoor_error *error);
