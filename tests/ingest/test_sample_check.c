#include <math.h>
#include <string.h>

#include "ingest/sample.h"
#include "ingest/subset.h"
#include "ingest/thinned.h"
#include "support/reading.h"
#include "support/simulation.h"

enum {
    CONTIGS = 8,
    LENGTH = 3000000,
    INDIVIDUALS = 24
};

typedef struct {
    spoor_contig contigs[CONTIGS];
    size_t count;
} genome;

static spoor_error error;

static void add_contigs(genome *data, spoor_scenario scenario, size_t count, uint64_t seed)
{
    spoor_simulator *simulator = spoor_simulator_create();
    for (size_t index = 0; index < count; index++) {
        spoor_random random = spoor_random_stream(seed, data->count);
        scenario.name = test_format("c%zu", data->count);
        assert_ok(spoor_simulate(simulator, &scenario, &random, &data->contigs[data->count++], NULL,
                                 &error));
    }
    spoor_simulator_free(simulator);
}

static genome simulate(spoor_scenario scenario, size_t count, uint64_t seed)
{
    genome data = {0};
    add_contigs(&data, scenario, count, seed);
    return data;
}

/* Recombination is high, so that a small genome says as much as a real one. */
static spoor_scenario plain(uint32_t ploidy)
{
    spoor_scenario scenario =
        test_scenario(test_constant_history(10000), ploidy * INDIVIDUALS, LENGTH);
    scenario.ploidy = ploidy;
    scenario.recombination_rate = 3e-8;
    return scenario;
}

/* The first `in_a` individuals are from A and the others from B, which split `time` ago. */
static spoor_scenario two_demes(int time, uint32_t in_a, uint32_t ploidy)
{
    spoor_sample_set *sets = SPOOR_NEW(test_arena(), spoor_sample_set, 2);
    sets[0] = (spoor_sample_set){.deme = 1, .num_haplotypes = ploidy * in_a};
    sets[1] = (spoor_sample_set){.deme = 2, .num_haplotypes = ploidy * (INDIVIDUALS - in_a)};
    const spoor_demography *history =
        test_history(test_format("demes: [{name: R, epochs: [{start_size: 5000, end_time: %d}]},"
                                 "{name: A, ancestors: [R], epochs: [{start_size: 5000}]},"
                                 "{name: B, ancestors: [R], epochs: [{start_size: 5000}]}]",
                                 time));
    spoor_scenario scenario = spoor_scenario_default(history, sets, 2, LENGTH);
    scenario.pooled = true;
    scenario.ploidy = ploidy;
    return scenario;
}

static void release(genome *data)
{
    for (size_t index = 0; index < data->count; index++) {
        spoor_contig_free(&data->contigs[index]);
    }
}

static spoor_sample_diagnosis diagnose(const spoor_contig *contigs, size_t count)
{
    spoor_sample_check *check = spoor_sample_check_create();
    spoor_sample_diagnosis diagnosis;
    for (size_t index = 0; index < count; index++) {
        assert_ok(spoor_sample_check_add(check, &contigs[index], 0, &error));
    }
    assert_ok(spoor_sample_check_conclude(check, test_arena(), &diagnosis, &error));
    spoor_sample_check_free(check);
    return diagnosis;
}

static spoor_sample_diagnosis diagnose_and_release(genome *data)
{
    for (size_t index = 0; index < data->count; index++) {
        spoor_contig_recount(&data->contigs[index]);
    }
    const spoor_sample_diagnosis diagnosis = diagnose(data->contigs, data->count);
    release(data);
    return diagnosis;
}

static spoor_sample_diagnosis diagnose_simulated(spoor_scenario scenario, size_t count,
                                                 uint64_t seed)
{
    genome data = simulate(scenario, count, seed);
    return diagnose_and_release(&data);
}

static void put_bit(uint64_t *row, size_t index, bool value)
{
    (value ? spoor_set_bit : spoor_clear_bit)(row, index);
}

/* Copy a haplotype over another on the contigs whose bit is set in `where`. */
static void inherit(genome *data, uint32_t from, uint32_t to, unsigned where)
{
    for (size_t index = 0; index < data->count; index++) {
        const spoor_contig *contig = &data->contigs[index];
        for (size_t site = 0; where >> index & 1 && site < contig->num_sites; site++) {
            uint64_t *row = spoor_derived_row(contig->panels, site);
            put_bit(row, to, spoor_bit(row, from));
        }
    }
}

