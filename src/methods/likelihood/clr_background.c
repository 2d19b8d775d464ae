#include "methods/likelihood/clr_background.h"

#include "base/numeric.h"
#include "methods/likelihood/binning.h"
#include "methods/likelihood/input.h"
#include "model/b_map.h"
#include "model/expected_spectrum.h"
#include "model/spectrum.h"

enum {
    /* More would place the invariant bases more exactly, and cost time. */
    PSEUDO_SITES_PER_SITE = 4,
    MOST_CURVES = 1 << 15, /* Steps of B coarsen to stay within this, but never past a tenth. */
    FEWEST_B_LEVELS = 10,
    MOST_B_LEVELS = 200,
};

/* An optimiser leaves tiny shares in the classes of a spectrum that had no sites. A site in one
 * would pass for a sweep by itself, so shares this far below those of a constant size count as 0.
 */
static const double LEAST_SHARE = 1e-4;

typedef struct {
    const spoor_clr_settings *settings;
    spoor_likelihood_input given;
    int sites;
    spoor_table *notes;
    spoor_clr_background *background;
} choice;

/* A count table lists fixed sites on purpose. In a VCF they are often what is left of SNPs in
 * other samples, so there they count only when asked for. */
static int usual_sites(const choice *self)
{
    if (self->given.has_genotypes) {
        return SPOOR_CLR_SNPS;
    }
    if (self->given.site_kinds.invariant > 0 &&
        (!self->given.stated || spoor_has_fixed_class(&self->given.stated_classes, false))) {
        return SPOOR_CLR_ALL_SITES;
    }
    return self->given.site_kinds.substitutions > 0 &&
                   (!self->given.stated || spoor_has_fixed_class(&self->given.stated_classes, true))
               ? SPOOR_CLR_SUBSTITUTIONS
               : SPOOR_CLR_SNPS;
}

static double total_sites(const spoor_site_classes *classes)
{
    double total = 0;
    for (size_t index = 0; index < classes->count; index++) {
        total += classes->sites[index];
    }
    return total;
}

/* Every callable base that is not a site is invariant. Without an outgroup a swept allele cannot
 * be told from an ancestral one, so the class is folded, as in Kim and Stephan (2002). */
static int add_pseudo_sites(const choice *self, bool has_divergence, spoor_error *error)
{
    spoor_site_classes *classes = &self->background->classes;
    spoor_sweep_background *neutral = &self->background->neutral;
    const double sites = total_sites(classes);
    const double bases = fmax((double) self->given.sfs.callable_bases - sites, 1);
    neutral->pseudo_site_bases = (int64_t) ceil(bases / sites / PSEUDO_SITES_PER_SITE);
    neutral->pseudo_site_class = spoor_site_classes_add(
        classes, (spoor_site_class){classes->size, 0, 0, !has_divergence}, bases);
    return neutral->pseudo_site_class < 0 ? spoor_no_memory(error) : SPOOR_OK;
}

static bool is_stated(const choice *self)
{
    return self->given.stated != NULL || self->settings->equilibrium ||
           self->settings->biology.demes.content != NULL;
}

static int gather_classes(const choice *self, spoor_error *error)
{
    const bool all = self->sites == SPOOR_CLR_ALL_SITES;
    const bool all_listed =
        all && !self->given.has_genotypes && self->given.site_kinds.invariant > 0;
    const bool has_divergence = self->given.has_divergence;
    if (self->sites == SPOOR_CLR_SUBSTITUTIONS && !has_divergence) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "--sites substitutions needs the fixed differences from an outgroup, and "
                          "the input has %.0f beside %.0f SNPs; see --ancestral",
                          self->given.site_kinds.substitutions, self->given.site_kinds.snps);
    }
    const spoor_site_rule rule = {
        .fold = self->settings->folded || self->given.stated_is_folded,
        .substitutions = self->sites != SPOOR_CLR_SNPS && has_divergence,
        .invariant = all_listed,
        .pool = spoor_likelihood_input_want_pools(&self->given, !is_stated(self)),
        .least_minor_frequency = self->settings->maf};
    spoor_site_classes *classes = &self->background->classes;
    int status = spoor_site_classes_gather(&self->given.sfs, rule, classes, error);
    if (status == SPOOR_OK && spoor_rarest_counts(classes).snps == 0) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "clr needs SNPs, and the input has none%s",
                          self->given.site_kinds.snps > 0 ? " above --maf" : "");
    }
    if (status == SPOOR_OK && all && !all_listed) {
        status = add_pseudo_sites(self, has_divergence, error);
    }
    return status;
}

