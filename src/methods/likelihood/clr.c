/* The composite likelihood ratio test for a recent hard sweep. */
#include <stdlib.h>

#include "base/numeric.h"
#include "base/rounding.h"
#include "methods/likelihood/clr_background.h"
#include "methods/likelihood/input.h"
#include "methods/likelihood/sweep_search.h"
#include "methods/rows.h"
#include "model/b_map.h"

enum {
    POINTS_PER_TASK = 512,
    /* By default. Closer points cost time, and neighbours share nearly all their SNPs. */
    SNPS_BETWEEN_POINTS = 10
};

enum {
    POS,
    CLR,
    ALPHA,
    S,
    FOOTPRINT_START,
    FOOTPRINT_END
};

typedef struct {
    const spoor_clr_settings *settings;
    spoor_clr_background background;
    spoor_sweep_model model;
    int64_t usual_spacing;
} clr_plan;

typedef struct {
    const clr_plan *plan;
    spoor_site_track track;
    spoor_sweep_search search;
    double *points;
    size_t num_points;
} contig_scan;

static int check(const void *given, size_t num_panels, unsigned *needs, spoor_error *error)
{
    (void) num_panels;
    const spoor_clr_settings *settings = given;
    const int num_spectra = (settings->spectrum.path != NULL) + settings->equilibrium +
                            (settings->biology.demes.path != NULL);
    if (num_spectra > 1) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "give only one of --spectrum, --demes and --equilibrium");
    }
    const bool split = !isnan(settings->divergence_time);
    if (split != !isnan(settings->ancestral_ne) ||
        (split && (isnan(settings->biology.ne) || settings->b_values.path == NULL))) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--divergence-time and --ancestral-ne go together, with --ne and "
                          "--b-values");
    }
    if (split &&
        settings->divergence_time + 2 * settings->ancestral_ne <= 2 * settings->biology.ne) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--divergence-time is too short to leave any substitutions at this --ne");
    }
    *needs |= settings->sites == SPOOR_CLR_SUBSTITUTIONS ? SPOOR_NEEDS_POLARITY : 0;
    *needs |= num_spectra == 0 ? SPOOR_NEEDS_WHOLE_INPUT : 0;
    return spoor_grid_check(&settings->grid, error);
}

/* 1, 2 or 5 times a power of ten. */
static int64_t round_down(double length)
{
    return llround(spoor_floor_to_125(fmax(length, 1)));
}

static void release(void *state)
{
    clr_plan *plan = state;
    spoor_clr_background_free(&plan->background);
    free(plan);
}

static int prepare(const void *settings, const spoor_study *study, spoor_table *columns,
                   void **plan_out, spoor_error *error)
{
    clr_plan *plan = calloc(1, sizeof(*plan));
    if (plan == NULL) {
        return spoor_no_memory(error);
    }
    plan->settings = settings;
    spoor_clr_background *background = &plan->background;
    int status = spoor_clr_background_choose(settings, study, columns, background, error);
    if (status == SPOOR_OK) {
        status =
            spoor_sweep_model_build(&background->neutral, &background->arena, &plan->model, error);
    }
    if (status != SPOOR_OK) {
        release(plan);
        return status;
    }
    plan->usual_spacing = round_down(SNPS_BETWEEN_POINTS * (double) study->sfs->callable_bases /
                                     spoor_site_kinds_of(study->sfs).snps);
    *plan_out = plan;
    return SPOOR_OK;
}

/* Turn each site's class into the number of its curve at the local B. */
static int apply_b_values(contig_scan *self, spoor_error *error)
{
    const spoor_file *file = &self->plan->settings->b_values;
    spoor_site_track *track = &self->track;
    const spoor_b_map *map = file->content;
    const spoor_b_track *values = track->contig->nameless && map->contigs.count == 1
                                      ? map->tracks
                                      : spoor_b_map_find(map, track->contig->name);
    if (values == NULL || values->count == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s has no B values for contig %s; check the names, or choose contigs "
                          "with --region",
                          file->path, track->contig->name);
    }
    const int32_t levels = (int32_t) self->plan->background.neutral.b_levels;
    for (size_t site = 0; site < track->count; site++) {
        const long level = lround(spoor_b_track_value(values, track->position[site]) * levels);
        track->class[site] = track->class[site] * levels + (int32_t) SPOOR_MAX(level, 1) - 1;
    }
    return SPOOR_OK;
}