static void lose_calls(genome *data, uint32_t first, uint32_t count, double share)
{
    spoor_random random = spoor_random_stream(7, first);
    for (size_t index = 0; index < data->count; index++) {
        spoor_contig *contig = &data->contigs[index];
        assert_ok(spoor_contig_allow_missing(contig, contig->panels, &error));
        for (size_t site = 0; site < contig->num_sites; site++) {
            for (uint32_t slot = first; slot < first + count; slot++) {
                if (spoor_random_uniform(&random) < share) {
                    spoor_set_bit(spoor_missing_row(contig->panels, site), slot);
                    spoor_clear_bit(spoor_derived_row(contig->panels, site), slot);
                }
            }
        }
        spoor_contig_recount(contig);
    }
}

/* 0 and 1 are clones, 2 is the child of 3 and 4, 5 and 6 are sibs, and 7 and 8 half sibs. */
static genome families(void)
{
    genome data = simulate(plain(2), CONTIGS, 1);
    inherit(&data, 0, 3, 0xff);
    inherit(&data, 1, 2, 0xff);
    inherit(&data, 6, 4, 0xff);
    inherit(&data, 8, 5, 0xff);
    inherit(&data, 10, 12, 0x0f);
    inherit(&data, 11, 13, 0x33);
    inherit(&data, 14, 16, 0x55);
    lose_calls(&data, 0, 2 * INDIVIDUALS, 0.05);
    lose_calls(&data, 0, 2, 0.2);
    return data;
}

static void assert_one_left_out(const spoor_sample_diagnosis *found, uint32_t first,
                                uint32_t second, spoor_relation relation, double relatedness)
{
    const bool first_goes = found->individuals[first].relation != SPOOR_UNRELATED;
    const spoor_individual *gone = &found->individuals[first_goes ? first : second];
    assert_int_equal(gone->relation, relation);
    assert_int_equal(gone->relative, first_goes ? second : first);
    assert_int_equal(found->individuals[gone->relative].relation, SPOOR_UNRELATED);
    assert_close(gone->relatedness, relatedness, 0, 0.1);
}

static void leaves_out_the_fewest_relatives(void **state)
{
    (void) state;
    genome data = families();
    const spoor_sample_diagnosis found = diagnose_and_release(&data);
    assert_int_equal(found.detectable, SPOOR_SECOND_DEGREE);
    assert_int_equal(found.num_related, 4);
    /* The clone with fewer calls goes, and the child rather than both its parents. */
    assert_int_equal(found.individuals[0].relation, SPOOR_CLONE);
    assert_int_equal(found.individuals[0].relative, 1);
    assert_int_equal(found.individuals[2].relation, SPOOR_FIRST_DEGREE);
    assert_one_left_out(&found, 5, 6, SPOOR_FIRST_DEGREE, 0.5);
    assert_one_left_out(&found, 7, 8, SPOOR_SECOND_DEGREE, 0.25);
    assert_false(found.structured);
    assert_close(found.inbreeding, 0, 0, 0.03);
}

static void finds_relatives_of_haploids_however_written(void **state)
{
    (void) state;
    for (uint32_t ploidy = 1; ploidy <= 2; ploidy++) {
        genome data = simulate(plain(ploidy), CONTIGS, 2);
        inherit(&data, 0, ploidy, 0xff);
        inherit(&data, 2 * ploidy, 3 * ploidy, 0x55);
        for (uint32_t slot = 0; ploidy == 2 && slot < 2 * INDIVIDUALS; slot += 2) {
            inherit(&data, slot, slot + 1, 0xff);
        }
        const spoor_sample_diagnosis found = diagnose_and_release(&data);
        assert_int_equal(found.num_related, 2);
        assert_one_left_out(&found, 0, 1, SPOOR_CLONE, 1);
        assert_one_left_out(&found, 2, 3, SPOOR_FIRST_DEGREE, 0.5);
        assert_int_equal(found.homozygous, ploidy == 2);
        assert_close(found.inbreeding, ploidy == 2 ? 1 : NAN, 0, 0);
    }
}

