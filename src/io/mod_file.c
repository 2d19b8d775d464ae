#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/lines.h"
#include "io/newick.h"
#include "io/phylogeny_file.h"
#include "store/output.h"

/* The file's numbers have six decimals. */
#define TOLERANCE 1e-3
#define LONGEST_BRANCH 100

static int read_four(spoor_lines *lines, size_t first, double *values, spoor_error *error)
{
    bool faulty = false;
    char *rest = lines->line + first;
    for (int base = 0; base <= 4; base++) {
        rest = rest == NULL ? NULL : rest + strspn(rest, " \t");
        const char *word = rest == NULL ? "" : strsep(&rest, " \t");
        faulty |= base < 4 ? !spoor_parse_real(word, &values[base]) : word[0] != '\0';
    }
    return faulty ? spoor_lines_fail(lines, error, "expected a number for each of A, C, G and T")
                  : SPOOR_OK;
}

static bool is_keyed(const spoor_lines *lines, const char *key)
{
    return strncmp(lines->line, key, strlen(key)) == 0;
}

static int read_line(spoor_lines *lines, spoor_phylogeny *model, spoor_error *error)
{
    const size_t key = strcspn(lines->line, ":") + 1;
    if (is_keyed(lines, "BACKGROUND:")) {
        return read_four(lines, key, model->frequencies, error);
    }
    if (is_keyed(lines, "TREE:") && model->nodes == NULL) {
        return spoor_newick_parse(lines->line + key, lines->path, lines->number, model, error);
    }
    if ((is_keyed(lines, "NRATECATS:") && strtol(lines->line + key, NULL, 10) > 1) ||
        is_keyed(lines, "ALT_MODEL:") || is_keyed(lines, "TREE:")) {
        return spoor_lines_fail(lines, error, "the model must have one tree and one rate");
    }
    const bool has_rates = is_keyed(lines, "RATE_MAT:");
    for (int from = 0; has_rates && from < 4 && spoor_lines_next(lines, error); from++) {
        lines->status = read_four(lines, 0, model->rates[from], error);
    }
    return lines->status;
}

static const char *find_fault(spoor_phylogeny *model)
{
    double *share = model->frequencies;
    const double total = share[0] + share[1] + share[2] + share[3];
    bool is_sound = fabs(total - 1) < TOLERANCE;
    for (int from = 0; from < 4; from++) {
        double *rates = model->rates[from];
        is_sound &= share[from] > 0 && rates[from] < 0 && rates[from] > -1 / TOLERANCE &&
                    fabs(rates[0] + rates[1] + rates[2] + rates[3]) < TOLERANCE;
        rates[from] = 0;
        for (int to = 0; to < 4; to++) {
            is_sound &= rates[to] >= 0 &&
                        (to == from || fabs(share[from] * rates[to] -
                                            share[to] * model->rates[to][from]) < TOLERANCE);
        }
        rates[from] = -(rates[0] + rates[1] + rates[2] + rates[3]);
    }
    for (int base = 0; base < 4; base++) {
        share[base] /= total;
    }
    bool has_lengths = model->num_nodes > 0;
    for (size_t node = 0; node + 1 < model->num_nodes; node++) {
        has_lengths &=
            model->nodes[node].length >= 0 && model->nodes[node].length <= LONGEST_BRANCH;
    }
    return !has_lengths ? "a TREE with a length, from 0 to 100, on every branch"
           : !is_sound  ? "the BACKGROUND and RATE_MAT of a reversible model, such as REV or HKY85"
                        : NULL;
}

int spoor_mod_read(const char *path, spoor_phylogeny *model_out, spoor_error *error)
{
    spoor_lines lines;
    spoor_lines_open(&lines, path, error);
    while (spoor_lines_next(&lines, error)) {
        lines.status = read_line(&lines, model_out, error);
    }
    const int status = lines.status;
    spoor_lines_close(&lines);
    const char *fault = status ? NULL : find_fault(model_out);
    return fault != NULL ? spoor_fail(error, SPOOR_ERR_DATA, "%s lacks %s", path, fault) : status;
}

static void print_tree(const spoor_phylogeny *model, spoor_text *text)
{
    for (int32_t node = 0; node < (int32_t) model->num_nodes; node++) {
        const spoor_taxon *own = &model->nodes[node];
        spoor_text_add(text, own->species < 0 ? ")" : node > 0 ? "," : "");
        for (int32_t above = own->parent;
             above >= 0 && own->species >= 0 && spoor_clade_start(model, above) == node;
             above = model->nodes[above].parent) {
            spoor_text_add(text, "(");
        }
        spoor_newick_print_label(own->name != NULL ? own->name : "", text);
        if (own->parent >= 0) {
            spoor_text_printf(text, ":%.9g", own->length);
        }
    }
}

int spoor_mod_write(const spoor_phylogeny *model, double log_likelihood, const char *path,
                    spoor_error *error)
{
    spoor_text text = {0};
    spoor_text_add(&text, "ALPHABET: A C G T\nORDER: 0\nSUBST_MOD: REV\n");
    if (!isnan(log_likelihood)) {
        spoor_text_printf(&text, "TRAINING_LNL: %.6f\n", log_likelihood);
    }
    for (int row = -1; row < 4; row++) {
        const double *values = row < 0 ? model->frequencies : model->rates[row];
        spoor_text_printf(&text, "%s %.9f %.9f %.9f %.9f\n%s", row < 0 ? "BACKGROUND:" : " ",
                          values[0], values[1], values[2], values[3], row < 0 ? "RATE_MAT:\n" : "");
    }
    spoor_text_add(&text, "TREE: ");
    print_tree(model, &text);
    spoor_text_add(&text, ";\n");
    return spoor_output_save_text(path, &text, error);
}
