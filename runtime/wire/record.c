#include "runtime/wire/record.h"

static const char *read_word(const char *from, uint64_t *word)
{
    memcpy(word, from, sizeof *word);
    return from + sizeof *word;
}

static size_t field_bytes(unsigned flags)
{
    size_t words = !!(flags & RECORD_HAS_TOKEN) + !!(flags & RECORD_HAS_TAG) +
                   !!(flags & RECORD_HAS_EXTRA) + !!(flags & RECORD_HAS_SHAPE) +
                   (flags & RECORD_HAS_PART ? 3U : 0U);

    return RECORD_MIN_BYTES + words * sizeof(uint64_t);
}

static const char *read_fields(record_t *record, const char *from)
{
    unsigned flags = record->header.flags;

    if (flags & RECORD_HAS_TOKEN)
        from = read_word(from, &record->token);
    if (flags & RECORD_HAS_TAG)
        from = read_word(from, &record->tag);
    if (flags & RECORD_HAS_EXTRA)
        from = read_word(from, &record->extra);
    if (flags & RECORD_HAS_PART) {
        from = read_word(from, &record->total);
        from = read_word(from, &record->position);
        from = read_word(from, &record->length);
    }
    if (flags & RECORD_HAS_SHAPE)
        from = read_word(from, &record->shape_bytes);
    return from;
}

size_t record_read(record_t *record, const char *from, size_t room)
{
    const char *at = from + RECORD_MIN_BYTES;

    if (room < RECORD_MIN_BYTES)
        return 0;
    memcpy(&record->header, from, sizeof record->header);
    read_word(from + sizeof record->header, &record->subject);
    record->token = record->tag = record->extra = record->position = record->shape_bytes = 0;
    record->total = record->length = record->header.bytes;

    if (record->header.flags) {
        if (room < field_bytes(record->header.flags))
            return 0;
        at = read_fields(record, at);
        if (record->total > PTRDIFF_MAX || record->position > record->total ||
            record->length > record->total - record->position ||
            record->shape_bytes % sizeof(uint64_t) ||
            record->shape_bytes > room - (size_t)(at - from))
            return 0;
    }
    record->shape = at;
    at += record->shape_bytes;

    bool outside = record->header.flags & RECORD_OUTSIDE;
    size_t size = (size_t)(at - from) + (outside ? 0 : round_up(record->header.bytes, 8));

    record->data = outside ? NULL : at;
    return size <= room && record->header.kind < RECORD_KINDS ? size : 0;
}
