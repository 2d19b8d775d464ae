/* PNG and PDF. */
#include <math.h>

#include <cairo-pdf.h>
#include <cairo.h>

#include "base/on_demand.h"
#include "report/chart/scene.h"

#define CAIRO_FUNCTIONS(EACH)                 \
    EACH(cairo_clip)                          \
    EACH(cairo_create)                        \
    EACH(cairo_destroy)                       \
    EACH(cairo_fill)                          \
    EACH(cairo_font_options_create)           \
    EACH(cairo_font_options_destroy)          \
    EACH(cairo_font_options_set_antialias)    \
    EACH(cairo_font_options_set_hint_metrics) \
    EACH(cairo_font_options_set_hint_style)   \
    EACH(cairo_get_source)                    \
    EACH(cairo_image_surface_create)          \
    EACH(cairo_image_surface_get_data)        \
    EACH(cairo_line_to)                       \
    EACH(cairo_move_to)                       \
    EACH(cairo_new_path)                      \
    EACH(cairo_paint)                         \
    EACH(cairo_pattern_set_filter)            \
    EACH(cairo_pdf_surface_create_for_stream) \
    EACH(cairo_pdf_surface_set_metadata)      \
    EACH(cairo_rectangle)                     \
    EACH(cairo_reset_clip)                    \
    EACH(cairo_restore)                       \
    EACH(cairo_rotate)                        \
    EACH(cairo_save)                          \
    EACH(cairo_scale)                         \
    EACH(cairo_select_font_face)              \
    EACH(cairo_set_dash)                      \
    EACH(cairo_set_font_options)              \
    EACH(cairo_set_font_size)                 \
    EACH(cairo_set_line_cap)                  \
    EACH(cairo_set_line_join)                 \
    EACH(cairo_set_line_width)                \
    EACH(cairo_set_source_rgba)               \
    EACH(cairo_set_source_surface)            \
    EACH(cairo_show_text)                     \
    EACH(cairo_status)                        \
    EACH(cairo_status_to_string)              \
    EACH(cairo_stroke)                        \
    EACH(cairo_surface_destroy)               \
    EACH(cairo_surface_finish)                \
    EACH(cairo_surface_mark_dirty)            \
    EACH(cairo_surface_status)                \
    EACH(cairo_surface_write_to_png_stream)   \
    EACH(cairo_text_extents)                  \
    EACH(cairo_translate)
SPOOR_ON_DEMAND(cairo, CAIRO_FUNCTIONS)

#define DOTS_PER_POINT (300.0 / 72)

#ifdef __SANITIZE_ADDRESS__
/* Fontconfig keeps its cache through offsets, which the leak checker cannot follow. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
SPOOR_API const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig\n";
}
/* NOLINTEND(bugprone-reserved-identifier) */
#endif

typedef struct {
    spoor_canvas canvas;
    cairo_t *pen;
} cairo_canvas;

