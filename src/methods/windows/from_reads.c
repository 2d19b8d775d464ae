#include "methods/windows/from_reads.h"

#include "base/parallel.h"
#include "methods/windows/differentiation.h"

enum {
    SITES_PER_TASK = 1024
};

/* Functions of a site's count. */
enum {
    SEGREGATES,
    DIFFERENCES,
    IS_SINGLETON, /* Of either allele. */
    IS_DERIVED_SINGLETON,
    DERIVED_SHARE, /* k / (n - 1), for theta_L. */
    NUM_TERMS,
    /* Two more products with a band give its posterior. */
    TOTAL = NUM_TERMS,
    LOST_SHARE,
    NUM_PRODUCTS
};

typedef struct spoor_expected_site {
    float terms[NUM_TERMS]; /* Its own, and those of the lost SNPs that it stands for. */
    spoor_frequency_moments estimate;
} expected_site;

typedef struct {
    const spoor_contig *contig;
    const spoor_count_prior *prior;
    const spoor_panel *panel;
    bool is_contrasted;
    /* Each term times the prior, by polarity and by class of depth. */
    const float *products[2][SPOOR_DEPTH_CLASSES][NUM_PRODUCTS];
    float lost_terms[SPOOR_DEPTH_CLASSES][NUM_TERMS];
    spoor_counter *counters;
    expected_site *sites;
} expectation;

static double term_at(int term, double copies, double size)
{
    const double segregates = copies > 0 && copies < size;
    const double terms[NUM_TERMS + 1] = {segregates,
                                         2 * copies * (size - copies) / (size * (size - 1)),
                                         (copies == 1) + (copies == size - 1),
                                         copies == 1,
                                         segregates * copies / (size - 1),
                                         1};
    return terms[term];
}

static void tabulate(expectation *self, spoor_arena *arena)
{
    const spoor_count_prior *prior = self->prior;
    const uint32_t size = prior->counted.size;
    for (size_t index = 0; index < (size_t) 2 * SPOOR_DEPTH_CLASSES * NUM_PRODUCTS; index++) {
        const int term = (int) (index % NUM_PRODUCTS);
        const size_t polarised = index / NUM_PRODUCTS % 2;
        const size_t class = index / NUM_PRODUCTS / 2;
        const float *lost_shares = prior->lost_shares[class];
        if (term == LOST_SHARE ? lost_shares == NULL : class > 0) {
            self->products[polarised][class][term] = self->products[polarised][0][term];
            continue;
        }
        float *products = SPOOR_NEW(arena, float, spoor_padded_counts(size));
        for (uint32_t copies = 0; products != NULL && copies <= size; copies++) {
            products[copies] =
                prior->weights[polarised][copies] *
                (term == LOST_SHARE ? lost_shares[copies] : (float) term_at(term, copies, size));
        }
        self->products[polarised][class][term] = products;
    }
    for (size_t index = 0; index < (size_t) SPOOR_DEPTH_CLASSES * NUM_TERMS; index++) {
        const double *lost = prior->stood_for[index / NUM_TERMS];
        for (uint32_t copies = 1; lost != NULL && copies < size; copies++) {
            self->lost_terms[index / NUM_TERMS][index % NUM_TERMS] +=
                (float) (lost[copies] * term_at((int) (index % NUM_TERMS), copies, size));
        }
    }
}

static int expect_sites(void *context, size_t task, int worker, spoor_error *error)
{
    (void) error;
    const expectation *self = context;
    const spoor_contig *contig = self->contig;
    spoor_counter *counter = &self->counters[worker];
    const size_t end = SPOOR_MIN((task + 1) * SITES_PER_TASK, contig->num_sites);
    for (size_t site = task * SITES_PER_TASK; site < end; site++) {
        const void *cells = spoor_site_cells(contig, site);
        const size_t class = spoor_depth_class(SPOOR_KERNEL(spoor_site_depth)(&contig->data, cells),
                                               self->prior->sample.usual_depth);
        float sums[NUM_PRODUCTS] = {0};
        SPOOR_KERNEL(spoor_band_products)
        (SPOOR_KERNEL(spoor_count_likelihood)(counter, cells),
         self->products[contig->flags[site] & SPOOR_SITE_POLARISED][class],
         self->prior->lost_shares[class] != NULL ? NUM_PRODUCTS : LOST_SHARE, sums);
        for (int term = 0; term < NUM_TERMS; term++) {
            self->sites[site].terms[term] =
                (sums[term] + sums[LOST_SHARE] * self->lost_terms[class][term]) / sums[TOTAL];
        }
        if (self->is_contrasted) {
            self->sites[site].estimate =
                SPOOR_KERNEL(spoor_estimate_frequency)(counter, cells, self->panel->pool_size);
        }
    }
    return SPOOR_OK;
}

int spoor_expectations_find(const spoor_contig *contig, const spoor_count_prior *const *priors,
                            size_t count, spoor_arena *arena, spoor_expectations *expectations_out,
                            spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t panel = 0; status == SPOOR_OK && panel < count && contig->num_sites > 0; panel++) {
        spoor_arena scratch = {0};
        expectation self = {contig,
                            priors[panel],
                            &contig->panels[panel],
                            count > 1,
                            .counters = spoor_counters_make(
                                contig, spoor_counted_of(&contig->panels[panel]), &scratch),
                            SPOOR_NEW(arena, expected_site, contig->num_sites)};
        tabulate(&self, &scratch);
        expectations_out->sites[panel] = self.sites;
        status = arena->failed || scratch.failed
                     ? spoor_no_memory(error)
                     : spoor_parallel_for((contig->num_sites + SITES_PER_TASK - 1) / SITES_PER_TASK,
                                          expect_sites, &self, error);
        spoor_arena_free(&scratch);
    }
    return status;
}

