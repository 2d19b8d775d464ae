#include "pipeline/divergence/mk.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "divergence/mk_test.h"
#include "io/count_table.h"
#include "pipeline/divergence/misfit.h"
#include "report/alpha_plot.h"

#define FIELD(name) offsetof(spoor_mk_settings, name)

const spoor_option spoor_mk_options[] = {
    {"outgroup", SPOOR_OPTION_LIST, FIELD(outgroup), "NAME", NULL,
     "In alignments, the outgroup's sequences, by name or by a pattern such as 'Dsim*'. With a "
     "VCF, a FASTA file in the reference's coordinates, or sample:NAME"},
    {"genes", SPOOR_OPTION_FILE, FIELD(genes), "FILE", NULL, "Annotation in GFF3 or GTF, for a VCF",
     .format = "genes"},
    {"reference", SPOOR_OPTION_TEXT, FIELD(reference), "FILE", NULL, "The VCF's genome, in FASTA"},
    {"code", SPOOR_OPTION_GROUP, FIELD(code), .group = spoor_code_options},
    {"min-frequency", SPOOR_OPTION_REAL, FIELD(min_frequency), "F", "0",
     "Leave rarer derived alleles out of pn and ps; 0.15 is usual", .low = 0, .high = 1},
    {"g-test", SPOOR_OPTION_FLAG, FIELD(g_test), NULL, NULL,
     "Add the G test, with and without Williams's correction"},
    {"summary", SPOOR_OPTION_OUTPUT, FIELD(summary), "FILE", NULL,
     "Write alpha over all genes, and asymptotic alpha, with their intervals"},
    {"plot", SPOOR_OPTION_OUTPUT, FIELD(plot), "FILE", NULL,
     "Draw alpha against frequency, as .png, .svg or .pdf"},
    {"spectrum", SPOOR_OPTION_OUTPUT, FIELD(spectrum), "FILE", NULL,
     "Write the polymorphisms by derived frequency, as x, pn and ps"},
    {"bins", SPOOR_OPTION_INTEGER, FIELD(bins), "N", "20", "Bins of derived frequency", .low = 3,
     .high = 10000},
    {"fit-low", SPOOR_OPTION_REAL, FIELD(fit_low), "F", "0.1",
     "Lowest frequency in the asymptotic fit", .low = 0, .high = 1},
    {"fit-high", SPOOR_OPTION_REAL, FIELD(fit_high), "F", "0.9", "Highest", .low = 0, .high = 1},
    {"dn", SPOOR_OPTION_REAL, FIELD(dn), "N", NULL,
     "With a table of x, pn and ps as input: nonsynonymous fixed differences", .low = 0,
     .high = 2e9},
    {"ds", SPOOR_OPTION_REAL, FIELD(ds), "N", NULL, "And synonymous ones", .low = 0, .high = 2e9},
    {"input", SPOOR_OPTION_GROUP, FIELD(input), .help = "VCF input", .group = spoor_input_options},
    {0},
};

typedef struct {
    const spoor_mk_settings *settings;
    spoor_mk_counter counter;
    size_t bin_capacity;
    spoor_gene_table genes;
    spoor_codons codons;
} mk_job;

static int add_gene(mk_job *job, const char *name, const char *note, const spoor_mk_counts *counts,
                    spoor_error *error)
{
    spoor_cell *row = spoor_gene_table_add(&job->genes, name, note);
    if (row == NULL) {
        return spoor_no_memory(error);
    }
    spoor_mk_set_counts(row, counts);
    return SPOOR_OK;
}

