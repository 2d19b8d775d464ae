#include "io/gff.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/lines.h"

enum {
    CONTIG,
    SOURCE,
    TYPE,
    START,
    END,
    SCORE,
    STRAND,
    PHASE,
    ATTRIBUTES,
    NUM_FIELDS
};

enum {
    NONE = -1,
    DEEPEST_NESTING = 16
};

/* A gene, a transcript or anything else with an identifier. It may be named as a parent before
 * its own line, or without one. */
typedef struct {
    const char *id;
    const char *name;
    size_t contig;
    int64_t parent;
    int64_t start, end; /* `end` is 0 until either is known. */
    char strand;        /* 0 until it is known. */
    bool is_gene;
    bool canonical;
    int64_t length[2]; /* Of its own exons, and of its own coding parts. */
    size_t num_parts[2];
    int64_t transcript; /* The one that a gene keeps. */
    spoor_gene *gene;   /* The one that keeps this transcript. */
} feature;

typedef struct {
    spoor_gene_part part;
    int64_t owner;
    bool coding;
} owned_part;

typedef struct {
    spoor_lines lines;
    char *fields[NUM_FIELDS];
    spoor_genes *genes;
    size_t contig;
    spoor_names keys; /* Of the features: identifiers may repeat on another contig. */
    feature *features;
    size_t feature_capacity;
    owned_part *parts;
    size_t num_parts, part_capacity;
    spoor_text key;
    int64_t last_found;
    bool out_of_memory;
} parser;

typedef struct {
    const char *text; /* NULL if the attribute is absent. */
    size_t length;
} value;

/* Reads both `key=value;` and `key "value";`. */
static value find_attribute(const char *attributes, const char *key)
{
    const size_t length = strlen(key);
    for (const char *at = attributes; (at = strstr(at, key)) != NULL; at += length) {
        const char *before = at;
        while (before > attributes && (before[-1] == ' ' || before[-1] == '"')) {
            before--;
        }
        if ((before == attributes || before[-1] == ';') &&
            (at[length] == '=' || at[length] == ' ')) {
            const char *text = at + length + strspn(at + length, "= \"");
            size_t size = strcspn(text, ";\"");
            while (size > 0 && text[size - 1] == ' ') {
                size--;
            }
            return (value){size > 0 ? text : NULL, size};
        }
    }
    return (value){0};
}

/* A copy in the annotation's arena, with escapes such as %2C undone. */
static const char *keep_text(parser *self, value source)
{
    char *copy = SPOOR_NEW(&self->genes->arena, char, source.length + 1);
    for (size_t from = 0, to = 0; copy != NULL && from < source.length; from++) {
        const char *at = source.text + from;
        if (*at == '%' && isxdigit((unsigned char) at[1]) && isxdigit((unsigned char) at[2])) {
            copy[to++] = (char) strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            from += 2;
        } else {
            copy[to++] = *at;
        }
    }
    return copy;
}

/* The feature of this identifier, made if it is new. `space` keeps GTF's genes and transcripts
 * apart. NULL if memory ran out; good until the next call. */
static feature *find_feature(parser *self, char space, value id)
{
    spoor_text_clear(&self->key);
    char *key = spoor_text_reserve(&self->key, SPOOR_NUMBER_WIDTH + 1 + id.length);
    const size_t count = self->keys.count;
    if (key == NULL || !SPOOR_RESERVE(self->features, self->feature_capacity, count + 1)) {
        self->out_of_memory = true;
        return NULL;
    }
    char *id_start = spoor_format_integer(key, (int64_t) self->contig);
    *id_start++ = space;
    spoor_text_commit(&self->key, mempcpy(id_start, id.text, id.length));
    if (count == 0 || strcmp(self->keys.items[self->last_found], key) != 0) {
        self->last_found = spoor_names_add(&self->keys, key);
    }
    if (self->last_found < 0) {
        self->out_of_memory = true;
        return NULL;
    }
    if (self->keys.count > count) {
        self->features[count] = (feature){.id = self->keys.items[count] + (id_start - key),
                                          .contig = self->contig,
                                          .parent = NONE,
                                          .transcript = NONE};
    }
    return &self->features[self->last_found];
}

