#include "methods/series/hmm.h"

#include <math.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/rounding.h"
#include "model/allele_evidence.h"

enum {
    LEAST_NODES = 64,
    MOST_NODES = 1024,
    LEAST_STEPS = 10, /* So that at the bound of s a step moves the log odds by about 1. */
    WIDEST_PIECE = 10 /* Of the spline, in standard errors of s at a frequency of a half. */
};

/* Drift or sampling that adds under this share to the variance of the other is as good as none. */
#define NEGLIGIBLE_SHARE 0.01

static double longest_step(const spoor_series_timeline *timeline)
{
    double step = timeline->span / LEAST_STEPS;
    for (size_t gap = 0; gap < timeline->num_gaps; gap++) {
        step = fmin(step, timeline->gaps[gap]);
    }
    return step;
}

double spoor_series_most_copies(const spoor_series_timeline *timeline)
{
    const double probe = 1e12;
    const double nodes = spoor_nodes_for_drift(probe, longest_step(timeline));
    return fmin(probe * pow((MOST_NODES - 2) / nodes, 2),
                timeline->span / (NEGLIGIBLE_SHARE * spoor_series_timeline_noise(timeline)));
}

double spoor_series_most_s(double span, bool haploid)
{
    return fmin(spoor_round_to_125((haploid ? 10 : 20) / span), 2);
}

double spoor_series_enough_alleles(const spoor_series_timeline *timeline, double copies)
{
    return copies / longest_step(timeline) / NEGLIGIBLE_SHARE;
}

/* The nodes for the largest sample. Among n alleles the angle has a standard error of
 * 1 / (2 sqrt(n)), and they are that far apart. */
static double nodes_for_samples(const spoor_series_hmm *self)
{
    const spoor_series_timeline *timeline = self->timeline;
    double most = 0, at_start = 0;
    for (size_t index = 0; index < timeline->num_points; index++) {
        const spoor_time_point *point = &timeline->points[index];
        at_start += timeline->shares_start && point->time == 0 ? point->alleles : 0;
        most = fmax(most, fmax(point->alleles, at_start));
    }
    const double enough = self->plan.enough_alleles > 0
                              ? self->plan.enough_alleles
                              : spoor_series_enough_alleles(timeline, self->plan.population.copies);
    return SPOOR_CLAMP(M_PI * sqrt(fmin(most, enough)), LEAST_NODES, MOST_NODES);
}

static bool lay_nodes(spoor_series_hmm *self)
{
    const double for_samples = nodes_for_samples(self);
    const double count = fmax(for_samples, spoor_nodes_for_drift(self->plan.population.copies,
                                                                 longest_step(self->timeline)));
    self->most_alleles = pow(for_samples / M_PI_2, 2);
    spoor_frequency_nodes *nodes = &self->nodes;
    nodes->count = (size_t) ceil(fmin(count, MOST_NODES) / SPOOR_TILE_ROWS) * SPOOR_TILE_ROWS;
    nodes->spacing = M_PI_2 / (double) (nodes->count - 1);
    nodes->frequency = SPOOR_NEW(&self->arena, double, nodes->count);
    self->prior = SPOOR_NEW(&self->arena, double, nodes->count);
    self->log_seen[0] = SPOOR_NEW(&self->arena, double, nodes->count);
    self->log_seen[1] = SPOOR_NEW(&self->arena, double, nodes->count);
    const double slip = fmax(self->plan.error_rate, SPOOR_LEAST_MISCALL);
    for (size_t node = 0; !self->arena.failed && node < nodes->count; node++) {
        const double h = nodes->spacing, angle = h * (double) node;
        const double p = nodes->frequency[node] = pow(sin(angle), 2);
        const bool is_end = node == 0 || node + 1 == nodes->count;
        /* The trapezoid rule in the angle, with its correction at the ends. */
        self->prior[node] = self->plan.start == SPOOR_START_UNIFORM
                                ? (is_end ? h * h / 6 : h * sin(2 * angle))
                                : (is_end ? 0 : h / sin(2 * angle));
        self->log_seen[0][node] = log2(slip + (1 - 2 * slip) * p);
        self->log_seen[1][node] = log2(slip + (1 - 2 * slip) * (1 - p));
    }
    return !self->arena.failed;
}

static double standard_error(const spoor_series_hmm *self)
{
    const spoor_series_timeline *timeline = self->timeline;
    const spoor_wright_fisher *population = &self->plan.population;
    const double replicates = fmax((double) spoor_series_timeline_replicates(timeline), 1);
    const double drift = timeline->span / population->copies / replicates;
    return (population->haploid ? 2 : 4) * sqrt(spoor_series_timeline_noise(timeline) + drift) /
           timeline->span;
}

int spoor_series_hmm_lay(spoor_series_hmm *hmm, const spoor_series_timeline *timeline,
                         spoor_series_plan plan, spoor_error *error)
{
    plan.population.copies = fmin(plan.population.copies, spoor_series_most_copies(timeline));
    plan.population.copies = fmax(plan.population.copies, 2);
    *hmm = (spoor_series_hmm){timeline, plan};
    if (!lay_nodes(hmm) || !spoor_s_knots_lay(plan.most_s, WIDEST_PIECE * standard_error(hmm),
                                              &hmm->arena, &hmm->knots)) {
        return spoor_no_memory(error);
    }
    const size_t num_tiles = hmm->nodes.count / SPOOR_TILE_ROWS;
    const size_t num_matrices = timeline->num_gaps * hmm->knots.count;
    hmm->tiles = SPOOR_NEW(&hmm->arena, spoor_transition_tile, num_matrices * num_tiles);
    int status = hmm->tiles == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t matrix = 0; status == SPOOR_OK && matrix < num_matrices; matrix++) {
        const double gap = timeline->gaps[matrix / hmm->knots.count];
        const double s = spoor_s_at(hmm->knots.at[matrix % hmm->knots.count]);
        /* Drift must be able to give ln LR = 60 over the span, and then some in any one gap. */
        const double least = exp(-12 - 60 * gap / timeline->span);
        status = spoor_transitions_fill(&plan.population, &hmm->nodes, s, gap, least, &hmm->arena,
                                        hmm->tiles + matrix * num_tiles)
                     ? spoor_check_cancelled(error)
                     : spoor_no_memory(error);
    }
    return status;
}

void spoor_series_hmm_free(spoor_series_hmm *hmm)
{
    spoor_arena_free(&hmm->arena);
    *hmm = (spoor_series_hmm){0};
}

spoor_series_pass *spoor_series_pass_create(const spoor_series_hmm *hmm, spoor_arena *arena)
{
    spoor_series_pass *pass = SPOOR_NEW(arena, spoor_series_pass, 1);
    /* For each knot a replicate's vector and the start's; then a spare, and the weights. */
    spoor_snp_lanes *vectors =
        SPOOR_NEW(arena, spoor_snp_lanes, (2 * hmm->knots.count + 2) * hmm->nodes.count);
    if (arena->failed) {
        return NULL;
    }
    pass->vectors = vectors;
    return pass;
}
