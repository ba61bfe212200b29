/* The loops in AVX2. */
#if defined(__x86_64__)
#define VECTOR_BYTES 32
#define LOOP_ATTRIBUTES __attribute__((target("avx2")))
#include "runtime/apply/loops.h"

const loops_t loops_avx2 = {"AVX2", {EACH_TYPE(LIST_LOOPS)}};
#else
#include "runtime/apply/table.h" /* C forbids an empty file */
#endif
