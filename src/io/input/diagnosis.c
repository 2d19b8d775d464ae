#include "io/input/diagnosis.h"

#include "base/numeric.h"

enum {
    FEWEST_SITES = 200,
    FEWEST_HAPLOTYPES = 20
};

/* Shares of what a random-mating population of constant size has. A severe bottleneck still
 * leaves more rare variants than this. */
#define FEW_RARE_VARIANTS 0.2
#define FEW_HETEROZYGOTES 0.3

void spoor_diagnosis_add(spoor_diagnosis *diagnosis, const spoor_share *shares, size_t num_panels,
                         spoor_count total)
{
    if (!spoor_segregates(total)) {
        return;
    }
    const uint32_t minor = SPOOR_MIN(total.derived, total.called - total.derived);
    diagnosis->num_sites++;
    diagnosis->called += total.called;
    diagnosis->singletons += minor == 1;
    diagnosis->doubletons += minor == 2;
    for (size_t panel = 0; panel < num_panels; panel++) {
        const uint32_t *with = shares[panel].genotypes.with_dosage;
        const double ancestral = 2.0 * with[0] + with[1];
        const double derived = 2.0 * with[2] + with[1];
        diagnosis->heterozygotes += with[1];
        diagnosis->expected_heterozygotes +=
            ancestral * derived / SPOOR_MAX(ancestral + derived - 1, 1);
    }
}

spoor_input_traits spoor_diagnosis_traits(const spoor_diagnosis *diagnosis)
{
    spoor_input_traits traits = {0};
    if (diagnosis->num_sites < FEWEST_SITES) {
        return traits;
    }
    traits.inbred =
        diagnosis->heterozygotes < FEW_HETEROZYGOTES * diagnosis->expected_heterozygotes;
    /* In inbred lines the rarest allele comes in two copies. */
    const double rarest = diagnosis->singletons + (traits.inbred ? diagnosis->doubletons : 0);
    const uint32_t size = (uint32_t) (diagnosis->called / diagnosis->num_sites) >> traits.inbred;
    traits.lacks_rare_variants =
        size >= FEWEST_HAPLOTYPES &&
        rarest < FEW_RARE_VARIANTS * diagnosis->num_sites / spoor_harmonic(size);
    return traits;
}

void spoor_diagnosis_report(const spoor_diagnosis *diagnosis, const spoor_log *log)
{
    const spoor_input_traits traits = spoor_diagnosis_traits(diagnosis);
    if (traits.inbred) {
        spoor_log_note(log,
                       "heterozygotes are %.0f%% of those expected; for haploids or inbred lines "
                       "written as diploids, give --haploid",
                       100 * diagnosis->heterozygotes / diagnosis->expected_heterozygotes);
    }
    if (traits.lacks_rare_variants) {
        spoor_log_note(log, "rare variants are lacking, as in array or MAF-filtered data: "
                            "diversity, the spectrum and tests on it mislead; haplotype statistics "
                            "and Fst remain valid");
    }
}
