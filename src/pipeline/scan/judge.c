#include "pipeline/scan/judge.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

enum {
    SMALL_GENOME = 800 /* windows */
};

/* Kinds are compared where neutral peaks are this rare, per window. */
static const double reference_rate = 1e-3;

/* Lower peaks are not worth a row, unless there is no better: as a share of the reference height,
 * or without one, in deviations. */
static const float least_calibrated_height = 0.6F, least_plain_height = 1.5F;

spoor_judge spoor_judge_plain(const spoor_signals *signals, const spoor_tracks *tracks)
{
    spoor_judge judge = {.signals = signals, .kinds = spoor_signals_kinds(signals)};
    for (int kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        judge.weights[kind] = spoor_weights_plain(signals, 1U << kind);
    }
    /* Beside a sweep that fills most of the data, ordinary diversity looks balanced. */
    if (spoor_tracks_exposure(tracks) < SPOOR_LEAST_BACKGROUND) {
        for (size_t feature = 0; feature < SPOOR_MOST_FEATURES; feature++) {
            judge.weights[SPOOR_KIND_BALANCING].of_feature[feature] /= 2;
        }
    }
    return judge;
}

int spoor_judge_learn_null(spoor_judge *judge, int kind, const spoor_features *null,
                           spoor_arena *arena, spoor_error *error)
{
    const size_t count = null->tracks->num_windows;
    float *scores = spoor_scores_of(null, &judge->weights[kind], arena);
    if (scores == NULL || !spoor_bulk_of(scores, count, NULL, &judge->null_bulk[kind])) {
        return spoor_no_memory(error);
    }
    for (size_t window = 0; window < count; window++) {
        scores[window] = spoor_bulk_deviation(judge->null_bulk[kind], scores[window]);
    }
    judge->tails[kind] = spoor_tail_fit(null->tracks, scores, arena);
    return arena->failed ? spoor_no_memory(error) : SPOOR_OK;
}

/* The error rate is shared out among the kinds. Balancing selection gets less, since it is either
 * glaring or too faint for any threshold. */
static double num_tests(const spoor_judge *judge, int kind, size_t exposure)
{
    static const double claims[SPOOR_NUM_KINDS] = {4, 5, 1, 5};
    double total = 0;
    for (int other = 0; other < SPOOR_NUM_KINDS; other++) {
        total += judge->kinds & 1U << other ? claims[other] : 0;
    }
    return (double) exposure * total / claims[kind];
}

double spoor_judge_threshold(const spoor_judge *judge, int kind, double expected, size_t exposure)
{
    return spoor_tail_height(&judge->tails[kind], expected / num_tests(judge, kind, exposure));
}

/* No fitted history is right. So a score is measured against the bulk of the simulations, if there
 * are any, and against that of its own genome, and the less impressive of the two stands. */
static bool anchor(const spoor_judge *judge, int kind, const spoor_tracks *tracks,
                   const spoor_peak *aside, float *scores)
{
    if (!judge->calibrated && spoor_tracks_exposure(tracks) < SPOOR_LEAST_BACKGROUND) {
        return true;
    }
    spoor_bulk own;
    if (!spoor_bulk_of(scores, tracks->num_windows, aside, &own)) {
        return false;
    }
    const spoor_bulk null = judge->calibrated ? judge->null_bulk[kind] : own;
    for (size_t window = 0; window < tracks->num_windows; window++) {
        scores[window] = fminf(spoor_bulk_deviation(null, scores[window]),
                               spoor_bulk_deviation(own, scores[window]));
    }
    return true;
}

static float highest_plain(const spoor_judge *judge, const spoor_features *features,
                           const spoor_peak *peak, unsigned kind)
{
    const spoor_weights weights = spoor_weights_plain(judge->signals, kind);
    float highest = 0;
    for (size_t window = peak->first; window <= peak->last; window++) {
        highest = fmaxf(highest, spoor_score_at(features, &weights, window));
    }
    return highest;
}

