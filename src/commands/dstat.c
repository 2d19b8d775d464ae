/* `dstat`: Patterson's D over the whole input, for stated trios of populations or for all. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include "commands/command.h"
#include "methods/introgression/patterns.h"
#include "model/findings.h"
#include "model/placement.h"
#include "run/trios.h"

enum {
    MOST_POPULATIONS = 150 /* Their trios take 0.7 GB. */
};

typedef struct {
    const char *outgroup;
    int64_t block;
    spoor_input_settings input;
} dstat_settings;

static const spoor_option options[] = {
    {"outgroup", SPOOR_OPTION_TEXT, offsetof(dstat_settings, outgroup), "NAME", NULL,
     "The population outside all the others (default: the ancestral alleles)"},
    {"block", SPOOR_OPTION_INTEGER, offsetof(dstat_settings, block), "BP", NULL,
     "Length of the jackknife's blocks (default: up to 50 of equally many SNPs, and 0.1 cM or "
     "more)",
     .low = 1, .high = 1e15},
    {"input", SPOOR_OPTION_GROUP, offsetof(dstat_settings, input), .group = spoor_input_options},
    {0},
};

typedef struct SPOOR_CELLS {
    const char *names[3];
    double d, se, z, p_value, q_value;
    spoor_patterns sums;
    int64_t blocks;
} trio_row;

static const spoor_column columns[] = {
    {"p1", SPOOR_TEXT, "The sister of p2"},
    {"p2", SPOOR_TEXT, "The population that shares more with p3, if d is positive"},
    {"p3", SPOOR_TEXT, "The population outside those two"},
    {"d", SPOOR_REAL, "(abba - baba) / (abba + baba)"},
    {"se", SPOOR_REAL, "Its standard error, by the block jackknife"},
    {"z", SPOOR_REAL, "d / se"},
    {"p_value", SPOOR_REAL, "Two-sided, from Student's t", 4},
    {"q_value", SPOOR_REAL, "The false discovery rate, over all the rows", 4},
    {"abba", SPOOR_REAL, "Sites at which p2 and p3 differ from p1 and the outgroup"},
    {"baba", SPOOR_REAL, "The same for p1 and p3"},
    {"bbaa", SPOOR_REAL, "The same for p1 and p2"},
    {"blocks", SPOOR_INTEGER, "Blocks with any abba or baba"},
    {0},
};

typedef struct {
    const dstat_settings *settings;
    spoor_table *table;
    spoor_names names; /* By panel. */
    size_t outgroup;   /* Its panel, or the number of panels. */
    spoor_pattern_counts counts;
    double bases;
    spoor_arena arena;
} trio_tests;

static int list_stated(trio_tests *self, const spoor_contig *contig, spoor_error *error)
{
    spoor_contrast *stated = NULL;
    size_t count = 0;
    const int status = spoor_trios_list(&self->settings->input, contig, &stated, &count, error);
    spoor_trio *trios = SPOOR_NEW(&self->arena, spoor_trio, count);
    for (size_t index = 0; trios != NULL && index < count; index++) {
        const size_t *panels = stated[index].panels;
        trios[self->counts.num_trios++] = (spoor_trio){{panels[1], panels[0], panels[2]}};
    }
    self->counts.trios = trios;
    free(stated);
    return status;
}

static int list_all(trio_tests *self, size_t num_panels, spoor_error *error)
{
    const size_t size = num_panels - (self->outgroup < num_panels);
    if (size < 3 || size > MOST_POPULATIONS) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "dstat takes 3 to %d populations besides the outgroup, and there %s %zu; "
                          "see --pops and --pop",
                          MOST_POPULATIONS, size == 1 ? "is" : "are", size);
    }
    spoor_trio *trios = SPOOR_NEW(&self->arena, spoor_trio, size * (size - 1) * (size - 2) / 6);
    for (size_t a = 0; trios != NULL && a < size; a++) {
        for (size_t b = a + 1; b < size; b++) {
            for (size_t c = b + 1; c < size; c++) {
                const size_t skipped = self->outgroup;
                trios[self->counts.num_trios++] =
                    (spoor_trio){{a + (a >= skipped), b + (b >= skipped), c + (c >= skipped)}};
            }
        }
    }
    self->counts.trios = trios;
    return SPOOR_OK;
}

static int choose_trios(trio_tests *self, const spoor_contig *contig, spoor_error *error)
{
    const char *outgroup = self->settings->outgroup;
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        if (spoor_names_add(&self->names, spoor_name_or_na(contig->panels[panel].name)) < 0) {
            return spoor_no_memory(error);
        }
    }
    const int64_t found = outgroup == NULL ? -1 : spoor_names_find(&self->names, outgroup);
    if (outgroup != NULL && found < 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "--outgroup: there is no population '%s' with samples in the input; see "
                          "--pops, or --ancestral sample:NAME",
                          outgroup);
    }
    self->outgroup = found < 0 ? contig->num_panels : (size_t) found;
    const int status = self->settings->input.versus.count > 0
                           ? list_stated(self, contig, error)
                           : list_all(self, contig->num_panels, error);
    if (status == SPOOR_OK && outgroup == NULL && !contig->polarised) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "dstat needs --outgroup, or ancestral alleles; see --ancestral");
    }
    return self->arena.failed ? spoor_no_memory(error) : status;
}

