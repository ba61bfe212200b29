/* Fails the check that its argument names, to show that the harness notices. */
#include "tests/harness/check.h"

int main(int argc, char **argv)
{
    const char *which = argc > 1 ? argv[1] : "";

    CHECK(strcmp(which, "true") != 0);
    CHECK_EQ(strcmp(which, "equal") == 0, 0);
    CHECK_CONTAINS(which, strcmp(which, "contains") == 0 ? "absent" : "");
    if (strcmp(which, "skip") == 0)
        check_skip("as asked");
    return 0;
}
