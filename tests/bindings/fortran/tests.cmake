foreach(name errors synchronisation transfers)
    yonder_test(tests/bindings/fortran/${name} NEEDS FORTRAN)
endforeach()
yonder_test(tests/bindings/fortran/errors NAME bindings/fortran/errors-fatal ARGS fatal
            CONFIGS shm RANKS 2 STATUS 1 MESSAGE "yonder: rank .: yd_atomic: .*Pass a scalar"
            NEEDS FORTRAN)
yonder_script_test(tests/bindings/fortran/in_step.sh NEEDS FORTRAN)
