/* Fortran's numeric kinds as C types. */
#ifndef CAF_NUMBERS_H
#define CAF_NUMBERS_H

#include <float.h>
#include <stdint.h>

__extension__ typedef __int128 caf_int128_t;
__extension__ typedef unsigned __int128 caf_uint128_t;

/* Where real(10) exists it takes 16 bytes, as real(16) does. */
#if LDBL_MANT_DIG == 64
#define CAF_HAS_REAL10 1
__extension__ typedef __float128 caf_real16_t;
typedef _Complex float __attribute__((mode(TC))) caf_complex16_t;
#else
#define CAF_HAS_REAL10 0
typedef long double caf_real16_t;
typedef long double _Complex caf_complex16_t;
#endif

/* X(kind, C type) */
#define CAF_INTEGER_KINDS(X)                                                                       \
    X(1, int8_t) X(2, int16_t) X(4, int32_t) X(8, int64_t) X(16, caf_int128_t)
#define CAF_REAL_KINDS(X) X(4, float) X(8, double) X(10, long double) X(16, caf_real16_t)

enum { CAF_LARGEST_KIND = 16 };

#endif
