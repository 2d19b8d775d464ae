/* All that the tables say of one region. */
#include <string.h>

#include "report/figures/terms.h"
#include "report/page/parts.h"

enum {
    MOST_NAMES = 40
};

void spoor_page_add_heading(spoor_page *page, const spoor_region_row *region)
{
    spoor_page_add(page,
                   "<h3 class=\"heading %s\"><span class=\"badge\">%s</span> "
                   "<span class=\"locus\">%s</span> ",
                   spoor_is_significant(region) ? "significant" : "",
                   spoor_page_whole(page, (double) region->rank), spoor_page_locus(page, region));
    spoor_page_add_type(page, region);
    spoor_page_add(page, " <span class=\"call\">%s</span></h3>\n",
                   region->significant == NULL    ? "No verdict"
                   : spoor_is_significant(region) ? "Significant"
                                                  : "Not significant");
}

/* `aside` may be NULL. */
static void add_fact(spoor_page *page, const char *name, const char *value, const char *aside)
{
    spoor_page_add(page, "<dt>%s</dt><dd><b>%s</b>", name, value);
    if (aside != NULL) {
        spoor_page_add(page, " <span class=\"quiet\">%s</span>", aside);
    }
    spoor_page_add(page, "</dd>");
}

static void add_verdict(spoor_page *page, const spoor_region_row *region)
{
    if (region->population != NULL) {
        add_fact(page, "Population", region->population, NULL);
    }
    if (region->selected_in != NULL) {
        add_fact(page, "Selected in",
                 spoor_page_join(page, spoor_page_split(page, region->selected_in)), NULL);
    } else if (spoor_same_name(region->type, "differentiation")) {
        add_fact(page, "Selected in", "Unclear", "no side has clearly lost more diversity");
    }
    add_fact(page, "Score", spoor_say_score(region->score).text, NULL);
    if (!isnan(region->p_value)) {
        add_fact(page, "q", spoor_say_number(region->q_value, 2).text,
                 spoor_say(&page->arena, "(p = %s)", spoor_say_number(region->p_value, 2).text));
    }
    add_fact(page, "Width", spoor_say_length((double) (region->end - region->start + 1)).text, NULL);
}

static void add_cause(spoor_page *page, const spoor_region_row *region)
{
    add_fact(page, "Peak", spoor_page_whole(page, (double) region->peak), NULL);
}

/* "clr=25.1,ihs=3.2", with the statistics' labels. */
static void add_evidence(spoor_page *page, const char *evidence)
{
    const spoor_strings items = spoor_page_split(page, evidence);
    for (size_t index = 0; index < items.count; index++) {
        const char *item = items.items[index];
        const size_t length = strcspn(item, "=");
        const char *column = spoor_say(&page->arena, "%.*s", (int) length, item);
        const char *value = item + length + (item[length] == '=');
        double number;
        spoor_text_add(page->html, index == 0 ? "<dt>Evidence</dt><dd>" : "");
        spoor_page_add(page, "<span class=\"chip\" title=\"%s\">%s <b>%s</b></span> ",
                       spoor_column_meaning(column), spoor_scan_view_label(&page->view, column),
                       spoor_parse_real(value, &number)
                           ? spoor_say(&page->arena, "%s", spoor_say_number(number, 3).text)
                           : value);
    }
    spoor_text_add(page->html, items.count > 0 ? "</dd>" : "");
}

void spoor_page_add_card(spoor_page *page, const spoor_region_row *region)
{
    spoor_page_add(page, "<dl class=\"card\">");
    add_verdict(page, region);
    add_cause(page, region);
    add_evidence(page, region->evidence);
    const spoor_strings flags = spoor_page_split(page, region->flags);
    for (size_t index = 0; index < flags.count; index++) {
        add_fact(page, "Flag", spoor_say_in_words(&page->arena, flags.items[index]),
                 spoor_flag_meaning(flags.items[index]));
    }
    if (region->genes != NULL && region->genes[0] != '\0') {
        spoor_page_add(page, "<dt>Genes</dt><dd class=\"genes\">");
        spoor_page_add_names(page, region->genes, MOST_NAMES);
        spoor_page_add(page, "</dd>");
    }
    spoor_page_add(page, "</dl>\n");
}
