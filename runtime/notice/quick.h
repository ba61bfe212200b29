/* The short cut of a blocking take of one notice from a neighbour: it watches that neighbour's ring
 * for a moment, with nothing else in the loop. With the engine's lock, and no matching notice kept.
 */
#ifndef RUNTIME_NOTICE_QUICK_H
#define RUNTIME_NOTICE_QUICK_H

#include <yonder/notice.h>

/* False if nothing was taken. `out` may be NULL. */
bool quick_take(int source, uint64_t tag, yd_notice_t *out);

#endif
