#include "run/plan.h"

#include "base/numeric.h"
#include "run/formats.h"
#include "run/methods.h"

int spoor_setup_init(spoor_setup *setup, const char *method_name, spoor_error *error)
{
    *setup = (spoor_setup){.method = spoor_method_find(method_name)};
    if (setup->method == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "there is no method '%s'", method_name);
    }
    setup->settings = spoor_arena_alloc(&setup->arena, 1, setup->method->settings_size);
    if (setup->settings == NULL) {
        return spoor_no_memory(error);
    }
    spoor_options_reset(spoor_setup_options(setup));
    return SPOOR_OK;
}

spoor_option_set spoor_setup_options(const spoor_setup *setup)
{
    return (spoor_option_set){setup->method->options, setup->settings};
}

int spoor_setup_check(spoor_setup *setup, size_t num_panels, spoor_error *error)
{
    const spoor_method *method = setup->method;
    setup->needs = method->needs;
    int status = spoor_files_load(spoor_setup_options(setup), error);
    if (status == SPOOR_OK && method->check != NULL) {
        status = method->check(setup->settings, num_panels, &setup->needs, error);
    }
    return status ? status : spoor_setup_check_width(setup, num_panels, error);
}

int spoor_setup_check_width(const spoor_setup *setup, size_t num_panels, spoor_error *error)
{
    if (spoor_setup_width(setup) <= num_panels) {
        return SPOOR_OK;
    }
    return spoor_fail(error, SPOOR_ERR_USAGE,
                      "%s needs %s populations here: give --pops FILE, and choose among them with "
                      "--pop and --vs",
                      setup->method->name, spoor_setup_width(setup) == 2 ? "two" : "three");
}

size_t spoor_setup_width(const spoor_setup *setup)
{
    return setup->needs & SPOOR_NEEDS_THIRD ? 3 : setup->needs & SPOOR_NEEDS_VERSUS ? 2 : 1;
}

int spoor_setup_admit(const spoor_setup *setup, const spoor_study *study, spoor_error *error)
{
    const unsigned on_genotypes =
        SPOOR_NEEDS_HAPLOTYPES | SPOOR_NEEDS_GENOTYPE_COUNTS | SPOOR_NEEDS_PHASE;
    const char *lack = NULL;
    const bool lacks_genotypes = (setup->needs & on_genotypes) &&
                                 !(setup->needs & SPOOR_MAY_LACK_GENOTYPES) &&
                                 !study->has_genotypes;
    if (lacks_genotypes || (spoor_has_reads(study->kind) && !(setup->needs & SPOOR_TAKES_READS))) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "%s needs genotypes, and the input has %s",
                          setup->method->name, spoor_data_kinds[study->kind].holdings);
    }
    if (study->pseudo_haploid && (setup->needs & (SPOOR_NEEDS_HAPLOTYPES | SPOOR_NEEDS_PHASE)) &&
        (setup->needs & (SPOOR_NEEDS_PHASE | SPOOR_MAY_LACK_GENOTYPES)) !=
            SPOOR_MAY_LACK_GENOTYPES) {
        lack = "haplotypes or genotypes, and the input has " SPOOR_PSEUDO_HAPLOID_CALLS;
    } else if ((setup->needs & SPOOR_NEEDS_PHASE) && !study->phased) {
        lack = "phased genotypes, and the input has unphased heterozygotes or blocks of phase";
    } else if ((setup->needs & SPOOR_NEEDS_POLARITY) && !study->polarised) {
        lack = "ancestral alleles, and the input declares none; see --ancestral";
    }
    return lack == NULL
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_UNSUITED, "%s needs %s", setup->method->name, lack);
}

void spoor_setup_free(spoor_setup *setup)
{
    if (setup->settings != NULL) {
        spoor_files_release(spoor_setup_options(setup));
    }
    spoor_arena_free(&setup->arena);
    *setup = (spoor_setup){0};
}

spoor_study spoor_study_of(const spoor_contig *contig, const spoor_sfs *sfs, uint64_t seed)
{
    spoor_study study = {
        .sfs = sfs,
        .num_haplotypes = contig->panels[0].num_haplotypes,
        .num_panels = contig->num_panels,
        .polarised = contig->polarised,
        .phased = true,
        .pseudo_haploid = contig->pseudo_haploid,
        .has_genotypes = contig->data.kind == SPOOR_CALLS,
        .seed = seed,
        .kind = contig->data.kind,
    };
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        study.phased &= contig->panels[panel].phased;
    }
    return study;
}

int spoor_study_add_priors(spoor_study *study, const spoor_contig *contig,
                           spoor_count_priors *priors, spoor_error *error)
{
    for (size_t panel = 0; panel < SPOOR_MIN(contig->num_panels, SPOOR_COUNT(study->priors));
         panel++) {
        spoor_count_prior *prior = NULL;
        if (spoor_count_prior_of(priors, &contig->panels[panel], &prior, error)) {
            return error->status;
        }
        study->priors[panel] = prior;
    }
    return SPOOR_OK;
}

int spoor_plan_prepare(spoor_plan *plan, const spoor_setup *setup, const spoor_study *study,
                       spoor_error *error)
{
    const spoor_method *method = setup->method;
    *plan = (spoor_plan){.setup = setup, .columns = spoor_table_create(method->columns)};
    int status =
        plan->columns == NULL ? spoor_no_memory(error) : spoor_setup_admit(setup, study, error);
    void *state = setup->settings;
    if (status == SPOOR_OK && method->prepare != NULL) {
        status = method->prepare(setup->settings, study, plan->columns, &state, error);
    }
    plan->state = status == SPOOR_OK ? state : NULL;
    return status;
}

spoor_table *spoor_plan_table(const spoor_plan *plan)
{
    spoor_table *table = spoor_table_create(NULL);
    for (size_t column = 0; table != NULL && column < plan->columns->num_columns; column++) {
        if (spoor_table_add_column(table, plan->columns->columns[column]) < 0) {
            spoor_table_free(table);
            return NULL;
        }
    }
    return table;
}

void spoor_plan_free(spoor_plan *plan)
{
    if (plan->state != NULL && plan->setup->method->release != NULL) {
        plan->setup->method->release(plan->state);
    }
    spoor_table_free(plan->columns);
    *plan = (spoor_plan){0};
}
