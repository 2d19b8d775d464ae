/* Innan and Stephan's (2003) test: is diversity low in cold regions through hitchhiking, or through
 * background selection? */
#pragma once

#include "model/findings.h"

typedef struct {
    double rate, diversity;
} spoor_diversity_block;

/* The blocks are in order along the genome. The row has no reading if diversity falls too little
 * for the two to differ. False if memory ran out. */
bool spoor_test_linked_selection(const spoor_diversity_block *blocks, size_t count,
                                 spoor_linked_selection_row *row_out);
