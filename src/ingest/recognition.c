#include "ingest/recognition.h"

#include <stdlib.h>

#include "base/statistics.h"
#include "io/input/pool_sizes.h"
#include "io/input/runs.h"

enum {
    /* Below this median, calls cost over a few percent of Watterson's estimate. */
    SHALLOW_DEPTH = 8,
    /* Below this, a tenth of heterozygotes are lost, and calls serve no command. */
    UNCALLABLE_DEPTH = 5,
    /* With fewer records, calls are taken as written. */
    LEAST_RECORDS = 100,
    RECORDS_FOR_KIND = 500,
    SNPS_FOR_FILTER = 2000,
    MOST_RECORDS = 30000,
    MOST_BYTES = 16 << 20
};

/* A chi-square of one degree with p = 1e-6, as is usual with ANGSD. Errors seldom give more. */
#define USUAL_EVIDENCE 24.0
/* A file that was filtered by its reads has next to no site with less evidence than this. */
#define NO_EVIDENCE 2.0
#define EDGE_QUANTILE 0.005

/* Where the reads do not show their rate of error. */
#define USUAL_ERROR_RATE 0.003

/* Sums over the first records, as far as they are needed. */
typedef struct {
    size_t num_records, num_adjoining;
    int64_t position;
    unsigned fields;
    size_t num_phased, num_unphased, num_other_ploidy;
    /* Cells that have reads, and those of them with few. */
    double covered, shallow;
    int least_depth;
    /* At common SNPs, unbiased sums of pq and (pq)^2 in each sample, and of pq among them. */
    double within, within_squared, among;
    /* Reads: all, those of neither allele, and those of the rarer where it is too rare to be real.
     */
    double reads, other_reads, stray_reads;
    /* Individuals with one or two reads, all alike: those reads, and their summed qualities. */
    double clear_reads, phred;
    /* At common SNPs, the cells that show both alleles, and those that would without inbreeding. */
    double mixed, expected_mixed;
    double *depths, *evidence; /* By record that has an ALT. */
    size_t num_measured, num_snps;
    spoor_arena arena;
} survey;

typedef void surveyor(survey *self, spoor_batch *batch, const spoor_site *site);

static void survey_calls(survey *self, spoor_batch *batch, const spoor_site *site)
{
    self->fields |= site->fields;
    if (site->fate == SPOOR_USED && spoor_batch_recall(batch, site, &batch->calls)) {
        const bool is_unphased = spoor_calls_have(&batch->calls, SPOOR_PLANE_UNPHASED);
        const bool varies = spoor_batch_kept_alt(batch, site);
        self->num_unphased += varies && is_unphased;
        self->num_phased += varies && !is_unphased;
        self->num_other_ploidy += site->stride != 2;
    }
}

static void add_balance(survey *self, const spoor_read_counts *cells, size_t count)
{
    double shares = 0;
    double covered = 0;
    for (size_t sample = 0; sample < count; sample++) {
        const double depth = (double) cells[sample].of[0] + cells[sample].of[1];
        shares += depth > 0 ? cells[sample].of[1] / depth : 0;
        covered += depth > 0;
    }
    const double frequency = shares / fmax(covered, 1);
    /* At rarer alleles, errors would pass for uneven heterozygotes. */
    for (size_t sample = 0; frequency > 0.1 && frequency < 0.9 && sample < count; sample++) {
        const double first = cells[sample].of[0];
        const double second = cells[sample].of[1];
        const double depth = first + second;
        if (depth >= 4) {
            const double unlike = first * second / (depth * (depth - 1));
            self->within += unlike;
            self->within_squared +=
                unlike * (first - 1) * (second - 1) / ((depth - 2) * (depth - 3));
            self->among += frequency * (1 - frequency);
        }
    }
}