static void finds_nothing_in_small_or_bottlenecked_genomes(void **state)
{
    (void) state;
    const spoor_demography *histories[] = {
        test_constant_history(10000),
        test_history("demes: [{name: A, epochs: [{start_size: 20000, end_time: 1200},"
                     "{start_size: 800, end_time: 400}, {start_size: 20000}]}]")};
    for (uint64_t seed = 0; seed < 16; seed++) {
        spoor_scenario scenario = test_scenario(histories[seed % 2], 40, LENGTH);
        scenario.ploidy = 1 + seed / 2 % 2;
        const spoor_sample_diagnosis found = diagnose_simulated(scenario, 1 + 2 * (seed / 4), seed);
        assert_true(found.num_snps > 0);
        assert_int_equal(found.num_related + found.num_outliers + found.num_inversions, 0);
        assert_int_equal(found.num_groups, 1);
        assert_false(found.homozygous);
    }
}

static void measures_inbreeding(void **state)
{
    (void) state;
    genome data = simulate(plain(2), CONTIGS, 3);
    for (uint32_t slot = 0; slot < INDIVIDUALS; slot += 2) {
        inherit(&data, slot, slot + 1, slot % 4 == 0 ? 0x55 : 0xaa);
    }
    lose_calls(&data, 0, 2 * INDIVIDUALS, 0.1);
    const spoor_sample_diagnosis found = diagnose_and_release(&data);
    for (uint32_t index = 0; index < INDIVIDUALS; index++) {
        assert_close(found.individuals[index].inbreeding, index < INDIVIDUALS / 2 ? 0.5 : 0, 0,
                     0.1);
    }
    assert_close(found.inbreeding, 0.25, 0, 0.03);
    assert_false(found.structured || found.homozygous);
    assert_int_equal(found.num_related + found.num_outliers, 0);
}

static void finds_groups_and_outliers(void **state)
{
    (void) state;
    for (uint32_t ploidy = 1; ploidy <= 2; ploidy++) {
        const spoor_sample_diagnosis found = diagnose_simulated(two_demes(2500, 9, ploidy), 4, 4);
        assert_int_equal(found.num_groups, 2);
        for (uint32_t index = 0; index < INDIVIDUALS; index++) {
            assert_int_equal(found.individuals[index].group, index < 9);
        }
        assert_close(found.fst, 2500.0 / (2500 + 10000), 0, 0.05);
        assert_close(found.inbreeding, ploidy == 2 ? 0 : NAN, 0, 0.05); /* No Wahlund effect. */
        assert_int_equal(found.num_related + found.num_outliers + found.num_inversions, 0);
    }
    const spoor_sample_diagnosis found = diagnose_simulated(two_demes(8000, 1, 2), CONTIGS, 5);
    assert_int_equal(found.num_groups, 1);
    assert_int_equal(found.num_outliers, 1);
    assert_true(found.individuals[0].outlier);
}

/* Haplotype `slot` becomes what haplotype `source[slot]` was. */
static void rearrange(spoor_contig *contig, const uint32_t *source)
{
    const spoor_panel *panel = contig->panels;
    for (size_t site = 0; site < contig->num_sites; site++) {
        uint64_t *rows[] = {spoor_derived_row(panel, site), spoor_missing_row(panel, site)};
        for (size_t kind = 0; kind < 2 && rows[kind] != NULL; kind++) {
            const uint64_t old = *rows[kind];
            for (uint32_t slot = 0; slot < panel->num_haplotypes; slot++) {
                put_bit(rows[kind], slot, old >> source[slot] & 1);
            }
        }
    }
}

/* Arrangements are demes that never exchange genes, paired at random into individuals. */
static void add_inversion(genome *data)
{
    spoor_scenario scenario = two_demes(15000, 8, 2);
    scenario.end = 1500000;
    add_contigs(data, scenario, 1, 6);
    uint32_t source[2 * INDIVIDUALS];
    for (uint32_t slot = 0; slot < 2 * INDIVIDUALS; slot++) {
        source[slot] = slot;
    }
    spoor_random random = spoor_random_stream(6, 0);
    spoor_random_shuffle(&random, source, SPOOR_COUNT(source), sizeof(*source));
    rearrange(&data->contigs[data->count - 1], source);
}

