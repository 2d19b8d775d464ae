/* What the script explores, as JSON. scripts/types.d.ts gives its shape. */
#include "io/field.h"
#include "io/json_text.h"
#include "io/table_file.h"
#include "report/figures/terms.h"
#include "report/page/packing.h"
#include "report/page/parts.h"

static void append(spoor_page *page, json_t *list, json_t *item)
{
    page->arena.failed |= json_array_append_new(list, item) != 0;
}

/* Takes the text, and leaves it empty. */
static json_t *take_text(spoor_text *text)
{
    json_t *string = text->failed ? NULL : spoor_json_text(spoor_text_string(text));
    spoor_text_free(text);
    *text = (spoor_text){0};
    return string;
}

/* As the rest of the page spells it. */
static json_t *name_of(const char *name)
{
    spoor_text text = {0};
    spoor_text_add_legible(&text, spoor_name_or_na(name));
    return take_text(&text);
}

static json_t *names_of(spoor_page *page, const char *list)
{
    const spoor_strings items = spoor_page_split(page, list);
    json_t *names = json_array();
    for (size_t index = 0; index < items.count; index++) {
        append(page, names, name_of(items.items[index]));
    }
    return names;
}

static json_t *colour_of(spoor_colour colour)
{
    return json_sprintf("#%06x", colour);
}

static json_t *list_contigs(spoor_page *page)
{
    const spoor_placement *windows = &page->view.windows;
    json_t *list = json_array();
    for (size_t contig = 0; contig < windows->contigs.count; contig++) {
        const spoor_contig_span span = windows->spans[contig];
        append(page, list,
               json_pack("{so sf sf sf}", "name", name_of(windows->contigs.items[contig]), "start",
                         span.start, "end", span.end, "offset", span.offset));
    }
    return list;
}

static json_t *list_groups(spoor_page *page)
{
    const spoor_names *groups = &page->view.windows.groups;
    json_t *list = json_array();
    for (size_t group = 0; group < groups->count; group++) {
        json_t *described = spoor_page_pack_windows(page, group);
        page->arena.failed |=
            json_object_set_new(described, "name",
                                name_of(spoor_say_group(groups->items[group]))) != 0;
        append(page, list, described);
    }
    return list;
}

static json_t *list_panels(spoor_page *page)
{
    static const char *const roles[] = {"score", "statistic", "quality", "other"};
    json_t *list = json_array();
    for (size_t index = 0; index < page->view.num_panels; index++) {
        const spoor_figure_panel *panel = &page->view.panels[index];
        const spoor_highlights shown = spoor_panel_highlights(&page->view, panel, SPOOR_ALL);
        json_t *highlights = json_array();
        for (size_t place = 0; place < shown.count; place++) {
            append(page, highlights,
                   json_pack("{sI so}", "group", (json_int_t) shown.groups[place], "colour",
                             colour_of(shown.colours[place])));
        }
        append(page, list,
               json_pack("{so so ss? ss so sb so}", "name", name_of(panel->name), "label",
                         name_of(panel->label), "meaning", spoor_column_meaning(panel->name),
                         "role", roles[panel->role], "colour", colour_of(panel->colour), "fromZero",
                         spoor_panel_starts_at_zero(panel), "highlights", highlights));
    }
    return list;
}

static json_t *list_genes(spoor_page *page)
{
    const spoor_table *genes = spoor_page_table(page, SPOOR_FOUND_GENES);
    json_t *list = json_array();
    for (size_t row = 0; row < genes->num_rows; row++) {
        const spoor_gene_row *gene = SPOOR_ROW(spoor_gene_row, genes, row);
        const int64_t contig = spoor_scan_view_contig(&page->view, gene->chrom);
        if (contig >= 0) {
            append(
                page, list,
                json_pack("[IIIio]", (json_int_t) contig, (json_int_t) gene->start,
                          (json_int_t) gene->end,
                          spoor_same_name(gene->strand, "+") - spoor_same_name(gene->strand, "-"),
                          name_of(gene->name)));
        }
    }
    return list;
}

