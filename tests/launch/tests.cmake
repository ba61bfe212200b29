# The tests of tests/launch.
