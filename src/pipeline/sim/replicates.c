#include "pipeline/sim/replicates.h"

#include <htslib/bgzf.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "io/demes.h"
#include "io/ms_write.h"
#include "io/table_file.h"
#include "io/vcf_write.h"

enum {
    /* A worker makes replicates until it has about this much text, which evens out their times. */
    BATCH_BYTES = 1 << 21,
    LEAST_BATCHES_PER_WORKER = 16,
    /* A large replicate is printed in pieces of about this size. */
    PIECE_BYTES = 1 << 18,
    /* The most that a worker prints of one before its turn to write. */
    WAITING_BYTES = 1 << 24,
};

/* Recurrent sweeps come one at a time, which is fair while they fill less of it than this. */
#define CROWDED_SWEEPS 0.1

const spoor_column spoor_outcome_columns[] = {
    {"chrom", SPOOR_TEXT, "The replicate's contig"},
    {"sites", SPOOR_INTEGER, "Segregating sites written"},
    {"pos", SPOOR_INTEGER, "The selected base"},
    {"onset", SPOOR_REAL, "Generations since selection began"},
    {"origin", SPOOR_REAL, "Generations since the allele arose"},
    {"fixation", SPOOR_REAL, "Generations since it was fixed in its deme"},
    {"frequency", SPOOR_REAL, "Its frequency there today"},
    {"carriers", SPOOR_INTEGER, "Sampled haplotypes that have it"},
    {"origins", SPOOR_INTEGER,
     "Separate copies or mutations that they descend from; soft if above 1"},
    {"sweeps", SPOOR_INTEGER, "Recurrent sweeps that the genealogy went through"},
    {0},
};

void spoor_workbench_add_outcome(spoor_workbench *bench, const char *name, size_t num_sites,
                                 const spoor_outcome *outcome, const spoor_drawn_value *drawn,
                                 size_t num_drawn)
{
    spoor_text *text = &bench->texts[SPOOR_SIM_OUTCOMES];
    spoor_table *table = spoor_table_create(spoor_outcome_columns);
    bool built = table != NULL;
    for (size_t index = 0; built && index < num_drawn; index++) {
        built = spoor_table_add_column(
                    table, (spoor_column){drawn[index].name, SPOOR_REAL, .digits = 10}) >= 0;
    }
    spoor_cell *cell = built ? spoor_table_add_rows(table, 1) : NULL;
    text->failed |= cell == NULL;
    if (cell != NULL) {
        const bool has_allele = !isnan(outcome->final_frequency);
        cell++->text = name;
        cell++->integer = (int64_t) num_sites;
        cell++->integer = has_allele ? outcome->position : SPOOR_NA_INTEGER;
        cell++->real = outcome->onset_time;
        cell++->real = outcome->origin_time;
        cell++->real = outcome->fixation_time;
        cell++->real = outcome->final_frequency;
        cell++->integer = has_allele ? (int64_t) outcome->carriers : SPOOR_NA_INTEGER;
        cell++->integer = outcome->origins > 0 ? (int64_t) outcome->origins : SPOOR_NA_INTEGER;
        cell++->integer = has_allele ? SPOOR_NA_INTEGER : (int64_t) outcome->num_sweeps;
        for (size_t index = 0; index < num_drawn; index++) {
            cell++->real = drawn[index].value;
        }
        if (bench->number == 0) {
            spoor_table_format_header(table, text);
        }
        spoor_table_format_rows(table, 0, 1, text);
    }
    spoor_table_free(table);
}

void spoor_print_word(const char *word, spoor_text *text)
{
    spoor_text_add(text, " ");
    for (; *word != '\0'; word++) {
        spoor_text_append(text, (unsigned char) *word < ' ' ? " " : word, 1);
    }
}

int spoor_save_demes(const spoor_demography *demography, const char *path, spoor_error *error)
{
    spoor_text text = {0};
    spoor_demes_print(demography, &text);
    const int status = text.failed ? spoor_no_memory(error)
                                   : spoor_output_save(path, text.data, text.length, error);
    spoor_text_free(&text);
    return status;
}

int spoor_replicates_flush(spoor_output *file, spoor_text *text, spoor_error *error)
{
    if (text->failed) {
        return spoor_no_memory(error);
    }
    const bool written = spoor_output_write(file, text->data, text->length);
    spoor_text_clear(text);
    return written ? SPOOR_OK : spoor_output_close(file, SPOOR_OK, error);
}

typedef struct {
    spoor_replicates *replicates;
    size_t batch_size;
    spoor_workbench **benches;
} run;

/* Print the bench's contig until its text has `enough` bytes. True once it is all printed. */
static bool print_genotypes(spoor_sim_format format, spoor_workbench *bench, size_t enough)
{
    const spoor_contig *contig = &bench->contig;
    spoor_text *text = &bench->texts[SPOOR_SIM_DATA];
    const size_t end = format == SPOOR_SIM_MS ? spoor_ms_count_blocks(contig) : contig->num_sites;
    size_t line_bytes = 64;
    for (size_t index = 0; index < contig->num_panels; index++) {
        line_bytes += 2 * contig->panels[index].num_haplotypes;
    }
    while (bench->printed < end && text->length < enough) {
        const size_t count = SPOOR_MIN(16 + PIECE_BYTES / line_bytes, end - bench->printed);
        if (format == SPOOR_SIM_MS) {
            spoor_ms_print_block(contig, bench->printed, text);
        } else if (format == SPOOR_SIM_BCF) {
            spoor_bcf_print_sites(contig, (int32_t) bench->number, bench->printed, count, text);
        } else {
            spoor_vcf_print_sites(contig, bench->printed, count, text);
        }
        bench->printed += format == SPOOR_SIM_MS ? 1 : count;
    }
    return bench->printed == end;
}

