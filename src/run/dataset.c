#include "run/dataset.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/rounding.h"
#include "ingest/pseudo_haploid.h"
#include "model/serialise.h"

/* Summed over contigs and panels. */
typedef struct {
    double bases, snps, theta;
} density;

typedef struct {
    spoor_dataset *data;
    const spoor_input_settings *input;
    spoor_runner runner;
    const char *path; /* Of a spool that is for other shards too, or NULL. */
    bool has_trees;
} reading;

static void add_density(const spoor_contig *contig, density *sum)
{
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        double segregating = 0;
        for (size_t site = 0; site < contig->num_sites; site++) {
            segregating += spoor_segregates(contig->panels[panel].counts[site]);
        }
        const uint32_t sample_size = contig->panels[panel].num_haplotypes;
        sum->bases += (double) spoor_mask_bases(&contig->callable, contig->start, contig->end);
        sum->snps += segregating;
        sum->theta += segregating / spoor_harmonic(SPOOR_MAX(sample_size, 2));
    }
}

static int64_t window_for(density sum, size_t num_panels)
{
    /* 8 / theta bases hold 8 (1 + 1/2 + ... + 1/(n - 1)) SNPs: 28 for 20 haplotypes and 41 for 100.
     * A count of SNPs would instead narrow the windows as the sample grows. The other numbers are
     * round choices, and were not fitted. */
    const double by_diversity = 8 * sum.bases / fmax(sum.theta, 1);
    /* Sparse markers would get windows wider than a sweep, so stop at 100 kb or at four SNPs. */
    const double by_markers = fmax(100000, 4 * sum.bases / fmax(sum.snps, 1));
    /* A short input gets 25 windows, unless that makes them under a quarter of the usual width. */
    const double by_length = fmax(sum.bases / (double) num_panels / 25, by_diversity / 4);
    return (int64_t) spoor_round_to_125(fmax(fmin(fmin(by_diversity, by_markers), by_length), 10));
}

static bool keep_names(spoor_dataset *data, const spoor_contig *contig)
{
    data->individuals = SPOOR_NEW(&data->arena, spoor_strings, contig->num_panels);
    for (size_t panel = 0; !data->arena.failed && panel < contig->num_panels; panel++) {
        const spoor_names *names = &contig->panels[panel].individuals;
        spoor_strings *kept = &data->individuals[panel];
        kept->items = SPOOR_NEW(&data->arena, const char *, names->count);
        for (; !data->arena.failed && kept->count < names->count; kept->count++) {
            kept->items[kept->count] =
                spoor_arena_copy_text(&data->arena, names->items[kept->count]);
        }
    }
    return !data->arena.failed;
}

static int read_contigs(reading *self, spoor_reader *reader, spoor_error *error)
{
    spoor_dataset *data = self->data;
    density sum = {0};
    int status = SPOOR_OK;
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        const bool is_first = data->individuals == NULL;
        status = spoor_reader_next(
            reader, SPOOR_HAPLOTYPES | SPOOR_CELLS_OF_READS | (is_first ? SPOOR_LABELS : 0),
            &contig, &found, error);
        if (status == SPOOR_OK && found && is_first && !keep_names(data, &contig)) {
            status = spoor_no_memory(error);
        }
        if (status == SPOOR_OK && found && contig.num_sites > 0) {
            add_density(&contig, &sum);
            contig.trees = self->input->keep_trees ? contig.trees : NULL;
            self->has_trees |= contig.trees != NULL;
            status = spoor_contig_store_copy(&data->store, &contig, error);
        }
        spoor_contig_free(&contig);
    }
    if (status == SPOOR_OK && data->store.count == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the input has no usable SNPs");
    }
    data->window = window_for(sum, spoor_reader_num_panels(reader));
    return status;
}

