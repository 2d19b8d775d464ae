/* A network in a model file: its layers' kinds by name, their numbers, its heads and weights. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "learn/network/network.h"
#include "learn/network/recurrent.h"

static const spoor_layer_kind *const kinds[] = {
    &spoor_dense_layer,   &spoor_convolution_layer, &spoor_relu_layer,     &spoor_tanh_layer,
    &spoor_dropout_layer, &spoor_lstm_layer,        &spoor_reversal_layer,
};

enum {
    LAYER_FIELDS = 4,
    HEAD_FIELDS = 3,
    MOST_UNITS = 1 << 20
};

void spoor_network_store(const spoor_network *network, const char *prefix, spoor_archive *archive)
{
    spoor_text names = {0};
    double layers[SPOOR_MOST_LAYERS][LAYER_FIELDS];
    double heads[SPOOR_MOST_HEADS][HEAD_FIELDS];
    for (size_t index = 0; index < network->num_layers; index++) {
        const spoor_layer *layer = &network->layers[index];
        const double fields[] = {layer->source, (double) layer->size, (double) layer->width,
                                 layer->rate};
        memcpy(layers[index], fields, sizeof(fields));
        spoor_text_printf(&names, "%s ", layer->kind->name);
    }
    for (size_t index = 0; index < network->num_heads; index++) {
        const spoor_head *head = &network->heads[index];
        const double fields[] = {head->layer, head->loss, head->weight};
        memcpy(heads[index], fields, sizeof(fields));
    }
    spoor_archive_put_number(archive, prefix, "steps", (double) network->input.steps);
    spoor_archive_put_number(archive, prefix, "channels", (double) network->input.channels);
    spoor_archive_put_text(archive, prefix, "kinds", spoor_text_string(&names));
    spoor_archive_put(archive, prefix, "layers", SPOOR_ARCHIVE_REALS, layers,
                      network->num_layers * LAYER_FIELDS);
    spoor_archive_put(archive, prefix, "heads", SPOOR_ARCHIVE_REALS, heads,
                      network->num_heads * HEAD_FIELDS);
    spoor_archive_put(archive, prefix, "weights", SPOOR_ARCHIVE_FLOATS, network->weights,
                      network->num_weights);
    archive->arena.failed |= names.failed;
    spoor_text_free(&names);
}

/* The kind that `names` starts with, which is then passed over; NULL if there is none. */
static const spoor_layer_kind *take_kind(const char **names)
{
    for (size_t index = 0; index < SPOOR_COUNT(kinds); index++) {
        const size_t length = strlen(kinds[index]->name);
        if (strncmp(*names, kinds[index]->name, length) == 0 && (*names)[length] == ' ') {
            *names += length + 1;
            return kinds[index];
        }
    }
    return NULL;
}

static bool within(double value, double low, double high)
{
    return value >= low && value <= high;
}

static bool load_layers(spoor_unpacker *from, const char *prefix, spoor_network *network)
{
    const char *names = spoor_unpack_text(from, prefix, "kinds");
    const size_t count = spoor_unpack_length(from, prefix, "layers") / LAYER_FIELDS;
    const double *fields =
        spoor_unpack(from, prefix, "layers", SPOOR_ARCHIVE_REALS, count * LAYER_FIELDS);
    for (size_t index = 0; fields != NULL && index < count; index++, fields += LAYER_FIELDS) {
        const spoor_layer_kind *kind = take_kind(&names);
        if (kind == NULL || !within(fields[0], -1, SPOOR_MOST_LAYERS) ||
            !within(fields[1], 0, MOST_UNITS) || !within(fields[2], 0, MOST_UNITS)) {
            return false;
        }
        spoor_network_add(network, (int) fields[0],
                          (spoor_layer){kind, (size_t) fields[1], (size_t) fields[2], fields[3]});
    }
    return !network->unsound;
}

static bool load_heads(spoor_unpacker *from, const char *prefix, spoor_network *network)
{
    const size_t count = spoor_unpack_length(from, prefix, "heads") / HEAD_FIELDS;
    const double *fields =
        spoor_unpack(from, prefix, "heads", SPOOR_ARCHIVE_REALS, count * HEAD_FIELDS);
    for (size_t index = 0; fields != NULL && index < count; index++, fields += HEAD_FIELDS) {
        if (index == SPOOR_MOST_HEADS || !within(fields[0], 0, (double) network->num_layers - 1) ||
            !within(fields[1], 0, SPOOR_LOSS_QUANTILES)) {
            return false;
        }
        network->heads[network->num_heads++] =
            (spoor_head){(int) fields[0], (spoor_loss) fields[1], fields[2]};
    }
    return network->num_heads > 0;
}

int spoor_network_load(spoor_unpacker *from, const char *prefix, spoor_network *network_out,
                       spoor_error *error)
{
    *network_out = (spoor_network){{spoor_unpack_count(from, prefix, "steps", MOST_UNITS),
                                    spoor_unpack_count(from, prefix, "channels", MOST_UNITS)}};
    if (!load_layers(from, prefix, network_out) || !load_heads(from, prefix, network_out)) {
        spoor_unpacker_reject(from, prefix, "layers");
    }
    const size_t count = network_out->num_weights;
    const float *weights = spoor_unpack(from, prefix, "weights", SPOOR_ARCHIVE_FLOATS, count);
    const int status = spoor_unpacker_status(from, error);
    if (status != SPOOR_OK) {
        return status;
    }
    if (!SPOOR_RESIZE(network_out->weights, count)) {
        return spoor_no_memory(error);
    }
    memcpy(network_out->weights, weights, count * sizeof(float));
    return spoor_multiply_prepare(error);
}
