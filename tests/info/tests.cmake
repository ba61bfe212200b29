yonder_script_test(tests/info/command.sh)
