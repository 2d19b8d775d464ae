/* Z-scores within bins of allele frequency. */
#pragma once

#include "model/method.h"

/* Fill the z column of `rows` from its raw and frequency columns. */
int spoor_standardise(const spoor_standardisation *rule, spoor_table *rows, spoor_error *error);
