/* The calls of <yonder/device.h>. Include that. */
#ifndef YONDER_DEVICE_INLINE_H
#define YONDER_DEVICE_INLINE_H

#include <yonder/device_paths.h>

YD_KERNEL_CALL yd_ptr_t yd_kernel_ptr_on(const yd_kernel_t *context, yd_ptr_t symmetric, int rank)
{
    const uint64_t place = ((uint64_t)1 << YD_ABI_RANK_SHIFT) - 1;
    bool good = rank >= 0 && rank < context->ranks && symmetric.bits & YD_ABI_SYMMETRIC;
    yd_ptr_t moved = {good ? (symmetric.bits & place) | (uint64_t)rank << YD_ABI_RANK_SHIFT
                           : YD_ABI_REFUSED};

    return moved;
}

YD_KERNEL_CALL yd_ptr_t yd_kernel_ptr_add(yd_ptr_t ptr, ptrdiff_t bytes)
{
    yd_ptr_t sum = {ptr.bits + (uint64_t)bytes};

    if (sum.bits >> YD_ABI_OFFSET_BITS != ptr.bits >> YD_ABI_OFFSET_BITS)
        sum.bits = YD_ABI_REFUSED;
    return sum;
}

YD_KERNEL_CALL void *yd_kernel_ptr_local(const yd_kernel_t *context, yd_ptr_t ptr)
{
    return yd_path_reach(context, ptr, 1, 0);
}

YD_KERNEL_CALL yd_status_t yd_kernel_put(const yd_kernel_t *context, yd_group_t group, yd_ptr_t dst,
                                         const void *src, size_t bytes)
{
    yd_kernel_post_t post = yd_path_describe(YD_KERNEL_POST_PUT, dst, bytes);

    post.address = (char *)(uintptr_t)src;
    return yd_path_move(context, group, post);
}

YD_KERNEL_CALL yd_status_t yd_kernel_get(const yd_kernel_t *context, yd_group_t group, void *dst,
                                         yd_ptr_t src, size_t bytes)
{
    yd_kernel_post_t post = yd_path_describe(YD_KERNEL_POST_GET, src, bytes);

    post.address = (char *)dst;
    return yd_path_move(context, group, post);
}

YD_KERNEL_CALL yd_status_t yd_kernel_put_notify(const yd_kernel_t *context, yd_group_t group,
                                                yd_ptr_t dst, const void *src, size_t bytes,
                                                uint64_t tag)
{
    yd_kernel_post_t post = yd_path_describe(YD_KERNEL_POST_PUT, dst, bytes);

    post.address = (char *)(uintptr_t)src;
    post.flags = YD_KERNEL_TAGGED;
    post.tag = tag;
    return yd_path_move(context, group, post);
}

YD_KERNEL_CALL yd_status_t yd_kernel_flush(const yd_kernel_t *context, yd_group_t group)
{
    yd_status_t status = context->slots ? YD_OK : YD_ERR_STATE;

    yd_step_meet(group);
    if (yd_step_lane(group) == 0 && status == YD_OK) {
        yd_kernel_counters_t *counters = context->counters;
        yd_kernel_post_t post = {YD_KERNEL_POST_FLUSH, 0, 0, 0, 0, NULL, 0, 0};
        uint64_t posted = yd_step_load(&counters->puts, 8);

        /* Of two flushes, the one that covers less may write last. That only costs another. */
        if (yd_step_load(&counters->flushed, 8) < posted &&
            (status = yd_path_post(context, &post, NULL, 0, 0)) == YD_OK)
            yd_step_store(&counters->flushed, 8, posted);
        yd_step_fence();
    }
    return (yd_status_t)yd_step_share(group, status);
}

/* ---- Words. One of 4 bytes is held in the low half of 8, so this needs a little-endian machine.
 * ---- */

