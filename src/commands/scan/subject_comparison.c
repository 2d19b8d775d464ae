/* One scan for differentiation among all the populations, and one along each variable. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "commands/scan/subject.h"
#include "commands/scan/variables.h"

enum {
    LEAST_DETECTED = 8 /* Haplotypes: the smallest sample that the detector was trained on. */
};

/* Beside 1 for the populations' own scans together. One who gives variables asks about them. */
static const double differentiation_weight = 1, environment_weight = 2;

static uint32_t haplotypes_of(const spoor_scanned_population *population)
{
    return population->individuals.used.contigs[0].panels[0].num_haplotypes;
}

static int compare_samples(const void *first, const void *second)
{
    const spoor_scanned_population *one = *(spoor_scanned_population *const *) first;
    const spoor_scanned_population *other = *(spoor_scanned_population *const *) second;
    const int order = SPOOR_COMPARE(haplotypes_of(other), haplotypes_of(one));
    return order != 0 ? order : strcmp(one->name, other->name);
}

/* Contigs with a panel from each member. Every sample keeps all the sites, so they line up. */
static const spoor_contig *side_by_side(spoor_scanner *scanner, bool for_detector)
{
    const spoor_compared *compared = &scanner->compared;
    const size_t count = scanner->data.num_contigs;
    spoor_contig *contigs = SPOOR_NEW(&scanner->arena, spoor_contig, count);
    spoor_panel *panels = SPOOR_NEW(&scanner->arena, spoor_panel, count * compared->count);
    for (size_t member = 0; !scanner->arena.failed && member < compared->count; member++) {
        const spoor_individuals *individuals = &compared->members[member]->individuals;
        const spoor_contig *own =
            (for_detector ? individuals->detected : individuals->used).contigs;
        for (size_t index = 0; index < count; index++) {
            if (member == 0) {
                contigs[index] = own[index];
                contigs[index].num_panels = compared->count;
                contigs[index].panels = panels + index * compared->count;
            }
            contigs[index].panels[member] = own[index].panels[0];
        }
    }
    return contigs;
}

/* Such as "A vs B", "A vs B, C", "A vs B vs C" or "26 populations". */
static const char *name_of(const spoor_compared *compared, spoor_arena *arena)
{
    spoor_scanned_population *const *members = compared->members;
    const bool has_sides = !members[compared->count - 1]->is_focal;
    spoor_text name = {0};
    if (!has_sides && compared->count > SPOOR_MOST_CONTRASTED) {
        spoor_text_printf(&name, "%zu %s", compared->count,
                          members[0]->is_group ? "groups" : "populations");
    }
    for (size_t index = name.length > 0 ? compared->count : 0; index < compared->count; index++) {
        const bool is_same_side =
            index > 0 && has_sides && members[index]->is_focal == members[index - 1]->is_focal;
        spoor_text_printf(&name, "%s%s",
                          index == 0     ? ""
                          : is_same_side ? ", "
                                         : " vs ",
                          members[index]->name);
    }
    const char *kept = spoor_arena_copy_text(arena, spoor_text_string(&name));
    arena->failed |= name.failed;
    spoor_text_free(&name);
    return kept;
}

/* The methods, as evidence, see the populations in the order of the name. */
static int start_subject(spoor_scanner *scanner, spoor_error *error)
{
    spoor_compared *compared = &scanner->compared;
    scanner->subjects[scanner->num_subjects++] = (spoor_subject){
        name_of(compared, &scanner->arena), NULL, compared, .weight = differentiation_weight};
    const spoor_contig *contigs = side_by_side(scanner, false);
    return scanner->arena.failed
               ? spoor_no_memory(error)
               : spoor_subject_run_methods(scanner, contigs,
                                           compared->members[0]->individuals.used.spool, error);
}

