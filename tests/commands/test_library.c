/* Every command through the public header, against the command line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "support/command.h"

#define SIM "samples=4 ne=1e4 length=20kb replicates=3"

static spoor_error error;

/* Words are inputs, or options as NAME=VALUE or, for a flag, NAME=. */
static spoor_job *job_of(const char *command, const char *words)
{
    spoor_job *job = NULL;
    assert_ok(spoor_job_create(command, &job, &error));
    char *rest = spoor_arena_copy_text(test_arena(), words);
    for (char *word = NULL; (word = strsep(&rest, " ")) != NULL && *word != '\0';) {
        const char *name = strsep(&word, "=");
        assert_ok(word == NULL ? spoor_job_add_input(job, name, &error)
                               : spoor_job_set(job, name, *word != '\0' ? word : NULL, &error));
    }
    return job;
}

static void assert_runs(const char *command)
{
    const test_outcome outcome = test_shell("%s", command);
    if (outcome.status != 0) {
        fail_msg("%s: %s%s", command, outcome.out, outcome.err);
    }
}

static void assert_is_output_of(const spoor_table *table, const char *command)
{
    assert_non_null(table);
    assert_ok(spoor_table_write(table, "library.tsv", &error));
    assert_runs(test_format("%s | diff - library.tsv", command));
}

/* Frees the job first, since the table must outlive it. */
static void assert_gives(spoor_job *job, const char *command)
{
    spoor_table *table = NULL;
    assert_ok(spoor_job_run(job, &table, &error));
    spoor_job_free(job);
    assert_is_output_of(table, command);
    spoor_table_free(table);
}

static int set_up(void **state)
{
    (void) state;
    assert_runs("ln -s $DATA data; mkdir tmp; printf '1 100 9000\\n' >a.bed;"
                "spoor sim -n 6 --ne 1e4 --length 20kb --mutation-rate 3e-8 --seed 3 -o a.trees;"
                "sed 's/pop0_/new_/g' data/tiny.vcf | cut -f 1-11 >new.vcf");
    return chdir(test_scratch("")) | setenv("TMPDIR", test_scratch("tmp"), 1);
}

static void every_command_is_a_job_that_lists_its_options(void **state)
{
    (void) state;
    size_t count = 0;
    for (const char *name = NULL; (name = spoor_command_name(count)) != NULL; count++) {
        spoor_job *job = job_of(name, "");
        const char *help = test_shell("spoor %s --help", name).out;
        spoor_option_info option;
        size_t listed = 0;
        for (; spoor_job_option(job, listed, &option); listed++) {
            assert_true(strstr(help, test_format("--%s", option.name)) || strstr(help, "NSAM"));
            assert_true((option.choices != NULL) == (strcmp(option.type, "choice") == 0));
            if (option.fallback != NULL) {
                assert_ok(spoor_job_set(job, option.name, option.fallback, &error));
            }
        }
        const char *printed = test_shell("spoor %s --help | grep -cE '^  (-., )?--'", name).out;
        assert_true(listed + 1 == strtoul(printed, NULL, 10) || strstr(help, "NSAM"));
        assert_int_not_equal(spoor_job_run(job, NULL, &error), SPOOR_OK); /* It has no input. */
        spoor_job_free(job);
    }
    assert_true(count >= 37);
}

static void commands_give_the_tables_that_they_print(void **state)
{
    (void) state;
    assert_gives(job_of("dnds", "data/fuzz/codons.good-phylip"),
                 "spoor dnds data/fuzz/codons.good-phylip");
    assert_gives(job_of("bmap", "a.bed dfe=fixed:-0.01"), "spoor bmap a.bed --dfe fixed:-0.01");
    assert_gives(job_of("bmap", "a.bed dfe=fixed:-0.01 output=b.tsv.gz"), "gzip -dc b.tsv.gz");
    assert_gives(job_of("arg thread", "a.trees new.vcf draws=2 grid=2"),
                 "spoor arg thread a.trees new.vcf --draws 2 --grid 2");
    assert_gives(job_of("clues", "a.trees site=301 ne=1e4 cutoff=50"),
                 "spoor clues a.trees --site 301 --ne 1e4 --cutoff 50");
    assert_gives(job_of("mu", "data/small.vcf.gz calibrate="),
                 "spoor mu data/small.vcf.gz --calibrate");
    assert_gives(job_of("sim", SIM " output=a.ms"),
                 "spoor sim -n 4 --ne 1e4 --length 20kb --replicates 3 -o b.ms");
    assert_runs("test -z \"$(ls -A tmp)\" && test $(grep -c // a.ms) = 3");
}

