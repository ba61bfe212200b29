/* Every set of flags with every kind and layout, with a request and without. Each step has a slice
 * to itself, so the target can check it as soon as a notice or YD_REMOTE says that it is there. */
#include "tests/api/model/step.h"

enum { FLAG_SETS = 2 * YD_RETURN_ERRORS, STEPS = FLAG_SETS * LAYOUT_KINDS, SLICE = 448 };

static region_t region;
static uint64_t sent_digest, received_digest;

static step_t *draw(int origin, yd_xfer_kind_t kind, size_t number)
{
    uint64_t state = ((uint64_t)origin * KINDS + kind) * STEPS + number;
    yd_layout_kind_t layout = (yd_layout_kind_t)(number / FLAG_SETS);

    return step_draw(&state, &(plan_t){.kind = kind,
                                       .layouts = {layout, layout, layout},
                                       .attr = {.flags = number % FLAG_SETS, .tag = number},
                                       .most_bytes = 96,
                                       .room = SLICE});
}

/* YD_RETURN_ERRORS changes nothing here, so its bit also stands for "with a request". */
static bool has_request(size_t number) { return number & YD_RETURN_ERRORS; }
static bool is_deferred(size_t number) { return number & YD_DEFER && !has_request(number); }

static void start_all(yd_xfer_kind_t kind, step_t **steps)
{
    for (size_t i = 0; i < STEPS; i++) {
        char memory[SLICE] = {0};
        yd_req_t req = NULL;

        steps[i] = draw(me, kind, i);
        step_simulate(steps[i], (slice_t){memory, &sent_digest});
        step_start(steps[i], region_at(&region, next, i * SLICE), has_request(i) ? &req : NULL);
        CHECK_OK(yd_wait(&req));
        if (!is_deferred(i))
            step_check_result(steps[i]);
    }
}

static void check_arrivals(yd_xfer_kind_t kind, bool flushed)
{
    uint64_t digest = received_digest;

    for (size_t i = 0; i < STEPS; i++) {
        step_t *step = draw(previous, kind, i);
        char memory[SLICE] = {0};
        yd_notice_t notice;

        step_simulate(step, (slice_t){memory, &digest});
        if (!flushed && i & YD_NOTIFY) {
            CHECK_OK(yd_notice_take(previous, i, &notice, NULL));
            step_check_notice(step, &notice, region_at(&region, me, i * SLICE));
        }
        if (flushed || i & YD_NOTIFY || (i & YD_REMOTE && !is_deferred(i)))
            CHECK(memcmp((char *)region.mine + i * SLICE, memory, SLICE) == 0);
        step_free(step);
    }
    if (flushed)
        received_digest = digest;
}

static void test_kind(yd_xfer_kind_t kind)
{
    step_t *steps[STEPS];
    bool found = true;

    region = region_make(kind % 2 ? REGION_LOCAL : REGION_SYMMETRIC, STEPS * SLICE);
    start_all(kind, steps);
    CHECK_OK(yd_barrier(YD_WORLD, NULL));
    check_arrivals(kind, false);
    CHECK_OK(yd_flush(next));
    for (size_t i = 0; i < STEPS; i++) {
        step_check_result(steps[i]);
        step_free(steps[i]);
    }
    CHECK_OK(yd_barrier(YD_WORLD, NULL));
    check_arrivals(kind, true);
    CHECK_EQ(steps_digest(previous, 0), received_digest);
    CHECK_OK(yd_notice_probe(YD_ANY_RANK, YD_ANY_TAG, NULL, &found));
    CHECK(!found);
    region_free(&region);
}

int main(void)
{
    job_start();
    steps_prepare();
    for (yd_xfer_kind_t kind = 0; (int)kind < KINDS; kind++)
        test_kind(kind);
    return job_end();
}