static void finds_an_inversion(void **state)
{
    (void) state;
    genome data = simulate(plain(2), 3, 6);
    add_inversion(&data);
    const spoor_sample_diagnosis found = diagnose_and_release(&data);
    assert_int_equal(found.num_inversions, 1);
    assert_string_equal(found.inversions->contig, "c3");
    assert_true(found.inversions->start < 50000 && found.inversions->end > 1450000);
    assert_close(found.inversions->frequency, 1.0 / 3, 0, 1e-9);
    assert_false(found.structured);
}

static void takes_no_sweep_or_cold_stretch_for_an_inversion(void **state)
{
    (void) state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        spoor_scenario scenario =
            test_scenario(test_constant_history(10000), 2 * INDIVIDUALS, 2000000);
        genome data = simulate(scenario, 2, seed);
        scenario.recombination_rate /= 20;
        add_contigs(&data, scenario, 1, seed);
        scenario.recombination_rate *= 20;
        scenario.selection.kind = SPOOR_SIM_SWEEP;
        scenario.selection.s = seed % 2 ? 0.02 : 0.2;
        scenario.selection.final_frequency = 0.3 + 0.08 * (double) seed;
        add_contigs(&data, scenario, 2, seed);
        assert_int_equal(diagnose_and_release(&data).num_inversions, 0);
    }
}

static void no_order_or_phase_matters(void **state)
{
    (void) state;
    genome data = families();
    spoor_contig_free(&data.contigs[--data.count]);
    add_inversion(&data);
    const spoor_sample_diagnosis before = diagnose(data.contigs, data.count);
    uint32_t reversed[2 * INDIVIDUALS];
    for (uint32_t slot = 0; slot < 2 * INDIVIDUALS; slot++) {
        reversed[slot] = 2 * INDIVIDUALS - 1 - slot;
    }
    for (size_t index = 0; index < data.count; index++) {
        rearrange(&data.contigs[index], reversed);
    }
    spoor_random random = spoor_random_stream(8, 0);
    spoor_random_shuffle(&random, data.contigs, data.count, sizeof(*data.contigs));
    const spoor_sample_diagnosis after = diagnose_and_release(&data);
    assert_true(before.num_related > 0 && before.num_inversions == 1);
    assert_int_equal(after.num_snps, before.num_snps);
    assert_int_equal(after.num_inversions, 1);
    assert_int_equal(after.inversions->num_tags, before.inversions->num_tags);
    for (uint32_t index = 0; index < INDIVIDUALS; index++) {
        const spoor_individual *a = &before.individuals[index];
        const spoor_individual *b = &after.individuals[INDIVIDUALS - 1 - index];
        assert_int_equal(a->relation, b->relation);
        assert_int_equal(a->relative, INDIVIDUALS - 1 - b->relative);
        assert_close(a->relatedness, b->relatedness, 0, 0);
        assert_close(a->inbreeding, b->inbreeding, 0, 0);
    }
}

/* Eight demes of four individuals in a line, in order. */
static spoor_scenario line_of_demes(void)
{
    const char *demes = "{name: d0}";
    const char *links = "";
    spoor_sample_set *sets = SPOOR_NEW(test_arena(), spoor_sample_set, 8);
    for (uint32_t deme = 0; deme < 8; deme++) {
        sets[deme] = (spoor_sample_set){.deme = deme, .num_haplotypes = 8};
        if (deme > 0) {
            demes = test_format("%s, {name: d%u}", demes, deme);
            links = test_format("%s%s{demes: [d%u, d%u], rate: 0.005}", links, deme > 1 ? ", " : "",
                                deme - 1, deme);
        }
    }
    const spoor_demography *history = test_history(test_format(
        "defaults: {epoch: {start_size: 1000}}\ndemes: [%s]\nmigrations: [%s]", demes, links));
    spoor_scenario scenario = spoor_scenario_default(history, sets, 8, LENGTH);
    scenario.pooled = true;
    scenario.ploidy = 2;
    return scenario;
}

