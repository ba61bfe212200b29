/* A small job, built against the package in each of the ways that users build. */
#include <stdio.h>
#include <yonder.h>

int main(void)
{
    yd_ptr_t box;
    int64_t one = 1, old, seen;

    yd_init();
    int64_t rank = yd_rank();
    yd_alloc(YD_WORLD, sizeof rank, NULL, &box);
    yd_ptr_t next = yd_ptr_on(box, (yd_rank() + 1) % yd_size());
    yd_put(next, &rank, sizeof rank, NULL, NULL);
    yd_atomic(next, &one, &old, YD_INT64, YD_SUM, NULL, NULL);
    yd_flush_all();
    yd_get(&seen, next, sizeof seen, NULL, NULL);
    bool right = old == rank && seen == rank + 1;
    printf("rank %d of %d is %s\n", yd_rank(), yd_size(), right ? "right" : "wrong");
    yd_free(YD_WORLD, box);
    yd_finalize();
    return !right;
}
