/* Yonder makes a sender wait when its target's queue is long, and GEX_FLAG_IMMEDIATE asks not to
 * wait. So immediate requests have a shorter window of their own: one in each share asks for credit
 * back, which the target gives when it handles that request. */
#include "bindings/gasnet/am/am.h"

#include "bindings/gasnet/job/team.h"

enum { SHARE_BYTES = 32768, SHARES = 4, MESSAGE_OVERHEAD_BYTES = 64 };

/* Any thread updates these. A race only lets one more request through. */
typedef struct {
    atomic_uint spent; /* of the current share */
    atomic_uint owed;  /* shares */
} account_t;

static account_t *accounts;
static yd_method_t credit_method;

static void on_credit(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)args, (void)bytes, (void)user;
    accounts[yd_call_source(call)].owed--;
}

void credit_start(const char *call)
{
    const yd_method_attr_t polled = {.flags = YD_METHOD_POLLED};

    accounts = must_have(call, calloc(gexy_world->size, sizeof *accounts));
    CHECK(call, yd_method_register("gasnet.credit", on_credit, NULL, &polled, &credit_method));
}

bool credit_available(const struct gexy_peer *target)
{
    return accounts[target->jobrank].owed < SHARES;
}

bool credit_spend(const struct gexy_peer *target, size_t bytes)
{
    account_t *account = &accounts[target->jobrank];
    unsigned cost = (unsigned)bytes + MESSAGE_OVERHEAD_BYTES;

    if (atomic_fetch_add(&account->spent, cost) + cost < SHARE_BYTES)
        return false;
    account->spent = 0;
    account->owed++;
    return true;
}

void credit_return(const struct gexy_peer *source)
{
    CHECK("gasnet_AMPoll", yd_send((int)source->jobrank, credit_method, NULL, 0, NULL, NULL));
}
