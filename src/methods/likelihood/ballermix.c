/* The B statistics, which test for balancing and for positive selection with one mixture. */
#include <stdlib.h>

#include "base/numeric.h"
#include "base/text.h"
#include "methods/likelihood/ballermix_background.h"
#include "methods/likelihood/input.h"
#include "methods/likelihood/mixture_search.h"
#include "methods/rows.h"

enum {
    POINTS_PER_TASK = 128
};

enum {
    POS,
    CLR,
    X_HAT,
    A_HAT,
    DECAY_HAT,
    SITES
};

/* The grids of BalLeRMix+. Each ends with 0. */
static const double USUAL_X[] = {0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0};
static const double USUAL_A[] = {
    0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 0.8, 1,   2,   3,   4,   5,   6,   7,   8,   9,  10,  15,
    20,    25,   30,   35,  40,  45,  50,  55,  60,  65,  70,  75,  80,  85,  90,  95, 100, 110,
    120,   130,  140,  150, 160, 170, 180, 190, 200, 300, 500, 1e3, 1e4, 1e6, 1e9, 0};
static const double USUAL_DECAYS[] = {
    100,  200,  300,  400,  500,  600,  700,  800,  900,  1000, 1100, 1200, 1400, 1600, 1800, 2000,
    2200, 2400, 2500, 3000, 3500, 4000, 4500, 5000, 6000, 7000, 8000, 9000, 1e4,  1e6,  1e8,  0};

/* Those rates of decay suit humans, and diversity up to about this. A larger population is more
 * diverse, and its footprints are as many times narrower. */
static const double USUAL_DIVERSITY = 0.002;

typedef struct {
    double values[SPOOR_MOST_SHAPES];
    size_t count;
} value_list;

typedef struct {
    value_list x, a, decays;
} parameter_grids;

typedef struct {
    const spoor_ballermix_settings *settings;
    parameter_grids grids;
    spoor_ballermix_background background;
    spoor_mixture_model model;
} ballermix_plan;

typedef struct {
    const ballermix_plan *plan;
    spoor_site_track track;
    spoor_mixture_search search;
    double *points; /* NULL to test at sites. */
    size_t num_points;
    size_t first_step; /* Without `points`: the steps along the sites that are passed over. */
} contig_scan;

static int list_values(const char *option, spoor_strings given, const double *usual, double low,
                       double high, value_list *list, spoor_error *error)
{
    for (list->count = 0; given.count == 0 && usual[list->count] > 0; list->count++) {
        list->values[list->count] = usual[list->count];
    }
    if (given.count > SPOOR_MOST_DECAYS) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--%s takes at most %d values", option,
                          SPOOR_MOST_DECAYS);
    }
    for (size_t index = 0; index < given.count; index++) {
        double *value = &list->values[list->count++];
        if (!spoor_parse_real(given.items[index], value) || *value < low || *value > high) {
            return spoor_fail(error, SPOOR_ERR_USAGE, "--%s takes numbers from %g to %g, not '%s'",
                              option, low, high, given.items[index]);
        }
    }
    spoor_sort_reals(list->values, list->count);
    return SPOOR_OK;
}

static int lay_grids(const spoor_ballermix_settings *settings, parameter_grids *grids,
                     spoor_error *error)
{
    int status = list_values("x", settings->x, USUAL_X, 1e-3, 1 - 1e-3, &grids->x, error);
    if (status == SPOOR_OK) {
        status = list_values("a", settings->a, USUAL_A, 1e-6, 1e12, &grids->a, error);
    }
    if (status == SPOOR_OK) {
        status =
            list_values("decay", settings->decay, USUAL_DECAYS, 1e-3, 1e12, &grids->decays, error);
    }
    if (status != SPOOR_OK) {
        return status;
    }
    size_t kept = 0;
    for (size_t index = 0; index < grids->a.count; index++) {
        const int kind = grids->a.values[index] < 1 ? SPOOR_FIND_POSITIVE : SPOOR_FIND_BALANCING;
        if (settings->find == SPOOR_FIND_BOTH || settings->find == kind) {
            grids->a.values[kept++] = grids->a.values[index];
        }
    }
    grids->a.count = kept;
    if (kept == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--find leaves none of the values of --a");
    }
    if (kept * grids->x.count > SPOOR_MOST_SHAPES) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--x and --a make %zu shapes, and the limit is %d", kept * grids->x.count,
                          SPOOR_MOST_SHAPES);
    }
    return SPOOR_OK;
}

