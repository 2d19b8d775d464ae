/* Completing a genealogy that another simulator began. Both take and leave finished trees, whose
 * coordinates are positions on the scenario's map. */
#pragma once

#include "base/random.h"
#include "model/trees.h"
#include "sim/scenario.h"

/* Wherever a tree has several roots, carry them back by the neutral coalescent until one is left.
 * Each starts from its node's time, in the deme that its `population` numbers. Edges must end on
 * whole numbers, and every root must have a sample below it, as after simplifying. */
int spoor_recapitate(const spoor_scenario *scenario, spoor_random *random, spoor_trees *trees,
                     spoor_error *error);

/* Add neutral mutations at the scenario's rate, on whole positions that have no site yet. */
int spoor_mutate(const spoor_scenario *scenario, spoor_random *random, spoor_trees *trees,
                 spoor_error *error);
