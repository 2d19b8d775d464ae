#include "io/input/sync.h"

#include "io/input/vcf_columns.h"

enum {
    NUM_COUNTS = 6,
    MOST_DIGITS = 9
};

static const char base_of_column[] = "ATCG";

typedef struct {
    uint32_t of[SPOOR_NUM_BASES];
} base_counts;

/* Returns the end of a pool's counts, or NULL if they are malformed. A masked site has dots. */
static const char *read_counts_in_full(const char *at, base_counts *counts_out)
{
    for (int column = 0; column < NUM_COUNTS; column++) {
        const char *start = at;
        uint32_t count = 0;
        for (; (unsigned) (*at - '0') < 10 && at - start < MOST_DIGITS; at++) {
            count = 10 * count + (uint32_t) (*at - '0');
        }
        if ((at == start && *at++ != '.') || (column + 1 < NUM_COUNTS && *at++ != ':')) {
            return NULL;
        }
        if (column < SPOOR_NUM_BASES) {
            counts_out->of[column] = count;
        }
    }
    return spoor_ends_word(*at) ? at : NULL;
}

/* The usual pool has counts of under five digits, in under 16 bytes. */
static inline const char *read_counts(const char *at, base_counts *counts_out)
{
    const spoor_short_bytes text = *(const spoor_short_bytes *) at;
    const uint32_t colons = spoor_short_mask(text == ':');
    const uint32_t others = spoor_short_mask((text < '0') | (text > ':')) | 1U << 16;
    const unsigned end = (unsigned) __builtin_ctz(others);
    const uint32_t stops = (colons & ((1U << end) - 1)) | 1U << end;
    const uint32_t digits = ~stops & ((1U << end) - 1);
    const uint32_t fours = digits & digits >> 1 & digits >> 2 & digits >> 3;
    if (__builtin_popcount(stops) != NUM_COUNTS || (stops & (stops << 1 | 1)) != 0 ||
        (fours & digits >> 4) != 0 || !spoor_ends_word(at[end])) {
        return read_counts_in_full(at, counts_out);
    }
    uint32_t left = stops;
    for (unsigned column = 0, start = 0; column < SPOOR_NUM_BASES; column++, left &= left - 1) {
        const unsigned stop = (unsigned) __builtin_ctz(left);
        counts_out->of[column] = (uint32_t) spoor_short_number(at + start, stop - start);
        start = stop + 1;
    }
    return at + end;
}

/* The two commonest bases, with REF first if it is one of them. It wins ties. */
static inline void choose_pair(const uint64_t *totals, char reference, unsigned pair_out[2])
{
    uint64_t keys[SPOOR_NUM_BASES];
    for (unsigned column = 0; column < SPOOR_NUM_BASES; column++) {
        keys[column] =
            totals[column] << 3 | (uint64_t) (base_of_column[column] == reference) << 2 | column;
    }
    const uint64_t winners[] = {SPOOR_MAX(keys[0], keys[1]), SPOOR_MAX(keys[2], keys[3])};
    const uint64_t loser = SPOOR_MAX(SPOOR_MIN(keys[0], keys[1]), SPOOR_MIN(keys[2], keys[3]));
    const uint64_t first = SPOOR_MAX(winners[0], winners[1]);
    const uint64_t second = SPOOR_MAX(SPOOR_MIN(winners[0], winners[1]), loser);
    pair_out[0] = (second & 4 ? second : first) & 3;
    pair_out[1] = (second & 4 ? first : second) & 3;
}

static int fail_pool(const char *at, size_t pool, size_t num_pools, spoor_error *error)
{
    if (*at == '\n' || pool == num_pools) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the line has %s pools than the first's %zu",
                          pool < num_pools ? "fewer" : "more", num_pools);
    }
    const spoor_span word = spoor_take_word(&at);
    return spoor_fail(error, SPOOR_ERR_DATA, "pool %zu has '%.*s', not A:T:C:G:N:deletion",
                      pool + 1, (int) SPOOR_MIN(word.length, 60), word.start);
}

static inline int decode_pools(const char **text, spoor_batch *batch, spoor_site *site,
                               spoor_error *error)
{
    const size_t num_pools = batch->data.num_samples;
    base_counts *counts = batch->scratch;
    uint64_t totals[SPOOR_NUM_BASES] = {0};
    const char *at = *text;
    for (size_t pool = 0; pool < num_pools; pool++) {
        const char *end = read_counts(at, &counts[pool]);
        if (end == NULL) {
            return fail_pool(at, pool, num_pools, error);
        }
        at = spoor_skip_partings(end);
        for (int column = 0; column < SPOOR_NUM_BASES; column++) {
            totals[column] += counts[pool].of[column];
        }
    }
    if (*at != '\n') {
        return fail_pool(at, num_pools, num_pools, error);
    }
    *text = at + 1;
    unsigned pair[2];
    choose_pair(totals, site->reference, pair);
    spoor_read_counts *cells = spoor_batch_cells(batch, site);
    for (size_t pool = 0; pool < num_pools; pool++) {
        cells[pool] = (spoor_read_counts){{counts[pool].of[pair[0]], counts[pool].of[pair[1]]}};
    }
    site->bases[0] = base_of_column[pair[0]];
    site->bases[1] = base_of_column[pair[1]];
    site->other_reads = (uint32_t) (totals[0] + totals[1] + totals[2] + totals[3] -
                                    totals[pair[0]] - totals[pair[1]]);
    return SPOOR_KERNEL(spoor_batch_add_cells)(batch, error);
}

int SPOOR_DEFINE_KERNEL(spoor_sync_decode)(const spoor_source *source, spoor_span text,
                                           spoor_batch *batch, spoor_error *error)
{
    if (batch->scratch == NULL && !(batch->scratch = SPOOR_NEW(&batch->scratch_arena, base_counts,
                                                               batch->data.num_samples))) {
        return spoor_no_memory(error);
    }
    int status = SPOOR_OK;
    for (const char *at = text.start; status == SPOOR_OK && at < text.start + text.length;) {
        batch->num_lines++;
        at = spoor_skip_partings(at);
        if (*at == '\n' || *at == '#') {
            at = (const char *) rawmemchr(at, '\n') + 1;
            continue;
        }
        spoor_site *site = spoor_batch_start(batch);
        if (site == NULL) {
            return spoor_no_memory(error);
        }
        site->contig = spoor_take_word(&at);
        const spoor_span position = spoor_take_word(&at);
        const spoor_span reference = spoor_take_word(&at);
        if (!spoor_parse_position(position, &site->position) || reference.length != 1) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "expected a contig, a position and a base, but found '%.*s'",
                              (int) SPOOR_MIN(at - site->contig.start, 60), site->contig.start);
        }
        site->last = site->position;
        site->reference = spoor_upper(*reference.start);
        if (spoor_source_passes_over(source, batch, site)) {
            site->fate = SPOOR_OUTSIDE_REGION;
            at = (const char *) rawmemchr(at, '\n') + 1;
        } else {
            status = decode_pools(&at, batch, site, error);
        }
    }
    return status;
}
