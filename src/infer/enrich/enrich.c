#include "infer/enrich/enrich.h"

#include <string.h>

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/text.h"
#include "infer/enrich/membership.h"
#include "infer/enrich/null_counts.h"
#include "infer/enrich/places.h"
#include "model/naming.h"

#define FIELD(name) offsetof(spoor_enrichment_settings, name)

const spoor_option spoor_enrichment_options[] = {
    {"draws", SPOOR_OPTION_INTEGER, FIELD(num_draws), "N", "9999", "Times the regions are moved",
     .low = 99, .high = 1e7},
    {"flank", SPOOR_OPTION_INTEGER, FIELD(flank), "BP", "0",
     "A region also touches the genes this near", .low = 0, .high = 1e9},
    {"merge", SPOOR_OPTION_INTEGER, FIELD(gap), "BP", NULL,
     "Regions this near each other are one (default: their median width)", .low = 0, .high = 1e9,
     .absent = -1},
    {0},
};

enum {
    BATCH_DRAWS = 16
};

/* The two placings that are judged. */
enum {
    REAL,
    CONTROL,
    NUM_JUDGED
};

typedef struct {
    int32_t *counts;       /* A row of sets for each draw of a batch. */
    uint32_t *last_region; /* That touched each set, plus one. */
    uint32_t *placing, *taken;
} workspace;

typedef struct {
    const spoor_enrichment_settings *settings;
    const spoor_gene_sets *sets;
    uint64_t seed;
    spoor_set_membership membership;
    spoor_places places;
    int64_t *gene_contigs; /* By contig of the places: its number among those of the genes. */
    workspace *spaces;
    spoor_null_counts null;
    int32_t *counts[NUM_JUDGED];
    double *p_values[NUM_JUDGED], *q_values[NUM_JUDGED];
    int64_t *sizes;
    spoor_text *hits;
    spoor_arena arena;
} tester;

/* `hits` may be NULL. */
static void count_touches(const tester *self, const workspace *space, int32_t *counts,
                          spoor_text *hits)
{
    const spoor_set_membership *membership = &self->membership;
    const spoor_places *places = &self->places;
    uint32_t *last_region = space->last_region;
    memset(counts, 0, self->sets->sets.count * sizeof(*counts));
    memset(last_region, 0, self->sets->sets.count * sizeof(*last_region));
    for (uint32_t region = 0; region < places->num_regions; region++) {
        const spoor_place place = places->places[space->placing[region]];
        const spoor_interval span =
            spoor_place_span(place, places->regions[region].width + 2 * self->settings->flank);
        size_t count = 0;
        const spoor_gene *run = spoor_genes_on(membership->genes, self->gene_contigs[place.contig],
                                               span.start, span.end, &count);
        for (const spoor_gene *gene = run; gene < run + count; gene++) {
            const size_t *first = membership->first + (gene - membership->genes->genes);
            for (size_t at = first[0]; gene->end >= span.start && at < first[1]; at++) {
                const uint32_t set = membership->sets[at];
                counts[set] += last_region[set] != region + 1;
                last_region[set] = region + 1;
                if (hits != NULL) {
                    spoor_text_printf(&hits[set], "%s%s", hits[set].length ? "," : "", gene->name);
                }
            }
        }
    }
}

/* Draw 0 is the control. */
static void count_draw(const tester *self, const workspace *space, size_t draw, int32_t *counts)
{
    spoor_random random = spoor_random_stream(self->seed, draw);
    spoor_places_draw(&self->places, &random, (uint32_t) draw + 1, space->taken, space->placing);
    count_touches(self, space, counts, NULL);
}

static size_t batch_size(const tester *self, size_t batch)
{
    return SPOOR_MIN((size_t) self->settings->num_draws - batch * BATCH_DRAWS, BATCH_DRAWS);
}

