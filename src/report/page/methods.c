/* The scan in a paragraph, for the methods of a paper. */
#include "model/biology.h"
#include "report/figures/panels.h"
#include "report/page/parts.h"

static bool is_comparison(const json_t *sample)
{
    return json_is_true(json_object_get(sample, "is_comparison"));
}

static double haplotypes_of(const json_t *sample)
{
    return json_number_value(json_object_get(sample, "haplotypes"));
}

const char *spoor_page_subject(spoor_page *page, const json_t *sample)
{
    const char *name = spoor_field_text(sample, "population");
    return name == NULL            ? "the whole sample"
           : is_comparison(sample) ? spoor_say(&page->arena, "the comparison of %s", name)
                                   : name;
}

const char *spoor_page_sample(spoor_page *page)
{
    const json_t *samples = spoor_page_samples(page);
    const char *name = spoor_field_text(json_array_get(samples, 0), "population");
    const json_t *comparison = NULL;
    spoor_strings populations = {0};
    double haplotypes = 0;
    /* A sample without a name is the whole, and any that follow are its groups. */
    for (size_t index = 0; index < (name == NULL ? 1 : json_array_size(samples)); index++) {
        const json_t *sample = json_array_get(samples, index);
        if (!is_comparison(sample)) {
            haplotypes += haplotypes_of(sample);
            spoor_strings_add(&populations, spoor_say_group(spoor_field_text(sample, "population")),
                              &page->arena);
        } else if (comparison == NULL) {
            comparison = sample;
        }
    }
    /* Those of --vs are compared, and not scanned by themselves. */
    if (haplotypes_of(comparison) > haplotypes) {
        haplotypes = haplotypes_of(comparison);
        name = spoor_field_text(comparison, "population");
    } else if (populations.count > 1) {
        name = populations.count > 3
                   ? spoor_page_count(page, (double) populations.count, "population")
                   : spoor_page_join(page, populations);
    }
    return haplotypes == 0
               ? ""
               : spoor_say(&page->arena, "%s%s%s", spoor_page_count(page, haplotypes, "haplotype"),
                           name == NULL ? "" : " of ", name == NULL ? "" : name);
}

double spoor_page_records_used(const spoor_page *page)
{
    const spoor_table *account = spoor_page_table(page, SPOOR_FOUND_ACCOUNT);
    for (size_t row = 0; row < account->num_rows; row++) {
        const spoor_account_row *fate = SPOOR_ROW(spoor_account_row, account, row);
        if (spoor_same_name(fate->fate, "used")) {
            return (double) fate->records;
        }
    }
    return 0;
}

double spoor_page_left_out(const spoor_page *page)
{
    const spoor_table *samples = spoor_page_table(page, SPOOR_FOUND_SAMPLES);
    double count = 0;
    for (size_t row = 0; row < samples->num_rows; row++) {
        count += !spoor_same_name(SPOOR_ROW(spoor_sample_row, samples, row)->status, "used");
    }
    return count;
}

static bool any_is_scored_by(const spoor_page *page, const char *scorer)
{
    bool any = false;
    for (size_t index = 0; index < json_array_size(spoor_page_samples(page)); index++) {
        any |= spoor_same_name(
            spoor_field_text(json_array_get(spoor_page_samples(page), index), "scored_by"), scorer);
    }
    return any;
}

const char *spoor_page_score_meaning(const spoor_page *page)
{
    return any_is_scored_by(page, "detector")
               ? "the natural logarithm of how many times likelier the data are with a selected "
                 "site there than without"
               : "the statistics' mean, in deviations above the bulk of the genome";
}

spoor_phrase spoor_page_window(const spoor_page *page)
{
    const spoor_table *windows = page->view.windows.table;
    const double recorded = json_number_value(json_object_get(page->view.findings->run, "window"));
    if (recorded > 0 || windows->num_rows == 0) {
        return spoor_say_length(recorded);
    }
    const spoor_window_row *window = SPOOR_ROW(spoor_window_row, windows, 0);
    return spoor_say_length((double) (window->end - window->start + 1));
}

static void add_data(spoor_page *page)
{
    const spoor_placement *windows = &page->view.windows;
    const char *sample = spoor_page_sample(page);
    const json_t *first = json_array_get(spoor_page_samples(page), 0);
    spoor_page_add(page, "We scanned %s on %s for selection with spoor %s",
                   spoor_say_length(windows->length).text,
                   spoor_page_count(page, (double) windows->contigs.count, "contig"),
                   spoor_field_text(page->view.findings->run, "version"));
    if (spoor_page_records_used(page) > 0) {
        spoor_page_add(page, ", using %s",
                       spoor_page_count(page, spoor_page_records_used(page), "record"));
    }
    spoor_page_add(page, "%s%s. ", sample[0] == '\0' ? "" : " in ", sample);
    if (json_object_get(first, "polarised") != NULL) {
        const char *kind = spoor_field_text(first, "data");
        const bool are_calls = kind == NULL || spoor_same_name(kind, "calls");
        const char *phase =
            json_is_true(json_object_get(first, "phased")) ? "phased" : "not phased";
        spoor_page_add(page, "%s were %s, and ancestral alleles were %s. ",
                       are_calls ? "Genotypes" : "The data", are_calls ? phase : kind,
                       json_is_true(json_object_get(first, "polarised")) ? "given" : "not known");
    }
    const json_t *others = json_object_get(page->view.findings->run, "other_inputs");
    bool has_map = false;
    for (size_t index = 0; index < json_array_size(others); index++) {
        has_map |=
            spoor_same_name(spoor_field_text(json_array_get(others, index), "option"), "map");
    }
    spoor_text_add(page->html, has_map ? "Genetic distances came from a map. " : "");
    const double left_out = spoor_page_left_out(page);
    if (left_out > 0) {
        spoor_page_add(page, "We left out %s as clones, close relatives or outliers. ",
                       spoor_page_count(page, left_out, "individual"));
    }
}

