/* The method `stats`: summary statistics in windows. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "methods/linkage/zns.h"
#include "methods/rows.h"
#include "methods/windows/choice.h"
#include "methods/windows/from_reads.h"
#include "model/method.h"

enum {
    WINDOWS_PER_TASK = 32,
    DIGITS = 11
};

/* Haplotypes look alike on a short stretch, so their classes need this share of the usual bases. */
#define LEAST_CALLABLE_FOR_CLASSES 0.5

typedef struct {
    spoor_strings stat;
    spoor_window_settings windows;
    double min_callable;
    const char *outgroup;
    spoor_introgression_limits limits;
} stats_settings;

static const spoor_option options[] = {
    {"stat", SPOOR_OPTION_LIST, offsetof(stats_settings, stat), "LIST", NULL,
     "Columns to compute, and sets of them: default, all"},
    {"windows", SPOOR_OPTION_GROUP, offsetof(stats_settings, windows),
     .group = spoor_window_options},
    {"min-callable", SPOOR_OPTION_REAL, offsetof(stats_settings, min_callable), "SHARE", "0",
     "NA for a window with under this share of the median window's callable bases", .low = 0,
     .high = 1},
    {"outgroup", SPOOR_OPTION_TEXT, offsetof(stats_settings, outgroup), "NAME", NULL,
     "For d, f_d, f_dm, u and q95: the population outside the three (default: the ancestral "
     "alleles)"},
    {"sister-below", SPOOR_OPTION_REAL, offsetof(stats_settings, limits.sister_below), "F", "0.01",
     "For u and q95: the donor's own alleles are rarer than this in the sister", .low = 0,
     .high = 1},
    {"donor-from", SPOOR_OPTION_REAL, offsetof(stats_settings, limits.donor_from), "F", "1",
     "And at least this common in the donor", .low = 0, .high = 1},
    {"focal-above", SPOOR_OPTION_REAL, offsetof(stats_settings, limits.focal_above), "F", "0.2",
     "u counts those that are commoner than this in the focal population", .low = 0, .high = 1},
    {0},
};

static const spoor_column columns[] = {
    {"start", SPOOR_INTEGER, "First base of the window"},
    {"end", SPOOR_INTEGER, "Last base of the window"},
    {0},
};

static const spoor_signal signals[] = {
    {"pi", "π per bp", SPOOR_LOW, SPOOR_SWEEP},
    {"pi", "π per bp", SPOOR_HIGH, SPOOR_BALANCING},
    {"tajima_d", "Tajima's D", SPOOR_LOW, SPOOR_SWEEP},
    {"tajima_d", "Tajima's D", SPOOR_HIGH, SPOOR_BALANCING},
    {"zeng_h", "Normalised H", SPOOR_LOW, SPOOR_SWEEP | SPOOR_PARTIAL_SWEEP},
    {"h12", "H12", SPOOR_HIGH, SPOOR_SWEEP | SPOOR_PARTIAL_SWEEP},
    {"g12", "G12", SPOOR_HIGH, SPOOR_SWEEP | SPOOR_PARTIAL_SWEEP},
    {"fst_hudson", "Fst", SPOOR_HIGH, SPOOR_DIFFERENTIATION},
    {"pbs", "PBS", SPOOR_HIGH, SPOOR_DIFFERENTIATION},
    {0},
};

typedef struct {
    const stats_settings *settings;
    spoor_statistic_choice chosen;
    const spoor_count_prior *priors[SPOOR_MOST_EXPECTED]; /* With reads. */
} stats_plan;

static const spoor_strings *statistics_of(const stats_settings *settings)
{
    static const char *names[] = {"d", "f_dm", "u", "q95"};
    static const spoor_strings of_gene_flow = {names, SPOOR_COUNT(names)};
    return settings->stat.count == 0 && settings->outgroup != NULL ? &of_gene_flow
                                                                   : &settings->stat;
}