static void set_colour(cairo_t *pen, spoor_colour colour, double fade)
{
    cairo.cairo_set_source_rgba(pen, (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0,
                                (colour & 0xff) / 255.0, 1 - fade);
}

static void draw_path(spoor_canvas *canvas, const spoor_vertex *vertices, size_t count,
                      spoor_style style)
{
    cairo_t *pen = ((cairo_canvas *) canvas)->pen;
    set_colour(pen, style.colour, style.fade);
    cairo.cairo_set_line_width(pen, style.size);
    cairo.cairo_set_dash(pen, &(double){SPOOR_DASH}, style.dashed ? 1 : 0, 0);
    /* cairo holds a whole stroke as one polygon, so opaque pieces go in batches. */
    const size_t batch = style.size > 0 && style.fade == 0 ? 256 : SIZE_MAX;
    for (size_t index = 0, drawn = 0; index < count; index++) {
        if (vertices[index].starts && index - drawn >= batch) {
            cairo.cairo_stroke(pen);
            drawn = index;
        }
        (vertices[index].starts ? cairo.cairo_move_to : cairo.cairo_line_to)(pen, vertices[index].x,
                                                                             vertices[index].y);
    }
    (style.size > 0 ? cairo.cairo_stroke : cairo.cairo_fill)(pen);
}

static void draw_text(spoor_canvas *canvas, spoor_canvas_text lettering)
{
    cairo_t *pen = ((cairo_canvas *) canvas)->pen;
    cairo.cairo_save(pen);
    set_colour(pen, lettering.colour, 0);
    cairo.cairo_select_font_face(
        pen, "Arial", lettering.italic ? CAIRO_FONT_SLANT_ITALIC : CAIRO_FONT_SLANT_NORMAL,
        lettering.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo.cairo_set_font_size(pen, lettering.size);
    cairo.cairo_translate(pen, lettering.x, lettering.y);
    cairo.cairo_rotate(pen, lettering.upright ? -M_PI / 2 : 0);

    /* Where the machine has only a wider face, narrow it to the room that the layout gave. */
    cairo_text_extents_t extents;
    cairo.cairo_text_extents(pen, lettering.text, &extents);
    const double room = 1.1 * spoor_type_width(lettering.text, lettering.size);
    cairo.cairo_scale(pen, extents.x_advance > room && room > 0 ? room / extents.x_advance : 1, 1);
    cairo.cairo_move_to(pen, -lettering.anchor * extents.x_advance, 0);
    cairo.cairo_show_text(pen, lettering.text);
    cairo.cairo_new_path(pen);
    cairo.cairo_restore(pen);
}

/* An image with `across` by `down` pixels for each cell. */
static cairo_surface_t *picture_surface(spoor_picture picture, size_t across, size_t down)
{
    const size_t width = picture.num_columns * across;
    const size_t height = picture.num_rows * down;
    cairo_surface_t *surface =
        cairo.cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int) width, (int) height);
    spoor_colour *pixels = (spoor_colour *) cairo.cairo_image_surface_get_data(surface);
    for (size_t y = 0; pixels != NULL && y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            *pixels++ = picture.cells[y / down * picture.num_columns + x / across];
        }
    }
    cairo.cairo_surface_mark_dirty(surface);
    return surface;
}

static void draw_picture(spoor_canvas *canvas, spoor_picture picture, spoor_box box)
{
    cairo_t *pen = ((cairo_canvas *) canvas)->pen;
    const double width = (box.x1 - box.x0) / (double) picture.num_columns;
    const double height = (box.y1 - box.y0) / (double) picture.num_rows;
    /* PDF viewers blur an image that they enlarge, so it is given at the resolution of print. */
    const double across = ceil(fmin(fabs(width) * DOTS_PER_POINT, 16));
    const double down = ceil(fmin(fabs(height) * DOTS_PER_POINT, 16));
    if (across == 0 || down == 0) {
        return;
    }
    cairo_surface_t *surface = picture_surface(picture, (size_t) across, (size_t) down);
    cairo.cairo_save(pen);
    cairo.cairo_translate(pen, box.x0, box.y0);
    cairo.cairo_scale(pen, width / across, height / down);
    cairo.cairo_set_source_surface(pen, surface, 0, 0);
    cairo.cairo_pattern_set_filter(cairo.cairo_get_source(pen), CAIRO_FILTER_NEAREST);
    cairo.cairo_paint(pen);
    cairo.cairo_restore(pen);
    cairo.cairo_surface_destroy(surface);
}

static void clip(spoor_canvas *canvas, const spoor_box *box)
{
    cairo_t *pen = ((cairo_canvas *) canvas)->pen;
    if (box == NULL) {
        cairo.cairo_reset_clip(pen);
        return;
    }
    cairo.cairo_rectangle(pen, box->x0, box->y0, box->x1 - box->x0, box->y1 - box->y0);
    cairo.cairo_clip(pen);
}

static cairo_status_t add_bytes(void *text, const unsigned char *bytes, unsigned size)
{
    spoor_text_append(text, (const char *) bytes, size);
    return ((spoor_text *) text)->failed ? CAIRO_STATUS_NO_MEMORY : CAIRO_STATUS_SUCCESS;
}

