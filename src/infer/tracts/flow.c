#include "infer/tracts/flow.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

#include "base/eigen.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "model/biology.h"

enum {
    PARAMETERS = SPOOR_NUM_TRACT_PARAMETERS,
    TERMS = sizeof(spoor_tract_terms) / sizeof(double),
    /* Haplotypes of one block share most of their history, so more of them tell little more. The
     * fit takes about this many batches, but one of each block up to the most. */
    USUAL_BATCHES = 256,
    MOST_BLOCKS = 1024,
    MOST_TESTED_GROUPS = 16,
    LEAST_BLOCKS = 5,
    MOST_ROUNDS = 40,
    MOST_HALVINGS = 8,
};

/* A weak pull towards the start, for parameters that the data say nothing of. */
#define PRIOR_PRECISION 0.5

/* The fit ends when a round gains less log likelihood than this for each batch. */
#define LEAST_GAIN 1e-3

typedef struct {
    double log_likelihood;
    double slope[PARAMETERS];
    double information[PARAMETERS]; /* If the states were known. */
} score;

typedef struct {
    spoor_bin_batch *batches; /* Block after block. */
    size_t num_blocks, batches_per_block;
    float *scratch; /* By worker. */
    score *scores;  /* By block, at the last point. */
    spoor_tract_model start;
    spoor_tract_hmm hmm; /* At the last point. */
    spoor_tract_hmm with_flow;
    spoor_tract_terms change[PARAMETERS];   /* Of its logs, by each parameter. */
    double inverse[PARAMETERS][PARAMETERS]; /* Of the curvature. */
    spoor_arena arena;
} fitter;

static size_t count_blocks(const spoor_binned_genome *genome, size_t contig)
{
    const size_t bins = genome->stands_apart[contig] ? 0 : genome->contigs[contig].count;
    return (bins + SPOOR_BLOCK_BINS - 1) / SPOOR_BLOCK_BINS;
}

/* Blocks evenly over the genome, which take the groups in turn. */
static void choose_batches(fitter *self, const spoor_binned_genome *genome)
{
    size_t total = 0;
    for (size_t contig = 0; contig < genome->num_contigs; contig++) {
        total += count_blocks(genome, contig);
    }
    const size_t groups = genome->contigs[0].sequences.num_firsts;
    const size_t usual = genome->design == SPOOR_FROM_GHOST ? 3 * USUAL_BATCHES / 2 : USUAL_BATCHES;
    self->num_blocks = SPOOR_CLAMP(total, 1, MOST_BLOCKS);
    self->batches_per_block =
        SPOOR_CLAMP((2 * usual + self->num_blocks) / (2 * self->num_blocks), 1, groups);
    self->batches =
        SPOOR_NEW(&self->arena, spoor_bin_batch, self->num_blocks * self->batches_per_block);
    size_t contig = 0;
    size_t passed = 0;
    for (size_t index = 0;
         !self->arena.failed && index < self->num_blocks * self->batches_per_block; index++) {
        const size_t block = index / self->batches_per_block * total / self->num_blocks;
        while (block >= passed + count_blocks(genome, contig)) {
            passed += count_blocks(genome, contig++);
        }
        const spoor_binned_contig *binned = &genome->contigs[contig];
        const size_t blocks = count_blocks(genome, contig);
        const size_t first = (block - passed) * binned->count / blocks;
        const size_t count = (block - passed + 1) * binned->count / blocks - first;
        self->batches[index] =
            (spoor_bin_batch){binned, index % binned->sequences.num_firsts, first, count,
                              SPOOR_NEW(&self->arena, spoor_bin_counts, count)};
        if (!self->arena.failed) {
            SPOOR_KERNEL(spoor_observe)(&self->batches[index]);
        }
    }
}

