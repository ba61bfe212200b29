#include "runtime/stream/ask.h"

#include "runtime/stream/answer.h"

yd_status_t ask_run(peer_t *peer, ask_t *ask, const char *call)
{
    peer->ask = ask;
    peer->unanswered++;
    outbox_send(peer);
    request_attach(request_begin(&ask->request, NULL, call), &peer_request, peer);
    return request_conclude(&ask->request, NULL);
}

static void finish(peer_t *peer, yd_status_t status)
{
    request_complete(&peer->ask->request, status);
    peer->ask = NULL;
    peer->unanswered--;
}

bool ask_take_answer(peer_t *peer, const record_t *record)
{
    yd_status_t status = record->header.type;
    size_t bytes = record->header.bytes;
    const ask_t *ask = peer->ask;

    if (UNLIKELY(!ask || status > YD_ERR_SYSTEM))
        return peer->dead;
    if (UNLIKELY(status != YD_OK))
        bytes = answer_read_error(record);
    else if (bytes != record->total || (ask->is_reply ? bytes > ask->room : bytes != ask->room))
        return false;
    else
        copy_small(ask->result, record->data, bytes);
    if (ask->reply_bytes)
        *ask->reply_bytes = bytes;
    finish(peer, status);
    return true;
}

void ask_fail(peer_t *peer)
{
    if (!peer->ask)
        return;
    peer_describe_death(peer);
    finish(peer, YD_ERR_PEER);
}
