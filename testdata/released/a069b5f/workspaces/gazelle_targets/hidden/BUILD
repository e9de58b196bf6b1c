# gazelle:python_default_visibility NONE