static json_t *list_flagged(spoor_page *page)
{
    const spoor_table *flagged = spoor_page_table(page, SPOOR_FOUND_FLAGGED);
    json_t *list = json_array();
    for (size_t row = 0; row < flagged->num_rows; row++) {
        const spoor_flagged_row *stretch = SPOOR_ROW(spoor_flagged_row, flagged, row);
        const int64_t contig = spoor_scan_view_contig(&page->view, stretch->chrom);
        if (contig >= 0) {
            append(page, list,
                   json_pack("[IIIo]", (json_int_t) contig, (json_int_t) stretch->start,
                             (json_int_t) stretch->end, name_of(stretch->flags)));
        }
    }
    return list;
}

static json_t *list_populations(spoor_page *page, const spoor_region_row *region)
{
    const spoor_table *table = spoor_page_table(page, SPOOR_FOUND_POPULATIONS);
    size_t first = 0;
    const size_t count =
        spoor_region_shows_each(&page->view, region)
            ? spoor_scan_view_details(&page->view, SPOOR_FOUND_POPULATIONS, region->rank, &first)
            : 0;
    json_t *list = json_array();
    json_t *steps = NULL;
    const char *name = NULL;
    for (size_t row = first; row < first + count; row++) {
        const spoor_population_row *step = SPOOR_ROW(spoor_population_row, table, row);
        if (row == first || !spoor_same_name(step->population, name)) {
            name = step->population;
            json_t *population =
                json_pack("{so so s[]}", "name", name_of(name), "colour",
                          colour_of(spoor_palette(json_array_size(list))), "steps");
            append(page, list, population);
            steps = page->arena.failed ? NULL : json_object_get(population, "steps");
        }
        append(page, steps,
               json_pack("[IIoo]", (json_int_t) step->start, (json_int_t) step->end,
                         spoor_json_number(step->pi), spoor_json_number(step->homozygosity)));
    }
    return list;
}

/* Null unless it was fine-mapped. */
static json_t *describe_place(spoor_page *page, const spoor_region_row *region)
{
    if (!spoor_is_fine_mapped(region)) {
        return json_null();
    }
    const spoor_table *table = spoor_page_table(page, SPOOR_FOUND_VARIANTS);
    size_t first;
    const size_t count =
        spoor_scan_view_details(&page->view, SPOOR_FOUND_VARIANTS, region->rank, &first);
    json_t *variants = json_array();
    for (size_t row = first; row < first + count; row++) {
        const spoor_variant_row *variant = SPOOR_ROW(spoor_variant_row, table, row);
        if (isfinite(variant->probability)) {
            append(page, variants,
                   json_pack("[Ifob]", (json_int_t) variant->pos, variant->probability,
                             spoor_json_number(variant->freq),
                             spoor_same_name(variant->credible, "yes")));
        }
    }
    const spoor_viewport around = spoor_viewport_of_place(&page->view, region);
    return json_pack("{sI sI s[ff] sf so so}", "low", (json_int_t) region->peak_low, "high",
                     (json_int_t) region->peak_high, "around", around.start, around.end, "leastTop",
                     SPOOR_LEAST_PROBABILITY_AXIS, "colour",
                     colour_of(spoor_kind_style_of(region->type).colour), "variants", variants);
}

/* The markup of its row and its card, and its lines of regions.tsv and of a BED file. */
static json_t *write_region(spoor_page *page, size_t row, spoor_ranking_columns filled)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    const spoor_region_row *region = SPOOR_ROW(spoor_region_row, regions, row);
    spoor_text *html = page->html;
    spoor_text texts[4] = {{0}};
    page->html = &texts[0];
    spoor_page_add_row(page, region, filled);
    page->html = &texts[1];
    spoor_page_add_heading(page, region);
    spoor_page_add_card(page, region);
    page->html = html;
    spoor_table_format_rows(regions, row, 1, &texts[2]);
    spoor_text_add_field(&texts[3], spoor_name_or_na(region->chrom));
    spoor_text_printf(&texts[3], "\t%lld\t%lld\t%lld_", (long long) region->start - 1,
                      (long long) region->end, (long long) region->rank);
    spoor_text_add_field(&texts[3], spoor_name_or_na(region->type));
    spoor_text_add(&texts[3], "\n");
    return json_pack("{so so so so}", "row", take_text(&texts[0]), "card", take_text(&texts[1]),
                     "tsv", take_text(&texts[2]), "bed", take_text(&texts[3]));
}

