/* The calibration in sentences: how well the null fits, and what would have been missed. */
#include "report/page/parts.h"

/* A null that is raised by less is not worth a sentence. */
#define NOTABLE_INFLATION 1.1

const char *spoor_page_control(spoor_page *page, const char *population)
{
    const spoor_table *control = spoor_page_table(page, SPOOR_FOUND_CONTROL);
    double genomes = 0;
    double with_calls = 0;
    for (size_t row = 0; row < control->num_rows; row++) {
        const spoor_control_row *genome = SPOOR_ROW(spoor_control_row, control, row);
        if (spoor_same_name(genome->population, population)) {
            genomes++;
            with_calls += genome->regions_called > 0;
        }
    }
    if (genomes == 1) {
        return with_calls == 0 ? "The one neutral genome that was judged like the data had no call."
                               : "The one neutral genome that was judged like the data had a false "
                                 "call.";
    }
    return spoor_say(&page->arena,
                     "Of %s, simulated under the null and judged like the data, %s had a "
                     "significant region. Any call on them is false.",
                     spoor_page_count(page, genomes, "neutral genome"),
                     with_calls == 0 ? "none" : spoor_page_whole(page, with_calls));
}

/* Empty if no null was fitted. */
static const char *describe_range(spoor_page *page, const char *population)
{
    static const struct {
        const char *panel, *words;
    } panels[] = {{"diversity", "diversity"},
                  {"spectrum", "the frequency spectrum"},
                  {"ld", "LD"},
                  {"homozygosity", "haplotype homozygosity"},
                  {"fst", "the distribution of Fst"}};
    const spoor_table *fit = spoor_page_table(page, SPOOR_FOUND_FIT);
    spoor_strings within = {0};
    spoor_strings outside = {0};
    for (size_t index = 0; index < SPOOR_COUNT(panels); index++) {
        size_t points = 0;
        size_t strays = 0;
        for (size_t row = 0; row < fit->num_rows; row++) {
            const spoor_fit_row *point = SPOOR_ROW(spoor_fit_row, fit, row);
            if (spoor_same_name(point->population, population) &&
                spoor_same_name(point->panel, panels[index].panel)) {
                points++;
                strays += point->observed < point->low || point->observed > point->high;
            }
        }
        if (points > 0) {
            spoor_strings_add(2 * strays > points ? &outside : &within, panels[index].words,
                              &page->arena);
        }
    }
    if (within.count == 0) {
        return outside.count == 0
                   ? ""
                   : spoor_say(&page->arena,
                               "The data lie mostly outside the neutral simulations' range in %s. ",
                               spoor_page_join(page, outside));
    }
    return spoor_say(&page->arena,
                     "The data lie mostly within the neutral simulations' range in %s%s%s. ",
                     spoor_page_join(page, within), outside.count > 0 ? ", but not in " : "",
                     spoor_page_join(page, outside));
}

static void add_fit(spoor_page *page, const char *population, const char *whose)
{
    const char *range = describe_range(page, population);
    const char *misfit = spoor_page_of_null(page, population, "does_not_reproduce");
    const double inflation =
        json_number_value(json_object_get(spoor_page_null(page, population), "inflation"));
    if (range[0] == '\0' && misfit == NULL) {
        return;
    }
    spoor_page_add(page, "<dt>Fit</dt><dd>");
    spoor_page_add(page, whose == NULL ? "%s%s" : "<b>%s.</b> %s", whose, range);
    if (misfit != NULL) {
        spoor_page_add(page,
                       "No neutral model reproduces the data's %s. Any p-values rest on the "
                       "genome's own peaks, and are cautious. ",
                       misfit);
    }
    if (inflation >= NOTABLE_INFLATION) {
        spoor_page_add(page,
                       "The genome has %s times the null's middling peaks, so p-values were raised "
                       "to match. ",
                       spoor_say_number(inflation, 2).text);
    }
    spoor_text_add(page->html, whose != NULL ? "<a href=\"#calibration\">The other populations</a> "
                                               "have nulls of their own.</dd>\n"
                                             : "</dd>\n");
}

/* Of the simulated cases of one kind. */
typedef struct {
    double best;               /* The greatest power; NaN if none were simulated. */
    double least_s, least_age; /* Among those found at least half the time. */
    double most_age;           /* Likewise. */
    bool misses_weaker;
    double too_old; /* The least age beyond those; else infinite. */
} power_summary;

static power_summary summarise(const spoor_table *table, const char *population, const char *kind)
{
    power_summary self = {NAN, INFINITY, INFINITY, 0, false, INFINITY};
    for (size_t turn = 0; turn < 2 * table->num_rows; turn++) {
        const spoor_power_row *cell = SPOOR_ROW(spoor_power_row, table, turn % table->num_rows);
        if (!spoor_same_name(cell->population, population) || !spoor_same_name(cell->kind, kind)) {
            continue;
        }
        self.best = fmax(self.best, cell->power);
        if (cell->power >= 0.5) {
            self.least_s = fmin(self.least_s, cell->s);
            self.least_age = fmin(self.least_age, cell->age);
            self.most_age = fmax(self.most_age, cell->age);
        } else if (turn >= table->num_rows) {
            self.misses_weaker |= cell->s < self.least_s;
            self.too_old = cell->age > self.most_age ? fmin(self.too_old, cell->age) : self.too_old;
        }
    }
    return self;
}

static const char *describe_power(spoor_page *page, const char *population, const char *kind,
                                  const char *words)
{
    spoor_arena *arena = &page->arena;
    const power_summary power =
        summarise(spoor_page_table(page, SPOOR_FOUND_POWER), population, kind);
    if (isnan(power.best)) {
        return "";
    }
    if (power.best == 0) {
        return spoor_say(arena, "For %s the power is 0: every simulated case was missed. ", words);
    }
    if (power.best < 0.5) {
        return spoor_say(arena, "For %s the power is at best %.0f%%, so most would be missed. ",
                         words, 100 * power.best);
    }
    if (spoor_same_name(kind, "balancing")) {
        return spoor_say(arena, "For %s the power is 50%% or more from an age of %s generations. ",
                         words, spoor_say_number(power.least_age, 2).text);
    }
    const char *old = isinf(power.too_old) ? NULL
                                           : spoor_say(arena, "those that ended %s generations ago",
                                                       spoor_say_number(power.too_old, 2).text);
    const char *missed = !power.misses_weaker ? old
                         : old == NULL        ? "weaker ones"
                                              : spoor_say(arena, "weaker ones, and %s,", old);
    return spoor_say(arena, "For %s the power is 50%% or more from s = %s%s. ", words,
                     spoor_say_number(power.least_s, 2).text,
                     missed == NULL ? "" : spoor_say(arena, "; %s would mostly be missed", missed));
}

void spoor_page_add_trust(spoor_page *page, const char *population, bool is_one_of_several)
{
    add_fit(page, population, is_one_of_several ? spoor_say_group(population) : NULL);
    const char *power =
        spoor_say(&page->arena, "%s%s%s", describe_power(page, population, "sweep", "sweeps"),
                  describe_power(page, population, "partial_sweep", "partial sweeps"),
                  describe_power(page, population, "balancing", "balancing selection"));
    spoor_page_add(page, "<dt>Power</dt><dd>%s%s</dd>\n",
                   power[0] != '\0' ? power
                                    : "None was simulated here, so how much was missed is unknown.",
                   power[0] != '\0' ? spoor_page_assumption(page, population) : "");
}
