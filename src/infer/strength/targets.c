#include "infer/strength/targets.h"

#include <stdlib.h>
#include <string.h>

#include "arg/nearby.h"
#include "base/numeric.h"
#include "ingest/reader.h"

/* With fewer, the carriers' tree has no shape. */
enum {
    LEAST_CARRIERS = 3
};

#define FIELD(name) offsetof(spoor_target_settings, name)

const spoor_option spoor_target_options[] = {
    {"site", SPOOR_OPTION_LIST, FIELD(sites), "POS", NULL,
     "SNPs, each as POS, CHROM:POS or its ID (default: every common SNP)",
     .grouping = SPOOR_GROUPS_ANYWHERE},
    {"at", SPOOR_OPTION_FILE, FIELD(at), "FILE", NULL, "Or a list of them, as rows of CHROM POS",
     .format = "positions"},
    {"min-frequency", SPOOR_OPTION_REAL, FIELD(min_frequency), "F", "0.05",
     "A derived allele that is rarer in the sample, or has under 3 copies, is too rare", .low = 0,
     .high = 1},
    {"region-only", SPOOR_OPTION_FLAG, FIELD(region_only),
     .help = "Read nothing outside --region, so that trees and sizes come from it alone"},
    {0},
};

const char *spoor_site_obstacle(const spoor_contig *contig, size_t site, double min_frequency)
{
    const spoor_count count = contig->panels[0].counts[site];
    const bool polarised = contig->flags[site] & SPOOR_SITE_POLARISED;
    return count.derived == 0              ? SPOOR_STATUS_ABSENT
           : count.derived == count.called ? SPOOR_STATUS_FIXED
           : !polarised                    ? "unpolarised"
           : count.derived < LEAST_CARRIERS || count.derived < min_frequency * count.called
               ? "too_rare"
               : NULL;
}

int spoor_population_reader_open(spoor_population_reader *self, const spoor_input_settings *input,
                                 bool region_only, const spoor_log *log, spoor_error *error)
{
    *self = (spoor_population_reader){.log = log};
    if (input->paths.count == 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "no input was given");
    }
    if (spoor_reader_open(input, log, &self->reader, error)) {
        return error->status;
    }
    if (spoor_reader_num_panels(self->reader) > 1) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "choose one population, with --pop");
    }
    return input->regions.count > 0 && !region_only ? spoor_reader_widen(self->reader, false, error)
                                                    : SPOOR_OK;
}

bool spoor_population_reader_next(spoor_population_reader *self, int *status, spoor_error *error)
{
    bool found = false;
    spoor_contig_free(&self->contig);
    *status = *status ? *status
                      : spoor_reader_next(self->reader, SPOOR_HAPLOTYPES | SPOOR_LABELS,
                                          &self->contig, &found, error);
    self->num_contigs += found;
    return *status == SPOOR_OK && found;
}

static int phase_contig(void *context, spoor_error *error)
{
    spoor_population_reader *self = context;
    return spoor_contig_phase(&self->contig, self->log, &self->phased, error);
}

static void carry_phase(void *context, spoor_parcel *parcel)
{
    spoor_population_reader *self = context;
    spoor_panel *panel = self->contig.panels;
    spoor_parcel_carry(parcel, panel->derived,
                       self->contig.num_sites * panel->words_per_site * sizeof(uint64_t));
    spoor_parcel_carry(parcel, &self->phased, sizeof(self->phased));
    panel->phased = panel->phase_is_inferred = true;
}

int spoor_population_reader_phase(spoor_population_reader *self, const spoor_steps *steps,
                                  spoor_error *error)
{
    return spoor_contig_needs_phase(&self->contig)
               ? spoor_step_share(steps, "phase", self->num_contigs, phase_contig, carry_phase,
                                  self, error)
               : SPOOR_OK;
}

int spoor_population_reader_close(spoor_population_reader *self, int status, spoor_error *error)
{
    status = status ? status : spoor_log_account(self->log, self->reader, error);
    if (status == SPOOR_OK) {
        spoor_phase_account_tell(&self->phased, self->log);
    }
    spoor_contig_free(&self->contig);
    spoor_reader_close(self->reader);
    return status;
}

int spoor_targets_open(spoor_targets *self, const spoor_input_settings *input, const spoor_log *log,
                       spoor_error *error)
{
    const spoor_target_settings *settings = self->settings;
    const bool listed = spoor_named_snps_list(&self->named, settings->sites, settings->at.content);
    self->input = *input;
    self->input.keep_monomorphic = self->named.count > 0;
    return !listed ? spoor_no_memory(error)
                   : spoor_population_reader_open(&self->reader, &self->input,
                                                  settings->region_only, log, error);
}

