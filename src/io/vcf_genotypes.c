#include "io/vcf_genotypes.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <htslib/hfile.h>
#include <htslib/hts_endian.h>
#include <htslib/kstring.h>
#include <htslib/vcf.h>

#include "io/vcf_write.h"
#include "store/fingerprint.h"

/* By descriptor, since htslib would take a name such as "https://..." for a place to fetch from. */
static int open_file(spoor_vcf_genotypes *self, bcf_hdr_t **header_out, spoor_error *error)
{
    if (spoor_is_pipe(self->path)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "%s is read twice, so it must be a file",
                          self->path);
    }
    const int descriptor = open(self->path, O_RDONLY | O_CLOEXEC);
    hFILE *bytes = descriptor < 0 ? NULL : hdopen(descriptor, "r");
    self->file = bytes == NULL ? NULL : hts_hopen(bytes, "input", "r");
    if (self->file == NULL) {
        spoor_fail(error, SPOOR_ERR_IO, "cannot read %s: %s", self->path, strerror(errno));
        if (bytes != NULL) {
            hclose_abruptly(bytes);
        } else if (descriptor >= 0) {
            close(descriptor);
        }
        return error->status;
    }
    if (hts_get_format(self->file)->category != variant_data) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s is no VCF or BCF that starts with ##fileformat; convert it first, as "
                          "with bcftools or plink2",
                          self->path);
    }
    if (hts_check_EOF(self->file) == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s is cut short", self->path);
    }
    *header_out = bcf_hdr_read(self->file);
    return *header_out == NULL
               ? spoor_fail(error, SPOOR_ERR_DATA, "%s: its header cannot be read", self->path)
               : SPOOR_OK;
}

int spoor_vcf_genotypes_open(spoor_vcf_genotypes *self, const char *path, spoor_error *error)
{
    *self = (spoor_vcf_genotypes){path};
    if (open_file(self, &self->header, error)) {
        return error->status;
    }
    self->num_samples = (size_t) bcf_hdr_nsamples(self->header);
    if (self->num_samples == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s has no samples", path);
    }
    self->record = bcf_init();
    self->calls = calloc(self->num_samples, sizeof(*self->calls));
    return self->record == NULL || self->calls == NULL ? spoor_no_memory(error) : SPOOR_OK;
}

static int fail_at_record(const spoor_vcf_genotypes *self, const char *fault, spoor_error *error)
{
    return self->file->lineno > 0 ? spoor_fail(error, SPOOR_ERR_DATA, "%s, line %" PRId64 ": %s",
                                               self->path, self->file->lineno, fault)
                                  : spoor_fail(error, SPOOR_ERR_DATA, "%s, record %zu: %s",
                                               self->path, self->num_records, fault);
}

/* htslib ends the program if it is asked for numbers of an unknown type. */
static bool holds_integers(const bcf_fmt_t *field)
{
    return field != NULL && field->type >= BCF_BT_INT8 && field->type <= BCF_BT_INT32;
}

/* A PS that is text, or undeclared and so read as text, stands for a number by its hash. */
static int read_sets(spoor_vcf_genotypes *self, spoor_error *error)
{
    const bcf_fmt_t *field = bcf_get_fmt(self->header, self->record, "PS");
    const bool is_text = field != NULL && field->type == BCF_BT_CHAR;
    const int count = !holds_integers(field)
                          ? 0
                          : bcf_get_format_int32(self->header, self->record, "PS", &self->sets,
                                                 &self->set_capacity);
    if (field != NULL && !is_text && count != (int) self->num_samples) {
        return fail_at_record(self, "PS is not one integer", error);
    }
    for (size_t sample = 0; sample < self->num_samples; sample++) {
        int64_t set = count > 0 && self->sets[sample] >= 0 ? self->sets[sample] : -1;
        const uint8_t *text = is_text ? field->p + sample * (size_t) field->size : NULL;
        for (int index = 0; is_text && text[0] != '.' && index < field->size && text[index] != '\0';
             index++) {
            set = (int64_t) (((uint64_t) set * 131 + text[index]) & INT64_MAX >> 8);
        }
        self->calls[sample].set = set;
    }
    return SPOOR_OK;
}

