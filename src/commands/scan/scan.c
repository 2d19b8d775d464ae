#include "commands/scan/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/text.h"
#include "commands/scan/genealogies.h"
#include "commands/scan/publish.h"
#include "commands/scan/ranking.h"
#include "commands/scan/sweeps.h"
#include "commands/scan/variables.h"
#include "model/genes.h"
#include "model/grid.h"
#include "model/naming.h"

enum {
    MANY_CONTRASTS = 30 /* More get a note. */
};

const spoor_option spoor_verdict_options[] = {
    {"fdr", SPOOR_OPTION_REAL, offsetof(spoor_verdict_settings, fdr), "Q", "0.05",
     "False discovery rate at which a region is significant", .low = 1e-9, .high = 0.5},
    {"effort", SPOOR_OPTION_REAL, offsetof(spoor_verdict_settings, effort), "X", "1",
     "Simulate this many times the usual amount; more sharpens small p-values", .low = 0.2,
     .high = 1000},
    {"b-map", SPOOR_OPTION_FILE, offsetof(spoor_verdict_settings, b_map), "FILE", NULL,
     "B values, so that the null has background selection", .format = "b_values"},
    {"keep-relatives", SPOOR_OPTION_FLAG, offsetof(spoor_verdict_settings, keep_relatives), NULL,
     NULL, "Keep the clones, close relatives and outliers that would be left out"},
    {0},
};

static bool find_preset(const char *name, spoor_preset *preset_out)
{
    for (size_t index = 0; spoor_preset_at(index, preset_out); index++) {
        if (spoor_preset_is_named(preset_out, name)) {
            return true;
        }
    }
    return false;
}

static int fail_unknown_method(const char *name, spoor_error *error)
{
    spoor_text known = {0};
    spoor_preset preset;
    const char *last = "";
    for (size_t index = 0; spoor_preset_at(index, &preset); index++) {
        const char *label = spoor_preset_label(&preset);
        if (strcmp(label, last) != 0) {
            spoor_text_printf(&known, "%s%s", index > 0 ? ", " : "", label);
        }
        last = label;
    }
    spoor_fail(error, SPOOR_ERR_USAGE, "--methods: scan has no method '%s'; it has %s", name,
               spoor_text_string(&known));
    spoor_text_free(&known);
    return SPOOR_ERR_USAGE;
}

static int check_methods(const spoor_strings *methods, spoor_error *error)
{
    for (size_t index = 0; index < methods->count; index++) {
        spoor_preset preset;
        if (!find_preset(methods->items[index], &preset)) {
            return fail_unknown_method(methods->items[index], error);
        }
    }
    return SPOOR_OK;
}

static int check_contig_names(const spoor_scanner *self, spoor_error *error)
{
    const spoor_scan_settings *settings = self->request->settings;
    const spoor_genes *genes = settings->genes.content;
    const spoor_b_map *b_map = settings->verdict.b_map.content;
    bool genes_match = genes == NULL;
    bool b_map_matches = b_map == NULL;
    for (size_t index = 0; index < self->data.num_contigs; index++) {
        const char *name = self->data.contigs[index].name;
        genes_match = genes_match || spoor_contig_find(&genes->contigs, name) >= 0;
        b_map_matches = b_map_matches || spoor_b_map_find(b_map, name) != NULL;
    }
    if (genes_match && b_map_matches) {
        return SPOOR_OK;
    }
    const spoor_names *theirs = genes_match ? &b_map->contigs : &genes->contigs;
    return spoor_fail_unshared_contigs(
        genes_match ? settings->verdict.b_map.path : settings->genes.path,
        theirs->count > 0 ? theirs->items[0] : "", self->data.contigs[0].name, error);
}

static int check_inputs(const spoor_scanner *self, spoor_error *error)
{
    const json_t *expected = self->request->expected_inputs;
    if (expected == NULL) {
        return SPOOR_OK;
    }
    json_t *inputs = spoor_record_inputs(self);
    const bool changed = !json_equal(inputs, expected);
    json_decref(inputs);
    return changed ? spoor_fail(error, SPOOR_ERR_DATA,
                                "the input files are not those that the recorded run read")
                   : SPOOR_OK;
}

