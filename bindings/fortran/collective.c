/* Collectives and replies, which take contiguous data: a section with gaps goes through a copy. */
#include "bindings/fortran/binding.h"

#include <stdlib.h>

typedef enum { BROADCAST, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, SCAN } kind_t;

typedef struct {
    const char *call;
    kind_t kind;
    yd_team_t team;
    const CFI_cdesc_t *dst, *src;
    yd_op_t op;
    int root;
} collective_t;

typedef struct {
    section_t dst, src;
    char *dst_copy, *src_copy;
    yd_type_t type;
    size_t count; /* elements of a reduction; otherwise the bytes of one member's block */
} plan_t;

static yd_status_t copy_if_gaps(const char *call, const section_t *section, char **copy)
{
    if (!section->gaps)
        return YD_OK;
    *copy = malloc(section->bytes);
    if (!*copy)
        return REFUSE(YD_ERR_NOMEM, call,
                      "there is no memory to copy a section of %zu bytes. Pass a contiguous array.",
                      section->bytes);
    section_copy(section, *copy, false);
    return YD_OK;
}

static yd_status_t plan_reduction(const collective_t *c, plan_t *plan)
{
    const section_t *input = c->src ? &plan->src : &plan->dst;
    size_t element = operation_bytes(c->op);

    if (!c->src && !c->dst)
        return REFUSE(YD_ERR_ARG, c->call, "there is nothing to reduce. Pass `dst` or `src`.");
    TRY(type_of(c->call, c->src ? c->src : c->dst, c->op, &plan->type));
    if (c->dst && plan->dst.count != input->count)
        return REFUSE(YD_ERR_ARG, c->call,
                      "`dst` has %zu elements and `src` has %zu. Give them the same size.",
                      plan->dst.count, input->count);
    if (element > 0 && input->bytes % element != 0)
        return REFUSE(YD_ERR_ARG, c->call,
                      "%zu bytes are not whole elements of the operation, which have %zu. Check "
                      "the array's type and size.",
                      input->bytes, element);
    plan->count = element > 0 ? input->bytes / element : input->count;
    return YD_OK;
}

static yd_status_t plan_exchange(const collective_t *c, plan_t *plan)
{
    int size = yd_team_size(c->team);
    size_t members = size > 0 ? (size_t)size : 0, sent = plan->src.count;

    plan->count = plan->dst.bytes;
    if (c->kind == BROADCAST || members == 0) /* the library reports a bad team */
        return YD_OK;
    if (c->kind == ALLTOALL && sent % members != 0)
        return REFUSE(YD_ERR_ARG, c->call,
                      "%zu elements can't be divided among %zu members. Give each the same number.",
                      sent, members);
    size_t received = c->kind == ALLGATHER ? sent * members : sent;
    if (plan->dst.count != received)
        return REFUSE(YD_ERR_ARG, c->call,
                      "`dst` has %zu elements, but receives %zu. Give it that size.",
                      plan->dst.count, received);
    plan->count /= members;
    return YD_OK;
}

static yd_status_t plan_collective(const collective_t *c, plan_t *plan, bool blocking)
{
    TRY(section_init(&plan->dst, c->call, c->dst));
    TRY(section_init(&plan->src, c->call, c->src));
    TRY(check_same_type(c->call, c->dst, c->src));
    TRY(c->kind >= REDUCE ? plan_reduction(c, plan) : plan_exchange(c, plan));
    if (!blocking && (plan->dst.gaps || plan->src.gaps))
        return REFUSE(YD_ERR_ARG, c->call,
                      "a section has gaps. Pass contiguous arrays, or leave out `req`.");
    TRY(copy_if_gaps(c->call, &plan->dst, &plan->dst_copy));
    return copy_if_gaps(c->call, &plan->src, &plan->src_copy);
}

