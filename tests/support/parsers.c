#include "support/parsers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <zlib.h>

#include "io/ages_file.h"
#include "io/alignment_file.h"
#include "io/bed_file.h"
#include "io/count_table.h"
#include "io/format.h"
#include "io/reader.h"
#include "io/scan_directory.h"
#include "io/step_file.h"
#include "io/table_file.h"
#include "model/effects.h"
#include "pipeline/learn/detector.h"
#include "report/page.h"
#include "sim/dialect/dialect.h"

extern const spoor_format spoor_positions_format, spoor_demes_format, spoor_spectrum_format,
    spoor_b_values_format, spoor_genes_format, spoor_sds_singletons_format,
    spoor_sds_observability_format, spoor_sds_boundaries_format, spoor_sds_shapes_format,
    spoor_trajectory_format, spoor_model_format;

static int parse_input(const test_parser *parser, spoor_error *error)
{
    spoor_arena arena = {0};
    spoor_input_settings settings = {0};
    const spoor_option_set set = {spoor_input_options, &settings};
    spoor_options_reset(set);
    spoor_strings_add(&settings.paths, parser->files[0], &arena);
    int status = SPOOR_OK;
    for (size_t index = 0; index < SPOOR_COUNT(parser->options); index++) {
        const char *const *option = parser->options[index];
        if (status == SPOOR_OK && option[0] != NULL) {
            status = spoor_options_assign(&set, 1, option[0], option[1], &arena, error);
        }
    }
    const unsigned holds = parser->detail != NULL ? *(const unsigned *) parser->detail
                                                  : SPOOR_HAPLOTYPES | SPOOR_LABELS;
    spoor_reader *reader = NULL;
    status = status ? status : spoor_reader_open(&settings, NULL, &reader, error);
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        status = spoor_reader_next(reader, holds, &contig, &found, error);
        spoor_contig_free(&contig);
    }
    spoor_reader_close(reader);
    spoor_arena_free(&arena);
    return status;
}

static int parse_format(const test_parser *parser, spoor_error *error)
{
    const spoor_format *format = parser->detail;
    void *content = NULL;
    const int status = format->read(parser->files[0], &content, error);
    if (content != NULL) {
        format->release(content);
    }
    return status;
}

static int parse_ages(const test_parser *parser, spoor_error *error)
{
    spoor_ages ages = {0};
    const int status = spoor_ages_read(parser->files[0], &ages, error);
    spoor_ages_free(&ages);
    return status;
}

static int parse_alignments(const test_parser *parser, spoor_error *error)
{
    spoor_alignment_file file = {0};
    int status = spoor_alignment_file_open(&file, parser->files[0], error);
    for (bool found = true; status == SPOOR_OK && found;) {
        status = spoor_alignment_file_next(&file, &found, error);
    }
    spoor_alignment_file_close(&file);
    return status;
}

static int parse_loci(const test_parser *parser, spoor_error *error)
{
    static const char *const columns[] = {"dn", "ds", "pn", "ps", NULL};
    spoor_count_table table = {0};
    int status = spoor_count_table_open(&table, parser->files[0], columns, 2, error);
    while (status == SPOOR_OK && spoor_count_table_next(&table, error)) {
        status = spoor_count_table_check_whole(&table, 0, error);
    }
    status = status ? status : table.lines.status;
    spoor_lines_close(&table.lines);
    return status;
}

static int parse_table(const test_parser *parser, spoor_error *error)
{
    static const spoor_column known[] = {{"pos", SPOOR_INTEGER}, {"score", SPOOR_REAL}, {0}};
    spoor_table *table = NULL;
    const int status = spoor_table_read(parser->files[0], known, &table, error);
    spoor_table_free(table);
    return status;
}

