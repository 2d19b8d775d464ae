#include "run/elements/elements.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "divergence/rates/base_scores.h"
#include "divergence/rates/element_test.h"
#include "io/wiggle.h"
#include "model/naming.h"
#include "model/serialise.h"
#include "run/elements/neutral.h"

enum {
    FILES_PER_STEP = 256, /* If each is an element. */
    BATCH_EACH = 32       /* Elements for each thread. */
};

typedef struct {
    size_t row;
    spoor_columns columns;
} element;

typedef struct {
    const spoor_element_run *run;
    spoor_table *table;
    spoor_block_reader reader;
    element *open; /* Those that are whole come first. */
    size_t num_open, num_whole, capacity;
    size_t *place_of; /* By row: its index in `open` plus one, 0 before that and SIZE_MAX after. */
    spoor_names contigs; /* The first that was read, for messages. */
    bool any_aligned;
    spoor_base_scorer scorer;
    spoor_wiggle wiggle;
    /* The step at hand: its files, and the rows that they reached. */
    size_t first_file, end_file;
    size_t *rows, num_rows, row_capacity;
    const char *repeated; /* The name of an element that two steps reached. */
} element_loop;

static spoor_element_row *row_of(const element_loop *self, size_t row)
{
    return SPOOR_ROW(spoor_element_row, self->table, row);
}

static int test_one(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const element_loop *self = context;
    const element *own = &self->open[index];
    return spoor_test_element(self->run->lineage, &own->columns, row_of(self, own->row), error);
}

static int test_whole(element_loop *self, spoor_error *error)
{
    const int status = spoor_parallel_for(self->num_whole, test_one, self, error);
    for (size_t index = 0; index < self->num_open; index++) {
        element *own = &self->open[index];
        if (index < self->num_whole) {
            self->any_aligned |= row_of(self, own->row)->columns > 0;
            spoor_columns_free(&own->columns);
        } else {
            self->open[index - self->num_whole] = *own;
            self->place_of[own->row] -= self->num_whole;
        }
    }
    self->num_open -= self->num_whole;
    self->num_whole = 0;
    return status;
}

static int close_element(element_loop *self, size_t index, spoor_error *error)
{
    const element closed = self->open[index];
    self->open[index] = self->open[self->num_whole];
    self->place_of[self->open[index].row] = index + 1;
    self->open[self->num_whole++] = closed;
    self->place_of[closed.row] = SIZE_MAX;
    return self->num_whole < BATCH_EACH * (size_t) spoor_parallel_width() ? SPOOR_OK
                                                                          : test_whole(self, error);
}

static int fail_repeated(const element_loop *self, const char *name, spoor_error *error)
{
    return spoor_fail(
        error, SPOOR_ERR_DATA,
        "the alignment comes back to %s; its blocks must be in order along each contig%s", name,
        self->run->steps != NULL ? ", and in shards an element must lie in one file" : "");
}

