#include "commands/commands.h"

#include <string.h>

#include "base/spelling.h"
#include "commands/method.h"
#include "run/methods.h"

extern const spoor_command spoor_scan_command, spoor_finemap_command, spoor_phase_command,
    spoor_plot_command, spoor_merge_command, spoor_pca_command, spoor_dstat_command,
    spoor_sim_command, spoor_demography_command, spoor_ms_command, spoor_discoal_command,
    spoor_arg_infer_command, spoor_arg_thread_command, spoor_arg_tree_command,
    spoor_arg_newick_command, spoor_clues_command, spoor_sia_command, spoor_polygenic_command,
    spoor_train_command, spoor_audit_command, spoor_abc_command, spoor_mk_command,
    spoor_hka_command, spoor_dnds_command, spoor_bmap_command, spoor_accelerate_command,
    spoor_enrich_command, spoor_series_command, spoor_tracts_command;

/* In the order of the help. A method that is not named here goes under "Single methods". */
static const struct {
    const char *heading;
    const spoor_command *command;
    const char *method;
} rows[] = {
    {"Whole jobs", &spoor_scan_command},
    {"Whole jobs", &spoor_finemap_command},
    {"Whole jobs", &spoor_plot_command},
    {"Whole jobs", &spoor_enrich_command},
    {"Whole jobs", &spoor_merge_command},
    {"Single methods"},
    {"Structure and gene flow", &spoor_pca_command},
    {"Structure and gene flow", &spoor_dstat_command},
    {"Structure and gene flow", &spoor_tracts_command},
    {"Samples through time", &spoor_series_command},
    {"Simulation", &spoor_sim_command},
    {"Simulation", &spoor_demography_command},
    {"Simulation", &spoor_ms_command},
    {"Simulation", &spoor_discoal_command},
    {"Genealogies", &spoor_phase_command},
    {"Genealogies", &spoor_arg_infer_command},
    {"Genealogies", &spoor_arg_thread_command},
    {"Genealogies", .method = "arg stats"},
    {"Genealogies", &spoor_arg_tree_command},
    {"Genealogies", &spoor_arg_newick_command},
    {"Genealogies", &spoor_clues_command},
    {"Genealogies", &spoor_sia_command},
    {"Genealogies", &spoor_polygenic_command},
    {"Learning from simulations", &spoor_train_command},
    {"Learning from simulations", .method = "predict"},
    {"Learning from simulations", &spoor_audit_command},
    {"Learning from simulations", &spoor_abc_command},
    {"Older and purifying selection", &spoor_mk_command},
    {"Older and purifying selection", &spoor_hka_command},
    {"Older and purifying selection", .method = "hka-windows"},
    {"Older and purifying selection", &spoor_dnds_command},
    {"Older and purifying selection", &spoor_accelerate_command},
    {"Older and purifying selection", &spoor_bmap_command},
};

static size_t row_of(const spoor_method *method)
{
    size_t found = 0;
    for (size_t row = 0; row < SPOOR_COUNT(rows); row++) {
        if (rows[row].method != NULL && strcmp(rows[row].method, method->name) == 0) {
            return row;
        }
        found = rows[row].command == NULL && rows[row].method == NULL ? row : found;
    }
    return found;
}

bool spoor_command_at(size_t index, spoor_command *command_out)
{
    for (size_t row = 0; row < SPOOR_COUNT(rows); row++) {
        if (rows[row].command != NULL && index-- == 0) {
            *command_out = *rows[row].command;
            command_out->heading = rows[row].heading;
            return true;
        }
        for (size_t slot = 0; rows[row].command == NULL && spoor_method_at(slot) != NULL; slot++) {
            if (row_of(spoor_method_at(slot)) == row && index-- == 0) {
                *command_out = spoor_method_command(spoor_method_at(slot), rows[row].heading);
                return true;
            }
        }
    }
    return false;
}

/* The number of leading words that spell `name`, or 0. */
static size_t match_name(const char *name, const char *const *words, size_t num_words)
{
    const size_t length = strcspn(name, " ");
    if (num_words == 0 || strlen(words[0]) != length || strncmp(words[0], name, length) != 0) {
        return 0;
    }
    if (name[length] == '\0') {
        return 1;
    }
    return num_words > 1 && strcmp(words[1], name + length + 1) == 0 ? 2 : 0;
}

size_t spoor_command_find(const char *const *words, size_t num_words, spoor_command *command_out,
                          spoor_error *error)
{
    spoor_spelling spelling = {.typed = words[0]};
    const size_t length = strlen(words[0]);
    const char *member = NULL; /* Of a family of commands such as arg. */
    for (size_t index = 0; spoor_command_at(index, command_out); index++) {
        const char *name = command_out->name;
        const size_t matched = match_name(name, words, num_words);
        if (matched > 0) {
            return matched;
        }
        if (member == NULL && strncmp(name, words[0], length) == 0 && name[length] == ' ') {
            member = name;
        }
        spoor_spelling_consider(&spelling, name);
    }
    if (member != NULL) {
        spoor_fail(error, SPOOR_ERR_USAGE, "'%s' takes a second word, as in `spoor %s`", words[0],
                   member);
    } else if (strpbrk(words[0], "./") != NULL || words[0][0] == '-') {
        spoor_fail(error, SPOOR_ERR_USAGE,
                   "a command must come before '%s', as in `spoor scan genome.vcf.gz -o results`",
                   words[0]);
    } else if (spelling.nearest != NULL) {
        spoor_fail(error, SPOOR_ERR_USAGE, "unknown command '%s'; did you mean %s?", words[0],
                   spelling.nearest);
    } else {
        spoor_fail(error, SPOOR_ERR_USAGE, "unknown command '%s'", words[0]);
    }
    return 0;
}
