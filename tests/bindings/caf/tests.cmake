# The tests of tests/bindings/caf.
