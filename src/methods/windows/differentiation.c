#include "methods/windows/differentiation.h"

#include <math.h>

#include "base/numeric.h"
#include "methods/windows/statistics.h"

typedef struct {
    double differences;
    size_t compared;
    double between, within; /* At the sites with two calls in each population. */
} hudson_sums;

/* `unlike` counts the unordered pairs that differ: across the two, and within each. */
static inline void add_site(hudson_sums *sums, const spoor_sample_size *first,
                            const spoor_sample_size *second, double unlike_across,
                            double unlike_in_first, double unlike_in_second)
{
    const double between = unlike_across * first->per_call * second->per_call;
    sums->differences += between;
    sums->compared += first->per_call * second->per_call > 0;
    if (first->per_pair > 0 && second->per_pair > 0) {
        sums->between += between;
        sums->within += unlike_in_first * first->per_pair + unlike_in_second * second->per_pair;
    }
}

spoor_hudson spoor_hudson_between(const spoor_sample_size *sizes, const spoor_contig *contig,
                                  const spoor_panel *first, const spoor_panel *second,
                                  const spoor_window *window)
{
    hudson_sums sums = {0};
    for (size_t site = window->first_site; site < window->end_site; site++) {
        const spoor_count a = first->counts[site];
        const spoor_count b = second->counts[site];
        const int64_t a_ancestral = a.called - a.derived;
        const int64_t b_ancestral = b.called - b.derived;
        add_site(&sums, &sizes[a.called], &sizes[b.called],
                 (double) (a.derived * b_ancestral + b.derived * a_ancestral),
                 (double) (a.derived * a_ancestral), (double) (b.derived * b_ancestral));
    }
    const bool has_sites = window->end_site > window->first_site;
    size_t site = 0;
    size_t end = 0;
    for (spoor_multiallelic_range(contig, window, &site, &end); site < end; site++) {
        const spoor_allele_counts *a = &first->multiallelic[site];
        const spoor_allele_counts *b = &second->multiallelic[site];
        add_site(&sums, &sizes[spoor_allele_calls(a)], &sizes[spoor_allele_calls(b)],
                 spoor_unlike_pairs(a, b), spoor_unlike_pairs(a, a) / 2,
                 spoor_unlike_pairs(b, b) / 2);
    }
    return (spoor_hudson){has_sites && sums.compared == 0 ? NAN : sums.differences,
                          sums.between > 0 ? 1 - sums.within / (2 * sums.between) : NAN};
}

double spoor_weir_cockerham_fst(const spoor_panel *first, const spoor_panel *second,
                                const spoor_window *window)
{
    double among = 0;
    double total = 0;
    for (size_t site = window->first_site; site < window->end_site; site++) {
        const uint32_t *a = first->genotypes[site].with_dosage;
        const uint32_t *b = second->genotypes[site].with_dosage;
        const double a_size = a[0] + a[1] + a[2];
        const double b_size = b[0] + b[1] + b[2];
        const double size = a_size + b_size;
        if (a_size == 0 || b_size == 0 || size == 2) {
            continue;
        }
        const double a_copies = a[1] + 2.0 * a[2];
        const double b_copies = b[1] + 2.0 * b[2];
        const double mean_size = size / 2;
        const double corrected_size = 2 * a_size * b_size / size;
        const double p = (a_copies + b_copies) / (2 * size);
        const double gap = (a_copies / a_size - b_copies / b_size) / 2;
        const double variance = gap * gap * corrected_size / size;
        const double heterozygosity = (a[1] + b[1]) / size;
        const double rest = p * (1 - p) - variance / 2;
        const double between_populations =
            mean_size / corrected_size * (variance - (rest - heterozygosity / 4) / (mean_size - 1));
        const double between_individuals =
            (mean_size * rest - (size - 1) * heterozygosity / 4) / (mean_size - 1);
        among += between_populations;
        total += between_populations + between_individuals + heterozygosity / 2;
    }
    return total > 0 ? among / total : NAN;
}

/* The length of the path between two populations that an Fst implies. */
static double branch_length(double fst)
{
    return isnan(fst) ? NAN : -log1p(-SPOOR_CLAMP(fst, 0.0, 0.99999));
}

void spoor_describe_branch(double with_second, double with_third, double of_others, double *values)
{
    const double own = branch_length(with_second) + branch_length(with_third);
    const double others = branch_length(of_others);
    values[SPOOR_STAT_PBS] = (own - others) / 2;
    values[SPOOR_STAT_PBS_N1] = values[SPOOR_STAT_PBS] / (1 + (own + others) / 2);
}
