/* `finemap`: which variant of a region was favoured, how strongly and since when. */
#include "infer/finemap/finemap.h"

#include <inttypes.h>
#include <string.h>

#include "base/numeric.h"
#include "commands/command.h"
#include "ingest/reader.h"
#include "model/biology.h"
#include "model/findings.h"
#include "model/genes.h"

typedef struct {
    spoor_file genes; /* A spoor_genes. */
    const char *summary_path;
    double credible, level, mutation_rate;
    bool region_only;
    spoor_input_settings input;
} finemap_settings;

#define FIELD(name) offsetof(finemap_settings, name)

static const spoor_option options[] = {
    {"genes", SPOOR_OPTION_FILE, FIELD(genes), "FILE", NULL,
     "Annotation (GFF3 or GTF), to say what each variant lies in", .format = "genes"},
    {"summary", SPOOR_OPTION_OUTPUT, FIELD(summary_path), "FILE", NULL,
     "Write a row for each region: the position, the chance that the cause is missing, s and the "
     "age"},
    {"credible", SPOOR_OPTION_REAL, FIELD(credible), "P", "0.9",
     "Level of the credible set, and of the interval of position", .low = 0.5, .high = 0.99},
    {"level", SPOOR_OPTION_REAL, FIELD(level), "P", "0.95", "Of the intervals of s and age",
     .low = 0.5, .high = 0.99},
    {"mutation-rate", SPOOR_OPTION_REAL, FIELD(mutation_rate), "RATE", NULL,
     "Per bp per generation, for s and the age (default 1e-8; a map or --recombination-rate serves "
     "as well)",
     .low = 1e-15, .high = 0.01},
    {"region-only", SPOOR_OPTION_FLAG, FIELD(region_only),
     .help = "Read nothing outside --region, which is quicker; it should then hold the sweep's "
             "flanks"},
    {"input", SPOOR_OPTION_GROUP, FIELD(input), .help = "Input", .group = spoor_input_options},
    {0},
};

static const spoor_column columns[] = {
    {"chrom", SPOOR_TEXT, "Contig"},
    {"pos", SPOOR_INTEGER, "The variant"},
    {"id", SPOOR_TEXT, "Its name"},
    {"type", SPOOR_TEXT, "snp; or indel, for any other record"},
    {"allele", SPOOR_TEXT, "The derived allele, or ALT if that is not known"},
    {"freq", SPOOR_REAL, "Its frequency"},
    {"freq_vs", SPOOR_REAL, "And in the population of --vs"},
    {"probability", SPOOR_REAL, "That this is the favoured variant", 4},
    {"rank", SPOOR_INTEGER, "By that, within the region"},
    {"credible", SPOOR_TEXT, "yes if it is in the credible set"},
    {"favoured", SPOOR_TEXT, "If it is the cause, the allele that was likelier favoured"},
    {"gene", SPOOR_TEXT, "With --genes, the gene that it lies in"},
    {"feature", SPOOR_TEXT, "And the part: coding, utr, exon, intron, gene or intergenic"},
    {0},
};

typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t pos;
    const char *id, *type, *allele;
    double freq, freq_vs, probability;
    int64_t rank;
    const char *credible, *favoured, *gene, *feature;
} variant_row;

static const spoor_column summary_columns[] = {
    {"chrom", SPOOR_TEXT},       {"start", SPOOR_INTEGER},
    {"end", SPOOR_INTEGER},      {"peak", SPOOR_INTEGER},
    {"peak_low", SPOOR_INTEGER}, {"peak_high", SPOOR_INTEGER},
    {"best_snp", SPOOR_INTEGER}, {"credible_variants", SPOOR_INTEGER},
    {"p_missing", .digits = 4},  {"p_fixed", .digits = 4},
    {"s", .digits = 4},          {"s_low", .digits = 4},
    {"s_high", .digits = 4},     {"age", .digits = 4},
    {"age_low", .digits = 4},    {"age_high", .digits = 4},
    SPOOR_ASSUMED_RATE_COLUMN,   {0},
};

typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end, peak, peak_low, peak_high, best_snp, credible_variants;
    double p_missing, p_fixed;
    spoor_estimate s, age;
    double assumed_rate;
} summary_row;

/* The log tells of so many regions, and only the summary of more. */
enum {
    MOST_TOLD = 10
};

typedef struct {
    const finemap_settings *settings;
    spoor_table *variants, *summary;
    spoor_error refusal; /* Of the first region that has no answer. */
    size_t num_refused;
    spoor_phase_account phased;
} job;

static const char *spell_allele(spoor_table *table, const spoor_contig *contig, size_t site,
                                bool is_derived)
{
    const spoor_alleles alleles = contig->alleles[site];
    const char letter[] = {is_derived ? alleles.derived : alleles.ancestral, '\0'};
    return !(contig->flags[site] & SPOOR_SITE_INDEL) ? spoor_table_intern(table, letter)
           : letter[0] == alleles.reference          ? "REF"
                                                     : "ALT";
}

