#include "commands/scan/publish.h"
#include "infer/enrich/enrich.h"
#include "infer/enrich/membership.h"

int spoor_scan_check_sets(const spoor_scan_settings *settings, spoor_error *error)
{
    spoor_set_membership membership = {0};
    const int status = settings->sets.content == NULL
                           ? SPOOR_OK
                           : spoor_set_membership_find(settings->sets.content,
                                                       settings->genes.content, &membership, error);
    spoor_set_membership_free(&membership);
    return status;
}

static bool publish_rates(const spoor_contig *contig, const spoor_b_map *b_map, int64_t width,
                          spoor_table *table)
{
    const spoor_b_track *track = b_map == NULL ? NULL : spoor_b_map_find(b_map, contig->name);
    const spoor_mask *callable = &contig->callable;
    const char *name = spoor_table_intern(table, contig->name);
    for (int64_t start = (callable->intervals->start - 1) / width * width + 1;
         (contig->has_map || track != NULL) &&
         start <= callable->intervals[callable->count - 1].end;
         start += width) {
        spoor_rate_row *row = SPOOR_ADD_ROW(spoor_rate_row, table);
        if (row == NULL) {
            return false;
        }
        const double morgans = spoor_map_morgans(&contig->map, (double) (start + width)) -
                               spoor_map_morgans(&contig->map, (double) start);
        *row = (spoor_rate_row){name, start, start + width - 1,
                                contig->has_map ? morgans / (double) width : NAN,
                                track ? spoor_b_track_value(track, start + width / 2) : NAN};
    }
    return !table->lost_text;
}

static int test_sets(const spoor_scan_request *request, spoor_findings *findings,
                     spoor_error *error)
{
    spoor_table *table = findings->tables[SPOOR_FOUND_SETS];
    spoor_enrichment_settings usual;
    spoor_options_reset((spoor_option_set){spoor_enrichment_options, &usual});
    spoor_surveyed survey = {0};
    const bool failed =
        spoor_surveyed_take_regions(&survey, findings->tables[SPOOR_FOUND_REGIONS],
                                    (spoor_region_choice){0}, table, error) ||
        spoor_surveyed_take_genome(&survey, findings, error) ||
        spoor_test_enrichment(&usual, &survey, request->settings->sets.content,
                              request->settings->genes.content, request->seed, table, error);
    spoor_surveyed_free(&survey);
    if (failed && error->status == SPOOR_ERR_UNSUITED) {
        spoor_log_note(request->log, "the sets are not tested: %s", error->message);
        return SPOOR_OK;
    }
    for (size_t note = 0; !failed && note < table->notes.count; note++) {
        spoor_log_note(request->log, "%s", table->notes.items[note]);
    }
    return failed ? error->status : SPOOR_OK;
}

int spoor_publish_sets(const spoor_scanner *scanner, spoor_findings *findings, spoor_error *error)
{
    const spoor_scan_settings *settings = scanner->request->settings;
    for (size_t index = 0; index < scanner->data.num_contigs; index++) {
        if (!publish_rates(&scanner->data.contigs[index], settings->verdict.b_map.content,
                           scanner->battery.window, findings->tables[SPOOR_FOUND_RATES])) {
            return spoor_no_memory(error);
        }
    }
    return settings->sets.content == NULL ? SPOOR_OK : test_sets(scanner->request, findings, error);
}
