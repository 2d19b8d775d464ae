/* The whole job of `spoor sim`. */
#pragma once

#include "run/simulation/forward_job.h"
#include "run/simulation/model.h"
#include "run/simulation/output.h"

typedef struct {
    spoor_sim_model_settings model;
    spoor_forward_settings forward;
    int64_t replicates;
    int format; /* A spoor_sim_format, or -1 to go by the output's extension. */
    const char *table_path, *trajectories_path, *demes_path, *tracts_path;
} spoor_sim_settings;

/* `path` is NULL for standard output. `command` is recorded in the output. `steps` may be NULL. */
int spoor_sim_run(const spoor_sim_settings *settings, const char *path, uint64_t seed,
                  const char *command, const spoor_steps *steps, const spoor_log *log,
                  spoor_error *error);