static void extend(feature *item, int64_t start, int64_t end, char strand)
{
    item->start = item->end == 0 ? start : SPOOR_MIN(item->start, start);
    item->end = SPOOR_MAX(item->end, end);
    item->strand = item->strand == 0 || item->strand == strand ? strand : '.';
}

static char strand_of(const parser *self)
{
    const char strand = self->fields[STRAND][0];
    return strand == '+' || strand == '-' ? strand : '.';
}

static void take_name(parser *self, feature *item, bool is_own_line)
{
    static const char *const keys[] = {"gene_name", "gene", "Name"};
    for (size_t key = 0; item->name == NULL && key < SPOOR_COUNT(keys) - !is_own_line; key++) {
        const value name = find_attribute(self->fields[ATTRIBUTES], keys[key]);
        item->name = name.text == NULL ? NULL : keep_text(self, name);
    }
}

static void add_part(parser *self, feature *owner, spoor_gene_part part, bool coding)
{
    if (owner == NULL || !SPOOR_RESERVE(self->parts, self->part_capacity, self->num_parts + 1)) {
        self->out_of_memory = true;
        return;
    }
    self->parts[self->num_parts++] = (owned_part){part, owner - self->features, coding};
    owner->length[coding] += part.end - part.start + 1;
    owner->num_parts[coding]++;
    extend(owner, part.start, part.end, strand_of(self));
}

static bool is_canonical(const char *attributes)
{
    return strstr(attributes, "Ensembl_canonical") != NULL ||
           strstr(attributes, "MANE_Select") != NULL || strstr(attributes, "MANE Select") != NULL ||
           strstr(attributes, "RefSeq Select") != NULL;
}

/* A GTF line, as the feature that it describes or belongs to. */
static feature *find_gtf_feature(parser *self, value gene_id)
{
    const value transcript_id = find_attribute(self->fields[ATTRIBUTES], "transcript_id");
    const bool is_gene_line = transcript_id.text == NULL || !strcasecmp(self->fields[TYPE], "gene");
    feature *item = is_gene_line ? NULL : find_feature(self, 't', transcript_id);
    if (item != NULL && item->parent != NONE) {
        return item;
    }
    const int64_t transcript = item == NULL ? NONE : item - self->features;
    feature *gene = find_feature(self, 'g', gene_id);
    if (gene == NULL) {
        return NULL;
    }
    gene->is_gene = true;
    take_name(self, gene, false);
    if (transcript == NONE) {
        return gene;
    }
    self->features[transcript].parent = gene - self->features;
    self->features[transcript].canonical = is_canonical(self->fields[ATTRIBUTES]);
    return &self->features[transcript];
}

/* A GFF3 line that is no exon or CDS. */
static void declare(parser *self, value id, value parents, spoor_gene_part span)
{
    int64_t parent = NONE;
    if (parents.text != NULL) {
        parents.length = SPOOR_MIN(parents.length, strcspn(parents.text, ","));
        parent = find_feature(self, ':', parents) == NULL ? NONE : self->last_found;
    }
    feature *item = self->out_of_memory ? NULL : find_feature(self, ':', id);
    if (item == NULL) {
        return;
    }
    extend(item, span.start, span.end, strand_of(self));
    if (parent != NONE && parent != self->last_found) {
        item->parent = parent;
        item->canonical = is_canonical(self->fields[ATTRIBUTES]);
    } else {
        item->is_gene |= spoor_ends_with(self->fields[TYPE], "gene");
        take_name(self, item, true);
    }
}

static int take_part(parser *self, value parents, spoor_gene_part part, bool coding,
                     spoor_error *error)
{
    if (parents.text == NULL) {
        const value id = find_attribute(self->fields[ATTRIBUTES], "ID");
        if (id.text == NULL) {
            return spoor_lines_fail(&self->lines, error, "this %s has no Parent, ID or gene_id",
                                    self->fields[TYPE]);
        }
        feature *whole = find_feature(self, ':', id);
        if (whole != NULL) {
            take_name(self, whole, true);
        }
        add_part(self, whole, part, coding);
        return SPOOR_OK;
    }
    const char *end = parents.text + parents.length;
    for (const char *next = parents.text; next < end && !self->out_of_memory;) {
        const char *comma = memchr(next, ',', end - next);
        const value parent = {next, (comma == NULL ? end : comma) - next};
        add_part(self, find_feature(self, ':', parent), part, coding);
        next += parent.length + 1;
    }
    return SPOOR_OK;
}

