/* Puts and gets of one value. The value of a put is on this stack, so its non-blocking form copies
 * it as the blocking one does, which doesn't wait for the target either. */
#include "bindings/armci/transfer.h"

static int put_value(const char *call, void *value, void *dst, int bytes, int proc)
{
    transfer_t put = {call, true, NULL, YD_XFER_PUT, proc};
    return transfer_contiguous(&put, value, dst, bytes);
}

static void get_value(const char *call, void *src, void *value, int bytes, int proc)
{
    transfer_t get = {call, true, NULL, YD_XFER_GET, proc};
    transfer_contiguous(&get, src, value, bytes);
}

int ARMCI_PutValueInt(int value, void *dst, int proc)
{
    return put_value(__func__, &value, dst, sizeof value, proc);
}

int ARMCI_NbPutValueInt(int value, void *dst, int proc, armci_hdl_t *handle)
{
    (void)handle;
    return put_value(__func__, &value, dst, sizeof value, proc);
}

int ARMCI_GetValueInt(void *src, int proc)
{
    int value;
    get_value(__func__, src, &value, sizeof value, proc);
    return value;
}

int ARMCI_PutValueLong(long value, void *dst, int proc)
{
    return put_value(__func__, &value, dst, sizeof value, proc);
}

int ARMCI_NbPutValueLong(long value, void *dst, int proc, armci_hdl_t *handle)
{
    (void)handle;
    return put_value(__func__, &value, dst, sizeof value, proc);
}

long ARMCI_GetValueLong(void *src, int proc)
{
    long value;
    get_value(__func__, src, &value, sizeof value, proc);
    return value;
}

int ARMCI_PutValueFloat(float value, void *dst, int proc)
{
    return put_value(__func__, &value, dst, sizeof value, proc);
}

int ARMCI_NbPutValueFloat(float value, void *dst, int proc, armci_hdl_t *handle)
{
    (void)handle;
    return put_value(__func__, &value, dst, sizeof value, proc);
}

float ARMCI_GetValueFloat(void *src, int proc)
{
    float value;
    get_value(__func__, src, &value, sizeof value, proc);
    return value;
}

int ARMCI_PutValueDouble(double value, void *dst, int proc)
{
    return put_value(__func__, &value, dst, sizeof value, proc);
}

int ARMCI_NbPutValueDouble(double value, void *dst, int proc, armci_hdl_t *handle)
{
    (void)handle;
    return put_value(__func__, &value, dst, sizeof value, proc);
}

double ARMCI_GetValueDouble(void *src, int proc)
{
    double value;
    get_value(__func__, src, &value, sizeof value, proc);
    return value;
}

PROFILED(ARMCI_GetValueDouble, PARMCI_GetValueDouble);
PROFILED(ARMCI_GetValueFloat, PARMCI_GetValueFloat);
PROFILED(ARMCI_GetValueInt, PARMCI_GetValueInt);
PROFILED(ARMCI_GetValueLong, PARMCI_GetValueLong);
PROFILED(ARMCI_NbPutValueDouble, PARMCI_NbPutValueDouble);
PROFILED(ARMCI_NbPutValueFloat, PARMCI_NbPutValueFloat);
PROFILED(ARMCI_NbPutValueInt, PARMCI_NbPutValueInt);
PROFILED(ARMCI_NbPutValueLong, PARMCI_NbPutValueLong);
PROFILED(ARMCI_PutValueDouble, PARMCI_PutValueDouble);
PROFILED(ARMCI_PutValueFloat, PARMCI_PutValueFloat);
PROFILED(ARMCI_PutValueInt, PARMCI_PutValueInt);
PROFILED(ARMCI_PutValueLong, PARMCI_PutValueLong);