/* The spectrum that the options state, in classes.size + 1 shares. */
static int state_spectrum(const choice *self, double *shares, spoor_error *error)
{
    spoor_clr_background *background = self->background;
    const uint32_t size = background->classes.size;
    const spoor_demography *history = self->settings->biology.demes.content;
    if (history != NULL) {
        return spoor_history_branch_lengths(history, size, shares, &background->ne, error);
    }
    if (self->given.stated == NULL) {
        for (uint32_t copies = 1; copies < size; copies++) {
            shares[copies] = 1.0 / copies;
        }
        return SPOOR_OK;
    }
    const int status = self->given.stated->lacks_frequencies
                           ? spoor_fail(error, SPOOR_ERR_DATA,
                                        "this is a BalLeRMix configuration, with no frequencies")
                           : spoor_spectrum_estimate_at(&self->given.stated_classes,
                                                        SPOOR_UNSEEN_IGNORED, size, shares, error);
    return status == SPOOR_OK ? status
                              : spoor_fail_within(error, "%s", self->settings->spectrum.path);
}

/* The share of the SNPs that could have been recorded. */
static double snp_share(const double *shares, const spoor_sweep_background *neutral)
{
    double total = 0;
    for (uint32_t copies = neutral->least_minor_count;
         copies <= neutral->size - neutral->least_minor_count; copies++) {
        total += shares[copies];
    }
    return total;
}

static void note_impossible_sites(const choice *self, double *room)
{
    const spoor_sweep_background *neutral = &self->background->neutral;
    double sites = 0;
    for (size_t index = 0; index < neutral->classes->count; index++) {
        const spoor_class_band band =
            spoor_class_band_of(neutral->classes->classes[index], neutral->size, 0, room);
        if (SPOOR_KERNEL(spoor_class_probability)(&band, neutral->shares, neutral->size) <= 0) {
            sites += neutral->classes->sites[index];
        }
    }
    spoor_note_impossible_sites(self->notes, sites);
}

/* Replace an estimated spectrum by the stated one. Where that is silent on the fixed sites in use,
 * it gives only the shape among SNPs. */
static int impose_spectrum(const choice *self, double *shares, spoor_error *error)
{
    spoor_sweep_background *neutral = &self->background->neutral;
    const uint32_t size = neutral->size;
    double *stated = SPOOR_NEW(&self->background->arena, double, size + 1);
    const int status =
        stated == NULL ? spoor_no_memory(error) : state_spectrum(self, stated, error);
    if (status != SPOOR_OK) {
        return status;
    }
    const double stated_snps = snp_share(stated, neutral);
    if (stated_snps <= 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "the spectrum has no SNPs like those of the input");
    }
    const bool complete =
        spoor_has_fixed_class(&self->given.stated_classes, !neutral->has_invariant);
    const double scale = complete ? 1 : snp_share(shares, neutral) / stated_snps;
    const double least_share =
        self->given.stated ? LEAST_SHARE * stated_snps / spoor_harmonic(size) : 0;
    for (uint32_t copies = 1; copies < size; copies++) {
        shares[copies] = stated[copies] * copies < least_share ? 0 : scale * stated[copies];
    }
    if (complete) {
        shares[0] = stated[0];
        shares[size] = stated[size];
        neutral->spectrum_b = 1;
    }
    note_impossible_sites(self, stated);
    return SPOOR_OK;
}

/* Huber et al. (2016). Part of the divergence from the outgroup arose in the ancestral population,
 * and background selection shortens that part too. */
static void allow_for_background_selection(const spoor_clr_settings *settings,
                                           spoor_sweep_background *neutral)
{
    neutral->b_levels = SPOOR_CLAMP((uint32_t) (MOST_CURVES / neutral->classes->count),
                                    FEWEST_B_LEVELS, MOST_B_LEVELS);
    /* The data's own spectrum already reflects the mean B. */
    neutral->spectrum_b = fmax(spoor_b_map_mean(settings->b_values.content), 1.0 / MOST_B_LEVELS);
    if (!isnan(settings->divergence_time)) {
        const double ancestral =
            2 * (settings->ancestral_ne - settings->biology.ne * (1 - 1.0 / neutral->size));
        neutral->ancestral_share = ancestral / (settings->divergence_time + ancestral);
    }
}

