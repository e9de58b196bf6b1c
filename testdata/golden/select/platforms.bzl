def unless_windows(deps):
    return select({"@platforms//os:windows": [], "//conditions:default": deps})
