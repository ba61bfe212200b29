/* What an operation does to one element, written with no table and no vector. */
#ifndef TESTS_RUNTIME_ARITHMETIC_H
#define TESTS_RUNTIME_ARITHMETIC_H

#include "runtime/apply/apply.h"
#include "tests/runtime/shapes.h"

#include <string.h>

static inline bool is_single(yd_type_t type)
{
    return type == YD_FLOAT || type == YD_COMPLEX_FLOAT;
}
static inline bool is_complex(yd_type_t type) { return type >= YD_COMPLEX_FLOAT; }

static inline bool is_floating(yd_type_t type)
{
    return type == YD_FLOAT || type == YD_DOUBLE || is_complex(type);
}

/* A sum or product of two floats, rounded to double first, still rounds to the right float. The
 * store keeps the compiler from fusing two steps. */
static inline double rounded(yd_type_t type, double value)
{
    volatile double stored = is_single(type) ? (double)(float)value : value;
    return stored;
}

static inline double lane_load(yd_type_t type, const char *element, size_t lane)
{
    float single;
    double value;

    if (is_single(type)) {
        memcpy(&single, element + lane * sizeof single, sizeof single);
        return (double)single;
    }
    memcpy(&value, element + lane * sizeof value, sizeof value);
    return value;
}

static inline void lane_store(yd_type_t type, char *element, size_t lane, double value)
{
    if (is_single(type))
        memcpy(element + lane * sizeof(float), &(float){(float)value}, sizeof(float));
    else
        memcpy(element + lane * sizeof value, &value, sizeof value);
}

static inline void model_floating(yd_type_t type, yd_op_t op, char *to, const char *from)
{
    double a = lane_load(type, to, 0), b = lane_load(type, from, 0), real = a;

    if (op == YD_SUM)
        real = a + b;
    else if (op == YD_PROD)
        real = rounded(type, a * b);
    else if (op == YD_MIN ? b < a : b > a)
        real = b;
    if (is_complex(type)) {
        double ai = lane_load(type, to, 1), bi = lane_load(type, from, 1);

        if (op == YD_PROD)
            real -= rounded(type, ai * bi);
        lane_store(type, to, 1,
                   op == YD_SUM ? ai + bi : rounded(type, a * bi) + rounded(type, ai * b));
    }
    lane_store(type, to, 0, real);
}

/* For little-endian machines. */
static inline void model_integer(yd_type_t type, yd_op_t op, char *to, const char *from)
{
    bool has_sign = type == YD_INT8 || type == YD_INT16 || type == YD_INT32 || type == YD_INT64;
    size_t bytes = type_bytes(type);
    uint64_t a = 0, b = 0, sign = has_sign ? (uint64_t)1 << (8 * bytes - 1) % 64 : 0;

    memcpy(&a, to, bytes);
    memcpy(&b, from, bytes);
    bool less = (a ^ sign) < (b ^ sign);
    const uint64_t results[] = {
        [YD_SUM] = a + b, [YD_PROD] = a * b, [YD_MIN] = less ? a : b, [YD_MAX] = less ? b : a,
        [YD_AND] = a & b, [YD_OR] = a | b,   [YD_XOR] = a ^ b};
    memcpy(to, &results[op], bytes);
}

static inline void model_combine(yd_type_t type, yd_op_t op, char *to, const char *from)
{
    if (op == YD_REPLACE)
        memcpy(to, from, type_bytes(type));
    else if (op < YD_REPLACE)
        (is_floating(type) ? model_floating : model_integer)(type, op, to, from);
}

static inline void model_update(yd_type_t type, yd_op_t op, char *to, const char *from,
                                const char *scale)
{
    char operand[ELEMENT_MAX_BYTES];

    memcpy(operand, from, type_bytes(type));
    if (scale)
        model_combine(type, YD_PROD, operand, scale);
    model_combine(type, op, to, operand);
}

/* Floating values stay near the unit circle, so that long products remain numbers. */
static inline void random_element(yd_type_t type, char *element)
{
    random_fill(element, type_bytes(type));
    for (size_t lane = 0; is_floating(type) && lane <= is_complex(type); lane++)
        lane_store(type, element, lane, (double)random_within(1000000) / 1300021);
}

#endif
