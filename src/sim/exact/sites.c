/* From the mutations on clades to the sites of a contig. */
#include "sim/exact/clades.h"
#include "sim/exact/exact.h"

enum {
    HAPLOTYPES_PER_SITE = 4 /* At which the two ways to fill rows cost about the same. */
};

/* The mutations' numbers by position. They lie so evenly that dealing them into as many buckets
 * leaves little for an insertion sort. `starts` has room for one more than their count. */
static void order_mutations(const spoor_store *store, uint64_t *order, uint64_t *starts)
{
    const spoor_clade_mutation *mutations = store->mutations;
    const size_t count = store->num_mutations;
    const double scale = (double) (count - 1) / store->replicate->chromosome.length;
    memset(starts, 0, (count + 1) * sizeof(*starts));
    for (size_t index = 0; index < count; index++) {
        starts[(int64_t) (mutations[index].position * scale) + 1]++;
    }
    for (size_t bucket = 1; bucket < count; bucket++) {
        starts[bucket] += starts[bucket - 1];
    }
    for (size_t index = 0; index < count; index++) {
        order[starts[(int64_t) (mutations[index].position * scale)]++] = index;
    }
    for (size_t next = 1; next < count; next++) {
        const uint64_t index = order[next];
        size_t place = next;
        for (; place > 0 && mutations[order[place - 1]].position > mutations[index].position;
             place--) {
            order[place] = order[place - 1];
        }
        order[place] = index;
    }
}

/* Add the sites, and replace the order by the clade of each. */
static void place_mutations(const spoor_store *store, uint64_t *order)
{
    spoor_replicate *replicate = store->replicate;
    uint32_t first_free = 0;
    for (size_t index = 0; index < store->num_mutations && !replicate->failed; index++) {
        const spoor_clade_mutation *mutation = &store->mutations[order[index]];
        const uint32_t base =
            spoor_replicate_free_base(replicate, (uint32_t) mutation->position, first_free);
        if (base < mutation->limit) {
            order[replicate->contig->num_sites] = mutation->clade;
            spoor_replicate_add_site(replicate, base, mutation->position,
                                     replicate->trees ? store->nodes[mutation->clade] : SPOOR_NONE,
                                     mutation->time);
            first_free = base + 1;
        }
    }
}

static size_t block_width(size_t words)
{
    size_t width = 1;
    while (width < words && width < SPOOR_WIDEST_CLADE_BLOCK) {
        width *= 2;
    }
    return width;
}

static void fill_panel(const spoor_exact *exact, const uint64_t *site_clades,
                       size_t first_haplotype, const spoor_panel *panel, uint64_t *rows)
{
    const spoor_store *store = &exact->store;
    for (size_t word = 0; word < panel->words_per_site; word += SPOOR_WIDEST_CLADE_BLOCK) {
        const size_t width = block_width(panel->words_per_site - word);
        const size_t used = SPOOR_MIN(width, panel->words_per_site - word);
        memset(rows, 0, exact->num_starts * width * sizeof(*rows));
        for (size_t bit = 0; bit < 64 * used && 64 * word + bit < panel->num_haplotypes; bit++) {
            spoor_set_bit(rows + (first_haplotype + 64 * word + bit) * width, bit);
        }
        SPOOR_KERNEL(spoor_unite_clades)
        (store->clades, exact->num_starts, store->num_clades, width, rows);
        for (size_t site = 0; site < exact->replicate->contig->num_sites; site++) {
            uint64_t *out = spoor_derived_row(panel, site) + word;
            for (size_t part = 0; part < used; part++) {
                out[part] = rows[site_clades[site] * width + part];
            }
        }
    }
}

/* The other way round: 64 sites at a time go down from their clades to the haplotypes. */
static void pass_sites_down(const spoor_exact *exact, const uint64_t *site_clades,
                            uint64_t *carried)
{
    const spoor_store *store = &exact->store;
    const spoor_contig *contig = exact->replicate->contig;
    for (size_t first = 0; first < contig->num_sites; first += 64) {
        const size_t count = SPOOR_MIN(64, contig->num_sites - first);
        memset(carried, 0, store->num_clades * sizeof(*carried));
        for (size_t site = 0; site < count; site++) {
            spoor_set_bit(carried + site_clades[first + site], site);
        }
        for (size_t clade = store->num_clades; clade-- > exact->num_starts;) {
            carried[store->clades[clade].parts[0]] |= carried[clade];
            carried[store->clades[clade].parts[1]] |= carried[clade];
        }
        const uint64_t *haplotypes = carried;
        for (const spoor_panel *panel = contig->panels; panel < contig->panels + contig->num_panels;
             panel++) {
            SPOOR_KERNEL(spoor_transpose_bits)
            (haplotypes, panel->num_haplotypes, count, spoor_derived_row(panel, first));
            haplotypes += panel->num_haplotypes;
        }
    }
}

void spoor_exact_add_sites(spoor_exact *exact)
{
    const spoor_store *store = &exact->store;
    spoor_replicate *replicate = exact->replicate;
    const spoor_contig *contig = replicate->contig;
    const bool has_rows = contig->holds & SPOOR_HAPLOTYPES;
    /* Either way passes over all clades: for each word of sites, or each block of haplotypes. */
    const bool goes_down = HAPLOTYPES_PER_SITE * store->num_mutations < exact->num_starts;
    size_t width = has_rows;
    for (size_t index = 0; has_rows && !goes_down && index < contig->num_panels; index++) {
        width = SPOOR_MAX(width, block_width(contig->panels[index].words_per_site));
    }
    if (replicate->failed || store->num_mutations == 0) {
        return;
    }
    if (!SPOOR_RESERVE(exact->scratch, exact->scratch_capacity,
                       store->num_mutations +
                           SPOOR_MAX(store->num_mutations + 1, store->num_clades * width))) {
        replicate->failed = true;
        return;
    }
    order_mutations(store, exact->scratch, exact->scratch + store->num_mutations);
    place_mutations(store, exact->scratch);
    if (has_rows && goes_down) {
        pass_sites_down(exact, exact->scratch, exact->scratch + store->num_mutations);
        return;
    }
    size_t first_haplotype = 0;
    for (size_t index = 0; has_rows && index < contig->num_panels; index++) {
        fill_panel(exact, exact->scratch, first_haplotype, &contig->panels[index],
                   exact->scratch + store->num_mutations);
        first_haplotype += contig->panels[index].num_haplotypes;
    }
}
