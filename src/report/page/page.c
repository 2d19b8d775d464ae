#include "report/page.h"

#include <string.h>

#include "report/page/writer.h"

extern const char spoor_report_css[];
extern const char spoor_report_js[];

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

static void add_sample(spoor_page *page)
{
    const json_t *samples = json_object_get(page->view.findings->run, "samples");
    const char *name = json_string_value(json_object_get(json_array_get(samples, 0), "population"));
    double haplotypes = 0, populations = 0;
    /* A sample without a name is the whole, and any that follow are its groups. */
    for (size_t index = 0; index < (name == NULL ? 1 : json_array_size(samples)); index++) {
        const json_t *sample = json_array_get(samples, index);
        if (!json_is_true(json_object_get(sample, "is_comparison"))) {
            haplotypes += json_number_value(json_object_get(sample, "haplotypes"));
            populations++;
        }
    }
    if (populations > 1) {
        name = spoor_page_count(page, populations, "population");
    }
    if (haplotypes > 0) {
        spoor_page_add(page, "<li>%s%s%s</li>", spoor_page_count(page, haplotypes, "haplotype"),
                       name == NULL ? "" : " of ", name);
    }
}

/* The size of the study, in a line. */
static void add_facts(spoor_page *page)
{
    const spoor_placement *windows = &page->view.windows;
    const spoor_table *account = spoor_page_table(page, SPOOR_FOUND_ACCOUNT);
    spoor_page_add(page, "<ul class=\"facts\"><li>%s on %s</li>",
                   spoor_say_length(windows->length).text,
                   spoor_page_count(page, (double) windows->contigs.count, "contig"));
    add_sample(page);
    for (size_t row = 0; row < account->num_rows; row++) {
        const spoor_account_row *fate = SPOOR_ROW(spoor_account_row, account, row);
        if (spoor_same_name(fate->fate, "used")) {
            spoor_page_add(page, "<li>%s used</li>",
                           spoor_page_count(page, (double) fate->records, "record"));
        }
    }
    spoor_page_add(page, "</ul>");
}

/* Write the sections to `body`, and a link to each that has anything to the page. */
static void add_sections(spoor_page *page, spoor_text *body)
{
    static const struct {
        const char *id, *link;
        void (*add)(spoor_page *page);
    } sections[] = {
        {"answer", "Answer", spoor_page_add_answer},
        {"genome", "Genome", spoor_page_add_genome},
        {"regions", "Regions", spoor_page_add_regions},
        {"sets", "Sets", spoor_page_add_sets},
        {"calibration", "Calibration", spoor_page_add_calibration},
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
        if (section.length > 0) {
            spoor_page_add(page, "<a href=\"#%s\">%s</a>", sections[index].id,
                           sections[index].link);
            spoor_text_printf(body, "<section id=\"%s\">\n%s</section>\n", sections[index].id,
                              section.data);
        }
    }
    spoor_text_free(&section);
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
    spoor_text_printf(page->html, "<style>\n%s</style>\n</head>\n<body>\n", spoor_report_css);

    spoor_text body = {0};
    spoor_page_add(page, "<nav><div><b>spoor</b>");
    add_sections(page, &body);
    spoor_page_add(page, "</div></nav>\n<main>\n<header><h1>%s</h1>", title);
    add_facts(page);
    spoor_page_add(page, "</header>\n");
    spoor_text_append(page->html, spoor_text_string(&body), body.length);
    page->html->failed |= body.failed;
    spoor_text_free(&body);

    spoor_page_add(page,
                   "<footer>Made by spoor %s. <code>spoor plot</code> gives any of these figures "
                   "as PNG, SVG or PDF.</footer>\n</main>\n",
                   json_string_value(json_object_get(page->view.findings->run, "version")));
    spoor_text_printf(page->html, "<script>\n%s</script>\n</body>\n</html>\n", spoor_report_js);
}

int spoor_report_page(const spoor_findings *findings, spoor_text *html, spoor_error *error)
{
    spoor_page page = {.html = html};
    int status = spoor_scan_view_init(&page.view, findings, error);
    if (status == SPOOR_OK) {
        add_page(&page);
        status = page.arena.failed || html->failed ? spoor_no_memory(error) : SPOOR_OK;
    }
    spoor_arena_free(&page.arena);
    spoor_scan_view_free(&page.view);
    return status;
}
