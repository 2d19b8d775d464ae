/* Trees as Newick text. */
#pragma once

#include "base/text.h"
#include "model/local_tree.h"

typedef struct {
    const char *const *labels; /* By tip; NULL to number the tips. */
    int first_number;
    double unit; /* Of branch lengths, in generations. */
} spoor_newick_style;

/* Add a tree, from "(" to ";". Several roots hang from one more, without lengths. Check
 * text->failed. */
void spoor_newick_print(const spoor_local_tree *tree, spoor_newick_style style, spoor_text *text);

/* Add a name, in quotes if it needs them. */
void spoor_newick_print_label(const char *label, spoor_text *text);