static int add_alignment(void *context, const spoor_alignment *alignment, const bool *is_outgroup,
                         spoor_error *error)
{
    mk_job *job = context;
    const spoor_codons *codons = &job->codons;
    const int status = spoor_codons_read(&job->codons, &job->counter.code, alignment, error);
    if (status != SPOOR_OK) {
        return status;
    }
    /* A stop in a few sequences is a nonsense allele; in most, it is a wrong frame or code. */
    if (2 * codons->num_internal_stops > alignment->count) {
        return spoor_codons_fail_at_stop(codons, alignment, error);
    }
    spoor_error stop;
    if (codons->num_internal_stops > 0) {
        spoor_codons_fail_at_stop(codons, alignment, &stop);
        spoor_fail_within(&stop, "codon skipped");
        spoor_log_note(job->genes.log, "%s: %s", alignment->name.data, stop.message);
    }
    spoor_mk_counts counts = {0};
    spoor_mk_count_alignment(&job->counter, codons, is_outgroup, alignment->count, &counts);
    return add_gene(job, alignment->name.data, codons->num_internal_stops > 0 ? stop.message : NULL,
                    &counts, error);
}

static int add_count_row(mk_job *job, const spoor_count_table *table, spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t column = 0; status == SPOOR_OK && column < 4; column++) {
        status = spoor_count_table_check_whole(table, column, error);
    }
    const double *values = table->values;
    const spoor_mk_counts counts = {
        {(int64_t) values[1], (int64_t) values[0]}, {(int64_t) values[3], (int64_t) values[2]}, -1};
    return status == SPOOR_OK ? add_gene(job, table->name, NULL, &counts, error) : status;
}

static int add_spectrum_row(mk_job *job, const spoor_count_table *table, spoor_error *error)
{
    spoor_mk_counter *counter = &job->counter;
    const double *values = table->values;
    if (values[0] > 1) {
        return spoor_lines_fail(&table->lines, error, "x is %g, and not a frequency", values[0]);
    }
    if (!SPOOR_RESERVE(counter->bins, job->bin_capacity, counter->num_bins + 1)) {
        return spoor_no_memory(error);
    }
    counter->bins[counter->num_bins++] = (spoor_mk_bin){values[0], {values[2], values[1]}};
    return SPOOR_OK;
}

static int read_table(mk_job *job, const char *path, bool is_spectrum, spoor_error *error)
{
    static const char *const counts[] = {"dn", "ds", "pn", "ps", NULL};
    static const char *const spectrum[] = {"x", "pn", "ps", NULL};
    spoor_count_table table;
    if (spoor_count_table_open(&table, path, is_spectrum ? spectrum : counts, is_spectrum ? 3 : 4,
                               error) == SPOOR_ERR_UNSUITED &&
        !is_spectrum) {
        spoor_fail(error, SPOOR_ERR_UNSUITED,
                   "%s: no header has the columns dn, ds, pn and ps; an alignment needs "
                   "--outgroup, and a spectrum --dn and --ds",
                   table.lines.path);
    }
    while (spoor_count_table_next(&table, error)) {
        table.lines.status =
            is_spectrum ? add_spectrum_row(job, &table, error) : add_count_row(job, &table, error);
    }
    const int status = table.lines.status;
    spoor_lines_close(&table.lines);
    return status;
}

static int compare_bins(const void *first, const void *second)
{
    const spoor_mk_bin *a = first;
    const spoor_mk_bin *b = second;
    return SPOOR_COMPARE(a->frequency, b->frequency);
}

/* A spectrum stands for one gene. */
static int read_spectrum(mk_job *job, spoor_error *error)
{
    const spoor_mk_settings *settings = job->settings;
    const spoor_mk_counter *counter = &job->counter;
    const int status = read_table(job, settings->input.paths.items[0], true, error);
    if (status != SPOOR_OK) {
        return status;
    }
    qsort(counter->bins, counter->num_bins, sizeof(*counter->bins), compare_bins);
    double sums[2] = {0};
    for (const spoor_mk_bin *bin = counter->bins; bin < counter->bins + counter->num_bins; bin++) {
        for (int kind = 0; kind < 2 && bin->frequency >= settings->min_frequency; kind++) {
            sums[kind] += bin->polymorphic[kind];
        }
    }
    const spoor_mk_counts counts = {
        {llround(settings->ds), llround(settings->dn)}, {llround(sums[0]), llround(sums[1])}, -1};
    return add_gene(job, "all", NULL, &counts, error);
}

