/* Each SNP's probability of having caused a region's sweep. */
#include "report/figures/figures.h"
#include "report/figures/genes.h"
#include "report/typeset.h"

spoor_chart *spoor_draw_probabilities(const spoor_scan_view *view, const spoor_region_row *region,
                                      spoor_frame frame, spoor_figure *figure)
{
    if (!spoor_is_fine_mapped(region)) {
        return NULL;
    }
    const spoor_table *table = view->findings->tables[SPOOR_FOUND_VARIANTS];
    const spoor_colour colour = spoor_kind_style_of(region->type).colour;
    size_t first;
    const size_t count = spoor_scan_view_details(view, SPOOR_FOUND_VARIANTS, region->rank, &first);
    double highest = SPOOR_LEAST_PROBABILITY_AXIS;
    for (size_t row = first; row < first + count; row++) {
        highest = fmax(highest, SPOOR_ROW(spoor_variant_row, table, row)->probability);
    }
    frame.y = (spoor_axis){"Probability", 0, 1.1 * highest};
    frame.stacked = true;
    spoor_chart *chart = spoor_figure_add(figure, frame);
    spoor_chart_boxes(
        chart,
        &(spoor_box){(double) region->peak_low, -INFINITY, (double) region->peak_high, INFINITY}, 1,
        (spoor_style){colour, "90% interval of position", .fade = 0.85});
    double *x = SPOOR_NEW(&figure->arena, double, count + 1);
    double *y = SPOOR_NEW(&figure->arena, double, count + 1);
    spoor_box *stems = SPOOR_NEW(&figure->arena, spoor_box, count + 1);
    for (int credible = 0; !figure->arena.failed && credible < 2; credible++) {
        size_t drawn = 0;
        for (size_t row = first; row < first + count; row++) {
            const spoor_variant_row *variant = SPOOR_ROW(spoor_variant_row, table, row);
            x[drawn] = (double) variant->pos;
            y[drawn] = variant->probability;
            stems[drawn] = (spoor_box){x[drawn], 0, x[drawn], y[drawn]};
            drawn += spoor_same_name(variant->credible, "yes") == credible;
        }
        const spoor_style style = {credible ? colour : SPOOR_GREY, drawn == 0 ? NULL
                                                                   : credible ? "Credible SNP"
                                                                              : "Other SNP"};
        spoor_chart_segments(chart, stems, drawn, (spoor_style){style.colour, .size = 0.5});
        spoor_chart_points(chart, x, y, drawn, style);
    }
    return chart;
}

spoor_viewport spoor_viewport_of_place(const spoor_scan_view *view, const spoor_region_row *region)
{
    const double least_flank = 2000;
    const double flank =
        fmax(((double) region->peak_high - (double) region->peak_low) / 2, least_flank);
    return spoor_viewport_within(
        &view->windows, (size_t) spoor_scan_view_contig(view, region->chrom),
        (double) region->peak_low - flank, (double) region->peak_high + flank);
}

void spoor_draw_variants(const spoor_scan_view *view, const spoor_figure_request *request,
                         spoor_figure *figure)
{
    const spoor_region_row *region = request->region;
    if (!spoor_is_fine_mapped(region) || spoor_scan_view_contig(view, region->chrom) < 0) {
        return;
    }
    const spoor_viewport stretch = spoor_viewport_of_place(view, region);
    const spoor_axis x = spoor_viewport_axis(&view->windows, stretch, &figure->arena);
    spoor_chart *chart =
        spoor_draw_probabilities(view, region, (spoor_frame){"Which SNP", x, .height = 80}, figure);
    const spoor_variant_row *best = spoor_scan_view_best_snp(view, region);
    if (best != NULL) {
        spoor_chart_label(chart,
                          (spoor_label){spoor_say_fixed((double) best->pos, 0).text,
                                        (double) best->pos, best->probability, SPOOR_RIGHT_OF},
                          (spoor_style){SPOOR_INK});
    }
    spoor_chart_vline(spoor_draw_genes(view, stretch, x, region, figure),
                      (double) spoor_region_site(region),
                      (spoor_style){SPOOR_GREY, .size = 0.5, .dashed = true});
}