static void cuts_a_cline_into_stretches_in_any_order(void **state)
{
    (void) state;
    genome data = simulate(line_of_demes(), CONTIGS, 9);
    const spoor_sample_diagnosis found = diagnose(data.contigs, data.count);
    assert_in_range(found.num_groups, 2, 4);
    assert_in_range(found.num_major_components, 1, found.num_components);
    for (uint32_t group = 0; group < found.num_groups; group++) {
        uint32_t count = 0, first = 32, last = 0;
        for (uint32_t index = 0; index < 32; index++) {
            if (found.individuals[index].group == group) {
                first = count++ == 0 ? index : first;
                last = index;
            }
        }
        assert_true(count >= 8 && last - first < count + 6);
    }
    uint32_t reversed[64];
    for (uint32_t slot = 0; slot < 64; slot++) {
        reversed[slot] = 63 - slot;
    }
    for (size_t index = 0; index < data.count; index++) {
        rearrange(&data.contigs[index], reversed);
    }
    const spoor_sample_diagnosis after = diagnose_and_release(&data);
    for (uint32_t index = 0; index < 32; index++) {
        assert_int_equal(after.individuals[31 - index].group, found.individuals[index].group);
    }
}

/* With little recombination its genotypes show in every quarter. */
static void takes_no_locus_for_groups(void **state)
{
    (void) state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        spoor_scenario scenario = test_scenario(test_constant_history(10000), 200, 1000000);
        scenario.recombination_rate = 5e-10;
        const spoor_sample_diagnosis found = diagnose_simulated(scenario, 1, seed);
        assert_true(found.num_snps > 0);
        assert_int_equal(found.num_groups, 1);
    }
}

static void says_nothing_of_too_few_data(void **state)
{
    (void) state;
    const spoor_demography *history = test_constant_history(10000);
    const spoor_sample_diagnosis found[] = {
        diagnose(NULL, 0), diagnose_simulated(test_scenario(history, 4, LENGTH), 1, 1),
        diagnose_simulated(test_scenario(history, 40, 10), 1, 1),
        diagnose_simulated(test_scenario(history, 40, 20000), 2, 1)};
    for (size_t index = 0; index < SPOOR_COUNT(found); index++) {
        assert_int_equal(found[index].num_snps + found[index].num_related, 0);
        assert_int_equal(found[index].detectable, SPOOR_UNRELATED);
        assert_true(isnan(found[index].inbreeding));
    }
}

/* 0 if all its alleles are ancestral, 2 if derived, 1 if mixed, and -1 if any is missing. */
static int slow_dosage(const spoor_panel *panel, size_t site, uint32_t individual)
{
    uint32_t derived = 0;
    const uint32_t first = panel->first_haplotype[individual];
    const uint32_t ploidy = panel->first_haplotype[individual + 1] - first;
    for (uint32_t slot = first; slot < first + ploidy; slot++) {
        if (spoor_bit(spoor_missing_row(panel, site), slot)) {
            return -1;
        }
        derived += spoor_bit(spoor_derived_row(panel, site), slot);
    }
    return (derived > 0) + (derived == ploidy);
}

static genome wide_genome(uint32_t ploidy)
{
    spoor_scenario scenario = test_scenario(test_constant_history(10000), 75 * ploidy, 300000);
    scenario.ploidy = ploidy;
    genome data = simulate(scenario, 1, ploidy);
    lose_calls(&data, 0, 75 * ploidy, 0.05);
    return data;
}

static void bit_counts_match_a_plain_loop(void **state)
{
    (void) state;
    for (uint32_t ploidy = 1; ploidy <= 3; ploidy++) {
        genome data = wide_genome(ploidy);
        const spoor_contig *contig = data.contigs;
        spoor_thinned thinned = {0};
        spoor_dosage_matrix matrix;
        assert_ok(spoor_thinned_add(&thinned, contig, contig->panels, &error));
        assert_ok(spoor_thinned_matrix(&thinned, &(spoor_names){0}, test_arena(), &matrix, &error));
        assert_true(matrix.num_snps > 128);
        for (uint32_t a = 1; a < matrix.num_individuals; a++) {
            spoor_genotype_pair_counts slow = {0};
            for (size_t snp = 0, site = 0; snp < matrix.num_snps; snp++) {
                while (contig->position[site] < matrix.snps[snp].position) {
                    site++;
                }
                const int x = slow_dosage(contig->panels, site, matrix.panel_index[a]);
                const int y = slow_dosage(contig->panels, site, matrix.panel_index[a - 1]);
                if (x >= 0 && y >= 0) {
                    const spoor_genotype_pair_counts one = {
                        1, {x == 1, y == 1}, x == 1 && y == 1, x != y && x + y == 2};
                    slow = spoor_add_comparison(slow, one, 1);
                }
            }
            const spoor_genotype_pair_counts fast =
                spoor_compare_individuals(&matrix, a, a - 1, 0, matrix.num_words);
            assert_memory_equal(&fast, &slow, sizeof(fast));
        }
        spoor_arena_free(&thinned.arena);
        release(&data);
    }
}

