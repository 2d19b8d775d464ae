/* Square matrices whose rows say what share of each deme's lineages lies in every deme. */
#pragma once

#include "model/demography.h"

/* In every row, pass the given proportions of one deme's share on to others. */
void spoor_divert_shares(double *shares, size_t num_demes, size_t deme,
                         const spoor_ancestor *sources, size_t num_sources);
