#include "trees/strength/lineages.h"

#include "base/numeric.h"
#include "trees/lineage_test.h"

double spoor_allele_tree_log_p(const spoor_allele_tree *tree)
{
    const size_t carriers = tree->derived.num_times;
    if (carriers < 3) {
        return 0;
    }
    const size_t others = tree->ancestral.num_times + 1;
    const size_t lost = spoor_lower_bound_real(tree->ancestral.times, others - 1,
                                               tree->derived.times[carriers - 2]);
    return spoor_lineage_log_p((uint32_t) (carriers + others), (uint32_t) (others - lost + 2), 2,
                               (uint32_t) carriers);
}
