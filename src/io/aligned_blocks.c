#include "io/aligned_blocks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/genome.h"
#include "io/lines.h"
#include "model/mask_set.h"

enum {
    FASTA_BLOCK = 1 << 14,
    MOST_UNKNOWN = 1000,
    VALID = 16 /* Set in the code of every letter that an alignment may have. */
};

#define LETTER(letter, bases) \
    [letter] = VALID | (15 ^ (bases)), [(letter) + 32] = VALID | (15 ^ (bases))

static const uint8_t codes[256] = {
    LETTER('A', 1),  LETTER('C', 2),  LETTER('G', 4),  LETTER('T', 8),  LETTER('U', 8),
    LETTER('M', 3),  LETTER('R', 5),  LETTER('W', 9),  LETTER('S', 6),  LETTER('Y', 10),
    LETTER('K', 12), LETTER('V', 7),  LETTER('H', 11), LETTER('D', 13), LETTER('B', 14),
    LETTER('N', 15), LETTER('X', 15), ['-'] = VALID,   ['?'] = VALID,   ['*'] = VALID,
};

typedef struct {
    spoor_block_reader *reader;
    spoor_aligned_block block;
    const uint8_t **rows;
    spoor_text *buffers; /* By species. */
    int *copies;         /* Likewise, in this block. */
    int64_t *places;
    size_t capacity;
    int64_t position; /* Of the reference's last base. */
    bool is_reversed;
    bool follows;                 /* The last block was of this contig, */
    int64_t last_start, last_end; /* between these places. */
    spoor_text contig, reference, word;
    spoor_arena arena;
} assembler;

/* -1 if it is none. *length_out is that of the part of the name that is the species'. */
static int64_t species_of(assembler *self, const char *name, size_t *length_out)
{
    const spoor_names *species = self->reader->species;
    for (size_t length = strlen(name); length > 0; length--) {
        if (name[length] == '\0' || name[length] == '.') {
            spoor_text_clear(&self->word);
            spoor_text_append(&self->word, name, *length_out = length);
            const int64_t found = spoor_names_find(species, spoor_text_string(&self->word));
            if (found >= 0) {
                return found;
            }
        }
    }
    spoor_names *unknown = &self->reader->unknown;
    const char *word = spoor_text_string(&self->word);
    if (spoor_names_find(unknown, word) >= 0) {
        return -1;
    }
    for (size_t index = 0; index < species->count; index++) {
        if (strcasecmp(species->items[index], word) == 0) {
            return (int64_t) index;
        }
    }
    self->word.failed |= unknown->count < MOST_UNKNOWN && spoor_names_add(unknown, word) < 0;
    return -1;
}

static bool start_block(assembler *self, const char *reference, size_t count)
{
    if (!SPOOR_RESERVE(self->places, self->capacity, count + 1)) {
        return false;
    }
    for (size_t column = 0; column < count; column++) {
        const bool is_gap = reference[self->is_reversed ? count - 1 - column : column] == '-';
        self->position += !is_gap;
        self->places[column] = 2 * self->position + is_gap;
    }
    memset(self->rows, 0, self->reader->species->count * sizeof(*self->rows));
    memset(self->copies, 0, self->reader->species->count * sizeof(*self->copies));
    self->block = (spoor_aligned_block){self->contig.data, count, self->places, self->rows};
    return true;
}

/* A species with two rows has paralogues, which would look fast, so it counts as absent. */
static int add_row(assembler *self, size_t species, const char *letters, spoor_error *error)
{
    const size_t count = self->block.num_columns;
    uint8_t *row = (uint8_t *) spoor_text_reserve(&self->buffers[species], count + 1);
    if (row == NULL) {
        return spoor_no_memory(error);
    }
    uint8_t all = VALID;
    for (size_t column = 0; column < count; column++) {
        const uint8_t code = codes[(uint8_t) letters[column]];
        all &= code;
        row[column] = code & 15;
    }
    if (!(all & VALID)) {
        while (codes[(uint8_t) *letters] != 0) {
            letters++;
        }
        return spoor_fail(error, SPOOR_ERR_DATA, "%s has '%c', which is no base of DNA or gap (-)",
                          self->reader->species->items[species],
                          *letters > ' ' && *letters <= '~' ? *letters : '?');
    }
    static const uint8_t complements[16] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    for (size_t left = 0; self->is_reversed && 2 * left < count; left++) {
        const uint8_t code = row[left];
        row[left] = complements[row[count - 1 - left]];
        row[count - 1 - left] = complements[code];
    }
    self->rows[species] = ++self->copies[species] == 1 ? row : NULL;
    return SPOOR_OK;
}

