#include "phase/phase.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "phase/copying.h"
#include "phase/first_guess.h"

/* Rounds that draw the phase, and then rounds that take the likeliest. In each of those only half
 * of the individuals change, or two that share a haplotype would swap their errors for ever. */
enum {
    DRAWING_ROUNDS = 16,
    CLIMBING_ROUNDS = 4
};

/* From 2e-4 to 5e-3 it made no difference in simulations, with or without wrong calls. */
static const double mismatch = 2e-3;

/* Simulated samples with more doubt than this had a switch error of 2% or more. */
static const double most_doubt = 0.03;

/* The rate of jumps is estimated, from a start of one in so many columns. */
static const double first_copied_columns = 30;

typedef struct {
    spoor_diploids *diploids;
    uint64_t seed;
    uint64_t *shared; /* By block. */
    uint64_t *next;   /* The alleles after this round. */
    spoor_block_orders orders;
    spoor_phase_scratch *scratch; /* By worker. */
    double *jumps;                /* By individual. */
    size_t round;
    double jump_rate;
    spoor_arena arena;
} phasing;

/* Also give a missing call the commoner allele. */
static void find_shared(phasing *self, size_t block)
{
    const size_t count = self->diploids->num_individuals;
    uint64_t *alleles = spoor_block_alleles(self->diploids, block);
    const uint64_t *missing = spoor_block_missing(self->diploids, block);
    uint64_t once[2] = {0}, twice[2] = {0}, commoner = 0;
    int64_t surplus[64] = {0};
    for (size_t haplotype = 0; haplotype < 2 * count; haplotype++) {
        const uint64_t called = ~missing[haplotype / 2];
        const uint64_t has[2] = {~alleles[haplotype] & called, alleles[haplotype] & called};
        for (size_t allele = 0; allele < 2; allele++) {
            twice[allele] |= once[allele] & has[allele];
            once[allele] |= has[allele];
        }
        for (int bit = 0; bit < 64; bit++) {
            surplus[bit] += (int64_t) (has[1] >> bit & 1) - (int64_t) (has[0] >> bit & 1);
        }
    }
    for (int bit = 0; bit < 64; bit++) {
        commoner |= (uint64_t) (surplus[bit] > 0) << bit;
    }
    self->shared[block] = twice[0] & twice[1];
    for (size_t haplotype = 0; haplotype < 2 * count; haplotype++) {
        alleles[haplotype] ^= (alleles[haplotype] ^ commoner) & missing[haplotype / 2];
    }
}

static size_t most_heterozygotes(const spoor_diploids *diploids)
{
    size_t most = 0;
    for (size_t individual = 0; individual < diploids->num_individuals; individual++) {
        size_t count = 0;
        for (size_t block = 0; block < spoor_diploids_blocks(diploids); block++) {
            const uint64_t *pair = spoor_block_alleles(diploids, block) + 2 * individual;
            count += (size_t) __builtin_popcountll(pair[0] ^ pair[1]);
        }
        most = SPOOR_MAX(most, count);
    }
    return most;
}

static bool start(phasing *self)
{
    const size_t haplotypes = 2 * self->diploids->num_individuals;
    const size_t blocks = spoor_diploids_blocks(self->diploids);
    const size_t workers = (size_t) spoor_parallel_width();
    spoor_arena *arena = &self->arena;
    self->shared = SPOOR_NEW(arena, uint64_t, blocks);
    self->next = SPOOR_NEW(arena, uint64_t, blocks * haplotypes);
    self->orders = (spoor_block_orders){SPOOR_NEW(arena, uint32_t, blocks * haplotypes),
                                        SPOOR_NEW(arena, uint32_t, blocks * haplotypes)};
    self->jumps = SPOOR_NEW(arena, double, haplotypes / 2);
    self->scratch = SPOOR_NEW(arena, spoor_phase_scratch, workers);
    for (size_t block = 0; !arena->failed && block < blocks; block++) {
        find_shared(self, block);
    }
    const size_t most = most_heterozygotes(self->diploids);
    for (size_t worker = 0; !arena->failed && worker < workers; worker++) {
        self->scratch[worker] =
            (spoor_phase_scratch){SPOOR_NEW(arena, spoor_templates, blocks),
                                  SPOOR_NEW(arena, uint64_t, blocks),
                                  SPOOR_NEW(arena, uint8_t, haplotypes),
                                  SPOOR_NEW(arena, spoor_phase_step, 2 * most + blocks),
                                  0,
                                  SPOOR_NEW(arena, uint32_t, most),
                                  SPOOR_NEW(arena, uint8_t, most),
                                  SPOOR_NEW(arena, char, SPOOR_BACKWARD_BYTES)};
    }
    return !arena->failed && spoor_phase_guess(self->diploids, self->shared);
}

static void swap_haplotypes(const spoor_diploids *diploids, uint32_t individual, uint64_t *alleles)
{
    for (uint32_t column = 0; column < diploids->num_columns; column += 64) {
        uint64_t *pair = spoor_pair_of_words(diploids, alleles, individual, column);
        const uint64_t first = pair[0];
        pair[0] = pair[1];
        pair[1] = first;
    }
}

