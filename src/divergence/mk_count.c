#include "divergence/mk_count.h"

typedef struct {
    int position;
    unsigned base;
    uint32_t copies;
} minor_allele;

/* The kinds of the steps between two sense codons, on the path with the fewest nonsynonymous. */
static void cheapest_steps(const spoor_code *code, unsigned from, unsigned to, int steps_out[2])
{
    const unsigned differing = ((from ^ to) | (from ^ to) >> 1) & 0x15; /* A bit a position. */
    if ((differing & (differing - 1)) == 0) {
        steps_out[1] = spoor_is_nonsynonymous(code, from, to);
        steps_out[0] = (differing != 0) - steps_out[1];
        return;
    }
    spoor_codon_path paths[SPOOR_MOST_PATHS];
    const int count = spoor_codon_paths(code, from, to, paths);
    for (int path = 0; path < count; path++) {
        const int nonsynonymous = paths[path].steps[1][0] + paths[path].steps[1][1];
        if (path == 0 || nonsynonymous < steps_out[1]) {
            steps_out[0] = paths[path].steps[0][0] + paths[path].steps[0][1];
            steps_out[1] = nonsynonymous;
        }
    }
}

static uint32_t total_copies(const spoor_base_counts *site)
{
    return site->of_base[0] + site->of_base[1] + site->of_base[2] + site->of_base[3];
}

/* The commonest base at each position; a tie goes to the outgroup's. */
static unsigned consensus(const spoor_base_counts ingroup[3], unsigned outgroup)
{
    unsigned bases[3];
    for (int position = 0; position < 3; position++) {
        const uint32_t *copies = ingroup[position].of_base;
        unsigned best = spoor_codon_base(outgroup, position);
        for (unsigned base = 0; base < 4; base++) {
            best = copies[base] > copies[best] ? base : best;
        }
        bases[position] = copies[best] > 0 ? best : SPOOR_NO_BASE;
    }
    return spoor_codon_of(bases[0], bases[1], bases[2]);
}

/* Count a change between the commonest base and a minor one. */
static void count_polymorphism(spoor_mk_counter *counter, const spoor_base_counts *site,
                               minor_allele minor, unsigned major_base, unsigned outgroup_base,
                               bool nonsynonymous, spoor_mk_counts *counts)
{
    const unsigned derived = minor.base == outgroup_base ? major_base : minor.base;
    const double frequency = (double) site->of_base[derived] / total_copies(site);
    counts->polymorphic[nonsynonymous] += frequency >= counter->least_frequency;
    if (site->of_base[outgroup_base] > 0) {
        spoor_mk_bin *bin =
            &counter->bins[site->of_base[derived] * counter->num_bins / total_copies(site)];
        bin->polymorphic[nonsynonymous]++;
        bin->frequency +=
            (frequency - bin->frequency) / (bin->polymorphic[0] + bin->polymorphic[1]);
    }
}

/* Minor alleles at different positions that are equally common are taken to travel together. */
static unsigned join_alleles(unsigned major, const minor_allele *minors, int count)
{
    unsigned joined = major;
    for (int index = 0; index < count; index++) {
        if (index > 0 && (minors[index].copies != minors[0].copies ||
                          minors[index].position == minors[index - 1].position)) {
            return SPOOR_NO_CODON;
        }
        joined = spoor_codon_with(joined, minors[index].position, minors[index].base);
    }
    return count > 1 ? joined : SPOOR_NO_CODON;
}

static void count_polymorphisms(spoor_mk_counter *counter, const spoor_base_counts ingroup[3],
                                unsigned major, unsigned outgroup, const minor_allele *minors,
                                int num_minors, spoor_mk_counts *counts)
{
    const spoor_code *code = &counter->code;
    const unsigned joined = join_alleles(major, minors, num_minors);
    const bool together = joined != SPOOR_NO_CODON && !spoor_is_stop(code, joined);
    int steps[2] = {0};
    if (together) {
        cheapest_steps(code, major, joined, steps);
    }
    for (int index = 0; index < num_minors; index++) {
        const int position = minors[index].position;
        const unsigned variant = spoor_codon_with(major, position, minors[index].base);
        if (together || !spoor_is_stop(code, variant)) {
            count_polymorphism(
                counter, &ingroup[position], minors[index], spoor_codon_base(major, position),
                spoor_codon_base(outgroup, position),
                together ? index < steps[1] : spoor_is_nonsynonymous(code, major, variant), counts);
        }
    }
}

