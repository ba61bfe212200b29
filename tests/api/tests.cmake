# The tests of tests/api.
