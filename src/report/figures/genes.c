#include "report/figures/genes.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "report/typeset.h"

#define NAME_SIZE 6.0
#define LANE_HEIGHT 13.0

enum {
    MOST_LANES = 7,
    /* The chart is taken to be this many cells wide, and a gene takes whole cells of a lane. */
    CELLS = 460
};

typedef struct {
    const spoor_gene_row *row;
    double start, end; /* Cut to the stretch. */
    double distance;   /* From the focus. */
    int lane;          /* MOST_LANES for one that found no room for its name. */
} gene;

static int nearest_first(const void *first, const void *second)
{
    const gene *a = first;
    const gene *b = second;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return SPOOR_COMPARE(a->row, b->row);
}

static size_t find_genes(const spoor_scan_view *view, spoor_viewport stretch, spoor_viewport known,
                         double focus, gene *genes)
{
    const spoor_table *table = view->findings->tables[SPOOR_FOUND_GENES];
    size_t count = 0;
    for (size_t index = 0; index < table->num_rows; index++) {
        const spoor_gene_row *row = SPOOR_ROW(spoor_gene_row, table, index);
        const double start = fmax((double) row->start, stretch.start);
        const double end = fmin((double) row->end, stretch.end);
        const bool wanted = start <= end && start <= known.end && end >= known.start &&
                            spoor_same_name(spoor_name_or_na(row->chrom),
                                            view->windows.contigs.items[stretch.contig]);
        if (wanted) {
            genes[count++] = (gene){row, start, end, fmax(0, fmax(start - focus, focus - end))};
        }
    }
    qsort(genes, count, sizeof(*genes), nearest_first);
    return count;
}

/* Give each gene the first lane with room for it and its name, and return the lanes used. */
static int pack_lanes(gene *genes, size_t count, spoor_viewport stretch, double cell_width)
{
    uint8_t taken[CELLS + 1] = {0}; /* A bit for each lane. */
    const double bases_per_cell = (stretch.end - stretch.start + 1) / CELLS;
    int num_lanes = 0;
    for (gene *self = genes; self < genes + count; self++) {
        const double start = (self->start - stretch.start) / bases_per_cell;
        const double end = (self->end - stretch.start) / bases_per_cell;
        const double name =
            spoor_type_width(spoor_name_or_na(self->row->name), NAME_SIZE) / cell_width;
        const double name_start = fmax(fmin((start + end - name) / 2, CELLS - name), 0);
        const int first = (int) fmax(fmin(start, name_start) - 2, 0);
        const int last = (int) fmin(fmax(end, name_start + name) + 2, CELLS);
        unsigned full = 1U << MOST_LANES;
        for (int cell = first; cell <= last; cell++) {
            full |= taken[cell];
        }
        self->lane = SPOOR_MIN(__builtin_ctz(~full), MOST_LANES);
        for (int cell = first; cell <= last; cell++) {
            taken[cell] |= 1U << self->lane;
        }
        num_lanes = SPOOR_MAX(num_lanes, self->lane + 1);
    }
    return num_lanes;
}

static void draw_gene(const gene *self, double bases_per_point, spoor_chart *chart)
{
    const bool named = self->lane < MOST_LANES;
    const spoor_style style = {!named ? SPOOR_GREY : self->distance == 0 ? SPOOR_INK : 0x52606d};
    const double middle = self->lane + (named ? 0.8 : 0.4);
    const double half = 1.5 / LANE_HEIGHT;
    const double head = fmin(2.5 * bases_per_point, self->end - self->start);
    const double left = spoor_same_name(self->row->strand, "-") ? head : 0;
    const double right = spoor_same_name(self->row->strand, "+") ? head : 0;
    if (self->end - self->start < bases_per_point) {
        spoor_chart_boxes(chart, &(spoor_box){self->start, middle - half, self->end, middle + half},
                          1, style);
    } else {
        spoor_chart_band(chart,
                         (double[]){self->start, self->start + left, self->end - right, self->end},
                         (double[]){middle, middle - half, middle - half, middle},
                         (double[]){middle, middle + half, middle + half, middle}, 4, style);
    }
    if (named) {
        spoor_chart_label(chart,
                          (spoor_label){spoor_name_or_na(self->row->name),
                                        (self->start + self->end) / 2, self->lane + 0.36,
                                        .italic = true},
                          (spoor_style){style.colour, .size = NAME_SIZE});
    }
}

spoor_chart *spoor_draw_genes(const spoor_scan_view *view, spoor_viewport stretch, spoor_axis x,
                              const spoor_region_row *region, spoor_figure *figure)
{
    if (region == NULL && !spoor_scan_view_has_all_genes(view)) {
        return NULL;
    }
    const spoor_viewport known =
        spoor_scan_view_has_all_genes(view) ? stretch : spoor_scan_view_around(view, region);
    const double focus =
        region != NULL ? (double) spoor_region_site(region) : (stretch.start + stretch.end) / 2;
    gene *genes =
        SPOOR_NEW(&figure->arena, gene, view->findings->tables[SPOOR_FOUND_GENES]->num_rows + 1);
    const size_t count = genes == NULL || stretch.contig != known.contig
                             ? 0
                             : find_genes(view, stretch, known, focus, genes);
    if (count == 0) {
        return NULL;
    }
    const double width = (figure->width > 0 ? figure->width : SPOOR_TWO_COLUMNS) - 58;
    const double lanes = pack_lanes(genes, count, stretch, width / CELLS) + 0.3;
    spoor_chart *chart = spoor_figure_add(
        figure,
        (spoor_frame){.x = x,
                      .y = {lanes > 2 ? "Genes" : NULL, 0, lanes, .reversed = true, .hidden = true},
                      .height = lanes * LANE_HEIGHT,
                      .stacked = true});
    if (stretch.start < known.start || stretch.end > known.end) {
        const spoor_box beyond[] = {{stretch.start, 0, fmax(known.start, stretch.start), lanes},
                                    {fmin(known.end, stretch.end), 0, stretch.end, lanes}};
        spoor_chart_boxes(
            chart, beyond, SPOOR_COUNT(beyond),
            (spoor_style){SPOOR_PALE, "Too far from the region for genes to be shown"});
    }
    for (size_t index = 0; index < count; index++) {
        draw_gene(&genes[index], (stretch.end - stretch.start) / width, chart);
    }
    return chart;
}