static int parse_shard(const test_parser *parser, spoor_error *error)
{
    spoor_arena arena = {0};
    spoor_step_places places = {0};
    spoor_step_file file;
    int status = spoor_step_file_survey(parser->files[0], &arena, &places, &file, error);
    for (size_t index = 0; status == SPOOR_OK && index < places.count; index++) {
        spoor_text bytes = {0};
        status = spoor_step_file_read(&places.items[index], &bytes, error);
        spoor_text_free(&bytes);
    }
    free(places.items);
    spoor_arena_free(&arena);
    return status;
}

/* The sample lacks its checksum, which would keep every change from the rest of the parser. */
static int parse_model(const test_parser *parser, spoor_error *error)
{
    FILE *file = fopen(parser->files[0], "a+");
    uLong checksum = 0;
    Bytef bytes[4096];
    for (size_t size = 0; (size = fread(bytes, 1, sizeof(bytes), file)) > 0;) {
        checksum = crc32_z(checksum, bytes, size);
    }
    fprintf(file, "end %08lx\n", checksum);
    fclose(file);
    void *archive = NULL;
    int status = spoor_model_format.read(parser->files[0], &archive, error);
    if (status == SPOOR_OK) {
        spoor_detector detector;
        status = spoor_detector_open(&detector, archive, error);
        spoor_detector_free(&detector);
        spoor_model_format.release(archive);
    }
    return status;
}

/* A scan's results, as far as the report that is made of them. */
static int parse_results(const test_parser *parser, spoor_error *error)
{
    (void) parser;
    spoor_findings findings = {0};
    spoor_text page = {0};
    int status = spoor_scan_directory_read(".", &findings, error);
    status = status ? status : spoor_report_page(&findings, &page, error);
    spoor_text_free(&page);
    spoor_findings_free(&findings);
    return status;
}

/* A file's words, as if typed. None has a slash, so none names a file elsewhere. */
static spoor_strings read_words(const test_parser *parser, spoor_arena *arena)
{
    spoor_strings words = {0};
    FILE *file = fopen(parser->files[0], "r");
    char word[256];
    while (fscanf(file, " %255[^/ \n]", word) == 1) {
        spoor_strings_add(&words, word, arena);
    }
    fclose(file);
    return words;
}

static int parse_dialect(const test_parser *parser, spoor_error *error)
{
    spoor_dialect_reader *read =
        strcmp(parser->name, "ms_flags") == 0 ? spoor_dialect_read_ms : spoor_dialect_read_discoal;
    spoor_arena arena = {0};
    spoor_dialect dialect = {0};
    spoor_random random = spoor_random_stream(1, 0);
    int status = read(&dialect, read_words(parser, &arena), &random, error);
    status = status ? status : spoor_scenario_check(&dialect.scenario, error);
    spoor_dialect_free(&dialect);
    spoor_arena_free(&arena);
    return status;
}

/* A quantity, a prior, a class of effects and then regions. */
static int parse_values(const test_parser *parser, spoor_error *error)
{
    spoor_arena arena = {0};
    const spoor_strings words = read_words(parser, &arena);
    int64_t quantity = 0;
    spoor_prior prior;
    spoor_effects effects;
    spoor_mask_set regions = {0};
    int status = words.count > 3 && spoor_parse_quantity(words.items[0], &quantity)
                     ? spoor_prior_parse(words.items[1], "s", 0, 1, &prior, error)
                     : spoor_fail(error, SPOOR_ERR_USAGE, "too few values");
    if (status == SPOOR_OK) {
        const spoor_effects_settings settings = {{words.items + 2, 1}, NAN, NAN};
        const spoor_strings rest = {words.items + 3, words.count - 3};
        status = spoor_effects_parse(&settings, 1e-8, &effects, error);
        status = status ? status : spoor_regions_parse(&rest, NULL, &regions, error);
    }
    spoor_mask_set_free(&regions);
    spoor_arena_free(&arena);
    return status;
}

static const unsigned counts_only = 0;

