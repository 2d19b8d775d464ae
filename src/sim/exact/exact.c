#include "sim/exact/exact.h"

#include <stdlib.h>

#define NO_SLOT UINT32_MAX

/* So many are quicker to add up at every event than to keep in a tree. */
enum {
    FEW_STATES = 8,
    MOST_BINS = 1 << 20, /* Of all states. */
};

/* The least 4Nr of a bin, with conversions. Set by timing. */
static const double BIN_RHO = 40;

static spoor_bin_layout lay_out_bins(const spoor_replicate *replicate, size_t num_states)
{
    const spoor_scenario *scenario = replicate->scenario;
    spoor_bin_layout layout = {0, 64 - __builtin_clzll(replicate->chromosome.length)};
    if (scenario->conversion_rate > 0 && spoor_scenario_engine(scenario) == SPOOR_ENGINE_SMC) {
        const double bases = BIN_RHO * replicate->chromosome.length / spoor_scenario_rho(scenario);
        while (layout.shift > 0 && exp2(layout.shift - 1) >= bases &&
               num_states << (layout.depth + 2) <= MOST_BINS) {
            layout = (spoor_bin_layout){layout.depth + 1, layout.shift - 1};
        }
    }
    return layout;
}

void spoor_exact_reset(spoor_exact *exact, spoor_replicate *replicate, uint32_t full_weight)
{
    exact->replicate = replicate;
    spoor_store_reset(&exact->store, replicate, full_weight);
    exact->time = 0;
    exact->timeline = NULL;
    exact->next_jump = exact->num_lineages = exact->num_slots = 0;
    exact->num_starts = exact->next_start = 0;
    exact->free_slot = NO_SLOT;
    const size_t num_states = 2 * replicate->scenario->demography->num_demes;
    exact->layout = lay_out_bins(replicate, num_states);
    const size_t num_bins = num_states << (exact->layout.depth + 1);
    if (!spoor_sum_tree_reset(&exact->breakage, 1) ||
        !SPOOR_RESERVE(exact->bins, exact->bin_capacity, num_bins)) {
        replicate->failed = true;
        return;
    }
    for (; exact->num_bins < num_bins; exact->num_bins++) {
        exact->bins[exact->num_bins] = (spoor_lineage_bin){0};
    }
    for (spoor_lineage_bin *bin = exact->bins; bin < exact->bins + num_bins; bin++) {
        bin->count = bin->within = bin->pairs = 0;
    }
}

void spoor_exact_add_start(spoor_exact *exact, spoor_start start)
{
    if (SPOOR_RESERVE(exact->starts, exact->start_capacity, exact->num_starts + 1)) {
        exact->starts[exact->num_starts++] = start;
    } else {
        exact->replicate->failed = true;
    }
}

void spoor_exact_start_samples(spoor_exact *exact, spoor_replicate *replicate)
{
    const spoor_scenario *scenario = replicate->scenario;
    spoor_exact_reset(exact, replicate, spoor_scenario_num_haplotypes(scenario));
    for (size_t index = 0; index < scenario->num_sample_sets; index++) {
        const spoor_sample_set *set = &scenario->samples[index];
        for (uint32_t member = 0; member < set->num_haplotypes; member++) {
            spoor_start start = {.time = set->time, .deme = set->deme};
            start.clade = spoor_store_add_start(&exact->store, set->time, exact->num_starts);
            spoor_material_append(
                &exact->store, &start.material,
                (spoor_ancestral_segment){0, replicate->chromosome.length, start.clade, 1});
            spoor_exact_add_start(exact, start);
        }
    }
}

void spoor_exact_free(spoor_exact *exact)
{
    spoor_store_free(&exact->store);
    for (size_t bin = 0; bin < exact->num_bins; bin++) {
        free(exact->bins[bin].slots);
    }
    free(exact->bins);
    free(exact->lineages);
    free(exact->breakage.sums);
    free(exact->activity.sums);
    free(exact->starts);
    free(exact->scratch);
}

static spoor_lineage_bin *bins_of(const spoor_exact *exact, uint32_t state)
{
    return exact->bins + ((size_t) state << (exact->layout.depth + 1));
}

static double pair_rate(const spoor_lineage_bin *bins, const spoor_state_rates *rates)
{
    return (double) (int64_t) bins[1].pairs * rates->coalescence;
}

static double exit_rate(const spoor_lineage_bin *bins, const spoor_state_rates *rates)
{
    return (double) (int64_t) bins[1].within * rates->exit;
}

