#include "model/site_list.h"

#include <stdlib.h>

static bool is_thousands(const char *text)
{
    return strlen(text) == 3 && strspn(text, "0123456789") == 3;
}

bool spoor_next_listed_site(spoor_strings list, size_t *index, spoor_typed_site *site_out)
{
    if (!spoor_parse_site(list.items[(*index)++], site_out)) {
        return false;
    }
    const bool grouped = site_out->position >= 0 && site_out->position < 1000;
    for (int groups = 0;
         grouped && groups < 4 && *index < list.count && is_thousands(list.items[*index]);
         groups++) {
        site_out->position = 1000 * site_out->position + strtol(list.items[(*index)++], NULL, 10);
    }
    return true;
}
