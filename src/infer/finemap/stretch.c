#include "infer/finemap/stretch.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "phase/contig.h"

/* The unit is first judged from so many sites on either side, which are about its reach. */
enum {
    FLANKING_SITES = 4000
};

static double unit_around(const spoor_contig *contig, int64_t start, int64_t end)
{
    const size_t first = spoor_lower_bound(contig->position, contig->num_sites, start);
    const size_t last =
        spoor_lower_bound(contig->position, contig->num_sites, end) + FLANKING_SITES;
    spoor_panel panels[2];
    const spoor_contig near = spoor_contig_stretch(
        contig, first > FLANKING_SITES ? contig->position[first - FLANKING_SITES] : contig->start,
        last < contig->num_sites ? contig->position[last] : contig->end, panels);
    return fmin(spoor_unit_length(&near), (double) (contig->end - contig->start + 1));
}

/* On a copy of the rows. A poor phase misleads the networks more than none does. */
static int phase_stretch(spoor_sweep_stretch *stretch, spoor_phase_account *account,
                         spoor_error *error)
{
    if (!spoor_contig_needs_phase(&stretch->contig)) {
        return SPOOR_OK;
    }
    spoor_contig contig = stretch->contig;
    spoor_panel panels[2] = {stretch->panels[0], stretch->panels[1]};
    contig.panels = panels;
    for (size_t index = 0; index < SPOOR_MIN(contig.num_panels, 2); index++) {
        const size_t words = contig.num_sites * panels[index].words_per_site;
        panels[index].derived = SPOOR_NEW(&stretch->arena, uint64_t, words);
        if (panels[index].derived == NULL) {
            return spoor_no_memory(error);
        }
        memcpy(panels[index].derived, stretch->panels[index].derived, words * sizeof(uint64_t));
    }
    spoor_phase_account own = {0};
    const int status = spoor_contig_phase(&contig, NULL, &own, error);
    if (status == SPOOR_OK && !spoor_phase_is_poor(&own)) {
        memcpy(stretch->panels, panels, sizeof(panels));
        account->heterozygotes += own.heterozygotes;
        account->unsteady += own.unsteady;
    }
    return status == SPOOR_ERR_UNSUITED ? SPOOR_OK : status;
}

int spoor_sweep_stretch_open(spoor_sweep_stretch *stretch, const spoor_contig *contig,
                             int64_t start, int64_t end, spoor_phase_account *phased,
                             spoor_error *error)
{
    *stretch = (spoor_sweep_stretch){0};
    spoor_contig whole = *contig;
    whole.num_panels = SPOOR_MIN(contig->num_panels, 2);
    /* A VCF of a region states the length of the whole chromosome. */
    if (whole.num_sites > 0 && !whole.end_is_known) {
        whole.start = SPOOR_MAX(whole.start, whole.position[0]);
        whole.end = SPOOR_MIN(whole.end, whole.position[whole.num_sites - 1]);
    }
    const double unit = unit_around(&whole, start, end);
    start = SPOOR_CLAMP(start, whole.start, whole.end);
    end = SPOOR_CLAMP(end, whole.start, whole.end);
    if ((double) (end - start) > SPOOR_MOST_UNITS * unit) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "%s:%" PRId64 "-%" PRId64 " is too long for one sweep; choose a --region "
                          "of at most %.0f bp",
                          contig->name, start, end, SPOOR_MOST_UNITS * unit);
    }
    const int64_t reach = llrint(SPOOR_MARKER_REACH * unit);
    stretch->contig = spoor_contig_stretch(&whole, SPOOR_MAX(start - reach, whole.start),
                                           SPOOR_MIN(end + reach, whole.end), stretch->panels);
    stretch->first_site = spoor_lower_bound(whole.position, whole.num_sites, stretch->contig.start);
    const size_t count = SPOOR_MIN(spoor_count_groups(whole.panels), SPOOR_MOST_HAPLOTYPE_GROUPS);
    int status = phased != NULL ? phase_stretch(stretch, phased, error) : SPOOR_OK;
    while (status == SPOOR_OK && stretch->num_groups < count) {
        const spoor_haplotype_group group = spoor_group_at(stretch->panels, stretch->num_groups);
        status = spoor_markers_build(&stretch->contig, &group,
                                     &stretch->groups[stretch->num_groups++], error);
    }
    return status;
}

void spoor_sweep_stretch_free(spoor_sweep_stretch *stretch)
{
    for (size_t group = 0; group < stretch->num_groups; group++) {
        spoor_arena_free(&stretch->groups[group].arena);
    }
    stretch->num_groups = 0;
    spoor_arena_free(&stretch->arena);
}
