#include "io/ages_file.h"

#include <math.h>
#include <stdlib.h>

#include "io/lines.h"
#include "model/totals.h"

#define OLDEST_AGE 1e9

/* A heading is entered with no age, in case it is a sample's row after all. */
static int add_age(const spoor_lines *lines, double age, spoor_ages *ages, spoor_error *error)
{
    const size_t known = ages->samples.count;
    const int64_t number = spoor_names_add(&ages->samples, lines->fields[0]);
    if (number < 0 || !SPOOR_RESERVE(ages->rows, ages->capacity, ages->samples.count)) {
        return spoor_no_memory(error);
    }
    if ((size_t) number < known && !isnan(age) && ages->rows[number].generations != age) {
        return spoor_lines_fail(lines, error, "%s was given another age above", lines->fields[0]);
    }
    ages->rows[number] = (spoor_age_row){age, lines->number};
    return SPOOR_OK;
}

static int add_heading(const spoor_lines *lines, spoor_ages *ages, spoor_error *error)
{
    if (lines->num_fields == 2 &&
        spoor_lines_is_called(lines->fields[1],
                              " year years yearsbp yearsago ybp bp calbp ageyears "
                              "agebp ageinyears kya ka ")) {
        return spoor_lines_fail(lines, error,
                                "ages must be in generations; divide '%s' by the generation time",
                                lines->fields[1]);
    }
    return add_age(lines, NAN, ages, error);
}

static int add_row(const spoor_lines *lines, spoor_ages *ages, spoor_error *error)
{
    double age = 0;
    if (lines->num_fields != 2) {
        return spoor_lines_fail(lines, error, "expected a sample and its age, but found %zu fields",
                                lines->num_fields);
    }
    if (spoor_lines_real(lines, 1, "age", &age, error)) {
        return error->status;
    }
    if (age < 0 || age > OLDEST_AGE) {
        return spoor_lines_fail(lines, error, "an age is from 0 to %g generations, not %g",
                                OLDEST_AGE, age);
    }
    return add_age(lines, age, ages, error);
}

int spoor_ages_read(const char *path, spoor_ages *ages_out, spoor_error *error)
{
    *ages_out = (spoor_ages){path};
    spoor_lines lines;
    int status = spoor_lines_open(&lines, path, error);
    for (bool in_headings = true; status == SPOOR_OK && spoor_lines_next_row(&lines, error);) {
        in_headings = in_headings && spoor_lines_is_heading(&lines);
        status = (in_headings ? add_heading : add_row)(&lines, ages_out, error);
    }
    status = status == SPOOR_OK ? lines.status : status;
    spoor_lines_close(&lines);
    return status;
}

int spoor_ages_of_haplotypes(const spoor_ages *ages, const spoor_contig *contig, spoor_arena *arena,
                             const double **ages_out, spoor_error *error)
{
    double *next = SPOOR_NEW(arena, double, spoor_contig_haplotypes(contig));
    if (next == NULL) {
        return spoor_no_memory(error);
    }
    *ages_out = next;
    bool any_listed = false;
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        for (size_t member = 0; member < panel->individuals.count; member++) {
            const int64_t number =
                spoor_names_find(&ages->samples, panel->individuals.items[member]);
            if (number >= 0 && isnan(ages->rows[number].generations)) {
                return spoor_fail(error, SPOOR_ERR_DATA, "%s:%zu: the age of %s is not a number",
                                  ages->path, ages->rows[number].line, ages->samples.items[number]);
            }
            for (uint32_t haplotype = panel->first_haplotype[member];
                 number >= 0 && haplotype < panel->first_haplotype[member + 1]; haplotype++) {
                next[haplotype] = ages->rows[number].generations;
            }
            any_listed |= number >= 0;
        }
        next += panel->num_haplotypes;
    }
    return any_listed ? SPOOR_OK
                      : spoor_fail(error, SPOOR_ERR_DATA, "%s: names none of the input's samples",
                                   ages->path);
}

void spoor_ages_free(spoor_ages *ages)
{
    spoor_names_free(&ages->samples);
    free(ages->rows);
    *ages = (spoor_ages){0};
}
