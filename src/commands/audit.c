/* `audit`: how a model, or any method, fares under conditions that it was not made for. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "commands/command.h"
#include "infer/audit/audit.h"
#include "report/learning_plots.h"
#include "store/output.h"

static const char *const figure_formats[] = {"pdf", "svg", "png", NULL};

#define FIELD(name) offsetof(spoor_audit_settings, name)

static const spoor_option options[] = {
    {"model", SPOOR_OPTION_FILE, FIELD(model), "FILE", NULL, "A model from `spoor train`",
     .format = "model"},
    {"methods", SPOOR_OPTION_LIST, FIELD(methods), "LIST", NULL,
     "Methods of `scan`, such as clr,h12,ihs, beside a model or in place of one"},
    {"stress", SPOOR_OPTION_LIST, FIELD(stresses), "LIST", NULL,
     "none, bottleneck, severe_bottleneck, recovery, growth, structure, migration, "
     "background_selection, weak_sweeps, old_sweeps, low_mutation, high_mutation, "
     "low_recombination, high_recombination, mispolarised, contig_end, no_input, recurrent_sweeps, "
     "gene_conversion, stepping_stone, multiple_mergers, inbreeding, uneven_rates, "
     "genotype_errors, "
     "switch_errors, missing_calls, ascertainment, sparse, paralogue, or all (default: all for a "
     "model, and else none)"},
    {"classes", SPOOR_OPTION_LIST, FIELD(classes), "LIST", NULL,
     "What to simulate (default: the classes that are told apart)"},
    {"examples", SPOOR_OPTION_INTEGER, FIELD(examples), "N", "200",
     "Simulations of each class under each stress", .low = 1, .high = 1e6},
    {"false-positive-rate", SPOOR_OPTION_REAL, FIELD(false_positive_rate), "F", "0.01",
     "Sets each method's threshold, without any stress", .low = 1e-4, .high = 0.5},
    {"figures", SPOOR_OPTION_CHOICE, FIELD(figure_format), "FORMAT", "pdf",
     "The format of the figures", .choices = figure_formats},
    {"files", SPOOR_OPTION_GROUP, FIELD(files), .help = "Your own examples, in place of stresses",
     .group = spoor_example_file_options},
    {"design", SPOOR_OPTION_GROUP, FIELD(design), .group = spoor_design_options},
    {0},
};

/* An earlier audit's figure in another format is removed, lest it be taken for this one's. */
static int save_figure(spoor_figure *figure, const char *directory, const char *name, int chosen,
                       bool was_audit, spoor_error *error)
{
    int status = SPOOR_OK;
    for (int format = 0; status == SPOOR_OK && figure_formats[format] != NULL; format++) {
        char path[PATH_MAX];
        snprintf(path, sizeof(path), "%s/%s.%s", directory, name, figure_formats[format]);
        if (format == chosen && (figure->first || figure->arena.failed)) {
            status = spoor_figure_save(figure, path, error);
        } else if (was_audit && unlink(path) != 0 && errno != ENOENT) {
            status =
                spoor_fail(error, SPOOR_ERR_IO, "cannot remove %s, which an earlier audit left: %s",
                           path, strerror(errno));
        }
    }
    return status;
}

static int save(const spoor_audit_results *results, const char *directory, int format,
                spoor_error *error)
{
    bool was_audit = true;
    int status = SPOOR_OK;
    for (size_t table = 0; status == SPOOR_OK && table < SPOOR_NUM_AUDIT_TABLES; table++) {
        char path[PATH_MAX];
        snprintf(path, sizeof(path), "%s/%s.tsv", directory, spoor_audit_table_names[table]);
        was_audit &= access(path, F_OK) == 0;
        status = spoor_table_write(results->tables[table], path, error);
    }
    static const char *const names[] = {"confusion", "roc", "calibration"};
    spoor_figure figures[] = {{.columns = 3}, {.columns = 4}, {.width = SPOOR_ONE_COLUMN}};
    for (const spoor_audit_panel *panel = results->panels; panel != NULL; panel = panel->next) {
        spoor_plot_confusion(&figures[0], panel->title, &panel->confusion);
        if (panel->sizes[0] > 0 && panel->sizes[1] > 0) {
            spoor_plot_roc(&figures[1], panel->title, panel->scores[0], panel->sizes[0],
                           panel->scores[1], panel->sizes[1]);
        }
    }
    if (results->tables[SPOOR_AUDIT_THRESHOLDS]->num_rows > 0) {
        spoor_plot_calibration(&figures[2], results->claimed, results->found,
                               SPOOR_PROBABILITY_BINS);
    }
    for (size_t index = 0; index < SPOOR_COUNT(figures); index++) {
        status = status ? status
                        : save_figure(&figures[index], directory, names[index], format, was_audit,
                                      error);
        spoor_figure_free(&figures[index]);
    }
    return status;
}

static int run(void *opaque, const spoor_job *given, spoor_error *error)
{
    const spoor_audit_settings *settings = opaque;
    const char *directory = spoor_steps_are_partial(given->steps) ? NULL : given->output;
    spoor_audit_results results = {0};
    const bool failed =
        spoor_audit_check(settings, error) ||
        (directory != NULL && spoor_output_make_directory(directory, error)) ||
        spoor_audit_run(settings, given->seed, given->steps, given->log, directory != NULL,
                        &results, error) ||
        (directory != NULL && save(&results, directory, settings->figure_format, error));
    spoor_table *summary = results.tables[SPOOR_AUDIT_SUMMARY];
    results.tables[SPOOR_AUDIT_SUMMARY] = NULL;
    spoor_audit_results_free(&results);
    return spoor_deliver_table(given, failed ? error->status : SPOOR_OK, summary, NULL, error);
}

const spoor_command spoor_audit_command = {
    .name = "audit",
    .summary = "Test a model on what it was not trained for, or find any method's power",
    .usage = "[INPUT...] --model MODEL | --methods LIST [-o DIR] [options]",
    .description =
        "Simulates fresh examples as the model was trained, and under conditions that differ from "
        "that in one way each: history, background selection, strength and age of sweeps, rates "
        "and errors. "
        "Any history, rate or prior that you state replaces the model's.\n\n"
        "With --methods it gives each method's power and false-positive rate, under a history that "
        "you state or that is fitted to the input.\n\n"
        "The summary is printed. With -o, DIR also gets confusion matrices, ROC curves, power by "
        "strength and age, and calibration; and, given input, the agreement of the model's calls "
        "with scans that need no training and with clusters of the features.",
    .example = "spoor audit genome.vcf.gz --model sweeps.model -o audit\n"
               "spoor audit --methods clr,h12,ihs --demes history.yaml -n 30 -s 0.01",
    .options = options,
    .settings_size = sizeof(spoor_audit_settings),
    .columns = spoor_audit_columns,
    .divisible = true,
    .has_common = true,
    .run = run,
};
