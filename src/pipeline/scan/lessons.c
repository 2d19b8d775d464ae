#include "pipeline/scan/lessons.h"

#include "base/numeric.h"
#include "base/rounding.h"

enum {
    SWEEP_WINDOWS = 35,
    BALANCING_WINDOWS = 11
};

/* Strength is s over the recombination within a window, so that footprints span from a few windows
 * to a few dozen in any species. Age is in N generations. Soft sweeps teach the score of partial
 * ones, as both leave common haplotypes amid ordinary diversity. */
static const struct {
    int kind;
    int replicates;
    double strength, age;
    bool soft;
} syllabus[] = {
    {SPOOR_KIND_SWEEP, 12, 25, 0},         {SPOOR_KIND_SWEEP, 12, 25, 0.1},
    {SPOOR_KIND_SWEEP, 12, 80, 0},         {SPOOR_KIND_SWEEP, 12, 80, 0.1},
    {SPOOR_KIND_SWEEP, 12, 80, 0.4},       {SPOOR_KIND_SWEEP, 12, 250, 0},
    {SPOOR_KIND_SWEEP, 12, 250, 0.1},      {SPOOR_KIND_SWEEP, 12, 250, 0.4},
    {SPOOR_KIND_PARTIAL, 16, 80, 0, true}, {SPOOR_KIND_PARTIAL, 32, 250, 0, true},
    {SPOOR_KIND_PARTIAL, 16, 25},          {SPOOR_KIND_PARTIAL, 24, 80},
    {SPOOR_KIND_PARTIAL, 48, 250},         {SPOOR_KIND_BALANCING, 30, 80, 20},
    {SPOOR_KIND_BALANCING, 30, 80, 100},
};

static spoor_selection draw_selection(const spoor_lesson *lesson, spoor_random *random)
{
    spoor_selection selection = spoor_scenario_default(NULL, NULL, 0, 1).selection;
    selection.kind = lesson->kind == SPOOR_KIND_BALANCING ? SPOOR_SIM_BALANCING : SPOOR_SIM_SWEEP;
    selection.s = lesson->s;
    const double chance = spoor_random_uniform(random);
    if (lesson->kind == SPOOR_KIND_BALANCING) {
        selection.start_time = lesson->age;
        selection.final_frequency = 0.25 + 0.25 * chance;
    } else if (lesson->kind == SPOOR_KIND_PARTIAL && !lesson->soft) {
        selection.final_frequency = 0.3 + 0.6 * chance;
    } else {
        selection.end_time = lesson->age;
        selection.initial_frequency = lesson->soft ? 0.002 * pow(25, chance) : 0;
    }
    return selection;
}

int spoor_lessons_plan(spoor_experiment *experiment, unsigned kinds, double diversity,
                       double effort, spoor_lesson lessons_out[SPOOR_MOST_LESSONS])
{
    const spoor_sample *sample = experiment->sample;
    const double size = diversity / (4 * experiment->model->mutation_rate);
    const double window_morgans = (double) sample->window * sample->recombination_rate *
                                  experiment->model->recombination_factor;
    /* Where recombination is rare, that rule would give selection too weak to outdo drift. */
    const double unit = SPOOR_CLAMP(window_morgans, 1 / size, 0.002);
    int count = 0;
    for (size_t index = 0; index < SPOOR_COUNT(syllabus); index++) {
        if (!(kinds & 1U << syllabus[index].kind)) {
            continue;
        }
        spoor_lesson *lesson = &lessons_out[count++];
        *lesson = (spoor_lesson){
            .kind = syllabus[index].kind,
            .s = fmin(spoor_round_to_125(syllabus[index].strength * unit), 0.5),
            .age = syllabus[index].age > 0 ? spoor_round_to_125(syllabus[index].age * size) : 0,
            .soft = syllabus[index].soft,
            .first = experiment->tracks.num_pieces,
            .count = (size_t) fmax(syllabus[index].replicates * effort, 4),
        };
        for (size_t replicate = 0; replicate < lesson->count; replicate++) {
            const spoor_selection selection = draw_selection(lesson, &experiment->random);
            const size_t windows =
                lesson->kind == SPOOR_KIND_BALANCING ? BALANCING_WINDOWS : SWEEP_WINDOWS;
            if (!spoor_experiment_add(experiment, windows, &selection)) {
                return -1;
            }
        }
    }
    return count;
}
