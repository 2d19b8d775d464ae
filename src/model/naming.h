/* Matching the names that different files give to one thing. */
#pragma once

#include <string.h>
#include <strings.h>

#include "model/demography.h"

static inline const char *spoor_without_chr(const char *contig)
{
    return strncasecmp(contig, "chr", 3) == 0 ? contig + 3 : contig;
}

static inline bool spoor_same_contig(const char *one, const char *other)
{
    return strcmp(spoor_without_chr(one), spoor_without_chr(other)) == 0;
}

/* The deme that is named as a population, which may be NULL; or else the first that exists today.
 */
static inline uint32_t spoor_demography_sampled(const spoor_demography *history, const char *name)
{
    int64_t chosen = name == NULL ? -1 : spoor_demography_find(history, name);
    for (size_t index = 0; chosen < 0 && index < history->num_demes; index++) {
        chosen = spoor_deme_end(&history->demes[index]) == 0 ? (int64_t) index : -1;
    }
    return chosen < 0 ? 0 : (uint32_t) chosen;
}
