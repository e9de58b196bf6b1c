# gazelle:python_root
