#include "support/linked.h"

#include <string.h>

/* A site is a fresh draw, or an earlier column: as it was, complemented, or slightly changed. */
static void draw_site(const spoor_panel *panel, size_t site, double missing, spoor_random *random)
{
    uint64_t *row = spoor_derived_row(panel, site);
    const size_t back = 1 + spoor_random_below(random, 6);
    const bool copies = back <= site && spoor_random_uniform(random) < 0.6;
    const double draw = spoor_random_uniform(random);
    const double flip = !copies ? draw * draw * draw : draw < 0.5 ? 0 : draw < 0.7 ? 1 : 0.05;
    const bool has_gaps = missing > 0 && spoor_random_uniform(random) < 0.7;
    memset(row, 0, panel->words_per_site * sizeof(*row));
    for (uint32_t slot = 0; slot < panel->num_haplotypes; slot++) {
        const bool before = copies && spoor_bit(spoor_derived_row(panel, site - back), slot);
        if (has_gaps && spoor_random_uniform(random) < missing) {
            spoor_set_bit(spoor_missing_row(panel, site), slot);
        } else if (before != (spoor_random_uniform(random) < flip)) {
            spoor_set_bit(row, slot);
        }
    }
}

spoor_contig test_linked_contig(test_linked_shape shape, uint64_t seed)
{
    spoor_random random = spoor_random_stream(seed, 0);
    uint8_t *ploidies = SPOOR_NEW(test_arena(), uint8_t, shape.individuals);
    for (uint32_t individual = 0; individual < shape.individuals; individual++) {
        ploidies[individual] = individual % 3 == 1 ? 1 : 2;
    }
    spoor_error error;
    spoor_contig contig = {0};
    assert_ok(spoor_contig_init(&contig, "linked", SPOOR_HAPLOTYPES, &error));
    assert_ok(spoor_contig_add_panel(&contig, NULL, shape.individuals, shape.ploidy,
                                     shape.ploidy == 0 ? ploidies : NULL, &error));
    assert_ok(spoor_contig_reserve(&contig, shape.sites, &error));
    if (shape.missing > 0) {
        assert_ok(spoor_contig_allow_missing(&contig, contig.panels, &error));
    }
    contig.panels->phased = !shape.unphased;
    contig.polarised = true;
    contig.start = 1;
    contig.end = 0;
    for (; contig.num_sites < shape.sites; contig.num_sites++) {
        contig.end += 1 + (int64_t) spoor_random_below(&random, 200);
        contig.position[contig.num_sites] = contig.end;
        contig.flags[contig.num_sites] = SPOOR_SITE_POLARISED;
        draw_site(contig.panels, contig.num_sites, shape.missing, &random);
    }
    spoor_contig_recount(&contig);
    assert_ok(spoor_contig_finish(&contig, &error));
    return contig;
}

uint32_t test_num_units(const spoor_panel *panel, bool individuals)
{
    return individuals ? panel->num_individuals : panel->num_haplotypes;
}

int test_dosage(const spoor_panel *panel, bool individuals, size_t site, uint32_t unit)
{
    const uint32_t first = individuals ? panel->first_haplotype[unit] : unit;
    const uint32_t end = individuals ? panel->first_haplotype[unit + 1] : unit + 1;
    int copies = 0;
    for (uint32_t slot = first; slot < end; slot++) {
        if (panel->missing != NULL && spoor_bit(spoor_missing_row(panel, site), slot)) {
            return -1;
        }
        copies += spoor_bit(spoor_derived_row(panel, site), slot);
    }
    return individuals && panel->ploidy == 0 && end == first + 1 ? 2 * copies : copies;
}

double test_r2(const spoor_panel *panel, size_t first, size_t second, double *units_out,
               double *covariance_out)
{
    double n = 0;
    double sums[2] = {0};
    double squares[2] = {0};
    double products = 0;
    for (uint32_t unit = 0; unit < test_num_units(panel, !panel->phased); unit++) {
        const int x = test_dosage(panel, !panel->phased, first, unit);
        const int y = test_dosage(panel, !panel->phased, second, unit);
        if (x >= 0 && y >= 0) {
            n++;
            sums[0] += x;
            sums[1] += y;
            squares[0] += x * x;
            squares[1] += y * y;
            products += x * y;
        }
    }
    const double covariance = n * products - sums[0] * sums[1];
    const double variances =
        (n * squares[0] - sums[0] * sums[0]) * (n * squares[1] - sums[1] * sums[1]);
    *units_out = n;
    *covariance_out = covariance / (n * n);
    return variances > 0 ? covariance * covariance / variances : NAN;
}
