# gazelle:python_test_file_pattern check_*.py
