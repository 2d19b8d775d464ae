#include "io/vcf_write.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <htslib/hts_endian.h>
#include <htslib/vcf.h>

#include "io/bit_text.h"

/* The numbers that the preamble gives its keys, which BCF records refer to. */
enum {
    PASS_KEY,
    GT_KEY,
    AA_KEY
};

/* Bytes that stamping may write past its end. */
enum {
    OVERRUN = 128
};

void spoor_vcf_print_preamble(const char *command, bool polarised, spoor_text *text)
{
    spoor_text_printf(text,
                      "##fileformat=VCFv4.2\n"
                      "##source=spoor %s\n"
                      "##spoor_command=%s\n"
                      "##FILTER=<ID=PASS,Description=\"All filters passed\">\n"
                      "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n",
                      spoor_version(), command);
    if (polarised) {
        spoor_text_add(text,
                       "##INFO=<ID=AA,Number=1,Type=String,Description=\"Ancestral allele\">\n");
    }
}

void spoor_vcf_print_contig_line(const char *name, int64_t length, spoor_text *text)
{
    spoor_text_printf(text, "##contig=<ID=%s,length=%" PRId64 ">\n", name, length);
}

void spoor_vcf_print_sample(const spoor_panel *panel, uint32_t individual, spoor_text *text)
{
    spoor_text_printf(text, "%s_%u", panel->name ? panel->name : "sample", individual + 1);
}

