/* The page as it is being written, and its sections. Failure is sticky, in `html` or `arena`. */
#pragma once

#include "report/figures/figures.h"
#include "report/typeset.h"

typedef struct {
    spoor_scan_view view;
    spoor_text *html;
    spoor_arena arena;
    size_t num_figures;
    size_t num_significant;
} spoor_page;

/* Add markup. Its only conversion is %s, whose text is escaped; NULL adds nothing. */
void spoor_page_add(spoor_page *page, const char *markup, ...) SPOOR_PRINTF(2);

/* Add a figure with a caption of plain text. False, with nothing added, if it would be empty. */
bool spoor_page_add_figure(spoor_page *page, spoor_figure_type sort, spoor_figure_request request,
                           const char *caption);

static inline const spoor_table *spoor_page_table(const spoor_page *page, spoor_found part)
{
    return page->view.findings->tables[part];
}

/* A field of the run's verdict; NULL if it is not there. */
const json_t *spoor_page_verdict(const spoor_page *page, const char *field);

/* run.json's `samples`: the record of each population and comparison. */
static inline const json_t *spoor_page_samples(const spoor_page *page)
{
    return json_object_get(page->view.findings->run, "samples");
}

/* NULL if the object, which may be NULL, has no such text. */
static inline const char *spoor_field_text(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

/* The record of a population's null, or NULL. */
const json_t *spoor_page_null(const spoor_page *page, const char *population);

/* A text that run.json gives for a population's null, or NULL. */
const char *spoor_page_of_null(const spoor_page *page, const char *population, const char *field);

/* "mutation" or "recombination", if that null rests on such a rate that nobody gave; or NULL. */
const char *spoor_page_assumed_rate(const spoor_page *page, const char *population);

/* A sentence, after a space, if that null rests on a rate that nobody gave; otherwise empty. */
const char *spoor_page_assumption(spoor_page *page, const char *population);

/* "1 region", "2,000 regions". */
const char *spoor_page_count(spoor_page *page, double count, const char *noun);

static inline spoor_phrase spoor_say_score(double score)
{
    return isfinite(score) ? spoor_say_fixed(score, 2) : spoor_say_number(score, 1);
}

/* "chr2:1,000-2,000", as genome browsers take it. */
const char *spoor_page_locus(spoor_page *page, const spoor_region_row *region);

/* "2,000", for any whole number. */
const char *spoor_page_whole(spoor_page *page, double number);

/* The items of a list that commas part, which may be NULL; and "a, b and c". */
spoor_strings spoor_page_split(spoor_page *page, const char *list);
const char *spoor_page_join(spoor_page *page, spoor_strings items);

/* A region's type, with its colour; its locus, as a link; and the names of a list, of which at most
 * `most` show. */
void spoor_page_add_type(spoor_page *page, const spoor_region_row *region);
void spoor_page_add_link(spoor_page *page, const spoor_region_row *region);
void spoor_page_add_names(spoor_page *page, const char *names, size_t most);

/* A section for `scan --sets`. */
void spoor_page_add_sets(spoor_page *page);

/* The sections, in the page's order. Each adds nothing if it has nothing to show. */
void spoor_page_add_answer(spoor_page *page);
void spoor_page_add_genome(spoor_page *page);
void spoor_page_add_regions(spoor_page *page);
void spoor_page_add_calibration(spoor_page *page);
void spoor_page_add_other_regions(spoor_page *page);
void spoor_page_add_methods(spoor_page *page);
void spoor_page_add_glossary(spoor_page *page);
void spoor_page_add_record(spoor_page *page);