static void survey_reads(survey *self, spoor_batch *batch, const spoor_site *site)
{
    const spoor_read_counts *cells = spoor_batch_cells(batch, site);
    double reads[2] = {0};
    for (size_t sample = 0; sample < batch->data.num_samples; sample++) {
        const double depth = (double) cells[sample].of[0] + cells[sample].of[1];
        self->covered += depth > 0;
        self->shallow += depth > 0 && depth < self->least_depth;
        reads[0] += cells[sample].of[0];
        reads[1] += cells[sample].of[1];
    }
    /* A third allele with many reads is real. */
    const double all = reads[0] + reads[1] + site->other_reads;
    const double most_wrong = 2 + 0.02 * all;
    self->reads += all;
    self->other_reads += site->other_reads <= most_wrong ? site->other_reads : 0;
    self->stray_reads += fmin(reads[0], reads[1]) <= most_wrong ? fmin(reads[0], reads[1]) : 0;
    add_balance(self, cells, batch->data.num_samples);
}

static void survey_likelihoods(survey *self, spoor_batch *batch, const spoor_site *site)
{
    const spoor_likelihoods *cells = spoor_batch_cells(batch, site);
    for (size_t sample = 0; !site->lacks_alt && sample < batch->data.num_samples; sample++) {
        const int least = SPOOR_MIN(cells[sample].of[0], cells[sample].of[1]);
        const float depth = spoor_likelihoods_depth(cells[sample], batch->phred);
        /* A deep heterozygote's PL is cut short, and hides its depth. */
        self->covered += least < 0;
        self->shallow += least < 0 && depth < self->least_depth - 0.5;
        const int phred = abs(cells[sample].of[0] - cells[sample].of[1]);
        if (least < 0 && depth < 2.5 && phred < SPOOR_MOST_PHRED) {
            self->clear_reads += rintf(depth);
            self->phred += phred;
        }
    }
}

static void survey_inbreeding(survey *self, spoor_batch *batch, const spoor_site *site)
{
    const spoor_likelihoods *cells = spoor_batch_cells(batch, site);
    const double frequency =
        SPOOR_KERNEL(spoor_site_evidence)(&batch->data, cells, INFINITY).frequency;
    for (size_t sample = 0; frequency > 0.1 && frequency < 0.9 && sample < batch->data.num_samples;
         sample++) {
        const double depth = fmax(spoor_likelihoods_depth(cells[sample], batch->phred), 1);
        self->mixed += cells[sample].of[0] > 0 && cells[sample].of[1] > 0;
        self->expected_mixed += 2 * frequency * (1 - frequency) * (1 - exp2(1 - depth));
    }
}

static void survey_filter(survey *self, spoor_batch *batch, const spoor_site *site)
{
    const void *cells = spoor_batch_cells(batch, site);
    const float evidence =
        site->lacks_alt ? 0
                        : SPOOR_KERNEL(spoor_site_evidence)(&batch->data, cells, 200).against[0];
    self->depths[self->num_measured] = SPOOR_KERNEL(spoor_site_depth)(&batch->data, cells);
    self->evidence[self->num_measured++] = evidence;
    self->num_snps += evidence >= USUAL_EVIDENCE;
}

/* Go over the first records, as data of some kind. One that cannot be read so ends the survey, and
 * is left for the reading to report. */
static int take_survey(spoor_source *source, spoor_data_kind kind, surveyor *add, size_t most,
                       survey *self, spoor_error *error)
{
    const spoor_membership everybody = {source->data.num_samples, 1};
    spoor_batch pattern = {.membership = &everybody, .keeps_calls = true, .data = source->data};
    pattern.data.kind = kind;
    size_t num_batches = 0;
    spoor_batch *batch = spoor_batches_create(pattern, &num_batches);
    int status = batch == NULL ? spoor_no_memory(error) : SPOOR_OK;
    unsigned fields = 0;
    for (size_t offset = 0, before = SIZE_MAX; status == SPOOR_OK && offset != before &&
                                               offset < MOST_BYTES && self->num_records < most &&
                                               self->num_snps < SNPS_FOR_FILTER;) {
        before = offset;
        spoor_batch_clear(batch);
        status = spoor_runs_preview(source, &offset, batch, error);
        for (size_t index = 0;
             status == SPOOR_OK && index < batch->num_sites && self->num_records < most; index++) {
            const spoor_site *site = &batch->sites[index];
            fields |= site->fields;
            /* Some callers give invariant records no GT. */
            if (kind == SPOOR_CALLS ? !site->lacks_alt : site->fate == SPOOR_USED) {
                add(self, batch, site);
                self->num_records++;
                self->num_adjoining += site->position == self->position + 1;
                self->position = site->last;
            }
        }
        /* Most files have only GT, and should pay nothing for this. */
        most = kind == SPOOR_CALLS && fields <= SPOOR_HAS_GT ? 0 : most;
    }
    spoor_batches_free(batch, num_batches);
    return status == SPOOR_ERR_DATA && !source->preview_failed ? SPOOR_OK : status;
}

