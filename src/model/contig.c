#include "model/contig.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numeric.h"

int spoor_contig_init(spoor_contig *contig, const char *name, unsigned holds, spoor_error *error)
{
    *contig = (spoor_contig){.name = strdup(name), .start = 1, .holds = holds};
    return contig->name == NULL ? spoor_no_memory(error) : SPOOR_OK;
}

int spoor_contig_add_panel(spoor_contig *contig, const char *name, uint32_t num_individuals,
                           uint32_t ploidy, const uint8_t *ploidies, spoor_error *error)
{
    assert(contig->site_capacity == 0);
    if (!SPOOR_RESIZE(contig->panels, contig->num_panels + 1)) {
        return spoor_no_memory(error);
    }
    spoor_panel *panel = &contig->panels[contig->num_panels++];
    *panel = (spoor_panel){.name = name == NULL ? NULL : strdup(name), .phased = true};
    return name != NULL && panel->name == NULL
               ? spoor_no_memory(error)
               : spoor_panel_lay_out(panel, num_individuals, ploidy, ploidies, error);
}

int spoor_panel_lay_out(spoor_panel *panel, uint32_t num_individuals, uint32_t ploidy,
                        const uint8_t *ploidies, spoor_error *error)
{
    if (!SPOOR_RESIZE(panel->first_haplotype, (size_t) num_individuals + 1)) {
        return spoor_no_memory(error);
    }
    panel->num_individuals = num_individuals;
    panel->num_haplotypes = panel->first_haplotype[0] = 0;
    panel->ploidy = ploidies != NULL && num_individuals > 0 ? ploidies[0] : ploidy;
    for (uint32_t individual = 0; individual < num_individuals; individual++) {
        const uint32_t own = ploidies == NULL ? ploidy : ploidies[individual];
        panel->ploidy = own == panel->ploidy ? own : 0;
        panel->num_haplotypes += own;
        panel->first_haplotype[individual + 1] = panel->num_haplotypes;
    }
    panel->words_per_site = spoor_words_for(panel->num_haplotypes);
    return SPOOR_OK;
}

/* Roughly. */
static size_t bytes_of_site(const spoor_contig *contig)
{
    size_t bytes =
        32 + (contig->holds & SPOOR_CELLS_OF_READS ? spoor_cells_bytes(&contig->data) : 0);
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        const size_t planes = (contig->holds & SPOOR_HAPLOTYPES ? 1 : 0) + (panel->missing != NULL);
        bytes += sizeof(spoor_count) + planes * panel->words_per_site * sizeof(uint64_t);
    }
    return bytes;
}

/* The resizing of several arrays by site. It stops at the first failure. */
typedef struct {
    spoor_contig *contig;
    size_t capacity;
    bool on_disk;
    int status;
    spoor_error *error;
} resizing;

static resizing start_resizing(spoor_contig *contig, size_t capacity, spoor_error *error)
{
    const bool on_disk = spoor_scratch_takes(&contig->scratch, capacity * bytes_of_site(contig));
    return (resizing){contig, capacity, on_disk, SPOOR_OK, error};
}

/* The sizes are of one site's part. */
static void resize(resizing *self, void *array_address, size_t old_size, size_t size)
{
    if (self->status == SPOOR_OK && self->on_disk) {
        self->status = spoor_scratch_resize(&self->contig->scratch, array_address,
                                            self->contig->num_sites * old_size,
                                            self->capacity * size, self->error);
    } else if (self->status == SPOOR_OK && !spoor_resize(array_address, self->capacity, size)) {
        self->status = spoor_no_memory(self->error);
    }
}

#define RESIZE(self, array) resize((self), &(array), sizeof(*(array)), sizeof(*(array)))

static void resize_rows(resizing *self, spoor_panel *panel, size_t old_words)
{
    const size_t row_size = panel->words_per_site * sizeof(uint64_t);
    if (self->contig->holds & SPOOR_HAPLOTYPES) {
        resize(self, &panel->derived, old_words * sizeof(uint64_t), row_size);
    }
    if (panel->missing != NULL) {
        resize(self, &panel->missing, old_words * sizeof(uint64_t), row_size);
    }
}

int spoor_contig_reserve(spoor_contig *contig, size_t num_sites, spoor_error *error)
{
    if (num_sites <= contig->site_capacity && contig->position != NULL) {
        return SPOOR_OK;
    }
    resizing job =
        start_resizing(contig, SPOOR_MAX(num_sites, 2 * contig->site_capacity + 1), error);
    if (job.on_disk) {
        /* There, spare room is taken whether it is used or not, and growing copies nothing. */
        job.capacity = SPOOR_MAX(num_sites, contig->site_capacity + contig->site_capacity / 4);
    }
    RESIZE(&job, contig->position);
    RESIZE(&job, contig->genetic);
    RESIZE(&job, contig->flags);
    if (contig->holds & SPOOR_CELLS_OF_READS) {
        const size_t size = spoor_cells_bytes(&contig->data);
        resize(&job, &contig->cells, size, size);
    }
    if (contig->holds & SPOOR_LABELS) {
        RESIZE(&job, contig->alleles);
        RESIZE(&job, contig->id_offset);
    }
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        RESIZE(&job, panel->counts);
        if (contig->holds & SPOOR_GENOTYPE_COUNTS) {
            RESIZE(&job, panel->genotypes);
        }
        resize_rows(&job, panel, panel->words_per_site);
    }
    contig->site_capacity = job.status == SPOOR_OK ? job.capacity : contig->site_capacity;
    return job.status;
}

