# gazelle:python_default_visibility DEFAULT