static int draw_batch(void *context, size_t batch, int worker, spoor_error *error)
{
    (void) error;
    const tester *self = context;
    const workspace *space = &self->spaces[worker];
    for (size_t draw = 0; draw < batch_size(self, batch); draw++) {
        count_draw(self, space, 1 + batch * BATCH_DRAWS + draw,
                   space->counts + draw * self->sets->sets.count);
    }
    return SPOOR_OK;
}

static int collect_batch(void *context, size_t batch, int worker, spoor_error *error)
{
    (void) error;
    tester *self = context;
    spoor_null_counts_add(&self->null, self->spaces[worker].counts, batch_size(self, batch));
    return SPOOR_OK;
}

static bool allocate(tester *self)
{
    const size_t count = self->sets->sets.count, workers = (size_t) spoor_parallel_width();
    spoor_arena *arena = &self->arena;
    self->spaces = SPOOR_NEW(arena, workspace, workers);
    for (size_t worker = 0; !arena->failed && worker < workers; worker++) {
        self->spaces[worker] = (workspace){SPOOR_NEW(arena, int32_t, BATCH_DRAWS * count),
                                           SPOOR_NEW(arena, uint32_t, count),
                                           SPOOR_NEW(arena, uint32_t, self->places.num_regions),
                                           SPOOR_NEW(arena, uint32_t, self->places.num_places)};
    }
    for (int placing = 0; placing < NUM_JUDGED; placing++) {
        self->counts[placing] = SPOOR_NEW(arena, int32_t, count);
        self->p_values[placing] = SPOOR_NEW(arena, double, count);
        self->q_values[placing] = SPOOR_NEW(arena, double, count);
    }
    const spoor_names *contigs = self->places.contigs;
    self->gene_contigs = SPOOR_NEW(arena, int64_t, contigs->count);
    for (size_t contig = 0; !arena->failed && contig < contigs->count; contig++) {
        self->gene_contigs[contig] =
            spoor_contig_find(&self->membership.genes->contigs, contigs->items[contig]);
    }
    self->sizes = SPOOR_NEW(arena, int64_t, count);
    self->hits = SPOOR_NEW(arena, spoor_text, count);
    return !arena->failed;
}

static int judge(tester *self, spoor_error *error)
{
    for (size_t region = 0; region < self->places.num_regions; region++) {
        self->spaces->placing[region] = self->places.regions[region].home;
    }
    count_touches(self, self->spaces, self->counts[REAL],
                  self->sets->features.num_genes > 0 ? NULL : self->hits);
    count_draw(self, self->spaces, 0, self->counts[CONTROL]);
    self->null = spoor_null_counts_start(self->sets->sets.count, self->places.num_regions,
                                         self->counts[CONTROL], &self->arena);
    const size_t batches = ((size_t) self->settings->num_draws - 1) / BATCH_DRAWS + 1;
    int status = self->arena.failed
                     ? spoor_no_memory(error)
                     : spoor_parallel_ordered(batches, draw_batch, collect_batch, self, error);
    for (int placing = 0; status == SPOOR_OK && placing < NUM_JUDGED; placing++) {
        if (!spoor_null_counts_judge(&self->null, self->counts[placing], self->p_values[placing],
                                     self->q_values[placing])) {
            status = spoor_no_memory(error);
        }
    }
    return status;
}

static void count_callable_genes(const tester *self, const spoor_mask_set *callable)
{
    const spoor_set_membership *membership = &self->membership;
    const spoor_genes *genes = membership->genes;
    for (size_t index = 0; index < genes->num_genes; index++) {
        const spoor_gene *gene = &genes->genes[index];
        const spoor_mask *mask = spoor_mask_set_find(callable, genes->contigs.items[gene->contig]);
        const bool is_callable = mask != NULL && spoor_mask_bases(mask, gene->start, gene->end) > 0;
        for (size_t at = membership->first[index]; at < membership->first[index + 1]; at++) {
            self->sizes[membership->sets[at]] += is_callable;
        }
    }
}

static int compare_rows(const void *first, const void *second)
{
    const spoor_set_row *a = first, *b = second;
    return a->p_value != b->p_value ? SPOOR_COMPARE(a->p_value, b->p_value)
                                    : strcmp(a->set, b->set);
}

