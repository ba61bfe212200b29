/* One random transfer, which can be both simulated and carried out. Drawing a step depends on the
 * random state alone, so a target can replay its origins' programs to learn what it must hold. */
#ifndef TESTS_API_STEP_H
#define TESTS_API_STEP_H

#include "tests/api/support/element.h"
#include "tests/api/support/shape.h"

enum { KINDS = YD_XFER_CALL + 1, STEP_THREADS = 3 };
enum { SIDE_REMOTE, SIDE_SOURCE, SIDE_RESULT, SIDES };

/* What the caller decides; the rest is drawn. */
typedef struct {
    yd_xfer_kind_t kind;
    yd_layout_kind_t layouts[SIDES];
    yd_attr_t attr;
    size_t most_bytes; /* of the stream; at least WIDEST_ELEMENT */
    size_t room;       /* of the slice; more than SHAPE_SPREAD * most_bytes */
    bool exact;        /* the stream has just `most_bytes` elements, of one byte each */
    int thread;
} plan_t;

/* What one thread of one origin can change at one target. */
typedef struct {
    char *memory;
    uint64_t *digest; /* of the arguments of its methods, in order */
} slice_t;

typedef struct {
    plan_t plan;
    yd_xfer_t xfer; /* complete only once started */
    shape_t *shapes[SIDES];
    size_t bytes, offset, result_bytes, reply_bytes;
    bool matches; /* a compare-and-swap succeeds */
    char *start;  /* put first, since floating-point arithmetic on any old bits isn't portable */
    char *source, *result, *wanted;
    char scale[WIDEST_ELEMENT], expected[WIDEST_ELEMENT];
} step_t;

/* Registers the methods and the operation that steps use. Collective. */
void steps_prepare(void);
/* What the methods from that thread have done at this rank. */
uint64_t steps_digest(int origin, int thread);

step_t *step_draw(uint64_t *state, const plan_t *plan);
void step_simulate(step_t *step, slice_t slice);
/* After step_simulate. `slice` points to the target's real slice. */
void step_start(step_t *step, yd_ptr_t slice, yd_req_t *req);
/* Once the step is complete. */
void step_check_result(const step_t *step);
void step_check_notice(const step_t *step, const yd_notice_t *notice, yd_ptr_t slice);
void step_free(step_t *step);

#endif
