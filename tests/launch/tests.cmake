yonder_script_test(tests/launch/command_line.sh)
yonder_script_test(tests/launch/output.sh)
