/* A contig that is assembled on disk is the one that the heap would have held. */
#include "base/random.h"
#include "support/command.h"
#include "support/reading.h"

enum {
    SAMPLES = 70
};

static void add_record(int position, bool is_haploid, double missing, spoor_random *random,
                       spoor_text *records)
{
    spoor_text_printf(records, "1 %d rs%d A T . . . GT", position, position);
    for (int sample = 0; sample < SAMPLES; sample++) {
        const int calls = (int) spoor_random_below(random, 4);
        if (spoor_random_uniform(random) < missing) {
            spoor_text_add(records, " .");
        } else if (is_haploid || sample % 9 == 0) {
            spoor_text_printf(records, " %d", calls % 2);
        } else {
            spoor_text_printf(records, " %d|%d", calls % 2, calls / 2);
        }
    }
    spoor_text_add(records, "\n");
}

/* Everything that moves rows: a ploidy that rises, individuals that stay haploid, missing calls
 * that begin late, and records out of order or repeated. */
static void write_input(void)
{
    spoor_random random = spoor_random_stream(11, 0);
    spoor_text records = {0}, samples = {0};
    for (int site = 1; site <= 2000; site++) {
        const int position = 100 * site - (site % 97 == 0 ? 150 : site % 301 == 0 ? 100 : 0);
        add_record(position, site<300, site> 1200 ? 0.05 : 0, &random, &records);
    }
    for (int sample = 0; sample < SAMPLES; sample++) {
        spoor_text_printf(&samples, "%ss%d", sample > 0 ? " " : "", sample);
    }
    test_write_vcf("a.vcf", "", samples.data, records.data);
    assert_int_equal(test_shell("seq 0 69 | awk '{print \"s\" $1, \"p\" $1 %% 3}' >pops.tsv;"
                                "printf '1\\t50000\\t60000\\n' >out.bed")
                         .status,
                     0);
    spoor_text_free(&records);
    spoor_text_free(&samples);
}

static void disk_and_heap_give_the_same_contig(void **state)
{
    (void) state;
    write_input();
    static const char *const inputs[] = {"@a.vcf", "@a.vcf --pops @pops.tsv --exclude @out.bed"};
    static const size_t heap_bytes[] = {0, 30000, 90000};
    for (size_t turn = 0; turn < SPOOR_COUNT(inputs) * SPOOR_COUNT(heap_bytes); turn++) {
        const spoor_contig *heap = test_input("%s", inputs[turn % 2])->contigs;
        const spoor_contig *disk =
            test_input_within(heap_bytes[turn / 2], inputs[turn % 2])->contigs;
        assert_null(heap->scratch.file);
        assert_non_null(disk->scratch.file);
        assert_int_equal(disk->num_sites, heap->num_sites);
        for (size_t panel = 0; panel < heap->num_panels; panel++) {
            assert_string_equal(test_sites(disk, panel), test_sites(heap, panel));
            assert_memory_equal(disk->panels[panel].genotypes, heap->panels[panel].genotypes,
                                heap->num_sites * sizeof(spoor_genotype_count));
        }
        assert_memory_equal(disk->genetic, heap->genetic, heap->num_sites * sizeof(double));
        for (size_t site = 0; site < heap->num_sites; site++) {
            assert_string_equal(spoor_site_id(disk, site), spoor_site_id(heap, site));
        }
    }
}

#define WIDE "wide.bcf -t 1 -q "

/* Its 3 MB of genotypes are over an eighth of the limit. */
static void commands_work_within_a_limit_or_name_the_disk(void **state)
{
    (void) state;
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    assert_int_equal(
        test_shell("spoor sim -n 2000 --ne 1e4 --length 2Mb --seed 5 -o wide.bcf &&"
                   "spoor nsl " WIDE ">heap.tsv && spoor scan " WIDE "--ranks-only -o heap &&"
                   "ulimit -d 24000 && spoor nsl " WIDE "| cmp - heap.tsv &&"
                   "spoor scan " WIDE "--ranks-only -o disk && cmp heap/windows.tsv "
                   "disk/windows.tsv && cmp heap/details/samples.tsv disk/details/samples.tsv")
            .status,
        0);
    assert_refused(test_shell("ulimit -d 24000; ulimit -f 4000; spoor nsl " WIDE), 1,
                   "cannot keep working data in");
    assert_refused(test_shell("ulimit -d 24000; TMPDIR=nowhere spoor nsl " WIDE), 1, "set TMPDIR");
    assert_refused(
        test_shell("mkdir out; ulimit -d 24000; ulimit -f 4000; spoor nsl " WIDE "-o out/nsl.tsv"),
        1, "cannot keep working data in out");
    assert_string_equal(test_shell("ls -A out").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(disk_and_heap_give_the_same_contig),
        cmocka_unit_test(commands_work_within_a_limit_or_name_the_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