static void keeps_chosen_individuals_of_wide_rows(void **state)
{
    (void) state;
    genome whole = wide_genome(2);
    bool keep[75];
    for (size_t index = 0; index < SPOOR_COUNT(keep); index++) {
        keep[index] = index % 4 != 1;
    }
    spoor_panel part;
    assert_ok(spoor_keep_individuals(whole.contigs, whole.contigs->panels, keep, false,
                                     &(spoor_scratch){0}, test_arena(), &part, &error));
    assert_int_equal(part.num_haplotypes, 112);
    for (size_t site = 0; site < whole.contigs->num_sites; site++) {
        for (uint32_t index = 0, kept = 0; index < SPOOR_COUNT(keep); index++) {
            if (keep[index]) {
                assert_int_equal(slow_dosage(&part, site, kept++),
                                 slow_dosage(whole.contigs->panels, site, index));
            }
        }
    }
    release(&whole);
}

static void keeps_one_haplotype_of_each(void **state)
{
    (void) state;
    const bool keep[] = {true, false, true, true};
    test_write_vcf("phased.vcf", "", "a b c d", "1 10 . A T . . . GT 1|0 1|1 0|1 1\n");
    test_write_vcf("unphased.vcf", "", "a b c d", "1 10 . A T . . . GT 0/1 1/1 1/1 0\n");
    const char *cases[][2] = {{"@phased.vcf", "10~101"}, {"@unphased.vcf", "10~.10"}};
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        spoor_contig contig = *test_input("%s", cases[index][0])->contigs;
        spoor_panel part;
        assert_ok(spoor_keep_individuals(&contig, contig.panels, keep, true, &(spoor_scratch){0},
                                         test_arena(), &part, &error));
        contig.panels = &part;
        assert_string_equal(test_sites(&contig, 0), cases[index][1]);
        assert_int_equal(part.counts->called, 3 - index);
        assert_int_equal(part.ploidy, 1);
    }
}

static spoor_sample_diagnosis diagnose_shared(const char *name)
{
    const test_reading *input = test_input("%s", test_shared(name));
    return diagnose(input->contigs, input->num_contigs);
}

static void real_samples(void **state)
{
    (void) state;
    const spoor_sample_diagnosis sheep = diagnose_shared("real/sheep-array/sheep.bcf");
    assert_int_equal(sheep.num_groups, 2);
    assert_true(sheep.num_related > 0 && !sheep.homozygous);
    const spoor_sample_diagnosis malaria =
        diagnose_shared("real/plasmodium-genome/south-america.vcf.gz");
    assert_true(malaria.num_related > 0 && malaria.homozygous);
    const spoor_sample_diagnosis lactase = diagnose_shared("real/lct/ceu.2mb.vcf.gz");
    assert_int_equal(lactase.num_related + lactase.num_inversions, 0);
    assert_int_equal(lactase.num_groups, 1);
    assert_int_equal(diagnose_shared("real/heliconius-optix/chr18.vcf.gz").num_groups, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_out_the_fewest_relatives),
        cmocka_unit_test(finds_relatives_of_haploids_however_written),
        cmocka_unit_test(finds_nothing_in_small_or_bottlenecked_genomes),
        cmocka_unit_test(measures_inbreeding),
        cmocka_unit_test(finds_groups_and_outliers),
        cmocka_unit_test(finds_an_inversion),
        cmocka_unit_test(takes_no_sweep_or_cold_stretch_for_an_inversion),
        cmocka_unit_test(no_order_or_phase_matters),
        cmocka_unit_test(cuts_a_cline_into_stretches_in_any_order),
        cmocka_unit_test(takes_no_locus_for_groups),
        cmocka_unit_test(says_nothing_of_too_few_data),
        cmocka_unit_test(bit_counts_match_a_plain_loop),
        cmocka_unit_test(keeps_chosen_individuals_of_wide_rows),
        cmocka_unit_test(keeps_one_haplotype_of_each),
        cmocka_unit_test(real_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