void spoor_vcf_print_samples(const spoor_contig *contig, spoor_text *text)
{
    spoor_text_add(text, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT");
    for (const spoor_panel *panel = contig->panels; panel < contig->panels + contig->num_panels;
         panel++) {
        for (uint32_t individual = 0; individual < panel->num_individuals; individual++) {
            spoor_text_add(text, "\t");
            spoor_vcf_print_sample(panel, individual, text);
        }
    }
    spoor_text_add(text, "\n");
}

void spoor_bcf_print_magic(size_t size, spoor_text *text)
{
    uint8_t bytes[9] = "BCF\2\2";
    u32_to_le((uint32_t) size, bytes + 5);
    spoor_text_append(text, (const char *) bytes, sizeof(bytes));
}

/* A site's genotypes when no allele is derived. Each haplotype has `size` bytes. */
typedef struct {
    char *blank;
    size_t size, length;
} template;

static template make_template(const spoor_contig *contig, bool binary)
{
    template self = {.size = binary ? 1 : 2};
    for (size_t index = 0; index < contig->num_panels; index++) {
        self.length += contig->panels[index].num_haplotypes * self.size;
    }
    char *out = self.blank = calloc(self.length + OVERRUN, 1);
    for (size_t index = 0; out != NULL && index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        for (uint32_t individual = 0; individual < panel->num_individuals; individual++) {
            const uint32_t first = panel->first_haplotype[individual];
            const uint32_t end = panel->first_haplotype[individual + 1];
            for (uint32_t haplotype = first; haplotype < end; haplotype++, out += self.size) {
                if (binary) {
                    *out =
                        haplotype > first && panel->phased ? bcf_gt_phased(0) : bcf_gt_unphased(0);
                } else {
                    out[0] = '0';
                    out[1] = haplotype + 1 == end ? '\t' : panel->phased ? '|' : '/';
                }
            }
        }
    }
    return self;
}

static char *print_genotypes(const template *self, const spoor_contig *contig, size_t site,
                             char *out)
{
    const bool binary = self->size == 1;
    const char *blank = self->blank;
    for (const spoor_panel *panel = contig->panels; panel < contig->panels + contig->num_panels;
         panel++) {
        SPOOR_KERNEL(spoor_stamp_bits)
        (spoor_derived_row(panel, site), panel->num_haplotypes, blank, self->size, binary ? 2 : 1,
         out);
        const uint64_t *missing = spoor_missing_row(panel, site);
        for (size_t word = 0; missing != NULL && word < panel->words_per_site; word++) {
            for (uint64_t bits = missing[word]; bits != 0; bits &= bits - 1) {
                char *call = out + (64 * word + __builtin_ctzll(bits)) * self->size;
                *call = binary ? *call & 1 : '.';
            }
        }
        blank += panel->num_haplotypes * self->size;
        out += panel->num_haplotypes * self->size;
    }
    return out;
}

void spoor_vcf_print_sites(const spoor_contig *contig, const char alleles[2], size_t first,
                           size_t count, spoor_text *text)
{
    const template genotypes = make_template(contig, false);
    char fields[2][32]; /* From ID to FORMAT, without and with polarity. */
    snprintf(fields[0], sizeof(fields[0]), "\t.\t%c\t%c\t.\tPASS\t.\tGT\t", alleles[0], alleles[1]);
    snprintf(fields[1], sizeof(fields[1]), "\t.\t%c\t%c\t.\tPASS\tAA=%c\tGT\t", alleles[0],
             alleles[1], alleles[0]);
    const size_t name_length = strlen(contig->name);
    char *out = spoor_text_reserve(
        text, count * (name_length + 2 * SPOOR_NUMBER_WIDTH + genotypes.length) + OVERRUN);
    text->failed |= genotypes.blank == NULL;
    for (size_t site = first; !text->failed && site < first + count; site++) {
        out = mempcpy(out, contig->name, name_length);
        *out++ = '\t';
        out = spoor_format_integer(out, contig->position[site]);
        out = stpcpy(out, fields[(contig->flags[site] & SPOOR_SITE_POLARISED) != 0]);
        out = print_genotypes(&genotypes, contig, site, out);
        out[-1] = '\n';
    }
    if (!text->failed) {
        spoor_text_commit(text, out);
    }
    free(genotypes.blank);
}

/* The byte before a vector of up to 14 values. */
#define TYPED(count, type) ((count) << 4 | (type))

static char *print_bcf_fields(const spoor_contig *contig, const char alleles[2], int32_t number,
                              size_t site, size_t genotype_length, char *out)
{
    const uint8_t id_to_filter[] = {TYPED(0, BCF_BT_CHAR),
                                    TYPED(1, BCF_BT_CHAR),
                                    alleles[0],
                                    TYPED(1, BCF_BT_CHAR),
                                    alleles[1],
                                    TYPED(1, BCF_BT_INT8),
                                    PASS_KEY};
    const uint8_t ancestral[] = {TYPED(1, BCF_BT_INT8), AA_KEY, TYPED(1, BCF_BT_CHAR), alleles[0]};
    const uint32_t ploidy = contig->panels[0].ploidy;
    const uint8_t format[] = {TYPED(1, BCF_BT_INT8), GT_KEY, TYPED(ploidy, BCF_BT_INT8)};
    const uint32_t num_tags = contig->flags[site] & SPOOR_SITE_POLARISED ? 1 : 0;
    const uint32_t words[] = {
        6 * sizeof(uint32_t) + sizeof(id_to_filter) +
            num_tags * sizeof(ancestral), /* Of the site, */
        sizeof(format) + genotype_length, /* and of its genotypes. */
        number,
        contig->position[site] - 1,
        1, /* The length of REF. */
        bcf_float_missing,
        2 << 16 | num_tags,
        1 << 24 | genotype_length / ploidy,
    };
    for (size_t index = 0; index < sizeof(words) / sizeof(*words); index++, out += sizeof(*words)) {
        u32_to_le(words[index], (uint8_t *) out);
    }
    out = mempcpy(out, id_to_filter, sizeof(id_to_filter));
    out = mempcpy(out, ancestral, num_tags * sizeof(ancestral));
    return mempcpy(out, format, sizeof(format));
}

void spoor_bcf_print_sites(const spoor_contig *contig, const char alleles[2], int32_t number,
                           size_t first, size_t count, spoor_text *text)
{
    const template genotypes = make_template(contig, true);
    char *out = spoor_text_reserve(text, count * (64 + genotypes.length) + OVERRUN);
    text->failed |= genotypes.blank == NULL;
    for (size_t site = first; !text->failed && site < first + count; site++) {
        out = print_bcf_fields(contig, alleles, number, site, genotypes.length, out);
        out = print_genotypes(&genotypes, contig, site, out);
    }
    if (!text->failed) {
        spoor_text_commit(text, out);
    }
    free(genotypes.blank);
}
