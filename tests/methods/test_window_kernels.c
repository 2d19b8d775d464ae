/* The statistics that work on bits, against plain versions that take one call at a time. */

#include "base/numeric.h"
#include "methods/linkage/zns.h"
#include "methods/windows/summarise.h"
#include "support/linked.h"

static const test_linked_shape shapes[] = {
    {3, 2, 30},
    {32, 2, 150},
    {65, 1, 90},
    {45, 2, 140, 0.1},
    {20, 2, 60, 0.5},
    {70, 2, 80, 0, true},
    {33, 2, 80, 0.08, true},
    {21, 4, 70, 0.03, true},
    {40, 0, 70, 0.05, true},
    {600, 2, 24},
    {520, 2, 20, 0.02, true},
};

typedef void window_check(const spoor_panel *panel, const spoor_window *window,
                          const double *values);

/* One summariser serves every shape and width, as a caller's may. */
static void check_windows(unsigned families, window_check *check)
{
    spoor_summariser summariser = {0};
    spoor_error error;
    for (size_t shape = 0; shape < SPOOR_COUNT(shapes); shape++) {
        spoor_contig contig = test_linked_contig(shapes[shape], shape);
        for (size_t width = 1; width < 2 * contig.num_sites; width = 2 * width + 1) {
            const size_t first = width % 5;
            const size_t end = SPOOR_MIN(first + width, contig.num_sites);
            const spoor_window window = {contig.position[first], contig.position[end - 1], first,
                                         end};
            double values[SPOOR_NUM_STATISTICS];
            assert_ok(
                spoor_summarise_window(&summariser, &contig, &window, families, values, &error));
            check(contig.panels, &window, values);
        }
        spoor_contig_free(&contig);
    }
    spoor_summariser_free(&summariser);
}

/* Each unit's dosages at the sites that vary or have gaps, one string after another. */
static int *read_strings(const spoor_panel *panel, bool individuals, const spoor_window *window,
                         size_t *length_out, uint64_t *order_out)
{
    size_t *sites = SPOOR_NEW(test_arena(), size_t, window->end_site);
    size_t length = 0;
    for (size_t site = window->first_site; site < window->end_site; site++) {
        if (spoor_segregates(panel->counts[site]) ||
            panel->counts[site].called < panel->num_haplotypes) {
            sites[length++] = site;
        }
    }
    const uint32_t count = test_num_units(panel, individuals);
    int *strings = SPOOR_NEW(test_arena(), int, count *length);
    for (size_t cell = 0; cell < count * length; cell++) {
        strings[cell] = test_dosage(panel, individuals, sites[cell % length], cell / length);
    }
    const spoor_units units =
        individuals ? spoor_individual_units(panel) : spoor_haplotype_units(panel);
    spoor_units_order(
        &units, sites, length,
        SPOOR_NEW(test_arena(), uint64_t, SPOOR_SIGNED_AT_ONCE * spoor_units_site_words(&units)),
        order_out);
    *length_out = length;
    return strings;
}

static bool absorb(int *class, const int *string, size_t length)
{
    for (size_t site = 0; site < length; site++) {
        if (class[site] >= 0 && string[site] >= 0 && class[site] != string[site]) {
            return false;
        }
    }
    for (size_t site = 0; site < length; site++) {
        class[site] = SPOOR_MAX(class[site], string[site]);
    }
    return true;
}

/* Returns the number of classes, or NaN. `values` starts at H1 or G1. */
static double check_classes(const spoor_panel *panel, bool individuals, const spoor_window *window,
                            const double *values)
{
    size_t length = 0;
    const uint32_t count = test_num_units(panel, individuals);
    uint64_t *order = SPOOR_NEW(test_arena(), uint64_t, count);
    int *strings = read_strings(panel, individuals, window, &length, order);
    size_t *founders = SPOOR_NEW(test_arena(), size_t, count);
    double *sizes = SPOOR_NEW(test_arena(), double, count + 3);
    size_t *gaps = SPOOR_NEW(test_arena(), size_t, count);
    for (size_t cell = 0; cell < count * length; cell++) {
        gaps[cell / length] += strings[cell] < 0;
    }
    size_t num_classes = 0;
    double taken = 0;
    for (size_t turn = 0; turn < (length / 2 + 1) * count; turn++) {
        const size_t unit = order[turn % count];
        if (gaps[unit] == turn / count) {
            size_t class = 0;
            while (class < num_classes &&
                   !absorb(strings + founders[class] * length, strings + unit * length, length)) {
                class ++;
            }
            if (class == num_classes) {
                founders[num_classes++] = unit;
            }
            sizes[class]++;
            taken++;
        }
    }
    spoor_sort_reals(sizes, count + 3);
    taken = taken < 2 ? NAN : taken;
    double rest = 0;
    for (size_t class = 0; class < count; class ++) {
        rest += pow(sizes[class] / taken, 2);
    }
    const double p[3] = {sizes[count + 2] / taken, sizes[count + 1] / taken, sizes[count] / taken};
    const double h1 = p[0] * p[0] + p[1] * p[1] + p[2] * p[2] + rest;
    assert_close(values[0], h1, 1e-12, 0);
    assert_close(values[1], pow(p[0] + p[1], 2) + p[2] * p[2] + rest, 1e-12, 0);
    assert_close(values[2], pow(p[0] + p[1] + p[2], 2) + rest, 1e-12, 0);
    assert_close(values[3], (h1 - p[0] * p[0]) / h1, 1e-12, 1e-15);
    return isnan(taken) ? NAN : (double) num_classes;
}

