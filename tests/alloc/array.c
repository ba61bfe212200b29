/* Block-cyclic arrays, against dealing the elements out one by one. */
#include "tests/alloc/support.h"

static void check_position(const yd_array_t *array, size_t index, yd_array_pos_t wanted)
{
    yd_array_pos_t pos = yd_array_locate(array, index);
    yd_ptr_t ptr =
        yd_ptr_add(yd_ptr_on(array->base, yd_team_translate(array->team, wanted.owner, YD_WORLD)),
                   (ptrdiff_t)(wanted.local * sizeof(uint64_t)));

    CHECK(pos.owner == wanted.owner && pos.local == wanted.local && pos.phase == wanted.phase);
    CHECK_EQ(yd_array_index(array, wanted.owner, wanted.local), index);
    CHECK(yd_array_ptr(array, index).bits == ptr.bits &&
          (yd_array_ptr)(array, index).bits == ptr.bits);
    for (size_t from = 0; from < array->count; from += 1 + array->count / 5) {
        /* By way of a position before the array's start. */
        pos = yd_array_step(array, yd_array_locate(array, from), -1000);
        pos = yd_array_step(array, pos, 1000 + (ptrdiff_t)index - (ptrdiff_t)from);
        CHECK(pos.phase == wanted.phase && yd_array_pos_ptr(array, pos).bits == ptr.bits);
    }
}

static void test_shape(yd_team_t team, size_t count, size_t block)
{
    size_t members = (size_t)yd_team_size(team), *dealt = zeros(members * sizeof *dealt);
    size_t each = block ? block : (count + members - 1) / members;
    yd_array_pos_t pos = {0};
    yd_array_t array;
    uint64_t word;

    CHECK_OK(yd_array_alloc(team, count, sizeof word, block, NULL, &array));
    for (uint64_t index = 0; index < count; index++) {
        pos.local = dealt[pos.owner]++;
        check_position(&array, index, pos);
        if (index % members == (size_t)array.rank)
            CHECK_OK(yd_put(yd_array_ptr(&array, index), &index, sizeof index, NULL, NULL));
        if (++pos.phase == each)
            pos = (yd_array_pos_t){.owner = (pos.owner + 1) % (int)members};
    }
    CHECK_OK(yd_complete(team));
    for (int owner = -1; owner <= array.size; owner++)
        CHECK_EQ(yd_array_local_count(&array, owner),
                 owner < 0 || owner == array.size ? 0 : dealt[owner]);
    const uint64_t *mine = yd_ptr_local(array.base);
    for (size_t local = 0; local < dealt[array.rank]; local++)
        CHECK_EQ(mine[local], yd_array_index(&array, array.rank, local));
    CHECK_STATUS(yd_get(&word, yd_array_ptr(&array, count), sizeof word, NULL, NULL), YD_ERR_ARG);
    CHECK_OK(yd_array_free(&array));
    CHECK_EQ(yd_ptr_rank(yd_array_ptr(&array, 0)), -1);
    CHECK_REFUSED(yd_array_free(&array), YD_ERR_ARG, "freed already");
    free(dealt);
}

static void test_bad_input(void)
{
    yd_array_t array;

    CHECK_REFUSED(yd_array_alloc(YD_WORLD, 10, 0, 1, NULL, &array), YD_ERR_ARG, "0 bytes");
    CHECK_REFUSED(yd_array_alloc(YD_WORLD, SIZE_MAX, 8, 1, NULL, &array), YD_ERR_NOMEM, "1 TiB");
    CHECK_REFUSED(yd_array_alloc(YD_WORLD, 10, 8, 1, NULL, NULL), YD_ERR_ARG, "NULL");
    CHECK_REFUSED(yd_array_free(NULL), YD_ERR_ARG, "NULL");
    if (ranks > 1)
        CHECK_REFUSED(yd_array_alloc(YD_WORLD, 10, 8, 1 + (size_t)me, NULL, &array),
                      YD_ERR_MISMATCH, "differ");
}

int main(void)
{
    static const size_t counts[] = {0, 1, 64, 101}, blocks[] = {0, 1, 3, 8, 101, SIZE_MAX};
    yd_team_t reversed;

    job_start();
    CHECK_OK(yd_team_split(YD_WORLD, me == 2, -me, &reversed));
    for (size_t i = 0; i < COUNT(counts) * COUNT(blocks); i++)
        test_shape(i % 5 % 2 ? reversed : YD_WORLD, counts[i / COUNT(blocks)],
                   blocks[i % COUNT(blocks)]);
    test_bad_input();
    CHECK_OK(yd_team_free(&reversed));
    return job_end();
}
