/* Asking any rank where its memory lives. Call these with no lock held. */
#ifndef ALLOC_SURVEY_H
#define ALLOC_SURVEY_H

#include <yonder/space.h>

void survey_start(void);

/* `ptr` has passed segment_check_pointer, and `rank` exists. */
yd_status_t survey_space(yd_ptr_t ptr, yd_space_t *out);
yd_status_t survey_device(int rank, yd_device_t *out);

#endif