static int add_columns(element_loop *self, size_t row, const spoor_aligned_block *block,
                       size_t first, size_t end, spoor_error *error)
{
    if (self->place_of[row] == SIZE_MAX) {
        return fail_repeated(self, row_of(self, row)->name, error);
    }
    if (self->place_of[row] == 0) {
        if (!SPOOR_RESERVE(self->open, self->capacity, self->num_open + 1) ||
            !SPOOR_RESERVE(self->rows, self->row_capacity, self->num_rows + 1)) {
            return spoor_no_memory(error);
        }
        self->rows[self->num_rows++] = row;
        self->open[self->num_open] = (element){row, {self->reader.species->count}};
        self->place_of[row] = ++self->num_open;
    }
    return spoor_columns_add(&self->open[self->place_of[row] - 1].columns, block, first, end, NULL)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

/* Those that end before `position`, or lie on another contig. */
static int close_passed(element_loop *self, const char *contig, int64_t position,
                        spoor_error *error)
{
    int status = SPOOR_OK;
    /* Counted from the end, which closing leaves in place. */
    for (size_t left = self->num_open - self->num_whole; status == SPOOR_OK && left > 0; left--) {
        const spoor_element_row *row = row_of(self, self->open[self->num_open - left].row);
        if (row->end < position || !spoor_same_contig(row->chrom, contig)) {
            status = close_element(self, self->num_open - left, error);
        }
    }
    return status;
}

static int add_to_elements(element_loop *self, const char *contig, const spoor_aligned_block *block,
                           spoor_error *error)
{
    const spoor_genes *elements = self->run->elements;
    const int64_t start = (block->places[0] + 1) / 2,
                  last = block->places[block->num_columns - 1] / 2;
    size_t count = 0, first = 0, end = 0;
    const spoor_gene *run = spoor_genes_within(elements, contig, start - 1, last, &count);
    int status = close_passed(self, contig, start, error);
    for (const spoor_gene *own = run; status == SPOOR_OK && own < run + count; own++) {
        const size_t row = (size_t) (own - elements->genes);
        spoor_block_span(block, own->start, own->end, &first, &end);
        status = first < end ? add_columns(self, row, block, first, end, error) : SPOOR_OK;
        /* A block may hold any number of them. */
        if (status == SPOOR_OK && first < end && first > 0 && end < block->num_columns) {
            status = close_element(self, self->place_of[row] - 1, error);
        }
    }
    return status;
}

static int add_to_file(element_loop *self, const spoor_aligned_block *block, spoor_error *error)
{
    if (self->reader.is_maf) {
        return self->run->scores_path != NULL
                   ? SPOOR_OK
                   : spoor_fail(error, SPOOR_ERR_USAGE, "MAF needs --elements or --base-scores");
    }
    if (self->num_open == self->num_whole) {
        spoor_element_row *row = SPOOR_ADD_ROW(spoor_element_row, self->table);
        if (row == NULL || (row->chrom = spoor_table_intern(self->table, block->contig)) == NULL) {
            return spoor_no_memory(error);
        }
        row->name = row->chrom;
        row->start = 1;
    }
    row_of(self, self->table->num_rows - 1)->end = block->places[block->num_columns - 1] / 2;
    return add_columns(self, self->table->num_rows - 1, block, 0, block->num_columns, error);
}

static int take_block(void *context, const spoor_aligned_block *block, spoor_error *error)
{
    element_loop *self = context;
    const spoor_element_run *run = self->run;
    const char *contig =
        run->elements == NULL
            ? block->contig
            : spoor_contig_in_bed(&self->reader, run->paths.count, block, &run->elements->contigs);
    if (self->contigs.count == 0 && spoor_names_add(&self->contigs, contig) < 0) {
        return spoor_no_memory(error);
    }
    if (run->scores_path != NULL) {
        if (!spoor_base_scorer_add(&self->scorer, block)) {
            return spoor_no_memory(error);
        }
        spoor_wiggle_set_contig(&self->wiggle, contig);
        for (size_t column = 0; column < block->num_columns; column++) {
            if (block->places[column] % 2 == 0) {
                spoor_wiggle_add(&self->wiggle, block->places[column] / 2,
                                 self->scorer.known[self->scorer.numbers[column]]);
            }
        }
    }
    return run->elements != NULL ? add_to_elements(self, contig, block, error)
                                 : add_to_file(self, block, error);
}

static bool add_rows(const spoor_genes *elements, spoor_table *table)
{
    for (size_t index = 0; elements != NULL && index < elements->num_genes; index++) {
        const spoor_gene *own = &elements->genes[index];
        spoor_element_row *row = SPOOR_ADD_ROW(spoor_element_row, table);
        if (row == NULL) {
            return false;
        }
        row->chrom = spoor_table_intern(table, elements->contigs.items[own->contig]);
        row->start = own->start;
        row->end = own->end;
        row->name = spoor_table_intern(table, own->name);
        row->columns = 0;
    }
    return !table->lost_text;
}

static int check_aligned(const element_loop *self, spoor_error *error)
{
    const char *path = self->run->paths.items[0];
    if (self->contigs.count == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s has no alignment", path);
    }
    if (self->any_aligned || self->table->num_rows == 0) {
        return SPOOR_OK;
    }
    const spoor_element_row *first = row_of(self, 0);
    const spoor_names *unknown = &self->reader.unknown;
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "no element has two of the tree's species: the first is on '%s', and %s is "
                      "of '%s'%s%s",
                      first->chrom, path, self->contigs.items[0],
                      unknown->count > 0 ? "; the tree lacks " : "",
                      unknown->count > 0 ? unknown->items[0] : "");
}

