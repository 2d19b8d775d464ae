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

typedef struct {
    const spoor_site_classes *classes;
    uint32_t size;
    bool has_invariant, has_substitutions, has_mirrors;
    spoor_spectrum_term *terms;
    size_t num_terms;
    double work; /* Chances in a round. */
    double *shares[2], *gains[2];
} estimation;

static spoor_class_band keep_band(estimation *self, spoor_site_class class, spoor_arena *arena)
{
    const spoor_class_band band =
        spoor_class_band_of(class, self->size, NEGLIGIBLE_CHANCE, self->gains[0]);
    const uint32_t lead = band.first % SPOOR_BAND_BLOCK;
    const uint32_t count =
        (lead + band.count + SPOOR_BAND_BLOCK - 1) / SPOOR_BAND_BLOCK * SPOOR_BAND_BLOCK;
    double *chance = SPOOR_NEW(arena, double, count);
    if (chance != NULL) {
        memcpy(chance + lead, band.chance, band.count * sizeof(double));
    }
    self->work += band.count;
    self->has_mirrors |= band.mirrored;
    return (spoor_class_band){chance, band.first - lead, count, band.mirrored};
}

/* After the classes come the sites of each sample size, with the ways in which others like them
 * went unrecorded. */
static void lay_terms(estimation *self, spoor_unseen_sites unseen, spoor_arena *arena)
{
    double *sites_by_called = self->gains[1];
    for (size_t index = 0; index < self->classes->count; index++) {
        const spoor_site_class class = self->classes->classes[index];
        self->terms[self->num_terms++] = (spoor_spectrum_term){
            self->classes->sites[index], false, {keep_band(self, class, arena)}};
        sites_by_called[class.called] += self->classes->sites[index];
        self->has_invariant |= class.low == 0;
        self->has_substitutions |= class.high == class.called || (class.folded && class.low == 0);
    }
    for (uint32_t called = 1; unseen == SPOOR_UNSEEN_INFERRED && called < self->size; called++) {
        if (sites_by_called[called] > 0) {
            spoor_spectrum_term *term = &self->terms[self->num_terms++];
            *term = (spoor_spectrum_term){sites_by_called[called], true};
            if (!self->has_invariant) {
                term->bands[0] = keep_band(self, (spoor_site_class){called, 0, 0}, arena);
            }
            if (!self->has_substitutions) {
                term->bands[1] = keep_band(self, (spoor_site_class){called, called, called}, arena);
            }
        }
    }
}

/* One round of EM; returns the largest change. */
static double improve(const estimation *self)
{
    const uint32_t size = self->size;
    double *const *shares = self->shares;
    double *const *gains = self->gains;
    memset(gains[0], 0, (size + 1) * sizeof(double));
    for (size_t copies = 0; self->has_mirrors && copies <= size / 2; copies++) {
        shares[1][copies] = shares[1][size - copies] = shares[0][copies] + shares[0][size - copies];
        gains[1][copies] = gains[1][size - copies] = 0;
    }
    SPOOR_KERNEL(spoor_spectrum_credit)(self->terms, self->num_terms, shares, gains);
    for (size_t copies = 0; self->has_mirrors && copies <= size; copies++) {
        gains[0][copies] += gains[1][copies] + gains[1][size - copies];
    }
    return SPOOR_KERNEL(spoor_spectrum_reweigh)(gains[0], size, shares[0]);
}

int spoor_spectrum_estimate(const spoor_site_classes *classes, spoor_unseen_sites unseen,
                            double *shares_out, spoor_error *error)
{
    const uint32_t size = classes->size;
    spoor_arena arena = {0};
    estimation self = {.classes = classes,
                       .size = size,
                       .terms = SPOOR_NEW(&arena, spoor_spectrum_term, 2 * classes->count),
                       .work = size + 1};
    for (int side = 0; side < 2; side++) {
        self.shares[side] = SPOOR_NEW(&arena, double, size + SPOOR_BAND_BLOCK);
        self.gains[side] = SPOOR_NEW(&arena, double, size + SPOOR_BAND_BLOCK);
    }
    if (!arena.failed) {
        lay_terms(&self, unseen, &arena);
    }
    if (arena.failed) {
        spoor_arena_free(&arena);
        return spoor_no_memory(error);
    }
    double *shares = self.shares[0];
    for (uint32_t copies = 1; copies < size; copies++) {
        shares[copies] = 1.0 / copies;
    }
    shares[size] = self.has_substitutions;
    shares[0] = self.has_invariant;
    spoor_spectrum_normalise(shares, size);
    int rounds = (int) SPOOR_CLAMP(MOST_WORK / self.work, LEAST_ROUNDS, MOST_ROUNDS);
    while (rounds > 0 && improve(&self) > SETTLED) {
        rounds--;
    }
    memcpy(shares_out, shares, (size + 1) * sizeof(double));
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
