#include "base/random.h"
#include "model/map.h"
#include "model/mask.h"
#include "model/naming.h"
#include "support/test.h"

static void test_a_mask_counts_as_a_bitmap_does(void **state)
{
    (void) state;
    enum {
        LENGTH = 500
    };
    spoor_random random = spoor_random_stream(5, 0);
    spoor_mask mask = {0};
    bool covered[LENGTH + 20] = {false};
    for (int64_t start = 3; start < LENGTH; start += (int64_t) spoor_random_below(&random, 15)) {
        const int64_t end = start + (int64_t) spoor_random_below(&random, 8);
        assert_true(spoor_mask_add(&mask, start, end));
        for (int64_t base = start; base <= end; base++) {
            covered[base] = true;
        }
    }
    for (int64_t start = 1; start < LENGTH + 20; start++) {
        assert_int_equal(spoor_mask_contains(&mask, start), covered[start]);
        int64_t bases = 0;
        for (int64_t end = start; end < LENGTH + 20; end++) {
            bases += covered[end];
            assert_int_equal(spoor_mask_bases(&mask, start, end), bases);
        }
    }
    spoor_mask_free(&mask);
}

static void test_a_map_interpolates_extends_and_inverts(void **state)
{
    (void) state;
    spoor_map map = {.rate = 1e-8};
    assert_close(spoor_map_morgans(&map, 3e9), 30, 1e-12, 0);
    assert_true(spoor_map_add(&map, 1000, 0.1) && spoor_map_add(&map, 2000, 0.3) &&
                spoor_map_add(&map, 3000, 0.3));
    const int64_t positions[] = {900, 1000, 1500, 2500, 3100};
    const double expected[] = {0.1 - 1e-6, 0.1, 0.2, 0.3, 0.3 + 1e-6};
    double morgans[SPOOR_COUNT(positions)];
    spoor_map_interpolate(&map, positions, SPOOR_COUNT(positions), morgans);
    for (size_t site = 0; site < SPOOR_COUNT(positions); site++) {
        assert_close(morgans[site], expected[site], 1e-12, 0);
        assert_close(spoor_map_morgans(&map, (double) positions[site]), expected[site], 1e-12, 0);
    }
    assert_close(spoor_map_position(&map, 0.2), 1500, 1e-12, 0);
    assert_close(spoor_map_position(&map, 0.3), 2000, 1e-12, 0);
    spoor_map_free(&map);
}

static bool may_lie_on(const char *text, const char *contig)
{
    spoor_typed_site site;
    assert_true(spoor_parse_site(text, &site));
    return spoor_site_may_lie_on(site, contig);
}

static void test_a_typed_site_may_have_chr_or_lack_it(void **state)
{
    (void) state;
    assert_true(may_lie_on("chr2:5", "2") && may_lie_on("2:5", "Chr2") && may_lie_on("5", "2"));
    assert_true(may_lie_on("chr:5", "chr") && may_lie_on("a:b:5", "a:b"));
    assert_false(may_lie_on("chr2:5", "22") || may_lie_on("22:5", "chr2"));
    assert_false(may_lie_on("chr:5", "2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_mask_counts_as_a_bitmap_does),
        cmocka_unit_test(test_a_map_interpolates_extends_and_inverts),
        cmocka_unit_test(test_a_typed_site_may_have_chr_or_lack_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
