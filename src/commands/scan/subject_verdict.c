/* From a subject's scores to its regions: what its null imitates, and which regions it may judge.
 */
#include <string.h>

#include "base/numeric.h"
#include "commands/scan/subject.h"
#include "divergence/background_fit.h"
#include "infer/verdict/flags.h"
#include "model/serialise.h"

/* The fit is an estimate, and its random numbers are no part of the answer. */
enum {
    FIT_SEED = 1
};

enum {
    MOST_CALIBRATED_CONTRASTS = 6 /* All those of three populations. */
};

/* A contrast's region is the other population's if haplotypes say so by this many deviations. */
static const float other_way = -0.5F;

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
    spoor_subject *subject = spoor_subject_at_hand(scanner);
    double harmful_rate = 0;
    return spoor_background_fit(settings->genes.content, subject->sample.contigs,
                                subject->sample.num_contigs, settings->biology.ne,
                                &subject->fitted_b, &harmful_rate, error);
}

static void carry_background(void *context, spoor_parcel *parcel)
{
    spoor_b_map_carry(&spoor_subject_at_hand(context)->fitted_b, parcel);
}

/* The autosomes of the individuals that were scored, by name so that their order does not matter.
 * The detector's scores do not depend on --window, and nor should its null. */
static bool choose_null_sample(const spoor_scanner *scanner, spoor_subject *subject)
{
    const spoor_contig *all = subject->by_detector
                                  ? subject->population->individuals.detected.contigs
                              : subject->compared != NULL ? subject->compared->smaller
                                                          : subject->sample.contigs;
    spoor_sample *sample = &subject->null_sample;
    *sample = (spoor_sample){NULL, 0, subject->sample.window, subject->sample.b_map,
                             subject->sample.has_outgroup};
    sample->contigs =
        spoor_dataset_autosomes(&scanner->data, all, &sample->num_contigs, &subject->arena);
    if (subject->by_detector) {
        const int64_t bin = subject->population->backgrounds->binning.width;
        sample->window =
            sample->window < bin || sample->window > 6 * bin ? 3 * bin : sample->window;
    }
    return !subject->arena.failed && spoor_sample_measure(sample, &subject->arena);
}

/* Selfing leaves some individuals far more homozygous than others, and shallow calls all alike.
 * The largest population speaks for those that are compared. */
static spoor_call_errors explain_inbreeding(const spoor_subject *subject)
{
    const spoor_scanned_population *population =
        subject->compared != NULL ? subject->compared->members[0] : subject->population;
    if (population == NULL) {
        return (spoor_call_errors){0};
    }
    const spoor_individuals *individuals = &population->individuals;
    const spoor_sample_diagnosis *diagnosis = &individuals->diagnosis;
    const double mean = diagnosis->inbreeding;
    if (!(mean > 0.03) || diagnosis->homozygous) {
        return (spoor_call_errors){0};
    }
    spoor_moments moments = {0};
    for (uint32_t index = 0; index < diagnosis->num_individuals; index++) {
        const double own = diagnosis->individuals[index].inbreeding;
        if (individuals->is_used[index] && !isnan(own)) {
            spoor_moments_merge(&moments, (spoor_moments){1, own});
        }
    }
    return subject->study.phased || sqrt(moments.squares / moments.count) > 0.4 * mean * (1 - mean)
               ? (spoor_call_errors){.inbreeding = mean}
               : (spoor_call_errors){.allele_dropout = mean};
}

/* A stated history serves a group, or several populations, only if it has a deme for each. */
static spoor_biology_settings biology_for(const spoor_scanner *scanner,
                                          const spoor_subject *subject)
{
    const spoor_biology_settings *stated = &scanner->request->settings->biology;
    if (subject->population != NULL && !subject->population->is_group) {
        return *stated;
    }
    const spoor_contig *contig = &subject->sample.contigs[0];
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        const char *name = contig->panels[panel].name;
        if (stated->demes.content == NULL ||
            spoor_demography_find(stated->demes.content, name) < 0) {
            if (spoor_biology_states_history(stated)) {
                spoor_log_note(scanner->request->log,
                               "%s: the stated history has no deme named %s, so one is fitted",
                               subject->name, name);
            }
            return (spoor_biology_settings){stated->mutation_rate, NAN};
        }
    }
    return *stated;
}

