#include "runtime/notice/quick.h"

#include "runtime/notice/notice.h"
#include "runtime/settings/settings.h"
#include "runtime/stream/inbox.h"
#include "runtime/transport/ring.h"

#include <yonder/inline.h>

/* About a microsecond. */
enum { SPINS = 1500 };

/* What express_notice sends. */
typedef struct {
    uint64_t frame_header;
    record_header_t header;
    uint64_t subject, tag, bytes;
} lone_notice_t;

/* Programs reuse their buffers, so the next notice's data will probably lie where the last one's
 * did. Fetching that while spinning overlaps its cache miss with the notice's. */
static yd_ptr_t latest_place;

static bool await_frame(const ring_end_t *end)
{
    char *likely = NULL;

    yd_inline_reach(latest_place, 1, &likely);
    for (int spins = 0; !ring_has_frame(end); spins++) {
        if (spins == SPINS)
            return false;
        __builtin_prefetch(likely);
    }
    return true;
}

bool quick_take(int source, uint64_t tag, yd_notice_t *out)
{
    const record_header_t wanted = NOTICE_HEADER;
    peer_t *peer = source == YD_ANY_RANK ? NULL : peers.by_rank[source];
    ring_end_t *end = peer && inbox_is_clear(peer) ? ring_from(peer->index) : NULL;
    lone_notice_t seen;

    if (!end || notice_has_takes() || engine_is_busy(SERVICE_OUTBOX) || job.crowded ||
        settings.stats || !await_frame(end))
        return false;
    const ring_slot_t *slot = ring_next_slot(end);

    memcpy(&seen, slot->data, sizeof seen);
    if (slot->bytes != sizeof seen || memcmp(&seen.header, &wanted, sizeof wanted) != 0 ||
        (tag != YD_ANY_TAG && tag != seen.tag))
        return false;
    ring_free_slot(end);
    latest_place.bits = seen.subject;
    if (out)
        *out = (yd_notice_t){source, seen.tag, latest_place, seen.bytes};
    inbox_pass_frame(peer, seen.frame_header, sizeof seen - FRAME_HEADER_BYTES);
    return true;
}