static inline void weigh_state(spoor_exact *exact, uint32_t state)
{
    if (exact->timeline->num_states > FEW_STATES) {
        const spoor_state_rates *rates = &spoor_timeline_rates(exact->timeline, exact->row)[state];
        const spoor_lineage_bin *bins = bins_of(exact, state);
        spoor_sum_tree_set(&exact->activity, state,
                           pair_rate(bins, rates) + exit_rate(bins, rates));
    }
}

static inline void find_extent(const spoor_exact *exact, spoor_exact_lineage *lineage)
{
    lineage->begin = spoor_material_left(&exact->store, lineage->material);
    lineage->end = spoor_material_right(&exact->store, lineage->material);
}

static inline uint32_t bin_for(const spoor_exact *exact, const spoor_exact_lineage *lineage)
{
    return exact->layout.depth == 0 ? 1 : spoor_bin_of(exact->layout, lineage->begin, lineage->end);
}

static inline void enter_state(spoor_exact *exact, uint32_t slot, uint32_t state)
{
    spoor_exact_lineage *lineage = &exact->lineages[slot];
    const uint32_t number = bin_for(exact, lineage);
    spoor_lineage_bin *bin = bins_of(exact, state) + number;
    if (!SPOOR_RESERVE(bin->slots, bin->capacity, bin->count + 1)) {
        exact->replicate->failed = true;
        return;
    }
    lineage->state = state;
    lineage->bin = number;
    lineage->place = bin->count;
    bin->slots[bin->count++] = slot;
    spoor_bins_recount(bins_of(exact, state), number, 1);
    weigh_state(exact, state);
}

static inline void leave_state(spoor_exact *exact, uint32_t slot)
{
    const spoor_exact_lineage *lineage = &exact->lineages[slot];
    spoor_lineage_bin *bin = bins_of(exact, lineage->state) + lineage->bin;
    const uint32_t last = bin->slots[--bin->count];
    bin->slots[lineage->place] = last;
    exact->lineages[last].place = lineage->place;
    spoor_bins_recount(bins_of(exact, lineage->state), lineage->bin, -1);
    if (lineage->state < exact->timeline->num_states) {
        weigh_state(exact, lineage->state);
    }
}

static void change_state(spoor_exact *exact, uint32_t slot, uint32_t state)
{
    if (state != exact->lineages[slot].state && !exact->replicate->failed) {
        leave_state(exact, slot);
        enter_state(exact, slot, state);
    }
}

static uint32_t redraw(const spoor_exact *exact, uint32_t state)
{
    return spoor_timeline_redraw(exact->timeline, exact->row, state, exact->replicate->random);
}

/* The rate of events that part a lineage from the selected site and split nothing. */
static inline double detachment(const spoor_exact *exact, const spoor_exact_lineage *lineage)
{
    if (!exact->mixed) {
        return 0;
    }
    const spoor_scenario *scenario = exact->replicate->scenario;
    const double site = exact->replicate->site;
    const double gap =
        SPOOR_MAX(lineage->left - exact->site_morgans, exact->site_morgans - lineage->right);
    const bool outside = site < lineage->begin || site >= lineage->end;
    return outside ? gap + scenario->conversion_rate * scenario->conversion_tract : 0;
}

static uint32_t count_gaps(const spoor_exact_lineage *lineage)
{
    return lineage->end - 1 - lineage->begin;
}

/* Tracts start between a lineage's bases, or reach its first from the left. */
static inline double conversion(const spoor_exact *exact, const spoor_exact_lineage *lineage)
{
    const spoor_scenario *scenario = exact->replicate->scenario;
    return scenario->conversion_rate == 0
               ? 0
               : scenario->conversion_rate * (count_gaps(lineage) + scenario->conversion_tract);
}

static void weigh(spoor_exact *exact, uint32_t slot)
{
    spoor_exact_lineage *lineage = &exact->lineages[slot];
    const spoor_chromosome *chromosome = &exact->replicate->chromosome;
    find_extent(exact, lineage);
    if (!exact->replicate->failed && bin_for(exact, lineage) != lineage->bin) {
        leave_state(exact, slot);
        enter_state(exact, slot, lineage->state);
    }
    lineage->left = spoor_chromosome_morgans(chromosome, lineage->begin);
    lineage->right = spoor_chromosome_morgans(chromosome, lineage->end - 1);
    spoor_sum_tree_set(&exact->breakage, slot,
                       lineage->right - lineage->left + detachment(exact, lineage) +
                           conversion(exact, lineage));
}

