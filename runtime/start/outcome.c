#include "runtime/start/outcome.h"

#include "runtime/base/job.h"
#include "runtime/boot/boot.h"
#include "runtime/wire/record.h"

#include <stdlib.h>

const format_t outcome_format = {{WIRE_VERSION},
                                 0x01020304,
                                 {sizeof(int), sizeof(long), sizeof(void *), sizeof(size_t),
                                  sizeof(float), sizeof(double), alignof(uint64_t),
                                  alignof(double)}};

typedef struct {
    format_t format;
    uint32_t status;
    char contents[]; /* or the error's text */
} message_t;

static unsigned version_of(const format_t *format)
{
    const uint8_t *bytes = format->wire_version;
    return bytes[0] | (unsigned)bytes[1] << 8 | (unsigned)bytes[2] << 16 | (unsigned)bytes[3] << 24;
}

static yd_status_t check_format(int rank, const void *data, size_t bytes)
{
    static const char *const types[] = {
        "size of int",   "size of long",   "size of a pointer",     "size of size_t",
        "size of float", "size of double", "alignment of uint64_t", "alignment of double"};
    format_t format = {0};

    memcpy(&format, data, min_size(bytes, sizeof format));
    if (version_of(&format) != WIRE_VERSION)
        return ERROR(YD_ERR_MISMATCH,
                     "rank %d has wire version %u, and rank %d has %d. Link every program of the "
                     "job with the same release of Yonder.",
                     rank, version_of(&format), job.rank, WIRE_VERSION);
    if (format.byte_order != outcome_format.byte_order)
        return ERROR(YD_ERR_MISMATCH,
                     "rank %d has another byte order than rank %d. Run the job on machines of one "
                     "kind.",
                     rank, job.rank);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (format.type_sizes[i] != outcome_format.type_sizes[i])
            return ERROR(YD_ERR_MISMATCH,
                         "rank %d has other type sizes: the %s is %d there and %d on rank %d. "
                         "Build every program of the job for one ABI.",
                         rank, types[i], format.type_sizes[i], outcome_format.type_sizes[i],
                         job.rank);
    return YD_OK;
}

static message_t *pack(yd_status_t status, const void *contents, size_t *bytes)
{
    if (status != YD_OK) {
        contents = error_detail();
        *bytes = strlen(contents);
    }
    message_t *message = must_alloc(sizeof *message + *bytes);

    *message = (message_t){outcome_format, status};
    if (*bytes)
        memcpy(message->contents, contents, *bytes);
    *bytes += sizeof *message;
    return message;
}

/* Frees the message. */
static yd_status_t unpack(int rank, message_t *message, size_t bytes, void *contents, size_t wanted)
{
    yd_status_t status = check_format(rank, message, bytes);
    size_t length = bytes - min_size(bytes, sizeof *message);

    if (status == YD_OK && (bytes < sizeof *message || message->status > YD_ERR_SYSTEM ||
                            (message->status == YD_OK && length != wanted)))
        status = ERROR(YD_ERR_MISMATCH,
                       "rank %d has another build of wire version %d. Link every program of the "
                       "job with the same release of Yonder.",
                       rank, WIRE_VERSION);
    else if (status == YD_OK && message->status != YD_OK)
        status = ERROR((yd_status_t)message->status, "%.*s",
                       (int)min_size(length, ERROR_TEXT_BYTES), message->contents);
    else if (status == YD_OK && wanted)
        memcpy(contents, message->contents, wanted);
    free(message);
    return status;
}

yd_status_t outcome_look_up(const step_t *step, int rank, void *value)
{
    void *message;
    size_t bytes;
    yd_status_t status = boot_lookup(step->key, rank, &message, &bytes);

    return status == YD_OK ? unpack(rank, message, bytes, value, step->value_bytes) : status;
}

static void *judge(const void *subject, size_t *bytes)
{
    const step_t *step = subject;
    char *values = must_calloc((size_t)job.size, max_size(step->value_bytes, 1));
    void *verdict = must_calloc(step->verdict_bytes, 1);
    yd_status_t status = YD_OK;

    for (int rank = 0; rank < job.size && status == YD_OK; rank++)
        status = outcome_look_up(step, rank, values + (size_t)rank * step->value_bytes);
    if (status == YD_OK && step->judge)
        step->judge(values, verdict);
    *bytes = step->verdict_bytes;
    message_t *message = pack(status, verdict, bytes);

    free(values);
    free(verdict);
    return message;
}

static yd_status_t share(const step_t *step, yd_status_t own, const void *value, void *verdict)
{
    size_t bytes = step->value_bytes;
    void *message = pack(own, value, &bytes);
    yd_status_t status = boot_exchange(step->key, message, bytes);

    free(message);
    if (status == YD_OK)
        status = boot_conclude(step->key, judge, step, &message, &bytes);
    return status == YD_OK ? unpack(0, message, bytes, verdict, step->verdict_bytes) : status;
}

yd_status_t outcome_share(const step_t *step, yd_status_t status, const void *value, void *verdict)
{
    if (status == YD_OK)
        return share(step, status, value, verdict);
    char *detail = must_strdup(error_detail());

    /* The first rank to print may end the job, so each must be able to give the cause. */
    error_describe("rank %d could not start: %s", job.rank, detail);
    share(step, status, value, verdict);
    error_describe("%s", detail);
    free(detail);
    return status;
}
