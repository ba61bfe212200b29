# The tests of tests/alloc.
