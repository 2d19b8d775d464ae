/* A tiny run of every command meets each fault. It must then give the bytes of an undisturbed run,
 * or else say why not and leave nothing half written. Memory fails at a seeded sample of the places
 * that allocate; FAULT_SWEEP=N in the environment tries up to N in each run, and FAULT_ONLY=TEXT
 * keeps to the runs that have that text. */
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <libdeflate.h>

#include "base/numeric.h"
#include "base/random.h"
#include "base/text.h"
#include "commands/commands.h"
#include "support/command.h"

#define TINY " data/tiny.vcf "
#define SIM "sim -n 4 --ne 100 --length 5kb --mutation-rate 1e-6 "
#define WORLD "--ne 1e3 --mutation-rate 3e-7 --window 4kb "
#define CLASSIFIER "-n 6 " WORLD "--flanks 1 --classes two --false-positive-rate 0.2 --epochs 1 "
#define TRAIN "train --examples 10 " CLASSIFIER
#define CLUES "clues unphased.vcf --site 301 --cutoff 20 --simulations 40 --trajectory out/b.tsv "
#define ELEMENTS                                                                                \
    "accelerate data/rates/a.maf --tree data/rates/a.nwk --neutral data/rates/a.fa --elements " \
    "data/rates/a.bed "
#define TRACTS                                                                                  \
    "tracts data/populations/quartet.vcf.gz --pops data/populations/quartet.pops.tsv --pop P2 " \
    "--outgroup P1 --share 0.1 "
#define BY_DEME "arg infer" TINY "--pops pops --pop A,B --demes data/fuzz/demes_sim.good-two "
#define TRAIN_SIA "train --task sia -n 6 --examples 50 --epochs 1 " WORLD

static const char preparation[] =
    "ln -s $DATA data && sed 's,|,/,g' data/tiny.vcf >unphased.vcf && "
    "spoor sim -n 6 --ne 1e4 --length 20kb --mutation-rate 3e-8 --seed 3 -o a.trees && "
    "spoor sim -n 4 --ne 1e3 --length 100kb --replicates 30 -o genome.bcf && "
    "spoor " SIM "--replicates 2 -o a.ms && spoor " SIM "--replicates 2 -o b.ms --shard 1/1 && "
    "spoor " TRAIN "--features shic -o a.model && spoor " TRAIN_SIA "-o a.sia && "
    "spoor scan genome.bcf --methods pi --effort 0.2 --shard 1/1 -o b && "
    "spoor phase unphased.vcf --shard 1/1 -o b.bcf && spoor " CLUES "--shard 1/1 -o b.tsv && "
    "spoor " ELEMENTS "--shard 1/1 -o elements && spoor " TRACTS "--shard 1/1 -o tracts && "
    "seq -f 'pop0_%g A' 3 >pops && seq -f 'pop0_%g B' 4 6 >>pops && "
    "spoor " BY_DEME "-o demes.trees && "
    "printf '1 100 9000\\n1 9500 19000\\n' >a.bed && "
    "sed 's/pop0_/new_/g' data/tiny.vcf | cut -f 1-11 | gzip >new.vcf.gz && "
    "gzip -dc data/reads/split.2x.vcf.gz | grep -m 1 CHROM | cut -f 10- | tr '\\t' '\\n' | "
    "awk '{print $1, NR % 4}' >quartet && (echo sample generation; cat quartet) >dates && "
    "sed '/\\f/,$d' data/fuzz/abc_tables.good >reference.csv && printf 'x,y\\n0.5,0.2\\n' "
    ">observed.csv && "
    "awk '{print $1, (NR == 1 ? \"generations_ago\" : 101 - $2)}' data/series/ancient.samples.tsv "
    ">ages && "
    "sed '/\\f/,$d' data/fuzz/coding.good >a.gff && printf '>1\\n%020000d\\n' 0 | tr 0 A >a.fa";

enum {
    NUM_THOROUGH = 3 /* The first runs, which try every place. */
};

