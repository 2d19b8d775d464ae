/* `enrich`: whether regions favour some sets of genes. */
#include "infer/enrich/enrich.h"

#include <sys/stat.h>
#include <unistd.h>

#include "commands/command.h"
#include "io/bed_file.h"
#include "io/scan_directory.h"
#include "io/table_file.h"
#include "model/naming.h"

extern const spoor_format spoor_b_values_format;

typedef struct {
    spoor_file genes, sets;
    spoor_region_choice choice;
    spoor_strings map_paths;
    int map_unit;
    const char *b_path, *mask_path;
    spoor_enrichment_settings test;
} enrich_settings;

#define FIELD(name) offsetof(enrich_settings, name)

static const spoor_option options[] = {
    {"genes", SPOOR_OPTION_FILE, FIELD(genes), "FILE", NULL, "Annotation (GFF3 or GTF)",
     .format = "genes"},
    {"sets", SPOOR_OPTION_FILE, FIELD(sets), "FILE", NULL,
     "Sets of genes (GMT), or features whose names are their sets' (BED)", .format = "gene_sets"},
    {"top", SPOOR_OPTION_INTEGER, FIELD(choice.top), "N", NULL,
     "Test a scan's best N regions (default: the significant ones or, if under 10, the best 30)",
     .low = 1, .high = 1e9},
    {"pop", SPOOR_OPTION_TEXT, FIELD(choice.population), "NAME", NULL,
     "Test only the regions of this population"},
    {"map", SPOOR_OPTION_LIST, FIELD(map_paths), "FILE", NULL,
     "Genetic map (default: the scan's); repeat the option for each chromosome's file"},
    {"map-unit", SPOOR_OPTION_CHOICE, FIELD(map_unit), "UNIT", "cm",
     "Unit of the map's genetic positions", .choices = spoor_map_units},
    {"b-map", SPOOR_OPTION_TEXT, FIELD(b_path), "FILE", NULL,
     "B values, as `bmap` writes them (default: the scan's)"},
    {"mask", SPOOR_OPTION_TEXT, FIELD(mask_path), "FILE", NULL,
     "BED of the bases where regions were sought (default: the scan's windows, or else the "
     "contigs that have a region)"},
    {"test", SPOOR_OPTION_GROUP, FIELD(test), .group = spoor_enrichment_options},
    {0},
};

static int check_contigs(const spoor_names *theirs, const char *path, const spoor_surveyed *survey,
                         spoor_error *error)
{
    const spoor_names *own = &survey->regions.contigs;
    bool shared = theirs->count == 0 || own->count == 0 || spoor_names_find(theirs, "") >= 0;
    for (size_t contig = 0; contig < own->count; contig++) {
        shared |= spoor_contig_find(theirs, own->items[contig]) >= 0;
    }
    return shared ? SPOOR_OK
                  : spoor_fail_unshared_contigs(path, theirs->items[0], own->items[0], error);
}

static int read_genome(const enrich_settings *settings, spoor_surveyed *survey, spoor_error *error)
{
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < settings->map_paths.count; index++) {
        status = spoor_map_set_read(&survey->maps, settings->map_paths.items[index],
                                    settings->map_unit, error);
    }
    if (status == SPOOR_OK && settings->b_path != NULL) {
        status = spoor_b_values_format.fill(settings->b_path, &survey->b_map, error);
    }
    return status || settings->mask_path == NULL
               ? status
               : spoor_bed_read(settings->mask_path, &survey->callable, error);
}