static int read_calls(spoor_vcf_genotypes *self, spoor_error *error)
{
    const bcf_fmt_t *field = bcf_get_fmt(self->header, self->record, "GT");
    if (field == NULL) {
        self->ploidy = 0;
        for (size_t sample = 0; sample < self->num_samples; sample++) {
            self->calls[sample] =
                (spoor_diploid_call){{SPOOR_UNCALLED_ALLELE, SPOOR_UNCALLED_ALLELE}};
        }
        return SPOOR_OK;
    }
    const int count = !holds_integers(field)
                          ? 0
                          : bcf_get_genotypes(self->header, self->record, &self->genotypes,
                                              &self->genotype_capacity);
    if (count <= 0) {
        return count == -4 ? spoor_no_memory(error)
                           : fail_at_record(self, "GT holds no calls", error);
    }
    self->ploidy = count / (int) self->num_samples;
    for (size_t sample = 0; sample < self->num_samples; sample++) {
        const int32_t *codes = self->genotypes + sample * (size_t) self->ploidy;
        int copies = 0;
        while (copies < self->ploidy && codes[copies] != bcf_int32_vector_end) {
            copies++;
        }
        if (copies > 2) {
            return fail_at_record(self, "only diploids and haploids can be phased", error);
        }
        spoor_diploid_call *call = &self->calls[sample];
        *call = (spoor_diploid_call){{SPOOR_UNCALLED_ALLELE, SPOOR_UNCALLED_ALLELE}};
        if (copies > 0 && codes[0] >= bcf_gt_unphased(0) &&
            codes[copies - 1] >= bcf_gt_unphased(0)) {
            *call =
                (spoor_diploid_call){{bcf_gt_allele(codes[0]), bcf_gt_allele(codes[copies - 1])},
                                     bcf_gt_is_phased(codes[copies - 1])};
        }
        if (call->alleles[0] >= self->num_alleles || call->alleles[1] >= self->num_alleles) {
            return fail_at_record(self, "a call names an allele that ALT lacks", error);
        }
    }
    return read_sets(self, error);
}

/* As bcf_read, which would refuse the blank lines and trailing spaces that editors leave. */
static int read_record(const spoor_vcf_genotypes *self)
{
    if (hts_get_format(self->file)->format != vcf) {
        return bcf_read(self->file, self->header, self->record);
    }
    kstring_t *line = &self->file->line;
    do {
        const int outcome = hts_getline(self->file, '\n', line);
        if (outcome < 0) {
            return outcome;
        }
        while (line->l > 0 && isspace((unsigned char) line->s[line->l - 1])) {
            line->s[--line->l] = '\0';
        }
    } while (line->l == 0);
    return vcf_parse(line, self->header, self->record) == 0 ? 0 : -2;
}

bool spoor_vcf_genotypes_next(spoor_vcf_genotypes *self, int *status, spoor_error *error)
{
    if (*status != SPOOR_OK) {
        return false;
    }
    const int outcome = read_record(self);
    if (outcome == -1 && self->record->errcode == 0) {
        return false;
    }
    self->num_records++;
    self->record->errcode &= ~(BCF_ERR_CTG_UNDEF | BCF_ERR_TAG_UNDEF);
    if (outcome < 0 || self->record->errcode != 0 || self->record->n_sample != self->num_samples) {
        *status = fail_at_record(self, "the record is damaged, or lacks some samples", error);
        return false;
    }
    self->contig = bcf_seqname(self->header, self->record);
    self->position = self->record->pos + 1;
    self->num_alleles = self->record->n_allele;
    *status = read_calls(self, error);
    return *status == SPOOR_OK;
}

static bool is_binary(const spoor_output *output)
{
    return spoor_ends_with(output->name, ".bcf");
}