static double frequency_in(const spoor_contig *contig, size_t panel, size_t site)
{
    const spoor_count count =
        panel < contig->num_panels ? contig->panels[panel].counts[site] : (spoor_count){0};
    return count.called > 0 ? (double) count.derived / count.called : NAN;
}

/* `chance` is NULL for a variant that cannot be the cause. */
static bool add_variant(const job *self, const spoor_contig *contig, const char *chrom, size_t site,
                        const spoor_variant_chance *chance)
{
    spoor_table *table = self->variants;
    variant_row *row = SPOOR_ADD_ROW(variant_row, table);
    if (row == NULL) {
        return false;
    }
    const char *id = spoor_site_id(contig, site);
    *row = (variant_row){chrom,
                         contig->position[site],
                         strcmp(id, ".") == 0 ? NULL : spoor_table_intern(table, id),
                         contig->flags[site] & SPOOR_SITE_INDEL ? "indel" : "snp",
                         spell_allele(table, contig, site, true),
                         frequency_in(contig, 0, site),
                         frequency_in(contig, 1, site),
                         chance != NULL ? chance->probability : 0,
                         chance != NULL ? chance->rank : SPOOR_NA_INTEGER,
                         chance != NULL && chance->is_credible ? "yes" : "no",
                         chance ? spell_allele(table, contig, site, chance->is_derived) : NULL};
    if (self->settings->genes.content != NULL) {
        const spoor_gene *gene =
            spoor_genes_locate(self->settings->genes.content, chrom, row->pos, &row->feature);
        row->gene = gene != NULL ? spoor_table_intern(table, gene->name) : NULL;
    }
    return true;
}

static void tell(const job *self, const spoor_contig *contig, const spoor_fine_map *map,
                 const summary_row *row)
{
    spoor_text text = {0};
    spoor_text_printf(&text, "%s:%" PRId64 "-%" PRId64 ": ", row->chrom, row->start, row->end);
    if (map->best != NULL) {
        const char *id = spoor_site_id(contig, map->best->site);
        const bool is_named = strcmp(id, ".") != 0;
        spoor_text_printf(&text,
                          "the likeliest variant is %s%sat %" PRId64 " (%.2f), of %" PRId64
                          " in the credible set; ",
                          is_named ? id : "", is_named ? " " : "", row->best_snp,
                          map->best->probability, row->credible_variants);
    }
    spoor_text_printf(&text,
                      "the cause is %smissing from the file with probability %.2f, and lies in "
                      "%" PRId64 "-%" PRId64 "; s is %.2g (%.2g to %.2g), and the age %.0f "
                      "generations (%.0f to %.0f)",
                      map->fixed > 0.5 ? "likely fixed, is " : "", map->missing, map->peak_low,
                      map->peak_high, map->s.median, map->s.low, map->s.high, map->age.median,
                      map->age.low, map->age.high);
    spoor_table_note(self->variants, "%s", spoor_text_string(&text));
    spoor_text_free(&text);
}

static bool add_rows(const job *self, const spoor_contig *contig,
                     const spoor_finemap_request *request, const spoor_fine_map *map)
{
    const char *chrom = spoor_table_intern(self->variants, contig->name);
    const double assumed = spoor_rates_assumed_mutation(&request->rates, contig);
    summary_row *row = SPOOR_ADD_ROW(summary_row, self->summary);
    if (row == NULL || chrom == NULL) {
        return false;
    }
    *row = (summary_row){chrom,
                         map->start,
                         map->end,
                         map->peak,
                         map->peak_low,
                         map->peak_high,
                         map->best != NULL ? contig->position[map->best->site] : SPOOR_NA_INTEGER,
                         0,
                         map->missing,
                         map->fixed,
                         map->s,
                         map->age,
                         assumed > 0 ? assumed : NAN};
    bool added = true;
    const spoor_variant_chance *next = map->variants, *end = next + map->num_variants;
    for (size_t site = spoor_lower_bound(contig->position, contig->num_sites, request->start);
         added && site < contig->num_sites && contig->position[site] <= request->end; site++) {
        const spoor_variant_chance *chance = next < end && next->site == site ? next++ : NULL;
        row->credible_variants += chance != NULL && chance->is_credible;
        if (chance != NULL || spoor_segregates(contig->panels[0].counts[site])) {
            added = add_variant(self, contig, chrom, site, chance);
        }
    }
    if (self->summary->num_rows <= MOST_TOLD) {
        tell(self, contig, map, row);
    } else if (self->settings->summary_path == NULL) {
        spoor_table_note(self->variants, "for the other regions, see --summary");
    }
    if (spoor_strength_is_beyond_model(map)) {
        spoor_table_note(self->variants,
                         "warning: an s near 1 or above cannot be believed; the rates are too "
                         "high, or the sweep too quick for the model");
    }
    const spoor_assumption caveat = spoor_rates_say_assumed(&request->rates, contig);
    if (caveat.text[0] != '\0') {
        spoor_table_note(self->variants, "%s", caveat.text);
    }
    return added;
}