static int check(const void *given, size_t num_panels, unsigned *needs, spoor_error *error)
{
    (void) num_panels;
    const spoor_ballermix_settings *settings = given;
    if (spoor_windows_check(&settings->window, error) != SPOOR_OK) {
        return error->status;
    }
    if (settings->window.step > 0 && spoor_grid_is_given(&settings->grid)) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--step counts sites, so does not go with --spacing, --grid or --at");
    }
    const bool unfolded = settings->statistic == SPOOR_B0 || settings->statistic == SPOOR_B2;
    *needs |= unfolded ? SPOOR_NEEDS_POLARITY : 0;
    *needs |= settings->spectrum.path == NULL ? SPOOR_NEEDS_WHOLE_INPUT : 0;
    parameter_grids grids;
    const int status = lay_grids(settings, &grids, error);
    return status == SPOOR_OK ? spoor_grid_check(&settings->grid, error) : status;
}

/* A count table may list any choice of sites, so its diversity says nothing. */
static void suit_decays_to_diversity(const spoor_study *study, value_list *decays,
                                     spoor_table *notes)
{
    const double diversity = spoor_site_kinds_of(study->sfs).differences /
                             (double) SPOOR_MAX(study->sfs->callable_bases, 1);
    const double factor = round(diversity / USUAL_DIVERSITY);
    if (study->has_genotypes && factor > 1) {
        for (size_t index = 0; index < decays->count; index++) {
            decays->values[index] *= factor;
        }
        spoor_table_note(notes,
                         "at a diversity of %.2g, ballermix multiplies its rates of decay by %.0f",
                         diversity, factor);
    }
}

static void release(void *state)
{
    ballermix_plan *plan = state;
    spoor_ballermix_background_free(&plan->background);
    free(plan);
}

static int prepare(const void *settings, const spoor_study *study, spoor_table *columns,
                   void **plan_out, spoor_error *error)
{
    ballermix_plan *plan = calloc(1, sizeof(*plan));
    if (plan == NULL) {
        return spoor_no_memory(error);
    }
    plan->settings = settings;
    parameter_grids *grids = &plan->grids;
    spoor_ballermix_background *background = &plan->background;
    int status = lay_grids(settings, grids, error);
    if (status == SPOOR_OK) {
        status = spoor_ballermix_background_choose(settings, study, columns, background, error);
    }
    if (status == SPOOR_OK) {
        status = spoor_mixture_model_build(&background->neutral, grids->x.values, grids->x.count,
                                           grids->a.values, grids->a.count, &background->arena,
                                           &plan->model, error);
    }
    if (status != SPOOR_OK) {
        release(plan);
        return status;
    }
    if (plan->settings->decay.count == 0) {
        suit_decays_to_diversity(study, &grids->decays, columns);
    }
    *plan_out = plan;
    return SPOOR_OK;
}

static spoor_mixture_point locate(const contig_scan *self, size_t index, int64_t *position_out)
{
    const spoor_window_settings *window = &self->plan->settings->window;
    const spoor_site_track *track = &self->track;
    spoor_mixture_point point = {.end = track->count};
    size_t before =
        (self->first_step + index) * (size_t) SPOOR_MAX(window->step, 1); /* Sites to the left. */
    size_t after = before + 1; /* The first to the right. */
    const int64_t position = self->points ? llround(self->points[index]) : track->position[before];
    if (self->points == NULL) {
        point.place = track->axis[before];
    } else {
        point.place = spoor_site_track_covers(track, (double) position)
                          ? spoor_site_track_place(track, (double) position)
                          : NAN;
        before = spoor_lower_bound(track->position, track->count, position);
        after = before + (before < track->count && track->position[before] == position);
    }
    if (window->window > 0) {
        point.begin =
            spoor_lower_bound(track->position, track->count, position - window->window / 2);
        point.end =
            spoor_lower_bound(track->position, track->count, position + window->window / 2 + 1);
    } else if (window->window_snps > 0) {
        const size_t flank = (size_t) window->window_snps / 2;
        point.begin = before - SPOOR_MIN(before, flank);
        point.end = SPOOR_MIN(after + flank, track->count);
    }
    *position_out = position;
    return point;
}

