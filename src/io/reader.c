#include "io/reader.h"

#include <stdlib.h>
#include <string.h>

#include <htslib/vcf.h>

#include "base/numeric.h"
#include "io/lines.h"

#define FIELD(name) offsetof(spoor_input_settings, name)
const spoor_option spoor_input_options[] = {
    {"pops", SPOOR_OPTION_LIST, FIELD(pops_paths), "FILE", NULL, "Table of sample and population"},
    {"pop", SPOOR_OPTION_LIST, FIELD(pop), "NAME", NULL, "The focal population"},
    {"vs", SPOOR_OPTION_LIST, FIELD(versus), "NAME", NULL, "The population to contrast it with"},
    {"ancestral", SPOOR_OPTION_TEXT, FIELD(ancestral), "SOURCE", NULL, "aa, ref or none"},
    {"recombination-rate", SPOOR_OPTION_REAL, FIELD(recombination_rate), "RATE", NULL, "Per bp"},
    {0},
};

struct spoor_reader {
    const spoor_input_settings *settings;
    htsFile *file;
    bcf_hdr_t *header;
    bcf1_t *record;
    bool pending;
    spoor_names panels;
    int *panel_of;
    int32_t *calls;
    char *tag;
    int calls_size, tag_size;
    int64_t read, used;
};

int spoor_reader_open(const spoor_input_settings *settings, const spoor_log *log,
                      spoor_reader **reader_out, spoor_error *error)
{
    (void) log;
    spoor_reader *self = *reader_out = calloc(1, sizeof(*self));
    self->settings = settings;
    self->file = hts_open(settings->paths.items[0], "r");
    self->header = self->file ? bcf_hdr_read(self->file) : NULL;
    if (self->header == NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: not a VCF", settings->paths.items[0]);
    }
    self->record = bcf_init();
    self->pending = bcf_read(self->file, self->header, self->record) == 0;
    self->panel_of = calloc(bcf_hdr_nsamples(self->header) + 1, sizeof(int));
    if (settings->pops_paths.count == 0) {
        return SPOOR_OK;
    }
    memset(self->panel_of, -1, bcf_hdr_nsamples(self->header) * sizeof(int));
    for (size_t index = 0; index < settings->pop.count; index++) {
        spoor_names_add(&self->panels, settings->pop.items[index]);
    }
    for (size_t index = 0; index < settings->versus.count; index++) {
        spoor_names_add(&self->panels, settings->versus.items[index]);
    }
    spoor_lines lines;
    spoor_lines_open(&lines, settings->pops_paths.items[0], error);
    while (spoor_lines_next_row(&lines, error)) {
        const int sample = bcf_hdr_id2int(self->header, BCF_DT_SAMPLE, lines.fields[0]);
        if (sample >= 0 && lines.num_fields > 1) {
            self->panel_of[sample] = settings->pop.count > 0
                                         ? spoor_names_find(&self->panels, lines.fields[1])
                                         : spoor_names_add(&self->panels, lines.fields[1]);
        }
    }
    const int status = lines.status;
    spoor_lines_close(&lines);
    return status;
}

size_t spoor_reader_num_panels(const spoor_reader *reader)
{
    return SPOOR_MAX(reader->panels.count, 1);
}