/* Of all the sites, or only of those that are polarised. */
static spoor_diversity sum_terms(const spoor_sample_size *sizes, const expected_site *sites,
                                 const spoor_contig *contig, const spoor_window *window,
                                 bool unfolded)
{
    double sums[NUM_TERMS] = {0};
    for (size_t site = window->first_site; site < window->end_site; site++) {
        for (int term = 0;
             (!unfolded || contig->flags[site] & SPOOR_SITE_POLARISED) && term < NUM_TERMS;
             term++) {
            sums[term] += sites[site].terms[term];
        }
    }
    const uint32_t size = contig->panels->num_haplotypes;
    /* The tests take their sample size from the calls of a mean site, and need a whole SNP. */
    const uint64_t any = sums[SEGREGATES] >= 1;
    return (spoor_diversity){any,
                             sums[SEGREGATES],
                             any * size,
                             sums[DIFFERENCES],
                             sums[SEGREGATES] * sizes[size].per_length,
                             unfolded ? sums[IS_DERIVED_SINGLETON]
                                      : sums[IS_SINGLETON] * (1 - sizes[size].per_call),
                             sums[DERIVED_SHARE]};
}

typedef struct {
    double within[2], net;
} contrast;

/* The squared difference in frequency, less its sampling variance, is Hudson's numerator. Errors in
 * the reads cancel in it, and the lost SNPs add next to nothing. */
static contrast contrast_of(const expected_site *first, const expected_site *second,
                            const spoor_window *window)
{
    contrast sums = {{0}};
    double compared = 0;
    for (size_t site = window->first_site; site < window->end_site; site++) {
        const spoor_frequency_moments a = first[site].estimate;
        const spoor_frequency_moments b = second[site].estimate;
        const double net = pow(a.frequency - b.frequency, 2) - a.variance - b.variance;
        sums.within[0] += first[site].terms[DIFFERENCES];
        sums.within[1] += second[site].terms[DIFFERENCES];
        sums.net += isnan(net) ? 0 : net;
        compared += !isnan(net);
    }
    const double sites = (double) (window->end_site - window->first_site);
    sums.net = sites == 0 ? 0 : compared == 0 ? NAN : sums.net * sites / compared;
    return sums;
}

static double differences_of(contrast sums)
{
    return sums.net + (sums.within[0] + sums.within[1]) / 2;
}

static double fst_of(contrast sums)
{
    return differences_of(sums) > 0 ? sums.net / differences_of(sums) : NAN;
}

static void describe_contrasts(const spoor_expectations *expectations, const spoor_window *window,
                               unsigned families, double *values)
{
    expected_site *const *sites = expectations->sites;
    const double bases = values[SPOOR_STAT_CALLABLE];
    const contrast sums = contrast_of(sites[0], sites[1], window);
    values[SPOOR_STAT_PI_1] = sums.within[0] / bases;
    values[SPOOR_STAT_PI_2] = sums.within[1] / bases;
    values[SPOOR_STAT_DXY] = differences_of(sums) / bases;
    values[SPOOR_STAT_DA] = sums.net / bases;
    values[SPOOR_STAT_FST_HUDSON] = fst_of(sums);
    if (families & SPOOR_FAMILY_BRANCH) {
        spoor_describe_branch(fst_of(sums), fst_of(contrast_of(sites[0], sites[2], window)),
                              fst_of(contrast_of(sites[1], sites[2], window)), values);
    }
}

void spoor_summarise_reads(const spoor_summariser *summariser,
                           const spoor_expectations *expectations, const spoor_contig *contig,
                           const spoor_window *window, unsigned families, double *values)
{
    const spoor_sample_size *sizes = summariser->sizes;
    const double bases = values[SPOOR_STAT_CALLABLE];
    const spoor_diversity all = sum_terms(sizes, expectations->sites[0], contig, window, false);
    values[SPOOR_STAT_SEGSITES] = rint(all.mutations);
    families &= bases > 0 ? families : 0;
    if (families & SPOOR_FAMILY_DIVERSITY) {
        values[SPOOR_STAT_PI] = all.pi / bases;
        values[SPOOR_STAT_THETA_W] = all.theta_w / bases;
        spoor_test_folded(sizes, &all, values);
    }
    const spoor_diversity known =
        families & SPOOR_FAMILY_UNFOLDED
            ? sum_terms(sizes, expectations->sites[0], contig, window, true)
            : (spoor_diversity){0};
    if (families & SPOOR_FAMILY_UNFOLDED && (known.mutations > 0 || all.mutations == 0)) {
        const double scale = (known.mutations > 0 ? all.mutations / known.mutations : 1) / bases;
        values[SPOOR_STAT_THETA_H] = (2 * known.theta_l - known.pi) * scale;
        values[SPOOR_STAT_THETA_L] = known.theta_l * scale;
        values[SPOOR_STAT_FAYWU_H] = 2 * (known.pi - known.theta_l) * scale;
        spoor_test_unfolded(sizes, &known, values);
    }
    if (families & (SPOOR_FAMILY_HUDSON | SPOOR_FAMILY_BRANCH)) {
        describe_contrasts(expectations, window, families, values);
    }
}
