/* Handler-safe locks. A thread that holds one may not communicate, so no handler runs on it. */
#include "bindings/gasnet/base/context.h"

/* A thread's context is at an address of its own. Only the holder can see itself here. */
static bool held_by_me(const char *call, const gex_HSL_t *lock)
{
    check_pointer(call, lock, "the lock");
    return __atomic_load_n(&lock->gexy_holder, __ATOMIC_RELAXED) == &context;
}

static void check_not_mine(const char *call, const gex_HSL_t *lock)
{
    if (held_by_me(call, lock))
        fail(call, "this thread already holds the lock at %p, which is not recursive.",
             (const void *)lock);
}

static void take(gex_HSL_t *lock)
{
    __atomic_store_n(&lock->gexy_holder, &context, __ATOMIC_RELAXED);
    context.locks++;
}

void gex_HSL_Init(gex_HSL_t *lock)
{
    check_pointer(__func__, lock, "the lock");
    pthread_mutex_init(&lock->gexy_mutex, NULL);
    lock->gexy_holder = NULL;
}

void gex_HSL_Destroy(gex_HSL_t *lock)
{
    check_pointer(__func__, lock, "the lock");
    if (pthread_mutex_destroy(&lock->gexy_mutex) != 0)
        fail(__func__, "the lock at %p is held. Unlock it first.", (void *)lock);
}

void gex_HSL_Lock(gex_HSL_t *lock)
{
    check_not_mine(__func__, lock);
    pthread_mutex_lock(&lock->gexy_mutex);
    take(lock);
}

int gex_HSL_Trylock(gex_HSL_t *lock)
{
    check_not_mine(__func__, lock);
    if (pthread_mutex_trylock(&lock->gexy_mutex) != 0)
        return GASNET_ERR_NOT_READY;
    take(lock);
    return GASNET_OK;
}

void gex_HSL_Unlock(gex_HSL_t *lock)
{
    if (!held_by_me(__func__, lock))
        fail(__func__, "this thread doesn't hold the lock at %p.", (void *)lock);
    context.locks--;
    __atomic_store_n(&lock->gexy_holder, NULL, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock->gexy_mutex);
}
