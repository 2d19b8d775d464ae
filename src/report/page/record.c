/* The section on how the run was made: its methods, its records and run.json. */
#include <string.h>

#include "report/page/parts.h"

/* A list longer than this is folded away, and cut at the second. */
enum {
    LONG_LIST = 12,
    MOST_ITEMS = 3000
};

static bool has_run(const spoor_method_row *method)
{
    return spoor_same_name(method->status, "ran");
}

static bool same_outcome(const spoor_method_row *first, const spoor_method_row *second)
{
    return spoor_same_name(first->method, second->method) && has_run(first) == has_run(second) &&
           spoor_same_name(first->reason, second->reason);
}

/* Mark the rows from `first` on that have its outcome, and name a few of their populations. */
static const char *gather_outcome(spoor_page *page, const spoor_table *methods, size_t first,
                                  bool *listed)
{
    spoor_strings names = {0};
    for (size_t row = first; row < methods->num_rows; row++) {
        const spoor_method_row *method = SPOOR_ROW(spoor_method_row, methods, row);
        if (!listed[row] && same_outcome(SPOOR_ROW(spoor_method_row, methods, first), method)) {
            listed[row] = true;
            if (method->population != NULL) {
                spoor_strings_add(&names, method->population, &page->arena);
            }
        }
    }
    return spoor_page_join(page, names);
}

static void add_methods(spoor_page *page)
{
    const spoor_table *methods = spoor_page_table(page, SPOOR_FOUND_METHODS);
    bool *listed = SPOOR_NEW(&page->arena, bool, methods->num_rows + 1);
    if (methods->num_rows == 0 || listed == NULL) {
        return;
    }
    spoor_page_add(page, "<h3>Methods</h3><p class=\"listing\"><b>Ran</b> ");
    for (size_t row = 0; row < methods->num_rows; row++) {
        const spoor_method_row *method = SPOOR_ROW(spoor_method_row, methods, row);
        if (!listed[row] && has_run(method)) {
            spoor_page_add(page, "<span class=\"chip\" title=\"%s\">%s</span> ",
                           gather_outcome(page, methods, row, listed), method->method);
        }
    }
    spoor_page_add(page, "</p>\n");
    for (size_t row = 0; row < methods->num_rows; row++) {
        const spoor_method_row *method = SPOOR_ROW(spoor_method_row, methods, row);
        if (!listed[row]) {
            const char *populations = gather_outcome(page, methods, row, listed);
            spoor_page_add(page,
                           "<p class=\"listing\"><b>Left out</b> <span class=\"chip\">%s</span> %s "
                           "<span class=\"quiet\">%s</span></p>\n",
                           method->method, method->reason,
                           populations[0] == '\0' ? ""
                                                  : spoor_say(&page->arena, "(%s)", populations));
        }
    }
}

static void add_account(spoor_page *page)
{
    const spoor_table *account = spoor_page_table(page, SPOOR_FOUND_ACCOUNT);
    if (account->num_rows == 0) {
        return;
    }
    spoor_page_add(page, "<h3>Records</h3><table id=\"account\" aria-label=\"Records\"><tbody>\n");
    for (size_t row = 0; row < account->num_rows; row++) {
        const spoor_account_row *fate = SPOOR_ROW(spoor_account_row, account, row);
        if (fate->records > 0) {
            spoor_page_add(page,
                           "<tr><td class=\"number\">%s</td><td class=\"words\">%s</td></tr>\n",
                           spoor_say_fixed((double) fate->records, 0).text, fate->fate);
        }
    }
    spoor_page_add(page, "</tbody></table>\n");
}

static void add_input(spoor_page *page, const char *role, const json_t *input, const char *about)
{
    spoor_page_add(page, "<dt>%s</dt><dd><code>%s</code> <span class=\"quiet\">%s</span></dd>\n",
                   role, spoor_field_text(input, "path"), about);
}

static void add_inputs(spoor_page *page)
{
    const json_t *inputs = json_object_get(page->view.findings->run, "inputs");
    const json_t *others = json_object_get(page->view.findings->run, "other_inputs");
    spoor_page_add(page, "<h3>Inputs</h3><dl id=\"inputs\" class=\"points\">\n");
    for (size_t index = 0; index < json_array_size(inputs); index++) {
        const json_t *input = json_array_get(inputs, index);
        const json_t *bytes = json_object_get(input, "bytes");
        const char *format = spoor_field_text(input, "format");
        const char *checksum = spoor_field_text(input, "crc32");
        add_input(page, format != NULL ? format : "Genotypes", input,
                  bytes == NULL || checksum == NULL
                      ? NULL
                      : spoor_say(&page->arena, "%lld bytes, CRC %s", json_integer_value(bytes),
                                  checksum));
    }
    for (size_t index = 0; index < json_array_size(others); index++) {
        const json_t *input = json_array_get(others, index);
        add_input(
            page,
            spoor_say(&page->arena, "--%s", spoor_name_or_na(spoor_field_text(input, "option"))),
            input, spoor_field_text(input, "fingerprint"));
    }
    if (others == NULL) {
        spoor_page_add(page, "<dt>Others</dt><dd>This scan did not record maps, masks or tables; "
                             "its command names any.</dd>\n");
    }
    spoor_page_add(page, "</dl>\n");
}