/* A diploid's reads are split evenly or not at all, which makes the first ratio 1 and the second a
 * half. Pools give about 0.8 and 1 - Fst; mixed infections and inbred lines a second near 0. */
static bool looks_pooled(const survey *reads)
{
    const double evenness = 4 * reads->within_squared / reads->within;
    const double diversity = reads->within / reads->among;
    return reads->within >= 20 &&
           ((evenness < 0.9 && diversity > 0.6) || (evenness < 0.75 && diversity > 0.35));
}

static int fail_without_size(const spoor_source *source, const char *finding, const char *otherwise,
                             spoor_error *error)
{
    return spoor_fail(
        error, SPOOR_ERR_USAGE,
        "%s: %s; give the haplotypes in each pool, twice its diploids, as --pool-size "
        "N or a table%s",
        source->stream.name, finding, otherwise);
}

/* Phased or imputed calls have drawn on other sites, and are better than the reads alone. */
static bool has_better_calls(const spoor_source *source, const survey *calls)
{
    return calls->fields & SPOOR_HAS_GT &&
           (calls->num_phased > calls->num_unphased || calls->fields & SPOOR_HAS_DOSAGES ||
            source->settings->keep_zero_depth);
}

/* The calls of inbred lines are right at any depth, and the likelihoods take them for outbred. */
static int find_inbreeding(spoor_source *source, bool *is_inbred_out, spoor_error *error)
{
    survey own = {0};
    const int status =
        take_survey(source, SPOOR_LIKELIHOODS, survey_inbreeding, RECORDS_FOR_KIND, &own, error);
    *is_inbred_out = own.expected_mixed >= 30 && own.mixed < 0.2 * own.expected_mixed;
    return status;
}

static int choose_vcf_kind(spoor_source *source, spoor_error *error)
{
    const spoor_input_settings *settings = source->settings;
    survey calls = {0};
    survey own = {.least_depth = settings->takes_reads ? SHALLOW_DEPTH : UNCALLABLE_DEPTH};
    int status = take_survey(source, SPOOR_CALLS, survey_calls, LEAST_RECORDS, &calls, error);
    const bool has_calls = calls.fields & SPOOR_HAS_GT;
    if (status != SPOOR_OK || !(calls.fields & (SPOOR_HAS_READS | SPOOR_HAS_LIKELIHOODS)) ||
        settings->haploid || 2 * calls.num_other_ploidy > calls.num_records ||
        has_better_calls(source, &calls)) {
        return status;
    }
    status =
        calls.fields & SPOOR_HAS_READS
            ? take_survey(source, SPOOR_POOLED_READS, survey_reads, RECORDS_FOR_KIND, &own, error)
            : take_survey(source, SPOOR_LIKELIHOODS, survey_likelihoods, RECORDS_FOR_KIND, &own,
                          error);
    if (status == SPOOR_OK && settings->ploidy == 0 && looks_pooled(&own)) {
        return fail_without_size(source,
                                 "the samples look like pools (Pool-seq), as their reads are not "
                                 "split between the alleles as a diploid's are",
                                 "; if they are diploid individuals, give --ploidy 2", error);
    }
    const bool is_shallow = 2 * own.shallow > own.covered && own.num_records >= LEAST_RECORDS;
    if (status == SPOOR_OK && settings->ploidy == 0 && !is_shallow && own.within < 20 &&
        (calls.fields & (SPOOR_HAS_GT | SPOOR_HAS_LIKELIHOODS)) == 0) {
        return fail_without_size(source, "FORMAT has read counts (AD) and no GT, as for pools",
                                 "; if they are diploid individuals, give --ploidy 2", error);
    }
    bool is_inbred = false;
    if (status == SPOOR_OK && has_calls && is_shallow) {
        status = find_inbreeding(source, &is_inbred, error);
    }
    if (!has_calls || (is_shallow && !is_inbred)) {
        source->data.kind = SPOOR_LIKELIHOODS;
    }
    return status;
}

