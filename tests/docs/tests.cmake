yonder_script_test(tests/docs/samples.sh TIMEOUT 120)
yonder_script_test(tests/docs/links.sh)
