/* Allele trajectories that the user gives: mssel's files, or a table of generations ago and a
 * frequency for each deme. The content of the format "trajectory". */
#pragma once

#include "base/names.h"
#include "model/trajectory.h"

typedef struct {
    spoor_trajectory *trajectories; /* All with the same demes. */
    size_t count, capacity;
    spoor_names columns; /* What a header calls the frequencies; may be empty. */
    bool in_ms_units;    /* Times are in 4N generations. */
} spoor_trajectory_file;
