# YD_FEATURE(NAME, SHELL-CONDITION, REMEDY): records an optional part of the build. Makefiles test
# `if HAVE_NAME`, tests say `NEEDS NAME`, and configure's summary shows REMEDY where it is missing.
AC_DEFUN([YD_FEATURE], [
  AM_CONDITIONAL([HAVE_$1], [$2])
  AS_IF([$2], [FEATURES="$FEATURES $1" yd_state=yes], [yd_state="no ($3)"])
  yd_summary="$yd_summary$as_nl  $1: $yd_state"
  AC_SUBST([FEATURES])
])

# YD_SYSTEM_HEADERS(VARIABLE): turns -I into -isystem, which spares others' headers our warnings.
AC_DEFUN([YD_SYSTEM_HEADERS], [$1=`AS_ECHO([" $$1"]) | sed 's/ -I/ -isystem /g'`])
