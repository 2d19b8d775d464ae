#include "infer/series/drift.h"

#include <string.h>

#include "base/numeric.h"

/* The search is along x = ln(1 + drift / sampling noise), in which the log likelihood is near a
 * parabola whichever of the two is greater. It is worked out at rungs so far apart. */
#define RUNG 0.1

enum {
    MOST_RUNGS = 200,
    LONGEST_JUMP = 10,
    FIRST_SNPS = 4000, /* Find the neighbourhood, for all to refine. */
    BLOCKS = 100       /* Runs of neighbours, for an error that allows for linkage. */
};

typedef struct {
    bool is_known;
    double by_block[BLOCKS], total;
} rung;

typedef struct {
    spoor_series_background *background;
    spoor_series_plan plan;
    double noise, lowest; /* The second is the x of the first rung. */
    int64_t num_rungs;
    rung *rungs;
    double *neutral;     /* By SNP: its log likelihood at s = 0. */
    double place, error; /* Of the summit, in rungs. */
} ladder;

static double copies_at(const ladder *self, double place)
{
    return self->background->timeline->span / (self->noise * expm1(self->lowest + RUNG * place));
}

static void keep_neutral(void *context, const spoor_snp_visit *visit)
{
    ((double *) context)[visit->index] = visit->curve.value[0];
}

static int evaluate(ladder *self, int64_t place, spoor_error *error)
{
    rung *at = &self->rungs[place];
    const spoor_snp_scores *scores = &self->background->scores;
    if (at->is_known) {
        return SPOOR_OK;
    }
    /* With a uniform start, choosing common SNPs would itself be evidence against drift. */
    spoor_series_plan plan = self->plan;
    plan.start = SPOOR_START_NEUTRAL;
    plan.most_s = 0;
    plan.population.copies = copies_at(self, (double) place);
    const int status = spoor_background_visit(self->background, plan, scores->count, keep_neutral,
                                              self->neutral, error);
    for (size_t snp = 0; status == SPOOR_OK && snp < scores->count; snp++) {
        at->by_block[snp * BLOCKS / scores->count] +=
            scores->neutral_share[snp] * self->neutral[snp];
        at->total += scores->neutral_share[snp] * self->neutral[snp];
    }
    at->is_known = true;
    return status;
}

/* The rungs from `middle` to the top of the parabola through it and its neighbours. The error comes
 * from how the blocks' slopes differ. */
static double fit_summit(ladder *self, int64_t middle)
{
    const rung *at = &self->rungs[middle];
    const double slope = (at[1].total - at[-1].total) / 2;
    const double bend = at[1].total - 2 * at->total + at[-1].total;
    const double jump = bend < 0 ? -slope / bend : copysign(LONGEST_JUMP, slope);
    double squares = 0;
    for (size_t block = 0; block < BLOCKS; block++) {
        const double own = (at[1].by_block[block] - at[-1].by_block[block]) / 2;
        const double own_bend =
            at[1].by_block[block] - 2 * at->by_block[block] + at[-1].by_block[block];
        squares += pow(own - slope * own_bend / bend, 2);
    }
    self->error = bend < 0 ? sqrt(fmax(squares, -bend)) / -bend : INFINITY;
    return SPOOR_CLAMP(jump, -LONGEST_JUMP, LONGEST_JUMP);
}

/* Judge which of so many SNPs are neutral, at the Ne so far, and climb from there. */
static int climb(ladder *self, size_t num_snps, spoor_error *error)
{
    spoor_series_background *background = self->background;
    self->plan.population.copies = copies_at(self, SPOOR_CLAMP(self->place, 0.5, self->num_rungs));
    self->plan.enough_alleles =
        spoor_series_enough_alleles(background->timeline, self->plan.population.copies);
    spoor_score_mixture mixture = {SPOOR_ANY_EXCESS};
    if (spoor_background_score(background, self->plan, num_snps, error) ||
        spoor_score_mixture_fit(&background->scores, &mixture, error)) {
        return error->status;
    }
    memset(self->rungs, 0, MOST_RUNGS * sizeof(rung));
    for (int64_t low = 1, high = self->num_rungs - 2;;) {
        const int64_t middle = llround(SPOOR_CLAMP(self->place, low, high));
        if (evaluate(self, middle - 1, error) || evaluate(self, middle, error) ||
            evaluate(self, middle + 1, error)) {
            return error->status;
        }
        const double jump = fit_summit(self, middle);
        low = jump > 0 ? middle + 1 : low;
        high = jump > 0 ? high : middle - 1;
        if (fabs(jump) < 0.7 || low > high) {
            self->place = (double) middle + SPOOR_CLAMP(jump, -1, 1);
            return SPOOR_OK;
        }
        self->place = (double) middle + jump;
    }
}

int spoor_estimate_drift(spoor_series_background *background, spoor_series_plan plan,
                         spoor_drift_estimate *estimate_out, spoor_error *error)
{
    const spoor_series_timeline *timeline = background->timeline;
    const double replicates = fmax((double) spoor_series_timeline_replicates(timeline), 1);
    spoor_arena arena = {0};
    ladder self = {background, plan, spoor_series_timeline_noise(timeline) * replicates,
                   .rungs = SPOOR_NEW(&arena, rung, MOST_RUNGS),
                   .neutral = SPOOR_NEW(&arena, double, background->count)};
    self.lowest = log1p(timeline->span / spoor_series_most_copies(timeline) / self.noise);
    /* At the last rung there are two copies, or every allele is fixed many times over. */
    const double highest = log1p(fmin(timeline->span / 2, 20) / self.noise);
    self.num_rungs = (int64_t) SPOOR_CLAMP((highest - self.lowest) / RUNG, 3, MOST_RUNGS);
    const double guess = timeline->span / spoor_temporal_f_copies(&background->change);
    self.place = guess > 0 ? (log1p(guess / self.noise) - self.lowest) / RUNG : 2;
    const bool failed = (arena.failed && spoor_no_memory(error)) ||
                        climb(&self, SPOOR_MIN(background->count, FIRST_SNPS), error) ||
                        climb(&self, background->count, error);
    const double places[] = {self.place, self.place + 1.96 * self.error,
                             self.place - 1.96 * self.error};
    double *copies[] = {&estimate_out->best, &estimate_out->low, &estimate_out->high};
    for (size_t index = 0; index < SPOOR_COUNT(places); index++) {
        *copies[index] = places[index] > 0 ? copies_at(&self, places[index]) : INFINITY;
    }
    spoor_arena_free(&arena);
    return failed ? error->status : SPOOR_OK;
}
