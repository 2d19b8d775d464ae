/* Telling whether two runs, or two paths, mean the same file. */
#pragma once

#include "base/text.h"

/* Whether an input cannot be read twice: "-", or a pipe, socket or device. False if there is no
 * such file, which its reader will tell. */
bool spoor_is_pipe(const char *path);

/* Add the path, size and checksum of a file to `text`; the time of its last change stands for the
 * checksum of one over 256 MB. Adds nothing if there is no such file. False for a pipe. */
bool spoor_fingerprint(const char *path, spoor_text *text);

/* Whether two paths lead to one regular file, or to one that is yet to be made. */
bool spoor_is_same_file(const char *first, const char *second);
