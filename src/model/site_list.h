/* Sites as the user lists them in an option. */
#pragma once

#include "model/naming.h"
#include "model/option.h"

/* Parse the site at *index, and move past it. The list was cut at every comma, so 136,608,646 is
 * put together again. False if the item is no position. */
bool spoor_next_listed_site(spoor_strings list, size_t *index, spoor_typed_site *site_out);
