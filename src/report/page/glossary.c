/* A line on each statistic, flag and column that this scan has. */
#include "report/figures/panels.h"
#include "report/figures/terms.h"
#include "report/page/parts.h"

static void add_term(spoor_page *page, const char *term, const char *meaning)
{
    if (meaning != NULL) {
        spoor_page_add(page, "<div><dt>%s</dt><dd>%s</dd></div>\n", term, meaning);
    }
}

static void add_flags(spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    spoor_names flags = {0};
    for (size_t row = 0; row < regions->num_rows; row++) {
        const spoor_strings own =
            spoor_page_split(page, SPOOR_ROW(spoor_region_row, regions, row)->flags);
        for (size_t index = 0; index < own.count; index++) {
            page->arena.failed |= spoor_names_add(&flags, own.items[index]) < 0;
        }
    }
    for (size_t index = 0; index < flags.count; index++) {
        const char *flag = flags.items[index];
        add_term(page, spoor_say(&page->arena, "Flag: %s", spoor_say_in_words(&page->arena, flag)),
                 spoor_flag_meaning(flag));
    }
    spoor_names_free(&flags);
}

void spoor_page_add_glossary(spoor_page *page)
{
    const spoor_ranking_columns filled = spoor_page_ranking_columns(page);
    spoor_page_add(page, "<h2>What the terms mean</h2>\n<dl class=\"terms\">");
    add_term(page, "Score",
             spoor_say(&page->arena, "The top of a region's track: %s.",
                       spoor_page_score_meaning(page)));
    add_term(page, "Region",
             "Where the score stays above half its height. It is the reach of the "
             "signal, and not a confidence interval.");
    if (filled.p_value) {
        add_term(page, "p", "The chance that a peak of a neutral genome is as high.");
        add_term(page, "q", "The false discovery rate at which the region would be called.");
    }
    if (spoor_page_table(page, SPOOR_FOUND_VARIANTS)->num_rows > 0) {
        add_term(page, "Probability",
                 "That a SNP is the one that was favoured, if this is a sweep.");
        add_term(page, "Credible set", "The fewest SNPs that hold 90% of the SNPs' probability.");
    }
    if (filled.s) {
        add_term(page, "s",
                 "The selection coefficient: the advantage of the favoured allele's homozygote.");
        add_term(page, "Age", "The generations since selection on that allele began.");
    }
    if (filled.selected_in) {
        add_term(page, "Selected in", "The populations that have lost diversity there.");
    }
    for (size_t index = 0; index < page->view.num_panels; index++) {
        const spoor_figure_panel *panel = &page->view.panels[index];
        if (panel->role != SPOOR_PANEL_OTHER) {
            add_term(page, panel->label, spoor_column_meaning(panel->name));
        }
    }
    add_flags(page);
    spoor_page_add(page, "</dl>\n");
}
