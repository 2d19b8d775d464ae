/* The sections on the whole genome and on each top region. */
#include <string.h>

#include "base/numeric.h"
#include "report/page/writer.h"

/* Each takes a tall figure, so with many populations only the first few get one. */
#define MOST_POPULATIONS_WITH_SIGNALS 3

static const char *threshold_note(const spoor_page *page)
{
    return spoor_page_table(page, SPOOR_FOUND_THRESHOLDS)->num_rows > 0
               ? " A score above the threshold is significant."
               : "";
}

static const char *score_meaning(const spoor_page *page)
{
    const json_t *first = json_array_get(json_object_get(page->view.findings->run, "samples"), 0);
    return spoor_same_name(json_string_value(json_object_get(first, "scored_by")), "detector")
               ? "as the natural logarithm of how many times likelier the data are with a selected "
                 "site there than without"
               : "as deviations above the bulk of the genome";
}

void spoor_page_add_genome(spoor_page *page)
{
    const spoor_placement *windows = &page->view.windows;
    if (windows->table->num_rows == 0) {
        return;
    }
    const spoor_window_row *window =
        SPOOR_ROW(spoor_window_row, windows->table, windows->table->num_rows / 2);
    spoor_page_add(page, "<h2>Along the genome</h2>\n");
    spoor_page_add_figure(
        page, SPOOR_FIGURE_GENOME, (spoor_figure_request){0},
        spoor_say(&page->arena,
                  "The evidence for each kind of selection, in windows of %s, %s. A region is "
                  "marked only under its likeliest kind.%s",
                  spoor_say_length((double) (window->end - window->start + 1)).text,
                  score_meaning(page), threshold_note(page)));

    for (size_t index = 0; index < SPOOR_MIN(windows->groups.count, MOST_POPULATIONS_WITH_SIGNALS);
         index++) {
        const char *name = windows->groups.items[page->view.groups[index]];
        spoor_page_add(page, "<details><summary>Each statistic on its own%s%s</summary>\n",
                       name[0] == '\0' ? "" : ": ", name);
        spoor_page_add_figure(
            page, SPOOR_FIGURE_SIGNALS, (spoor_figure_request){.population = name},
            "The methods' statistics, each in the colour of the first kind of selection that it "
            "speaks for; and the records that the input has in each window.");
        spoor_page_add(page, "</details>\n");
    }
    spoor_page_add_figure(
        page, SPOOR_FIGURE_RECOMBINATION, (spoor_figure_request){0},
        "Diversity in windows of like recombination rate. A rise with the rate is the mark of "
        "selection at linked sites. In Innan and Stephan's contrast, for the lower half of rates, "
        "diversity falls with θ/ρ under hitchhiking and rises with it under background selection.");
}

static void add_fact(spoor_page *page, const char *name, const char *value)
{
    spoor_page_add(page, "<div><dt>%s</dt><dd>%s</dd></div>", name, value);
}

static const char *say_interval(spoor_page *page, double value, double low, double high)
{
    return spoor_say(&page->arena, "%s (%s to %s)", spoor_say_number(value, 2).text,
                     spoor_say_number(low, 2).text, spoor_say_number(high, 2).text);
}

static void add_place(spoor_page *page, const spoor_region_row *region)
{
    add_fact(page, region->best_snp == region->peak ? "Best SNP" : "Peak",
             spoor_say_fixed((double) region->peak, 0).text);
    if (region->peak_low != SPOOR_NA_INTEGER) {
        add_fact(page, "90% interval",
                 spoor_say(&page->arena, "%s to %s",
                           spoor_say_fixed((double) region->peak_low, 0).text,
                           spoor_say_fixed((double) region->peak_high, 0).text));
        add_fact(page, "Cause not among the SNPs",
                 spoor_say(&page->arena, "%.0f%%", 100 * region->p_missing));
    }
}

/* Scans of 0.2.0 have s at a SNP of its own, and the null's assumption. */
static const char *add_strength(spoor_page *page, const spoor_region_row *region)
{
    size_t row;
    if (spoor_scan_view_details(&page->view, SPOOR_FOUND_STRENGTHS, region->rank, &row) == 0) {
        return "";
    }
    const spoor_strength_row *strength =
        SPOOR_ROW(spoor_strength_row, spoor_page_table(page, SPOOR_FOUND_STRENGTHS), row);
    add_fact(
        page,
        strength->pos == region->peak
            ? "s"
            : spoor_say(&page->arena, "s at %s", spoor_say_fixed((double) strength->pos, 0).text),
        say_interval(page, strength->s, strength->s_low, strength->s_high));
    if (!isnan(region->age)) {
        add_fact(page, "Age in generations",
                 say_interval(page, region->age, region->age_low, region->age_high));
    }
    const char *assumed = json_string_value(json_object_get(page->view.findings->run, "s_assumes"));
    return assumed == NULL ? spoor_page_assumption(page, region->population)
                           : spoor_say(&page->arena, "The intervals of s and age are 95%%%s%s.",
                                       assumed[0] != '\0' ? "; " : "", assumed);
}

