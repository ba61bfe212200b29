# What bindings/gasnet needs.
AC_DEFUN([YD_GASNET], [
])