static void nothing_is_printed_unless_that_is_asked(void **state)
{
    (void) state;
    spoor_job *job = job_of("sim", SIM);
    assert_int_equal(spoor_job_run(job, NULL, &error), SPOOR_ERR_USAGE);
    assert_contains(error.message, "name it as the output");
    assert_ok(spoor_job_write(job, "written.vcf", &error));
    assert_int_equal(spoor_table_num_rows(spoor_job_table(job, "table")), 3);
    spoor_job_free(job);

    job = job_of("ms", "4 2 -t 5 -seeds 1 2 3");
    assert_ok(spoor_job_write(job, "written.ms", &error));
    spoor_job_free(job);
    assert_runs("spoor ms 4 2 -t 5 -seeds 1 2 3 | cmp - written.ms");
}

static void a_further_table_is_kept_on_request(void **state)
{
    (void) state;
    spoor_job *job = job_of("mk", "data/fuzz/codons.good-fasta outgroup=b");
    assert_int_equal(spoor_job_keep(job, "bins", &error), SPOOR_ERR_USAGE);
    assert_int_equal(spoor_job_keep(job, "plot", &error), SPOOR_ERR_USAGE);
    assert_ok(spoor_job_keep(job, "summary", &error));
    assert_ok(spoor_job_keep(job, "summary", &error));
    for (int run = 0; run < 2; run++) {
        assert_ok(spoor_job_run(job, NULL, &error));
        assert_string_equal(spoor_job_table_name(job, 0), "table");
        assert_null(spoor_job_table_name(job, 2));
        const spoor_table *kept = spoor_job_table(job, "summary");
        const spoor_table *written = test_table(
            "spoor mk data/fuzz/codons.good-fasta --outgroup b -o /dev/null --summary -");
        assert_int_equal(kept->num_columns, written->num_columns);
        for (size_t column = 0; column < kept->num_columns; column++) {
            const double ours = spoor_table_number(kept, 0, column);
            const double theirs = spoor_table_number(written, 0, column);
            assert_true(ours == theirs || (isnan(ours) && isnan(theirs)));
        }
    }
    spoor_job_free(job);
}

static void a_kept_table_has_names_as_text_and_positions_as_integers(void **state)
{
    (void) state;
    assert_runs("sed 's/new_/00/g' new.vcf >numbered.vcf;"
                "printf '1\\t19999\\t.\\tA\\tC\\t.\\t.\\tAA=A\\tGT\\t1|0\\t0|0\\n' >>numbered.vcf");
    spoor_job *job = job_of("arg thread", "a.trees numbered.vcf");
    assert_ok(spoor_job_keep(job, "table", &error));
    assert_ok(spoor_job_keep(job, "variant-ages", &error));
    assert_ok(spoor_job_run(job, NULL, &error));
    const spoor_table *kept = spoor_job_table(job, "variant-ages");
    assert_true(spoor_table_num_rows(kept) > 0);
    assert_string_equal(spoor_table_text(kept, 0, spoor_table_find(kept, "sample")), "001");
    assert_int_equal(spoor_table_column_type(kept, spoor_table_find(kept, "pos")), SPOOR_INTEGER);
    spoor_job_free(job);
}