/* Real files have neighbours that share a few bases, which must count once. */
static void trim_overlap(assembler *self)
{
    spoor_aligned_block *block = &self->block;
    size_t skipped = 0;
    if (self->follows && block->places[0] >= self->last_start) {
        skipped = spoor_lower_bound(block->places, block->num_columns, self->last_end + 1);
    }
    self->last_start = block->places[0];
    self->last_end = skipped == block->num_columns ? self->last_end : 2 * self->position;
    block->places += skipped;
    block->num_columns -= skipped;
    for (size_t species = 0; species < self->reader->species->count; species++) {
        self->rows[species] = self->rows[species] ? self->rows[species] + skipped : NULL;
    }
}

static int finish_block(assembler *self, spoor_error *error)
{
    if (self->block.num_columns > 0) {
        trim_overlap(self);
    }
    const int status = self->word.failed || self->contig.failed || self->reference.failed
                           ? spoor_no_memory(error)
                       : self->block.num_columns == 0
                           ? SPOOR_OK
                           : self->reader->visit(self->reader->context, &self->block, error);
    self->block.num_columns = 0;
    return status;
}

enum {
    SOURCE = 1,
    START,
    SIZE,
    STRAND,
    SOURCE_SIZE,
    TEXT,
    NUM_FIELDS
};

static int start_maf_block(assembler *self, const spoor_lines *lines, char *const *fields,
                           size_t name_length, spoor_error *error)
{
    const char *source = fields[SOURCE];
    int64_t start = 0, size = 0, whole = 0;
    if (!spoor_parse_integer(fields[START], &start) || !spoor_parse_integer(fields[SIZE], &size) ||
        !spoor_parse_integer(fields[SOURCE_SIZE], &whole) || start < 0 || size < 0 ||
        SPOOR_MAX(SPOOR_MAX(start, size), whole) > SPOOR_FARTHEST_POSITION ||
        start + size > whole || strchr("+-", fields[STRAND][0]) == NULL) {
        return spoor_lines_fail(lines, error, "the start, size, strand or length is not valid");
    }
    if (self->reference.length == 0) {
        spoor_text_append(&self->reference, source, name_length);
    }
    if (!self->reference.failed &&
        (self->reference.length != name_length ||
         strncmp(spoor_text_string(&self->reference), source, name_length) != 0)) {
        return spoor_lines_fail(lines, error, "each block must start with the reference, %s",
                                spoor_text_string(&self->reference));
    }
    const char *contig = source[name_length] ? source + name_length + 1 : source;
    self->follows = strcmp(contig, spoor_text_string(&self->contig)) == 0;
    spoor_text_clear(&self->contig);
    spoor_text_add(&self->contig, contig);
    self->is_reversed = fields[STRAND][0] == '-';
    const int64_t before = self->position = self->is_reversed ? whole - start - size : start;
    if (!start_block(self, fields[TEXT], strlen(fields[TEXT]))) {
        return spoor_no_memory(error);
    }
    return self->position - before == size
               ? SPOOR_OK
               : spoor_lines_fail(lines, error, "the row has %" PRId64 " bases, and says %" PRId64,
                                  self->position - before, size);
}

static int read_maf_row(assembler *self, const spoor_lines *lines, spoor_error *error)
{
    char *fields[NUM_FIELDS + 1], *rest = NULL;
    for (size_t field = 0; field <= NUM_FIELDS; field++) {
        fields[field] = strtok_r(field == 0 ? lines->line : NULL, " \t", &rest);
    }
    if (fields[TEXT] == NULL || fields[NUM_FIELDS] != NULL) {
        return spoor_lines_fail(lines, error,
                                "a row of MAF is s, source, start, size, strand, length and text");
    }
    size_t name_length = 0;
    const int64_t species = species_of(self, fields[SOURCE], &name_length);
    if (self->block.num_columns == 0 && start_maf_block(self, lines, fields, name_length, error)) {
        return error->status;
    }
    if (strlen(fields[TEXT]) != self->block.num_columns) {
        return spoor_lines_fail(lines, error, "the row has %zu columns, and the block's first %zu",
                                strlen(fields[TEXT]), self->block.num_columns);
    }
    return species < 0 || add_row(self, (size_t) species, fields[TEXT], error) == SPOOR_OK
               ? SPOOR_OK
               : spoor_fail_within(error, "%s:%zu", lines->path, lines->number);
}

