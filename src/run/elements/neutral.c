#include "run/elements/neutral.h"

#include "base/numeric.h"
#include "base/text.h"
#include "model/serialise.h"

enum {
    MOST_DISTINCT = 1 << 17, /* Columns. The sample is then halved. */
    PIECE = 64,
    NAMES_SHOWN = 5
};

typedef struct {
    spoor_block_reader reader;
    size_t num_files;
    const spoor_mask_set *sites;
    spoor_columns columns;
    double share; /* Of the columns that are kept. */
    spoor_random random;
} gatherer;

static bool add_columns(gatherer *self, const spoor_aligned_block *block, size_t first, size_t end)
{
    for (; first < end; first += PIECE) {
        if (self->columns.count + PIECE >= MOST_DISTINCT) {
            spoor_columns_halve(&self->columns, &self->random);
            self->share /= 2;
        }
        if (spoor_random_uniform(&self->random) < self->share &&
            !spoor_columns_add(&self->columns, block, first, SPOOR_MIN(first + PIECE, end), NULL)) {
            return false;
        }
    }
    return true;
}

static int add_block(void *context, const spoor_aligned_block *block, spoor_error *error)
{
    gatherer *self = context;
    spoor_interval all = {0, SPOOR_FARTHEST_POSITION};
    const spoor_mask whole = {&all, 1};
    const spoor_mask *mask =
        self->sites == NULL
            ? &whole
            : spoor_mask_set_find(self->sites, spoor_contig_in_bed(&self->reader, self->num_files,
                                                                   block, &self->sites->contigs));
    size_t first = 0, end = 0;
    for (size_t at = mask == NULL ? 0 : spoor_mask_seek(mask, block->places[0] / 2);
         mask != NULL && at < mask->count && end < block->num_columns; at++) {
        spoor_block_span(block, mask->intervals[at].start, mask->intervals[at].end, &first, &end);
        if (!add_columns(self, block, first, end)) {
            return spoor_no_memory(error);
        }
    }
    return SPOOR_OK;
}

void spoor_note_unknown_species(spoor_block_reader *reader, spoor_table *notes)
{
    const spoor_names *unknown = &reader->unknown;
    spoor_text names = {0};
    for (size_t index = 0; index < SPOOR_MIN(unknown->count, NAMES_SHOWN); index++) {
        spoor_text_printf(&names, "%s%s", index > 0 ? ", " : "", unknown->items[index]);
    }
    if (unknown->count > 0) {
        spoor_table_note(notes, "not in the tree, and so left out: %s%s", spoor_text_string(&names),
                         unknown->count > NAMES_SHOWN ? " and more" : "");
    }
    spoor_text_free(&names);
    spoor_names_free(&reader->unknown);
}

typedef struct {
    spoor_strings paths;
    const spoor_mask_set *sites;
    uint64_t seed;
    spoor_neutral_fit *fit;
    spoor_table *notes;
} fitting;

static int read_and_fit(void *context, spoor_error *error)
{
    const fitting *job = context;
    const spoor_strings paths = job->paths;
    spoor_neutral_fit *fit = job->fit;
    spoor_table *notes = job->notes;
    spoor_phylogeny *model = &fit->model;
    gatherer self = {
        {&model->species, add_block, &self}, paths.count, job->sites, {model->species.count}, 1,
        spoor_random_stream(job->seed, 0)};
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < paths.count; index++) {
        status = spoor_blocks_read(&self.reader, paths.items[index], error);
    }
    if (status == SPOOR_OK && spoor_fit_neutral_model(&self.columns, fit, error)) {
        status = self.reader.unknown.count == 0
                     ? spoor_fail_within(error, "%s", paths.items[0])
                     : spoor_fail_within(error, "%s, whose %s is not in the tree", paths.items[0],
                                         self.reader.unknown.items[0]);
    }
    size_t num_tips = 0;
    for (size_t node = 0; node < model->num_nodes; node++) {
        num_tips += model->nodes[node].species >= 0;
    }
    if (num_tips < model->species.count) {
        spoor_table_note(notes,
                         "%zu of the tree's %zu species have no neutral base, and are left out",
                         model->species.count - num_tips, model->species.count);
    }
    if (self.share < 1) {
        spoor_table_note(notes, "the neutral model is fitted to one column in %.0f",
                         1 / self.share);
    }
    spoor_note_unknown_species(&self.reader, notes);
    spoor_columns_free(&self.columns);
    return status;
}

/* Fitting may prune the tree, but never adds a node. */
static void carry_fit(void *context, spoor_parcel *parcel)
{
    const fitting *job = context;
    spoor_phylogeny *model = &job->fit->model;
    size_t count = model->num_nodes;
    spoor_parcel_carry(parcel, &count, sizeof(count));
    parcel->bytes.failed |= count > model->num_nodes;
    model->num_nodes = SPOOR_MIN(count, model->num_nodes);
    for (spoor_taxon *node = model->nodes; node < model->nodes + model->num_nodes; node++) {
        spoor_parcel_carry_string(parcel, &node->name, &model->arena);
        spoor_parcel_carry(parcel, &node->parent, sizeof(node->parent));
        spoor_parcel_carry(parcel, &node->species, sizeof(node->species));
        spoor_parcel_carry(parcel, &node->length, sizeof(node->length));
    }
    spoor_parcel_carry(parcel, model->frequencies, sizeof(model->frequencies));
    spoor_parcel_carry(parcel, model->rates, sizeof(model->rates));
    spoor_parcel_carry(parcel, &job->fit->log_likelihood, sizeof(double));
    spoor_parcel_carry(parcel, &job->fit->num_columns, sizeof(double));
    spoor_names_carry(&job->notes->notes, parcel);
}

int spoor_neutral_model_from(spoor_strings paths, const spoor_mask_set *sites, uint64_t seed,
                             const spoor_steps *steps, spoor_neutral_fit *fit, spoor_table *notes,
                             spoor_error *error)
{
    return spoor_step_share(steps, "neutral", 0, read_and_fit, carry_fit,
                            &(fitting){paths, sites, seed, fit, notes}, error);
}
