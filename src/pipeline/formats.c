#include "pipeline/formats.h"

#include <assert.h>
#include <string.h>

#include "io/format.h"

extern const spoor_format spoor_positions_format __attribute__((weak));
extern const spoor_format spoor_demes_format __attribute__((weak));
extern const spoor_format spoor_spectrum_format __attribute__((weak));
extern const spoor_format spoor_b_values_format __attribute__((weak));
extern const spoor_format spoor_genes_format __attribute__((weak));
extern const spoor_format spoor_sds_singletons_format __attribute__((weak));
extern const spoor_format spoor_sds_test_snps_format __attribute__((weak));
extern const spoor_format spoor_sds_observability_format __attribute__((weak));
extern const spoor_format spoor_sds_boundaries_format __attribute__((weak));
extern const spoor_format spoor_sds_shapes_format __attribute__((weak));
extern const spoor_format spoor_trees_format __attribute__((weak));
extern const spoor_format spoor_trajectory_format __attribute__((weak));
extern const spoor_format spoor_model_format __attribute__((weak));

static const spoor_format *const formats[] = {
    &spoor_positions_format,      &spoor_demes_format,
    &spoor_spectrum_format,       &spoor_b_values_format,
    &spoor_genes_format,          &spoor_sds_singletons_format,
    &spoor_sds_test_snps_format,  &spoor_sds_observability_format,
    &spoor_sds_boundaries_format, &spoor_sds_shapes_format,
    &spoor_trees_format,          &spoor_trajectory_format,
    &spoor_model_format,
};

static const spoor_format *format_of(const spoor_option *option)
{
    const spoor_format *found = NULL;
    for (size_t index = 0; index < SPOOR_COUNT(formats); index++) {
        if (formats[index] != NULL && strcmp(formats[index]->name, option->format) == 0) {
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
    return format_of(slot.option)->read(file->path, &file->content, error);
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
        format_of(slot.option)->release(file->content);
        file->content = NULL;
    }
    return 0;
}

void spoor_files_release(spoor_option_set set)
{
    spoor_options_visit(set, release_file, NULL);
}
