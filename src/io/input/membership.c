#include "io/input/membership.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <utf8proc.h>

#include "base/numeric.h"

enum {
    MOST_LISTED = 30,
    LONGEST_BLURRED = 256
};

static int read_outgroup(spoor_study_design *design, const char *ancestral,
                         const spoor_sample_list *samples, spoor_error *error)
{
    if (ancestral == NULL || strncasecmp(ancestral, "sample:", 7) != 0) {
        return SPOOR_OK;
    }
    char *rest = spoor_arena_copy_text(&design->outgroup.arena, ancestral + 7);
    const bool is_one_name = rest != NULL && spoor_names_find(&samples->names, rest) >= 0;
    while (rest != NULL) {
        const char *name = strsep(&rest, is_one_name ? "" : ",");
        if (spoor_names_find(&samples->names, name) < 0) {
            return spoor_fail(error, SPOOR_ERR_DATA, "the outgroup '%s' is no sample of the input",
                              name);
        }
        spoor_names_add(&design->outgroup, name);
    }
    return design->outgroup.arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int fill_table(spoor_sample_list *table, const spoor_input_settings *settings,
                      const spoor_sample_list *samples, spoor_error *error)
{
    spoor_names wanted = {0};
    bool added = true;
    for (size_t index = 0; index < settings->pop.count; index++) {
        added &= spoor_names_add(&wanted, settings->pop.items[index]) >= 0;
    }
    for (size_t index = 0; index < settings->versus.count; index++) {
        added &= spoor_names_add(&wanted, settings->versus.items[index]) >= 0;
    }
    /* ms output, tree sequences and joined files bring populations of their own. */
    for (size_t sample = 0;
         added && settings->pops_paths.count == 0 && sample < samples->names.count; sample++) {
        const int32_t population = spoor_population_of(samples, sample);
        added =
            population < 0 || (spoor_names_add(&table->names, samples->names.items[sample]) >= 0 &&
                               spoor_sample_list_assign(table, table->names.count - 1,
                                                        samples->populations.items[population]));
    }
    int status = added ? SPOOR_OK : spoor_no_memory(error);
    const spoor_population_query query = {&wanted, settings->pops_column};
    for (size_t index = 0; status == SPOOR_OK && index < settings->pops_paths.count; index++) {
        status =
            spoor_populations_read(settings->pops_paths.items[index], samples, query, table, error);
    }
    spoor_names_free(&wanted);
    return status;
}

static int fail_unknown_population(const spoor_names *populations, const char *name,
                                   spoor_error *error)
{
    if (populations->count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "population '%s' needs a table of samples and populations: --pops FILE",
                          name);
    }
    spoor_text known = {0};
    for (size_t index = 0; index < populations->count && index < MOST_LISTED; index++) {
        spoor_text_printf(&known, "%s%s", index > 0 ? ", " : "", populations->items[index]);
    }
    spoor_fail(error, SPOOR_ERR_DATA, "there is no population '%s'; there are %s%s", name,
               spoor_text_string(&known), populations->count > MOST_LISTED ? " ..." : "");
    spoor_text_free(&known);
    return SPOOR_ERR_DATA;
}

/* A name as it might be retyped: without letter case, accents or blanks. */
static void blur(const char *name, char blurred_out[LONGEST_BLURRED])
{
    utf8proc_int32_t letters[LONGEST_BLURRED];
    const utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                      UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK | UTF8PROC_LUMP;
    const utf8proc_ssize_t count =
        utf8proc_decompose((const uint8_t *) name, 0, letters, LONGEST_BLURRED - 1, options);
    const bool is_decoded =
        count > 0 && count < LONGEST_BLURRED && utf8proc_reencode(letters, count, 0) > 0;
    size_t length = 0;
    for (const char *letter = is_decoded ? (const char *) letters : name;
         *letter != '\0' && length + 1 < LONGEST_BLURRED; letter++) {
        blurred_out[length] = *letter;
        length += *letter != ' ';
    }
    blurred_out[length] = '\0';
}

/* A slip in spelling would quietly take a sample out of its population. */
static int check_distinct(const spoor_study_design *design, const char *name, spoor_error *error)
{
    const spoor_names *populations = &design->table.populations;
    char own[LONGEST_BLURRED];
    blur(name, own);
    for (size_t index = 0; index < populations->count; index++) {
        const char *other = populations->items[index];
        char blurred[LONGEST_BLURRED];
        blur(other, blurred);
        if (other != name && strcmp(blurred, own) == 0) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "populations '%s' and '%s' differ only in %s; spell them alike, or "
                              "rename one",
                              name, other,
                              strcasecmp(other, name) == 0 ? "letter case"
                                                           : "letter case, accents or blanks");
        }
    }
    for (size_t panel = 0; panel < design->num_panels; panel++) {
        if (design->panel_names[panel] == name) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "population %s is named twice by --pop and --vs", name);
        }
    }
    return SPOOR_OK;
}

