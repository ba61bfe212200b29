/* Accumulates and atomics against plain arithmetic, in every instruction set of this processor. */
#include "runtime/apply/table.h"
#include "runtime/base/error.h"
#include "runtime/node/node.h"
#include "tests/runtime/arithmetic.h"

enum { ARENA = 2 * SHAPE_REACH + 64, ROUNDS = 16, USER_BYTES = 24 };

static node_rank_t part;
static shape_t to_shape, from_shape;
static alignas(16) char source[ARENA], target[ARENA], expected[ARENA];

static void fill_shape(const shape_t *shape, char *base, yd_type_t type)
{
    for (size_t i = 0; i < shape->total; i += type_bytes(type))
        random_element(type, base + shape->place[i]);
}

static void test_cursors(const accumulate_t *how, size_t skew)
{
    yd_type_t type = how->operation->type;
    yd_op_t op = how->operation->op;
    size_t element = type_bytes(type), base = SHAPE_REACH + skew;
    char old[SHAPE_MAX_BYTES], expected_old[SHAPE_MAX_BYTES];
    bool fetch = random_below(2);
    cursor_t to, from, result;
    layout_t packed;

    shape_make(&to_shape, element);
    shape_make(&from_shape, element);
    fill_shape(&to_shape, target + base, type);
    fill_shape(&from_shape, source + SHAPE_REACH + 1, type);
    memcpy(expected, target, ARENA);
    size_t total = min_size(to_shape.total, from_shape.total);
    for (size_t i = 0; i < total; i += element) {
        char *place = expected + base + to_shape.place[i];
        memcpy(expected_old + i, place, element);
        model_update(type, op, place, source + SHAPE_REACH + 1 + from_shape.place[i], how->scale);
    }

    layout_contiguous(&packed, total);
    cursor_init(&result, &packed, old, 0);
    cursor_init(&to, &to_shape.layout, target + base, 0);
    cursor_init(&from, &from_shape.layout, source + SHAPE_REACH + 1, 0);
    for (size_t left = total, bytes; left > 0; left -= bytes) {
        bytes = random_below(2) ? left : element * random_below(left / element + 1);
        apply_accumulate(how, &to, op == YD_NO_OP ? NULL : &from, fetch ? &result : NULL, bytes);
    }
    CHECK(memcmp(target, expected, ARENA) == 0);
    CHECK(!fetch || memcmp(old, expected_old, total) == 0);
}

static void test_rows(const accumulate_t *how, size_t skew)
{
    yd_type_t type = how->operation->type;
    size_t element = how->operation->element, bytes = element * random_below(200 / element);
    size_t rows = random_below(5), base = SHAPE_REACH + skew;
    ptrdiff_t stride = random_within(random_below(2) ? 20 : 3000) * (ptrdiff_t)element;

    for (size_t i = 0; i < rows * bytes; i += element) {
        ptrdiff_t place = (ptrdiff_t)(base + i % bytes) + (ptrdiff_t)(i / bytes) * stride;
        random_element(type, source + i);
        random_element(type, target + place);
        memcpy(expected + place, target + place, element);
    }
    for (size_t i = 0; i < rows * bytes; i += element)
        model_update(type, how->operation->op,
                     expected + base + i % bytes + (ptrdiff_t)(i / bytes) * stride, source + i,
                     how->scale);
    apply_accumulate_rows(how, target + base, stride, source, (ptrdiff_t)bytes, bytes, rows);
    CHECK(memcmp(target, expected, ARENA) == 0);
}

static void test_operation(const operation_t *operation)
{
    for (int round = 0; round < ROUNDS; round++) {
        char scale[ELEMENT_MAX_BYTES];
        accumulate_t how = {.target.ptr = ptr_make(0, SEGMENT_HEAP, SHAPE_REACH),
                            .operation = operation,
                            .scale = round % 2 ? scale : NULL,
                            .as_atomics = round < 2};
        size_t skew = how.as_atomics ? 0 : random_below(16);

        random_element(operation->type, scale);
        test_cursors(&how, skew);
        test_rows(&how, skew);
    }
}

