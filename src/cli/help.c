#include "cli/help.h"

#include <string.h>

#include "base/text.h"
#include "cli/invoke.h"
#include "io/reader.h"

enum {
    PAGE_WIDTH = 100,
    TERM_WIDTH = 30
};

static const char about[] = "find natural selection in population-genomic data";
static const char conventions[] =
    "INPUT is VCF or BCF (plain, compressed, or - for a pipe), ms output, aligned FASTA, .trees, "
    "a haplotype table or a count table. Tables are tab-separated with one header line, 1-based "
    "closed coordinates and NA for undefined. Exit status is 0, 1 for bad data or a failed write, "
    "and 2 for bad usage.";

typedef struct {
    FILE *out;
    bool troff;
} page;

/* Up to the end of a line of `text`, which is returned. */
static const char *put_troff_line(FILE *out, const char *text)
{
    fputs("\\&", out);
    for (; *text != '\0' && *text != '\n'; text++) {
        if (*text == '\\' || *text == '-') {
            fputs(*text == '-' ? "\\-" : "\\e", out);
        } else {
            fputc(*text, out);
        }
    }
    fputc('\n', out);
    return text;
}

/* Fill lines to the page's width, starting in `column`. Line breaks in `text` are kept. */
static void put_text(const page *self, const char *text, int indent, int column)
{
    while (*text != '\0') {
        if (self->troff) {
            fputs(*text == '\n' ? ".sp\n" : ".br\n", self->out);
            text = *text == '\n' ? text : put_troff_line(self->out, text);
            text += *text == '\n';
            continue;
        }
        size_t length = strcspn(text, "\n");
        const char *space = length > (size_t) (PAGE_WIDTH - indent)
                                ? memrchr(text, ' ', (size_t) (PAGE_WIDTH - indent))
                                : NULL;
        length = space != NULL ? (size_t) (space - text) : length;
        fprintf(self->out, "%*s%.*s\n", length > 0 ? indent - column : 0, "", (int) length, text);
        text += length + (text[length] != '\0');
        column = 0;
    }
}

static void put_heading(const page *self, const char *heading)
{
    fprintf(self->out, self->troff ? ".SS %s\n" : "\n%s:\n", heading);
}

static void put_item(const page *self, const char *term, const char *text, int indent)
{
    int column = 0;
    if (self->troff) {
        fputs(".TP\n.B\n", self->out);
        put_troff_line(self->out, term);
    } else {
        column = fprintf(self->out, "  %s", term);
        if (column + 2 > indent || *text == '\0') {
            fputc('\n', self->out);
            column = 0;
        }
    }
    put_text(self, text, indent, column);
}

static void put_option(const page *self, const spoor_option *option)
{
    spoor_text term = {0};
    spoor_text text = {0};
    if (option->letter != '\0') {
        spoor_text_printf(&term, "-%c, ", option->letter);
    }
    spoor_text_printf(&term, "--%s", option->name);
    if (option->value_name != NULL) {
        spoor_text_printf(&term, " %s", option->value_name);
    }
    spoor_text_add(&text, option->help);
    for (size_t choice = 0; option->choices != NULL && option->choices[choice] != NULL; choice++) {
        spoor_text_printf(&text, "%s %s", choice == 0 ? "; one of" : ",", option->choices[choice]);
    }
    if (option->fallback != NULL) {
        spoor_text_printf(&text, " (default %s)", option->fallback);
    }
    put_item(self, spoor_text_string(&term), spoor_text_string(&text), TERM_WIDTH);
    spoor_text_free(&term);
    spoor_text_free(&text);
}

static const char *heading_of(const spoor_option *option)
{
    if (option->type != SPOOR_OPTION_GROUP) {
        return NULL;
    }
    return option->group == spoor_input_options ? "Input options" : option->help;
}

/* Plain options first, then each group that has a heading. */
static void put_options(const page *self, const char *heading, const spoor_option *options)
{
    for (const spoor_option *option = options; option != NULL && option->name != NULL; option++) {
        if (heading_of(option) != NULL) {
            continue;
        }
        if (heading != NULL) {
            put_heading(self, heading);
            heading = NULL;
        }
        if (option->type == SPOOR_OPTION_GROUP) {
            put_options(self, NULL, option->group);
        } else {
            put_option(self, option);
        }
    }
    for (const spoor_option *option = options; option != NULL && option->name != NULL; option++) {
        /* The manual gives the input options once for all commands. */
        if (heading_of(option) != NULL && !(self->troff && option->group == spoor_input_options)) {
            put_options(self, heading_of(option), option->group);
        }
    }
}

static void put_command(const page *self, const spoor_entry *entry)
{
    const spoor_command *command = &entry->command;
    if (self->troff) {
        fprintf(self->out, ".SH \"spoor %s\"\n", command->name);
    }
    fprintf(self->out, "Usage: spoor %s %s\n%s\n", command->name, command->usage,
            self->troff ? ".PP" : "");
    put_text(self, command->description != NULL ? command->description : command->summary, 0, 0);
    put_options(self, "Options", command->options);
    if (!self->troff && entry->method != NULL) {
        put_options(self, "Input options", spoor_input_options);
    }
    if (!self->troff && entry->method != NULL && entry->method->signals != NULL) {
        put_options(self, "Calibration", spoor_calibration_options);
    }
    if (!self->troff && !command->foreign) {
        put_options(self, "Common options", spoor_common_options);
    }
    for (const spoor_column *column = command->columns; column && column->name; column++) {
        if (column == command->columns) {
            put_heading(self, "Columns");
        }
        put_item(self, column->name, column->help != NULL ? column->help : "", TERM_WIDTH);
    }
    if (command->example != NULL) {
        put_heading(self, "Examples");
        put_text(self, command->example, 2, 0);
    }
}

static void put_command_list(const page *self)
{
    const char *heading = "";
    spoor_entry entry;
    for (size_t index = 0; spoor_entry_at(index, &entry); index++) {
        if (strcmp(heading, entry.heading) != 0) {
            heading = entry.heading;
            put_heading(self, heading);
        }
        put_item(self, entry.command.name, entry.command.summary, 16);
    }
}

void spoor_help_overview(FILE *out)
{
    const page self = {out, false};
    fprintf(out, "spoor %s: %s\n\nUsage: spoor COMMAND [options]\n", spoor_version(), about);
    fputs("Start: spoor scan genome.vcf.gz -o results\n", out);
    put_command_list(&self);
    fputc('\n', out);
    put_text(&self, conventions, 0, 0);
    fputs("\n`spoor COMMAND --help` describes a command.\n", out);
}

void spoor_help_command(const spoor_entry *entry, FILE *out)
{
    put_command(&(page){out, false}, entry);
}

void spoor_help_manual(FILE *out)
{
    const page self = {out, true};
    fprintf(out, ".TH SPOOR 1 \"\" \"spoor %s\"\n.SH NAME\nspoor \\- %s\n", spoor_version(), about);
    fputs(".SH SYNOPSIS\n.B spoor\nCOMMAND [options]\n.SH DESCRIPTION\n", out);
    put_text(&self, conventions, 0, 0);
    put_command_list(&self);
    fputs(".SH OPTIONS\n", out);
    put_options(&self, "Common options", spoor_common_options);
    put_options(&self, "Input options", spoor_input_options);
    put_options(&self, "Calibration of a single method", spoor_calibration_options);
    spoor_entry entry;
    for (size_t index = 0; spoor_entry_at(index, &entry); index++) {
        put_command(&self, &entry);
    }
}
