#include "runtime/transfer/audit.h"

#include "runtime/stream/flush.h"

#include <stdlib.h>

typedef struct {
    const char *start;
    size_t bytes;
} piece_t;

typedef struct {
    list_t link;
    const char *call;
    int rank;
    uint64_t ticket, hash;
    size_t count;
    piece_t pieces[];
} audit_t;

/* A program that never flushes mustn't run out of memory for being checked. */
enum { MAX_DEFERRED = 1 << 16 };

static list_t deferred = LIST_INIT(deferred);
static size_t deferred_count;

static uint64_t hash_pieces(const audit_t *audit)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < audit->count; i++) {
        const piece_t *piece = &audit->pieces[i];

        for (size_t at = 0; at < piece->bytes; at += sizeof(uint64_t)) {
            uint64_t word = 0;

            memcpy(&word, piece->start + at, min_size(sizeof word, piece->bytes - at));
            hash = hash_mix(hash + word + 1);
        }
    }
    return hash;
}

static yd_status_t verify(void *subject)
{
    audit_t *audit = subject;
    yd_status_t status = YD_OK;

    if (hash_pieces(audit) != audit->hash)
        status = ERROR(YD_ERR_STATE,
                       "the source buffer of %s to rank %d, at %p, changed before the transfer was "
                       "complete. Wait for its request, or flush, before reusing it.",
                       audit->call, audit->rank, (const void *)audit->pieces[0].start);
    free(audit);
    return status;
}

static yd_status_t verify_deferred(int rank, uint64_t ticket)
{
    yd_status_t status = YD_OK;

    LIST_FOR_EACH (link, &deferred) {
        audit_t *audit = CONTAINER_OF(link, audit_t, link);

        if (audit->ticket <= ticket && (rank == YD_ANY_RANK || rank == audit->rank)) {
            list_remove(link);
            deferred_count--;
            if (verify(audit) != YD_OK)
                status = YD_ERR_STATE;
        }
    }
    return status;
}

static audit_t *list_pieces(const transfer_t *transfer)
{
    audit_t *audit = NULL;
    size_t count = 0, room = 0;
    layout_t whole;
    cursor_t cursor;

    layout_contiguous(&whole, transfer->total);
    cursor_init(&cursor, transfer->source_layout ? transfer->source_layout : &whole,
                transfer->source, 0);
    for (size_t left = transfer->total; left; count++) {
        char *start;

        if (count == room) {
            room = 2 * room + 1;
            audit = must_realloc(audit, sizeof *audit + room * sizeof(piece_t));
        }
        audit->pieces[count].bytes = cursor_next(&cursor, left, &start);
        audit->pieces[count].start = start;
        left -= audit->pieces[count].bytes;
        audit->count = count + 1;
    }
    return audit;
}

void audit_source(const transfer_t *transfer, int rank, request_t *request)
{
    /* A result may land on its own source. */
    audit_t *audit = transfer->result || (!request && deferred_count == MAX_DEFERRED)
                         ? NULL
                         : list_pieces(transfer);

    if (!audit)
        return;
    audit->call = transfer->call;
    audit->rank = rank;
    audit->ticket = peers.tickets;
    audit->hash = hash_pieces(audit);
    if (request) {
        request->audit = verify;
        request->audited = audit;
    } else {
        list_append(&deferred, &audit->link);
        deferred_count++;
        flush_audit = verify_deferred;
    }
}

void audit_stop(void)
{
    for (list_t *link; (link = list_pop(&deferred));)
        free(CONTAINER_OF(link, audit_t, link));
}
