/* The commands that say how strong selection was, and when. */
#include "cli/command.h"
#include "pipeline/strength/clues.h"

static int run_clues(void *opaque, const spoor_invocation *invocation, spoor_error *error)
{
    spoor_clues_settings *settings = opaque;
    settings->input.paths = invocation->operands;
    spoor_table *table = NULL;
    const int status =
        spoor_clues_run(settings, (uint64_t) invocation->seed, invocation->log, &table, error);
    return spoor_deliver_table(invocation, status, table, error);
}

const spoor_command spoor_clues_command = {
    .name = "clues",
    .summary = "The likelihood of selection on a SNP, and its frequency through time",
    .usage = "(INPUT... | --times FILE --frequency F) [options]",
    .description =
        "Estimates s from how fast the carriers of a derived allele coalesce, beside the others, "
        "and from ancient genotypes: the model of CLUES (Stern et al. 2019; Vaughn and Nielsen "
        "2024). Fitnesses are 1, 1+hs and 1+s, and sizes count diploids.\n\n"
        "The input is phased, polarised genotypes, whose trees are inferred; a .trees file, or "
        "several that are draws; or CLUES2's own files.",
    .example = "spoor clues chr2.vcf.gz --site rs4988235 --map chr2.map --demes ceu.yaml \\\n"
               "    --mutation-rate 1.25e-8 --plot lct.pdf\n"
               "spoor clues chr2.trees -r chr2:136Mb-137Mb --ne 1e4 -o region.tsv\n"
               "spoor clues --times times.txt --frequency 0.7 --ne 1e4 --cutoff 1000 --epochs 100",
    .options = spoor_clues_options,
    .settings_size = sizeof(spoor_clues_settings),
    .columns = spoor_clues_columns,
    .run = run_clues,
};
