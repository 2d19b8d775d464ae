/* The past of an allele in one deme, drawn backwards from a known frequency at a known time. */
#pragma once

#include "sim/scenario.h"
#include "sim/timeline.h"

/* Fill `knots` with the frequency at a series of moments, from `time` back to the allele's origin,
 * and among them every start of a row of `neutral`. It was favoured from the selection's initial
 * frequency on, and drifted until then. False if memory ran out. */
bool spoor_allele_past(const spoor_timeline *neutral, const spoor_selection *selection, double time,
                       double frequency, spoor_random *random, spoor_trajectory *knots,
                       double *onset_out);