static int read_maf(assembler *self, spoor_lines *lines, spoor_error *error)
{
    while (spoor_lines_next(lines, error)) {
        const char *line = lines->line + strspn(lines->line, " \t");
        const bool is_keyed = line[0] >= 'a' && line[0] <= 'z' && strchr(" \t", line[1]) != NULL;
        if (is_keyed && line[0] == 'a') {
            lines->status = finish_block(self, error);
        } else if (is_keyed && line[0] == 's') {
            lines->status = read_maf_row(self, lines, error);
        } else if (!is_keyed && strchr("#", line[0]) == NULL && strncmp(line, "track", 5) != 0) {
            lines->status = spoor_lines_fail(lines, error, "this is neither MAF nor FASTA");
        }
    }
    return lines->status ? lines->status : finish_block(self, error);
}

static int match_sequences(assembler *self, const spoor_genome *genome, int64_t *species_out,
                           spoor_error *error)
{
    const spoor_names *names = spoor_genome_contigs(genome);
    for (size_t row = 0; row < names->count; row++) {
        const int64_t species = species_out[row] =
            species_of(self, names->items[row], &(size_t){0});
        if (spoor_genome_length(genome, row) != spoor_genome_length(genome, 0)) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "%s has %" PRId64 " columns and %s has %" PRId64
                              ", so they are not aligned",
                              names->items[0], spoor_genome_length(genome, 0), names->items[row],
                              spoor_genome_length(genome, row));
        }
        if (species >= 0 && ++self->copies[species] > 1) {
            return spoor_fail(error, SPOOR_ERR_DATA, "two sequences are of %s",
                              self->reader->species->items[species]);
        }
    }
    return SPOOR_OK;
}

static int read_fasta(assembler *self, spoor_genome *genome, const char *path, spoor_error *error)
{
    const size_t num_rows = spoor_genome_contigs(genome)->count;
    int64_t *species = SPOOR_NEW(&self->arena, int64_t, num_rows);
    char *letters = SPOOR_NEW(&self->arena, char, FASTA_BLOCK);
    char *stem = spoor_path_stem(path);
    spoor_text_add(&self->contig, stem != NULL ? stem : "");
    int status = self->arena.failed || stem == NULL ? spoor_no_memory(error)
                                                    : match_sequences(self, genome, species, error);
    free(stem);
    const int64_t length = num_rows > 0 ? spoor_genome_length(genome, 0) : 0;
    for (int64_t done = 0; status == SPOOR_OK && done < length; done += FASTA_BLOCK) {
        const size_t count = (size_t) SPOOR_MIN(length - done, FASTA_BLOCK);
        for (size_t row = 0; status == SPOOR_OK && row < num_rows; row++) {
            if (row == 0 || species[row] >= 0) {
                status = spoor_genome_read(genome, row, done + 1, count, letters, error);
            }
            if (status == SPOOR_OK && row == 0 && !start_block(self, letters, count)) {
                status = spoor_no_memory(error);
            }
            if (status == SPOOR_OK && species[row] >= 0) {
                status = add_row(self, (size_t) species[row], letters, error);
            }
        }
        status = status ? status : finish_block(self, error);
    }
    return status == SPOOR_ERR_DATA ? spoor_fail_within(error, "%s", path) : status;
}

int spoor_blocks_read(spoor_block_reader *reader, const char *path, spoor_error *error)
{
    const size_t count = reader->species->count;
    assembler self = {reader};
    self.rows = SPOOR_NEW(&self.arena, const uint8_t *, count);
    self.buffers = SPOOR_NEW(&self.arena, spoor_text, count);
    self.copies = SPOOR_NEW(&self.arena, int, count);
    spoor_genome *genome = NULL;
    spoor_lines lines;
    int status = spoor_lines_open(&lines, path, error);
    status = self.arena.failed ? spoor_no_memory(error) : status;
    if (status == SPOOR_OK) {
        const char *text = lines.own_stream.data + strspn(lines.own_stream.data, " \t\r\n");
        reader->is_maf = text[0] != '>' && text[0] != ';';
        status = reader->is_maf ? read_maf(&self, &lines, error)
                 : spoor_genome_unpack(&lines, &genome, error)
                     ? error->status
                     : read_fasta(&self, genome, lines.path, error);
    }
    spoor_genome_close(genome);
    spoor_lines_close(&lines);
    for (size_t species = 0; self.buffers != NULL && species < count; species++) {
        spoor_text_free(&self.buffers[species]);
    }
    spoor_text_free(&self.contig);
    spoor_text_free(&self.reference);
    spoor_text_free(&self.word);
    free(self.places);
    spoor_arena_free(&self.arena);
    return status;
}
