yonder_unit_test(tests/runtime/apply)
yonder_unit_test(tests/runtime/layout)
yonder_unit_test(tests/runtime/stripes)
yonder_unit_test(tests/runtime/fuzz/random)
