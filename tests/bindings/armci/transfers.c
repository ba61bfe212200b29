/* Random transfers of every form, against a model of the target's memory. */
#include "tests/bindings/armci/common.h"

#include <complex.h>

enum { BYTES = 1 << 16, ROUNDS = 81, MOST_LEVELS = 8, MOST_BLOCKS = 2500 };
typedef enum { PUT, GET, ACC } kind_t;
typedef enum { BLOCKING, HANDLE, IMPLICIT } waiting_t;

static const int element_bytes[] = {4, 8, 4, 8, 8, 16};

typedef union {
    int i;
    long l;
    float f;
    double d;
    float complex c;
    double complex z;
} value_t;

typedef struct {
    kind_t kind;
    waiting_t waiting;
    int type;
    value_t scale;
    armci_hdl_t *handle;
} plan_t;

static _Alignas(16) char model[BYTES], local[BYTES], expected[BYTES];
static char *remote;
static unsigned seed;

static int draw(int limit) { return rand_r(&seed) % limit; }

static value_t value_of(int type, int real, int imaginary)
{
    switch (type) {
    case ARMCI_ACC_INT:
        return (value_t){.i = real};
    case ARMCI_ACC_LNG:
        return (value_t){.l = real};
    case ARMCI_ACC_FLT:
        return (value_t){.f = (float)real};
    case ARMCI_ACC_DBL:
        return (value_t){.d = real};
    case ARMCI_ACC_CPL:
        return (value_t){.c = (float)real + (float)imaginary * I};
    default:
        return (value_t){.z = real + imaginary * I};
    }
}

static void add_scaled(const plan_t *plan, char *to, const char *from)
{
    size_t bytes = (size_t)element_bytes[plan->type];
    value_t sum = {.z = 0}, term = {.z = 0};

    memcpy(&sum, to, bytes);
    memcpy(&term, from, bytes);
    if (plan->type == ARMCI_ACC_INT)
        sum.i += plan->scale.i * term.i;
    else if (plan->type == ARMCI_ACC_LNG)
        sum.l += plan->scale.l * term.l;
    else if (plan->type == ARMCI_ACC_FLT)
        sum.f += plan->scale.f * term.f;
    else if (plan->type == ARMCI_ACC_DBL)
        sum.d += plan->scale.d * term.d;
    else if (plan->type == ARMCI_ACC_CPL)
        sum.c += plan->scale.c * term.c;
    else
        sum.z += plan->scale.z * term.z;
    memcpy(to, &sum, bytes);
}

static void model_block(const plan_t *plan, int there, int here, int bytes)
{
    if (plan->kind == PUT)
        memcpy(model + there, local + here, (size_t)bytes);
    else if (plan->kind == GET)
        memcpy(expected + here, model + there, (size_t)bytes);
    for (int at = 0; plan->kind == ACC && at < bytes; at += element_bytes[plan->type])
        add_scaled(plan, model + there + at, local + here + at);
}

static void run_contiguous(plan_t *p)
{
    int bytes = element_bytes[p->type] * draw(draw(2) ? 4 : 2000), there = 16 * draw(100);
    char *r = remote + there;
    bool blocks = p->waiting == BLOCKING;

    model_block(p, there, 0, bytes);
    if (p->kind == PUT)
        CHECK_OK(blocks ? ARMCI_Put(local, r, bytes, next)
                        : ARMCI_NbPut(local, r, bytes, next, p->handle));
    else if (p->kind == GET)
        CHECK_OK(blocks ? ARMCI_Get(r, local, bytes, next)
                        : ARMCI_NbGet(r, local, bytes, next, p->handle));
    else
        CHECK_OK(blocks ? ARMCI_Acc(p->type, &p->scale, local, r, bytes, next)
                        : ARMCI_NbAcc(p->type, &p->scale, local, r, bytes, next, p->handle));
}

typedef struct {
    int levels, count[MOST_LEVELS + 1], remote[MOST_LEVELS], local[MOST_LEVELS];
} shape_t;

static void model_level(const plan_t *plan, const shape_t *s, int level, int there, int here)
{
    if (level == 0)
        model_block(plan, there, here, s->count[0]);
    for (int i = 0; level > 0 && i < s->count[level]; i++)
        model_level(plan, s, level - 1, there + i * s->remote[level - 1],
                    here + i * s->local[level - 1]);
}

static void run_strided(plan_t *p)
{
    int element = element_bytes[p->type], there = BYTES / 2;
    shape_t s = {.levels = draw(MOST_LEVELS + 1), .count = {element * (1 + draw(3))}};
    int remote_span = s.count[0], local_span = s.count[0];
    char *r = remote + there;
    bool blocks = p->waiting == BLOCKING;

    for (int i = 0; i < s.levels; i++) {
        s.count[i + 1] = draw(50) ? 1 + draw(s.levels > 3 ? 2 : 7) : 0;
        remote_span += element * draw(2);
        s.remote[i] = draw(4) ? remote_span : -remote_span;
        s.local[i] = local_span + element * draw(2);
        remote_span *= s.count[i + 1];
        local_span = s.local[i] * s.count[i + 1];
    }
    model_level(p, &s, s.levels, there, 0);
    if (p->kind == PUT)
        CHECK_OK(
            blocks ? ARMCI_PutS(local, s.local, r, s.remote, s.count, s.levels, next)
                   : ARMCI_NbPutS(local, s.local, r, s.remote, s.count, s.levels, next, p->handle));
    else if (p->kind == GET)
        CHECK_OK(
            blocks ? ARMCI_GetS(r, s.remote, local, s.local, s.count, s.levels, next)
                   : ARMCI_NbGetS(r, s.remote, local, s.local, s.count, s.levels, next, p->handle));
    else
        CHECK_OK(blocks ? ARMCI_AccS(p->type, &p->scale, local, s.local, r, s.remote, s.count,
                                     s.levels, next)
                        : ARMCI_NbAccS(p->type, &p->scale, local, s.local, r, s.remote, s.count,
                                       s.levels, next, p->handle));
}

