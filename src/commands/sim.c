/* The commands sim, ms and discoal. */
#include "run/simulation/sim.h"
#include "commands/command.h"
#include "run/simulation/foreign.h"
#include "run/simulation/outcomes.h"

#define FIELD(name) offsetof(spoor_sim_settings, name)

static const char *const formats[] = {"vcf", "bcf", "ms", "trees", NULL};

static const spoor_option sim_options[] = {
    {"replicates", SPOOR_OPTION_INTEGER, FIELD(replicates), "N", "1", "How many to simulate",
     .low = 1, .high = 2e9},
    {"format", SPOOR_OPTION_CHOICE, FIELD(format), "NAME", NULL,
     "Of the output (default: by the extension of -o; VCF on standard output)", .choices = formats},
    {"table", SPOOR_OPTION_OUTPUT, FIELD(table_path), "FILE", NULL,
     "Where to write each replicate's outcome and drawn values (default: standard output, if that "
     "is free)"},
    {"save-trajectories", SPOOR_OPTION_OUTPUT, FIELD(trajectories_path), "FILE", NULL,
     "Write the allele's frequencies through time, as --trajectory reads them"},
    {"save-tracts", SPOOR_OPTION_OUTPUT, FIELD(tracts_path), "FILE", NULL,
     "Write the stretches of each haplotype that came by a pulse, migration or admixture"},
    {"save-demes", SPOOR_OPTION_OUTPUT, FIELD(demes_path), "FILE", NULL,
     "Write the history as it was understood, in generations"},
    {"model", SPOOR_OPTION_GROUP, FIELD(model), .group = spoor_sim_model_options},
    {"forward", SPOOR_OPTION_GROUP, FIELD(forward), .help = "Forwards in time",
     .group = spoor_forward_options},
    {0},
};

static int run_sim(void *settings, const spoor_job *job, spoor_error *error)
{
    if (job->operands.count > 0) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "sim takes options only, and '%s' is none; the output's name goes after -o",
            job->operands.items[0]);
    }
    spoor_text command = {0};
    spoor_text_add(&command, "spoor");
    for (size_t index = 1; index < job->essential.count; index++) {
        spoor_print_word(job->essential.items[index], &command);
    }
    const int status = command.failed ? spoor_no_memory(error)
                                      : spoor_sim_run(settings, job->output, job->seed,
                                                      command.data, job->steps, job->log, error);
    spoor_text_free(&command);
    return status;
}

const spoor_command spoor_sim_command = {
    .name = "sim",
    .summary = "Simulate samples under a history, with or without selection",
    .usage = "--samples N --length BP (--ne N | --demes FILE) [options]",
    .description =
        "A coalescent simulator in natural units: bp, generations, rates per bp per generation, "
        "diploid sizes, and fitnesses 1, 1+hs and 1+s. It writes VCF, BCF, ms text or a .trees "
        "file, and a table with a row for each replicate. Each replicate is a contig.\n\n"
        "With --forward it follows a whole population instead, for background selection, a "
        "distribution of fitness effects or a polygenic shift.\n\n"
        "Any rate, time, size or frequency may be a prior, drawn anew for each replicate and added "
        "to the table: uniform:LOW:HIGH, loguniform:LOW:HIGH, normal:MEAN:SD, "
        "lognormal:MEDIAN:SDLOG, exponential:MEAN, gamma:MEAN:SHAPE or beta:ALPHA:BETA.",
    .example = "spoor sim -n 50 --ne 1e4 --length 1Mb -s 0.02 -o sweep.vcf.gz\n"
               "spoor sim -n YRI:20,CEU:20 --demes human.yaml --length 50Mb -o null.trees\n"
               "spoor sim -n 50 --ne 1e4 --length 1Mb -s loguniform:0.005:0.1 \\\n"
               "    --initial-frequency uniform:0:0.1 --replicates 1000 -o soft.ms.gz > soft.tsv",
    .options = sim_options,
    .settings_size = sizeof(spoor_sim_settings),
    .columns = spoor_outcome_columns,
    .table_option = "table",
    .writes_text = true,
    .divisible = true,
    .run = run_sim,
};

#define OUR_FLAGS                                                                                 \
    "Any other flag is an error. spoor adds --threads N, --table FILE (each replicate's outcome " \
    "and drawn values) and --save-demes FILE (the history in natural units, for the size given "  \
    "by --ne N). Without seeds, every run differs."

static int run_ms(void *settings, const spoor_job *job, spoor_error *error)
{
    (void) settings;
    return spoor_ms_run(job->operands, job->output, job->log, error);
}

const spoor_command spoor_ms_command = {
    .name = "ms",
    .summary = "Take the command line of ms and print its output",
    .usage = "NSAM NREPS [flags]",
    .description =
        "The locus: -t THETA, -s SITES, -r RHO NSITES, -c F TRACT, and scrm's -l 0 for SMC'.\n\n"
        "The history: -I, -n, -g, -G, -m, -ma, -eN, -en, -eG, -eg, -eM, -em, -ema, -es, -ej, "
        "-eA.\n\n"
        "Input and output: -T, -L, -p DIGITS, -F COUNT, -seeds A B C, -f FILE, tbs.\n\n" OUR_FLAGS,
    .example = "spoor ms 20 1000 -t 20 -r 20 100000 -eN 0.05 0.1 -eN 0.1 1",
    .writes_text = true,
    .foreign = true,
    .run = run_ms,
};

static int run_discoal(void *settings, const spoor_job *job, spoor_error *error)
{
    (void) settings;
    return spoor_discoal_run(job->operands, job->output, job->log, error);
}

const spoor_command spoor_discoal_command = {
    .name = "discoal",
    .summary = "Take the command line of discoal and print its output",
    .usage = "NSAM NREPS NSITES [flags]",
    .description =
        "The locus: -t THETA, -s SITES, -r RHO, -g GAMMA TRACT, -gr F TRACT.\n\n"
        "The history: -p, -M, -m, -en, -ed, -ea, -A.\n\n"
        "Selection: -ws, -wd, -wn, -ls, -ld, -ln, -R, -L, -a, -x, -f, -uA, -c, -h, -N, -i.\n\n"
        "Priors: -Pt, -Pr, -Pre, -Pa, -Pu, -Px, -Pf, -Pc, -PuA, -Pe1, -Pe2.\n\n"
        "Output: -T, -d SEED SEED.\n\n" OUR_FLAGS,
    .example =
        "spoor discoal 100 1000 110000 -t 550 -r 440 -ws 0 -Pa 100 2000 -x 0.5 --table drawn.tsv",
    .writes_text = true,
    .foreign = true,
    .run = run_discoal,
};
