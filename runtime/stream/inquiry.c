#include "runtime/stream/inquiry.h"

#include "runtime/engine/request.h"
#include "runtime/stream/answer.h"
#include "runtime/stream/inbox.h"

#include <stdlib.h>

/* It lasts until the asker and every errand have let go. */
typedef struct {
    size_t users;
    uint64_t answers[];
} inquiry_t;

static uint64_t (*answerers[INQUIRY_TOPICS])(uint64_t subject);

static struct {
    inquiry_find_fn *find;
    size_t bytes;
} finders[INQUIRY_TOPICS];

static served_t serve_finding(peer_t *peer, const record_t *record)
{
    alignas(max_align_t) char answer[INQUIRY_MAX_BYTES] = {0};
    yd_status_t status = finders[record->header.type].find(record->subject, answer);

    if (status == YD_OK)
        answer_stream(peer, record->token, answer, finders[record->header.type].bytes, true);
    else
        answer_error(peer, &(record_t){.token = record->token}, status, 0);
    return SERVED;
}

static served_t serve_inquiry(peer_t *peer, const record_t *record)
{
    if (record->header.type < INQUIRY_TOPICS && finders[record->header.type].find && record->token)
        return serve_finding(peer, record);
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

void inquiry_set_finder(inquiry_topic_t topic, inquiry_find_fn *find, size_t bytes)
{
    finders[topic].find = find;
    finders[topic].bytes = bytes;
    inbox_set_handler(RECORD_INQUIRY, (handler_t){.serve = serve_inquiry});
}

yd_status_t inquiry_find(const char *call, inquiry_topic_t topic, uint64_t subject, int rank,
                         void *answer)
{
    if (rank == job.rank)
        return finders[topic].find(subject, answer);
    yd_status_t status = wait_check_allowed();

    if (status != YD_OK)
        return status;
    engine_lock();
    request_t local, *request = request_begin(&local, NULL, call);

    request_attach(request, &peer_request, peer_get(rank));
    errand_start(peer_get(rank),
                 &(order_t){.head = {.header = {.kind = RECORD_INQUIRY, .type = topic},
                                     .subject = subject,
                                     .extra = finders[topic].bytes},
                            .result = answer,
                            .lane = LANE_ANSWERS,
                            .answer = ANSWER_REPLY,
                            .done = request_complete,
                            .owner = request});
    status = request_conclude(request, NULL);
    engine_unlock();
    return status;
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