/* Add a panel, some of whose samples the input must have, unless it is optional. */
static int add_panel(spoor_study_design *design, const char *name, bool optional,
                     const spoor_sample_list *samples, spoor_error *error)
{
    const spoor_sample_list *table = &design->table;
    const int64_t population = spoor_names_find(&table->populations, name);
    if (population < 0) {
        return fail_unknown_population(&table->populations, name, error);
    }
    if (check_distinct(design, table->populations.items[population], error) != SPOOR_OK) {
        return error->status;
    }
    const char *unknown = NULL;
    size_t num_members = 0;
    for (size_t member = 0; member < table->names.count; member++) {
        if (spoor_population_of(table, member) != population) {
            continue;
        }
        const char *sample = table->names.items[member];
        if (spoor_names_find(&samples->names, sample) < 0) {
            unknown = unknown == NULL ? sample : unknown;
        } else {
            num_members += spoor_names_find(&design->outgroup, sample) < 0;
        }
    }
    if (optional && num_members == 0) {
        return SPOOR_OK;
    }
    if (num_members == 0 && unknown != NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "the input lacks every sample of population %s, such as '%s'", name,
                          unknown);
    }
    /* As it was typed, which may be in another Unicode form. */
    design->panel_names[design->num_panels++] = design->table.populations.items[population] = name;
    return SPOOR_OK;
}

/* A sample's name without what spreadsheets and converters change: 007 becomes 7, and A-1 A.1. */
static void blur_sample(const char *name, char blurred_out[LONGEST_BLURRED])
{
    blur(name + strspn(name, "0"), blurred_out);
    for (char *mark = blurred_out; (mark = strpbrk(mark, "-.")) != NULL;) {
        *mark = '_';
    }
}

static bool is_in_a_panel(const spoor_study_design *design, size_t member)
{
    const char *population =
        design->table.populations.items[spoor_population_of(&design->table, member)];
    size_t panel = 0;
    while (panel < design->num_panels && design->panel_names[panel] != population) {
        panel++;
    }
    return panel < design->num_panels;
}

/* A table may list samples that the input lacks, but not misspell those that it has. */
static int check_absent(const spoor_study_design *design, const spoor_sample_list *samples,
                        const spoor_log *log, spoor_error *error)
{
    const spoor_names *listed = &design->table.names;
    char blurred[LONGEST_BLURRED];
    spoor_names absent = {0}; /* Blurred. */
    const char **spellings = SPOOR_NEW(&absent.arena, const char *, listed->count);
    size_t num_absent = 0;
    for (size_t member = 0; !absent.arena.failed && member < listed->count; member++) {
        if (spoor_names_find(&samples->names, listed->items[member]) < 0 &&
            is_in_a_panel(design, member)) {
            blur_sample(listed->items[member], blurred);
            const int64_t index = spoor_names_add(&absent, blurred);
            spellings[SPOOR_MAX(index, 0)] = listed->items[member];
            num_absent++;
        }
    }
    int status = absent.arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t sample = 0; status == SPOOR_OK && num_absent > 0 && sample < samples->names.count;
         sample++) {
        const char *name = samples->names.items[sample];
        blur_sample(name, blurred);
        const int64_t index = spoor_names_find(&absent, blurred);
        if (index >= 0 && spoor_names_find(listed, name) < 0) {
            status =
                spoor_fail(error, SPOOR_ERR_DATA,
                           "the input lacks sample '%s' but has '%s'; correct the population file",
                           spellings[index], name);
        }
    }
    if (status == SPOOR_OK && num_absent > 0) {
        spoor_log_note(log, "the input lacks %zu of the populations' samples, such as '%s'",
                       num_absent, spellings[0]);
    }
    spoor_names_free(&absent);
    return status;
}

int spoor_study_design_choose(spoor_study_design *design, const spoor_input_settings *settings,
                              const spoor_sample_list *samples, const spoor_log *log,
                              spoor_error *error)
{
    design->left_out = settings->left_out;
    int status = read_outgroup(design, settings->ancestral, samples, error);
    const size_t num_named = settings->pop.count + settings->versus.count;
    if (status != SPOOR_OK ||
        (num_named == 0 && settings->pops_paths.count == 0 && !samples->by_file &&
         (samples->pool_sizes == NULL || samples->names.count == 1))) {
        design->num_panels = 1;
        return status;
    }
    status = fill_table(&design->table, settings, samples, error);
    const spoor_names *populations = &design->table.populations;
    design->panel_names = calloc(num_named + populations->count + 1, sizeof(char *));
    if (status != SPOOR_OK || design->panel_names == NULL) {
        return status != SPOOR_OK ? status : spoor_no_memory(error);
    }
    const bool has_no_column = populations->count == 0 && settings->pops_paths.count > 0;
    for (size_t index = 0; status == SPOOR_OK && !has_no_column && index < num_named; index++) {
        const char *name = index < settings->pop.count
                               ? settings->pop.items[index]
                               : settings->versus.items[index - settings->pop.count];
        status = add_panel(design, name, false, samples, error);
    }
    for (size_t index = 0; status == SPOOR_OK && num_named == 0 && index < populations->count;
         index++) {
        status = add_panel(design, populations->items[index], true, samples, error);
    }
    if (status == SPOOR_OK && design->num_panels == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s gives no sample of the input a population",
                          settings->pops_paths.count > 0 ? settings->pops_paths.items[0]
                                                         : "--ancestral");
    }
    /* One population without a sample is as a rule a header that was not recognised. */
    if (status == SPOOR_OK && num_named == 0 && design->num_panels + 1 < populations->count) {
        spoor_log_note(log, "%zu populations have no sample in the input",
                       populations->count - design->num_panels);
    }
    return status != SPOOR_OK ? status : check_absent(design, samples, log, error);
}

