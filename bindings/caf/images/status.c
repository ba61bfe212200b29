#include "bindings/caf/images/status.h"

yd_ptr_t caf_records;

static yd_ptr_t status_word(int rank)
{
    return yd_ptr_add(yd_ptr_on(caf_records, rank), offsetof(caf_record_t, status));
}

void caf_status_publish(caf_stat_t status)
{
    int32_t value = (int32_t)status;
    yd_attr_t remote = {.flags = YD_REMOTE};

    yd_atomic(status_word(yd_rank()), &value, NULL, YD_INT32, YD_REPLACE, &remote, NULL);
}

int caf_status_of(int rank)
{
    int32_t status = 0;

    if (yd_atomic(status_word(rank), NULL, &status, YD_INT32, YD_NO_OP, &caf_returning, NULL) !=
        YD_OK)
        return CAF_STAT_FAILED_IMAGE;
    return status;
}

void caf_absent_note(caf_absent_t *absent, int status, int image)
{
    if (status != 0 && status != absent->status && absent->status != CAF_STAT_STOPPED_IMAGE)
        *absent = (caf_absent_t){status, image};
}

bool caf_absent_report(caf_absent_t absent, const caf_report_t *report)
{
    return absent.status == 0 ||
           caf_fail(report, (caf_stat_t)absent.status,
                    "image %d has %s. Give STAT= to go on without it.", absent.image,
                    absent.status == CAF_STAT_STOPPED_IMAGE ? "stopped" : "failed");
}
