#include "trees/strength/likelihood.h"

#include "base/numeric.h"
#include "base/parallel.h"

/* Fewer trees than this are not worth the threads. */
enum {
    SHARED_PASSES = 32
};

/* Stands for the log likelihood of a tree that leaves no mass, whose true value is merely low. */
#define VANISHED (-1e6)

typedef struct {
    spoor_likelihood *likelihood;
    const spoor_chain_stretch *stretch;
} crossing;

static int cross_stretch(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    (void) error;
    const crossing *self = context;
    spoor_chain_pass *pass = &self->likelihood->passes[index];
    for (size_t step = self->stretch->first_step; step < self->stretch->end_step && !pass->ended;
         step++) {
        spoor_chain_pass_advance(pass, self->likelihood->chain, self->stretch,
                                 &self->likelihood->transition, step);
    }
    return SPOOR_OK;
}

/* All trees cross a stretch together, so that its matrix is made once. */
static void run_passes(spoor_likelihood *self, const spoor_coefficients *at, double *logs_out)
{
    const spoor_chain *chain = self->chain;
    for (size_t index = 0; index < self->num_passes; index++) {
        spoor_chain_pass_start(&self->passes[index], chain, self->evidence, index, self->today);
    }
    size_t ended = 0;
    for (size_t index = 0; index < chain->num_stretches && ended < self->num_passes; index++) {
        crossing job = {self, &chain->stretches[index]};
        if (!spoor_transition_fill(&self->transition, chain, job.stretch,
                                   at->s[job.stretch->epoch])) {
            self->failed = true;
            break;
        }
        spoor_error unused;
        if (self->num_passes >= SHARED_PASSES) {
            self->failed |= spoor_parallel_for(self->num_passes, cross_stretch, &job, &unused);
        }
        ended = 0;
        for (size_t pass = 0; pass < self->num_passes; pass++) {
            if (self->num_passes < SHARED_PASSES) {
                cross_stretch(&job, pass, 0, &unused);
            }
            ended += self->passes[pass].ended;
        }
    }
    for (size_t index = 0; index < self->num_passes; index++) {
        logs_out[index] = spoor_chain_pass_log_likelihood(&self->passes[index]);
    }
}

int spoor_likelihood_start(spoor_likelihood *likelihood, const spoor_chain *chain,
                           const spoor_allele_evidence *evidence, spoor_combination combination,
                           spoor_error *error)
{
    const size_t count = SPOOR_MAX(evidence->num_trees, 1);
    *likelihood = (spoor_likelihood){chain, evidence, combination, count};
    spoor_arena *arena = &likelihood->arena;
    likelihood->passes = SPOOR_NEW(arena, spoor_chain_pass, count);
    likelihood->today = spoor_frequencies_today(chain, evidence, arena);
    likelihood->neutral = SPOOR_NEW(arena, double, count);
    likelihood->weight = SPOOR_NEW(arena, double, count);
    for (size_t index = 0; index < count && !arena->failed; index++) {
        likelihood->passes[index] = spoor_chain_pass_create(chain, arena);
    }
    if (!arena->failed) {
        run_passes(likelihood, &(spoor_coefficients){0}, likelihood->neutral);
    }
    return arena->failed || likelihood->failed ? spoor_no_memory(error) : SPOOR_OK;
}

double spoor_likelihood_at(spoor_likelihood *likelihood, const spoor_coefficients *at)
{
    const size_t count = likelihood->num_passes;
    double *weight = likelihood->weight;
    run_passes(likelihood, at, weight);
    double highest = -INFINITY;
    double mean = 0;
    for (size_t index = 0; index < count; index++) {
        weight[index] = fmax(weight[index], VANISHED) - likelihood->neutral[index];
        highest = fmax(highest, weight[index]);
        mean += weight[index] / (double) count;
    }
    const bool pooled = likelihood->combination == SPOOR_POOLED;
    double sum = 0;
    for (size_t index = 0; index < count; index++) {
        sum += weight[index] = pooled ? 1 : exp(weight[index] - highest);
    }
    for (size_t index = 0; index < count; index++) {
        weight[index] /= sum;
    }
    return pooled || isinf(highest) ? mean : highest + log(sum / (double) count);
}

double spoor_likelihood_effective_trees(const spoor_likelihood *likelihood)
{
    double squares = 0;
    for (size_t index = 0; index < likelihood->num_passes; index++) {
        squares += likelihood->weight[index] * likelihood->weight[index];
    }
    return 1 / squares;
}

void spoor_likelihood_free(spoor_likelihood *likelihood)
{
    spoor_transition_free(&likelihood->transition);
    spoor_arena_free(&likelihood->arena);
    *likelihood = (spoor_likelihood){0};
}
