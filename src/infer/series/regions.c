#include "infer/series/regions.h"

#include "base/order.h"
#include "base/statistics.h"

/* A SNP with a higher p-value starts no region, unless it is the best of all. */
#define SUGGESTIVE 1e-3

const spoor_column spoor_series_region_columns[] = {
    {"rank", SPOOR_INTEGER},     {"chrom", SPOOR_TEXT},
    {"start", SPOOR_INTEGER},    {"end", SPOOR_INTEGER},
    {"peak", SPOOR_INTEGER},     {"best_snp", SPOOR_TEXT},
    {"snps", SPOOR_INTEGER},     {"log_lr", .digits = 6},
    {"p_value", .digits = 5},    {"q_value", .digits = 5},
    {"significant", SPOOR_TEXT}, {"s", .digits = 4},
    {"s_low", .digits = 4},      {"s_high", .digits = 4},
    {"flags", SPOOR_TEXT},       {0},
};

typedef struct {
    const spoor_series_merging *merging;
    bool *is_taken; /* By row. */
    double typical_called;
} merger;

static const spoor_series_row *row_at(const merger *self, size_t row)
{
    return SPOOR_ROW(spoor_series_row, self->merging->snps, row);
}

static double morgans_at(const merger *self, size_t row)
{
    const spoor_series_snp snp = self->merging->data->tested.items[row];
    return self->merging->data->store.contigs[snp.contig].genetic[snp.site];
}

/* Haplotypes stay whole for 1 / span Morgans over the series. A region takes all SNPs so near to
 * its best, or to another of its own that is significant alone. */
static void extend(const merger *self, size_t best, int direction, spoor_series_region *region)
{
    const spoor_series_merging *merging = self->merging;
    const spoor_series_snps *tested = &merging->data->tested;
    const double alone = merging->fdr / (double) merging->data->varying.count;
    double outermost = morgans_at(self, best);
    for (size_t row = best + (size_t) direction;
         row < tested->count && tested->items[row].contig == tested->items[best].contig &&
         !self->is_taken[row] && fabs(morgans_at(self, row) - outermost) <= 1 / merging->span;
         row += (size_t) direction) {
        const spoor_series_row *snp = row_at(self, row);
        self->is_taken[row] = true;
        outermost = snp->p_value <= alone ? morgans_at(self, row) : outermost;
        if (snp->p_value <= alone ||
            (snp->p_value <= SUGGESTIVE && snp->log_lr >= region->log_lr / 2)) {
            *(direction < 0 ? &region->start : &region->end) = snp->pos;
            region->snps++;
        }
    }
}

static bool add_region(const merger *self, size_t best, spoor_table *regions)
{
    spoor_series_region *region = (spoor_series_region *) spoor_table_add_rows(regions, 1);
    if (region == NULL) {
        return false;
    }
    const spoor_series_row *snp = row_at(self, best);
    const size_t contig = self->merging->data->tested.items[best].contig;
    *region = (spoor_series_region){(int64_t) regions->num_rows,
                                    snp->chrom,
                                    snp->pos,
                                    snp->pos,
                                    snp->pos,
                                    snp->id,
                                    1,
                                    snp->log_lr,
                                    snp->p_value,
                                    self->merging->has_verdict[contig] ? snp->p_value : NAN,
                                    NULL,
                                    snp->s,
                                    snp->s_low,
                                    snp->s_high};
    self->is_taken[best] = true;
    extend(self, best, -1, region);
    extend(self, best, 1, region);
    char flags[64];
    snprintf(flags, sizeof(flags), "%s%s%s",
             snp->called < self->typical_called / 2 ? ",missing" : "",
             self->merging->data->store.contigs[contig].sex_linked ? ",sex_linked" : "",
             region->snps == 1 ? ",single_snp" : "");
    region->flags = flags[0] == '\0' ? NULL : spoor_table_intern(regions, flags + 1);
    return !regions->lost_text;
}

/* Every SNP counts as a test, and every region as one discovery. */
static void judge(const spoor_series_merging *merging, spoor_table *regions, double *values)
{
    size_t count = 0;
    for (size_t row = 0; row < regions->num_rows; row++) {
        values[count] = SPOOR_ROW(spoor_series_region, regions, row)->q_value;
        count += !isnan(values[count]);
    }
    spoor_q_values(values, count, 1, (double) merging->data->varying.count);
    for (size_t row = 0; row < regions->num_rows; row++) {
        spoor_series_region *region = SPOOR_ROW(spoor_series_region, regions, row);
        if (!isnan(region->q_value)) {
            region->q_value = *values++;
            region->significant = region->q_value <= merging->fdr ? "yes" : "no";
        }
    }
}

int spoor_series_merge(const spoor_series_merging *merging, spoor_table *regions, size_t *best_out,
                       size_t most_best, spoor_error *error)
{
    const size_t num_rows = merging->snps->num_rows;
    spoor_arena arena = {0};
    merger self = {merging, SPOOR_NEW(&arena, bool, num_rows)};
    for (size_t sample = 0; sample < merging->data->names.count; sample++) {
        self.typical_called += merging->data->samples[sample].alleles;
    }
    size_t count = 0;
    double least = INFINITY;
    for (size_t row = 0; row < num_rows; row++) {
        count += row_at(&self, row)->p_value <= SUGGESTIVE;
        least = fmin(least, row_at(&self, row)->p_value);
    }
    spoor_keyed_row *order = SPOOR_NEW(&arena, spoor_keyed_row, 2 * count + 2);
    double *values = SPOOR_NEW(&arena, double, count + 1);
    bool added = !arena.failed;
    count = 0;
    for (size_t row = 0; added && row < num_rows; row++) {
        const spoor_series_row *snp = row_at(&self, row);
        if (snp->p_value <= SUGGESTIVE || (snp->p_value == least && count == 0)) {
            order[count++] = (spoor_keyed_row){spoor_real_key(-snp->log_lr), (int32_t) row};
        }
    }
    if (added) {
        spoor_order_rows(order, order + count, count);
    }
    for (size_t index = 0; added && index < count; index++) {
        const size_t best = (size_t) order[index].row;
        if (!self.is_taken[best]) {
            if (regions->num_rows < most_best) {
                best_out[regions->num_rows] = best;
            }
            added = add_region(&self, best, regions);
        }
    }
    if (added) {
        judge(merging, regions, values);
    }
    spoor_arena_free(&arena);
    return added ? SPOOR_OK : spoor_no_memory(error);
}