void spoor_mk_count_codon(spoor_mk_counter *counter, const spoor_base_counts ingroup[3],
                          unsigned outgroup, spoor_mk_counts *counts)
{
    const spoor_code *code = &counter->code;
    const unsigned major = consensus(ingroup, outgroup);
    if (outgroup == SPOOR_NO_CODON || major == SPOOR_NO_CODON || spoor_is_stop(code, major)) {
        return;
    }
    minor_allele minors[9];
    int num_minors = 0;
    /* The ingroup's codon before its polymorphisms arose, and the outgroup's codon without the
     * differences that those explain. */
    unsigned ancestor = major;
    unsigned other = outgroup;
    for (int position = 0; position < 3; position++) {
        const uint32_t *copies = ingroup[position].of_base;
        const unsigned major_base = spoor_codon_base(major, position);
        const unsigned outgroup_base = spoor_codon_base(outgroup, position);
        for (unsigned base = 0; base < 4; base++) {
            if (base != major_base && copies[base] > 0) {
                minors[num_minors++] = (minor_allele){position, base, copies[base]};
            }
        }
        if (copies[outgroup_base] > 0) {
            ancestor = spoor_codon_with(ancestor, position, outgroup_base);
        } else if (copies[major_base] < total_copies(&ingroup[position])) {
            other = spoor_codon_with(other, position, major_base);
        }
    }
    if (spoor_is_stop(code, ancestor) || spoor_is_stop(code, other)) {
        return;
    }
    int steps[2] = {0};
    cheapest_steps(code, ancestor, other, steps);
    counts->fixed[0] += steps[0];
    counts->fixed[1] += steps[1];
    counts->codons++;
    count_polymorphisms(counter, ingroup, major, outgroup, minors, num_minors, counts);
}

static uint32_t copies_shared(const spoor_base_counts ingroup[3], unsigned codon)
{
    return ingroup[0].of_base[spoor_codon_base(codon, 0)] +
           ingroup[1].of_base[spoor_codon_base(codon, 1)] +
           ingroup[2].of_base[spoor_codon_base(codon, 2)];
}

static void add_codon(spoor_base_counts ingroup[3], unsigned codon, uint32_t copies)
{
    for (int position = 0; codon != SPOOR_NO_CODON && position < 3; position++) {
        ingroup[position].of_base[spoor_codon_base(codon, position)] += copies;
    }
}

void spoor_mk_count_alignment(spoor_mk_counter *counter, const spoor_codons *codons,
                              const bool *is_outgroup, size_t num_sequences,
                              spoor_mk_counts *counts)
{
    for (size_t column = 0; column < codons->length; column++) {
        spoor_base_counts ingroup[3] = {0};
        uint64_t outgroup_codons = 0;
        /* Most sequences have the codon of the one before, so they are added in runs. */
        unsigned held = SPOOR_NO_CODON;
        uint32_t copies = 0;
        for (size_t sequence = 0; sequence < num_sequences; sequence++) {
            const unsigned codon = spoor_codons_row(codons, sequence)[column];
            if (is_outgroup[sequence]) {
                outgroup_codons |= codon == SPOOR_NO_CODON ? 0 : (uint64_t) 1 << codon;
            } else if (codon == held) {
                copies++;
            } else {
                add_codon(ingroup, held, copies);
                held = codon;
                copies = 1;
            }
        }
        if (held != SPOOR_NO_CODON && total_copies(ingroup) == 0 &&
            outgroup_codons == (uint64_t) 1 << held) {
            counts->codons++;
            continue;
        }
        add_codon(ingroup, held, copies);
        unsigned nearest = SPOOR_NO_CODON;
        for (; outgroup_codons != 0; outgroup_codons &= outgroup_codons - 1) {
            const unsigned codon = __builtin_ctzll(outgroup_codons);
            if (nearest == SPOOR_NO_CODON ||
                copies_shared(ingroup, codon) > copies_shared(ingroup, nearest)) {
                nearest = codon;
            }
        }
        spoor_mk_count_codon(counter, ingroup, nearest, counts);
    }
}
