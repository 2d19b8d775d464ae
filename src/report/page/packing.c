#include "report/page/packing.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "base/numeric.h"

enum {
    /* These take about 7 MB, and hold 3 Gb in windows of 20 kb with every statistic. */
    MOST_VALUES = 4000000,
    /* A statistic's spread is kept to a part in this many, or up to ten times finer. */
    LEVELS = 100,
    SCORE_DECIMALS = 2
};

void spoor_page_add_packed(spoor_page *page, const char *id, const spoor_text *bytes)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t room = libdeflate_zlib_compress_bound(NULL, bytes->length);
    char *packed = malloc(room);
    if (compressor == NULL || packed == NULL || bytes->failed) {
        page->arena.failed = true;
    } else {
        spoor_page_add(page, "<script type=\"application/octet-stream\" id=\"%s\">", id);
        spoor_text_add_base64(page->html, packed,
                              libdeflate_zlib_compress(compressor, spoor_text_string(bytes),
                                                       bytes->length, packed, room));
        spoor_page_add(page, "</script>\n");
    }
    free(packed);
    libdeflate_free_compressor(compressor);
}

size_t spoor_page_windows_joined(const spoor_page *page)
{
    const spoor_scan_view *view = &page->view;
    size_t values = 0;
    for (size_t at = 0; at < view->windows.num_runs; at++) {
        const spoor_row_run run = view->windows.runs[at];
        for (size_t panel = 0; panel < view->num_panels; panel++) {
            values += view->panels[panel].has_values[run.group] ? run.end - run.first : 0;
        }
    }
    return values / MOST_VALUES + 1;
}

/* Rows first .. end - 1, which the page has as one. */
typedef struct {
    size_t first, end;
} bin;

typedef struct {
    spoor_page *page;
    size_t group;
    bin *bins;
    size_t count, capacity;
} packer;

/* The stretches where no windows are joined: around the group's marked regions, and the best. */
static size_t list_exact(const packer *self, spoor_viewport *stretches)
{
    const spoor_scan_view *view = &self->page->view;
    const spoor_table *regions = view->findings->tables[SPOOR_FOUND_REGIONS];
    size_t count = 0;
    for (size_t row = 0; row < regions->num_rows; row++) {
        const spoor_region_row *region = SPOOR_ROW(spoor_region_row, regions, row);
        if (spoor_is_marked(region) && spoor_scan_view_contig(view, region->chrom) >= 0 &&
            (region->rank <= SPOOR_DETAILED_REGIONS ||
             spoor_scan_view_group(view, region->population) == (int64_t) self->group)) {
            stretches[count++] = spoor_scan_view_around(view, region);
        }
    }
    return count;
}

static bool is_exact(const spoor_viewport *stretches, size_t count, size_t contig, double start,
                     double end)
{
    for (const spoor_viewport *stretch = stretches; stretch < stretches + count; stretch++) {
        if (stretch->contig == (int64_t) contig && start <= stretch->end && end >= stretch->start) {
            return true;
        }
    }
    return false;
}

/* Fill the bins, and give each contig's as [contig, first, end]. */
static json_t *lay_bins(packer *self)
{
    const spoor_placement *windows = &self->page->view.windows;
    const size_t joined = spoor_page_windows_joined(self->page);
    spoor_viewport *exact =
        calloc(spoor_page_table(self->page, SPOOR_FOUND_REGIONS)->num_rows + 1, sizeof(*exact));
    const size_t num_exact = exact != NULL && joined > 1 ? list_exact(self, exact) : 0;
    json_t *runs = json_array();
    bool failed = exact == NULL;
    for (const spoor_row_run *run = windows->runs;
         !failed && run < windows->runs + windows->num_runs; run++) {
        if (run->group != self->group) {
            continue;
        }
        const size_t before = self->count;
        failed = !SPOOR_RESERVE(self->bins, self->capacity, self->count + run->end - run->first);
        for (size_t row = run->first, end; !failed && row < run->end; row = end) {
            end = SPOOR_MIN(row + joined, run->end);
            if (is_exact(exact, num_exact, run->contig, windows->position[row],
                         windows->position[end - 1])) {
                end = row + 1;
            }
            self->bins[self->count++] = (bin){row, end};
        }
        failed |= json_array_append_new(runs, json_pack("[III]", (json_int_t) run->contig,
                                                        (json_int_t) before,
                                                        (json_int_t) self->count)) != 0;
    }
    free(exact);
    self->page->arena.failed |= failed;
    return runs;
}

