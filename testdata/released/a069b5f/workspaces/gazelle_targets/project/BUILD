# gazelle:python_generation_mode project