static const char *const runs[] = {
    "sds" TINY "--trunc-ok --singletons data/fuzz/singletons.good",
    SIM "-s 0.1 --replicates 2 -o out/a.bcf --table out/a.tsv --save-trajectories out/b.tsv",
    "stats" TINY "--pops pops --mask a.bed --window 5kb -o out/a.tsv.gz",
    "stats" TINY "new.vcf.gz --ancestral a.fa -r 1:1-9000",
    "sfs a.ms --length 5kb",
    "sfs a.trees",
    "sfs data/divergence/mk.fa",
    "sfs data/fuzz/site_table.good-sweepfinder",
    "clr" TINY "--at data/fuzz/positions.good --demes data/fuzz/demes.good-single",
    "clr" TINY "--grid 2 --spectrum data/fuzz/spectrum.good-sfs",
    "phase unphased.vcf -o out/a.bcf",
    "omega" TINY "--grid 3",
    "mu" TINY,
    "ballermix" TINY "--grid 2 --x 0.5 --a 1,10",
    "ihs" TINY "--trunc-ok --map data/fuzz/map_uses.good-plink",
    "nsl" TINY "--trunc-ok",
    "ihh12" TINY "--trunc-ok",
    "xpehh" TINY "--trunc-ok --pops pops --pop A --vs B",
    "xpnsl" TINY "--trunc-ok --pops pops --pop A --vs B",
    "ehh" TINY "--site 301",
    "pca data/populations/line.vcf.gz --pops data/populations/line.pops.tsv --prune -k 2 "
    "--scan out/a.tsv --variance out/b.tsv --plot out/a.svg",
    "dstat data/populations/quartet.vcf.gz --pops data/populations/quartet.pops.tsv --outgroup O",
    "tracts data/populations/quartet.vcf.gz --pops data/populations/quartet.pops.tsv --pop P2 "
    "--outgroup P1 --share 0.1 --adaptive out/a.tsv --summary out/b.tsv --plot out/a.svg",
    "stats data/populations/quartet.vcf.gz --pops data/populations/quartet.pops.tsv --pop P2 "
    "--vs P1,P3 --outgroup O",
    "stats data/reads/split.2x.vcf.gz --pops data/reads/split.pops.tsv -r 1:1-50kb",
    "clr data/reads/split.2x.beagle.gz --grid 2",
    "scan data/reads/pools.sync.gz --pool-size 50 -r 1:1-50kb -o out",
    "pca data/fuzz/vcf_pools.good --pool-size 10",
    "sfs data/fuzz/vcf_likelihoods.good-local --data likelihoods",
    "stats data/reads/pools.sync.gz --pool-size 50 -r 1:1-50kb",
    "clr data/reads/pools.sync.gz --pool-size 50 --pop pool1 -r 1:1-50kb --grid 2",
    "pca data/reads/split.2x.vcf.gz -r 1:1-50kb",
    "dstat data/reads/split.2x.vcf.gz --pops quartet --outgroup 0 -r 1:1-200kb",
    "dstat data/series/evolve.sync.gz --pool-size 500 --pop pool1,pool2,pool3 --outgroup pool4",
    "scan data/reads/split.2x.vcf.gz --pops data/reads/split.pops.tsv -r 1:1-50kb -o out",
    "series data/reads/split.2x.vcf.gz --dates dates --ne 500 -r 1:1-20kb",
    "clues data/series/ancient.vcf.gz --dates ages --site 3000,7 --ne "
    "500 --cutoff 110 --ancestral ref",
    "finemap unphased.vcf",
    "abc --reference reference.csv --observed observed.csv --parameters s,soft --checks 4",
    "series" TINY "--dates data/fuzz/dates.good-ages --generation-time 28 --ne 500 "
    "--region-table out/a.tsv --trajectory out/b.tsv --plot out/a.svg",
    "series data/series/evolve.sync.gz --dates data/series/evolve.samples.tsv --pool-size 500 "
    "--summary out/a.tsv",
    "clues" TINY "--dates data/fuzz/dates.good-calendar --generation-time 0.1 --site 301 --ne 1e3 "
    "--cutoff 50 --simulations 0 --draws 1",
    "hka-windows data/likelihood/small_subs.sf.gz",
    "scan" TINY "--genes a.gff --model a.model -o out",
    "scan" TINY "--pops pops --pop A --vs B --methods pi,xpnsl -o out",
    "scan genome.bcf --methods pi,h12 --effort 0.2 -o out",
    "finemap" TINY "--genes a.gff --summary out/a.tsv",
    "plot data/stored-1/scan -o out/a.html",
    "plot data/stored-1/scan --rank 1 -o out/a.svg",
    "plot data/stored-1/classifier.tsv -o out/a.png",
    "scan genome.bcf --methods pi --effort 0.2 --shard 1/2 -o out/a",
    "merge b.shards -o out",
    ELEMENTS "--shard 1/1 -o out/a.tsv",
    "merge elements.shards -o out/a.tsv",
    TRACTS "--shard 1/1 -o out/a.tsv",
    "merge tracts.shards -o out/a.tsv",
    "phase unphased.vcf -o out/a.bcf --shard 1/1",
    "merge b.bcf.shards -o out/a.bcf",
    CLUES "--shard 1/1 -o out/a.tsv",
    "merge b.tsv.shards -o out/a.tsv",
    "series" TINY
    "--dates data/fuzz/dates.good-ages --generation-time 28 --ne 500 -o out/a.tsv --shard 1/1",
    "polygenic" TINY
    "--effects data/fuzz/gwas.good --same-strand --max-r2 1 -o out/a.tsv --shard 1/1",
    "audit --model a.model --examples 2 --stress none,growth -o out/a --shard 1/2",
    "merge b.ms.shards -o out/a.ms",
    SIM "--replicates 2 -o out/a.trees --save-demes out/a.yaml",
    SIM "--missing-rate 0.1 --engine smc",
    SIM "--replicates 2 -o out/a.ms --shard 1/2",
    SIM "--forward --burn-in 20 --dfe fixed:-0.01 -o out/a.vcf --save-mutations out/a.tsv",
    "sim --demes data/fuzz/demes_sim.good -n A:2,B:2 --length 5kb --format ms",
    "sim --demes data/fuzz/demes_sim.good -n A:2,B:2 --length 5kb --save-tracts out/a.tsv",
    "ms 4 2 -t 5 -r 2 100 -T -I 2 2 2 1 -ej 1 2 1 -seeds 1 2 3",
    "discoal 4 2 100 -t 5 -r 2 -ws 0.1 -a 100 -N 1000 -d 1 2",
    "demography genome.bcf",
    "arg infer" TINY "--draws 2 --save-demes out/a.yaml --sample-ages data/fuzz/ages.good "
    "-o out/a.trees",
    "arg thread a.trees new.vcf.gz --draws 2 --grid 2 -o out/a.trees --table out/a.tsv",
    BY_DEME "--save-tracts out/a.tsv -o out/a.trees",
    "arg thread demes.trees new.vcf.gz --demes data/fuzz/demes_sim.good-two --deme B "
    "--variant-ages out/a.tsv -o out/a.trees",
    "arg stats a.trees",
    "arg stats" TINY "--pops pops --window 5kb",
    "arg tree a.trees --site 301 -o out/a.svg",
    "arg newick a.trees --site 301",
    "clues a.trees --site 301 --ne 1e4 --cutoff 50 --trajectory out/a.tsv --plot out/a.svg",
    "clues --times data/fuzz/times.good --ancient data/fuzz/ancient.good --frequency 0.5 --ne 100 "
    "--cutoff 20",
    "sia" TINY "--model a.sia --site 301 --trajectory out/a.tsv",
    "polygenic" TINY "--effects data/fuzz/gwas.good --ne 1e4 --draws 0 --permutations 99 "
    "--same-strand --max-r2 1 --snps out/a.tsv --trajectory out/b.tsv",
    TRAIN "--features shic -o out/a.model --save-examples out/a.tsv",
    TRAIN "--features pi,h12 --classifier svm -o out/a.model",
    "train --feature-table data/fuzz/features.good --classifier logistic --folds 2 -o out/a.model",
    TRAIN_SIA "-o out/a.sia",
    "predict" TINY "--model a.model",
    "audit --model a.model --examples 2 --stress none,growth --figures svg -o out",
    "abc" TINY WORLD "--site 10000 --flanks 1 --examples 100 --checks 2 --features shic "
    "--summaries raw --save-draws out/a.tsv",
    "mk data/fuzz/codons.good-fasta --outgroup b --summary out/a.tsv --spectrum out/b.tsv",
    "mk" TINY "--genes a.gff --reference a.fa --outgroup sample:pop0_6",
    "mk data/fuzz/frequencies.good --dn 90 --ds 200",
    "hka data/fuzz/hka.good",
    "dnds data/fuzz/codons.good-phylip",
    "accelerate data/rates/a.maf --tree data/rates/a.nwk --neutral data/rates/a.fa --elements "
    "data/rates/a.bed --branch a --base-scores out/a.wig --save-model out/a.mod",
    "accelerate data/rates/a.fa --neutral data/rates/a.mod",
    "enrich data/rates/a.bed --genes data/rates/a.gff --sets data/rates/a.gmt --draws 99",
    "enrich data/stored-1/scan --sets a.bed --draws 99",
    "bmap a.bed --dfe fixed:-0.01 -o out/a.bedgraph",
};