static int take_record(parser *self, spoor_error *error)
{
    char *const *fields = self->fields;
    const bool coding = strcasecmp(fields[TYPE], "CDS") == 0;
    const bool is_part = coding || strcasecmp(fields[TYPE], "exon") == 0;
    if (spoor_ends_with(fields[TYPE], "UTR") || spoor_ends_with(fields[TYPE], "_codon")) {
        return SPOOR_OK;
    }
    const char phase = fields[PHASE][0];
    spoor_gene_part span = {.phase = phase >= '0' && phase <= '2' ? phase - '0' : -1};
    if (!spoor_parse_integer(fields[START], &span.start) ||
        !spoor_parse_integer(fields[END], &span.end) || span.start < 1 || span.end < span.start ||
        span.end > (int64_t) 1e15) {
        return spoor_lines_fail(&self->lines, error,
                                "'%.30s' to '%.30s' is not a range of positions counted from 1",
                                fields[START], fields[END]);
    }
    spoor_names *contigs = &self->genes->contigs;
    if (contigs->count == 0 || strcmp(contigs->items[self->contig], fields[CONTIG]) != 0) {
        const int64_t contig = spoor_names_add(contigs, fields[CONTIG]);
        if (contig < 0) {
            return spoor_no_memory(error);
        }
        self->contig = (size_t) contig;
    }
    const value parents = find_attribute(fields[ATTRIBUTES], "Parent");
    const value id = is_part && parents.text ? parents : find_attribute(fields[ATTRIBUTES], "ID");
    const value gene_id = id.text ? (value){0} : find_attribute(fields[ATTRIBUTES], "gene_id");
    if (gene_id.text != NULL) {
        feature *item = find_gtf_feature(self, gene_id);
        if (is_part) {
            add_part(self, item, span, coding);
        } else if (item != NULL) {
            extend(item, span.start, span.end, strand_of(self));
        }
    } else if (is_part) {
        return take_part(self, parents, span, coding, error);
    } else if (id.text != NULL) {
        declare(self, id, parents, span);
    }
    return SPOOR_OK;
}

static size_t split_at_tabs(parser *self)
{
    size_t count = 0;
    for (char *rest = self->lines.line; rest != NULL && count < NUM_FIELDS;) {
        self->fields[count++] = rest;
        rest = strchr(rest, '\t');
        if (rest != NULL) {
            *rest++ = '\0';
        }
    }
    return count;
}

static int read_records(parser *self, spoor_error *error)
{
    spoor_lines *lines = &self->lines;
    int status = SPOOR_OK;
    while (status == SPOOR_OK && spoor_lines_next(lines, error)) {
        const char *line = lines->line + strspn(lines->line, " \t\"");
        if (line[0] == '>' || strncmp(line, "##FASTA", strlen("##FASTA")) == 0) {
            break;
        }
        if (line[0] == '#' || line[0] == '\0') {
            continue;
        }
        const size_t count = split_at_tabs(self);
        if (count == NUM_FIELDS) {
            status = take_record(self, error);
        } else if (count > 1 || self->genes->contigs.count > 0) { /* Else it is a title. */
            status = spoor_lines_fail(
                lines, error, "%zu columns, but GFF3 and GTF have nine, parted by tabs", count);
        }
        status = self->out_of_memory ? spoor_no_memory(error) : status;
    }
    return status != SPOOR_OK ? status : lines->status;
}

static bool is_better_transcript(const feature *a, const feature *b)
{
    const int64_t leads[] = {(a->length[1] > 0) - (b->length[1] > 0), a->canonical - b->canonical,
                             a->length[1] - b->length[1], a->length[0] - b->length[0]};
    size_t first = 0;
    while (first + 1 < SPOOR_COUNT(leads) && leads[first] == 0) {
        first++;
    }
    return leads[first] > 0;
}

