/* The flags of Hudson's ms. Populations count from 1. */
#include "sim/dialect/parser.h"

/* The model does not depend on it. */
#define USUAL_SIZE 1e4

static const spoor_event_flag event_flags[] = {
    {"-n", SPOOR_EVENT_RESIZE, "dv"},
    {"-g", SPOOR_EVENT_GROWTH, "dg"},
    {"-G", SPOOR_EVENT_GROWTH, "g"},
    {"-m", SPOOR_EVENT_MIGRATION, "dov"},
    {"-eN", SPOOR_EVENT_SIZE, "tv"},
    {"-en", SPOOR_EVENT_SIZE, "tdv"},
    {"-eG", SPOOR_EVENT_GROWTH, "tg"},
    {"-eg", SPOOR_EVENT_GROWTH, "tdg"},
    {"-eM", SPOOR_EVENT_ISLANDS, "tv"},
    {"-em", SPOOR_EVENT_MIGRATION, "tdov"},
    {"-es", SPOOR_EVENT_SPLIT, "tdp"},
    {"-ej", SPOOR_EVENT_ADMIXTURE, "tdo"},
    {0},
};

/* Anything may stand on the diagonal. */
static void read_matrix(spoor_parser *parser, double time, uint32_t num_demes)
{
    for (uint32_t entry = 0; parser->status == SPOOR_OK && entry < num_demes * num_demes; entry++) {
        if (entry / num_demes == entry % num_demes && parser->next < parser->words.count) {
            parser->next++;
            continue;
        }
        spoor_event event = spoor_parser_event(parser, SPOOR_EVENT_MIGRATION, "v");
        event.time = time;
        event.deme = entry / num_demes;
        event.other = entry % num_demes;
        spoor_parser_add_event(parser, event);
    }
}

/* They are printed after those of the present, from the youngest to the oldest. */
static void read_ancient(spoor_parser *parser)
{
    const spoor_dialect *dialect = parser->dialect;
    const spoor_event when = spoor_parser_event(parser, SPOOR_EVENT_SIZE, "td");
    const int64_t count = spoor_parser_integer(parser, 0, SPOOR_MOST_SIMULATED_HAPLOTYPES);
    size_t place = dialect->num_samples;
    while (place > 0 && dialect->samples[place - 1].time > when.time) {
        place--;
    }
    spoor_parser_add_samples(parser, place, (spoor_sample_set){NULL, when.deme, count, when.time});
}

static bool read_history(spoor_parser *parser)
{
    spoor_dialect *dialect = parser->dialect;
    if (spoor_parser_is(parser, "-I")) {
        spoor_parser_demes(parser);
        if (spoor_parser_has_number(parser)) {
            spoor_parser_add_event(parser, spoor_parser_event(parser, SPOOR_EVENT_ISLANDS, "v"));
        }
    } else if (spoor_parser_is(parser, "-ma")) {
        read_matrix(parser, 0, dialect->history.num_demes);
    } else if (spoor_parser_is(parser, "-ema")) {
        const double time = spoor_parser_event(parser, SPOOR_EVENT_MIGRATION, "t").time;
        read_matrix(parser, time, spoor_parser_integer(parser, 1, SPOOR_MOST_DEMES));
    } else if (spoor_parser_is(parser, "-eA")) {
        read_ancient(parser);
    } else {
        return spoor_parser_try_events(parser, event_flags);
    }
    return true;
}

static bool read_output(spoor_parser *parser)
{
    spoor_dialect *dialect = parser->dialect;
    if (spoor_parser_is(parser, "-T")) {
        dialect->prints_trees = true;
    } else if (spoor_parser_is(parser, "-L")) {
        dialect->prints_times = true;
    } else if (spoor_parser_is(parser, "-p")) {
        dialect->decimals = (int) spoor_parser_integer(parser, 1, 17);
    } else if (spoor_parser_is(parser, "-F")) {
        dialect->scenario.least_minor_count =
            spoor_parser_integer(parser, 1, (double) parser->num_haplotypes / 2);
    } else if (spoor_parser_is(parser, "-seeds") || spoor_parser_is(parser, "-seed")) {
        dialect->num_seeds = 0;
        do {
            dialect->seeds[dialect->num_seeds++] = spoor_parser_integer(parser, -0x1p53, INFINITY);
        } while (dialect->num_seeds < SPOOR_COUNT(dialect->seeds) &&
                 spoor_parser_has_number(parser));
    } else {
        return false;
    }
    return true;
}

static bool read_sequence(spoor_parser *parser)
{
    spoor_dialect *dialect = parser->dialect;
    if (spoor_parser_is(parser, "-t")) {
        parser->theta = spoor_parser_real(parser, 0, INFINITY);
        dialect->prints_sites = true;
    } else if (spoor_parser_is(parser, "-s")) {
        dialect->scenario.num_sites = spoor_parser_integer(parser, 0, INFINITY);
        dialect->prints_sites = true;
    } else if (spoor_parser_is(parser, "-r")) {
        parser->rho = spoor_parser_real(parser, 0, INFINITY);
        parser->num_bases = spoor_parser_integer(parser, 2, SPOOR_MOST_SIMULATED_BASES);
    } else if (spoor_parser_is(parser, "-c")) {
        parser->gamma = spoor_parser_real(parser, 0, INFINITY);
        dialect->scenario.conversion_tract = spoor_parser_real(parser, 1, INFINITY);
    } else if (spoor_parser_is(parser, "-l")) {
        /* scrm's window: only its two ends have a meaning here. */
        dialect->scenario.engine =
            spoor_parser_integer(parser, -1, 0) == 0 ? SPOOR_ENGINE_SMC : SPOOR_ENGINE_EXACT;
    } else {
        return false;
    }
    return true;
}

int spoor_dialect_read_ms(spoor_dialect *dialect, spoor_strings words, spoor_random *random,
                          spoor_error *error)
{
    (void) random;
    spoor_parser parser = spoor_parser_start(dialect, words, 1, USUAL_SIZE, error);
    dialect->decimals = 4;
    while (spoor_parser_next_flag(&parser)) {
        if (!read_sequence(&parser) && !read_history(&parser) && !read_output(&parser)) {
            spoor_parser_fail(&parser, "'%s' is not a flag that spoor ms honours", parser.flag);
        }
    }
    if (!dialect->prints_sites && !dialect->prints_trees && !dialect->prints_times) {
        spoor_parser_fail(&parser, "there is nothing to print without -t, -s, -T or -L");
    }
    if (parser.gamma > 0 && parser.num_bases == 1) {
        spoor_parser_fail(&parser, "-c needs -r for the number of sites, even if rho is 0");
    }
    if (dialect->scenario.least_minor_count > 1) {
        dialect->scenario.engine = SPOOR_ENGINE_EXACT;
    }
    parser.gamma *= parser.rho > 0 ? parser.rho : 1;
    dialect->prints_spans = parser.rho > 0 || parser.gamma > 0;
    dialect->prints_chance = parser.theta > 0 && dialect->scenario.num_sites > 0;
    return spoor_parser_finish(&parser);
}
