#include "commands/scan/genealogies.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "infer/regions/tree.h"

enum {
    PLACES_TRIED = 32
};

/* NULL if the region's data can have no trees: they lack phase, or the rare variants that date
 * them. */
static const spoor_contig *contig_of(const spoor_scanner *scanner, const spoor_region *region)
{
    const spoor_subject *subject = &scanner->subjects[region->subject];
    const spoor_contig *contig = &subject->sample.contigs[region->peak.piece];
    const bool suits = spoor_arg_admit(contig, &(spoor_error){0}) == SPOOR_OK;
    return suits && !subject->traits.lacks_rare_variants ? contig : NULL;
}

static int warn_or_fail(const spoor_scanner *scanner, size_t rank, int status, spoor_error *error)
{
    if (!spoor_data_are_at_fault(status)) {
        return status;
    }
    spoor_log_note(scanner->request->log, "warning: region %zu has no tree: %s", rank + 1,
                   error->message);
    return SPOOR_OK;
}

typedef struct {
    const spoor_scanner *scanner;
    const spoor_table *regions;
    size_t count;
    /* At the first region of each subject that has trees, unless the user gave the sizes. */
    spoor_demography histories[SPOOR_DETAILED_REGIONS];
    spoor_table *nodes[SPOOR_DETAILED_REGIONS];
    int statuses[SPOOR_DETAILED_REGIONS];
    spoor_error errors[SPOOR_DETAILED_REGIONS];
} region_trees;

static size_t first_of_subject(const region_trees *self, size_t rank)
{
    const spoor_region *regions = self->scanner->regions;
    size_t first = 0;
    while (first < rank && (regions[first].subject != regions[rank].subject ||
                            contig_of(self->scanner, &regions[first]) == NULL)) {
        first++;
    }
    return first;
}

/* A region's own contig may be a short scaffold that its sweep fills, so sizes are read from the
 * contig with most SNPs. */
static size_t ordinary_contig(const spoor_sample *sample)
{
    size_t best = 0;
    for (size_t piece = 1; piece < sample->num_contigs; piece++) {
        best = sample->contigs[piece].num_sites > sample->contigs[best].num_sites ? piece : best;
    }
    return best;
}

/* Of some evenly spaced SNPs of a contig, the one with the most SNPs between it and both
 * the contig's ends and the best regions. */
static int64_t ordinary_position(const region_trees *self, size_t piece, const spoor_contig *contig)
{
    const spoor_region *regions = self->scanner->regions;
    size_t best = 0, widest = 0;
    for (size_t part = 1; part < PLACES_TRIED; part++) {
        const size_t site = contig->num_sites * part / PLACES_TRIED;
        size_t room = SPOOR_MIN(site, contig->num_sites - site);
        for (size_t other = 0; other < self->count; other++) {
            const size_t peak = spoor_lower_bound(
                contig->position, contig->num_sites,
                spoor_region_site(SPOOR_ROW(spoor_region_row, self->regions, other)));
            if (regions[other].peak.piece == piece) {
                room = SPOOR_MIN(room, SPOOR_MAX(site, peak) - SPOOR_MIN(site, peak));
            }
        }
        best = room > widest ? site : best;
        widest = SPOOR_MAX(widest, room);
    }
    return contig->position[best];
}

/* If the data do not allow it, each tree tries for itself, and says why it cannot. */
static int find_sizes(void *context, size_t rank, int worker, spoor_error *error)
{
    (void) worker;
    region_trees *self = context;
    const spoor_scan_request *request = self->scanner->request;
    const spoor_region *region = &self->scanner->regions[rank];
    if (contig_of(self->scanner, region) == NULL || first_of_subject(self, rank) < rank ||
        spoor_biology_states_history(&request->settings->biology)) {
        return SPOOR_OK;
    }
    const spoor_sample *sample = &self->scanner->subjects[region->subject].sample;
    const size_t piece = ordinary_contig(sample);
    const spoor_contig *contig = &sample->contigs[piece];
    const int status =
        spoor_sizes_near(contig, &request->settings->biology, request->seed,
                         ordinary_position(self, piece, contig), &self->histories[rank], error);
    return spoor_data_are_at_fault(status) ? SPOOR_OK : status;
}

static int infer_tree(void *context, size_t rank, int worker, spoor_error *error)
{
    (void) worker;
    region_trees *self = context;
    const spoor_scan_request *request = self->scanner->request;
    const spoor_region *region = &self->scanner->regions[rank];
    const spoor_contig *contig = contig_of(self->scanner, region);
    self->nodes[rank] = spoor_table_create(spoor_found_layouts[SPOOR_FOUND_TREES].columns);
    if (self->nodes[rank] == NULL) {
        return spoor_no_memory(error);
    }
    if (contig != NULL) {
        const spoor_region_row *row = SPOOR_ROW(spoor_region_row, self->regions, rank);
        spoor_biology_settings biology = request->settings->biology;
        spoor_demography *history = &self->histories[first_of_subject(self, rank)];
        biology.demes.content = history->num_demes > 0 ? history : biology.demes.content;
        self->statuses[rank] =
            spoor_region_tree(contig, &biology, request->seed, spoor_region_site(row),
                              (int64_t) rank + 1, self->nodes[rank], &self->errors[rank]);
    }
    return SPOOR_OK;
}

int spoor_scan_genealogies(const spoor_scanner *scanner, spoor_findings *findings,
                           spoor_error *error)
{
    spoor_table *nodes = findings->tables[SPOOR_FOUND_TREES];
    const size_t count = SPOOR_MIN(scanner->num_regions, SPOOR_DETAILED_REGIONS);
    region_trees self = {scanner, findings->tables[SPOOR_FOUND_REGIONS], count};
    int status = spoor_parallel_for(count, find_sizes, &self, error);
    status = status ? status : spoor_parallel_for(count, infer_tree, &self, error);
    for (size_t rank = 0; rank < count; rank++) {
        if (status == SPOOR_OK && self.statuses[rank] != SPOOR_OK) {
            *error = self.errors[rank];
            status = warn_or_fail(scanner, rank, self.statuses[rank], error);
        } else if (status == SPOOR_OK) {
            status =
                spoor_table_append(nodes, self.nodes[rank], 0, self.nodes[rank]->num_rows, error);
        }
        spoor_table_free(self.nodes[rank]);
        spoor_demography_free(&self.histories[rank]);
    }
    return status;
}