/* Whatever stands at the top above an exon or CDS is a gene. */
static void choose_transcripts(const parser *self)
{
    feature *features = self->features;
    for (size_t index = 0; index < self->keys.count; index++) {
        const feature *item = &features[index];
        if (item->num_parts[0] + item->num_parts[1] == 0) {
            continue;
        }
        feature *gene = &features[index];
        for (int depth = 0; gene->parent != NONE && depth < DEEPEST_NESTING; depth++) {
            gene = &features[gene->parent];
        }
        gene->is_gene = true;
        extend(gene, item->start, item->end, item->strand);
        if (gene->transcript == NONE || is_better_transcript(item, &features[gene->transcript])) {
            gene->transcript = (int64_t) index;
        }
    }
}

static void make_gene(parser *self, const feature *item, spoor_gene *gene)
{
    /* Ensembl writes ID=gene:ENSG00000115850. */
    const char *id = item->id + (strncmp(item->id, "gene:", 5) == 0 ? 5 : 0);
    id = keep_text(self, (value){id, strlen(id)});
    *gene = (spoor_gene){item->name != NULL ? item->name : id,
                         id,
                         item->contig,
                         item->start,
                         item->end,
                         item->strand};
    if (item->transcript != NONE) {
        feature *transcript = &self->features[item->transcript];
        const size_t *num_parts = transcript->num_parts;
        transcript->gene = gene;
        gene->strand = transcript->strand;
        gene->exons = SPOOR_NEW(&self->genes->arena, spoor_gene_part, num_parts[0] + num_parts[1]);
        gene->coding = gene->exons == NULL ? NULL : gene->exons + num_parts[0];
    }
}

static bool assemble(parser *self)
{
    spoor_genes *genes = self->genes;
    choose_transcripts(self);
    genes->genes = SPOOR_NEW(&genes->arena, spoor_gene, self->keys.count);
    for (size_t index = 0; index < self->keys.count && !genes->arena.failed; index++) {
        if (self->features[index].is_gene && self->features[index].end > 0) {
            make_gene(self, &self->features[index], &genes->genes[genes->num_genes++]);
        }
    }
    if (genes->arena.failed) {
        return false;
    }
    for (size_t index = 0; index < self->num_parts; index++) {
        const owned_part *owned = &self->parts[index];
        spoor_gene *gene = self->features[owned->owner].gene;
        if (gene != NULL && owned->coding) {
            gene->coding[gene->num_coding++] = owned->part;
        } else if (gene != NULL) {
            gene->exons[gene->num_exons++] = owned->part;
        }
    }
    for (spoor_gene *gene = genes->genes; gene < genes->genes + genes->num_genes; gene++) {
        if (gene->exons != NULL) {
            qsort(gene->exons, gene->num_exons, sizeof(*gene->exons), spoor_gene_parts_compare);
            qsort(gene->coding, gene->num_coding, sizeof(*gene->coding), spoor_gene_parts_compare);
        }
    }
    return spoor_genes_index(genes);
}

static void release_genes(void *genes)
{
    spoor_genes_free(genes);
    free(genes);
}

static int read_genes(const char *path, void **genes_out, spoor_error *error)
{
    parser self = {.genes = calloc(1, sizeof(spoor_genes))};
    if (self.genes == NULL) {
        return spoor_no_memory(error);
    }
    int status = spoor_lines_open(&self.lines, path, error);
    status = status == SPOOR_OK ? read_records(&self, error) : status;
    if (status == SPOOR_OK && !assemble(&self)) {
        status = spoor_no_memory(error);
    }
    if (status == SPOOR_OK && self.genes->num_genes == 0) {
        status = spoor_fail(error, SPOOR_ERR_DATA,
                            "%s: no gene, exon or CDS was found; GFF3 and GTF have nine columns, "
                            "parted by tabs",
                            path);
    }
    spoor_lines_close(&self.lines);
    spoor_names_free(&self.keys);
    spoor_text_free(&self.key);
    free(self.features);
    free(self.parts);
    if (status != SPOOR_OK) {
        release_genes(self.genes);
        return status;
    }
    *genes_out = self.genes;
    return SPOOR_OK;
}

const spoor_format spoor_genes_format = {"genes", read_genes, release_genes};