int spoor_contig_widen_rows(spoor_contig *contig, spoor_panel *panel, size_t old_words,
                            spoor_error *error)
{
    resizing job = start_resizing(contig, contig->site_capacity, error);
    resize_rows(&job, panel, old_words);
    return job.status;
}

int spoor_contig_reserve_multiallelic(spoor_contig *contig, size_t count, spoor_error *error)
{
    if (count <= contig->multiallelic_capacity) {
        return SPOOR_OK;
    }
    const size_t capacity = SPOOR_MAX(count, 2 * contig->multiallelic_capacity);
    bool resized = SPOOR_RESIZE(contig->multiallelic_position, capacity);
    for (size_t panel = 0; resized && panel < contig->num_panels; panel++) {
        resized = SPOOR_RESIZE(contig->panels[panel].multiallelic, capacity);
    }
    if (!resized) {
        return spoor_no_memory(error);
    }
    contig->multiallelic_capacity = capacity;
    return SPOOR_OK;
}

int spoor_contig_allow_missing(spoor_contig *contig, spoor_panel *panel, spoor_error *error)
{
    if (panel->missing != NULL) {
        return SPOOR_OK;
    }
    const size_t bytes = (contig->site_capacity * panel->words_per_site + 1) * sizeof(uint64_t);
    if (spoor_scratch_takes(&contig->scratch,
                            contig->site_capacity * bytes_of_site(contig) + bytes)) {
        return spoor_scratch_resize(&contig->scratch, &panel->missing, 0, bytes, error);
    }
    panel->missing = calloc(bytes, 1);
    return panel->missing == NULL ? spoor_no_memory(error) : SPOOR_OK;
}

int spoor_panel_allocate(spoor_panel *panel, size_t num_sites, bool has_missing,
                         spoor_scratch *scratch, spoor_arena *arena, spoor_error *error)
{
    const size_t bytes = num_sites * panel->words_per_site * sizeof(uint64_t);
    const bool failed =
        spoor_scratch_allocate(scratch, arena, &panel->derived, bytes, error) ||
        (has_missing && spoor_scratch_allocate(scratch, arena, &panel->missing, bytes, error)) ||
        spoor_scratch_allocate(scratch, arena, &panel->counts, num_sites * sizeof(spoor_count),
                               error);
    return failed ? error->status : SPOOR_OK;
}

void spoor_contig_recount(spoor_contig *contig)
{
    uint32_t (*count_bits)(const uint64_t *, size_t) = SPOOR_KERNEL(spoor_count_bits);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        for (size_t site = 0; site < contig->num_sites; site++) {
            const uint64_t *derived = spoor_derived_row(panel, site);
            const uint64_t *missing = spoor_missing_row(panel, site);
            const uint32_t uncalled = missing ? count_bits(missing, panel->words_per_site) : 0;
            panel->counts[site] = (spoor_count){panel->num_haplotypes - uncalled,
                                                count_bits(derived, panel->words_per_site)};
            if (panel->genotypes != NULL) {
                panel->genotypes[site] =
                    SPOOR_KERNEL(spoor_count_genotypes)(panel, derived, missing);
            }
        }
    }
}

int spoor_contig_finish(spoor_contig *contig, spoor_error *error)
{
    const bool unmasked =
        contig->callable.count == 0 && contig->callable_source == SPOOR_CALLABLE_ASSUMED;
    if (unmasked && !spoor_mask_add(&contig->callable, contig->start, contig->end)) {
        return spoor_no_memory(error);
    }
    spoor_map_interpolate(&contig->map, contig->position, contig->num_sites, contig->genetic);
    return spoor_contig_reserve(contig, contig->num_sites, error);
}

spoor_contig spoor_contig_slice(const spoor_contig *contig, size_t first, size_t count,
                                spoor_panel *panels_out)
{
    spoor_contig slice = *contig;
    slice.num_sites = count;
    slice.position += first;
    slice.genetic += first;
    slice.flags += first;
    slice.cells = slice.cells ? spoor_site_cells(contig, first) : NULL;
    slice.alleles = slice.alleles ? slice.alleles + first : NULL;
    slice.id_offset = slice.id_offset ? slice.id_offset + first : NULL;
    slice.panels = panels_out;
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &panels_out[index];
        *panel = contig->panels[index];
        panel->counts += first;
        panel->genotypes = panel->genotypes ? panel->genotypes + first : NULL;
        panel->derived = panel->derived ? spoor_derived_row(panel, first) : NULL;
        panel->missing = spoor_missing_row(panel, first);
    }
    return slice;
}

