#include "ingest/sample.h"

#include <math.h>
#include <stdlib.h>

#include "ingest/groups.h"
#include "ingest/inversions.h"
#include "ingest/kinship.h"

enum {
    /* Fewer give no usual pair to compare a pair with. */
    LEAST_INDIVIDUALS = 4,
    LEAST_SNPS = 256 /* A word for each quarter of the genome. */
};

struct spoor_sample_check {
    uint32_t num_individuals;
    bool changes; /* The contigs do not all have the same number. */
    bool is_shallow;
    spoor_names names;
    spoor_thinned thinned;
    spoor_inversion_candidates candidates;
};

const char *spoor_reason_to_leave_out(const spoor_individual *individual)
{
    static const char *const relations[] = {[SPOOR_UNRELATED] = "outlier",
                                            [SPOOR_SECOND_DEGREE] = "second_degree",
                                            [SPOOR_FIRST_DEGREE] = "first_degree",
                                            [SPOOR_CLONE] = "clone"};
    return individual->relation == SPOOR_UNRELATED && !individual->outlier
               ? NULL
               : relations[individual->relation];
}

spoor_sample_check *spoor_sample_check_create(void)
{
    return calloc(1, sizeof(spoor_sample_check));
}

void spoor_sample_check_free(spoor_sample_check *check)
{
    if (check != NULL) {
        spoor_names_free(&check->names);
        spoor_scratch_free(&check->thinned.scratch);
        spoor_arena_free(&check->thinned.arena);
        spoor_inversion_candidates_free(&check->candidates);
        free(check);
    }
}

int spoor_sample_check_add(spoor_sample_check *check, const spoor_contig *contig, size_t panel,
                           spoor_error *error)
{
    const spoor_panel *own = &contig->panels[panel];
    if (!(contig->holds & SPOOR_HAPLOTYPES) || !spoor_has_individuals(contig->data.kind)) {
        return SPOOR_OK;
    }
    check->changes |= check->num_individuals > 0 && check->num_individuals != own->num_individuals;
    check->num_individuals = own->num_individuals;
    check->is_shallow = contig->data.kind == SPOOR_LIKELIHOODS;
    if (check->changes || own->num_individuals < LEAST_INDIVIDUALS) {
        return SPOOR_OK;
    }
    for (size_t index = check->names.count; index < own->individuals.count; index++) {
        if (spoor_names_add(&check->names, own->individuals.items[index]) < 0) {
            return spoor_no_memory(error);
        }
    }
    const int status = spoor_thinned_add(&check->thinned, contig, own, error);
    return status != SPOOR_OK ? status
                              : spoor_inversions_seek(&check->candidates, contig, own, error);
}

static spoor_individual *new_individuals(spoor_arena *arena, uint32_t count)
{
    spoor_individual *individuals = SPOOR_NEW(arena, spoor_individual, count);
    for (uint32_t index = 0; individuals != NULL && index < count; index++) {
        individuals[index] = (spoor_individual){.relative = index, .inbreeding = NAN};
    }
    return individuals;
}

static int diagnose(const spoor_sample_check *check, const spoor_dosage_matrix *matrix,
                    spoor_arena *scratch, spoor_arena *arena, spoor_sample_diagnosis *diagnosis,
                    spoor_error *error)
{
    spoor_individual *in_panel_order = diagnosis->individuals;
    diagnosis->num_snps = matrix->num_snps;
    diagnosis->individuals = new_individuals(scratch, matrix->num_individuals);
    int status =
        scratch->failed ? spoor_no_memory(error) : spoor_diagnose_kinship(matrix, diagnosis, error);
    if (status == SPOOR_OK) {
        status = spoor_diagnose_groups(matrix, diagnosis, error);
    }
    for (uint32_t index = 0; status == SPOOR_OK && index < matrix->num_individuals; index++) {
        spoor_individual individual = diagnosis->individuals[index];
        individual.relative = matrix->panel_index[individual.relative];
        in_panel_order[matrix->panel_index[index]] = individual;
    }
    diagnosis->individuals = in_panel_order;
    return status != SPOOR_OK ? status
                              : spoor_diagnose_inversions(&check->candidates, &check->thinned,
                                                          matrix, arena, diagnosis, error);
}

int spoor_sample_check_conclude(const spoor_sample_check *check, spoor_arena *arena,
                                spoor_sample_diagnosis *diagnosis_out, spoor_error *error)
{
    const uint32_t size = check->changes ? 0 : check->num_individuals;
    *diagnosis_out = (spoor_sample_diagnosis){.num_individuals = size,
                                              .individuals = new_individuals(arena, size),
                                              .inbreeding = NAN,
                                              .num_groups = 1};
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    spoor_arena scratch = {0};
    spoor_dosage_matrix matrix = {0};
    int status = size < LEAST_INDIVIDUALS ? SPOOR_OK
                                          : spoor_thinned_matrix(&check->thinned, &check->names,
                                                                 &scratch, &matrix, error);
    if (status == SPOOR_OK && matrix.num_snps >= LEAST_SNPS) {
        status = diagnose(check, &matrix, &scratch, arena, diagnosis_out, error);
    }
    spoor_scratch_free(&matrix.scratch);
    spoor_arena_free(&scratch);
    /* Shallow reads hide heterozygotes, and so pass for inbreeding. */
    for (uint32_t index = 0; check->is_shallow && index < size; index++) {
        diagnosis_out->inbreeding = diagnosis_out->individuals[index].inbreeding = NAN;
        diagnosis_out->homozygous = false;
    }
    return status;
}