typedef struct {
    const char *order; /* For the injector, as NAME=VALUE. */
    rlim_t most_bytes; /* In a file, if `limited`. */
    bool limited;
    bool without_reader; /* Of standard output. */
} fault;

typedef struct {
    uint64_t name, content; /* Checksums. */
    off_t size;
} file_print;

typedef struct {
    int status; /* As a shell gives it. */
    char messages[4096];
    file_print printed;
    file_print files[256];
    size_t num_files;
    bool has_draft, has_regions, has_record;
} outcome;

static outcome *current; /* nftw takes no context. */
static outcome undisturbed[SPOOR_COUNT(runs)];
static char *program;
static int num_wrong;

static file_print print_of(const char *path)
{
    file_print print = {libdeflate_crc32(0, path, strlen(path))};
    FILE *file = fopen(path, "r");
    uint8_t bytes[4096];
    for (size_t size = 0; (size = fread(bytes, 1, sizeof(bytes), file)) > 0;) {
        print.content = libdeflate_crc32(print.content, bytes, size);
        print.size += (off_t) size;
    }
    fclose(file);
    return print;
}

/* The steps of an unfinished job, and those that shards share, are no results. */
static int take_file(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void) info;
    if (type == FTW_F) {
        current->has_draft |= path[walk->base] == '.';
        current->has_regions |= strcmp(path, "out/regions.tsv") == 0;
        current->has_record |= strcmp(path, "out/run.json") == 0;
    }
    if (type == FTW_F && !spoor_ends_with(path, "unfinished") && !strstr(path, "/common.")) {
        assert_true(current->num_files < SPOOR_COUNT(current->files));
        current->files[current->num_files++] = print_of(path);
    }
    return walk->level > 0 ? remove(path) : 0;
}

