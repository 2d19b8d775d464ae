#include "infer/detector/detector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/random.h"

/* In bins. A contig is measured in parts, so that memory does not grow with it. */
enum {
    PART = 4096,
    MARGIN = SPOOR_WIDEST_WINDOW + SPOOR_WIDEST_WINDOW / 4, /* Keeps the widest blocks in step. */
    BACKGROUND_PART = 1024,
    MOST_BACKGROUND = 24000,
};

extern const char spoor_detector_weights[];

static size_t num_bins_of(const spoor_contig *contig, spoor_binning binning)
{
    return (size_t) ((contig->end - contig->start) / binning.width) + 1;
}

/* Some bins from `first`, with margins, as far as the contig has them. */
static bool measure_part(const spoor_contig *contig, spoor_binning binning, size_t first,
                         size_t count, size_t margin, spoor_bins *bins_out)
{
    spoor_contig focal = *contig;
    focal.num_panels = 1;
    spoor_panel panel;
    const size_t before = SPOOR_MIN(first, margin);
    const int64_t end = contig->start + (int64_t) (first + count + margin) * binning.width - 1;
    const spoor_contig part =
        spoor_contig_stretch(&focal, contig->start + (int64_t) (first - before) * binning.width,
                             SPOOR_MIN(end, contig->end), &panel);
    const bool measured = spoor_bins_measure(&part, binning, bins_out);
    bins_out->margins[0] = before;
    bins_out->margins[1] = bins_out->count - SPOOR_MIN(before + count, bins_out->count);
    return measured;
}

typedef struct spoor_contig_part {
    const spoor_contig *contig; /* Only while it is measured. */
    size_t first;
    uint64_t key; /* From where it is, to choose parts evenly but in no input's order. */
} contig_part;

typedef struct {
    spoor_binning binning;
    size_t length, margin; /* Of each part. */
    spoor_measured_parts measured;
} background_job;

static contig_part part_at(const spoor_contig *contig, size_t first)
{
    return (contig_part){contig, first, spoor_mix(spoor_hash_text(contig->name) + first)};
}

static int compare_keys(const void *first, const void *second)
{
    return SPOOR_COMPARE(((const contig_part *) first)->key, ((const contig_part *) second)->key);
}

static int measure_background_part(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const background_job *job = context;
    const contig_part *part = &job->measured.parts[index];
    return measure_part(part->contig, job->binning, part->first, job->length, job->margin,
                        &job->measured.bins[index])
               ? SPOOR_OK
               : spoor_no_memory(error);
}

static void choose_parts(const spoor_contig *contigs, size_t count, background_job *job)
{
    size_t total = 0;
    for (size_t index = 0; index < count; index++) {
        total += num_bins_of(&contigs[index], job->binning) / job->length + 1;
    }
    contig_part *parts = job->measured.parts = SPOOR_NEW(&job->measured.arena, contig_part, total);
    total = 0;
    for (const spoor_contig *contig = contigs; parts && contig < contigs + count; contig++) {
        for (size_t first = 0; first < num_bins_of(contig, job->binning); first += job->length) {
            parts[total++] = part_at(contig, first);
        }
    }
    if (total > 0) {
        qsort(parts, total, sizeof(*parts), compare_keys);
    }
    size_t chosen = 0;
    for (int64_t bases = 0; chosen < total && bases < MOST_BACKGROUND * job->binning.width;
         chosen++) {
        const spoor_contig *contig = parts[chosen].contig;
        const int64_t start = contig->start + (int64_t) parts[chosen].first * job->binning.width;
        const int64_t end =
            SPOOR_MIN(start + (int64_t) job->length * job->binning.width - 1, contig->end);
        const int64_t callable = spoor_mask_bases(&contig->callable, start, end);
        bases += SPOOR_MIN(4 * callable, end - start + 1);
    }
    job->measured.bins = SPOOR_NEW(&job->measured.arena, spoor_bins, chosen);
    job->measured.count = job->measured.arena.failed ? 0 : chosen;
}

int spoor_detector_background(const spoor_contig *contigs, size_t count, spoor_binning binning,
                              spoor_background *background_out, spoor_measured_parts *measured_out,
                              spoor_error *error)
{
    size_t num_bins = 0;
    for (size_t index = 0; index < count; index++) {
        num_bins += num_bins_of(&contigs[index], binning);
    }
    /* A genome that is all background is cut as the detector cuts it, and so is measured once. */
    const bool is_whole = num_bins <= MOST_BACKGROUND;
    background_job job = {binning, is_whole ? PART : BACKGROUND_PART, is_whole ? MARGIN : 0};
    spoor_measured_parts *measured = &job.measured;
    choose_parts(contigs, count, &job);
    int status = measured->arena.failed
                     ? spoor_no_memory(error)
                     : spoor_parallel_for(measured->count, measure_background_part, &job, error);
    if (status == SPOOR_OK && !spoor_background_measure(measured->bins, measured->count,
                                                        measured->parts->contig, background_out)) {
        status = spoor_no_memory(error);
    }
    for (size_t index = 0; index < measured->count; index++) {
        spoor_arena_adopt(&measured->arena, &measured->bins[index].arena);
    }
    if (status == SPOOR_OK && is_whole && measured_out != NULL) {
        *measured_out = *measured;
    } else {
        spoor_arena_free(&measured->arena);
    }
    return status;
}

