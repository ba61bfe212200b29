/* Waiting until a word of local memory meets a condition. */
#ifndef RUNTIME_WATCH_H
#define RUNTIME_WATCH_H

#include "runtime/engine/request.h"

#include <yonder/completion.h>

typedef struct {
    const void *word;
    size_t bytes;
    bool is_signed;
    yd_compare_t compare;
    uint64_t value; /* as watch_read gives it */
} condition_t;

/* Reads an aligned integer, widened and shifted so that it compares as an unsigned one. */
uint64_t watch_read(const void *word, size_t bytes, bool is_signed);
bool watch_is_met(const condition_t *condition);

/* With the engine's lock. */
void watch_start(const condition_t *condition, request_t *request);

#endif
