/* What each statistic and flag means, in a line. */
#pragma once

/* Of a column of the windows; NULL if it is not known. */
const char *spoor_column_meaning(const char *column);

/* A statistic's label, which says so where the plain name is usual for the raw score. */
const char *spoor_column_label(const char *column, const char *label);

/* Of a flag of regions.tsv; NULL if it is not known. */
const char *spoor_flag_meaning(const char *flag);