static const char *objection_to(const spoor_scanner *scanner, const spoor_subject *subject)
{
    if (scanner->request->settings->ranks_only) {
        return "Only ranks were asked for.";
    }
    if (!subject->by_detector && subject->compared == NULL && subject->battery.signals.count == 0) {
        return "None of the chosen methods suits the data.";
    }
    return subject->population == NULL && scanner->num_contrasts > MOST_CALIBRATED_CONTRASTS
               ? "So many contrasts would each need a null; choose a few with --pop and --vs."
               : NULL;
}

static int calibrate(spoor_scanner *scanner, size_t count, spoor_error *error)
{
    const spoor_scan_request *request = scanner->request;
    const spoor_scan_settings *settings = request->settings;
    spoor_subject *subject = spoor_subject_at_hand(scanner);
    spoor_calibrated tests[1 + SPOOR_MOST_VARIABLES];
    for (size_t test = 0; test < count; test++) {
        tests[test] = (spoor_calibrated){&subject[test].scores, &subject[test].calibration};
        subject[test].calibration.refusal = objection_to(scanner, subject);
    }
    if (subject->calibration.refusal != NULL) {
        return SPOOR_OK;
    }
    if (!choose_null_sample(scanner, subject)) {
        return spoor_no_memory(error);
    }
    spoor_sample *sample = &subject->null_sample;
    spoor_count_prior *prior = NULL;
    if (spoor_has_reads(subject->study.kind) &&
        spoor_count_prior_of(&scanner->priors, sample->contigs->panels, &prior, error)) {
        return error->status;
    }
    sample->prior = prior;
    if (sample->b_map == NULL && is_well_annotated(sample, settings->genes.content) &&
        spoor_tracks_exposure(&subject->tracks) >= SPOOR_LEAST_BACKGROUND) {
        if (spoor_step_share(request->steps, "b-map", scanner->num_subjects, fit_background,
                             carry_background, scanner, error)) {
            return error->status;
        }
        sample->b_map = &subject->fitted_b;
    }
    const spoor_biology_settings biology = biology_for(scanner, subject);
    const spoor_comparison *comparison = subject->compared ? &subject->compared->comparison : NULL;
    const spoor_calibration_settings how = {
        .battery = &subject->methods,
        .fit = {&biology, scanner->data.knows_recombination, FIT_SEED, request->log, request->steps,
                scanner->num_subjects, .for_null = true,
                .is_ascertained =
                    comparison ? comparison->is_ascertained : subject->traits.lacks_rare_variants,
                .errors = explain_inbreeding(subject)},
        .seed = request->seed,
        .effort = settings->verdict.effort,
        .fdr = settings->verdict.fdr,
        .bases = spoor_tail_bases(&subject->tracks),
        .background = subject->by_detector ? subject->population->backgrounds : NULL,
        .comparison = comparison,
        .signals = &subject->battery.signals,
    };
    return spoor_calibrate(sample, &subject->study, &how, tests, count, error);
}

static bool lies_in_inversion(const spoor_individuals *individuals, const spoor_contig *contig,
                              int64_t position)
{
    bool lies = false;
    for (size_t index = 0; !lies && index < individuals->diagnosis.num_inversions; index++) {
        const spoor_inversion *inversion = &individuals->diagnosis.inversions[index];
        lies = position >= inversion->start && position <= inversion->end &&
               strcmp(inversion->contig, contig->name) == 0;
    }
    return lies;
}

static bool is_inverted(const spoor_subject *subject, const spoor_contig *contig, int64_t position)
{
    const spoor_compared *compared = subject->compared;
    bool lies = lies_in_inversion(subject->together, contig, position);
    for (size_t member = 0;
         !lies && member < (compared ? compared->count : subject->population != NULL); member++) {
        lies = lies_in_inversion(
            &(compared ? compared->members[member] : subject->population)->individuals, contig,
            position);
    }
    return lies;
}

