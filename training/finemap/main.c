/* Makes the weights of fine-mapping: `make finemap`. Everything is seeded. */
#include <stdio.h>
#include <stdlib.h>

#include "fit.h"
#include "store/output.h"

enum {
    NUM_SWEEPS = 400000,
    CHOICE_EPOCHS = 20,
    STRENGTH_EPOCHS = 80,
};

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: train_finemap WEIGHTS\n", stderr);
        return 2;
    }
    static spoor_finemap_networks networks;
    spoor_error error;
    sweep_example *examples = calloc(NUM_SWEEPS, sizeof(*examples));
    const bool failed =
        (examples == NULL && spoor_no_memory(&error)) || examples_find_scales(&networks, &error) ||
        examples_make(&networks, 0, NUM_SWEEPS, examples, &error) ||
        choice_fit(examples, NUM_SWEEPS, CHOICE_EPOCHS, &networks.choice, &error) ||
        strength_fit(examples, NUM_SWEEPS, STRENGTH_EPOCHS, &networks.strength, &error) ||
        spoor_output_save(arguments[1], &networks, sizeof(networks), &error);
    if (failed) {
        fprintf(stderr, "train_finemap: %s\n", error.message);
    }
    free(examples);
    return failed;
}