spoor_contig spoor_contig_stretch(const spoor_contig *contig, int64_t start, int64_t end,
                                  spoor_panel *panels_out)
{
    const size_t first = spoor_lower_bound(contig->position, contig->num_sites, start);
    const size_t past = spoor_lower_bound(contig->position, contig->num_sites, end + 1);
    spoor_contig stretch = spoor_contig_slice(contig, first, past - first, panels_out);
    stretch.start = start;
    stretch.end = end;
    return stretch;
}

void spoor_contig_move_site(spoor_contig *contig, size_t from, size_t to)
{
    contig->position[to] = contig->position[from];
    contig->genetic[to] = contig->genetic[from];
    contig->flags[to] = contig->flags[from];
    if (contig->cells != NULL) {
        memcpy(spoor_site_cells(contig, to), spoor_site_cells(contig, from),
               spoor_cells_bytes(&contig->data));
    }
    if (contig->alleles != NULL) {
        contig->alleles[to] = contig->alleles[from];
        contig->id_offset[to] = contig->id_offset[from];
    }
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        const size_t row_size = panel->words_per_site * sizeof(uint64_t);
        panel->counts[to] = panel->counts[from];
        if (panel->genotypes != NULL) {
            panel->genotypes[to] = panel->genotypes[from];
        }
        if (panel->derived != NULL) {
            memcpy(spoor_derived_row(panel, to), spoor_derived_row(panel, from), row_size);
        }
        if (panel->missing != NULL) {
            memcpy(spoor_missing_row(panel, to), spoor_missing_row(panel, from), row_size);
        }
    }
}

void spoor_contig_move_multiallelic(spoor_contig *contig, size_t from, size_t to)
{
    contig->multiallelic_position[to] = contig->multiallelic_position[from];
    for (size_t index = 0; index < contig->num_panels; index++) {
        contig->panels[index].multiallelic[to] = contig->panels[index].multiallelic[from];
    }
}

/* Close up one of the two lists of sites, and return its new length. */
static size_t keep_callable(spoor_contig *contig, const int64_t *positions, size_t count,
                            void (*move)(spoor_contig *, size_t, size_t))
{
    size_t kept = 0;
    size_t site = 0;
    for (size_t index = 0; index < contig->callable.count; index++) {
        const spoor_interval *interval = &contig->callable.intervals[index];
        while (site < count && positions[site] < interval->start) {
            site++;
        }
        for (; site < count && positions[site] <= interval->end; site++, kept++) {
            if (site != kept) {
                move(contig, site, kept);
            }
        }
    }
    return kept;
}

size_t spoor_contig_keep_callable(spoor_contig *contig)
{
    const size_t before = contig->num_sites + contig->num_multiallelic;
    contig->num_sites =
        keep_callable(contig, contig->position, contig->num_sites, spoor_contig_move_site);
    contig->num_multiallelic =
        keep_callable(contig, contig->multiallelic_position, contig->num_multiallelic,
                      spoor_contig_move_multiallelic);
    return before - contig->num_sites - contig->num_multiallelic;
}

void spoor_contig_drop_haplotypes(spoor_contig *contig)
{
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        spoor_scratch_release(&contig->scratch, panel->derived);
        spoor_scratch_release(&contig->scratch, panel->missing);
        panel->derived = panel->missing = NULL;
    }
    contig->holds &= ~(unsigned) SPOOR_HAPLOTYPES;
}

void spoor_contig_free(spoor_contig *contig)
{
    spoor_contig_drop_haplotypes(contig);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        free(panel->name);
        spoor_names_free(&panel->individuals);
        free(panel->first_haplotype);
        free(panel->samples);
        spoor_scratch_release(&contig->scratch, panel->counts);
        spoor_scratch_release(&contig->scratch, panel->genotypes);
        free(panel->multiallelic);
    }
    free(contig->panels);
    free(contig->name);
    spoor_scratch_release(&contig->scratch, contig->position);
    spoor_scratch_release(&contig->scratch, contig->genetic);
    spoor_scratch_release(&contig->scratch, contig->flags);
    spoor_scratch_release(&contig->scratch, contig->cells);
    spoor_scratch_release(&contig->scratch, contig->alleles);
    spoor_scratch_release(&contig->scratch, contig->id_offset);
    spoor_text_free(&contig->ids);
    spoor_mask_free(&contig->dropped);
    free(contig->multiallelic_position);
    spoor_map_free(&contig->map);
    spoor_mask_free(&contig->callable);
    spoor_quality_free(&contig->quality);
    spoor_scratch_free(&contig->scratch);
    *contig = (spoor_contig){0};
}