static int measure_distances(void *context, spoor_error *error)
{
    spoor_scanner *scanner = context;
    spoor_sample autosomes = scanner->compared.sample;
    autosomes.contigs = spoor_dataset_autosomes(&scanner->data, autosomes.contigs,
                                                &autosomes.num_contigs, &scanner->arena);
    if (!scanner->arena.failed && spoor_sample_measure(&autosomes, &scanner->arena)) {
        scanner->compared.distances = spoor_distances_of(&autosomes, &scanner->arena);
    }
    return scanner->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static void carry_distances(void *context, spoor_parcel *parcel)
{
    spoor_scanner *scanner = context;
    spoor_distances_carry(&scanner->compared.distances, parcel, &scanner->arena);
}

static int choose_axes(spoor_scanner *scanner, spoor_error *error)
{
    spoor_compared *compared = &scanner->compared;
    const spoor_file *table = &scanner->request->settings->environment;
    const size_t num_variables = spoor_scan_num_variables(scanner->request->settings);
    bool *is_focal = SPOOR_NEW(&scanner->arena, bool, compared->count);
    double *variables = SPOOR_NEW(&scanner->arena, double, compared->count *num_variables + 1);
    if (scanner->arena.failed) {
        return spoor_no_memory(error);
    }
    bool has_sides = false;
    for (size_t member = 0; member < compared->count; member++) {
        is_focal[member] = compared->members[member]->is_focal;
        has_sides |= !is_focal[member];
    }
    if ((num_variables > 0 &&
         spoor_variables_of(table, compared->members, compared->count, variables, error)) ||
        spoor_step_share(scanner->request->steps, "distance", 0, measure_distances, carry_distances,
                         scanner, error)) {
        return error->status;
    }
    const int64_t bases = compared->sample.bases_before[compared->sample.num_contigs];
    compared->comparison.axes = spoor_axes_choose(
        &(spoor_axes_request){&compared->distances, compared->sample.contigs[0].panels,
                              has_sides ? is_focal : NULL, variables, num_variables,
                              bases < SPOOR_LEAST_BACKGROUND * compared->sample.window},
        &scanner->arena);
    return scanner->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int measure(spoor_scanner *scanner, spoor_error *error)
{
    spoor_compared *compared = &scanner->compared;
    spoor_comparison *comparison = &compared->comparison;
    const bool detects = compared->count <= SPOOR_MOST_DETECTED &&
                         haplotypes_of(compared->members[compared->count - 1]) >= LEAST_DETECTED;
    comparison->is_ascertained = scanner->data.traits.lacks_rare_variants;
    comparison->spools = SPOOR_NEW(&scanner->arena, const spoor_spool *, compared->count);
    int status = scanner->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < compared->count; index++) {
        spoor_scanned_population *member = compared->members[index];
        comparison->spools[index] = member->individuals.used.spool;
        if (detects) {
            status =
                spoor_population_measure_backgrounds(&scanner->populations, member, NULL, error);
            comparison->detected[comparison->num_detected++] = (spoor_detected_population){
                member->backgrounds, member->background_of, member->individuals.detected.contigs};
        }
    }
    const spoor_contig_source source = {compared->sample.num_contigs, compared->sample.contigs,
                                        .number = scanner->num_subjects, .stage = "comparing"};
    status = status ? status : spoor_subject_lay_out(&compared->sample, &compared->measures, error);
    return status ? status
                  : spoor_comparison_run(comparison, &scanner->data.runner, &source,
                                         &compared->measures, error);
}

static int add_variable(spoor_scanner *scanner, size_t test, spoor_error *error)
{
    const spoor_environment *table = scanner->request->settings->environment.content;
    spoor_subject *first = spoor_subject_at_hand(scanner);
    spoor_subject *subject = first + test;
    spoor_text name = {0};
    spoor_text_printf(&name, "env:%s", table->variables.items[test - 1]);
    *subject = (spoor_subject){spoor_arena_copy_text(&scanner->arena, spoor_text_string(&name)),
                               NULL,
                               first->compared,
                               test,
                               environment_weight / (double) table->variables.count,
                               first->sample,
                               .study = first->study,
                               first->traits};
    scanner->arena.failed |= name.failed;
    spoor_text_free(&name);
    if (scanner->arena.failed || spoor_subject_lay_out(&first->sample, &subject->tracks, error) ||
        !spoor_tracks_allocate(&subject->tracks)) {
        return spoor_no_memory(error);
    }
    for (size_t piece = 0; piece < subject->tracks.num_pieces; piece++) {
        spoor_tracks_take_mask(&subject->tracks, piece, &first->sample.contigs[piece].callable);
    }
    return SPOOR_OK;
}

static int score_windows(void *context, spoor_error *error)
{
    spoor_scanner *scanner = context;
    spoor_compared *compared = &scanner->compared;
    const spoor_axes *axes = &compared->comparison.axes;
    compared->diversity = spoor_usual_diversity_of(axes, &compared->measures, &scanner->arena);
    for (size_t test = 0; test < axes->num_tests; test++) {
        spoor_subject *subject = spoor_subject_at_hand(scanner) + test;
        subject->differentiation =
            spoor_differentiation_of(&compared->comparison, test, &compared->measures,
                                     scanner->data.stands_apart, &scanner->arena);
        subject->scores = subject->differentiation.scores;
    }
    return scanner->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

int spoor_scan_comparison(spoor_scanner *scanner, spoor_error *error)
{
    spoor_compared *compared = &scanner->compared;
    if (start_subject(scanner, error)) {
        return error->status;
    }
    qsort(compared->members, compared->count, sizeof(spoor_scanned_population *), compare_samples);
    compared->sample = spoor_subject_at_hand(scanner)->sample;
    compared->sample.contigs = side_by_side(scanner, false);
    compared->smaller = side_by_side(scanner, true);
    int status = scanner->arena.failed ? spoor_no_memory(error) : choose_axes(scanner, error);
    status = status ? status : measure(scanner, error);
    const size_t num_tests = compared->comparison.axes.num_tests;
    for (size_t test = 1; status == SPOOR_OK && test < num_tests; test++) {
        status = add_variable(scanner, test, error);
    }
    status = status ? status
                    : spoor_step_conclude(scanner->request->steps, score_windows, scanner, error);
    status = status ? status : spoor_subjects_judge(scanner, num_tests, error);
    scanner->num_subjects += num_tests > 0 ? num_tests - 1 : 0;
    return status;
}