static int read_input(mk_job *job, spoor_error *error)
{
    const spoor_mk_settings *settings = job->settings;
    const spoor_strings paths = settings->input.paths;
    if (!isnan(settings->dn)) {
        return read_spectrum(job, error);
    }
    if (settings->genes.path == NULL && settings->outgroup.count == 0) {
        int status = SPOOR_OK;
        for (size_t index = 0; status == SPOOR_OK && index < paths.count; index++) {
            status = read_table(job, paths.items[index], false, error);
        }
        return status;
    }
    job->counter.num_bins = (size_t) settings->bins;
    if ((job->counter.bins = calloc(job->counter.num_bins, sizeof(spoor_mk_bin))) == NULL) {
        return spoor_no_memory(error);
    }
    return settings->genes.path != NULL
               ? spoor_mk_count_genome(settings, &job->counter, &job->genes, error)
               : spoor_gene_table_read_alignments(&job->genes, paths, settings->outgroup,
                                                  add_alignment, job, error);
}

/* Options that would otherwise be passed over without a word. */
static bool filters_variants(const spoor_input_settings *input)
{
    return input->pop.count + input->pops_paths.count + input->regions.count > 0 ||
           input->mask_path != NULL || input->exclude_path != NULL || input->ancestral != NULL;
}

static int check_input(const spoor_mk_settings *settings, spoor_error *error)
{
    if (settings->input.paths.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "no input was given");
    }
    const spoor_misfit_advice advice = {
        "so mk needs --genes, --reference and --outgroup",
        settings->outgroup.count > 0 ? NULL : "so name those of the other species with --outgroup"};
    return settings->genes.path != NULL
               ? SPOOR_OK
               : spoor_refuse_misfit(settings->input.paths.items[0], advice, error);
}

static int check_settings(const spoor_mk_settings *settings, spoor_error *error)
{
    const bool has_spectrum = !isnan(settings->dn);
    const bool has_sequences = settings->genes.path != NULL || settings->outgroup.count > 0;
    const char *fault = NULL;
    if (isnan(settings->ds) == has_spectrum ||
        (has_spectrum && (has_sequences || settings->input.paths.count > 1))) {
        fault = "--dn and --ds go together, with one table of x, pn and ps";
    } else if ((settings->genes.path == NULL) != (settings->reference == NULL)) {
        fault = "a VCF needs both --genes and --reference";
    } else if (settings->genes.path == NULL && filters_variants(&settings->input)) {
        fault = "--pop, --pops, --region, --mask, --exclude and --ancestral apply only to a VCF, "
                "with --genes";
    } else if (!has_spectrum && !has_sequences &&
               (settings->plot || settings->spectrum || settings->min_frequency > 0)) {
        fault = "--min-frequency, --plot and --spectrum need allele frequencies, which a table of "
                "counts lacks";
    } else if (settings->fit_low >= settings->fit_high) {
        fault = "--fit-low must be below --fit-high";
    }
    if (fault != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s", fault);
    }
    return settings->plot == NULL ? SPOOR_OK : spoor_figure_check_path(settings->plot, error);
}

static int write_spectrum(const spoor_mk_counter *counter, const char *path, spoor_error *error)
{
    static const spoor_column columns[] = {{"x"}, {"pn", .digits = 12}, {"ps", .digits = 12}, {0}};
    spoor_table *table = spoor_table_create(columns);
    bool added = table != NULL;
    for (size_t index = 0; added && index < counter->num_bins; index++) {
        const spoor_mk_bin *bin = &counter->bins[index];
        if (bin->frequency > 0) {
            spoor_cell *row = spoor_table_add_rows(table, 1);
            added = row != NULL;
            if (added) {
                row[0].real = bin->frequency;
                row[1].real = bin->polymorphic[1];
                row[2].real = bin->polymorphic[0];
            }
        }
    }
    const int status = added ? spoor_table_write(table, path, error) : spoor_no_memory(error);
    spoor_table_free(table);
    return status;
}

