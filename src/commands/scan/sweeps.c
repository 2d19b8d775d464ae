#include "commands/scan/sweeps.h"

#include <string.h>

#include "base/numeric.h"
#include "base/parallel.h"

/* In windows. A weak sweep's region often stops short of its site. */
enum {
    LEAST_MARGIN = 4
};

/* A variant that is less likely, and not credible, would not show in a figure. */
static const double least_listed_probability = 0.001;

static const spoor_contig *contig_of(const spoor_scanner *scanner, const spoor_region *region)
{
    return &scanner->subjects[region->subject].sample.contigs[region->peak.piece];
}

/* The one other population, or the largest that the user set against it; else NULL. */
static const spoor_scanned_population *other_than(const spoor_compared *compared,
                                                  const spoor_scanned_population *own)
{
    for (size_t index = 0; own != NULL && index < compared->count; index++) {
        const spoor_scanned_population *member = compared->members[index];
        if (member != own && (!member->is_focal || compared->count == 2) &&
            (own->is_group || !member->is_group)) {
            return member;
        }
    }
    return NULL;
}

/* A stated history gives the mutation rate, through the diversity. */
static spoor_known_rates rates_of(const spoor_scanner *scanner, const spoor_region *region)
{
    const spoor_scan_settings *settings = scanner->request->settings;
    const spoor_subject *subject = &scanner->subjects[region->subject];
    const spoor_history_fit *fit = &subject->calibration.fit;
    const bool is_implied = isnan(settings->biology.mutation_rate) && fit->description != NULL &&
                            spoor_biology_states_history(&settings->biology);
    return (spoor_known_rates){
        is_implied ? fit->model.mutation_rate : settings->biology.mutation_rate,
        !isnan(settings->input.recombination_rate), subject->traits.lacks_rare_variants};
}

/* The region with half its width again on each side, as far as any of the best `count`. */
static spoor_peak with_margins(const spoor_scanner *scanner, size_t rank, size_t count)
{
    const spoor_region *region = &scanner->regions[rank];
    const spoor_peak *own = &region->peak;
    const spoor_piece *piece = &scanner->subjects[region->subject].tracks.pieces[own->piece];
    const size_t margin = SPOOR_MAX((own->last - own->first + 1) / 2, LEAST_MARGIN);
    spoor_peak wide = *own;
    wide.first = spoor_first_within(piece, own->first, margin);
    wide.last = spoor_last_within(piece, own->last, margin);
    for (const spoor_region *other = scanner->regions; other < scanner->regions + count; other++) {
        if (other->subject == region->subject && other->peak.last < own->first) {
            wide.first = SPOOR_MAX(wide.first, other->peak.last + 1);
        } else if (other->subject == region->subject && other->peak.first > own->last) {
            wide.last = SPOOR_MIN(wide.last, other->peak.first - 1);
        }
    }
    return wide;
}

static spoor_finemap_request request_for(const spoor_scanner *scanner, size_t rank, size_t count)
{
    const spoor_region *region = &scanner->regions[rank];
    const spoor_tracks *tracks = &scanner->subjects[region->subject].tracks;
    const spoor_piece *piece = &tracks->pieces[region->peak.piece];
    const spoor_peak wide = with_margins(scanner, rank, count);
    return (spoor_finemap_request){
        spoor_window_start(tracks, piece, wide.first), spoor_window_end(tracks, piece, wide.last),
        rates_of(scanner, region), SPOOR_FINEMAP_CREDIBLE, SPOOR_FINEMAP_LEVEL};
}

static void grow_to_hold(const spoor_tracks *tracks, int64_t position, spoor_region *region)
{
    const spoor_piece *piece = &tracks->pieces[region->peak.piece];
    const size_t window = piece->first + (size_t) ((position - piece->start) / tracks->width);
    region->peak.first = SPOOR_MIN(region->peak.first, window);
    region->peak.last = SPOOR_MAX(region->peak.last, window);
}

static int search(const spoor_scanner *scanner, size_t rank, const spoor_finemap_request *request,
                  spoor_error *error)
{
    const spoor_region *region = &scanner->regions[rank];
    spoor_contig contig = *contig_of(scanner, region);
    spoor_panel panels[2] = {contig.panels[0]};
    const spoor_scanned_population *other =
        other_than(&scanner->compared, scanner->subjects[region->subject].population);
    if (other != NULL) {
        panels[1] = other->individuals.used.contigs[region->peak.piece].panels[0];
        contig.panels = panels;
        contig.num_panels = 2;
    }
    const int status = spoor_finemap(&contig, request, &scanner->fine_maps[rank], error);
    return status == SPOOR_ERR_UNSUITED ? SPOOR_OK : status;
}

/* The search takes in lesser regions, which may be parts of the same sweep. */
static int map_region(void *context, size_t rank, int worker, spoor_error *error)
{
    (void) worker;
    const spoor_scanner *scanner = context;
    const spoor_region *region = &scanner->regions[rank];
    if ((region->kind != SPOOR_KIND_SWEEP && region->kind != SPOOR_KIND_PARTIAL) ||
        (rank >= SPOOR_DETAILED_REGIONS &&
         !(region->q_value <= scanner->request->settings->verdict.fdr))) {
        return SPOOR_OK;
    }
    const spoor_finemap_request request = request_for(scanner, rank, rank);
    return search(scanner, rank, &request, error);
}

/* What a region must hold: its peak, and any best SNP. */
static spoor_interval places_found(const spoor_scanner *scanner, size_t rank)
{
    const spoor_fine_map *map = &scanner->fine_maps[rank];
    const spoor_contig *contig = contig_of(scanner, &scanner->regions[rank]);
    const int64_t best = map->best != NULL ? contig->position[map->best->site] : map->peak;
    return (spoor_interval){SPOOR_MIN(map->peak, best), SPOOR_MAX(map->peak, best)};
}

