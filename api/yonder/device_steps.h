/* The few steps that differ between a CUDA kernel and a host's thread. Include <yonder/device.h>.
 */
#ifndef YONDER_DEVICE_STEPS_H
#define YONDER_DEVICE_STEPS_H

#ifdef __CUDACC__

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error                                                                                             \
    "<yonder/device.h> needs -arch=sm_70 or later, where the threads of a warp can wait for each other"
#endif

typedef uint4 yd_step_wide_t;

YD_KERNEL_CALL unsigned yd_step_lanes(yd_group_t group)
{
    return group == YD_BLOCK ? blockDim.x * blockDim.y * blockDim.z : group == YD_WARP ? 32 : 1;
}

YD_KERNEL_CALL unsigned yd_step_lane(yd_group_t group)
{
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    return group == YD_BLOCK ? thread : group == YD_WARP ? thread % 32 : 0;
}

YD_KERNEL_CALL void yd_step_meet(yd_group_t group)
{
    if (group == YD_BLOCK)
        __syncthreads();
    else if (group == YD_WARP)
        __syncwarp();
    asm volatile("" ::: "memory");
}

/* A barrier that gives every thread the first one's value. */
YD_KERNEL_CALL uint64_t yd_step_share(yd_group_t group, uint64_t value)
{
    __shared__ uint64_t shared;

    if (group == YD_BLOCK && yd_step_lane(group) == 0)
        shared = value;
    yd_step_meet(group);
    if (group != YD_BLOCK)
        return group == YD_WARP ? __shfl_sync(0xffffffff, value, 0) : value;
    value = shared;
    __syncthreads();
    return value;
}

/* The host can't name a kernel's stack or its shared memory. */
YD_KERNEL_CALL bool yd_step_host_can_name(const void *address) { return __isGlobal(address); }
YD_KERNEL_CALL void yd_step_fence(void) { __threadfence_system(); }
YD_KERNEL_CALL void yd_step_pause(void) { __nanosleep(200); }

/* The rest work on an aligned word of 4 or 8 bytes, and order nothing. */
YD_KERNEL_CALL uint64_t yd_step_load(const void *word, size_t bytes)
{
    return bytes == 8 ? *(const volatile uint64_t *)word : *(const volatile uint32_t *)word;
}

YD_KERNEL_CALL void yd_step_store(void *word, size_t bytes, uint64_t value)
{
    if (bytes == 8)
        *(volatile uint64_t *)word = value;
    else
        *(volatile uint32_t *)word = (uint32_t)value;
}

YD_KERNEL_CALL uint64_t yd_step_add(void *word, size_t bytes, uint64_t value)
{
    return bytes == 8 ? atomicAdd_system((unsigned long long *)word, value)
                      : atomicAdd_system((unsigned *)word, (unsigned)value);
}

YD_KERNEL_CALL uint64_t yd_step_cas(void *word, size_t bytes, uint64_t expected, uint64_t desired)
{
    return bytes == 8 ? atomicCAS_system((unsigned long long *)word, expected, desired)
                      : atomicCAS_system((unsigned *)word, (unsigned)expected, (unsigned)desired);
}

#else

#include <sched.h>

typedef struct __attribute__((may_alias)) {
    uint64_t halves[2];
} yd_step_wide_t;

/* Each of the host's threads is a warp and a block by itself, unless a test defines larger ones. */
#ifndef YD_STEP_OWN_GROUPS
YD_KERNEL_CALL unsigned yd_step_lanes(yd_group_t group) { return (void)group, 1; }
YD_KERNEL_CALL unsigned yd_step_lane(yd_group_t group) { return (void)group, 0; }
YD_KERNEL_CALL void yd_step_meet(yd_group_t group) { (void)group; }
YD_KERNEL_CALL uint64_t yd_step_share(yd_group_t group, uint64_t value)
{
    return (void)group, value;
}
YD_KERNEL_CALL bool yd_step_host_can_name(const void *address) { return (void)address, true; }
#else
YD_BEGIN_DECLS
unsigned yd_step_lanes(yd_group_t group);
unsigned yd_step_lane(yd_group_t group);
void yd_step_meet(yd_group_t group);
uint64_t yd_step_share(yd_group_t group, uint64_t value);
bool yd_step_host_can_name(const void *address);
YD_END_DECLS
#endif

YD_KERNEL_CALL void yd_step_fence(void) { yd_membar(); }
YD_KERNEL_CALL void yd_step_pause(void) { sched_yield(); }

/* These also acquire and release, since ThreadSanitizer doesn't follow fences. */
YD_KERNEL_CALL uint64_t yd_step_load(const void *word, size_t bytes)
{
    return bytes == 8 ? __atomic_load_n((const uint64_t *)word, __ATOMIC_ACQUIRE)
                      : __atomic_load_n((const uint32_t *)word, __ATOMIC_ACQUIRE);
}

YD_KERNEL_CALL void yd_step_store(void *word, size_t bytes, uint64_t value)
{
    if (bytes == 8)
        __atomic_store_n((uint64_t *)word, value, __ATOMIC_RELEASE);
    else
        __atomic_store_n((uint32_t *)word, (uint32_t)value, __ATOMIC_RELEASE);
}

YD_KERNEL_CALL uint64_t yd_step_add(void *word, size_t bytes, uint64_t value)
{
    return bytes == 8 ? __atomic_fetch_add((uint64_t *)word, value, __ATOMIC_ACQ_REL)
                      : __atomic_fetch_add((uint32_t *)word, (uint32_t)value, __ATOMIC_ACQ_REL);
}

YD_KERNEL_CALL uint64_t yd_step_cas(void *word, size_t bytes, uint64_t expected, uint64_t desired)
{
    return bytes == 8 ? __sync_val_compare_and_swap((uint64_t *)word, expected, desired)
                      : __sync_val_compare_and_swap((uint32_t *)word, (uint32_t)expected,
                                                    (uint32_t)desired);
}

#endif
#endif