static void a_scan_names_its_tables_and_can_be_repeated(void **state)
{
    (void) state;
    spoor_job *job = job_of("scan", "data/small.vcf.gz pops=data/summary/populations.tsv seed=4");
    assert_ok(spoor_job_run(job, NULL, &error));
    assert_null(spoor_job_table(job, "haplotypes"));
    assert_is_output_of(spoor_job_table(job, "windows"),
                        "spoor scan data/small.vcf.gz --pops data/summary/populations.tsv -o "
                        "typed; cat typed/windows.tsv");
    assert_ok(spoor_job_set(job, "output", "called", &error));
    assert_ok(spoor_job_run(job, NULL, &error));
    size_t count = 0;
    for (const char *name = NULL; (name = spoor_job_table_name(job, count)) != NULL; count++) {
        if (spoor_table_num_rows(spoor_job_table(job, name)) > 0) {
            assert_is_output_of(spoor_job_table(job, name),
                                test_format("cat $(find called -name %s.tsv)", name));
        }
    }
    assert_true(count > 10);
    spoor_job_free(job);
    assert_runs("spoor scan --repeat called/run.json -o again && diff -r called again");
}

static void shards_are_merged(void **state)
{
    (void) state;
    for (int shard = 1; shard <= 2; shard++) {
        spoor_job *job =
            job_of("arg infer", test_format("data/tiny.vcf draws=2 shard=%d/2", shard));
        assert_ok(spoor_job_write(job, "parts.trees", &error));
        spoor_job_free(job);
    }
    spoor_job *job = job_of("merge", "parts.trees.shards");
    assert_ok(spoor_job_run(job, NULL, &error));
    spoor_job_free(job);
    assert_runs(
        "spoor arg infer data/tiny.vcf --draws 2 -o whole.trees; cmp whole.2.trees parts.2.trees");
}

static void columns_come_whole_and_typed(void **state)
{
    (void) state;
    spoor_job *job = job_of("stats", "data/tiny.vcf stat=pi window=5kb");
    assert_ok(spoor_job_run(job, NULL, &error));
    const spoor_table *table = spoor_job_table(job, "table");
    const size_t start = spoor_table_find(table, "start"), pi = spoor_table_find(table, "pi");
    assert_int_equal(spoor_table_num_rows(table), 4);
    assert_int_equal(spoor_table_column_type(table, 0), SPOOR_TEXT);
    assert_int_equal(spoor_table_column_type(table, start), SPOOR_INTEGER);
    assert_int_equal(spoor_table_column_type(table, pi), SPOOR_REAL);
    int64_t integers[4];
    double numbers[4];
    const char *texts[4];
    spoor_table_integers(table, start, integers);
    assert_memory_equal(integers, ((int64_t[]){1, 5001, 10001, 15001}), sizeof(integers));
    spoor_table_numbers(table, pi, numbers);
    assert_true(numbers[2] > 0 && numbers[2] == spoor_table_number(table, 2, pi));
    spoor_table_texts(table, 0, texts);
    assert_string_equal(texts[3], "1");
    spoor_table_integers(table, pi, integers);
    assert_true(integers[0] == SPOOR_NA_INTEGER);
    spoor_job_free(job);
}

enum {
    NUM_SITES = 2500 /* More than a batch. */
};