/* Remote blocks may repeat, as in a scatter with accumulation. */
static void run_vector(plan_t *p)
{
    static void *theres[2][MOST_BLOCKS], *heres[2][MOST_BLOCKS];
    armci_giov_t v[2];
    int here = 0, element = element_bytes[p->type];
    bool blocks = p->waiting == BLOCKING, gets = p->kind == GET;

    for (int k = 0; k < 2; k++) {
        v[k] = (armci_giov_t){gets ? theres[k] : heres[k], gets ? heres[k] : theres[k],
                              element * (k + 1), draw(k == 0 && draw(4) == 0 ? MOST_BLOCKS : 20)};
        for (int i = 0; i < v[k].ptr_array_len; i++, here += v[k].bytes) {
            int there = element * draw(BYTES / element - 2);
            theres[k][i] = remote + there;
            heres[k][i] = local + here;
            model_block(p, there, here, v[k].bytes);
        }
    }
    if (p->kind == PUT)
        CHECK_OK(blocks ? ARMCI_PutV(v, 2, next) : ARMCI_NbPutV(v, 2, next, p->handle));
    else if (gets)
        CHECK_OK(blocks ? ARMCI_GetV(v, 2, next) : ARMCI_NbGetV(v, 2, next, p->handle));
    else
        CHECK_OK(blocks ? ARMCI_AccV(p->type, &p->scale, v, 2, next)
                        : ARMCI_NbAccV(p->type, &p->scale, v, 2, next, p->handle));
}

static void run_one(int type, int round, const char *source)
{
    static void (*const forms[])(plan_t *) = {run_contiguous, run_strided, run_vector};
    armci_hdl_t handle;
    plan_t plan = {round % 3, round / 3 % 3, type, {.z = 0}, NULL};

    plan.scale = draw(2) ? value_of(type, 1, draw(2)) : value_of(type, draw(5) - 2, draw(3));
    plan.handle = plan.waiting == HANDLE ? &handle : NULL;
    ARMCI_INIT_HANDLE(&handle);
    memcpy(local, source, BYTES);
    memcpy(expected, source, BYTES);
    forms[round / 9 % 3](&plan);
    if (plan.waiting == HANDLE)
        CHECK_OK(ARMCI_Wait(&handle));
    else if (plan.waiting == IMPLICIT)
        CHECK_OK(draw(2) ? ARMCI_WaitProc(next) : ARMCI_WaitAll());
    CHECK(memcmp(local, expected, BYTES) == 0);
}

static void test_type(int type)
{
    static char source[BYTES];
    shared_t shared = shared_new(BYTES);

    remote = shared.base[next];
    memset(model, 0, BYTES);
    for (int at = 0; at < BYTES; at += element_bytes[type]) {
        int real = 1 + draw(9);
        value_t value = value_of(type, real, 1 + draw(9));
        memcpy(source + at, &value, (size_t)element_bytes[type]);
    }
    for (int round = 0; round < ROUNDS; round++)
        run_one(type, round, source);
    CHECK_OK(ARMCI_Get(remote, local, BYTES, next));
    CHECK(memcmp(local, model, BYTES) == 0);
    shared_free(&shared);
}

static void test_values(void)
{
    shared_t shared = shared_new(8 * sizeof(double));
    double *slot = shared.base[next];
    armci_hdl_t handle;

    ARMCI_INIT_HANDLE(&handle);
    ARMCI_PutValueInt(-1, slot, next);
    ARMCI_PutValueLong(1L << 40, slot + 1, next);
    ARMCI_PutValueFloat(1.5F, slot + 2, next);
    ARMCI_PutValueDouble(0.1, slot + 3, next);
    ARMCI_NbPutValueInt(-2, slot + 4, next, &handle);
    ARMCI_NbPutValueLong(1L << 41, slot + 5, next, &handle);
    ARMCI_NbPutValueFloat(2.5F, slot + 6, next, NULL);
    ARMCI_NbPutValueDouble(0.2, slot + 7, next, NULL);
    ARMCI_WaitAll();
    for (int i = 0; i < 2; i++, slot += 4) {
        CHECK_EQ(ARMCI_GetValueInt(slot, next), -1 - i);
        CHECK_EQ(ARMCI_GetValueLong(slot + 1, next), 1L << (40 + i));
        CHECK(ARMCI_GetValueFloat(slot + 2, next) == 1.5F + (float)i);
        CHECK(ARMCI_GetValueDouble(slot + 3, next) == 0.1 * (i + 1));
    }
    shared_free(&shared);
}

static void test_local_copies(void)
{
    char data[] = "ab.cd.__ef.gh.", packed[9] = "";
    int stride[] = {3, 8}, count[] = {2, 2, 2};

    armci_write_strided(data, 2, stride, count, packed);
    CHECK(strcmp(packed, "abcdefgh") == 0);
    ARMCI_Copy((char[]){"12345678"}, packed, 8);
    armci_read_strided(data, 2, stride, count, packed);
    CHECK(strcmp(data, "12.34.__56.78.") == 0);
}

void test_transfers(void)
{
    seed = (unsigned)me + 1;
    for (int type = ARMCI_ACC_INT; type <= ARMCI_ACC_DCP; type++)
        test_type(type);
    test_values();
    test_local_copies();
}
