/* The verdict: what was found, how far to trust it, and what to do where there is none. */
#include <ctype.h>
#include <string.h>

#include "report/page/parts.h"

enum {
    GENES_OF_THE_BEST = 6,
    MOST_REFUSALS = 4
};

/* With a capital and a full stop, whether or not it had them. */
static const char *as_sentence(spoor_page *page, const char *words, size_t length)
{
    return length == 0
               ? ""
               : spoor_say(&page->arena, "%c%.*s%s", toupper((unsigned char) words[0]),
                           (int) length - 1, words + 1, words[length - 1] == '.' ? "" : ".");
}

static void add_region(spoor_page *page, const spoor_region_row *region)
{
    spoor_page_add(page, "<span class=\"best\">");
    spoor_page_add_link(page, region);
    spoor_page_add_type(page, region);
    if (region->population != NULL) {
        spoor_page_add(page, "<span>%s</span>", region->population);
    }
    if (region->selected_in != NULL) {
        spoor_page_add(page, "<span>selected in %s</span>",
                       spoor_page_join(page, spoor_page_split(page, region->selected_in)));
    }
    if (!isnan(region->q_value)) {
        spoor_page_add(page, "<span>q = %s</span>", spoor_say_number(region->q_value, 2).text);
    }
    if (spoor_is_significant(region) && region->best_snp != SPOOR_NA_INTEGER) {
        spoor_page_add(page, "<span>best SNP at %s</span>",
                       spoor_page_whole(page, (double) region->best_snp));
    }
    spoor_page_add(page, "<span class=\"genes\">");
    spoor_page_add_names(page, region->genes, GENES_OF_THE_BEST);
    spoor_page_add(page, "</span></span>");
}

/* A reason ends with its remedy, after a semicolon. */
static void add_reason(spoor_page *page, const char *reason, const char *next)
{
    const char *remedy = strrchr(reason, ';');
    const size_t length = remedy != NULL ? (size_t) (remedy - reason) : strlen(reason);
    if (remedy != NULL) {
        remedy += 1 + strspn(remedy + 1, " ");
    } else if (strncmp(reason, "Only ranks", strlen("Only ranks")) == 0) {
        remedy = "Run the same command without --ranks-only, which gives each region a q-value";
    } else {
        remedy = "Scan more of the genome, or more individuals";
    }
    spoor_page_add(page, "%s", as_sentence(page, reason, length));
    spoor_text_add(page->html, next);
    spoor_page_add(page, "%s", as_sentence(page, remedy, strlen(remedy)));
}

static const char *refusal_of(const spoor_page *page, size_t sample)
{
    return spoor_field_text(json_array_get(spoor_page_samples(page), sample), "no_verdict_because");
}

/* All that were refused a verdict for the reason of `first`, and their best region. */
static void add_refusal(spoor_page *page, size_t first, bool *told)
{
    const json_t *samples = spoor_page_samples(page);
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    spoor_strings names = {0};
    size_t best = regions->num_rows;
    for (size_t sample = first; sample < json_array_size(samples); sample++) {
        const char *name = spoor_field_text(json_array_get(samples, sample), "population");
        if (spoor_same_name(refusal_of(page, sample), refusal_of(page, first))) {
            told[sample] = true;
            spoor_strings_add(&names, spoor_page_subject(page, json_array_get(samples, sample)),
                              &page->arena);
            for (size_t row = 0; row < best; row++) {
                if (spoor_same_name(SPOOR_ROW(spoor_region_row, regions, row)->population, name)) {
                    best = row;
                }
            }
        }
    }
    spoor_page_add(page, "<dt>No verdict</dt><dd><b>For %s.</b> ", spoor_page_join(page, names));
    add_reason(page, refusal_of(page, first), " <b>Next step:</b> ");
    if (best < regions->num_rows && best > 0) {
        spoor_page_add(page, " <span class=\"ranked\">Best by rank alone: ");
        add_region(page, SPOOR_ROW(spoor_region_row, regions, best));
        spoor_page_add(page, "</span>");
    }
    spoor_page_add(page, "</dd>\n");
}

