#include "tests/api/support/element.h"

typedef enum { SIGNED, UNSIGNED, REAL, COMPLEX } family_t;

static const struct {
    size_t bytes;
    family_t family;
} types[TYPES] = {
    [YD_INT8] = {1, SIGNED},
    [YD_UINT8] = {1, UNSIGNED},
    [YD_INT16] = {2, SIGNED},
    [YD_UINT16] = {2, UNSIGNED},
    [YD_INT32] = {4, SIGNED},
    [YD_UINT32] = {4, UNSIGNED},
    [YD_INT64] = {8, SIGNED},
    [YD_UINT64] = {8, UNSIGNED},
    [YD_FLOAT] = {4, REAL},
    [YD_DOUBLE] = {8, REAL},
    [YD_COMPLEX_FLOAT] = {8, COMPLEX},
    [YD_COMPLEX_DOUBLE] = {16, COMPLEX},
};

/* An integer is `bits`, and a real number has no imaginary part. */
typedef struct {
    uint64_t bits;
    double part[2];
} value_t;

size_t element_bytes(yd_type_t type) { return types[type].bytes; }
bool element_is_integer(yd_type_t type) { return types[type].family <= UNSIGNED; }

bool element_takes(yd_type_t type, yd_op_t op)
{
    if (op == YD_AND || op == YD_OR || op == YD_XOR)
        return element_is_integer(type);
    return (op != YD_MIN && op != YD_MAX) || types[type].family != COMPLEX;
}

/* Where the low bytes of a 64-bit integer lie within it. */
static size_t low_bytes(size_t bytes)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint64_t) - bytes : 0;
}

static bool is_single(yd_type_t type) { return type == YD_FLOAT || type == YD_COMPLEX_FLOAT; }

static value_t load(yd_type_t type, const char *from)
{
    size_t bytes = element_bytes(type);
    value_t value = {0};
    float single[2] = {0};

    if (element_is_integer(type)) {
        memcpy((char *)&value.bits + low_bytes(bytes), from, bytes);
    } else if (is_single(type)) {
        memcpy(single, from, bytes);
        value = (value_t){.part = {(double)single[0], (double)single[1]}};
    } else {
        memcpy(value.part, from, bytes);
    }
    return value;
}

static void store(yd_type_t type, char *to, value_t value)
{
    size_t bytes = element_bytes(type);
    const float single[2] = {(float)value.part[0], (float)value.part[1]};

    if (element_is_integer(type))
        memcpy(to, (char *)&value.bits + low_bytes(bytes), bytes);
    else
        memcpy(to, is_single(type) ? (const void *)single : value.part, bytes);
}

static bool is_less(yd_type_t type, value_t a, value_t b)
{
    unsigned spare = 64 - 8 * (unsigned)element_bytes(type);
    uint64_t sign = types[type].family == SIGNED ? UINT64_C(1) << 63 : 0;

    if (element_is_integer(type))
        return (a.bits << spare ^ sign) < (b.bits << spare ^ sign);
    return a.part[0] < b.part[0];
}

static value_t combine(yd_type_t type, yd_op_t op, value_t a, value_t b)
{
    switch (op) {
    case YD_SUM:
        return (value_t){a.bits + b.bits, {a.part[0] + b.part[0], a.part[1] + b.part[1]}};
    case YD_PROD:
        return (value_t){a.bits * b.bits,
                         {a.part[0] * b.part[0] - a.part[1] * b.part[1],
                          a.part[0] * b.part[1] + a.part[1] * b.part[0]}};
    case YD_MIN:
        return is_less(type, b, a) ? b : a;
    case YD_MAX:
        return is_less(type, a, b) ? b : a;
    case YD_AND:
        return (value_t){.bits = a.bits & b.bits};
    case YD_OR:
        return (value_t){.bits = a.bits | b.bits};
    case YD_XOR:
        return (value_t){.bits = a.bits ^ b.bits};
    default:
        return b;
    }
}

static double small_number(uint64_t *state)
{
    double size = (double)(1 + random_below(state, 7));

    return random_below(state, 2) ? size : -size;
}

void elements_random(uint64_t *state, yd_type_t type, void *data, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        value_t value = {.bits = random_next(state)};

        value.part[0] = small_number(state);
        value.part[1] = small_number(state);
        store(type, (char *)data + i * element_bytes(type), value);
    }
}

void elements_apply(yd_type_t type, yd_op_t op, void *inout, const void *in, const void *scale,
                    size_t count)
{
    for (size_t i = 0; i < count && op != YD_NO_OP; i++) {
        char *element = (char *)inout + i * element_bytes(type);
        value_t operand = load(type, (const char *)in + i * element_bytes(type));

        if (scale)
            operand = combine(type, YD_PROD, load(type, scale), operand);
        store(type, element, combine(type, op, load(type, element), operand));
    }
}
