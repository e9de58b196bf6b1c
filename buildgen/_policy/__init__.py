"""Policy files: their schema, their layers and Gazelle's directives."""