static void check_homozygosity(const spoor_panel *panel, const spoor_window *window,
                               const double *values)
{
    check_classes(panel, true, window, &values[SPOOR_STAT_G1]);
    const double k =
        panel->phased ? check_classes(panel, false, window, &values[SPOOR_STAT_H1]) : NAN;
    assert_close(values[SPOOR_STAT_K], k, 0, 0);
}

static void check_zns(const spoor_panel *panel, const spoor_window *window, const double *values)
{
    double sum = 0;
    double pairs = 0;
    for (size_t second = window->first_site; second < window->end_site; second++) {
        for (size_t first = window->first_site; first < second; first++) {
            double units = 0;
            double covariance = 0;
            const double r2 = test_r2(panel, first, second, &units, &covariance);
            sum += isnan(r2) ? 0 : r2;
            pairs += !isnan(r2);
        }
    }
    assert_close(values[SPOOR_STAT_ZNS], sum / pairs, 1e-12, 0);
}

static bool are_congruent(const spoor_panel *panel, size_t first, size_t second)
{
    double units = 0;
    double covariance = 0;
    return test_r2(panel, first, second, &units, &covariance) == 1;
}

static void check_wall(const spoor_panel *panel, const spoor_window *window, const double *values)
{
    size_t *splits = SPOOR_NEW(test_arena(), size_t, window->end_site);
    size_t num_splits = 0;
    double sites = 0;
    double congruent = 0;
    bool defined = panel->phased;
    for (size_t site = window->first_site, last = 0; site < window->end_site; site++) {
        if (!spoor_segregates(panel->counts[site])) {
            continue;
        }
        defined &= panel->counts[site].called == panel->num_haplotypes;
        if (sites++ > 0 && are_congruent(panel, last, site)) {
            congruent++;
            size_t split = 0;
            for (splits[num_splits] = site; !are_congruent(panel, splits[split], site);) {
                split++;
            }
            num_splits += split == num_splits;
        }
        last = site;
    }
    sites = defined && sites >= 2 ? sites : NAN;
    assert_close(values[SPOOR_STAT_WALL_B], congruent / (sites - 1), 1e-14, 0);
    assert_close(values[SPOOR_STAT_WALL_Q], (congruent + (double) num_splits) / sites, 1e-14, 0);
}

static void test_classes_match_a_plain_grouping(void **state)
{
    (void) state;
    check_windows(SPOOR_FAMILY_HAPLOTYPES | SPOOR_FAMILY_GENOTYPES, check_homozygosity);
}

static void test_zns_is_the_plain_mean_of_r2(void **state)
{
    (void) state;
    check_windows(SPOOR_FAMILY_ZNS, check_zns);
}

static void test_zns_is_the_same_when_windows_slide(void **state)
{
    (void) state;
    spoor_error error;
    for (size_t shape = 0; shape < SPOOR_COUNT(shapes); shape++) {
        spoor_contig contig = test_linked_contig(shapes[shape], shape);
        for (size_t width = 2; width < 60; width *= 5) {
            /* Some have one site, and some sites are in none. */
            spoor_window windows[150];
            size_t count = 0;
            for (size_t first = 0; first < contig.num_sites;
                 first += 1 + count * count % (width + 3)) {
                windows[count++] =
                    (spoor_window){.first_site = first,
                                   .end_site = SPOOR_MIN(first / 2 * 2 + width, contig.num_sites)};
            }
            double zns[SPOOR_COUNT(windows)];
            assert_ok(spoor_zns_slide(contig.panels, windows, count, zns, &error));
            for (size_t index = 0; index < count; index++) {
                check_zns(contig.panels, &windows[index],
                          (double[SPOOR_NUM_STATISTICS]){[SPOOR_STAT_ZNS] = zns[index]});
            }
        }
        spoor_contig_free(&contig);
    }
}

static void test_wall_counts_perfectly_correlated_neighbours(void **state)
{
    (void) state;
    check_windows(SPOOR_FAMILY_WALL, check_wall);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_classes_match_a_plain_grouping),
        cmocka_unit_test(test_zns_is_the_plain_mean_of_r2),
        cmocka_unit_test(test_zns_is_the_same_when_windows_slide),
        cmocka_unit_test(test_wall_counts_perfectly_correlated_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
