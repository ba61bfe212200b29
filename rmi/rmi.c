#include "rmi/rmi.h"

#include "rmi/polled.h"
#include "runtime/base/map.h"
#include "runtime/notice/notice.h"
#include "runtime/stream/answer.h"
#include "runtime/stream/inbox.h"

#include <stdlib.h>

/* Arguments that come in parts. Each of a peer's two lanes has at most one such method under way.
 */
typedef struct {
    size_t bytes, received;
    char *args; /* NULL if there was no memory */
} assembly_t;

static map_t assemblies;

static uint64_t lane_of(const peer_t *peer, const record_t *record)
{
    return 2 * (uint64_t)peer->rank + !!(record->header.flags & RECORD_LOOSE);
}

static bool is_whole(const record_t *record) { return record->length == record->total; }

static void free_assembly(void *assembly)
{
    free(((assembly_t *)assembly)->args);
    free(assembly);
}

/* NULL unless the record continues it. */
static assembly_t *find_assembly(const peer_t *peer, const record_t *record)
{
    assembly_t *assembly = map_find(&assemblies, lane_of(peer, record));

    if (!assembly && record->position == 0) {
        assembly = must_alloc(sizeof *assembly);
        *assembly = (assembly_t){record->total, 0, malloc(record->total)};
        map_insert(&assemblies, lane_of(peer, record), assembly);
    }
    return assembly && assembly->bytes == record->total && assembly->received == record->position
               ? assembly
               : NULL;
}

static void *place_part(peer_t *peer, const record_t *record)
{
    const assembly_t *assembly = is_whole(record) || record->header.bytes != record->length
                                     ? NULL
                                     : find_assembly(peer, record);

    return assembly && assembly->args ? assembly->args + record->position : NULL;
}

static yd_status_t check(const method_t *method, const record_t *record, const void *args)
{
    if (UNLIKELY(!method || !method->fn))
        return ERROR(YD_ERR_ARG,
                     "rank %d has no method \"" ANSWER_NAME "\". Register it there, with a "
                     "function, before the first call: a barrier in between makes sure.",
                     job.rank);
    if (UNLIKELY(!args))
        return ERROR(YD_ERR_NOMEM, "rank %d has no memory for %zu bytes of arguments. Send less.",
                     job.rank, (size_t)record->total);
    return record->header.flags & RECORD_HAS_TAG ? notice_check_room(node.index) : YD_OK;
}

ALWAYS_INLINE void run_or_queue(peer_t *peer, const record_t *record, const method_t *method,
                                const void *args)
{
    yd_status_t status = check(method, record, args);
    invocation_t invocation = {.method = method,
                               .source = peer->rank,
                               .is_call = record->header.kind == RECORD_CALL,
                               .notifies = record->header.flags & RECORD_HAS_TAG,
                               .holds_reply = record->header.flags & RECORD_REPLY_LAST,
                               .token = record->token,
                               .tag = record->tag,
                               .room = record->extra,
                               .bytes = record->total};

    if (status == YD_OK && method->polled) {
        invocation.token = invocation.is_call ? record->token : 0;
        status = polled_add(&invocation, args);
        if (status == YD_OK && !invocation.is_call)
            answer_done(peer, record);
    } else if (status == YD_OK) {
        invoke(&invocation, args);
    }
    if (UNLIKELY(status != YD_OK))
        answer_error(peer, record, status, record->subject);
}

__attribute__((noinline)) static served_t serve_part(peer_t *peer, const record_t *record,
                                                     const method_t *method)
{
    assembly_t *assembly = find_assembly(peer, record);

    if (!assembly)
        return SERVE_MALFORMED;
    if (assembly->args && record->data != assembly->args + record->position)
        memcpy(assembly->args + record->position, record->data, record->length);
    assembly->received += record->length;
    if (record_is_last(record)) {
        map_remove(&assemblies, lane_of(peer, record));
        run_or_queue(peer, record, method, assembly->args);
        free_assembly(assembly);
    }
    return SERVED;
}

static served_t serve_method(peer_t *peer, const record_t *record)
{
    const method_t *method = registry_find(record->subject);

    if (record->header.bytes != record->length)
        return SERVE_MALFORMED;
    if (method && !method->polled && (!inbox_may_unlock(peer) || peers.method_running) &&
        record_is_last(record))
        return SERVE_LATER;
    if (UNLIKELY(!is_whole(record)))
        return serve_part(peer, record, method);
    run_or_queue(peer, record, method, record->data);
    return SERVED;
}

void rmi_start(void)
{
    engine_lock();
    inbox_set_handler(RECORD_SEND, (handler_t){serve_method, place_part});
    inbox_set_handler(RECORD_CALL, (handler_t){serve_method, place_part});
    polled_start();
    engine_unlock();
}

void rmi_stop(void)
{
    map_clear(&assemblies, free_assembly);
    polled_stop();
    invoke_stop();
    registry_stop();
}
