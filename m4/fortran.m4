# What the Fortran module needs.
AC_DEFUN([YD_FORTRAN], [
  YD_FEATURE([FORTRAN], [test -n "$FC" && test "$FC" != no], [install gfortran])
])
