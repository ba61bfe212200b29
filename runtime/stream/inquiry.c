#include "runtime/stream/inquiry.h"

#include "runtime/stream/answer.h"
#include "runtime/stream/inbox.h"

#include <stdlib.h>

/* It lasts until the asker and every errand have let go. */
typedef struct {
    size_t users;
    uint64_t answers[];
} inquiry_t;

static uint64_t (*answerers[INQUIRY_TOPICS])(uint64_t subject);

static served_t serve_inquiry(peer_t *peer, const record_t *record)
{
    if (record->header.type >= INQUIRY_TOPICS || !answerers[record->header.type] || !record->token)
        return SERVE_MALFORMED;
    uint64_t answer = answerers[record->header.type](record->subject);

    answer_stream(peer, record->token, &answer, sizeof answer, true);
    return SERVED;
}

void inquiry_set_answerer(inquiry_topic_t topic, uint64_t (*answer)(uint64_t subject))
{
    answerers[topic] = answer;
    inbox_set_handler(RECORD_INQUIRY, (handler_t){.serve = serve_inquiry});
}

static void on_answer(void *owner, yd_status_t status)
{
    inquiry_t *inquiry = owner;

    (void)status;
    if (--inquiry->users == 0)
        free(inquiry);
}

void inquiry_ask(inquiry_topic_t topic, uint64_t subject, const int *ranks, size_t count,
                 uint64_t *answers)
{
    inquiry_t *inquiry = must_alloc(sizeof *inquiry + count * sizeof *answers);
    uint64_t deadline = clock_now() + SECOND / 2;

    inquiry->users = count + 1;
    for (size_t i = 0; i < count; i++) {
        inquiry->answers[i] = INQUIRY_UNANSWERED;
        errand_start(peer_get(ranks[i]),
                     &(order_t){.head = {.header = {.kind = RECORD_INQUIRY, .type = topic},
                                         .subject = subject,
                                         .extra = sizeof *answers},
                                .result = &inquiry->answers[i],
                                .lane = LANE_ANSWERS,
                                .answer = ANSWER_REPLY,
                                .done = on_answer,
                                .owner = inquiry});
    }
    while (inquiry->users > 1 && clock_now() < deadline) {
        if (engine_poll())
            continue;
        engine_unlock();
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
        engine_lock();
    }
    memcpy(answers, inquiry->answers, count * sizeof *answers);
    on_answer(inquiry, YD_OK);
}