/* Random calls on two contigs, as arrays and as a.vcf; their populations are in a.pops. */
static void make_arrays(int ploidy, int phased, spoor_arrays arrays_out[2])
{
    const size_t num_samples = 37, width = num_samples * ploidy;
    spoor_random random = spoor_random_stream(ploidy, phased);
    const char **samples = SPOOR_NEW(test_arena(), const char *, num_samples);
    const char **populations = SPOOR_NEW(test_arena(), const char *, num_samples);
    FILE *vcf = fopen("a.vcf", "w"), *pops = fopen("a.pops", "w");
    fputs("##fileformat=VCFv4.2\n##contig=<ID=a,length=300000>\n##contig=<ID=b,length=300000>\n"
          "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT",
          vcf);
    for (size_t sample = 0; sample < num_samples; sample++) {
        fprintf(vcf, "\t%s", samples[sample] = test_format("s%zu", sample));
        fprintf(pops, "%s %s\n", samples[sample], populations[sample] = sample % 3 ? "A" : "B");
    }
    for (int contig = 0; contig < 2; contig++) {
        int64_t *positions = SPOOR_NEW(test_arena(), int64_t, NUM_SITES);
        int8_t *calls = SPOOR_NEW(test_arena(), int8_t, NUM_SITES * width);
        char *alleles = SPOOR_NEW(test_arena(), char, 4 * NUM_SITES);
        arrays_out[contig] =
            (spoor_arrays){contig ? "b" : "a", 300000, NUM_SITES, num_samples, ploidy,     phased,
                           positions,          calls,  alleles,   samples,     populations};
        for (size_t site = 0; site < NUM_SITES; site++) {
            const double frequency = pow(spoor_random_uniform(&random), 3);
            memcpy(alleles + 4 * site, "GTC", 4);
            positions[site] = 100 * (int64_t) site + 1 + (int64_t) (site % 7);
            fprintf(vcf, "\n%s\t%ld\t.\tG\tT,C\t.\t.\t.\tGT", arrays_out[contig].contig,
                    (long) positions[site]);
            for (size_t slot = 0; slot < width; slot++) {
                const double luck = spoor_random_uniform(&random);
                const int8_t call = (int8_t) (luck > 0.995                   ? -1
                                              : luck > 0.9 && site % 50 == 0 ? 2
                                                                             : luck < frequency);
                *calls++ = call;
                fprintf(vcf, "%c%c",
                        slot % ploidy == 0 ? '\t'
                        : phased           ? '|'
                                           : '/',
                        ".012"[call + 1]);
            }
        }
    }
    fputc('\n', vcf);
    assert_int_equal(fclose(vcf) | fclose(pops), 0);
}

static spoor_job *job_on(const char *command, const char *words, const spoor_arrays arrays[2])
{
    spoor_job *job = job_of(command, words);
    assert_ok(spoor_job_add_arrays(job, &arrays[0], &error));
    assert_ok(spoor_job_add_arrays(job, &arrays[1], &error));
    return job;
}

static void arrays_give_what_a_vcf_of_them_gives(void **state)
{
    (void) state;
    spoor_arrays arrays[2];
    for (int kind = 0; kind < 4; kind++) {
        make_arrays((int[]){1, 4, 2, 2}[kind], kind != 2, arrays);
        assert_gives(job_on("stats", "stat=all window=50kb ancestral=ref", arrays),
                     "spoor stats a.vcf --stat all --window 50kb --ancestral ref");
    }
    assert_gives(job_on("xpnsl", "pop=B vs=A region=b:1000-90000", arrays),
                 "spoor xpnsl a.vcf --pops a.pops --pop B --vs A -r b:1000-90000");
    assert_gives(job_on("scan", "output=held ranks-only=", arrays),
                 "spoor scan a.vcf --ranks-only -o read; cat read/regions.tsv");
    assert_runs("cmp held/windows.tsv read/windows.tsv");
    arrays[0].samples = arrays[1].samples = NULL;
    arrays[0].alleles = arrays[1].alleles = NULL;
    assert_gives(job_on("sfs", "", arrays), "spoor sfs a.vcf");
}

static void assert_arrays_refused(const char *command, const char *words,
                                  const spoor_arrays arrays[2], const char *cause)
{
    spoor_job *job = job_on(command, words, arrays);
    assert_int_not_equal(spoor_job_run(job, NULL, &error), SPOOR_OK);
    assert_contains(error.message, cause);
    spoor_job_free(job);
}

static void bad_arrays_are_refused(void **state)
{
    (void) state;
    spoor_arrays arrays[2];
    make_arrays(2, 1, arrays);
    assert_arrays_refused("dnds", "", arrays, "takes no genotypes");
    assert_arrays_refused("scan", "shard=1/2 output=out", arrays, "must be a file");
    ((int8_t *) arrays[1].genotypes)[80] = 3;
    assert_arrays_refused("sfs", "", arrays, "<arrays 2>: allele 3 at position 102");
    ((int8_t *) arrays[1].genotypes)[80] = 9;
    arrays[1].alleles = NULL;
    assert_arrays_refused("sfs", "", arrays, "SNPs alone");
    ((int64_t *) arrays[0].positions)[2000] = 5;
    assert_arrays_refused("sfs", "", arrays, "sort");
    ((int64_t *) arrays[0].positions)[0] = 0;
    assert_arrays_refused("sfs", "", arrays, "count from 1");
    arrays[0].ploidy = 0;
    assert_arrays_refused("sfs", "", arrays, "ploidy");
}

