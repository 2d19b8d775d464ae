/* A region's haplotypes as a picture: a row for each, and a column for each SNP. */
#include <string.h>

#include "base/numeric.h"
#include "base/order.h"
#include "report/figures/clustering.h"
#include "report/figures/figures.h"
#include "report/typeset.h"

/* Print cannot resolve more; past these, evenly spaced ones are shown. */
enum {
    MOST_HAPLOTYPES = 600,
    MOST_SITES = 1500
};

/* For the alleles 0 and 1, off and on the stretch shared with the commonest haplotype. */
static const spoor_colour plain[2] = {0xeef1f4, 0x52606d};
static const spoor_colour shared[2] = {0xfbe3c0, SPOOR_VERMILION};

typedef struct {
    spoor_allele_grid grid;
    int64_t *position;
    bool *is_rare;
    bool unphased, has_missing;
    size_t all_haplotypes; /* Of which the grid may have only some. */
} sample;

/* False if there is nothing to draw. */
static bool take_sample(const spoor_scan_view *view, const spoor_region_row *region,
                        spoor_arena *arena, sample *self)
{
    const spoor_table *table = view->findings->tables[SPOOR_FOUND_HAPLOTYPES];
    size_t first;
    const size_t all_sites =
        spoor_scan_view_details(view, SPOOR_FOUND_HAPLOTYPES, region->rank, &first);
    size_t all_haplotypes = all_sites == 0 ? 0 : SIZE_MAX;
    for (size_t row = first; row < first + all_sites; row++) {
        const char *alleles = SPOOR_ROW(spoor_haplotype_row, table, row)->alleles;
        all_haplotypes = alleles == NULL ? 0 : SPOOR_MIN(all_haplotypes, strlen(alleles));
    }
    const size_t num_sites = SPOOR_MIN(all_sites, MOST_SITES);
    const size_t count = SPOOR_MIN(all_haplotypes, MOST_HAPLOTYPES);
    const char **sites = SPOOR_NEW(arena, const char *, num_sites + 1);
    char *letters = SPOOR_NEW(arena, char, num_sites *count + 1);
    *self = (sample){{sites, num_sites, count},
                     SPOOR_NEW(arena, int64_t, num_sites + 1),
                     SPOOR_NEW(arena, bool, num_sites + 1),
                     .all_haplotypes = all_haplotypes};
    if (count == 0 || arena->failed) {
        return false;
    }
    for (size_t site = 0; site < num_sites; site++) {
        const spoor_haplotype_row *row =
            SPOOR_ROW(spoor_haplotype_row, table, first + site * all_sites / num_sites);
        size_t carriers[2] = {0, 0};
        for (size_t haplotype = 0; haplotype < count; haplotype++) {
            const char allele = row->alleles[haplotype * all_haplotypes / count];
            letters[site * count + haplotype] = allele;
            carriers[0] += allele == '0' || allele == 'h';
            carriers[1] += allele == '1' || allele == 'h';
            self->unphased |= allele == 'h';
            self->has_missing |= allele == '.';
        }
        sites[site] = letters + site * count;
        self->position[site] = row->pos;
        self->is_rare[site] = SPOOR_MIN(carriers[0], carriers[1]) <= SPOOR_MAX(count / 20, 1);
    }
    self->grid.focus = SPOOR_MIN(
        spoor_lower_bound(self->position, num_sites, spoor_region_site(region)), num_sites - 1);
    return true;
}

/* A rare allele is most likely a new mutation or an error, so it ends no shared stretch. */
static bool agrees(const sample *self, const char *consensus, size_t haplotype, size_t site)
{
    const char other_allele = consensus[site] == '0' ? '1' : '0';
    return self->is_rare[site] || self->grid.sites[site][haplotype] != other_allele;
}

static void colour_row(const sample *self, const char *consensus, size_t haplotype,
                       spoor_colour *cells)
{
    const spoor_allele_grid *grid = &self->grid;
    size_t first = grid->focus;
    size_t end = grid->focus;
    while (end < grid->num_sites && agrees(self, consensus, haplotype, end)) {
        end++;
    }
    while (end > grid->focus && first > 0 && agrees(self, consensus, haplotype, first - 1)) {
        first--;
    }
    for (size_t site = 0; site < grid->num_sites; site++) {
        const spoor_colour *pair = site >= first && site < end ? shared : plain;
        const char allele = grid->sites[site][haplotype];
        cells[site] = allele == '0'   ? pair[0]
                      : allele == '1' ? pair[1]
                      : allele == 'h' ? spoor_blend(pair[0], pair[1], 0.5)
                                      : SPOOR_SKY;
    }
}

