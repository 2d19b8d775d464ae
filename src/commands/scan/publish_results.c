#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/order.h"
#include "base/text.h"
#include "commands/scan/publish.h"
#include "infer/verdict/flags.h"
#include "model/genes.h"

enum {
    MOST_EVIDENCE = 6
};

/* A signal is cited for a region when it stands this many deviations above its genome's bulk. */
static const float least_evidence = 1.5F;

/* The window of a region where a signal is strongest. */
static size_t strongest_window(const spoor_features *features, const spoor_peak *peak,
                               size_t signal)
{
    const float *values = features->values + signal * SPOOR_NUM_SPANS;
    size_t strongest = peak->summit;
    for (size_t window = peak->first; window <= peak->last; window++) {
        if (values[window * features->width] > values[strongest * features->width]) {
            strongest = window;
        }
    }
    return strongest;
}

/* Such as "clr=25.1,pi=2e-05": the extreme values of the signals that stand out, strongest first.
 */
static void describe_evidence(const spoor_subject *subject, const spoor_region *region,
                              spoor_text *text)
{
    const spoor_signals *signals = &subject->battery.signals;
    const spoor_features *features = &subject->features;
    const unsigned kinds = spoor_kindred(region->kind);
    float strength[SPOOR_MOST_SIGNALS] = {0};
    for (size_t signal = 0; signal < signals->count; signal++) {
        const float *spans =
            features->values + region->peak.summit * features->width + signal * SPOOR_NUM_SPANS;
        strength[signal] = signals->kinds[signal] & kinds ? fmaxf(spans[0], spans[1]) : -INFINITY;
    }
    for (int cited = 0; signals->count > 0 && cited < MOST_EVIDENCE; cited++) {
        size_t best = 0;
        for (size_t signal = 1; signal < signals->count; signal++) {
            best = strength[signal] > strength[best] ? signal : best;
        }
        if (strength[best] < (cited == 0 ? 0 : least_evidence)) {
            break;
        }
        const size_t window = strongest_window(features, &region->peak, best);
        const size_t measure = signals->measure[best];
        spoor_text_printf(text, "%s%s=%.3g", text->length > 0 ? "," : "",
                          subject->battery.measures[measure].name,
                          subject->tracks.values[window * subject->tracks.num_measures + measure]);
        strength[best] = -INFINITY;
    }
}

static void describe_comparison(const spoor_region *region, spoor_text *text)
{
    if (region->direction != NULL) {
        spoor_text_printf(text, "frequency_difference=%.2g", region->direction->difference);
    } else if (region->borrowed_score > 0) {
        spoor_text_printf(text, "score_differentiation=%.3g", region->borrowed_score);
    }
}

static int64_t distance_to(const spoor_gene *gene, int64_t position)
{
    return SPOOR_MAX(SPOOR_MAX(gene->start - position, position - gene->end), 0);
}

/* The genes that overlap a region, nearest to its peak first. */
static void list_genes(const spoor_genes *genes, const spoor_region_row *row, spoor_text *text)
{
    size_t count = 0;
    const spoor_gene *run = spoor_genes_within(genes, row->chrom, row->start, row->end, &count);
    spoor_keyed_row *order = calloc(2 * count + 1, sizeof(*order));
    if (order == NULL) {
        text->failed = true;
        return;
    }
    for (size_t gene = 0; gene < count; gene++) {
        order[gene] =
            (spoor_keyed_row){(uint64_t) distance_to(&run[gene], row->peak), (int32_t) gene};
    }
    spoor_order_rows(order, order + count, count);
    for (size_t place = 0; place < count; place++) {
        const spoor_gene *gene = &run[order[place].row];
        if (gene->end >= row->start) {
            spoor_text_printf(text, "%s%s", text->length > 0 ? "," : "", gene->name);
        }
    }
    free(order);
}

static const char *keep(spoor_table *table, const char *text)
{
    return text == NULL || *text == '\0' ? NULL : spoor_table_intern(table, text);
}

