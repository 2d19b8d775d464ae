#include "pipeline/dataset.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/rounding.h"
#include "pipeline/job.h"

/* Does something to one of a contig's arrays, which is given by address. */
typedef void array_action(spoor_spool *spool, void **array, size_t bytes);

/* Until the spool is mapped, the pointer holds the array's offset plus one. */
static void move_out(spoor_spool *spool, void **array, size_t bytes)
{
    const uintptr_t offset = spoor_spool_add(spool, *array, bytes) + 1;
    free(*array);
    memcpy(array, &offset, sizeof(offset));
}

static void map_back(spoor_spool *spool, void **array, size_t bytes)
{
    (void) bytes;
    *array = spool->mapping + ((uintptr_t) *array - 1);
}

static void forget(spoor_spool *spool, void **array, size_t bytes)
{
    (void) spool;
    (void) bytes;
    *array = NULL;
}

static void act_on(array_action *act, spoor_spool *spool, void *address, size_t bytes)
{
    void *array = NULL;
    memcpy(&array, address, sizeof(array));
    if (array != NULL) {
        act(spool, &array, bytes);
        memcpy(address, &array, sizeof(array));
    }
}

static void each_array(array_action *act, spoor_spool *spool, spoor_contig *contig)
{
    const size_t sites = contig->num_sites;
    act_on(act, spool, &contig->position, sites * sizeof(int64_t));
    act_on(act, spool, &contig->genetic, sites * sizeof(double));
    act_on(act, spool, &contig->flags, sites);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        const size_t row_bytes = panel->words_per_site * sizeof(uint64_t);
        act_on(act, spool, &panel->counts, sites * sizeof(spoor_count));
        act_on(act, spool, &panel->derived, sites * row_bytes);
        act_on(act, spool, &panel->missing, sites * row_bytes);
    }
}

static int read_contigs(spoor_dataset *data, spoor_reader *reader, spoor_error *error)
{
    int status = SPOOR_OK;
    for (bool found = true; status == SPOOR_OK && found;) {
        if (!SPOOR_RESERVE(data->contigs, data->capacity, data->num_contigs + 1)) {
            return spoor_no_memory(error);
        }
        spoor_contig *contig = &data->contigs[data->num_contigs];
        *contig = (spoor_contig){0};
        status = spoor_reader_next(reader, SPOOR_HAPLOTYPES, contig, &found, error);
        if (status == SPOOR_OK && found && contig->num_sites > 0) {
            contig->trees = NULL; /* They are the reader's. */
            each_array(move_out, &data->spool, contig);
            data->num_contigs++;
        } else {
            spoor_contig_free(contig);
        }
    }
    if (status == SPOOR_OK && data->num_contigs == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the input has no usable SNPs");
    }
    return status;
}

/* Scores of phased and unphased contigs are not comparable. */
static void agree_on_phase(spoor_dataset *data)
{
    for (size_t panel = 0; panel < data->contigs[0].num_panels; panel++) {
        bool phased = true;
        for (size_t contig = 0; contig < data->num_contigs; contig++) {
            phased &= data->contigs[contig].panels[panel].phased;
        }
        for (size_t contig = 0; contig < data->num_contigs; contig++) {
            data->contigs[contig].panels[panel].phased = phased;
        }
    }
}

int spoor_dataset_read(spoor_dataset *data, const spoor_input_settings *input,
                       const char *directory, const spoor_log *log, spoor_error *error)
{
    *data = (spoor_dataset){0};
    if (input->paths.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "no input was given");
    }
    spoor_reader *reader = NULL;
    int status = spoor_reader_open(input, log, &reader, error);
    if (status != SPOOR_OK) {
        return status;
    }
    status = spoor_spool_open(&data->spool, directory, error);
    status = status ? status : read_contigs(data, reader, error);
    status = status ? status : spoor_log_account(log, reader, error);
    status = status ? status : spoor_reader_account(reader, &data->account, error);
    status = status ? status : spoor_reader_inputs(reader, &data->inputs, error);
    status = status ? status : spoor_spool_map(&data->spool, error);
    data->traits = spoor_reader_traits(reader);
    const spoor_strings *focal = &spoor_reader_settings(reader)->pop;
    for (size_t index = 0; status == SPOOR_OK && index < focal->count; index++) {
        if (!spoor_strings_add(&data->chosen.pop, focal->items[index], &data->arena)) {
            status = spoor_no_memory(error);
        }
    }
    data->chosen.versus = input->versus;
    spoor_reader_close(reader);
    if (status == SPOOR_OK) {
        for (size_t contig = 0; contig < data->num_contigs; contig++) {
            each_array(map_back, &data->spool, &data->contigs[contig]);
        }
        agree_on_phase(data);
        data->knows_recombination = data->contigs[0].has_map || !isnan(input->recombination_rate);
    }
    return status;
}

int64_t spoor_dataset_window(const spoor_dataset *data)
{
    double bases = 0;
    double snps = 0;
    double theta = 0;
    for (size_t index = 0; index < data->num_contigs; index++) {
        const spoor_contig *contig = &data->contigs[index];
        for (size_t panel = 0; panel < contig->num_panels; panel++) {
            double segregating = 0;
            for (size_t site = 0; site < contig->num_sites; site++) {
                segregating += spoor_segregates(contig->panels[panel].counts[site]);
            }
            const uint32_t sample_size = contig->panels[panel].num_haplotypes;
            bases += (double) spoor_mask_bases(&contig->callable, contig->start, contig->end);
            snps += segregating;
            theta += segregating / spoor_harmonic(SPOOR_MAX(sample_size, 2));
        }
        spoor_spool_rest(&data->spool);
    }
    /* Watterson's theta and not the count of SNPs, which a large sample swells with rare ones.
     * Sparse markers would get windows wider than any sweep, so they make do with fewer. */
    const double by_diversity = 8 * bases / fmax(theta, 1);
    const double by_markers = fmax(100000, 4 * bases / fmax(snps, 1));
    /* A single locus still needs windows enough to have a shape. */
    const double by_length =
        fmax(bases / (double) data->contigs[0].num_panels / 25, by_diversity / 4);
    return (int64_t) spoor_round_to_125(fmax(fmin(fmin(by_diversity, by_markers), by_length), 10));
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

void spoor_dataset_free(spoor_dataset *data)
{
    for (size_t contig = 0; contig < data->num_contigs; contig++) {
        each_array(forget, &data->spool, &data->contigs[contig]);
        spoor_contig_free(&data->contigs[contig]);
    }
    free(data->contigs);
    spoor_table_free(data->account);
    spoor_table_free(data->inputs);
    spoor_spool_close(&data->spool);
    spoor_arena_free(&data->arena);
    *data = (spoor_dataset){0};
}
