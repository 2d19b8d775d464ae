/* Matching the names that different files give to one contig. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

static inline const char *spoor_without_chr(const char *contig)
{
    return strncasecmp(contig, "chr", 3) == 0 ? contig + 3 : contig;
}

static inline bool spoor_same_contig(const char *one, const char *other)
{
    return strcmp(spoor_without_chr(one), spoor_without_chr(other)) == 0;
}

/* Refuse the file at `path`, showing one of its names beside one of the data's. */
static inline int spoor_fail_unshared_contigs(const char *path, const char *its_name,
                                              const char *data_name, spoor_error *error)
{
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%s shares no contig with the data: it has '%s' where they have '%s'", path,
                      its_name, data_name);
}
