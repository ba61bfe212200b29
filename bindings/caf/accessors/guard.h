/* An accessor follows a component's pointer without looking at it, so an unallocated one shows only
 * as a segmentation fault. */
#ifndef CAF_GUARD_H
#define CAF_GUARD_H

#include <stdbool.h>

/* Runs function(argument), and returns false if a fault cut it short. Other faults go to whatever
 * handler the program had. */
bool caf_guarded(void (*function)(void *), void *argument);

#endif
