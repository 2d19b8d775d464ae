#include "commands/scan/publish.h"

#include <string.h>

#include "io/json_text.h"
#include "model/totals.h"
#include "store/fingerprint.h"

static json_t *text_or_null(const char *text)
{
    return text != NULL ? spoor_json_text(text) : json_null();
}

json_t *spoor_record_inputs(const spoor_scanner *scanner)
{
    const spoor_table *inputs = scanner->data.inputs;
    json_t *list = json_array();
    for (size_t row = 0; row < inputs->num_rows; row++) {
        json_t *input = json_object();
        for (size_t column = 0; column < inputs->num_columns; column++) {
            const double number = spoor_table_number(inputs, row, column);
            json_object_set_new(input, inputs->columns[column].name,
                                isnan(number) ? text_or_null(spoor_table_text(inputs, row, column))
                                              : json_integer((json_int_t) number));
        }
        json_array_append_new(list, input);
    }
    return list;
}

/* The maps, masks, annotations and tables. NULL if memory ran out. */
static json_t *record_other_inputs(const spoor_named_paths *named)
{
    json_t *list = json_array();
    spoor_text mark = {0};
    bool failed = false;
    for (const spoor_named_path *file = named->items; file < named->items + named->count; file++) {
        if (spoor_path_is_written(*file) || spoor_is_plain_word(*file)) {
            continue;
        }
        spoor_text_clear(&mark);
        const bool is_piped = !spoor_fingerprint(file->path, &mark);
        if (is_piped || (mark.length > 0 && !mark.failed)) {
            json_t *input = json_pack("{ss so ss?}", "option", file->option->name, "path",
                                      spoor_json_text(file->path), "fingerprint",
                                      is_piped ? NULL : mark.data + strlen(file->path) + 2);
            failed |= json_array_append_new(list, input) != 0;
        }
        failed |= mark.failed;
    }
    spoor_text_free(&mark);
    if (failed) {
        json_decref(list);
    }
    return failed ? NULL : list;
}

static json_t *record_null(const spoor_subject *subject)
{
    const spoor_calibration *calibration = &subject->calibration;
    const spoor_neutral_model *model = &calibration->fit.model;
    if (calibration->fit.description == NULL) {
        return json_null();
    }
    const spoor_departures *departures = &model->departures;
    const spoor_roughness *roughness = &departures->roughness;
    return json_pack(
        "{ss so so ss sf sf sf sf sf sf sf sf sf sb sI so}", "history",
        calibration->fit.description, "does_not_reproduce", text_or_null(calibration->fit.misfit),
        "assumed", text_or_null(calibration->fit.assumed), "sampled_deme",
        model->history.demes[model->deme].name, "mutation_rate", model->mutation_rate,
        "recombination_rate", model->recombination_factor * subject->null_sample.recombination_rate,
        "recombination_spread", roughness->rate_spread, "hotspot_share", roughness->hotspot_share,
        "mutation_spread", roughness->mutation_spread, "size_spread", roughness->size_spread,
        "merger_rate", departures->merger_rate, "inbreeding", departures->errors.inbreeding,
        "allele_dropout", departures->errors.allele_dropout, "ascertained",
        calibration->fit.is_ascertained, "simulated_bases",
        (json_int_t) calibration->simulated_bases, "inflation",
        calibration->refusal == NULL ? json_real(calibration->null.inflation) : json_null());
}

static json_t *record_samples(const spoor_scanner *scanner)
{
    json_t *list = json_array();
    for (size_t index = 0; index < scanner->num_subjects; index++) {
        const spoor_subject *subject = &scanner->subjects[index];
        const spoor_study *study = &subject->study;
        if (subject->population || subject->compared || subject->calibration.fit.description) {
            json_array_append_new(
                list,
                json_pack(
                    "{so ss sb sI ss sb sb so so}", "population", text_or_null(subject->name),
                    "data", spoor_data_kinds[study->kind].name, "is_comparison",
                    subject->population == NULL, "haplotypes",
                    (json_int_t) spoor_contig_haplotypes(subject->sample.contigs), "scored_by",
                    subject->by_detector ? "detector"
                    : subject->compared  ? "comparison"
                                         : "methods",
                    "phased", study->phased && study->has_genotypes, "polarised", study->polarised,
                    "no_verdict_because", text_or_null(spoor_subject_caveat(subject)), "null",
                    record_null(subject)));
        }
    }
    return list;
}

static json_t *record_verdict(const spoor_scanner *scanner)
{
    spoor_text reason = {0};
    bool given = false;
    for (size_t index = 0; index < scanner->num_subjects; index++) {
        const spoor_subject *subject = &scanner->subjects[index];
        const char *caveat = spoor_subject_caveat(subject);
        given |= caveat == NULL;
        if (caveat != NULL && reason.length == 0) {
            const bool is_named = subject->name != NULL && !scanner->request->settings->ranks_only;
            spoor_text_printf(&reason, "%s%s%s%s", is_named ? "For " : "",
                              is_named ? subject->name : "", is_named ? ": " : "", caveat);
        }
    }
    const double fdr = scanner->request->settings->verdict.fdr;
    given |= scanner->num_regions > 0 && scanner->regions[0].q_value <= fdr;
    json_t *verdict = reason.failed ? NULL
                                    : json_pack("{sb so sf}", "given", given, "reason",
                                                text_or_null(reason.data), "fdr", fdr);
    spoor_text_free(&reason);
    return verdict;
}

bool spoor_publish_record(const spoor_scanner *scanner, spoor_findings *findings)
{
    const spoor_scan_request *request = scanner->request;
    const spoor_table *account = scanner->data.account;
    json_t *command = json_array();
    for (size_t word = 0; word < request->command.count; word++) {
        json_array_append_new(command, text_or_null(request->command.items[word]));
    }
    json_t *records = json_object();
    for (size_t row = 0; row < account->num_rows; row++) {
        const spoor_cell *cells = spoor_table_row(account, row);
        json_object_set_new(records, cells[0].text, json_integer(cells[1].integer));
    }
    json_t *record =
        json_pack("{ss so sI so so sI so so}", "version", spoor_version(), "command", command,
                  "seed", (json_int_t) request->seed, "inputs", spoor_record_inputs(scanner),
                  "records", records, "window", (json_int_t) scanner->battery.window, "samples",
                  record_samples(scanner), "verdict", record_verdict(scanner));
    spoor_error error;
    return json_object_update_new(findings->run, record) == 0 &&
           json_object_update_new(findings->run,
                                  json_pack("{so sb}", "other_inputs",
                                            record_other_inputs(request->named), "all_genes",
                                            request->settings->genes.content != NULL)) == 0 &&
           spoor_table_append(findings->tables[SPOOR_FOUND_ACCOUNT], account, 0, account->num_rows,
                              &error) == SPOOR_OK;
}