static void report(const contig_scan *self, double place, spoor_sweep_fit fit, spoor_cell *row)
{
    row[CLR].real = fit.log_ratio;
    if (fit.log_ratio > 0) {
        const double log_copies = log(2 * self->plan->background.ne);
        const double alpha = SPOOR_SWEEP_REACH * exp2(-fit.log_reach);
        row[ALPHA].real = alpha;
        row[S].real = log_copies > 0 && isfinite(log_copies)
                          ? self->track.morgans_per_unit * log_copies / alpha
                          : NAN;
        row[FOOTPRINT_START].integer = spoor_site_track_position(&self->track, place - 1 / alpha);
        row[FOOTPRINT_END].integer = spoor_site_track_position(&self->track, place + 1 / alpha);
    }
}

static int score_points(void *context, const spoor_row_span *span, spoor_error *error)
{
    const contig_scan *self = context;
    const size_t first = span->first;
    const size_t count = span->count;
    double places[POINTS_PER_TASK];
    spoor_sweep_fit fits[POINTS_PER_TASK];
    for (size_t point = 0; point < count; point++) {
        const double position = self->points[first + point];
        places[point] = spoor_site_track_covers(&self->track, position)
                            ? spoor_site_track_place(&self->track, position)
                            : NAN;
    }
    if (!SPOOR_KERNEL(spoor_sweep_search_places)(&self->search, places, count, fits)) {
        return spoor_no_memory(error);
    }
    for (size_t point = 0; point < count; point++) {
        spoor_cell *row = spoor_span_row(span, point);
        row[POS].integer = llround(self->points[first + point]);
        if (!isnan(places[point])) {
            report(self, places[point], fits[point], row);
        }
    }
    return SPOOR_OK;
}

static void forget_passed(void *context, size_t done)
{
    const contig_scan *self = context;
    spoor_sweep_search_forget(&self->search,
                              spoor_site_track_place(&self->track, self->points[done]));
}

static int score_track(contig_scan *self, spoor_table *rows, spoor_error *error)
{
    const clr_plan *plan = self->plan;
    spoor_site_track *track = &self->track;
    int status = spoor_site_track_lay_grid(track, &plan->settings->grid, plan->usual_spacing,
                                           &self->points, &self->num_points, error);
    if (status != SPOOR_OK || self->num_points == 0) {
        return status;
    }
    if (plan->settings->b_values.content != NULL && track->count > 0) {
        status = apply_b_values(self, error);
    }
    if (status == SPOOR_OK) {
        status = spoor_sweep_search_start(&plan->model, track, &self->search, error);
    }
    const spoor_row_filler filler = {POINTS_PER_TASK, score_points, forget_passed, self};
    return status ? status : spoor_rows_fill(rows, self->num_points, filler, error);
}

static int build_from_reads(contig_scan *self, const spoor_contig *contig, spoor_error *error)
{
    int32_t *classes = calloc(contig->num_sites + 1, sizeof(*classes));
    const bool failed =
        (classes == NULL && spoor_no_memory(error)) ||
        spoor_read_classes_assign(&self->plan->background.of_reads, contig, classes, error) ||
        spoor_site_track_of_classes(contig, classes, &self->track, error);
    free(classes);
    return failed ? error->status : SPOOR_OK;
}

static int score(const void *state, const spoor_contig *contig, spoor_table *rows,
                 spoor_error *error)
{
    contig_scan self = {.plan = state};
    const spoor_sweep_background *neutral = &self.plan->background.neutral;
    const spoor_pseudo_sites pseudo_sites = {neutral->pseudo_site_bases,
                                             neutral->pseudo_site_class};
    int status = neutral->bands != NULL ? build_from_reads(&self, contig, error)
                                        : spoor_site_track_build(contig, neutral->classes,
                                                                 self.plan->background.factor,
                                                                 pseudo_sites, &self.track, error);
    if (status == SPOOR_OK) {
        status = score_track(&self, rows, error);
    }
    spoor_sweep_search_free(&self.search);
    spoor_site_track_free(&self.track);
    return status;
}

