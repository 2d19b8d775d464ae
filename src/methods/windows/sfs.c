/* The method `sfs`: the site frequency spectrum of the whole input. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "model/method.h"
#include "model/reads/count_prior.h"
#include "model/spectrum.h"

/* Unless told, project to the largest sample that keeps this share of the segregating sites. */
#define USUAL_SHARE_KEPT 0.95

typedef struct {
    int64_t project;
} sfs_settings;

enum {
    K,
    UNFOLDED,
    FOLDED
};

static const spoor_option options[] = {
    {"project", SPOOR_OPTION_INTEGER, offsetof(sfs_settings, project), "N", NULL,
     "Project to this many haplotypes (default: the most that keeps 95% of the SNPs)", .low = 2,
     .high = 1e9},
    {0},
};

static const spoor_column columns[] = {
    [K] = {"k", SPOOR_INTEGER, "Copies of the allele"},
    [UNFOLDED] = {"unfolded", SPOOR_REAL, "Polarised sites with k derived copies", 12},
    [FOLDED] = {"folded", SPOOR_REAL, "Sites with k copies of the rarer allele", 12},
    {0},
};

typedef struct {
    uint32_t size;
    bool polarised;
    double sites[]; /* By derived count: size + 1 of unpolarised sites, then of polarised ones. */
} sfs_plan;

static uint64_t count_snps(const spoor_sfs *sfs, uint32_t least_called, bool only_polarised)
{
    uint64_t snps = 0;
    for (size_t index = 0; index < sfs->num_classes; index++) {
        const spoor_sfs_class *class = &sfs->classes[index];
        if (spoor_segregates(class->count) && class->count.called >= least_called &&
            (class->polarised || !only_polarised)) {
            snps += class->sites;
        }
    }
    return snps;
}

static uint32_t usual_size(const spoor_sfs *sfs)
{
    const double wanted = USUAL_SHARE_KEPT * (double) count_snps(sfs, 0, false);
    return (uint32_t) SPOOR_BISECT(size, 2, SPOOR_MAX(sfs->most_called, 2),
                                   (double) count_snps(sfs, (uint32_t) size + 1, false) >= wanted);
}

/* Projections compose, so one spectrum goes down through the sample sizes and gathers the sites of
 * each. `scratch` holds three spectra of the largest size. */
static void project(const spoor_sfs *sfs, bool polarised, uint32_t target, double *scratch,
                    double *sites_out)
{
    const size_t length = (size_t) sfs->most_called + 1;
    double *sites = memset(scratch, 0, length * sizeof(*scratch));
    double *spare = scratch + length;
    double *room = scratch + 2 * length;
    uint32_t size = 0;
    for (size_t index = sfs->num_classes; index-- > 0;) {
        const spoor_sfs_class *class = &sfs->classes[index];
        if (class->polarised != polarised || class->count.called < target) {
            continue;
        }
        if (class->count.called < size) {
            spoor_spectrum_project(sites, size, class->count.called, room, spare);
            memcpy(sites, spare, length * sizeof(*sites));
        }
        size = class->count.called;
        sites[class->count.derived] += (double) class->sites;
    }
    if (size > target) {
        spoor_spectrum_project(sites, size, target, room, sites_out);
    } else {
        memcpy(sites_out, sites, ((size_t) target + 1) * sizeof(*sites));
    }
}

static void expect(const spoor_count_prior *prior, bool polarised, uint32_t target, double *scratch,
                   double *sites_out)
{
    const uint32_t size = prior->counted.size;
    spoor_expected_sites(prior, polarised, size > target ? scratch : sites_out);
    if (size > target) {
        spoor_spectrum_project(scratch, size, target, scratch + size + 1, sites_out);
    }
}

static void explain_losses(const spoor_count_prior *prior, spoor_table *notes)
{
    double lost = 0;
    for (uint32_t copies = 1; copies < prior->counted.size; copies++) {
        lost += prior->lost[copies];
    }
    spoor_table_note(
        notes, "the spectrum is an estimate; trust sums of neighbouring rows, and not single ones");
    if (lost > 0) {
        spoor_table_note(notes, "it includes %.0f SNPs that the reads are too few to show", lost);
    }
}

