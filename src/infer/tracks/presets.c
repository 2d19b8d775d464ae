#include "infer/tracks/presets.h"

#include <assert.h>
#include <string.h>

#include "run/methods.h"

static const char *if_few_individuals(const spoor_study *study)
{
    return study->has_genotypes && study->num_haplotypes < 600
               ? "sds needs some 300 individuals to see recent change"
               : NULL;
}

/* The multiples of a window are round choices, and were not fitted. In humans, with windows of
 * 20 kb, they give H12 100 kb, and let EHH run for 1 Mb. */
static const spoor_preset presets[] = {
    {"stats",
     {{"stat", .word = "pi,tajima_d"}, {"window", 1}},
     "pi, tajima_d",
     .needs_rare_variants = true},
    {"stats", {{"stat", .word = "zeng_h"}, {"window", 1}}, "zeng_h", .needs_rare_variants = true},
    {"stats", {{"stat", .word = "h12"}, {"window", 5}, {"step", 1}}, "h12"},
    {"stats", {{"stat", .word = "g12"}, {"window", 5}, {"step", 1}}, "g12", .is_unphased = true},
    {"stats", {{"stat", .word = "fst_hudson"}, {"window", 1}}, "fst_hudson"},
    {"stats", {{"stat", .word = "pbs"}, {"window", 1}}, "pbs"},
    {"clr", {{"spacing", 1}}, .needs_rare_variants = true},
    {"omega", {{"spacing", 1}, {"min-window", 0.5}, {"max-window", 4}}},
    {"mu", .needs_rare_variants = true},
    {"ballermix",
     {{"spacing", 0.25}, {"stat", .word = "b0maf"}},
     .binding = {"find", .word = "balancing"},
     .track = "b0maf",
     .takes_highest = true,
     .needs_rare_variants = true},
    {"ihs", {{"trunc-ok"}, {"max-extend", 50}}},
    {"nsl", {{"trunc-ok"}}},
    {"ihh12", {{"trunc-ok"}, {"max-extend", 50}}},
    {"xpehh", {{"trunc-ok"}, {"max-extend", 50}}},
    {"xpnsl", {{"trunc-ok"}}},
    {"sds", .objection = if_few_individuals},
    {"hka-windows", {{"window", 1}}, .needs_outgroup = true},
    {"predict", .spreads = true, .needs_model = true},
    {"arg stats",
     {{"window", 1}, {"contrast", .word = "never"}},
     .takes_biology = true,
     .on_request = true},
    {"arg stats",
     {{"window", 1}, {"contrast", .word = "pairs"}},
     .takes_biology = true,
     .on_request = true},
};

static bool has_preset(const spoor_method *method)
{
    for (size_t index = 0; index < SPOOR_COUNT(presets); index++) {
        if (strcmp(presets[index].method, method->name) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_option(const spoor_method *method, const char *name)
{
    /* Only the descriptions are looked at, so any address serves for the settings. */
    const spoor_option_set set = {method->options, (void *) method};
    return spoor_options_find(&set, 1, name).option != NULL;
}

bool spoor_preset_at(size_t index, spoor_preset *preset_out)
{
    if (index < SPOOR_COUNT(presets)) {
        *preset_out = presets[index];
        return true;
    }
    index -= SPOOR_COUNT(presets);
    const spoor_method *method = NULL;
    for (size_t slot = 0; (method = spoor_method_at(slot)) != NULL; slot++) {
        if (method->signals != NULL && !has_preset(method) && index-- == 0) {
            const char *grid = has_option(method, "window")    ? "window"
                               : has_option(method, "spacing") ? "spacing"
                                                               : NULL;
            *preset_out = (spoor_preset){method->name, {{grid, 1}}};
            return true;
        }
    }
    return false;
}

bool spoor_preset_is_named(const spoor_preset *preset, const char *name)
{
    const size_t length = strlen(name);
    for (const char *word = preset->label; word != NULL && *word != '\0';
         word += strspn(word, ", ")) {
        const size_t word_length = strcspn(word, ",");
        if (word_length == length && strncasecmp(word, name, length) == 0) {
            return true;
        }
        word += word_length;
    }
    return strcasecmp(preset->method, name) == 0;
}

bool spoor_presets_take_trees(const spoor_strings *names)
{
    for (const spoor_preset *preset = presets; preset < presets + SPOOR_COUNT(presets); preset++) {
        for (size_t name = 0; name < names->count; name++) {
            if (spoor_preset_is_named(preset, names->items[name]) &&
                spoor_method_find(preset->method)->needs & SPOOR_NEEDS_TREES) {
                return true;
            }
        }
    }
    return false;
}

static int apply(spoor_setup *setup, spoor_preset_setting setting, int64_t window,
                 spoor_error *error)
{
    if (setting.option == NULL) {
        return SPOOR_OK;
    }
    const spoor_option_set own = spoor_setup_options(setup);
    const spoor_option_slot slot = spoor_options_find(&own, 1, setting.option);
    if (setting.windows == 0) {
        return spoor_option_assign(slot, setting.word, &setup->arena, error);
    }
    assert(slot.option->type == SPOOR_OPTION_INTEGER);
    const double bases = ceil(setting.windows * (double) window);
    *(int64_t *) slot.field = (int64_t) fmax(bases, slot.option->low);
    return SPOOR_OK;
}

int spoor_preset_bind(spoor_setup *setup, const spoor_log *log, spoor_error *error)
{
    for (size_t index = 0; index < SPOOR_COUNT(presets); index++) {
        const spoor_preset_setting binding = presets[index].binding;
        if (binding.option != NULL && strcmp(presets[index].method, setup->method->name) == 0) {
            spoor_log_note(log, "%s is calibrated with --%s=%s", setup->method->name,
                           binding.option, binding.word);
            return apply(setup, binding, 0, error);
        }
    }
    return SPOOR_OK;
}

int spoor_preset_set_up(const spoor_preset *preset, int64_t window, spoor_setup *setup_out,
                        spoor_error *error)
{
    int status = spoor_setup_init(setup_out, preset->method, error);
    for (size_t index = 0; status == SPOOR_OK && index < SPOOR_COUNT(preset->settings); index++) {
        status = apply(setup_out, preset->settings[index], window, error);
    }
    return status ? status : apply(setup_out, preset->binding, window, error);
}

spoor_biology_settings *spoor_setup_biology(const spoor_setup *setup)
{
    const spoor_option_set own = spoor_setup_options(setup);
    return spoor_options_group(&own, 1, spoor_biology_options);
}

void spoor_preset_describe(const spoor_setup *setup, const spoor_biology_settings *biology)
{
    *spoor_setup_biology(setup) =
        (spoor_biology_settings){biology->mutation_rate, biology->ne, {biology->demes.path}};
}
