/* The loops in AVX-512. */
#if defined(__x86_64__)
#define VECTOR_BYTES 64
#define LOOP_ATTRIBUTES __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#include "runtime/apply/loops.h"

const loops_t loops_avx512 = {"AVX-512", {EACH_TYPE(LIST_LOOPS)}};
#else
#include "runtime/apply/table.h" /* C forbids an empty file */
#endif
