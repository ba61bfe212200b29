#include "runtime/collective/ballot.h"

#include "runtime/base/error.h"
#include "runtime/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void ballot_fold(ballot_t *ballot, const ballot_t *higher, const tally_rule_t *rule)
{
    if (UNLIKELY(!ballot_passed(ballot)))
        return;
    if (UNLIKELY(!ballot_passed(higher))) {
        ballot->intent = higher->intent;
        memcpy(ballot->data, higher->data, ballot_data_bytes(higher, 0));
    } else if (UNLIKELY(!ballot_agree(&ballot->intent, &higher->intent))) {
        ballot->intent.clash = true;
        memcpy(ballot->data, &higher->intent, sizeof(intent_t));
    } else if (rule->bytes) {
        /* Two members may agree with each other and not with this one, whose rule this is. Their
         * data is then garbage, which a later clash discards. */
        apply_combine(rule->operation, ballot->data, higher->data,
                      rule->bytes / rule->operation->element);
    }
}

/* A long text loses its middle, because the remedy is at the end. */
void ballot_spoil(ballot_t *ballot, yd_status_t verdict)
{
    enum { HALF = (BALLOT_DATA_BYTES - sizeof " ... ") / 2 };
    const char *detail = error_detail();
    size_t length = strlen(detail);

    ballot->intent.verdict = (uint8_t)verdict;
    memset(ballot->data, 0, sizeof ballot->data);
    if (length < sizeof ballot->data)
        memcpy(ballot->data, detail, length + 1);
    else
        snprintf(ballot->data, sizeof ballot->data, "%.*s ... %.*s", HALF, detail, HALF,
                 detail + length - HALF);
}

static void describe_intent(text_t *text, const intent_t *intent)
{
    static const char *const calls[COLLECTIVE_KINDS] = {
        "yd_barrier",    "yd_complete",    "yd_broadcast", "yd_reduce",  "yd_allreduce",
        "yd_scan",       "yd_allgather",   "yd_alltoall",  "yd_alloc",   "yd_free",
        "yd_team_split", "yd_team_create", "yd_team_free", "yd_finalize"};
    unsigned kind = intent->kind;
    bool reduces = kind >= COLLECTIVE_REDUCE && kind <= COLLECTIVE_SCAN;

    text_add(text, "rank %d is in %s", intent->rank, kind < COLLECTIVE_KINDS ? calls[kind] : "?");
    if (kind < COLLECTIVE_BROADCAST || kind > COLLECTIVE_ALLTOALL || intent->verdict != YD_OK)
        return;
    text_add(text, " of %" PRIu64 " %s", intent->count, reduces ? "elements" : "bytes");
    if (reduces && intent->operation & BALLOT_USER_OPERATION)
        text_add(text, " with the user-defined operation %#x", intent->operation);
    else if (reduces)
        text_add(text, " of %s with %s", type_name((yd_type_t)(intent->operation >> 8)),
                 op_name((yd_op_t)(intent->operation & 0xff)));
    if (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_REDUCE)
        text_add(text, " at root %d", intent->root);
}

yd_status_t ballot_explain(const ballot_t *ballot)
{
    yd_status_t verdict = ballot->intent.verdict;
    text_t text = {0};
    intent_t other;

    describe_intent(&text, &ballot->intent);
    if (verdict != YD_OK)
        return ERROR(verdict == YD_ERR_ARG || verdict == YD_ERR_BOUNDS ? YD_ERR_MISMATCH : verdict,
                     "%s, which has failed there: %.*s", text.chars, BALLOT_DATA_BYTES,
                     ballot->data);
    memcpy(&other, ballot->data, sizeof other);
    text_add(&text, ", but ");
    describe_intent(&text, &other);
    return ERROR(YD_ERR_MISMATCH,
                 "%s. Every member must make the same collective calls, in the same order.",
                 text.chars);
}
