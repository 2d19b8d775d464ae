#include "divergence/mk_gene.h"

#include <inttypes.h>

#include "base/numeric.h"

typedef enum {
    INVARIANT,
    BIALLELIC,
    MULTIALLELIC,
    UNCALLED
} site_kind;

typedef struct spoor_coding_base {
    uint8_t reference, outgroup; /* On the gene's strand. */
    uint8_t kind;
    uint32_t site; /* Among those of its kind. */
} coding_base;

typedef struct {
    const spoor_gene *gene;
    const spoor_contig *contig;
    coding_base *bases; /* In the order of the contig. */
    int64_t length;
    bool reverse;
} layout;

static unsigned on_strand(const layout *self, char letter)
{
    return self->reverse ? spoor_complement(spoor_base_number(letter)) : spoor_base_number(letter);
}

/* The base that is `offset` from the 5' end. */
static const coding_base *base_at(const layout *self, int64_t offset)
{
    return &self->bases[self->reverse ? self->length - 1 - offset : offset];
}

static const spoor_gene_part *part_at(const layout *self, size_t rank)
{
    return &self->gene->coding[self->reverse ? self->gene->num_coding - 1 - rank : rank];
}

static int64_t position_at(const layout *self, int64_t offset)
{
    for (size_t rank = 0;; rank++) {
        const spoor_gene_part *part = part_at(self, rank);
        if (offset <= part->end - part->start) {
            return self->reverse ? part->end - offset : part->start + offset;
        }
        offset -= part->end - part->start + 1;
    }
}

static int check_frame(const layout *self, int64_t phase, spoor_error *error)
{
    int64_t read = 3 - phase;
    for (size_t rank = 0; rank < self->gene->num_coding; rank++) {
        const spoor_gene_part *part = part_at(self, rank);
        /* Some annotations write phase 0 throughout, so only a stated 1 or 2 can be at odds. */
        if (part->phase > 0 && (read + part->phase) % 3 != 0) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "frame error: the CDS at %s:%" PRId64
                              " has phase %d, which the lengths before it do not give",
                              self->contig->name, part->start, part->phase);
        }
        read += part->end - part->start + 1;
    }
    if (read % 3 != 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "frame error: the %" PRId64 " coding bases that end at %s:%" PRId64
                          " are not a whole number of codons",
                          self->length - phase, self->contig->name,
                          position_at(self, self->length - 1));
    }
    return SPOOR_OK;
}

static void mark_uncalled(const spoor_gene_part *part, const spoor_mask *callable,
                          coding_base *bases)
{
    int64_t position = part->start;
    for (size_t next = spoor_mask_seek(callable, position); position <= part->end; next++) {
        const spoor_interval *called = next < callable->count ? &callable->intervals[next] : NULL;
        for (; position <= part->end && (called == NULL || position < called->start); position++) {
            bases[position - part->start].kind = UNCALLED;
        }
        position = called == NULL ? position : called->end + 1;
    }
}

/* `bases` starts at the part. */
static int mark_sites(const layout *self, const spoor_gene_part *part, bool has_outgroup,
                      coding_base *bases, spoor_error *error)
{
    const spoor_contig *contig = self->contig;
    for (size_t site = spoor_lower_bound(contig->position, contig->num_sites, part->start);
         site < contig->num_sites && contig->position[site] <= part->end; site++) {
        coding_base *base = &bases[contig->position[site] - part->start];
        const spoor_alleles alleles = contig->alleles[site];
        if (base->reference < SPOOR_NO_BASE &&
            base->reference != on_strand(self, alleles.reference)) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "REF is %c at %s:%" PRId64 ", and the reference has another base",
                              alleles.reference, contig->name, contig->position[site]);
        }
        base->kind = BIALLELIC;
        base->site = (uint32_t) site;
        if (!has_outgroup) {
            const bool known = contig->flags[site] & SPOOR_SITE_POLARISED;
            base->outgroup = known ? on_strand(self, alleles.ancestral) : SPOOR_NO_BASE;
        }
    }
    const int64_t *positions = contig->multiallelic_position;
    for (size_t site = spoor_lower_bound(positions, contig->num_multiallelic, part->start);
         site < contig->num_multiallelic && positions[site] <= part->end; site++) {
        coding_base *base = &bases[positions[site] - part->start];
        base->kind = has_outgroup ? MULTIALLELIC : UNCALLED;
        base->site = (uint32_t) site;
    }
    return SPOOR_OK;
}

