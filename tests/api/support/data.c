#include "tests/api/support/support.h"

#define ODD_CONSTANT UINT64_C(0x9e3779b97f4a7c15)

uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += ODD_CONSTANT;

    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

size_t random_below(uint64_t *state, size_t limit) { return (size_t)(random_next(state) % limit); }

void pattern_fill(void *data, size_t bytes, uint64_t seed)
{
    uint64_t word = random_next(&seed);
    char *at = data;

    for (; bytes >= sizeof word; bytes -= sizeof word, at += sizeof word, word += ODD_CONSTANT)
        memcpy(at, &word, sizeof word);
    memcpy(at, &word, bytes);
}

bool pattern_holds(const void *data, size_t bytes, uint64_t seed)
{
    uint64_t word = random_next(&seed);
    const char *at = data;

    for (; bytes >= sizeof word; bytes -= sizeof word, at += sizeof word, word += ODD_CONSTANT)
        if (memcmp(at, &word, sizeof word) != 0)
            return false;
    return memcmp(at, &word, bytes) == 0;
}

bool all_bytes_are(const void *data, size_t bytes, int value)
{
    const unsigned char *at = data;

    return bytes == 0 || (at[0] == value && memcmp(at, at + 1, bytes - 1) == 0);
}
