/* A member's error reaches the others with its cause and its remedy, however long its text is. */
#include "runtime/collective/ballot.h"
#include "runtime/base/error.h"
#include "tests/harness/check.h"

static void test_text_of(int filler)
{
    ballot_t healthy = {.intent = {.kind = COLLECTIVE_ALLOC}};
    ballot_t failed = {.intent = {.kind = COLLECTIVE_ALLOC, .rank = 3}};

    ballot_spoil(&failed, ERROR(YD_ERR_NOMEM, "The cause.%*sThe remedy.", filler, ""));
    error_describe("something else");
    ballot_fold(&healthy, &failed, &(tally_rule_t){0});
    CHECK_EQ(ballot_explain(&healthy), YD_ERR_NOMEM);
    CHECK_CONTAINS(error_detail(), "rank 3 is in yd_alloc");
    CHECK_CONTAINS(error_detail(), "The cause.");
    CHECK_CONTAINS(error_detail(), "The remedy.");
}

int main(void)
{
    for (int filler = 0; filler < ERROR_TEXT_BYTES - 32; filler++)
        test_text_of(filler);
    return 0;
}
