#include "trees/strength/pass.h"

#include <string.h>

#include "base/numeric.h"

/* The mass is scaled back to 1 when it strays by more than this factor. */
#define DRIFT_ALLOWED 0x1p40

/* Terms below this can neither overflow nor vanish. */
#define MILD_TERMS 10

/* What a class does in a step. */
typedef struct {
    double events;       /* Coalescences, less ancient tips. */
    double pairs, alone; /* Generations summed over its pairs, and over its lineages. */
    bool seen;           /* Its allele must be there. */
} class_record;

static class_record follow_class(const spoor_allele_class *side, spoor_class_cursor *cursor,
                                 double from, double to)
{
    class_record record = {.seen = cursor->lineages > 1};
    for (;;) {
        const double loss =
            cursor->next_time < side->num_times ? side->times[cursor->next_time] : INFINITY;
        const double gain =
            cursor->next_age < side->num_ancient ? side->ages[cursor->next_age] : INFINITY;
        const double next = SPOOR_MIN(loss, gain);
        const double until = SPOOR_MIN(next, to);
        const double lineages = (double) cursor->lineages;
        record.pairs += (until - from) * lineages * (lineages - 1) / 2;
        record.alone += (until - from) * lineages;
        if (next > to) {
            return record;
        }
        from = next;
        if (gain <= loss) {
            record.events--;
            record.seen = true;
            cursor->lineages++;
            cursor->next_age++;
        } else {
            record.events += cursor->lineages > 1;
            cursor->lineages -= cursor->lineages > 0;
            cursor->next_time++;
        }
    }
}

static spoor_step_evidence read_step(spoor_chain_pass_cursor *cursor, double to, double size)
{
    const spoor_allele_tree *tree = cursor->tree;
    const double from = cursor->time;
    cursor->time = to;
    if (tree == NULL) {
        return (spoor_step_evidence){.may_be_fixed = true};
    }
    const bool awaited = cursor->derived.next_age < tree->derived.num_ancient;
    const bool ended = cursor->derived.lineages == 0 && !awaited;
    const class_record derived = follow_class(&tree->derived, &cursor->derived, from, to);
    const class_record ancestral = follow_class(&tree->ancestral, &cursor->ancestral, from, to);
    /* Before the mutation, the carriers' last lineage is one more among the others. */
    const double if_absent = (ancestral.pairs + (ended ? 0 : ancestral.alone)) / size;
    return (spoor_step_evidence){
        {{derived.events, ancestral.events}, {derived.pairs / size, ancestral.pairs / size}},
        derived.seen || awaited ? INFINITY : if_absent,
        !ancestral.seen,
        ended};
}

static bool same_step(const spoor_step_evidence *one, const spoor_step_evidence *other)
{
    bool same = one->if_absent == other->if_absent && one->may_be_fixed == other->may_be_fixed &&
                one->must_be_absent == other->must_be_absent;
    for (size_t allele = 0; allele < 2; allele++) {
        same &= one->terms.events[allele] == other->terms.events[allele] &&
                one->terms.exposure[allele] == other->terms.exposure[allele];
    }
    return same;
}

/* With thousands of lineages the evidence spans more than doubles do, so it is measured from
 * where the mass is. */
static double choose_offset(const spoor_chain_pass *pass, const spoor_chain *chain,
                            const spoor_step_evidence *step)
{
    const spoor_step_terms *terms = &step->terms;
    if (step->must_be_absent) {
        return -step->if_absent * M_LOG2E;
    }
    if (fabs(terms->events[0]) + fabs(terms->events[1]) + terms->exposure[0] + terms->exposure[1] <
        MILD_TERMS) {
        return 0;
    }
    size_t mode = 1;
    for (size_t bin = 2; bin + 1 < chain->num_bins; bin++) {
        mode = pass->mass[bin] > pass->mass[mode] ? bin : mode;
    }
    double offset = 0;
    for (size_t allele = 0; allele < 2; allele++) {
        offset -= terms->events[allele] * chain->log_frequency[allele][mode] +
                  terms->exposure[allele] * M_LOG2E * chain->inverse[allele][mode];
    }
    return fmax(offset, -step->if_absent * M_LOG2E);
}

static void weigh_tree(spoor_chain_pass *pass, const spoor_chain *chain,
                       const spoor_step_evidence *step)
{
    spoor_bin_weights *weights = &pass->weights;
    *weights = (spoor_bin_weights){*step, true, choose_offset(pass, chain, step), weights->values};
    if (step->must_be_absent) {
        memset(weights->values, 0, chain->padded * sizeof(double));
    } else {
        SPOOR_KERNEL(spoor_chain_weigh)(chain, &step->terms, weights->offset, weights->values);
    }
    weights->values[0] = exp2(-step->if_absent * M_LOG2E - weights->offset);
    weights->values[chain->num_bins - 1] *= step->may_be_fixed;
}

static void weigh_call(spoor_bin_weights *weights, const spoor_chain *chain,
                       const spoor_ancient_call *call)
{
    const double slip = SPOOR_LEAST_MISCALL;
    const double *chance = call->likelihood;
    double highest = 0;
    for (size_t bin = 0; bin < chain->num_bins; bin++) {
        const double x = slip + (1 - 2 * slip) * chain->frequency[bin];
        weights->values[bin] *= call->haploid
                                    ? chance[0] * (1 - x) + chance[1] * x
                                    : SPOOR_DIPLOID_CHANCE(chance[0], chance[1], chance[2], x);
        highest = SPOOR_MAX(highest, weights->values[bin]);
    }
    /* Many samples of one age would otherwise vanish together. */
    if (highest > 0 && highest < 1 / DRIFT_ALLOWED) {
        for (size_t bin = 0; bin < chain->num_bins; bin++) {
            weights->values[bin] /= highest;
        }
        weights->offset += log2(highest);
    }
    weights->reusable = false;
}

