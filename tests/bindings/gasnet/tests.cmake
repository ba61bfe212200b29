# The tests of tests/bindings/gasnet.
