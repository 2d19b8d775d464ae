/* Whether a scenario can be simulated, and by which engine. */
#include "sim/scenario.h"

#include <math.h>

#include "base/numeric.h"

/* The exact engine's cost grows with the square of rho = 4NrL. It is chosen up to the first, and
 * refuses the second, at which one replicate takes hours. With gene conversion SMC' holds
 * all lineages at once too, and they then take gigabytes. */
#define CHEAP_RHO 2000
#define MOST_EXACT_RHO 2e6

/* Of expected sites or recombinations in one replicate. */
#define MOST_EVENTS 2e9

double spoor_scenario_rho(const spoor_scenario *scenario)
{
    const double conversion =
        scenario->conversion_rate * (double) (scenario->end - scenario->start);
    return 4 * spoor_scenario_typical_size(scenario) *
           (spoor_scenario_morgans(scenario) + conversion);
}

static bool needs_exact(const spoor_scenario *scenario)
{
    return scenario->selection.kind == SPOOR_SIM_RECURRENT || scenario->least_minor_count > 1;
}

spoor_engine spoor_scenario_engine(const spoor_scenario *scenario)
{
    if (scenario->engine != SPOOR_ENGINE_AUTO) {
        return scenario->engine;
    }
    /* A step of SMC' costs more the larger the sample. */
    const double cheap = fmax(CHEAP_RHO, (double) spoor_scenario_num_haplotypes(scenario));
    return needs_exact(scenario) || spoor_scenario_rho(scenario) <= cheap ? SPOOR_ENGINE_EXACT
                                                                          : SPOOR_ENGINE_SMC;
}

static int refuse(spoor_error *error, const char *reason)
{
    return spoor_fail(error, SPOOR_ERR_USAGE, "%s", reason);
}

static int check_samples(const spoor_scenario *scenario, spoor_error *error)
{
    for (size_t index = 0; index < scenario->num_sample_sets; index++) {
        const spoor_sample_set *set = &scenario->samples[index];
        if (set->deme >= scenario->demography->num_demes) {
            return refuse(error, "a sample is taken from a deme that the history lacks");
        }
        const spoor_deme *deme = &scenario->demography->demes[set->deme];
        if (!(set->time >= spoor_deme_end(deme) && set->time <= spoor_deme_start(deme)) ||
            isinf(set->time)) {
            return spoor_fail(
                error, SPOOR_ERR_USAGE,
                "deme %s cannot be sampled %g generations ago: it exists from %g to %g", deme->name,
                set->time, spoor_deme_start(deme), spoor_deme_end(deme));
        }
        if (scenario->ploidy == 0 || set->num_haplotypes == 0 ||
            set->num_haplotypes % scenario->ploidy != 0) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "%u haplotypes do not make whole individuals of ploidy %u",
                              set->num_haplotypes, scenario->ploidy);
        }
    }
    const size_t count = spoor_scenario_num_haplotypes(scenario);
    return count < 2 || count > SPOOR_MOST_SIMULATED_HAPLOTYPES
               ? spoor_fail(error, SPOOR_ERR_USAGE, "a sample has 2 to %d haplotypes, not %zu",
                            SPOOR_MOST_SIMULATED_HAPLOTYPES, count)
               : SPOOR_OK;
}

static int check_mating(const spoor_demography *demography, spoor_error *error)
{
    for (const spoor_deme *deme = demography->demes;
         deme < demography->demes + demography->num_demes; deme++) {
        for (size_t epoch = 0; epoch < deme->num_epochs; epoch++) {
            if (deme->epochs[epoch].selfing_rate > 0 || deme->epochs[epoch].cloning_rate > 0) {
                return spoor_fail(
                    error, SPOOR_ERR_UNSUITED,
                    "deme %s has a %s, which the coalescent does not honour", deme->name,
                    deme->epochs[epoch].selfing_rate > 0 ? "selfing_rate" : "cloning_rate");
            }
        }
    }
    return SPOOR_OK;
}

typedef struct {
    bool has[SPOOR_MOST_DEMES];
    bool grew;
} deme_set;

static void follow(deme_set *set, uint32_t from, uint32_t to)
{
    set->grew |= set->has[from] && !set->has[to];
    set->has[to] |= set->has[from];
}

/* Add the demes that lineages could ever move to. */
static void spread_ever(const spoor_demography *demography, deme_set *set)
{
    for (set->grew = true; set->grew;) {
        set->grew = false;
        for (uint32_t deme = demography->num_demes; deme-- > 0;) {
            for (size_t index = 0; index < demography->demes[deme].num_ancestors; index++) {
                follow(set, deme, demography->demes[deme].ancestors[index].deme);
            }
        }
        for (size_t index = 0; index < demography->num_migrations; index++) {
            const spoor_migration *flow = &demography->migrations[index];
            follow(set, flow->dest, flow->rate > 0 ? flow->source : flow->dest);
        }
        for (size_t index = 0; index < demography->num_pulses; index++) {
            const spoor_pulse *pulse = &demography->pulses[index];
            for (size_t source = 0; source < pulse->num_sources; source++) {
                follow(set, pulse->dest, pulse->sources[source].deme);
            }
        }
    }
}