static void add_lineage(spoor_exact *exact, spoor_material material, uint32_t state)
{
    uint32_t slot = exact->free_slot;
    if (exact->replicate->failed) {
        return;
    }
    if (slot != NO_SLOT) {
        exact->free_slot = exact->lineages[slot].place;
    } else if (SPOOR_RESERVE(exact->lineages, exact->slot_capacity, exact->num_slots + 1) &&
               (exact->num_slots < exact->breakage.size || spoor_sum_tree_grow(&exact->breakage))) {
        slot = exact->num_slots++;
    } else {
        exact->replicate->failed = true;
        return;
    }
    exact->lineages[slot].material = material;
    find_extent(exact, &exact->lineages[slot]);
    exact->num_lineages++;
    enter_state(exact, slot, state);
    weigh(exact, slot);
}

static void remove_lineage(spoor_exact *exact, uint32_t slot)
{
    leave_state(exact, slot);
    spoor_sum_tree_set(&exact->breakage, slot, 0);
    exact->lineages[slot].material.count = 0;
    exact->lineages[slot].place = exact->free_slot;
    exact->free_slot = slot;
    exact->num_lineages--;
}

/* Part of a lineage goes to another parent. The part with the selected site keeps its background.
 */
static void part(spoor_exact *exact, uint32_t slot, spoor_material parted, bool takes_site)
{
    const uint32_t state = exact->lineages[slot].state;
    const uint32_t other = redraw(exact, state);
    weigh(exact, slot);
    add_lineage(exact, parted, takes_site ? state : other);
    change_state(exact, slot, takes_site ? other : state);
}

static void cross_over(spoor_exact *exact, uint32_t slot, double morgans)
{
    spoor_store *store = &exact->store;
    spoor_material *material = &exact->lineages[slot].material;
    const uint32_t base = spoor_chromosome_base_after(&exact->replicate->chromosome, morgans,
                                                      spoor_material_left(store, *material) + 1,
                                                      spoor_material_right(store, *material) - 1);
    part(exact, slot, spoor_material_split(store, material, base), exact->replicate->site >= base);
}

static void convert(spoor_exact *exact, uint32_t slot, double offset)
{
    spoor_store *store = &exact->store;
    spoor_replicate *replicate = exact->replicate;
    spoor_exact_lineage *lineage = &exact->lineages[slot];
    const uint32_t first =
        lineage->begin + (offset < count_gaps(lineage) ? 1 + (uint32_t) offset : 0);
    const double beyond = first + 1.0 +
                          floor(spoor_random_exponential(replicate->random) /
                                -log1p(-1 / replicate->scenario->conversion_tract));
    const bool takes_site = replicate->site >= first && replicate->site < beyond;
    spoor_material tract = spoor_material_split(store, &lineage->material, first);
    const spoor_material rest = spoor_material_split(store, &tract, fmin(beyond, UINT32_MAX));
    lineage->material = spoor_material_merge(store, lineage->material, rest, exact->time);
    if (lineage->material.count > 0 && tract.count > 0) {
        part(exact, slot, tract, takes_site);
        return;
    }
    const bool detaches = takes_site == (tract.count == 0);
    lineage->material = spoor_material_merge(store, lineage->material, tract, exact->time);
    change_state(exact, slot, detaches ? redraw(exact, lineage->state) : lineage->state);
}

static void recombine(spoor_exact *exact, double point)
{
    const uint32_t slot = spoor_sum_tree_find(&exact->breakage, &point);
    const spoor_exact_lineage *lineage = &exact->lineages[slot];
    const double span = lineage->right - lineage->left;
    if (point < span) {
        cross_over(exact, slot, lineage->left + point);
    } else if (point - span < conversion(exact, lineage)) {
        convert(exact, slot, (point - span) / exact->replicate->scenario->conversion_rate);
    } else if (exact->mixed) {
        change_state(exact, slot, redraw(exact, lineage->state));
    }
}

/* A short lineage across the middle of a large bin is paired with all that lie within. */
static bool are_distant(const spoor_exact *exact, const spoor_exact_lineage *one,
                        const spoor_exact_lineage *other)
{
    const int64_t gap =
        (int64_t) SPOOR_MAX(one->begin, other->begin) - SPOOR_MIN(one->end, other->end);
    return gap > (int64_t) 1 << exact->layout.shift;
}

