#include "model/reads/count_prior.h"

#include <string.h>

#include "model/reads/discovery.h"
#include "model/reads/rare_shares.h"

enum {
    /* The maximum is flat, and further rounds only make the spectrum spiky. */
    NUM_ROUNDS = 100
};

/* Counts that are seldom found lean on a power law through their neighbours, with the weight of so
 * many SNPs; and its exponent on that of a constant size, with this deviation. Both are round
 * choices: a count may depart from the law by 10%. A few megabases of data outweigh them. */
#define LAW_SNPS 100.0
#define EXPONENT_DEVIATION 0.1
/* Below the first count that is found this often, the data say nothing of the exponent. */
#define LEAST_SEEN 0.02

/* Keeps a site possible whose reads no other is like. */
#define LEAST_WEIGHT 1e-12

/* At one end of the spectrum: k^-1 exp(level + slope ln k). */
typedef struct {
    double level, slope;
} power_law;

typedef struct {
    spoor_count_prior *prior;
    uint32_t size;
    double *shares; /* In sites of the sample. */
    double *listed; /* The sum of the posteriors. */
    double *by_class[SPOOR_DEPTH_CLASSES];
    double *lost[SPOOR_DEPTH_CLASSES];  /* NULL where nothing is. */
    double *found[SPOOR_DEPTH_CLASSES]; /* D(k); only for all the file's samples. */
    double *gains, *exposure, *mean_found;
    power_law laws[2];
    float *room;
    spoor_arena arena;
} estimation;

static void set_weights(const estimation *self)
{
    double total = 0;
    for (uint32_t copies = 0; copies <= self->size; copies++) {
        total += self->shares[copies];
    }
    for (uint32_t copies = 0; copies <= self->size; copies++) {
        self->shares[copies] = fmax(self->shares[copies], LEAST_WEIGHT * fmax(total, 1));
    }
    for (uint32_t copies = 0; copies <= self->size; copies++) {
        const double own = self->shares[copies] / fmax(total, 1);
        const double mirrored = self->shares[self->size - copies] / fmax(total, 1);
        self->prior->weights[0][copies] = (float) ((own + mirrored) / 2);
        self->prior->weights[1][copies] = (float) own;
    }
}

/* Sum the posteriors. Either allele of a site that is not polarised may be the derived. */
static void expect(const estimation *self)
{
    const spoor_count_prior *prior = self->prior;
    const uint32_t size = self->size;
    const size_t bytes = (size + 1) * sizeof(double);
    memset(self->listed, 0, bytes);
    memset(prior->listed[0], 0, bytes);
    memset(prior->listed[1], 0, bytes);
    for (size_t index = 0; index < (size_t) 2 * SPOOR_DEPTH_CLASSES; index++) {
        const size_t polarised = index % 2;
        const spoor_sampled_sites *group = &prior->sample.groups[index / 2][polarised];
        double *own = self->by_class[index / 2];
        memset(own, 0, polarised ? 0 : bytes);
        memset(self->gains, 0, group->count > 0 ? bytes : 0);
        SPOOR_KERNEL(spoor_bands_credit)
        (group->bands, group->count, prior->weights[polarised], size, self->room, self->gains);
        for (uint32_t copies = 0; group->count > 0 && copies <= size; copies++) {
            const double gain = self->gains[copies];
            const double sites = prior->weights[1][copies] *
                                 (polarised ? gain : (gain + self->gains[size - copies]) / 2);
            own[copies] += sites;
            self->listed[copies] += sites;
            prior->listed[polarised][copies] +=
                gain * prior->weights[polarised][copies] / prior->sample.share;
        }
    }
}

/* Each class has as many sites as were listed in it. Leaves the listed sites that a unit of
 * `shares` gives, and those that are lost. */
static void expose(const estimation *self)
{
    memset(self->exposure, 0, (self->size + 1) * sizeof(double));
    memset(self->mean_found, 0, (self->size + 1) * sizeof(double));
    double all = 0;
    for (size_t class = 0; class < SPOOR_DEPTH_CLASSES; class ++) {
        const double *found = self->found[class];
        double listed = 0;
        for (uint32_t copies = 1; found != NULL && copies < self->size; copies++) {
            listed += self->shares[copies] * found[copies];
        }
        const double scale = (double) spoor_sampled_at_depth(&self->prior->sample, class) / listed;
        for (uint32_t copies = 1; listed > 0 && copies < self->size; copies++) {
            self->exposure[copies] += scale * found[copies];
            self->lost[class][copies] = scale * self->shares[copies] * (1 - found[copies]);
        }
        all += listed > 0 ? scale : 0;
    }
    for (uint32_t copies = 1; all > 0 && copies < self->size; copies++) {
        self->mean_found[copies] = self->exposure[copies] / all;
    }
}

/* One step of Newton's method for the law at the rare end, or at the nearly fixed one; and then the
 * shares of that half. */
