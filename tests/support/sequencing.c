#include "support/sequencing.h"

#include <inttypes.h>
#include <stdio.h>

#include <gsl/gsl_randist.h>

#include "base/numeric.h"
#include "base/random.h"
#include "support/reading.h"

#define ERROR_RATE 0.003

typedef struct {
    unsigned of[3]; /* A, which is ancestral; T; and C, for any other. */
} reads;

static double chance_at(double frequency)
{
    return frequency * (1 - ERROR_RATE) + (1 - frequency) * ERROR_RATE / 3;
}

static reads draw_reads(const gsl_rng *rng, double depth, double frequency)
{
    return (reads){{gsl_ran_poisson(rng, depth * chance_at(1 - frequency)),
                    gsl_ran_poisson(rng, depth * chance_at(frequency)),
                    gsl_ran_poisson(rng, depth * 2 * ERROR_RATE / 3)}};
}

static void write_individual(FILE *file, reads seen)
{
    double phred[3];
    int best = 0;
    for (int copies = 0; copies < 3; copies++) {
        phred[copies] = -10 * (seen.of[0] * log10(chance_at(1 - copies / 2.0)) +
                               seen.of[1] * log10(chance_at(copies / 2.0)));
        best = phred[copies] < phred[best] ? copies : best;
    }
    static const char *const calls[] = {"0/0", "0/1", "1/1"};
    fprintf(file, "\t%s:%u,%u:%ld,%ld,%ld", seen.of[0] + seen.of[1] > 0 ? calls[best] : "./.",
            seen.of[0], seen.of[1], lrint(phred[0] - phred[best]), lrint(phred[1] - phred[best]),
            lrint(phred[2] - phred[best]));
}

static void write_site(FILE *file, const spoor_contig *contig, size_t site, test_sequencing how,
                       const gsl_rng *rng)
{
    const spoor_panel *panel = contig->panels;
    const uint64_t *row = spoor_derived_row(panel, site);
    const uint32_t count = how.num_pools > 0 ? how.num_pools : panel->num_individuals;
    const uint32_t size = panel->num_haplotypes / count;
    reads seen[200];
    assert_true(count <= SPOOR_COUNT(seen));
    unsigned totals[2] = {0};
    for (uint32_t sample = 0; sample < count; sample++) {
        double copies = 0;
        for (uint32_t slot = sample * size; slot < (sample + 1) * size; slot++) {
            const uint32_t read = how.is_inbred ? slot & ~1U : slot;
            copies += (double) (row[read / 64] >> read % 64 & 1);
        }
        const double depth = sample < 3 && how.first_depth > 0 ? how.first_depth : how.depth;
        seen[sample] = draw_reads(rng, depth, copies / size);
        totals[0] += seen[sample].of[0];
        totals[1] += seen[sample].of[1];
    }
    if ((int) SPOOR_MIN(totals[0], totals[1]) < how.least_reads) {
        return;
    }
    fprintf(file, "%s\t%" PRId64 "\t%s", contig->name, contig->position[site],
            how.num_pools > 0 ? "A" : ".\tA\tT\t.\t.\t.\tGT:AD:PL");
    for (const reads *one = seen; one < seen + count; one++) {
        if (how.num_pools > 0) {
            fprintf(file, "\t%u:%u:%u:0:0:0", one->of[0], one->of[1], one->of[2]);
        } else {
            write_individual(file, *one);
        }
    }
    fputc('\n', file);
}

void test_sequence(const char *arguments, test_sequencing how, const char *name)
{
    const test_reading *truth = test_input("%s", arguments);
    FILE *file = fopen(test_scratch(name), "w");
    assert_non_null(file);
    if (how.num_pools == 0) {
        fputs("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", file);
        for (uint32_t index = 0; index < truth->contigs->panels->num_individuals; index++) {
            fprintf(file, "\t%s", truth->contigs->panels->individuals.items[index]);
        }
        fputc('\n', file);
    }
    spoor_random random = spoor_random_stream(1, 0);
    const gsl_rng rng = spoor_random_gsl(&random);
    for (size_t index = 0; index < truth->num_contigs; index++) {
        for (size_t site = 0; site < truth->contigs[index].num_sites; site++) {
            write_site(file, &truth->contigs[index], site, how, &rng);
        }
    }
    assert_int_equal(fclose(file), 0);
}