static int test_files(void *context, spoor_error *error)
{
    element_loop *self = context;
    int status = SPOOR_OK;
    for (size_t index = self->first_file; status == SPOOR_OK && index < self->end_file; index++) {
        status = spoor_blocks_read(&self->reader, self->run->paths.items[index], error);
        if (status == SPOOR_OK && self->run->elements == NULL) {
            status = close_passed(self, "", INT64_MAX, error);
        }
    }
    status = status ? status : close_passed(self, "", INT64_MAX, error);
    return status ? status : test_whole(self, error);
}

/* The row of an element that another process tested. SIZE_MAX if there can be none. */
static size_t adopt_row(element_loop *self, size_t row)
{
    if (self->run->elements == NULL) {
        return SPOOR_ADD_ROW(spoor_element_row, self->table) ? self->table->num_rows - 1 : SIZE_MAX;
    }
    if (row >= self->table->num_rows) {
        return SIZE_MAX;
    }
    self->repeated = self->place_of[row] == SIZE_MAX ? row_of(self, row)->name : self->repeated;
    self->place_of[row] = SIZE_MAX;
    return row;
}

static void carry_elements(void *context, spoor_parcel *parcel)
{
    element_loop *self = context;
    spoor_parcel_carry_array(parcel, &self->rows, &self->num_rows, &self->row_capacity,
                             sizeof(size_t));
    for (size_t index = 0; index < self->num_rows && !parcel->bytes.failed; index++) {
        const size_t row =
            parcel->unpacking ? adopt_row(self, self->rows[index]) : self->rows[index];
        parcel->bytes.failed |= row == SIZE_MAX;
        if (row != SIZE_MAX) {
            spoor_rows_carry(self->table, row, 1, 0, parcel);
            self->any_aligned |= row_of(self, row)->columns > 0;
        }
    }
    spoor_names_carry(&self->reader.unknown, parcel);
    spoor_names_carry(&self->contigs, parcel);
}

static int test_in_steps(element_loop *self, spoor_error *error)
{
    const spoor_element_run *run = self->run;
    const size_t each = run->steps == NULL      ? run->paths.count
                        : run->elements != NULL ? 1
                                                : FILES_PER_STEP;
    int status = SPOOR_OK;
    for (; status == SPOOR_OK && self->end_file < run->paths.count; self->first_file += each) {
        self->end_file = SPOOR_MIN(self->first_file + each, run->paths.count);
        self->num_rows = 0;
        status = spoor_step_run(run->steps, (spoor_step_id){0, self->first_file / each}, test_files,
                                carry_elements, self, error);
    }
    return status == SPOOR_OK && self->repeated != NULL ? fail_repeated(self, self->repeated, error)
                                                        : status;
}

int spoor_test_elements(const spoor_element_run *run, spoor_table *table, spoor_error *error)
{
    const size_t most = run->elements != NULL ? run->elements->num_genes : run->paths.count;
    element_loop self = {run,
                         table,
                         {&run->lineage->model->species, take_block, &self},
                         .place_of = calloc(most + 1, sizeof(size_t))};
    int status =
        self.place_of != NULL && add_rows(run->elements, table) ? SPOOR_OK : spoor_no_memory(error);
    if (status == SPOOR_OK && run->scores_path != NULL) {
        status = spoor_base_scorer_start(&self.scorer, run->lineage)
                     ? spoor_output_open(&self.wiggle.output, run->scores_path, error)
                     : spoor_no_memory(error);
    }
    status = status ? status : test_in_steps(&self, error);
    status = status || spoor_steps_are_partial(run->steps) ? status : check_aligned(&self, error);
    spoor_note_unknown_species(&self.reader, table);
    for (size_t index = 0; index < self.num_open; index++) {
        spoor_columns_free(&self.open[index].columns);
    }
    free(self.open);
    free(self.rows);
    free(self.place_of);
    spoor_names_free(&self.contigs);
    spoor_base_scorer_free(&self.scorer);
    return spoor_wiggle_close(&self.wiggle, status, error);
}
