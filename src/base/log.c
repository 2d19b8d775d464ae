#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void spoor_log_note(const spoor_log *log, const char *format, ...)
{
    if (log == NULL || log->note == NULL) {
        return;
    }
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) >= 0) {
#pragma omp critical(spoor_log)
        log->note(log->context, message);
        free(message);
    }
    va_end(arguments);
}

void spoor_log_progress(const spoor_log *log, const char *stage, size_t done, size_t total)
{
    if (log != NULL && log->progress != NULL) {
#pragma omp critical(spoor_log)
        log->progress(log->context, stage, done, total);
    }
}
