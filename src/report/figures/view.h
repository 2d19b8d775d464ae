/* A scan's findings, indexed for drawing, and the words and colours that stand for its terms. */
#pragma once

#include "model/findings.h"
#include "model/option.h"
#include "report/track.h"

typedef struct {
    const spoor_findings *findings;
    spoor_placement windows;
    size_t *groups; /* All those of the windows, the ones with the best regions first. */
    struct spoor_figure_panel *panels;
    size_t num_panels;
    spoor_arena arena;
} spoor_scan_view;

/* Borrows `findings`. Free the view even if this fails. */
int spoor_scan_view_init(spoor_scan_view *view, const spoor_findings *findings, spoor_error *error);
void spoor_scan_view_free(spoor_scan_view *view);

/* The number of a population among the windows' groups, or -1. */
int64_t spoor_scan_view_group(const spoor_scan_view *view, const char *population);

/* The number of a contig among the windows', or -1. */
int64_t spoor_scan_view_contig(const spoor_scan_view *view, const char *chrom);

/* The stretch that a region's figure shows. The region must be on one of the contigs. */
spoor_viewport spoor_scan_view_around(const spoor_scan_view *view, const spoor_region_row *region);

/* False if genes were kept only near the top regions. */
static inline bool spoor_scan_view_has_all_genes(const spoor_scan_view *view)
{
    return json_is_true(json_object_get(view->findings->run, "all_genes"));
}

/* NULL if there is none of that rank. */
const spoor_region_row *spoor_scan_view_region(const spoor_scan_view *view, int64_t rank);

/* The rows that a table of details has for one region, which start at *first_out. */
size_t spoor_scan_view_details(const spoor_scan_view *view, spoor_found part, int64_t rank,
                               size_t *first_out);

static inline bool spoor_is_fine_mapped(const spoor_region_row *region)
{
    return region->peak_low != SPOOR_NA_INTEGER && region->peak_high != SPOOR_NA_INTEGER;
}

static inline const char *spoor_peak_name(const spoor_region_row *region)
{
    return region->best_snp != SPOOR_NA_INTEGER ? "Best SNP" : "Peak";
}

/* NULL if no SNP stands out. */
const spoor_variant_row *spoor_scan_view_best_snp(const spoor_scan_view *view,
                                                  const spoor_region_row *region);

/* The population of each row of a region's `figure`, "haplotypes" or "tree". The list is in
 * `arena`. */
spoor_strings spoor_scan_view_members(const spoor_scan_view *view, int64_t rank, const char *figure,
                                      spoor_arena *arena);

/* The label of a signal's column, or else the column's name. */
const char *spoor_scan_view_label(const spoor_scan_view *view, const char *column);

typedef struct {
    const char *name; /* As in the tables. */
    const char *title;
    const char *score_column;
    spoor_colour colour;
} spoor_kind_style;

/* By the order of spoor_kind_names. */
spoor_kind_style spoor_kind_style_at(size_t kind);

/* A kind that is not known keeps its name, in grey. */
spoor_kind_style spoor_kind_style_of(const char *name);

/* Either may be NULL. */
bool spoor_same_name(const char *first, const char *second);

/* True if a list parted by commas, which may be NULL, has the item `name` or `name=VALUE`. */
bool spoor_list_has(const char *list, const char *name);

static inline bool spoor_is_significant(const spoor_region_row *region)
{
    return spoor_same_name(region->significant, "yes");
}
