#include "report/figures/terms.h"

#include <string.h>

typedef struct {
    const char *name, *meaning, *label;
} term;

static const term columns[] = {
    {"score_sweep", "Evidence that a favoured allele has fixed here, or nearly."},
    {"score_partial_sweep",
     "Evidence that a favoured allele is still rising, or rose on several haplotypes."},
    {"score_balancing", "Evidence that two alleles have been kept here for a very long time."},
    {"score_differentiation", "Evidence that populations differ here by more than drift explains.",
     "Differentiation score"},
    {"frequency_difference", "The difference in allele frequency at the SNP that differs most.",
     "Frequency difference"},
    {"pi", "Differences between two haplotypes. Sweeps lower it, and balancing raises it."},
    {"tajima_d", "Low with an excess of rare variants, as after a sweep; high with common ones."},
    {"zeng_h", "Fay and Wu's H, normalised. Low where derived alleles have hitchhiked."},
    {"h12", "Homozygosity with the two commonest haplotypes as one. High in hard and soft sweeps."},
    {"g12", "H12 for unphased genotypes. High in hard and soft sweeps."},
    {"clr", "Composite likelihood ratio of a sweep against the genome's frequency spectrum."},
    {"omega", "High with strong LD on each side and little across, as after a completed sweep."},
    {"mu", "Joins three marks of a sweep: sparse SNPs, a skewed spectrum and a break in LD."},
    {"b0maf", "Likelihood ratio for a cluster of SNPs near one frequency, as under balancing."},
    {"ihs_z", "Mean size of standardised iHS. High where one allele's haplotypes are the longer."},
    {"nsl_z", "Mean size of standardised nSL: as iHS, with length counted in SNPs."},
    {"ihh12_z", "Standardised length of the two commonest haplotypes. High in recent sweeps.",
     "iHH12 (z)"},
    {"sds_z", "Mean size of standardised SDS. High where an allele's frequency changed lately."},
    {"hka", "Polymorphism against divergence. Sweeps lower it, and balancing raises it."},
    {"fst_hudson", "Hudson's Fst: the share of variation that lies between the populations."},
    {"pbs", "The first population's own branch of differentiation from two others."},
    {"xpehh_z",
     "Standardised XP-EHH. In “A vs B” it is positive where A's haplotypes are the longer, and "
     "negative where B's are.",
     "XP-EHH (z)"},
    {"xpnsl_z", "Standardised XP-nSL: as XP-EHH, with length counted in SNPs.", "XP-nSL (z)"},
    {"p_sweep", "The classifier's probability of a sweep."},
    {"log10_p", "log10 p that an allele's lineages spread as fast as they did by chance."},
    {"tip_sds_z", "Standardised ln of non-carriers' mean tip length over carriers'."},
    {"rth", "The time for half the sample to coalesce, over that for all. Low in partial sweeps."},
    {"half_tmrca", "The time for half the sample to coalesce. Low in sweeps."},
    {"tmrca", "The time to the sample's common ancestor. High under balancing."},
    {"cross_fst", "Fst from times of coalescence within and between the populations."},
    {"records", "The input's records in a window. A dip may explain a peak without selection."},
    {"depth", "Mean depth of reads. A rise suggests a collapsed repeat, and a dip poor mapping."},
    {"callable", "The bases of a window that could be called."},
    {0},
};

static const term flags[] = {
    {"sparse", "Far fewer records than usual, which may be poor calling and not lost diversity."},
    {"filtered", "Over twice the usual share of records failed a filter."},
    {"missing", "Over twice the usual share of calls are missing."},
    {"heterozygosity", "Many SNPs have too many heterozygotes, as in a collapsed duplication."},
    {"depth", "Depth of reads is unusual, as in a repeat or a deletion."},
    {"low_recombination", "Under a fifth of the mean rate, so haplotypes are long by nature."},
    {"sex_linked", "On a sex chromosome or an organelle, whose history differs from the null's."},
    {"inversion", "In a likely inversion, which the null lacks; so there is no p-value."},
    {"single_snp", "No SNP nearby differs much: an old allele, or a fault in one SNP's calls."},
    {0},
};

static const term *find(const term *terms, const char *name)
{
    while (terms->name != NULL && (name == NULL || strcmp(terms->name, name) != 0)) {
        terms++;
    }
    return terms;
}

const char *spoor_column_meaning(const char *column)
{
    return find(columns, column)->meaning;
}

const char *spoor_column_label(const char *column, const char *label)
{
    const char *clearer = find(columns, column)->label;
    return clearer != NULL ? clearer : label;
}

const char *spoor_flag_meaning(const char *flag)
{
    return find(flags, flag)->meaning;
}
