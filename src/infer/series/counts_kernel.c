#include <string.h>

#include "infer/series/counts.h"
#include "ingest/single_alleles.h"
#include "methods/series/temporal.h"
#include "model/reads/cells.h"

static double slot_weight(const spoor_series_data *data, const spoor_panel *panel, size_t member,
                          uint32_t sample)
{
    const uint32_t ploidy = panel->first_haplotype[member + 1] - panel->first_haplotype[member];
    return data->is_single[sample] ? 1.0 / ploidy : 1;
}

/* A pool's reads are worth as many alleles as would give its population's frequency as exactly. */
static spoor_frequency_sample count_pool(spoor_read_counts cell, double haplotypes)
{
    const double reads = (double) cell.of[0] + cell.of[1];
    return (spoor_frequency_sample){cell.of[1] / SPOOR_MAX(reads, 1),
                                    reads * haplotypes / (reads + haplotypes - 1), reads};
}

static inline void unphred(const spoor_series_counter *self, spoor_likelihoods cell,
                           double likelihoods_out[3])
{
    const int best = SPOOR_MIN(SPOOR_MIN(cell.of[0], cell.of[1]), 0);
    likelihoods_out[0] = self->from_phred[cell.of[0] - best];
    likelihoods_out[1] = self->from_phred[-best];
    likelihoods_out[2] = self->from_phred[cell.of[1] - best];
}

/* The likeliest genotype, as one allele if it rests on one read. This is only for summaries. */
static inline spoor_frequency_sample count_likeliest(const double likelihoods[3])
{
    const double lean = (likelihoods[2] > likelihoods[0]) - (likelihoods[2] < likelihoods[0]);
    const double mixed = likelihoods[1];
    const double alleles =
        mixed < 1 ? 2 - 2 * mixed : 2 - 2 * SPOOR_MIN(likelihoods[0], likelihoods[2]);
    return (spoor_frequency_sample){mixed < 1 ? (1 + lean) / 2 : 0.5, alleles, alleles};
}

static const void *cells_of(const spoor_series_data *data, spoor_series_snp snp)
{
    const size_t *offsets = data->layouts[snp.contig].cells_of;
    return offsets != NULL ? data->cells.mapping + offsets[snp.site] : NULL;
}

static inline spoor_frequency_sample count_cell(const spoor_series_counter *self, const void *cells,
                                                size_t column, uint32_t sample,
                                                double likelihoods_out[3])
{
    if (self->data->kind.kind == SPOOR_POOLED_READS) {
        return count_pool(((const spoor_read_counts *) cells)[column],
                          self->data->pool_sizes[sample]);
    }
    unphred(self, ((const spoor_likelihoods *) cells)[column], likelihoods_out);
    return count_likeliest(likelihoods_out);
}

void SPOOR_DEFINE_KERNEL(spoor_count_by_sample)(spoor_series_counter *counter, spoor_series_snp snp)
{
    const spoor_series_data *data = counter->data;
    const uint32_t *sample = data->layouts[snp.contig].sample_of;
    const void *cells = cells_of(data, snp);
    memset(counter->derived, 0, data->names.count * sizeof(double));
    memset(counter->called, 0, data->names.count * sizeof(double));
    for (size_t index = 0; index < data->num_panels; index++) {
        const spoor_panel *panel = &data->store.contigs[snp.contig].panels[index];
        for (size_t member = 0; member < spoor_panel_members(panel); member++, sample++) {
            if (cells != NULL) {
                double likelihoods[3];
                const spoor_frequency_sample own =
                    count_cell(counter, cells, panel->samples[member], *sample, likelihoods);
                counter->derived[*sample] = own.frequency * own.alleles;
                counter->called[*sample] = own.alleles;
            } else {
                const spoor_count count = spoor_individual_count(panel, snp.site, member);
                const double weight = slot_weight(data, panel, member, *sample);
                counter->derived[*sample] = weight * count.derived;
                counter->called[*sample] = weight * count.called;
            }
        }
    }
}

static void count_reads(spoor_series_counter *self, spoor_series_snp snp, size_t lane)
{
    const spoor_series_data *data = self->data;
    const spoor_series_block block = self->block;
    const uint32_t *sample = data->layouts[snp.contig].sample_of;
    const void *cells = cells_of(data, snp);
    for (size_t index = 0; index < data->num_panels; index++) {
        const spoor_panel *panel = &data->store.contigs[snp.contig].panels[index];
        for (size_t member = 0; member < panel->num_samples; member++, sample++) {
            double likelihoods[3] = {0};
            const spoor_frequency_sample own =
                count_cell(self, cells, panel->samples[member], *sample, likelihoods);
            const size_t point = self->timeline->point_of[*sample];
            block.derived[point][lane] += own.frequency * own.alleles;
            block.called[point][lane] += own.alleles;
            if (block.genotypes == NULL) {
                self->reads[point][lane] += own.reads;
            }
            for (size_t copies = 0; block.genotypes != NULL && copies < 3; copies++) {
                block.genotypes[*sample][copies][lane] = likelihoods[copies];
            }
        }
    }
}

static void group_slots(spoor_series_counter *self, size_t contig)
{
    const spoor_series_data *data = self->data;
    const uint32_t *sample = data->layouts[contig].sample_of;
    size_t count = 0;
    for (size_t index = 0; index < data->num_panels; index++) {
        const spoor_panel *panel = &data->store.contigs[contig].panels[index];
        memset(self->latest, 0xff, self->timeline->num_points * sizeof(size_t));
        for (size_t member = 0; member < panel->num_individuals; member++, sample++) {
            const uint32_t point = self->timeline->point_of[*sample];
            const double weight = slot_weight(data, panel, member, *sample);
            for (uint32_t slot = panel->first_haplotype[member];
                 slot < panel->first_haplotype[member + 1]; slot++) {
                size_t *latest = &self->latest[point];
                if (*latest == SIZE_MAX || self->groups[*latest].word != slot / 64 ||
                    self->groups[*latest].weight != weight) {
                    self->groups[ *latest = count++] =
                        (spoor_slot_group){0, slot / 64, point, weight};
                }
                spoor_set_bit(&self->groups[*latest].slots, slot % 64);
            }
        }
        self->group_ends[index] = count;
    }
    self->contig = contig;
}

void SPOOR_DEFINE_KERNEL(spoor_count_by_point)(spoor_series_counter *counter, spoor_series_snp snp,
                                               size_t lane)
{
    spoor_snp_lanes *derived = counter->block.derived, *called = counter->block.called;
    for (size_t point = 0; point < counter->timeline->num_points; point++) {
        derived[point][lane] = called[point][lane] = counter->reads[point][lane] = 0;
    }
    if (spoor_has_reads(counter->data->kind.kind)) {
        count_reads(counter, snp, lane);
        return;
    }
    if (counter->contig != snp.contig) {
        group_slots(counter, snp.contig);
    }
    const spoor_slot_group *group = counter->groups;
    for (size_t index = 0; index < counter->data->num_panels; index++) {
        const spoor_panel *panel = &counter->data->store.contigs[snp.contig].panels[index];
        const uint64_t *carriers = spoor_derived_row(panel, snp.site);
        const uint64_t *missing = spoor_missing_row(panel, snp.site);
        for (; group < counter->groups + counter->group_ends[index]; group++) {
            const uint64_t known = group->slots & ~(missing != NULL ? missing[group->word] : 0);
            derived[group->point][lane] +=
                group->weight * __builtin_popcountll(known & carriers[group->word]);
            called[group->point][lane] += group->weight * __builtin_popcountll(known);
        }
    }
}