bool spoor_target_add_rows(spoor_table *table, spoor_target_cells cells, size_t count,
                           const char *status)
{
    const char *chrom = cells.chrom == NULL ? NULL : spoor_table_intern(table, cells.chrom);
    const bool named = cells.id != NULL && strcmp(cells.id, ".") != 0;
    const char *id = named ? spoor_table_intern(table, cells.id) : NULL;
    const int status_column = spoor_table_find(table, "status");
    for (size_t copy = 0; copy < count; copy++) {
        spoor_cell *row = spoor_table_add_rows(table, 1);
        if (row == NULL || (cells.chrom != NULL && chrom == NULL) || (named && id == NULL)) {
            return false;
        }
        memcpy(row, &(spoor_target_cells){chrom, cells.pos, id, cells.freq}, sizeof(cells));
        row[status_column].text = status;
    }
    return true;
}

/* False if memory ran out. */
static bool choose_sites(spoor_targets *self)
{
    const spoor_contig *contig = self->contig = &self->reader.contig;
    self->only_contig =
        self->reader.num_contigs == 1 ? spoor_arena_copy_text(&self->arena, contig->name) : NULL;
    self->polarised |= contig->polarised;
    self->has_trees |= contig->trees != NULL;
    spoor_arena_free(&self->of_contig);
    bool *chosen = SPOOR_NEW(&self->of_contig, bool, contig->num_sites);
    self->sites = SPOOR_NEW(&self->of_contig, size_t, contig->num_sites);
    self->rows = SPOOR_NEW(&self->of_contig, size_t, contig->num_sites);
    bool sound =
        !self->of_contig.failed && spoor_named_snps_mark(&self->named, contig, NULL, chosen);
    for (size_t site = 0; sound && site < contig->num_sites; site++) {
        const char *obstacle = spoor_site_obstacle(contig, site, self->settings->min_frequency);
        if (self->named.count > 0 ? !chosen[site]
                                  : obstacle != NULL || !spoor_site_is_in_focus(contig, site)) {
            continue;
        }
        const spoor_count count = contig->panels[0].counts[site];
        const bool known = contig->flags[site] & SPOOR_SITE_POLARISED;
        if (self->takes_fixed && known && count.derived == count.called &&
            count.derived >= LEAST_CARRIERS) {
            obstacle = NULL;
        }
        self->sites[self->count] = site;
        self->rows[self->count] = self->table->num_rows;
        self->count += obstacle == NULL;
        sound = spoor_target_add_rows(
            self->table,
            (spoor_target_cells){contig->name, contig->position[site], spoor_site_id(contig, site),
                                 known ? (double) count.derived / count.called : NAN},
            self->rows_each, obstacle == NULL ? SPOOR_STATUS_OK : obstacle);
    }
    return sound;
}

bool spoor_targets_next(spoor_targets *self, int *status, spoor_error *error)
{
    self->count = 0;
    while (self->count == 0 && spoor_population_reader_next(&self->reader, status, error)) {
        *status = choose_sites(self) ? SPOOR_OK : spoor_no_memory(error);
    }
    if (*status == SPOOR_OK && self->count > 0) {
        *status = spoor_population_reader_phase(&self->reader, self->steps, error);
    }
    return *status == SPOOR_OK && self->count > 0;
}

int spoor_targets_close(spoor_targets *self, int status, spoor_error *error)
{
    status = spoor_population_reader_close(&self->reader, status, error);
    for (size_t index = 0; status == SPOOR_OK && index < self->named.count; index++) {
        const spoor_named_snp *wanted = &self->named.items[index];
        const spoor_target_cells cells = {wanted->chrom != NULL ? wanted->chrom : self->only_contig,
                                          wanted->position, wanted->id, NAN};
        const bool found = spoor_named_snp_was_found(&self->named, wanted);
        if (!found && wanted->id != NULL && self->has_trees) {
            status = spoor_fail(error, SPOOR_ERR_USAGE,
                                "the SNPs of a .trees file have no IDs; give the position of %s",
                                wanted->id);
        } else if (!found && !spoor_target_add_rows(self->table, cells, self->rows_each,
                                                    SPOOR_STATUS_ABSENT)) {
            status = spoor_no_memory(error);
        }
    }
    if (status == SPOOR_OK && self->reader.num_contigs > 0 && !self->polarised) {
        spoor_table_note(self->table, "the input names no ancestral alleles; see --ancestral");
    }
    spoor_named_snps_free(&self->named);
    spoor_arena_free(&self->of_contig);
    spoor_arena_free(&self->arena);
    return status;
}