static void lean_on_law(estimation *self, bool is_high)
{
    const uint32_t size = self->size;
    const uint32_t half = (size - is_high) / 2;
    uint32_t seen = 1;
    uint32_t sure = 1;
    for (uint32_t minor = 1; minor < half; minor++) {
        seen += self->mean_found[minor] < LEAST_SEEN;
        sure += self->mean_found[minor] < 0.9;
    }
    const uint32_t last = SPOOR_MIN(2 * sure, half);
    power_law *law = &self->laws[is_high];
    double sums[5] = {0}; /* The expected sites, times 1, x and x^2; the excess, times 1 and x. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t minor = 1; minor <= (pass == 0 ? last : half); minor++) {
            const uint32_t copies = is_high ? size - minor : minor;
            const double x = log((double) SPOOR_CLAMP(minor, seen, last) / sure);
            const double usual = exp(law->level + law->slope * x) / copies;
            const double expected = usual * self->exposure[copies];
            const double excess = self->listed[copies] - expected;
            const double weight = LAW_SNPS * (1 - self->mean_found[copies]) + 1e-9;
            if (pass == 1) {
                self->shares[copies] =
                    usual * (self->listed[copies] + weight) / (expected + weight);
                continue;
            }
            sums[0] += expected;
            sums[1] += expected * x;
            sums[2] += expected * x * x;
            sums[3] += excess;
            sums[4] += excess * x;
        }
        const double precision = 1 / (EXPONENT_DEVIATION * EXPONENT_DEVIATION);
        const double determinant = sums[0] * (sums[2] + precision) - sums[1] * sums[1];
        if (pass == 0 && determinant > 1e-9) {
            const double pull = sums[4] - precision * law->slope;
            const double rise = (sums[3] * (sums[2] + precision) - pull * sums[1]) / determinant;
            law->level += SPOOR_CLAMP(rise, -1, 1);
            law->slope +=
                SPOOR_CLAMP((sums[0] * pull - sums[1] * sums[3]) / determinant, -0.3, 0.3);
        }
    }
}

static void start_estimation(estimation *self, spoor_count_prior *prior, spoor_arena *arena)
{
    const uint32_t size = prior->counted.size;
    const size_t padded = spoor_padded_counts(size);
    *self = (estimation){prior, size};
    double **own[] = {&self->shares, &self->listed, &self->gains, &self->exposure,
                      &self->mean_found};
    for (size_t index = 0; index < SPOOR_COUNT(own); index++) {
        *own[index] = SPOOR_NEW(&self->arena, double, padded);
    }
    self->room = SPOOR_NEW(&self->arena, float, padded);
    double sites = 1;
    for (size_t class = 0; class < SPOOR_DEPTH_CLASSES; class ++) {
        self->by_class[class] = SPOOR_NEW(&self->arena, double, padded);
        sites += (double) spoor_sampled_at_depth(&prior->sample, class);
    }
    for (size_t polarised = 0; polarised < 2; polarised++) {
        prior->weights[polarised] = SPOOR_NEW(arena, float, padded);
        prior->listed[polarised] = SPOOR_NEW(arena, double, padded);
    }
    prior->lost = SPOOR_NEW(arena, double, padded);
    self->arena.failed |= arena->failed;
    const double theta = sites / spoor_harmonic(size);
    self->laws[0].level = self->laws[1].level = log(theta);
    for (uint32_t copies = 0; !self->arena.failed && copies <= size; copies++) {
        self->shares[copies] = theta / SPOOR_MAX(copies, 1);
    }
}

/* All the file's samples, after the site filter. */
static void fit_filtered(estimation *self, spoor_count_priors *priors)
{
    const spoor_site_sample *sample = &self->prior->sample;
    for (size_t class = 0; class < SPOOR_DEPTH_CLASSES && !self->arena.failed; class ++) {
        if (spoor_sampled_at_depth(sample, class) > 0) {
            self->found[class] = SPOOR_NEW(&self->arena, double, self->size + 1);
            self->lost[class] = SPOOR_NEW(&self->arena, double, self->size + 1);
            priors->lost[class] = SPOOR_NEW(&priors->arena, double, self->size + 1);
            self->arena.failed =
                self->arena.failed || priors->arena.failed ||
                !spoor_discovery_chances(&priors->contigs->data, sample, class, self->found[class]);
        }
    }
    for (int round = 0; !self->arena.failed && round <= NUM_ROUNDS; round++) {
        self->shares[0] = self->shares[self->size] = 0;
        set_weights(self);
        expect(self);
        expose(self);
        if (round < NUM_ROUNDS) {
            lean_on_law(self, false);
            lean_on_law(self, true);
        }
    }
    for (size_t class = 0; class < SPOOR_DEPTH_CLASSES && !self->arena.failed; class ++) {
        for (uint32_t copies = 0; self->lost[class] != NULL && copies <= self->size; copies++) {
            priors->lost[class][copies] = self->lost[class][copies] / sample->share;
        }
    }
}

/* Without a filter; or some of the samples, whose sites were listed as much by the others' reads as
 * by their own. */
static void fit_plainly(estimation *self, const spoor_count_priors *priors)
{
    const uint32_t all = priors->contigs->data.num_haplotypes;
    const uint32_t size = self->size;
    const spoor_rare_shares shares =
        priors->whole == NULL ? (spoor_rare_shares){{0}}
                              : spoor_rare_shares_of(&priors->contigs->data, priors->whole,
                                                     self->prior->counted, &self->arena);
    for (size_t class = 0; class < SPOOR_DEPTH_CLASSES && !self->arena.failed; class ++) {
        if (priors->lost[class] == NULL ||
            !(self->lost[class] = SPOOR_NEW(&self->arena, double, size + 1))) {
            continue;
        }
        double *lost = self->lost[class];
        spoor_share_out(&shares, priors->lost[class], all, size, lost);
        for (uint32_t copies = 1; copies < size; copies++) {
            lost[copies] *= self->prior->sample.share;
        }
    }
    for (int round = 0; !self->arena.failed && round <= NUM_ROUNDS; round++) {
        set_weights(self);
        expect(self);
        memcpy(self->shares, self->listed, (size + 1) * sizeof(double));
    }
}

static void assign_losses(const estimation *self, spoor_arena *arena)
{
    spoor_count_prior *prior = self->prior;
    const uint32_t size = self->size;
    for (size_t class = 0; class < SPOOR_DEPTH_CLASSES; class ++) {
        const double *lost = self->lost[class];
        const double *listed = self->by_class[class];
        if (lost == NULL) {
            continue;
        }
        float *shares = prior->lost_shares[class] =
            SPOOR_NEW(arena, float, spoor_padded_counts(size));
        prior->stood_for[class] = SPOOR_NEW(arena, double, size + 1);
        double units = 0;
        for (uint32_t copies = 1; !arena->failed && copies < size; copies++) {
            const double folded = lost[copies] + lost[size - copies];
            shares[copies] =
                (float) (folded / (folded + listed[copies] + listed[size - copies] + 1e-9));
            units += listed[copies] * shares[copies];
        }
        for (uint32_t copies = 1; units > 0 && copies < size; copies++) {
            prior->stood_for[class][copies] = lost[copies] / units;
            prior->lost[copies] += lost[copies] / prior->sample.share;
        }
    }
}

static bool is_everybody(const spoor_data *data, spoor_counted counted)
{
    return counted.num_samples == data->num_samples && counted.size == data->num_haplotypes;
}

static int fit(spoor_count_priors *priors, spoor_counted counted, spoor_error *error)
{
    const spoor_data *data = &priors->contigs->data;
    spoor_arena *arena = &priors->arena;
    spoor_count_prior *prior = SPOOR_NEW(arena, spoor_count_prior, 1);
    uint32_t *samples = SPOOR_NEW(arena, uint32_t, counted.num_samples);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    for (uint32_t member = 0; member < counted.num_samples; member++) {
        samples[member] = counted.samples != NULL ? counted.samples[member] : member;
    }
    for (size_t index = 0; index < priors->num_contigs; index++) {
        const spoor_contig *own = &priors->contigs[index];
        prior->callable_bases += (uint64_t) spoor_mask_bases(&own->callable, own->start, own->end);
    }
    prior->counted = (spoor_counted){samples, counted.num_samples, counted.size};
    if (spoor_site_sample_take(priors->contigs, priors->num_contigs, counted, arena, &prior->sample,
                               error)) {
        return error->status;
    }
    estimation self;
    start_estimation(&self, prior, arena);
    if (data->least_evidence > 0 && is_everybody(data, counted)) {
        fit_filtered(&self, priors);
    } else {
        fit_plainly(&self, priors);
    }
    if (!self.arena.failed) {
        assign_losses(&self, arena);
    }
    const bool failed = self.arena.failed || arena->failed;
    spoor_arena_free(&self.arena);
    prior->is_tallied = prior->sample.share == 1;
    prior->next = priors->fitted;
    priors->fitted = failed ? priors->fitted : prior;
    return failed ? spoor_no_memory(error) : SPOOR_OK;
}

int spoor_count_prior_of(spoor_count_priors *priors, const spoor_panel *panel,
                         spoor_count_prior **prior_out, spoor_error *error)
{
    const spoor_data *data = &priors->contigs->data;
    const spoor_counted counted = spoor_counted_of(panel);
    if (priors->whole == NULL && data->least_evidence > 0) {
        if (fit(priors, (spoor_counted){NULL, data->num_samples, data->num_haplotypes}, error)) {
            return error->status;
        }
        priors->whole = priors->fitted;
    }
    for (spoor_count_prior *known = priors->fitted; known != NULL; known = known->next) {
        if (known->counted.num_samples == counted.num_samples &&
            known->counted.size == counted.size &&
            memcmp(known->counted.samples, counted.samples,
                   counted.num_samples * sizeof(uint32_t)) == 0) {
            *prior_out = known;
            return SPOOR_OK;
        }
    }
    const int status = fit(priors, counted, error);
    *prior_out = priors->fitted;
    return status;
}
