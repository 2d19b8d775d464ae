#include "cli/help.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/input/options.h"
#include "store/output.h"

enum {
    PAGE_WIDTH = 100,
    TERM_WIDTH = 30
};

static const char about[] = "find natural selection in population-genomic data";
static const char conventions[] =
    "INPUT is VCF or BCF (plain, compressed, or - for a pipe), PLINK, EIGENSTRAT, Beagle "
    "likelihoods, a sync file, ms output, aligned FASTA, .trees, "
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
    static const char special[] = "\\-'`^~";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti"};
    fputs("\\&", out);
    for (; *text != '\0' && *text != '\n'; text++) {
        const char *found = strchr(special, *text);
        if (found != NULL) {
            fputs(escapes[found - special], out);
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
            text = put_troff_line(self->out, text);
            text += *text == '\n';
            fputs(*text != '\0' ? ".br\n" : "", self->out);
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
    if (!self->troff) {
        fprintf(self->out, "\n%s:\n", heading);
        return;
    }
    fputs(".SH ", self->out);
    for (; *heading != '\0'; heading++) {
        fputc(toupper((unsigned char) *heading), self->out);
    }
    fputc('\n', self->out);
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
        if (heading_of(option) != NULL) {
            put_options(self, heading_of(option), option->group);
        }
    }
}

/* All that follows the usage. */
static void put_command(const page *self, const spoor_job *job)
{
    const spoor_command *command = &job->command;
    put_text(self, command->description != NULL ? command->description : command->summary, 0, 0);
    for (size_t set = 0; !command->foreign && set < job->num_sets; set++) {
        put_options(self, job->headings[set], job->sets[set].options);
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
    spoor_command command;
    for (size_t index = 0; spoor_command_at(index, &command); index++) {
        if (strcmp(heading, command.heading) != 0) {
            heading = command.heading;
            put_heading(self, heading);
        }
        put_item(self, command.name, command.summary, 16);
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

void spoor_help_command(const spoor_job *job, FILE *out)
{
    fprintf(out, "Usage: spoor %s %s\n\n", job->command.name, job->command.usage);
    put_command(&(page){out, false}, job);
}

/* The page of a command, or with NULL that of the program. */
static void put_page(const page *self, const char *title, const spoor_job *job)
{
    fprintf(self->out, ".TH %s 1 \"\" \"spoor %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", title,
            spoor_version(), title, job != NULL ? job->command.summary : about);
    fprintf(self->out, ".SH SYNOPSIS\n.B spoor %s\n", job != NULL ? job->command.name : "");
    put_troff_line(self->out, job != NULL ? job->command.usage : "COMMAND [options]");
    put_heading(self, "Description");
    if (job != NULL) {
        put_command(self, job);
    } else {
        put_text(self, conventions, 0, 0);
        put_command_list(self);
        put_options(self, "Common options", spoor_common_options);
    }
    put_heading(self, "See also");
    fputs(job != NULL ? ".BR spoor (1)\n"
                      : ".BR spoor\\-scan (1),\nand a page like it for each command\n",
          self->out);
}

static int save_page(const char *directory, const spoor_job *job, spoor_error *error)
{
    char title[64];
    snprintf(title, sizeof(title), "spoor%s%s", job != NULL ? " " : "",
             job != NULL ? job->command.name : "");
    for (char *space = title; (space = strchr(space, ' ')) != NULL;) {
        *space = '-';
    }
    char *troff = NULL;
    size_t size = 0;
    const page self = {open_memstream(&troff, &size), true};
    if (self.out == NULL) {
        return spoor_no_memory(error);
    }
    put_page(&self, title, job);
    spoor_text path = {0};
    spoor_text_printf(&path, "%s/%s.1", directory, title);
    const int status = fclose(self.out) != 0 || path.failed
                           ? spoor_no_memory(error)
                           : spoor_output_save(path.data, troff, size, error);
    spoor_text_free(&path);
    free(troff);
    return status;
}

int spoor_help_manual(const char *directory, spoor_error *error)
{
    int status = spoor_output_make_directory(directory, error);
    status = status ? status : save_page(directory, NULL, error);
    spoor_command command;
    for (size_t index = 0; status == SPOOR_OK && spoor_command_at(index, &command); index++) {
        spoor_job job;
        status = spoor_job_open(&job, &command, error);
        status = status ? status : save_page(directory, &job, error);
        spoor_job_close(&job);
    }
    return status;
}
