#include "alloc/arena.h"

#include "runtime/base/error.h"
#include "runtime/settings/settings.h"

#include <jemalloc/jemalloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

struct arena {
    extent_hooks_t hooks;
    heap_t *heap;
    ranges_t *supply;
    unsigned index;
    int flags;
};

/* The argument of "experimental.arenas_create_ext", which jemalloc's header doesn't declare. */
typedef struct {
    extent_hooks_t *hooks;
    bool metadata_uses_hooks;
} arena_config_t;

static void *supply_extent(extent_hooks_t *hooks, void *wanted, size_t bytes, size_t alignment,
                           bool *zero, bool *commit, unsigned index)
{
    arena_t *arena = CONTAINER_OF(hooks, arena_t, hooks);

    (void)index;
    if (wanted)
        return NULL;
    pthread_mutex_lock(&arena->heap->lock);
    uint64_t offset = ranges_take(arena->supply, 0, bytes, alignment);
    pthread_mutex_unlock(&arena->heap->lock);
    *zero = false;
    *commit = true;
    return offset == NO_OFFSET ? NULL : arena->heap->base + offset;
}

/* To jemalloc, false means that it may. */
static bool allow_split(extent_hooks_t *hooks, void *address, size_t bytes, size_t first,
                        size_t second, bool committed, unsigned index)
{
    (void)hooks, (void)address, (void)bytes, (void)first, (void)second, (void)committed,
        (void)index;
    return false;
}

static bool allow_merge(extent_hooks_t *hooks, void *first, size_t first_bytes, void *second,
                        size_t second_bytes, bool committed, unsigned index)
{
    (void)hooks, (void)first, (void)first_bytes, (void)second, (void)second_bytes, (void)committed,
        (void)index;
    return false;
}

static void control(const arena_t *arena, const char *setting, void *value, size_t bytes)
{
    char name[64];

    snprintf(name, sizeof name, "arena.%u.%s", arena->index, setting);
    je_mallctl(name, NULL, NULL, value, bytes);
}

yd_status_t arena_create(heap_t *heap, ranges_t *supply, arena_t **out)
{
    arena_t *arena = must_alloc(sizeof *arena);
    arena_config_t config = {&arena->hooks, false};
    size_t index_bytes = sizeof arena->index, growth = 2 * MIB;
    ssize_t at_once = 0;

    *arena = (arena_t){
        .hooks = {.alloc = supply_extent, .split = allow_split, .merge = allow_merge},
        .heap = heap,
        .supply = supply,
    };
    int cause = je_mallctl("experimental.arenas_create_ext", &arena->index, &index_bytes, &config,
                           sizeof config);
    if (cause) {
        free(arena);
        return ERROR(YD_ERR_NOMEM,
                     "jemalloc can't make an arena: %s. Raise `ulimit -v`, or free some teams: a "
                     "rank can be the first member of about 2000 that have memory.",
                     strerror(cause));
    }
    /* Freed extents merge only once they have decayed. With no hook to purge them, that is free. */
    control(arena, "dirty_decay_ms", &at_once, sizeof at_once);
    control(arena, "muzzy_decay_ms", &at_once, sizeof at_once);
    control(arena, "retain_grow_limit", &growth, sizeof growth);
    arena->flags = MALLOCX_ARENA(arena->index) | MALLOCX_TCACHE_NONE;
    *out = arena;
    return YD_OK;
}

void arena_destroy(arena_t *arena)
{
    if (arena)
        control(arena, "destroy", NULL, 0);
    free(arena);
}

uint64_t arena_carve(arena_t *arena, size_t bytes, size_t alignment)
{
    char *address = je_mallocx(max_size(bytes, 1) + (settings.check ? CHECK_GAP : 0),
                               arena->flags | MALLOCX_LG_ALIGN(__builtin_ctzl(alignment)));

    return address ? (uint64_t)(address - arena->heap->base) : NO_OFFSET;
}

void arena_return(arena_t *arena, uint64_t offset)
{
    je_dallocx(arena->heap->base + offset, MALLOCX_TCACHE_NONE);
}