/* The region must lie on one of the contigs. */
static json_t *describe_region(spoor_page *page, const spoor_region_row *region)
{
    const spoor_scan_view *view = &page->view;
    const spoor_viewport around = spoor_scan_view_around(view, region);
    const spoor_kind_style look = spoor_kind_style_of(region->type);
    json_t *panels = json_array();
    for (size_t index = 0; index < view->num_panels; index++) {
        if (spoor_panel_bears_on(view, &view->panels[index], region)) {
            append(page, panels, json_integer((json_int_t) index));
        }
    }
    return json_pack("{sI sI sI sI sI ss s[ff] sI so ss so so so sb sb sb so so so so}", "rank",
                     (json_int_t) region->rank, "contig", (json_int_t) around.contig, "start",
                     (json_int_t) region->start, "end", (json_int_t) region->end, "peak",
                     (json_int_t) spoor_region_site(region), "peakName", spoor_peak_name(region),
                     "around", around.start, around.end, "group",
                     (json_int_t) spoor_scan_view_group(view, region->population), "type",
                     name_of(look.title), "column", look.score_column, "score",
                     spoor_json_number(region->score), "p", spoor_json_number(region->p_value), "q",
                     spoor_json_number(region->q_value), "significant",
                     spoor_is_significant(region), "marked", spoor_is_marked(region), "detailed",
                     region->rank <= SPOOR_DETAILED_REGIONS, "genes", names_of(page, region->genes),
                     "panels", panels, "populations", list_populations(page, region), "place",
                     describe_place(page, region));
}

static json_t *list_regions(spoor_page *page)
{
    const spoor_table *regions = spoor_page_table(page, SPOOR_FOUND_REGIONS);
    const spoor_ranking_columns filled = spoor_page_ranking_columns(page);
    json_t *list = json_array();
    for (size_t row = 0; row < regions->num_rows; row++) {
        const spoor_region_row *region = SPOOR_ROW(spoor_region_row, regions, row);
        if (spoor_scan_view_contig(&page->view, region->chrom) >= 0) {
            json_t *described = describe_region(page, region);
            page->arena.failed |=
                json_object_update_new(described, write_region(page, row, filled)) != 0;
            append(page, list, described);
        }
    }
    return list;
}

static int add_json(const char *bytes, size_t size, void *text)
{
    spoor_text_append(text, bytes, size);
    return 0;
}

void spoor_page_add_data(spoor_page *page)
{
    spoor_text text = {0};
    spoor_table_format_header(spoor_page_table(page, SPOOR_FOUND_REGIONS), &text);
    json_t *groups = list_groups(page);
    json_t *data =
        json_pack("{so so so so sb so so so sI sI so}", "contigs", list_contigs(page), "groups",
                  groups, "panels", list_panels(page), "genes", list_genes(page), "allGenes",
                  spoor_scan_view_has_all_genes(&page->view), "flagged", list_flagged(page),
                  "regions", list_regions(page), "header", take_text(&text), "joined",
                  (json_int_t) spoor_page_windows_joined(page), "printed",
                  (json_int_t) spoor_page_printed_rows(page), "behind", colour_of(SPOOR_BEHIND));
    text.failed |=
        json_dump_callback(data, add_json, &text, JSON_COMPACT | JSON_REAL_PRECISION(15)) != 0;
    json_decref(data);
    spoor_page_add_packed(page, "scan", &text);
    spoor_text_free(&text);
}
