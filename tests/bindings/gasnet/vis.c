/* Seeded random strided, indexed and vector transfers, against copies made byte by byte. */
#include "tests/bindings/gasnet/client.h"

#include <gasnet_vis.h>

enum { AREA = 1 << 18, LEVELS = 24, BLOCKS = 24, ROUNDS = 36, ON_DONE = GEX_AM_INDEX_BASE };

static char local[AREA], expected[AREA], seen[AREA];
static int completions;

/* Completes the call of the form that `round` picks. */
#define IN_SOME_FORM(round, name, category, ...)                                                   \
    do {                                                                                           \
        if ((round) % 3 == 0)                                                                      \
            CHECK_OK(name##Blocking(__VA_ARGS__, 0));                                              \
        else if ((round) % 3 == 1)                                                                 \
            gex_Event_Wait(name##NB(__VA_ARGS__, 0));                                              \
        else                                                                                       \
            CHECK_OK(name##NBI(__VA_ARGS__, 0));                                                   \
        gex_NBI_Wait(category, 0);                                                                 \
    } while (0)

/* Where a stream of bytes lies in an area. */
static size_t here[AREA], there[AREA], stream_bytes;

static void before_put(size_t area, unsigned seed)
{
    fill(local, area, seed);
    memset(expected, 0, area);
    gex_RMA_PutBlocking(world, next, theirs, expected, area, 0);
    for (size_t i = 0; i < stream_bytes; i++)
        expected[there[i]] = local[here[i]];
}

static void between_put_and_get(size_t area)
{
    gex_RMA_GetBlocking(world, seen, next, theirs, area, 0);
    CHECK(memcmp(seen, expected, area) == 0);
    memset(expected, 0, area);
    for (size_t i = 0; i < stream_bytes; i++)
        expected[here[i]] = local[here[i]];
    memset(local, 0, area);
}

/* Nests the levels from a random one on, with random gaps and directions. @return the start. */
static size_t draw_strides(ptrdiff_t *strides, size_t *places, size_t element, const size_t *count,
                           size_t levels, bool gaps)
{
    size_t step = element, start = 0, first = levels ? draw(levels) : 0;

    for (size_t n = 0, i = first; n < levels; n++, i = (i + 1) % levels) {
        step += gaps ? draw(3) : 0;
        strides[i] = draw(2) ? (ptrdiff_t)step : -(ptrdiff_t)step;
        start += strides[i] < 0 ? step * (count[i] - 1) : 0;
        step *= count[i];
    }
    for (size_t byte = 0; byte < stream_bytes; byte++) {
        places[byte] = start + byte % element;
        for (size_t i = 0, rest = byte / element; i < levels; rest /= count[i++])
            places[byte] += rest % count[i] * (size_t)strides[i];
    }
    return start;
}

static void check_strided(int round, size_t element, const size_t *count, size_t levels)
{
    ptrdiff_t near[LEVELS], far[LEVELS];
    size_t area = levels < 5 ? 8192 : AREA;

    stream_bytes = element;
    for (size_t i = 0; i < levels; i++)
        stream_bytes *= count[i];
    char *at = local + draw_strides(near, here, element, count, levels, levels < 5);
    char *remote = theirs + draw_strides(far, there, element, count, levels, levels < 5);

    before_put(area, (unsigned)round);
    IN_SOME_FORM(round, gex_VIS_StridedPut, GEX_EC_PUT, world, next, remote, far, at, near, element,
                 count, levels);
    between_put_and_get(area);
    IN_SOME_FORM(round, gex_VIS_StridedGet, GEX_EC_GET, world, at, near, next, remote, far, element,
                 count, levels);
    CHECK(memcmp(local, expected, area) == 0);
}

typedef struct {
    size_t count, bytes;
    gex_Memvec_t vectors[BLOCKS];
    void *addresses[BLOCKS];
} list_t;

enum { SLOT = 256, LISTED_BYTES = 240 };

/* Cuts the stream into blocks, which are scattered over slots. Uneven ones may be empty. */
static list_t draw_list(char *area, size_t *places, bool even)
{
    static const size_t divisors[] = {1, 2, 5, 12, BLOCKS};
    list_t list = {.count = divisors[draw(LENGTH(divisors))]};
    size_t done = 0, first = draw(BLOCKS);

    list.bytes = LISTED_BYTES / list.count;
    for (size_t i = 0; i < list.count; i++) {
        size_t left = LISTED_BYTES - done, at = (first + 7 * i) % BLOCKS * SLOT + draw(8);
        size_t bytes = i + 1 == list.count ? left : draw(left / 4 + 1);
        bytes = even ? list.bytes : bytes;
        list.addresses[i] = area + at;
        list.vectors[i] = (gex_Memvec_t){bytes ? area + at : NULL, bytes};
        while (bytes--)
            places[done++] = at++;
    }
    return list;
}

static void check_listed(int round, bool even)
{
    const size_t area = (size_t)BLOCKS * SLOT;
    list_t near = draw_list(local, here, even), far = draw_list(theirs, there, even);

    stream_bytes = LISTED_BYTES;
    before_put(area, (unsigned)round);
    if (even)
        IN_SOME_FORM(round, gex_VIS_IndexedPut, GEX_EC_PUT, world, next, far.count, far.addresses,
                     far.bytes, near.count, near.addresses, near.bytes);
    else
        IN_SOME_FORM(round, gex_VIS_VectorPut, GEX_EC_PUT, world, next, far.count, far.vectors,
                     near.count, near.vectors);
    between_put_and_get(area);
    if (even)
        IN_SOME_FORM(round, gex_VIS_IndexedGet, GEX_EC_GET, world, near.count, near.addresses,
                     near.bytes, next, far.count, far.addresses, far.bytes);
    else
        IN_SOME_FORM(round, gex_VIS_VectorGet, GEX_EC_GET, world, near.count, near.vectors, next,
                     far.count, far.vectors);
    CHECK(memcmp(local, expected, area) == 0);
}

static void on_done(gex_Token_t token, void *payload, size_t bytes)
{
    (void)token;
    CHECK(bytes == 5 && memcmp(payload, "done", bytes) == 0);
    CHECK(is_filled(mine + AREA, AREA, previous));
    completions++;
}

static void check_completions(void)
{
    const gex_Memvec_t src = {local, AREA}, dst = {theirs + AREA, AREA};

    fill(local, AREA, me);
    gex_VIS_SetPeerCompletionHandler(ON_DONE, "done", 5, 0);
    gex_Event_t root = gex_VIS_VectorPutNB(world, next, 1, &dst, 1, &src, GEX_FLAG_ENABLE_LEAF_LC);
    gex_Event_Wait(gex_Event_QueryLeaf(root, GEX_EC_LC));
    memset(local, 0, AREA);
    gex_Event_Wait(root);

    /* These move nothing, and the handler is no longer armed. */
    CHECK_OK(gex_VIS_VectorPutBlocking(world, next, 0, NULL, 0, NULL, 0));
    CHECK_OK(gex_VIS_StridedPutBlocking(world, next, NULL, NULL, NULL, NULL, 0, NULL, 3, 0));
    CHECK_OK(gex_VIS_StridedGetBlocking(world, NULL, (ptrdiff_t[]){8}, next, NULL, (ptrdiff_t[]){8},
                                        8, (size_t[]){0}, 1, 0));
    GASNET_BLOCKUNTIL(completions);
    barrier();
    CHECK_EQ(completions, 1);
}

void test_vis(void)
{
    gex_AM_Entry_t handler = {ON_DONE, (gex_AM_Fn_t)on_done, GEX_FLAG_AM_REPLY | GEX_FLAG_AM_MEDIUM,
                              0};
    size_t count[LEVELS];

    join(&handler, 1);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < 4; i++)
            count[i] = 1 + draw(4);
        check_strided(round, 1 + draw(16), count, draw(5));
        check_listed(round, round % 2);
    }
    /* 17 levels count, which is more than Yonder takes at once. */
    for (size_t i = 0; i < LEVELS; i++)
        count[i] = i < 21 && i % 5 != 4 ? 2 : 1;
    check_strided(1, 1, count, LEVELS);
    check_completions();
}
