/* Drives the fuzz target without libFuzzer: seeded records of every kind, plausible or nearly so.
 * Given a folder, it leaves there the first inputs that were served, as a start for a search. */
#include "runtime/wire/shape.h"
#include "tests/harness/check.h"
#include "tests/runtime/fuzz/decoder.h"

enum { INPUTS = 100000, SEEDS_PER_KIND = 24 };

static uint64_t below(uint64_t limit)
{
    static uint64_t state;
    return hash_mix(++state) % limit;
}

static uint64_t mostly(uint64_t usual)
{
    static const uint64_t edges[] = {0, 1, 7, DECODER_MEMORY_BYTES, UINT32_MAX, INT64_MAX, ~7ULL};
    return below(16) ? usual : edges[below(COUNT_OF(edges))];
}

static void add_shape(record_t *record, uint64_t *words)
{
    uint64_t block = record->length / 2, step = block + 8 * below(4);
    bool strided = below(2);
    const uint64_t shape[] = {strided ? YD_LAYOUT_STRIDED : YD_LAYOUT_INDEXED,
                              strided ? 1 : 2,
                              block,
                              0,
                              step + block,
                              strided ? 2 : 0,
                              step};

    for (size_t i = 0; i < COUNT_OF(shape); i++)
        words[i] = mostly(shape[i]);
    record->shape = (const char *)words;
    record->shape_bytes = sizeof shape;
}

static size_t make_input(char *input, record_kind_t kind)
{
    uint64_t length = 8 << below(4), flags = below(256), words[SHAPE_MAX_WORDS];
    record_t record = {.header = {kind, (uint8_t)((flags & below(256)) | below(2)),
                                  (uint8_t)(below(2) * below(13)), (uint8_t)below(10),
                                  below(4) ? length : 0},
                       .subject = mostly(below(2) * 8 * below(70) + (below(4) ? 0 : below(3))),
                       .token = mostly(1),
                       .tag = below(3),
                       .extra = mostly(64),
                       .total = mostly(length << !below(4)),
                       .position = mostly(0),
                       .length = mostly(length)};

    add_shape(&record, words);
    size_t bytes = (size_t)(record_write(input + FRAME_HEADER_BYTES, &record) - input);

    for (size_t i = 0; i < record.header.bytes; i++)
        input[bytes++] = (char)below(256);
    if (!below(8))
        input[below(bytes)] = (char)below(256);
    if (!below(16))
        bytes = below(bytes);
    input[bytes] = (char)(record.header.flags & RECORD_OUTSIDE
                              ? record.header.bytes / 8 | below(2) * DECODER_FETCHED
                              : 0);
    return bytes + 1;
}

static void save(const char *folder, size_t number, const char *input, size_t bytes)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/seed-%zu", folder, number);
    FILE *file = fopen(path, "w");

    CHECK(file && fwrite(input, 1, bytes, file) == bytes && fclose(file) == 0);
}

int main(int argc, char **argv)
{
    size_t served[RECORD_KINDS] = {0};

    for (size_t i = 0; i < INPUTS; i++) {
        char input[512] = {0};
        size_t kind = i % RECORD_KINDS, bytes = make_input(input, kind), before = decoder_served;

        LLVMFuzzerTestOneInput((const uint8_t *)input, bytes);
        if (decoder_served > before && served[kind]++ < SEEDS_PER_KIND && argc > 1)
            save(argv[1], i, input, bytes);
    }
    printf("%zu inputs were served, and %zu refused\n", decoder_served, decoder_refused);
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        if (served[kind] < SEEDS_PER_KIND)
            FAIL("only %zu records of kind %zu were served", served[kind], kind);
    CHECK(decoder_refused > INPUTS / 10);
    return EXIT_SUCCESS;
}