/* The demes that lineages in `deme` can reach in the endless first era, or that can reach it. */
static deme_set spread_at_last(const spoor_demography *demography, uint32_t deme, bool inwards)
{
    deme_set set = {.grew = true};
    set.has[deme] = true;
    while (set.grew) {
        set.grew = false;
        for (size_t index = 0; index < demography->num_migrations; index++) {
            const spoor_migration *flow = &demography->migrations[index];
            if (flow->rate > 0 && isinf(flow->start_time)) {
                follow(&set, inwards ? flow->source : flow->dest,
                       inwards ? flow->dest : flow->source);
            }
        }
    }
    return set;
}

/* In the end there must be a deme that every lineage can reach. */
static int check_coalescence(const spoor_scenario *scenario, spoor_error *error)
{
    const spoor_demography *demography = scenario->demography;
    deme_set occupied = {0};
    for (size_t set = 0; set < scenario->num_sample_sets; set++) {
        occupied.has[scenario->samples[set].deme] = true;
    }
    spread_ever(demography, &occupied);
    uint32_t meeting =
        spoor_demography_ancestor_at(demography, scenario->samples[0].deme, INFINITY);
    deme_set reaching = spread_at_last(demography, meeting, true);
    for (uint32_t deme = 0; deme < demography->num_demes; deme++) {
        if (!occupied.has[deme] || reaching.has[deme] ||
            isfinite(spoor_deme_start(&demography->demes[deme]))) {
            continue;
        }
        const deme_set from_meeting = spread_at_last(demography, meeting, false);
        const deme_set from_deme = spread_at_last(demography, deme, false);
        uint32_t shared = 0;
        while (shared < demography->num_demes &&
               !(from_meeting.has[shared] && from_deme.has[shared])) {
            shared++;
        }
        if (shared == demography->num_demes) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "lineages in demes %s and %s could never coalesce; join the demes, "
                              "or let them exchange migrants for ever",
                              demography->demes[meeting].name, demography->demes[deme].name);
        }
        meeting = shared;
        reaching = spread_at_last(demography, meeting, true);
    }
    return SPOOR_OK;
}

static int check_sweep(const spoor_selection *selection, spoor_error *error)
{
    const bool by_start = selection->kind == SPOOR_SIM_SWEEP && !isnan(selection->start_time);
    if (!(selection->final_frequency > 0 && selection->final_frequency <= 1 &&
          selection->initial_frequency >= 0 && selection->initial_frequency < 1)) {
        return refuse(error, "the allele's frequencies must lie between 0 and 1");
    }
    if (by_start) {
        if (!(selection->start_time > 0 && isfinite(selection->start_time))) {
            return refuse(error, "selection must start before the present");
        }
        if (!(selection->s > -1 && selection->s * selection->dominance > -1)) {
            return refuse(error, "the fitnesses 1 + s and 1 + hs must be above 0");
        }
        return selection->least_frequency > selection->final_frequency
                   ? refuse(error, "the allele's least frequency is above its greatest")
                   : SPOOR_OK;
    }
    if (!(selection->s >= 0 && selection->dominance >= 0 && selection->dominance <= 1)) {
        return refuse(error, "s below 0, and dominance outside 0 to 1, need a sweep that is fixed "
                             "by its start time");
    }
    if (selection->initial_frequency >= selection->final_frequency) {
        return refuse(error, "the allele's initial frequency is not below its final one");
    }
    if (selection->deterministic && selection->s == 0) {
        return refuse(error, "a deterministic sweep needs s above 0");
    }
    return selection->end_time >= 0 && isfinite(selection->end_time)
               ? SPOOR_OK
               : refuse(error, "a sweep cannot end in the future");
}

static int check_selection(const spoor_scenario *scenario, spoor_error *error)
{
    const spoor_selection *selection = &scenario->selection;
    if (selection->kind == SPOOR_SIM_NEUTRAL) {
        return SPOOR_OK;
    }
    if (selection->carriers > (int64_t) scenario->samples[0].num_haplotypes) {
        return refuse(error, "there are more carriers than haplotypes in the first sample");
    }
    if (selection->kind == SPOOR_SIM_TRAJECTORY) {
        const spoor_trajectory *path = selection->trajectory;
        return path == NULL || path->count < 2 || path->num_demes != scenario->demography->num_demes
                   ? refuse(error, "the trajectory needs a frequency for each deme of the history")
                   : SPOOR_OK;
    }
    if (selection->deme >= scenario->demography->num_demes) {
        return refuse(error, "selection acts in a deme that the history lacks");
    }
    const spoor_deme *deme = &scenario->demography->demes[selection->deme];
    if ((isnan(selection->start_time) ? selection->end_time : selection->start_time) <
        spoor_deme_end(deme)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "deme %s ended before the time of selection",
                          deme->name);
    }
    if (selection->kind == SPOOR_SIM_BALANCING &&
        !(selection->start_time > 0 && isfinite(selection->start_time) &&
          selection->final_frequency < 1)) {
        return refuse(error, "a balanced allele needs an age, and a frequency below 1");
    }
    if (selection->kind == SPOOR_SIM_RECURRENT &&
        !(selection->s > 0 && selection->sweep_rate > 0)) {
        return refuse(error, "recurrent sweeps need a rate and an s above 0");
    }
    return check_sweep(selection, error);
}

