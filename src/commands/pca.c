/* `pca`: each individual's components, group and relatives, and the SNPs that follow them most. */
#include "infer/pca/pca.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/numeric.h"
#include "base/order.h"
#include "commands/command.h"
#include "infer/pca/distances.h"
#include "io/table_file.h"
#include "model/findings.h"
#include "report/pca_plot.h"

enum {
    WRITTEN_ROWS = 8192 /* At a time. */
};

typedef struct {
    spoor_pca_settings pca;
    const char *plot_path, *variance_path, *scan_path;
    int64_t num_scanned;
} pca_settings;

#define FIELD(name) offsetof(pca_settings, name)

static const spoor_option options[] = {
    {"components", SPOOR_OPTION_INTEGER, FIELD(pca.num_components), "N", "10",
     "Components to print", .low = 1, .high = SPOOR_MOST_COMPONENTS},
    {"plot", SPOOR_OPTION_OUTPUT, FIELD(plot_path), "FILE", NULL,
     "Draw the first four: .png, .svg or .pdf"},
    {"variance", SPOOR_OPTION_OUTPUT, FIELD(variance_path), "FILE", NULL,
     "Write each component's share of the variance, and whether it is structure"},
    {"scan", SPOOR_OPTION_OUTPUT, FIELD(scan_path), "FILE", NULL,
     "Rank the SNPs by how closely they follow the components, and write them"},
    {"scan-components", SPOOR_OPTION_INTEGER, FIELD(num_scanned), "K", NULL,
     "Components of that scan (default: those that hold most of the structure)", 'k', 1,
     SPOOR_MOST_COMPONENTS},
    {"min-maf", SPOOR_OPTION_REAL, FIELD(pca.least_frequency), "F", "0.05",
     "Leave out SNPs with a lower minor frequency", .low = 0, .high = 0.5},
    {"prune", SPOOR_OPTION_FLAG, FIELD(pca.prunes),
     .help = "Fit the components to SNPs with r2 of at most 0.1 within 200 SNPs"},
    {"keep-relatives", SPOOR_OPTION_FLAG, FIELD(pca.keeps_relatives),
     .help = "Fit them to clones, close relatives and outliers too"},
    {"input", SPOOR_OPTION_GROUP, FIELD(pca.input), .group = spoor_input_options},
    {0},
};

typedef struct SPOOR_CELLS {
    const char *sample, *group, *status, *relative;
    double relatedness, inbreeding, missing;
} sample_row;

static const spoor_column columns[] = {
    {"sample", SPOOR_TEXT, "The individual"},
    {"group", SPOOR_TEXT, "The group that its genotypes put it in"},
    {"status", SPOOR_TEXT,
     "used; or clone, first_degree, second_degree or outlier, and projected onto the components"},
    {"relative", SPOOR_TEXT, "Whom it is so related to"},
    {"relatedness", SPOOR_REAL, "Twice their kinship", 4},
    {"inbreeding", SPOOR_REAL, "F within its group", 4},
    {"missing", SPOOR_REAL, "The share of the SNPs at which it has no call; pc1, pc2, ... follow",
     4},
    {0},
};

static bool add_numbered_columns(spoor_table *table, const char *stem, size_t count)
{
    bool added = table != NULL;
    for (size_t rank = 0; added && rank < count; rank++) {
        char name[32];
        snprintf(name, sizeof(name), "%s%zu", stem, rank + 1);
        added = spoor_table_add_column(table, (spoor_column){name}) >= 0;
    }
    return added;
}

static sample_row describe_individual(const spoor_pca *pca, size_t index, spoor_table *table)
{
    const spoor_individual *one = &pca->diagnosis.individuals[index];
    const bool is_related = one->relation != SPOOR_UNRELATED;
    char group[32];
    snprintf(group, sizeof(group), "group_%u", one->group + 1);
    return (sample_row){pca->names[index],
                        spoor_table_intern(table, group),
                        pca->is_used[index] ? "used" : spoor_reason_to_leave_out(one),
                        is_related ? pca->names[one->relative] : NULL,
                        is_related ? one->relatedness : NAN,
                        one->inbreeding,
                        (double) pca->dosages.num_missing[index] /
                            (double) pca->dosages.num_autosomal};
}

static sample_row describe_pool(const spoor_pca *pca, size_t index)
{
    const double missing = (double) pca->pools.num_missing[index] / (double) pca->pools.num_snps;
    return (sample_row){pca->names[index], NULL, "used", NULL, NAN, NAN, missing};
}

