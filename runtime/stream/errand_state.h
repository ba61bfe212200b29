/* An errand under way, as the files that send it and take its answers see it. */
#ifndef RUNTIME_ERRAND_STATE_H
#define RUNTIME_ERRAND_STATE_H

#include "runtime/apply/apply.h"
#include "runtime/stream/errand.h"

/* A layout that isn't contiguous or that the host can't load, with its own copy of any index
 * arrays. */
typedef struct {
    layout_t layout;
    cursor_t cursor;
    bool on_device;
    size_t arrays[];
} side_t;

typedef struct {
    list_t lane_link; /* in a lane, and afterwards in `streaming` */
    list_t pending_link;
    peer_t *peer;
    uint64_t token, ticket, epoch;
    record_t head;
    size_t total, element, result_bytes;
    ptrdiff_t low, high; /* what it touches, from the subject */
    size_t emitted, received;
    size_t credit; /* its share of peer->awaited */
    unsigned payloads;
    lane_t lane;
    answer_t answer;
    bool flushed, sent, answered, scaled, borrows;
    const char *source;
    char *result;
    size_t *reply_bytes;
    side_t *remote_side, *source_side, *result_side;
    char *copy; /* of the source */
    char scale[ELEMENT_MAX_BYTES];
    yd_status_t status;
    char *error;
    void (*done)(void *owner, yd_status_t status);
    void *owner;
} errand_t;

/* An answer that brings data is charged this much more, for the errand that waits for it. */
enum { ANSWER_OVERHEAD = 256 };

errand_t *errand_find(uint64_t token);
/* Keeps the first error, with the detail text. */
void errand_note_error(errand_t *errand, yd_status_t status);
void errand_finish_if_over(errand_t *errand);

/* Packs the next `bytes` of the source, scaled. */
void errand_pack(errand_t *errand, char *to, size_t bytes);

void lanes_start(void);
void lanes_stop(void);
/* Whether nothing holds back an errand that isn't in a lane yet. */
bool lanes_let_pass(const errand_t *errand);
/* Writes an errand's next part into the stream. */
void lanes_emit(errand_t *errand);
void lanes_enqueue(errand_t *errand);
void lanes_remove(errand_t *errand);

#endif
