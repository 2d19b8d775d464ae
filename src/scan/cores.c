#include "scan/cores.h"

#include <string.h>

#include "base/text.h"

size_t spoor_count_reason(const spoor_table *rows, const char *name)
{
    const int column = spoor_table_find(rows, "reason");
    size_t count = 0;
    for (size_t row = 0; row < rows->num_rows; row++) {
        const char *reason = spoor_table_row(rows, row)[column].text;
        count += reason != NULL && strcmp(reason, name) == 0;
    }
    return count;
}

void spoor_note_reasons(const char *method, const spoor_reason *reasons, size_t num_reasons,
                        spoor_table *rows)
{
    spoor_text list = {0};
    for (const spoor_reason *reason = reasons; reason < reasons + num_reasons; reason++) {
        const size_t count = reason->name == NULL ? 0 : spoor_count_reason(rows, reason->name);
        if (count > 0) {
            spoor_text_printf(&list, "%s %zu %s", list.length > 0 ? ";" : "", count,
                              reason->explanation);
        }
    }
    if (list.length > 0) {
        spoor_table_note(rows, "%s is NA at some of its %zu SNPs:%s", method, rows->num_rows,
                         spoor_text_string(&list));
    } else if (rows->num_rows == 0) {
        spoor_table_note(rows,
                         "%s found no SNP to score: it takes two samples or more, and SNPs that "
                         "are common and well called",
                         method);
    }
    spoor_text_free(&list);
}

void spoor_note_polarity(const char *method, const spoor_study *study, spoor_table *columns)
{
    if (!study->polarised) {
        spoor_table_note(columns,
                         "with no ancestral alleles (see --ancestral), %s sets the minor allele "
                         "against the major: read its size, not its sign",
                         method);
    }
}