static cairo_status_t draw(const spoor_figure *figure, cairo_surface_t *surface, double zoom)
{
    cairo_canvas canvas = {{draw_path, draw_text, draw_picture, clip}, cairo.cairo_create(surface)};
    cairo_t *pen = canvas.pen;
    cairo.cairo_scale(pen, zoom, zoom);
    set_colour(pen, SPOOR_WHITE, 0);
    cairo.cairo_paint(pen);
    cairo.cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
    cairo.cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);

    cairo_font_options_t *options = cairo.cairo_font_options_create();
    cairo.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo.cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo.cairo_set_font_options(pen, options);
    cairo.cairo_font_options_destroy(options);

    double width;
    double height;
    const bool drawn = spoor_figure_draw(figure, &canvas.canvas, &width, &height);
    const cairo_status_t status = drawn ? cairo.cairo_status(pen) : CAIRO_STATUS_NO_MEMORY;
    cairo.cairo_destroy(pen);
    return status;
}

static int conclude(cairo_surface_t *surface, cairo_status_t status, spoor_error *error)
{
    cairo.cairo_surface_finish(surface);
    status = status != CAIRO_STATUS_SUCCESS ? status : cairo.cairo_surface_status(surface);
    cairo.cairo_surface_destroy(surface);
    if (status != CAIRO_STATUS_SUCCESS) {
        return spoor_fail(error, SPOOR_ERR_IO, "cannot draw the figure: %s",
                          cairo.cairo_status_to_string(status));
    }
    return SPOOR_OK;
}

static int prepare(const spoor_figure *figure, double *width_out, double *height_out,
                   spoor_error *error)
{
    if (load_cairo(error) != SPOOR_OK) {
        return error->status;
    }
    return spoor_figure_draw(figure, NULL, width_out, height_out) ? SPOOR_OK
                                                                  : spoor_no_memory(error);
}

int spoor_figure_png(const spoor_figure *figure, spoor_text *out, spoor_error *error)
{
    /* Journals ask for 300 dots an inch, and read it from a chunk that cairo does not write. */
    static const char resolution[] = "\0\0\0\x09pHYs\0\0\x2e\x23\0\0\x2e\x23\x01\x78\xa5\x3f\x76";
    const size_t header_size = 33;

    double width = 0;
    double height = 0;
    if (prepare(figure, &width, &height, error) != SPOOR_OK) {
        return error->status;
    }
    cairo_surface_t *surface =
        cairo.cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int) lround(width * DOTS_PER_POINT),
                                         (int) lround(height * DOTS_PER_POINT));
    spoor_text png = {0};
    cairo_status_t status = draw(figure, surface, DOTS_PER_POINT);
    if (status == CAIRO_STATUS_SUCCESS) {
        status = cairo.cairo_surface_write_to_png_stream(surface, add_bytes, &png);
    }
    if (status == CAIRO_STATUS_SUCCESS) {
        spoor_text_append(out, png.data, header_size);
        spoor_text_append(out, resolution, sizeof(resolution) - 1);
        status = add_bytes(out, (unsigned char *) png.data + header_size, png.length - header_size);
    }
    spoor_text_free(&png);
    return conclude(surface, status, error);
}

int spoor_figure_pdf(const spoor_figure *figure, spoor_text *out, spoor_error *error)
{
    double width = 0;
    double height = 0;
    if (prepare(figure, &width, &height, error) != SPOOR_OK) {
        return error->status;
    }
    cairo_surface_t *surface =
        cairo.cairo_pdf_surface_create_for_stream(add_bytes, out, width, height);
    /* With no date, the same figure gives the same bytes. */
    cairo.cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    return conclude(surface, draw(figure, surface, 1), error);
}

int spoor_picture_png(spoor_picture picture, spoor_text *out, spoor_error *error)
{
    if (load_cairo(error) != SPOOR_OK) {
        return error->status;
    }
    cairo_surface_t *surface = picture_surface(picture, 1, 1);
    return conclude(surface, cairo.cairo_surface_write_to_png_stream(surface, add_bytes, out),
                    error);
}
