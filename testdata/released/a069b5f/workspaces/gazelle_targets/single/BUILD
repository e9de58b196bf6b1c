# gazelle:python_generation_mode file
