#include "io/input/matrix.h"

#include "io/input/lanes.h"

size_t SPOOR_DEFINE_KERNEL(spoor_pack_digits)(const char *text, size_t count, uint64_t *bits_out)
{
    for (size_t offset = 0; offset < count; offset += 64) {
        const uint64_t in_use = count - offset < 64 ? spoor_last_word_mask(count) : UINT64_MAX;
        const uint64_t ones = spoor_match_byte(text + offset, '1');
        const uint64_t others = ~(ones | spoor_match_byte(text + offset, '0')) & in_use;
        if (others != 0) {
            return offset + (size_t) __builtin_ctzll(others);
        }
        *bits_out++ = ones & in_use;
    }
    return count;
}
