# The tests of tests/bindings/fortran.
