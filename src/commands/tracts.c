/* `tracts`: introgressed tracts, the gene flow that left them, and those that selection spread. */
#include "infer/tracts/tracts.h"

#include <inttypes.h>
#include <string.h>

#include "commands/command.h"
#include "model/findings.h"
#include "model/haplotype_names.h"
#include "report/tract_plot.h"
#include "run/dataset.h"

enum {
    LEAST_REGIONS = 10, /* Are listed, significant or not. */
    MOST_TOLD = 5,
};

typedef struct {
    const char *outgroup, *archaic;
    const char *regions_path, *summary_path, *plot_path;
    double share, date, threshold, level;
    bool unphased;
    spoor_input_settings input;
} tracts_settings;

#define FIELD(name) offsetof(tracts_settings, name)

static const spoor_option options[] = {
    {"outgroup", SPOOR_OPTION_TEXT, FIELD(outgroup), "POP", NULL,
     "A close relative of --pop that did not receive the gene flow"},
    {"archaic", SPOOR_OPTION_TEXT, FIELD(archaic), "POP", NULL,
     "The source, or its relatives (default: it is a ghost)"},
    {"adaptive", SPOOR_OPTION_OUTPUT, FIELD(regions_path), "FILE", NULL,
     "Write the regions where tracts are most common, each with a verdict"},
    {"summary", SPOOR_OPTION_OUTPUT, FIELD(summary_path), "FILE", NULL,
     "Write the test of gene flow, its share and its date"},
    {"plot", SPOOR_OPTION_OUTPUT, FIELD(plot_path), "FILE", NULL,
     "Draw the tracts' frequency and the best regions (.png, .svg or .pdf)"},
    {"share", SPOOR_OPTION_REAL, FIELD(share), "P", NULL,
     "The known share of migrant ancestry; tracts are then called without a test of gene flow",
     .low = 1e-5, .high = 0.9},
    {"date", SPOOR_OPTION_REAL, FIELD(date), "GENERATIONS", NULL, "The known date of the gene flow",
     .low = 1, .high = 1e8},
    {"min-probability", SPOOR_OPTION_REAL, FIELD(threshold), "P", "0.5",
     "Call the bases that are migrant with more than this probability", .low = 0.01, .high = 0.999},
    {"alpha", SPOOR_OPTION_REAL, FIELD(level), "P", "0.05",
     "The chance that drift alone gives a genome an adaptive region", .low = 1e-6, .high = 0.5},
    {"unphased", SPOOR_OPTION_FLAG, FIELD(unphased),
     .help = "Call individuals even if the input is phased, as when rare alleles' phase is poor"},
    {"input", SPOOR_OPTION_GROUP, FIELD(input), .help = "Input", .group = spoor_input_options},
    {0},
};

static const spoor_column columns[] = {
    {"chrom", SPOOR_TEXT, "Contig"},
    {"start", SPOOR_INTEGER, "The tract's first base"},
    {"end", SPOOR_INTEGER, "Its last"},
    {"haplotype", SPOOR_TEXT, "SAMPLE_1 or SAMPLE_2; without phase, SAMPLE"},
    {"probability", SPOOR_REAL, "That a base of it is migrant, on average", 4},
    {"sample", SPOOR_TEXT, "The individual"},
    {"copy", SPOOR_INTEGER, "Its haplotype; without phase, 1 for one copy or more and 2 for both"},
    {"freq", SPOOR_REAL, "The population's highest frequency of tracts along this one", 4},
    {0},
};

typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end;
    const char *haplotype;
    double probability;
    const char *sample;
    int64_t copy;
    double freq;
} tract_row;

static const spoor_column region_columns[] = {
    {"rank", SPOOR_INTEGER},  {"chrom", SPOOR_TEXT},   {"start", SPOOR_INTEGER},
    {"end", SPOOR_INTEGER},   {"peak", SPOOR_INTEGER}, {"freq", .digits = 4},
    {"p_value", .digits = 3}, {"verdict", SPOOR_TEXT}, {0},
};

