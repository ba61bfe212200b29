/* Answers, as the target writes them and as the origin takes them. */
#include "runtime/stream/answer.h"

#include "runtime/base/map.h"
#include "runtime/device/copy.h"
#include "runtime/stream/errand_state.h"

#include <stdlib.h>

/* An error's `op` says what `extra` holds. */
enum { EXTRA_IDENTITY, EXTRA_REPLY_BYTES };

static map_t names;

void answer_learn_name(uint64_t identity, const char *name)
{
    if (!map_find(&names, identity))
        map_insert(&names, identity, must_strdup(name));
}

const char *answer_name(uint64_t identity)
{
    const char *name = map_find(&names, identity);
    return name ? name : "?";
}

void answer_forget_names(void) { map_clear(&names, free); }

static record_t mirror(const record_t *asked)
{
    return (record_t){.header = {.kind = RECORD_ANSWER, .flags = RECORD_HAS_PART},
                      .subject = asked->token,
                      .total = asked->total,
                      .position = asked->position,
                      .length = asked->length};
}

static void add_error(peer_t *peer, record_t *answer, yd_status_t status, uint64_t extra)
{
    answer->header.flags |= RECORD_HAS_EXTRA;
    answer->header.type = (uint8_t)status;
    answer->header.bytes = (uint32_t)strlen(error_detail());
    answer->extra = extra;
    outbox_add(peer, answer, error_detail());
}

void answer_error(peer_t *peer, const record_t *asked, yd_status_t status, uint64_t identity)
{
    record_t answer = mirror(asked);

    add_error(peer, &answer, status, identity);
}

void answer_too_large(peer_t *peer, uint64_t token, size_t bytes)
{
    record_t answer = {.header = {.kind = RECORD_ANSWER, .op = EXTRA_REPLY_BYTES},
                       .subject = token};

    error_describe(
        "rank %d's reply has %zu bytes, more than the room for it. Pass a larger buffer.", job.rank,
        bytes);
    add_error(peer, &answer, YD_ERR_BOUNDS, bytes);
}

char *answer_begin_data(peer_t *peer, const record_t *asked)
{
    record_t answer = mirror(asked);

    answer.header.bytes = (uint32_t)asked->length;
    if (asked->length == asked->total)
        answer.header.flags = 0;
    return record_write(outbox_reserve(peer, RECORD_MAX_FIELD_BYTES + asked->length), &answer);
}

void answer_end_data(peer_t *peer, char *end)
{
    outbox_commit(peer, end);
    peer->open->urgent = true;
    outbox_send_if_full(peer);
}

/* A copy that can't be made must not leave the origin waiting. */
static void on_streamed(void *owner, yd_status_t status) { *(yd_status_t *)owner = status; }

void answer_stream(peer_t *peer, uint64_t token, const void *data, size_t bytes, bool copy)
{
    yd_status_t status = YD_OK;

    /* With a copy, the outcome is known before errand_start returns. */
    errand_start(peer, &(order_t){.head = {.header.kind = RECORD_ANSWER, .subject = token},
                                  .total = bytes,
                                  .source = data,
                                  .lane = LANE_ANSWERS,
                                  .copy_source = copy,
                                  .done = copy && bytes ? on_streamed : NULL,
                                  .owner = &status});
    if (status == YD_ERR_NOMEM)
        answer_error(peer, &(record_t){.token = token}, status, 0);
}

size_t answer_read_error(const record_t *record)
{
    int length = (int)min_size(record->header.bytes, ERROR_TEXT_BYTES);
    const char *mark = memchr(record->data, ANSWER_NAME[0], (size_t)length);
    int before = mark ? (int)(mark - record->data) : length;

    error_describe("%.*s%s%.*s", before, record->data, mark ? answer_name(record->extra) : "",
                   mark ? length - before - 1 : 0, mark ? mark + 1 : "");
    return record->header.op == EXTRA_REPLY_BYTES ? record->extra : 0;
}

/* The errand that a record answers with data that fits. */
static errand_t *find_taker(const peer_t *peer, const record_t *record)
{
    errand_t *errand = errand_find(record->subject);

    if (!errand || errand->peer != peer || errand->answered)
        return NULL;
    if (record->header.type != YD_OK)
        return errand;
    if (errand->answer == ANSWER_STATUS)
        return record->total ? NULL : errand;
    bool fits = errand->answer == ANSWER_DATA ? record->total == errand->result_bytes
                                              : record->total <= errand->head.extra;

    return fits && record->position == errand->received && record->header.bytes == record->length
               ? errand
               : NULL;
}

void *errand_place_answer(peer_t *peer, const record_t *record)
{
    errand_t *errand = find_taker(peer, record);

    if (!errand || record->header.type != YD_OK || errand->result_side || !errand->result)
        return NULL;
    return errand->result + record->position;
}

static void take_data(errand_t *errand, const record_t *record)
{
    if (errand->reply_bytes)
        *errand->reply_bytes = record->total;
    if (!record->length || errand->status != YD_OK)
        return;
    if (!errand->result_side) {
        if (record->data != errand->result + record->position)
            memcpy(errand->result + record->position, record->data, record->length);
    } else if (LIKELY(!errand->result_side->on_device)) {
        cursor_unpack(&errand->result_side->cursor, record->data, record->length);
    } else if (device_unpack(&errand->result_side->cursor, record->data, record->length) != YD_OK) {
        errand_note_error(errand, YD_ERR_SYSTEM);
    }
}

bool errand_take_answer(peer_t *peer, const record_t *record)
{
    yd_status_t status = record->header.type;
    errand_t *errand = find_taker(peer, record);

    if (status > YD_ERR_SYSTEM)
        return false;
    size_t reply_bytes = UNLIKELY(status != YD_OK) ? answer_read_error(record) : 0;

    if (UNLIKELY(!errand)) {
        if (status != YD_OK && !record->subject)
            peer_defer_error(peer, status);
        return peer->dead || (status != YD_OK && !record->subject);
    }
    if (LIKELY(status == YD_OK)) {
        take_data(errand, record);
    } else {
        errand_note_error(errand, status);
        if (errand->reply_bytes)
            *errand->reply_bytes = reply_bytes;
    }
    /* A streamed get keeps its share to the end, which bounds how many there are. */
    if (errand->head.header.kind != RECORD_GET_STREAM) {
        size_t repaid = min_size(errand->credit, record->length + ANSWER_OVERHEAD);

        errand->credit -= repaid;
        peer->awaited -= repaid;
    }
    errand->received += record->length;
    errand->answered = record_is_last(record);
    errand_finish_if_over(errand);
    return true;
}