static void coalesce(spoor_exact *exact, const spoor_lineage_bin *bins)
{
    uint32_t pair[2];
    spoor_bins_draw_pair(bins, exact->replicate->random, pair);
    const uint32_t kept = pair[0];
    const uint32_t gone = pair[1];
    if (exact->layout.depth > 0 &&
        are_distant(exact, &exact->lineages[kept], &exact->lineages[gone])) {
        return;
    }
    spoor_material *material = &exact->lineages[kept].material;
    *material =
        spoor_material_merge(&exact->store, *material, exact->lineages[gone].material, exact->time);
    remove_lineage(exact, gone);
    if (material->count > 0) {
        weigh(exact, kept);
    } else {
        remove_lineage(exact, kept);
    }
}

static void count_origin(spoor_exact *exact, uint32_t slot)
{
    exact->replicate->origins +=
        spoor_material_holds(&exact->store, exact->lineages[slot].material, exact->replicate->site);
}

/* A change of state that may be one of deme. */
static void migrate(spoor_exact *exact, uint32_t slot, uint32_t state)
{
    const spoor_replicate *replicate = exact->replicate;
    if (replicate->migrants != NULL && !replicate->failed) {
        const spoor_exact_lineage *lineage = &exact->lineages[slot];
        const spoor_crossing crossing = {exact->time, spoor_state_deme(exact->timeline, state),
                                         spoor_state_deme(exact->timeline, lineage->state)};
        if (spoor_is_migration(replicate->scenario->demography, crossing)) {
            spoor_material_migrate(&exact->store, lineage->material, crossing, exact->num_starts);
        }
    }
    change_state(exact, slot, state);
}

static void move(spoor_exact *exact, uint32_t state)
{
    const spoor_timeline *timeline = exact->timeline;
    spoor_random *random = exact->replicate->random;
    const spoor_lineage_bin *bins = bins_of(exact, state);
    const uint32_t slot = spoor_bins_find(bins, 1, spoor_random_below(random, bins[1].within));
    const uint32_t source = spoor_timeline_exit(timeline, exact->row, state, random);
    if (source + timeline->num_demes == state && exact->time < timeline->onset) {
        count_origin(exact, slot);
    }
    migrate(exact, slot, source);
}

/* The rate of all coalescences and exits. */
static double total_activity(const spoor_exact *exact, const spoor_state_rates *rates)
{
    if (exact->timeline->num_states > FEW_STATES) {
        return spoor_sum_tree_total(&exact->activity);
    }
    double total = 0;
    for (uint32_t state = 0; state < exact->timeline->num_states; state++) {
        total += pair_rate(bins_of(exact, state), rates + state) +
                 exit_rate(bins_of(exact, state), rates + state);
    }
    return total;
}

/* The coalescence or exit at `point` along that. */
static void act(spoor_exact *exact, const spoor_state_rates *rates, double point)
{
    const spoor_timeline *timeline = exact->timeline;
    uint32_t state =
        timeline->num_states > FEW_STATES ? spoor_sum_tree_find(&exact->activity, &point) : 0;
    for (; state < timeline->num_states && point >= 0; state++) {
        const spoor_lineage_bin *bins = bins_of(exact, state);
        if ((point -= pair_rate(bins, rates + state)) < 0) {
            if (spoor_timeline_accepts(timeline, exact->row, state, exact->time,
                                       exact->replicate->random)) {
                coalesce(exact, bins);
            }
        } else if ((point -= exit_rate(bins, rates + state)) < 0) {
            move(exact, state);
        }
    }
}

/* Events until `barrier`, within the row. */
static void run_row(spoor_exact *exact, double barrier)
{
    spoor_replicate *replicate = exact->replicate;
    const spoor_state_rates *rates = spoor_timeline_rates(exact->timeline, exact->row);
    for (uint32_t state = 0; state < exact->timeline->num_states; state++) {
        weigh_state(exact, state);
    }
    while (exact->num_lineages > 0 && spoor_replicate_goes_on(replicate)) {
        const double breakage = spoor_sum_tree_total(&exact->breakage);
        const double total = breakage + total_activity(exact, rates);
        const double time = spoor_time_after(
            exact->time, exact->time + spoor_random_exponential(replicate->random) / total);
        if (!(time < barrier)) {
            break;
        }
        exact->time = time;
        const double point = total * spoor_random_uniform(replicate->random);
        if (point < breakage) {
            recombine(exact, point);
        } else {
            act(exact, rates, point - breakage);
        }
    }
    exact->time = barrier;
}

