#include "pipeline/scan/subject.h"

#include "base/text.h"
#include "divergence/background_fit.h"
#include "model/carriers.h"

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

static spoor_subject *subject_at_hand(const spoor_scanner *scanner)
{
    return &scanner->subjects[scanner->num_subjects - 1];
}

static int take_census(void *context, spoor_error *error)
{
    spoor_scanner *scanner = context;
    spoor_subject *subject = subject_at_hand(scanner);
    return spoor_sample_measure(&subject->sample, &scanner->arena)
               ? spoor_sample_tally(&subject->sample, &subject->tally, error)
               : spoor_no_memory(error);
}

static void carry_census(void *context, spoor_parcel *parcel)
{
    spoor_scanner *scanner = context;
    spoor_subject *subject = subject_at_hand(scanner);
    spoor_sample *sample = &subject->sample;
    spoor_parcel_carry_new(parcel, &sample->bases_before, sample->num_contigs + 1, sizeof(int64_t),
                           &scanner->arena);
    spoor_parcel_carry(parcel, &sample->recombination_rate, sizeof(double));
    spoor_parcel_carry(parcel, &sample->unpolarised_share, sizeof(double));
    spoor_parcel_carry(parcel, &sample->substitution_rate, sizeof(double));
    spoor_tally_carry(&subject->tally, parcel);
}

static int fetch_real(void *context, size_t piece, int worker, spoor_contig *contig_out,
                      spoor_error *error)
{
    (void) worker;
    (void) error;
    *contig_out = subject_at_hand(context)->sample.contigs[piece];
    return SPOOR_OK;
}

static void release_real(void *context, spoor_contig *contig)
{
    (void) contig;
    spoor_spool_rest(&((const spoor_scanner *) context)->data.spool);
}

static int survey(spoor_scanner *scanner, spoor_subject *subject, spoor_error *error)
{
    const spoor_sample *sample = &subject->sample;
    int status = spoor_step_share(scanner->request->steps, "spectrum", scanner->num_subjects,
                                  take_census, carry_census, scanner, error);
    subject->tracks.width = sample->window;
    for (size_t index = 0; status == SPOOR_OK && index < sample->num_contigs; index++) {
        const spoor_contig *contig = &sample->contigs[index];
        if (!spoor_tracks_add_piece(&subject->tracks, contig->start, contig->end)) {
            status = spoor_no_memory(error);
        }
    }
    subject->study = spoor_study_of(&sample->contigs[0], &subject->tally, scanner->request->seed);
    status = status
                 ? status
                 : spoor_battery_open(&subject->battery, &scanner->battery, &subject->study, error);
    const spoor_contig_source source = {
        fetch_real, release_real, scanner, scanner->num_subjects, "scanning", .is_at_hand = true};
    return status ? status
                  : spoor_battery_survey(&subject->battery, &source, &subject->tracks, error);
}

/* Fitted to a few candidate genes, background selection would explain their sweeps away. */
static bool is_well_annotated(const spoor_sample *sample, const spoor_genes *genes)
{
    enum {
        LEAST_GENES = 40
    };
    size_t total = 0;
    for (size_t index = 0; genes != NULL && index < sample->num_contigs; index++) {
        const spoor_contig *contig = &sample->contigs[index];
        size_t count = 0;
        spoor_genes_within(genes, contig->name, contig->start, contig->end, &count);
        total += count;
    }
    return total >= LEAST_GENES;
}

static int fit_background(void *context, spoor_error *error)
{
    const spoor_scanner *scanner = context;
    const spoor_scan_settings *settings = scanner->request->settings;
    spoor_subject *subject = subject_at_hand(scanner);
    double harmful_rate = 0;
    return spoor_background_fit(settings->genes.content, subject->sample.contigs,
                                subject->sample.num_contigs, settings->biology.ne,
                                &subject->fitted_b, &harmful_rate, error);
}

static void carry_background(void *context, spoor_parcel *parcel)
{
    spoor_b_map_carry(&subject_at_hand(context)->fitted_b, parcel);
}

static int calibrate(spoor_scanner *scanner, spoor_subject *subject, spoor_error *error)
{
    const spoor_scan_request *request = scanner->request;
    const spoor_scan_settings *settings = request->settings;
    subject->calibration.refusal =
        settings->ranks_only ? "Only ranks were asked for."
        : subject->study.num_panels > 1
            ? "Contrasts between populations are ranked, and have no neutral model."
        : subject->judge.kinds == 0 ? "None of the chosen methods suits the data."
                                    : NULL;
    if (subject->calibration.refusal != NULL) {
        return SPOOR_OK;
    }
    spoor_sample *sample = &subject->sample;
    if (sample->b_map == NULL && is_well_annotated(sample, settings->genes.content) &&
        spoor_tracks_exposure(&subject->tracks) >= SPOOR_LEAST_BACKGROUND) {
        if (spoor_step_share(request->steps, "b-map", scanner->num_subjects, fit_background,
                             carry_background, scanner, error)) {
            return error->status;
        }
        sample->b_map = &subject->fitted_b;
    }
    const spoor_calibration_settings how = {
        .battery = &scanner->battery,
        .fit = {&settings->biology, scanner->data.knows_recombination, request->seed, request->log,
                request->steps, scanner->num_subjects, &subject->tally},
        .traits = scanner->data.traits,
        .effort = settings->verdict.effort,
        .fdr = settings->verdict.fdr,
    };
    return spoor_calibrate(&subject->sample, &subject->study, &subject->tracks, &how,
                           &subject->judge, &subject->calibration, error);
}

int spoor_subject_scan(spoor_scanner *scanner, const spoor_contrast *contrast, spoor_error *error)
{
    spoor_subject *subject = &scanner->subjects[scanner->num_subjects++];
    const int64_t window = scanner->battery.window;
    subject->sample = (spoor_sample){
        spoor_dataset_view(&scanner->data, contrast, window, &scanner->arena),
        scanner->data.num_contigs, window, scanner->request->settings->verdict.b_map.content,
        scanner->battery.has_outgroup};
    if (scanner->arena.failed) {
        return spoor_no_memory(error);
    }
    subject->name = name_of(&subject->sample.contigs[0], &scanner->arena);
    int status = scanner->arena.failed ? spoor_no_memory(error) : survey(scanner, subject, error);
    if (status == SPOOR_OK) {
        subject->judge = spoor_judge_plain(&subject->battery.signals, &subject->tracks);
        status = calibrate(scanner, subject, error);
    }
    if (status == SPOOR_OK && !spoor_steps_are_partial(scanner->request->steps)) {
        status = spoor_judge_tracks(&subject->judge, &subject->tracks, &subject->judgement, error);
    }
    scanner->num_calibrated += subject->judge.calibrated;
    return status != SPOOR_OK && subject->name != NULL
               ? spoor_fail_within(error, "%s", subject->name)
               : status;
}

void spoor_subject_free(spoor_subject *subject)
{
    spoor_arena_free(&subject->judgement.arena);
    spoor_calibration_free(&subject->calibration);
    spoor_tracks_free(&subject->tracks);
    spoor_battery_free(&subject->battery);
    spoor_tally_free(&subject->tally);
    spoor_b_map_free(&subject->fitted_b);
}