void spoor_study_design_free(spoor_study_design *design)
{
    spoor_sample_list_free(&design->table);
    spoor_names_free(&design->outgroup);
    free(design->panel_names);
    *design = (spoor_study_design){0};
}

/* Count the members of each group, and list them if there is room. */
static void enrol(spoor_membership *membership, const spoor_study_design *design,
                  const spoor_sample_list *samples)
{
    const spoor_sample_list *table = &design->table;
    const int64_t ignored = samples->ignores_some
                                ? spoor_names_find(&samples->populations, SPOOR_IGNORED_POPULATION)
                                : -1;
    for (uint32_t sample = 0; sample < membership->num_samples; sample++) {
        const char *name = samples->names.items[sample];
        const bool is_outgroup = spoor_names_find(&design->outgroup, name) >= 0;
        const int64_t member = spoor_names_find(&table->names, name);
        const char *population =
            member < 0 ? NULL : table->populations.items[spoor_population_of(table, member)];
        const bool is_ignored =
            (population == NULL && ignored >= 0 &&
             spoor_population_of(samples, sample) == ignored) ||
            (design->left_out != NULL && spoor_names_find(design->left_out, name) >= 0);
        bool is_chosen = false;
        for (size_t index = 0; index < spoor_membership_num_groups(membership); index++) {
            spoor_group *group = &membership->groups[index];
            bool belongs = index == spoor_membership_outgroup(membership) ? is_outgroup : is_chosen;
            if (index < membership->num_panels) {
                belongs = !is_outgroup && !is_ignored && group->name == population;
                is_chosen |= belongs;
            }
            if (belongs && group->samples != NULL) {
                group->samples[group->count] = sample;
                group->pool_size += samples->pool_sizes != NULL ? samples->pool_sizes[sample] : 0;
            }
            group->count += belongs;
        }
    }
}

int spoor_membership_build(spoor_membership *membership, const spoor_study_design *design,
                           const spoor_sample_list *samples, spoor_error *error)
{
    membership->num_samples = (uint32_t) samples->names.count;
    membership->num_panels = design->num_panels;
    membership->groups =
        SPOOR_NEW(&membership->arena, spoor_group, spoor_membership_num_groups(membership));
    if (membership->groups == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t panel = 0; design->panel_names != NULL && panel < membership->num_panels; panel++) {
        membership->groups[panel].name = design->panel_names[panel];
    }
    enrol(membership, design, samples);
    for (size_t index = 0; index < spoor_membership_num_groups(membership); index++) {
        spoor_group *group = &membership->groups[index];
        if (group->count == 0 && index < membership->num_panels) {
            return spoor_fail(error, SPOOR_ERR_DATA, "no sample%s%s is left to read",
                              group->name ? " of population " : "", group->name ? group->name : "");
        }
        group->samples = SPOOR_NEW(&membership->arena, uint32_t, group->count);
        group->count = 0;
    }
    if (membership->arena.failed) {
        return spoor_no_memory(error);
    }
    enrol(membership, design, samples);
    return SPOOR_OK;
}

void spoor_membership_announce(const spoor_membership *membership, const spoor_log *log)
{
    spoor_text sizes = {0};
    for (size_t panel = 0; panel < membership->num_panels && panel < MOST_LISTED; panel++) {
        const spoor_group *group = &membership->groups[panel];
        spoor_text_printf(&sizes, "%s %" PRIu32 "%s%s", panel > 0 ? "," : "", group->count,
                          group->name ? " " : "", group->name ? group->name : "");
    }
    const uint32_t chosen = membership->groups[spoor_membership_everyone(membership)].count;
    spoor_text_add(&sizes, membership->num_panels > MOST_LISTED ? " ..." : "");
    if (chosen < membership->num_samples) {
        spoor_text_printf(&sizes, " (of %" PRIu32 ")", membership->num_samples);
    }
    spoor_log_note(log, "samples:%s", spoor_text_string(&sizes));
    spoor_text_free(&sizes);
}
