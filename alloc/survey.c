#include "alloc/survey.h"

#include "alloc/block.h"
#include "runtime/device/device.h"
#include "runtime/segment/segment.h"
#include "runtime/stream/inquiry.h"

#include <inttypes.h>

static yd_status_t find_space(uint64_t subject, void *answer)
{
    yd_ptr_t ptr = {subject};
    heap_t *heap = heap_of(ptr_segment(ptr));
    yd_space_t *space = answer;
    block_t block;
    char *address;

    if (ptr_segment(ptr) == SEGMENT_EXPOSED) {
        yd_status_t status = segment_resolve(ptr, 0, 0, &address);
        if (status == YD_OK)
            *space = YD_SPACE_DEFAULT;
        return status;
    }
    if (!heap || !block_describe(heap, ptr_offset(ptr), 1, &block) || block.state != BLOCK_LIVE ||
        ptr_offset(ptr) - block.place.offset >= max_size(block.wish.bytes, 1))
        return ERROR(YD_ERR_BOUNDS,
                     "offset %#" PRIx64
                     " lies in none of rank %d's allocations. Check the pointer, "
                     "and that its memory hasn't been freed.",
                     ptr_offset(ptr), job.rank);
    *space = block.wish.space;
    return YD_OK;
}

static yd_status_t find_device(uint64_t subject, void *answer)
{
    (void)subject;
    return device_chosen(answer);
}

void survey_start(void)
{
    inquiry_set_finder(INQUIRY_SPACE, find_space, sizeof(yd_space_t));
    inquiry_set_finder(INQUIRY_DEVICE, find_device, sizeof(yd_device_t));
}

yd_status_t survey_space(yd_ptr_t ptr, yd_space_t *out)
{
    return inquiry_find("yd_ptr_space", INQUIRY_SPACE, ptr.bits, ptr_rank(ptr), out);
}

yd_status_t survey_device(int rank, yd_device_t *out)
{
    return inquiry_find("yd_rank_device", INQUIRY_DEVICE, 0, rank, out);
}