/* 0 for a type that kernels lack. */
YD_KERNEL_CALL size_t yd_word_bytes(yd_type_t type)
{
    if ((unsigned)type > YD_DOUBLE)
        return 0;
    return type == YD_INT64 || type == YD_UINT64 || type == YD_DOUBLE ? 8 : 4;
}

YD_KERNEL_CALL uint64_t yd_word_read(const void *from, size_t bytes)
{
    uint64_t word = 0;

    if (from && bytes == 8)
        memcpy(&word, from, 8);
    else if (from && bytes == 4)
        memcpy(&word, from, 4);
    return word;
}

YD_KERNEL_CALL bool yd_word_is_less(uint64_t a, uint64_t b, yd_type_t type)
{
    return type == YD_INT32   ? (int32_t)a < (int32_t)b
           : type == YD_INT64 ? (int64_t)a < (int64_t)b
                              : a < b;
}

#define YD_WORD_COMBINE_REALS(T)                                                                   \
    do {                                                                                           \
        T x, y;                                                                                    \
        memcpy(&x, &a, sizeof x);                                                                  \
        memcpy(&y, &b, sizeof y);                                                                  \
        x = op == YD_SUM ? x + y : op == YD_PROD ? x * y : (op == YD_MIN ? y < x : y > x) ? y : x; \
        memcpy(&a, &x, sizeof x);                                                                  \
    } while (0)

YD_KERNEL_CALL uint64_t yd_word_combine(uint64_t a, uint64_t b, yd_type_t type, yd_op_t op)
{
    if (op == YD_REPLACE)
        return b;
    if (type == YD_FLOAT)
        YD_WORD_COMBINE_REALS(float);
    else if (type == YD_DOUBLE)
        YD_WORD_COMBINE_REALS(double);
    else if (op == YD_MIN || op == YD_MAX)
        a = yd_word_is_less(b, a, type) == (op == YD_MIN) ? b : a;
    else
        a = op == YD_PROD ? a * b : op == YD_AND ? a & b : op == YD_OR ? a | b : a ^ b;
    return a;
}

YD_KERNEL_CALL uint64_t yd_word_apply(char *word, const yd_kernel_post_t *post,
                                      const uint64_t *data)
{
    yd_type_t type = (yd_type_t)post->type;
    yd_op_t op = (yd_op_t)post->op;

    if (post->kind == YD_KERNEL_POST_CAS)
        return yd_step_cas(word, post->bytes, data[1], data[0]);
    if (op == YD_SUM && type <= YD_UINT64)
        return yd_step_add(word, post->bytes, data[0]);
    uint64_t seen = yd_step_load(word, post->bytes), before = ~seen;

    while (op != YD_NO_OP && seen != before) {
        before = seen;
        seen = yd_step_cas(word, post->bytes, before, yd_word_combine(before, data[0], type, op));
    }
    return seen;
}

/* `post` has YD_KERNEL_IN_SLOT unless an operand is missing. */
YD_KERNEL_CALL yd_status_t yd_word_update(const yd_kernel_t *context, yd_group_t group,
                                          const yd_kernel_post_t *post, uint64_t *data, void *old)
{
    bool is_bitwise = post->op >= YD_AND && post->op <= YD_XOR;
    bool sound = post->flags & YD_KERNEL_IN_SLOT && post->bytes &&
                 !(post->remote & (post->bytes - 1)) && post->op <= YD_NO_OP &&
                 (post->type <= YD_UINT64 || !is_bitwise);
    yd_ptr_t remote = {post->remote};
    yd_status_t status = YD_OK;

    yd_step_meet(group);
    if (yd_step_lane(group) == 0) {
        char *word =
            sound ? yd_path_reach(context, remote, post->bytes, YD_KERNEL_PLACE_ATOMICS) : NULL;

        if (word) {
            yd_step_fence();
            data[2] = yd_word_apply(word, post, data);
            yd_step_fence();
        } else {
            status = yd_path_post(context, post, data, 3, 3);
        }
    }
    status = (yd_status_t)yd_step_share(group, status);
    data[2] = yd_step_share(group, data[2]);
    if (old && status == YD_OK && post->bytes == 8)
        memcpy(old, &data[2], 8);
    else if (old && status == YD_OK)
        memcpy(old, &data[2], 4);
    return status;
}