typedef struct {
    spoor_job *job;
    size_t calls, last; /* It is cancelled at call `last`. */
    bool saw_null;
} watch;

static void on_progress(void *context, const char *stage, size_t done, size_t total)
{
    watch *self = context;
    self->saw_null |= strstr(stage, "null") != NULL && done > 0 && done <= total;
    if (++self->calls == self->last) {
        spoor_job_cancel(self->job);
    }
}

static void a_cancelled_scan_ends_soon_and_resumes(void **state)
{
    (void) state;
    const char *words =
        "data/../../examples/sweep.vcf.gz methods=pi,nsl effort=0.2 ne=1e4 threads=2";
    watch whole = {job_of("scan", words)};
    spoor_job_watch(whole.job, on_progress, &whole);
    assert_ok(spoor_job_write(whole.job, "whole", &error));
    spoor_job_free(whole.job);
    assert_true(whole.saw_null && whole.calls > 20);

    watch cut = {job_of("scan", words)};
    spoor_job_watch(cut.job, on_progress, &cut);
    for (cut.last = 1; cut.last < whole.calls - 10; cut.last *= 3) {
        cut.calls = 0;
        assert_int_equal(spoor_job_write(cut.job, "cut", &error), SPOOR_ERR_CANCELLED);
        assert_true(cut.calls < cut.last + 5);
        assert_runs("test -z \"$(ls -A cut | grep -v unfinished)\"");
    }
    cut.last = 0;
    assert_ok(spoor_job_write(cut.job, "cut", &error));
    spoor_job_free(cut.job);
    assert_runs("diff -r whole cut");
}

static void a_started_job_gives_its_notes_and_tables_to_the_waiter(void **state)
{
    (void) state;
    spoor_job *job = job_of("nsl", "data/small.vcf.gz");
    spoor_news news;
    assert_int_equal(spoor_job_wait(job, 0, &news, &error), SPOOR_ERR_USAGE);
    const char *printed = test_shell("spoor nsl data/small.vcf.gz 2>&1 >/dev/null | cut -c 8-").out;
    assert_true(strlen(printed) > 0);
    for (int run = 0; run < 2; run++) {
        assert_ok(spoor_job_start(job, &error));
        assert_int_equal(spoor_job_start(job, &error), SPOOR_ERR_USAGE);
        const char *notes = "";
        do {
            assert_ok(spoor_job_wait(job, 0.001, &news, &error));
            notes = test_format("%s%s", notes, news.notes);
        } while (!news.finished);
        assert_string_equal(notes, printed);
        assert_is_output_of(spoor_job_table(job, "table"), "spoor nsl data/small.vcf.gz");
    }
    spoor_job_free(job);

    job = job_of("nsl", "absent.vcf");
    assert_ok(spoor_job_start(job, &error));
    assert_int_equal(spoor_job_wait(job, INFINITY, &news, &error), SPOOR_ERR_IO);
    assert_true(news.finished);
    assert_contains(error.message, "absent.vcf");
    spoor_job_free(job);
}

static void freeing_a_started_job_cancels_it(void **state)
{
    (void) state;
    spoor_job *job = job_of("sim", "samples=4 ne=1e4 length=20kb replicates=1e9 output=long.ms");
    assert_ok(spoor_job_start(job, &error));
    spoor_news news;
    do {
        assert_ok(spoor_job_wait(job, 0.01, &news, &error));
    } while (news.progress[0] == '\0');
    assert_contains(news.progress, " 0%");
    spoor_job_free(job);
    assert_runs("! ls -A . | grep long.ms && test -z \"$(ls -A tmp)\"");
}