static int score_points(void *context, const spoor_row_span *span, spoor_error *error)
{
    const contig_scan *self = context;
    const size_t count = span->count;
    spoor_mixture_point points[POINTS_PER_TASK];
    spoor_mixture_fit fits[POINTS_PER_TASK];
    for (size_t point = 0; point < count; point++) {
        spoor_cell *row = spoor_span_row(span, point);
        points[point] = locate(self, span->first + point, &row[POS].integer);
    }
    if (!SPOOR_KERNEL(spoor_mixture_search_points)(&self->search, points, count, fits)) {
        return spoor_no_memory(error);
    }
    for (size_t point = 0; point < count; point++) {
        spoor_cell *row = spoor_span_row(span, point);
        row[CLR].real = isnan(points[point].place) ? NAN : 2 * fits[point].log_ratio;
        if (row[CLR].real > 0) {
            row[X_HAT].real = fits[point].shape.x;
            row[A_HAT].real = fits[point].shape.a;
            row[DECAY_HAT].real = self->plan->grids.decays.values[fits[point].decay];
            row[SITES].integer = (int64_t) fits[point].num_sites;
        }
    }
    return SPOOR_OK;
}

static int start_search(contig_scan *self, spoor_error *error)
{
    const ballermix_plan *plan = self->plan;
    spoor_site_track *track = &self->track;
    double *decays = SPOOR_NEW(&track->arena, double, plan->grids.decays.count);
    float *peak = SPOOR_NEW(&track->arena, float, track->count + 2 * (size_t) SPOOR_TRACK_PADDING);
    if (track->arena.failed) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0; index < plan->grids.decays.count; index++) {
        decays[index] = plan->grids.decays.values[index] * 100 * track->morgans_per_unit;
    }
    peak += SPOOR_TRACK_PADDING;
    for (size_t site = 0; site < track->count; site++) {
        peak[site] = plan->model.peak[track->class[site]];
    }
    const spoor_window_settings *window = &plan->settings->window;
    self->search = (spoor_mixture_search){&plan->model,
                                          track,
                                          peak,
                                          decays,
                                          plan->grids.decays.count,
                                          window->window > 0 || window->window_snps > 0};
    return SPOOR_OK;
}

static void step_along_sites(contig_scan *self)
{
    const spoor_site_track *track = &self->track;
    const size_t step = (size_t) SPOOR_MAX(self->plan->settings->window.step, 1);
    int64_t first = 0;
    int64_t last = INT64_MAX - 1;
    spoor_narrow_to_focus(track->contig, &first, &last);
    self->first_step = (spoor_lower_bound(track->position, track->count, first) + step - 1) / step;
    self->num_points =
        (spoor_lower_bound(track->position, track->count, last + 1) + step - 1) / step -
        self->first_step;
}

static int score(const void *state, const spoor_contig *contig, spoor_table *rows,
                 spoor_error *error)
{
    contig_scan self = {.plan = state};
    const spoor_ballermix_settings *settings = self.plan->settings;
    spoor_site_track *track = &self.track;
    int status =
        spoor_site_track_build(contig, &self.plan->background.classes, self.plan->background.factor,
                               (spoor_pseudo_sites){0}, track, error);
    if (status == SPOOR_OK && spoor_grid_is_given(&settings->grid)) {
        status = spoor_site_track_lay_grid(track, &settings->grid, 1, &self.points,
                                           &self.num_points, error);
    } else {
        step_along_sites(&self);
    }
    if (status == SPOOR_OK && self.num_points > 0) {
        status = start_search(&self, error);
    }
    if (status == SPOOR_OK) {
        const spoor_row_filler filler = {POINTS_PER_TASK, score_points, .context = &self};
        status = spoor_rows_fill(rows, self.num_points, filler, error);
    }
    spoor_site_track_free(track);
    return status;
}