static int choose(choice *self, spoor_error *error)
{
    const spoor_clr_settings *settings = self->settings;
    spoor_clr_background *background = self->background;
    self->sites = settings->sites < 0 ? usual_sites(self) : settings->sites;
    int status = gather_classes(self, error);
    double *shares = SPOOR_NEW(&background->arena, double, background->classes.size + 1);
    if (status != SPOOR_OK || shares == NULL) {
        return status != SPOOR_OK ? status : spoor_no_memory(error);
    }
    spoor_sweep_background *neutral = &background->neutral;
    neutral->classes = &background->classes;
    neutral->shares = shares;
    neutral->size = background->classes.size;
    const spoor_rarest rarest = spoor_rarest_counts(neutral->classes);
    neutral->least_minor_count = spoor_shows_filter(rarest) ? rarest.minor : 1;
    neutral->has_invariant = self->sites == SPOOR_CLR_ALL_SITES;
    neutral->has_substitutions = self->sites != SPOOR_CLR_SNPS;
    neutral->b_levels = 1;
    neutral->spectrum_b = 1;
    if (settings->b_values.content != NULL) {
        allow_for_background_selection(settings, neutral);
    }
    background->ne = self->given.site_kinds.snps / spoor_harmonic(neutral->size) /
                     (4 * spoor_biology_mutation_rate(&settings->biology) *
                      (double) self->given.sfs.callable_bases);

    status = spoor_spectrum_estimate(neutral->classes, SPOOR_UNSEEN_IGNORED, shares, error);
    if (status == SPOOR_OK && is_stated(self)) {
        status = impose_spectrum(self, shares, error);
    }
    const double assumed = spoor_biology_assumed_rate(&settings->biology);
    if (assumed > 0 && isnan(settings->biology.ne) && settings->biology.demes.path == NULL) {
        spoor_table_note(self->notes, "%s", spoor_say_assumed("clr's Ne and s", assumed).text);
    }
    background->ne = isnan(settings->biology.ne) ? background->ne : settings->biology.ne;
    return status;
}

/* The expected SNPs have given the neutral spectrum, and the reads now give the classes. */
static int class_reads(const choice *self, const spoor_count_prior *prior, spoor_error *error)
{
    spoor_clr_background *background = self->background;
    background->of_reads = spoor_read_classes_make(
        prior, self->settings->folded || self->given.stated_is_folded, &background->arena);
    background->neutral.bands = background->of_reads.bands;
    background->neutral.num_bands = background->of_reads.count;
    return background->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

int spoor_clr_background_choose(const spoor_clr_settings *settings, const spoor_study *study,
                                spoor_table *notes, spoor_clr_background *background_out,
                                spoor_error *error)
{
    *background_out = (spoor_clr_background){0};
    const spoor_count_prior *prior = study->priors[0];
    if (prior != NULL &&
        (settings->sites > SPOOR_CLR_SNPS || settings->maf > 0 || settings->b_values.path != NULL ||
         prior->counted.size > SPOOR_MOST_UNBINNED)) {
        return spoor_fail(
            error, SPOOR_ERR_UNSUITED,
            "from %s, clr takes the SNPs of up to %d haplotypes, and no --sites, --maf "
            "or --b-values",
            spoor_data_kinds[study->kind].name, SPOOR_MOST_UNBINNED);
    }
    choice self = {settings, .notes = notes, .background = background_out};
    int status =
        spoor_likelihood_input_gather(&settings->spectrum, study, notes, &self.given, error);
    background_out->factor = self.given.factor;
    status = status == SPOOR_OK ? choose(&self, error) : status;
    status = status || prior == NULL ? status : class_reads(&self, prior, error);
    spoor_likelihood_input_free(&self.given);
    return status;
}

void spoor_clr_background_free(spoor_clr_background *background)
{
    spoor_site_classes_free(&background->classes);
    spoor_arena_free(&background->arena);
}
