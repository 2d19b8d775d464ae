#include "infer/series/background.h"

#include "base/numeric.h"

enum {
    MOST_CANDIDATES = 400000,
    /* With 200 alleles over a span of Ne / 50 generations, these give Ne to 4%. */
    MOST_CHOSEN = 100000,
    FEWEST_MINOR = 3 /* Copies. */
};

/* Scores of rarer SNPs are not normal enough for the mixture. */
#define COMMON_FREQUENCY 0.1
#define RARE_FREQUENCY 0.05

typedef struct {
    spoor_series_background *background;
    spoor_frequency_change *changes;
    size_t num_rare;
} choice;

spoor_series_snp *spoor_series_thin(const spoor_series_snp *snps, size_t count, size_t wanted,
                                    spoor_arena *arena)
{
    spoor_series_snp *thinned = SPOOR_NEW(arena, spoor_series_snp, wanted);
    for (size_t index = 0; thinned != NULL && index < wanted; index++) {
        thinned[index] = snps[index * count / wanted];
    }
    return thinned;
}

static void consider(void *context, const spoor_snp_visit *visit)
{
    choice *self = context;
    spoor_series_background *background = self->background;
    const double minor = fmin(visit->frequency, 1 - visit->frequency);
    self->num_rare += minor < RARE_FREQUENCY;
    if (minor >= COMMON_FREQUENCY && minor * visit->called >= FEWEST_MINOR &&
        visit->num_dates > 1) {
        background->snps[background->count++] = visit->snp;
    }
    bool one_founder = false;
    const size_t count = spoor_visit_changes(visit, self->changes, &one_founder);
    for (size_t index = 0; index < count; index++) {
        spoor_temporal_f_add(&background->change, &self->changes[index]);
    }
}

int spoor_background_choose(const spoor_series_data *data, const spoor_series_timeline *timeline,
                            const spoor_series_snp *snps, size_t count,
                            spoor_series_background *background_out, spoor_error *error)
{
    spoor_series_background *self = background_out;
    *self = (spoor_series_background){data, timeline};
    spoor_arena *arena = &self->arena;
    const size_t num_candidates = SPOOR_MIN(count, MOST_CANDIDATES);
    self->snps = SPOOR_NEW(arena, spoor_series_snp, num_candidates);
    choice choosing = {self, SPOOR_NEW(arena, spoor_frequency_change, timeline->num_points)};
    const spoor_snp_loop loop = {
        data,           timeline, NULL,      spoor_series_thin(snps, count, num_candidates, arena),
        num_candidates, consider, &choosing, true};
    if ((arena->failed && spoor_no_memory(error)) || spoor_series_visit(&loop, error)) {
        return error->status;
    }
    self->rare_share = (double) choosing.num_rare / (double) num_candidates;
    if (self->count > MOST_CHOSEN) {
        self->snps = spoor_series_thin(self->snps, self->count, MOST_CHOSEN, arena);
        self->count = MOST_CHOSEN;
    }
    float **arrays[] = {&self->scores.z, &self->scores.root_information, &self->scores.exposure,
                        &self->scores.neutral_share, &self->diversity};
    for (size_t index = 0; index < SPOOR_COUNT(arrays); index++) {
        *arrays[index] = SPOOR_NEW(arena, float, self->count + SPOOR_SCORE_PADDING);
    }
    return arena->failed ? spoor_no_memory(error) : SPOOR_OK;
}

static void keep_score(void *context, const spoor_snp_visit *visit)
{
    spoor_series_background *self = context;
    const spoor_s_curve *curve = &visit->curve;
    const double neutral = curve->value[curve->knots->count / 2];
    /* A curve that is flat, or not concave, says no more than the bounds of s. */
    const double least = 1 / (curve->knots->at[0] * curve->knots->at[0]);
    self->scores.z[visit->index] =
        (float) copysign(sqrt(2 * (curve->highest - neutral)), curve->best);
    self->scores.root_information[visit->index] =
        (float) sqrt(fmax(spoor_s_curve_information(curve), least));
    self->diversity[visit->index] = (float) (visit->frequency * (1 - visit->frequency));
}

int spoor_background_visit(const spoor_series_background *background, spoor_series_plan plan,
                           size_t count, spoor_snp_visitor *visit, void *context,
                           spoor_error *error)
{
    spoor_arena arena = {0};
    spoor_series_hmm hmm = {0};
    const spoor_snp_loop loop = {
        background->data,
        background->timeline,
        &hmm,
        spoor_series_thin(background->snps, background->count, count, &arena),
        count,
        visit,
        context};
    const bool failed = (arena.failed && spoor_no_memory(error)) ||
                        spoor_series_hmm_lay(&hmm, background->timeline, plan, error) ||
                        spoor_series_visit(&loop, error);
    spoor_series_hmm_free(&hmm);
    spoor_arena_free(&arena);
    return failed ? error->status : SPOOR_OK;
}

int spoor_background_score(spoor_series_background *background, spoor_series_plan plan,
                           size_t count, spoor_error *error)
{
    spoor_snp_scores *scores = &background->scores;
    const bool failed =
        spoor_background_visit(background, plan, count, keep_score, background, error);
    scores->count = failed ? 0 : count;
    background->typical_exposure = 0;
    for (size_t snp = 0; snp < scores->count; snp++) {
        background->typical_exposure +=
            pow(scores->root_information[snp], 2) / background->diversity[snp] / (double) count;
    }
    for (size_t snp = 0; snp < scores->count; snp++) {
        scores->exposure[snp] =
            (float) spoor_exposure(pow(scores->root_information[snp], 2),
                                   background->diversity[snp], background->typical_exposure);
    }
    return failed ? error->status : SPOOR_OK;
}
