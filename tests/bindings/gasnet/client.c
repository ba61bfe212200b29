#include "tests/bindings/gasnet/client.h"

gex_Client_t client;
gex_EP_t endpoint;
gex_TM_t world;
gex_Rank_t me, ranks, next, previous;
char *mine, *theirs;
const char *variant;

void init(gex_Flags_t flags)
{
    CHECK_OK(gex_Client_Init(&client, &endpoint, &world, "TEST", NULL, NULL, flags));
    me = gex_TM_QueryRank(world);
    ranks = gex_TM_QuerySize(world);
    next = (me + 1) % ranks;
    previous = (me + ranks - 1) % ranks;
}

void join(gex_AM_Entry_t *handlers, size_t count)
{
    gex_Segment_t segment;

    init(0);
    CHECK_OK(gex_Segment_Attach(&segment, world, SEGMENT_BYTES));
    CHECK_OK(gex_EP_RegisterHandlers(endpoint, handlers, count));
    mine = gex_Segment_QueryAddr(segment);
    theirs = segment_of(next);
    memset(mine, 0, SEGMENT_BYTES);
    barrier();
}

void barrier(void) { gex_Event_Wait(gex_Coll_BarrierNB(world, 0)); }
bool is_variant(const char *name) { return strcmp(variant, name) == 0; }

char *segment_of(gex_Rank_t rank)
{
    void *address;

    gex_Event_Wait(gex_EP_QueryBoundSegmentNB(world, rank, &address, NULL, NULL, 0));
    return address;
}

__attribute__((no_sanitize("thread"))) uint32_t peek(const void *word)
{
    return *(const volatile uint32_t *)word;
}

static char byte_at(size_t i, unsigned seed) { return (char)(i + i / 251 + seed * 37 + 1); }

void fill(void *data, size_t bytes, unsigned seed)
{
    for (size_t i = 0; i < bytes; i++)
        ((char *)data)[i] = byte_at(i, seed);
}

bool is_filled(const void *data, size_t bytes, unsigned seed)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const char *)data)[i] != byte_at(i, seed))
            return false;
    return true;
}

size_t draw(size_t limit)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 33) % limit;
}

#define PART_ROW(name) {#name, test_##name},

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {PARTS(PART_ROW)};

    variant = argc > 2 ? argv[2] : "";
    for (size_t i = 0; argc > 1 && i < LENGTH(parts); i++) {
        if (strcmp(argv[1], parts[i].name) == 0) {
            parts[i].run();
            if (world)
                barrier();
            gasnet_exit(0);
        }
    }
    FAIL("usage: %s PART [VARIANT]", argv[0]);
}
