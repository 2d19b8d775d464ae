#include "infer/tracts/date.h"

#include <math.h>

/* Short tracts are often missed, and most false ones are short. Lengths are exponential, so what
 * lies beyond this share of the mean has the same rate. */
#define SHORTEST 0.5

enum {
    ROUNDS = 8,
    LEAST_PLACES = 5
};

/* Ends, and Morgans beyond the shortest length. */
typedef struct {
    double ends, morgans;
} tally;

/* Tracts that overlap share their history, so each run of them is one observation. */
typedef struct {
    tally all, place;
    double rate, squares;
    size_t num_places;
} sums;

static void close_place(sums *self)
{
    self->all.ends += self->place.ends;
    self->all.morgans += self->place.morgans;
    self->squares += pow(self->place.ends - self->rate * self->place.morgans, 2);
    self->num_places += self->place.morgans > 0;
    self->place = (tally){0};
}

static void add_contig(const spoor_binned_contig *binned, const spoor_contig_tracts *found,
                       sums *self)
{
    const spoor_tract_bin *bins = binned->bins;
    size_t reach = 0;
    for (size_t index = 0; index < found->count; index++) {
        const spoor_tract *tract = &found->tracts[index];
        const size_t last = tract->last_bin;
        double beyond = -SHORTEST / self->rate;
        for (size_t bin = tract->first_bin; bin <= last; bin++) {
            const bool opens = bin == 0 || bins[bin].start > bins[bin - 1].end + 1;
            beyond += opens ? 0 : bins[bin].morgans;
        }
        if (beyond > 0) {
            if (tract->first_bin > reach) {
                close_place(self);
            }
            reach = last > reach ? last : reach;
            /* One that runs into a hole or off the contig has not been seen to end. */
            self->place.ends +=
                last + 1 < binned->count && bins[last + 1].start == bins[last].end + 1;
            self->place.morgans += beyond;
        }
    }
    close_place(self);
}

spoor_tract_ending spoor_measure_ending(const spoor_binned_genome *genome,
                                        const spoor_contig_tracts *tracts, double guess)
{
    spoor_tract_ending ending = {NAN, NAN};
    for (int round = 0; round < ROUNDS; round++) {
        sums self = {.rate = round == 0 ? guess : ending.rate};
        for (size_t contig = 0; contig < genome->num_contigs; contig++) {
            if (!genome->stands_apart[contig]) {
                add_contig(&genome->contigs[contig], &tracts[contig], &self);
            }
        }
        if (self.all.ends == 0) {
            break;
        }
        ending = (spoor_tract_ending){
            self.all.ends / self.all.morgans,
            self.num_places < LEAST_PLACES ? NAN : sqrt(self.squares) / self.all.ends};
    }
    return ending;
}

/* Not every crossover since the pulse ends a tract: the other side may be a migrant too, or after
 * drift the very same one. */
double spoor_date_from_ending(double rate, double share, double drift)
{
    return rate / (1 - share) * (drift > 0 ? drift / -expm1(-drift) : 1);
}
