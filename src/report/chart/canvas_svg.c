/* SVG, in whole tenths of a point, with type left as text. */
#include <math.h>

#include "report/chart/scene.h"

typedef struct {
    spoor_canvas canvas;
    spoor_text *out;
    const char *name;
    spoor_error *error;
    int status;
    int num_clips;
} svg_canvas;

static long tenths(double points)
{
    return lround(10 * points);
}

static void add_step(spoor_text *out, char command, long first, long second)
{
    char *at = spoor_text_reserve(out, 2 * SPOOR_NUMBER_WIDTH + 2);
    if (at == NULL) {
        return;
    }
    if (command == 'l' && (first == 0 || second == 0)) {
        *at++ = first == 0 ? 'v' : 'h';
        at = spoor_format_integer(at, first + second);
    } else {
        *at++ = command;
        at = spoor_format_integer(at, first);
        *at++ = ' ';
        at = spoor_format_integer(at, second);
    }
    spoor_text_commit(out, at);
}

static void draw_path(spoor_canvas *canvas, const spoor_vertex *vertices, size_t count,
                      spoor_style style)
{
    spoor_text *out = ((svg_canvas *) canvas)->out;
    if (style.size > 0) {
        spoor_text_printf(out, "<path fill=\"none\" stroke=\"#%06x\" stroke-width=\"%ld\"",
                          style.colour, tenths(style.size));
    } else {
        spoor_text_printf(out, "<path fill=\"#%06x\"", style.colour);
    }
    if (style.fade > 0) {
        spoor_text_printf(out, " %s-opacity=\"%.2f\"", style.size > 0 ? "stroke" : "fill",
                          1 - style.fade);
    }
    if (style.dashed) {
        spoor_text_printf(out, " stroke-dasharray=\"%ld\"", tenths(SPOOR_DASH));
    }
    spoor_text_add(out, " d=\"");
    long x = 0;
    long y = 0;
    for (size_t index = 0; index < count; index++) {
        const long next_x = tenths(vertices[index].x);
        const long next_y = tenths(vertices[index].y);
        add_step(out, vertices[index].starts ? 'm' : 'l', next_x - x, next_y - y);
        x = next_x;
        y = next_y;
    }
    spoor_text_add(out, "\"/>\n");
}

static void draw_text(spoor_canvas *canvas, spoor_canvas_text lettering)
{
    spoor_text *out = ((svg_canvas *) canvas)->out;
    if (lettering.link != NULL) {
        spoor_text_add(out, "<a xlink:href=\"#");
        spoor_text_add_escaped(out, lettering.link);
        spoor_text_add(out, "\">");
    }
    spoor_text_printf(out,
                      lettering.upright ? "<text transform=\"translate(%ld %ld) rotate(-90)\""
                                        : "<text x=\"%ld\" y=\"%ld\"",
                      tenths(lettering.x), tenths(lettering.y));
    spoor_text_printf(out, " font-size=\"%ld\" fill=\"#%06x\"%s%s%s>", tenths(lettering.size),
                      lettering.colour,
                      lettering.anchor == 0   ? ""
                      : lettering.anchor == 1 ? " text-anchor=\"end\""
                                              : " text-anchor=\"middle\"",
                      lettering.bold ? " font-weight=\"bold\"" : "",
                      lettering.italic ? " font-style=\"italic\"" : "");
    spoor_text_add_escaped(out, lettering.text);
    spoor_text_add(out, lettering.link != NULL ? "</text></a>\n" : "</text>\n");
}

static void draw_picture(spoor_canvas *canvas, spoor_picture picture, spoor_box box)
{
    svg_canvas *svg = (svg_canvas *) canvas;
    spoor_text *out = svg->out;
    spoor_text png = {0};
    svg->status = svg->status ? svg->status : spoor_picture_png(picture, &png, svg->error);
    spoor_text_printf(out,
                      "<image transform=\"translate(%ld %ld) scale(%d %d)\" width=\"%ld\" "
                      "height=\"%ld\" preserveAspectRatio=\"none\" "
                      "image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" "
                      "xlink:href=\"data:image/png;base64,",
                      tenths(box.x0), tenths(box.y0), box.x1 < box.x0 ? -1 : 1,
                      box.y1 < box.y0 ? -1 : 1, tenths(fabs(box.x1 - box.x0)),
                      tenths(fabs(box.y1 - box.y0)));
    spoor_text_add_base64(out, png.data, png.length);
    spoor_text_add(out, "\"/>\n");
    spoor_text_free(&png);
}

static void clip(spoor_canvas *canvas, const spoor_box *box)
{
    svg_canvas *svg = (svg_canvas *) canvas;
    if (box == NULL) {
        spoor_text_add(svg->out, "</g>\n");
        return;
    }
    svg->num_clips++;
    spoor_text_printf(svg->out,
                      "<clipPath id=\"%s-clip-%d\"><rect x=\"%ld\" y=\"%ld\" width=\"%ld\" "
                      "height=\"%ld\"/></clipPath><g clip-path=\"url(#%s-clip-%d)\">\n",
                      svg->name, svg->num_clips, tenths(box->x0), tenths(box->y0),
                      tenths(box->x1 - box->x0), tenths(box->y1 - box->y0), svg->name,
                      svg->num_clips);
}

int spoor_figure_svg(const spoor_figure *figure, const char *name, spoor_text *out,
                     spoor_error *error)
{
    double width;
    double height;
    if (!spoor_figure_draw(figure, NULL, &width, &height)) {
        return spoor_no_memory(error);
    }
    spoor_text_printf(out,
                      "<svg xmlns=\"http://www.w3.org/2000/svg\" "
                      "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%.1fpt\" "
                      "height=\"%.1fpt\" viewBox=\"0 0 %ld %ld\" "
                      "font-family=\"Helvetica, Arial, sans-serif\" stroke-linecap=\"round\" "
                      "stroke-linejoin=\"round\"",
                      width, height, tenths(width), tenths(height));
    if (figure->name != NULL) {
        spoor_text_add(out, " role=\"img\" aria-label=\"");
        spoor_text_add_escaped(out, figure->name);
        spoor_text_add(out, "\"");
    }
    spoor_text_add(out, ">\n<rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n");
    svg_canvas svg = {{draw_path, draw_text, draw_picture, clip}, out, name, error};
    const bool drawn = spoor_figure_draw(figure, &svg.canvas, &width, &height);
    spoor_text_add(out, "</svg>\n");
    return drawn && !out->failed ? svg.status : spoor_no_memory(error);
}
