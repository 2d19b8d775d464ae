#include "model/spectrum.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"

/* Far below the precision at which EM stops. */
static const double NEGLIGIBLE_CHANCE = 1e-12;

/* EM stops once no share moves by more than this. Large samples with missing calls would creep on
 * for ever, towards a spikier spectrum that fits no better, so the work is limited too. */
static const double SETTLED = 1e-8;
static const double MOST_WORK = 5e7;
enum {
    LEAST_ROUNDS = 30,
    MOST_ROUNDS = 5000
};

/* The sites of one sample size, and the ways in which others like them went unrecorded. */
typedef struct {
    double sites;
    spoor_class_band unseen[2];
} sample_size;

typedef struct {
    const spoor_site_classes *classes;
    uint32_t size;
    bool has_invariant, has_substitutions;
    spoor_class_band *bands;
    sample_size *by_called; /* Once the bands are laid, only those with sites unseen. */
    size_t num_sizes;
    double work; /* Terms in a round. */
} estimation;

static spoor_class_band keep_band(estimation *self, spoor_site_class class, double *room,
                                  spoor_arena *arena)
{
    spoor_class_band band = spoor_class_band_of(class, self->size, NEGLIGIBLE_CHANCE, room);
    double *chance = SPOOR_NEW(arena, double, band.count);
    if (chance != NULL) {
        band.chance = memcpy(chance, band.chance, band.count * sizeof(double));
    }
    self->work += band.count;
    return band;
}

static void lay_bands(estimation *self, spoor_unseen_sites unseen, double *room, spoor_arena *arena)
{
    for (size_t index = 0; index < self->classes->count; index++) {
        const spoor_site_class class = self->classes->classes[index];
        self->bands[index] = keep_band(self, class, room, arena);
        self->by_called[class.called].sites += self->classes->sites[index];
        self->has_invariant |= class.low == 0;
        self->has_substitutions |= class.high == class.called || (class.folded && class.low == 0);
    }
    for (uint32_t called = 1; unseen == SPOOR_UNSEEN_INFERRED && called < self->size; called++) {
        sample_size *sample = &self->by_called[called];
        if (sample->sites > 0 && !self->has_invariant) {
            sample->unseen[0] = keep_band(self, (spoor_site_class){called, 0, 0}, room, arena);
        }
        if (sample->sites > 0 && !self->has_substitutions) {
            sample->unseen[1] =
                keep_band(self, (spoor_site_class){called, called, called}, room, arena);
        }
        if (sample->sites > 0) {
            self->by_called[self->num_sizes++] = *sample;
        }
    }
}

/* One round of EM; returns the largest change. */
static double improve(const estimation *self, double *shares, double *gains)
{
    __auto_type probability_of = SPOOR_KERNEL(spoor_class_probability);
    __auto_type credit = SPOOR_KERNEL(spoor_class_credit);
    const uint32_t size = self->size;
    memset(gains, 0, (size + 1) * sizeof(double));
    for (size_t index = 0; index < self->classes->count; index++) {
        const double probability = probability_of(&self->bands[index], shares, size);
        if (probability > 0) {
            credit(&self->bands[index], size, self->classes->sites[index] / probability, gains);
        }
    }
    for (const sample_size *sample = self->by_called; sample < self->by_called + self->num_sizes;
         sample++) {
        const double seen = 1 - probability_of(&sample->unseen[0], shares, size) -
                            probability_of(&sample->unseen[1], shares, size);
        if (seen > 0) {
            credit(&sample->unseen[0], size, sample->sites / seen, gains);
            credit(&sample->unseen[1], size, sample->sites / seen, gains);
        }
    }
    return SPOOR_KERNEL(spoor_spectrum_reweigh)(gains, size, shares);
}

int spoor_spectrum_estimate(const spoor_site_classes *classes, spoor_unseen_sites unseen,
                            double *shares_out, spoor_error *error)
{
    const uint32_t size = classes->size;
    spoor_arena arena = {0};
    estimation self = {.classes = classes,
                       .size = size,
                       .bands = SPOOR_NEW(&arena, spoor_class_band, classes->count),
                       .by_called = SPOOR_NEW(&arena, sample_size, size + 1),
                       .work = size + 1};
    double *room = SPOOR_NEW(&arena, double, size + 1);
    if (!arena.failed) {
        lay_bands(&self, unseen, room, &arena);
    }
    if (arena.failed) {
        spoor_arena_free(&arena);
        return spoor_no_memory(error);
    }
    for (uint32_t copies = 1; copies < size; copies++) {
        shares_out[copies] = 1.0 / copies;
    }
    shares_out[size] = self.has_substitutions;
    shares_out[0] = self.has_invariant;
    spoor_spectrum_normalise(shares_out, size);
    int rounds = (int) SPOOR_CLAMP(MOST_WORK / self.work, LEAST_ROUNDS, MOST_ROUNDS);
    while (rounds > 0 && improve(&self, shares_out, room) > SETTLED) {
        rounds--;
    }
    spoor_arena_free(&arena);
    return SPOOR_OK;
}

void spoor_spectrum_project(const double *shares, uint32_t size, uint32_t smaller, double *room,
                            double *shares_out)
{
    /* One missing individual is the usual step, and needs no hypergeometric chances. */
    if (smaller + 2 == size) {
        SPOOR_KERNEL(spoor_spectrum_drop_one)(shares, (int) size--, room);
        shares = room;
    }
    if (smaller + 1 == size) {
        SPOOR_KERNEL(spoor_spectrum_drop_one)(shares, (int) size, shares_out);
        return;
    }
    for (uint32_t copies = 0; copies <= smaller; copies++) {
        const spoor_site_class class = {smaller, copies, copies};
        const spoor_class_band band = spoor_class_band_of(class, size, NEGLIGIBLE_CHANCE, room);
        shares_out[copies] = SPOOR_KERNEL(spoor_class_probability)(&band, shares, size);
    }
}

void spoor_spectrum_normalise(double *shares, uint32_t size)
{
    double total = 0;
    for (uint32_t copies = 0; copies <= size; copies++) {
        total += shares[copies];
    }
    for (uint32_t copies = 0; total > 0 && copies <= size; copies++) {
        shares[copies] /= total;
    }
}

int spoor_spectrum_estimate_at(const spoor_site_classes *classes, spoor_unseen_sites unseen,
                               uint32_t size, double *shares_out, spoor_error *error)
{
    spoor_arena arena = {0};
    double *full = SPOOR_NEW(&arena, double, classes->size + 1);
    double *room = SPOOR_NEW(&arena, double, classes->size + 1);
    const int status = arena.failed ? spoor_no_memory(error)
                                    : spoor_spectrum_estimate(classes, unseen, full, error);
    if (status == SPOOR_OK) {
        spoor_spectrum_project(full, classes->size, size, room, shares_out);
    }
    spoor_arena_free(&arena);
    return status;
}
