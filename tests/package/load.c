/* Loads the library named by its argument as an interpreter would, and runs a job through it. */
#include "tests/harness/check.h"

#include <dlfcn.h>
#include <yonder.h>

#define CALL(name, ...) CHECK_OK(((__typeof__(name) *)find(library, #name))(__VA_ARGS__))

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);

    if (!function)
        FAIL("%s", dlerror());
    return function;
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!library)
        FAIL("%s", dlerror());

    yd_ptr_t box;
    int64_t sent = 42, seen = 0;
    CALL(yd_init, );
    CALL(yd_alloc_local, sizeof sent, NULL, &box);
    CALL(yd_put, box, &sent, sizeof sent, NULL, NULL);
    CALL(yd_get, &seen, box, sizeof seen, NULL, NULL);
    CHECK_EQ(seen, sent);
    CALL(yd_free_local, box);
    CALL(yd_finalize, );
    CHECK_OK(dlclose(library));

    library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    ((__typeof__(yd_set_error_mode) *)find(library, "yd_set_error_mode"))(YD_ERRORS_RETURN);
    CHECK_EQ(((__typeof__(yd_init) *)find(library, "yd_init"))(), YD_ERR_STATE);
    return 0;
}
