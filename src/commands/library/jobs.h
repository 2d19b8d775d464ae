/* What a spoor_job of the library points to. */
#pragma once

#include <locale.h>
#include <stdatomic.h>

#include "commands/job.h"

typedef struct {
    spoor_job job;
    spoor_named_tables results;
    spoor_strings kept; /* Options whose tables join the results. */
    spoor_listener *listener;
    spoor_watcher *watcher;
    void *listeners_context, *watchers_context;
    locale_t hosts_locale; /* While it runs. */
    atomic_bool is_cancelled;
    struct spoor_background_run *background; /* From spoor_job_start on. */
} spoor_library_job;

/* Cancel and await any run that spoor_job_start began, and free what it used. */
void spoor_background_run_end(spoor_library_job *job);

/* What an option of the type SPOOR_OPTION_OUTPUT writes: "table", "figure" or else "output". */
const char *spoor_output_kind(const spoor_option *option);
