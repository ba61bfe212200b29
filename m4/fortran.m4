# What the Fortran module needs: gfortran's descriptors for C, which are complete from version 12.
AC_DEFUN([YD_FORTRAN], [
  yd_fortran_major=0
  AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [
    yd_fortran_major=`$FC -dumpversion | sed 's/\..*//'`
    dnl Searched last, because the folder also has gcc's own <stddef.h>.
    FORTRAN_BINDING_CPPFLAGS="-idirafter `$FC -print-file-name=include`"
  ])
  YD_FEATURE([FORTRAN], [test "$yd_fortran_major" -ge 12], [install gfortran 12 or later])
  AC_SUBST([FORTRAN_BINDING_CPPFLAGS])
  AC_CONFIG_FILES([bindings/fortran/yonder-fortran.pc])
])