static int read_input(void *context, spoor_error *error)
{
    reading *self = context;
    spoor_dataset *data = self->data;
    spoor_spool *spool = &data->store.spool;
    data->settings = *self->input;
    if (spoor_reader_open(&data->settings, self->runner.log, &data->reader, error)) {
        return error->status;
    }
    spoor_reader_use_scratch(data->reader, spoor_scratch_in(self->runner.directory));
    if ((self->path != NULL ? spoor_spool_create(spool, self->path, error)
                            : spoor_spool_open(spool, self->runner.directory, error)) ||
        read_contigs(self, data->reader, error) ||
        spoor_log_account(self->runner.log, data->reader, error) ||
        spoor_reader_account(data->reader, &data->account, error) ||
        spoor_reader_inputs(data->reader, &data->inputs, error) || spoor_spool_map(spool, error)) {
        return error->status;
    }
    data->traits = spoor_reader_traits(data->reader);
    const spoor_strings *focal = &spoor_reader_settings(data->reader)->pop;
    for (size_t index = 0; index < focal->count; index++) {
        spoor_strings_add(&data->chosen.pop, focal->items[index], &data->arena);
    }
    if (!self->has_trees) {
        spoor_reader_close(data->reader);
        data->reader = NULL;
    }
    return data->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static void carry_strings(spoor_strings *strings, spoor_parcel *parcel, spoor_arena *arena)
{
    spoor_parcel_carry(parcel, &strings->count, sizeof(strings->count));
    spoor_parcel_carry_new(parcel, &strings->items, strings->count, sizeof(char *), arena);
    for (size_t index = 0; index < strings->count && !parcel->bytes.failed; index++) {
        spoor_parcel_carry_string(parcel, &strings->items[index], arena);
    }
}

static void carry_input(void *context, spoor_parcel *parcel)
{
    reading *self = context;
    spoor_dataset *data = self->data;
    spoor_parcel_carry(parcel, &self->has_trees, sizeof(self->has_trees));
    spoor_parcel_carry(parcel, &data->window, sizeof(data->window));
    spoor_parcel_carry(parcel, &data->traits, sizeof(data->traits));
    spoor_table_carry(&data->account, parcel);
    spoor_table_carry(&data->inputs, parcel);
    carry_strings(&data->chosen.pop, parcel, &data->arena);
    spoor_contig_store_carry(&data->store, parcel);
    const size_t num_panels =
        parcel->bytes.failed || data->store.count == 0 ? 0 : data->store.contigs[0].num_panels;
    spoor_parcel_carry_new(parcel, &data->individuals, num_panels, sizeof(spoor_strings),
                           &data->arena);
    for (size_t panel = 0; panel < num_panels && !parcel->bytes.failed; panel++) {
        carry_strings(&data->individuals[panel], parcel, &data->arena);
    }
}

/* Take the reading that another shard has kept, or do it for all. `merge` keeps nothing, but
 * checks the whole spool, which would cost each shard as much as it saves. */
static int share_reading(reading *self, spoor_error *error)
{
    const spoor_steps *steps = self->runner.steps;
    spoor_spool *spool = &self->data->store.spool;
    const bool merges = steps->role == SPOOR_STEPS_MERGE;
    char *path = NULL;
    if (asprintf(&path, "%sgenotypes", steps->common->prefix) < 0) {
        return spoor_no_memory(error);
    }
    self->path = merges ? NULL : path;
    int status = spoor_step_share(steps, "input", 0, read_input, carry_input, self, error);
    if (status == SPOOR_OK && spool->mapping == NULL) {
        if (self->has_trees || !spoor_spool_attach(spool, path)) {
            if (self->has_trees) {
                self->path = NULL; /* A spool has no genealogies, so each shard reads its own. */
            } else {
                spoor_log_note(self->runner.log,
                               "%s is gone or changed, so the input is read again", path);
            }
            spoor_dataset_free(self->data);
            status = read_input(self, error);
        } else if (merges && !spoor_spool_is_intact(spool)) {
            status =
                spoor_fail(error, SPOOR_ERR_DATA,
                           "%s is damaged; remove it and the shards, and run them again", path);
        }
    }
    free(path);
    return status;
}

/* Scores of phased and unphased contigs are not comparable. */
static void agree_on_phase(spoor_contig *contigs, size_t count)
{
    if (contigs[count - 1].pseudo_haploid) {
        spoor_take_as_pseudo_haploid(contigs, count);
    }
    for (size_t panel = 0; panel < contigs[0].num_panels; panel++) {
        bool phased = true;
        for (size_t contig = 0; contig < count; contig++) {
            phased &= contigs[contig].panels[panel].phased;
        }
        for (size_t contig = 0; contig < count; contig++) {
            contigs[contig].panels[panel].phased = phased;
        }
    }
}

static int set_apart(spoor_dataset *data, spoor_error *error)
{
    bool has_autosomes = false;
    for (size_t index = 0; index < data->num_contigs; index++) {
        has_autosomes |= !data->contigs[index].sex_linked;
    }
    data->stands_apart = SPOOR_NEW(&data->arena, bool, data->num_contigs);
    for (size_t index = 0; !data->arena.failed && index < data->num_contigs; index++) {
        data->stands_apart[index] = has_autosomes && data->contigs[index].sex_linked;
    }
    return data->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

/* A shard makes no directory of results, so its working data go among the shards. */
static int choose_directory(spoor_runner *runner, spoor_error *error)
{
    if (runner->directory != NULL && spoor_steps_are_partial(runner->steps)) {
        runner->directory = runner->steps->directory;
    }
    return runner->directory == NULL ? SPOOR_OK
                                     : spoor_output_make_directory(runner->directory, error);
}

int spoor_dataset_read(spoor_dataset *data, const spoor_input_settings *input, spoor_runner runner,
                       spoor_error *error)
{
    *data = (spoor_dataset){0};
    if (input->paths.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "no input was given");
    }
    reading self = {data, input, runner};
    const bool is_shared = runner.steps != NULL && runner.steps->common != NULL;
    int status = choose_directory(&self.runner, error);
    status = status ? status : is_shared ? share_reading(&self, error) : read_input(&self, error);
    data->store.directory = self.runner.directory;
    status = status ? status : spoor_contig_store_seal(&data->store, error);
    if (status == SPOOR_OK) {
        agree_on_phase(data->store.contigs, data->store.count);
        data->contigs = data->store.contigs;
        data->num_contigs = data->store.count;
        data->chosen.versus = input->versus;
        data->knows_recombination = data->contigs[0].has_map || !isnan(input->recombination_rate);
        data->runner = self.runner;
    }
    return status ? status : set_apart(data, error);
}

spoor_contig *spoor_dataset_view(const spoor_dataset *data, const spoor_contrast *contrast,
                                 int64_t window, spoor_arena *arena)
{
    spoor_contig *views = SPOOR_NEW(arena, spoor_contig, data->num_contigs);
    spoor_panel *panels = SPOOR_NEW(arena, spoor_panel, data->num_contigs * contrast->width);
    for (size_t index = 0; !arena->failed && index < data->num_contigs; index++) {
        spoor_contig *view = &views[index];
        *view =
            spoor_contrast_view(contrast, &data->contigs[index], panels + index * contrast->width);
        const spoor_mask *callable = &view->callable;
        const int64_t first = SPOOR_MAX(callable->intervals[0].start, view->start);
        const int64_t last = SPOOR_MIN(callable->intervals[callable->count - 1].end, view->end);
        view->start = (first - 1) / window * window + 1;
        view->end = SPOOR_MIN(view->end, ((last - 1) / window + 1) * window);
    }
    return arena->failed ? NULL : views;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(((const spoor_contig *) first)->name, ((const spoor_contig *) second)->name);
}

spoor_contig *spoor_dataset_autosomes(const spoor_dataset *data, const spoor_contig *contigs,
                                      size_t *count_out, spoor_arena *arena)
{
    spoor_contig *autosomes = SPOOR_NEW(arena, spoor_contig, data->num_contigs);
    *count_out = 0;
    if (autosomes == NULL) {
        return NULL;
    }
    for (size_t index = 0; index < data->num_contigs; index++) {
        if (!data->stands_apart[index]) {
            autosomes[(*count_out)++] = contigs[index];
        }
    }
    qsort(autosomes, *count_out, sizeof(*autosomes), compare_names);
    return autosomes;
}

void spoor_dataset_free(spoor_dataset *data)
{
    spoor_contig_store_free(&data->store);
    spoor_reader_close(data->reader);
    spoor_table_free(data->account);
    spoor_table_free(data->inputs);
    spoor_arena_free(&data->arena);
    *data = (spoor_dataset){0};
}
