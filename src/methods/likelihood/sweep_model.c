#include "methods/likelihood/sweep_model.h"

#include <math.h>

#include "base/numeric.h"
#include "base/parallel.h"

/* No site is impossible, however near the sweep; this is about as small as doubles allow. */
static const double LEAST_CHANCE = 1e-280;

/* A sweep can make a count with missing calls far likelier from one full count than another. */
static const double NEGLIGIBLE_CHANCE = 1e-30;

/* Ceilings are held within this, so that sums of 2^16 of them fit 32 bits. */
static const float CEILING_LIMIT = 31;

/* The chance of some counts, in each column: what SNPs leave there, and the sites that were fixed
 * already, which a sweep does not touch. */
typedef struct {
    double from_snps[SPOOR_SWEEP_COLUMNS];
    double invariant, substituted;
} chances;

typedef struct {
    const spoor_sweep_background *background;
    spoor_sweep_spectra spectra;
    chances recorded;
    double *room; /* size + 1 numbers for each worker. */
    spoor_sweep_model *model;
} tabulation;

static void find_chances(const tabulation *self, spoor_site_class class, double *room, chances *out)
{
    const spoor_sweep_background *background = self->background;
    const uint32_t size = background->size;
    const spoor_class_band band = spoor_class_band_of(class, size, NEGLIGIBLE_CHANCE, room);
    SPOOR_KERNEL(spoor_sweep_class_chances)(band, &self->spectra, out->from_snps);
    const bool none = class.low == 0;
    const bool all = class.high == class.called;
    out->invariant = none ? background->shares[0] : 0;
    out->substituted = all || (none && class.folded) ? background->shares[size] : 0;
}

static void find_band_chances(const tabulation *self, size_t index, chances *out)
{
    SPOOR_KERNEL(spoor_sweep_class_chances)
    (self->background->bands[index], &self->spectra, out->from_snps);
    out->invariant = out->substituted = 0;
}

enum {
    NUM_KINDS = 3
};

/* SNPs, invariant sites and substitutions. */
static spoor_site_class kind_of_site(const spoor_sweep_background *background, size_t kind)
{
    const uint32_t size = background->size;
    const uint32_t least = background->least_minor_count;
    return (spoor_site_class[]){
        {size, least, size - least}, {size, 0, 0}, {size, size, size}}[kind];
}

/* Flag the counts whose chance in the band is not that of the count before. */
static void flag_changes(spoor_class_band band, uint32_t size, uint32_t *changes)
{
    for (uint32_t index = 0; index <= band.count; index++) {
        if (index == 0 || index == band.count || band.chance[index] != band.chance[index - 1]) {
            changes[band.first + index] = 1;
            changes[size + 1 - band.first - index] |= band.mirrored;
        }
    }
}

static bool lay_bins(tabulation *self, size_t num_classes, spoor_arena *arena)
{
    const spoor_sweep_background *background = self->background;
    const uint32_t size = background->size;
    spoor_sweep_spectra *spectra = &self->spectra;
    *spectra = (spoor_sweep_spectra){size, 0, SPOOR_NEW(arena, uint32_t, size + 2),
                                     SPOOR_NEW(arena, uint32_t, size + 2)};
    if (arena->failed) {
        return false;
    }
    for (size_t index = 0; background->bands != NULL && index <= num_classes; index++) {
        flag_changes(background->bands[index], size, spectra->bin);
    }
    for (size_t index = 0; background->bands == NULL && index < num_classes + NUM_KINDS; index++) {
        const spoor_site_class class = index < num_classes
                                           ? background->classes->classes[index]
                                           : kind_of_site(background, index - num_classes);
        flag_changes(spoor_class_band_of(class, size, NEGLIGIBLE_CHANCE, self->room), size,
                     spectra->bin);
    }
    for (uint32_t copies = 0; copies <= size; copies++) {
        if (copies == 0 || spectra->bin[copies]) {
            spectra->first_count[spectra->num_bins++] = copies;
        }
        spectra->bin[copies] = spectra->num_bins - 1;
    }
    spectra->first_count[spectra->num_bins] = size + 1;
    spectra->chances = SPOOR_NEW(arena, double, (size_t) SPOOR_SWEEP_COLUMNS * spectra->num_bins);
    return !arena->failed;
}

static void find_recorded(tabulation *self)
{
    const spoor_sweep_background *background = self->background;
    if (background->bands != NULL) {
        find_band_chances(self, background->num_bands, &self->recorded);
        return;
    }
    const bool recorded[] = {true, background->has_invariant, background->has_substitutions};
    for (size_t kind = 0; kind < NUM_KINDS; kind++) {
        if (recorded[kind]) {
            chances part;
            find_chances(self, kind_of_site(background, kind), self->room, &part);
            for (int column = 0; column < SPOOR_SWEEP_COLUMNS; column++) {
                self->recorded.from_snps[column] += part.from_snps[column];
            }
            self->recorded.invariant += part.invariant;
            self->recorded.substituted += part.substituted;
        }
    }
}

