# gazelle:python_default_visibility //names:__pkg__
# gazelle:python_visibility //cases:__pkg__
