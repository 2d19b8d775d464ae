#include "base/numeric.h"
#include "base/vector.h"
#include "phase/copying.h"

enum {
    LANES = SPOOR_LANES(float),
    PARTS = SPOOR_NUM_TEMPLATES / LANES,
    LOOK_AHEAD = 256, /* The backward pass starts so many steps beyond those that it is kept for. */
};

/* So that no template is ever ruled out, even where the map is flat. */
static const float least_jump = 1e-6F;

#define EACH_PART(part) _Pragma("GCC unroll 16") for (size_t part = 0; (part) < PARTS; (part)++)
#define INLINE static inline __attribute__((always_inline))

/* A probability for each template, times any constant. */
typedef struct {
    spoor_floats parts[PARTS];
} weights;

INLINE float add_lanes(spoor_floats lanes)
{
    typedef float four __attribute__((vector_size(16), aligned(1), may_alias));
    four sum = *(const four *) &lanes;
    _Pragma("GCC unroll 4") for (size_t part = 1; part < LANES / 4; part++)
    {
        sum += ((const four *) &lanes)[part];
    }
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

INLINE weights product(const weights *one, const weights *other)
{
    weights result;
    EACH_PART(part)
    {
        result.parts[part] = one->parts[part] * other->parts[part];
    }
    return result;
}

INLINE float sum_of(const weights *self)
{
    spoor_floats sum = self->parts[0];
    EACH_PART(part)
    {
        sum += part > 0 ? self->parts[part] : (spoor_floats){0};
    }
    return add_lanes(sum);
}

INLINE float dot(const weights *one, const weights *other)
{
    const weights both = product(one, other);
    return sum_of(&both);
}

INLINE weights emission(uint64_t differing, float mismatch)
{
    static const int32_t bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                     256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const spoor_floats zero = {0};
    weights result;
    EACH_PART(part)
    {
        const spoor_ints own =
            *(const spoor_ints *) bits & (int32_t) (differing >> part * LANES & UINT16_MAX);
        result.parts[part] = spoor_select_floats(own != 0, zero + mismatch, zero + 1);
    }
    return result;
}

INLINE weights emission_of_run(const spoor_phase_step *step, float mismatch)
{
    const weights once = emission(step->differing[0], mismatch);
    const weights twice = emission(step->differing[1], mismatch);
    return product(&once, &twice);
}

/* Emit, scale to a mean of 1, and jump. It serves in both directions. */
INLINE void advance(weights *self, const weights *emitted, float jump)
{
    *self = product(self, emitted);
    const float staying = (1 - jump) * SPOOR_NUM_TEMPLATES / sum_of(self);
    EACH_PART(part)
    {
        self->parts[part] = self->parts[part] * staying + jump;
    }
}

INLINE weights even(void)
{
    return emission(0, 1);
}

INLINE float jump_before(const spoor_phase_step *step, const spoor_copying *copying)
{
    const float expected = step->morgans * copying->jump_rate + least_jump;
    return expected / (1 + expected);
}

/* For the former haplotypes: at each of the steps first .. end - 1, the chance of what follows. */
static void run_backward(const spoor_phase_scratch *scratch, const spoor_copying *copying,
                         size_t first, size_t end)
{
    weights(*kept)[2] = scratch->backward;
    weights one = even(), two = even();
    for (size_t index = SPOOR_MIN(end + LOOK_AHEAD, scratch->num_steps); index-- > first;) {
        const spoor_phase_step *step = &scratch->steps[index];
        const float jump = jump_before(step, copying);
        if (index < end) {
            kept[index - first][0] = one;
            kept[index - first][1] = two;
        }
        if (step->is_heterozygous) {
            const weights own = emission(step->differing[step->allele], copying->mismatch);
            const weights other = emission(step->differing[!step->allele], copying->mismatch);
            advance(&one, &own, jump);
            advance(&two, &other, jump);
        } else {
            const weights emitted = emission_of_run(step, copying->mismatch);
            advance(&one, &emitted, jump);
            advance(&two, &emitted, jump);
        }
    }
}

/* A choice at a heterozygote: whether it is turned round, and whether all that follows is. */
enum {
    SITE_TURNED = 1,
    REST_TURNED = 2,
    NUM_CHOICES = 4
};

typedef struct {
    bool rest_is_turned;
    uint32_t
        linked_until; /* Up to this column the rest stays as it is, or a set would be broken. */
} phase_so_far;

/* Zero the chances of choices that would break a set. */
static void keep_sets(const spoor_phase_scratch *scratch, const spoor_phase_step *step,
                      const phase_so_far *so_far, float chances[NUM_CHOICES])
{
    const bool is_linked = step->set != SPOOR_NO_SET;
    const int state = is_linked ? scratch->set_state[step->set] : SPOOR_SET_UNMET;
    const bool is_within = step->column < so_far->linked_until;
    const bool goes_on = is_linked && scratch->set_end[step->set] > step->column;
    for (int choice = 0; choice < NUM_CHOICES; choice++) {
        const bool site = choice & SITE_TURNED, rest = choice & REST_TURNED;
        if ((state != SPOOR_SET_UNMET && site != (state == SPOOR_SET_TURNED)) ||
            (is_within ? rest != so_far->rest_is_turned : goes_on && rest != site)) {
            chances[choice] = 0;
        }
    }
}

static int choose(const float chances[NUM_CHOICES], spoor_random *random)
{
    int choice = 0;
    if (random == NULL) {
        for (int other = 1; other < NUM_CHOICES; other++) {
            choice = chances[other] > chances[choice] ? other : choice;
        }
        return choice;
    }
    const float sums[] = {chances[0], chances[0] + chances[1],
                          chances[0] + chances[1] + chances[2]};
    /* Short of the total, so that rounding never gives a choice that has no chance. */
    const float drawn = (float) spoor_random_uniform(random) * 0.9999F * (sums[2] + chances[3]);
    return (drawn >= sums[0]) + (drawn >= sums[1]) + (drawn >= sums[2]);
}

/* A missing call takes the allele of the likeliest template. */
static void impute(const uint64_t *alleles, const spoor_templates *templates, uint64_t missing,
                   const weights *posterior, uint64_t *word)
{
    const float *chances = (const float *) posterior;
    size_t best = 0;
    for (size_t slot = 1; slot < SPOOR_NUM_TEMPLATES; slot++) {
        best = chances[slot] > chances[best] ? slot : best;
    }
    *word = (*word & ~missing) | (alleles[templates->of[best]] & missing);
}

double SPOOR_DEFINE_KERNEL(spoor_phase_individual)(const spoor_diploids *diploids,
                                                   const spoor_copying *copying,
                                                   uint32_t individual,
                                                   spoor_phase_scratch *scratch, uint64_t *alleles)
{
    const weights(*backward)[2] = scratch->backward;
    weights one = even(), two = even();
    phase_so_far so_far = {0};
    double jumps = 0;
    for (size_t index = 0; index < scratch->num_steps; index++) {
        if (index % SPOOR_STEPS_AT_ONCE == 0) {
            run_backward(scratch, copying, index, index + SPOOR_STEPS_AT_ONCE);
        }
        spoor_phase_step *step = &scratch->steps[index];
        const weights *after = backward[index % SPOOR_STEPS_AT_ONCE];
        const float jump = index + 1 < scratch->num_steps ? jump_before(step + 1, copying) : 0;
        uint64_t *pair = spoor_pair_of_words(diploids, alleles, individual, step->column);
        weights first, second;
        if (step->is_heterozygous) {
            const weights same = emission(step->differing[step->allele], copying->mismatch);
            const weights other = emission(step->differing[!step->allele], copying->mismatch);
            const weights kept[2] = {product(&one, &same), product(&two, &other)};
            const weights turned[2] = {product(&one, &other), product(&two, &same)};
            float chances[NUM_CHOICES] = {dot(&kept[0], &after[0]) * dot(&kept[1], &after[1]),
                                          dot(&turned[0], &after[0]) * dot(&turned[1], &after[1]),
                                          dot(&kept[0], &after[1]) * dot(&kept[1], &after[0]),
                                          dot(&turned[0], &after[1]) * dot(&turned[1], &after[0])};
            if (step->set != SPOOR_NO_SET || step->column < so_far.linked_until) {
                keep_sets(scratch, step, &so_far, chances);
            }
            const int choice = choose(chances, copying->random);
            so_far.rest_is_turned = choice & REST_TURNED;
            if (step->set != SPOOR_NO_SET) {
                scratch->set_state[step->set] =
                    choice & SITE_TURNED ? SPOOR_SET_TURNED : SPOOR_SET_KEPT;
                so_far.linked_until = SPOOR_MAX(so_far.linked_until, scratch->set_end[step->set]);
            }
            first = choice & SITE_TURNED ? other : same;
            second = choice & SITE_TURNED ? same : other;
            if (choice & SITE_TURNED) {
                step->allele = !step->allele;
                spoor_swap_alleles(pair, step->column);
            }
        } else {
            first = second = emission_of_run(step, copying->mismatch);
        }
        const weights ahead = product(&first, &after[so_far.rest_is_turned]);
        jumps += jump_before(step, copying) * sum_of(&ahead) / dot(&one, &ahead);
        if (step->missing != 0) {
            const size_t block = step->column / 64;
            const weights rest = product(&second, &after[!so_far.rest_is_turned]);
            const weights posteriors[2] = {product(&one, &ahead), product(&two, &rest)};
            for (size_t copy = 0; copy < 2; copy++) {
                impute(spoor_block_alleles(diploids, block), &scratch->templates[block],
                       step->missing, &posteriors[copy], &pair[copy]);
            }
        }
        advance(&one, &first, jump);
        advance(&two, &second, jump);
    }
    return jumps;
}