static const test_parser parsers[] = {
    {"vcf", {"a.vcf"}, parse_input},
    {"vcf_counts", {"a.vcf"}, parse_input, {{"ancestral", "sample:c"}}, &counts_only},
    {"bcf", {"a.bcf"}, parse_input},
    {"gzip", {"a.vcf.gz"}, parse_input, {{"haploid"}}},
    {"ms", {"a.ms"}, parse_input},
    {"trees", {"a.trees"}, parse_input},
    {"fasta", {"a.fa"}, parse_input},
    {"haps", {"c.haps", "c.sample"}, parse_input},
    {"impute", {"b.hap", "b.legend"}, parse_input},
    {"selscan", {"a.hap", "a.map"}, parse_input, {{"map", "a.map"}}},
    {"site_table", {"a.txt"}, parse_input},
    {"pops", {"a.vcf", "a.tsv"}, parse_input, {{"pops", "a.tsv"}}},
    {"map", {"a.vcf", "a.map"}, parse_input, {{"map", "a.map"}}},
    {"mask", {"a.vcf", "a.bed"}, parse_input, {{"mask", "a.bed"}}},
    {"ancestor", {"a.vcf", "a.fa"}, parse_input, {{"ancestral", "a.fa"}}},
    {"indexed_ancestor", {"a.vcf", "b.fa", "b.fa.fai"}, parse_input, {{"ancestral", "b.fa"}}},
    {"demes", {"a.yaml"}, parse_format, .detail = &spoor_demes_format},
    {"genes", {"a.gff"}, parse_format, .detail = &spoor_genes_format},
    {"positions", {"a.txt"}, parse_format, .detail = &spoor_positions_format},
    {"spectrum", {"a.txt"}, parse_format, .detail = &spoor_spectrum_format},
    {"b_values", {"a.txt"}, parse_format, .detail = &spoor_b_values_format},
    {"b_runs", {"a.bkgd"}, parse_format, .detail = &spoor_b_values_format},
    {"trajectory", {"a.txt"}, parse_format, .detail = &spoor_trajectory_format},
    {"singletons", {"a.txt"}, parse_format, .detail = &spoor_sds_singletons_format},
    {"observability", {"a.txt"}, parse_format, .detail = &spoor_sds_observability_format},
    {"boundaries", {"a.txt"}, parse_format, .detail = &spoor_sds_boundaries_format},
    {"shapes", {"a.txt"}, parse_format, .detail = &spoor_sds_shapes_format},
    {"ages", {"a.txt"}, parse_ages},
    {"codons", {"a.txt"}, parse_alignments},
    {"loci", {"a.txt"}, parse_loci},
    {"table", {"a.txt"}, parse_table},
    {"model", {"a.model"}, parse_model},
    {"results", {"regions.tsv", "windows.tsv", "run.json"}, parse_results},
    {"shard", {"a.shard"}, parse_shard},
    {"ms_flags", {"a.txt"}, parse_dialect},
    {"discoal_flags", {"a.txt"}, parse_dialect},
    {"values", {"a.txt"}, parse_values},
};

const test_parser *test_parser_for(const char *sample_name)
{
    const size_t length = strcspn(sample_name, ".");
    for (size_t index = 0; index < SPOOR_COUNT(parsers); index++) {
        if (strlen(parsers[index].name) == length &&
            strncmp(parsers[index].name, sample_name, length) == 0) {
            return &parsers[index];
        }
    }
    return NULL;
}

int test_parse(const test_parser *parser, const char *bytes, size_t size, spoor_error *error)
{
    const size_t most = SPOOR_COUNT(parser->files);
    for (size_t index = 0; index < most && parser->files[index] != NULL; index++) {
        const bool is_last = index + 1 == most || parser->files[index + 1] == NULL;
        const char *parting = is_last ? NULL : memchr(bytes, '\f', size);
        const size_t length = parting != NULL ? (size_t) (parting - bytes) : size;
        remove(parser->files[index]); /* Emptying a file would wait for the disk. */
        FILE *file = fopen(parser->files[index], "w");
        if (file == NULL || fwrite(bytes, 1, length, file) != length || fclose(file) != 0) {
            abort();
        }
        bytes += length + (parting != NULL);
        size -= length + (parting != NULL);
    }
    return parser->parse(parser, error);
}
