#include "support/parsers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include <htslib/bgzf.h>
#include <htslib/tbx.h>
#include <libdeflate.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "commands/job.h"
#include "infer/classifier/window_classifier.h"
#include "ingest/reader.h"
#include "io/bed_file.h"
#include "io/format.h"
#include "io/scan_directory.h"
#include "model/effects.h"
#include "report/page.h"
#include "sim/dialect/dialect.h"
#include "store/journal.h"
#include "store/step_file.h"

extern const spoor_format spoor_environment_format, spoor_model_format;

static int parse_format(const test_parser *parser, spoor_error *error)
{
    void *content = NULL;
    const int status = spoor_format_read(parser->detail, parser->files[0], &content, error);
    if (status == SPOOR_OK) {
        spoor_format_release(parser->detail, content);
    }
    return status;
}

static int parse_input(const test_parser *parser, spoor_error *error)
{
    spoor_arena arena = {0};
    spoor_input_settings settings = {0};
    const spoor_option_set set = {spoor_input_options, &settings};
    spoor_options_reset(set);
    spoor_strings_add(&settings.paths, parser->files[0], &arena);
    settings.takes_reads = true;
    settings.keep_indels = parser->keeps_indels;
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

/* The calls come last in such a sample, since they may hold the byte that parts its files. */
static int parse_fileset(const test_parser *parser, spoor_error *error)
{
    test_parser calls = *parser;
    calls.files[0] = parser->files[2];
    return parse_input(&calls, error);
}

static void compress_file(const char *from, const char *to)
{
    enum {
        BLOCK = 300
    };
    remove(to);
    FILE *in = fopen(from, "r");
    BGZF *out = bgzf_open(to, "w0");
    char bytes[BLOCK];
    for (size_t size = 0; (size = fread(bytes, 1, BLOCK, in)) > 0;) {
        if (bgzf_write(out, bytes, size) < 0 || bgzf_flush(out) != 0) {
            abort();
        }
    }
    fclose(in);
    bgzf_close(out);
}

/* A VCF in many small blocks, under the sound index of another. htslib parses the index itself. */
static int parse_indexed(const test_parser *parser, spoor_error *error)
{
    test_parser packed = *parser;
    packed.files[0] = "indexed.vcf.gz";
    if (utimes("indexed.vcf.gz.tbi", NULL) != 0) {
        compress_file(TEST_FIXED_INPUT, packed.files[0]);
        if (tbx_index_build(packed.files[0], 0, &tbx_conf_vcf) != 0) {
            abort();
        }
    }
    compress_file(parser->files[0], packed.files[0]);
    utimes("indexed.vcf.gz.tbi", NULL);
    return parse_input(&packed, error);
}

static int invoke(spoor_strings words, spoor_error *error)
{
    spoor_job job;
    int status = spoor_job_parse(&job, words, error);
    spoor_parallel_set_width(1);
    job.prints = true;
    status = status ? status : spoor_job_execute(&job, error);
    spoor_job_close(&job);
    return status;
}

/* Commands parted by semicolons, so that what was parsed is also used. All run, and the last
 * failure is returned. */
static int run_commands(const test_parser *parser, spoor_error *error)
{
    spoor_arena arena = {0};
    int status = SPOOR_OK;
    for (char *rest = spoor_arena_copy_text(&arena, parser->detail); rest != NULL;) {
        spoor_text line = {0};
        const char *command = strsep(&rest, ";");
        spoor_text_printf(&line, "spoor %s -q -t 1 %s", command,
                          strstr(command, " -o ") == NULL ? "-o /dev/null" : "");
        spoor_strings words = {0};
        for (const char *word = strtok(line.data, " "); word != NULL; word = strtok(NULL, " ")) {
            spoor_strings_add(&words, word, &arena);
        }
        spoor_error own = {0};
        const int outcome = invoke(words, &own);
        if (outcome != SPOOR_OK) {
            status = outcome;
            *error = own;
        }
        spoor_text_free(&line);
    }
    spoor_arena_free(&arena);
    return status;
}

/* Mend the checksums, which would keep every change from the rest of the parser. */
static void reseal_shard(const char *path)
{
    struct {
        uint64_t step[2], size, stored_size;
        uint32_t body_checksum, head_checksum;
    } head;
    static char bytes[1 << 16];
    FILE *file = fopen(path, "r+");
    const size_t size = fread(bytes, 1, sizeof(bytes), file);
    const char *line_end = memchr(bytes, '\n', size);
    size_t at = line_end == NULL ? size : (size_t) (line_end + 1 - bytes);
    for (; at + sizeof(head) <= size; at += sizeof(head) + head.stored_size) {
        memcpy(&head, bytes + at, sizeof(head));
        head.stored_size = SPOOR_MIN(head.stored_size, size - at - sizeof(head));
        head.body_checksum = libdeflate_crc32(0, bytes + at + sizeof(head), head.stored_size);
        head.head_checksum = libdeflate_crc32(0, &head, sizeof(head) - sizeof(uint32_t));
        memcpy(bytes + at, &head, sizeof(head));
    }
    if (fseek(file, 0, SEEK_SET) != 0 || fwrite(bytes, 1, size, file) != size || fclose(file)) {
        abort();
    }
}

static int parse_shard(const test_parser *parser, spoor_error *error)
{
    reseal_shard(parser->files[0]);
    spoor_arena arena = {0};
    spoor_step_places places = {0};
    spoor_step_file file;
    int status = spoor_step_file_survey(parser->files[0], &arena, &places, &file, error);
    for (size_t index = 0; status == SPOOR_OK && index < places.count; index++) {
        spoor_text bytes = {0};
        status = spoor_step_file_read(&places.items[index], &bytes, error);
        spoor_text_free(&bytes);
    }
    if (status == SPOOR_OK) {
        spoor_journal journal;
        status =
            spoor_journal_join(&journal, (spoor_strings){(const char **) parser->files, 1}, error);
        status = spoor_journal_close(&journal, status, error);
    }
    free(places.items);
    spoor_arena_free(&arena);
    return status;
}

/* The sample lacks its checksum, which would keep every change from the rest of the parser. */
static int parse_model(const test_parser *parser, spoor_error *error)
{
    FILE *file = fopen(parser->files[0], "a+");
    uint32_t checksum = 0;
    uint8_t bytes[4096];
    for (size_t size = 0; (size = fread(bytes, 1, sizeof(bytes), file)) > 0;) {
        checksum = libdeflate_crc32(checksum, bytes, size);
    }
    fprintf(file, "end %08x\n", checksum);
    fclose(file);
    if (parser->detail != NULL) {
        return run_commands(parser, error);
    }
    void *archive = NULL;
    int status = spoor_format_read(&spoor_model_format, parser->files[0], &archive, error);
    if (status == SPOOR_OK) {
        spoor_window_classifier detector;
        status = spoor_window_classifier_open(&detector, archive, error);
        spoor_window_classifier_free(&detector);
        spoor_format_release(&spoor_model_format, archive);
    }
    return status;
}

/* This sample also lacks its weights, which would draw nearly every change. */
static int parse_network(const test_parser *parser, spoor_error *error)
{
    static const float weights[39196];
    FILE *file = fopen(parser->files[0], "a");
    fprintf(file, "network.weights float32 %zu\n", SPOOR_COUNT(weights));
    fwrite(weights, sizeof(weights), 1, file);
    fputc('\n', file);
    fclose(file);
    return parse_model(parser, error);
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

/* A command's name and its options, which are not acted on. */
static int parse_options(const test_parser *parser, spoor_error *error)
{
    spoor_arena arena = {0};
    const spoor_strings words = read_words(parser, &arena);
    spoor_strings line = {0};
    for (size_t index = 0; index <= words.count; index++) {
        spoor_strings_add(&line, index == 0 ? "spoor" : words.items[index - 1], &arena);
    }
    spoor_job job = {0};
    const int status = line.count < 2 ? spoor_fail(error, SPOOR_ERR_USAGE, "no command")
                                      : spoor_job_parse(&job, line, error);
    spoor_job_close(&job);
    spoor_arena_free(&arena);
    return status;
}

static const unsigned counts_only = 0;

#define RUNS(commands) run_commands, .detail = commands
#define FIXED TEST_FIXED_INPUT
#define NEAR " -r 1:1-20000"
#define CLUES "clues --frequency 0.5 --cutoff 20 --frequency-bins 20 "
#define WITH_B                                                                                   \
    "clr a.sf --grid 2 --ne 1e4 --ancestral-ne 1e4 --divergence-time 1e5 --sites substitutions " \
    "--b-values "

static const test_parser parsers[] = {
    {"vcf", {"a.vcf"}, parse_input},
    {"vcf_counts", {"a.vcf"}, parse_input, {{"ancestral", "sample:c"}}, &counts_only},
    {"vcf_indels", {"a.vcf"}, parse_input, .keeps_indels = true},
    {"bcf", {"a.bcf"}, parse_input},
    {"phase", {"a.vcf"}, RUNS("phase a.vcf -o b.bcf;phase b.bcf -o c.vcf")},
    {"phase_bcf", {"a.bcf"}, RUNS("phase a.bcf -o b.vcf;phase a.bcf -o c.bcf")},
    {"gzip", {"a.vcf.gz"}, parse_input, {{"haploid"}}},
    {"indexed", {"a.vcf"}, parse_indexed, {{"region", "1:200-700,1:17000-19000"}}},
    {"ms", {"a.ms"}, parse_input},
    {"trees", {"a.trees"}, parse_input},
    {"fasta", {"a.fa"}, parse_input},
    {"haps", {"c.haps", "c.sample"}, parse_input},
    {"impute", {"b.hap", "b.legend"}, parse_input},
    {"selscan", {"a.hap", "a.map"}, parse_input, {{"map", "a.map"}}},
    {"bed", {"d.bim", "d.fam", "d.bed"}, parse_fileset},
    {"pgen", {"e.pvar", "e.psam", "e.pgen"}, parse_fileset},
    {"pgen_counts",
     {"e.pvar", "e.psam", "e.pgen"},
     parse_fileset,
     {{"region", "1:1-30,1:150-"}},
     &counts_only},
    {"ped", {"f.ped", "f.map"}, parse_input},
    {"geno", {"g.snp", "g.ind", "g.geno"}, parse_fileset, {{"pop", "A"}}, &counts_only},
    {"site_table", {"a.txt"}, parse_input},
    {"pops", {"a.vcf", "a.tsv"}, parse_input, {{"pops", "a.tsv"}}},
    {"map", {"a.vcf", "a.map"}, parse_input, {{"map", "a.map"}}},
    {"mask", {"a.vcf", "a.bed"}, parse_input, {{"mask", "a.bed"}}},
    {"regions", {"a.vcf", "a.bed"}, parse_input, {{"region", "a.bed"}}},
    {"ancestor", {"a.vcf", "a.fa"}, parse_input, {{"ancestral", "a.fa"}}},
    {"indexed_ancestor", {"a.vcf", "b.fa", "b.fa.fai"}, parse_input, {{"ancestral", "b.fa"}}},
    {"beagle", {"a.beagle"}, RUNS("sfs a.beagle; stats a.beagle" NEAR)},
    {"vcf_likelihoods", {"a.vcf"}, RUNS("stats a.vcf --data likelihoods" NEAR)},
    {"vcf_pools", {"a.vcf"}, RUNS("stats a.vcf --pool-size 10" NEAR "; pca a.vcf --pool-size 10")},
    {"bcf_likelihoods", {"a.bcf"}, parse_input, {{"data", "likelihoods"}}},
    {"bcf_pools", {"a.bcf"}, parse_input, {{"pool-size", "10"}}},
    {"sync", {"a.sync"}, RUNS("sfs a.sync --pool-size 10; stats a.sync --pool-size 10" NEAR)},
    {"pool_sizes", {"a.sync", "a.tsv"}, parse_input, {{"pool-size", "a.tsv"}}},
    {"joined", {"a.vcf", "b.vcf"}, RUNS("stats a.vcf b.vcf" NEAR)},
    {"sites",
     {"a.vcf"},
     RUNS("stats a.vcf --window 2kb" NEAR "; sfs a.vcf; clr a.vcf --grid 2" NEAR
          "; omega a.vcf --grid 2" NEAR "; mu a.vcf --window-snps 6" NEAR
          "; ihs a.vcf --trunc-ok" NEAR "; nsl a.vcf" NEAR)},
    {"genealogy", {"a.trees"}, RUNS("arg stats a.trees; arg newick a.trees --site 10")},
    {"map_uses",
     {"a.map"},
     RUNS("ihs " FIXED " --map a.map --trunc-ok; clr " FIXED " --map a.map --grid 2;"
          "sim -n 2 --ne 1 --length 1kb --map a.map --table /dev/null -o a.vcf")},
    {"demes", {"a.yaml"}, RUNS("clr " FIXED " --demes a.yaml --grid 2")},
    {"demes_sim",
     {"a.yaml"},
     RUNS("sim --demes a.yaml -n A:2 --length 9 --sites 1 --recombination-rate 0 --save-demes "
          "b.yaml --table /dev/null -o a.ms")},
    {"genes", {"a.gff"}, RUNS("bmap --genes a.gff --dfe fixed:-0.01 --length 9kb --grid 2")},
    {"coding",
     {"a.gff", "a.fa"},
     RUNS("mk " FIXED " --genes a.gff --reference a.fa --outgroup sample:pop0_6")},
    {"lengths", {"a.bed", "a.fai"}, RUNS("bmap a.bed --lengths a.fai --dfe fixed:-0.01 --grid 2")},
    {"positions", {"a.txt"}, RUNS("clr " FIXED " --at a.txt; omega " FIXED " --at a.txt")},
    {"spectrum", {"a.txt"}, RUNS("clr " FIXED " --spectrum a.txt --grid 2")},
    {"configuration",
     {"a.txt"},
     RUNS("ballermix " FIXED " --spectrum a.txt --grid 2 --x 0.5 --a 1")},
    {"b_values", {"a.txt", "a.sf"}, RUNS(WITH_B "a.txt")},
    {"b_runs", {"a.bkgd", "a.sf"}, RUNS(WITH_B "a.bkgd")},
    {"trajectory",
     {"a.txt"},
     RUNS("sim -n 2 --ne 50 --length 1kb --trajectory a.txt --table /dev/null -o a.ms")},
    {"singletons", {"a.txt"}, RUNS("sds " FIXED " --trunc-ok --singletons a.txt")},
    {"observability", {"a.txt"}, RUNS("sds " FIXED " --trunc-ok --observability a.txt")},
    {"boundaries", {"a.txt"}, RUNS("sds " FIXED " --trunc-ok --boundaries a.txt")},
    {"shapes", {"a.txt"}, RUNS("sds " FIXED " --trunc-ok --gamma-shapes a.txt")},
    {"ages", {"a.txt"}, RUNS("arg infer " FIXED " --ne 1e4 --sample-ages a.txt -o a.trees")},
    {"dates",
     {"a.txt"},
     RUNS("series " FIXED " --dates a.txt --generation-time 0.25 --ne 500 --trajectory b.txt")},
    {"pooled_dates",
     {"a.txt", "a.sync"},
     RUNS("series a.sync --dates a.txt --pool-size 50 --ne 100")},
    {"codons", {"a.txt"}, RUNS("dnds a.txt; mk a.txt --outgroup b")},
    {"loci", {"a.txt"}, RUNS("mk a.txt --g-test")},
    {"frequencies", {"a.txt"}, RUNS("mk a.txt --dn 90 --ds 200")},
    {"hka", {"a.txt"}, RUNS("hka a.txt")},
    {"species_tree",
     {"a.nwk", "a.fa"},
     RUNS("accelerate a.fa --tree a.nwk --neutral a.fa --branch a --save-model b.mod")},
    {"neutral_model",
     {"a.mod", "a.fa"},
     RUNS("accelerate a.fa --neutral a.mod --branch a,b --base-scores a.wig")},
    {"maf",
     {"a.maf", "a.bed", "a.mod"},
     RUNS("accelerate a.maf --neutral a.mod --elements a.bed --branch a --base-scores a.wig")},
    {"gene_sets",
     {"a.gmt", "a.gff", "a.bed"},
     RUNS("enrich a.bed --genes a.gff --sets a.gmt --draws 99")},
    {"feature_sets", {"a.bed", "a.tsv"}, RUNS("enrich a.tsv --sets a.bed --draws 99")},
    {"table", {"a.txt"}, RUNS("plot a.txt -o a.svg")},
    {"features",
     {"a.txt"},
     RUNS("train --feature-table a.txt --classifier logistic --folds 2 -o a.model")},
    {"abc_tables",
     {"a.txt", "b.txt"},
     RUNS("abc --reference a.txt --observed b.txt --parameters s,soft --summaries raw --checks 4")},
    {"times", {"a.txt"}, RUNS(CLUES "--ne 100 --times a.txt")},
    {"ancient", {"a.txt"}, RUNS(CLUES "--ne 100 --ancient a.txt")},
    {"coal", {"a.coal", "a.txt"}, RUNS(CLUES "--coal a.coal --times a.txt")},
    {"gwas",
     {"a.txt"},
     RUNS("polygenic " FIXED " --effects a.txt --ne 1e4 --draws 0 --permutations 99 --same-strand "
          "--max-r2 1 --snps b.txt")},
    {"record", {"run.json"}, RUNS("scan --repeat run.json -o scan")},
    {"options", {"a.txt"}, parse_options},
    {"environment", {"a.txt"}, parse_format, .detail = &spoor_environment_format},
    {"model", {"a.model"}, parse_model},
    {"classifier", {"a.model"}, parse_model, .detail = "predict " FIXED " --model a.model"},
    {"sia", {"a.model"}, parse_network, .detail = "sia " FIXED " --model a.model --site 301"},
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