static bool fill_samples(const spoor_pca *pca, spoor_table *table)
{
    const bool is_pooled = pca->pools.num_pools > 0;
    const size_t size = is_pooled ? pca->pools.num_pools : pca->dosages.num_individuals;
    const char **populations = is_pooled ? pca->names : pca->populations;
    const bool is_labelled = populations[0] != NULL;
    if ((is_labelled &&
         spoor_table_add_column(table, (spoor_column){"population", SPOOR_TEXT}) < 0) ||
        !add_numbered_columns(table, "pc", pca->components.count) ||
        spoor_table_add_rows(table, size) == NULL) {
        return false;
    }
    for (size_t index = 0; index < size; index++) {
        sample_row *row = SPOOR_ROW(sample_row, table, index);
        *row = is_pooled ? describe_pool(pca, index) : describe_individual(pca, index, table);
        spoor_cell *cell = (spoor_cell *) (row + 1);
        if (is_labelled) {
            cell++->text = populations[index];
        }
        for (size_t rank = 0; rank < pca->components.count; rank++) {
            cell[rank].real = pca->components.coordinates[rank * size + index];
        }
    }
    return spoor_table_own_texts(table) && !table->lost_text;
}

static void tell(const spoor_pca *pca, const spoor_log *log)
{
    const spoor_sample_diagnosis *found = &pca->diagnosis;
    const bool is_pooled = pca->pools.num_pools > 0;
    spoor_log_note(log, "the components are those of %u %s at %zu SNPs", pca->components.num_used,
                   is_pooled ? "pools" : "individuals", pca->components.num_fitted);
    if (is_pooled) {
        return;
    }
    if (pca->components.num_used < found->num_individuals) {
        spoor_log_note(
            log,
            "%u clones, close relatives or outliers are projected onto the components, and do "
            "not shape them; see --keep-relatives",
            found->num_individuals - pca->components.num_used);
    }
    for (size_t index = 0; index < found->num_inversions; index++) {
        const spoor_inversion *inversion = &found->inversions[index];
        spoor_log_note(log, "%s:%" PRId64 "-%" PRId64 " is left out of them, as a likely inversion",
                       inversion->contig, inversion->start, inversion->end);
    }
    if (found->num_snps == 0) {
        spoor_log_note(log, "the data are too few to find structure, groups or relatives");
    } else if (!found->structured) {
        spoor_log_note(log, "no component shows more structure than chance or one locus would, so "
                            "the sample is one group");
    } else {
        spoor_log_note(log, "%u %s structure, and the sample falls into %u group%s (Fst %.2g)",
                       found->num_components,
                       found->num_components == 1 ? "component shows" : "components show",
                       found->num_groups, found->num_groups == 1 ? "" : "s", found->fst);
    }
}

static int write_variance(const spoor_pca *pca, const char *path, spoor_error *error)
{
    static const spoor_column variance_columns[] = {
        {"component", SPOOR_INTEGER}, {"structure", SPOOR_TEXT}, {"variance"}, {0}};
    spoor_table *table = spoor_table_create(variance_columns);
    const bool made = table != NULL && spoor_table_add_rows(table, pca->components.count) != NULL;
    for (size_t rank = 0; made && rank < pca->components.count; rank++) {
        spoor_cell *row = spoor_table_row(table, rank);
        row[0].integer = (int64_t) rank + 1;
        row[1].text = pca->diagnosis.num_snps == 0           ? NULL
                      : rank < pca->diagnosis.num_components ? "yes"
                                                             : "no";
        row[2].real = pca->components.shares[rank];
    }
    const int status = made ? spoor_table_write(table, path, error) : spoor_no_memory(error);
    spoor_table_free(table);
    return status;
}

typedef struct {
    const spoor_dosages *dosages;
    size_t width;
    double *z, *distances;
    double inflation;
    int32_t *ranks;
} snp_scores;

static int rank_snps(const snp_scores *self, spoor_error *error)
{
    const size_t count = self->dosages->count;
    spoor_arena arena = {0};
    spoor_keyed_row *order = SPOOR_NEW(&arena, spoor_keyed_row, 2 * count);
    if (order == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t snp = 0; snp < count; snp++) {
        const double distance = self->distances[snp];
        order[snp] =
            (spoor_keyed_row){spoor_real_key(isnan(distance) ? 1 : -distance), (int32_t) snp};
    }
    spoor_order_rows(order, order + count, count);
    for (size_t place = 0; place < count; place++) {
        self->ranks[order[place].row] = (int32_t) place + 1;
    }
    spoor_arena_free(&arena);
    return SPOOR_OK;
}

static int write_snps(const snp_scores *self, const char *path, spoor_error *error)
{
    static const spoor_column snp_columns[] = {{"chrom", SPOOR_TEXT},
                                               {"pos", SPOOR_INTEGER},
                                               {"freq", .digits = 4},
                                               {"rank", SPOOR_INTEGER},
                                               {"chi2"},
                                               {"distance"},
                                               {0}};
    const size_t count = self->dosages->count;
    spoor_table *part = spoor_table_create(snp_columns);
    spoor_table_writer writer = {0};
    int status = add_numbered_columns(part, "z", self->width)
                     ? spoor_output_open(&writer.output, path, error)
                     : spoor_no_memory(error);
    for (size_t index = 0; status == SPOOR_OK && index < count; index++) {
        const spoor_dosage_snp *snp = &self->dosages->snps[index];
        spoor_cell *cell = spoor_table_add_rows(part, 1);
        if (cell == NULL) {
            status = spoor_no_memory(error);
            break;
        }
        cell++->text = snp->contig;
        cell++->integer = snp->position;
        cell++->real = spoor_mean_dosage(snp->counts) / 2;
        cell++->integer = self->ranks[index];
        cell++->real = self->distances[index] / self->inflation;
        cell++->real = self->distances[index];
        for (size_t rank = 0; rank < self->width; rank++) {
            cell[rank].real = self->z[rank * count + index];
        }
        if (part->num_rows == WRITTEN_ROWS || index + 1 == count) {
            status = spoor_table_writer_add(&writer, part, error);
            part->num_rows = 0;
        }
    }
    spoor_table_free(part);
    return spoor_output_close(&writer.output, status, error);
}

