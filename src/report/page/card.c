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
    add_fact(page, "Width", spoor_say_length((double) (region->end - region->start + 1)).text,
             NULL);
}

/* Such as "in LCT; ", or empty. */
static const char *say_gene(spoor_page *page, const char *chrom, int64_t position)
{
    const spoor_table *genes = spoor_page_table(page, SPOOR_FOUND_GENES);
    spoor_strings names = {0};
    for (size_t row = 0; row < genes->num_rows; row++) {
        const spoor_gene_row *gene = SPOOR_ROW(spoor_gene_row, genes, row);
        if (gene->start <= position && gene->end >= position &&
            spoor_same_name(gene->chrom, chrom)) {
            spoor_strings_add(&names, spoor_name_or_na(gene->name), &page->arena);
        }
    }
    return names.count == 0 ? "" : spoor_say(&page->arena, "in %s; ", spoor_page_join(page, names));
}

static void add_credible_set(spoor_page *page, const spoor_region_row *region)
{
    const spoor_table *variants = spoor_page_table(page, SPOOR_FOUND_VARIANTS);
    size_t first;
    const size_t count =
        spoor_scan_view_details(&page->view, SPOOR_FOUND_VARIANTS, region->rank, &first);
    double credible = 0;
    for (size_t row = first; row < first + count; row++) {
        credible += spoor_same_name(SPOOR_ROW(spoor_variant_row, variants, row)->credible, "yes");
    }
    const char *missing =
        isnan(region->p_missing)
            ? NULL
            : spoor_say(&page->arena, "(%.0f%% chance that the input lacks the cause)",
                        100 * region->p_missing);
    if (region->best_snp != SPOOR_NA_INTEGER) {
        add_fact(page, "Credible set", spoor_page_count(page, credible, "SNP"), missing);
    } else {
        add_fact(page, "Best SNP", "None stands out", missing);
    }
}

/* A region has one position: its best SNP, or else its peak. */
static void add_place(spoor_page *page, const spoor_region_row *region)
{
    const spoor_variant_row *best = spoor_scan_view_best_snp(&page->view, region);
    if (best == NULL) {
        add_fact(page, "Peak", spoor_page_whole(page, (double) region->peak), NULL);
    } else {
        add_fact(page, "Best SNP", spoor_page_whole(page, (double) best->pos),
                 spoor_say(&page->arena, "%sprobability %s; frequency %s",
                           say_gene(page, region->chrom, best->pos),
                           spoor_say_number(best->probability, 2).text,
                           spoor_say_number(best->freq, 2).text));
    }
    if (spoor_is_fine_mapped(region)) {
        const double low = (double) region->peak_low;
        const double high = (double) region->peak_high;
        add_fact(
            page, "Position",
            spoor_say(&page->arena, "%s to %s", spoor_page_whole(page, low),
                      spoor_page_whole(page, high)),
            spoor_say(&page->arena, "(90%% interval, %s)", spoor_say_length(high - low + 1).text));
        add_credible_set(page, region);
    }
}

static void add_estimate(spoor_page *page, const char *name, double value, double low, double high,
                         const char *after)
{
    add_fact(page, name, spoor_say_number(value, 2).text,
             spoor_say(&page->arena, "(%s to %s)%s", spoor_say_number(low, 2).text,
                       spoor_say_number(high, 2).text, after));
}

static void add_strength(spoor_page *page, const spoor_region_row *region)
{
    const char *assumed = spoor_field_text(page->view.findings->run, "s_assumes");
    size_t row;
    if (!isnan(region->s)) {
        add_estimate(page, "s", region->s, region->s_low, region->s_high, "");
        add_estimate(page, "Age", region->age, region->age_low, region->age_high, " generations");
        assumed =
            assumed == NULL || assumed[0] == '\0' ? "." : spoor_say(&page->arena, "; %s.", assumed);
    } else if (spoor_scan_view_details(&page->view, SPOOR_FOUND_STRENGTHS, region->rank, &row) >
               0) {
        /* Before 0.4.0, s was at a SNP of its own, and rested on the null's rates. */
        const spoor_strength_row *old =
            SPOOR_ROW(spoor_strength_row, spoor_page_table(page, SPOOR_FOUND_STRENGTHS), row);
        add_estimate(page, "s", old->s, old->s_low, old->s_high,
                     spoor_say(&page->arena, " at %s", spoor_page_whole(page, (double) old->pos)));
        assumed = spoor_say(&page->arena, ".%s", spoor_page_assumption(page, region->population));
    } else {
        return;
    }
    spoor_page_add(page, "<dt></dt><dd class=\"note\">%s95&#37; intervals%s</dd>",
                   spoor_is_significant(region) ? "" : "If this is a sweep. ", assumed);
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
    add_place(page, region);
    add_strength(page, region);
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
