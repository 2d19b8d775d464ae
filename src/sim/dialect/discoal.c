/* The flags of discoal. Populations count from 0, and selection acts in the first. */
#include "sim/dialect/parser.h"

#include "base/numeric.h"

#define USUAL_SIZE 1e6

/* Sweeps beside the locus fall on this many imagined bases to its left. */
#define FLANK_BASES 1e6

/* The quantities that have both a flag and a uniform prior. */
enum {
    THETA,
    RHO,
    ALPHA,
    TAU,
    POSITION,
    INITIAL_FREQUENCY,
    FINAL_FREQUENCY,
    ADAPTIVE_THETA,
    NUM_QUANTITIES
};

static const struct {
    const char *flag, *prior_flag, *name;
    double usual, greatest;
} quantities[] = {
    [THETA] = {"-t", "-Pt", "theta", 0, INFINITY},
    [RHO] = {"-r", "-Pr", "rho", 0, INFINITY},
    [ALPHA] = {"-a", "-Pa", "alpha", 0, INFINITY},
    [TAU] = {"", "-Pu", "tau", 0, 1e12},
    [POSITION] = {"-x", "-Px", "x", 0.5, 1},
    [INITIAL_FREQUENCY] = {"-f", "-Pf", "f0", 0, 1},
    [FINAL_FREQUENCY] = {"-c", "-Pc", "c", 1, 1},
    [ADAPTIVE_THETA] = {"-uA", "-PuA", "uA", 0, INFINITY},
};

static const spoor_event_flag event_flags[] = {
    {"-M", SPOOR_EVENT_MIGRATION, "v"},      {"-m", SPOOR_EVENT_MIGRATION, "dov"},
    {"-en", SPOOR_EVENT_SIZE, "tdv"},        {"-ed", SPOOR_EVENT_ADMIXTURE, "tdo"},
    {"-ea", SPOOR_EVENT_ADMIXTURE, "tdo3p"}, {0},
};

typedef struct {
    spoor_parser parser;
    spoor_random *random;
    double values[NUM_QUANTITIES];
    bool is_drawn[NUM_QUANTITIES];
    bool gamma_is_ratio;
    bool is_neutral;   /* The sweep is one by drift alone. */
    bool is_beside;    /* Sweeps are to the left of the locus, */
    double distance;   /* a single one by this much, times 4N. */
    double sweep_rate; /* Per 2N generations. */
} reader;

static double note_draw(reader *self, const char *name, double value)
{
    spoor_dialect *dialect = self->parser.dialect;
    for (size_t index = 0; index < dialect->num_drawn; index++) {
        if (strcmp(dialect->drawn[index].name, name) == 0) {
            spoor_parser_fail(&self->parser, "%s has two priors", name);
            return value;
        }
    }
    dialect->drawn[dialect->num_drawn++] = (spoor_drawn_value){name, value};
    return value;
}

static double draw_uniform(reader *self, const char *name, double greatest)
{
    const double first = spoor_parser_real(&self->parser, 0, greatest);
    const double second = spoor_parser_real(&self->parser, 0, greatest);
    return note_draw(self, name, first + (second - first) * spoor_random_uniform(self->random));
}

/* A prior wins over a fixed value, whichever comes first. */
static void read_fixed(reader *self, int quantity)
{
    const double value = spoor_parser_real(&self->parser, 0, quantities[quantity].greatest);
    self->values[quantity] = self->is_drawn[quantity] ? self->values[quantity] : value;
}

static bool read_quantity(reader *self)
{
    spoor_parser *parser = &self->parser;
    for (int index = 0; index < NUM_QUANTITIES; index++) {
        if (index != TAU && spoor_parser_is(parser, quantities[index].flag)) {
            read_fixed(self, index);
            return true;
        }
        if (spoor_parser_is(parser, quantities[index].prior_flag)) {
            self->values[index] =
                draw_uniform(self, quantities[index].name, quantities[index].greatest);
            self->is_drawn[index] = true;
            return true;
        }
    }
    if (spoor_parser_is(parser, "-Pre")) {
        const double value =
            spoor_parser_real(parser, 0, INFINITY) * spoor_random_exponential(self->random);
        self->values[RHO] =
            note_draw(self, "rho", fmin(value, spoor_parser_real(parser, 0, INFINITY)));
        self->is_drawn[RHO] = true;
        return true;
    }
    return false;
}

