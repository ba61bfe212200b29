# The tests of tests/bindings/armci.