#define FIELD(name) offsetof(spoor_ballermix_settings, name)

static const char *const find_choices[] = {"both", "balancing", "positive", NULL};

static const spoor_option options[] = {
    {"stat", SPOOR_OPTION_CHOICE, FIELD(statistic), "NAME", NULL,
     "The statistic (default: the richest that the data support)",
     .choices = spoor_ballermix_statistics},
    {"spectrum", SPOOR_OPTION_FILE, FIELD(spectrum), "FILE", NULL,
     "The neutral spectrum, or a configuration for b1 (default: that of the whole input)",
     .format = "spectrum"},
    {"min-count", SPOOR_OPTION_INTEGER, FIELD(min_count), "N", "1",
     "Leave out SNPs with fewer copies of the minor allele", .low = 1, .high = 1e7},
    {"find", SPOOR_OPTION_CHOICE, FIELD(find), "KIND", "both",
     "Fit only the shapes of balancing (a >= 1) or of positive selection (a < 1)",
     .choices = find_choices},
    {"x", SPOOR_OPTION_LIST, FIELD(x), "LIST", NULL,
     "Balanced frequencies to try (default: 0.05 to 0.5)"},
    {"a", SPOOR_OPTION_LIST, FIELD(a), "LIST", NULL,
     "Shapes to try (default: 51, from 0.001 to 1e9)"},
    {"decay", SPOOR_OPTION_LIST, FIELD(decay), "LIST", NULL,
     "Rates of decay to try, per cM (default: 31, from 100 to 1e8; higher in diverse species)"},
    {"window", SPOOR_OPTION_INTEGER, FIELD(window.window), "BP", NULL,
     "Use only the sites in a window this wide, centred on the position", .low = 2, .high = 1e15},
    {"window-snps", SPOOR_OPTION_INTEGER, FIELD(window.window_snps), "N", NULL,
     "Use only this many sites, half on each side", .low = 2, .high = 1e15},
    {"step", SPOOR_OPTION_INTEGER, FIELD(window.step), "N", NULL,
     "Test at every Nth site (default: at every site)", .low = 1, .high = 1e15},
    {"Test positions", SPOOR_OPTION_GROUP, FIELD(grid), .group = spoor_grid_options},
    {0},
};

static const spoor_column columns[] = {
    [POS] = {"pos", SPOOR_INTEGER, "The position tested"},
    [CLR] = {"clr", SPOOR_REAL, "Twice the log likelihood ratio; NA in a hole", .digits = 10},
    [X_HAT] = {"x_hat", SPOOR_REAL, "The balanced frequency that fits best"},
    [A_HAT] = {"a_hat", SPOOR_REAL, "The shape: balancing selection from 1 up, positive below"},
    [DECAY_HAT] = {"decay_hat", SPOOR_REAL, "The rate at which the effect decays, per cM"},
    [SITES] = {"sites", SPOOR_INTEGER, "Sites used at that rate"},
    {0},
};

static const spoor_signal signals[] = {{"clr", "B statistic", SPOOR_HIGH, SPOOR_BALANCING}, {0}};

const spoor_method spoor_ballermix_method = {
    .name = "ballermix",
    .summary = "B statistics for balancing and positive selection, as in BalLeRMix+",
    .description =
        "Tests each site for a mixture of the neutral spectrum with one that selection has shaped, "
        "fading with genetic distance (Cheng and DeGiorgio 2020, 2022). The fitted shape tells "
        "balancing from positive selection. b2 uses derived allele counts and substitutions, b0 "
        "the counts alone, b2maf and b0maf the same with minor alleles, and b1 only whether a site "
        "is a SNP or a substitution.",
    .example = "spoor ballermix genome.vcf.gz --find balancing --spacing 1kb -o b.tsv\n"
               "spoor ballermix chr6.txt --stat b2 --spectrum genome.spect",
    .options = options,
    .settings_size = sizeof(spoor_ballermix_settings),
    .columns = columns,
    .signals = signals,
    .needs = SPOOR_NEEDS_SFS | SPOOR_NEEDS_WHOLE_CONTIG,
    .check = check,
    .prepare = prepare,
    .score = score,
    .release = release,
};
