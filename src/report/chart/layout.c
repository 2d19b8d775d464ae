/* Where each chart of a figure goes, and its axes, title and legend. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "report/chart/scene.h"

#define MARGIN 3.0
#define LINE_HEIGHT 10.0
#define TITLE_SIZE 8.0
#define TICK_SIZE 6.5
#define LEAST_SIZE 5.5
#define LEAST_BYTES 14
#define MOST_BYTES 400
#define TICK_LENGTH 2.5
#define KEY_WIDTH 9.0
#define AXIS_COLOUR 0x52606d

typedef struct {
    const spoor_chart *chart;
    spoor_extent across, up;
    double height;
    double left, right; /* Of the area within the axes. */
} slot;

static void measure_marks(slot *self)
{
    self->across = self->up = SPOOR_NO_EXTENT;
    for (const spoor_mark *mark = self->chart->first; mark != NULL; mark = mark->next) {
        if (mark->x != NULL) {
            spoor_extent_add(&self->across, mark->x, mark->count);
            spoor_extent_add(&self->up, mark->y, mark->count);
            spoor_extent_add(&self->up, mark->high, mark->high == NULL ? 0 : mark->count);
        }
        for (size_t index = 0; mark->boxes != NULL && index < mark->count; index++) {
            const spoor_box box = mark->boxes[index];
            spoor_extent_add(&self->across, (double[]){box.x0, box.x1}, 2);
            spoor_extent_add(&self->up, (double[]){box.y0, box.y1}, 2);
        }
        if (mark->type == SPOOR_MARK_PICTURE) {
            self->across.exact = self->up.exact = true;
        }
        if (mark->type == SPOOR_MARK_LABEL && mark->label.placing == SPOOR_ABOVE) {
            self->up.headroom = fmax(self->up.headroom, 1.4 * mark->style.size / self->height);
        }
    }
}

/* The room that the y axis takes to the left of the area. */
static double gutter(const slot *self)
{
    const spoor_axis *axis = &self->chart->frame.y;
    const spoor_axis_scale scale = spoor_axis_scale_fit(axis, self->up, self->height, 0);
    spoor_ticks ticks;
    spoor_axis_scale_ticks(&scale, false, TICK_SIZE, &ticks);
    double widest = 0;
    for (size_t tick = 0; tick < ticks.count; tick++) {
        widest = fmax(widest, spoor_type_width(ticks.labels[tick].text, TICK_SIZE));
    }
    return widest + TICK_LENGTH + 2 + (axis->label != NULL ? LINE_HEIGHT + 1 : 0);
}

/* Text that is too long for its room is set smaller, and past that loses its middle. */
static void draw_fitted(spoor_canvas_text lettering, double room, spoor_canvas *canvas)
{
    const char *whole = lettering.text;
    const double width = fmax(spoor_type_width(whole, lettering.size), 1);
    lettering.size = SPOOR_CLAMP(lettering.size * room / width, LEAST_SIZE, lettering.size);
    spoor_arena arena = {0};
    for (size_t most = SPOOR_MIN(strlen(whole), MOST_BYTES);
         most > LEAST_BYTES && spoor_type_width(lettering.text, lettering.size) > room + 0.1;
         most--) {
        lettering.text = spoor_say_briefly(&arena, whole, most);
    }
    canvas->text(canvas, lettering);
    canvas->failed |= arena.failed;
    spoor_arena_free(&arena);
}

static double key_width(const spoor_mark *mark)
{
    return KEY_WIDTH + 3 + spoor_type_width(mark->style.label, TICK_SIZE) + 8;
}

/* Draw the title and legend downwards from `top`, unless `canvas` is NULL, and return their
 * height. A legend that fits shares the title's line; none ever covers a mark. */
