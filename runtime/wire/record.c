#include "runtime/wire/record.h"

const char *record_read_rest(record_t *record, const char *at, const char *end)
{
    bool has_part = record->header.flags & RECORD_HAS_PART;
    bool has_shape = record->header.flags & RECORD_HAS_SHAPE;

    if (end - at < 8 * (3 * has_part + has_shape))
        return NULL;
    if (has_part) {
        at = record_read_word(at, &record->total);
        at = record_read_word(at, &record->position);
        at = record_read_word(at, &record->length);
    }
    if (has_shape)
        at = record_read_word(at, &record->shape_bytes);
    if (record->total > PTRDIFF_MAX || record->position > record->total ||
        record->length > record->total - record->position ||
        record->shape_bytes % sizeof(uint64_t) || record->shape_bytes > (size_t)(end - at))
        return NULL;
    record->shape = at;
    return at + record->shape_bytes;
}
