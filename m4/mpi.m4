# Open MPI, for the tests and bindings that run beside it. Sets MPI_CFLAGS, MPI_LIBS, MPICC and
# MPIRUN, and the features MPI and MPIRUN.
AC_DEFUN([YD_MPI], [
  AC_ARG_VAR([MPICC], [Open MPI's C compiler wrapper])
  AC_ARG_VAR([MPIRUN], [Open MPI's launcher])
  AS_IF([test "$cross_compiling" = no], [
    AC_PATH_PROGS([MPICC], [mpicc.openmpi mpicc])
    AC_PATH_PROGS([MPIRUN], [mpirun.openmpi mpirun])
  ])
  yd_have_mpi=no
  AS_IF([test -n "$MPICC" && MPI_LIBS=`$MPICC --showme:link 2>&AS_MESSAGE_LOG_FD`], [
    MPI_CFLAGS=`$MPICC --showme:compile`
    YD_SYSTEM_HEADERS([MPI_CFLAGS])
    yd_saved_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
    AC_CHECK_HEADER([mpi.h], [yd_have_mpi=yes], [], [/* alone */])
    CPPFLAGS=$yd_saved_cppflags
  ])
  AC_SUBST([MPI_CFLAGS])
  AC_SUBST([MPI_LIBS])
  YD_FEATURE([MPI], [test $yd_have_mpi = yes], [install libopenmpi-dev])
  YD_FEATURE([MPIRUN], [test -n "$MPIRUN"], [install openmpi-bin])
])
