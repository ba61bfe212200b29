/* A grid that fills rank 0's GPU puts 256 MiB to rank 1, which shares it. That has to reach 90% of
 * the speed of cudaMemcpy within the device. */
#include <stdio.h>
#include <vector>
#include <yonder/device.h>

enum { BYTES = 256 << 20, SLICE = 64 << 10, THREADS = 256, ROUNDS = 20 };

static __global__ void put_slices(yd_kernel_t context, yd_ptr_t to, const char *from)
{
    size_t at = (size_t)blockIdx.x * SLICE;

    yd_kernel_put(&context, YD_BLOCK, yd_kernel_ptr_add(to, at), from + at, SLICE);
}

static void must(cudaError_t error)
{
    if (error != cudaSuccess)
        yd_abort(1, cudaGetErrorString(error));
}

template <typename F> static double best_gigabytes_per_second(F copy)
{
    cudaEvent_t start, end;
    float best = 1e9, milliseconds;

    must(cudaEventCreate(&start));
    must(cudaEventCreate(&end));
    for (int round = 0; round < ROUNDS; round++) {
        must(cudaEventRecord(start));
        copy();
        must(cudaGetLastError());
        must(cudaEventRecord(end));
        must(cudaEventSynchronize(end));
        must(cudaEventElapsedTime(&milliseconds, start, end));
        best = milliseconds < best ? milliseconds : best;
    }
    return BYTES / 1e6 / best;
}

static bool measure(yd_ptr_t own, const std::vector<uint32_t> &words)
{
    yd_kernel_t context = YD_KERNEL_INIT;
    yd_ptr_t theirs = yd_ptr_on(own, yd_size() - 1);
    char *to = (char *)yd_ptr_device(own), *from;
    yd_device_t device;

    yd_rank_device(0, &device);
    must(cudaSetDevice(device.index));
    must(cudaMalloc(&from, BYTES));
    must(cudaMemcpy(from, words.data(), BYTES, cudaMemcpyHostToDevice));
    double driver = best_gigabytes_per_second(
        [&] { must(cudaMemcpy(to, from, BYTES, cudaMemcpyDeviceToDevice)); });
    yd_kernel_open(&context);
    double kernel = best_gigabytes_per_second(
        [&] { put_slices<<<BYTES / SLICE, THREADS>>>(context, theirs, from); });
    yd_kernel_close(&context);
    must(cudaFree(from));
    printf("%s: a grid's puts %.0f GB/s, cudaMemcpy %.0f GB/s: %.0f%%\n", device.name, kernel,
           driver, 100 * kernel / driver);
    return kernel >= 0.9 * driver;
}

int main(void)
{
    std::vector<uint32_t> words(BYTES / 4), arrived(words);
    yd_mem_attr_t attr = {};
    yd_ptr_t own;

    for (uint32_t i = 0; i < words.size(); i++)
        words[i] = i * 2654435761U;
    yd_init();
    attr.space = YD_SPACE_DEVICE;
    yd_alloc(YD_WORLD, BYTES, &attr, &own);
    bool fast = yd_rank() != 0 || measure(own, words);
    yd_complete(YD_WORLD);
    yd_get(arrived.data(), own, BYTES, NULL, NULL);
    if (arrived != words)
        yd_abort(1, "the data is wrong");
    yd_free(YD_WORLD, own);
    yd_finalize();
    return !fast;
}
