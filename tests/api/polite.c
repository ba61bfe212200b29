/* Where ranks outnumber cores, tests that find nothing don't each give a time slice away. */
#include "tests/api/support/support.h"
#include "tests/harness/crowd.h"

enum { TAG = 1 };

static yd_req_t pending;

static void poll_once(void) { CHECK_OK(yd_poll(0)); }

static void test_once(void)
{
    bool done;

    CHECK_OK(yd_test(&pending, &done));
    CHECK(!done);
}

static void probe_once(void)
{
    bool found;

    CHECK_OK(yd_notice_probe(YD_ANY_RANK, TAG, NULL, &found));
    CHECK(!found);
}

int main(void)
{
    crowd_one_core();
    job_start();
    if (me == 0) {
        crowd_check_yields(poll_once);
        crowd_check_yields(probe_once);
        CHECK_OK(yd_notice_take(me, TAG, NULL, &pending));
        crowd_check_yields(test_once);
        CHECK_OK(yd_cancel(&pending, NULL));
    }
    settle();
    return job_end();
}