static void trace_curve(const tabulation *self, const chances *class, double b, double weight,
                        float *curve)
{
    const chances *recorded = &self->recorded;
    const double substitutions = 1 + self->background->ancestral_share * (b - 1);
    const double class_fixed = class->invariant + substitutions * class->substituted;
    const double recorded_fixed = recorded->invariant + substitutions * recorded->substituted;
    const double neutral = (b * class->from_snps[SPOOR_NO_SWEEP] + class_fixed) /
                           (b * recorded->from_snps[SPOOR_NO_SWEEP] + recorded_fixed);
    float *nodes = curve + SPOOR_FIRST_NODE;
    for (int node = 0; node < SPOOR_CURVE_LENGTH - SPOOR_FIRST_NODE; node++) {
        const double total =
            node < SPOOR_SWEEP_NODES ? b * recorded->from_snps[node] + recorded_fixed : 0;
        if (total < sqrt(LEAST_CHANCE)) {
            nodes[node] = nodes[node - 1];
            continue;
        }
        const double chance = (b * class->from_snps[node] + class_fixed) / total;
        nodes[node] = (float) (weight * log(SPOOR_MAX(chance, LEAST_CHANCE) / neutral));
    }
    nodes[0] /= 2; /* Halfway down the small step at the edge of the reach. */
}

static void raise_ceiling(const float *curve, int32_t *ceiling)
{
    for (int step = 0; step < SPOOR_CEILING_STEPS; step++) {
        const int last = step + 1 == SPOOR_CEILING_STEPS ? SPOOR_SWEEP_NODES : 6 * step + 6;
        float highest = -CEILING_LIMIT;
        for (int node = 6 * step - 8; node <= last; node++) {
            highest = SPOOR_MAX(highest, curve[SPOOR_FIRST_NODE + node]);
        }
        ceiling[step] = (int32_t) ceilf(SPOOR_MIN(highest, CEILING_LIMIT) * SPOOR_CEILING_SCALE);
    }
}

static int tabulate_class(void *context, size_t index, int worker, spoor_error *error)
{
    (void) error;
    const tabulation *self = context;
    const spoor_sweep_background *background = self->background;
    chances class;
    if (background->bands != NULL) {
        find_band_chances(self, index, &class);
    } else {
        find_chances(self, background->classes->classes[index],
                     self->room + (size_t) worker * (background->size + 1), &class);
    }
    if (class.from_snps[SPOOR_NO_SWEEP] + class.invariant + class.substituted <= 0) {
        return SPOOR_OK; /* The background rules such sites out, so they weigh nothing. */
    }
    const bool stands_in =
        background->pseudo_site_bases > 0 && index == (size_t) background->pseudo_site_class;
    for (uint32_t level = 0; level < background->b_levels; level++) {
        const size_t row = index * background->b_levels + level;
        float *curve = self->model->curves + row * SPOOR_CURVE_LENGTH;
        trace_curve(self, &class, (level + 1.0) / background->b_levels / background->spectrum_b,
                    stands_in ? (double) background->pseudo_site_bases : 1, curve);
        raise_ceiling(curve, self->model->ceilings + row * SPOOR_CEILING_STEPS);
    }
    return SPOOR_OK;
}

int spoor_sweep_model_build(const spoor_sweep_background *background, spoor_arena *arena,
                            spoor_sweep_model *model_out, spoor_error *error)
{
    const size_t num_classes =
        background->bands != NULL ? background->num_bands : background->classes->count;
    const size_t num_curves = num_classes * background->b_levels;
    const size_t num_counts = background->size + 1;
    model_out->curves = SPOOR_NEW(arena, float, (size_t) SPOOR_CURVE_LENGTH *num_curves);
    model_out->ceilings = SPOOR_NEW(arena, int32_t, num_curves * SPOOR_CEILING_STEPS);

    spoor_arena scratch = {0};
    tabulation self = {
        .background = background,
        .room = SPOOR_NEW(&scratch, double, (size_t) spoor_parallel_width() * num_counts),
        .model = model_out};
    int status = SPOOR_OK;
    if (arena->failed || !lay_bins(&self, num_classes, &scratch) ||
        !SPOOR_KERNEL(spoor_sweep_spectra_fill)(background->shares, &self.spectra)) {
        status = spoor_no_memory(error);
    } else {
        find_recorded(&self);
        status = spoor_parallel_for(num_classes, tabulate_class, &self, error);
    }
    spoor_arena_free(&scratch);
    return status;
}
