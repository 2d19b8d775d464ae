#include "io/input/options.h"

#include "io/input/calls.h"
#include "io/map_file.h"

#define FIELD(name) offsetof(spoor_input_settings, name)

/* In the order of spoor_map_unit and of spoor_callable_rule. */
static const char *const callable_rules[] = {"auto", "records", "all", NULL};
static const char *const data_choices[] = {"auto", "calls", "likelihoods", NULL};

const spoor_option spoor_input_options[] = {
    {"region", SPOOR_OPTION_LIST, FIELD(regions), "REGION", NULL,
     "Read only CONTIG, CONTIG:START-END or the intervals of FILE.bed", .letter = 'r',
     .grouping = SPOOR_GROUPS_AFTER_COLON},
    {"pops", SPOOR_OPTION_LIST, FIELD(pops_paths), "FILE", NULL,
     "Table of sample and population, or one list of samples for each population"},
    {"pops-column", SPOOR_OPTION_TEXT, FIELD(pops_column), "NAME", NULL,
     "The column of that table to use, by name or number"},
    {"pop", SPOOR_OPTION_LIST, FIELD(pop), "NAME", NULL, "The focal population"},
    {"vs", SPOOR_OPTION_LIST, FIELD(versus), "NAME", NULL, "The population to contrast it with"},
    {"ancestral", SPOOR_OPTION_TEXT, FIELD(ancestral), "SOURCE", NULL,
     "aa, ref, none, FILE.fa or sample:NAME (default: the AA tag if declared, else none)"},
    {"confident-ancestral", SPOOR_OPTION_FLAG, FIELD(confident_ancestral), NULL, NULL,
     "Take ancestral bases in lower case as unknown"},
    {"map", SPOOR_OPTION_LIST, FIELD(map_paths), "FILE", NULL,
     "Genetic map, to be interpolated: PLINK, SHAPEIT, HapMap or SweepFinder2; repeat the option "
     "for each chromosome's file"},
    {"map-unit", SPOOR_OPTION_CHOICE, FIELD(map_unit), "UNIT", "cm",
     "Unit of the map's genetic positions", .choices = spoor_map_units},
    {"recombination-rate", SPOOR_OPTION_REAL, FIELD(recombination_rate), "RATE", NULL,
     "Per bp per generation, where there is no map (default 1e-8)", .low = 0, .high = 0.5},
    {"mask", SPOOR_OPTION_TEXT, FIELD(mask_path), "FILE", NULL,
     "The callable bases, as BED or a FASTA mask"},
    {"exclude", SPOOR_OPTION_TEXT, FIELD(exclude_path), "FILE", NULL,
     "Bases to leave out, as BED or a FASTA mask"},
    {"callable", SPOOR_OPTION_CHOICE, FIELD(callable), "RULE", "auto",
     "Which bases were looked at: judge from the input, those with records, or all",
     .choices = callable_rules},
    {"keep-filtered", SPOOR_OPTION_FLAG, FIELD(keep_filtered), NULL, NULL,
     "Use records whatever their FILTER, and calls whatever their FT"},
    {"keep-zero-depth", SPOOR_OPTION_FLAG, FIELD(keep_zero_depth), NULL, NULL,
     "Use calls that have no reads, as after imputation"},
    {"haploid", SPOOR_OPTION_FLAG, FIELD(haploid), NULL, NULL,
     "Take each sample as one haplotype; heterozygous calls become missing"},
    {"sex-linked", SPOOR_OPTION_LIST, FIELD(sex_linked), "CONTIG", NULL,
     "Contigs on which samples without heterozygotes are haploid, or none (default: by name, as X "
     "or MT)"},
    {"length", SPOOR_OPTION_INTEGER, FIELD(length), "BP", NULL,
     "Length of ms replicates, and of contigs that the input gives none", .low = 1, .high = 1e15},
    {"ploidy", SPOOR_OPTION_INTEGER, FIELD(ploidy), "N", NULL,
     "Haplotypes to an individual in ms output, tables and FASTA (default 2; 1 for FASTA). For a "
     "VCF, it says that samples are not pools",
     .low = 1, .high = SPOOR_MOST_PLOIDY},
    {"data", SPOOR_OPTION_CHOICE, FIELD(data), "KIND", "auto",
     "Use a VCF's calls, or its likelihoods (PL, GL or AD); auto takes those below a depth of 8",
     .choices = data_choices},
    {"pool-size", SPOOR_OPTION_LIST, FIELD(pool_sizes), "N|FILE", NULL,
     "The samples are pools of so many haplotypes: one number, one for each, or a table"},
    {"read-error", SPOOR_OPTION_REAL, FIELD(error_rate), "RATE", NULL,
     "The chance that a read shows a wrong base (default: from the data, or else 0.003)",
     .low = 1e-6, .high = 0.1},
    {0},
};

const spoor_arrays *spoor_arrays_find(const spoor_input_settings *settings, const char *path)
{
    const spoor_named_arrays *named = settings->arrays;
    while (named != NULL && strcmp(named->name, path) != 0) {
        named = named->next;
    }
    return named != NULL ? &named->arrays : NULL;
}
