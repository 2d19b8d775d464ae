/* How a long job talks to whoever started it. A NULL log, or a NULL callback, is silent. */
#pragma once

#include "base/error.h"

typedef struct {
    void (*note)(void *context, const char *message);
    /* `total` is 0 when it is not known. Called from one thread at a time. */
    void (*progress)(void *context, const char *stage, size_t done, size_t total);
    void *context;
} spoor_log;

void spoor_log_note(const spoor_log *log, const char *format, ...) SPOOR_PRINTF(2);
void spoor_log_progress(const spoor_log *log, const char *stage, size_t done, size_t total);