static bool publish_region(const spoor_scanner *scanner, size_t rank, spoor_table *table)
{
    const spoor_scan_settings *settings = scanner->request->settings;
    const spoor_region *region = &scanner->regions[rank];
    const spoor_subject *subject = &scanner->subjects[region->subject];
    const spoor_piece *piece = &subject->tracks.pieces[region->peak.piece];
    spoor_region_row *row = SPOOR_ADD_ROW(spoor_region_row, table);
    if (row == NULL) {
        return false;
    }
    const spoor_region_row found = {
        .rank = (int64_t) rank + 1,
        .chrom = keep(table, subject->sample.contigs[region->peak.piece].name),
        .start = spoor_window_start(&subject->tracks, piece, region->peak.first),
        .end = spoor_window_end(&subject->tracks, piece, region->peak.last),
        .peak = region->centre,
        .type = spoor_kind_names[region->kind],
        .p_value = region->p_value,
        .q_value = region->q_value,
        .significant = region->q_value <= settings->verdict.fdr                     ? "yes"
                       : isnan(region->q_value) || subject->calibration.lacks_power ? NULL
                                                                                    : "no",
        .score = region->peak.height,
        .population = keep(table, subject->name),
    };
    memcpy(row, &found, offsetof(spoor_region_row, peak_low)); /* The rest stay NA. */
    spoor_text text = {0};
    describe_comparison(region, &text);
    describe_evidence(subject, region, &text);
    row->evidence = keep(table, text.data);
    spoor_text_clear(&text);
    spoor_flags_print(region->flags, &text);
    row->flags = keep(table, text.data);
    spoor_text_clear(&text);
    for (size_t index = 0; region->direction && index < region->direction->num_selected; index++) {
        spoor_text_printf(&text, "%s%s", index > 0 ? "," : "",
                          scanner->compared.members[region->direction->selected[index]]->name);
    }
    row->selected_in = keep(table, text.data);
    spoor_text_clear(&text);
    if (settings->genes.content != NULL && row->chrom != NULL) {
        list_genes(settings->genes.content, row, &text);
        row->genes = keep(table, text.data);
    }
    const bool written = !text.failed;
    spoor_text_free(&text);
    return written;
}

static int column_for(spoor_table *table, const char *name)
{
    const int column = spoor_table_find(table, name);
    return column >= 0 ? column : spoor_table_add_column(table, (spoor_column){name, .digits = 6});
}

static int score_column(spoor_table *table, int kind)
{
    char name[64];
    snprintf(name, sizeof(name), "score_%s", spoor_kind_names[kind]);
    return column_for(table, name);
}

/* Every subject's measures, and then the scores. */
static bool lay_out_windows(const spoor_scanner *scanner, spoor_table *table)
{
    bool added = true;
    unsigned kinds = 0;
    for (size_t index = 0; index < scanner->num_subjects; index++) {
        const spoor_battery *battery = &scanner->subjects[index].battery;
        for (int kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
            kinds |= (unsigned) (scanner->subjects[index].scores.of_kind[kind] != NULL) << kind;
        }
        for (size_t measure = 0; added && measure < battery->num_measures; measure++) {
            added = column_for(table, battery->measures[measure].name) >= 0;
        }
    }
    for (int kind = 0; added && kind < SPOOR_NUM_KINDS; kind++) {
        added = !(kinds & 1U << kind) || score_column(table, kind) >= 0;
    }
    return added;
}

/* What the file's records say of each window. The columns are added when first needed. */
static bool publish_quality(const spoor_contig *contig, spoor_table *table, size_t row)
{
    const spoor_window_row *window = SPOOR_ROW(spoor_window_row, table, row);
    const spoor_quality_summary quality =
        spoor_quality_summarise(&contig->quality, window->start, window->end);
    const double values[] = {contig->quality.num_bins > 0 ? round(quality.records) : NAN,
                             quality.depth};
    for (size_t index = 0; index < SPOOR_COUNT(values); index++) {
        const int column =
            isnan(values[index]) ? 0 : column_for(table, index == 0 ? "records" : "depth");
        if (column < 0) {
            return false;
        }
        if (column > 0) {
            spoor_table_row(table, row)[column].real = values[index];
        }
    }
    return true;
}

static bool publish_windows(const spoor_subject *subject, spoor_table *table)
{
    const spoor_tracks *tracks = &subject->tracks;
    const size_t first = table->num_rows;
    if (spoor_table_add_rows(table, tracks->num_windows) == NULL) {
        return false;
    }
    const char *population = keep(table, subject->name);
    for (size_t index = 0; index < tracks->num_pieces; index++) {
        const spoor_piece *piece = &tracks->pieces[index];
        const spoor_contig *contig = &subject->sample.contigs[index];
        const char *chrom = keep(table, contig->name);
        for (size_t window = piece->first; window < piece->first + piece->count; window++) {
            const int64_t start = spoor_window_start(tracks, piece, window);
            const int64_t end = spoor_window_end(tracks, piece, window);
            *SPOOR_ROW(spoor_window_row, table, first + window) = (spoor_window_row){
                chrom, start, end, population, spoor_mask_bases(&contig->callable, start, end)};
            if (!publish_quality(contig, table, first + window)) {
                return false;
            }
        }
    }
    for (size_t measure = 0; measure < tracks->num_measures; measure++) {
        const int column = column_for(table, subject->battery.measures[measure].name);
        for (size_t window = 0; window < tracks->num_windows; window++) {
            spoor_table_row(table, first + window)[column].real =
                tracks->values[window * tracks->num_measures + measure];
        }
    }
    for (int kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        const float *scores = subject->scores.of_kind[kind];
        const int column = scores != NULL ? score_column(table, kind) : -1;
        for (size_t window = 0; column >= 0 && window < tracks->num_windows; window++) {
            spoor_table_row(table, first + window)[column].real = scores[window];
        }
    }
    return true;
}

