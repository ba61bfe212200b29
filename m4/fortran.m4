# What the Fortran module needs: gfortran's descriptors for C, which are complete from version 12.
AC_DEFUN([YD_FORTRAN], [
  yd_fortran_major=0
  AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [
    yd_fortran_major=`$FC -dumpversion | sed 's/\..*//'`
    dnl By its path, because the rest of its folder would break another C compiler.
    AC_DEFINE_UNQUOTED([FORTRAN_BINDING_H], ["`$FC -print-file-name=include`/ISO_Fortran_binding.h"],
      [The Fortran compiler's descriptors.])
  ])
  YD_FEATURE([FORTRAN], [test "$yd_fortran_major" -ge 12], [install gfortran 12 or later])
  AC_CONFIG_FILES([bindings/fortran/yonder-fortran.pc])
])