static int choose_kind(spoor_source *source, spoor_error *error)
{
    const spoor_input_settings *settings = source->settings;
    const bool is_vcf = source->format == &spoor_vcf_input || source->format == &spoor_bcf_input;
    const bool is_pooled = settings->pool_sizes.count > 0;
    const spoor_data_kind asked = is_pooled                                  ? SPOOR_POOLED_READS
                                  : settings->data == SPOOR_DATA_LIKELIHOODS ? SPOOR_LIKELIHOODS
                                                                             : SPOOR_CALLS;
    if (!is_pooled && settings->data == SPOOR_DATA_AUTO) {
        return is_vcf ? choose_vcf_kind(source, error) : SPOOR_OK;
    }
    if ((is_pooled && settings->data != SPOOR_DATA_AUTO) ||
        (asked != SPOOR_CALLS && settings->haploid)) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "give only one of --pool-size, --data and --haploid");
    }
    if (!is_vcf && asked != source->data.kind) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s is %s, which has %s and no %s",
                          source->stream.name, source->format->name,
                          spoor_data_kinds[source->data.kind].name, spoor_data_kinds[asked].name);
    }
    source->data.kind = asked;
    return SPOOR_OK;
}

static int count_haplotypes(spoor_source *source, spoor_error *error)
{
    spoor_data *data = &source->data;
    data->num_samples = (uint32_t) source->samples.names.count;
    data->num_haplotypes = 2 * data->num_samples;
    if (data->kind != SPOOR_POOLED_READS) {
        return SPOOR_OK;
    }
    if (source->settings->pool_sizes.count == 0) {
        return fail_without_size(source, "a sync file does not say how large its pools are", "",
                                 error);
    }
    const int status =
        spoor_pool_sizes_read(&source->settings->pool_sizes, &source->samples, error);
    double haplotypes = 0;
    for (size_t pool = 0; status == SPOOR_OK && pool < data->num_samples; pool++) {
        haplotypes += SPOOR_MIN(source->samples.pool_sizes[pool], SPOOR_MOST_POOLED);
    }
    data->num_haplotypes = (uint32_t) fmin(haplotypes, 10 * SPOOR_MOST_POOLED);
    return status;
}

static bool lists_every_base(const survey *self)
{
    return 2 * self->num_adjoining > self->num_records;
}

static int measure_errors(spoor_source *source, spoor_error *error)
{
    survey own = {0};
    const bool is_pooled = source->data.kind == SPOOR_POOLED_READS;
    const int status =
        take_survey(source, source->data.kind, is_pooled ? survey_reads : survey_likelihoods,
                    is_pooled ? MOST_RECORDS : RECORDS_FOR_KIND, &own, error);
    /* A VCF of SNPs lists a third base only where that was called. */
    const double rate = !is_pooled               ? 3 / (3 + exp10(own.phred / own.clear_reads / 10))
                        : lists_every_base(&own) ? (own.other_reads + own.stray_reads) / own.reads
                        : source->format == &spoor_sync_input ? 1.5 * own.other_reads / own.reads
                                                              : NAN;
    source->data.error_rate = rate > 0 ? (float) SPOOR_CLAMP(rate, 1e-4, 0.1) : USUAL_ERROR_RATE;
    return status;
}

/* Whatever filter made the list, one at least as strict is known exactly, and so can be allowed
 * for. A list of known SNPs needs none. */
