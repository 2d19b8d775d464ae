/* The sections on the whole genome and on each top region. */
#include "base/numeric.h"
#include "report/figures/panels.h"
#include "report/page/parts.h"

enum {
    MOST_OPEN = 3,
    GENES_IN_A_LINE = 3
};

static const char *threshold_note(const spoor_page *page)
{
    return spoor_page_table(page, SPOOR_FOUND_THRESHOLDS)->num_rows > 0
               ? " A score above the threshold is significant."
               : "";
}

/* The script puts its browser in the place of this figure. */
void spoor_page_add_genome(spoor_page *page)
{
    if (page->view.windows.table->num_rows == 0) {
        return;
    }
    spoor_page_add(page, "<h2>Along the genome</h2>\n");
    spoor_page_add_figure(page, SPOOR_FIGURE_GENOME, (spoor_figure_request){0},
                          spoor_say(&page->arena,
                                    "The evidence for each kind of selection, in windows of %s. A "
                                    "score is %s. A region is marked only under its likeliest "
                                    "kind.%s",
                                    spoor_page_window(page).text, spoor_page_score_meaning(page),
                                    threshold_note(page)));
}

static void add_figures(spoor_page *page, const spoor_region_row *region)
{
    const spoor_figure_request request = {region};
    spoor_page_add_figure(
        page, SPOOR_FIGURE_REGION, request,
        spoor_say(&page->arena,
                  "The score, the statistics that bear on it, and the input's records.%s",
                  isnan(region->p_value) ? "" : threshold_note(page)));
    spoor_page_add(page, "<div class=\"unprinted\">");
    spoor_page_add_figure(page, SPOOR_FIGURE_VARIANTS, request,
                          "Closer in: each SNP's probability of being the cause, if this is a "
                          "sweep. SNPs on the same haplotypes cannot be told apart, and share it.");
    if (!spoor_region_shows_each(&page->view, region)) {
        spoor_page_add_figure(page, SPOOR_FIGURE_POPULATIONS, request,
                              "Every population, with all its individuals. Where an allele was "
                              "favoured, the population "
                              "stands apart from the others, and has as a rule lost diversity and "
                              "gained homozygosity.");
    }
    spoor_page_add_figure(
        page, SPOOR_FIGURE_HAPLOTYPES, request,
        "Rows that are alike lie together, within each population. Each is orange as far from the "
        "peak as it agrees, at common SNPs, with the commonest haplotype. A sweep leaves a deep, "
        "wide block; balancing selection, a few families that differ at many SNPs.");
    spoor_page_add_figure(page, SPOOR_FIGURE_TREE, request,
                          "The inferred genealogy at the best SNP, or else at the peak. Under a "
                          "sweep, carriers of the favoured allele share a recent ancestor.");
    spoor_page_add(page, "</div>");
}

static void add_region(spoor_page *page, const spoor_region_row *region, bool is_open)
{
    const char *rank = spoor_say(&page->arena, "%lld", (long long) region->rank);
    spoor_page_add(page, "<article id=\"region-%s\">", rank);
    spoor_text_add(page->html, is_open ? "" : "<details><summary>");
    spoor_page_add_heading(page, region);
    if (!is_open) {
        spoor_page_add(page, "<span class=\"gist\">%s ", region->population);
        spoor_page_add_names(page, region->genes, GENES_IN_A_LINE);
        spoor_page_add(page, "</span></summary>");
    }
    spoor_page_add(page, "<div class=\"beside\"><aside>");
    spoor_page_add_card(page, region);
    spoor_page_add(page,
                   "<p class=\"scripted\"><a data-rank=\"%s\">Open in the browser</a></p>"
                   "</aside><div>",
                   rank);
    add_figures(page, region);
    spoor_page_add(page, "</div></div>");
    spoor_text_add(page->html, is_open ? "</article>\n" : "</details></article>\n");
}

static size_t num_detailed(const spoor_page *page)
{
    return SPOOR_MIN(spoor_page_table(page, SPOOR_FOUND_REGIONS)->num_rows, SPOOR_DETAILED_REGIONS);
}

/* Those that come before the calibration: the significant ones or, without a verdict, the best. */
static size_t num_leading(const spoor_page *page)
{
    return SPOOR_MIN(spoor_page_has_verdict(page) ? page->num_significant : 1, num_detailed(page));
}

size_t spoor_page_open_regions(const spoor_page *page)
{
    return SPOOR_MIN(num_leading(page), MOST_OPEN);
}

void spoor_page_add_regions(spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    const size_t count = num_leading(page);
    if (count > 0) {
        spoor_page_add(page, "<h2>%s</h2>\n",
                       !spoor_page_has_verdict(page)   ? "The region that ranks first"
                       : count < page->num_significant ? "The best of the significant regions"
                       : count == 1                    ? "The significant region"
                                                       : "The significant regions");
    }
    for (size_t row = 0; row < count; row++) {
        add_region(page, SPOOR_ROW(spoor_region_row, regions, row), row < MOST_OPEN);
    }
}

void spoor_page_add_other_regions(spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    if (num_leading(page) < num_detailed(page)) {
        spoor_page_add(page, "<h2>%s</h2>\n",
                       spoor_page_has_verdict(page) ? "Top regions that are not significant"
                                                    : "The next regions by rank");
    }
    for (size_t row = num_leading(page); row < num_detailed(page); row++) {
        add_region(page, SPOOR_ROW(spoor_region_row, regions, row), false);
    }
    if (spoor_page_table(page, SPOOR_FOUND_RECOMBINATION)->num_rows > 0) {
        spoor_page_add(page, "<h2>Selection at linked sites</h2>\n");
        spoor_page_add_figure(
            page, SPOOR_FIGURE_RECOMBINATION, (spoor_figure_request){0},
            "Diversity in windows of like recombination rate. A rise with the rate is the mark of "
            "selection at linked sites. In Innan and Stephan's contrast, for the lower half of "
            "rates, diversity falls with θ/ρ under hitchhiking and rises with it under background "
            "selection.");
    }
}
