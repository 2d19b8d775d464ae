#include "report/figures/view.h"

#include <string.h>

#include "report/figures/panels.h"
#include "report/figures/terms.h"

int spoor_scan_view_init(spoor_scan_view *view, const spoor_findings *findings, spoor_error *error)
{
    *view = (spoor_scan_view){findings};
    const int status = spoor_placement_init(&view->windows, findings->tables[SPOOR_FOUND_WINDOWS],
                                            findings->tables[SPOOR_FOUND_CONTIGS], error);
    if (status != SPOOR_OK) {
        return status;
    }
    const spoor_table *regions = findings->tables[SPOOR_FOUND_REGIONS];
    const size_t num_groups = view->windows.groups.count;
    bool *listed = SPOOR_NEW(&view->arena, bool, num_groups + 1);
    view->groups = SPOOR_NEW(&view->arena, size_t, num_groups + 1);
    if (view->arena.failed) {
        return spoor_no_memory(error);
    }
    for (size_t turn = 0, count = 0; turn < regions->num_rows + num_groups; turn++) {
        const int64_t group =
            turn < regions->num_rows
                ? spoor_scan_view_group(view,
                                        SPOOR_ROW(spoor_region_row, regions, turn)->population)
                : (int64_t) (turn - regions->num_rows);
        if (group >= 0 && !listed[group]) {
            listed[group] = true;
            view->groups[count++] = (size_t) group;
        }
    }
    return spoor_panels_describe(view) ? SPOOR_OK : spoor_no_memory(error);
}

void spoor_scan_view_free(spoor_scan_view *view)
{
    spoor_placement_free(&view->windows);
    spoor_arena_free(&view->arena);
}

int64_t spoor_scan_view_contig(const spoor_scan_view *view, const char *chrom)
{
    return spoor_names_find(&view->windows.contigs, spoor_name_or_na(chrom));
}

spoor_viewport spoor_scan_view_around(const spoor_scan_view *view, const spoor_region_row *region)
{
    int64_t start;
    int64_t end;
    spoor_region_view(region, &start, &end);
    return spoor_viewport_within(&view->windows,
                                 (size_t) spoor_scan_view_contig(view, region->chrom),
                                 (double) start, (double) end);
}

int64_t spoor_scan_view_group(const spoor_scan_view *view, const char *population)
{
    return spoor_names_find(&view->windows.groups, population == NULL ? "" : population);
}

const spoor_region_row *spoor_scan_view_region(const spoor_scan_view *view, int64_t rank)
{
    size_t row;
    return spoor_scan_view_details(view, SPOOR_FOUND_REGIONS, rank, &row) == 0
               ? NULL
               : SPOOR_ROW(spoor_region_row, view->findings->tables[SPOOR_FOUND_REGIONS], row);
}

size_t spoor_scan_view_details(const spoor_scan_view *view, spoor_found part, int64_t rank,
                               size_t *first_out)
{
    const spoor_table *table = view->findings->tables[part];
    size_t first = 0;
    while (first < table->num_rows && spoor_table_row(table, first)->integer != rank) {
        first++;
    }
    size_t end = first;
    while (end < table->num_rows && spoor_table_row(table, end)->integer == rank) {
        end++;
    }
    *first_out = first;
    return end - first;
}

const spoor_variant_row *spoor_scan_view_best_snp(const spoor_scan_view *view,
                                                  const spoor_region_row *region)
{
    size_t first = 0;
    const size_t count =
        region->best_snp == SPOOR_NA_INTEGER
            ? 0
            : spoor_scan_view_details(view, SPOOR_FOUND_VARIANTS, region->rank, &first);
    for (size_t row = first; row < first + count; row++) {
        const spoor_variant_row *variant =
            SPOOR_ROW(spoor_variant_row, view->findings->tables[SPOOR_FOUND_VARIANTS], row);
        if (variant->pos == region->best_snp) {
            return variant;
        }
    }
    return NULL;
}

spoor_strings spoor_scan_view_members(const spoor_scan_view *view, int64_t rank, const char *figure,
                                      spoor_arena *arena)
{
    size_t first;
    const size_t count = spoor_scan_view_details(view, SPOOR_FOUND_MEMBERS, rank, &first);
    spoor_strings populations = {0};
    for (size_t index = first; index < first + count; index++) {
        const spoor_member_row *row =
            SPOOR_ROW(spoor_member_row, view->findings->tables[SPOOR_FOUND_MEMBERS], index);
        if (spoor_same_name(row->figure, figure)) {
            spoor_strings_add(&populations, spoor_name_or_na(row->population), arena);
        }
    }
    return populations;
}

const char *spoor_scan_view_label(const spoor_scan_view *view, const char *column)
{
    const spoor_table *signals = view->findings->tables[SPOOR_FOUND_SIGNALS];
    for (size_t row = 0; row < signals->num_rows; row++) {
        const spoor_signal_row *signal = SPOOR_ROW(spoor_signal_row, signals, row);
        if (spoor_same_name(signal->column, column) && signal->label != NULL) {
            return spoor_column_label(column, signal->label);
        }
    }
    return spoor_column_label(column, column);
}

spoor_kind_style spoor_kind_style_at(size_t kind)
{
    static const spoor_kind_style looks[SPOOR_NUM_KINDS] = {
        {NULL, "Sweep", "score_sweep", SPOOR_BLUE},
        {NULL, "Partial sweep", "score_partial_sweep", SPOOR_VERMILION},
        {NULL, "Balancing", "score_balancing", SPOOR_GREEN},
        {NULL, "Differentiation", "score_differentiation", SPOOR_PURPLE},
    };
    spoor_kind_style look = looks[kind];
    look.name = spoor_kind_names[kind];
    return look;
}

spoor_kind_style spoor_kind_style_of(const char *name)
{
    for (size_t kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        if (spoor_same_name(name, spoor_kind_names[kind])) {
            return spoor_kind_style_at(kind);
        }
    }
    return (spoor_kind_style){spoor_name_or_na(name), spoor_name_or_na(name), "", SPOOR_GREY};
}

bool spoor_same_name(const char *first, const char *second)
{
    return first == NULL || second == NULL ? first == second : strcmp(first, second) == 0;
}

bool spoor_list_has(const char *list, const char *name)
{
    while (list != NULL && name != NULL) {
        const size_t length = strcspn(list, ",=");
        if (length == strlen(name) && strncmp(list, name, length) == 0) {
            return true;
        }
        list = strchr(list, ',');
        list = list == NULL ? NULL : list + 1;
    }
    return false;
}
