#include <string.h>

#include "base/numeric.h"
#include "commands/scan/publish.h"
#include "infer/tracks/by_recombination.h"
#include "methods/windows/populations.h"
#include "model/genes.h"

static bool publish_genes(const spoor_genes *genes, const spoor_contig *contig, spoor_table *table)
{
    size_t count = 0;
    const spoor_gene *run =
        spoor_genes_within(genes, contig->name, contig->start, contig->end, &count);
    const char *chrom = spoor_table_intern(table, contig->name);
    for (const spoor_gene *gene = run; gene != NULL && gene < run + count; gene++) {
        if (gene->end < contig->start) {
            continue;
        }
        spoor_gene_row *row = SPOOR_ADD_ROW(spoor_gene_row, table);
        if (row == NULL) {
            return false;
        }
        *row = (spoor_gene_row){chrom, gene->start, gene->end,
                                gene->strand == '+'   ? "+"
                                : gene->strand == '-' ? "-"
                                                      : ".",
                                spoor_table_intern(table, gene->name)};
    }
    return !table->lost_text;
}

/* All that were read or found, whichever of them the region was found in. */
static bool publish_populations(const spoor_scanner *scanner, const spoor_region *region,
                                const spoor_region_row *row, spoor_table *table)
{
    const spoor_contig *all =
        scanner->compared.count > 1 ? scanner->compared.sample.contigs : scanner->data.contigs;
    const spoor_contig *contig = &all[region->peak.piece];
    const spoor_sample *sample = &scanner->subjects[region->subject].sample;
    const spoor_contig *scanned = &sample->contigs[region->peak.piece];
    int64_t start = 0;
    int64_t end = 0;
    spoor_region_view(row, &start, &end);
    return contig->num_panels < 2 ||
           spoor_compare_populations(contig, SPOOR_MAX(start, scanned->start),
                                     SPOOR_MIN(end, scanned->end), sample->window, row->rank,
                                     table);
}

static bool publish_recombination(const spoor_subject *subject, spoor_table *const *tables)
{
    const spoor_tracks *tracks = &subject->tracks;
    size_t pi = 0;
    while (pi < tracks->num_measures && strcmp(subject->battery.measures[pi].name, "pi") != 0) {
        pi++;
    }
    return pi == tracks->num_measures || !subject->sample.contigs[0].has_map ||
           spoor_tracks_exposure(tracks) < SPOOR_LEAST_BACKGROUND ||
           (spoor_track_by_recombination(tracks, pi, subject->sample.contigs,
                                         tables[SPOOR_FOUND_RECOMBINATION]) &&
            spoor_track_test_linked_selection(tracks, pi, subject->sample.contigs,
                                              tables[SPOOR_FOUND_LINKED_SELECTION]));
}

bool spoor_publish_details(const spoor_scanner *scanner, spoor_findings *findings)
{
    const spoor_genes *genes = scanner->request->settings->genes.content;
    const spoor_sample *sample = &scanner->subjects[0].sample;
    bool published = publish_recombination(&scanner->subjects[0], findings->tables);
    for (size_t rank = 0;
         published && rank < SPOOR_MIN(scanner->num_regions, SPOOR_DETAILED_REGIONS); rank++) {
        const spoor_region *region = &scanner->regions[rank];
        const spoor_region_row *row =
            SPOOR_ROW(spoor_region_row, findings->tables[SPOOR_FOUND_REGIONS], rank);
        published =
            spoor_publish_haplotypes(scanner, rank, findings) &&
            publish_populations(scanner, region, row, findings->tables[SPOOR_FOUND_POPULATIONS]);
    }
    for (size_t index = 0; published && genes != NULL && index < sample->num_contigs; index++) {
        published =
            publish_genes(genes, &sample->contigs[index], findings->tables[SPOOR_FOUND_GENES]);
    }
    return published;
}
