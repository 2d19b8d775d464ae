/* Notes and progress on standard error. Progress shows only on a terminal, after a moment. */
#pragma once

#include <stdbool.h>

#include "base/log.h"

typedef struct {
    bool interactive;
    bool progress_shown;
    double next_update; /* Seconds. */
} spoor_terminal;

/* A log that writes through `terminal`, which must outlive it. */
spoor_log spoor_terminal_log(spoor_terminal *terminal);

/* Take the progress line off the screen. */
void spoor_terminal_clear(spoor_terminal *terminal);
