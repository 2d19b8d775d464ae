#include "methods/windows/choice.h"

#include <strings.h>

#include "base/spelling.h"
#include "model/diagnosis.h"
#include "model/method.h"

/* A set of statistics has a bit for each. */
#define ONLY(statistic) ((uint64_t) 1 << (statistic))
#define STAT(name) ONLY(SPOOR_STAT_##name)
/* Bar those of introgression, for which the order of the populations has a meaning. */
#define EVERY_STATISTIC (STAT(D) - 1)

static const struct {
    const char *name;
    uint64_t members;
} sets[] = {
    {"default", STAT(PI) | STAT(THETA_W) | STAT(TAJIMA_D) | STAT(FAYWU_H) | STAT(ZENG_H) |
                    STAT(DXY) | STAT(FST_HUDSON)},
    {"all", EVERY_STATISTIC},
};

static void select_statistics(spoor_statistic_choice *chosen, uint64_t members, unsigned supported)
{
    for (spoor_statistic statistic = 0; statistic < SPOOR_NUM_STATISTICS; statistic++) {
        const unsigned family = spoor_statistics[statistic].family;
        if ((members & ~chosen->members & ONLY(statistic)) && (family & supported)) {
            chosen->order[chosen->count++] = statistic;
            chosen->members |= ONLY(statistic);
            chosen->families |= family;
        }
    }
}

static int select_item(spoor_statistic_choice *chosen, const char *item, unsigned supported,
                       spoor_error *error)
{
    const int statistic = spoor_statistic_find(item);
    if (statistic >= 0) {
        chosen->families_named |= spoor_statistics[statistic].family;
        select_statistics(chosen, ONLY(statistic), ~0U);
        return SPOOR_OK;
    }
    spoor_spelling spelling = {item};
    for (size_t set = 0; set < SPOOR_COUNT(sets); set++) {
        if (strcasecmp(item, sets[set].name) == 0) {
            select_statistics(chosen, sets[set].members, supported);
            chosen->families_skipped |= sets[set].members == EVERY_STATISTIC ? ~supported : 0;
            return SPOOR_OK;
        }
        spoor_spelling_consider(&spelling, sets[set].name);
    }
    for (size_t other = 0; other < SPOOR_NUM_STATISTICS; other++) {
        spoor_spelling_consider(&spelling, spoor_statistics[other].name);
    }
    return spelling.nearest != NULL
               ? spoor_fail(error, SPOOR_ERR_USAGE, "--stat: there is no '%s'; did you mean %s?",
                            item, spelling.nearest)
               : spoor_fail(error, SPOOR_ERR_USAGE,
                            "--stat: there is no '%s'; `spoor stats --help` lists them", item);
}

int spoor_statistic_choice_make(const spoor_strings *items, unsigned available,
                                spoor_statistic_choice *chosen, spoor_error *error)
{
    const unsigned supported = spoor_families_within(available);
    *chosen = (spoor_statistic_choice){0};
    select_statistics(chosen, STAT(CALLABLE) | STAT(SEGSITES), supported);
    int status = items->count == 0 ? select_item(chosen, "default", supported, error) : SPOOR_OK;
    for (size_t item = 0; status == SPOOR_OK && item < items->count; item++) {
        status = select_item(chosen, items->items[item], supported, error);
    }
    return status;
}

unsigned spoor_statistic_choice_needs(const spoor_statistic_choice *chosen)
{
    const uint64_t symmetric = STAT(CALLABLE) | STAT(SEGSITES) | STAT(PI_1) | STAT(PI_2) |
                               STAT(DXY) | STAT(DA) | STAT(FST_HUDSON) | STAT(FST_WC);
    return spoor_families_needs(chosen->families) |
           (chosen->members & ~symmetric ? 0 : SPOOR_SYMMETRIC);
}

static const char *first_of_families(const spoor_statistic_choice *chosen, unsigned families)
{
    size_t column = 0;
    while (column + 1 < chosen->count &&
           !(spoor_statistics[chosen->order[column]].family & families)) {
        column++;
    }
    return spoor_statistics[chosen->order[column]].name;
}

int spoor_statistic_choice_admit(const spoor_statistic_choice *chosen, unsigned available,
                                 const spoor_study *study, spoor_table *notes, spoor_error *error)
{
    const unsigned on_phase = SPOOR_FAMILY_HAPLOTYPES | SPOOR_FAMILY_WALL;
    const unsigned lacking = chosen->families_named & ~spoor_families_within(available);
    const unsigned on_genotypes =
        available & SPOOR_NEEDS_HAPLOTYPES
            ? 0
            : ~spoor_families_within(~(SPOOR_NEEDS_HAPLOTYPES | SPOOR_NEEDS_GENOTYPE_COUNTS));
    if (lacking & on_genotypes) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "%s needs genotypes, and the input has %s",
                          first_of_families(chosen, lacking & on_genotypes),
                          spoor_data_kinds[study->kind].holdings);
    }
    if ((lacking & on_phase) && study->pseudo_haploid) {
        return spoor_fail(
            error, SPOOR_ERR_UNSUITED,
            "%s needs phased genotypes, and the input has " SPOOR_PSEUDO_HAPLOID_CALLS,
            first_of_families(chosen, on_phase));
    }
    if (lacking & on_phase) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "%s needs phased genotypes, and the input has unphased heterozygotes or "
                          "blocks of phase; "
                          "g12, g123 and g2_g1 need no phase",
                          first_of_families(chosen, on_phase));
    }
    if (lacking & SPOOR_FAMILY_UNFOLDED) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "%s needs ancestral alleles, and the input declares none; see "
                          "--ancestral",
                          first_of_families(chosen, SPOOR_FAMILY_UNFOLDED));
    }
    if (chosen->families_skipped & on_genotypes) {
        spoor_table_note(notes, "left out the statistics that need genotypes");
    } else if (chosen->families_skipped & on_phase) {
        spoor_table_note(notes, "left out the haplotype statistics, which need phase; g12, g123 "
                                "and g2_g1 stand in for them");
    }
    if (chosen->families_skipped & SPOOR_FAMILY_UNFOLDED) {
        spoor_table_note(notes, "left out the statistics that need --ancestral");
    }
    return SPOOR_OK;
}