/* A region of a comparison peaks at the SNP that differs most. */
static void direct(spoor_subject *subject, spoor_region *region)
{
    const spoor_compared *compared = subject->compared;
    spoor_direction *direction = SPOOR_NEW(&subject->arena, spoor_direction, 1);
    if (direction != NULL) {
        *direction = spoor_direction_of(
            &compared->comparison.axes, &compared->diversity, &subject->differentiation,
            &region->peak, &compared->sample.contigs[region->peak.piece], &subject->arena);
        region->direction = direction;
        region->centre = direction->position > 0 ? direction->position : region->centre;
        region->flags |= direction->is_alone ? SPOOR_FLAG_SINGLE_SNP : 0;
    }
}

static bool points_the_other_way(const spoor_subject *subject, const spoor_region *region)
{
    const spoor_signals *signals = &subject->battery.signals;
    const float *features =
        subject->features.values + region->peak.summit * subject->features.width;
    float sum = 0;
    float count = 0;
    for (size_t signal = 0; subject->study.num_panels > 1 && signal < signals->count; signal++) {
        if (spoor_signal_is_directed(signals->described[signal])) {
            sum += features[signal * SPOOR_NUM_SPANS + 1];
            count++;
        }
    }
    return sum < other_way * count;
}

/* The null has no inversions and no bad calls, so it cannot speak for a region that lies in one. */
static void flag(const spoor_subject *subject, const spoor_data_summary *usual,
                 spoor_region *region)
{
    const spoor_contig *contig = &subject->sample.contigs[region->peak.piece];
    const spoor_piece *piece = &subject->tracks.pieces[region->peak.piece];
    const int64_t start = spoor_window_start(&subject->tracks, piece, region->peak.first);
    const int64_t end = spoor_window_end(&subject->tracks, piece, region->peak.last);
    region->flags |= spoor_flags_of(contig, start, end, usual) |
                     (is_inverted(subject, contig, region->centre) ? SPOOR_FLAG_INVERSION : 0);
    region->is_doubtful =
        spoor_is_mostly_poor(contig, start, end) || spoor_lacks_reads(contig, start, end, usual);
    if (region->is_doubtful || region->flags & SPOOR_FLAG_INVERSION) {
        region->expected = region->p_value = NAN;
    }
}

static int find_regions(void *context, spoor_error *error)
{
    spoor_subject *subject = context;
    spoor_scale scales[SPOOR_MOST_SIGNALS];
    if (!spoor_scales_of(&subject->battery.signals, &subject->tracks, NULL, scales)) {
        return spoor_no_memory(error);
    }
    subject->features =
        spoor_features_of(&subject->battery.signals, scales, &subject->tracks, &subject->arena);
    size_t count = 0;
    subject->regions = spoor_regions_find(
        &subject->scores, subject->calibration.refusal == NULL ? &subject->calibration.null : NULL,
        &subject->arena, &count);
    if (subject->arena.failed) {
        return spoor_no_memory(error);
    }
    spoor_data_summary usual = {0};
    for (size_t index = 0; index < subject->sample.num_contigs; index++) {
        const spoor_contig *contig = &subject->sample.contigs[index];
        /* The data may be a slice of a chromosome. */
        if (contig->num_sites > 0) {
            spoor_data_summary_add(&usual, contig, contig->position[0],
                                   contig->position[contig->num_sites - 1]);
        }
    }
    for (size_t index = 0; index < count; index++) {
        spoor_region *region = &subject->regions[index];
        if (subject->compared != NULL) {
            direct(subject, region);
        } else if (points_the_other_way(subject, region)) {
            continue;
        }
        flag(subject, &usual, region);
        subject->regions[subject->num_regions++] = *region;
    }
    return subject->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

int spoor_subjects_judge(spoor_scanner *scanner, size_t count, spoor_error *error)
{
    int status = calibrate(scanner, count, error);
    for (size_t test = 0; status == SPOOR_OK && test < count; test++) {
        spoor_subject *subject = spoor_subject_at_hand(scanner) + test;
        subject->together = &scanner->populations.together;
        scanner->weight += subject->calibration.refusal == NULL ? subject->weight : 0;
        status = spoor_step_conclude(scanner->request->steps, find_regions, subject, error);
    }
    return status;
}