typedef struct SPOOR_CELLS {
    int64_t rank;
    const char *chrom;
    int64_t start, end, peak;
    double freq, p_value;
    const char *verdict;
} peak_row;

static const spoor_column summary_columns[] = {
    {"gene_flow", SPOOR_TEXT},
    {"z", .digits = 3},
    {"p_value", .digits = 3},
    {"blocks", SPOOR_INTEGER},
    {"share", .digits = 3},
    {"share_low", .digits = 3},
    {"share_high", .digits = 3},
    {"date", .digits = 4},
    {"date_low", .digits = 4},
    {"date_high", .digits = 4},
    {"drift", .digits = 3},
    {"adaptive_from", .digits = 3},
    {0},
};

typedef struct SPOOR_CELLS {
    const char *gene_flow;
    double z, p_value;
    int64_t blocks;
    spoor_flow_estimate share, date;
    double drift, adaptive_from;
} flow_row;

typedef struct {
    const tracts_settings *settings;
    spoor_table *tracts, *regions, *summary;
    spoor_dataset data;
    spoor_introgression found;
    spoor_arena arena;
} job;

static int read_input(job *self, const spoor_job *given, spoor_error *error)
{
    const tracts_settings *settings = self->settings;
    spoor_input_settings input = settings->input;
    if (input.pop.count != 1 || input.versus.count > 0 ||
        (settings->outgroup == NULL && settings->archaic == NULL)) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "name one admixed population with --pop, and the others with "
                          "--outgroup, --archaic or both");
    }
    const char *const others[] = {settings->outgroup, settings->archaic};
    for (size_t index = 0; index < SPOOR_COUNT(others); index++) {
        const char *name = others[index];
        if (name != NULL &&
            (strcmp(name, input.pop.items[0]) == 0 ||
             (input.versus.count > 0 && strcmp(name, input.versus.items[0]) == 0))) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "%s is named twice; --pop, --outgroup and --archaic must differ",
                              name);
        }
        if (name != NULL && !spoor_strings_add(&input.versus, name, &self->arena)) {
            return spoor_no_memory(error);
        }
    }
    return spoor_dataset_read(&self->data, &input,
                              (spoor_runner){given->steps, given->log,
                                             given->steps != NULL ? given->steps->directory : NULL},
                              error);
}

static bool add_tracts(const job *self, size_t index)
{
    const spoor_binned_contig *binned = &self->found.genome.contigs[index];
    const spoor_contig_tracts *found = &self->found.tracts[index];
    spoor_panel panel = binned->contig->panels[0];
    panel.individuals = (spoor_names){.items = self->data.individuals[0].items,
                                      .count = self->data.individuals[0].count};
    spoor_arena arena = {0};
    const spoor_haplotype_name *names =
        spoor_name_haplotypes(&(spoor_contig){.num_panels = 1, .panels = &panel}, &arena);
    const char *chrom = spoor_table_intern(self->tracts, binned->contig->name);
    const bool phased = binned->sequences.phased;
    bool added = names != NULL;
    for (size_t number = 0; added && number < found->count; number++) {
        const spoor_tract *tract = &found->tracts[number];
        const spoor_haplotype_name *name =
            &names[phased ? tract->unit : panel.first_haplotype[tract->unit]];
        tract_row *row = SPOOR_ADD_ROW(tract_row, self->tracts);
        if ((added = row != NULL)) {
            *row =
                (tract_row){chrom,
                            binned->bins[tract->first_bin].start,
                            binned->bins[tract->last_bin].end,
                            spoor_table_intern(self->tracts, phased ? name->label : name->sample),
                            tract->probability,
                            spoor_table_intern(self->tracts, name->sample),
                            phased ? name->copy : tract->copy,
                            tract->frequency};
        }
    }
    spoor_arena_free(&arena);
    return added;
}

