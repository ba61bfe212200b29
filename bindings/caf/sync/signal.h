/* Counted signals, for SYNC IMAGES and events. A signal is a notice, which wakes a sleeping image
 * at once. Its tag is a pointer into the receiver's memory, so it is no tag of the program's. */
#ifndef CAF_SIGNAL_H
#define CAF_SIGNAL_H

#include "bindings/caf/images/status.h"

yd_status_t caf_signal(yd_ptr_t place);

/* Takes one signal to this image's `place` from `rank`, which may be YD_ANY_RANK. It returns 0, or
 * the status of the sender if none can come any more. */
int caf_signal_await(yd_ptr_t place, int rank);

/* Takes one if it is there. */
bool caf_signal_take(yd_ptr_t place, int rank);

#endif