static int choose_window(spoor_scanner *self, spoor_error *error)
{
    const spoor_scan_request *request = self->request;
    const int64_t given = request->settings->window;
    const int64_t window = given > 0 ? given : self->data.window;
    int64_t bases = 0;
    for (size_t index = 0; index < self->data.num_contigs; index++) {
        const spoor_mask *callable = &self->data.contigs[index].callable;
        bases += callable->intervals[callable->count - 1].end - callable->intervals[0].start;
    }
    if (bases / window > SPOOR_MOST_GRID_POINTS) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "windows of %" PRId64 " bp would number over %d; give a wider --window",
                          window, SPOOR_MOST_GRID_POINTS);
    }
    /* Other sources of ancestral alleles cover only the sites that vary in some larger panel. */
    const char *ancestral = request->settings->input.ancestral;
    const bool has_outgroup = ancestral != NULL && strncasecmp(ancestral, "sample:", 7) == 0;
    self->battery = (spoor_battery_settings){window,
                                             request->settings->methods,
                                             request->alone,
                                             self->data.runner,
                                             has_outgroup,
                                             .model_path = request->settings->model.path,
                                             &request->settings->biology};
    return SPOOR_OK;
}

static bool takes_width(const spoor_scanner *self, size_t width)
{
    return self->request->alone == NULL || spoor_setup_width(self->request->alone) == width;
}

/* The populations' own scans share a weight of 1. A whole sample has two thirds of that if its
 * groups are scanned too. */
static int scan_populations(spoor_scanner *self, spoor_error *error)
{
    spoor_scanned_population *items = self->populations.items;
    double counts[2] = {0};
    for (size_t index = 0; index < self->populations.count; index++) {
        counts[items[index].is_group] += items[index].is_focal;
    }
    const double shares[2] = {counts[1] > 0 ? 2.0 / 3 : 1, 1.0 / 3};
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < self->populations.count; index++) {
        const bool is_group = items[index].is_group;
        if (items[index].is_focal) {
            status = spoor_scan_population(self, &items[index], shares[is_group] / counts[is_group],
                                           error);
        }
    }
    return status;
}

/* Every named population or group, the focal ones first. */
static int list_compared(spoor_scanner *self, spoor_error *error)
{
    spoor_compared *compared = &self->compared;
    compared->members =
        SPOOR_NEW(&self->arena, spoor_scanned_population *, self->populations.count + 1);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    for (size_t turn = 0; self->populations.compares && turn < 2 * self->populations.count;
         turn++) {
        spoor_scanned_population *population =
            &self->populations.items[turn % self->populations.count];
        if (population->name != NULL && population->is_focal == (turn < self->populations.count)) {
            compared->members[compared->count++] = population;
        }
    }
    const char *path = self->request->settings->environment.path;
    if (path != NULL && compared->count < 3) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--env needs %s",
                          self->populations.compares
                              ? "three or more populations, and the sample has fewer; see --pops"
                              : "the default scores, and so no --methods or --model");
    }
    return SPOOR_OK;
}

/* With chosen methods, every ordered pair and, if --vs names two or more, every trio. */
static int list_contrasts(spoor_scanner *self, spoor_contrast **lists, size_t *counts,
                          spoor_error *error)
{
    const spoor_setup *alone = self->request->alone;
    const spoor_contig *first = &self->data.contigs[0];
    const size_t widest = SPOOR_MIN(first->num_panels, spoor_contrast_offer(&self->data.chosen, 2));
    int status = alone != NULL ? spoor_setup_check_width(alone, widest, error) : SPOOR_OK;
    for (size_t width = 2; status == SPOOR_OK && width <= widest; width++) {
        if (takes_width(self, width) && !spoor_scan_is_by_default(self)) {
            status = spoor_contrasts_list(&self->data.chosen, first, width, false,
                                          &lists[width - 1], &counts[width - 1], error);
            self->num_contrasts += counts[width - 1];
        }
    }
    if (self->num_contrasts > MANY_CONTRASTS) {
        spoor_log_note(self->request->log,
                       "%zu contrasts of populations will be scanned; --pop and --vs choose fewer",
                       self->num_contrasts);
    }
    return status;
}

