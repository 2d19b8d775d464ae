#include "run/simulation/true_tracts.h"

#include <inttypes.h>

#include "io/field.h"
#include "io/vcf_write.h"

int spoor_print_true_tracts(const spoor_scenario *scenario, const spoor_migrants *migrants,
                            bool with_header, spoor_text *text, spoor_error *error)
{
    if (with_header) {
        spoor_text_add(text, "chrom\tstart\tend\thaplotype\tsample\tcopy\tsource\tdest\ttime\n");
    }
    const spoor_deme *demes = scenario->demography->demes;
    spoor_contig contig;
    const int status = spoor_scenario_start_contig(scenario, 0, &contig, error);
    spoor_text name = {0};
    for (size_t index = 0; status == SPOOR_OK && index < migrants->count; index++) {
        const spoor_migrant_tract *tract = &migrants->tracts[index];
        const spoor_panel *panel = contig.panels;
        uint32_t haplotype = tract->haplotype;
        for (; haplotype >= panel->num_haplotypes; panel++) {
            haplotype -= panel->num_haplotypes;
        }
        const uint32_t copy = haplotype % scenario->ploidy + 1;
        spoor_text_clear(&name);
        spoor_vcf_print_sample(panel, haplotype / scenario->ploidy, &name);
        const char *sample = spoor_text_string(&name);
        spoor_text_add_field(text, scenario->name);
        spoor_text_printf(text, "\t%" PRId64 "\t%" PRId64 "\t%s", scenario->start + tract->left,
                          scenario->start + tract->right - 1, sample);
        if (scenario->ploidy > 1) {
            spoor_text_printf(text, "_%u", copy);
        }
        spoor_text_printf(text, "\t%s\t%u\t%s\t%s\t%.10g\n", sample, copy,
                          demes[tract->crossing.source].name, demes[tract->crossing.dest].name,
                          tract->crossing.time);
    }
    text->failed |= name.failed;
    spoor_text_free(&name);
    spoor_contig_free(&contig);
    return status;
}
