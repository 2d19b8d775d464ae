/* Diversity against the rate of recombination, and Innan and Stephan's contrast. */
#include <string.h>

#include "report/figures/figures.h"
#include "report/typeset.h"

static void add_bin(spoor_chart *chart, double x, const spoor_recombination_row *bin)
{
    spoor_chart_segments(chart, &(spoor_box){x, bin->low, x, bin->high}, 1,
                         (spoor_style){SPOOR_BLUE});
    spoor_chart_points(chart, &x, &bin->diversity, 1, (spoor_style){SPOOR_BLUE, .size = 3});
}

/* The outcome of their test, as the contrast's title. */
static const char *say_test(const spoor_table *tests, spoor_arena *arena)
{
    const spoor_linked_selection_row *test =
        tests->num_rows > 0 ? SPOOR_ROW(spoor_linked_selection_row, tests, 0) : NULL;
    if (test == NULL || test->reading == NULL) {
        return test == NULL ? "Where recombination is low"
                            : "No test: too little diversity is lost";
    }
    return spoor_say(
        arena, "%s%s, p = %s", strcmp(test->reading, "undecided") == 0 ? "Cause " : "Like ",
        spoor_say_in_words(arena, test->reading), spoor_say_number(test->p_value, 2).text);
}

void spoor_draw_recombination(const spoor_scan_view *view, const spoor_figure_request *request,
                              spoor_figure *figure)
{
    (void) request;
    const spoor_table *bins = view->findings->tables[SPOOR_FOUND_RECOMBINATION];
    if (bins->num_rows == 0) {
        return;
    }
    const double centimorgan_per_megabase = 1e-8;
    const spoor_axis diversity = {"π per bp", .from_zero = true};
    const double lowest = SPOOR_ROW(spoor_recombination_row, bins, 0)->rate;
    const bool is_wide =
        lowest > 0 &&
        SPOOR_ROW(spoor_recombination_row, bins, bins->num_rows - 1)->rate > 20 * lowest;
    figure->columns = 2;
    spoor_chart *by_rate = spoor_figure_add(
        figure, (spoor_frame){"Diversity and recombination",
                              {"Recombination rate, r (cM/Mb)", .log = is_wide, .from_zero = true},
                              diversity,
                              110});
    spoor_chart *contrast = spoor_figure_add(
        figure, (spoor_frame){
                    say_test(view->findings->tables[SPOOR_FOUND_LINKED_SELECTION], &figure->arena),
                    {"π / r, in proportion to θ/ρ", .log = true},
                    diversity,
                    110});
    for (size_t row = 0; row < bins->num_rows; row++) {
        const spoor_recombination_row *bin = SPOOR_ROW(spoor_recombination_row, bins, row);
        const double rate = bin->rate / centimorgan_per_megabase;
        add_bin(by_rate, rate, bin);
        if (2 * row < bins->num_rows && bin->rate > 0) {
            add_bin(contrast, bin->diversity / rate, bin);
        }
    }
    spoor_chart_segments(by_rate, NULL, 0, (spoor_style){SPOOR_BLUE, "±2 standard errors"});
}
