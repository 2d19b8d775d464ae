/* Figures: a grid of charts, each with two axes and some marks. Describe one, then save it:
 *
 *     spoor_figure figure = {.width = SPOOR_ONE_COLUMN};
 *     spoor_chart *chart = spoor_figure_add(&figure, (spoor_frame){
 *         .title = "Trajectory", .x = {"Generations ago", .reversed = true},
 *         .y = {"Frequency", .low = 0, .high = 1}});
 *     spoor_chart_band(chart, time, low, high, count, (spoor_style){SPOOR_BLUE, .fade = 0.8});
 *     spoor_chart_line(chart, time, mean, count, (spoor_style){SPOOR_BLUE, "Posterior mean"});
 *     status = spoor_figure_save(&figure, "trajectory.pdf", error);
 *     spoor_figure_free(&figure);
 *
 * Every argument is copied. Running out of memory is sticky and is reported on saving, so nothing
 * else needs a check. Sizes are in points. Marks are drawn in order; NaN leaves a gap; an infinite
 * coordinate means the chart's edge. Dense marks are thinned to what the eye can resolve. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

/* The widths that journals ask for: 89 and 183 mm. */
#define SPOOR_ONE_COLUMN 252.0
#define SPOOR_TWO_COLUMNS 518.0

/* 0xRRGGBB. The hues are Okabe and Ito's, which people with any colour vision can tell apart. */
typedef uint32_t spoor_colour;
enum {
    SPOOR_INK = 0x1f2933,
    SPOOR_GREY = 0x8793a0,
    SPOOR_PALE = 0xd5dbe1,
    SPOOR_WHITE = 0xffffff,
    SPOOR_BLUE = 0x0072b2,
    SPOOR_VERMILION = 0xd55e00,
    SPOOR_GREEN = 0x009e73,
    SPOOR_PURPLE = 0xcc79a7,
    SPOOR_ORANGE = 0xe69f00,
    SPOOR_SKY = 0x56b4e9,
    SPOOR_PALETTE_SIZE = 7,
    SPOOR_NUM_SHADES = 2 * SPOOR_PALETTE_SIZE
};

/* The hues above and then ink, round and round. */
spoor_colour spoor_palette(size_t index);

/* The palette, and then each of its colours in another shade. */
spoor_colour spoor_shade(size_t index);

/* The colour that lies `share` of the way from one to the other. */
spoor_colour spoor_blend(spoor_colour from, spoor_colour to, double share);

typedef struct {
    spoor_colour colour;
    const char *label; /* Its entry in the legend; NULL for none. */
    double size;       /* The width of a line or point, or the height of type; 0 for the usual. */
    double fade;       /* From 0, opaque, to 1. */
    bool dashed;
    bool hollow; /* Points are rings. */
} spoor_style;

typedef struct {
    double at;
    const char *label;
} spoor_tick;

typedef struct {
    const char *label;
    double low, high; /* Equal, to fit the marks. */
    bool log;         /* Marks at or below 0 lie on the low edge. */
    bool from_zero;   /* A fitted range includes 0. */
    bool whole;       /* Ticks only at whole numbers. */
    bool reversed;
    bool hidden;
    double unit; /* Tick labels count in these, such as 1e6 for Mb; 0 for 1. */
    /* In place of numbers, and in order. Labels that would collide are left out. */
    const spoor_tick *ticks;
    size_t num_ticks;
} spoor_axis;

typedef struct {
    const char *title;
    spoor_axis x, y;
    double height; /* Of the area within the axes; 0 to suit its width. */
    bool stacked;  /* Sits close above the next chart, if any, whose x labels serve for both. */
} spoor_frame;

typedef struct spoor_chart spoor_chart;

/* Start from {0}, or set the first two fields. */
typedef struct {
    double width;        /* 0 for SPOOR_TWO_COLUMNS. */
    size_t columns;      /* Charts fill rows of this many; 0 for 1. */
    const char *caption; /* A line beneath the charts, or NULL. Borrowed. */
    const char *name;    /* What a screen reader calls it, or NULL. Borrowed. */
    spoor_chart *first, *last;
    spoor_arena arena; /* Also for the caller's scratch; a failure there fails the figure. */
} spoor_figure;

/* NULL if memory ran out, which the functions below accept. */
spoor_chart *spoor_figure_add(spoor_figure *figure, spoor_frame frame);

void spoor_chart_line(spoor_chart *chart, const double *x, const double *y, size_t count,
                      spoor_style style);

/* y[i] holds from x[i] to x[i + 1]; end on x = INFINITY to reach the edge. */
void spoor_chart_steps(spoor_chart *chart, const double *x, const double *y, size_t count,
                       spoor_style style);

void spoor_chart_points(spoor_chart *chart, const double *x, const double *y, size_t count,
                        spoor_style style);

void spoor_chart_band(spoor_chart *chart, const double *x, const double *low, const double *high,
                      size_t count, spoor_style style);

/* Bars from 0 to y, centred on x, and `width` wide on its scale. */
void spoor_chart_bars(spoor_chart *chart, const double *x, const double *y, size_t count,
                      double width, spoor_style style);

/* Two corners, or two ends. */
typedef struct {
    double x0, y0, x1, y1;
} spoor_box;

/* Separate straight lines, such as error bars or the branches of a tree. */
void spoor_chart_segments(spoor_chart *chart, const spoor_box *segments, size_t count,
                          spoor_style style);

/* Filled rectangles. */
void spoor_chart_boxes(spoor_chart *chart, const spoor_box *boxes, size_t count, spoor_style style);

/* A line right across the chart at `y`, or right up it at `x`. */
void spoor_chart_hline(spoor_chart *chart, double y, spoor_style style);
void spoor_chart_vline(spoor_chart *chart, double x, spoor_style style);

/* A grid of colours that fills `box`. Rows follow each other from y0, and start at x0. */
void spoor_chart_picture(spoor_chart *chart, const spoor_colour *cells, size_t num_rows,
                         size_t num_columns, spoor_box box);

/* The same for values, from white at 0 to `colour` at `most`. */
void spoor_chart_heat(spoor_chart *chart, const double *values, size_t num_rows, size_t num_columns,
                      spoor_box box, double most, spoor_colour colour);

typedef enum {
    SPOOR_CENTRED,
    SPOOR_RIGHT_OF,
    SPOOR_LEFT_OF,
    SPOOR_ABOVE,
    SPOOR_BELOW
} spoor_label_side;

typedef struct {
    const char *text;
    double x, y;
    spoor_label_side placing; /* Of the text, from that point. */
    bool italic;
    bool optional;    /* Left out if it would cover an earlier label. */
    const char *link; /* An anchor of the page that the figure is in, without its #. */
} spoor_label;

/* Labels do not widen an axis, and are moved sideways to stay within it. */
void spoor_chart_label(spoor_chart *chart, spoor_label label, spoor_style style);

/* Add a square to the legend, with no mark. */
void spoor_chart_key(spoor_chart *chart, spoor_style style);

/* An error unless `path` ends in .png, .svg or .pdf. Worth asking before long work. */
int spoor_figure_check_path(const char *path, spoor_error *error);

/* Write the file, whole or not at all, in the format that its extension names. */
int spoor_figure_save(const spoor_figure *figure, const char *path, spoor_error *error);

/* Add an <svg> element to `out`. `name` must be a plain word that is unique in the page. */
int spoor_figure_svg(const spoor_figure *figure, const char *name, spoor_text *out,
                     spoor_error *error);

void spoor_figure_free(spoor_figure *figure);
