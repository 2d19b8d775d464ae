#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/numeric.h"
#include "commands/job.h"
#include "commands/scan/scan.h"
#include "model/findings.h"

enum {
    REGIONS_SHOWN = 3
};

typedef struct {
    spoor_scan_settings scan;
    const char *repeat;
} command_settings;

static const spoor_option options[] = {
    {"genes", SPOOR_OPTION_FILE, offsetof(command_settings, scan.genes), "FILE", NULL,
     "Annotation (GFF3 or GTF), to name the genes in each region", .format = "genes"},
    {"sets", SPOOR_OPTION_FILE, offsetof(command_settings, scan.sets), "FILE", NULL,
     "Sets of those genes (GMT) or of features (BED), to test as `enrich` does",
     .format = "gene_sets"},
    {"env", SPOOR_OPTION_FILE, offsetof(command_settings, scan.environment), "FILE", NULL,
     "Variables of each population or sample, to find alleles that follow them",
     .format = "environment"},
    {"window", SPOOR_OPTION_INTEGER, offsetof(command_settings, scan.window), "BP", NULL,
     "Width of the windows (default: a few dozen SNPs)", .low = 4, .high = 1e12},
    {"methods", SPOOR_OPTION_LIST, offsetof(command_settings, scan.methods), "LIST", NULL,
     "Score by these methods, such as clr,h12,ihs, in place of the detector"},
    {"model", SPOOR_OPTION_FILE, offsetof(command_settings, scan.model), "FILE", NULL,
     "A classifier from `spoor train`, to score by with the methods", .format = "model"},
    {"ranks-only", SPOOR_OPTION_FLAG, offsetof(command_settings, scan.ranks_only), NULL, NULL,
     "Rank regions without simulating a null, which is most of the work"},
    {"repeat", SPOOR_OPTION_TEXT, offsetof(command_settings, repeat), "FILE", NULL,
     "Repeat the scan that this run.json records"},
    {"verdict", SPOOR_OPTION_GROUP, offsetof(command_settings, scan.verdict),
     .group = spoor_verdict_options},
    {"biology", SPOOR_OPTION_GROUP, offsetof(command_settings, scan.biology),
     .group = spoor_biology_options},
    {"input", SPOOR_OPTION_GROUP, offsetof(command_settings, scan.input),
     .group = spoor_input_options},
    {0},
};

static void tell_regions(const spoor_table *regions, const char *directory, const spoor_log *log)
{
    size_t significant = 0;
    bool judged = false;
    for (size_t rank = 0; rank < regions->num_rows; rank++) {
        const char *verdict = SPOOR_ROW(spoor_region_row, regions, rank)->significant;
        judged |= verdict != NULL;
        significant += verdict != NULL && strcmp(verdict, "yes") == 0;
    }
    if (regions->num_rows == 0) {
        spoor_log_note(log, "no region stands out");
    } else if (judged) {
        spoor_log_note(log, "%zu significant region%s", significant, significant == 1 ? "" : "s");
    }
    for (size_t rank = 0; rank < SPOOR_MIN(regions->num_rows, REGIONS_SHOWN); rank++) {
        const spoor_region_row *row = SPOOR_ROW(spoor_region_row, regions, rank);
        char verdict[64] = "";
        if (!isnan(row->q_value)) {
            snprintf(verdict, sizeof(verdict), ", q = %.2g", row->q_value);
        }
        spoor_log_note(
            log, "%s region %s:%" PRId64 "-%" PRId64 ", peak %" PRId64 ": %s%s%s%s%s%s%s%s",
            rank == 0 ? "top " : "next", row->chrom, row->start, row->end, row->peak, row->type,
            row->population ? " in " : "", row->population ? row->population : "", verdict,
            row->selected_in ? "; selected in " : "", row->selected_in ? row->selected_in : "",
            row->flags ? "; flags: " : "", row->flags ? row->flags : "");
    }
    if (directory != NULL) {
        spoor_log_note(log, "report: %s/report.html", directory);
    }
}

/* Each is named as its file is. The details are worked out only for a directory. */
static int keep_findings(spoor_findings *findings, const spoor_job *job, spoor_error *error)
{
    const int last = job->output != NULL ? SPOOR_NUM_FOUND - 1 : SPOOR_FOUND_METHODS;
    int status = SPOOR_OK;
    for (int found = 0; status == SPOOR_OK && found <= last; found++) {
        const char *file = basename(spoor_found_layouts[found].file);
        char name[32];
        snprintf(name, sizeof(name), "%.*s", (int) strcspn(file, "."), file);
        status = spoor_named_tables_add(job->results, name, findings->tables[found], error);
        findings->tables[found] = NULL;
    }
    return status;
}