static double draw_heading(const slot *self, double top, spoor_canvas *canvas)
{
    const char *title = self->chart->frame.title;
    const double bolder = 1.08;
    const double room = self->right - self->left;
    const double title_width = title == NULL ? 0 : bolder * spoor_type_width(title, TITLE_SIZE);
    double legend_width = 0;
    for (const spoor_mark *mark = self->chart->first; mark != NULL; mark = mark->next) {
        legend_width += mark->style.label != NULL ? key_width(mark) : 0;
    }
    if (title == NULL && legend_width == 0) {
        return 0;
    }
    double baseline = top + TITLE_SIZE;
    if (title != NULL && canvas != NULL) {
        draw_fitted((spoor_canvas_text){title, self->left, baseline, 0, TITLE_SIZE, SPOOR_INK,
                                        .bold = true},
                    room / bolder, canvas);
    }
    const bool shares_line = legend_width == 0 || title_width + legend_width <= room;
    double x = shares_line ? self->right - legend_width + 8 : self->left;
    baseline += shares_line || title == NULL ? 0 : LINE_HEIGHT;
    for (const spoor_mark *mark = self->chart->first; mark != NULL; mark = mark->next) {
        if (mark->style.label == NULL) {
            continue;
        }
        if (x > self->left && x + key_width(mark) > self->right + 9) {
            x = self->left;
            baseline += LINE_HEIGHT - 1;
        }
        if (canvas != NULL) {
            spoor_mark_draw_key(mark, (spoor_box){x, baseline - 5, x + KEY_WIDTH, baseline + 0.4},
                                canvas);
            canvas->text(canvas, (spoor_canvas_text){mark->style.label, x + KEY_WIDTH + 3, baseline,
                                                     0, TICK_SIZE, SPOOR_INK});
        }
        x += key_width(mark);
    }
    return baseline + 5 - top;
}

static bool is_stacked(const spoor_chart *chart)
{
    return chart->frame.stacked && chart->next != NULL;
}

static double footing(const spoor_chart *chart)
{
    const spoor_frame *frame = &chart->frame;
    if (is_stacked(chart)) {
        return TICK_LENGTH + 4;
    }
    return (frame->x.hidden ? 0 : TICK_LENGTH + LINE_HEIGHT) +
           (frame->x.label != NULL ? LINE_HEIGHT : 0) + 7;
}

/* An axis that lies along `edge`, with its ticks pointing away from the area. */
static void draw_axis(const spoor_axis_scale *scale, bool level, double edge, bool numbered,
                      double paper_width, spoor_canvas *canvas)
{
    spoor_ticks ticks;
    spoor_axis_scale_ticks(scale, level, TICK_SIZE, &ticks);
    spoor_vertex path[2 * SPOOR_MOST_TICKS + 2] = {{scale->from, edge, true}, {scale->to, edge}};
    size_t count = 2;
    double last_x = -INFINITY;
    double last_half = 0;
    for (size_t tick = 0; tick < ticks.count; tick++) {
        const char *label = ticks.labels[tick].text;
        const double place = spoor_axis_scale_place(scale, ticks.at[tick]);
        const double length = label[0] == '\0' ? 0.55 * TICK_LENGTH : TICK_LENGTH;
        path[count++] = (spoor_vertex){place, edge, true};
        path[count++] = (spoor_vertex){place, level ? edge + length : edge - length};
        if (!numbered || label[0] == '\0') {
            continue;
        }
        spoor_canvas_text lettering = {
            label, edge - TICK_LENGTH - 1.5, place + 0.35 * TICK_SIZE, 1, TICK_SIZE, AXIS_COLOUR};
        if (level) {
            /* A label that is pushed in from the paper's edge may come to cover its neighbour. */
            const double half = spoor_type_width(label, TICK_SIZE) / 2;
            lettering.x = fmax(fmin(place, paper_width - half - 1), half);
            lettering.y = edge + TICK_LENGTH + TICK_SIZE + 0.5;
            lettering.anchor = 0.5;
            if (fabs(lettering.x - last_x) < half + last_half) {
                continue;
            }
            last_x = lettering.x;
            last_half = half;
        }
        canvas->text(canvas, lettering);
    }
    for (size_t index = 0; !level && index < count; index++) {
        path[index] = (spoor_vertex){path[index].y, path[index].x, path[index].starts};
    }
    if (!scale->axis->hidden) {
        canvas->path(canvas, path, count, (spoor_style){AXIS_COLOUR, .size = 0.5});
    }
}

