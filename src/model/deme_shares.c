#include "model/deme_shares.h"

#include <math.h>

void spoor_divert_shares(double *shares, size_t num_demes, size_t deme,
                         const spoor_ancestor *sources, size_t num_sources)
{
    for (double *row = shares; row < shares + num_demes * num_demes; row += num_demes) {
        const double share = row[deme];
        for (size_t source = 0; source < num_sources; source++) {
            row[sources[source].deme] += share * sources[source].proportion;
            row[deme] = fmax(row[deme] - share * sources[source].proportion, 0);
        }
    }
}
