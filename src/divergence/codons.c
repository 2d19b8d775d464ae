#include "divergence/codons.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int check_letters(const spoor_sequence *sequence, size_t codon, spoor_error *error)
{
    for (size_t place = 3 * codon; place < 3 * codon + 3; place++) {
        const int letter = toupper((unsigned char) sequence->bases.data[place]);
        if (strchr("ACGTURYSWKMBDHVNX-?.*!~", letter) == NULL) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "sequence %s has '%c' at base %zu, which is not a nucleotide",
                              sequence->name.data, isprint(letter) ? letter : '?', place + 1);
        }
    }
    return SPOOR_OK;
}

static bool is_last_codon(const spoor_sequence *sequence, size_t codon)
{
    const char *rest = sequence->bases.data + 3 * codon + 3;
    return rest[strspn(rest, "-?.~Nn")] == '\0';
}

int spoor_codons_read(spoor_codons *codons, const spoor_code *code,
                      const spoor_alignment *alignment, spoor_error *error)
{
    int status = spoor_alignment_check(alignment, error);
    if (status != SPOOR_OK) {
        return status;
    }
    const size_t num_bases = alignment->sequences[0].bases.length;
    if (num_bases % 3 != 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "frame error: %zu bases are not a whole number of codons", num_bases);
    }
    const size_t length = num_bases / 3;
    codons->length = length;
    codons->num_internal_stops = 0;
    if (!SPOOR_RESERVE(codons->codons, codons->capacity, alignment->count * length)) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0; index < alignment->count && status == SPOOR_OK; index++) {
        const spoor_sequence *sequence = &alignment->sequences[index];
        const char *letters = sequence->bases.data;
        uint8_t *row = spoor_codons_row(codons, index);
        for (size_t column = 0; column < length && status == SPOOR_OK; column++) {
            unsigned codon = spoor_read_codon(letters + 3 * column);
            if (codon == SPOOR_NO_CODON) {
                status = check_letters(sequence, column, error);
            } else if (spoor_is_stop(code, codon)) {
                codon = SPOOR_NO_CODON;
                if (!is_last_codon(sequence, column) && codons->num_internal_stops++ == 0) {
                    codons->stop_sequence = index;
                    codons->stop_codon = column;
                }
            }
            row[column] = codon;
        }
    }
    return status;
}

int spoor_codons_fail_at_stop(const spoor_codons *codons, const spoor_alignment *alignment,
                              spoor_error *error)
{
    const spoor_sequence *sequence = &alignment->sequences[codons->stop_sequence];
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "sequence %s has an internal stop, %.3s, at codon %zu (base %zu)",
                      sequence->name.data, sequence->bases.data + 3 * codons->stop_codon,
                      codons->stop_codon + 1, 3 * codons->stop_codon + 1);
}

void spoor_codons_free(spoor_codons *codons)
{
    free(codons->codons);
    *codons = (spoor_codons){0};
}
