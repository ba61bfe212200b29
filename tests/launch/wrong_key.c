/* A message without the job's key has no effect. Rank 1 changes its key, and so falls silent. */
#include "runtime/base/job.h"
#include "runtime/engine/mutex.h"
#include "tests/harness/check.h"

#include <yonder.h>

int main(void)
{
    const yd_attr_t notify = {.flags = YD_NOTIFY | YD_REMOTE};
    yd_ptr_t word;

    CHECK_OK(yd_init());
    CHECK_OK(yd_alloc(YD_WORLD, sizeof(int), NULL, &word));
    yd_set_error_mode(YD_ERRORS_RETURN);
    if (yd_rank() == 1) {
        CHECK_OK(yd_put(yd_ptr_on(word, 0), &(int){1}, sizeof(int), &notify, NULL));
        engine_lock();
        job.key ^= 1;
        engine_unlock();
        CHECK_EQ(yd_put(yd_ptr_on(word, 0), &(int){2}, sizeof(int), &notify, NULL), YD_ERR_PEER);
    } else {
        CHECK_OK(yd_notice_take(1, 0, NULL, NULL));
        CHECK_EQ(yd_notice_take(1, 0, NULL, NULL), YD_ERR_PEER);
        CHECK_EQ(*(int *)yd_ptr_local(word), 1);
    }
    CHECK_OK(yd_finalize());
    return 0;
}