/* The first samples of a deme become ancient. */
static void read_ancient(spoor_parser *parser)
{
    spoor_dialect *dialect = parser->dialect;
    const uint32_t count = spoor_parser_integer(parser, 0, SPOOR_MOST_SIMULATED_HAPLOTYPES);
    const spoor_event when = spoor_parser_event(parser, SPOOR_EVENT_SIZE, "dt");
    size_t place = dialect->num_samples;
    while (place > 0 && dialect->samples[place - 1].deme != when.deme) {
        place--;
    }
    if (place == 0 || dialect->samples[place - 1].num_haplotypes < count) {
        spoor_parser_fail(parser, "-A asks for more samples than population %u has", when.deme);
        return;
    }
    dialect->samples[place - 1].num_haplotypes -= count;
    spoor_parser_add_samples(parser, place - 1,
                             (spoor_sample_set){NULL, when.deme, count, when.time});
}

static bool read_history(reader *self)
{
    spoor_parser *parser = &self->parser;
    const bool is_first_prior = spoor_parser_is(parser, "-Pe1");
    if (spoor_parser_is(parser, "-p")) {
        spoor_parser_demes(parser);
    } else if (spoor_parser_is(parser, "-A")) {
        read_ancient(parser);
    } else if (is_first_prior || spoor_parser_is(parser, "-Pe2")) {
        spoor_event event = spoor_parser_event(parser, SPOOR_EVENT_SIZE, "");
        event.deme = 0;
        event.time = draw_uniform(self, is_first_prior ? "e1_time" : "e2_time", 1e12);
        event.value = draw_uniform(self, is_first_prior ? "e1_size" : "e2_size", 1e12);
        spoor_parser_add_event(parser, event);
    } else {
        return spoor_parser_try_events(parser, event_flags);
    }
    return true;
}

static bool read_sweep(reader *self)
{
    spoor_parser *parser = &self->parser;
    spoor_selection *selection = &parser->dialect->scenario.selection;
    const char *flag = parser->flag;
    const bool single =
        strlen(flag) == 3 && flag[0] == '-' && strchr("wl", flag[1]) && strchr("sdn", flag[2]);
    if (!single && !spoor_parser_is(parser, "-R") && !spoor_parser_is(parser, "-L")) {
        return false;
    }
    if (selection->kind != SPOOR_SIM_NEUTRAL) {
        spoor_parser_fail(parser, "%s: there can be one sweep, or one kind of recurrent sweep",
                          flag);
    }
    selection->kind = single ? SPOOR_SIM_SWEEP : SPOOR_SIM_RECURRENT;
    selection->deterministic = flag[2] == 'd';
    self->is_neutral = flag[2] == 'n';
    self->is_beside = flag[1] == 'l' || flag[1] == 'L';
    if (single) {
        read_fixed(self, TAU);
        self->distance = self->is_beside ? spoor_parser_real(parser, 0, INFINITY) : 0;
    } else {
        self->sweep_rate = spoor_parser_real(parser, 0, INFINITY);
    }
    return true;
}