static void add_individuals(spoor_page *page)
{
    const spoor_table *samples = spoor_page_table(page, SPOOR_FOUND_SAMPLES);
    size_t count = 0;
    for (size_t row = 0; row < samples->num_rows; row++) {
        const spoor_sample_row *sample = SPOOR_ROW(spoor_sample_row, samples, row);
        if (spoor_same_name(sample->status, "used") || count++ >= MOST_ITEMS) {
            continue;
        }
        if (count == 1) {
            spoor_page_add(
                page,
                "<h3>Individuals left out</h3><div class=\"scroll\" tabindex=\"0\">"
                "<table aria-label=\"Individuals left out\"><thead><tr><th>Sample</th><th>As</th>"
                "<th>Relative</th></tr></thead><tbody>\n");
        }
        spoor_page_add(page, "<tr><td>%s</td><td>%s</td><td>%s</td></tr>\n", sample->sample,
                       spoor_say_in_words(&page->arena, spoor_name_or_na(sample->status)),
                       sample->relative);
    }
    spoor_text_add(page->html, count > 0 ? "</tbody></table></div>\n" : "");
    spoor_text_add(page->html,
                   count > MOST_ITEMS ? "<p>details/samples.tsv has the rest.</p>" : "");
}

static void add_value(spoor_page *page, json_t *value);

/* A null's `assumed` is the option that would have given one of its rates. */
static bool is_assumed(const json_t *object, const char *key)
{
    const char *option = spoor_field_text(object, "assumed");
    return spoor_same_name(key, "mutation_rate")
               ? spoor_same_name(option, "--mutation-rate")
               : spoor_same_name(key, "recombination_rate") &&
                     spoor_same_name(option, "--recombination-rate");
}

static void add_field(spoor_page *page, const json_t *object, const char *key, json_t *value)
{
    if (json_is_null(value) || spoor_same_name(key, "assumed")) {
        return;
    }
    spoor_page_add(page, "<dt>%s</dt><dd>", spoor_say_in_words(&page->arena, key));
    add_value(page, value);
    spoor_page_add(page, "%s</dd>\n", is_assumed(object, key) ? " (assumed)" : "");
}

static void add_list(spoor_page *page, json_t *list)
{
    const size_t count = json_array_size(list);
    if (count > LONG_LIST) {
        spoor_page_add(page, "<details><summary>%s</summary>",
                       spoor_page_count(page, (double) count, "item"));
    }
    for (size_t index = 0; index < count && index < MOST_ITEMS; index++) {
        json_t *item = json_array_get(list, index);
        spoor_text_add(page->html, index == 0 || json_is_object(item) ? "" : ", ");
        add_value(page, item);
    }
    spoor_text_add(page->html, count > MOST_ITEMS ? " … run.json has the rest" : "");
    spoor_text_add(page->html, count > LONG_LIST ? "</details>" : "");
}

static void add_value(spoor_page *page, json_t *value)
{
    if (json_is_object(value)) {
        spoor_page_add(page, "<dl>");
        const char *key;
        json_t *field;
        json_object_foreach(value, key, field)
        {
            add_field(page, value, key, field);
        }
        spoor_page_add(page, "</dl>");
    } else if (json_is_array(value)) {
        add_list(page, value);
    } else if (json_is_integer(value)) {
        spoor_text_printf(page->html, "%lld", json_integer_value(value));
    } else if (json_is_real(value)) {
        spoor_text_printf(page->html, "%.6g", json_real_value(value));
    } else if (json_is_string(value)) {
        spoor_page_add(page, "%s", json_string_value(value));
    } else {
        spoor_page_add(page, "%s", json_is_null(value) ? "–" : json_is_true(value) ? "yes" : "no");
    }
}

/* The command, whether it was recorded as a line or as words. */
static void add_command(spoor_page *page, const json_t *command)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (command == NULL) {
        return;
    }
    spoor_page_add(page, "<pre id=\"command\">%s", json_string_value(command));
    for (size_t index = 0; index < json_array_size(command); index++) {
        const char *word = spoor_name_or_na(json_string_value(json_array_get(command, index)));
        const char *quote = word[0] != '\0' && word[strspn(word, plain)] == '\0' ? "" : "'";
        spoor_page_add(page, "%s%s", index == 0 ? "" : " ", quote);
        for (const char *end; (end = strchr(word, '\'')) != NULL; word = end + 1) {
            spoor_page_add(page, "%s'\\''",
                           spoor_say(&page->arena, "%.*s", (int) (end - word), word));
        }
        spoor_page_add(page, "%s%s", word, quote);
    }
    spoor_page_add(page, "</pre>\n");
}

void spoor_page_add_record(spoor_page *page)
{
    static const char shown_elsewhere[] =
        "format_version,command,verdict,tracks,records,inputs,other_inputs,all_genes";
    json_t *run = page->view.findings->run;
    spoor_page_add(page, "<h2>How this run was made</h2>\n");
    add_command(page, json_object_get(run, "command"));
    add_inputs(page);
    add_methods(page);
    add_account(page);
    add_individuals(page);
    spoor_page_add(
        page,
        "<details><summary>The settings, and each null's parameters</summary><dl id=\"record\">\n");
    const char *key;
    json_t *value;
    json_object_foreach(run, key, value)
    {
        if (!spoor_list_has(shown_elsewhere, key)) {
            add_field(page, run, key, value);
        }
    }
    spoor_page_add(page, "</dl></details>\n");
}
