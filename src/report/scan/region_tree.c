#include "report/scan/figures.h"

void spoor_draw_region_tree(const spoor_scan_view *view, const spoor_figure_request *request,
                            spoor_figure *figure)
{
    (void) view, (void) request, (void) figure;
}
