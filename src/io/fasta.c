#include "io/fasta.h"

#include <string.h>

size_t spoor_fasta_squeeze(char *bases, size_t size)
{
    if (memchr(bases, ' ', size) == NULL && memchr(bases, '\t', size) == NULL) {
        return size;
    }
    size_t kept = 0;
    for (size_t index = 0; index < size; index++) {
        bases[kept] = bases[index];
        kept += bases[kept] != ' ' && bases[kept] != '\t';
    }
    return kept;
}

/* Gather sequence up to the next header or the end. */
static void read_to_header(spoor_lines *lines, spoor_fasta_record *record, spoor_error *error)
{
    spoor_text_clear(&record->sequence);
    record->at_header = false;
    while (!record->at_header && spoor_lines_next(lines, error)) {
        record->at_header = lines->line[0] == '>';
        if (record->at_header || lines->line[0] == ';') {
            continue;
        }
        spoor_text_append(&record->sequence, lines->line, lines->length);
        if (record->line == 0 && spoor_fasta_squeeze(lines->line, lines->length) > 0) {
            lines->status = spoor_lines_fail(lines, error, "FASTA starts with a line '>name'");
        }
    }
    char *bases = record->sequence.data;
    if (bases != NULL) {
        spoor_text_commit(&record->sequence,
                          bases + spoor_fasta_squeeze(bases, record->sequence.length));
    }
}

bool spoor_fasta_next(spoor_lines *lines, spoor_fasta_record *record, spoor_error *error)
{
    if (record->line == 0) {
        read_to_header(lines, record, error);
    }
    if (!record->at_header) {
        return false;
    }
    const char *name = lines->line + 1 + strspn(lines->line + 1, " \t");
    spoor_text_clear(&record->name);
    spoor_text_append(&record->name, name, strcspn(name, " \t"));
    record->line = lines->number;
    read_to_header(lines, record, error);
    if (record->name.failed || record->sequence.failed) {
        lines->status = spoor_no_memory(error);
    }
    return lines->status == SPOOR_OK;
}

void spoor_fasta_record_free(spoor_fasta_record *record)
{
    spoor_text_free(&record->name);
    spoor_text_free(&record->sequence);
}