static int lay_out(const layout *self, spoor_gene_letters letters, const spoor_mask *callable,
                   spoor_error *error)
{
    const char *outgroup = letters.outgroup != NULL ? letters.outgroup : letters.reference;
    for (int64_t index = 0; index < self->length; index++) {
        self->bases[index] = (coding_base){on_strand(self, letters.reference[index]),
                                           on_strand(self, outgroup[index])};
    }
    int status = SPOOR_OK;
    coding_base *bases = self->bases;
    for (size_t index = 0; status == SPOOR_OK && index < self->gene->num_coding; index++) {
        const spoor_gene_part *part = &self->gene->coding[index];
        status = mark_sites(self, part, letters.outgroup != NULL, bases, error);
        mark_uncalled(part, callable, bases);
        bases += part->end - part->start + 1;
    }
    return status;
}

static unsigned reference_codon(const layout *self, int64_t offset)
{
    return spoor_codon_of(base_at(self, offset)->reference, base_at(self, offset + 1)->reference,
                          base_at(self, offset + 2)->reference);
}

static int check_stops(const layout *self, const spoor_code *code, int64_t phase,
                       spoor_error *error)
{
    for (int64_t offset = phase; offset + 3 < self->length; offset += 3) {
        if (spoor_is_stop(code, reference_codon(self, offset))) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "the reference has an internal stop at codon %" PRId64
                              ", %s:%" PRId64,
                              offset / 3 + 1, self->contig->name, position_at(self, offset));
        }
    }
    return SPOOR_OK;
}

static void add_copies(spoor_base_counts *counts, unsigned base, uint32_t copies)
{
    if (base < SPOOR_NO_BASE) {
        counts->of_base[base] += copies;
    }
}

static spoor_base_counts ingroup_at(const layout *self, const coding_base *base)
{
    const spoor_panel *panel = &self->contig->panels[0];
    spoor_base_counts counts = {0};
    if (base->kind == INVARIANT) {
        add_copies(&counts, base->reference, 1);
    } else if (base->kind == BIALLELIC) {
        const spoor_alleles alleles = self->contig->alleles[base->site];
        const spoor_count count = panel->counts[base->site];
        add_copies(&counts, on_strand(self, alleles.ancestral), count.called - count.derived);
        add_copies(&counts, on_strand(self, alleles.derived), count.derived);
    } else if (base->kind == MULTIALLELIC) {
        for (int allele = 0; allele < 4; allele++) {
            add_copies(&counts, on_strand(self, "ACGT"[allele]),
                       panel->multiallelic[base->site].of_allele[allele]);
        }
    }
    return counts;
}

static void count_codons(const layout *self, spoor_mk_counter *counter, int64_t phase,
                         spoor_mk_counts *counts)
{
    for (int64_t offset = phase; offset < self->length; offset += 3) {
        const coding_base *bases[] = {base_at(self, offset), base_at(self, offset + 1),
                                      base_at(self, offset + 2)};
        const unsigned outgroup =
            spoor_codon_of(bases[0]->outgroup, bases[1]->outgroup, bases[2]->outgroup);
        if (outgroup == SPOOR_NO_CODON || spoor_is_stop(&counter->code, outgroup)) {
            continue;
        }
        if ((bases[0]->kind | bases[1]->kind | bases[2]->kind) == INVARIANT &&
            reference_codon(self, offset) == outgroup) {
            counts->codons++;
            continue;
        }
        const spoor_base_counts ingroup[] = {ingroup_at(self, bases[0]), ingroup_at(self, bases[1]),
                                             ingroup_at(self, bases[2])};
        spoor_mk_count_codon(counter, ingroup, outgroup, counts);
    }
}

int spoor_mk_count_gene(spoor_mk_counter *counter, const spoor_gene *gene,
                        spoor_gene_letters letters, const spoor_contig *contig,
                        const spoor_mask *callable, spoor_coding_sequence *scratch,
                        spoor_mk_counts *counts_out, spoor_error *error)
{
    if (gene->strand == '.') {
        return spoor_fail(error, SPOOR_ERR_DATA, "its CDS has no strand, or has both");
    }
    const int64_t length = spoor_gene_parts_length(gene->coding, gene->num_coding);
    if (!SPOOR_RESERVE(scratch->bases, scratch->capacity, (size_t) length)) {
        return spoor_no_memory(error);
    }
    const layout self = {gene, contig, scratch->bases, length, gene->strand == '-'};
    const int64_t phase = SPOOR_MAX(part_at(&self, 0)->phase, 0);
    int status = check_frame(&self, phase, error);
    status = status == SPOOR_OK ? lay_out(&self, letters, callable, error) : status;
    status = status == SPOOR_OK ? check_stops(&self, &counter->code, phase, error) : status;
    if (status == SPOOR_OK) {
        *counts_out = (spoor_mk_counts){0};
        count_codons(&self, counter, phase, counts_out);
    }
    return status;
}
