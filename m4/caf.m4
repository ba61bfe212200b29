# What bindings/caf needs: a gfortran whose calls it knows. It is built for that version alone.
AC_DEFUN([YD_CAF], [
  CAF_GFORTRAN=0
  AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [CAF_GFORTRAN=`$FC -dumpversion | sed 's/\..*//'`])
  YD_FEATURE([CAF], [test "$CAF_GFORTRAN" -ge 12 && test "$CAF_GFORTRAN" -le 16],
             [set FC to a gfortran from 12 to 16])
  dnl bindings/caf/base/entries.h gives the reason.
  CAF_LDFLAGS=-Wl,--wrap=free,--wrap=realloc
  dnl A compiler with a system root of its own, as conda's, can't see what libyonder is linked to.
  AS_IF([test "$CAF_GFORTRAN" != 0 && test -n "`$FC -print-sysroot`"], [
    CAF_LDFLAGS="$CAF_LDFLAGS -Wl,--allow-shlib-undefined"
    FCFLAGS="$FCFLAGS -Wl,--allow-shlib-undefined"
  ])
  AC_SUBST([CAF_LDFLAGS])
  AM_CONDITIONAL([CAF_ACCESSORS], [test "$CAF_GFORTRAN" -ge 15])
  AC_SUBST([CAF_GFORTRAN])
  AC_CONFIG_FILES([bindings/caf/yonder-caf.pc])
])
