# What bindings/armci needs.
AC_DEFUN([YD_ARMCI], [
])
