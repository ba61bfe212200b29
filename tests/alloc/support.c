#include "tests/alloc/support.h"

#include <dirent.h>
#include <sys/stat.h>

yd_ptr_t allocate(bool symmetric, size_t bytes, const yd_mem_attr_t *attr)
{
    yd_ptr_t ptr = {0};

    CHECK_OK(symmetric ? yd_alloc(YD_WORLD, bytes, attr, &ptr) : yd_alloc_local(bytes, attr, &ptr));
    CHECK_EQ(yd_ptr_rank(ptr), me);
    return ptr;
}

void release(bool symmetric, yd_ptr_t ptr)
{
    CHECK_OK(symmetric ? yd_free(YD_WORLD, ptr) : yd_free_local(ptr));
}

yd_ptr_t from_next(yd_ptr_t mine)
{
    yd_ptr_t *all = zeros((size_t)ranks * sizeof *all);

    CHECK_OK(yd_allgather(YD_WORLD, all, &mine, sizeof mine, NULL));
    yd_ptr_t theirs = all[next];
    free(all);
    return theirs;
}

void check_usable(yd_ptr_t mine, size_t bytes)
{
    static uint64_t round;
    char *data = zeros(bytes);

    round += (uint64_t)ranks;
    pattern_fill(data, bytes, round + (uint64_t)me);
    CHECK_OK(yd_put(from_next(mine), data, bytes, NULL, NULL));
    settle();
    CHECK(pattern_holds(yd_ptr_local(mine), bytes, round + (uint64_t)previous));
    free(data);
}

size_t backed_bytes(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t bytes = 0;

    CHECK(folder != NULL);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char target[64] = "";
        struct stat file;

        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
            strstr(target, "yonder-heap") && fstatat(dirfd(folder), entry->d_name, &file, 0) == 0)
            bytes += (size_t)file.st_blocks * 512;
    }
    closedir(folder);
    return bytes;
}

size_t proc_kib(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    char line[256];
    size_t bytes = 0;

    CHECK(file != NULL);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            bytes += strtoul(line + strlen(label), NULL, 10) * KIB;
    fclose(file);
    return bytes;
}
