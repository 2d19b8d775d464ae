/* The table of `sim --save-tracts`. */
#pragma once

#include "base/text.h"
#include "sim/migrants.h"
#include "sim/scenario.h"

/* Add a replicate's rows, with the individuals named as in its VCF. */
int spoor_print_true_tracts(const spoor_scenario *scenario, const spoor_migrants *migrants,
                            bool with_header, spoor_text *text, spoor_error *error);