static spoor_tract_model describe(const spoor_binned_genome *genome, double share, double date)
{
    spoor_binned_contig sum = {0};
    double morgans = 0;
    double span = 0;
    for (size_t index = 0; index < genome->num_contigs; index++) {
        const spoor_binned_contig *binned = &genome->contigs[index];
        if (count_blocks(genome, index) > 0) {
            const double start = (double) binned->bins[0].start;
            const double end = (double) binned->bins[binned->count - 1].end;
            morgans += spoor_map_morgans(&binned->contig->map, end) -
                       spoor_map_morgans(&binned->contig->map, start);
            span += end - start;
            sum.bases += binned->bases;
            sum.diversity += binned->diversity;
            sum.admixed_alleles += binned->admixed_alleles;
            sum.archaic_alleles += binned->archaic_alleles;
        }
    }
    /* 4N, if mutations are as frequent as crossovers. */
    const double size =
        sum.diversity / sum.bases / (morgans > 0 ? morgans / span : SPOOR_USUAL_RATE);
    spoor_tract_model model = {genome->design,
                               genome->contigs[0].contig->panels[1].num_haplotypes,
                               size,
                               sum.admixed_alleles / sum.diversity,
                               sum.archaic_alleles / sum.diversity,
                               true,
                               share,
                               date};
    spoor_tract_model_start(&model);
    return model;
}

static float *scratch_of(const fitter *self, int worker)
{
    return self->scratch + worker * SPOOR_TRACT_SCRATCH * SPOOR_BLOCK_BINS;
}

static int score_block(void *context, size_t block, int worker, spoor_error *error)
{
    (void) error;
    fitter *self = context;
    spoor_tract_sums sums = {0};
    score *out = &self->scores[block];
    *out = (score){0};
    for (size_t index = 0; index < self->batches_per_block; index++) {
        out->log_likelihood += SPOOR_KERNEL(spoor_tract_pass)(
            &self->hmm, &self->batches[block * self->batches_per_block + index],
            scratch_of(self, worker), &sums, NULL);
    }
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
        const double *change = (const double *) &self->change[parameter];
        for (size_t term = 0; term < TERMS; term++) {
            out->slope[parameter] += change[term] * ((const double *) &sums.slope)[term];
            out->information[parameter] +=
                change[term] * change[term] * ((const double *) &sums.used)[term];
        }
    }
    return SPOOR_OK;
}

static int evaluate(fitter *self, const spoor_tract_model *model, score *out, spoor_error *error)
{
    const double step = 1e-6;
    spoor_tract_model_build(model, &self->hmm);
    *out = (score){0};
    for (int parameter = 0; parameter < PARAMETERS; parameter++) {
        spoor_tract_model moved = *model;
        spoor_tract_hmm hmm;
        moved.free[parameter] += step;
        spoor_tract_model_build(&moved, &hmm);
        for (size_t term = 0; term < TERMS; term++) {
            ((double *) &self->change[parameter])[term] =
                (((double *) &hmm.logs)[term] - ((double *) &self->hmm.logs)[term]) / step;
        }
        const double offset = model->free[parameter] - self->start.free[parameter];
        out->log_likelihood -= PRIOR_PRECISION * offset * offset / 2;
        out->slope[parameter] = -PRIOR_PRECISION * offset;
        out->information[parameter] = PRIOR_PRECISION;
    }
    const int status = spoor_parallel_for(self->num_blocks, score_block, self, error);
    for (const score *part = self->scores; part < self->scores + self->num_blocks; part++) {
        out->log_likelihood += part->log_likelihood;
        for (int parameter = 0; parameter < PARAMETERS; parameter++) {
            out->slope[parameter] += part->slope[parameter];
            out->information[parameter] += part->information[parameter];
        }
    }
    return status;
}

/* BFGS's update, from a step and the slopes at its ends. */
static void learn_curvature(fitter *self, const double *step, const score *from, const score *to)
{
    double fall[PARAMETERS];
    double expected[PARAMETERS];
    for (int index = 0; index < PARAMETERS; index++) {
        fall[index] = from->slope[index] - to->slope[index];
    }
    for (int index = 0; index < PARAMETERS; index++) {
        expected[index] = spoor_dot(self->inverse[index], fall, PARAMETERS);
    }
    const double bend = spoor_dot(step, fall, PARAMETERS);
    const double gain = 1 + spoor_dot(fall, expected, PARAMETERS) / bend;
    for (int row = 0; bend > 0 && row < PARAMETERS; row++) {
        for (int column = 0; column < PARAMETERS; column++) {
            self->inverse[row][column] +=
                (gain * step[row] * step[column] - step[row] * expected[column] -
                 expected[row] * step[column]) /
                bend;
        }
    }
}

/* Each point costs a pass over the batches. Starting from the information of EM, nearly every
 * round needs only one, where GSL's line search takes several. */