static void become(const char *run, fault trouble, int messages)
{
    char *words[64] = {"spoor"};
    size_t count = 1;
    for (char *word = strtok(strdup(run), " "); word != NULL; word = strtok(NULL, " ")) {
        words[count++] = word;
    }
    int ends[2] = {-1, -1};
    if (trouble.without_reader && pipe(ends) == 0) {
        close(ends[0]);
    }
    dup2(trouble.without_reader ? ends[1] : open("printed", O_WRONLY), STDOUT_FILENO);
    dup2(messages, STDERR_FILENO);
    if (trouble.limited) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){trouble.most_bytes, trouble.most_bytes});
    }
    setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60});
    if (trouble.order != NULL) {
        putenv(strdup(trouble.order));
    } else {
        setenv("ASAN_OPTIONS", "detect_leaks=0", 1); /* See LEAKING. */
    }
    /* One core means one thread, even in `ms`, whose -t is theta. */
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof(core), &core);
    signal(SIGINT, SIG_DFL);
    execv(program, words);
    _exit(127);
}

static void try_run(const char *run, fault trouble, outcome *result)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    close(creat("printed", 0666));
    const pid_t child = fork();
    if (child == 0) {
        become(run, trouble, ends[1]);
    }
    close(ends[1]);
    *(current = result) = (outcome){0};
    FILE *messages = fdopen(ends[0], "r");
    assert_true(fread(result->messages, 1, sizeof(result->messages) - 1, messages) < SIZE_MAX);
    fclose(messages);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result->printed = print_of("printed");
    assert_int_equal(remove("printed") | nftw("out", take_file, 8, FTW_DEPTH | FTW_PHYS), 0);
}

