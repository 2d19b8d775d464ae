#include "phase/first_guess.h"

#include <stdlib.h>

#include "base/random.h"

enum {
    REACH = 2,      /* The neighbours on each side that vote. */
    SURE_VOTES = 5, /* Undecided neighbours do not, so the surest go first. */
};

typedef struct {
    const spoor_diploids *diploids;
    uint32_t count; /* Of haplotypes. */
    uint32_t *order, *spare, *place;
    int8_t *votes;       /* By place: 1 for allele 1, -1 for 0, and 0 while undecided. Padded. */
    uint32_t *undecided; /* Individuals. */
    size_t *next_link;   /* By individual. */
    uint8_t **states;    /* By individual, then set. */
} sweep;

static int vote_for(const sweep *self, uint32_t haplotype)
{
    const int8_t *at = self->votes + self->place[haplotype];
    return 2 * (at[-1] + at[1]) + at[-REACH] + at[REACH];
}

/* The state of the set of an individual's heterozygote; NULL if it has no link. */
static uint8_t *state_at(const sweep *self, uint32_t individual, size_t column)
{
    const spoor_phase_links *links = &self->diploids->links[individual];
    size_t *next = &self->next_link[individual];
    while (*next < links->count && links->items[*next].column < column) {
        ++*next;
    }
    return *next < links->count && links->items[*next].column == column
               ? &self->states[individual][links->items[*next].set]
               : NULL;
}

/* Unless it must follow its set, which it then does. */
static bool is_free(const sweep *self, uint32_t individual, size_t column, uint64_t *pair)
{
    const uint8_t *state = state_at(self, individual, column);
    if (state != NULL && *state == SPOOR_SET_TURNED) {
        spoor_swap_alleles(pair, (uint32_t) column);
    }
    return !self->diploids->links[individual].is_whole &&
           (state == NULL || *state == SPOOR_SET_UNMET);
}

static void decide(sweep *self, size_t column)
{
    uint64_t *alleles = spoor_block_alleles(self->diploids, column / 64);
    const uint64_t bit = (uint64_t) 1 << column % 64;
    size_t count = 0;
    for (uint32_t first = 0; first < self->count; first += 2) {
        const bool is_open = (alleles[first] ^ alleles[first + 1]) & bit &&
                             is_free(self, first / 2, column, &alleles[first]);
        self->undecided[count] = first;
        count += is_open;
        for (uint32_t haplotype = first; haplotype < first + 2; haplotype++) {
            self->votes[self->place[haplotype]] = (int8_t) (is_open                    ? 0
                                                            : alleles[haplotype] & bit ? 1
                                                                                       : -1);
        }
    }
    for (int needed = SURE_VOTES; count > 0;) {
        const size_t before = count;
        count = 0;
        for (size_t index = 0; index < before; index++) {
            const uint32_t first = self->undecided[index];
            const int vote = vote_for(self, first) - vote_for(self, first + 1);
            if (abs(vote) < needed) {
                self->undecided[count++] = first;
                continue;
            }
            const uint32_t carrier =
                first + (vote == 0 ? spoor_mix(column * self->count + first) & 1 : vote < 0);
            uint8_t *state = state_at(self, first / 2, column);
            if (state != NULL) {
                *state = alleles[carrier] & bit ? SPOOR_SET_KEPT : SPOOR_SET_TURNED;
            }
            alleles[carrier] |= bit;
            alleles[carrier ^ 1] &= ~bit;
            self->votes[self->place[carrier]] = 1;
            self->votes[self->place[carrier ^ 1]] = -1;
        }
        needed -= 4 * count > 3 * before;
    }
}

static void extend(sweep *self)
{
    uint32_t without = 0, with = 0;
    for (uint32_t place = 0; place < self->count; place++) {
        const uint32_t haplotype = self->order[place];
        self->order[without] = self->spare[with] = haplotype;
        with += self->votes[place] > 0;
        without += self->votes[place] < 0;
    }
    for (uint32_t place = 0; place < self->count; place++) {
        self->order[place] = place < without ? self->order[place] : self->spare[place - without];
        self->place[self->order[place]] = place;
    }
}

static void turn_singletons(const sweep *self, const uint64_t *shared, uint32_t individual)
{
    const spoor_diploids *diploids = self->diploids;
    const spoor_phase_links *links = &diploids->links[individual];
    for (size_t index = 0; index < links->count; index++) {
        const spoor_phase_link link = links->items[index];
        if (!spoor_bit(shared, link.column) &&
            self->states[individual][link.set] == SPOOR_SET_TURNED) {
            spoor_swap_alleles(
                spoor_pair_of_words(diploids, diploids->alleles, individual, link.column),
                link.column);
        }
    }
}

bool spoor_phase_guess(const spoor_diploids *diploids, const uint64_t *shared)
{
    const size_t count = 2 * diploids->num_individuals;
    spoor_arena arena = {0};
    sweep self = {diploids,
                  (uint32_t) count,
                  SPOOR_NEW(&arena, uint32_t, count),
                  SPOOR_NEW(&arena, uint32_t, count),
                  SPOOR_NEW(&arena, uint32_t, count),
                  SPOOR_NEW(&arena, int8_t, count + 2 * (size_t) REACH),
                  SPOOR_NEW(&arena, uint32_t, count),
                  SPOOR_NEW(&arena, size_t, count / 2),
                  SPOOR_NEW(&arena, uint8_t *, count / 2)};
    for (size_t individual = 0; !arena.failed && individual < count / 2; individual++) {
        const size_t num_links = diploids->links[individual].count;
        if (num_links > 0 &&
            (self.states[individual] = SPOOR_NEW(&arena, uint8_t, num_links)) != NULL) {
            self.states[individual][0] = SPOOR_SET_KEPT;
        }
    }
    const bool has_room = !arena.failed;
    if (has_room) {
        self.votes += REACH;
        for (uint32_t haplotype = 0; haplotype < count; haplotype++) {
            self.order[haplotype] = self.place[haplotype] = haplotype;
        }
    }
    for (size_t column = 0; has_room && column < diploids->num_columns; column++) {
        if (spoor_bit(shared, column)) {
            decide(&self, column);
            extend(&self);
        }
    }
    for (uint32_t individual = 0; has_room && individual < count / 2; individual++) {
        turn_singletons(&self, shared, individual);
    }
    spoor_arena_free(&arena);
    return has_room;
}
