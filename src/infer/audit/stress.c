/* The ways in which the truth may differ from what a model was trained on. */
#include "base/numeric.h"
#include "infer/audit/parts.h"
#include "io/demes.h"
#include "sim/degrade.h"
#include "sim/forward/forward.h"
#include "sim/paralogue.h"

#define ONE_DEME(epochs) "{time_units: generations, demes: [{name: A, epochs: [" epochs "]}]}"
#define BOTTLENECK(start, size, end, recent)                                                 \
    ONE_DEME("{start_size: 1e4, end_time: " start "}, {start_size: " size ", end_time: " end \
             "}, {start_size: " recent "}")

static const double usual_size = 1e4;

/* Chosen as departures that real populations plausibly have; docs/learning.md describes each. */
static const spoor_stress stresses[] = {
    {"none"},
    {"bottleneck", BOTTLENECK("1500", "1000", "500", "1e4")},
    {"severe_bottleneck", BOTTLENECK("1300", "200", "800", "1e4"), .keeps_size = true},
    {"recovery", BOTTLENECK("1350", "1350", "350", "7e4")},
    {"growth", ONE_DEME("{start_size: 1e4, end_time: 2000}, {end_size: 2e5}")},
    {"structure", "{time_units: generations, defaults: {epoch: {start_size: 2500}}, demes: [{name: "
                  "A}, {name: B}, {name: C}, {name: D}], migrations: [{demes: [A, B, C, D], rate: "
                  "3e-5}]}"},
    {"migration",
     "{time_units: generations, defaults: {epoch: {start_size: 1e4}}, demes: [{name: "
     "A}, {name: B, ancestors: [A], start_time: 20000}], pulses: [{sources: [B], dest: "
     "A, time: 200, proportions: [0.1]}]}"},
    {"background_selection", .has_background = true},
    {"weak_sweeps", .weakens = true},
    {"old_sweeps", .ages = true},
    {"low_mutation", .mutation = 0.5},
    {"high_mutation", .mutation = 2},
    {"low_recombination", .recombination = 0.25},
    {"high_recombination", .recombination = 4},
    {"mispolarised", .mispolarised = 0.1},
    {"contig_end", .cuts = true},
    {"no_input", .lacks_input = true},
    {"recurrent_sweeps", .mutation = 1.5, .has_recurrent_sweeps = true},
    {"gene_conversion", .has_conversion = true},
    {"stepping_stone",
     "{time_units: generations, defaults: {epoch: {start_size: 1500}}, demes: [{name: C}, {name: "
     "A}, {name: B}, {name: D}, {name: E}, {name: F}], migrations: [{demes: [A, B], rate: 5e-4}, "
     "{demes: [B, C], rate: 5e-4}, {demes: [C, D], rate: 5e-4}, {demes: [D, E], rate: 5e-4}, "
     "{demes: [E, F], rate: 5e-4}]}"},
    {"multiple_mergers", .merger_rate = 2},
    {"inbreeding", .errors.inbreeding = 0.5},
    {"uneven_rates",
     .roughness = {.rate_spread = 0.8, .hotspot_share = 0.6, .mutation_spread = 0.3}},
    {"genotype_errors", .errors = {.allele_dropout = 0.1, .wrong_allele = 1e-3}},
    {"switch_errors", .errors.switch_error = 0.02},
    {"missing_calls", .errors.missing_rate = 0.1},
    {"ascertainment", .discovery_panel = 8},
    {"sparse", .sparse_lost = 0.8},
    {"paralogue", .has_paralogue = true},
};

const spoor_stress *spoor_stress_at(size_t index)
{
    return index < SPOOR_COUNT(stresses) ? &stresses[index] : NULL;
}

static int change_history(const spoor_stress *stress, spoor_design *design,
                          spoor_demography *history_out, spoor_error *error)
{
    spoor_demography usual = {0};
    int status = spoor_demes_parse(stress->demes, stress->name, &usual, error);
    if (status == SPOOR_OK) {
        const double factor =
            design->size / (stress->keeps_size ? usual_size : spoor_design_size_of(&usual, 0));
        status = spoor_demography_scale(&usual, factor, factor, 1 / factor, history_out, error);
    }
    spoor_demography_free(&usual);
    design->model.history = *history_out;
    design->model.deme = 0;
    design->structured = NULL;
    return status;
}

