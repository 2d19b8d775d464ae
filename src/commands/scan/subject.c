#include "commands/scan/subject.h"

#include "base/text.h"
#include "model/serialise.h"

static const char *name_of(const spoor_contig *view, spoor_arena *arena)
{
    static const char *const joints[SPOOR_MOST_CONTRASTED] = {"", " vs ", ", "};
    spoor_text name = {0};
    for (size_t panel = 0; panel < view->num_panels && view->panels[panel].name; panel++) {
        spoor_text_printf(&name, "%s%s", joints[panel], view->panels[panel].name);
    }
    const char *kept = name.data == NULL ? NULL : spoor_arena_copy_text(arena, name.data);
    arena->failed |= name.failed;
    spoor_text_free(&name);
    return kept;
}

static int take_census(void *context, spoor_error *error)
{
    spoor_scanner *scanner = context;
    spoor_subject *subject = spoor_subject_at_hand(scanner);
    return spoor_sample_measure(&subject->sample, &scanner->arena)
               ? spoor_sample_sfs(&subject->sample, &subject->sfs, error)
               : spoor_no_memory(error);
}

static void carry_census(void *context, spoor_parcel *parcel)
{
    spoor_scanner *scanner = context;
    spoor_subject *subject = spoor_subject_at_hand(scanner);
    spoor_sample *sample = &subject->sample;
    spoor_parcel_carry_new(parcel, &sample->bases_before, sample->num_contigs + 1, sizeof(int64_t),
                           &scanner->arena);
    spoor_parcel_carry(parcel, &sample->recombination_rate, sizeof(double));
    spoor_parcel_carry(parcel, &sample->unpolarised_share, sizeof(double));
    spoor_parcel_carry(parcel, &sample->substitution_rate, sizeof(double));
    spoor_sfs_carry(&subject->sfs, parcel);
}

int spoor_subject_lay_out(const spoor_sample *sample, spoor_tracks *tracks, spoor_error *error)
{
    tracks->width = sample->window;
    for (size_t index = 0; index < sample->num_contigs; index++) {
        const spoor_contig *contig = &sample->contigs[index];
        if (!spoor_tracks_add_piece(tracks, contig->start, contig->end)) {
            return spoor_no_memory(error);
        }
    }
    return SPOOR_OK;
}

int spoor_subject_run_methods(spoor_scanner *scanner, const spoor_contig *contigs,
                              const spoor_spool *spool, spoor_error *error)
{
    const spoor_scan_request *request = scanner->request;
    spoor_subject *subject = spoor_subject_at_hand(scanner);
    subject->sample =
        (spoor_sample){contigs, scanner->data.num_contigs, scanner->battery.window,
                       request->settings->verdict.b_map.content, scanner->battery.has_outgroup};
    const spoor_sample *sample = &subject->sample;
    spoor_diagnosis diagnosis = {0};
    for (size_t index = 0; index < sample->num_contigs; index++) {
        spoor_diagnosis_merge(&diagnosis, &contigs[index].panels[0].diagnosis);
    }
    subject->traits = spoor_diagnosis_traits(&diagnosis);
    subject->methods = scanner->battery;
    subject->methods.lacks_rare_variants = subject->traits.lacks_rare_variants;
    subject->study = spoor_study_of(&contigs[0], &subject->sfs, request->seed);
    if (spoor_has_reads(contigs->data.kind) &&
        spoor_study_add_priors(&subject->study, contigs, &scanner->priors, error)) {
        return error->status;
    }
    subject->sample.prior = subject->study.priors[0];
    int status = spoor_step_share(request->steps, "spectrum", scanner->num_subjects, take_census,
                                  carry_census, scanner, error);
    status = status ? status : spoor_subject_lay_out(sample, &subject->tracks, error);
    status = status
                 ? status
                 : spoor_battery_open(&subject->battery, &subject->methods, &subject->study, error);
    const spoor_contig_source source = {sample->num_contigs, contigs, spool,
                                        .number = scanner->num_subjects, .stage = "scanning"};
    return status ? status : spoor_battery_run(&subject->battery, &source, &subject->tracks, error);
}

static int run_detector(spoor_scanner *scanner, spoor_subject *subject, spoor_error *error)
{
    spoor_scanned_population *population = subject->population;
    const spoor_subsample *detected = &population->individuals.detected;
    const spoor_contig_source source = {subject->sample.num_contigs, detected->contigs,
                                        detected->spool, .number = scanner->num_subjects,
                                        .stage = "detecting"};
    spoor_measured_parts measured = {0};
    const bool failed =
        spoor_subject_lay_out(&subject->sample, &subject->detected, error) ||
        spoor_population_measure_backgrounds(&scanner->populations, population, &measured, error) ||
        spoor_detection_run(population->backgrounds, population->background_of, &measured, &source,
                            &subject->methods, &subject->detected, error);
    spoor_arena_free(&measured.arena);
    return failed ? error->status : SPOOR_OK;
}

static int score_windows(void *context, spoor_error *error)
{
    spoor_subject *subject = context;
    subject->scores = subject->by_detector
                          ? spoor_scores_of_detector(&subject->detected, &subject->arena)
                          : spoor_scores_of_signals(&subject->battery.signals, &subject->tracks,
                                                    &subject->tracks, &subject->arena);
    return subject->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int scan_subject(spoor_scanner *scanner, const spoor_contig *contigs,
                        const spoor_spool *spool, spoor_error *error)
{
    spoor_subject *subject = spoor_subject_at_hand(scanner);
    int status = spoor_subject_run_methods(scanner, contigs, spool, error);
    status = status || !subject->by_detector ? status : run_detector(scanner, subject, error);
    status = status ? status
                    : spoor_step_conclude(scanner->request->steps, score_windows, subject, error);
    status = status ? status : spoor_subjects_judge(scanner, 1, error);
    return status != SPOOR_OK && subject->name != NULL
               ? spoor_fail_within(error, "%s", subject->name)
               : status;
}

int spoor_scan_population(spoor_scanner *scanner, spoor_scanned_population *population,
                          double weight, spoor_error *error)
{
    scanner->subjects[scanner->num_subjects++] =
        (spoor_subject){population->name, population, .weight = weight,
                        .by_detector = spoor_scan_is_by_default(scanner)};
    const spoor_subsample *used = &population->individuals.used;
    return scan_subject(scanner, used->contigs, used->spool, error);
}

int spoor_scan_contrast(spoor_scanner *scanner, const spoor_contrast *contrast, double weight,
                        spoor_error *error)
{
    const spoor_contig *contigs =
        spoor_dataset_view(&scanner->data, contrast, scanner->battery.window, &scanner->arena);
    scanner->subjects[scanner->num_subjects++] = (spoor_subject){
        contigs != NULL ? name_of(contigs, &scanner->arena) : NULL, .weight = weight};
    return scanner->arena.failed
               ? spoor_no_memory(error)
               : scan_subject(scanner, contigs, &scanner->data.store.spool, error);
}

void spoor_subject_free(spoor_subject *subject)
{
    spoor_arena_free(&subject->arena);
    spoor_calibration_free(&subject->calibration);
    spoor_tracks_free(&subject->detected);
    spoor_tracks_free(&subject->tracks);
    spoor_battery_free(&subject->battery);
    spoor_sfs_free(&subject->sfs);
    spoor_b_map_free(&subject->fitted_b);
}
