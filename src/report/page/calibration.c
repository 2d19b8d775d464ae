/* The section that shows why the verdict can be believed, or why none was given. */
#include "report/page/parts.h"

static void add_population(spoor_page *page, const char *population)
{
    const spoor_figure_request request = {.population = population};
    spoor_page_add(page, "<dl class=\"points\">");
    spoor_page_add_trust(page, population, false);
    spoor_page_add(page, "</dl>\n");
    const char *assumption = spoor_page_assumption(page, population);
    spoor_page_add(page, "<div class=\"grid\">\n");
    spoor_page_add_figure(page, SPOOR_FIGURE_FIT, request,
                          "The data against the neutral simulations. "
                          "Where the points follow the band, the null is like the data; selection "
                          "itself may move the outermost quantiles.");
    spoor_page_add_figure(
        page, SPOOR_FIGURE_HISTORY, request,
        spoor_say(&page->arena,
                  "The history that the null was simulated under. It is a means to a fair "
                  "test: structure and linked selection also shape it.%s",
                  assumption));
    spoor_page_add_figure(page, SPOOR_FIGURE_QQ, request,
                          "Most of a genome is neutral, so points should follow the diagonal and "
                          "leave it only at the top.");
    spoor_page_add_figure(page, SPOOR_FIGURE_CONTROL, request,
                          spoor_page_control(page, population));
    spoor_page_add_figure(
        page, SPOOR_FIGURE_POWER, request,
        spoor_say(&page->arena,
                  "Power: the share of simulated cases of selection that this sample would show as "
                  "significant. Where it is low, finding nothing means little.%s",
                  assumption));
    spoor_page_add(page, "</div>\n");
}

/* The empty name stands for no population. */
static void list_populations(const spoor_table *table, spoor_names *names, spoor_arena *arena)
{
    for (size_t row = 0; row < table->num_rows; row++) {
        const char *name = spoor_table_row(table, row)->text;
        arena->failed |= spoor_names_add(names, name == NULL ? "" : name) < 0;
    }
}

spoor_strings spoor_page_calibrated(spoor_page *page)
{
    spoor_names judged = {0};
    spoor_names fitted = {0};
    for (int part = SPOOR_FOUND_HISTORY; part <= SPOOR_FOUND_POWER; part++) {
        list_populations(spoor_page_table(page, (spoor_found) part),
                         part >= SPOOR_FOUND_QQ ? &judged : &fitted, &page->arena);
    }
    const spoor_names *groups = &page->view.windows.groups;
    spoor_strings names = {SPOOR_NEW(&page->arena, const char *, groups->count + 1)};
    for (size_t turn = 0; names.items != NULL && turn < 2 * groups->count; turn++) {
        const char *name = groups->items[page->view.groups[turn % groups->count]];
        const bool is_judged = spoor_names_find(&judged, name) >= 0;
        if (turn < groups->count ? is_judged : !is_judged && spoor_names_find(&fitted, name) >= 0) {
            names.items[names.count++] = name[0] == '\0' ? NULL : name;
        }
    }
    spoor_names_free(&judged);
    spoor_names_free(&fitted);
    return names;
}

void spoor_page_add_calibration(spoor_page *page)
{
    const spoor_strings populations = spoor_page_calibrated(page);
    for (size_t index = 0; index < populations.count; index++) {
        const char *name = populations.items[index];
        if (index == 0) {
            spoor_page_add(page, "<h2>How far the null can be trusted</h2>\n");
            if (json_array_size(spoor_page_samples(page)) > 1) {
                spoor_page_add(page, "<h3>%s</h3>\n", spoor_say_group(name));
            }
            add_population(page, name);
        } else {
            spoor_page_add(page, "<details><summary>%s</summary>\n", spoor_say_group(name));
            add_population(page, name);
            spoor_page_add(page, "</details>\n");
        }
    }
}