static int maximise(fitter *self, spoor_tract_model *model, spoor_error *error)
{
    score here;
    int status = evaluate(self, model, &here, error);
    memset(self->inverse, 0, sizeof(self->inverse));
    for (int index = 0; index < PARAMETERS; index++) {
        self->inverse[index][index] = 3 / (here.information[index] + 1);
    }
    const double least = LEAST_GAIN * (double) (self->num_blocks * self->batches_per_block);
    int num_slow = 0;
    for (int round = 0; status == SPOOR_OK && round < MOST_ROUNDS && num_slow < 2; round++) {
        double step[PARAMETERS];
        for (int index = 0; index < PARAMETERS; index++) {
            step[index] = spoor_dot(self->inverse[index], here.slope, PARAMETERS);
        }
        spoor_tract_model next = *model;
        score there = {-INFINITY};
        double shrink = fmin(1, 1 / sqrt(spoor_dot(step, step, PARAMETERS)));
        for (int tries = 0; status == SPOOR_OK && !(there.log_likelihood >= here.log_likelihood);
             tries++) {
            if (tries == MOST_HALVINGS) {
                return evaluate(self, model, &here, error);
            }
            for (int index = 0; index < PARAMETERS; index++) {
                step[index] *= shrink;
                next.free[index] = model->free[index] + step[index];
            }
            status = evaluate(self, &next, &there, error);
            shrink = 0.4;
        }
        learn_curvature(self, step, &here, &there);
        num_slow = there.log_likelihood - here.log_likelihood < least ? num_slow + 1 : 0;
        here = there;
        *model = next;
    }
    return status;
}

/* The test has more groups than the fit, as each may hold tracts that the others lack. */
static int compare_block(void *context, size_t block, int worker, spoor_error *error)
{
    (void) error;
    fitter *self = context;
    spoor_bin_counts counts[SPOOR_BLOCK_BINS];
    spoor_bin_batch batch = self->batches[block * self->batches_per_block];
    const size_t groups = batch.binned->sequences.num_firsts;
    float *scratch = scratch_of(self, worker);
    double gain = 0;
    batch.counts = counts;
    for (size_t index = 0; index < SPOOR_MIN(groups, MOST_TESTED_GROUPS); index++) {
        SPOOR_KERNEL(spoor_observe)(&batch);
        gain += SPOOR_KERNEL(spoor_tract_pass)(&self->with_flow, &batch, scratch, NULL, NULL);
        gain -= SPOOR_KERNEL(spoor_tract_pass)(&self->hmm, &batch, scratch, NULL, NULL);
        batch.group = (batch.group + 1) % groups;
    }
    self->scores[block].log_likelihood = gain;
    return SPOOR_OK;
}

static int test_flow(fitter *self, spoor_flow_fit *fit, spoor_error *error)
{
    const size_t count = self->num_blocks;
    spoor_tract_model without = fit->model;
    without.has_flow = false;
    spoor_tract_model_build(&fit->model, &self->with_flow);
    int status = maximise(self, &without, error);
    status = status ? status : spoor_parallel_for(count, compare_block, self, error);
    double sum = 0;
    double squares = 0;
    for (size_t block = 0; block < count; block++) {
        const double gain = self->scores[block].log_likelihood;
        sum += gain;
        squares += gain * gain;
    }
    const double blocks = (double) count;
    fit->z = sum / sqrt(fmax(squares - sum * sum / blocks, 1) * blocks / (blocks - 1));
    fit->p_value = gsl_cdf_tdist_Q(fit->z, blocks - 1);
    return status;
}

int spoor_flow_fit_genome(const spoor_binned_genome *genome, double share, double date,
                          spoor_flow_fit *fit_out, spoor_error *error)
{
    fitter self = {.start = describe(genome, share, date)};
    choose_batches(&self, genome);
    self.scores = SPOOR_NEW(&self.arena, score, self.num_blocks);
    self.scratch = SPOOR_NEW(&self.arena, float,
                             spoor_parallel_width() * SPOOR_TRACT_SCRATCH * SPOOR_BLOCK_BINS);
    *fit_out = (spoor_flow_fit){self.start, self.num_blocks, NAN, NAN};
    int status =
        self.arena.failed ? spoor_no_memory(error) : maximise(&self, &fit_out->model, error);
    if (status == SPOOR_OK && self.num_blocks >= LEAST_BLOCKS) {
        status = test_flow(&self, fit_out, error);
    }
    spoor_arena_free(&self.arena);
    return status;
}