static yd_status_t start(const collective_t *c, const plan_t *plan, yd_req_t *req)
{
    void *dst = plan->dst_copy ? plan->dst_copy : plan->dst.base;
    const void *src = plan->src_copy ? plan->src_copy : c->src ? plan->src.base : dst;

    switch (c->kind) {
    case BROADCAST:
        return yd_broadcast(c->team, dst, plan->count, c->root, req);
    case ALLGATHER:
        return yd_allgather(c->team, dst, src, plan->count, req);
    case ALLTOALL:
        return yd_alltoall(c->team, dst, src, plan->count, req);
    case REDUCE:
        return yd_reduce(c->team, dst, src, plan->count, plan->type, c->op, c->root, req);
    case ALLREDUCE:
        return yd_allreduce(c->team, dst, src, plan->count, plan->type, c->op, req);
    default:
        return yd_scan(c->team, dst, src, plan->count, plan->type, c->op, req);
    }
}

static yd_status_t run(collective_t c, yd_req_t *req, bool returns_errors)
{
    plan_t plan;

    plan.dst_copy = plan.src_copy = NULL;
    c.team = team_of(c.team);
    yd_status_t status = plan_collective(&c, &plan, !req);
    if (status == YD_OK)
        status = start(&c, &plan, req);
    else if (returns_errors) /* A bad call in its place gives the other members an error too. */
        (void)yd_broadcast(c.team, NULL, 1, YD_NO_RANK, NULL);
    if (status == YD_OK && plan.dst_copy)
        section_copy(&plan.dst, plan.dst_copy, true);
    free(plan.dst_copy);
    free(plan.src_copy);
    return status;
}

void yd_fortran_broadcast(yd_team_t team, CFI_cdesc_t *data, int root, yd_req_t *req, int *stat)
{
    RUN(stat, run((collective_t){"yd_broadcast", BROADCAST, team, data, .root = root}, req, stat));
}

void yd_fortran_allgather(yd_team_t team, CFI_cdesc_t *dst, const CFI_cdesc_t *src, yd_req_t *req,
                          int *stat)
{
    RUN(stat, run((collective_t){"yd_allgather", ALLGATHER, team, dst, src}, req, stat));
}

void yd_fortran_alltoall(yd_team_t team, CFI_cdesc_t *dst, const CFI_cdesc_t *src, yd_req_t *req,
                         int *stat)
{
    RUN(stat, run((collective_t){"yd_alltoall", ALLTOALL, team, dst, src}, req, stat));
}

void yd_fortran_reduce(yd_team_t team, CFI_cdesc_t *dst, const CFI_cdesc_t *src, yd_op_t op,
                       int root, yd_req_t *req, int *stat)
{
    RUN(stat, run((collective_t){"yd_reduce", REDUCE, team, dst, src, op, root}, req, stat));
}

void yd_fortran_allreduce(yd_team_t team, CFI_cdesc_t *dst, const CFI_cdesc_t *src, yd_op_t op,
                          yd_req_t *req, int *stat)
{
    RUN(stat, run((collective_t){"yd_allreduce", ALLREDUCE, team, dst, src, op}, req, stat));
}

void yd_fortran_scan(yd_team_t team, CFI_cdesc_t *dst, const CFI_cdesc_t *src, yd_op_t op,
                     yd_req_t *req, int *stat)
{
    RUN(stat, run((collective_t){"yd_scan", SCAN, team, dst, src, op}, req, stat));
}

static yd_status_t reply(yd_call_t *call, const CFI_cdesc_t *data)
{
    section_t section;
    char *copy = NULL;

    TRY(section_init(&section, "yd_reply", data));
    TRY(copy_if_gaps("yd_reply", &section, &copy));
    yd_status_t status = yd_reply(call, copy ? copy : section.base, section.bytes);
    free(copy);
    return status;
}

void yd_fortran_reply(yd_call_t *call, const CFI_cdesc_t *data, int *stat)
{
    RUN(stat, reply(call, data));
}
