#include "io/alignment_file.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRICT_NAME_WIDTH = 10
};

/* The length of a file's name without .gz and the extension of an alignment; 0 if it has none. */
static size_t stem_length(const char *name)
{
    static const char *const extensions[] = {".fa",  ".fas", ".fasta",  ".fna",  ".ffn", ".afa",
                                             ".aln", ".phy", ".phylip", ".paml", ".nuc"};
    const size_t length = strlen(name) - (spoor_ends_with(name, ".gz") ? strlen(".gz") : 0);
    for (size_t index = 0; index < SPOOR_COUNT(extensions); index++) {
        const size_t size = strlen(extensions[index]);
        if (length > size && strncasecmp(name + length - size, extensions[index], size) == 0) {
            return length - size;
        }
    }
    return 0;
}

static int is_alignment(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && stem_length(entry->d_name) > 0;
}

int spoor_alignment_files_list(const char *path, spoor_strings *paths, spoor_arena *arena,
                               spoor_error *error)
{
    struct dirent **entries = NULL;
    const int count =
        stem_length(path) > 0 ? -1 : scandir(path, &entries, is_alignment, versionsort);
    bool added = count >= 0 || spoor_strings_add(paths, path, arena);
    spoor_text joined = {0};
    for (int index = 0; index < count; index++) {
        spoor_text_clear(&joined);
        spoor_text_printf(&joined, "%s/%s", path, entries[index]->d_name);
        added = added && !joined.failed && spoor_strings_add(paths, joined.data, arena);
        free(entries[index]);
    }
    free(entries);
    spoor_text_free(&joined);
    if (count == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s has no .fa, .fasta or .phy files", path);
    }
    return added ? SPOOR_OK : spoor_no_memory(error);
}

int spoor_alignment_file_open(spoor_alignment_file *file, const char *path, spoor_error *error)
{
    spoor_lines_close(&file->lines);
    file->path = path;
    file->num_read = 0;
    file->record.line = 0;
    file->at_header = false;
    const int status = spoor_lines_open(&file->lines, path, error);
    if (status == SPOOR_OK) {
        const char *text = file->lines.own_stream.data;
        const char first = text[strspn(text, " \t\r\n")];
        file->is_fasta = first == '>' || first == ';';
    }
    return status;
}

static int read_fasta(spoor_alignment_file *file, spoor_error *error)
{
    while (spoor_fasta_next(&file->lines, &file->record, error)) {
        spoor_sequence *sequence =
            spoor_alignment_add(&file->alignment, spoor_text_string(&file->record.name));
        if (sequence == NULL) {
            return spoor_no_memory(error);
        }
        const spoor_text spare = sequence->bases;
        sequence->bases = file->record.sequence;
        file->record.sequence = spare;
    }
    return file->lines.status;
}

/* Such as " 5 1200 I". */
static bool parse_header(const char *line, size_t *count_out, size_t *length_out)
{
    char *end = NULL;
    *count_out = isdigit((unsigned char) line[strspn(line, " \t")]) ? strtoul(line, &end, 10) : 0;
    *length_out = *count_out > 0 && isblank((unsigned char) *end) ? strtoul(end, &end, 10) : 0;
    return *length_out > 0 && end[strspn(end, " \tISis")] == '\0';
}

/* Keep the lines up to the next header in `block`, each with its terminator. */
static void gather_block(spoor_alignment_file *file, spoor_error *error)
{
    size_t count = 0;
    size_t length = 0;
    spoor_text_clear(&file->block);
    file->at_header = false;
    while (!file->at_header && spoor_lines_next(&file->lines, error)) {
        const char *line = file->lines.line;
        file->at_header = parse_header(line, &count, &length);
        if (!file->at_header && line[strspn(line, " \t")] != '\0') {
            spoor_text_append(&file->block, line, file->lines.length + 1);
        }
    }
}

static void add_bases(spoor_text *bases, const char *text)
{
    static const char ignored[] = " \t0123456789";
    while (*(text += strspn(text, ignored)) != '\0') {
        const size_t length = strcspn(text, ignored);
        spoor_text_append(bases, text, length);
        text += length;
    }
}

typedef struct {
    bool interleaved;
    bool strict; /* Names fill ten columns, instead of ending at a space. */
} phylip_layout;

