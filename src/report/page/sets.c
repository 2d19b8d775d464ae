/* The sets of genes that `scan --sets` tested. */
#include "base/numeric.h"
#include "report/page/writer.h"

enum {
    SETS_SHOWN = 10,
    GENES_SHOWN = 3
};

#define NOTABLE_Q 0.05

static void add_set(spoor_page *page, const spoor_set_row *set)
{
    spoor_page_add(page,
                   "<tr><td class=\"words\">%s</td><td class=\"number\">%s</td>"
                   "<td class=\"number\">%s</td><td class=\"number\">%s</td>"
                   "<td class=\"number\">%s</td><td>",
                   spoor_say_in_words(&page->arena, spoor_name_or_na(set->set)),
                   spoor_say_fixed((double) set->observed, 0).text,
                   spoor_say_number(set->expected, 2).text, spoor_say_number(set->p_value, 2).text,
                   spoor_say_number(set->q_value, 2).text);
    spoor_page_add_names(page, set->hits, GENES_SHOWN);
    spoor_page_add(page, "</td></tr>\n");
}

/* Regions are in order of rank, and the significant ones first. */
static bool are_significant(const spoor_page *page, int64_t count)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    return count > 0 && (size_t) count <= regions->num_rows &&
           spoor_is_significant(SPOOR_ROW(spoor_region_row, regions, (size_t) count - 1));
}

void spoor_page_add_sets(spoor_page *page)
{
    const spoor_table *sets = spoor_page_table(page, SPOOR_FOUND_SETS);
    if (sets->num_rows == 0) {
        return;
    }
    const spoor_set_row *first = SPOOR_ROW(spoor_set_row, sets, 0), *control = first;
    double significant = 0, by_chance = 0;
    for (size_t row = 0; row < sets->num_rows; row++) {
        const spoor_set_row *set = SPOOR_ROW(spoor_set_row, sets, row);
        significant += set->q_value <= NOTABLE_Q;
        by_chance += set->control_q_value <= NOTABLE_Q;
        control = set->control_p_value < control->control_p_value ? set : control;
    }
    spoor_page_add(
        page,
        "<h2>Sets of genes</h2>\n<p>Of %s, %s at q ≤ 0.05. Each is judged by how many of "
        "the best %s touch it, against the same regions moved to like places.%s</p>\n",
        spoor_page_count(page, (double) sets->num_rows, "set"),
        significant == 0
            ? "none stands out"
            : spoor_say(&page->arena, "%.0f stand%s out", significant, significant == 1 ? "s" : ""),
        spoor_page_count(page, (double) first->regions, "region"),
        !are_significant(page, first->regions)
            ? " Not all of those regions are significant, so some may be neutral."
            : "");
    spoor_page_add(page, "<div class=\"scroll\"><table aria-label=\"Sets of genes\"><thead><tr>"
                         "<th>Set</th><th class=\"number\">Regions</th>"
                         "<th class=\"number\">Expected</th><th class=\"number\">p</th>"
                         "<th class=\"number\">q</th><th>Genes</th></tr></thead><tbody>\n");
    for (size_t row = 0; row < SPOOR_MIN(sets->num_rows, SETS_SHOWN); row++) {
        add_set(page, SPOOR_ROW(spoor_set_row, sets, row));
    }
    spoor_page_add(
        page,
        "</tbody></table></div>\n<p>Negative control: regions placed at random give %s at "
        "q ≤ 0.05, and their best set is “%s” (p = %s). details/sets.tsv has every "
        "set.</p>\n",
        spoor_page_count(page, by_chance, "set"),
        spoor_say_in_words(&page->arena, spoor_name_or_na(control->set)),
        spoor_say_number(control->control_p_value, 2).text);
}
