/* `phase`: a VCF or BCF, with its heterozygotes phased. */
#include "commands/command.h"
#include "ingest/phase_file.h"
#include "ingest/reader.h"
#include "run/simulation/output.h"

typedef struct {
    spoor_strings map_paths;
    int map_unit, data;
    int64_t ploidy;
} phase_settings;

static const char *const data_choices[] = {
    [SPOOR_DATA_AUTO] = "auto", [SPOOR_DATA_CALLS] = "calls", NULL};

static const spoor_option options[] = {
    {"map", SPOOR_OPTION_LIST, offsetof(phase_settings, map_paths), "FILE", NULL,
     "Genetic map, which helps where there are hotspots; repeat the option for each chromosome's "
     "file"},
    {"map-unit", SPOOR_OPTION_CHOICE, offsetof(phase_settings, map_unit), "UNIT", "cm",
     "Unit of the map's genetic positions", .choices = spoor_map_units},
    {"data", SPOOR_OPTION_CHOICE, offsetof(phase_settings, data), "KIND", "auto",
     "With auto, calls from shallow reads are refused", .choices = data_choices},
    {"ploidy", SPOOR_OPTION_INTEGER, offsetof(phase_settings, ploidy), "2", NULL,
     "Says that samples are individuals, and not pools", .low = 2, .high = 2},
    {0},
};

/* Once phased, calls from shallow reads or from pools would pass for sound ones. The reader knows
 * them by the first records. */
static int check_calls(const phase_settings *settings, spoor_strings paths, spoor_error *error)
{
    spoor_input_settings input = {0};
    spoor_options_reset((spoor_option_set){spoor_input_options, &input});
    input.paths = paths;
    input.data = settings->data;
    input.ploidy = settings->ploidy;
    spoor_reader *reader = NULL;
    const int status = spoor_reader_open(&input, NULL, &reader, error);
    spoor_reader_close(reader);
    return status;
}

static int run(void *opaque, const spoor_job *job, spoor_error *error)
{
    const phase_settings *settings = opaque;
    if (job->operands.count != 1) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s",
                          job->operands.count == 0 ? "no input was given"
                                                   : "give one VCF or BCF at a time");
    }
    spoor_map_set maps = {0};
    spoor_text command = {0};
    spoor_text_add(&command, "spoor");
    int status = check_calls(settings, job->operands, error);
    for (size_t index = 0; status == SPOOR_OK && index < settings->map_paths.count; index++) {
        status = spoor_map_set_read(&maps, settings->map_paths.items[index],
                                    (spoor_map_unit) settings->map_unit, error);
    }
    for (size_t index = 1; index < job->essential.count; index++) {
        spoor_print_word(job->essential.items[index], &command);
    }
    const spoor_phase_request request = {job->operands.items[0],
                                         job->output,
                                         spoor_text_string(&command),
                                         &maps,
                                         job->seed,
                                         job->log,
                                         job->steps};
    status = status           ? status
             : command.failed ? spoor_no_memory(error)
                              : spoor_phase_file(&request, error);
    spoor_text_free(&command);
    spoor_map_set_free(&maps);
    return status;
}

const spoor_command spoor_phase_command = {
    .name = "phase",
    .summary = "Phase a sample's genotypes, without a reference panel",
    .usage = "INPUT -o OUTPUT [options]",
    .description =
        "Writes the VCF or BCF again with its heterozygotes phased, indels and multi-allelic sites "
        "too. "
        "It keeps any phase that the input gives, read-backed blocks included, and all other "
        "fields. "
        "Missing calls stay missing. The extension of -o chooses the format.\n\n"
        "Accuracy grows with the number of individuals and the density of variants, so phase all "
        "samples of a species together, before filtering by frequency.",
    .example = "spoor phase chr2.vcf.gz --map chr2.map -o chr2.phased.bcf",
    .options = options,
    .settings_size = sizeof(phase_settings),
    .writes_text = true,
    .divisible = true,
    .run = run,
};
