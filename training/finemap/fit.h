/* Fitting the two networks of fine-mapping. */
#pragma once

#include "examples.h"

/* Each reports its loss on the first fiftieth of the examples, which it does not learn from. */
int choice_fit(const sweep_example *examples, size_t count, size_t epochs,
               spoor_cause_network *network_out, spoor_error *error);
int strength_fit(const sweep_example *examples, size_t count, size_t epochs,
                 spoor_cause_network *network_out, spoor_error *error);
