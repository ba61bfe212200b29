/* Inline forms of the arithmetic of <yonder/array.h>. Include <yonder.h>. */
#ifndef YONDER_ARRAY_INLINE_H
#define YONDER_ARRAY_INLINE_H

#include <yonder/array.h>
#include <yonder/inline.h>

YD_INLINE size_t yd_inline_divide(size_t n, size_t divisor, int shift)
{
    return shift >= 0 ? n >> shift : n / divisor;
}

/* Takes `n` as signed, and rounds down. A step seldom passes more than one block or round. */
YD_INLINE size_t yd_inline_divide_signed(size_t n, size_t divisor, int shift)
{
    if (n < 2 * divisor)
        return n >= divisor;
    return (ptrdiff_t)n < 0 ? ~yd_inline_divide(~n, divisor, shift)
                            : yd_inline_divide(n, divisor, shift);
}

YD_INLINE yd_array_pos_t yd_inline_array_locate(const yd_array_t *array, size_t index)
{
    size_t blocks = yd_inline_divide(index, array->block, array->block_shift);
    size_t rounds = yd_inline_divide(blocks, (size_t)array->size, array->size_shift);
    size_t phase = index - blocks * array->block;
    yd_array_pos_t pos = {rounds * array->block + phase, phase,
                          (int)(blocks - rounds * (size_t)array->size)};
    return pos;
}

YD_INLINE size_t yd_inline_array_index(const yd_array_t *array, int owner, size_t local)
{
    size_t rounds = yd_inline_divide(local, array->block, array->block_shift);
    return local + (rounds * ((size_t)array->size - 1) + (size_t)owner) * array->block;
}

YD_INLINE size_t yd_inline_array_local_count(const yd_array_t *array, int owner)
{
    size_t before = (size_t)owner * array->block;
    size_t left = array->rest > before ? array->rest - before : 0;

    if (!YD_LIKELY((unsigned)owner < (unsigned)array->size))
        return 0;
    return array->dealt + (left < array->block ? left : array->block);
}

YD_INLINE yd_array_pos_t yd_inline_array_step(const yd_array_t *array, yd_array_pos_t pos,
                                              ptrdiff_t steps)
{
    size_t phase = pos.phase + (size_t)steps, start = pos.local - pos.phase;

    if (phase >= array->block) {
        size_t blocks = yd_inline_divide_signed(phase, array->block, array->block_shift);
        size_t owner = (size_t)pos.owner + blocks;
        size_t rounds = yd_inline_divide_signed(owner, (size_t)array->size, array->size_shift);

        phase -= blocks * array->block;
        start += rounds * array->block;
        pos.owner = (int)(owner - rounds * (size_t)array->size);
    }
    pos.phase = phase;
    pos.local = start + phase;
    return pos;
}

YD_INLINE yd_ptr_t yd_inline_array_element(const yd_array_t *array, yd_array_pos_t pos, bool exists)
{
    const uint64_t place = ((uint64_t)1 << YD_ABI_RANK_SHIFT) - 1;
    yd_ptr_t ptr = {YD_ABI_REFUSED};

    if (YD_LIKELY(exists))
        ptr.bits = ((uint64_t)array->members[pos.owner] << YD_ABI_RANK_SHIFT) +
                   (array->base.bits & place) + pos.local * array->element_bytes;
    return ptr;
}

YD_INLINE yd_ptr_t yd_inline_array_ptr(const yd_array_t *array, size_t index)
{
    return yd_inline_array_element(array, yd_inline_array_locate(array, index),
                                   index < array->count);
}

YD_INLINE yd_ptr_t yd_inline_array_pos_ptr(const yd_array_t *array, yd_array_pos_t pos)
{
    return yd_inline_array_element(array, pos,
                                   pos.local < yd_inline_array_local_count(array, pos.owner));
}

#define yd_array_ptr(...) yd_inline_array_ptr(__VA_ARGS__)
#define yd_array_locate(...) yd_inline_array_locate(__VA_ARGS__)
#define yd_array_index(...) yd_inline_array_index(__VA_ARGS__)
#define yd_array_local_count(...) yd_inline_array_local_count(__VA_ARGS__)
#define yd_array_step(...) yd_inline_array_step(__VA_ARGS__)
#define yd_array_pos_ptr(...) yd_inline_array_pos_ptr(__VA_ARGS__)

#endif
