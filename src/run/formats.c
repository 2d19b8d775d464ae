#include "run/formats.h"

#include <assert.h>
#include <string.h>

#include "io/format.h"

/* clang-format off */
#define EACH_FORMAT(FORMAT) \
    FORMAT(b_values) \
    FORMAT(dates) \
    FORMAT(demes) \
    FORMAT(environment) \
    FORMAT(gene_sets) \
    FORMAT(genes) \
    FORMAT(model) \
    FORMAT(positions) \
    FORMAT(sds_boundaries) \
    FORMAT(sds_observability) \
    FORMAT(sds_shapes) \
    FORMAT(sds_singletons) \
    FORMAT(spectrum) \
    FORMAT(trajectory)
/* clang-format on */

#define DECLARE(name) extern const spoor_format spoor_##name##_format;
#define LIST(name) &spoor_##name##_format,

EACH_FORMAT(DECLARE)
static const spoor_format *const formats[] = {EACH_FORMAT(LIST)};

static const spoor_format *format_of(const spoor_option *option)
{
    const spoor_format *found = NULL;
    for (size_t index = 0; index < SPOOR_COUNT(formats); index++) {
        if (strcmp(formats[index]->name, option->format) == 0) {
            found = formats[index];
        }
    }
    assert(found != NULL);
    return found;
}

static int load_file(spoor_option_slot slot, void *error)
{
    spoor_file *file = slot.field;
    if (slot.option->type != SPOOR_OPTION_FILE || file->path == NULL || file->content != NULL) {
        return SPOOR_OK;
    }
    return spoor_format_read(format_of(slot.option), file->path, &file->content, error);
}

int spoor_files_load(spoor_option_set set, spoor_error *error)
{
    return spoor_options_visit(set, load_file, error);
}

static int release_file(spoor_option_slot slot, void *context)
{
    (void) context;
    spoor_file *file = slot.field;
    if (slot.option->type == SPOOR_OPTION_FILE && file->content != NULL) {
        spoor_format_release(format_of(slot.option), file->content);
        file->content = NULL;
    }
    return 0;
}

void spoor_files_release(spoor_option_set set)
{
    spoor_options_visit(set, release_file, NULL);
}