/* A region that would grow into another, as the better ones now stand, is searched again short of
 * it. So no two regions of a subject overlap, or name the same SNP. */
static int settle_region(spoor_scanner *scanner, size_t rank, spoor_error *error)
{
    spoor_fine_map *map = &scanner->fine_maps[rank];
    const spoor_finemap_request room = request_for(scanner, rank, scanner->num_regions);
    spoor_interval found = places_found(scanner, rank);
    if (found.start < room.start || found.end > room.end) {
        spoor_arena_free(&map->arena);
        *map = (spoor_fine_map){0};
        const int status = search(scanner, rank, &room, error);
        if (status != SPOOR_OK || map->variants == NULL) {
            return status;
        }
        found = places_found(scanner, rank);
    }
    spoor_region *region = &scanner->regions[rank];
    const spoor_tracks *tracks = &scanner->subjects[region->subject].tracks;
    region->centre = map->peak;
    grow_to_hold(tracks, found.start, region);
    grow_to_hold(tracks, found.end, region);
    return SPOOR_OK;
}

int spoor_scan_map_sweeps(spoor_scanner *scanner, spoor_error *error)
{
    scanner->fine_maps = SPOOR_NEW(&scanner->arena, spoor_fine_map, scanner->num_regions);
    if (scanner->arena.failed) {
        return spoor_no_memory(error);
    }
    /* The networks know only called genotypes. */
    const bool has_reads = spoor_has_reads(scanner->data.contigs->data.kind);
    const size_t count = scanner->request->alone != NULL || has_reads ? 0 : scanner->num_regions;
    int status = spoor_parallel_outer(count, map_region, NULL, scanner, error);
    for (size_t rank = 0; rank < count; rank++) {
        if (status == SPOOR_OK && scanner->fine_maps[rank].variants != NULL) {
            status = settle_region(scanner, rank, error);
        }
        spoor_arena_adopt(&scanner->arena, &scanner->fine_maps[rank].arena);
    }
    return status;
}

static bool publish_variants(const spoor_contig *contig, const spoor_fine_map *map, int64_t rank,
                             spoor_table *table)
{
    for (size_t index = 0; index < map->num_variants; index++) {
        const spoor_variant_chance *variant = &map->variants[index];
        if (variant->probability < least_listed_probability &&
            !(variant->is_credible && map->best != NULL)) {
            continue;
        }
        spoor_variant_row *row = SPOOR_ADD_ROW(spoor_variant_row, table);
        if (row == NULL) {
            return false;
        }
        const spoor_count count = contig->panels[0].counts[variant->site];
        const uint32_t carriers =
            variant->is_derived ? count.derived : count.called - count.derived;
        *row = (spoor_variant_row){rank, contig->position[variant->site],
                                   (double) carriers / count.called, variant->probability,
                                   variant->is_credible ? "yes" : "no"};
    }
    return true;
}

static bool publish_strength(const spoor_fine_map *map, spoor_region_row *row, spoor_table *table)
{
    row->s = map->s.median;
    row->s_low = map->s.low;
    row->s_high = map->s.high;
    row->age = map->age.median;
    row->age_low = map->age.low;
    row->age_high = map->age.high;
    spoor_strength_row *strength = SPOOR_ADD_ROW(spoor_strength_row, table);
    if (strength != NULL) {
        *strength = (spoor_strength_row){row->rank, spoor_region_site(row), row->s, row->s_low,
                                         row->s_high};
    }
    return strength != NULL;
}

bool spoor_publish_sweeps(const spoor_scanner *scanner, spoor_findings *findings)
{
    bool published = true;
    spoor_assumption assumed = {""};
    size_t num_withheld = 0;
    for (size_t rank = 0; published && rank < scanner->num_regions; rank++) {
        const spoor_fine_map *map = &scanner->fine_maps[rank];
        if (map->variants == NULL) {
            continue;
        }
        const spoor_contig *contig = contig_of(scanner, &scanner->regions[rank]);
        spoor_region_row *row =
            SPOOR_ROW(spoor_region_row, findings->tables[SPOOR_FOUND_REGIONS], rank);
        row->peak_low = map->peak_low;
        row->peak_high = map->peak_high;
        row->best_snp = map->best != NULL ? contig->position[map->best->site] : SPOOR_NA_INTEGER;
        row->p_missing = map->missing;
        published =
            publish_variants(contig, map, row->rank, findings->tables[SPOOR_FOUND_VARIANTS]);
        /* s is reckoned as if there were a sweep, so a region that was rejected gets none. */
        const bool may_be_sweep = row->significant == NULL || strcmp(row->significant, "no") != 0;
        if (may_be_sweep && spoor_strength_is_beyond_model(map)) {
            num_withheld++;
        } else if (published && may_be_sweep) {
            const spoor_known_rates rates = rates_of(scanner, &scanner->regions[rank]);
            assumed = assumed.text[0] != '\0' ? assumed : spoor_rates_say_assumed(&rates, contig);
            published = publish_strength(map, row, findings->tables[SPOOR_FOUND_STRENGTHS]);
        }
    }
    if (assumed.text[0] != '\0') {
        spoor_log_note(scanner->request->log, "%s", assumed.text);
    }
    if (num_withheld > 0) {
        spoor_log_note(scanner->request->log,
                       "%zu of the regions get no s or age, as s could exceed 1: the rates are too "
                       "high, or the sweep too quick for the model",
                       num_withheld);
    }
    return published &&
           json_object_set_new(findings->run, "s_assumes", json_string(assumed.text)) == 0;
}
