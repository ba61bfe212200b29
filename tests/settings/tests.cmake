yonder_unit_test(tests/settings/values)
yonder_script_test(tests/settings/page.sh)