/* B values that name no contig were taken for each contig's own, which is right only for one. */
static int conclude(const void *state, const spoor_row_counts *counts, spoor_table *notes,
                    spoor_error *error)
{
    (void) notes;
    const spoor_file *file = &((const clr_plan *) state)->settings->b_values;
    if (file->content == NULL || spoor_b_map_find(file->content, "") == NULL ||
        counts->num_contigs <= 1) {
        return SPOOR_OK;
    }
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%s names no contig, and the input has several; choose one with --region",
                      file->path);
}

#define FIELD(name) offsetof(spoor_clr_settings, name)

static const char *const site_choices[] = {"snps", "substitutions", "all", NULL};

static const spoor_option options[] = {
    {"Test positions", SPOOR_OPTION_GROUP, FIELD(grid), .group = spoor_grid_options},
    {"sites", SPOOR_OPTION_CHOICE, FIELD(sites), "WHICH", NULL,
     "Use SNPs, also substitutions, or also invariant bases (default: SNPs, or all that a count "
     "table lists)",
     .choices = site_choices},
    {"folded", SPOOR_OPTION_FLAG, FIELD(folded), .help = "Ignore which allele of a SNP is derived"},
    {"maf", SPOOR_OPTION_REAL, FIELD(maf), "F", NULL,
     "Leave out SNPs with a lower minor allele frequency", .low = 0, .high = 0.5},
    {"spectrum", SPOOR_OPTION_FILE, FIELD(spectrum), "FILE", NULL,
     "The neutral spectrum (default: that of the whole input)", .format = "spectrum"},
    {"equilibrium", SPOOR_OPTION_FLAG, FIELD(equilibrium),
     .help = "Take the neutral spectrum of a constant size; --demes takes that of a history"},
    {"b-values", SPOOR_OPTION_FILE, FIELD(b_values), "FILE", NULL,
     "A map of background selection, B; it matters only beside fixed sites", .format = "b_values"},
    {"divergence-time", SPOOR_OPTION_REAL, FIELD(divergence_time), "GENERATIONS", NULL,
     "With --b-values, the time since the outgroup split off", .low = 1, .high = 1e12},
    {"ancestral-ne", SPOOR_OPTION_REAL, FIELD(ancestral_ne), "N", NULL,
     "With --b-values, the number of diploids before that split", .low = 1, .high = 1e12},
    {"Biology", SPOOR_OPTION_GROUP, FIELD(biology), .group = spoor_biology_options},
    {0},
};

static const spoor_column columns[] = {
    [POS] = {"pos", SPOOR_INTEGER, "The position tested"},
    [CLR] = {"clr", SPOOR_REAL, "Log likelihood ratio, not doubled; NA in a hole"},
    [ALPHA] = {"alpha", SPOOR_REAL,
               "Rate of escape per bp (with a map, per 1e-6 cM); small for a strong sweep"},
    [S] = {"s", SPOOR_REAL, "The advantage of one copy that alpha implies, r ln(2 Ne) / alpha"},
    [FOOTPRINT_START] = {"footprint_start", SPOOR_INTEGER,
                         "From here to the next column, over a third of lineages were swept"},
    [FOOTPRINT_END] = {"footprint_end", SPOOR_INTEGER, "The other end of the footprint"},
    {0},
};

static const spoor_signal signals[] = {{"clr", "CLR", SPOOR_HIGH, SPOOR_SWEEP}, {0}};

const spoor_method spoor_clr_method = {
    .name = "clr",
    .summary = "Likelihood of a recent hard sweep, as in SweepFinder and SweeD",
    .description =
        "Tests each position for a completed sweep, by how the frequency spectrum around it "
        "departs from that of the whole input (Nielsen et al. 2005). The score is the global "
        "maximum over the sweep's strength. Sites without an ancestral allele are folded, and "
        "calls may be missing. Without a choice of positions, about every tenth SNP is tested.",
    .example = "spoor clr genome.vcf.gz --map genome.map -o clr.tsv\n"
               "spoor clr chr2.sf --spectrum genome.spect --grid 10000",
    .options = options,
    .settings_size = sizeof(spoor_clr_settings),
    .columns = columns,
    .signals = signals,
    .needs = SPOOR_NEEDS_SFS | SPOOR_NEEDS_WHOLE_CONTIG | SPOOR_TAKES_READS,
    .check = check,
    .prepare = prepare,
    .score = score,
    .conclude = conclude,
    .release = release,
};
