/* A question is an access, its shape if it has one, its subscripts and a value, which has data only
 * for CAF_SET. An answer is a value. Addresses in them say only whether there is such a piece. */
#include "bindings/caf/accessors/serve.h"

#include "bindings/caf/accessors/table.h"
#include "bindings/caf/base/descriptor.h"
#include "bindings/caf/memory/question.h"

static void add_value(caf_buffer_t *buffer, const caf_value_t *value)
{
    caf_buffer_add(buffer, value, sizeof *value);
    if (value->array)
        caf_buffer_add(buffer, value->array, caf_descriptor_bytes(value->array));
    caf_buffer_add(buffer, caf_value_data(value), caf_value_bytes(value));
}

static caf_descriptor_t *read_descriptor(char **cursor)
{
    return (void *)caf_next_piece(cursor, caf_descriptor_bytes((void *)*cursor));
}

static caf_value_t *read_value(char *cursor)
{
    caf_value_t *value = (void *)caf_next_piece(&cursor, sizeof *value);

    value->owned = false;
    if (value->array) {
        value->array = read_descriptor(&cursor);
        value->array->data = cursor;
    }
    value->data = cursor;
    return value;
}

static void add_access(caf_buffer_t *question, const caf_access_t *access)
{
    caf_question_init(question);
    caf_buffer_add(question, access, sizeof *access);
    if (access->shape)
        caf_buffer_add(question, access->shape, caf_descriptor_bytes(access->shape));
    caf_buffer_add(question, access->subscripts, access->subscript_bytes);
}

static caf_access_t *read_access(char **cursor)
{
    caf_access_t *access = (void *)caf_next_piece(cursor, sizeof *access);

    if (access->shape)
        access->shape = read_descriptor(cursor);
    access->subscripts = caf_next_piece(cursor, access->subscript_bytes);
    access->function = caf_accessor_find(access->hash, access->index);
    access->address = yd_ptr_local(access->coarray);
    return access;
}

static void serve_get(const caf_access_t *access, caf_value_t value, caf_buffer_t *answer,
                      const caf_report_t *report)
{
    caf_descriptor_t array;
    int32_t present = 0;

    value.data = &present;
    value.array = value.array ? &array : NULL;
    if (!caf_access_run(access, &value, report))
        return;
    add_value(answer, &value);
    caf_value_release(&value);
}

void caf_serve(char *cursor, caf_buffer_t *answer, const caf_report_t *report)
{
    const caf_access_t *access = read_access(&cursor);

    if (!access->function)
        caf_fail(report, CAF_STAT_ERROR,
                 "image %d lacks the code for this statement. Run one program on all images.",
                 access->image);
    else if (access->action == CAF_SET)
        caf_access_run(access, read_value(cursor), report);
    else
        serve_get(access, *(const caf_value_t *)(void *)cursor, answer, report);
}

bool caf_far_get(const caf_access_t *access, caf_value_t *value, caf_buffer_t *answer,
                 size_t expected_bytes, const caf_report_t *report)
{
    caf_buffer_t question;

    add_access(&question, access);
    caf_buffer_add(&question, value, sizeof *value);
    char *cursor = caf_ask(yd_ptr_rank(access->coarray), &question, answer,
                           sizeof(caf_descriptor_t) + expected_bytes, report);
    if (cursor)
        *value = *read_value(cursor);
    return cursor != NULL;
}

void caf_far_set(const caf_access_t *access, const caf_value_t *value, const caf_report_t *report)
{
    caf_buffer_t question;

    add_access(&question, access);
    add_value(&question, value);
    caf_tell(yd_ptr_rank(access->coarray), &question, report);
}
