/* Which kind of data a file holds, and how it was sequenced and filtered, judged by its first
 * records. docs/reads.md has the rules. */
#pragma once

#include "io/input/source.h"

/* Settle the `data` of a source that has not been read from, and the sizes of any pools. */
int spoor_recognise_data(spoor_source *source, spoor_error *error);

/* Read a later file as the one before it was, which had these data and traits; or refuse it. */
int spoor_carry_data(const spoor_data *first, unsigned traits, spoor_source *source,
                     spoor_error *error);

/* Tell the user, unless the data are calls or counts. */
void spoor_data_announce(const spoor_source *source);
