#include "infer/detector/detection.h"

typedef struct {
    const spoor_background *backgrounds;
    const size_t *choices;
    const spoor_measured_parts *measured;
    spoor_tracks *tracks;
} detection;

static float *scores_of(const spoor_tracks *tracks, size_t piece)
{
    return tracks->values + tracks->pieces[piece].first * SPOOR_NUM_DETECTED;
}

static int detect(spoor_visit *visit, spoor_error *error)
{
    const detection *self = visit->context;
    const spoor_tracks *tracks = self->tracks;
    spoor_tracks_take_mask(tracks, visit->piece, &visit->contig->callable);
    return spoor_detect(&self->backgrounds[self->choices ? self->choices[visit->piece] : 0],
                        self->measured, visit->contig, tracks->width,
                        (float(*)[SPOOR_NUM_DETECTED]) scores_of(tracks, visit->piece), error);
}

static void carry_scores(spoor_visit *visit, spoor_parcel *parcel)
{
    spoor_tracks_carry_piece(((const detection *) visit->context)->tracks, visit->piece, parcel);
}

int spoor_detection_run(const spoor_background *backgrounds, const size_t *choices,
                        const spoor_measured_parts *measured, const spoor_contig_source *source,
                        const spoor_battery_settings *settings, spoor_tracks *tracks,
                        spoor_error *error)
{
    tracks->num_measures = SPOOR_NUM_DETECTED;
    if (!spoor_tracks_allocate(tracks)) {
        return spoor_no_memory(error);
    }
    detection self = {backgrounds, choices, measured, tracks};
    const spoor_tasks task = {SPOOR_MOST_MEMBERS, 1, .work = detect, .carry = carry_scores,
                              .context = &self};
    return spoor_run_tasks(&settings->runner, source, &task, error);
}
