#include "infer/comparison/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "infer/tracks/battery.h"

typedef struct {
    const spoor_comparison *comparison;
    const spoor_tracks *tracks;
} comparing;

static void add_site(const spoor_axes *axes, const spoor_contig *contig, size_t site, float *row)
{
    float frequencies[SPOOR_MOST_COMPARED];
    const float mean = spoor_axes_frequencies(axes, contig, site, frequencies);
    if (mean <= 0 || mean >= 1) {
        return;
    }
    float sizes[SPOOR_MOST_AXES];
    spoor_axes_project(axes, frequencies, mean, sizes);
    for (size_t axis = 0; axis < axes->count; axis++) {
        row[axis] = SPOOR_MAX(row[axis], sizes[axis]);
    }
    float between = mean * (1 - mean);
    for (size_t panel = 0; panel < axes->num_populations; panel++) {
        const float within = frequencies[panel] * (1 - frequencies[panel]);
        row[spoor_within_measure(axes, panel)] += within;
        between -= axes->shares[panel] * axes->shares[panel] * within;
    }
    row[spoor_between_measure(axes)] += between;
}

static int add_sweeps(const comparing *self, const spoor_visit *visit, size_t panel, float *rows,
                      spoor_error *error)
{
    const spoor_detected_population *own = &self->comparison->detected[panel];
    const spoor_tracks *tracks = self->tracks;
    const size_t count = tracks->pieces[visit->piece].count;
    spoor_contig contig = *visit->contig;
    contig.panels = own->contigs ? own->contigs[visit->piece].panels : &contig.panels[panel];
    float(*detected)[SPOOR_NUM_DETECTED] = calloc(count, sizeof(*detected));
    const int status =
        detected == NULL
            ? spoor_no_memory(error)
            : spoor_detect(&own->backgrounds[own->choices ? own->choices[visit->piece] : 0], NULL,
                           &contig, tracks->width, detected, error);
    rows += spoor_sweep_measure(&self->comparison->axes, panel);
    for (size_t window = 0; status == SPOOR_OK && window < count; window++) {
        const float *row = detected[window];
        rows[window * tracks->num_measures] =
            (expf(row[SPOOR_KIND_SWEEP]) + expf(row[SPOOR_KIND_PARTIAL])) *
            row[SPOOR_DETECTED_BINS];
    }
    free(detected);
    return status;
}

static int compare(spoor_visit *visit, spoor_error *error)
{
    const comparing *self = visit->context;
    const spoor_comparison *comparison = self->comparison;
    const spoor_axes *axes = &comparison->axes;
    const spoor_tracks *tracks = self->tracks;
    const spoor_piece *piece = &tracks->pieces[visit->piece];
    const spoor_contig *contig = visit->contig;
    float *rows = tracks->values + piece->first * tracks->num_measures;
    memset(rows, 0, piece->count * tracks->num_measures * sizeof(float));
    spoor_tracks_take_mask(tracks, visit->piece, &contig->callable);
    for (size_t site = 0; site < contig->num_sites; site++) {
        const size_t window = (size_t) ((contig->position[site] - piece->start) / tracks->width);
        if (window < piece->count) {
            add_site(axes, contig, site, rows + window * tracks->num_measures);
        }
    }
    for (size_t window = 0; window < piece->count; window++) {
        float *row = rows + window * tracks->num_measures;
        for (size_t axis = 0; axis < axes->count; axis++) {
            row[axis] = spoor_axis_distance(axes, axis, row[axis]);
        }
    }
    int status = SPOOR_OK;
    for (size_t panel = 0; status == SPOOR_OK && panel < comparison->num_detected; panel++) {
        status = add_sweeps(self, visit, panel, rows, error);
    }
    for (size_t panel = 0; comparison->spools != NULL && panel < axes->num_populations; panel++) {
        spoor_spool_rest(comparison->spools[panel]);
    }
    return status;
}

static void carry_measures(spoor_visit *visit, spoor_parcel *parcel)
{
    spoor_tracks_carry_piece(((const comparing *) visit->context)->tracks, visit->piece, parcel);
}

int spoor_comparison_run(const spoor_comparison *comparison, const spoor_runner *runner,
                         const spoor_contig_source *source, spoor_tracks *tracks,
                         spoor_error *error)
{
    tracks->num_measures = spoor_sweep_measure(&comparison->axes, comparison->num_detected);
    if (!spoor_tracks_allocate(tracks)) {
        return spoor_no_memory(error);
    }
    comparing self = {comparison, tracks};
    const spoor_tasks task = {SPOOR_MOST_MEMBERS, 1, .work = compare, .carry = carry_measures,
                              .context = &self};
    return spoor_run_tasks(runner, source, &task, error);
}