static void add_site(spoor_reader *self, spoor_contig *contig, bool by_tag, spoor_error *error)
{
    bcf1_t *record = self->record;
    const int num_samples = bcf_hdr_nsamples(self->header);
    const size_t site = contig->num_sites;
    self->read++;
    if (record->n_allele != 2 || !bcf_is_snp(record) ||
        (site > 0 && contig->position[site - 1] == record->pos + 1) ||
        bcf_get_genotypes(self->header, record, &self->calls, &self->calls_size) !=
            2 * num_samples) {
        return;
    }
    int ancestral = contig->polarised && !by_tag ? 0 : -1;
    if (by_tag &&
        bcf_get_info_string(self->header, record, "AA", &self->tag, &self->tag_size) > 0) {
        const char base = self->tag[0] & ~32;
        ancestral = base == record->d.allele[0][0] ? 0 : base == record->d.allele[1][0] ? 1 : -1;
    }
    spoor_contig_reserve(contig, site + 1, error);
    size_t derived = 0, called = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        memset(spoor_derived_row(panel, site), 0, panel->words_per_site * 8);
        if (panel->missing != NULL) {
            memset(spoor_missing_row(panel, site), 0, panel->words_per_site * 8);
        }
        for (int from = 0, slot = 0; from < 2 * num_samples; from++) {
            const int32_t call = self->calls[from];
            if (self->panel_of[from / 2] != (int) index) {
                continue;
            }
            if (call < 2) {
                spoor_contig_allow_missing(contig, panel, error);
                spoor_set_bit(spoor_missing_row(panel, site), slot);
            } else if (called++, bcf_gt_allele(call) == (ancestral != 1)) {
                spoor_set_bit(spoor_derived_row(panel, site), slot);
                derived++;
            }
            panel->phased &= !(from % 2 && !(call & 1) && call / 2 != self->calls[from - 1] / 2);
            slot++;
        }
    }
    contig->position[site] = record->pos + 1;
    contig->flags[site] = ancestral >= 0;
    const bool kept = derived > 0 && (ancestral >= 0 || derived < called);
    contig->num_sites += kept;
    self->used += kept;
}

int spoor_reader_next(spoor_reader *reader, unsigned holds, spoor_contig *contig, bool *found_out,
                      spoor_error *error)
{
    if (!(*found_out = reader->pending)) {
        return SPOOR_OK;
    }
    const int id = reader->record->rid;
    const char *ancestral = reader->settings->ancestral;
    const bool by_tag = ancestral ? strcmp(ancestral, "aa") == 0
                                  : bcf_hdr_id2int(reader->header, BCF_DT_ID, "AA") >= 0;
    spoor_contig_init(contig, bcf_hdr_id2name(reader->header, id), (holds & 3) | SPOOR_HAPLOTYPES,
                      error);
    contig->polarised = by_tag || (ancestral && strcmp(ancestral, "ref") == 0);
    const double rate = reader->settings->recombination_rate;
    contig->map.rate = isnan(rate) ? 1e-8 : rate;
    contig->end = reader->header->id[BCF_DT_CTG][id].val->info[0];
    for (size_t index = 0; index < spoor_reader_num_panels(reader); index++) {
        uint32_t size = 0;
        for (int sample = 0; sample < bcf_hdr_nsamples(reader->header); sample++) {
            size += reader->panel_of[sample] == (int) index;
        }
        spoor_contig_add_panel(contig, reader->panels.count ? reader->panels.items[index] : NULL,
                               size, 2, NULL, error);
    }
    while (reader->pending && reader->record->rid == id) {
        add_site(reader, contig, by_tag, error);
        contig->end = SPOOR_MAX(contig->end, reader->record->pos + 1);
        reader->pending = bcf_read(reader->file, reader->header, reader->record) == 0;
    }
    spoor_contig_recount(contig);
    return spoor_contig_finish(contig, error);
}

int spoor_reader_account(const spoor_reader *reader, spoor_table **table_out, spoor_error *error)
{
    *table_out =
        spoor_table_create((spoor_column[]){{"fate", SPOOR_TEXT}, {"records", SPOOR_INTEGER}, {0}});
    spoor_cell *cells = *table_out ? spoor_table_add_rows(*table_out, 3) : NULL;
    if (cells == NULL) {
        return spoor_no_memory(error);
    }
    const spoor_cell rows[] = {{.text = "read"},
                               {.integer = reader->read},
                               {.text = "used"},
                               {.integer = reader->used},
                               {.text = "not a biallelic SNP that varies"},
                               {.integer = reader->read - reader->used}};
    memcpy(cells, rows, sizeof(rows));
    return SPOOR_OK;
}

void spoor_reader_close(spoor_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    if (reader->header != NULL) {
        bcf_hdr_destroy(reader->header);
        bcf_destroy(reader->record);
    }
    if (reader->file != NULL) {
        hts_close(reader->file);
    }
    spoor_names_free(&reader->panels);
    free(reader->panel_of);
    free(reader->calls);
    free(reader->tag);
    free(reader);
}