static int check(const void *untyped, size_t num_panels, unsigned *needs, spoor_error *error)
{
    const stats_settings *settings = untyped;
    spoor_statistic_choice chosen;
    const int status = spoor_statistic_choice_make(
        statistics_of(settings), spoor_needs_met(num_panels, true, true, true), &chosen, error);
    if (status == SPOOR_OK && settings->outgroup != NULL &&
        !(chosen.families & SPOOR_FAMILY_INTROGRESSION)) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "--outgroup is for d, f_d, f_dm, u and q95; other statistics take --ancestral");
    }
    /* Phase and polarity are left to `prepare`, which can say what to use instead. */
    *needs |= spoor_statistic_choice_needs(&chosen) & ~(SPOOR_NEEDS_PHASE | SPOOR_NEEDS_POLARITY);
    return status != SPOOR_OK ? status : spoor_windows_check(&settings->windows, error);
}

static int prepare(const void *settings, const spoor_study *study, spoor_table *table,
                   void **plan_out, spoor_error *error)
{
    stats_plan plan = {.settings = settings};
    memcpy(plan.priors, study->priors, sizeof(plan.priors));
    const unsigned available =
        spoor_needs_met(study->num_panels, study->has_genotypes, study->phased, study->polarised);
    int status =
        spoor_statistic_choice_make(statistics_of(settings), available, &plan.chosen, error);
    if (status == SPOOR_OK && (plan.chosen.families & SPOOR_FAMILY_INTROGRESSION) &&
        study->num_panels < 4 && !study->polarised) {
        return spoor_fail(
            error, SPOOR_ERR_UNSUITED,
            "d, f_d, f_dm, u and q95 need --outgroup, or ancestral alleles; see --ancestral");
    }
    status = status == SPOOR_OK
                 ? spoor_statistic_choice_admit(&plan.chosen, available, study, table, error)
                 : status;
    for (size_t column = 0; status == SPOOR_OK && column < plan.chosen.count; column++) {
        const spoor_statistic_entry *entry = &spoor_statistics[plan.chosen.order[column]];
        const spoor_column_type type = entry->is_count ? SPOOR_INTEGER : SPOOR_REAL;
        if (spoor_table_add_column(table, (spoor_column){entry->name, type, entry->help, DIGITS}) <
            0) {
            status = spoor_no_memory(error);
        }
    }
    if (status != SPOOR_OK) {
        return status;
    }
    stats_plan *kept = malloc(sizeof(*kept));
    if (kept == NULL) {
        return spoor_no_memory(error);
    }
    *kept = plan;
    *plan_out = kept;
    return SPOOR_OK;
}

typedef struct {
    const stats_plan *plan;
    const spoor_contig *contig;
    spoor_window *windows;
    size_t num_windows;
    double *observed;              /* By window: its share of the usual callable bases. */
    double *zns;                   /* By window, if they overlap much. */
    spoor_summariser *summarisers; /* By worker. */
    spoor_expectations expectations;
} contig_work;

/* A window's callable bases, less the share of its sites at which the focal population is all but
 * uncalled, as it may be where others are called. */
static double observed_bases(const spoor_contig *contig, const spoor_window *window)
{
    const spoor_panel *panel = contig->panels;
    const uint32_t enough = SPOOR_MIN(2, panel->num_haplotypes);
    size_t unseen = 0;
    for (size_t site = window->first_site; site < window->end_site; site++) {
        unseen += panel->counts[site].called < enough;
    }
    const double bases = (double) spoor_mask_bases(&contig->callable, window->start, window->end);
    return unseen == 0
               ? bases
               : bases * (1 - (double) unseen / (double) (window->end_site - window->first_site));
}