/* The least and the greatest of a hundred draws, which serves for a prior of any kind. */
static void range_of(const spoor_prior *prior, double *low_out, double *high_out)
{
    spoor_random random = spoor_random_stream(1, 0);
    *low_out = INFINITY;
    *high_out = 0;
    for (int draw = 0; draw < 100; draw++) {
        const double value = spoor_prior_draw(prior, &random);
        *low_out = fmin(*low_out, value);
        *high_out = fmax(*high_out, value);
    }
}

/* The design's own flaws stay, if they are worse. */
static void add_departures(const spoor_stress *stress, uint32_t haplotypes, spoor_departures *own)
{
#define WORSEN(field) own->field = fmax(own->field, stress->field)
    WORSEN(merger_rate);
    WORSEN(roughness.rate_spread);
    WORSEN(roughness.hotspot_share);
    WORSEN(roughness.mutation_spread);
    WORSEN(errors.inbreeding);
    WORSEN(errors.allele_dropout);
    WORSEN(errors.wrong_allele);
    WORSEN(errors.switch_error);
    WORSEN(errors.missing_rate);
#undef WORSEN
    for (size_t bin = 0; stress->discovery_panel > 0 && bin < SPOOR_SPECTRUM_BINS; bin++) {
        const double frequency = fmin((double) spoor_spectrum_bin_start(bin) / haplotypes, 0.5);
        own->unascertained[bin] =
            fmax(own->unascertained[bin], pow(frequency, stress->discovery_panel) +
                                              pow(1 - frequency, stress->discovery_panel));
    }
}

static void change_model(const spoor_stress *stress, const spoor_sample *sample,
                         spoor_neutral_model *model)
{
    model->mutation_rate *= stress->mutation > 0 ? stress->mutation : 1;
    model->recombination_factor *= stress->recombination > 0 ? stress->recombination : 1;
    add_departures(stress, sample->contigs->panels->num_haplotypes, &model->departures);
    if (stress->has_conversion) {
        model->conversion_rate = 4 * model->recombination_factor * sample->recombination_rate;
        model->conversion_tract = 300;
    }
}

int spoor_stress_apply(const spoor_stress *stress, spoor_design *design,
                       spoor_demography *history_out, spoor_error *error)
{
    double low = 0;
    double high = 0;
    if (stress->mispolarised > 0) {
        design->priors[SPOOR_DESIGN_MISPOLARISED] =
            spoor_uniform_prior(stress->mispolarised, stress->mispolarised);
    }
    if (stress->weakens) {
        range_of(&design->priors[SPOOR_DESIGN_S], &low, &high);
        design->priors[SPOOR_DESIGN_S] = spoor_uniform_prior(low / 4, low);
        design->start_time = NAN;
    }
    if (stress->ages) {
        range_of(&design->priors[SPOOR_DESIGN_END_TIME], &low, &high);
        design->priors[SPOOR_DESIGN_END_TIME] = spoor_uniform_prior(high, high + design->size / 2);
        design->start_time = NAN;
    }
    return stress->demes != NULL ? change_history(stress, design, history_out, error) : SPOOR_OK;
}

/* The middle window is all conserved and its flanks are free, which is the arrangement most like
 * a sweep. The population is scaled down to a few hundred. */
