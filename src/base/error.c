#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

int spoor_fail(spoor_error *error, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof(error->message), format, arguments);
    va_end(arguments);
    error->status = status;
    return status;
}

int spoor_fail_within(spoor_error *error, const char *format, ...)
{
    const spoor_error cause = *error;
    char place[sizeof(error->message) / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof(place), format, arguments);
    va_end(arguments);
    return spoor_fail(error, cause.status, "%s: %s", place, cause.message);
}
