# What bindings/armci needs: any MPI. Its tests also need Debian's Global Arrays for Open MPI.
AC_DEFUN([YD_ARMCI], [
  yd_have_armci=$yd_have_mpi
  ARMCI_MPI_CFLAGS=$MPI_CFLAGS
  ARMCI_MPI_LIBS=$MPI_LIBS
  AS_IF([test $yd_have_armci = no && test -n "$MPICC"], [YD_ARMCI_OTHER_MPI])
  AC_SUBST([ARMCI_MPI_CFLAGS])
  AC_SUBST([ARMCI_MPI_LIBS])
  YD_FEATURE([ARMCI], [test $yd_have_armci = yes], [install libopenmpi-dev, or set MPICC])
  AC_CONFIG_FILES([bindings/armci/yonder-armci.pc])

  GA_LIBS="-lga-openmpi -lscalapack-openmpi -llapack -lblas -lgfortran -lm"
  AC_SUBST([GA_LIBS])
  yd_have_ga=no
  AS_IF([test $yd_have_mpi = yes], [
    AC_MSG_CHECKING([for Global Arrays])
    yd_saved_libs=$LIBS
    LIBS="$GA_LIBS -larmci-openmpi $MPI_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <ga.h>]], [[GA_Initialize();]])], [yd_have_ga=yes])
    LIBS=$yd_saved_libs
    AC_MSG_RESULT([$yd_have_ga])
  ])
  YD_FEATURE([GA], [test $yd_have_ga = yes],
    [for tests: install libglobalarrays-dev libarmci-mpi-dev libscalapack-openmpi-dev liblapack-dev])
])

# MPICH and the MPIs built on it print their command line with -show.
AC_DEFUN([YD_ARMCI_OTHER_MPI], [
  AC_MSG_CHECKING([whether $MPICC -show gives MPI's flags])
  ARMCI_MPI_CFLAGS= ARMCI_MPI_LIBS=
  for yd_word in `$MPICC -show 2>&AS_MESSAGE_LOG_FD | tr -d '"'`; do
    AS_CASE([$yd_word],
            [-I* | -D*], [ARMCI_MPI_CFLAGS="$ARMCI_MPI_CFLAGS $yd_word"],
            [-L* | -l* | -Wl,* | -pthread], [ARMCI_MPI_LIBS="$ARMCI_MPI_LIBS $yd_word"])
  done
  YD_SYSTEM_HEADERS([ARMCI_MPI_CFLAGS])
  yd_saved_cppflags=$CPPFLAGS yd_saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $ARMCI_MPI_CFLAGS" LIBS="$ARMCI_MPI_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Init(0, 0);]])], [yd_have_armci=yes])
  CPPFLAGS=$yd_saved_cppflags LIBS=$yd_saved_libs
  AC_MSG_RESULT([$yd_have_armci])
])