static void add_refusals(spoor_page *page)
{
    const size_t count = json_array_size(spoor_page_samples(page));
    const char *reason = json_string_value(spoor_page_verdict(page, "reason"));
    bool *told = SPOOR_NEW(&page->arena, bool, count + 1);
    size_t num_refusals = 0;
    /* Comparisons come last in the record, and matter most. */
    for (size_t last = count; told != NULL && count > 1 && last-- > 0;) {
        size_t first = 0;
        while (!spoor_same_name(refusal_of(page, first), refusal_of(page, last))) {
            first++;
        }
        if (refusal_of(page, first) != NULL && !told[first] && num_refusals++ < MOST_REFUSALS) {
            add_refusal(page, first, told);
        }
    }
    if (num_refusals == 0 && reason != NULL) {
        spoor_page_add(page, "<dt>%s</dt><dd>",
                       spoor_page_has_verdict(page) ? "Some lack one" : "Why");
        add_reason(page, reason, "</dd>\n<dt>Next step</dt><dd>");
        spoor_page_add(page, "</dd>\n");
    }
}

static void add_headline(spoor_page *page)
{
    const spoor_phrase rate =
        spoor_say_number(100 * json_number_value(spoor_page_verdict(page, "fdr")), 3);
    if (!spoor_page_has_verdict(page)) {
        spoor_page_add(page, "<div class=\"verdict declined\"><h2>Ranks only, with no verdict</h2>"
                             "<p>Every genome has a best region, so a high rank alone is no proof "
                             "of selection.</p>\n");
    } else if (page->num_significant == 0) {
        spoor_page_add(page,
                       "<div class=\"verdict none\"><h2>No significant region</h2><p>Nothing that "
                       "was tested stands out from neutral simulations, at a false discovery rate "
                       "of %s&#37;.</p>\n",
                       rate.text);
    } else {
        spoor_page_add(page,
                       "<div class=\"verdict found\"><h2>%s</h2><p>Judged against neutral "
                       "simulations of this sample, at a false discovery rate of %s&#37;.</p>\n",
                       spoor_page_count(page, (double) page->num_significant, "significant region"),
                       rate.text);
    }
}

/* Whom and what the scan left out before it looked for selection. */
static void add_omissions(spoor_page *page)
{
    const spoor_table *flagged = spoor_page_table(page, SPOOR_FOUND_FLAGGED);
    const double individuals = spoor_page_left_out(page);
    double bases = 0;
    double inversions = 0;
    for (size_t row = 0; row < flagged->num_rows; row++) {
        const spoor_flagged_row *stretch = SPOOR_ROW(spoor_flagged_row, flagged, row);
        const bool is_inversion = spoor_same_name(stretch->flags, "inversion");
        inversions += is_inversion;
        const int64_t contig = spoor_scan_view_contig(&page->view, stretch->chrom);
        if (!is_inversion && contig >= 0) {
            /* The input may be a slice, and what lies around that was never there. */
            const spoor_contig_span span = page->view.windows.spans[contig];
            bases += fmax(fmin((double) stretch->end, span.end) -
                              fmax((double) stretch->start, span.start) + 1,
                          0);
        }
    }
    if (individuals + bases + inversions == 0) {
        return;
    }
    spoor_page_add(page, "<dt>Left out</dt><dd>");
    if (individuals > 0) {
        spoor_page_add(page, "<a href=\"#run\">%s</a>, as clones, close relatives or outliers. ",
                       spoor_page_count(page, individuals, "individual"));
    }
    if (bases > 0) {
        spoor_page_add(page, "%s, as empty or poorly called. ", spoor_say_length(bases).text);
    }
    if (inversions > 0) {
        spoor_page_add(page, "Regions get no verdict within %s.",
                       spoor_page_count(page, inversions, "likely inversion"));
    }
    spoor_page_add(page, "</dd>\n");
}

void spoor_page_add_answer(spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    add_headline(page);
    spoor_page_add(page, "<dl class=\"points\"><dt>First in rank</dt><dd>");
    if (regions->num_rows == 0) {
        spoor_page_add(page, "The scan found no peak to rank.");
    } else {
        add_region(page, SPOOR_ROW(spoor_region_row, regions, 0));
    }
    spoor_page_add(page, "</dd>\n");
    add_refusals(page);
    const spoor_strings calibrated = spoor_page_calibrated(page);
    if (spoor_page_has_verdict(page) && calibrated.count > 0) {
        spoor_page_add_trust(page, calibrated.items[0],
                             json_array_size(spoor_page_samples(page)) > 1);
    }
    add_omissions(page);
    spoor_page_add(page, "</dl></div>\n");
    spoor_page_add_ranking(page);
}
