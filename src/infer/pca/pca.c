#include "infer/pca/pca.h"

#include <stdio.h>
#include <string.h>

#include "base/numeric.h"
#include "model/pooled.h"

enum {
    LEAST_INDIVIDUALS = 3
};

static void keep_names(spoor_pca *self, const spoor_contig *contig, uint32_t size)
{
    self->names = SPOOR_NEW(&self->arena, const char *, size);
    self->populations = SPOOR_NEW(&self->arena, const char *, size);
    self->is_used = SPOOR_NEW(&self->arena, bool, size);
    uint32_t next = 0;
    for (size_t index = 0; !self->arena.failed && index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        const char *population =
            panel->name == NULL ? NULL : spoor_arena_copy_text(&self->arena, panel->name);
        for (uint32_t member = 0; member < panel->num_individuals; member++, next++) {
            char number[16];
            snprintf(number, sizeof(number), "%u", next + 1);
            self->names[next] = spoor_arena_copy_text(
                &self->arena,
                member < panel->individuals.count ? panel->individuals.items[member] : number);
            self->populations[next] = population;
        }
    }
}

static int add_pools(spoor_pca *self, const spoor_contig *contig, spoor_error *error)
{
    if (spoor_pool_covariance_add(&self->pools, contig, error)) {
        return error->status;
    }
    if (self->names == NULL) {
        self->names = SPOOR_NEW(&self->arena, const char *, contig->num_panels);
        for (size_t index = 0; !self->arena.failed && index < contig->num_panels; index++) {
            self->names[index] = spoor_arena_copy_text(&self->arena, contig->panels[index].name);
        }
    }
    return self->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int add_contig(spoor_pca *self, spoor_sample_check *check, const spoor_contig *contig,
                      spoor_error *error)
{
    if (contig->data.kind == SPOOR_POOLED_READS) {
        return add_pools(self, contig, error);
    }
    if (!spoor_has_individuals(contig->data.kind)) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "pca needs genotypes, and the input has only allele counts");
    }
    spoor_scratch disk = spoor_scratch_like(&contig->scratch);
    spoor_arena arena = {0};
    spoor_panel all;
    const int status = spoor_pool_panels_in(contig, &disk, &arena, &all, error);
    spoor_contig pooled = *contig;
    pooled.panels = &all;
    pooled.num_panels = 1;
    if (status == SPOOR_OK && self->names == NULL) {
        keep_names(self, contig, all.num_individuals);
        all.individuals = (spoor_names){self->names, all.num_individuals};
    }
    const bool failed = status || (self->arena.failed && spoor_no_memory(error)) ||
                        spoor_dosages_add(&self->dosages, &pooled, &all, error) ||
                        spoor_sample_check_add(check, &pooled, 0, error);
    spoor_scratch_free(&disk);
    spoor_arena_free(&arena);
    return failed ? error->status : SPOOR_OK;
}

static int read_input(spoor_pca *self, const spoor_input_settings *input, const spoor_log *log,
                      spoor_error *error)
{
    spoor_reader *reader = NULL;
    spoor_sample_check *check = spoor_sample_check_create();
    int status =
        check == NULL ? spoor_no_memory(error) : spoor_reader_open(input, log, &reader, error);
    for (bool found = true; status == SPOOR_OK && found;) {
        spoor_contig contig = {0};
        const unsigned holds = SPOOR_HAPLOTYPES | (self->names == NULL ? SPOOR_LABELS : 0);
        status = spoor_reader_next(reader, holds, &contig, &found, error);
        status = status || !found ? status : add_contig(self, check, &contig, error);
        spoor_contig_free(&contig);
    }
    status = status ? status : spoor_log_account(log, reader, error);
    spoor_reader_close(reader);
    status =
        status ? status : spoor_sample_check_conclude(check, &self->arena, &self->diagnosis, error);
    spoor_sample_check_free(check);
    if (status == SPOOR_OK && self->dosages.count + self->pools.num_snps == 0) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "no SNP has half of its calls and a minor frequency of %g; see --min-maf",
                          self->dosages.least_frequency);
    }
    return status || self->pools.num_pools > 0 ? status
                                               : spoor_spool_map(&self->dosages.spool, error);
}

/* An inversion would make a component of its own. */
static void leave_out_inversions(spoor_pca *self)
{
    for (size_t index = 0; index < self->diagnosis.num_inversions; index++) {
        const spoor_inversion *inversion = &self->diagnosis.inversions[index];
        for (size_t at = 0; at < self->dosages.count; at++) {
            spoor_dosage_snp *snp = &self->dosages.snps[at];
            snp->is_fitted &= snp->position < inversion->start || snp->position > inversion->end ||
                              strcmp(snp->contig, inversion->contig) != 0;
        }
    }
}

int spoor_pca_run(const spoor_pca_settings *settings, const spoor_log *log, spoor_pca *pca_out,
                  spoor_error *error)
{
    spoor_pca *self = pca_out;
    *self =
        (spoor_pca){.dosages = {settings->least_frequency}, .pools = {settings->least_frequency}};
    spoor_input_settings input = settings->input;
    input.takes_reads = true;
    if (read_input(self, &input, log, error)) {
        return error->status;
    }
    if (self->pools.num_pools > 0) {
        return settings->prunes
                   ? spoor_fail(error, SPOOR_ERR_UNSUITED,
                                "--prune needs individuals, and the input has pools")
                   : spoor_pool_components_fit(&self->pools, (size_t) settings->num_components,
                                               &self->components, error);
    }
    const uint32_t size = self->dosages.num_individuals;
    uint32_t num_used = 0;
    for (uint32_t index = 0; index < size; index++) {
        self->is_used[index] =
            settings->keeps_relatives ||
            spoor_reason_to_leave_out(&self->diagnosis.individuals[index]) == NULL;
        num_used += self->is_used[index];
    }
    if (num_used < LEAST_INDIVIDUALS) {
        return spoor_fail(error, SPOOR_ERR_DATA, "pca needs three individuals, and there are %u%s",
                          num_used,
                          num_used < size ? " that are unrelated; see --keep-relatives" : "");
    }
    leave_out_inversions(self);
    if ((settings->prunes && spoor_dosages_prune(&self->dosages, error)) ||
        (num_used < size && spoor_dosages_recount(&self->dosages, self->is_used, error))) {
        return error->status;
    }
    const size_t major = settings->has_major_components ? self->diagnosis.num_major_components : 0;
    return spoor_components_fit(&self->dosages, self->is_used,
                                SPOOR_MAX((size_t) settings->num_components, major), &self->arena,
                                &self->components, error);
}

void spoor_pca_free(spoor_pca *pca)
{
    spoor_dosages_free(&pca->dosages);
    spoor_arena_free(&pca->pools.arena);
    spoor_arena_free(&pca->arena);
}