static void test_scale(yd_type_t type)
{
    size_t element = type_bytes(type), bytes = 336;
    char scale[ELEMENT_MAX_BYTES];

    random_element(type, scale);
    for (size_t i = 1; i <= bytes; i += element) {
        random_element(type, target + i);
        memcpy(expected + i, target + i, element);
        model_combine(type, YD_PROD, expected + i, scale);
    }
    apply_scale(type, target + 1, scale, bytes / element);
    CHECK(memcmp(target, expected, ARENA) == 0);
}

static void test_cas(yd_type_t type)
{
    apply_target_t place = {ptr_make(0, SEGMENT_HEAP, 0), 0};
    size_t bytes = type_bytes(type);
    alignas(16) unsigned char word[ELEMENT_MAX_BYTES] = {0};
    unsigned char zero[ELEMENT_MAX_BYTES] = {0}, negative_zero[ELEMENT_MAX_BYTES] = {0};
    unsigned char nan[ELEMENT_MAX_BYTES], old[ELEMENT_MAX_BYTES];

    negative_zero[(bytes - 1) % ELEMENT_MAX_BYTES] = 0x80;
    memset(nan, 0xff, sizeof nan);
    apply_cas(place, word, negative_zero, nan, old, type);
    CHECK(memcmp(word, zero, bytes) == 0 && memcmp(old, zero, bytes) == 0);
    apply_cas(place, word, zero, nan, NULL, type);
    apply_cas(place, word, nan, negative_zero, old, type);
    CHECK(memcmp(word, negative_zero, sizeof word) == 0 && memcmp(old, nan, bytes) == 0);
}

static void subtract_whole_elements(void *inout, const void *in, size_t count, void *user)
{
    CHECK(((char *)inout - (char *)user) % USER_BYTES == 0);
    for (size_t i = 0; i < count * USER_BYTES; i++)
        ((unsigned char *)inout)[i] -= ((const unsigned char *)in)[i];
}

/* Rows longer than a stripe, of elements that don't divide it. */
static void test_user_operation(void)
{
    enum { BYTES = 7000 * USER_BYTES, STRIDE = BYTES + USER_BYTES };
    operation_t operation = {.op = YD_USER_OP_FIRST,
                             .element = USER_BYTES,
                             .fn = subtract_whole_elements,
                             .user = target};
    accumulate_t how = {.target.ptr = ptr_make(0, SEGMENT_HEAP, 5), .operation = &operation};

    random_fill(source, BYTES);
    for (size_t i = 0; i < BYTES; i++) {
        expected[i] = (char)(expected[i] - source[i]);
        expected[STRIDE + i] = (char)(expected[STRIDE + i] - source[i]);
    }
    apply_accumulate_rows(&how, target, STRIDE, source, 0, BYTES, 2);
    CHECK(memcmp(target, expected, ARENA) == 0);
}

static void test_type(yd_type_t type)
{
    for (yd_op_t op = YD_SUM; op <= YD_NO_OP; op++) {
        bool bitwise = op >= YD_AND && op <= YD_XOR, ordering = op == YD_MIN || op == YD_MAX;
        bool defined = !(bitwise && is_floating(type)) && !(ordering && is_complex(type));
        operation_t operation;

        CHECK(operation_builtin(&operation, type, op) == (defined ? YD_OK : YD_ERR_ARG));
        if (defined)
            test_operation(&operation);
    }
    test_scale(type);
    test_cas(type);
}

int main(void)
{
    const loops_t *sets[LOOPS_MAX_SETS];
    int count = loops_available(sets);
    operation_t operation;

    node = (node_t){.count = 1, .parts = &part};
    apply_start();
    CHECK(loops == sets[count - 1]);
    for (int set = 0; set < count; set++) {
        loops = sets[set];
        for (yd_type_t type = YD_INT32; type <= YD_COMPLEX_DOUBLE; type++)
            test_type(type);
    }
    test_user_operation();
    for (int i = 0; i < NODE_STRIPES; i++)
        CHECK(part.stripes[i].holder == 0);

    CHECK(operation_builtin(&operation, (yd_type_t)TYPE_COUNT, YD_SUM) == YD_ERR_ARG);
    CHECK(operation_builtin(&operation, YD_INT32, (yd_op_t)SCALED_SUM) == YD_ERR_ARG);
    CHECK(operation_builtin(&operation, YD_DOUBLE, YD_XOR) == YD_ERR_ARG);
    CHECK(strstr(error_detail(), "YD_XOR is not defined on YD_DOUBLE. Use one of YD_SUM, "));
    return 0;
}
