# The tests of tests/runtime.