YD_KERNEL_CALL yd_status_t yd_kernel_atomic(const yd_kernel_t *context, yd_group_t group,
                                            yd_ptr_t dst, const void *operand, void *old,
                                            yd_type_t type, yd_op_t op)
{
    yd_kernel_post_t post = yd_path_describe(YD_KERNEL_POST_ATOMIC, dst, yd_word_bytes(type));
    uint64_t data[3] = {op == YD_NO_OP ? 0 : yd_word_read(operand, post.bytes), 0, 0};

    post.flags = operand || op == YD_NO_OP ? YD_KERNEL_IN_SLOT : 0;
    post.type = (uint32_t)type;
    post.op = (uint32_t)op;
    return yd_word_update(context, group, &post, data, old);
}

YD_KERNEL_CALL yd_status_t yd_kernel_cas(const yd_kernel_t *context, yd_group_t group, yd_ptr_t dst,
                                         const void *expected, const void *desired, void *old,
                                         yd_type_t type)
{
    yd_kernel_post_t post = yd_path_describe(YD_KERNEL_POST_CAS, dst, yd_word_bytes(type));
    uint64_t data[3] = {yd_word_read(desired, post.bytes), yd_word_read(expected, post.bytes), 0};

    post.flags = expected && desired ? YD_KERNEL_IN_SLOT : 0;
    post.type = (uint32_t)type;
    post.op = YD_REPLACE;
    return yd_word_update(context, group, &post, data, old);
}

YD_KERNEL_CALL bool yd_word_meets(uint64_t now, yd_compare_t compare, uint64_t value,
                                  yd_type_t type)
{
    if (now == value)
        return compare == YD_EQ || compare == YD_LE || compare == YD_GE;
    if (yd_word_is_less(now, value, type))
        return compare == YD_NE || compare == YD_LT || compare == YD_LE;
    return compare == YD_NE || compare == YD_GT || compare == YD_GE;
}

YD_KERNEL_CALL yd_status_t yd_word_await(const yd_kernel_t *context, yd_ptr_t word,
                                         yd_compare_t compare, const void *value, yd_type_t type)
{
    yd_kernel_post_t post = yd_path_describe(YD_KERNEL_POST_GET, word, yd_word_bytes(type));
    yd_status_t status = YD_OK;
    uint64_t now = 0;

    if ((unsigned)type > YD_UINT64 || (unsigned)compare > YD_GE || !value ||
        word.bits & (post.bytes - 1)) {
        post.kind = YD_KERNEL_POST_BAD_WAIT;
        post.type = (uint32_t)type;
        post.op = (uint32_t)compare;
        return yd_path_post(context, &post, NULL, 0, 0);
    }
    const char *there = yd_path_reach(context, word, post.bytes, 0);

    for (;; yd_step_pause()) {
        if (there)
            now = yd_step_load(there, post.bytes);
        else
            status = yd_path_post_small(context, post, (char *)&now);
        if (status != YD_OK || yd_word_meets(now, compare, yd_word_read(value, post.bytes), type))
            break;
    }
    yd_step_fence();
    return status;
}

YD_KERNEL_CALL yd_status_t yd_kernel_wait_until(const yd_kernel_t *context, yd_group_t group,
                                                yd_ptr_t word, yd_compare_t compare,
                                                const void *value, yd_type_t type)
{
    yd_status_t status =
        yd_step_lane(group) == 0 ? yd_word_await(context, word, compare, value, type) : YD_OK;

    return (yd_status_t)yd_step_share(group, status);
}

#endif