/* True if diversity is all but gone from three windows in a row. */
static bool has_empty_trough(const spoor_judge *judge, const spoor_judgement *judgement,
                             const spoor_peak *peak)
{
    const spoor_tracks *tracks = judgement->features.tracks;
    for (size_t signal = 0; signal < judge->signals->count; signal++) {
        const spoor_signal *described = judge->signals->described[signal];
        const spoor_scale *scale = &judgement->scales[signal];
        if (described->tail != SPOOR_LOW || strcmp(described->column, "pi") != 0) {
            continue;
        }
        const double median = exp(-scale->bulk.centre) - scale->offset;
        const size_t stride = tracks->num_measures;
        for (size_t window = peak->first; window + 2 <= peak->last; window++) {
            const float *pi = tracks->values + window * stride + judge->signals->measure[signal];
            if ((pi[0] + pi[stride] + pi[2 * stride]) / 3 < median / 6) {
                return true;
            }
        }
    }
    return false;
}

/* A strong sweep of either kind sets off both learned scores, so the plain ones tell them apart.
 * A near tie goes to the complete sweep, whose shoulders look partial. */
static int kind_of_sweep(const spoor_judge *judge, const spoor_features *features,
                         const spoor_peak *peak)
{
    const float partial = highest_plain(judge, features, peak, SPOOR_PARTIAL_SWEEP);
    return highest_plain(judge, features, peak, SPOOR_SWEEP) >= 0.9F * partial ? SPOOR_KIND_SWEEP
                                                                               : SPOOR_KIND_PARTIAL;
}

static spoor_region describe(const spoor_judge *judge, const spoor_judgement *judgement,
                             const spoor_peak *peak, size_t exposure)
{
    spoor_region region = {.peak = *peak, .expected = NAN, .p_value = NAN, .q_value = NAN};
    double best = -INFINITY;
    double all_peaks = 0;
    for (int kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        if (judgement->scores[kind] == NULL) {
            continue;
        }
        const double height = spoor_peak_highest(peak, judgement->scores[kind]);
        const double rate = judge->calibrated ? spoor_tail_rate(&judge->tails[kind], height) : NAN;
        region.expected = fmin(region.expected, rate * num_tests(judge, kind, exposure));
        const double strength = judge->calibrated ? -rate : height;
        if (strength > best) {
            best = strength;
            region.kind = kind;
            region.score = height;
        }
        all_peaks += judge->calibrated ? spoor_tail_rate(&judge->tails[kind], 0) : NAN;
    }
    if (judge->calibrated) {
        region.p_value = fmin(region.expected / (all_peaks * (double) exposure), 1);
    }
    const unsigned sweeps = SPOOR_SWEEP | SPOOR_PARTIAL_SWEEP;
    if (region.kind <= SPOOR_KIND_PARTIAL && (judge->kinds & sweeps) == sweeps) {
        region.kind = has_empty_trough(judge, judgement, peak)
                          ? SPOOR_KIND_SWEEP
                          : kind_of_sweep(judge, &judgement->features, peak);
    }
    region.centre =
        spoor_peak_centre(peak, judgement->features.tracks, judgement->scores[region.kind]);
    return region;
}

static int compare_places(const spoor_region *first, const spoor_region *second)
{
    return first->subject != second->subject
               ? SPOOR_COMPARE(first->subject, second->subject)
               : SPOOR_COMPARE(first->peak.summit, second->peak.summit);
}

/* Regions without a p-value come last. */
static int compare_evidence(const void *first_region, const void *second_region)
{
    const spoor_region *first = first_region;
    const spoor_region *second = second_region;
    int order = SPOOR_COMPARE(fmin(first->expected, INFINITY), fmin(second->expected, INFINITY));
    order = order != 0 ? order : SPOOR_COMPARE(second->score, first->score);
    return order != 0 ? order : compare_places(first, second);
}

static int compare_priority(const void *first_region, const void *second_region)
{
    const spoor_region *first = first_region;
    const spoor_region *second = second_region;
    const int order = SPOOR_COMPARE(second->priority, first->priority);
    return order != 0 ? order : compare_evidence(first, second);
}