static int scan(const spoor_job *job, const json_t *expected_inputs, spoor_error *error)
{
    spoor_named_paths named = {0};
    const spoor_scan_request request = {.settings =
                                            &((command_settings *) job->sets[0].settings)->scan,
                                        .command = job->essential,
                                        .expected_inputs = expected_inputs,
                                        .directory = job->output,
                                        .seed = job->seed,
                                        .log = job->log,
                                        .steps = job->steps,
                                        .named = &named};
    spoor_findings findings = {0};
    int status = spoor_paths_list(job->sets, job->num_sets, (spoor_strings){0}, &named, error);
    status = status ? status : spoor_scan(&request, &findings, error);
    spoor_named_paths_free(&named);
    const spoor_table *regions = findings.tables[SPOOR_FOUND_REGIONS];
    if (status == SPOOR_OK && regions != NULL) {
        tell_regions(regions, job->output, job->log);
        status = job->results == NULL ? SPOOR_OK : keep_findings(&findings, job, error);
    }
    spoor_findings_free(&findings);
    return status;
}

static int read_command(const char *path, const json_t *record, spoor_arena *arena,
                        spoor_strings *words_out, spoor_error *error)
{
    const json_t *command = json_object_get(record, "command");
    const char *version = json_string_value(json_object_get(record, "version"));
    for (size_t index = 0; json_is_string(json_array_get(command, index)); index++) {
        if (!spoor_strings_add(words_out, json_string_value(json_array_get(command, index)),
                               arena)) {
            return spoor_no_memory(error);
        }
    }
    if (version == NULL || words_out->count < 3 || words_out->count != json_array_size(command) ||
        strcmp(words_out->items[1], "scan") != 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s does not record a scan", path);
    }
    return SPOOR_OK;
}

static int repeat(const char *path, const spoor_job *given, spoor_error *error)
{
    json_error_t fault;
    json_t *record = json_load_file(path, 0, &fault);
    if (record == NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: %s", path, fault.text);
    }
    spoor_arena arena = {0};
    spoor_strings words = {0};
    spoor_job job = {0};
    int status = read_command(path, record, &arena, &words, error);
    status = status ? status : spoor_job_parse(&job, words, error);
    job.essential = words;
    job.output = given->output;
    job.log = given->log;
    job.results = given->results;
    status = status ? status : spoor_job_load(&job, error);
    status = status ? status : scan(&job, json_object_get(record, "inputs"), error);
    spoor_job_close(&job);
    spoor_arena_free(&arena);
    json_decref(record);
    return status;
}

static int run(void *context, const spoor_job *job, spoor_error *error)
{
    command_settings *settings = context;
    if (job->output == NULL && job->results == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "name a directory for the results with -o");
    }
    if (settings->repeat == NULL) {
        return scan(job, NULL, error);
    }
    const spoor_strings words = job->essential;
    const size_t others = words.count - (strchr(words.items[2], '=') != NULL ? 3 : 4);
    return others > 0 || job->shard != NULL
               ? spoor_fail(error, SPOOR_ERR_USAGE,
                            "--repeat takes its input and options from the record")
               : repeat(settings->repeat, job, error);
}

const spoor_command spoor_scan_command = {
    .name = "scan",
    .summary = "From genotypes to ranked regions, a verdict on each, and a report",
    .usage = "INPUT... -o DIR [options]",
    .description =
        "Reads the input once, leaves out relatives and poorly called stretches, and scores the "
        "genome with a trained detector. Every method that the data support is run as evidence. "
        "It then fits a neutral model, scores simulations of it, and gives each region a p-value "
        "and a q-value; or it says why it cannot. Each population of --pops, or each group that "
        "is found without it, is scanned by itself, and all are compared for local "
        "adaptation.\n\n"
        "DIR gets regions.tsv, windows.tsv, report.html, run.json, null.yaml and bedGraph tracks. "
        "An interrupted scan resumes when the same command is given again.",
    .example =
        "spoor scan genome.vcf.gz -o results\n"
        "spoor scan chr*.bcf --pops samples.tsv --pop CEU --vs YRI --genes genes.gff3 -o ceu",
    .options = options,
    .settings_size = sizeof(command_settings),
    .divisible = true,
    .has_common = true,
    .resumes = true,
    .run = run,
};