static void add_facts(spoor_page *page, const spoor_region_row *region)
{
    spoor_page_add(page, "<dl class=\"numbers\">");
    if (region->population != NULL) {
        add_fact(page, "Population", region->population);
    }
    add_fact(page, "Width", spoor_say_length((double) (region->end - region->start + 1)).text);
    add_fact(page, "Score", spoor_say_score(region->score).text);
    if (!isnan(region->p_value)) {
        add_fact(page, "p", spoor_say_number(region->p_value, 2).text);
        add_fact(page, "q", spoor_say_number(region->q_value, 2).text);
    }
    add_place(page, region);
    const char *assumption = add_strength(page, region);
    spoor_page_add(page, "</dl>\n");
    if (assumption[0] != '\0') {
        spoor_page_add(page, "<p class=\"quiet\">%s</p>\n", assumption);
    }
}

/* "clr=25.1,ihs=3.2", with the signals' labels. */
static void add_evidence(spoor_page *page, const char *evidence)
{
    char *rest = evidence == NULL ? NULL : spoor_arena_copy_text(&page->arena, evidence);
    if (rest == NULL || rest[0] == '\0') {
        return;
    }
    spoor_page_add(page, "<p class=\"listing\"><b>Evidence</b> ");
    for (char *value; (value = strsep(&rest, ",")) != NULL;) {
        const char *column = strsep(&value, "=");
        double number;
        spoor_page_add(page, "<span class=\"chip\">%s <b>%s</b></span> ",
                       spoor_scan_view_label(&page->view, column),
                       value != NULL && spoor_parse_real(value, &number)
                           ? spoor_say(&page->arena, "%s", spoor_say_number(number, 3).text)
                           : value);
    }
    spoor_page_add(page, "</p>\n");
}

static void add_region(spoor_page *page, const spoor_region_row *region)
{
    const char *rank = spoor_say(&page->arena, "%lld", (long long) region->rank);
    spoor_page_add(page,
                   "<article id=\"region-%s\" class=\"%s\"><h3><span class=\"rank\">%s</span>"
                   "<span class=\"locus\">%s</span>",
                   rank, spoor_is_significant(region) ? "significant" : "", rank,
                   spoor_page_locus(page, region));
    spoor_page_add_type(page, region);
    if (region->significant != NULL) {
        spoor_page_add(page, "<span class=\"call\">%s</span>",
                       spoor_is_significant(region) ? "Significant" : "Not significant");
    }
    spoor_page_add(page, "</h3>\n");
    add_facts(page, region);
    add_evidence(page, region->evidence);
    if (region->selected_in != NULL) {
        spoor_page_add(page, "<p class=\"listing\"><b>Selected in</b> ");
        spoor_page_add_names(page, region->selected_in, 40);
        spoor_page_add(page, "</p>\n");
    }
    if (region->flags != NULL) {
        spoor_page_add(
            page,
            "<p class=\"listing\"><b>Flags</b> %s: what may explain it without selection.</p>\n",
            spoor_page_flags(page, region->flags));
    }
    if (region->genes != NULL && region->genes[0] != '\0') {
        spoor_page_add(page, "<p class=\"listing\"><b>Genes</b> ");
        spoor_page_add_names(page, region->genes, 40);
        spoor_page_add(page, "</p>\n");
    }
    const spoor_figure_request request = {region};
    spoor_page_add_figure(
        page, SPOOR_FIGURE_REGION, request,
        spoor_say(
            &page->arena,
            "The score, the statistics that bear on it, and the input's records and depth.%s%s",
            threshold_note(page),
            region->peak_low == SPOOR_NA_INTEGER
                ? ""
                : " Last, each SNP's probability of being the cause, if this is a sweep."));
    spoor_page_add_figure(
        page, SPOOR_FIGURE_POPULATIONS, request,
        "Every population, with all its individuals. Where an allele was favoured, the population "
        "stands apart from the others, and has as a rule lost diversity and gained homozygosity.");
    spoor_page_add_figure(
        page, SPOOR_FIGURE_HAPLOTYPES, request,
        "Rows that are alike lie together, within each population. Each is orange as far from the "
        "peak as it agrees, at "
        "common SNPs, with the commonest haplotype. A sweep leaves a deep, wide block; balancing "
        "selection, a few families that differ at many SNPs.");
    spoor_page_add_figure(page, SPOOR_FIGURE_TREE, request,
                          "The inferred genealogy at the peak, which is the best SNP if one stands "
                          "out. Under a sweep, "
                          "carriers of the favoured allele share a recent ancestor.");
    spoor_page_add(page, "</article>\n");
}

void spoor_page_add_regions(spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    for (size_t row = 0; row < SPOOR_MIN(regions->num_rows, SPOOR_DETAILED_REGIONS); row++) {
        spoor_text_add(page->html, row == 0 ? "<h2>The top regions</h2>\n" : "");
        add_region(page, SPOOR_ROW(spoor_region_row, regions, row));
    }
}
