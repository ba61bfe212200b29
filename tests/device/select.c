/* Listing and choosing devices in a job, with three of the mock's on two_sockets.xml. */
#include "tests/device/support.h"

static int device_of(int rank)
{
    yd_device_t device;

    CHECK_OK(yd_rank_device(rank, &device));
    return device.index;
}

static void test_list(void)
{
    yd_device_t devices[3] = {0};
    size_t count;

    CHECK_OK(yd_device_list(NULL, 0, &count));
    CHECK_EQ(count, 3);
    CHECK_OK(yd_device_list(devices, 2, &count));
    CHECK(count == 3 && devices[2].kind == YD_DEVICE_NONE);
    CHECK_OK(yd_device_list(devices, 3, &count));
    CHECK(devices[2].kind == YD_DEVICE_CUDA && devices[2].index == 2 && devices[2].numa_node == 1);
    CHECK_EQ(devices[2].memory_bytes, MOCK_DEVICE_BYTES);
    CHECK(strcmp(devices[2].name, "Mock 2") == 0 && strcmp(devices[2].pci, "0000:30:00.0") == 0);
    CHECK(strcmp(devices[2].uuid, "GPU-c0c1c2c3-c4c5-c6c7-c8c9-cacbcccdcecf") == 0);
    CHECK_REFUSED(yd_device_list(NULL, 1, &count), YD_ERR_ARG, "`devices`");
}

static void test_choosing(void)
{
    yd_ptr_t ptr;

    CHECK_REFUSED(yd_device_select("7"), YD_ERR_UNSUPPORTED,
                  "cuda:2 (GPU-c0c1c2c3, 0000:30:00.0, numa:1)");
    CHECK_REFUSED(yd_device_select(NULL), YD_ERR_ARG, "`name`");
    CHECK_OK(yd_device_select(me == 0 ? "none" : "GPU-b0"));
    settle();
    CHECK(device_of(0) == -1 && device_of(ranks - 1) == 1);
    CHECK_STATUS(yd_alloc(YD_WORLD, 8, ON_DEVICE(), &ptr), YD_ERR_UNSUPPORTED);
    /* The rank that fails first returns at once, and mustn't choose again while others still ask.
     */
    settle();

    CHECK_OK(yd_device_select(me == 0 ? "numa:1" : "0000:20:00.0"));
    ptr = allocate(true, 8, ON_DEVICE());
    CHECK(device_of(0) == 2 && device_of(1) == 1);
    CHECK_REFUSED(yd_device_select("cuda:0"), YD_ERR_STATE, "already uses");
    CHECK_OK(yd_device_select(me == 0 ? "2" : "1"));
    release(true, ptr);
}

/* The argument has a digit for each rank's device, or is "unknown" if YONDER_DEVICE names none. */
int main(int argc, char **argv)
{
    yd_ptr_t ptr;

    CHECK_EQ(argc, 2);
    job_start();
    if (strcmp(argv[1], "unknown") == 0) {
        CHECK_REFUSED(yd_alloc_local(8, ON_DEVICE(), &ptr), YD_ERR_UNSUPPORTED, "YONDER_DEVICE=");
        CHECK_REFUSED(yd_rank_device(next, &(yd_device_t){0}), YD_ERR_UNSUPPORTED,
                      "names no device");
    } else {
        for (int rank = 0; rank < ranks; rank++)
            CHECK_EQ(device_of(rank), argv[1][rank] - '0');
    }
    settle();
    test_list();
    test_choosing();
    return job_end();
}