static int add_contig(trio_tests *self, const spoor_contig *contig, spoor_error *error)
{
    if (self->names.count == 0 && choose_trios(self, contig, error)) {
        return error->status;
    }
    if (contig->num_sites > 0) {
        self->bases += (double) (contig->position[contig->num_sites - 1] - contig->position[0] + 1);
    }
    const bool has_outgroup = self->outgroup < contig->num_panels;
    return spoor_patterns_add(&self->counts, contig,
                              has_outgroup ? &contig->panels[self->outgroup] : NULL, error);
}

static int read_input(trio_tests *self, const spoor_log *log, spoor_error *error)
{
    spoor_input_settings input;
    spoor_reader *reader = NULL;
    int status = spoor_input_with_outgroup(&self->settings->input, self->settings->outgroup,
                                           &self->arena, &input, error);
    input.takes_reads = true;
    status = status ? status : spoor_reader_open(&input, log, &reader, error);
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        status = spoor_reader_next(reader, 0, &contig, &found, error);
        status = status || !found ? status : add_contig(self, &contig, error);
        spoor_contig_free(&contig);
    }
    status = status ? status : spoor_log_account(log, reader, error);
    spoor_reader_close(reader);
    return status != SPOOR_OK || self->counts.num_snps > 0
               ? status
               : spoor_fail(error, SPOOR_ERR_DATA, "no SNP varies among the populations and has %s",
                            self->settings->outgroup ? "a call in the outgroup"
                                                     : "an ancestral allele");
}

static int by_p_value(const void *first, const void *second)
{
    const trio_row *a = first;
    const trio_row *b = second;
    int order =
        SPOOR_COMPARE(isnan(a->p_value) ? 2 : a->p_value, isnan(b->p_value) ? 2 : b->p_value);
    for (size_t role = 0; order == 0 && role < 3; role++) {
        order = strcmp(a->names[role], b->names[role]);
    }
    return order;
}

static int fill_rows(const trio_tests *self, spoor_error *error)
{
    const spoor_pattern_counts *counts = &self->counts;
    trio_row *rows = (trio_row *) spoor_table_add_rows(self->table, counts->num_trios);
    if (rows == NULL) {
        return spoor_no_memory(error);
    }
    const char *const *names = self->names.items;
    size_t num_tested = 0;
    size_t num_misplaced = 0;
    for (size_t index = 0; index < counts->num_trios; index++) {
        const spoor_d_test test =
            spoor_test_trio(counts, index, self->settings->input.versus.count == 0);
        const size_t *panels = test.trio.panels;
        const double *sums = test.sums.without;
        rows[index] = (trio_row){{names[panels[0]], names[panels[1]], names[panels[2]]},
                                 test.d,
                                 test.standard_error,
                                 test.d / test.standard_error,
                                 test.p_value,
                                 test.p_value,
                                 test.sums,
                                 (int64_t) test.num_blocks};
        num_tested += !isnan(test.p_value);
        num_misplaced += sums[2] < fmax(sums[0], sums[1]);
    }
    qsort(rows, counts->num_trios, sizeof(*rows), by_p_value);
    spoor_q_values(&rows->q_value, counts->num_trios, sizeof(*rows) / sizeof(double),
                   (double) num_tested);
    spoor_table_note(
        self->table,
        "the jackknife has %zu SNPs in %zu block%s, of %.3g kb on average; LD must end "
        "well within one (see --block)",
        counts->num_snps, counts->num_blocks, counts->num_blocks == 1 ? "" : "s",
        self->bases / 1000 / (double) counts->num_blocks);
    if (num_tested < counts->num_trios) {
        spoor_table_note(self->table,
                         "trios with too few sites or blocks for a standard error: %zu",
                         counts->num_trios - num_tested);
    }
    if (num_misplaced > 0) {
        spoor_table_note(self->table,
                         "warning: p1 and p2 are not the closest pair in %zu of the trios (bbaa is "
                         "not the largest), where d may show only that",
                         num_misplaced);
    }
    return spoor_table_own_texts(self->table) ? SPOOR_OK : spoor_no_memory(error);
}

static int fill(const void *opaque, const spoor_job *job, spoor_table *table, spoor_error *error)
{
    const dstat_settings *settings = opaque;
    trio_tests self = {settings, table, .counts = {.block_bases = settings->block}};
    const bool failed = read_input(&self, job->log, error) || fill_rows(&self, error);
    spoor_names_free(&self.names);
    spoor_pattern_counts_free(&self.counts);
    spoor_arena_free(&self.arena);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_dstat_command = {
    .name = "dstat",
    .summary = "Patterson's D (ABBA-BABA) with a block jackknife, for trios of populations",
    .usage = "INPUT... --pops FILE [--outgroup NAME] [options]",
    .description =
        "Tests for gene flow over the whole input, on the tree (((p1, p2), p3), outgroup).\n\n"
        "Without --vs, every trio of the populations, or of those of --pop, is tested. The two "
        "that "
        "share most are taken as sisters, in the order that makes d positive. With --pop RECIPIENT "
        "--vs SISTER,DONOR the trio is as you state it; each further name in --vs is another "
        "donor.\n\n"
        "To see where in the genome, use `spoor stats --stat f_dm,u,q95`.",
    .example = "spoor dstat cohort.vcf.gz --pops samples.tsv --outgroup chimp -o d.tsv\n"
               "spoor dstat cohort.vcf.gz --pops samples.tsv --pop CEU --vs YRI,Altai --block 5Mb",
    .options = options,
    .settings_size = sizeof(dstat_settings),
    .columns = columns,
    .fill = fill,
};
