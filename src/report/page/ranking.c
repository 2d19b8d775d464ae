/* The table of regions. */
#include <string.h>

#include "base/numeric.h"
#include "report/page/parts.h"

enum {
    MOST_ROWS = 500, /* Without the script, which has them all. */
    LEAST_PRINTED = 10,
    MOST_PRINTED = 60,
    NAMES_IN_A_ROW = 3
};

spoor_ranking_columns spoor_page_ranking_columns(const spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    spoor_ranking_columns filled = {0};
    for (size_t row = 0; row < regions->num_rows; row++) {
        const spoor_region_row *region = SPOOR_ROW(spoor_region_row, regions, row);
        filled.population |= region->population != NULL;
        filled.selected_in |= region->selected_in != NULL;
        filled.s |= !isnan(region->s);
        filled.flags |= region->flags != NULL;
        filled.p_value |= !isnan(region->p_value);
        filled.genes |= region->genes != NULL && region->genes[0] != '\0';
    }
    return filled;
}

size_t spoor_page_printed_rows(const spoor_page *page)
{
    const size_t wanted = SPOOR_CLAMP(page->num_significant, LEAST_PRINTED, MOST_PRINTED);
    return SPOOR_MIN(wanted, spoor_page_table(page, SPOOR_FOUND_REGIONS)->num_rows);
}

/* With a hyphen for its minus, so that a spreadsheet reads a copy of it as a number. */
static void add_number(spoor_page *page, const char *name, spoor_phrase shown)
{
    char *minus = strstr(shown.text, "−");
    if (minus != NULL) {
        *minus = '-';
        memmove(minus + 1, minus + strlen("−"), strlen(minus + strlen("−")) + 1);
    }
    spoor_page_add(page, "<td class=\"number %s\">%s</td>", name, shown.text);
}

/* The labels of the first few statistics. */
static void add_evidence(spoor_page *page, const char *evidence)
{
    const spoor_strings items = spoor_page_split(page, evidence);
    spoor_page_add(page, "<td class=\"evidence\">");
    for (size_t index = 0; index < SPOOR_MIN(items.count, NAMES_IN_A_ROW); index++) {
        const char *item = items.items[index];
        const char *column = spoor_say(&page->arena, "%.*s", (int) strcspn(item, "="), item);
        spoor_page_add(page, "%s%s", index == 0 ? "" : ", ",
                       spoor_scan_view_label(&page->view, column));
    }
    spoor_page_add(page, "</td>");
}

static void add_words(spoor_page *page, const char *name, const char *words)
{
    spoor_page_add(page, "<td class=\"%s\">%s</td>", name, words);
}

void spoor_page_add_row(spoor_page *page, const spoor_region_row *region,
                        spoor_ranking_columns filled)
{
    spoor_page_add(page, "<tr class=\"%s%s\">", spoor_is_significant(region) ? "significant" : "",
                   region->rank > (int64_t) spoor_page_printed_rows(page) ? " unprinted" : "");
    add_number(page, "rank", spoor_say_fixed((double) region->rank, 0));
    spoor_page_add(page, "<td class=\"region\">");
    spoor_page_add_link(page, region);
    spoor_page_add(page, "</td>");
    add_number(page, "width", spoor_say_length((double) (region->end - region->start + 1)));
    spoor_page_add(page, "<td class=\"kind\">");
    spoor_page_add_type(page, region);
    spoor_page_add(page, "</td>");
    if (filled.population) {
        add_words(page, "population", spoor_say_group(region->population));
    }
    if (filled.selected_in) {
        add_words(page, "selected",
                  spoor_page_join(page, spoor_page_split(page, region->selected_in)));
    }
    add_number(page, "score", spoor_say_score(region->score));
    if (filled.p_value) {
        add_number(page, "p", spoor_say_number(region->p_value, 2));
        add_number(page, "q", spoor_say_number(region->q_value, 2));
        add_words(page, "call", region->significant == NULL ? "–" : region->significant);
    }
    if (filled.s) {
        add_number(page, "s",
                   isnan(region->s) ? (spoor_phrase){""} : spoor_say_number(region->s, 2));
    }
    if (filled.flags) {
        add_words(page, "flags",
                  spoor_say_in_words(&page->arena,
                                     spoor_page_join(page, spoor_page_split(page, region->flags))));
    }
    if (filled.genes) {
        spoor_page_add(page, "<td class=\"genes\">");
        spoor_page_add_names(page, region->genes, NAMES_IN_A_ROW);
        spoor_page_add(page, "</td>");
    } else {
        add_evidence(page, region->evidence);
    }
    spoor_page_add(page, "</tr>\n");
}

void spoor_page_add_ranking(spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    const spoor_ranking_columns filled = spoor_page_ranking_columns(page);
    const struct {
        const char *classes, *title;
        bool is_shown;
    } columns[] = {
        {"number rank", "Rank", true},
        {"region", "Region", true},
        {"number width", "Width", true},
        {"kind", "Type", true},
        {"population", "Population", filled.population},
        {"selected", "Selected in", filled.selected_in},
        {"number score", "Score", true},
        {"number p", "p", filled.p_value},
        {"number q", "q", filled.p_value},
        {"call", "Significant", filled.p_value},
        {"number s", "s", filled.s},
        {"flags", "Flags", filled.flags},
        {"genes", "Genes", filled.genes},
        {"evidence", "Evidence", !filled.genes},
    };
    if (regions->num_rows == 0) {
        return;
    }
    spoor_page_add(page, "<div class=\"scroll\"><table id=\"ranking\" aria-label=\"Regions\">"
                         "<thead><tr>");
    for (size_t index = 0; index < SPOOR_COUNT(columns); index++) {
        if (columns[index].is_shown) {
            spoor_page_add(page, "<th scope=\"col\" class=\"%s\">%s</th>", columns[index].classes,
                           columns[index].title);
        }
    }
    spoor_page_add(page, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < SPOOR_MIN(regions->num_rows, MOST_ROWS); row++) {
        spoor_page_add_row(page, SPOOR_ROW(spoor_region_row, regions, row), filled);
    }
    spoor_page_add(page, "</tbody></table></div>\n");
    if (regions->num_rows > MOST_ROWS) {
        spoor_page_add(page,
                       "<p class=\"quiet unscripted unprinted\">Without JavaScript this lists %s "
                       "of the %s in regions.tsv.</p>\n",
                       spoor_page_whole(page, MOST_ROWS),
                       spoor_page_count(page, (double) regions->num_rows, "region"));
    }
}
