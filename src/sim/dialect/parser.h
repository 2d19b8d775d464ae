/* What reading the two dialects has in common. Failure is sticky: check `status` at the end. */
#pragma once

#include <string.h>

#include "sim/dialect/dialect.h"

typedef struct {
    spoor_dialect *dialect;
    spoor_strings words;
    size_t next;
    const char *flag; /* The one being read. */
    int status;
    spoor_error *error;

    int64_t num_haplotypes, num_bases;
    double theta, rho, gamma; /* Of the whole locus, times 4N. */
} spoor_parser;

/* Read the numbers of haplotypes and of replicates. */
spoor_parser spoor_parser_start(spoor_dialect *dialect, spoor_strings words, uint32_t first_name,
                                double size, spoor_error *error);

/* Move to the next flag that is the dialect's own; false at the end or after a failure. */
bool spoor_parser_next_flag(spoor_parser *parser);

void spoor_parser_fail(spoor_parser *parser, const char *format, ...) SPOOR_PRINTF(2);

/* The flag's next argument, within closed bounds; `low` after a failure. */
double spoor_parser_real(spoor_parser *parser, double low, double high);
int64_t spoor_parser_integer(spoor_parser *parser, double low, double high);

/* True if another argument follows, and not a flag. */
bool spoor_parser_has_number(const spoor_parser *parser);

/* Read an event's arguments. `form` has a letter for each: t time, d deme, o other, 3 third,
 * v value from 0 up, p value from 0 to 1, g any value. */
spoor_event spoor_parser_event(spoor_parser *parser, spoor_event_kind kind, const char *form);
void spoor_parser_add_event(spoor_parser *parser, spoor_event event);

/* A flag that is one event. A list of them ends with one that has no flag. */
typedef struct {
    const char *flag;
    spoor_event_kind kind;
    const char *form;
} spoor_event_flag;

/* False if the flag is not in the list. */
bool spoor_parser_try_events(spoor_parser *parser, const spoor_event_flag *flags);

/* Read a number of demes, and how many of the haplotypes are from each. */
void spoor_parser_demes(spoor_parser *parser);

/* Put a set at `place` among the samples. Its time is in 4N generations until the end. */
void spoor_parser_add_samples(spoor_parser *parser, size_t place, spoor_sample_set set);

/* Resolve the history, and fill the scenario but for its selection. */
int spoor_parser_finish(spoor_parser *parser);

static inline bool spoor_parser_is(const spoor_parser *parser, const char *flag)
{
    return strcmp(parser->flag, flag) == 0;
}
