#include "infer/tracts/observations.h"

#include "base/vector.h"

typedef uint16_t lanes __attribute__((vector_size(2 * SPOOR_GROUP), aligned(2), may_alias));

/* The group's bits of a row: of each haplotype, or of each individual's first and last. */
typedef struct {
    uint32_t first, last;
} copies;

static inline copies take(const spoor_bin_batch *batch, size_t place, const uint64_t *row)
{
    const spoor_panel *panel = batch->binned->contig->panels;
    if (row == NULL) {
        return (copies){0};
    }
    if (batch->binned->sequences.phased) {
        const uint32_t bits = (uint16_t) (row[place / 4] >> place % 4 * 16);
        return (copies){bits, bits};
    }
    if (panel->ploidy == 2) {
        const uint64_t bits = row[place / 2] >> place % 2 * 32;
        return (copies){spoor_extract_bits(bits, 0x55555555), spoor_extract_bits(bits, 0xaaaaaaaa)};
    }
    copies taken = {0};
    const uint32_t *firsts = panel->first_haplotype + place * SPOOR_GROUP;
    for (size_t lane = 0; lane < spoor_group_size(&batch->binned->sequences, place); lane++) {
        taken.first |= (uint32_t) spoor_bit(row, firsts[lane]) << lane;
        taken.last |= (uint32_t) spoor_bit(row, firsts[lane + 1] - 1) << lane;
    }
    return taken;
}

/* An individual with one call stands for that allele alone, as a male does on X. */
static inline uint32_t look(const spoor_bin_batch *batch, size_t place, uint32_t used, size_t site)
{
    const spoor_panel *panel = batch->binned->contig->panels;
    const copies derived = take(batch, place, spoor_derived_row(panel, site));
    const copies missing = take(batch, place, spoor_missing_row(panel, site));
    const uint32_t flip = batch->binned->kinds[site] & SPOOR_SNP_FLIPPED ? UINT16_MAX : 0;
    const uint32_t first = (derived.first ^ flip) & ~missing.first;
    const uint32_t last = (derived.last ^ flip) & ~missing.last;
    const bool needs_both = place != batch->group;
    const uint32_t called =
        used & ~(needs_both ? missing.first | missing.last : missing.first & missing.last);
    const uint32_t has = needs_both ? first & last : first | last;
    return (called & has) | (called & ~has) << SPOOR_GROUP;
}

static uint32_t used_lanes(const spoor_bin_batch *batch)
{
    return (1U << spoor_group_size(&batch->binned->sequences, batch->group)) - 1;
}

uint32_t SPOOR_DEFINE_KERNEL(spoor_observe_site)(const spoor_bin_batch *batch, size_t site)
{
    return look(batch, batch->group % batch->binned->sequences.num_firsts, used_lanes(batch), site);
}

static inline void tally(lanes *sums, uint32_t bits)
{
    const lanes each = {1,   2,   4,    8,    16,   32,   64,    128,
                        256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    *sums -= (lanes) ((each & (uint16_t) bits) != 0);
}

void SPOOR_DEFINE_KERNEL(spoor_observe)(const spoor_bin_batch *batch)
{
    const spoor_binned_contig *binned = batch->binned;
    const bool has_missing = binned->contig->panels[0].missing != NULL;
    const size_t place = batch->group % batch->binned->sequences.num_firsts;
    const uint32_t used = used_lanes(batch);
    for (size_t index = 0; index < batch->num_bins; index++) {
        const spoor_tract_bin *bin = &binned->bins[batch->first_bin + index];
        lanes has[SPOOR_NUM_SNP_KINDS] = {0};
        lanes lacks[SPOOR_NUM_SNP_KINDS] = {0};
        for (size_t site = bin->first_site; site < bin->end_site; site++) {
            const int kind = binned->kinds[site] % SPOOR_SNP_FLIPPED;
            const uint32_t seen = look(batch, place, used, site);
            tally(&has[kind], seen);
            tally(&lacks[kind], seen >> SPOOR_GROUP);
        }
        lanes *out = (lanes *) batch->counts[index].of;
        out[SPOOR_SEEN_PRIVATE] = has[SPOOR_SNP_PRIVATE];
        out[SPOOR_SEEN_MAJOR] = has[SPOOR_SNP_MAJOR];
        out[SPOOR_SEEN_NO_MAJOR] = lacks[SPOOR_SNP_MAJOR];
        out[SPOOR_SEEN_MINOR] = has[SPOOR_SNP_MINOR];
        out[SPOOR_SEEN_NO_MINOR] = lacks[SPOOR_SNP_MINOR];
        out[SPOOR_SEEN_MISMATCH] = (lanes) (lacks[SPOOR_SNP_COMMON] != 0) & 1;
        out[SPOOR_SEEN_MATCH] =
            (lanes) (has[SPOOR_SNP_COMMON] != 0) & 1 & ~out[SPOOR_SEEN_MISMATCH];
        lanes called = {0};
        tally(&called, used);
        out[SPOOR_SEEN_CALLED] = called * SPOOR_ALL_CALLED;
        const size_t num_sites = bin->end_site - bin->first_site;
        for (size_t lane = 0; has_missing && num_sites > 0 && lane < SPOOR_GROUP; lane++) {
            size_t calls = 0;
            for (int kind = 0; kind < SPOOR_NUM_SNP_KINDS; kind++) {
                calls += has[kind][lane] + lacks[kind][lane];
            }
            out[SPOOR_SEEN_CALLED][lane] = SPOOR_ALL_CALLED * calls / num_sites;
        }
    }
}
