#include "runtime/engine/request.h"

#include "runtime/base/handle.h"

#include <stdlib.h>

static handles_t requests;

void request_complete(void *request, yd_status_t status)
{
    request_t *completed = request;

    completed->done = true;
    completed->status = status;
    if (UNLIKELY(status != YD_OK))
        completed->error = must_strdup(error_detail());
    engine_wake_sleepers();
}

static bool is_done(void *request) { return ((request_t *)request)->done; }

void request_describe(void *request, text_t *text)
{
    request_t *pending = request;

    pending->kind->describe(pending->owner, text);
    if (pending->handle)
        text_add(text, " (a request of %s)", pending->call);
}

static yd_status_t outcome(request_t *request)
{
    yd_status_t audited = UNLIKELY(request->audit) ? request->audit(request->audited) : YD_OK;

    if (LIKELY(request->status == YD_OK))
        return audited;
    if (request->handle)
        error_describe("%s failed: %s", request->call, request->error);
    else
        error_describe("%s", request->error);
    free(request->error);
    return request->status;
}

yd_status_t request_conclude(request_t *request, yd_req_t *req)
{
    if (!req) {
        /* Callers have checked that they may block, so this can't fail. */
        if (!request->done)
            wait_until_over(&(wait_t){request->call, is_done, request_describe, request, 0});
        return outcome(request);
    }
    if (request->done && !(request->audit && request->status == YD_OK))
        return request_release(request, req);
    request->handle = handle_new(&requests, request);
    *req = (yd_req_t)(uintptr_t)request->handle;
    return YD_OK;
}

yd_status_t request_find(yd_req_t handle, request_t **out)
{
    *out = handle_find(&requests, (uintptr_t)handle);
    if (LIKELY(*out))
        return YD_OK;
    return ERROR(YD_ERR_ARG,
                 "%p is not a request. Pass one that a call gave, and that no test or wait has "
                 "freed.",
                 (void *)handle);
}

yd_status_t request_release(request_t *request, yd_req_t *req)
{
    yd_status_t status = outcome(request);

    if (request->handle)
        handle_drop(&requests, request->handle);
    free(request);
    *req = NULL;
    return status;
}

static const char *abandoned_call;

static void abandon(void *object)
{
    request_t *request = object;

    abandoned_call = request->call;
    if (!request->done && request->kind->cancel)
        request->kind->cancel(request->owner);
    free(request->audited);
    free(request->error);
    free(request);
}

size_t request_stop(const char **call)
{
    size_t count = requests.live;

    handles_clear(&requests, abandon);
    *call = abandoned_call;
    return count;
}
