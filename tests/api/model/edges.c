/* Every kind at the sizes where a transfer changes its path or is cut into parts: around each power
 * of two, and three quarters of it. Elements are bytes, so that every size is possible. */
#include "tests/api/model/step.h"

enum { LONGEST = 4 << 20, LONGEST_SCATTERED = 64 << 10, LONGEST_ALWAYS = 256 << 10 };

static uint64_t state, digest;
static region_t region;
static char *memory, *seen;

static void run(yd_xfer_kind_t kind, size_t bytes, bool scattered)
{
    plan_t plan = {.kind = kind, .most_bytes = bytes, .exact = true};

    plan.room = (scattered ? SHAPE_SPREAD * bytes : bytes) + 64;
    plan.attr.flags = random_below(&state, 2) ? 0 : random_below(&state, YD_AS_ATOMICS);
    for (int side = 0; side < SIDES && scattered; side++)
        plan.layouts[side] = (yd_layout_kind_t)random_below(&state, LAYOUT_KINDS);
    step_t *step = step_draw(&state, &plan);

    step_simulate(step, (slice_t){memory, &digest});
    step_start(step, region.at[next], NULL);
    CHECK_OK(yd_get(seen, region.at[next], plan.room, NULL, NULL));
    CHECK_OK(yd_flush(next));
    step_check_result(step);
    if (memcmp(seen, memory, plan.room) != 0)
        FAIL("wrong memory after kind %d of %zu bytes", (int)kind, bytes);
    step_free(step);
}

static void run_kinds(size_t bytes)
{
    static const yd_xfer_kind_t kinds[] = {YD_XFER_PUT,     YD_XFER_GET,  YD_XFER_ACC,
                                           YD_XFER_GET_ACC, YD_XFER_SEND, YD_XFER_CALL};

    for (size_t i = 0; i < COUNT(kinds); i++) {
        run(kinds[i], bytes, false);
        if (bytes <= LONGEST_SCATTERED + 1)
            run(kinds[i], bytes, true);
    }
}

int main(int argc, char **argv)
{
    state = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    job_start();
    steps_prepare();
    memory = zeros(LONGEST + KIB);
    seen = zeros(LONGEST + KIB);
    region = region_make(REGION_EXPOSED, LONGEST + KIB);
    for (size_t power = 8; power <= LONGEST_ALWAYS && me == 0; power *= 2) {
        for (size_t bytes = power - 1; bytes <= power + 1; bytes++) {
            run_kinds(bytes);
            run_kinds(bytes - power / 4);
        }
    }
    if (me == 0)
        run_kinds(LONGEST + 1);
    settle();
    CHECK_OK(yd_broadcast(YD_WORLD, &digest, sizeof digest, 0, NULL));
    CHECK(previous != 0 || steps_digest(0, 0) == digest);
    region_free(&region);
    free(memory);
    free(seen);
    return job_end();
}
