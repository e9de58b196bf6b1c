# gazelle:python_library_naming_convention $package_name$_library
# gazelle:python_binary_naming_convention $package_name$_main
# gazelle:python_test_naming_convention $package_name$_suite
# gazelle:python_ignore_files scratch.py
# gazelle:python_generate_pyi_srcs false
