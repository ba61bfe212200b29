#include "runtime/start/card.h"

#include "runtime/base/job.h"
#include "runtime/base/map.h"
#include "runtime/boot/boot.h"
#include "runtime/settings/settings.h"
#include "runtime/wire/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

const card_format_t card_own_format = {{WIRE_VERSION},
                                       0x01020304,
                                       {sizeof(int), sizeof(long), sizeof(void *), sizeof(size_t),
                                        sizeof(float), sizeof(double), alignof(uint64_t),
                                        alignof(double)}};

static uint64_t identify_machine(void)
{
    char name[256] = "", boot[64] = "";
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

    gethostname(name, sizeof name - 1);
    if (fd >= 0) {
        if (read(fd, boot, sizeof boot - 1) < 0)
            boot[0] = '\0';
        close(fd);
    }
    return hash_bytes(hash_bytes(0, name, strlen(name)), boot, strlen(boot));
}

static void write_card(card_t *card, yd_status_t status, node_key_t key)
{
    struct stat pids = {0};

    memset(card, 0, sizeof *card);
    stat("/proc/self/ns/pid", &pids);
    card->format = card_own_format;
    card->machine = identify_machine();
    card->circle = hash_mix(hash_mix(card->machine + pids.st_ino) + geteuid());
    if (getrandom(&card->random, sizeof card->random, GRND_NONBLOCK) < 0)
        card->random = hash_mix(clock_now());
    card->node_key = key;
    card->nodes = (uint32_t)min_size(max_size(settings.nodes, 1), MAX_RANKS);
    card->status = (uint8_t)status;
    card->through_ucx = settings.transport == TRANSPORT_UCX;
    card->stats = settings.stats;
    if (status == YD_OK)
        topology_own_cpus(&card->cpus);
}

static unsigned version_of(const card_format_t *format)
{
    const uint8_t *bytes = format->wire_version;
    return bytes[0] | (unsigned)bytes[1] << 8 | (unsigned)bytes[2] << 16 | (unsigned)bytes[3] << 24;
}

static yd_status_t check_format(int rank, const void *data, size_t bytes)
{
    static const char *const types[] = {
        "size of int",   "size of long",   "size of a pointer",     "size of size_t",
        "size of float", "size of double", "alignment of uint64_t", "alignment of double"};
    card_format_t format = {0};

    memcpy(&format, data, min_size(bytes, sizeof format));
    if (version_of(&format) != WIRE_VERSION)
        return ERROR(YD_ERR_MISMATCH,
                     "rank %d has wire version %u, and this rank has %d. Link every program of the "
                     "job with the same release of Yonder.",
                     rank, version_of(&format), WIRE_VERSION);
    if (format.byte_order != card_own_format.byte_order)
        return ERROR(YD_ERR_MISMATCH,
                     "rank %d has another byte order (%#x). Run the job on machines of one kind.",
                     rank, format.byte_order);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (format.type_sizes[i] != card_own_format.type_sizes[i])
            return ERROR(
                YD_ERR_MISMATCH,
                "rank %d has other type sizes: the %s is %d there and %d here. Build every "
                "program of the job for one ABI.",
                rank, types[i], format.type_sizes[i], card_own_format.type_sizes[i]);
    if (bytes != sizeof(card_t))
        return ERROR(YD_ERR_MISMATCH,
                     "rank %d has another build of wire version %d. Link every program of the job "
                     "with the same release of Yonder.",
                     rank, WIRE_VERSION);
    return YD_OK;
}

yd_status_t card_report_failure(int rank, unsigned status)
{
    return ERROR(status <= YD_ERR_SYSTEM ? (yd_status_t)status : YD_ERR_SYSTEM,
                 "rank %d could not start. See that rank's message.", rank);
}

static yd_status_t read_cards(card_t *cards)
{
    yd_status_t status = YD_OK;

    for (int rank = 0; rank < job.size && status == YD_OK; rank++) {
        void *data;
        size_t bytes;

        status = boot_lookup(CARD_KEY, rank, &data, &bytes);
        if (status != YD_OK)
            break;
        status = check_format(rank, data, bytes);
        if (status == YD_OK)
            memcpy(&cards[rank], data, sizeof *cards);
        if (status == YD_OK && cards[rank].status != YD_OK)
            status = card_report_failure(rank, cards[rank].status);
        free(data);
    }
    return status;
}

/* Numbers the distinct keys in the order in which they first appear. */
static int number_of(map_t *numbers, uint64_t key)
{
    uintptr_t number = (uintptr_t)map_find(numbers, key);

    if (!number) {
        number = numbers->count + 1;
        map_insert(numbers, key, (void *)number);
    }
    return (int)number - 1;
}

typedef struct {
    int ranks, placed;
    uint32_t nodes; /* as its first rank says */
} machine_t;

/* Gives the number of nodes. A machine's ranks are split into runs as even as can be. */
static size_t place_ranks(const card_t *cards)
{
    machine_t *machines = must_calloc((size_t)job.size, sizeof *machines);
    map_t machine_numbers = {0}, node_numbers = {0};

    job.machine_of = must_calloc((size_t)job.size, sizeof *job.machine_of);
    job.node_of = must_calloc((size_t)job.size, sizeof *job.node_of);
    for (int rank = 0; rank < job.size; rank++) {
        job.machine_of[rank] = number_of(&machine_numbers, cards[rank].machine);
        if (machines[job.machine_of[rank]].ranks++ == 0)
            machines[job.machine_of[rank]].nodes = cards[rank].nodes;
    }
    for (int rank = 0; rank < job.size; rank++) {
        machine_t *machine = &machines[job.machine_of[rank]];
        uint64_t part = (uint64_t)machine->placed * machine->nodes / (uint64_t)machine->ranks;

        if (rank == job.rank) {
            job.machine_index = machine->placed;
            job.machine_ranks = machine->ranks;
        }
        machine->placed++;
        job.node_of[rank] = number_of(
            &node_numbers, cards[rank].through_ucx ? (uint64_t)rank : cards[rank].circle + part);
    }
    size_t nodes = node_numbers.count;

    map_clear(&machine_numbers, NULL);
    map_clear(&node_numbers, NULL);
    free(machines);
    return nodes;
}

static void bind_rank(const card_t *cards)
{
    topology_cpus_t *cpus = must_calloc((size_t)job.machine_ranks, sizeof *cpus);

    for (int rank = 0, index = 0; rank < job.size; rank++)
        if (job.machine_of[rank] == job.machine_of[job.rank])
            cpus[index++] = cards[rank].cpus;
    job.crowded = topology_place_rank(cpus, job.machine_ranks, job.machine_index);
    free(cpus);
}

yd_status_t cards_exchange(yd_status_t status, node_key_t *key, bool *needs_network)
{
    card_t *cards = must_calloc((size_t)job.size, sizeof *cards);

    write_card(&cards[job.rank], status, *key);
    yd_status_t exchanged = boot_exchange_cards(CARD_KEY, &cards[job.rank], sizeof *cards);

    if (status == YD_OK)
        status = exchanged == YD_OK ? read_cards(cards) : exchanged;
    if (status == YD_OK) {
        job.key = cards[0].random;
        *needs_network = place_ranks(cards) > 1;
        bind_rank(cards);
        for (int rank = job.size - 1; rank >= 0; rank--) {
            *key = job_is_neighbour(rank) ? cards[rank].node_key : *key;
            settings.stats |= cards[rank].stats;
        }
    }
    free(cards);
    return status;
}