static spoor_sequence *start_sequence(spoor_alignment *alignment, const char *line, bool strict)
{
    line += strict ? 0 : strspn(line, " \t");
    size_t width = strict ? strnlen(line, STRICT_NAME_WIDTH) : strcspn(line, " \t");
    spoor_sequence *sequence = spoor_alignment_add(alignment, "");
    if (sequence != NULL) {
        add_bases(&sequence->bases, line + width);
        while (width > 0 && line[width - 1] == ' ') {
            width--;
        }
        spoor_text_append(&sequence->name, line, width);
    }
    return sequence;
}

/* *fits_out is true if, read in this way, the block is `count` sequences of `length` bases. */
static int try_layout(spoor_alignment_file *file, phylip_layout layout, size_t count, size_t length,
                      bool *fits_out, spoor_error *error)
{
    spoor_alignment *alignment = &file->alignment;
    spoor_sequence *current = NULL;
    alignment->count = 0;
    for (size_t at = 0, number = 0; at < file->block.length; number++) {
        const char *line = file->block.data + at;
        at += strlen(line) + 1;
        if (layout.interleaved ? number < count
                               : current == NULL || current->bases.length >= length) {
            if ((current = start_sequence(alignment, line, layout.strict)) == NULL) {
                return spoor_no_memory(error);
            }
        } else {
            current = layout.interleaved ? &alignment->sequences[number % count] : current;
            add_bases(&current->bases, line);
        }
    }
    *fits_out = alignment->count == count;
    for (size_t index = 0; index < alignment->count; index++) {
        const spoor_sequence *sequence = &alignment->sequences[index];
        if (sequence->name.failed || sequence->bases.failed) {
            return spoor_no_memory(error);
        }
        *fits_out &= sequence->bases.length == length;
    }
    return SPOOR_OK;
}

/* A dot stands for the first sequence's base. */
static void expand_dots(const spoor_alignment *alignment)
{
    for (size_t index = 1; index < alignment->count; index++) {
        char *bases = alignment->sequences[index].bases.data;
        for (char *dot = bases; (dot = strchr(dot, '.')) != NULL; dot++) {
            *dot = alignment->sequences[0].bases.data[dot - bases];
        }
    }
}

static int read_phylip(spoor_alignment_file *file, spoor_error *error)
{
    static const phylip_layout layouts[] = {
        {false, false}, {true, false}, {false, true}, {true, true}};
    if (file->num_read == 1) {
        gather_block(file, error);
    }
    size_t count = 0;
    size_t length = 0;
    if (!file->at_header || !parse_header(file->lines.line, &count, &length)) {
        return file->lines.status != SPOOR_OK
                   ? file->lines.status
                   : spoor_fail(error, SPOOR_ERR_DATA, "%s is neither FASTA nor PHYLIP",
                                file->path);
    }
    const size_t header_line = file->lines.number;
    gather_block(file, error);
    if (file->lines.status != SPOOR_OK || file->block.failed) {
        return file->block.failed ? spoor_no_memory(error) : file->lines.status;
    }
    for (size_t index = 0; index < SPOOR_COUNT(layouts); index++) {
        bool fits = false;
        if (try_layout(file, layouts[index], count, length, &fits, error) != SPOOR_OK) {
            return error->status;
        }
        if (fits) {
            expand_dots(&file->alignment);
            return SPOOR_OK;
        }
    }
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%s:%zu: what follows is not %zu sequences of %zu bases", file->path,
                      header_line, count, length);
}

int spoor_alignment_file_next(spoor_alignment_file *file, bool *found_out, spoor_error *error)
{
    *found_out = file->num_read == 0 || file->at_header;
    if (!*found_out) {
        return SPOOR_OK;
    }
    file->num_read++;
    file->alignment.count = 0;
    const int status = file->is_fasta ? read_fasta(file, error) : read_phylip(file, error);
    spoor_text *name = &file->alignment.name;
    const char *base = basename(file->path);
    const size_t stem = stem_length(base);
    spoor_text_clear(name);
    spoor_text_append(name, base, stem > 0 ? stem : strlen(base));
    if (file->num_read > 1 || file->at_header) {
        spoor_text_printf(name, ":%zu", file->num_read);
    }
    return name->failed ? spoor_no_memory(error) : status;
}

void spoor_alignment_file_close(spoor_alignment_file *file)
{
    spoor_lines_close(&file->lines);
    spoor_alignment_free(&file->alignment);
    spoor_fasta_record_free(&file->record);
    spoor_text_free(&file->block);
}
