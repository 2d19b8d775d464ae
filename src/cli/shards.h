/* Running a command whole, resumed, as one shard, or from all of its shards. */
#pragma once

#include "cli/command.h"

/* Fills a spoor_invocation. */
extern const spoor_option spoor_shard_options[];

/* Give the invocation its `essential` words and its `steps`, and run the command. */
int spoor_run_in_steps(const spoor_command *command, void *settings,
                       const spoor_invocation *invocation, spoor_error *error);
