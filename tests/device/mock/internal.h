#ifndef TESTS_DEVICE_MOCK_INTERNAL_H
#define TESTS_DEVICE_MOCK_INTERNAL_H

#include "runtime/device/cuda_driver.h"
#include "tests/device/mock/mock.h"

#include <stdbool.h>

enum {
    INVALID_VALUE = 1,
    NO_DEVICE = 100,
    INVALID_CONTEXT = 201,
    NOT_SUPPORTED = 801,
    LAUNCH_FAILED = 719
};

DRIVER_CALLS(DRIVER_DECLARE_CALL)

extern mock_cuda_t mock_cuda;

bool mock_in_context(void);
bool mock_lacks(const char *feature);

#endif
