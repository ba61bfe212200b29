yonder_script_test(tests/harness/verdicts.sh)
yonder_unit_test(tests/harness/sample ARGS equal STATUS 1 MESSAGE "should be 0" CONFIGS shm tcp)
