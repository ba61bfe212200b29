# YD_ADD_CFLAG(VARIABLE, FLAG): appends FLAG if the C compiler knows it.
AC_DEFUN([YD_ADD_CFLAG], [
  yd_saved_cflags=$CFLAGS
  CFLAGS="$CFLAGS -Werror m4_bpatsubst([$2], [^-Wno-], [-W])"
  AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [$1="$$1 $2"])
  CFLAGS=$yd_saved_cflags
])

# Sets WARNING_CFLAGS, TUNING_CFLAGS and WERROR.
AC_DEFUN([YD_COMPILER], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
  WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2"
  WARNING_CFLAGS="$WARNING_CFLAGS -Wold-style-definition -Wpointer-arith -Wundef -Wvla"
  WARNING_CFLAGS="$WARNING_CFLAGS -Wno-missing-field-initializers"
  dnl Messages are cut to their buffers on purpose.
  YD_ADD_CFLAG([WARNING_CFLAGS], [-Wno-format-truncation])
  dnl gcc clears a small struct with `rep stos`, which takes longer than most of our calls.
  YD_ADD_CFLAG([TUNING_CFLAGS], [-mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign])
  YD_ADD_CFLAG([TUNING_CFLAGS], [-fno-plt])
  AC_SUBST([TUNING_CFLAGS])
  AC_SUBST([WARNING_CFLAGS])
  AC_SUBST([WERROR])
])