static void add_due_starts(spoor_exact *exact)
{
    const bool *carriers = exact->replicate->carriers;
    for (; exact->next_start < exact->num_starts &&
           exact->starts[exact->next_start].time <= exact->time;
         exact->next_start++) {
        const spoor_start *start = &exact->starts[exact->next_start];
        add_lineage(exact, start->material,
                    carriers == NULL
                        ? redraw(exact, start->deme)
                        : start->deme + carriers[start->clade] * exact->timeline->num_demes);
    }
}

static void make_due_jumps(spoor_exact *exact)
{
    const spoor_timeline *timeline = exact->timeline;
    const spoor_flows *flows = timeline->flows;
    for (;
         exact->next_jump < flows->num_jumps && flows->jumps[exact->next_jump].time <= exact->time;
         exact->next_jump++) {
        const spoor_jump *jump = &flows->jumps[exact->next_jump];
        for (uint32_t state = jump->deme; state < timeline->num_states;
             state += timeline->num_demes) {
            const spoor_lineage_bin *bins = bins_of(exact, state);
            for (uint64_t rank = bins[1].within; rank-- > 0 && !exact->replicate->failed;) {
                migrate(exact, spoor_bins_find(bins, 1, rank),
                        spoor_timeline_jump(timeline, exact->row, jump, state,
                                            exact->replicate->random));
            }
        }
    }
}

static void follow_allele(spoor_exact *exact)
{
    const spoor_timeline *timeline = exact->timeline;
    const bool selected = spoor_timeline_is_selected(timeline);
    const bool mixed =
        selected && exact->time >= timeline->mixed_from && exact->time < timeline->origin;
    const bool at_onset = selected && exact->time == timeline->onset;
    if (mixed == exact->mixed && !at_onset) {
        return;
    }
    exact->mixed = mixed;
    for (uint32_t slot = 0; slot < exact->num_slots; slot++) {
        if (exact->lineages[slot].material.count > 0) {
            weigh(exact, slot);
            if (at_onset && spoor_state_carries(timeline, exact->lineages[slot].state)) {
                count_origin(exact, slot);
            }
        }
    }
}

static int compare_starts(const void *first, const void *second)
{
    const spoor_start *a = first;
    const spoor_start *b = second;
    return (a->time != b->time ? a->time < b->time : a->clade < b->clade) ? -1 : 1;
}

static void sort_starts(spoor_exact *exact)
{
    for (size_t index = 1; index < exact->num_starts; index++) {
        if (exact->starts[index].time < exact->starts[index - 1].time) {
            qsort(exact->starts, exact->num_starts, sizeof(spoor_start), compare_starts);
            return;
        }
    }
}

static void adopt_timeline(spoor_exact *exact, const spoor_timeline *timeline)
{
    if (exact->timeline == NULL) {
        sort_starts(exact);
    }
    exact->timeline = timeline;
    exact->row = spoor_timeline_row(timeline, exact->time);
    exact->mixed = false;
    if (!spoor_sum_tree_reset(&exact->activity, timeline->num_states)) {
        exact->replicate->failed = true;
        return;
    }
    exact->site_morgans =
        spoor_chromosome_morgans(&exact->replicate->chromosome, exact->replicate->site);
    for (uint32_t slot = 0; slot < exact->num_slots; slot++) {
        if (exact->lineages[slot].material.count > 0) {
            change_state(exact, slot,
                         redraw(exact, spoor_state_deme(timeline, exact->lineages[slot].state)));
            weigh(exact, slot);
        }
    }
}

bool spoor_exact_run(spoor_exact *exact, const spoor_timeline *timeline, double until)
{
    if (!exact->replicate->failed) {
        adopt_timeline(exact, timeline);
    }
    while (!exact->replicate->failed &&
           (exact->num_lineages > 0 || exact->next_start < exact->num_starts)) {
        if (exact->time >= until) {
            return true;
        }
        exact->row += exact->time >= timeline->time[exact->row + 1];
        add_due_starts(exact);
        make_due_jumps(exact);
        follow_allele(exact);
        const double next_start = exact->next_start < exact->num_starts
                                      ? exact->starts[exact->next_start].time
                                      : INFINITY;
        run_row(exact, SPOOR_MIN(SPOOR_MIN(timeline->time[exact->row + 1], next_start), until));
    }
    return false;
}