/* Before the populations' own scans, so that a bad table is told at once. */
static int check_variables(spoor_scanner *self, spoor_error *error)
{
    const spoor_scan_settings *settings = self->request->settings;
    const size_t count = self->compared.count * spoor_scan_num_variables(settings);
    double *values = SPOOR_NEW(&self->arena, double, count + 1);
    return values == NULL ? spoor_no_memory(error)
           : count == 0   ? SPOOR_OK
                          : spoor_variables_of(&settings->environment, self->compared.members,
                                               self->compared.count, values, error);
}

static int scan_subjects(spoor_scanner *self, spoor_error *error)
{
    const spoor_scan_settings *settings = self->request->settings;
    self->populations =
        (spoor_populations){&self->data, self->battery.window, settings->verdict.keep_relatives,
                            self->battery.has_outgroup, spoor_scan_is_by_default(self)};
    if (self->populations.compares && self->data.contigs[0].num_panels > SPOOR_MOST_COMPARED) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "over %d populations cannot be compared; join close ones, choose with "
                          "--pop, or leave out --pops and let groups be found",
                          SPOOR_MOST_COMPARED);
    }
    spoor_contrast *lists[SPOOR_MOST_CONTRASTED] = {NULL};
    size_t counts[SPOOR_MOST_CONTRASTED] = {0};
    int status = list_contrasts(self, lists, counts, error);
    if (status == SPOOR_OK && takes_width(self, 1)) {
        status = spoor_populations_choose(&self->populations, error);
    }
    status = status ? status : list_compared(self, error);
    self->subjects = SPOOR_NEW(&self->arena, spoor_subject,
                               self->populations.count + self->num_contrasts + 1 +
                                   spoor_scan_num_variables(settings));
    status = self->subjects == NULL ? spoor_no_memory(error) : status;
    status = status ? status : check_variables(self, error);
    status = status ? status : scan_populations(self, error);
    status = status || self->compared.count < 2 ? status : spoor_scan_comparison(self, error);
    for (size_t list = 0; list < SPOOR_MOST_CONTRASTED; list++) {
        for (size_t index = 0; status == SPOOR_OK && index < counts[list]; index++) {
            status = spoor_scan_contrast(self, &lists[list][index],
                                         1 / (double) self->num_contrasts, error);
        }
        free(lists[list]);
    }
    return status;
}

static bool was_considered(const spoor_scanner *self, const char *name)
{
    for (size_t index = 0; index < self->num_subjects; index++) {
        const spoor_battery *battery = &self->subjects[index].battery;
        for (size_t member = 0; member < battery->num_members; member++) {
            if (spoor_preset_is_named(&battery->members[member].preset, name)) {
                return true;
            }
        }
    }
    return false;
}

/* Say once what was left out and why, however many subjects it holds for. */
static void tell_omissions(const spoor_scanner *self)
{
    const spoor_strings *asked = &self->request->settings->methods;
    for (size_t index = 0; index < asked->count; index++) {
        const char *name = asked->items[index];
        spoor_preset preset;
        if (!was_considered(self, name) && find_preset(name, &preset)) {
            spoor_log_note(self->request->log, "left out: %s needs %s", name,
                           preset.needs_model ? "--model"
                                              : "more populations; see --pops and --vs");
        }
    }
    const spoor_data_kind kind = self->data.contigs->data.kind;
    const char *holdings = spoor_data_kinds[kind].holdings;
    if (spoor_has_reads(kind)) {
        spoor_log_note(self->request->log,
                       "left out: haplotype and LD methods, B statistics, genealogies and "
                       "fine-mapping need genotypes, and the input has %s",
                       holdings);
    }
    spoor_names told = {0};
    for (size_t index = 0; index < self->num_subjects; index++) {
        const spoor_battery *battery = &self->subjects[index].battery;
        for (size_t member = 0; member < battery->num_members; member++) {
            const char *reason = battery->members[member].absence;
            const int64_t known = (int64_t) told.count;
            if (reason != NULL && !(spoor_has_reads(kind) && strstr(reason, holdings) != NULL) &&
                spoor_names_add(&told, reason) == known) {
                spoor_log_note(self->request->log, "left out: %s", reason);
            }
        }
    }
    spoor_names_free(&told);
}

