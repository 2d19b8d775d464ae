#include "model/dates.h"

#include <math.h>
#include <string.h>

int spoor_dates_generation(const spoor_dates *dates, double given, double *length_out,
                           spoor_error *error)
{
    const bool in_generations = dates->unit != NULL && strcmp(dates->unit, "generations") == 0;
    *length_out = in_generations ? 1 : given;
    if (!isnan(*length_out)) {
        return SPOOR_OK;
    }
    return dates->unit == NULL
               ? spoor_fail(error, SPOOR_ERR_USAGE,
                            "%s does not say what its ages count: call them generations_ago, or "
                            "give --generation-time in their unit",
                            dates->path)
               : spoor_fail(error, SPOOR_ERR_USAGE,
                            "%s has dates in %s: give --generation-time, in %s too", dates->path,
                            dates->unit, dates->unit);
}

int spoor_dates_find(const spoor_dates *dates, const char *sample, size_t *row_out,
                     spoor_error *error)
{
    const int64_t row = spoor_names_find(&dates->samples, sample);
    if (row < 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s has no date for sample %s; add it, or choose samples with --pops",
                          dates->path, sample);
    }
    *row_out = (size_t) row;
    return isnan(dates->rows[row].date)
               ? spoor_fail(error, SPOOR_ERR_DATA, "%s:%zu: the date of sample %s is missing",
                            dates->path, dates->rows[row].line, sample)
               : SPOOR_OK;
}