/* 0 stands for NA, and else twice the size of the step from the last value, plus 1 unless that is
 * downwards. Each is written seven bits to a byte, from the lowest. */
static void add_value(spoor_text *bytes, double value, int64_t *last)
{
    const double most = 1e15; /* Whole numbers are exact in the script up to 9e15. */
    uint64_t code = 0;
    if (isfinite(value)) {
        const int64_t step = (int64_t) rint(SPOOR_CLAMP(value, -most, most)) - *last;
        *last += step;
        code = (uint64_t) (step < 0 ? -2 * step : 2 * step + 1);
    }
    char *out = spoor_text_reserve(bytes, 10);
    if (out != NULL) {
        for (; code >= 0x80; code >>= 7) {
            *out++ = (char) (code | 0x80);
        }
        *out++ = (char) code;
        spoor_text_commit(bytes, out);
    }
}

typedef enum {
    LEAST,
    GREATEST,
    MEAN
} summary;

typedef struct {
    const char *name;
    size_t column;
    summary kept;
    double scale;
    spoor_text bytes;
    int64_t last;
} packed_column;

static double summarise(const spoor_table *table, bin rows, size_t column, summary kept)
{
    double value = spoor_table_number(table, rows.first, column);
    double count = !isnan(value);
    for (size_t row = rows.first + 1; kept != LEAST && row < rows.end; row++) {
        const double next = spoor_table_number(table, row, column);
        count += !isnan(next);
        value = isnan(value) || isnan(next) ? fmax(value, next)
                : kept == GREATEST          ? SPOOR_MAX(value, next)
                                            : value + (next - value) / count;
    }
    return value;
}

/* All at once, since the table is stored by row and does not fit the cache. */
static void pack_columns(const packer *self, packed_column *columns, size_t count)
{
    const spoor_table *table = self->page->view.windows.table;
    for (const bin *rows = self->bins; rows < self->bins + self->count; rows++) {
        for (packed_column *own = columns; own < columns + count; own++) {
            add_value(&own->bytes, summarise(table, *rows, own->column, own->kept) * own->scale,
                      &own->last);
        }
    }
    for (packed_column *own = columns; own < columns + count; own++) {
        spoor_page_add_packed(
            self->page, spoor_say(&self->page->arena, "windows-%zu-%s", self->group, own->name),
            &own->bytes);
        spoor_text_free(&own->bytes);
    }
}

static int decimals_for(const spoor_figure_panel *panel, spoor_panel_bulk bulk)
{
    if (panel->role == SPOOR_PANEL_SCORE) {
        return SCORE_DECIMALS;
    }
    if (!(bulk.spread > 0)) {
        return 6;
    }
    return bulk.is_whole && bulk.spread > 1
               ? 0
               : (int) SPOOR_CLAMP(ceil(log10(LEVELS / bulk.spread)), 0, 15);
}

json_t *spoor_page_pack_windows(spoor_page *page, size_t group)
{
    const spoor_scan_view *view = &page->view;
    packed_column *packed = SPOOR_NEW(&page->arena, packed_column, view->num_panels + 2);
    if (packed == NULL) {
        return NULL;
    }
    packer self = {page, group};
    json_t *runs = lay_bins(&self);
    packed[0] =
        (packed_column){"start", offsetof(spoor_window_row, start) / sizeof(spoor_cell), LEAST, 1};
    packed[1] =
        (packed_column){"end", offsetof(spoor_window_row, end) / sizeof(spoor_cell), GREATEST, 1};
    size_t num_packed = 2;
    json_t *columns = json_array();
    for (size_t index = 0; index < view->num_panels; index++) {
        const spoor_figure_panel *panel = &view->panels[index];
        json_t *column = json_null();
        if (panel->has_values[group]) {
            const spoor_panel_bulk bulk = spoor_panel_bulk_of(view, panel, group);
            packed[num_packed++] =
                (packed_column){spoor_say(&page->arena, "%zu", index), (size_t) panel->column,
                                panel->role == SPOOR_PANEL_SCORE ? GREATEST : MEAN,
                                pow(10, decimals_for(panel, bulk))};
            column = json_pack("{si so so}", "decimals", decimals_for(panel, bulk), "median",
                               spoor_json_number(bulk.median), "threshold",
                               spoor_json_number(spoor_panel_threshold(view, panel, group)));
        }
        page->arena.failed |= json_array_append_new(columns, column) != 0;
    }
    pack_columns(&self, packed, num_packed);
    free(self.bins);
    return json_pack("{sI so so}", "count", (json_int_t) self.count, "runs", runs, "columns",
                     columns);
}
