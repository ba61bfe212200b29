# What bindings/caf needs.
AC_DEFUN([YD_CAF], [
])
