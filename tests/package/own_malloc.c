/* Yonder loads jemalloc, which must not become the program's malloc. */
#include "tests/harness/check.h"

#include <dlfcn.h>
#include <yonder.h>

int main(void)
{
    static const char *const names[] = {"malloc", "calloc", "realloc", "free", "posix_memalign"};
    yd_ptr_t memory;

    yd_init();
    yd_alloc_local(64, NULL, &memory);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        Dl_info owner;
        CHECK(dladdr(dlsym(RTLD_DEFAULT, names[i]), &owner));
        if (strstr(owner.dli_fname, "jemalloc") || strstr(owner.dli_fname, "libyonder"))
            FAIL("%s comes from %s", names[i], owner.dli_fname);
    }
    yd_free_local(memory);
    yd_finalize();
    return 0;
}
