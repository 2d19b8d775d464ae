#include "run/paths.h"

#include <stdlib.h>
#include <string.h>

#include "io/beside.h"
#include "store/fingerprint.h"

/* Each of these returns true if memory ran out, which ends a visit. */
static bool add_path(spoor_named_paths *paths, const char *path, const spoor_option *option)
{
    if (!SPOOR_RESERVE(paths->items, paths->capacity, paths->count + 1)) {
        return true;
    }
    paths->items[paths->count] = (spoor_named_path){path, option};
    paths->count += path != NULL;
    return false;
}

/* The files beside an input are read too. */
static bool add_operand(spoor_named_paths *paths, const char *path)
{
    spoor_text beside = {0};
    bool failed = add_path(paths, path, NULL);
    for (spoor_sidecar kind = SPOOR_VARIANTS_FILE; !failed && kind <= SPOOR_SAMPLES_FILE; kind++) {
        const char *extensions = spoor_sidecar_extensions(path, kind);
        if (*extensions != '\0' && spoor_find_beside(path, extensions, &beside)) {
            failed = add_path(paths, spoor_arena_copy_text(&paths->arena, beside.data), NULL);
        }
        failed |= beside.failed || paths->arena.failed;
    }
    spoor_text_free(&beside);
    return failed;
}

static bool add_value(spoor_named_paths *paths, const char *value, const spoor_option *option)
{
    const char *equals =
        value != NULL && strchr(option->value_name, '=') != NULL ? strchr(value, '=') : NULL;
    return add_path(paths, equals != NULL ? equals + 1 : value, option);
}

static int add_option(spoor_option_slot slot, void *paths)
{
    const spoor_option *option = slot.option;
    bool failed = false;
    if (option->type == SPOOR_OPTION_LIST) {
        const spoor_strings *values = slot.field;
        for (size_t index = 0; !failed && index < values->count; index++) {
            failed = add_value(paths, values->items[index], option);
        }
    } else if (option->type == SPOOR_OPTION_TEXT) {
        failed = add_value(paths, *(const char **) slot.field, option);
    } else if (option->type == SPOOR_OPTION_OUTPUT) {
        failed = add_path(paths, *(const char **) slot.field, option);
    } else if (option->type == SPOOR_OPTION_FILE) {
        failed = add_path(paths, ((const spoor_file *) slot.field)->path, option);
    }
    return failed;
}

int spoor_paths_list(const spoor_option_set *sets, size_t num_sets, spoor_strings operands,
                     spoor_named_paths *paths, spoor_error *error)
{
    bool failed = false;
    for (size_t index = 0; !failed && index < operands.count; index++) {
        failed = add_operand(paths, operands.items[index]);
    }
    for (size_t index = 0; !failed && index < num_sets; index++) {
        failed = spoor_options_visit(sets[index], add_option, paths);
    }
    return failed ? spoor_no_memory(error) : SPOOR_OK;
}

void spoor_named_paths_free(spoor_named_paths *paths)
{
    free(paths->items);
    spoor_arena_free(&paths->arena);
}

bool spoor_is_plain_word(spoor_named_path named)
{
    return named.option != NULL && !spoor_path_is_written(named) &&
           strstr(named.option->value_name, "FILE") == NULL && strpbrk(named.path, "./") == NULL;
}

static int fail_clash(spoor_named_path output, spoor_named_path other, spoor_error *error)
{
    const char *name = output.option->name;
    if (spoor_path_is_written(other)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--%s and --%s name the same file, %s", name,
                          other.option->name, output.path);
    }
    return spoor_fail(error, SPOOR_ERR_USAGE, "--%s would replace %s, which is an input", name,
                      other.path);
}

int spoor_paths_check(const spoor_named_paths *paths, spoor_error *error)
{
    for (size_t index = 0; index < paths->count; index++) {
        const spoor_named_path output = paths->items[index];
        for (size_t other = 0; spoor_path_is_written(output) && other < paths->count; other++) {
            if (other != index && !spoor_is_plain_word(paths->items[other]) &&
                spoor_is_same_file(output.path, paths->items[other].path)) {
                return fail_clash(output, paths->items[other], error);
            }
        }
    }
    return SPOOR_OK;
}