static int simulate_background(const spoor_design *design, const spoor_example *example,
                               spoor_simulation *simulation, spoor_error *error)
{
    spoor_random *random = &simulation->random;
    simulation->outcome = spoor_neutral_outcome();
    const spoor_neutral_model *neutral = &design->model;
    spoor_panel panel;
    const spoor_contig real = spoor_sample_slice(&design->sample, example->stretch, &panel);
    const spoor_sample_set set = {.deme = neutral->deme, .num_haplotypes = panel.num_haplotypes};
    spoor_scenario scenario = spoor_scenario_default(&neutral->history, &set, 1, real.end);
    scenario.start = real.start;
    scenario.ploidy = SPOOR_MAX(panel.ploidy, 1);
    scenario.mutation_rate = neutral->mutation_rate;
    scenario.recombination_rate = neutral->recombination_factor * design->sample.recombination_rate;

    spoor_interval middle = {example->middle,
                             SPOOR_MIN(example->middle + design->sample.window - 1, real.end)};
    const double present = spoor_deme_size(&neutral->history.demes[neutral->deme], 0);
    spoor_forward_model model = spoor_forward_default();
    model.elements = &(spoor_mask){&middle, 1};
    model.replaces_neutral = false;
    model.rescale = fmax(fmin(design->size / 200, present / panel.num_haplotypes), 1);
    const spoor_effects_settings usual = {.rate = NAN, .dominance = NAN};
    const spoor_degradation degradation = spoor_degradation_like(&real);
    spoor_forward_result result = {0};
    int status = spoor_effects_parse(&usual, neutral->mutation_rate, &model.effects, error);
    status = status ? status : spoor_forward_check(&model, &scenario, error);
    status = status ? status
                    : spoor_forward_simulate(&model, &scenario, random, &result,
                                             &simulation->contig, NULL, error);
    simulation->contig.trees = NULL;
    spoor_forward_result_free(&result);
    return status ? status : spoor_degrade(&degradation, random, &simulation->contig, error);
}

/* A row near the end of a real contig needs its other flank, or it would not be judged at all. */
static void cut_shorter_flank(int64_t window, spoor_example *example)
{
    const int64_t last = example->middle + window - 1;
    if (example->middle - example->stretch.start <= example->stretch.end - last) {
        example->stretch.start = example->middle;
    } else {
        example->stretch.end = SPOOR_MIN(last, example->stretch.end);
    }
}

/* They bring two lineages together half as often as drift does, so a third of diversity goes. */
static spoor_selection recurrent_sweeps(const spoor_design *design, spoor_random *random)
{
    spoor_selection selection = spoor_scenario_default(NULL, NULL, 0, 1).selection;
    selection.kind = SPOOR_SIM_RECURRENT;
    selection.s = spoor_prior_draw(&design->priors[SPOOR_DESIGN_S], random);
    const double duration = 2 * log(fmax(2 * design->size * selection.s, M_E)) / selection.s;
    selection.sweep_rate = duration / (4 * design->size) * design->model.recombination_factor *
                           design->sample.recombination_rate;
    return selection;
}

static int spoil_middle(const spoor_stress *stress, spoor_interval middle, spoor_random *random,
                        spoor_contig *contig, spoor_error *error)
{
    if (stress->has_paralogue && contig->panels->ploidy != 2) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "it needs diploids");
    }
    if (stress->has_paralogue) {
        spoor_collapse_paralogue(contig, middle, 0.5, random);
        spoor_contig_recount(contig);
    }
    size_t kept = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const int64_t position = contig->position[site];
        if ((position < middle.start || position > middle.end ||
             spoor_random_uniform(random) >= stress->sparse_lost) &&
            kept++ != site) {
            spoor_contig_move_site(contig, site, kept - 1);
        }
    }
    contig->num_sites = kept;
    return SPOOR_OK;
}

int spoor_stress_simulate(const spoor_stress *stress, const spoor_design *design,
                          spoor_example *example, spoor_simulation *simulation, spoor_error *error)
{
    if (stress->cuts) {
        cut_shorter_flank(design->sample.window, example);
    }
    spoor_design stressed = *design;
    spoor_neutral_model structured = design->structured ? *design->structured : design->model;
    change_model(stress, &design->sample, &stressed.model);
    change_model(stress, &design->sample, &structured);
    stressed.structured = design->structured ? &structured : NULL;
    spoor_example simulated = *example;
    if (stress->has_recurrent_sweeps) {
        simulated.selection = recurrent_sweeps(design, &simulation->random);
    }
    const int status = stress->has_background
                           ? simulate_background(design, example, simulation, error)
                           : spoor_example_simulate(&stressed, &simulated, simulation, error);
    if (stress->has_recurrent_sweeps) {
        simulation->outcome = spoor_neutral_outcome();
    }
    const spoor_interval middle = {example->middle, example->middle + design->sample.window - 1};
    return status || !(stress->has_paralogue || stress->sparse_lost > 0)
               ? status
               : spoil_middle(stress, middle, &simulation->random, &simulation->contig, error);
}
