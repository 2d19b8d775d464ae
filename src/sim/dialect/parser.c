#include "sim/dialect/parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "base/text.h"

void spoor_parser_fail(spoor_parser *parser, const char *format, ...)
{
    if (parser->status == SPOOR_OK) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(parser->error->message, sizeof(parser->error->message), format, arguments);
        va_end(arguments);
        parser->status = parser->error->status = SPOOR_ERR_USAGE;
    }
}

static const char *next_word(spoor_parser *parser)
{
    if (parser->next == parser->words.count) {
        spoor_parser_fail(parser, "%s needs more arguments", parser->flag);
        return "";
    }
    return parser->words.items[parser->next++];
}

bool spoor_parser_has_number(const spoor_parser *parser)
{
    double value = 0;
    return parser->next < parser->words.count &&
           spoor_parse_real(parser->words.items[parser->next], &value);
}

double spoor_parser_real(spoor_parser *parser, double low, double high)
{
    const char *word = next_word(parser);
    double value = 0;
    if (!spoor_parse_real(word, &value)) {
        spoor_parser_fail(parser, "%s needs a number where it has '%s'", parser->flag, word);
    } else if (value < low) {
        spoor_parser_fail(parser, "%s: %s is below %.12g", parser->flag, word, low);
    } else if (value > high) {
        spoor_parser_fail(parser, "%s: %s is above %.12g", parser->flag, word, high);
    }
    return parser->status == SPOOR_OK ? value : low;
}

int64_t spoor_parser_integer(spoor_parser *parser, double low, double high)
{
    const double value = spoor_parser_real(parser, low, fmin(high, 0x1p53));
    if (value != floor(value)) {
        spoor_parser_fail(parser, "%s needs a whole number where it has %g", parser->flag, value);
    }
    return (int64_t) value;
}

spoor_parser spoor_parser_start(spoor_dialect *dialect, spoor_strings words, uint32_t first_name,
                                double size, spoor_error *error)
{
    spoor_demography_free(&dialect->demography);
    dialect->map.count = 0;
    *dialect = (spoor_dialect){
        .scenario = spoor_scenario_default(&dialect->demography, NULL, 0, 1),
        .history = {dialect->history.events, 0, dialect->history.capacity, 1, size, first_name},
        .samples = dialect->samples,
        .sample_capacity = dialect->sample_capacity,
        .map = dialect->map,
    };
    spoor_parser parser = {dialect, words, .flag = "the sample size", .error = error,
                           .num_bases = 1};
    if (words.count < 2) {
        spoor_parser_fail(&parser, "give the numbers of haplotypes and of replicates first");
    }
    parser.num_haplotypes = spoor_parser_integer(&parser, 1, SPOOR_MOST_SIMULATED_HAPLOTYPES);
    parser.flag = "the number of replicates";
    dialect->num_replicates = spoor_parser_integer(&parser, 1, INFINITY);
    spoor_parser_add_samples(&parser, 0,
                             (spoor_sample_set){.num_haplotypes = parser.num_haplotypes});
    return parser;
}

bool spoor_parser_next_flag(spoor_parser *parser)
{
    spoor_dialect *dialect = parser->dialect;
    while (parser->status == SPOOR_OK && parser->next < parser->words.count) {
        parser->flag = next_word(parser);
        if (spoor_parser_is(parser, "--threads")) {
            dialect->threads = spoor_parser_integer(parser, 1, 1024);
        } else if (spoor_parser_is(parser, "--table")) {
            dialect->table_path = next_word(parser);
        } else if (spoor_parser_is(parser, "--save-demes")) {
            dialect->demes_path = next_word(parser);
        } else if (spoor_parser_is(parser, "--ne")) {
            dialect->history.size = spoor_parser_real(parser, 100, 1e9);
        } else {
            return true;
        }
    }
    return false;
}

static uint32_t read_deme(spoor_parser *parser)
{
    const uint32_t first = parser->dialect->history.first_name;
    return spoor_parser_integer(parser, first, SPOOR_MOST_DEMES) - first;
}

