#include "phase/contig.h"

#include <string.h>

#include "base/numeric.h"
#include "model/totals.h"

static bool is_polyploid(const spoor_panel *panel)
{
    bool found = false;
    for (uint32_t individual = 0; individual < panel->num_individuals; individual++) {
        found |= panel->first_haplotype[individual + 1] - panel->first_haplotype[individual] > 2;
    }
    return found;
}

bool spoor_contig_needs_phase(const spoor_contig *contig)
{
    bool lacks_phase = false, suits = contig->holds & SPOOR_HAPLOTYPES && !contig->pseudo_haploid;
    for (size_t index = 0; index < contig->num_panels; index++) {
        lacks_phase |= !contig->panels[index].phased;
        suits &= !is_polyploid(&contig->panels[index]);
    }
    return lacks_phase && suits;
}

/* The sites that vary over all panels. */
static size_t list_columns(const spoor_contig *contig, size_t *sites_out)
{
    size_t count = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        sites_out[count] = site;
        count += spoor_segregates(spoor_contig_count(contig, site));
    }
    return count;
}

/* A block of a panel: its rows, and the same with a word for each haplotype. */
typedef struct {
    const spoor_panel *panel;
    const size_t *sites;
    size_t count;
    uint64_t *rows, *words;
} tile;

static void load(const tile *self, const uint64_t *all_rows)
{
    const size_t width = self->panel->words_per_site;
    for (size_t row = 0; row < self->count; row++) {
        for (size_t word = 0; word < width; word++) {
            self->rows[row * width + word] =
                all_rows != NULL ? all_rows[self->sites[row] * width + word] : 0;
        }
    }
    SPOOR_KERNEL(spoor_transpose_bits)(self->rows, self->count, 64 * width, self->words);
}

static void take_calls(const tile *self, uint64_t *alleles, uint64_t *missing)
{
    const uint32_t *first = self->panel->first_haplotype;
    load(self, self->panel->derived);
    for (size_t index = 0; index < self->panel->num_individuals; index++) {
        alleles[2 * index] = self->words[first[index]];
        alleles[2 * index + 1] = self->words[first[index + 1] - 1];
    }
    load(self, self->panel->missing);
    for (size_t index = 0; index < self->panel->num_individuals; index++) {
        missing[index] = self->words[first[index]] | self->words[first[index + 1] - 1];
    }
}

static void give_phase(const tile *self, const uint64_t *alleles, const uint64_t *missing)
{
    const spoor_panel *panel = self->panel;
    const uint32_t *first = panel->first_haplotype;
    load(self, panel->derived);
    for (size_t index = 0; index < panel->num_individuals; index++) {
        const uint64_t turned = (self->words[first[index]] ^ alleles[2 * index]) & ~missing[index];
        for (uint32_t slot = first[index]; slot < first[index + 1]; slot++) {
            self->words[slot] ^= turned;
        }
    }
    SPOOR_KERNEL(spoor_transpose_bits)
    (self->words, 64 * panel->words_per_site, self->count, self->rows);
    for (size_t row = 0; row < self->count; row++) {
        memcpy(spoor_derived_row(panel, self->sites[row]), self->rows + row * panel->words_per_site,
               panel->words_per_site * sizeof(uint64_t));
    }
}

static void exchange(const spoor_contig *contig, const spoor_diploids *diploids, tile room,
                     bool gives)
{
    for (size_t block = 0; block < spoor_diploids_blocks(diploids); block++) {
        uint64_t *alleles = spoor_block_alleles(diploids, block);
        uint64_t *missing = spoor_block_missing(diploids, block);
        for (const spoor_panel *panel = contig->panels; panel < contig->panels + contig->num_panels;
             panel++) {
            const tile own = {panel, room.sites + 64 * block,
                              SPOOR_MIN(diploids->num_columns - 64 * block, 64), room.rows,
                              room.words};
            if (!gives) {
                take_calls(&own, alleles, missing);
            } else if (!panel->phased) {
                give_phase(&own, alleles, missing);
            }
            alleles += 2 * (size_t) panel->num_individuals;
            missing += panel->num_individuals;
        }
    }
}

int spoor_contig_phase(spoor_contig *contig, const spoor_log *log, spoor_phase_account *account,
                       spoor_error *error)
{
    if (!spoor_contig_needs_phase(contig)) {
        return SPOOR_OK;
    }
    spoor_diploids diploids = {0};
    size_t widest = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        diploids.num_individuals += contig->panels[index].num_individuals;
        widest = SPOOR_MAX(widest, contig->panels[index].words_per_site);
    }
    spoor_arena arena = {0};
    size_t *sites = SPOOR_NEW(&arena, size_t, contig->num_sites);
    spoor_phase_links *links = SPOOR_NEW(&arena, spoor_phase_links, diploids.num_individuals);
    const tile room = {NULL, sites, 0, SPOOR_NEW(&arena, uint64_t, 64 * widest),
                       SPOOR_NEW(&arena, uint64_t, 64 * widest)};
    int status = arena.failed || !spoor_diploids_extend(&diploids, list_columns(contig, sites))
                     ? spoor_no_memory(error)
                     : SPOOR_OK;
    if (status == SPOOR_OK) {
        diploids.links = links;
        for (const spoor_panel *panel = contig->panels; panel < contig->panels + contig->num_panels;
             panel++) {
            for (uint32_t individual = 0; individual < panel->num_individuals; individual++) {
                links++->is_whole = panel->phased;
            }
        }
        for (size_t column = 0; column < diploids.num_columns; column++) {
            diploids.morgans[column] = contig->genetic[sites[column]];
        }
        exchange(contig, &diploids, room, false);
        status = spoor_phase(&diploids, 1, log, account, error);
    }
    if (status == SPOOR_OK) {
        exchange(contig, &diploids, room, true);
        for (size_t index = 0; index < contig->num_panels; index++) {
            contig->panels[index].phase_is_inferred = !contig->panels[index].phased;
            contig->panels[index].phased = true;
        }
    }
    spoor_diploids_free(&diploids);
    spoor_arena_free(&arena);
    return status;
}