static void explain(const spoor_study *study, uint32_t size, spoor_table *notes)
{
    const uint64_t snps = count_snps(study->sfs, 0, false);
    const uint64_t kept = count_snps(study->sfs, size, false);
    const uint64_t unfolded = count_snps(study->sfs, size, true);
    if (size < study->sfs->most_called || kept < snps) {
        spoor_table_note(notes,
                         "the spectrum is of %" PRIu32 " haplotypes; %" PRIu64 " of %" PRIu64
                         " SNPs had fewer calls and were left out",
                         size, snps - kept, snps);
    }
    if (!study->polarised) {
        spoor_table_note(notes, "the unfolded spectrum needs --ancestral");
    } else if (unfolded < kept) {
        spoor_table_note(notes,
                         "%" PRIu64 " SNPs of unknown ancestry are in the folded spectrum only",
                         kept - unfolded);
    }
}

static int prepare(const void *untyped, const spoor_study *study, spoor_table *notes,
                   void **plan_out, spoor_error *error)
{
    const sfs_settings *settings = untyped;
    const spoor_sfs *sfs = study->sfs;
    const spoor_count_prior *prior = study->priors[0];
    const uint32_t most = prior != NULL ? prior->counted.size : sfs->most_called;
    const uint32_t size = settings->project > 0 ? (uint32_t) settings->project
                          : prior != NULL       ? most
                                                : usual_size(sfs);
    if (size > most) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "a spectrum of %" PRIu32 " haplotypes needs sites with as many calls, "
                          "and the most is %" PRIu32,
                          size, most);
    }
    const size_t length = (size_t) size + 1;
    sfs_plan *plan = malloc(sizeof(*plan) + 2 * length * sizeof(double));
    double *scratch = calloc(3 * ((size_t) most + 1), sizeof(*scratch));
    if (plan == NULL || scratch == NULL) {
        free(plan);
        free(scratch);
        return spoor_no_memory(error);
    }
    *plan = (sfs_plan){size, study->polarised};
    for (size_t polarised = 0; polarised < 2; polarised++) {
        if (prior != NULL) {
            expect(prior, polarised, size, scratch, plan->sites + polarised * length);
        } else {
            project(sfs, polarised, size, scratch, plan->sites + polarised * length);
        }
    }
    free(scratch);
    if (prior != NULL) {
        explain_losses(prior, notes);
    }
    explain(study, size, notes);
    *plan_out = plan;
    return SPOOR_OK;
}

static int finish(const void *untyped, spoor_table *rows, spoor_error *error)
{
    const sfs_plan *plan = untyped;
    const size_t size = plan->size;
    const double *unpolarised = plan->sites;
    const double *polarised = plan->sites + size + 1;
    for (size_t k = 0; k <= size; k++) {
        spoor_cell *row = spoor_table_add_rows(rows, 1);
        if (row == NULL) {
            return spoor_no_memory(error);
        }
        row[K].integer = (int64_t) k;
        row[UNFOLDED].real = plan->polarised ? polarised[k] : NAN;
        if (2 * k <= size) {
            const double mirrored = 2 * k < size ? polarised[size - k] + unpolarised[size - k] : 0;
            row[FOLDED].real = polarised[k] + unpolarised[k] + mirrored;
        }
    }
    return SPOOR_OK;
}

const spoor_method spoor_sfs_method = {
    .name = "sfs",
    .summary = "The site frequency spectrum: unfolded, folded or projected",
    .description =
        "Counts the biallelic sites of the whole input by the copies of their derived allele and "
        "of their rarer one. Where calls are missing, each site is projected to a common, smaller "
        "sample, and sites with fewer calls than that are left out.\n\n"
        "The first and last rows hold the listed sites that do not vary in that sample; invariant "
        "bases are not counted.",
    .example = "spoor sfs cohort.vcf.gz --ancestral ancestor.fa -o spectrum.tsv\n"
               "spoor sfs cohort.vcf.gz --pops samples.tsv --project 40",
    .options = options,
    .settings_size = sizeof(sfs_settings),
    .columns = columns,
    .needs = SPOOR_NEEDS_SFS | SPOOR_TAKES_READS,
    .prepare = prepare,
    .finish = finish,
    .release = free,
};
