#include "sim/sequence.h"

#include "model/reads/sequencer.h"

static int lay_out_cells(const spoor_contig *real, spoor_contig *contig, spoor_error *error)
{
    spoor_data *data = &contig->data;
    *data = real->data;
    data->num_samples = data->num_haplotypes = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        panel->num_samples = real->panels[index].num_samples;
        panel->pool_size = real->panels[index].pool_size;
        panel->phased = false;
        if (!SPOOR_RESIZE(panel->samples, panel->num_samples) ||
            (data->kind == SPOOR_LIKELIHOODS && spoor_contig_allow_missing(contig, panel, error))) {
            return spoor_no_memory(error);
        }
        for (uint32_t member = 0; member < panel->num_samples; member++) {
            panel->samples[member] = data->num_samples++;
        }
        data->num_haplotypes += panel->num_haplotypes;
    }
    contig->holds |= SPOOR_CELLS_OF_READS;
    return SPOOR_RESIZE(contig->cells, contig->site_capacity * spoor_cells_bytes(data) + 1)
               ? SPOOR_OK
               : spoor_no_memory(error);
}

static void *cells_of(const spoor_contig *contig, const spoor_panel *panel, size_t site)
{
    return (char *) spoor_site_cells(contig, site) +
           panel->samples[0] * spoor_data_kinds[contig->data.kind].cell_bytes;
}

static void call_site(const spoor_contig *contig, const spoor_panel *panel, size_t site)
{
    if (contig->data.kind == SPOOR_LIKELIHOODS) {
        SPOOR_KERNEL(spoor_likeliest_genotypes)
        (cells_of(contig, panel, site), panel->num_samples, spoor_derived_row(panel, site),
         spoor_missing_row(panel, site));
        return;
    }
    const spoor_read_counts *cells = cells_of(contig, panel, site);
    double reads[2] = {0};
    for (size_t pool = 0; pool < panel->num_samples; pool++) {
        reads[0] += cells[pool].of[0];
        reads[1] += cells[pool].of[1];
    }
    panel->counts[site] = spoor_pool_count(reads, panel->pool_size);
}

/* Where other samples had a say in the filter, only its outcome is known. */
static bool is_listed(const spoor_contig *real, const spoor_count_prior *prior, const void *like,
                      const spoor_contig *contig, size_t site, spoor_random *random)
{
    if (prior == NULL || contig->data.num_samples == real->data.num_samples) {
        return spoor_shows_snp(&contig->data, spoor_site_cells(contig, site));
    }
    const float *lost = prior->lost_shares[spoor_depth_class(
        SPOOR_KERNEL(spoor_site_depth)(&real->data, like), prior->sample.usual_depth)];
    return lost == NULL ||
           spoor_random_uniform(random) >= lost[contig->panels->counts[site].derived];
}

int spoor_sequence_like(const spoor_contig *real, const spoor_count_prior *prior,
                        spoor_random *random, spoor_contig *contig, spoor_error *error)
{
    if (lay_out_cells(real, contig, error) != SPOOR_OK) {
        return error->status;
    }
    const spoor_panel *end = contig->panels + contig->num_panels;
    spoor_sequencer sequencer = spoor_sequencer_make(&real->data, random);
    size_t next = spoor_lower_bound(real->position, real->num_sites - 1, contig->start);
    size_t kept = 0;
    for (size_t site = 0; site < contig->num_sites; site++) {
        while (next + 1 < real->num_sites && real->position[next] < contig->position[site]) {
            next++;
        }
        const void *like = spoor_site_cells(real, next);
        for (const spoor_panel *panel = contig->panels; panel < end; panel++) {
            spoor_sequence_site(&sequencer, spoor_counted_of(&real->panels[panel - contig->panels]),
                                like, spoor_derived_row(panel, site), panel->counts[site].derived,
                                random, cells_of(contig, panel, site));
        }
        if (!is_listed(real, prior, like, contig, site, random)) {
            continue;
        }
        for (const spoor_panel *panel = contig->panels; panel < end; panel++) {
            call_site(contig, panel, site);
        }
        if (kept++ != site) {
            spoor_contig_move_site(contig, site, kept - 1);
        }
    }
    contig->num_sites = kept;
    if (contig->data.kind == SPOOR_LIKELIHOODS) {
        spoor_contig_recount(contig);
    } else {
        spoor_contig_drop_haplotypes(contig);
    }
    return SPOOR_OK;
}
