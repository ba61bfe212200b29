/* How a target answers a record. Answers join the batch, which the poll that served them sends. */
#ifndef RUNTIME_ANSWER_H
#define RUNTIME_ANSWER_H

#include "runtime/stream/errand.h"

/* In an error's text, the origin puts the name of `identity` in place of this. */
#define ANSWER_NAME "\x01"

/* Remembers the name of a method or an operation for that. */
void answer_learn_name(uint64_t identity, const char *name);
const char *answer_name(uint64_t identity);
void answer_forget_names(void);

/* Refuses a record with the detail text. Without a token, the origin's next flush gets the error.
 */
COLD void answer_error(peer_t *peer, const record_t *asked, yd_status_t status, uint64_t identity);

static inline void answer_token(peer_t *peer, uint64_t token)
{
    outbox_add(peer, &(record_t){.header.kind = RECORD_ANSWER, .subject = token}, NULL);
}

/* Says that a record has taken effect, if it is the last part and the origin waits. */
static inline void answer_done(peer_t *peer, const record_t *asked)
{
    if (asked->token && record_is_last(asked))
        answer_token(peer, asked->token);
}

/* Where to write the `asked->length` bytes of an answer, which answer_end_data then completes. */
char *answer_begin_data(peer_t *peer, const record_t *asked);
void answer_end_data(peer_t *peer, char *end);

/* An answer of any size. Unless it is to be copied, `data` must last until it has been sent. */
void answer_stream(peer_t *peer, uint64_t token, const void *data, size_t bytes, bool copy);

/* Tells a caller that the reply, of `bytes`, doesn't fit. */
COLD void answer_too_large(peer_t *peer, uint64_t token, size_t bytes);

/* Makes an answer's error the detail text. Gives the size of a reply that was too large, or 0. */
COLD size_t answer_read_error(const record_t *record);

#endif