static bool add_regions(const job *self)
{
    const spoor_adaptive_test *test = &self->found.adaptive;
    size_t num_adaptive = 0;
    for (size_t index = 0; index < test->num_peaks; index++) {
        const spoor_tract_peak *peak = &test->peaks[index];
        const spoor_binned_contig *binned = &self->found.genome.contigs[peak->contig];
        const spoor_tract_bin *top = &binned->bins[peak->peak_bin];
        const bool is_adaptive = peak->p_value <= self->settings->level;
        if (!is_adaptive && index >= LEAST_REGIONS) {
            break;
        }
        peak_row *row = SPOOR_ADD_ROW(peak_row, self->regions);
        if (row == NULL) {
            return false;
        }
        *row = (peak_row){(int64_t) index + 1,
                          binned->contig->name,
                          binned->bins[peak->first_bin].start,
                          binned->bins[peak->last_bin].end,
                          (top->start + top->end) / 2,
                          peak->frequency,
                          peak->p_value,
                          is_adaptive          ? "adaptive"
                          : isnan(test->limit) ? NULL
                                               : "drift"};
        num_adaptive += is_adaptive;
        if (index == 0 || (is_adaptive && index < MOST_TOLD)) {
            spoor_table_note(
                self->tracts, "%s %s:%" PRId64 "-%" PRId64 ", at a frequency of %.2f%s",
                is_adaptive ? "adaptive introgression in" : "tracts are most common in", row->chrom,
                row->start, row->end, row->freq,
                is_adaptive            ? ""
                : row->verdict != NULL ? ", which drift explains"
                : test->drift > 0 ? "; drift is so strong, or the sample so small, that not even a "
                                    "fixed tract would show selection"
                                  : "; there are too few elsewhere to say if drift explains that");
        }
    }
    if (num_adaptive > MOST_TOLD) {
        spoor_table_note(self->tracts, "%zu regions are adaptive in all; see --adaptive",
                         num_adaptive);
    }
    return true;
}

static void tell_flow(const job *self)
{
    const spoor_introgression *found = &self->found;
    spoor_text text = {0};
    spoor_text_add(&text, !isnan(self->settings->share) ? "gene flow is assumed"
                          : found->has_flow             ? "there is gene flow"
                                                        : "there is no evidence of gene flow");
    if (!isnan(found->fit.p_value)) {
        spoor_text_printf(&text, " (p = %.2g, from %zu blocks)", found->fit.p_value,
                          found->fit.num_blocks);
    }
    if (found->has_flow) {
        spoor_text_printf(&text, ": %.3g%% of the ancestry", 100 * found->share.value);
        if (!isnan(found->share.low)) {
            spoor_text_printf(&text, " (%.3g to %.3g)", 100 * found->share.low,
                              100 * found->share.high);
        }
        if (!isnan(found->date.value)) {
            spoor_text_printf(&text, ", %.0f generations ago", found->date.value);
        }
        if (!isnan(found->date.low)) {
            spoor_text_printf(&text, " (%.0f to %.0f)", found->date.low, found->date.high);
        }
    } else {
        spoor_text_add(&text, ", so no tract is called");
    }
    spoor_table_note(self->tracts, "%s", spoor_text_string(&text));
    spoor_text_free(&text);
    if (found->has_flow && !self->data.knows_recombination) {
        spoor_table_note(self->tracts,
                         "the date assumes 1 cM/Mb; see --map or --recombination-rate");
    }
    if (found->uncalled > 0.1) {
        spoor_table_note(self->tracts,
                         "%.0f%% of the SNPs were left out, for lack of calls in the outgroup or "
                         "the archaics",
                         100 * found->uncalled);
    }
    if (self->data.traits.lacks_rare_variants) {
        spoor_table_note(self->tracts, "warning: the input lacks rare variants, which are most of "
                                       "what marks a tract");
    }
}