static bool publish_signal(const spoor_battery *battery, size_t index, spoor_table *table)
{
    static const char *const tails[] = {[SPOOR_HIGH] = "high", [SPOOR_LOW] = "low"};
    const spoor_signal *signal = battery->signals.described[index];
    const spoor_measure *measure = &battery->measures[battery->signals.measure[index]];
    const char *tail = tails[measure->takes_size ? SPOOR_HIGH : signal->tail];
    for (size_t row = 0; row < table->num_rows; row++) {
        const spoor_signal_row *known = SPOOR_ROW(spoor_signal_row, table, row);
        if (known->column == measure->name && known->tail == tail) {
            return true;
        }
    }
    spoor_text kinds = {0};
    for (int kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        if (battery->signals.kinds[index] & 1U << kind) {
            spoor_text_printf(&kinds, "%s%s", kinds.length > 0 ? "," : "", spoor_kind_names[kind]);
        }
    }
    char label[128];
    snprintf(label, sizeof(label), measure->takes_size ? "|%s|" : "%s", signal->label);
    spoor_signal_row *row = SPOOR_ADD_ROW(spoor_signal_row, table);
    if (row != NULL) {
        *row = (spoor_signal_row){measure->name, keep(table, label), tail, keep(table, kinds.data),
                                  battery->members[measure->member].preset.method};
    }
    table->lost_text |= kinds.failed;
    spoor_text_free(&kinds);
    return row != NULL;
}

static bool publish_methods(const spoor_subject *subject, spoor_findings *findings)
{
    const spoor_battery *battery = &subject->battery;
    spoor_table *table = findings->tables[SPOOR_FOUND_METHODS];
    for (size_t index = 0; index < battery->num_members; index++) {
        const spoor_member *member = &battery->members[index];
        spoor_method_row *row = SPOOR_ADD_ROW(spoor_method_row, table);
        if (row == NULL) {
            return false;
        }
        *row = (spoor_method_row){spoor_preset_label(&member->preset), keep(table, subject->name),
                                  member->absence == NULL ? "ran" : "left out",
                                  keep(table, member->absence)};
    }
    bool added = true;
    for (size_t signal = 0; added && signal < battery->signals.count; signal++) {
        added = publish_signal(battery, signal, findings->tables[SPOOR_FOUND_SIGNALS]);
    }
    return added;
}

static bool publish_contigs(const spoor_sample *sample, spoor_table *table)
{
    spoor_contig_row *rows = (spoor_contig_row *) spoor_table_add_rows(table, sample->num_contigs);
    for (size_t index = 0; rows != NULL && index < sample->num_contigs; index++) {
        const spoor_contig *contig = &sample->contigs[index];
        rows[index] = (spoor_contig_row){keep(table, contig->name), contig->start, contig->end};
    }
    return rows != NULL;
}

bool spoor_publish_results(const spoor_scanner *scanner, spoor_findings *findings)
{
    spoor_table *const *tables = findings->tables;
    bool published = lay_out_windows(scanner, tables[SPOOR_FOUND_WINDOWS]) &&
                     publish_contigs(&scanner->subjects[0].sample, tables[SPOOR_FOUND_CONTIGS]);
    for (size_t index = 0; published && index < scanner->num_subjects; index++) {
        published = publish_windows(&scanner->subjects[index], tables[SPOOR_FOUND_WINDOWS]) &&
                    publish_methods(&scanner->subjects[index], findings);
    }
    for (size_t rank = 0; published && rank < scanner->num_regions; rank++) {
        published = publish_region(scanner, rank, tables[SPOOR_FOUND_REGIONS]);
    }
    for (int table = 0; table < SPOOR_NUM_FOUND; table++) {
        published &= !tables[table]->lost_text;
    }
    return published;
}
