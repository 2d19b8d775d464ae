#include "support/mosaic.h"

#include <string.h>

static void copy_founders(const test_mosaic *mosaic, spoor_random *random, spoor_contig *contig)
{
    const size_t total = (mosaic->num_individuals[0] + mosaic->num_individuals[1]) * mosaic->ploidy;
    uint32_t *founder = SPOOR_NEW(test_arena(), uint32_t, total);
    bool *carries = SPOOR_NEW(test_arena(), bool, mosaic->num_founders);
    for (size_t site = 0; site < mosaic->num_sites; site++) {
        const double frequency = spoor_random_uniform(random);
        const bool singleton = spoor_random_uniform(random) < mosaic->singleton_share;
        const size_t mutant = singleton ? spoor_random_below(random, total) : total;
        for (uint32_t index = 0; index < mosaic->num_founders; index++) {
            carries[index] = !singleton && spoor_random_uniform(random) < frequency;
        }
        size_t haplotype = 0;
        for (size_t index = 0; index < contig->num_panels; index++) {
            const spoor_panel *panel = &contig->panels[index];
            uint64_t *row = spoor_derived_row(panel, site);
            memset(row, 0, panel->words_per_site * sizeof(*row));
            for (uint32_t slot = 0; slot < panel->num_haplotypes; slot++, haplotype++) {
                if (site == 0 || spoor_random_uniform(random) < mosaic->switch_rate) {
                    founder[haplotype] = spoor_random_below(random, mosaic->num_founders);
                }
                if (carries[founder[haplotype]] || haplotype == mutant) {
                    spoor_set_bit(row, slot);
                }
            }
        }
    }
}

spoor_contig test_mosaic_contig(const test_mosaic *mosaic, spoor_random *random)
{
    spoor_error error;
    spoor_contig contig;
    assert_ok(spoor_contig_init(&contig, "1", SPOOR_HAPLOTYPES, &error));
    for (int panel = 0; panel < 2 && mosaic->num_individuals[panel] > 0; panel++) {
        assert_ok(spoor_contig_add_panel(&contig, NULL, mosaic->num_individuals[panel],
                                         mosaic->ploidy, NULL, &error));
    }
    assert_ok(spoor_contig_reserve(&contig, mosaic->num_sites, &error));
    contig.num_sites = mosaic->num_sites;
    contig.polarised = true;
    double morgans = 0;
    for (size_t site = 0; site < contig.num_sites; site++) {
        const uint64_t longest = spoor_random_below(random, 40) == 0 ? 3000 : 200;
        contig.end += 1 + (int64_t) spoor_random_below(random, longest);
        contig.position[site] = contig.end;
        contig.flags[site] = SPOOR_SITE_POLARISED;
        morgans += 1e-6 * spoor_random_exponential(random);
        assert_true(spoor_map_add(&contig.map, (double) contig.end, morgans));
    }
    copy_founders(mosaic, random, &contig);
    spoor_contig_recount(&contig);
    assert_ok(spoor_contig_finish(&contig, &error));
    return contig;
}

void test_drop_call(spoor_contig *contig, size_t panel, size_t site, uint32_t slot)
{
    spoor_error error;
    assert_ok(spoor_contig_allow_missing(contig, &contig->panels[panel], &error));
    spoor_set_bit(spoor_missing_row(&contig->panels[panel], site), slot);
    spoor_clear_bit(spoor_derived_row(&contig->panels[panel], site), slot);
}
