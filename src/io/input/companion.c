#include "io/input/companion.h"

#include "base/text.h"

int64_t spoor_companion_match(spoor_companion *companion, const char *contig, bool nameless)
{
    if (companion->contigs == NULL) {
        return -1;
    }
    int64_t index = spoor_names_find(companion->contigs, contig);
    if (index < 0) {
        index = nameless && companion->contigs->count == 1
                    ? 0
                    : spoor_names_find(companion->contigs, "");
    }
    companion->num_shared += index >= 0;
    companion->num_lacking += index < 0;
    return index;
}

static void list_some(const spoor_names *names, spoor_text *text)
{
    for (size_t index = 0; index < names->count && index < 3; index++) {
        spoor_text_printf(text, "%s'%s'", index > 0 ? ", " : "", names->items[index]);
    }
    spoor_text_add(text, names->count > 3 ? " ..." : "");
}

int spoor_companion_check(const spoor_companion *companion, const spoor_names *contigs,
                          spoor_error *error)
{
    bool shares = companion->contigs == NULL || companion->num_shared > 0 || contigs->count == 0 ||
                  spoor_names_find(companion->contigs, "") >= 0;
    for (size_t index = 0; !shares && index < contigs->count; index++) {
        shares = spoor_names_find(companion->contigs, contigs->items[index]) >= 0;
    }
    if (shares) {
        return SPOOR_OK;
    }
    spoor_text names = {0};
    list_some(companion->contigs, &names);
    spoor_text_add(&names, ", and the data have ");
    list_some(contigs, &names);
    spoor_fail(error, SPOOR_ERR_DATA, "%s shares no contig with the data: it has %s",
               companion->what, spoor_text_string(&names));
    spoor_text_free(&names);
    return SPOOR_ERR_DATA;
}