int spoor_vcf_genotypes_start_writing(spoor_vcf_genotypes *self, const char *command,
                                      spoor_output *output, spoor_error *error)
{
    hts_close(self->file);
    self->file = NULL;
    self->num_records = 0;
    bcf_hdr_t *again = NULL;
    if (open_file(self, &again, error)) {
        return error->status;
    }
    bcf_hdr_destroy(again);
    kstring_t header = KS_INITIALIZE;
    spoor_text magic = {0};
    bool failed = bcf_hdr_printf(self->header, "##spoor_command=%s", command) != 0 ||
                  bcf_hdr_sync(self->header) != 0 ||
                  bcf_hdr_format(self->header, is_binary(output), &header) != 0;
    if (!failed && is_binary(output)) {
        spoor_bcf_print_magic(++header.l, &magic);
        failed = magic.failed;
    }
    if (!failed) {
        spoor_output_write(output, magic.data, magic.length);
        spoor_output_write(output, header.s, header.l);
    }
    spoor_text_free(&magic);
    ks_free(&header);
    return failed ? spoor_no_memory(error) : SPOOR_OK;
}

/* htslib writes only to files of its own, and those do not appear whole. Copying packs the record.
 */
static bool pack_binary(bcf1_t *record, kstring_t *bytes)
{
    bcf1_t *packed = bcf_dup(record);
    if (packed == NULL) {
        return false;
    }
    uint32_t quality = 0;
    memcpy(&quality, &packed->qual, sizeof(quality));
    const uint32_t words[] = {(uint32_t) packed->shared.l + 6 * sizeof(uint32_t),
                              (uint32_t) packed->indiv.l,
                              (uint32_t) packed->rid,
                              (uint32_t) packed->pos,
                              (uint32_t) packed->rlen,
                              quality,
                              (uint32_t) packed->n_allele << 16 | packed->n_info,
                              (uint32_t) packed->n_fmt << 24 | packed->n_sample};
    uint8_t fixed[sizeof(words)];
    for (size_t index = 0; index < sizeof(words) / sizeof(*words); index++) {
        u32_to_le(words[index], fixed + index * sizeof(*words));
    }
    const bool packs =
        kputsn_(fixed, sizeof(fixed), bytes) >= 0 &&
        kputsn_(packed->shared.s, packed->shared.l, bytes) >= 0 &&
        (packed->indiv.l == 0 || kputsn_(packed->indiv.s, packed->indiv.l, bytes) >= 0);
    bcf_destroy(packed);
    return packs;
}

int spoor_vcf_genotypes_write(spoor_vcf_genotypes *self, spoor_output *output, spoor_error *error)
{
    for (size_t sample = 0; self->ploidy >= 2 && sample < self->num_samples; sample++) {
        const spoor_diploid_call *call = &self->calls[sample];
        int32_t *codes = self->genotypes + sample * (size_t) self->ploidy;
        if (call->alleles[0] != SPOOR_UNCALLED_ALLELE && codes[1] != bcf_int32_vector_end) {
            codes[0] = bcf_gt_unphased(call->alleles[0]);
            codes[1] = bcf_gt_phased(call->alleles[1]);
        } else if (codes[1] != bcf_int32_vector_end) {
            codes[1] &= ~1; /* Half a call's phase may have been turned round with the rest. */
        }
    }
    if (is_binary(output) && self->position > INT32_MAX) {
        return fail_at_record(self, "BCF cannot hold so great a position; write VCF", error);
    }
    kstring_t bytes = KS_INITIALIZE;
    const bool has_sets = bcf_get_fmt(self->header, self->record, "PS") != NULL;
    const bool packs =
        (self->ploidy == 0 || bcf_update_genotypes(self->header, self->record, self->genotypes,
                                                   self->ploidy * (int) self->num_samples) == 0) &&
        (!has_sets || bcf_update_format_int32(self->header, self->record, "PS", NULL, 0) == 0) &&
        (is_binary(output) ? pack_binary(self->record, &bytes)
                           : vcf_format(self->header, self->record, &bytes) == 0);
    if (packs) {
        spoor_output_write(output, bytes.s, bytes.l);
    }
    ks_free(&bytes);
    return packs ? SPOOR_OK : spoor_no_memory(error);
}

void spoor_vcf_genotypes_close(spoor_vcf_genotypes *self)
{
    if (self->file != NULL) {
        hts_close(self->file);
    }
    bcf_hdr_destroy(self->header);
    bcf_destroy(self->record);
    free(self->calls);
    free(self->genotypes);
    free(self->sets);
    *self = (spoor_vcf_genotypes){0};
}
