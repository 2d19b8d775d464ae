#include "model/genes.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "model/naming.h"

static int compare_genes(const void *first, const void *second)
{
    const spoor_gene *a = first;
    const spoor_gene *b = second;
    if (a->contig != b->contig) {
        return a->contig < b->contig ? -1 : 1;
    }
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : strcmp(a->id, b->id);
}

static int compare_parts(const void *first, const void *second)
{
    const spoor_gene_part *a = first;
    const spoor_gene_part *b = second;
    return SPOOR_COMPARE(a->start, b->start);
}

bool spoor_genes_index(spoor_genes *genes)
{
    genes->first_gene = SPOOR_NEW(&genes->arena, size_t, genes->contigs.count + 1);
    if (genes->first_gene == NULL) {
        return false;
    }
    qsort(genes->genes, genes->num_genes, sizeof(spoor_gene), compare_genes);
    size_t next = 0;
    for (size_t contig = 0; contig < genes->contigs.count; contig++) {
        int64_t reach = 0;
        for (; next < genes->num_genes && genes->genes[next].contig == contig; next++) {
            reach = SPOOR_MAX(reach, genes->genes[next].end);
            genes->genes[next].reach = reach;
        }
        genes->first_gene[contig + 1] = next;
    }
    return true;
}

const spoor_gene *spoor_genes_within(const spoor_genes *genes, const char *contig, int64_t start,
                                     int64_t end, size_t *count_out)
{
    return spoor_genes_on(genes, spoor_contig_find(&genes->contigs, contig), start, end, count_out);
}

const spoor_gene *spoor_genes_on(const spoor_genes *genes, int64_t number, int64_t start,
                                 int64_t end, size_t *count_out)
{
    *count_out = 0;
    if (number < 0) {
        return genes->genes;
    }
    const size_t limit = genes->first_gene[number + 1];
    const size_t low =
        SPOOR_BISECT(at, genes->first_gene[number], limit, genes->genes[at].reach < start);
    for (size_t gene = low; gene < limit && genes->genes[gene].start <= end; gene++) {
        if (genes->genes[gene].end >= start) {
            *count_out = gene - low + 1;
        }
    }
    return genes->genes + low;
}

bool spoor_genes_mask(const spoor_genes *genes, const char *contig, spoor_mask *mask)
{
    size_t count = 0;
    const spoor_gene *listed = spoor_genes_within(genes, contig, 1, INT64_MAX, &count);
    size_t num_coding = 0;
    size_t num_exons = 0;
    for (size_t gene = 0; gene < count; gene++) {
        num_coding += listed[gene].num_coding;
        num_exons += listed[gene].num_exons;
    }
    spoor_gene_part *parts = calloc(num_coding + num_exons + count + 1, sizeof(*parts));
    if (parts == NULL) {
        return false;
    }
    size_t num_parts = 0;
    for (const spoor_gene *gene = listed; gene < listed + count; gene++) {
        const spoor_gene_part whole = {gene->start, gene->end};
        const spoor_gene_part *own = genes->has_coding  ? gene->coding
                                     : genes->has_exons ? gene->exons
                                                        : &whole;
        const size_t num_own = genes->has_coding  ? gene->num_coding
                               : genes->has_exons ? gene->num_exons
                                                  : 1;
        for (size_t part = 0; part < num_own; part++) {
            parts[num_parts++] = own[part];
        }
    }
    qsort(parts, num_parts, sizeof(*parts), compare_parts);
    bool added = true;
    for (size_t part = 0; part < num_parts && added; part++) {
        added = spoor_mask_add(mask, parts[part].start, parts[part].end);
    }
    free(parts);
    return added;
}

static bool parts_hold(const spoor_gene_part *parts, size_t count, int64_t position)
{
    bool holds = false;
    for (size_t index = 0; !holds && index < count; index++) {
        holds = parts[index].start <= position && position <= parts[index].end;
    }
    return holds;
}

const spoor_gene *spoor_genes_locate(const spoor_genes *genes, const char *contig, int64_t position,
                                     const char **feature_out)
{
    enum {
        CODING,
        UTR,
        EXON,
        INTRON,
        GENE,
        INTERGENIC
    };
    static const char *const names[] = {"coding", "utr", "exon", "intron", "gene", "intergenic"};
    size_t count = 0;
    const spoor_gene *run = spoor_genes_within(genes, contig, position, position, &count);
    const spoor_gene *found = NULL;
    int best = INTERGENIC;
    for (size_t index = 0; index < count; index++) {
        const spoor_gene *gene = &run[index];
        const int in_exon = gene->num_coding > 0 ? UTR : EXON;
        const int feature = gene->end < position                                   ? INTERGENIC
                            : parts_hold(gene->coding, gene->num_coding, position) ? CODING
                            : parts_hold(gene->exons, gene->num_exons, position)   ? in_exon
                            : gene->num_exons > 0                                  ? INTRON
                                                                                   : GENE;
        found = feature < best ? gene : found;
        best = SPOOR_MIN(feature, best);
    }
    *feature_out = names[best];
    return found;
}

int64_t spoor_gene_parts_length(const spoor_gene_part *parts, size_t count)
{
    int64_t length = 0;
    for (size_t part = 0; part < count; part++) {
        length += parts[part].end - parts[part].start + 1;
    }
    return length;
}

void spoor_genes_free(spoor_genes *genes)
{
    spoor_names_free(&genes->contigs);
    spoor_arena_free(&genes->arena);
    *genes = (spoor_genes){0};
}