static bool is_empty(const double *block)
{
    double sum = 0;
    for (size_t bin = 0; bin < SPOOR_BIN_BLOCK; bin++) {
        sum += block[bin];
    }
    return sum == 0;
}

static void trim(spoor_chain_pass *pass)
{
    while (pass->first < pass->end && is_empty(pass->mass + pass->first)) {
        pass->first += SPOOR_BIN_BLOCK;
    }
    while (pass->first < pass->end && is_empty(pass->mass + pass->end - SPOOR_BIN_BLOCK)) {
        pass->end -= SPOOR_BIN_BLOCK;
    }
}

static size_t whole_blocks(int32_t bins)
{
    return (size_t) (bins + SPOOR_BIN_BLOCK - 1) / SPOOR_BIN_BLOCK * SPOOR_BIN_BLOCK;
}

void spoor_chain_pass_advance(spoor_chain_pass *pass, const spoor_chain *chain,
                              const spoor_chain_stretch *stretch,
                              const spoor_transition *transition, size_t step)
{
    spoor_chain_pass_cursor *cursor = &pass->cursor;
    const spoor_allele_evidence *evidence = cursor->evidence;
    const spoor_step_evidence read = read_step(cursor, chain->reach[step], stretch->size);
    if (!pass->weights.reusable || !same_step(&read, &pass->weights.step)) {
        weigh_tree(pass, chain, &read);
    }
    while (cursor->next_call < evidence->num_calls &&
           evidence->calls[cursor->next_call].time <= cursor->time) {
        weigh_call(&pass->weights, chain, &evidence->calls[cursor->next_call++]);
    }
    double scale = 1;
    if (pass->sum > DRIFT_ALLOWED || pass->sum < 1 / DRIFT_ALLOWED) {
        scale = 1 / pass->sum;
        pass->log_scale += log2(pass->sum);
    }
    pass->log_scale += pass->weights.offset;
    pass->first -= SPOOR_MIN(pass->first, whole_blocks(-transition->moves.least));
    pass->end = SPOOR_MIN(chain->padded, pass->end + whole_blocks(transition->moves.most));
    double *next = pass->spare;
    memset(next, 0, pass->first * sizeof(double));
    memset(next + pass->end, 0, (chain->padded - pass->end) * sizeof(double));
    pass->sum = SPOOR_KERNEL(spoor_chain_advance)(transition, pass->mass, pass->weights.values,
                                                  scale, pass->first, pass->end, next);
    pass->spare = pass->mass;
    pass->mass = next;
    trim(pass);
    pass->ended = read.must_be_absent || pass->sum == 0;
}

spoor_chain_pass spoor_chain_pass_create(const spoor_chain *chain, spoor_arena *arena)
{
    return (spoor_chain_pass){.mass = spoor_chain_vector(chain, arena),
                              .spare = spoor_chain_vector(chain, arena),
                              .weights.values = SPOOR_NEW(arena, double, chain->padded)};
}

void spoor_chain_pass_start(spoor_chain_pass *pass, const spoor_chain *chain,
                            const spoor_allele_evidence *evidence, size_t tree, const double *today)
{
    spoor_chain_pass_cursor cursor = {evidence};
    if (evidence->num_trees > 0) {
        cursor.tree = &evidence->trees[tree];
        cursor.derived.lineages = spoor_modern_carriers(cursor.tree);
        cursor.ancestral.lineages = spoor_modern_others(cursor.tree);
    }
    *pass = (spoor_chain_pass){cursor,  pass->mass,    pass->spare,
                               0,       chain->padded, {.values = pass->weights.values},
                               .sum = 1};
    memcpy(pass->mass, today, chain->padded * sizeof(double));
    trim(pass);
}

double *spoor_frequencies_today(const spoor_chain *chain, const spoor_allele_evidence *evidence,
                                spoor_arena *arena)
{
    double *today = SPOOR_NEW(arena, double, chain->padded);
    if (today == NULL) {
        return NULL;
    }
    const spoor_count count = evidence->count;
    const bool known = evidence->frequency > 0;
    const size_t likeliest =
        SPOOR_CLAMP(spoor_chain_bin(chain, known ? evidence->frequency
                                                 : (double) count.derived / fmax(count.called, 1)),
                    1, chain->num_bins - 2);
    today[likeliest] = 1;
    double sum = 1;
    /* The bins' own spacing is Jeffreys' prior for a binomial sample. */
    for (size_t bin = 1; !known && bin + 1 < chain->num_bins; bin++) {
        double *const *logs = chain->log_frequency;
        const double exponent =
            count.derived * (logs[0][bin] - logs[0][likeliest]) +
            (count.called - count.derived) * (logs[1][bin] - logs[1][likeliest]);
        if (bin != likeliest && exponent > -100) {
            sum += today[bin] = exp2(exponent);
        }
    }
    for (size_t bin = 0; bin < chain->num_bins; bin++) {
        today[bin] /= sum;
    }
    return today;
}