static int find(job *self, const spoor_job *given, spoor_error *error)
{
    const tracts_settings *settings = self->settings;
    const spoor_dataset *data = &self->data;
    const spoor_tracts_request request = {data->contigs,
                                          data->stands_apart,
                                          data->num_contigs,
                                          settings->archaic == NULL    ? SPOOR_FROM_GHOST
                                          : settings->outgroup == NULL ? SPOOR_FROM_DONOR
                                                                       : SPOOR_FROM_ARCHAICS,
                                          data->contigs[0].panels[0].phased && !settings->unphased,
                                          settings->share,
                                          settings->date,
                                          settings->threshold,
                                          settings->level,
                                          given->seed,
                                          given->log,
                                          given->steps};
    const spoor_introgression *found = &self->found;
    if (spoor_find_tracts(&request, &self->found, error)) {
        return error->status;
    }
    if (spoor_steps_are_partial(given->steps)) {
        return SPOOR_OK;
    }
    tell_flow(self);
    flow_row *row = SPOOR_ADD_ROW(flow_row, self->summary);
    bool added = row != NULL && add_regions(self);
    for (size_t index = 0; added && found->has_flow && index < data->num_contigs; index++) {
        added = add_tracts(self, index);
    }
    if (!added || self->tracts->lost_text) {
        return spoor_no_memory(error);
    }
    *row = (flow_row){!isnan(settings->share) ? "assumed"
                      : found->has_flow       ? "yes"
                                              : "no",
                      found->fit.z,
                      found->fit.p_value,
                      (int64_t) found->fit.num_blocks,
                      found->share,
                      found->date,
                      found->adaptive.drift,
                      found->adaptive.limit};
    return SPOOR_OK;
}

static int draw(const job *self, spoor_error *error)
{
    spoor_figure figure = {0};
    spoor_draw_tracts(self->tracts, self->regions, self->found.adaptive.limit, &figure);
    const int status = spoor_figure_save(&figure, self->settings->plot_path, error);
    spoor_figure_free(&figure);
    return status;
}

static int write_files(void *context, spoor_error *error)
{
    job *self = context;
    const tracts_settings *settings = self->settings;
    const bool failed =
        (settings->plot_path != NULL && draw(self, error)) ||
        (settings->regions_path &&
         spoor_table_write(self->regions, settings->regions_path, error)) ||
        (settings->summary_path && spoor_table_write(self->summary, settings->summary_path, error));
    return failed ? error->status : SPOOR_OK;
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    const tracts_settings *settings = opaque;
    job self = {settings, table, spoor_table_create(region_columns),
                spoor_table_create(summary_columns)};
    const bool failed =
        ((self.regions == NULL || self.summary == NULL) && spoor_no_memory(error)) ||
        (settings->plot_path != NULL && spoor_figure_check_path(settings->plot_path, error)) ||
        read_input(&self, given, error) || find(&self, given, error) ||
        spoor_step_conclude(given->steps, write_files, &self, error);
    spoor_table_free(self.regions);
    spoor_table_free(self.summary);
    spoor_introgression_free(&self.found);
    spoor_dataset_free(&self.data);
    spoor_arena_free(&self.arena);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_tracts_command = {
    .name = "tracts",
    .summary = "Introgressed tracts, their share and date, and adaptive introgression",
    .usage = "INPUT... --pops FILE --pop NAME --outgroup POP [--archaic POP] [options]",
    .description =
        "Finds the stretches of each haplotype that came by gene flow: long ones, rich in alleles "
        "that the outgroup lacks and, with --archaic, that the source's relatives have. Without "
        "phase it calls individuals. No ancestral alleles are needed; a genetic map helps.\n\n"
        "It first tests for gene flow, and calls nothing if incomplete sorting explains the data. "
        "It then fits the share and the date, and tests where tracts are too common for drift.\n\n"
        "If no population escaped the gene flow, give only --archaic: tracts are then the "
        "stretches that are close to it.",
    .example = "spoor tracts all.bcf --pops samples.tsv --pop CEU --outgroup YRI --archaic "
               "Neanderthal \\\n"
               "    --map genome.map -o tracts.tsv --adaptive regions.tsv --plot tracts.pdf\n"
               "spoor tracts all.bcf --pops samples.tsv --pop Papuan --outgroup YRI -o ghost.tsv",
    .options = options,
    .settings_size = sizeof(tracts_settings),
    .columns = columns,
    .divisible = true,
    .has_common = true,
    .fill = fill,
};