static int phase_one(void *context, size_t index, int worker, spoor_error *error)
{
    (void) error;
    const phasing *self = context;
    const spoor_diploids *diploids = self->diploids;
    const uint32_t individual = (uint32_t) index;
    const bool draws = self->round < DRAWING_ROUNDS;
    const bool is_last = self->round + 2 >= DRAWING_ROUNDS + CLIMBING_ROUNDS;
    if (diploids->links[individual].is_whole || (!draws && (index + self->round) % 2 == 0)) {
        return SPOOR_OK;
    }
    spoor_phase_scratch *scratch = &self->scratch[worker];
    spoor_random random = spoor_random_stream(self->seed, self->round << 32 | index);
    const spoor_copying copying = {(float) self->jump_rate, (float) mismatch,
                                   draws ? &random : NULL};
    SPOOR_KERNEL(spoor_templates_choose)
    (diploids, &self->orders, individual, scratch->slot_of, scratch->templates);
    SPOOR_KERNEL(spoor_phase_steps_lay)(diploids, self->shared, individual, scratch);
    self->jumps[individual] =
        SPOOR_KERNEL(spoor_phase_individual)(diploids, &copying, individual, scratch, self->next);
    if (is_last) {
        spoor_place_singletons(diploids, individual, scratch, self->next);
    }
    if (diploids->links[individual].count > 0 && scratch->set_state[0] == SPOOR_SET_TURNED) {
        swap_haplotypes(diploids, individual, self->next);
    }
    return SPOOR_OK;
}

/* Between the alleles before this round and after it. */
static void count_switches(const phasing *self, spoor_phase_account *account)
{
    const spoor_diploids *diploids = self->diploids;
    for (uint32_t individual = 0; individual < diploids->num_individuals; individual++) {
        uint64_t turned = 0;
        for (uint32_t column = 0;
             !diploids->links[individual].is_whole && column < diploids->num_columns;
             column += 64) {
            const uint64_t *before =
                spoor_pair_of_words(diploids, diploids->alleles, individual, column);
            const uint64_t changed =
                *before ^ *spoor_pair_of_words(diploids, self->next, individual, column);
            for (uint64_t bits = (before[0] ^ before[1]) & self->shared[column / 64] &
                                 ~spoor_block_missing(diploids, column / 64)[individual];
                 bits != 0; bits &= bits - 1) {
                const uint64_t own = (changed & bits & -bits) != 0;
                account->unsteady += own != turned;
                account->heterozygotes++;
                turned = own;
            }
        }
    }
}

int spoor_phase(spoor_diploids *diploids, uint64_t seed, const spoor_log *log,
                spoor_phase_account *account, spoor_error *error)
{
    const size_t count = diploids->num_individuals, rounds = DRAWING_ROUNDS + CLIMBING_ROUNDS;
    size_t num_free = 0;
    for (size_t individual = 0; individual < count; individual++) {
        num_free += !diploids->links[individual].is_whole;
    }
    if (num_free == 0 || diploids->num_columns == 0) {
        return SPOOR_OK;
    }
    if (count < SPOOR_LEAST_PHASED) {
        return spoor_fail(
            error, SPOOR_ERR_UNSUITED,
            "phasing needs %d individuals, and many more to be accurate; there are %zu. "
            "Use a phaser that takes a reference panel",
            SPOOR_LEAST_PHASED, count);
    }
    const double length =
        fmax(diploids->morgans[diploids->num_columns - 1] - diploids->morgans[0], 1e-12);
    const size_t bytes = spoor_diploids_blocks(diploids) * 2 * count * sizeof(uint64_t);
    phasing self = {diploids, seed,
                    .jump_rate = (double) diploids->num_columns / first_copied_columns / length};
    int status = start(&self) ? SPOOR_OK : spoor_no_memory(error);
    if (status == SPOOR_OK) {
        memcpy(self.next, diploids->alleles, bytes);
    }
    for (; status == SPOOR_OK && self.round < rounds; self.round++) {
        status = spoor_block_orders_sort(
                     diploids, self.shared,
                     self.round / (self.round < DRAWING_ROUNDS ? 1 : 2) % 2 == 0, &self.orders)
                     ? spoor_parallel_for(count, phase_one, &self, error)
                     : spoor_no_memory(error);
        double jumps = 1;
        for (size_t individual = 0; individual < count; individual++) {
            jumps += self.jumps[individual];
        }
        self.jump_rate = jumps / (double) num_free / length;
        if (self.round + 1 == DRAWING_ROUNDS) {
            count_switches(&self, account);
        }
        memcpy(diploids->alleles, self.next, bytes);
        spoor_log_progress(log, "phasing", self.round + 1, rounds);
    }
    spoor_arena_free(&self.arena);
    return status;
}

bool spoor_phase_is_poor(const spoor_phase_account *account)
{
    return account->unsteady > most_doubt * account->heterozygotes;
}

void spoor_phase_account_tell(const spoor_phase_account *account, const spoor_log *log)
{
    const double share = account->unsteady / account->heterozygotes;
    if (account->heterozygotes > 0) {
        spoor_log_note(log,
                       "phase: inferred; %.2g%% of heterozygotes, singletons apart, were in doubt",
                       100 * share);
    }
    if (spoor_phase_is_poor(account)) {
        spoor_log_note(
            log, "warning: the sample is too small, or its variants too sparse, to be phased well. "
                 "Switch errors make shared haplotypes too short; add individuals, or use a phaser "
                 "that takes a reference panel");
    }
}