static int draw_fit(const spoor_asymptotic *fit, const char *path, spoor_error *error)
{
    spoor_alpha_plot plot = {fit->frequency, fit->alpha, fit->num_points,
                             fit->pooled,    fit->low,   fit->high};
    for (int step = 0; step <= SPOOR_ALPHA_CURVE_STEPS; step++) {
        plot.curve[step] = spoor_asymptotic_curve(fit, (double) step / SPOOR_ALPHA_CURVE_STEPS);
    }
    spoor_figure figure = {.width = SPOOR_ONE_COLUMN};
    spoor_alpha_plot_draw(&plot, &figure);
    const int status = spoor_figure_save(&figure, path, error);
    spoor_figure_free(&figure);
    return status;
}

static int summarise(const mk_job *job, uint64_t seed, spoor_table *summary, spoor_error *error)
{
    const spoor_mk_settings *settings = job->settings;
    const spoor_mk_counter *counter = &job->counter;
    const spoor_mk_counts total = spoor_mk_total(job->genes.rows);
    spoor_random random = spoor_random_stream(seed, 0);
    spoor_arena arena = {0};
    spoor_asymptotic fit;
    int status =
        spoor_asymptotic_fit(counter->bins, counter->num_bins, total.fixed, settings->fit_low,
                             settings->fit_high, &random, &arena, &fit, error);
    if (status == SPOOR_OK && counter->num_bins > 0 && isnan(fit.asymptote)) {
        spoor_log_note(job->genes.log,
                       "asymptotic alpha needs nonsynonymous fixed differences, and "
                       "synonymous polymorphisms at three frequencies or more");
    }
    if (status == SPOOR_OK) {
        status = spoor_mk_summarise(job->genes.rows, &fit, &random, summary, error);
    }
    if (status == SPOOR_OK && settings->summary != NULL) {
        status = spoor_table_write(summary, settings->summary, error);
    }
    if (status == SPOOR_OK && settings->plot != NULL) {
        status = draw_fit(&fit, settings->plot, error);
    }
    spoor_arena_free(&arena);
    return status;
}

int spoor_mk_run(const spoor_mk_settings *settings, uint64_t seed, const spoor_log *log,
                 spoor_table **table_out, spoor_error *error)
{
    mk_job job = {settings,
                  {.least_frequency = settings->min_frequency},
                  .genes = {spoor_table_create(spoor_mk_columns), log}};
    spoor_table *genes = job.genes.rows;
    spoor_table *summary = spoor_table_create(spoor_mk_summary_columns);
    const bool is_spectrum = !isnan(settings->dn);
    int status = genes && summary ? check_input(settings, error) : spoor_no_memory(error);
    status = status == SPOOR_OK ? check_settings(settings, error) : status;
    status =
        status == SPOOR_OK ? spoor_code_init(&job.counter.code, settings->code, error) : status;
    status = status == SPOOR_OK ? read_input(&job, error) : status;
    status = status == SPOOR_OK ? spoor_mk_test(genes, error) : status;
    if (status == SPOOR_OK && settings->g_test) {
        status = spoor_mk_add_g_test(genes, error);
    }
    if (status == SPOOR_OK && (is_spectrum || settings->summary || settings->plot)) {
        status = summarise(&job, seed, summary, error);
    }
    if (status == SPOOR_OK && settings->spectrum != NULL) {
        status = write_spectrum(&job.counter, settings->spectrum, error);
    }
    static const char *const place[] = {"id", "end", "start", "chrom"};
    for (size_t column = 0; status == SPOOR_OK && column < SPOOR_COUNT(place); column++) {
        spoor_table_move_first(genes, place[column]);
    }
    *table_out = is_spectrum ? summary : genes;
    spoor_table_free(is_spectrum ? genes : summary);
    spoor_codons_free(&job.codons);
    free(job.counter.bins);
    return status;
}
