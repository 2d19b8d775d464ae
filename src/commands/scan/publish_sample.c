/* What was found wrong with the sample and its calls. */
#include "commands/scan/publish.h"
#include "infer/verdict/flags.h"

static const char *name_of(const spoor_individuals *individuals, uint32_t index, spoor_table *table,
                           spoor_text *text)
{
    if (index < individuals->names->count) {
        return spoor_table_intern(table, individuals->names->items[index]);
    }
    spoor_text_clear(text);
    spoor_text_printf(text, "%u", index + 1);
    return spoor_table_intern(table, spoor_text_string(text));
}

static bool publish_individuals(const spoor_scanned_population *population, spoor_table *table,
                                spoor_text *text)
{
    const spoor_individuals *individuals = &population->individuals;
    const spoor_sample_diagnosis *diagnosis = &individuals->diagnosis;
    for (uint32_t index = 0; diagnosis->num_snps > 0 && index < diagnosis->num_individuals;
         index++) {
        const spoor_individual *one = &diagnosis->individuals[index];
        spoor_sample_row *row = SPOOR_ADD_ROW(spoor_sample_row, table);
        if (row == NULL) {
            return false;
        }
        row->sample = name_of(individuals, index, table, text);
        spoor_text_clear(text);
        spoor_text_printf(text, "%s_%u", population->name != NULL ? population->name : "group",
                          one->group + 1);
        row->group = spoor_table_intern(table, spoor_text_string(text));
        row->scanned_in =
            population->name != NULL ? spoor_table_intern(table, population->name) : NULL;
        row->status = individuals->is_used[index] ? "used" : spoor_reason_to_leave_out(one);
        row->inbreeding = one->inbreeding;
        if (one->relation != SPOOR_UNRELATED) {
            row->relative = name_of(individuals, one->relative, table, text);
            row->relatedness = one->relatedness;
        }
    }
    return true;
}

static bool add_flagged(spoor_table *table, spoor_flagged_row stretch, unsigned flags,
                        spoor_text *text)
{
    spoor_flagged_row *row = SPOOR_ADD_ROW(spoor_flagged_row, table);
    if (row != NULL) {
        spoor_text_clear(text);
        spoor_flags_print(flags, text);
        *row = (spoor_flagged_row){
            spoor_table_intern(table, stretch.chrom), stretch.start, stretch.end,
            stretch.population ? spoor_table_intern(table, stretch.population) : NULL,
            spoor_table_intern(table, spoor_text_string(text))};
    }
    return row != NULL;
}

static bool publish_inversions(const spoor_individuals *individuals, const char *population,
                               spoor_table *flagged, spoor_text *text)
{
    bool added = true;
    for (size_t at = 0; added && at < individuals->diagnosis.num_inversions; at++) {
        const spoor_inversion *found = &individuals->diagnosis.inversions[at];
        added = add_flagged(
            flagged, (spoor_flagged_row){found->contig, found->start, found->end, population},
            SPOOR_FLAG_INVERSION, text);
    }
    return added;
}

bool spoor_publish_sample(const spoor_scanner *scanner, spoor_findings *findings)
{
    spoor_table *samples = findings->tables[SPOOR_FOUND_SAMPLES];
    spoor_table *flagged = findings->tables[SPOOR_FOUND_FLAGGED];
    spoor_text text = {0};
    bool added = true;
    for (size_t index = 0; index < scanner->data.num_contigs; index++) {
        const spoor_contig *contig = &scanner->data.contigs[index];
        for (size_t at = 0; added && at < contig->quality.num_stretches; at++) {
            const spoor_poor_stretch *poor = &contig->quality.stretches[at];
            added = add_flagged(flagged, (spoor_flagged_row){contig->name, poor->start, poor->end},
                                poor->causes, &text);
        }
    }
    for (size_t index = 0; added && index < scanner->populations.count; index++) {
        const spoor_scanned_population *population = &scanner->populations.items[index];
        if (population->is_group) {
            break; /* The whole sample has told of its groups. */
        }
        added = publish_individuals(population, samples, &text) &&
                publish_inversions(&population->individuals, population->name, flagged, &text);
    }
    added = added && publish_inversions(&scanner->populations.together, NULL, flagged, &text);
    added &= !text.failed && !samples->lost_text && !flagged->lost_text;
    spoor_text_free(&text);
    return added;
}