spoor_event spoor_parser_event(spoor_parser *parser, spoor_event_kind kind, const char *form)
{
    spoor_event event = {kind, .value = 1, .deme = SPOOR_ALL_DEMES, .other = SPOOR_ALL_DEMES,
                         .third = SPOOR_ALL_DEMES};
    for (; *form != '\0'; form++) {
        if (*form == 't') {
            event.time = spoor_parser_real(parser, 0, 1e12);
        } else if (*form == 'd') {
            event.deme = read_deme(parser);
        } else if (*form == 'o') {
            event.other = event.third = read_deme(parser);
        } else if (*form == '3') {
            event.third = read_deme(parser);
        } else {
            event.value =
                spoor_parser_real(parser, *form == 'g' ? -1e12 : 0, *form == 'p' ? 1 : 1e12);
        }
    }
    return event;
}

void spoor_parser_add_event(spoor_parser *parser, spoor_event event)
{
    spoor_event_list *list = &parser->dialect->history;
    if (SPOOR_RESERVE(list->events, list->capacity, list->count + 1)) {
        event.order = list->count;
        list->events[list->count++] = event;
    } else {
        parser->status = spoor_no_memory(parser->error);
    }
}

bool spoor_parser_try_events(spoor_parser *parser, const spoor_event_flag *flags)
{
    for (; flags->flag != NULL; flags++) {
        if (spoor_parser_is(parser, flags->flag)) {
            spoor_parser_add_event(parser, spoor_parser_event(parser, flags->kind, flags->form));
            return true;
        }
    }
    return false;
}

void spoor_parser_add_samples(spoor_parser *parser, size_t place, spoor_sample_set set)
{
    spoor_dialect *dialect = parser->dialect;
    if (!SPOOR_RESERVE(dialect->samples, dialect->sample_capacity, dialect->num_samples + 1)) {
        parser->status = spoor_no_memory(parser->error);
        return;
    }
    memmove(dialect->samples + place + 1, dialect->samples + place,
            (dialect->num_samples++ - place) * sizeof(set));
    dialect->samples[place] = set;
}

void spoor_parser_demes(spoor_parser *parser)
{
    spoor_dialect *dialect = parser->dialect;
    if (dialect->num_samples > 1) {
        spoor_parser_fail(parser, "%s comes once, and before any ancient samples", parser->flag);
    }
    dialect->history.num_demes = spoor_parser_integer(parser, 1, SPOOR_MOST_DEMES);
    dialect->num_samples = 0;
    int64_t total = 0;
    for (uint32_t deme = 0; deme < dialect->history.num_demes; deme++) {
        const int64_t count = spoor_parser_integer(parser, 0, SPOOR_MOST_SIMULATED_HAPLOTYPES);
        spoor_parser_add_samples(parser, dialect->num_samples,
                                 (spoor_sample_set){.deme = deme, .num_haplotypes = count});
        total += count;
    }
    if (total != parser->num_haplotypes) {
        spoor_parser_fail(parser, "the samples of %s add up to %lld, not %lld", parser->flag,
                          (long long) total, (long long) parser->num_haplotypes);
    }
}

int spoor_parser_finish(spoor_parser *parser)
{
    spoor_dialect *dialect = parser->dialect;
    spoor_scenario *scenario = &dialect->scenario;
    if (parser->status != SPOOR_OK) {
        return parser->status;
    }
    const double generations = 4 * dialect->history.size;
    for (size_t index = 0; index < dialect->num_samples; index++) {
        spoor_sample_set set = dialect->samples[index];
        set.time *= generations;
        dialect->samples[scenario->num_sample_sets] = set;
        scenario->num_sample_sets += set.num_haplotypes > 0;
    }
    const double gaps = (double) SPOOR_MAX(parser->num_bases - 1, 1);
    scenario->samples = dialect->samples;
    scenario->ploidy = 1;
    scenario->end = parser->num_bases;
    scenario->mutation_rate = parser->theta / generations / (double) parser->num_bases;
    scenario->recombination_rate = parser->rho / generations / gaps;
    scenario->conversion_rate = parser->gamma / generations / gaps;
    scenario->engine =
        scenario->engine == SPOOR_ENGINE_AUTO ? SPOOR_ENGINE_EXACT : scenario->engine;
    scenario->keeps_trees = dialect->prints_trees || dialect->prints_times;
    scenario->continuous = scenario->pooled = true;
    return spoor_events_resolve(&dialect->history, &dialect->demography, parser->error);
}

void spoor_dialect_free(spoor_dialect *dialect)
{
    free(dialect->history.events);
    spoor_demography_free(&dialect->demography);
    free(dialect->samples);
    spoor_map_free(&dialect->map);
}