static bool is_same(file_print one, file_print other)
{
    return one.name == other.name && one.content == other.content && one.size == other.size;
}

static bool are_whole(const outcome *result, const outcome *usual)
{
    size_t num_whole = 0;
    for (size_t file = 0; file < result->num_files; file++) {
        for (size_t other = 0; other < usual->num_files; other++) {
            num_whole += is_same(result->files[file], usual->files[other]);
        }
    }
    return num_whole == result->num_files;
}

static const char *find_wrong(const outcome *result, const outcome *usual, int status,
                              const char *cause)
{
    const char *complaint = strstr(result->messages, status == 1 ? "spoor: error:" : "\nspoor:");
    if (strstr(result->messages, "Sanitizer") != NULL) {
        return "the sanitizer objects";
    }
    if (result->status == 0) {
        return is_same(result->printed, usual->printed) && are_whole(result, usual) &&
                       result->num_files == usual->num_files
                   ? NULL
                   : "it gave another result";
    }
    return result->status != status                         ? "the exit status is wrong"
           : complaint == NULL || !strstr(complaint, cause) ? "the cause is not named"
           : result->has_draft                              ? "a draft is left"
           : !are_whole(result, usual)                      ? "a damaged file is left"
           : result->has_regions && !result->has_record     ? "part of a scan is left"
                                                            : NULL;
}

/* True if the run failed. */
static bool check(size_t run, fault trouble, int status, const char *cause)
{
    outcome result;
    try_run(runs[run], trouble, &result);
    const char *wrong = find_wrong(&result, &undisturbed[run], status, cause);
    if (wrong != NULL) {
        print_error("WRONG: %s: %s spoor %s\nstatus %d: %s\n", wrong,
                    trouble.order != NULL ? trouble.order : "", runs[run], result.status,
                    result.messages);
        num_wrong++;
    }
    return result.status != 0;
}

static bool is_chosen(size_t run)
{
    return getenv("FAULT_ONLY") == NULL || strstr(runs[run], getenv("FAULT_ONLY")) != NULL;
}

static int set_up(void **state)
{
    (void) state;
    char *command = realpath(getenv("SPOOR") != NULL ? getenv("SPOOR") : "build/spoor", NULL);
    assert_true(asprintf(&program, "%s/tests/spoor_faulty", dirname(command)) > 0);
    free(command);
    const test_outcome prepared = test_shell("mkdir out && %s", preparation);
    if (prepared.status != 0 || chdir(test_scratch("")) != 0) {
        fail_msg("%s", prepared.err);
    }
    for (size_t run = 0; run < SPOOR_COUNT(runs); run++) {
        if (!is_chosen(run)) {
            continue;
        }
        try_run(runs[run], (fault){test_format("FAULT_LIST=places%zu", run)}, &undisturbed[run]);
        if (undisturbed[run].status != 0) {
            print_error("spoor %s\n%s", runs[run], undisturbed[run].messages);
            num_wrong++;
        }
    }
    return num_wrong;
}