/* Windows of SNPs hold equal evidence whatever their length. */
static void find_observed_shares(const contig_work *self, double *scratch)
{
    const bool in_bases = self->plan->settings->windows.window_snps == 0;
    size_t count = 0;
    for (size_t index = 0; index < self->num_windows; index++) {
        self->observed[index] = in_bases ? observed_bases(self->contig, &self->windows[index]) : 1;
        scratch[count] = self->observed[index];
        count += scratch[count] > 0;
    }
    spoor_sort_reals(scratch, count);
    for (size_t index = 0; count > 0 && index < self->num_windows; index++) {
        self->observed[index] /= scratch[count / 2];
    }
}

static unsigned families_for(const stats_plan *plan, double observed)
{
    if (observed == 0 || observed < plan->settings->min_callable) {
        return 0;
    }
    return observed < LEAST_CALLABLE_FOR_CLASSES
               ? plan->chosen.families & ~(SPOOR_FAMILY_HAPLOTYPES | SPOOR_FAMILY_GENOTYPES)
               : plan->chosen.families;
}

static int score_windows(void *context, const spoor_row_span *span, spoor_error *error)
{
    const contig_work *self = context;
    const spoor_statistic_choice *chosen = &self->plan->chosen;
    for (size_t index = span->first; index < span->first + span->count; index++) {
        const spoor_window *window = &self->windows[index];
        double values[SPOOR_NUM_STATISTICS];
        self->summarisers[span->worker].limits = &self->plan->settings->limits;
        self->summarisers[span->worker].known_zns = self->zns == NULL ? NULL : &self->zns[index];
        const unsigned families = families_for(self->plan, self->observed[index]);
        const bool has_reads = spoor_has_reads(self->contig->data.kind);
        const int status = spoor_summarise_window(
            &self->summarisers[span->worker], self->contig, window,
            has_reads ? families & ~SPOOR_FAMILIES_FROM_READS : families, values, error);
        if (status != SPOOR_OK) {
            return status;
        }
        if (has_reads) {
            spoor_summarise_reads(&self->summarisers[span->worker], &self->expectations,
                                  self->contig, window, families, values);
        } else if (!isnan(values[SPOOR_STAT_THETA_H])) {
            spoor_allow_for_unknown_ancestry(self->contig, window, values);
        }
        spoor_cell *cell = spoor_span_row(span, index - span->first);
        cell++->integer = window->start;
        cell++->integer = window->end;
        for (size_t column = 0; column < chosen->count; column++, cell++) {
            const double value = values[chosen->order[column]];
            if (!spoor_statistics[chosen->order[column]].is_count) {
                cell->real = value;
            } else if (!isnan(value)) {
                cell->integer = (int64_t) value;
            }
        }
    }
    return SPOOR_OK;
}

static void explain(const spoor_statistic_choice *chosen, const spoor_contig *contig,
                    spoor_table *rows)
{
    const spoor_panel *panel = contig->panels;
    if (!panel->phased && (chosen->families & (SPOOR_FAMILY_HAPLOTYPES | SPOOR_FAMILY_WALL))) {
        spoor_table_note(rows, "haplotype statistics are NA on contigs with unphased "
                               "heterozygotes; g12, g123 and g2_g1 need no phase");
    }
    if (!panel->phased && (chosen->families & SPOOR_FAMILY_ZNS)) {
        spoor_table_note(rows, "zns correlates dosages where genotypes are unphased");
    }
    if ((chosen->families & SPOOR_FAMILY_WEIR_COCKERHAM) && panel->ploidy != 2) {
        spoor_table_note(rows, "fst_wc counts diploids only; fst_hudson serves any ploidy");
    }
}

