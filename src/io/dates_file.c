/* Rows of a sample and its date, under a header that says which way time runs. There may be a
 * `replicate`, and other columns, in any order. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "io/format.h"
#include "io/lines.h"
#include "model/dates.h"

#define FARTHEST_DATE 1e9

#define SAMPLE_WORDS " sample samples sampleid samplename id iid geneticid name individual pool "
#define REPLICATE_WORDS " replicate replicates rep repl "

/* These could run either way, unless they head calendar dates. */
#define VAGUE_WORDS " date dates collectiondate samplingdate time timepoint generations years "

/* The first that a header has is used. */
static const struct {
    const char *words, *unit;
    bool counts_back;
} date_columns[] = {
    {" generation gen ", "generations"},
    {" generationsago genago gensago generationsbp agegenerations ageingenerations ", "generations",
     true},
    /* The last is the heading of the Allen Ancient DNA Resource, as far as keywords go. */
    {" yearsbp yearbp yearsago ybp bp calbp datebp agebp ageyears ageinyears yearsbeforepresent "
     "datemeaninbp datemeaninbpinyearsbefore1950 ",
     "years", true},
    {" daysago ", "days", true},
    {" year yearce yearad yearsce datece collectionyear ", "years"},
    {" month ", "months"},
    {" week ", "weeks"},
    {" day ", "days"},
    {" hour ", "hours"},
    {" passage transfer ", "passages"},
    {" age ages ", NULL, true},
};

typedef struct {
    spoor_lines lines;
    spoor_dates *dates;
    bool has_header, is_calendar;
    size_t sample, date, replicate; /* Fields; the last is SIZE_MAX if there is none. */
    char heading[64];
} dates_reader;

/* A day, with or without a time, or the middle of 2021-03; as a number of years. */
static bool parse_calendar_date(const char *text, double *year_out)
{
    static const char *const formats[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y-%m",    "%d.%m.%Y",
                                          "%d-%b-%Y", "%d %b %Y", "%b %d, %Y"};
    const bool starts_with_year = strspn(text, "0123456789") == 4;
    struct tm day = {0};
    const char *end = NULL;
    for (size_t index = 0; end == NULL && index < SPOOR_COUNT(formats); index++) {
        day = (struct tm){.tm_mday = 15};
        end = starts_with_year == (formats[index][1] == 'Y') ? strptime(text, formats[index], &day)
                                                             : NULL;
    }
    const int month = day.tm_mon;
    *year_out = 1970 + (double) timegm(&day) / (365.2425 * 86400);
    return end != NULL && strchr(" T", *end) != NULL &&
           (starts_with_year || day.tm_year >= 1000 - 1900) && day.tm_mon == month;
}

/* Such as 03/04/2021, as spreadsheets save it, which may be in March or in April. */
static bool is_ambiguous_date(const char *text)
{
    const char *second = strpbrk(text, "/-.");
    return second != NULL && second > text && second - text <= 2 &&
           strchr(second + 1, *second) != NULL;
}

static bool has_calendar_dates(const spoor_lines *lines, size_t field)
{
    double year = 0;
    bool found = false;
    for (spoor_row_ahead row = {0}; !found && spoor_lines_look_ahead(lines, &row);) {
        /* R's row names shift the fields by one. */
        for (size_t at = field; at < row.num_fields && at <= field + 1; at++) {
            found |=
                parse_calendar_date(row.fields[at], &year) || is_ambiguous_date(row.fields[at]);
        }
    }
    return found;
}

/* Leaves `has_header` false for a title. */
static int read_heading(dates_reader *self, spoor_error *error)
{
    spoor_lines *lines = &self->lines;
    spoor_lines_take_heading(lines, SAMPLE_WORDS);
    const size_t width = lines->num_fields, vague = spoor_lines_find(lines, VAGUE_WORDS);
    self->is_calendar = vague < width && spoor_lines_find(lines, date_columns[0].words) == width &&
                        has_calendar_dates(lines, vague);
    self->date = self->is_calendar ? vague : width;
    self->dates->unit = "years";
    for (size_t kind = 0; self->date == width && kind < SPOOR_COUNT(date_columns); kind++) {
        self->date = spoor_lines_find(lines, date_columns[kind].words);
        self->dates->unit = date_columns[kind].unit;
        self->dates->counts_back = date_columns[kind].counts_back;
    }
    self->sample = spoor_lines_find(lines, SAMPLE_WORDS);
    if (self->date == width && vague < width && self->sample < width) {
        return spoor_lines_fail(lines, error,
                                "'%s' does not say which way time runs: call it generation or year "
                                "if it runs forwards, generations_ago or years_bp if backwards, or "
                                "write dates as 2021-03-15",
                                lines->fields[vague]);
    }
    if (self->date < width && spoor_lines_is_called(lines->fields[self->date], " year ") &&
        self->sample < width && spoor_lines_find(lines, " month week ") < width) {
        return spoor_lines_fail(
            lines, error, "the date is in several columns; make it one, as 2021-03 or 2021.2");
    }
    /* A title may have such a word too, but its words are parted by spaces. */
    self->has_header = self->date < width && width > 1 &&
                       (self->sample < width || lines->separator != ' ' || width == 2);
    if (self->has_header) {
        self->sample = self->sample < width ? self->sample : self->date == 0;
        self->replicate = spoor_lines_find(lines, REPLICATE_WORDS);
        self->replicate = self->replicate < width ? self->replicate : SIZE_MAX;
        snprintf(self->heading, sizeof(self->heading), "%s", lines->fields[self->date]);
        spoor_lines_take_header(lines);
    }
    return SPOOR_OK;
}

