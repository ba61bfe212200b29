# What bindings/gasnet needs.
AC_DEFUN([YD_GASNET], [
  AC_CONFIG_FILES([bindings/gasnet/yonder-gasnet.pc])
])
