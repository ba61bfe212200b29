/* The loops in the vectors that every processor of the architecture has. */
#define VECTOR_BYTES 16
#define LOOP_ATTRIBUTES
#include "runtime/apply/loops.h"

#if defined(__x86_64__)
#define INSTRUCTIONS "SSE2"
#elif defined(__aarch64__)
#define INSTRUCTIONS "NEON"
#else
#define INSTRUCTIONS "baseline"
#endif

const loops_t loops_baseline = {INSTRUCTIONS, {EACH_TYPE(LIST_LOOPS)}};
