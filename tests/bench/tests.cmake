yonder_script_test(tests/bench/command.sh)