static int scan(const pca_settings *settings, const spoor_pca *pca, const spoor_log *log,
                spoor_error *error)
{
    const size_t most = SPOOR_MIN(pca->components.count, pca->components.num_used - 2);
    const size_t usual = SPOOR_CLAMP(pca->diagnosis.num_major_components, 1, most);
    const size_t width = settings->num_scanned > 0 ? (size_t) settings->num_scanned : usual;
    if (width > most) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "-k: these data allow a scan of %zu at most",
                          most);
    }
    const size_t count = pca->dosages.count;
    spoor_arena arena = {0};
    snp_scores self = {&pca->dosages, width, SPOOR_NEW(&arena, double, width *count),
                       SPOOR_NEW(&arena, double, count),
                       .ranks = SPOOR_NEW(&arena, int32_t, count)};
    const bool failed =
        (arena.failed && spoor_no_memory(error)) ||
        spoor_components_regress(&pca->dosages, &pca->components, width, self.z, error) ||
        spoor_robust_distances(self.z, width, count, self.distances, &self.inflation, error) ||
        rank_snps(&self, error) || write_snps(&self, settings->scan_path, error);
    if (!failed) {
        spoor_log_note(log,
                       "the scan ranks %zu SNPs on %zu component%s%s, with an inflation of %.4g",
                       count, width, width == 1 ? "" : "s",
                       width > pca->diagnosis.num_components ? ", more than show structure" : "",
                       self.inflation);
    }
    spoor_arena_free(&arena);
    return failed ? error->status : SPOOR_OK;
}

static int draw(const spoor_pca *pca, const spoor_table *samples, const char *path,
                spoor_error *error)
{
    spoor_figure figure = {0};
    const int status =
        spoor_draw_components(samples, pca->components.shares, &figure) || figure.arena.failed
            ? spoor_figure_save(&figure, path, error)
            : spoor_fail(error, SPOOR_ERR_DATA, "--plot needs two components, and there is one");
    spoor_figure_free(&figure);
    return status;
}

static int fill(const void *opaque, const spoor_job *job, spoor_table *table, spoor_error *error)
{
    const pca_settings *settings = opaque;
    if (settings->num_scanned > 0 && settings->scan_path == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "-k is for --scan FILE; --components says how many to print");
    }
    spoor_pca_settings request = settings->pca;
    request.num_components = SPOOR_MAX(request.num_components, settings->num_scanned);
    request.has_major_components = settings->scan_path != NULL && settings->num_scanned == 0;
    spoor_pca pca = {0};
    bool failed = (settings->plot_path && spoor_figure_check_path(settings->plot_path, error)) ||
                  spoor_pca_run(&request, job->log, &pca, error) ||
                  (!fill_samples(&pca, table) && spoor_no_memory(error));
    if (!failed && settings->scan_path && pca.pools.num_pools > 0) {
        failed = spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "--scan needs individuals; `spoor scan` contrasts pools");
    }
    if (!failed) {
        tell(&pca, job->log);
        failed = (settings->scan_path && scan(settings, &pca, job->log, error)) ||
                 (settings->plot_path && draw(&pca, table, settings->plot_path, error)) ||
                 (settings->variance_path && write_variance(&pca, settings->variance_path, error));
    }
    spoor_pca_free(&pca);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_pca_command = {
    .name = "pca",
    .summary = "Principal components, groups and relatives; and SNPs that follow the components",
    .usage = "INPUT... [options]",
    .description =
        "Prints a row for each individual: its group, any close relative, and its place on the "
        "principal components of the common SNPs. Relatives, outliers, likely inversions and sex "
        "chromosomes do not shape the components. No labels, phase or number of groups are needed. "
        "With --pops the table has each individual's population too, and without it serves as "
        "--pops. Of pools, each has a row.\n\n"
        "--scan ranks the SNPs by pcadapt's statistic. It gives no verdict; `spoor scan` does.",
    .example = "spoor pca cohort.vcf.gz --plot pca.pdf -o samples.tsv\n"
               "spoor pca cohort.vcf.gz --pops samples.tsv --prune --variance variance.tsv\n"
               "spoor pca cohort.vcf.gz --scan snps.tsv -o samples.tsv",
    .options = options,
    .settings_size = sizeof(pca_settings),
    .columns = columns,
    .fill = fill,
};