static void add_scoring(spoor_page *page)
{
    const char *statistics = NULL;
    for (size_t index = 0; index < page->view.num_panels; index++) {
        const spoor_figure_panel *panel = &page->view.panels[index];
        if (panel->role == SPOOR_PANEL_STATISTIC) {
            statistics = statistics == NULL
                             ? panel->label
                             : spoor_say(&page->arena, "%s, %s", statistics, panel->label);
        }
    }
    if (any_is_scored_by(page, "detector")) {
        spoor_page_add(page,
                       "Windows of %s were scored by spoor's detector, which was trained on "
                       "simulations and estimates a Bayes factor for a sweep, a partial sweep or "
                       "balancing selection. ",
                       spoor_page_window(page).text);
        spoor_page_add(
            page, statistics == NULL ? "%s" : "These statistics served as further evidence: %s. ",
            statistics);
    } else {
        spoor_page_add(
            page, "Windows of %s were scored by the mean of these statistics, standardised: %s. ",
            spoor_page_window(page).text, statistics);
    }
    if (any_is_scored_by(page, "comparison")) {
        spoor_page_add(page, "Populations were compared by the differences in allele frequency at "
                             "single SNPs. ");
    }
}

static void add_testing(spoor_page *page)
{
    const spoor_strings calibrated = spoor_page_calibrated(page);
    if (!spoor_page_has_verdict(page) || calibrated.count == 0) {
        spoor_page_add(page,
                       "Peaks of the scores were ranked, and were not tested against a null.");
        return;
    }
    const char *population = calibrated.items[0];
    const json_t *null = spoor_page_null(page, population);
    const double bases = json_number_value(json_object_get(null, "simulated_bases"));
    spoor_page_add(page, "Peaks of the scores were given p-values against simulations of a neutral "
                         "model, with the data's sample size and missing calls");
    if (bases > 0) {
        spoor_page_add(
            page, " (%s%s%s%s; %s simulated; seed %s)", population == NULL ? "" : "for ",
            population, population == NULL ? "" : ", ", spoor_field_text(null, "history"),
            spoor_say_length(bases).text,
            spoor_say(&page->arena, "%lld",
                      json_integer_value(json_object_get(page->view.findings->run, "seed"))));
    }
    spoor_page_add(page, ". ");
    if (spoor_field_text(null, "assumed") != NULL) {
        spoor_page_add(page, "We assumed a %s rate of %s per bp and generation. ",
                       spoor_page_assumed_rate(page, population),
                       spoor_say_number(SPOOR_USUAL_RATE, 3).text);
    }
    spoor_page_add(
        page, "At a false discovery rate of %s&#37; (Benjamini and Hochberg), %s significant.",
        spoor_say_number(100 * json_number_value(spoor_page_verdict(page, "fdr")), 3).text,
        page->num_significant == 0
            ? "no region was"
            : spoor_say(&page->arena, "%s %s",
                        spoor_page_count(page, (double) page->num_significant, "region"),
                        page->num_significant == 1 ? "was" : "were"));
    spoor_strings untested = {0};
    for (size_t index = 0; index < json_array_size(spoor_page_samples(page)); index++) {
        const json_t *sample = json_array_get(spoor_page_samples(page), index);
        if (spoor_field_text(sample, "no_verdict_because") != NULL) {
            spoor_strings_add(&untested, spoor_page_subject(page, sample), &page->arena);
        }
    }
    if (untested.count > 0) {
        spoor_page_add(page, " The data did not allow a verdict for %s.",
                       spoor_page_join(page, untested));
    }
}

void spoor_page_add_methods(spoor_page *page)
{
    spoor_page_add(page, "<h2>Methods, for a paper</h2>\n<p id=\"paragraph\">");
    add_data(page);
    add_scoring(page);
    add_testing(page);
    if (spoor_page_table(page, SPOOR_FOUND_VARIANTS)->num_rows > 0) {
        spoor_page_add(page, " The best sweeps were fine-mapped from their haplotypes, for 90&#37; "
                             "credible sets of SNPs and 95&#37; intervals of s and age.");
    }
    spoor_page_add(page, "</p>\n");
}