static int find_regions(const spoor_judge *judge, const spoor_tracks *tracks,
                        spoor_judgement *judgement, spoor_error *error)
{
    spoor_arena *arena = &judgement->arena;
    float *combined = SPOOR_NEW(arena, float, tracks->num_windows);
    for (int kind = 0; combined != NULL && kind < SPOOR_NUM_KINDS; kind++) {
        const float *scores = judgement->scores[kind];
        const double unit = scores != NULL && judge->calibrated
                                ? spoor_tail_height(&judge->tails[kind], reference_rate)
                                : 1;
        for (size_t window = 0; scores != NULL && window < tracks->num_windows; window++) {
            combined[window] = fmaxf(combined[window], (float) (scores[window] / unit));
        }
    }
    size_t num_peaks = 0;
    const spoor_peak *peaks =
        combined ? spoor_peaks_find(tracks, combined, arena, &num_peaks) : NULL;
    judgement->regions = SPOOR_NEW(arena, spoor_region, num_peaks);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    float highest = 0;
    for (size_t peak = 0; peak < num_peaks; peak++) {
        highest = fmaxf(highest, peaks[peak].height);
    }
    const float least =
        fminf(judge->calibrated ? least_calibrated_height : least_plain_height, highest);
    const size_t exposure = spoor_tracks_exposure(tracks);
    for (size_t peak = 0; peak < num_peaks; peak++) {
        if (peaks[peak].height >= least) {
            judgement->regions[judgement->num_regions++] =
                describe(judge, judgement, &peaks[peak], exposure);
        }
    }
    qsort(judgement->regions, judgement->num_regions, sizeof(spoor_region), compare_evidence);
    return SPOOR_OK;
}

/* `aside` is a peak that has no say in the bulk, or NULL. */
static int judge_beside(const spoor_judge *judge, const spoor_tracks *tracks,
                        const spoor_peak *aside, spoor_judgement *judgement_out, spoor_error *error)
{
    *judgement_out = (spoor_judgement){0};
    spoor_arena *arena = &judgement_out->arena;
    spoor_scale *scales = judgement_out->scales;
    if (!spoor_scales_of(judge->signals, tracks, aside, scales)) {
        return spoor_no_memory(error);
    }
    judgement_out->features = spoor_features_of(judge->signals, scales, tracks, arena);
    for (int kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        if (judge->kinds & 1U << kind) {
            float *scores = spoor_scores_of(&judgement_out->features, &judge->weights[kind], arena);
            if (scores == NULL || !anchor(judge, kind, tracks, aside, scores)) {
                return spoor_no_memory(error);
            }
            judgement_out->scores[kind] = scores;
        }
    }
    return find_regions(judge, tracks, judgement_out, error);
}

int spoor_judge_tracks(const spoor_judge *judge, const spoor_tracks *tracks,
                       spoor_judgement *judgement_out, spoor_error *error)
{
    const int status = judge_beside(judge, tracks, NULL, judgement_out, error);
    const size_t exposure = spoor_tracks_exposure(tracks);
    if (status != SPOOR_OK || !judge->calibrated || judgement_out->num_regions == 0 ||
        exposure >= SMALL_GENOME) {
        return status;
    }
    /* One strong sweep can fill the top tenth of a small genome, and be measured against itself. */
    spoor_peak best = judgement_out->regions[0].peak;
    const spoor_piece *piece = &tracks->pieces[best.piece];
    const size_t width = best.last - best.first + 1;
    best.first = SPOOR_MAX(best.first, piece->first + width) - width;
    best.last = SPOOR_MIN(best.last + width, piece->first + piece->count - 1);
    if (best.last - best.first + 1 < exposure / 10) {
        return SPOOR_OK;
    }
    spoor_arena_free(&judgement_out->arena);
    return judge_beside(judge, tracks, &best, judgement_out, error);
}

void spoor_regions_rank(spoor_region *regions, size_t count, size_t num_genomes, double fdr)
{
    qsort(regions, count, sizeof(*regions), compare_evidence);
    double q_value = 1;
    double score = 0;
    for (size_t index = count; index-- > 0;) {
        spoor_region *region = &regions[index];
        region->priority = region->score;
        if (!isnan(region->expected)) {
            q_value = fmin(q_value, region->expected * (double) num_genomes / (double) (index + 1));
            region->q_value = fmax(q_value, region->p_value);
            /* Regions with and without p-values are merged by score, each keeping its order. */
            score = fmax(score, region->score);
            region->priority = region->q_value <= fdr ? INFINITY : score;
        }
    }
    qsort(regions, count, sizeof(*regions), compare_priority);
}