static void test_no_command_is_left_out(void **state)
{
    (void) state;
    spoor_command command;
    for (size_t index = 0; spoor_command_at(index, &command); index++) {
        const char *start = test_format("%s ", command.name);
        bool found = false;
        for (size_t run = 0; run < SPOOR_COUNT(runs); run++) {
            found |= strncmp(runs[run], start, strlen(start)) == 0;
        }
        if (!found) {
            fail_msg("add a run of %s", command.name);
        }
    }
}

/* Disturb each run at some of the places where it allocates. */
static void sweep(const char *variable, size_t most, size_t num_thorough, int status,
                  const char *cause)
{
    num_wrong = 0;
    const char *wanted = getenv("FAULT_SWEEP");
    most = wanted != NULL ? strtoul(wanted, NULL, 10) : most;
    size_t num_tried = 0, num_failed = 0;
    for (size_t run = 0; run < SPOOR_COUNT(runs); run++) {
        if (!is_chosen(run)) {
            continue;
        }
        const spoor_table *places = test_read_table(test_format("places%zu", run));
        spoor_sort_reals(&places->cells->real, places->num_rows); /* Addresses gave the order. */
        spoor_random random = spoor_random_stream((uint64_t) status, run);
        spoor_random_shuffle(&random, places->cells, places->num_rows, sizeof(spoor_cell));
        const size_t count = SPOOR_MIN(run < num_thorough ? SIZE_MAX : most, places->num_rows);
        for (size_t place = 0; place < count; place++) {
            const char *order = test_format("%s=%.0f", variable, places->cells[place].real);
            num_failed += check(run, (fault){order}, status, cause);
            num_tried++;
        }
    }
    print_message("%zu runs, of which %zu failed\n", num_tried, num_failed);
    assert_true(num_failed > num_tried / 2);
    assert_int_equal(num_wrong, 0);
}

static void test_exhausted_memory(void **state)
{
    (void) state;
#ifdef __SANITIZE_ADDRESS__
    const size_t usual = 2, num_thorough = 0;
#else
    const size_t usual = 8, num_thorough = NUM_THOROUGH;
#endif
    sweep("FAULT_MEMORY", usual, num_thorough, 1, "memory");
}

static void test_an_interrupt(void **state)
{
    (void) state;
    sweep("FAULT_INTERRUPT", 2, 0, 128 + SIGINT, "interrupted");
}

/* The disk fills at once, and at the last byte of the largest file. */
static void test_a_full_disk(void **state)
{
    (void) state;
    num_wrong = 0;
    for (size_t run = 0; run < SPOOR_COUNT(runs); run++) {
        off_t largest = undisturbed[run].printed.size;
        for (size_t file = 0; file < undisturbed[run].num_files; file++) {
            largest = SPOOR_MAX(largest, undisturbed[run].files[file].size);
        }
        for (int late = 0; late < 2 && is_chosen(run); late++) {
            const fault trouble = {.most_bytes = late ? largest - 1 : 0, .limited = true};
            assert_true(check(run, trouble, 1, "File too large"));
        }
    }
    assert_int_equal(num_wrong, 0);
}

static void test_a_closed_pipe(void **state)
{
    (void) state;
    num_wrong = 0;
    for (size_t run = 0; run < SPOOR_COUNT(runs); run++) {
        if (undisturbed[run].printed.size > 0) {
            assert_true(check(run, (fault){.without_reader = true}, 1, "Broken pipe"));
        }
    }
    assert_int_equal(num_wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_command_is_left_out), cmocka_unit_test(test_exhausted_memory),
        cmocka_unit_test(test_an_interrupt),           cmocka_unit_test(test_a_full_disk),
        cmocka_unit_test(test_a_closed_pipe),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
