#include "bindings/armci/region.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { FIRST_ROOM = 8 };

/* Each rank's regions, sorted by address, under a sequence lock. A writer holds `writer` and keeps
 * region_version odd; a reader takes no lock, and starts again if the version has moved. So a
 * reader may be inside an array that has been outgrown, and those are kept until the end. */
typedef struct {
    _Atomic uint64_t start, bytes, ptr;
    char *_Atomic near;
    _Atomic uint32_t allocation, parts;
} slot_t;

typedef struct array {
    struct array *outgrown;
    size_t room;
    slot_t slot[];
} array_t;

typedef struct {
    array_t *_Atomic array; /* stored before a `count` that needs it */
    _Atomic size_t count;
} table_t;

_Atomic uint64_t region_version = 2;
THREAD_LOCAL recent_region_t recent_region;
static table_t *tables;
static pthread_mutex_t writer = PTHREAD_MUTEX_INITIALIZER;

#define LOAD(field) atomic_load_explicit(&slot->field, memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&slot->field, value, memory_order_relaxed)

ALWAYS_INLINE region_t slot_load(const slot_t *slot)
{
    return (region_t){LOAD(start), LOAD(bytes),      {LOAD(ptr)},
                      LOAD(near),  LOAD(allocation), LOAD(parts)};
}

static void slot_store(slot_t *slot, region_t region)
{
    STORE(start, region.start);
    STORE(bytes, region.bytes);
    STORE(ptr, region.ptr.bits);
    STORE(near, region.near);
    STORE(allocation, region.allocation);
    STORE(parts, region.parts);
}

/* How many of the first `count` regions start at or below `address`. */
static size_t count_below(const array_t *array, size_t count, uint64_t address)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = (low + count) / 2;
        if (atomic_load_explicit(&array->slot[middle].start, memory_order_relaxed) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void begin_change(void)
{
    pthread_mutex_lock(&writer);
    atomic_store_explicit(&region_version, region_version + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
}

static void end_change(void)
{
    atomic_store_explicit(&region_version, region_version + 1, memory_order_release);
    pthread_mutex_unlock(&writer);
}

static array_t *grow(const char *call, array_t *old)
{
    size_t room = old ? 2 * old->room : FIRST_ROOM;
    array_t *array = allocate(call, 1, sizeof *array + room * sizeof(slot_t));

    array->outgrown = old;
    array->room = room;
    for (size_t i = 0; old && i < old->room; i++)
        slot_store(&array->slot[i], slot_load(&old->slot[i]));
    return array;
}

/* Inside a change. */
static void drop(table_t *table, size_t at)
{
    size_t count = table->count;
    array_t *array = table->array;

    for (size_t i = at + 1; i < count; i++)
        slot_store(&array->slot[i - 1], slot_load(&array->slot[i]));
    atomic_store_explicit(&table->count, count - 1, memory_order_release);
}

static uint64_t end_of(region_t region) { return region.start + region.bytes; }

void region_add(const char *call, int proc, const region_t *region)
{
    table_t *table = &tables[proc];

    begin_change();
    array_t *array = table->array;
    size_t at = count_below(array, table->count, end_of(*region) - 1);
    while (at > 0 && end_of(slot_load(&array->slot[at - 1])) > region->start)
        drop(table, --at);
    size_t count = table->count;
    if (!array || count == array->room)
        table->array = array = grow(call, array);
    for (size_t i = count; i > at; i--)
        slot_store(&array->slot[i], slot_load(&array->slot[i - 1]));
    slot_store(&array->slot[at], *region);
    atomic_store_explicit(&table->count, count + 1, memory_order_release);
    end_change();
}

void region_remove(int proc, uint64_t start, uint32_t allocation)
{
    table_t *table = &tables[proc];

    begin_change();
    const array_t *array = table->array;
    size_t below = count_below(array, table->count, start);
    region_t found = below ? slot_load(&array->slot[below - 1]) : (region_t){0};
    if (found.start == start && found.allocation == allocation)
        drop(table, below - 1);
    end_change();
}

const region_t *region_search(int proc, uint64_t address)
{
    table_t *table = &tables[proc];
    uint64_t version;

    do {
        version = atomic_load_explicit(&region_version, memory_order_acquire);
        size_t count = atomic_load_explicit(&table->count, memory_order_acquire);
        const array_t *array = atomic_load_explicit(&table->array, memory_order_acquire);
        size_t below = count_below(array, count, address);
        recent_region.region = below ? slot_load(&array->slot[below - 1]) : (region_t){0};
        atomic_thread_fence(memory_order_acquire);
    } while (version % 2 || version != atomic_load_explicit(&region_version, memory_order_relaxed));
    recent_region.version = version;
    recent_region.proc = proc;
    return region_holds(&recent_region.region, address, 1) ? &recent_region.region : NULL;
}

const region_t *region_demand(const char *call, int proc, uint64_t address, size_t bytes)
{
    require_rank(call, proc);
    const region_t *region = region_search(proc, address);
    if (!region)
        fail(call,
             "address 0x%" PRIx64 " is outside every allocation of rank %d. Use the address that "
             "ARMCI_Malloc gave for that rank, and only until it is freed.",
             address, proc);
    if (!region_holds(region, address, bytes))
        fail(call,
             "%zu bytes at 0x%" PRIx64 " run past the end of rank %d's allocation of %" PRIu64
             " bytes at 0x%" PRIx64 ". Check the sizes and strides.",
             bytes, address, proc, region->bytes, region->start);
    return region;
}

void region_start(const char *call) { tables = allocate(call, (size_t)job.size, sizeof *tables); }

void region_stop(const char *call)
{
    const table_t *mine = &tables[job.rank];

    begin_change();
    for (size_t i = 0; i < mine->count; i++)
        REQUIRE_OK(call, yd_free_local(slot_load(&mine->array->slot[i]).ptr));
    for (int proc = 0; proc < job.size; proc++) {
        for (array_t *array = tables[proc].array, *next; array; array = next) {
            next = array->outgrown;
            free(array);
        }
    }
    free(tables);
    tables = NULL;
    end_change();
}
