#include "infer/finemap/strength.h"

#include <math.h>
#include <stdio.h>

#include "infer/finemap/networks.h"

spoor_known_rates spoor_rates_of(const spoor_contig *contig, double mutation_rate,
                                 bool knows_recombination)
{
    return (spoor_known_rates){
        mutation_rate, knows_recombination,
        spoor_diagnosis_traits(&contig->panels[0].diagnosis).lacks_rare_variants};
}

bool spoor_rates_go_by_recombination(const spoor_known_rates *rates, const spoor_contig *contig)
{
    return (contig->has_map || rates->knows_recombination || rates->is_ascertained) &&
           spoor_map_morgans(&contig->map, (double) contig->end) >
               spoor_map_morgans(&contig->map, (double) contig->start);
}

double spoor_rates_assumed_mutation(const spoor_known_rates *rates, const spoor_contig *contig)
{
    return isnan(rates->mutation_rate) && !spoor_rates_go_by_recombination(rates, contig)
               ? SPOOR_USUAL_RATE
               : 0;
}

spoor_assumption spoor_rates_say_assumed(const spoor_known_rates *rates, const spoor_contig *contig)
{
    spoor_assumption said =
        spoor_say_assumed("s and ages", spoor_rates_assumed_mutation(rates, contig));
    if (rates->is_ascertained && !contig->has_map && !rates->knows_recombination) {
        snprintf(said.text, sizeof(said.text), "s and ages assume a --recombination-rate of %g",
                 contig->map.rate);
    }
    return said;
}

typedef struct {
    const spoor_log_mixture *mixture;
    double probability;
} quantile_search;

static double excess_below(double log_value, void *context)
{
    const quantile_search *search = context;
    double sum = 0;
    for (size_t part = 0; part < search->mixture->count; part++) {
        const __auto_type own = search->mixture->parts[part];
        sum += own.weight * erfc((own.mean - log_value) / own.spread * M_SQRT1_2) / 2;
    }
    return sum - search->probability;
}

static double quantile(const spoor_log_mixture *mixture, double probability)
{
    quantile_search search = {mixture, probability};
    return exp(spoor_find_root(excess_below, &search, -40, 40, 1e-7));
}

spoor_estimate spoor_log_mixture_estimate(const spoor_log_mixture *mixture, double level)
{
    return (spoor_estimate){quantile(mixture, 0.5), quantile(mixture, (1 - level) / 2),
                            quantile(mixture, (1 + level) / 2)};
}

static void add_parts(const float *outputs, double weight, double shift, spoor_log_mixture *mixture)
{
    const double second = 1 / (1 + exp(-(double) outputs[SPOOR_MIXTURE_LOG_ODDS]));
    for (int part = 0; part < 2; part++, mixture->count++) {
        mixture->parts[mixture->count].weight = (float) (weight * (part ? second : 1 - second));
        mixture->parts[mixture->count].mean = outputs[SPOOR_MIXTURE_MEANS + part] + (float) shift;
        mixture->parts[mixture->count].spread = expf(outputs[SPOOR_MIXTURE_LOG_SPREADS + part]);
    }
}

void spoor_sweep_strength_find(const spoor_sweep_stretch *stretch, const spoor_known_rates *rates,
                               const spoor_cause *causes, size_t count,
                               spoor_sweep_strength *strength_out)
{
    const bool by_recombination = spoor_rates_go_by_recombination(rates, &stretch->contig);
    const bool has_mutation = rates->mutation_rate > 0;
    const bool by_both = by_recombination && has_mutation && !rates->is_ascertained;
    const spoor_sweep_markers *first = stretch->groups;
    const double mutations = first->unit * (has_mutation ? rates->mutation_rate : SPOOR_USUAL_RATE);
    const float known[] = {by_recombination, by_both,
                           by_both ? (float) log(first->unit_morgans / mutations) : 0};
    float outputs[SPOOR_MOST_WEIGHED_CAUSES][SPOOR_CAUSE_OUTPUTS];
    spoor_stretch_run(stretch, &spoor_shipped_networks()->strength, known, causes, count, outputs);
    const double shift = log(by_recombination ? first->unit_morgans : mutations) + SPOOR_LOG_SCALE;
    const double weight = 1 / (double) count;
    strength_out->s.count = strength_out->age.count = 0;
    for (size_t row = 0; row < count; row++) {
        add_parts(outputs[row] + SPOOR_CAUSE_OUTPUT_S, weight, shift, &strength_out->s);
        add_parts(outputs[row] + SPOOR_CAUSE_OUTPUT_AGE, weight, -shift, &strength_out->age);
    }
}
