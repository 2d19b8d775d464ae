#include "scan/linkage/mu_windows.h"

#include <math.h>

#include "base/numeric.h"
#include "scan/linkage/mu_patterns.h"
#include "scan/linkage/units.h"

/* A contig's first SNP further in than this many mean distances marks a slice of a chromosome. */
#define SPACINGS_BEFORE_A_SLICE 10

/* With under this share of the rare variants that a constant population has, they were filtered. */
#define LEAST_RARE 0.25

/* Where fewer than this are expected, one genealogy can leave so few by chance. */
#define TELLING_RARE 50

/* Callable bases. Where the sites may stop short of the end, those up to the last site: from the
 * contig's start or, in a slice, from just before the first site. */
static double region_length(const spoor_contig *contig)
{
    if (contig->end_is_known) {
        return (double) spoor_mask_bases(&contig->callable, contig->start, contig->end);
    }
    const int64_t first = contig->position[0];
    const int64_t last = contig->position[contig->num_sites - 1];
    const double lead = (double) spoor_mask_bases(&contig->callable, contig->start, first - 1);
    const double span = (double) spoor_mask_bases(&contig->callable, first, last);
    const double spacing = span / (double) contig->num_sites;
    return span + (lead > SPACINGS_BEFORE_A_SLICE * spacing ? spacing : lead);
}

/* Only callable bases count, so that a masked stretch is not taken for one without variation. */
static bool measure_variation(const spoor_mu_settings *settings, const spoor_contig *contig,
                              const spoor_snps *snps, spoor_arena *arena, spoor_mu_factors *factors)
{
    const size_t width = (size_t) settings->window_snps;
    int64_t *recent = SPOOR_NEW(arena, int64_t, width); /* Callable bases before the last SNPs. */
    if (recent == NULL) {
        return false;
    }
    const double length =
        settings->region_length > 0 ? (double) settings->region_length : region_length(contig);
    const double scale = (double) snps->count / (length * (double) width);
    const spoor_interval *interval = contig->callable.intervals;
    for (size_t run = 0, slot = 0; run < snps->num_runs; run++) {
        for (size_t snp = snps->runs[run].first; snp < snps->runs[run].end; snp++) {
            while (interval->end < snps->position[snp]) {
                interval++;
            }
            const int64_t bases = interval->bases_before + snps->position[snp] - interval->start;
            recent[slot] = bases;
            slot = slot + 1 == width ? 0 : slot + 1;
            if (snp + 1 >= width) {
                factors[snp + 1 - width].var =
                    snp + 1 - width < snps->runs[run].first
                        ? NAN
                        : (float) ((double) (bases - recent[slot]) * scale);
            }
        }
    }
    return true;
}

static uint32_t rarer_copies(spoor_count count)
{
    return SPOOR_MIN(count.derived, count.called - count.derived);
}

/* Which SNPs count as extreme, and what each adds to the factor. */
typedef struct {
    uint32_t most_copies;
    bool by_frequency; /* The copies are those that a fully called site would have. */
    double weight;
} extremes;

static uint32_t copies_by_rule(const extremes *rule, spoor_count count, uint32_t size)
{
    return rule->by_frequency
               ? (uint32_t) lround((double) rarer_copies(count) * size / count.called)
               : rarer_copies(count);
}

/* Where rare variants were filtered out, the rarest that are left stand in: enough of them to make
 * up the usual share of the SNPs, and weighed so that the factor keeps its usual mean. */
static bool choose_extremes(uint32_t slack, const spoor_panel *panel, const spoor_snps *snps,
                            spoor_arena *arena, extremes *rule_out)
{
    const uint32_t size = panel->num_haplotypes;
    const double harmonic = spoor_harmonic(size);
    *rule_out = (extremes){slack, false, harmonic};
    size_t found = 0;
    for (size_t snp = 0; snp < snps->count; snp++) {
        found += rarer_copies(panel->counts[snps->site[snp]]) <= slack;
    }
    const uint32_t classes = SPOOR_MIN(slack, size / 2);
    const double share =
        (spoor_harmonic(classes + 1) + harmonic - spoor_harmonic(size - classes)) / harmonic;
    const double expected = SPOOR_MIN(share, 1) * (double) snps->count;
    if ((double) found >= LEAST_RARE * expected || (found > 0 && expected < TELLING_RARE)) {
        return true;
    }
    size_t *with_copies = SPOOR_NEW(arena, size_t, (size_t) size + 1);
    if (with_copies == NULL) {
        return false;
    }
    extremes rule = {.by_frequency = true};
    for (size_t snp = 0; snp < snps->count; snp++) {
        with_copies[copies_by_rule(&rule, panel->counts[snps->site[snp]], size)]++;
    }
    for (found = 0; (double) found < expected;) {
        found += with_copies[++rule.most_copies];
    }
    rule.weight = harmonic * expected / (double) found;
    *rule_out = rule;
    return true;
}

static void measure_spectrum(const extremes *rule, size_t width, const spoor_panel *panel,
                             const spoor_snps *snps, spoor_mu_factors *factors)
{
    const uint32_t size = panel->num_haplotypes;
    const double scale = rule->weight / (double) width;
    int64_t in_window = 0;
    for (size_t snp = 0; snp < snps->count; snp++) {
        in_window +=
            copies_by_rule(rule, panel->counts[snps->site[snp]], size) <= rule->most_copies;
        if (snp + 1 >= width) {
            const size_t first = snp + 1 - width;
            factors[first].sfs = (float) (SPOOR_MAX((double) in_window, SPOOR_MU_FLOOR) * scale);
            in_window -=
                copies_by_rule(rule, panel->counts[snps->site[first]], size) <= rule->most_copies;
        }
    }
}

int spoor_mu_measure(const spoor_mu_settings *settings, const spoor_contig *contig,
                     const spoor_snps *snps, spoor_arena *arena, spoor_mu_windows *windows_out,
                     spoor_error *error)
{
    const size_t width = (size_t) settings->window_snps;
    *windows_out = (spoor_mu_windows){0};
    if (snps->count < width) {
        return SPOOR_OK;
    }
    const spoor_panel *panel = contig->panels;
    const spoor_units units = spoor_finest_units(panel);
    const size_t count = snps->count - width + 1;
    spoor_mu_factors *factors = SPOOR_NEW(arena, spoor_mu_factors, count);
    const spoor_mu_patterns patterns = {
        .width = width,
        .digests = SPOOR_NEW(arena, uint64_t, spoor_mu_ring_size(width)),
        .pattern_of = SPOOR_NEW(arena, uint64_t, spoor_mu_ring_size(width)),
        .copies = SPOOR_NEW(arena, spoor_pattern_copies, width + 1),
        .unused = SPOOR_NEW(arena, uint32_t, width),
        .site_rows = SPOOR_NEW(arena, uint64_t, spoor_units_site_words(&units)),
    };
    extremes rule;
    if (arena->failed || !measure_variation(settings, contig, snps, arena, factors) ||
        !choose_extremes((uint32_t) settings->slack, panel, snps, arena, &rule)) {
        return spoor_no_memory(error);
    }
    measure_spectrum(&rule, width, panel, snps, factors);
    SPOOR_KERNEL(spoor_mu_measure_patterns)(&patterns, &units, snps, factors);
    *windows_out = (spoor_mu_windows){count, factors, rule.by_frequency};
    return SPOOR_OK;
}