static const char *misfit_of(const spoor_subject *subject)
{
    return subject->calibration.refusal == NULL ? subject->calibration.fit.misfit : NULL;
}

/* Give each reason once, with the populations that it holds for. */
static void tell_reasons(const spoor_scanner *self, const char *(*reason_of)(const spoor_subject *),
                         const char *outcome, const char *preamble)
{
    spoor_names told = {0};
    spoor_text names = {0};
    for (size_t index = 0; index < self->num_subjects; index++) {
        const char *reason = reason_of(&self->subjects[index]);
        const int64_t known = (int64_t) told.count;
        if (reason == NULL || spoor_names_add(&told, reason) != known) {
            continue;
        }
        spoor_text_clear(&names);
        for (size_t other = index; other < self->num_subjects; other++) {
            const spoor_subject *subject = &self->subjects[other];
            const char *own = reason_of(subject);
            if (subject->name != NULL && own != NULL && strcmp(own, reason) == 0 &&
                (subject->population != NULL || subject->compared != NULL)) {
                spoor_text_printf(&names, "%s%s", names.length > 0 ? ", " : " for ", subject->name);
            }
        }
        spoor_log_note(self->request->log, "%s%s: %s%s", outcome, spoor_text_string(&names),
                       preamble, reason);
    }
    spoor_text_free(&names);
    spoor_names_free(&told);
}

static int conclude(void *context, spoor_error *error)
{
    spoor_scanner *self = context;
    tell_omissions(self);
    tell_reasons(self, misfit_of, "a stricter threshold",
                 "no neutral model reproduces the data's ");
    tell_reasons(self, spoor_subject_caveat, "no verdict", "");
    if (spoor_scan_rank(self, error) || spoor_scan_map_sweeps(self, error) ||
        spoor_findings_init(self->findings, error)) {
        return error->status;
    }
    const int status =
        spoor_publish_results(self, self->findings) && spoor_publish_sweeps(self, self->findings)
            ? SPOOR_OK
            : spoor_no_memory(error);
    if (status != SPOOR_OK || self->request->directory == NULL) {
        return status;
    }
    return spoor_scan_genealogies(self, self->findings, error)
               ? error->status
               : spoor_publish_scan(self, self->findings, error);
}

int spoor_scan(const spoor_scan_request *request, spoor_findings *findings, spoor_error *error)
{
    spoor_scanner self = {request, findings};
    spoor_input_settings input = request->settings->input;
    input.checksums = request->directory != NULL;
    input.keep_trees = request->alone != NULL
                           ? request->alone->needs & SPOOR_NEEDS_TREES
                           : spoor_presets_take_trees(&request->settings->methods);
    input.takes_reads = request->alone == NULL || request->alone->needs & SPOOR_TAKES_READS;
    const spoor_runner runner = {request->steps, request->log, request->directory};
    int status = check_methods(&request->settings->methods, error);
    status = status ? status : spoor_scan_check_sets(request->settings, error);
    status = status ? status : spoor_dataset_read(&self.data, &input, runner, error);
    self.priors = (spoor_count_priors){self.data.contigs, self.data.num_contigs};
    status = status ? status : check_contig_names(&self, error);
    status = status ? status : check_inputs(&self, error);
    status = status ? status : choose_window(&self, error);
    status = status ? status : scan_subjects(&self, error);
    status = status ? status : spoor_step_conclude(request->steps, conclude, &self, error);
    for (size_t index = 0; index < self.num_subjects; index++) {
        spoor_subject_free(&self.subjects[index]);
    }
    spoor_tracks_free(&self.compared.measures);
    spoor_populations_free(&self.populations);
    spoor_arena_free(&self.priors.arena);
    spoor_dataset_free(&self.data);
    spoor_arena_free(&self.arena);
    return status;
}