static int map_region(job *self, const spoor_contig *contig, int64_t start, int64_t end,
                      spoor_error *error)
{
    const finemap_settings *settings = self->settings;
    const spoor_finemap_request request = {
        start,
        end,
        spoor_rates_of(contig, settings->mutation_rate, !isnan(settings->input.recombination_rate)),
        settings->credible,
        settings->level,
        &self->phased};
    spoor_fine_map map;
    int status = spoor_finemap(contig, &request, &map, error);
    if (status == SPOOR_OK && !add_rows(self, contig, &request, &map)) {
        status = spoor_no_memory(error);
    }
    if (status == SPOOR_ERR_UNSUITED) {
        self->refusal = self->num_refused++ == 0 ? *error : self->refusal;
        status = SPOOR_OK;
    }
    spoor_arena_free(&map.arena);
    return status;
}

static int map_contigs(job *self, spoor_reader *reader, spoor_error *error)
{
    const spoor_input_settings *input = spoor_reader_settings(reader);
    if (spoor_reader_num_panels(reader) > 1 + (input->versus.count > 0) ||
        input->versus.count > 1 || (input->versus.count > 0 && input->pop.count == 0)) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "choose the swept population with --pop, and at most one other with --vs");
    }
    int status = input->regions.count > 0 && !self->settings->region_only
                     ? spoor_reader_widen(reader, false, error)
                     : SPOOR_OK;
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        status = spoor_reader_next(reader, SPOOR_HAPLOTYPES | SPOOR_LABELS, &contig, &found, error);
        const spoor_mask whole = {&(spoor_interval){contig.start, contig.end}, 1};
        const spoor_mask *regions = contig.focus != NULL ? contig.focus : &whole;
        for (size_t index = 0; status == SPOOR_OK && found && index < regions->count; index++) {
            status = map_region(self, &contig, regions->intervals[index].start,
                                regions->intervals[index].end, error);
        }
        spoor_contig_free(&contig);
    }
    return status;
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    job self = {opaque, table, spoor_table_create(summary_columns)};
    spoor_input_settings input = self.settings->input;
    input.keep_indels = true;
    spoor_reader *reader = NULL;
    int status = self.summary == NULL     ? spoor_no_memory(error)
                 : input.paths.count == 0 ? spoor_fail(error, SPOOR_ERR_USAGE, "no input was given")
                                          : spoor_reader_open(&input, given->log, &reader, error);
    status = status ? status : map_contigs(&self, reader, error);
    status = status ? status : spoor_log_account(given->log, reader, error);
    spoor_phase_account_tell(&self.phased, given->log);
    if (status == SPOOR_OK && self.num_refused > 0 && self.summary->num_rows == 0) {
        *error = self.refusal;
        status = error->status;
    } else if (self.num_refused > 0) {
        spoor_table_note(table, "%zu of the regions have no answer; of the first: %s",
                         self.num_refused, self.refusal.message);
    }
    if (status == SPOOR_OK && self.settings->summary_path != NULL) {
        status = table->lost_text
                     ? spoor_no_memory(error)
                     : spoor_table_write(self.summary, self.settings->summary_path, error);
    }
    spoor_reader_close(reader);
    spoor_table_free(self.summary);
    return status;
}

const spoor_command spoor_finemap_command = {
    .name = "finemap",
    .summary = "Which variant of a swept region was favoured, how strongly and since when",
    .usage = "INPUT... -r REGION [options]",
    .description =
        "Gives each SNP and indel of a region its probability of being the favoured one, from the "
        "haplotypes that its carriers share, and marks a credible set. The probabilities add up to "
        "1 less the chance that the cause is not in the file, as when it is fixed.\n\n"
        "It also gives an interval for the sweep's position, and s and the age with intervals. "
        "Each "
        "region, or without --region each contig, is taken to hold one sweep: find those with "
        "scan. Phase, ancestral alleles, a map, and a population without the sweep (--vs) all "
        "help, and none is needed.",
    .example = "spoor finemap chr2.vcf.gz -r chr2:136Mb-137Mb --map chr2.map --genes genes.gff3\n"
               "spoor finemap all.bcf --pops samples.tsv --pop CEU --vs YRI -r sweeps.bed \\\n"
               "    -o variants.tsv --summary sweeps.tsv",
    .options = options,
    .settings_size = sizeof(finemap_settings),
    .columns = columns,
    .fill = fill,
};