/* A scan's own regions.tsv stands for its directory. */
static int read_scan(const enrich_settings *settings, const char *path, spoor_surveyed *survey,
                     spoor_table *notes, spoor_error *error)
{
    struct stat file;
    const bool is_directory = stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    const int length = is_directory ? (int) strlen(path) : (int) (basename(path) - path);
    spoor_text directory = {0}, record = {0};
    spoor_text_printf(&directory, "%.*s", length > 0 ? length : 1, length > 0 ? path : ".");
    spoor_text_printf(&record, "%s/run.json", spoor_text_string(&directory));
    spoor_findings findings = {0};
    spoor_table *table = NULL;
    int status = directory.failed || record.failed ? spoor_no_memory(error) : SPOOR_OK;
    const bool is_scan = is_directory || (status == SPOOR_OK && access(record.data, F_OK) == 0 &&
                                          strcmp(path + length, "regions.tsv") == 0);
    if (status == SPOOR_OK && is_scan) {
        status = spoor_scan_directory_read(directory.data, &findings, error);
        status = status ? status : spoor_surveyed_take_genome(survey, &findings, error);
    }
    if (status == SPOOR_OK && !is_scan) {
        status =
            spoor_table_read(path, spoor_found_layouts[SPOOR_FOUND_REGIONS].columns, &table, error);
    }
    if (status == SPOOR_OK &&
        spoor_surveyed_take_regions(survey, table ? table : findings.tables[SPOOR_FOUND_REGIONS],
                                    settings->choice, notes, error)) {
        status = spoor_fail_within(error, "%s", path);
    }
    spoor_table_free(table);
    spoor_findings_free(&findings);
    spoor_text_free(&directory);
    spoor_text_free(&record);
    return status;
}

static int fill(const void *opaque, const spoor_job *given, spoor_table *table, spoor_error *error)
{
    const enrich_settings *settings = opaque;
    const spoor_gene_sets *sets = settings->sets.content;
    if (given->operands.count != 1 || sets == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "give one scan's directory, regions.tsv or a BED file, and --sets");
    }
    const char *path = given->operands.items[0];
    const bool is_bed = spoor_is_bed_path(path);
    if (is_bed && (settings->choice.top > 0 || settings->choice.population != NULL)) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--top and --pop choose among a scan's regions, and %s is BED", path);
    }
    const spoor_genes *genes = settings->genes.content;
    const spoor_genes *extent = genes != NULL ? genes : &sets->features;
    spoor_surveyed survey = {0};
    const bool failed =
        read_genome(settings, &survey, error) ||
        (is_bed ? spoor_bed_read(path, &survey.regions, error)
                : read_scan(settings, path, &survey, table, error)) ||
        check_contigs(&extent->contigs, genes ? settings->genes.path : sets->path, &survey,
                      error) ||
        check_contigs(&survey.maps.contigs, "the map", &survey, error) ||
        check_contigs(&survey.b_map.contigs, "the B map", &survey, error) ||
        check_contigs(&survey.callable.contigs, "the mask", &survey, error) ||
        (survey.callable.contigs.count == 0 &&
         spoor_surveyed_assume_genome(&survey, extent, error)) ||
        spoor_test_enrichment(&settings->test, &survey, sets, genes, given->seed, table, error);
    spoor_surveyed_free(&survey);
    return failed ? error->status : SPOOR_OK;
}

const spoor_command spoor_enrich_command = {
    .name = "enrich",
    .summary = "Whether a scan's regions favour some sets of genes",
    .usage = "DIR | regions.tsv | REGIONS.bed --genes FILE --sets FILE [options]",
    .description =
        "Counts the regions that touch each set, and sets that against the same regions moved, "
        "whole, to places of like recombination rate, B value and gene density. So long genes, "
        "clusters of related genes and cold spots do not pass for selection.\n\n"
        "Regions that are placed at random go through the same test, as a negative control: "
        "their best sets show what chance alone gives.",
    .example = "spoor enrich results --genes genes.gff3 --sets pathways.gmt\n"
               "spoor enrich peaks.bed --genes genes.gtf --sets go.gmt --map genome.map --mask "
               "callable.bed",
    .options = options,
    .settings_size = sizeof(enrich_settings),
    .columns = spoor_set_columns,
    .fill = fill,
};
