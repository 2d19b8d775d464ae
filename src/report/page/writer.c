#include "report/page/writer.h"

#include "model/biology.h"

#include <stdarg.h>
#include <string.h>

/* Three such figures and the gaps between them fill a row. */
#define A_THIRD 165.0

/* On a phone, a figure of this width has type of 10 pixels or more. */
#define NARROW 210.0

void spoor_page_add(spoor_page *page, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *slot; (slot = strstr(markup, "%s")) != NULL; markup = slot + 2) {
        const char *text = va_arg(arguments, const char *);
        spoor_text_append(page->html, markup, (size_t) (slot - markup));
        spoor_text_add_escaped(page->html, text == NULL ? "" : text);
    }
    va_end(arguments);
    spoor_text_add(page->html, markup);
}

static void add_art(spoor_page *page, spoor_figure *figure, const char *id, const char *form)
{
    spoor_error error;
    spoor_page_add(page, "<div class=\"art %s\">", form);
    page->arena.failed |= spoor_figure_svg(figure, spoor_say(&page->arena, "%s-%s", id, form),
                                           page->html, &error) != SPOOR_OK;
    spoor_page_add(page, "</div>");
    spoor_figure_free(figure);
}

bool spoor_page_add_figure(spoor_page *page, spoor_figure_type sort, spoor_figure_request request,
                           const char *caption)
{
    const bool is_small =
        sort == SPOOR_FIGURE_HISTORY || sort == SPOOR_FIGURE_QQ || sort == SPOOR_FIGURE_CONTROL;
    const char *name = spoor_figure_names[sort];
    const char *title = spoor_figure_titles[sort] != NULL ? spoor_figure_titles[sort] : name;
    if (request.region != NULL) {
        name = spoor_say(&page->arena, "%s-%lld", name, (long long) request.region->rank);
        title =
            spoor_say(&page->arena, "%s of region %lld", title, (long long) request.region->rank);
    } else if (request.population != NULL) {
        title = spoor_say(&page->arena, "%s: %s", title, request.population);
    }
    spoor_figure figure = {is_small ? A_THIRD : 0, .name = title};
    spoor_figure_drawers[sort](&page->view, &request, &figure);
    if (figure.first == NULL) {
        page->arena.failed |= figure.arena.failed;
        spoor_figure_free(&figure);
        return false;
    }
    const char *id = spoor_say(&page->arena, "figure-%zu", ++page->num_figures);
    spoor_page_add(page, "<figure id=\"%s\" class=\"%s\" data-name=\"%s\">", id,
                   is_small                           ? "third"
                   : figure.width == SPOOR_ONE_COLUMN ? "half"
                                                      : "whole",
                   name);
    add_art(page, &figure, id, is_small ? "small" : "wide");
    if (!is_small) {
        figure = (spoor_figure){NARROW, .name = title};
        spoor_figure_drawers[sort](&page->view, &request, &figure);
        figure.columns = 1;
        add_art(page, &figure, id, "narrow");
    }
    spoor_page_add(page, "<figcaption><span>%s</span></figcaption></figure>\n", caption);
    return true;
}

const json_t *spoor_page_verdict(const spoor_page *page, const char *field)
{
    return json_object_get(json_object_get(page->view.findings->run, "verdict"), field);
}

const json_t *spoor_page_null(const spoor_page *page, const char *population)
{
    const json_t *samples = spoor_page_samples(page);
    for (size_t index = 0; index < json_array_size(samples); index++) {
        const json_t *sample = json_array_get(samples, index);
        if (spoor_same_name(spoor_field_text(sample, "population"), population)) {
            return json_object_get(sample, "null");
        }
    }
    return NULL;
}

const char *spoor_page_of_null(const spoor_page *page, const char *population, const char *field)
{
    return spoor_field_text(spoor_page_null(page, population), field);
}

const char *spoor_page_assumed_rate(const spoor_page *page, const char *population)
{
    const char *option = spoor_page_of_null(page, population, "assumed");
    return option == NULL                       ? NULL
           : strstr(option, "mutation") != NULL ? "mutation"
                                                : "recombination";
}

const char *spoor_page_assumption(spoor_page *page, const char *population)
{
    const char *option = spoor_page_of_null(page, population, "assumed");
    if (option == NULL) {
        return "";
    }
    return spoor_say(&page->arena,
                     " Sizes, times and s rest on an assumed %s rate of %s per bp; %s gives "
                     "another.",
                     spoor_page_assumed_rate(page, population),
                     spoor_say_number(SPOOR_USUAL_RATE, 3).text, option);
}

const char *spoor_page_whole(spoor_page *page, double number)
{
    return spoor_say(&page->arena, "%s", spoor_say_fixed(number, 0).text);
}

const char *spoor_page_count(spoor_page *page, double count, const char *noun)
{
    return spoor_say(&page->arena, "%s %s%s", spoor_say_fixed(count, 0).text, noun,
                     count == 1 ? "" : "s");
}

const char *spoor_page_locus(spoor_page *page, const spoor_region_row *region)
{
    return spoor_say(&page->arena, "%s:%s-%s", spoor_name_or_na(region->chrom),
                     spoor_say_fixed((double) region->start, 0).text,
                     spoor_say_fixed((double) region->end, 0).text);
}

void spoor_page_add_type(spoor_page *page, const spoor_region_row *region)
{
    const spoor_kind_style look = spoor_kind_style_of(region->type);
    spoor_page_add(page, "<span class=\"type\" style=\"--hue:#%s\">%s</span>",
                   spoor_say(&page->arena, "%06x", look.colour), look.title);
}

void spoor_page_add_link(spoor_page *page, const spoor_region_row *region)
{
    /* The script leads every such link to the browser. */
    const char *rank = spoor_say(&page->arena, "%lld", (long long) region->rank);
    spoor_page_add(page, "<a data-rank=\"%s\"", rank);
    if (region->rank <= SPOOR_DETAILED_REGIONS) {
        spoor_page_add(page, " href=\"#region-%s\"", rank);
    }
    spoor_page_add(page, ">%s</a>", spoor_page_locus(page, region));
}

spoor_strings spoor_page_split(spoor_page *page, const char *list)
{
    char *rest = list == NULL || list[0] == '\0' ? NULL : spoor_arena_copy_text(&page->arena, list);
    spoor_strings items = {0};
    while (rest != NULL) {
        spoor_strings_add(&items, strsep(&rest, ","), &page->arena);
    }
    return items;
}

const char *spoor_page_join(spoor_page *page, spoor_strings items)
{
    const size_t most = 12;
    const char *joined = "";
    for (size_t index = 0; index < items.count && index < most; index++) {
        const char *joint = index == 0 ? "" : index + 1 == items.count ? " and " : ", ";
        joined = spoor_say(&page->arena, "%s%s%s", joined, joint, items.items[index]);
    }
    return items.count > most
               ? spoor_say(&page->arena, "%s and %zu more", joined, items.count - most)
               : joined;
}

void spoor_page_add_names(spoor_page *page, const char *names, size_t most)
{
    const spoor_strings items = spoor_page_split(page, names);
    for (size_t index = 0; index < items.count && index < most; index++) {
        spoor_page_add(page, "%s<i>%s</i>", index == 0 ? "" : ", ", items.items[index]);
    }
    if (items.count > most) {
        spoor_page_add(page, " <span class=\"quiet\">+%s</span>",
                       spoor_page_whole(page, (double) (items.count - most)));
    }
}