static bool read_setting(reader *self)
{
    spoor_parser *parser = &self->parser;
    spoor_dialect *dialect = parser->dialect;
    if (spoor_parser_is(parser, "-g") || spoor_parser_is(parser, "-gr")) {
        self->gamma_is_ratio = spoor_parser_is(parser, "-gr");
        parser->gamma = spoor_parser_real(parser, 0, INFINITY);
        dialect->scenario.conversion_tract = spoor_parser_real(parser, 0, INFINITY);
    } else if (spoor_parser_is(parser, "-s")) {
        dialect->scenario.num_sites = spoor_parser_integer(parser, 0, INFINITY);
    } else if (spoor_parser_is(parser, "-h")) {
        dialect->scenario.selection.hidden = true;
    } else if (spoor_parser_is(parser, "-T")) {
        dialect->prints_trees = dialect->prints_spans = true;
    } else if (spoor_parser_is(parser, "-N")) {
        dialect->history.size = spoor_parser_real(parser, 10, 1e9);
    } else if (spoor_parser_is(parser, "-i")) {
        /* It sets the step of a sweep's path, which here adapts by itself. */
        spoor_parser_real(parser, 1, INFINITY);
    } else if (spoor_parser_is(parser, "-d")) {
        for (dialect->num_seeds = 0; dialect->num_seeds < 2; dialect->num_seeds++) {
            dialect->seeds[dialect->num_seeds] = spoor_parser_integer(parser, -0x1p53, INFINITY);
        }
    } else {
        return false;
    }
    return true;
}

/* A map that runs on to the left of the locus for so many Morgans. */
static bool add_flank(spoor_dialect *dialect, double morgans)
{
    dialect->map.rate = dialect->scenario.recombination_rate;
    dialect->scenario.map = &dialect->map;
    return spoor_map_add(&dialect->map, 1 - FLANK_BASES, -morgans) &&
           spoor_map_add(&dialect->map, 1, 0);
}

static bool fill_selection(const reader *self)
{
    spoor_dialect *dialect = self->parser.dialect;
    spoor_selection *selection = &dialect->scenario.selection;
    const double size = dialect->history.size;
    const double length = (double) self->parser.num_bases;
    selection->s = self->is_neutral ? 0 : self->values[ALPHA] / size;
    selection->end_time = 4 * size * self->values[TAU];
    selection->initial_frequency = self->values[INITIAL_FREQUENCY];
    selection->final_frequency = self->values[FINAL_FREQUENCY];
    selection->mutation_rate = self->values[ADAPTIVE_THETA] / (4 * size);
    selection->sweeps_from = self->is_beside ? 1 - FLANK_BASES : 1;
    selection->sweeps_to = self->is_beside ? 1 : length + 1;
    selection->sweep_rate =
        self->sweep_rate / (2 * size) / (selection->sweeps_to - selection->sweeps_from);
    selection->position = self->is_beside
                              ? selection->sweeps_from
                              : fmin(1 + floor(self->values[POSITION] * length), length);
    const double distance =
        selection->kind == SPOOR_SIM_SWEEP ? self->distance : 2 * self->values[ALPHA];
    return !self->is_beside || add_flank(dialect, distance / (4 * size));
}

int spoor_dialect_read_discoal(spoor_dialect *dialect, spoor_strings words, spoor_random *random,
                               spoor_error *error)
{
    reader self = {spoor_parser_start(dialect, words, 0, USUAL_SIZE, error), random};
    spoor_parser *parser = &self.parser;
    for (int index = 0; index < NUM_QUANTITIES; index++) {
        self.values[index] = quantities[index].usual;
    }
    parser->flag = "the number of sites";
    const int64_t num_bases = spoor_parser_integer(parser, 0, SPOOR_MOST_SIMULATED_BASES);
    parser->num_bases = SPOOR_MAX(num_bases, 1);
    while (spoor_parser_next_flag(parser)) {
        if (!read_quantity(&self) && !read_sweep(&self) && !read_history(&self) &&
            !read_setting(&self)) {
            spoor_parser_fail(parser, "'%s' is not a flag that spoor discoal honours",
                              parser->flag);
        }
    }
    parser->theta = self.values[THETA];
    parser->rho = self.values[RHO];
    parser->gamma *= self.gamma_is_ratio ? parser->rho : 1;
    dialect->prints_sites = !dialect->prints_trees;
    dialect->decimals = 6;
    const int status = spoor_parser_finish(parser);
    return status == SPOOR_OK && !fill_selection(&self) ? spoor_no_memory(error) : status;
}