/* Each would take many minutes. */
static void one_long_replicate_can_be_cancelled(void **state)
{
    (void) state;
    const char *const models[] = {"ne=1e5 length=400Mb engine=exact",
                                  "ne=1e6 length=2Gb engine=smc mutation-rate=1e-15",
                                  "ne=1e3 length=1Mb forward= dfe=fixed:-0.01 burn-in=1e7"};
    for (size_t index = 0; index < sizeof(models) / sizeof(*models); index++) {
        spoor_job *job = job_of("sim", test_format("samples=20 output=long.vcf %s", models[index]));
        spoor_news news;
        assert_ok(spoor_job_start(job, &error));
        assert_ok(spoor_job_wait(job, 0.2, &news, &error));
        spoor_job_cancel(job);
        assert_int_equal(spoor_job_wait(job, 20, &news, &error), SPOOR_ERR_CANCELLED);
        spoor_job_free(job);
    }
}

/* A column's cells, joined, in the rows that start with `command` and any `name`. */
static const char *described(const char *part, const char *command, const char *name,
                             const char *column)
{
    spoor_table *table = NULL;
    assert_ok(spoor_describe(part, &table, &error));
    const char *found = "";
    for (size_t row = 0; row < spoor_table_num_rows(table); row++) {
        if (strcmp(spoor_table_text(table, row, 0), command) == 0 &&
            (name == NULL || strcmp(spoor_table_text(table, row, 1), name) == 0)) {
            found = test_format("%s%s", found,
                                spoor_table_text(table, row, spoor_table_find(table, column)));
        }
    }
    spoor_table_free(table);
    return found;
}

static void commands_are_described_in_tables(void **state)
{
    (void) state;
    const char *const products[][2] = {
        {"scan", "directory"}, {"ihs", "table"},       {"sim", "table"},
        {"plot", "figure"},    {"arg tree", "figure"}, {"ms", "text"},
        {"phase", "file"},     {"arg infer", "file"},  {"merge", "any"}};
    for (size_t index = 0; index < sizeof(products) / sizeof(*products); index++) {
        assert_string_equal(described("commands", products[index][0], NULL, "product"),
                            products[index][1]);
    }
    assert_string_equal(described("options", "mk", "summary", "type"), "table");
    assert_string_equal(described("options", "mk", "plot", "type"), "figure");
    assert_string_equal(described("options", "sim", "save-demes", "type"), "output");
    assert_string_equal(described("options", "clr", "ne", "type"), "real");
    assert_string_equal(described("options", "ihs", "map-unit", "choices"), "cm, morgans");
    assert_string_equal(described("options", "ihs", "maf", "default"), "0.05");
    assert_string_equal(described("options", "ms", "seed", "type"), "");
    assert_contains(described("columns", "ihs", "pos", "help"), "SNP");
    spoor_table *table = NULL;
    assert_int_equal(spoor_describe("rows", &table, &error), SPOOR_ERR_USAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_is_a_job_that_lists_its_options),
        cmocka_unit_test(commands_give_the_tables_that_they_print),
        cmocka_unit_test(nothing_is_printed_unless_that_is_asked),
        cmocka_unit_test(a_further_table_is_kept_on_request),
        cmocka_unit_test(a_kept_table_has_names_as_text_and_positions_as_integers),
        cmocka_unit_test(a_scan_names_its_tables_and_can_be_repeated),
        cmocka_unit_test(shards_are_merged),
        cmocka_unit_test(columns_come_whole_and_typed),
        cmocka_unit_test(arrays_give_what_a_vcf_of_them_gives),
        cmocka_unit_test(bad_arrays_are_refused),
        cmocka_unit_test(a_cancelled_scan_ends_soon_and_resumes),
        cmocka_unit_test(a_started_job_gives_its_notes_and_tables_to_the_waiter),
        cmocka_unit_test(freeing_a_started_job_cancels_it),
        cmocka_unit_test(one_long_replicate_can_be_cancelled),
        cmocka_unit_test(commands_are_described_in_tables),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
