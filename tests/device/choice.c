/* Naming and sharing out devices. two_sockets.xml has processors 0-1 with devices 0 and 1, and
 * processors 2-3 with device 2. It doesn't know device 3. */
#include "runtime/device/choice.h"
#include "tests/harness/check.h"

enum { DEVICES = 4, KNOWN = 0x7 };

static yd_device_t devices[DEVICES];

static void check_name(const char *name, int wanted)
{
    int matches = 0;

    for (int i = 0; i < DEVICES; i++)
        matches |= choice_matches(name, "cuda", &devices[i]) << i;
    if (matches != wanted)
        FAIL("\"%s\" matches %#x, and should match %#x", name, matches, wanted);
}

/* Each digit of `cpus` is the set of processors of one rank in turn; of `wanted`, its device. */
static void check_shares(const char *cpus, uint64_t allowed, const char *wanted)
{
    char actual[9] = "";

    for (unsigned i = 0; cpus[i]; i++) {
        choice_t choice = {topology_hwloc(), devices, DEVICES, .turn = i};

        choice.cpus.words[0] = strtoul((char[]){cpus[i], '\0'}, NULL, 16);
        actual[i] = (char)('0' + choice_share_out(&choice, allowed));
    }
    CHECK_CONTAINS(actual, wanted);
}

int main(void)
{
    for (int i = 0; i < DEVICES; i++) {
        devices[i].index = i;
        snprintf(devices[i].pci, sizeof devices[i].pci, "00000000:%02X:00.0", 0x10 * (i + 1));
        snprintf(devices[i].uuid, sizeof devices[i].uuid, "GPU-ab%d1-cd", i);
        choice_locate(topology_hwloc(), &devices[i]);
    }
    CHECK(devices[1].numa_node == 0 && devices[2].numa_node == 1 && devices[3].numa_node == -1);
    CHECK(strcmp(devices[2].pci, "0000:30:00.0") == 0);

    check_name("auto", 0xf);
    check_name("CUDA", 0xf);
    check_name("2", 0x4);
    check_name("Cuda:1", 0x2);
    check_name("numa:0", 0x3);
    check_name("30:00.0", 0x4);
    check_name("00000000:40:00.0", 0x8);
    check_name("gpu-AB1", 0x2);
    check_name("GPU-ab01-cd", 0x1);
    for (const char *const *name =
             (const char *[]){"", "4", "-1", "1x", "cuda:", "numa:-1", "numa:7", "GPU-", "30:00",
                              "1:30:00.0", "GPU-ab01-cde", "hip", NULL};
         *name; name++)
        check_name(*name, 0);

    check_shares("1248", 0xf, "0122");
    check_shares("3c", 0xf, "02");
    check_shares("ffffff", KNOWN, "012012");
    check_shares("48", 0x3, "01");
    check_shares("1", 0xc, "2");
    topology_stop();
    return 0;
}