static int measure_filter(spoor_source *source, spoor_error *error)
{
    survey own = {0};
    own.depths = SPOOR_NEW(&own.arena, double, MOST_RECORDS);
    own.evidence = SPOOR_NEW(&own.arena, double, MOST_RECORDS);
    const int status = own.arena.failed ? spoor_no_memory(error)
                                        : take_survey(source, source->data.kind, survey_filter,
                                                      MOST_RECORDS, &own, error);
    if (status == SPOOR_OK && own.num_measured > 0) {
        spoor_sort_reals(own.depths, own.num_measured);
        spoor_sort_reals(own.evidence, own.num_measured);
        const double edge = spoor_quantile(own.evidence, own.num_measured, EDGE_QUANTILE);
        const bool is_filtered =
            edge > NO_EVIDENCE && own.num_measured >= LEAST_RECORDS && !source->settings->by_snp;
        source->data.depth = (float) spoor_quantile(own.depths, own.num_measured, 0.5);
        source->data.least_evidence = lists_every_base(&own) ? (float) USUAL_EVIDENCE
                                      : is_filtered          ? (float) fmax(edge, USUAL_EVIDENCE)
                                                             : 0;
    }
    spoor_arena_free(&own.arena);
    return status;
}

int spoor_recognise_data(spoor_source *source, spoor_error *error)
{
    const spoor_input_settings *settings = source->settings;
    spoor_data *data = &source->data;
    const bool knows_errors = settings->error_rate > 0;
    data->num_samples = (uint32_t) source->samples.names.count;
    data->error_rate = knows_errors ? (float) settings->error_rate : USUAL_ERROR_RATE;
    if (choose_kind(source, error) != SPOOR_OK) {
        return error->status;
    }
    if (!spoor_has_reads(data->kind)) {
        *data = (spoor_data){data->kind};
        return SPOOR_OK;
    }
    if (count_haplotypes(source, error) || (!knows_errors && measure_errors(source, error)) ||
        measure_filter(source, error)) {
        return error->status;
    }
    return settings->takes_reads
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "%s: this command needs genotypes, and the input has %s; sfs, stats, "
                            "clr, dstat, pca, scan and series take such data",
                            source->stream.name, spoor_data_kinds[data->kind].holdings);
}

int spoor_carry_data(const spoor_data *first, unsigned traits, spoor_source *source,
                     spoor_error *error)
{
    const bool is_vcf = source->format == &spoor_vcf_input || source->format == &spoor_bcf_input;
    if ((traits ^ source->traits) & (SPOOR_ZERO_IS_ANCESTRAL | SPOOR_COUNTS_ONLY) ||
        (is_vcf ? first->kind == SPOOR_ALLELE_COUNTS : first->kind != source->data.kind)) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s is %s, which cannot be mixed with the file before it",
                          source->stream.name, source->format->name);
    }
    source->data = *first;
    return spoor_has_reads(first->kind) ? count_haplotypes(source, error) : SPOOR_OK;
}

void spoor_data_announce(const spoor_source *source)
{
    const spoor_data *data = &source->data;
    if (!spoor_has_reads(data->kind)) {
        return;
    }
    const bool was_chosen = data->kind == SPOOR_LIKELIHOODS &&
                            source->format != &spoor_beagle_input &&
                            source->settings->data == SPOOR_DATA_AUTO;
    spoor_log_note(
        source->log,
        "data: %s%s%s; the first records have a depth of %.3g, with %.2g%% of reads wrong",
        spoor_data_kinds[data->kind].name, was_chosen ? " in place of calls" : "",
        was_chosen ? " (see --data)" : "", data->depth, 100 * data->error_rate);
    if (data->least_evidence > 0) {
        spoor_log_note(
            source->log,
            "SNPs: sites with a chi-square of %.0f or more; the rest count as invariant, "
            "and the rare alleles lost among them are allowed for",
            data->least_evidence);
    } else {
        spoor_log_note(source->log, "SNPs: all that are listed, as they were not chosen by these "
                                    "reads; any that the list lacks are not allowed for");
    }
}
