/* D(k), the chance that a SNP with k copies among all the file's samples passes the site filter. */
#pragma once

#include "model/reads/site_sample.h"

/* Fill size + 1 chances for the depths of one class of the sample, which is of all the file's
 * samples. Those of individuals are simulated. False if memory ran out. */
bool spoor_discovery_chances(const spoor_data *data, const spoor_site_sample *sample, size_t class,
                             double *chances_out);
