#include "infer/verdict/flags.h"

#include <math.h>

#include "base/memory.h"
#include "base/numeric.h"

/* Shares of the usual depth. */
#define LOW_DEPTH 0.75
#define HIGH_DEPTH 1.33

void spoor_data_summary_add(spoor_data_summary *summary, const spoor_contig *contig, int64_t start,
                            int64_t end)
{
    const spoor_quality_summary quality = spoor_quality_summarise(&contig->quality, start, end);
    summary->length += (double) (end - start + 1);
    summary->callable += (double) spoor_mask_bases(&contig->callable, start, end);
    summary->morgans += spoor_map_morgans(&contig->map, (double) end + 1) -
                        spoor_map_morgans(&contig->map, (double) start);
    summary->bases_out += (double) quality.bases_out;
    summary->records += quality.records;
    summary->filtered += quality.filtered;
    summary->excess += quality.excess;
    summary->missing += isnan(quality.missing_rate) ? 0 : quality.missing_rate * quality.records;
    /* With reads, depth decides which SNPs have records, so those cannot be its weights. */
    const bool has_reads = spoor_has_reads(contig->data.kind);
    const double depth = has_reads ? quality.typical_depth : quality.depth;
    const double weight = has_reads ? (double) (end - start + 1) : quality.records;
    summary->depth += isnan(depth) ? 0 : depth * weight;
    summary->depth_records += isnan(depth) ? 0 : weight;
    for (size_t site = spoor_lower_bound(contig->position, contig->num_sites, start);
         site < contig->num_sites && contig->position[site] <= end; site++) {
        const spoor_count count = contig->panels[0].counts[site];
        if (spoor_segregates(count)) {
            const double frequency = (double) count.derived / count.called;
            summary->snps++;
            summary->differences += 2 * frequency * (1 - frequency);
        }
    }
}

/* Whether a share is over twice the usual one, and by more than `margin`. */
static bool is_raised(double part, double whole, double usual_part, double usual_whole,
                      double margin)
{
    return part / whole > 2 * usual_part / usual_whole + margin;
}

/* A region with a quarter of its width on each side, as far as the data go. */
static spoor_quality_summary surroundings(const spoor_contig *contig, int64_t start, int64_t end,
                                          double *length_out)
{
    const int64_t flank = (end - start) / 4;
    const size_t count = contig->num_sites;
    const int64_t from = SPOOR_MAX(start - flank, count > 0 ? contig->position[0] : start);
    const int64_t to = SPOOR_MIN(end + flank, count > 0 ? contig->position[count - 1] : end);
    *length_out = (double) SPOOR_MAX(to - from + 1, 1);
    return spoor_quality_summarise(&contig->quality, from, SPOOR_MAX(to, from));
}

static double relative_depth(const spoor_data_summary *own, const spoor_data_summary *usual)
{
    return own->depth / own->depth_records / (usual->depth / usual->depth_records);
}

/* These are milder than the departures for which the reader takes bases out. A sweep has few SNPs
 * too, but then their minor alleles are rare. */
unsigned spoor_flags_of(const spoor_contig *contig, int64_t start, int64_t end,
                        const spoor_data_summary *usual)
{
    spoor_data_summary own = {0};
    spoor_data_summary_add(&own, contig, start, end);
    double length = 0;
    const spoor_quality_summary near = surroundings(contig, start, end, &length);
    /* In a genome that is full of small holes, every region has some. */
    unsigned flags =
        is_raised((double) near.bases_out, length, usual->bases_out, usual->length, 0.02) ||
                spoor_is_mostly_poor(contig, start, end)
            ? near.causes
            : 0;
    const double depth = relative_depth(&own, usual);
    if (own.records / own.callable < 0.4 * usual->records / usual->callable &&
        own.differences >= 0.7 * own.snps * usual->differences / usual->snps) {
        flags |= SPOOR_CAUSE_SPARSE;
    }
    if (is_raised(own.filtered, own.records, usual->filtered, usual->records, 0.1)) {
        flags |= SPOOR_CAUSE_FILTERED;
    }
    if (is_raised(own.missing, own.records, usual->missing, usual->records, 0.05)) {
        flags |= SPOOR_CAUSE_MISSING;
    }
    if (is_raised(own.excess, own.records, usual->excess, usual->records, 0.05)) {
        flags |= SPOOR_CAUSE_HETEROZYGOSITY;
    }
    if (!contig->sex_linked && (depth < LOW_DEPTH || depth > HIGH_DEPTH)) {
        flags |= SPOOR_CAUSE_DEPTH;
    }
    if (own.morgans / own.length < 0.2 * usual->morgans / usual->length) {
        flags |= SPOOR_FLAG_LOW_RECOMBINATION;
    }
    return flags | (contig->sex_linked ? SPOOR_FLAG_SEX_LINKED : 0);
}

bool spoor_is_mostly_poor(const spoor_contig *contig, int64_t start, int64_t end)
{
    double length = 0;
    const int64_t bases_out = surroundings(contig, start, end, &length).bases_out;
    return 3 * (double) bases_out > length;
}

bool spoor_lacks_reads(const spoor_contig *contig, int64_t start, int64_t end,
                       const spoor_data_summary *usual)
{
    spoor_data_summary own = {0};
    if (!spoor_has_reads(contig->data.kind) || contig->sex_linked) {
        return false;
    }
    spoor_data_summary_add(&own, contig, start, end);
    return relative_depth(&own, usual) < LOW_DEPTH;
}

void spoor_flags_print(unsigned flags, spoor_text *text)
{
    static const char *const others[] = {"inversion", "low_recombination", "sex_linked",
                                         "single_snp"};
    for (size_t bit = 0; bit < SPOOR_NUM_CAUSES + SPOOR_COUNT(others); bit++) {
        if (flags & 1U << bit) {
            spoor_text_printf(text, "%s%s", flags & ((1U << bit) - 1) ? "," : "",
                              bit < SPOOR_NUM_CAUSES ? spoor_cause_names[bit]
                                                     : others[bit - SPOOR_NUM_CAUSES]);
        }
    }
}