/* SNPs are evenly spaced in the picture, so the ticks give the positions of a few. */
static spoor_axis site_axis(const sample *self, const char *contig, spoor_arena *arena)
{
    enum {
        NUM_TICKS = 7
    };
    const size_t num_sites = self->grid.num_sites;
    spoor_tick *ticks = SPOOR_NEW(arena, spoor_tick, NUM_TICKS);
    for (size_t tick = 0; ticks != NULL && tick < NUM_TICKS; tick++) {
        const size_t site = (2 * tick + 1) * num_sites / (2 * (size_t) NUM_TICKS);
        const spoor_phrase position = spoor_say_fixed((double) self->position[site], 0);
        ticks[tick] = (spoor_tick){(double) site + 0.5, spoor_say(arena, "%s", position.text)};
    }
    return (spoor_axis){spoor_say(arena, "%s SNPs in order, by position on %s (bp)",
                                  spoor_say_fixed((double) num_sites, 0).text,
                                  spoor_say_contig(arena, contig)),
                        .ticks = ticks, .num_ticks = ticks == NULL ? 0 : NUM_TICKS};
}

/* Gather the rows of each population, which keep their order, and name them on the axis. `ends`
 * gets where each population's rows end, and the result is how many those are. */
static size_t gather_populations(const sample *self, spoor_strings populations, size_t *order,
                                 spoor_tick *ticks, double *ends, spoor_arena *arena)
{
    const size_t count = self->grid.num_haplotypes;
    spoor_keyed_row *rows = SPOOR_NEW(arena, spoor_keyed_row, 2 * count);
    if (rows == NULL || populations.count != self->all_haplotypes) {
        return 0;
    }
    uint64_t *population_of = SPOOR_NEW(arena, uint64_t, count);
    size_t num_populations = 0;
    for (size_t row = 0; population_of != NULL && row < count; row++) {
        const char *name = populations.items[row * populations.count / count];
        if (row == 0 || !spoor_same_name(name, ticks[num_populations - 1].label)) {
            ticks[num_populations++] = (spoor_tick){(double) row, name};
        }
        ticks[num_populations - 1].at += 0.5;
        ends[num_populations - 1] = (double) row + 1;
        population_of[row] = num_populations;
    }
    for (size_t row = 0; population_of != NULL && row < count; row++) {
        rows[row] = (spoor_keyed_row){population_of[order[row]], (int32_t) order[row]};
    }
    spoor_order_rows(rows, rows + count, count);
    for (size_t row = 0; row < count; row++) {
        order[row] = (size_t) rows[row].row;
    }
    for (size_t index = 0; index < num_populations; index++) {
        ticks[index].label = spoor_say_briefly(arena, ticks[index].label, 24);
    }
    return num_populations;
}

void spoor_draw_haplotypes(const spoor_scan_view *view, const spoor_figure_request *request,
                           spoor_figure *figure)
{
    spoor_arena *arena = &figure->arena;
    sample self;
    if (!take_sample(view, request->region, arena, &self)) {
        return;
    }
    const size_t count = self.grid.num_haplotypes;
    const size_t num_sites = self.grid.num_sites;
    const spoor_haplotype_order clustered = spoor_cluster_haplotypes(&self.grid, arena);
    spoor_colour *cells = SPOOR_NEW(arena, spoor_colour, count * num_sites);
    spoor_tick *ticks = SPOOR_NEW(arena, spoor_tick, count);
    double *ends = SPOOR_NEW(arena, double, count);
    if (arena->failed) {
        return;
    }
    const size_t num_populations = gather_populations(
        &self, spoor_scan_view_members(view, request->region->rank, "haplotypes", arena),
        clustered.order, ticks, ends, arena);
    const bool are_several = num_populations > 1;
    for (size_t row = 0; row < count; row++) {
        colour_row(&self, clustered.consensus, clustered.order[row], cells + row * num_sites);
    }
    spoor_chart *chart = spoor_figure_add(
        figure,
        (spoor_frame){.x = site_axis(&self, spoor_name_or_na(request->region->chrom), arena),
                      .y = {self.unphased ? "Individuals" : "Haplotypes", .whole = true,
                            .reversed = true, .ticks = are_several ? ticks : NULL,
                            .num_ticks = are_several ? num_populations : 0},
                      .height = fmax(fmin(70 + 0.5 * (double) count, 170),
                                     fmin(12 * (double) num_populations, 480))});
    spoor_chart_picture(chart, cells, count, num_sites,
                        (spoor_box){0, 0, (double) num_sites, (double) count});
    for (size_t index = 0; index + 1 < num_populations; index++) {
        spoor_chart_hline(chart, ends[index], (spoor_style){SPOOR_BLUE, .size = 0.8});
    }
    spoor_chart_key(chart, (spoor_style){plain[1], "Derived or ALT allele"});
    spoor_chart_key(chart, (spoor_style){spoor_blend(plain[0], plain[1], 0.5),
                                         self.unphased ? "Heterozygous" : NULL});
    spoor_chart_key(chart, (spoor_style){SPOOR_SKY, self.has_missing ? "Missing" : NULL});
    spoor_chart_key(chart, (spoor_style){shared[1], "Shared with the commonest haplotype"});
    spoor_chart_vline(chart, (double) self.grid.focus + 0.5,
                      (spoor_style){SPOOR_INK, spoor_peak_name(request->region), .dashed = true});
}
