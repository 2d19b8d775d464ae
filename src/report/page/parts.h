/* What the page's sections take from each other. */
#pragma once

#include "report/page/writer.h"

static inline bool spoor_page_has_verdict(const spoor_page *page)
{
    return json_is_true(spoor_page_verdict(page, "given"));
}

/* One of run.json's `samples`, within a phrase. */
const char *spoor_page_subject(spoor_page *page, const json_t *sample);

/* "120 haplotypes of CEU"; empty if the scan did not record it. */
const char *spoor_page_sample(spoor_page *page);
double spoor_page_records_used(const spoor_page *page);
double spoor_page_left_out(const spoor_page *page); /* Individuals. */

/* What a score is a measure of, and the width of a window. */
const char *spoor_page_score_meaning(const spoor_page *page);
spoor_phrase spoor_page_window(const spoor_page *page);

/* The optional columns of the table of regions. */
typedef struct {
    bool population, selected_in, p_value, s, genes, flags;
} spoor_ranking_columns;

spoor_ranking_columns spoor_page_ranking_columns(const spoor_page *page);
void spoor_page_add_row(spoor_page *page, const spoor_region_row *region,
                        spoor_ranking_columns filled);
void spoor_page_add_ranking(spoor_page *page);

/* How many rows of that table a printout has, and how many regions are drawn unfolded. */
size_t spoor_page_printed_rows(const spoor_page *page);
size_t spoor_page_open_regions(const spoor_page *page);

/* A region's heading, and all that the tables say of it. */
void spoor_page_add_heading(spoor_page *page, const spoor_region_row *region);
void spoor_page_add_card(spoor_page *page, const spoor_region_row *region);

/* The populations that have a null: those that it judged first, by their best regions. NULL is the
 * one without a name. */
spoor_strings spoor_page_calibrated(spoor_page *page);

/* Items of a <dl> on how well a population's null fits, and on what would have been missed. */
void spoor_page_add_trust(spoor_page *page, const char *population, bool is_one_of_several);

/* A sentence on the negative control. */
const char *spoor_page_control(spoor_page *page, const char *population);

/* The tables that the script explores. */
void spoor_page_add_data(spoor_page *page);
