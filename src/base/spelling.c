#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/numeric.h"

enum {
    LONGEST_WORD = 63
};

/* Levenshtein's, ignoring letter case. */
static size_t edit_distance(const char *typed, size_t length, const char *candidate)
{
    size_t row[LONGEST_WORD + 1];
    for (size_t i = 0; i <= length; i++) {
        row[i] = i;
    }
    for (; *candidate != '\0'; candidate++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t replaced = diagonal + (tolower((unsigned char) typed[i - 1]) !=
                                                tolower((unsigned char) *candidate));
            diagonal = row[i];
            row[i] = SPOOR_MIN(replaced, SPOOR_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

void spoor_spelling_consider(spoor_spelling *spelling, const char *candidate)
{
    const size_t length = strnlen(spelling->typed, LONGEST_WORD);
    const size_t distance = edit_distance(spelling->typed, length, candidate);
    if (2 * distance <= length && distance <= 3 &&
        (spelling->nearest == NULL || distance < spelling->distance)) {
        spelling->nearest = candidate;
        spelling->distance = distance;
    }
}