void spoor_workbench_print_all(spoor_workbench *bench, spoor_sim_format format)
{
    print_genotypes(format, bench, SIZE_MAX);
}

static int make_batch(void *context, size_t batch, int worker, spoor_error *error)
{
    const run *self = context;
    const spoor_replicates *replicates = self->replicates;
    spoor_workbench *bench = self->benches[worker];
    const size_t first = batch * self->batch_size;
    int status = SPOOR_OK;
    for (size_t number = first;
         status == SPOOR_OK && number < SPOOR_MIN(first + self->batch_size, replicates->count);
         number++) {
        spoor_workbench_print_all(bench, replicates->format);
        spoor_contig_free(&bench->contig);
        bench->printed = 0;
        bench->number = number;
        bench->random = spoor_random_stream(replicates->seed, number);
        status = replicates->make(replicates->context, bench, error);
    }
    if (replicates->count > 1) {
        print_genotypes(replicates->format, bench, WAITING_BYTES);
    }
    return status;
}

static int write_batch(void *context, size_t batch, int worker, spoor_error *error)
{
    const run *self = context;
    spoor_replicates *replicates = self->replicates;
    spoor_workbench *bench = self->benches[worker];
    int status = SPOOR_OK;
    for (bool done = false; status == SPOOR_OK && !done;) {
        done = print_genotypes(replicates->format, bench, PIECE_BYTES);
        for (int file = 0; status == SPOOR_OK && file < SPOOR_SIM_NUM_FILES; file++) {
            status = spoor_replicates_flush(&replicates->files[file], &bench->texts[file], error);
        }
    }
    spoor_log_progress(replicates->log, "simulating",
                       SPOOR_MIN((batch + 1) * self->batch_size, replicates->count),
                       replicates->count);
    return status;
}

static size_t choose_batch_size(const spoor_replicates *replicates, size_t num_workers)
{
    const spoor_scenario *scenario = replicates->typical;
    const double haplotypes = (double) spoor_scenario_num_haplotypes(scenario);
    const double sites = fmax(spoor_scenario_expected_sites(scenario), 100);
    const double fitting = BATCH_BYTES / (sites * (2 * haplotypes + 32));
    const size_t sharing = replicates->count / (num_workers * LEAST_BATCHES_PER_WORKER);
    return num_workers == 1 || replicates->steps != NULL
               ? 1
               : (size_t) fmax(fmin(fitting, (double) sharing), 1);
}

static int run_batches(spoor_replicates *replicates, spoor_error *error)
{
    const int num_workers = spoor_parallel_width();
    spoor_arena arena = {0};
    run self = {replicates, choose_batch_size(replicates, num_workers),
                SPOOR_NEW(&arena, spoor_workbench *, num_workers)};
    /* Compressing takes longer than simulating. Without these threads it is only slower. */
    if (num_workers > 1 && replicates->files[SPOOR_SIM_DATA].file != NULL) {
        bgzf_mt(replicates->files[SPOOR_SIM_DATA].file, num_workers, 0);
    }
    int ready = 0;
    for (; !arena.failed && ready < num_workers; ready++) {
        /* Each on cache lines of its own. */
        spoor_workbench *bench = self.benches[ready] = SPOOR_NEW(&arena, spoor_workbench, 1);
        if (bench == NULL || (bench->simulator = spoor_simulator_create()) == NULL) {
            break;
        }
        bench->worker = ready;
    }
    const size_t num_batches = (replicates->count + self.batch_size - 1) / self.batch_size;
    const int status = ready < num_workers ? spoor_no_memory(error)
                                           : spoor_parallel_ordered(num_batches, make_batch,
                                                                    write_batch, &self, error);
    for (int worker = 0; worker < ready; worker++) {
        spoor_simulator_free(self.benches[worker]->simulator);
        spoor_contig_free(&self.benches[worker]->contig);
        for (int file = 0; file < SPOOR_SIM_NUM_FILES; file++) {
            spoor_text_free(&self.benches[worker]->texts[file]);
        }
    }
    spoor_arena_free(&arena);
    return status;
}

static void warn_of_crowding(const spoor_scenario *scenario, const spoor_log *log)
{
    const spoor_selection *selection = &scenario->selection;
    double from = 0;
    double to = 0;
    spoor_scenario_sweep_range(scenario, &from, &to);
    const double alpha = spoor_scenario_typical_size(scenario) * selection->s;
    const double duration = 4 * (log1p(2 * alpha) + 0.577) / selection->s;
    const double overlap = selection->sweep_rate * (to - from) * duration;
    if (overlap > CROWDED_SWEEPS) {
        spoor_log_note(log,
                       "warning: %.2g sweeps would be under way at a time, but they are simulated "
                       "one after another, so there will be fewer than asked",
                       overlap);
    }
}

int spoor_replicates_run(spoor_replicates *replicates, int status, spoor_error *error)
{
    if (status == SPOOR_OK) {
        if (replicates->typical->selection.kind == SPOOR_SIM_RECURRENT) {
            warn_of_crowding(replicates->typical, replicates->log);
        }
        status = run_batches(replicates, error);
    }
    for (int file = 0; file < SPOOR_SIM_NUM_FILES; file++) {
        status = spoor_output_close(&replicates->files[file], status, error);
    }
    return status;
}