static int read_date(const dates_reader *self, double *date_out, spoor_error *error)
{
    const spoor_lines *lines = &self->lines;
    const char *text = self->date < lines->num_fields ? lines->fields[self->date] : "";
    if (text[strspn(text, ".-?")] == '\0' || spoor_lines_is_called(text, " na nan unknown ")) {
        *date_out = NAN;
        return SPOOR_OK;
    }
    if (self->is_calendar) {
        return parse_calendar_date(text, date_out)
                   ? SPOOR_OK
                   : spoor_lines_fail(
                         lines, error, "'%s' %s 2021-03-15", text,
                         is_ambiguous_date(text)
                             ? "leaves the day, month or century in doubt; write dates as"
                             : "is no date like");
    }
    /* Experimenters write generation 15 as F15. */
    int64_t filial = 0;
    if (text[0] == 'F' && spoor_parse_integer(text + 1, &filial)) {
        *date_out = (double) filial;
    } else if (spoor_lines_amount(lines, self->date, self->heading, date_out, error)) {
        return error->status;
    }
    *date_out *= self->dates->counts_back ? -1 : 1;
    return fabs(*date_out) <= FARTHEST_DATE
               ? SPOOR_OK
               : spoor_lines_fail(lines, error, "%s is beyond %g", self->heading, FARTHEST_DATE);
}

static int read_row(const dates_reader *self, spoor_error *error)
{
    const spoor_lines *lines = &self->lines;
    spoor_dates *dates = self->dates;
    spoor_date_row row = {.line = lines->number};
    if (self->sample >= lines->num_fields) {
        return spoor_lines_fail(lines, error, "the sample is missing");
    }
    if (spoor_lines_check_name(lines, self->sample, "the sample", error) ||
        read_date(self, &row.date, error)) {
        return error->status;
    }
    const size_t known = dates->samples.count;
    const int64_t number = spoor_names_add(&dates->samples, lines->fields[self->sample]);
    const int64_t replicate =
        spoor_names_add(&dates->replicates,
                        self->replicate < lines->num_fields ? lines->fields[self->replicate] : "");
    if (number < 0 || replicate < 0 ||
        !SPOOR_RESERVE(dates->rows, dates->capacity, dates->samples.count)) {
        return spoor_no_memory(error);
    }
    row.replicate = (uint32_t) replicate;
    const spoor_date_row *before = &dates->rows[number];
    if ((size_t) number < known &&
        (before->replicate != row.replicate ||
         (before->date != row.date && !(isnan(before->date) && isnan(row.date))))) {
        return spoor_lines_fail(lines, error, "%s was given another date or replicate on line %zu",
                                lines->fields[self->sample], before->line);
    }
    dates->rows[number] = row;
    return SPOOR_OK;
}

static int read_dates(const char *path, void *content, spoor_error *error)
{
    dates_reader self = {.dates = content};
    spoor_lines *lines = &self.lines;
    self.dates->path = path;
    int status = spoor_lines_open(lines, path, error);
    while (status == SPOOR_OK && !self.has_header && spoor_lines_next(lines, error)) {
        status = spoor_lines_split(lines, error);
        status = status || lines->num_fields == 0 ? status : read_heading(&self, error);
    }
    while (status == SPOOR_OK && self.has_header && spoor_lines_next_row(lines, error)) {
        status = read_row(&self, error);
    }
    status = status ? status : lines->status;
    spoor_lines_close(lines);
    if (status == SPOOR_OK && !self.has_header) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s needs a header that names the sample and its date: generation, year, "
                          "day or date if time runs forwards, and generations_ago or years_bp if "
                          "backwards",
                          path);
    }
    return status || self.dates->samples.count > 0
               ? status
               : spoor_fail(error, SPOOR_ERR_DATA, "%s has no rows", path);
}

static void clear(void *content)
{
    spoor_dates *dates = content;
    spoor_names_free(&dates->samples);
    spoor_names_free(&dates->replicates);
    free(dates->rows);
}

const spoor_format spoor_dates_format = {"dates", sizeof(spoor_dates), read_dates, clear};