/* The least that samples wait if only migration can bring them together, and otherwise 0. */
static double migration_wait(const spoor_scenario *scenario)
{
    const spoor_demography *demography = scenario->demography;
    const uint32_t first =
        spoor_demography_ancestor_at(demography, scenario->samples[0].deme, INFINITY);
    bool apart = false;
    for (size_t set = 1; set < scenario->num_sample_sets; set++) {
        apart |= spoor_demography_ancestor_at(demography, scenario->samples[set].deme, INFINITY) !=
                 first;
    }
    double rate = 0;
    for (size_t index = 0; apart && index < demography->num_migrations; index++) {
        rate += isinf(demography->migrations[index].start_time) ? demography->migrations[index].rate
                                                                : 0;
    }
    return rate > 0 ? 1 / rate : 0;
}

/* On the branches that two allelic classes keep apart, which recombination soon narrows. */
static double sites_held_apart(const spoor_scenario *scenario)
{
    const spoor_selection *selection = &scenario->selection;
    const spoor_trajectory *path = selection->trajectory;
    const double age = selection->kind == SPOOR_SIM_TRAJECTORY  ? path->time[path->count - 1]
                       : selection->kind == SPOOR_SIM_BALANCING ? selection->start_time
                                                                : 0;
    const double length = (double) (scenario->end - scenario->start + 1);
    const double linked = 1 + length / fmax(age * spoor_scenario_morgans(scenario), 1);
    return age * scenario->mutation_rate * linked;
}

static int check_size(const spoor_scenario *scenario, spoor_error *error)
{
    const double rho = spoor_scenario_rho(scenario);
    const double sites = spoor_scenario_expected_sites(scenario) + sites_held_apart(scenario) +
                         migration_wait(scenario) * scenario->mutation_rate *
                             (double) (scenario->end - scenario->start + 1);
    const double crossovers = rho * spoor_harmonic(spoor_scenario_num_haplotypes(scenario)) +
                              migration_wait(scenario) * spoor_scenario_morgans(scenario);
    if (!(sites <= MOST_EVENTS && crossovers <= MOST_EVENTS)) {
        return spoor_fail(
            error, SPOOR_ERR_USAGE,
            "a replicate would have about %.2g sites and %.2g recombinations, and the "
            "limit of each is %g; check the units of the rates",
            sites, crossovers, MOST_EVENTS);
    }
    const bool is_exact = spoor_scenario_engine(scenario) == SPOOR_ENGINE_EXACT;
    if (!is_exact && needs_exact(scenario)) {
        return refuse(error, "SMC' has no recurrent sweeps");
    }
    return rho > MOST_EXACT_RHO && (is_exact || scenario->conversion_rate > 0)
               ? spoor_fail(error, SPOOR_ERR_USAGE,
                            "rho of %.3g is beyond %s (%g); simulate a shorter sequence", rho,
                            is_exact ? "the exact coalescent" : "the limit with gene conversion",
                            MOST_EXACT_RHO)
               : SPOOR_OK;
}

int spoor_scenario_check(const spoor_scenario *scenario, spoor_error *error)
{
    if (scenario->start < 1 || scenario->end < scenario->start ||
        scenario->end - scenario->start >= SPOOR_MOST_SIMULATED_BASES) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "a simulated sequence has 1 to %g bases",
                          (double) SPOOR_MOST_SIMULATED_BASES);
    }
    if (!(scenario->mutation_rate >= 0 && spoor_scenario_morgans(scenario) >= 0 &&
          scenario->conversion_rate >= 0 && scenario->selection.mutation_rate >= 0)) {
        return refuse(error, "rates cannot be below 0");
    }
    if (scenario->conversion_rate > 0 && !(scenario->conversion_tract >= 1)) {
        return refuse(error, "gene conversion needs a mean tract of at least 1 bp");
    }
    if (scenario->demography->num_demes > SPOOR_MOST_DEMES) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "there are more than %d demes", SPOOR_MOST_DEMES);
    }
    const bool failed = check_samples(scenario, error) ||
                        check_mating(scenario->demography, error) ||
                        check_coalescence(scenario, error) || check_selection(scenario, error) ||
                        check_size(scenario, error);
    return failed ? error->status : SPOOR_OK;
}
