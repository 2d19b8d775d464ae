#include "report/page.h"

#include <string.h>

#include "report/page/parts.h"

/* The files of styles/ and scripts/, as the build embeds them. A script follows those it imports.
 */
/* clang-format off */
#define STYLES(EACH) \
    EACH(page_css) EACH(table_css) EACH(region_css) EACH(browser_css) EACH(small_css) EACH(print_css)
#define SCRIPTS(EACH) \
    EACH(dom_js) EACH(format_js) EACH(scan_js) EACH(view_js) EACH(search_js) EACH(svg_js) \
    EACH(axes_js) EACH(series_js) EACH(marks_js) EACH(windows_js) EACH(features_js) \
    EACH(figure_js) EACH(gestures_js) EACH(sidebar_js) EACH(browser_js) EACH(finder_js) \
    EACH(table_js) EACH(main_js)
/* clang-format on */
#define DECLARED(name) extern const char spoor_##name[];
#define LISTED(name) spoor_##name,

STYLES(DECLARED)
SCRIPTS(DECLARED)

static const char *title_of(spoor_page *page)
{
    const json_t *inputs = json_object_get(page->view.findings->run, "inputs");
    const char *path = json_string_value(json_object_get(json_array_get(inputs, 0), "path"));
    if (path == NULL || strcmp(path, "-") == 0) {
        return "Selection scan";
    }
    const double others = (double) json_array_size(inputs) - 1;
    return spoor_say(&page->arena, "Selection scan of %s%s%s", basename(path),
                     others > 0 ? " and " : "",
                     others > 0 ? spoor_page_count(page, others, "other file") : "");
}

/* The size of the study, in a line. */
static void add_facts(spoor_page *page)
{
    const spoor_placement *windows = &page->view.windows;
    spoor_page_add(page, "<ul class=\"facts\"><li>%s on %s</li>",
                   spoor_say_length(windows->length).text,
                   spoor_page_count(page, (double) windows->contigs.count, "contig"));
    const char *sample = spoor_page_sample(page);
    spoor_page_add(page, sample[0] == '\0' ? "%s" : "<li>%s</li>", sample);
    const double records = spoor_page_records_used(page);
    if (records > 0) {
        spoor_page_add(page, "<li>%s used</li>", spoor_page_count(page, records, "record"));
    }
    spoor_page_add(page, "</ul>");
}

/* Write the sections to `body`, and a link to each that has anything to the page. */
static void add_sections(spoor_page *page, spoor_text *body)
{
    static const struct {
        const char *id, *link; /* The link may be NULL. */
        void (*add)(spoor_page *page);
    } sections[] = {
        {"answer", "Answer", spoor_page_add_answer},
        {"genome", "Genome", spoor_page_add_genome},
        {"regions", "Regions", spoor_page_add_regions},
        {"sets", "Sets", spoor_page_add_sets},
        {"calibration", "Calibration", spoor_page_add_calibration},
        {"others", NULL, spoor_page_add_other_regions},
        {"methods", "Methods", spoor_page_add_methods},
        {"terms", "Terms", spoor_page_add_glossary},
        {"run", "Run", spoor_page_add_record},
    };
    spoor_text *html = page->html;
    spoor_text section = {0};
    for (size_t index = 0; index < SPOOR_COUNT(sections); index++) {
        spoor_text_clear(&section);
        page->html = &section;
        sections[index].add(page);
        page->html = html;
        html->failed |= section.failed;
        if (section.length > 0 && sections[index].link != NULL) {
            spoor_page_add(page, "<a href=\"#%s\">%s</a>", sections[index].id,
                           sections[index].link);
        }
        if (section.length > 0) {
            spoor_text_printf(body, "<section id=\"%s\">\n%s</section>\n", sections[index].id,
                              section.data);
        }
    }
    spoor_text_free(&section);
}

/* The modules become one, so their imports of each other go. */
static void add_scripts(spoor_text *html)
{
    static const char *const modules[] = {SCRIPTS(LISTED)};
    spoor_text_add(html, "<script type=\"module\">\n");
    for (size_t index = 0; index < SPOOR_COUNT(modules); index++) {
        const char *rest = modules[index];
        for (const char *import; (import = strstr(rest, "\nimport ")) != NULL;) {
            spoor_text_append(html, rest, (size_t) (import - rest));
            rest = strchr(import, ';') + 1;
        }
        spoor_text_add(html, rest);
    }
    spoor_text_add(html, "</script>\n");
}

static void add_print_note(spoor_page *page)
{
    const double regions = (double) spoor_page_table(page, SPOOR_FOUND_REGIONS)->num_rows;
    spoor_page_add(page,
                   "<p id=\"omitted\" class=\"printed\">This printout is a summary. It lists the "
                   "best %s of %s, whatever was filtered or sorted on the screen, and draws the "
                   "tracks of %s. It leaves out the browser, the haplotypes and trees, %sand the "
                   "settings. report.html and regions.tsv have those.</p>\n",
                   spoor_page_whole(page, (double) spoor_page_printed_rows(page)),
                   spoor_page_count(page, regions, "region"),
                   spoor_page_open_regions(page) == 0
                       ? "none"
                       : spoor_page_whole(page, (double) spoor_page_open_regions(page)),
                   json_array_size(spoor_page_samples(page)) > 1
                       ? "the calibration of all but one population, "
                       : "");
}

static void add_page(spoor_page *page)
{
    const char *title = title_of(page);
    spoor_page_add(page,
                   "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<link rel=\"icon\" href=\"data:,\">\n<title>%s</title>\n",
                   title);
    static const char *const styles[] = {STYLES(LISTED)};
    spoor_page_add(page, "<style>\n");
    for (size_t index = 0; index < SPOOR_COUNT(styles); index++) {
        spoor_text_add(page->html, styles[index]);
    }
    spoor_page_add(page, "</style>\n</head>\n<body>\n");

    spoor_text body = {0};
    spoor_page_add(page, "<nav aria-label=\"Sections\"><div><b>spoor</b><span class=\"links\">");
    add_sections(page, &body);
    spoor_page_add(page, "</span></div></nav>\n<main>\n<header><h1>%s</h1>", title);
    add_facts(page);
    add_print_note(page);
    spoor_page_add(page, "</header>\n");
    spoor_text_append(page->html, spoor_text_string(&body), body.length);
    page->html->failed |= body.failed;
    spoor_text_free(&body);

    spoor_page_add(page,
                   "<footer>Made by spoor %s. <code>spoor plot</code> gives any of these figures "
                   "as PNG, SVG or PDF.</footer>\n</main>\n",
                   json_string_value(json_object_get(page->view.findings->run, "version")));
    spoor_page_add_data(page);
    add_scripts(page->html);
    spoor_page_add(page, "</body>\n</html>\n");
}

int spoor_report_page(const spoor_findings *findings, spoor_text *html, spoor_error *error)
{
    spoor_page page = {.html = html};
    int status = spoor_scan_view_init(&page.view, findings, error);
    if (status == SPOOR_OK) {
        const spoor_table *regions = findings->tables[SPOOR_FOUND_REGIONS];
        for (size_t row = 0; row < regions->num_rows; row++) {
            page.num_significant += spoor_is_significant(SPOOR_ROW(spoor_region_row, regions, row));
        }
        add_page(&page);
        status = page.arena.failed || html->failed ? spoor_no_memory(error) : SPOOR_OK;
    }
    spoor_arena_free(&page.arena);
    spoor_scan_view_free(&page.view);
    return status;
}