static int score(const void *plan, const spoor_contig *contig, spoor_table *rows,
                 spoor_error *error)
{
    contig_work self = {.plan = plan, .contig = contig};
    spoor_arena arena = {0};
    int status = spoor_windows_lay(&self.plan->settings->windows, contig, &arena, &self.windows,
                                   &self.num_windows, error);
    const int width = spoor_parallel_width();
    self.summarisers = SPOOR_NEW(&arena, spoor_summariser, width);
    self.observed = SPOOR_NEW(&arena, double, 2 * self.num_windows);
    if (status == SPOOR_OK && arena.failed) {
        status = spoor_no_memory(error);
    }
    if (status == SPOOR_OK && spoor_has_reads(contig->data.kind)) {
        const unsigned families = self.plan->chosen.families;
        const size_t count = families & SPOOR_FAMILY_BRANCH   ? 3
                             : families & SPOOR_FAMILY_HUDSON ? 2
                                                              : 1;
        status = spoor_expectations_find(contig, self.plan->priors, count, &arena,
                                         &self.expectations, error);
    }
    if (status == SPOOR_OK && (self.plan->chosen.families & SPOOR_FAMILY_ZNS) &&
        (contig->holds & SPOOR_HAPLOTYPES) &&
        spoor_zns_should_slide(self.windows, self.num_windows)) {
        self.zns = SPOOR_NEW(&arena, double, self.num_windows);
        status = self.zns == NULL ? spoor_no_memory(error)
                                  : spoor_zns_slide(contig->panels, self.windows, self.num_windows,
                                                    self.zns, error);
    }
    if (status == SPOOR_OK) {
        explain(&self.plan->chosen, contig, rows);
        if (self.num_windows == 0) {
            spoor_table_note(rows, "contigs too short for one window have no rows");
        }
        find_observed_shares(&self, self.observed + self.num_windows);
        const spoor_row_filler filler = {WINDOWS_PER_TASK, score_windows, .context = &self};
        status = spoor_rows_fill(rows, self.num_windows, filler, error);
    }
    for (int worker = 0; self.summarisers != NULL && worker < width; worker++) {
        spoor_summariser_free(&self.summarisers[worker]);
    }
    spoor_arena_free(&arena);
    return status;
}

const spoor_method spoor_stats_method = {
    .name = "stats",
    .summary = "Diversity, neutrality tests, haplotype homozygosity, LD and Fst in windows",
    .description =
        "Summarises each window of the genome. Every site is weighed by its own number of calls, "
        "and values per base are divided by the callable bases.\n\n"
        "--stat takes these names. From allele counts: pi, theta_w, tajima_d, fuli_dstar, "
        "fuli_fstar. With ancestral alleles: theta_h, theta_l, faywu_h, zeng_h, zeng_e, fuli_d, "
        "fuli_f, mfdm_p. From phased haplotypes: k, dvh, hap_div, h1, h12, h123, h2_h1, wall_b, "
        "wall_q. From genotypes, phased or not: g1, g12, g123, g2_g1, zns. With --vs: pi_1, pi_2, "
        "dxy, da, fst_hudson, fst_wc. With two populations in --vs: pbs, pbs_n1. "
        "With --pop RECIPIENT --vs SISTER,DONOR, and --outgroup or ancestral alleles: d, f_d, "
        "f_dm, u, q95.\n\n"
        "It also takes sets, which bring as much as the data support: 'default' is pi, theta_w, "
        "tajima_d, faywu_h, zeng_h, dxy and fst_hudson; 'all' is everything but the last five. "
        "The columns callable and segsites are always there.",
    .example =
        "spoor stats cohort.vcf.gz --window 100kb --step 20kb --mask callable.bed\n"
        "spoor stats cohort.vcf.gz --stat h12,h2_h1 --window-snps 400 --step 50\n"
        "spoor stats cohort.vcf.gz --pops samples.tsv --pop TIB --vs CHB,CEU --stat pbs\n"
        "spoor stats cohort.vcf.gz --pops samples.tsv --pop CEU --vs YRI,Altai --outgroup chimp",
    .options = options,
    .settings_size = sizeof(stats_settings),
    .columns = columns,
    .signals = signals,
    .needs = SPOOR_MAY_LACK_GENOTYPES | SPOOR_TAKES_READS,
    .check = check,
    .prepare = prepare,
    .score = score,
    .release = free,
};