typedef struct {
    const spoor_background *background;
    const spoor_measured_parts *measured;
    const spoor_contig *contig;
    size_t num_bins;
    float (*outputs)[SPOOR_NUM_OUTPUTS]; /* At each border. */
} detection;

/* What is newly measured is in the arena of `bins_out`. */
static bool find_part(const detection *self, size_t first, spoor_bins *bins_out)
{
    const spoor_measured_parts *measured = self->measured;
    const contig_part wanted = part_at(self->contig, first);
    const contig_part *found =
        measured == NULL || measured->count == 0
            ? NULL
            : bsearch(&wanted, measured->parts, measured->count, sizeof(wanted), compare_keys);
    if (found == NULL) {
        return measure_part(self->contig, self->background->binning, first, PART, MARGIN, bins_out);
    }
    *bins_out = measured->bins[found - measured->parts];
    return true;
}

static int detect_part(void *context, size_t part, int worker, spoor_error *error)
{
    (void) worker;
    const detection *self = context;
    const size_t first = part * PART;
    spoor_bins bins;
    if (find_part(self, first, &bins)) {
        const spoor_deviations deviations =
            spoor_deviations_of(&bins, self->background, &bins.arena);
        if (!bins.arena.failed) {
            SPOOR_KERNEL(spoor_detector_run)
            ((const spoor_network_weights *) spoor_detector_weights, self->background, &deviations,
             bins.margins[0], SPOOR_MIN(self->num_bins - first, PART), self->outputs + first);
        }
    } else {
        bins.arena.failed = true;
    }
    const int status = bins.arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    spoor_arena_free(&bins.arena);
    return status;
}

static double bounded_exp(float value)
{
    return expf(SPOOR_CLAMP(value, -80, 80));
}

/* A window takes the mean of the borders that lie in it, or else the nearest. */
static void pool_borders(const detection *self, int64_t width, int64_t window, float *row)
{
    const int64_t bin = self->background->binning.width;
    int64_t first = (window * width + bin - 1) / bin;
    int64_t last = ((window + 1) * width - 1) / bin;
    if (first > last) {
        first = last = (window * width + (width + bin) / 2) / bin;
    }
    last = SPOOR_MIN(last, (int64_t) self->num_bins - 1);
    first = SPOOR_MIN(first, last);
    const double count = (double) (last - first + 1);
    double factors[SPOOR_DETECTED_KINDS] = {0};
    for (int64_t border = first; border <= last; border++) {
        const float *outputs = self->outputs[border];
        const float *logits = outputs + SPOOR_OUTPUT_KINDS;
        double odds[SPOOR_DETECTED_KINDS];
        double total = 0;
        for (int kind = 0; kind < SPOOR_DETECTED_KINDS; kind++) {
            total += odds[kind] = bounded_exp(logits[kind]);
        }
        const double factor = bounded_exp(outputs[SPOOR_OUTPUT_SELECTED]);
        for (int kind = 0; kind < SPOOR_DETECTED_KINDS; kind++) {
            factors[kind] += factor * odds[kind] / total;
        }
    }
    for (int kind = 0; kind < SPOOR_DETECTED_KINDS; kind++) {
        row[kind] = (float) log(factors[kind] / count);
    }
    row[SPOOR_DETECTED_BINS] = (float) width / (float) bin;
}

int spoor_detect(const spoor_background *background, const spoor_measured_parts *measured,
                 const spoor_contig *contig, int64_t width, float (*rows)[SPOOR_NUM_DETECTED],
                 spoor_error *error)
{
    detection self = {background, measured, contig, num_bins_of(contig, background->binning)};
    if (!SPOOR_RESIZE(self.outputs, self.num_bins)) {
        return spoor_no_memory(error);
    }
    const int status =
        spoor_parallel_for((self.num_bins - 1) / PART + 1, detect_part, &self, error);
    for (int64_t window = 0; status == SPOOR_OK && window <= (contig->end - contig->start) / width;
         window++) {
        pool_borders(&self, width, window, rows[window]);
    }
    free(self.outputs);
    return status;
}
