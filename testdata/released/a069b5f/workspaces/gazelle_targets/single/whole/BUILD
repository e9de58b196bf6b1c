# gazelle:python_generation_mode package