static void draw_chart(const slot *self, double cell_left, double top, double paper_width,
                       spoor_canvas *canvas)
{
    const spoor_frame *frame = &self->chart->frame;
    const double bottom = top + self->height;
    const spoor_axis_scale x =
        spoor_axis_scale_fit(&frame->x, self->across, self->left, self->right);
    const spoor_axis_scale y = spoor_axis_scale_fit(&frame->y, self->up, bottom, top);
    spoor_marks_draw(self->chart, &x, &y, canvas);
    draw_axis(&x, true, bottom, !is_stacked(self->chart), paper_width, canvas);
    draw_axis(&y, false, self->left, true, paper_width, canvas);
    if (frame->x.label != NULL && !is_stacked(self->chart)) {
        draw_fitted((spoor_canvas_text){frame->x.label, (self->left + self->right) / 2,
                                        bottom + footing(self->chart) - 8, 0.5, SPOOR_TYPE_SIZE,
                                        SPOOR_INK},
                    self->right - self->left, canvas);
    }
    if (frame->y.label != NULL) {
        draw_fitted((spoor_canvas_text){frame->y.label, cell_left + SPOOR_TYPE_SIZE,
                                        (top + bottom) / 2, 0.5, SPOOR_TYPE_SIZE, SPOOR_INK,
                                        .upright = true},
                    self->height + 4, canvas);
    }
}

/* Size the charts, and line up the areas of those in one column. */
static void place_columns(slot *slots, size_t count, size_t columns, double cell_width)
{
    for (size_t column = 0; column < columns; column++) {
        double widest = 0;
        for (size_t index = column; index < count; index += columns) {
            const double height = slots[index].chart->frame.height;
            slots[index].height = height > 0 ? height : fmin(0.58 * cell_width, 170);
            measure_marks(&slots[index]);
            widest = fmax(widest, gutter(&slots[index]));
        }
        for (size_t index = column; index < count; index += columns) {
            const double cell_left = MARGIN + (double) column * cell_width;
            slots[index].left = cell_left + fmin(widest, cell_width / 2);
            slots[index].right = cell_left + cell_width - (column + 1 < columns ? 14 : 5);
        }
    }
}

bool spoor_figure_draw(const spoor_figure *figure, spoor_canvas *canvas, double *width_out,
                       double *height_out)
{
    size_t count = 0;
    for (const spoor_chart *chart = figure->first; chart != NULL; chart = chart->next) {
        count++;
    }
    slot *slots = figure->arena.failed ? NULL : calloc(count + 1, sizeof(*slots));
    if (slots == NULL) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        slots[index].chart = index == 0 ? figure->first : slots[index - 1].chart->next;
    }
    const size_t columns = SPOOR_MAX(figure->columns, 1);
    const double width = figure->width > 0 ? figure->width : SPOOR_TWO_COLUMNS;
    const double cell_width = (width - 2 * MARGIN) / (double) columns;
    place_columns(slots, count, columns, cell_width);

    double top = 2 * MARGIN;
    for (size_t first = 0; first < count; first += columns) {
        const size_t end = SPOOR_MIN(first + columns, count);
        double heading = 0;
        double body = 0;
        for (size_t index = first; index < end; index++) {
            heading = fmax(heading, draw_heading(&slots[index], top, canvas));
            body = fmax(body, slots[index].height + footing(slots[index].chart));
        }
        for (size_t index = first; canvas != NULL && index < end; index++) {
            draw_chart(&slots[index], MARGIN + (double) (index - first) * cell_width, top + heading,
                       width, canvas);
        }
        top += heading + body;
    }
    if (figure->caption != NULL && figure->caption[0] != '\0') {
        if (canvas != NULL) {
            canvas->text(canvas, (spoor_canvas_text){figure->caption, MARGIN, top + TICK_SIZE, 0,
                                                     TICK_SIZE, AXIS_COLOUR});
        }
        top += LINE_HEIGHT;
    }
    free(slots);
    *width_out = width;
    *height_out = ceil(top);
    return canvas == NULL || !canvas->failed;
}
