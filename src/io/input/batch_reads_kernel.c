/* From the cells of a site to its populations' shares. */
#include "io/input/batch.h"

#include "base/numeric.h"

/* An outgroup's pool is taken to have one allele if the other has no more of its reads. */
#define MOST_STRAY_READS 0.05

static inline void sum_reads(const spoor_read_counts *cells, const spoor_group *group,
                             double sums_out[2])
{
    uint64_t sums[2] = {0};
    for (size_t member = 0; member < group->count; member++) {
        sums[0] += cells[group->samples[member]].of[0];
        sums[1] += cells[group->samples[member]].of[1];
    }
    sums_out[0] = (double) (int64_t) sums[0];
    sums_out[1] = (double) (int64_t) sums[1];
}

static void add_pools(spoor_batch *batch, spoor_site *site)
{
    const spoor_membership *membership = batch->membership;
    const spoor_read_counts *cells = spoor_batch_cells(batch, site);
    spoor_panel_counts *shares = spoor_batch_shares(batch, site);
    double reads[2];
    for (size_t panel = 0; panel < membership->num_panels; panel++) {
        const spoor_group *group = &membership->groups[panel];
        sum_reads(cells, group, reads);
        site->thin |= reads[0] + reads[1] < 2;
        site->missing += (float) (reads[0] + reads[1] == 0) / (float) membership->num_panels;
        if (!site->lacks_alt) {
            shares[panel] =
                (spoor_panel_counts){.count = spoor_pool_count(reads, group->pool_size)};
            site->count.called += shares[panel].count.called;
            site->count.derived += shares[panel].count.derived;
        }
    }
    sum_reads(cells, &membership->groups[spoor_membership_outgroup(membership)], reads);
    if (SPOOR_MIN(reads[0], reads[1]) < MOST_STRAY_READS * (reads[0] + reads[1])) {
        site->ancestral = site->bases[reads[1] > reads[0]];
    }
}

static int add_individuals(spoor_batch *batch, spoor_site *site, spoor_error *error)
{
    spoor_calls *calls = &batch->calls;
    if (!spoor_calls_start(calls, 2)) {
        return spoor_no_memory(error);
    }
    const bool any_missing = SPOOR_KERNEL(spoor_likeliest_genotypes)(
        spoor_batch_cells(batch, site), calls->num_samples,
        spoor_calls_words(calls, SPOOR_CALL_ALT), spoor_calls_words(calls, SPOOR_CALL_MISSING));
    calls->used = 1U << SPOOR_CALL_ALT | (unsigned) any_missing << SPOOR_CALL_MISSING;
    const char reference = site->reference;
    const int status = SPOOR_KERNEL(spoor_batch_add)(batch, error);
    site->reference = reference;
    return status;
}

int SPOOR_DEFINE_KERNEL(spoor_batch_add_cells)(spoor_batch *batch, spoor_error *error)
{
    const spoor_data *data = &batch->data;
    spoor_site *site = &batch->sites[batch->num_sites - 1];
    if (site->fate != SPOOR_USED || batch->keeps_calls) {
        return SPOOR_OK;
    }
    const void *cells = spoor_batch_cells(batch, site);
    site->has_depth = true;
    if (data->kind != SPOOR_POOLED_READS) {
        site->lacks_alt = site->lacks_alt || !spoor_shows_snp(data, cells);
        site->depth = SPOOR_KERNEL(spoor_site_depth)(data, cells);
        return add_individuals(batch, site, error);
    }
    const spoor_read_counts all = spoor_pooled_reads(data, cells);
    /* One read is never enough, and most bases of a genome have no more. */
    site->lacks_alt = site->lacks_alt ||
                      (data->least_evidence > 0 &&
                       (all.of[1] < 2 || !spoor_is_enough(data, spoor_pooled_evidence(data, all))));
    site->depth = spoor_pooled_depth(data, all);
    add_pools(batch, site);
    return SPOOR_OK;
}