static bool add_rows(const tester *self, spoor_table *table)
{
    for (size_t set = 0; set < self->sets->sets.count; set++) {
        if (self->sizes[set] == 0) {
            continue;
        }
        spoor_set_row *row = SPOOR_ADD_ROW(spoor_set_row, table);
        const spoor_text *hits = &self->hits[set];
        if (row == NULL || hits->failed) {
            return false;
        }
        const double expected = self->null.sums[set] / (double) self->null.num_draws;
        *row = (spoor_set_row){spoor_table_intern(table, self->sets->sets.items[set]),
                               self->sizes[set],
                               (int64_t) self->places.num_regions,
                               self->counts[REAL][set],
                               expected,
                               expected > 0 ? self->counts[REAL][set] / expected : NAN,
                               self->p_values[REAL][set],
                               self->q_values[REAL][set],
                               self->p_values[CONTROL][set],
                               self->q_values[CONTROL][set],
                               hits->length > 0 ? spoor_table_intern(table, hits->data) : NULL};
    }
    if (table->num_rows > 0 && !table->lost_text) {
        qsort(table->cells, table->num_rows, sizeof(spoor_set_row), compare_rows);
    }
    return !table->lost_text;
}

static void add_notes(const tester *self, const spoor_surveyed *survey, spoor_table *table)
{
    const spoor_gene_sets *sets = self->sets;
    if (self->membership.num_matched < sets->members.count) {
        spoor_table_note(table, "the annotation has %zu of the %zu genes of %s",
                         self->membership.num_matched, sets->members.count, sets->path);
    }
    if (self->places.num_outside > 0) {
        spoor_table_note(table, "regions outside the callable genome are left out: %zu",
                         self->places.num_outside);
    }
    if (survey->maps.contigs.count == 0) {
        spoor_table_note(table, "without --map, sets of genes where recombination is low look "
                                "enriched by chance");
    }
    static const char *const labels[] = {"the regions", "a negative control of moved regions"};
    for (int placing = 0; placing < NUM_JUDGED; placing++) {
        const double *p_values = self->p_values[placing];
        size_t best = 0, nominal = 0, significant = 0;
        for (size_t set = 0; set < sets->sets.count; set++) {
            best = p_values[set] < p_values[best] ? set : best;
            nominal += p_values[set] < 0.05;
            significant += self->q_values[placing][set] <= 0.05;
        }
        spoor_table_note(table, "%s: %zu of %zu sets have q <= 0.05, and %zu have p < 0.05%s%s",
                         labels[placing], significant, table->num_rows, nominal,
                         nominal > 0 ? ", led by " : "", nominal > 0 ? sets->sets.items[best] : "");
    }
}

int spoor_test_enrichment(const spoor_enrichment_settings *settings, const spoor_surveyed *survey,
                          const spoor_gene_sets *sets, const spoor_genes *genes, uint64_t seed,
                          spoor_table *table, spoor_error *error)
{
    tester self = {settings, sets, seed};
    int status = spoor_set_membership_find(sets, genes, &self.membership, error);
    status = status ? status : spoor_places_find(survey, genes, settings->gap, &self.places, error);
    status = status || allocate(&self) ? status : spoor_no_memory(error);
    status = status ? status : judge(&self, error);
    if (status == SPOOR_OK) {
        count_callable_genes(&self, &survey->callable);
        status = add_rows(&self, table) ? SPOOR_OK : spoor_no_memory(error);
        add_notes(&self, survey, table);
    }
    if (status == SPOOR_OK && table->num_rows == 0) {
        status = spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "no set of %s has a gene where the regions were sought", sets->path);
    }
    for (size_t set = 0; self.hits != NULL && set < sets->sets.count; set++) {
        spoor_text_free(&self.hits[set]);
    }
    spoor_set_membership_free(&self.membership);
    spoor_arena_free(&self.places.arena);
    spoor_arena_free(&self.arena);
    return status;
}
