/* A stand-in for NVIDIA's driver, built as libcuda.so.1, with which the library's device paths run
 * on any machine. It is strict where the real one may forgive: the host can't load its memory, a
 * copy happens only when its stream is awaited, and a call outside a context fails.
 *
 *   MOCK_CUDA_DEVICES   how many there are, at PCI buses 0x10, 0x20 and so on; 1 by default
 *   MOCK_CUDA_LOADABLE  the host's threads can load its memory, and so play kernels
 *   MOCK_CUDA_LACKS     "ipc", "managed" or both */
#ifndef TESTS_DEVICE_MOCK_H
#define TESTS_DEVICE_MOCK_H

#include <stdatomic.h>
#include <stddef.h>

#define MOCK_DEVICE_BYTES ((size_t)256 << 20)

/* Exported as `mock_cuda`. */
typedef struct {
    atomic_int holdings;           /* allocations, mappings, pinned ranges and contexts */
    atomic_int frees_while_mapped; /* by another process, which CUDA leaves undefined */
    atomic_int copies_to_mapped;   /* into another process's memory */
    atomic_bool broken;            /* set by a test: copies fail, as after a kernel's fault */
} mock_cuda_t;

#endif
